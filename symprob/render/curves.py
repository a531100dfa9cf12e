"""A law as numbers to draw: where most of it lies, its smooth stretches, and its atoms."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

import sympy

from symprob.calculus.open_forms import compiled, has_open_form
from symprob.errors import ModelError, SymprobError, UnsupportedError
from symprob.model.numbers import Label

Span = tuple[float, float]
Stretch = tuple[list[float], list[float]]
POINTS, POINTS_IF_SLOW = 400, 60
MAX_ATOMS = 2000
TAIL = 0.001  # the probability that may be left out on each side
_X, _K = sympy.Dummy("x", real=True), sympy.Dummy("k", integer=True)


def numeric(expr: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Callable[..., float]:
    """The expression as a function of floats, which is nan where it has no real value."""
    if unknown := expr.free_symbols - set(symbols):
        raise ModelError(
            f"a plot needs numbers for all parameters. Give values to {', '.join(sorted(map(str, unknown)))}."
        )
    function = compiled(expr, symbols)

    def value(*point: float) -> float:
        try:
            return function(*point)
        except UnsupportedError:
            return math.nan

    return value


def _breaks(expr: sympy.Expr, span: Span) -> list[float]:
    """Where in the span a function of _X may jump: at the ends of its pieces, and at the steps of its floors."""
    sides = (pair for relation in expr.atoms(sympy.Rel) for pair in (relation.args, relation.args[::-1]))
    found = {float(edge) for side, edge in sides if side == _X and edge.is_number}
    for line in (step.args[0] for step in expr.atoms(sympy.floor, sympy.ceiling)):
        if line.free_symbols == {_X} and line.diff(_X).is_number:
            start, slope = float(line.subs(_X, 0)), float(line.diff(_X))
            low, high = sorted(start + slope * end for end in span)
            found.update((n - start) / slope for n in range(math.ceil(low), math.floor(high) + 1)[:MAX_ATOMS])
    return sorted(edge for edge in found if span[0] <= edge <= span[1])


def _slope(expr: sympy.Expr) -> sympy.Expr:
    """The derivative in _X, between the steps of its floors."""
    levels = {step: sympy.Dummy(integer=True) for step in expr.atoms(sympy.floor, sympy.ceiling)}
    return expr.xreplace(levels).diff(_X).xreplace({level: step for step, level in levels.items()})


def stretches(expr: sympy.Expr, span: Span) -> list[Stretch]:
    """Points on each piece of a function of _X, crowded towards the piece's ends, where it may be steep."""
    function, (low, high) = numeric(expr, [_X]), span
    cuts, found = [low, *(edge for edge in _breaks(expr, span) if low < edge < high), high], []
    for a, b in zip(cuts, cuts[1:]):
        count = max(int((POINTS_IF_SLOW if has_open_form(expr) else POINTS) * (b - a) / (high - low)), 8)
        shares = [1e-9, *((1 - math.cos(math.pi * i / count)) / 2 for i in range(1, count)), 1 - 1e-9]
        xs = [a + (b - a) * share for share in shares]
        found.append((xs, [function(x) for x in xs]))
    return found


def _level(cdf: Callable[[float], float], p: float) -> float:
    low, high = -1.0, 1.0
    while cdf(low) >= p and low > -1e300:
        low, high = 4 * low, low
    while not cdf(high) >= p and high < 1e300:
        low, high = high, 4 * high
    for _ in range(60):
        if abs((reached := cdf(middle := (low + high) / 2)) - p) < TAIL / 100:
            return middle
        low, high = (low, middle) if reached >= p else (middle, high)
    return high


def _mass_function(pmf: sympy.Expr) -> Callable[[int], float]:
    """Single values are looked up, since trying hundreds of cases for each would be slow."""
    rows = list(pmf.args) if pmf.is_Piecewise else [(pmf, True)]
    listed: dict[int, sympy.Expr] = {}
    while rows[1:] and all(
        isinstance(case, sympy.Eq) and case.lhs == _K and case.rhs.is_Integer for case in sympy.Or.make_args(rows[0][1])
    ):
        value, where = rows.pop(0)
        for case in sympy.Or.make_args(where):
            listed.setdefault(int(case.rhs), value)
    others = numeric(sympy.Piecewise(*rows, evaluate=False), [_K])
    return cache(lambda k: numeric(listed[k], [_K])(k) if k in listed else others(k))


class Curves:
    """`law` is what `symprob.law` returns."""

    def __init__(self, law: Any) -> None:
        self.law = law

    @cached_property
    def cdf(self) -> sympy.Expr:
        return self.law.cdf(_X)

    @cached_property
    def mass(self) -> Callable[[int], float]:
        return _mass_function(self.law.pmf(_K))

    @cached_property
    def support(self) -> sympy.Set:
        try:
            return self.law.support
        except UnsupportedError:
            if self.law.kind == "discrete":
                raise
            return sympy.S.Reals  # it only trims the range of a curve

    @cached_property
    def labels(self) -> list[str]:
        known = getattr(getattr(self.law.expression, "law", None), "labels", ())
        return sorted(value.name for value in self.support if isinstance(value, Label)) if known else []

    def density(self) -> sympy.Expr:
        """Of a mixed law, the density of its continuous part."""
        return self.law.pdf(_X) if self.law.kind == "continuous" else _slope(self.cdf)

    def _levels(self, levels: list[float]) -> list[float]:
        if isinstance(self.support, sympy.FiniteSet) and all(value.is_Integer for value in self.support.args):
            values = sorted(map(int, self.support.args))
            totals = list(accumulate(map(self.mass, values)))
            return [values[bisect_left(totals, p)] for p in levels]
        try:
            if not has_open_form(self.cdf):
                function = numeric(self.cdf, [_X])
                return [_level(function, p) for p in levels]
        except UnsupportedError:
            pass
        try:
            draws = sorted(self.law.sample(4000, seed=0))
        except SymprobError:
            return [_level(numeric(self.cdf, [_X]), p) for p in levels]
        return [float(draws[int(p * len(draws))]) for p in levels]

    def span(self) -> Span:
        """Where the law mostly lies. A heavy tail is cut short, and an end of the support is shown if it is near."""
        if self.labels:
            return -0.5, len(self.labels) - 0.5
        low, first, third, high = self._levels([TAIL, 0.15, 0.85, 1 - TAIL])
        if (middle := third - first) > 1e-9 * (high - low):
            low, high = max(low, first - 2.5 * middle), min(high, third + 2.5 * middle)
        if isinstance(self.support, sympy.Set) and not self.support.free_symbols:
            is_listed = isinstance(self.support, sympy.FiniteSet)  # whose own `inf` is slow
            ends = list(map(float, self.support.args if is_listed else (self.support.inf, self.support.sup)))
            least, greatest, reach = min(ends), max(ends), (high - low) / 2 + 1e-9
            reach += 12 * (self.law.kind == "discrete")
            low, high = least if low - least <= reach else low, greatest if greatest - high <= reach else high
        margin = 0.06 * (high - low) if high - low > 1e-9 * abs(high) + 1e-15 else 1.0
        margin = max(margin, 0.5) if self.law.kind == "discrete" and high - low >= 1 else margin
        return low - margin, high + margin

    def atoms(self, span: Span) -> list[tuple[float, float]]:
        """Each value in the span that has a probability of its own, with that probability."""
        if self.labels:
            return [(i, numeric(self.law.pmf(label), [])()) for i, label in enumerate(self.labels)]
        if self.law.kind == "continuous":
            return []
        if self.law.kind == "mixed":
            cdf, step = numeric(self.cdf, [_X]), 1e-12 * (span[1] - span[0])
            return [(x, jump) for x in _breaks(self.cdf, span) if (jump := cdf(x + step) - cdf(x - step)) > 1e-5]
        if isinstance(self.support, sympy.FiniteSet) and not all(value.is_Integer for value in self.support):
            values = sorted(value for value in self.support if span[0] <= numeric(value, [])() <= span[1])
            return [(float(value), numeric(self.law.pmf(value), [])()) for value in values]
        mass, low, high = self.mass, math.ceil(span[0]), math.floor(span[1])
        return [(k, p) for k in range(low, high + 1, (high - low) // MAX_ATOMS + 1) if (p := mass(k)) > 0]

    def cumulative(self, span: Span) -> list[Stretch]:
        if self.law.kind != "discrete":
            return stretches(self.cdf, span)
        atoms = self.atoms(span)
        edges = [span[0], *(x for x, _ in atoms), span[1]]
        heights = [numeric(self.law.cdf(sympy.Rational(span[0])), [])()]
        if span[1] - span[0] > MAX_ATOMS:  # only some of the atoms are listed
            heights += map(numeric(self.cdf, [_X]), edges[1:-1])
        else:
            heights = list(accumulate((p for _, p in atoms), initial=heights[0]))
        return [([a, b], [height, height]) for a, b, height in zip(edges, edges[1:], heights)]
