"""Integrals and long sums of numeric functions, in ball arithmetic.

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
MAX_DIRECT_TERMS = 2_000_000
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


def _widened(value: acb, error: arb) -> acb:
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
                return _widened(result, self.share * self.mass)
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
                return _widened(value, latest.min(tolerance))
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
                yield width * sum(v * w for v, (_, w) in zip(values, rule)), width * min(map(_size, values))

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
                size, before = _size(term(side * n / 2)), _size(term(side * (n - 1) / 2))
                greatest = greatest.max(before)
                if not size.is_finite() or n / 2 >= least and size <= before and size <= self.share * greatest / 4:
                    break
            return side * n

        def estimates() -> Iterator[tuple[acb, arb]]:
            first, last = reach(-1), reach(1)
            for n in (2**level for level in range(self.bits.bit_length() - 1)):
                terms = [term(i / (2 * n)) for i in range(first * n, last * n + 1)]
                yield sum(terms) / (2 * n), sum(map(_size, terms)) / (2 * n)

        return self._settled(estimates(), patience=3)


def _size(value: acb) -> arb:
    return abs(value).mid()


def _cut(a: arb, b: arb) -> arb:
    if a.is_finite() and b.is_finite():
        return (a + (b - a) * _OFF_CENTRE).mid()
    near, side = (a, 1) if a.is_finite() else (b, -1)
    return (near + side * 4 * abs(near).max(1)).mid()


def summation(integrand: Integrand, low: int | None, high: int | None, bits: int) -> acb:
    """To about so many bits of the sum of the terms' sizes. None is infinite."""
    if low is None:
        flipped = [lambda k, f=f: f(-k) for f in (integrand.function, *integrand.guides)]
        mirrored = Integrand(flipped[0], flipped[1:], integrand.scan_far)
        if high is not None and high < 0:
            return summation(mirrored, -high, None, bits)
        return summation(mirrored, 1, None, bits) + summation(integrand, 0, high, bits)
    with ctx.workprec(bits + GUARD_BITS + abs(low).bit_length()):
        share, stop = arb(2) ** -bits, arb.pos_inf() if high is None else arb(high)
        found, mass = integrand.peaks(arb(low), stop, share, whole=True)
        last = max((int(peak.top.floor().unique_fmpz()) for peak in found), default=low)
        if last - low > MAX_DIRECT_TERMS:
            raise Inaccurate
        result, size, quiet = acb(0), arb(0), 0
        for k in count(low):
            if high is not None and k > high:
                return result
            if quiet >= 8 and k > last:
                return _widened(result, share * size)
            if k - low > 4 * (last - low) + 2000 + 4 * bits and (high is None or high - k > 100_000):
                return result + _slow_tail(integrand.function, k, high, share * size, bits)
            term = sharp_value(integrand.function, arb(k), 256 * share, share * size / 1024)
            if not term.is_finite():
                raise Inaccurate
            result, size = result + term, size + _size(term)
            quiet = quiet + 1 if abs(term) * (k - low) < share * size else 0
    raise AssertionError


@cache
def _gregory(n: int) -> fmpq:
    """The coefficient of x**n in x/log(1 + x)."""
    return sum(_gregory(n - j) * fmpq((-1) ** (j + 1), j + 1) for j in range(1, n + 1)) if n else fmpq(1)


def _slow_tail(function: Function, start: int, high: int | None, tolerance: arb, bits: int) -> acb:
    """From differences of the terms: by Euler's transform if they turn or alternate, and else by Gregory's formula."""

    def at(k: float) -> acb:
        return sharp_value(function, arb(k), arb(2) ** (-2 * bits))

    def by_differences(k: int, ratio: acb, weight: Callable[[int], acb]) -> acb:
        row: list[acb] = []
        result, small = acb(0), 0
        for n in range(bits):
            difference = at(k + n) / ratio**n
            for i, earlier in enumerate(row):
                row[i], difference = difference, difference - earlier
            row.append(difference)
            result += (term := weight(n) * difference)
            if (small := small + 1 if term.is_finite() and not abs(term) > tolerance else 0) == 3:
                return _widened(result, tolerance)
        raise Inaccurate

    def correction(k: int) -> acb:
        if turns:
            return by_differences(k, ratio, lambda n: ratio**n / (1 - ratio) ** (n + 1))
        return by_differences(k, acb(1), lambda n: acb(_gregory(n + 1)))

    with ctx.workprec(ctx.prec + 2 * bits):
        first, second = at(start), at(start + 1)
        ratio = (second / first).mid()
        turns = ratio.is_finite() and abs(ratio - 1) > 0.05
        value = correction(start) - (0 if high is None else correction(high + 1))
        if turns:
            return value if high is not None or abs(second) < abs(first) else acb(arb.nan())
        if not abs(at(start + 0.5) - (first + second) / 2) <= abs(first) / 1000:
            raise Inaccurate  # the formula does not run smoothly between whole values
    ends = arb(start), arb.pos_inf() if high is None else arb(high + 1)
    return value + integral(Integrand(function), lambda: ends, bits)
