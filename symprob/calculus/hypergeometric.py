"""Sums of terms whose ratio t(k + 1)/t(k) is a rational function of k."""

from __future__ import annotations

from dataclasses import dataclass, replace

from flint import fmpq, fmpz, fmpz_poly

from symprob.calculus.complexes import modulus_squared, require_nonzero, vanishes
from symprob.calculus.decisions import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, decide, holds, surely, wholeness
from symprob.calculus.elementary import exp, power, sqrt
from symprob.calculus.form import COMPLEX, HALF, ONE, ZERO, Form, Symbol, number, product, total
from symprob.calculus.functions import besseli, besselj, betainc, factorial, gamma, over_gamma, rising, uppergamma
from symprob.calculus.kernel import Kernel
from symprob.calculus.ratio import common_denominator
from symprob.calculus.structure import coefficients
from symprob.calculus.transform import NoClosedForm, polynomial_of, substitute
from symprob.calculus.workspace import check_deadline, check_size, record

MAX_HEAD = 400  # terms that may be added or taken off to reach a series' natural range
MAX_NUMERIC_TERMS = 1_000_000


@dataclass
class Hypergeometric:
    """polynomial * t(k), where t(k + 1)/t(k) = z * product(k + a)/product(k + b)."""

    k: Symbol
    polynomial: Form
    core: Form  # t(k), times the factor below
    absorbed: Form  # a factor of the polynomial that came out of gamma functions
    z: Form
    above: list[Form]
    below: list[Form]

    def at(self, place: Form) -> Form:
        return substitute(self.core, self.k, place) / require_nonzero(substitute(self.absorbed, self.k, place))

    def top(self, place: Form) -> Form:
        return self.z * product(place + a for a in self.above)

    def bottom(self, place: Form) -> Form:
        return product(place + b for b in self.below)

    def weight(self, place: Form) -> Form:
        return substitute(self.polynomial, self.k, place)


def hypergeometric(kernel: Kernel) -> Hypergeometric:
    k, z = kernel.x, kernel.ratio()
    sides: tuple[list[Form], list[Form]] = [], []
    lines = [(factor.args[0] if factor.head == "gamma" else None, n, True) for factor, n in kernel.functions.items()]
    for form, n, is_gamma in lines + [(base, e.integer, False) for base, e in kernel.powers.items()]:
        if form is None or n is None or abs(n) > 60 or not (line := coefficients(form, k, 1)):
            raise NoClosedForm
        offset, step = line[0] / require_nonzero(line[1]), line[1].integer
        if not is_gamma:
            sides[n < 0].extend([offset + 1] * abs(n))
            sides[n > 0].extend([offset] * abs(n))
        elif step is None or abs(step) > 12:
            raise NoClosedForm
        else:
            z *= number(step) ** (step * n)
            shifts = range(step) if step > 0 else range(step, 0)
            sides[n * step < 0].extend([offset + fmpq(i, 1) / step for i in shifts] * abs(n))
    (above, below), absorbed = sides, ONE
    while pairs := [
        (gap, a, b) for a in above for b in below if (gap := (a - b).integer) is not None and 0 <= gap <= 60
    ]:
        gap, a, b = min(pairs, key=lambda pair: pair[0])
        above.remove(a)
        below.remove(b)
        absorbed *= rising(k + b, gap)
    core = replace(kernel, polynomial=ONE).form()
    return Hypergeometric(k, kernel.polynomial * absorbed, core, absorbed, z, above, below)


def numeric_sum(series: Hypergeometric, low: Form, count: int) -> Form:
    """A long finite sum with numbers for its ratio, by binary splitting."""
    k = series.k
    check_size(count, MAX_NUMERIC_TERMS, "terms in a sum")
    polynomials, scales = [], []
    for form in (series.top(low + k), series.bottom(low + k), series.weight(low + k)):
        polynomial = polynomial_of(form, k)
        numbers = [polynomial.get(n, ZERO).rational for n in range(max(polynomial) + 1)]
        if any(c is None for c in numbers):
            raise NoClosedForm
        scale = common_denominator(numbers)
        polynomials.append(fmpz_poly([(c * scale).p for c in numbers]))
        scales.append(scale)
    top, bottom, weight = polynomials[0] * scales[1], polynomials[1] * scales[0], polynomials[2]

    def block(start: int, stop: int) -> tuple[fmpz, fmpz, fmpz]:
        if stop - start > 16:
            check_deadline()
            (p, q, t), (r, s, u) = block(start, (start + stop) // 2), block((start + stop) // 2, stop)
            return p * r, q * s, t * s + p * u
        p, q, t = fmpz(1), fmpz(1), fmpz(0)
        for i in range(start, stop):
            divisor = bottom(i)
            p, q, t = p * top(i), q * divisor, (t + p * weight(i)) * divisor
        return p, q, t

    _, divisor, summed = block(0, count)
    if not divisor or not (first := series.at(low)):
        raise NoClosedForm
    return first * fmpq(summed, divisor * scales[2])


def series_sum(series: Hypergeometric, low: Form, high: Form | None) -> Form:
    if not series.at(low):
        raise NoClosedForm
    try:
        return _over_natural_range(series, low, high)
    except NoClosedForm:
        return _partial_sum(series, low, high)


def _over_natural_range(series: Hypergeometric, low: Form, high: Form | None) -> Form:
    """The series from where it starts of itself to where it stops, less the few terms outside low..high."""
    starts = [(gap, b) for b in series.below if (gap := (low - 1 + b).integer) is not None and 0 <= gap <= MAX_HEAD]
    stops = [
        (gap, a)
        for a in series.above
        if high is not None and (gap := (-a - high).integer) is not None and 0 <= gap <= MAX_HEAD
    ]
    if not starts or (high is not None and not stops):
        raise NoClosedForm
    (before, b), outside = min(starts, key=lambda pair: pair[0]), []
    first, start = series.at(low), 1 - b
    for i in range(1, before + 1):
        first = first * series.bottom(low - i) / require_nonzero(series.top(low - i))
        outside.append(first * series.weight(low - i))
    length = None
    if high is not None:
        after, a = min(stops, key=lambda pair: pair[0])
        length, last = -a - start, series.at(high) if after else ZERO
        for i in range(after):
            last = last * series.top(high + i) / require_nonzero(series.bottom(high + i))
            outside.append(last * series.weight(high + i + 1))
    above, below = [a + start for a in series.above], [c + start for c in series.below]
    below.remove(ONE)
    # In falling powers of k - start, each term of the polynomial is the same series with shifted parameters.
    differences = [series.weight(start + i) for i in range(max(polynomial_of(series.polynomial, series.k)) + 1)]
    parts = []
    for m in range(len(differences)):
        if differences[0] and (scale := product(rising(a, m) for a in above)):
            # Past its end the series is scaled by zero, but its sum may have a pole.
            if m and length is not None and (len(above) > 1 or not surely(1 - series.z, NONZERO)):
                if holds(length - m, NEG):
                    break
            scale *= series.z**m * product(rising(c + m, -m) for c in below) / factorial(m)
            shifted = [a + m for a in above], [c + m for c in below], None if length is None else length - m
            parts.append(differences[0] * scale * _named_series(series.z, *shifted))
        differences = [later - earlier for earlier, later in zip(differences, differences[1:])]
    return first * total(parts) - total(outside)


def require_inside_unit_disc(z: Form) -> None:
    if not all(holds(gap, POS) for gap in ([1 - modulus_squared(z)] if z.mask & COMPLEX else [1 - z, 1 + z])):
        raise NoClosedForm


def _symbolic_rising(u: Form, n: Form) -> Form:
    if not surely(u + n - 1, NEG) and holds(u, POS):
        return gamma(u + n) / gamma(u)
    if holds(u + n - 1, NEG) or wholeness(u):
        return power(-1, n) * gamma(1 - u) * over_gamma(1 - u - n)
    raise NoClosedForm


def _named_series(z: Form, above: list[Form], below: list[Form], length: Form | None) -> Form:
    """The hypergeometric function, where it has a closed form. With a length, it ends after that many steps."""
    shape = len(above), len(below)
    if shape == (0, 0):
        record("kernel", name="exponential series")
        return exp(z)
    if shape == (0, 1) and not z.mask & COMPLEX and (side := decide(z)):
        order = below[0] - 1
        bessel = (besseli if side > 0 else besselj)(order, 2 * sqrt(z * side))
        return gamma(order + 1) * power(z * side, -order / 2) * bessel
    if shape == (2, 1) and z == 1:
        (a, b), (c,) = above, below
        record("kernel", name="Vandermonde" if length is not None else "Gauss")
        if length is not None:
            return _symbolic_rising(c - (a + b + length), length) / _symbolic_rising(c, length)
        if holds(c - a - b, POS):
            return gamma(c) * gamma(c - a - b) * over_gamma(c - a) * over_gamma(c - b)
    if length is None:
        require_inside_unit_disc(z)
    if shape == (1, 0):
        record("kernel", name="binomial theorem")
        return power(1 - z, -above[0])
    if shape == (2, 1) and length is None and (above[0] - above[1]) ** 2 == HALF**2 and holds(z, POS):
        a, c = (above[0] + above[1] - HALF) / 2, below[0]
        if c == HALF:
            return (power(1 + sqrt(z), -2 * a) + power(1 - sqrt(z), -2 * a)) / 2
        if c == 2 * a + 1 or c == 2 * a:
            return power((1 + sqrt(1 - z)) / 2, 1 - c) * power(1 - z, (c - 2 * a - 1) / 2)
    raise NoClosedForm


def _partial_sum(series: Hypergeometric, low: Form, high: Form | None) -> Form:
    """Telescope away as much of the polynomial as will go; a constant that is left has an incomplete function."""
    k, rest, multiplier = series.k, series.polynomial, ZERO
    degree = max(len(series.above), len(series.below))
    balanced = len(series.above) == len(series.below) and vanishes(series.z - 1)
    for n in range(max(polynomial_of(rest, k)) - degree + balanced, -1, -1):
        change = series.top(k) * (k + 1) ** n - series.bottom(k - 1) * k**n
        lead, wanted = (polynomial_of(f, k).get(n + degree - balanced, ZERO) for f in (change, rest))
        if wanted:
            weight = wanted / require_nonzero(lead)
            multiplier += weight * k**n
            rest = total(
                c * k**i for i, c in polynomial_of(rest - weight * change, k).items() if i < n + degree - balanced
            )
    if rest.has(k):
        raise NoClosedForm
    result = -substitute(multiplier, k, low) * series.bottom(low - 1) * series.at(low)
    if high is not None:
        result += substitute(multiplier, k, high + 1) * series.top(high) * series.at(high)
    elif balanced:
        growth = total(series.above) - total(series.below) + degree + max(polynomial_of(multiplier, k), default=0)
        if not holds(growth, NEG):
            raise NoClosedForm
    elif len(series.above) >= len(series.below):
        if len(series.above) > len(series.below):
            raise NoClosedForm
        require_inside_unit_disc(series.z)
    if not rest:
        return result
    beyond = ZERO
    if high is not None and not holds(series.top(high), NIL):
        beyond = _tail(series, high + 1) * series.at(high) * series.top(high) / series.bottom(high)
    return result + rest * (_tail(series, low) * series.at(low) - beyond)


def _tail(series: Hypergeometric, start: Form) -> Form:
    """The sum from start on, over its first term."""
    z = series.z
    if len(series.below) != 1 or len(series.above) > 1 or z.mask & COMPLEX:
        raise NoClosedForm
    order = series.below[0] + start - 1
    if not holds(order, NONNEG):
        raise NoClosedForm
    if not series.above:
        if not holds(z, POS):
            raise NoClosedForm
        return (
            exp(z)
            * power(z, -order)
            * (gamma(order + 1) - (ZERO if holds(order, NIL) else order * uppergamma(order, z)))
        )
    a, scale = series.above[0] + start, ONE
    if holds(z, NEG) and surely(a, NONPOS):
        a, z, scale = order + 1 - a, z / (z - 1), 1 / (1 - z)
    if not (holds(z, POS) and holds(1 - z, POS)):
        raise NoClosedForm
    if holds(order, NIL):
        return scale * power(1 - z, -a)
    return scale * order * power(z, -order) * power(1 - z, order - a) * betainc(order, a - order, z)
