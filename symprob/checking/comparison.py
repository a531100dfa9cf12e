"""Looks for a point at which an answer differs from the right one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from flint import acb, arb
from sympy import Expr
from sympy.core.relational import Relational

from symprob.calculus.ball_functions import NAN, is_infinite, is_undefined
from symprob.calculus.balls import Unspecified, Values, evaluate, holds
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import has_open_form
from symprob.calculus.quadrature import Inaccurate
from symprob.calculus.workspace import check_deadline
from symprob.checking.fractions import fraction_at
from symprob.checking.points import Point, extreme_points, sample_points
from symprob.checking.target import Kind, Target
from symprob.errors import LimitError
from symprob.model.parameters import whole_symbols

BITS = 192
_MORE_BITS = 2048
# Enough to tell erf(40) from 1.
_MOST_BITS = 16384
_SHARP = 1e-40
_SHARP_FOR_QUADRATURE = 1e-10
_NUDGE = 1e-15
# How many times its own width a ball must be from 0 and 1, for agreement to say anything.
_CLEARANCE = 1e6
_VISIBLE = 1e-9
_EXACT_SAMPLES = 4


@dataclass(frozen=True)
class Sample:
    """Both values at one point. `given` is None where the answer says nothing.

    `exact_gap` is their difference, where it was worked out in fractions.
    """

    point: Point
    given: acb | None
    right: acb
    bits: int = BITS
    exact_gap: acb | None = None

    @property
    def is_faint(self) -> bool:
        """Whether the values look the same to a reader."""
        return self.given is not None and equal(self.given, self.right, _VISIBLE)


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
        self._samples: dict[int, Sample] = {}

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
        faint = None
        agreed: list[Sample] = []
        for sample in self._all_samples(agreed):
            if self.agrees(sample):
                agreed.append(sample)
            elif not self._is_excused(sample) and self.target.allows(sample.point):
                if not sample.is_faint:
                    return sample
                faint = faint or sample
        if faint is None and not self._is_evidence(agreed):
            raise LimitError("no point was found at which both formulas can be worked out precisely enough.")
        return faint

    def _all_samples(self, agreed: list[Sample]) -> Iterator[Sample]:
        """The ordinary points, and then extreme ones. `agreed` is kept up to date by the caller."""
        tries = 0 if self.fixed or self._is_open else _EXACT_SAMPLES
        for sample in self.samples():
            is_plain = sample.right.is_finite() and not sample.right.is_exact() and not sample.point.is_edge
            if tries and is_plain and sample.point.coordinates and self.agrees(sample):
                sample, tries = self._exactly(sample), tries - 1
            yield sample
        if any(point.coordinates for point in self.points):
            yield from self._extreme_samples(of_arguments=False)
            if not self._is_evidence(agreed):
                yield from self._extreme_samples(of_arguments=True)

    def _extreme_samples(self, of_arguments: bool) -> Iterator[Sample]:
        """Far out, a value that cannot be worked out shows the limits of the arithmetic, not a fault of the answer."""
        with precision(BITS):
            points = extreme_points(self.target, self.answer, self.fixed, of_arguments)
        for point in points:
            check_deadline()
            try:
                sample = self._sample(point)
            except Inaccurate:
                continue
            if sample.given is None or not is_undefined(sample.given):
                yield sample

    def _exactly(self, sample: Sample) -> Sample:
        with precision(BITS):
            given, right = (fraction_at(expr, sample.point.coordinates) for expr in (self.answer, self.target.expr))
            return sample if given is None or right is None else replace(sample, exact_gap=acb(given - right))

    def _is_evidence(self, agreed: list[Sample]) -> bool:
        if any(self._is_sharp(sample) and self._is_telling(sample) for sample in agreed):
            return True
        # A right answer that is only ever 0, 1 or infinite can give no better evidence than that.
        if self.target.kind in (Kind.DENSITY, Kind.MASS) and not self._misses_support:
            return False
        defined = [sample.right for sample in self.samples() if not is_undefined(sample.right)]
        is_trivial = all(right.is_exact() or is_infinite(right) for right in defined)
        return is_trivial and any(not is_undefined(sample.right) for sample in agreed)

    def samples(self) -> Iterator[Sample]:
        for index, point in enumerate(self.points):
            check_deadline()
            if index not in self._samples:
                self._samples[index] = self._sample(point)
            yield self._samples[index]

    def _sample(self, point: Point) -> Sample:
        for bits in self._precisions(point):
            with precision(bits):
                values = point.values(self.fixed)
                right = value_at(self.target.expr, values)
                sample = Sample(point, value_at(self.answer, values), NAN if right is None else right, bits)
            if self._is_settled(sample, bits):
                break
        return sample

    def _precisions(self, point: Point) -> tuple[int, ...]:
        if self._is_open or point.is_edge:
            return (BITS,)
        looks_exact = not point.coordinates and (self.answer.is_Rational or self.target.expr.is_Rational)
        return (BITS, _MOST_BITS if looks_exact else _MORE_BITS)

    def _is_settled(self, sample: Sample, bits: int) -> bool:
        if self._is_saturated(sample):
            return False
        if sample.given is None:
            return True
        if is_undefined(sample.given) or is_undefined(sample.right):
            # Cancellation can make a ball hold a pole, but not at a point that would be passed over anyway.
            return sample.right.is_zero()
        return not self.agrees(sample) or bool(sample.point.coordinates) and self._is_sharp(sample)

    def agrees(self, sample: Sample) -> bool:
        if sample.given is None:
            return sample.right.is_zero() and self.target.kind in (Kind.DENSITY, Kind.MASS)
        if sample.exact_gap is not None:
            return sample.exact_gap.is_zero()
        if self.answer.is_Rational and self.target.expr.is_Rational:
            return self.answer == self.target.expr
        with precision(BITS):
            return equal(sample.given, sample.right, self.tolerance)

    def _is_sharp(self, sample: Sample) -> bool:
        if sample.given is None or not sample.right.is_finite() or sample.exact_gap is not None:
            return True
        width = sample.given.rad() + sample.right.rad()
        sharp = _SHARP_FOR_QUADRATURE if self._is_open else _SHARP
        return width <= sharp * abs(sample.right).upper() or sample.right.contains(0) and width < arb(2) ** -1500

    def _is_saturated(self, sample: Sample) -> bool:
        """Whether the right value cannot be told from 0 or 1 at this precision. For a density, 1 is no limit."""
        right, limits = sample.right, (0,) if self.target.kind is Kind.DENSITY else (0, 1)
        is_rough = right.is_finite() and not right.is_exact()
        return is_rough and not all(abs(right - limit) > _CLEARANCE * right.rad() for limit in limits)

    def _is_telling(self, sample: Sample) -> bool:
        right = sample.right
        if self._is_saturated(sample) and sample.exact_gap is None:
            return False
        if self.target.kind is Kind.CUMULATIVE:
            return right.is_finite() and right != 0 and right != 1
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
        return (sample.given is None or not self.has_range) and not self.in_support(sample) and not self._misses_support

    @cached_property
    def _misses_support(self) -> bool:
        """Whether all that was asked lies off the support, so that the answer can only be about that."""
        return not any(self._is_saturated(sample) or self.in_support(sample) for sample in self.samples())

    def in_support(self, sample: Sample) -> bool:
        if self.target.kind is Kind.CUMULATIVE:
            below, above = self._beside(sample)
            is_moving = not equal(below, sample.right) and not equal(above, sample.right)
            return is_moving or self._jumps(sample) or self._may_hide_jump(sample)
        if self.target.kind is Kind.VALUE:
            return sample.right.is_finite() or not self._is_ever_finite
        return not sample.right.contains(0)

    def _may_hide_jump(self, sample: Sample) -> bool:
        """The right answer says nothing beyond an assumed bound, so it does not show an atom that lies on one."""
        bounds = [c for c in self.target.domain if c.has(*self.target.arguments) and not whole_symbols([c])]
        with precision(sample.bits):
            is_at_bound = any(not holds(c, values) for values in self._moved(sample.point, 1) for c in bounds)
        return is_at_bound and 0 < sample.right.real < 1

    @cached_property
    def _is_ever_finite(self) -> bool:
        return any(sample.right.is_finite() for sample in self.samples())

    def _jumps(self, sample: Sample) -> bool:
        if self.target.kind is not Kind.CUMULATIVE:
            return False
        near, far = (abs(above - below) for below, above in (self._beside(sample, scale) for scale in (1, 10**6)))
        return near > far / 2

    def _beside(self, sample: Sample, scale: int = 1) -> list[acb]:
        """The right answer just below and just above the point."""
        with precision(sample.bits):
            sides = [value_at(self.target.expr, values) for values in self._moved(sample.point, scale)]
        return [NAN if value is None else value for value in sides]

    def _moved(self, point: Point, scale: int) -> Iterator[Values]:
        values = point.values(self.fixed)
        for side in (-1, 1):
            yield values | {
                x: values[x] + side * (1 if x.is_integer else _NUDGE * scale) for x in self.target.arguments
            }

    @cached_property
    def has_range(self) -> bool:
        """Whether the answer says where it holds. A condition that the problem implies, as λ > 0, does not."""
        arguments = self.target.arguments
        conditions = [c for c in self.answer.atoms(Relational) if not arguments or c.has(*arguments)]
        conditions = [c for c in conditions if c.free_symbols <= self.answer.free_symbols]
        with precision(BITS):
            return any(not holds(c, point.values(self.fixed)) for c in conditions for point in self.points)
