"""Finds where two formulas change their behaviour along one symbol: their break points, and their steep parts."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import sympy
from flint import acb, arb
from sympy import Basic, Expr, S, Symbol

from symprob.calculus.ball_functions import NAN, sign
from symprob.calculus.balls import Unspecified, Values, evaluate

_STEPS = (sympy.floor, sympy.ceiling, sympy.frac, sympy.Mod)
_KINKS = (sympy.Abs, sympy.sign, sympy.Heaviside)
_SATURATING = (sympy.erf, sympy.erfc, sympy.exp, sympy.tanh, sympy.uppergamma, sympy.lowergamma)
_SEARCH_GRID = [
    side * size for size in (1e-6, 0.01, 0.13, 0.41, 0.77, 1.3, 2.3, 3.7, 6.1, 11, 37, 1e3) for side in (1, -1)
]
_HALVINGS = 40
_FAR = 1e60


class Gap(NamedTuple):
    """A place of interest: where `left - right` is zero, or for a step, where it is whole."""

    left: Expr
    right: Expr
    role: str  # "edge", "equality", "step" or "slope"
    symbols: frozenset[Basic]

    def at(self, values: Values) -> acb:
        try:
            return evaluate(self.left, values) - evaluate(self.right, values)
        except Unspecified:
            return NAN


def _gap(left: Expr, right: Expr, role: str) -> Gap:
    return Gap(left, right, role, frozenset(left.free_symbols | right.free_symbols))


def gaps_in(expr: Basic) -> list[Gap]:
    return list(dict.fromkeys(gap for gap in _gaps(expr) if gap.symbols))


def _gaps(expr: Any) -> Iterator[Gap]:
    if expr.is_Relational:
        is_equality = expr.rel_op in ("==", "!=")
        if not (is_equality and expr.has(*_STEPS)):
            yield _gap(expr.lhs, expr.rhs, "equality" if is_equality else "edge")
    elif isinstance(expr, _STEPS):
        yield _gap(expr.args[0] / expr.args[1] if expr.args[1:] else expr.args[0], S.Zero, "step")
    elif isinstance(expr, _KINKS):
        yield _gap(expr.args[0], S.Zero, "edge")
    elif isinstance(expr, (sympy.Min, sympy.Max)):
        yield from (_gap(a, b, "edge") for a, b in combinations(expr.args[:8], 2))
    elif isinstance(expr, _SATURATING):
        yield _gap(expr.args[-1], S.Zero, "slope")
    for part in expr.args:
        if part.args:
            yield from _gaps(part)


def line(gap: Gap, symbol: Symbol, values: Values) -> tuple[arb, arb] | None:
    """The gap's value at zero and its slope, if it is linear in the symbol."""
    start, first, far = (gap.at({**values, symbol: acb(x)}).real for x in (0, 1, -7))
    slope = first - start
    is_linear = slope.is_finite() and far.is_finite() and far.overlaps(start - 7 * slope)
    return (start, slope) if is_linear else None


def _crossings(gap: Gap, symbol: Symbol, values: Values, hints: list[arb]) -> Iterator[arb]:
    def side(x: arb) -> int | None:
        value = gap.at({**values, symbol: acb(x)})
        return sign(value) if value.is_finite() and value.imag.contains(0) else None

    grid = sorted([*map(arb, _SEARCH_GRID), *(hint.mid() for hint in hints)])
    for (low, low_side), (high, high_side) in pairwise((x, side(x)) for x in grid):
        if low_side is not None and high_side is not None and low_side != high_side:
            for _ in range(_HALVINGS):
                middle = ((low + high) / 2).mid()
                low, high = (middle, high) if side(middle) == low_side else (low, middle)
            yield high


def roots(gaps: Iterable[Gap], symbol: Symbol, values: Values) -> list[arb]:
    """The values of the symbol at which the gaps close or, for a step, are whole near the other roots."""
    found: list[arb] = []
    curved, steps = [], []
    for gap in gaps:
        other = gap.right if gap.left == symbol else gap.left if gap.right == symbol else None
        if gap.role != "step" and other is not None and symbol not in other.free_symbols:
            found.append(gap._replace(left=other, right=S.Zero).at(values).real)
        elif (coefficients := line(gap, symbol, values)) is None:
            curved.append(gap)
        elif not coefficients[1].contains(0):
            start, slope = coefficients
            steps.append(coefficients) if gap.role == "step" else found.append(-start / slope)
    found = _distinct(found)
    for gap in curved:
        if gap.role != "step":
            found += list(_crossings(gap, symbol, values, found))
    for anchor in found[:8] or [arb(0)]:
        for start, slope in steps:
            nearest = (start + slope * anchor).mid().floor()
            found += [(nearest + offset - start) / slope for offset in range(-3, 5)]
    return _distinct(found)


def steep_places(gaps: Iterable[Gap], symbol: Symbol, values: Values) -> list[arb]:
    """Points at which an erf or exp has not yet levelled off, however narrow or far away that is."""
    places = []
    for gap in gaps:
        if (coefficients := line(gap, symbol, values)) and not coefficients[1].contains(0):
            start, slope = coefficients
            if not (0.1 < abs(slope) < 10 and abs(start) < 3):
                places += [(offset - start) / slope for offset in (-0.7, 0.4)]
    return _distinct(places)


def corners(gaps: Iterable[Gap], symbol: Symbol, later: Symbol, values: Values) -> list[arb]:
    """The values of the symbol at which two straight edges of a region in the plane meet."""
    lines = []
    for gap in gaps:
        along = line(gap, symbol, {**values, later: acb(0)})
        across = line(gap, later, {**values, symbol: acb(0)})
        if along and across:
            lines.append((*along, across[1]))
    pairs = combinations(lines[:12], 2)
    return _distinct((c2 * b1 - c1 * b2) / (a1 * b2 - a2 * b1) for (c1, a1, b1), (c2, a2, b2) in pairs)


def _distinct(numbers: Iterable[arb]) -> list[arb]:
    usable = (x for x in numbers if x.is_finite() and abs(x) < _FAR)
    ordered = sorted((arb(0) if abs(x) < 1e-200 else x for x in usable), key=arb.mid)
    return [x for index, x in enumerate(ordered) if index == 0 or not x.overlaps(ordered[index - 1])]
