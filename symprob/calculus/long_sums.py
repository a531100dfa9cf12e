"""Infinite and very long sums of numeric terms, in ball arithmetic."""

from collections.abc import Callable
from functools import cache
from itertools import count

from flint import acb, arb, ctx, fmpq

from symprob.calculus.peaks import Function, sharp_value
from symprob.calculus.quadrature import GUARD_BITS, Inaccurate, Integrand, integral, size_of, widened

MAX_DIRECT_TERMS = 2_000_000
QUIET = 256  # the sum stops after eight negligible terms in a row, or this many zeros


def long_sum(integrand: Integrand, low: int | None, high: int | None, bits: int) -> acb:
    """To about so many bits of the sum of the terms' sizes. None is infinite."""
    if low is None:
        flipped = [lambda k, f=f: f(-k) for f in (integrand.function, *integrand.guides)]
        mirrored = Integrand(flipped[0], flipped[1:], integrand.scan_far)
        if high is not None and high < 0:
            return long_sum(mirrored, -high, None, bits)
        return long_sum(mirrored, 1, None, bits) + long_sum(integrand, 0, high, bits)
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
            if quiet >= QUIET and k > last:
                return widened(result, share * size)
            if k - low > 4 * (last - low) + 2000 + 4 * bits and (high is None or high - k > 100_000):
                return result + _slow_tail(integrand.function, k, high, share * size, bits)
            term = sharp_value(integrand.function, arb(k), 256 * share, share * size / 1024)
            if not term.is_finite():
                raise Inaccurate
            result, size = result + term, size + size_of(term)
            # An exact zero says little, since a condition may leave out a run of terms.
            quiet = quiet + (1 if term.is_zero() else 32) if abs(term) * (k - low) < share * size else 0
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
                return widened(result, tolerance)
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
