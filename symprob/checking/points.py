"""Chooses the points at which to compare two formulas: between all their break points, for several parameter values."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from flint import acb, arb, fmpq
from sympy import Basic, Eq, Expr, Ge, Gt, Le, Lt, Symbol, default_sort_key

from symprob.calculus.ball_functions import whole_number
from symprob.calculus.balls import Values, holds
from symprob.calculus.numeric import to_fraction
from symprob.calculus.open_forms import has_open_form
from symprob.calculus.workspace import check_deadline
from symprob.checking.edges import Gap, corners, gaps_in, roots, steep_places
from symprob.checking.target import Kind, Target
from symprob.model.parameters import whole_symbols

_MOST_POINTS = 600
_SHORT_RANGE = 60
_ROUNDS, _MANY_ROUNDS, _ATTEMPTS = 4, 8, 12
# Where a sweep goes: shares of a bounded range from each end, and distances from the end of an unbounded one.
_SHARES, _DISTANCES, _WHOLE_DISTANCES = (0.013, 0.00017), (0.0013, 37, 1300), (31, 211)
_POINTS_FOR_EACH_EXTREME, _MOST_SWEPT_EDGES = 3, 5

_SIGNS = (("positive", Gt), ("nonnegative", Ge), ("negative", Lt), ("nonpositive", Le))

Coordinate: TypeAlias = fmpq | arb


@dataclass(frozen=True)
class Point:
    """A coordinate that is a ball lies on a break point; the others are exact."""

    coordinates: dict[Basic, Coordinate] = field(default_factory=dict)

    @property
    def is_edge(self) -> bool:
        return any(isinstance(value, arb) for value in self.coordinates.values())

    def values(self, fixed: Values) -> dict[Basic, acb]:
        return {**fixed, **{symbol: acb(value) for symbol, value in self.coordinates.items()}}


def _short_decimal(value: arb, room: arb) -> fmpq:
    """A decimal near the value, with few digits, so that a message about it is easy to follow."""
    unit = fmpq(10) ** (math.floor(float(room.log_base(10))) - 2)
    return (to_fraction(value) / unit).floor() * unit


class _Sampler:
    def __init__(self, target: Target, answer: Expr, fixed: Values) -> None:
        self.target, self.fixed = target, fixed
        self.random = random.Random(0)
        self.is_costly = has_open_form(target.expr, answer)
        used = (target.expr.free_symbols | answer.free_symbols) - set(fixed)
        conditions = list(target.domain) if used else []
        used = used.union(*(condition.free_symbols for condition in conditions))
        conditions += [
            relation(x, 0, evaluate=False) for x in used for fact, relation in _SIGNS if x.assumptions0.get(fact)
        ]
        self.domain = [(condition, condition.free_symbols) for condition in conditions]
        self.parameters = sorted(used - set(target.arguments), key=default_sort_key)
        self.order = [*self.parameters, *target.arguments]
        self.answer_gaps = gaps_in(answer)
        self.gaps = list(dict.fromkeys(gaps_in(target.expr) + self.answer_gaps))
        self.domain_gaps = [gap for condition in conditions for gap in gaps_in(condition)]
        # A right answer whose every case needs a whole value, as an estimate from a count does, exists only there.
        cases = [whole_symbols([case.cond]) for case in target.expr.args] if target.expr.is_Piecewise else [set()]
        self.wholes = whole_symbols(conditions) | set.intersection(*cases)
        self.special_when_whole = whole_symbols(target.expr.atoms(Eq) | answer.atoms(Eq))

    def points(self) -> list[Point]:
        if not self.parameters:
            return self._extend([Point()])
        # Which of two symbolic break points comes first depends on the parameters, so try more of them.
        moving = [gap for gap in self.gaps if gap.role == "edge" and gap.symbols.intersection(self.parameters)]
        rounds = 1 + (not self.target.arguments) if self.is_costly else _MANY_ROUNDS if moving else _ROUNDS
        for attempt in range(1, _ATTEMPTS):
            if points := self._extend([Point()] * rounds * attempt):
                return points
        return []

    def sweep(self, swept: Symbol) -> list[Point]:
        """Points at which one symbol is near an end of its range, or far out, and the others are ordinary."""
        for _ in range(_ROUNDS):
            if points := self._extend([Point()], swept):
                return points
        return []

    def _extend(self, points: list[Point], swept: Symbol | None = None) -> list[Point]:
        for position, symbol in enumerate(self.order):
            known = {*self.fixed, *self.order[: position + 1]}
            conditions = [condition for condition, symbols in self.domain if symbol in symbols and symbols <= known]
            extended = []
            for index, point in enumerate(points):
                check_deadline()
                values = point.values(self.fixed)
                options, sweep = self._options(symbol, known, values, symbol == swept)
                options = [x for x in options if all(holds(c, {**values, symbol: acb(x)}) for c in conditions)]
                if symbol not in self.target.arguments and self._is_count(symbol):
                    # A general formula may fairly leave out a sample of 0 or 1.
                    options = [x for x in options if x > 1] or options
                if swept is not None and symbol != swept and options:
                    options = self._few(options, symbol)
                elif not sweep and options:
                    # In every four rounds, each two neighbouring parameters take all four pairs of signs.
                    is_negative = (index & (position % 3 + 1)).bit_count() % 2
                    options = [self.random.choice([x for x in options if (x < 0) == is_negative] or options)]
                extended += [Point({**point.coordinates, symbol: x}) for x in options]
            most = _MOST_POINTS if symbol in self.target.arguments else _MOST_POINTS // 20
            points = self.random.sample(extended, most) if len(extended) > most and position else extended
        return points

    def _few(self, options: list[Coordinate], symbol: Symbol) -> list[Coordinate]:
        count = _POINTS_FOR_EACH_EXTREME if symbol in self.target.arguments[-1:] else 1
        return self.random.sample(options, min(count, len(options)))

    def _is_count(self, symbol: Symbol) -> bool:
        return symbol in self.target.integers or bool(symbol.is_integer)

    def _is_integer(self, symbol: Symbol) -> bool:
        return self._is_count(symbol) or symbol in self.wholes

    def _options(
        self, symbol: Symbol, known: set[Basic], values: Values, is_swept: bool
    ) -> tuple[list[Coordinate], bool]:
        """The values to try for the symbol, and whether to try them all."""

        def ready(gaps: list[Gap], *roles: str) -> list[Gap]:
            return [gap for gap in gaps if gap.role in roles and symbol in gap.symbols and gap.symbols <= known]

        is_argument, kind = symbol in self.target.arguments, self.target.kind
        own = ready(self.gaps, "edge", "equality", "step")
        edges = roots(own + ready(self.domain_gaps, "edge"), symbol, values)
        is_whole = self._is_integer(symbol) or is_argument and kind is Kind.MASS
        if is_swept:
            return list(self._whole_extremes(edges) if is_whole else self._extremes(edges)), True
        if is_whole:
            options: list[Coordinate] = list(self._integers(edges, is_argument))
            if not self._is_integer(symbol):
                options += [edge for edge in edges if whole_number(acb(edge)) is None]
            return options, is_argument or bool(own) or not self._is_count(symbol)
        if symbol in self.target.arguments[-2:-1]:
            later = self.target.arguments[-1]
            sides = [gap for gap in self.gaps if gap.role == "edge" and gap.symbols <= {*known, later}]
            edges = sorted(edges + corners(sides, symbol, later, values), key=arb.mid)
        options = list(self._between(edges))
        options += [_short_decimal(x, abs(x - y)) for x, y in _neighbours(ready(self.gaps, "slope"), symbol, values)]
        if symbol in self.special_when_whole:
            options += self._integers(edges, is_argument)
        if is_argument and kind is Kind.CUMULATIVE:
            options += edges
        elif not is_argument:
            options += roots(ready(self.answer_gaps + self.domain_gaps, "equality"), symbol, values)
        return options, is_argument or bool(own)

    def _between(self, edges: list[arb]) -> list[fmpq]:
        ends = edges or [arb(0)]
        inner = [
            _short_decimal(low + (high - low) * self.random.uniform(*shares), high - low)
            for low, high in pairwise(ends)
            if high > low
            for shares in ((0.25, 0.45), (0.7, 0.95), (0.02, 0.2))[: 3 - self.is_costly]
        ]
        outer = [
            _short_decimal(end + direction * self.random.uniform(*distances), arb(1))
            for end, direction in ((ends[-1], 1), (ends[0], -1))
            for distances in ((0.2, 0.9), (1.1, 2.9), (4.1, 8.9))[: 3 - self.is_costly]
        ]
        return inner + outer

    def _extremes(self, edges: list[arb]) -> Iterator[fmpq]:
        """Integrals and long sums are slow and less sure far out, so with those only a bounded range is swept."""
        ends = edges or [arb(0)]
        for low, high in pairwise(ends) if len(ends) <= _MOST_SWEPT_EDGES else ():
            for share in _SHARES[: 1 if self.is_costly else None] if high > low else ():
                step = (high - low) * share
                yield from (_short_decimal(x, step * 10) for x in (low + step, high - step))
        for distance in () if self.is_costly else _DISTANCES:
            yield from (_short_decimal(x, arb(min(distance, 1))) for x in (ends[-1] + distance, ends[0] - distance))

    def _whole_extremes(self, edges: list[arb]) -> Iterator[fmpq]:
        ends = [to_fraction(edge).floor() for edge in edges or [arb(0)]]
        for distance in () if self.is_costly else _WHOLE_DISTANCES:
            yield from (fmpq(ends[-1] + distance), fmpq(ends[0] - distance))
        yield from (fmpq(end - 1) for end in ends[1:][-1:])

    def _integers(self, edges: list[arb], is_argument: bool) -> list[fmpq]:
        ends = sorted({int(to_fraction(edge + 1e-30).floor()) for edge in edges}) or [0]
        inner = set(ends)
        for low, high in pairwise(ends):
            if high - low <= _SHORT_RANGE:
                inner.update(range(low, high))
            else:
                inner.update([low + 1, low + 2, high - 1], (self.random.randrange(low, high) for _ in range(5)))
        offsets = (1, 2, 3, 4, 5, 6, 11, 24) if is_argument else (1, 2, 3, 4, 5, 6, 7)
        outer = [ends[-1] + offset for offset in offsets] + [ends[0] - offset for offset in (1, 2, 5)]
        return [fmpq(count) for count in (*sorted(inner), *outer)]


def _neighbours(gaps: list[Gap], symbol: Symbol, values: Values) -> list[tuple[arb, arb]]:
    """Each steep place with the one next to it, which gives the scale."""
    places = steep_places(gaps, symbol, values)
    return [(x, places[index - 1 if index else 1]) for index, x in enumerate(places) if len(places) > 1]


def sample_points(target: Target, answer: Expr, fixed: Values) -> list[Point]:
    """The same points every time. `fixed` gives the symbols of the answer that are not to vary."""
    return _Sampler(target, answer, fixed).points()


def extreme_points(target: Target, answer: Expr, fixed: Values, of_arguments: bool) -> list[Point]:
    """A sweep of each parameter in turn, or of each argument: formulas may part only near an end, as p^200 and 0 do."""
    sampler = _Sampler(target, answer, fixed)
    used = target.expr.free_symbols | answer.free_symbols
    symbols = target.arguments if of_arguments else sampler.parameters
    return [point for symbol in symbols if symbol in used for point in sampler.sweep(symbol)]
