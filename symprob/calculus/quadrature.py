"""Integrals of numeric functions, in ball arithmetic.

Rounding is bounded, and the error of the rule is estimated. A point at which the function has no value never counts
as zero: the rules keep off the ends and go round such a point, or else give up.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from flint import acb, arb, ctx, fmpq

from symprob.calculus.numeric import magnitude
from symprob.calculus.peaks import Function, Peak, peaks, sharp_value
from symprob.errors import UnsupportedError

GUARD_BITS = 40
MAX_PIECES = 4000
MAX_END_BITS = 50_000  # how near a point may come to an end that is not zero
MAX_TIME = 12  # in a double exponential rule, where the distance from the end is about 2**-370000
_OFF_CENTRE = 0.47316  # so that no new point is a round number, at which the function might be 0/0


class Inaccurate(UnsupportedError):
    """A numeric method did not settle."""

    def __init__(self, what: str = "an integral or sum") -> None:
        super().__init__(f"cannot find the value of {what} to enough digits.")


class Integrand(NamedTuple):
    """The guides are factors whose own peaks matter. With `scan_far`, there may be peaks beyond a wide gap."""

    function: Function
    guides: Sequence[Function] = ()
    scan_far: bool = False

    def peaks(self, low: arb, high: arb, share: arb, whole: bool) -> tuple[list[Peak], arb]:
        """All the peaks, and the mass of the function's greatest."""
        own = peaks(self.function, low, high, share, whole, self.scan_far)
        others = [peak for guide in self.guides for peak in peaks(guide, low, high, share, whole, False)]
        return own + others, max((peak.mass for peak in own), default=arb(0))


def widened(value: acb, error: arb) -> acb:
    spread = arb(0, error.upper())
    return value + (spread if value.imag.is_zero() else acb(spread, spread))


def integral(integrand: Integrand, ends: Callable[[], Sequence[arb]], bits: int) -> acb:
    """To about so many bits of the integral of its size. `ends` gives the limits at the precision of the moment."""
    low, high = ends()
    lost = 0
    if low.is_finite() and high.is_finite():
        width = sharp_value(lambda _: acb(arb.__sub__(*ends())), low, arb(0.125)).real
        if width.contains(0):
            return acb(0)
        lost = max(magnitude(high) - magnitude(width), 0)
    with ctx.workprec(bits + GUARD_BITS + lost):
        if ends()[0] > ends()[1]:
            return -_Quadrature(integrand, lambda: ends()[::-1], bits).total()
        return _Quadrature(integrand, ends, bits).total() if ends()[0] < ends()[1] else acb(0)


@lru_cache(maxsize=64)
def _clenshaw_curtis(n: int, bits: int) -> list[tuple[arb, arb]]:
    """Places from 0 to 1, with their weights. The first and last are moved in by less than matters."""
    with ctx.workprec(bits + GUARD_BITS):
        cosines, edge = [arb.cos_pi_fmpq(fmpq(k, n)) for k in range(2 * n)], arb(2) ** (-bits - 10)
        rule = []
        for k in range(n + 1):
            waves = (cosines[2 * j * k % (2 * n)] * (2 - (2 * j == n)) / (4 * j * j - 1) for j in range(1, n // 2 + 1))
            place = ((1 - cosines[k]) / 2).max(edge).min(1 - edge)
            rule.append((place.mid(), (1 - sum(waves)) / (n if 0 < k < n else 2 * n)))
        return rule


@lru_cache(maxsize=4096)
def _double_exponential(time: float, is_infinite: bool, bits: int) -> tuple[arb, arb]:
    """A distance from an end, as a share of the width, and its rate of change."""
    with ctx.workprec(bits + 2 * GUARD_BITS):
        sinh, cosh = (arb(time) + _OFF_CENTRE / 8).sinh_cosh()
        if is_infinite:
            return (distance := (arb.pi() / 2 * sinh).exp()), distance * arb.pi() / 2 * cosh
        growth = (arb.pi() * sinh).exp()
        return growth / (1 + growth), growth / (1 + growth) ** 2 * arb.pi() * cosh


class _Quadrature:
    def __init__(self, integrand: Integrand, ends: Callable[[], Sequence[arb]], bits: int) -> None:
        self.function, self.ends, self.bits = integrand.function, ends, bits
        self.low, self.high = (end.mid() for end in ends())
        self.share = arb(2) ** -bits
        self.peaks, self.mass = integrand.peaks(self.low, self.high, self.share, whole=False)

    def total(self) -> acb:
        marks = sorted({t for peak in self.peaks for t in peak.marks})
        if not marks:
            is_bounded = self.low.is_finite() and self.high.is_finite()
            marks = [(self.low + self.high) / 2 if is_bounded else max(self.low + 1, min(self.high - 1, arb(0)))]
        # Beyond a mark where the function has died away there is nothing to add, and it may be costly to evaluate.
        first, last = (
            [end] * (end.is_finite() or not self._has_died(mark))
            for end, mark in ((self.low, marks[0]), (self.high, marks[-1]))
        )
        waiting, result = list(pairwise([*first, *(mark.mid() for mark in marks), *last])), acb(0)
        for _ in range(MAX_PIECES):
            if not waiting:
                return widened(result, self.share * self.mass)
            a, b = waiting.pop()
            if (value := self._piece(a, b)) is not None:
                result += value
            elif a < (cut := _cut(a, b)) < b:
                waiting += [(a, cut), (cut, b)]
            else:
                break
        raise Inaccurate

    def _has_died(self, t: arb) -> bool:
        return bool(abs(self._at(t, abs(t))) * abs(t) < self.share * self.mass) and not t.is_zero()

    def _at(self, t: arb, weight: arb) -> acb:
        return sharp_value(self.function, t, 256 * self.share, self.share * self.mass / weight)

    def _piece(self, a: arb, b: arb) -> acb | None:
        if not (a.is_finite() and b.is_finite()):
            near, side = (a, 1) if a.is_finite() else (b, -1)
            return self._from_end(lambda: near, side * abs(near).max(1), is_infinite=True)
        is_inside = a is not self.low and b is not self.high
        if (value := self._if_smooth(a, b, patience=self.bits if is_inside else 1)) is not None or is_inside:
            return value
        side = int(b is self.high)
        return self._from_end(lambda: self.ends()[side], a - b if side else b - a, is_infinite=False)

    def _settled(self, estimates: Iterator[tuple[acb, arb]], patience: int) -> acb | None:
        """From finer and finer estimates of an integral and of its size, if they close in as a smooth function's do."""
        before, change = next(estimates)[0], arb.pos_inf()
        for level, (value, size) in enumerate(estimates):
            if not value.is_finite():
                break
            tolerance, latest = self.share * size.max(self.mass) / 4, abs(value - before)
            if level and not latest > tolerance:
                return widened(value, latest.min(tolerance))
            if level >= patience and not 32 * latest < change:
                break
            before, change = value, latest
        return None

    def _if_smooth(self, a: arb, b: arb, patience: int) -> acb | None:
        """Unlike Gauss's rule, this looks right up to the ends, so a kink beside one is not overlooked."""

        def estimates() -> Iterator[tuple[acb, arb]]:
            width = b - a
            values: list[acb] = []
            for level in range(2, self.bits.bit_length() + 1):
                rule = _clenshaw_curtis(2**level, self.bits)
                new = [self._at((a + width * place).mid(), width) for place, _ in (rule[1::2] if values else rule)]
                values = [*(v for pair in zip(values, new) for v in pair), values[-1]] if values else new
                yield width * sum(v * w for v, (_, w) in zip(values, rule)), width * min(map(size_of, values))

        return self._settled(estimates(), patience)

    def _from_end(self, end: Callable[[], arb], width: arb, is_infinite: bool) -> acb | None:
        """A double exponential rule, which tames a singular end or a slow tail. It goes on until its terms vanish."""
        top, bits = None if end().is_zero() else magnitude(end()), ctx.prec

        @cache
        def term(time: float) -> acb:
            share, speed = _double_exponential(time, is_infinite, self.bits)
            step, weight = width * share, abs(width) * speed
            lost = 0 if top is None or is_infinite else max(top - magnitude(step), 0)
            if lost > MAX_END_BITS or abs(time) > MAX_TIME:
                raise Inaccurate
            with ctx.workprec(bits + lost):
                return self._at((end() + step).mid(), weight) * weight

        def reach(side: int) -> int:
            least = 1 if is_infinite and side > 0 else math.asinh(self.bits * math.log(2) / math.pi)
            greatest = self.mass
            for n in count(1):
                size, before = size_of(term(side * n / 2)), size_of(term(side * (n - 1) / 2))
                greatest = greatest.max(before)
                if not size.is_finite() or n / 2 >= least and size <= before and size <= self.share * greatest / 4:
                    break
            return side * n

        def estimates() -> Iterator[tuple[acb, arb]]:
            first, last = reach(-1), reach(1)
            for n in (2**level for level in range(self.bits.bit_length() - 1)):
                terms = [term(i / (2 * n)) for i in range(first * n, last * n + 1)]
                yield sum(terms) / (2 * n), sum(map(size_of, terms)) / (2 * n)

        return self._settled(estimates(), patience=3)


def size_of(value: acb) -> arb:
    return abs(value).mid()


def _cut(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return (a + (b - a) * _OFF_CENTRE).mid()
    near, side = (a, 1) if a.is_finite() else (b, -1)
    return (near + side * 4 * abs(near).max(1)).mid()
