"""Looks for a point at which an answer differs from the right one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from flint import acb, arb
from sympy import Expr
from sympy.core.relational import Relational

from symprob.calculus.ball_functions import NAN, is_infinite, is_undefined
from symprob.calculus.balls import Unspecified, Values, evaluate, holds
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import has_open_form
from symprob.calculus.workspace import check_deadline
from symprob.checking.points import Point, sample_points
from symprob.checking.target import Kind, Target
from symprob.errors import LimitError

BITS = 192
_MORE_BITS = 2048
# Enough to tell erf(40) from 1.
_MOST_BITS = 16384
_SHARP = 1e-40
_SHARP_FOR_QUADRATURE = 1e-10
_NUDGE = 1e-15


@dataclass(frozen=True)
class Sample:
    """Both values at one point. `given` is None where the answer says nothing."""

    point: Point
    given: acb | None
    right: acb


def value_at(expr: Expr, values: Values) -> acb | None:
    try:
        return evaluate(expr, values)
    except Unspecified:
        return None


def equal(a: acb, b: acb, tolerance: float = 0) -> bool:
    """Whether the balls fail to show a difference."""
    if a.is_finite() and b.is_finite():
        return a.overlaps(b) or bool(tolerance) and abs(a - b) < tolerance * abs(b)
    return is_undefined(a) and is_undefined(b) or is_infinite(a) and is_infinite(b) and (a.real > 0) == (b.real > 0)


class Comparison:
    """`fixed` gives values to symbols of the answer; `tolerance` is relative, and is for fitted values."""

    def __init__(self, answer: Expr, target: Target, fixed: Values | None = None, tolerance: float = 0) -> None:
        self.answer, self.target, self.fixed, self.tolerance = answer, target, fixed or {}, tolerance

    @cached_property
    def points(self) -> list[Point]:
        with precision(BITS):
            return sample_points(self.target, self.answer, self.fixed)

    @cached_property
    def _is_open(self) -> bool:
        return has_open_form(self.answer, self.target.expr)

    def difference(self) -> Sample | None:
        """A counterexample. Raises `LimitError` if there is none, and too little evidence of agreement."""
        if self.answer == self.target.expr or self._is_open and self.answer.as_dummy() == self.target.expr.as_dummy():
            return None
        evidence, defined = 0, []
        for sample in self.samples():
            defined += [] if is_undefined(sample.right) else [sample.right]
            if not self.agrees(sample):
                if not self._is_excused(sample) and self.target.allows(sample.point):
                    return sample
            elif self._is_sharp(sample) and self._is_telling(sample.right):
                evidence += 1
        # A right answer that is only ever 0, 1 or infinite can give no better evidence than that.
        is_trivial = defined and all(right.is_exact() or is_infinite(right) for right in defined)
        if not evidence and not (is_trivial and self.target.kind not in (Kind.DENSITY, Kind.MASS)):
            raise LimitError("no point was found at which both formulas can be worked out precisely enough.")
        return None

    def samples(self) -> Iterator[Sample]:
        for point in self.points:
            check_deadline()
            for bits in self._precisions(point):
                with precision(bits):
                    values = point.values(self.fixed)
                    right = value_at(self.target.expr, values)
                    sample = Sample(point, value_at(self.answer, values), NAN if right is None else right)
                if self._is_settled(sample, bits):
                    break
            yield sample

    def _precisions(self, point: Point) -> tuple[int, ...]:
        if self._is_open or point.is_edge:
            return (BITS,)
        looks_exact = not point.coordinates and (self.answer.is_Rational or self.target.expr.is_Rational)
        return (BITS, _MOST_BITS if looks_exact else _MORE_BITS)

    def _is_settled(self, sample: Sample, bits: int) -> bool:
        if sample.given is None:
            return True
        if is_undefined(sample.given) or is_undefined(sample.right):
            # Cancellation can make a ball hold a pole, but not at a point that would be passed over anyway.
            return sample.right.is_zero()
        return not self.agrees(sample) or bool(sample.point.coordinates) and self._is_sharp(sample)

    def agrees(self, sample: Sample) -> bool:
        if sample.given is None:
            return sample.right.is_zero() and self.target.kind in (Kind.DENSITY, Kind.MASS)
        if self.answer.is_Rational and self.target.expr.is_Rational:
            return self.answer == self.target.expr
        with precision(BITS):
            return equal(sample.given, sample.right, self.tolerance)

    def _is_sharp(self, sample: Sample) -> bool:
        if sample.given is None or not sample.right.is_finite():
            return True
        width = sample.given.rad() + sample.right.rad()
        sharp = _SHARP_FOR_QUADRATURE if self._is_open else _SHARP
        return width <= sharp * abs(sample.right).upper() or sample.right.contains(0) and width < arb(2) ** -1500

    def _is_telling(self, right: acb) -> bool:
        if self.target.kind is Kind.CUMULATIVE:
            return 1e-30 < right.real < 1 - 1e-12
        return right.is_finite() and (self.target.kind is Kind.VALUE or not right.is_zero())

    def _is_excused(self, sample: Sample) -> bool:
        """Whether the answer need not hold at the point: off the support, or at an end that carries no mass."""
        says_nothing = sample.given is None or is_undefined(sample.given)
        if not sample.point.coordinates:
            return False
        if is_undefined(sample.right):
            return True
        if sample.point.is_edge and self.target.kind is not Kind.MASS and says_nothing and not self._jumps(sample):
            return True
        return (sample.given is None or not self.has_range) and not self.in_support(sample)

    def in_support(self, sample: Sample) -> bool:
        if self.target.kind is Kind.CUMULATIVE:
            below, above = self._beside(sample.point)
            return self._jumps(sample) or not equal(below, sample.right) and not equal(above, sample.right)
        if self.target.kind is Kind.VALUE:
            return sample.right.is_finite() or not self._is_ever_finite
        return not sample.right.contains(0)

    @cached_property
    def _is_ever_finite(self) -> bool:
        return any(sample.right.is_finite() for sample in self.samples())

    def _jumps(self, sample: Sample) -> bool:
        if self.target.kind is not Kind.CUMULATIVE:
            return False
        near, far = (abs(above - below) for below, above in (self._beside(sample.point, scale) for scale in (1, 10**6)))
        return near > far / 2

    def _beside(self, point: Point, scale: int = 1) -> list[acb]:
        """The right answer just below and just above the point."""
        with precision(BITS):
            values = point.values(self.fixed)
            sides = []
            for step in (-_NUDGE * scale, _NUDGE * scale):
                moved = {
                    x: values[x] + (step if not x.is_integer else (step > 0) * 2 - 1) for x in self.target.arguments
                }
                value = value_at(self.target.expr, values | moved)
                sides.append(NAN if value is None else value)
            return sides

    @cached_property
    def has_range(self) -> bool:
        """Whether the answer says where it holds. A condition that the problem implies, as λ > 0, does not."""
        arguments = self.target.arguments
        conditions = [c for c in self.answer.atoms(Relational) if not arguments or c.has(*arguments)]
        conditions = [c for c in conditions if c.free_symbols <= self.answer.free_symbols]
        with precision(BITS):
            return any(not holds(c, point.values(self.fixed)) for c in conditions for point in self.points)
