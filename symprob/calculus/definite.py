"""Integrals over a kernel's natural range: gamma, beta, Gaussian, t, Bessel and Fourier."""

from dataclasses import replace
from itertools import combinations

from flint import fmpq

from symprob.calculus.complexes import real_and_imaginary, real_part, require_nonzero
from symprob.calculus.decisions import POS, decide, holds
from symprob.calculus.elementary import absolute, exp, power, sqrt
from symprob.calculus.form import COMPLEX, HALF, ONE, PI, ZERO, Form, I, Symbol, as_form, product, raw_power, total
from symprob.calculus.functions import (
    asin,
    atan,
    besseli,
    besselj,
    besselk,
    beta,
    betainc,
    erfc,
    factorial,
    gamma,
    rising,
)
from symprob.calculus.identities import is_zero
from symprob.calculus.kernel import Kernel
from symprob.calculus.structure import as_polynomial, coefficients, line_of
from symprob.calculus.transform import NoClosedForm, derivative, polynomial_of, substitute
from symprob.calculus.workspace import check_deadline, record, ws


def _require_positive(form: Form) -> None:
    """A condition for convergence. Symbols that only stand for logarithms count as zero."""
    for nudge in ws.cache("nudges").values():
        form = substitute(form, nudge, ZERO)
    if not holds(real_part(form), POS):
        raise NoClosedForm


def definite_integral(kernel: Kernel, low: Form | None, high: Form | None) -> Form:
    if any(factor.head == "uppergamma" for factor in kernel.functions):
        name, value = "beta", _gamma_race(kernel, low, high)
    elif any(factor.head == "besselk" for factor in kernel.functions):
        name, value = "bessel", _bessel_moments(kernel, low, high)
    elif kernel.functions:
        name, value = "gaussian", _gaussian_with_error_functions(kernel, low, high)
    elif low is None and high is None:
        name, value = _over_the_line(kernel)
    elif low is not None and high is not None:
        name, value = _between_roots(kernel, low, high)
    else:
        name, value = _over_a_half_line(kernel, kernel.x - low if high is None else high - kernel.x)
    record("kernel", name=name)
    return kernel.constant * value


def _take_power(kernel: Kernel, distance: Form) -> tuple[Kernel, Form]:
    """The kernel without its power of the distance from an end, and that exponent."""
    x, exponent, scale = kernel.x, ZERO, ONE
    powers: dict[Form, Form] = {}
    start, step = line_of(distance, x)
    for base, e in kernel.powers.items():
        local = as_polynomial(substitute(base, x, (x - start) / step), x) if as_polynomial(base, x) else None
        if local is None or not is_zero(local.get(0, ZERO)):
            powers[base] = powers.get(base, ZERO) + e
            continue
        exponent += e
        cofactor = total(c * distance ** (n - 1) for n, c in local.items() if n)
        if cofactor.has(x):
            powers[cofactor] = powers.get(cofactor, ZERO) + e
        else:
            scale *= power(cofactor, e)
    return replace(kernel, constant=scale, powers=powers), exponent


def _over_a_half_line(kernel: Kernel, distance: Form) -> tuple[str, Form]:
    x = kernel.x
    rest, order = _take_power(kernel, distance)
    start, step = line_of(distance, x)
    weights, order = kernel.in_powers_of(distance), order + 1
    lowest = min(weights)
    if not kernel.growths:
        if len(rest.powers) != 1:
            raise NoClosedForm
        ((base, e),) = rest.powers.items()
        if not (line := coefficients(substitute(base, x, (x - start) / step), x, 1)):
            raise NoClosedForm
        for condition in (line[0] * line[1], order + lowest, -e - order - max(weights)):
            _require_positive(condition)
        size = line[0] / line[1]
        parts = (c * power(size, order + n) * beta(order + n, -e - order - n) for n, c in weights.items())
        return "beta", rest.constant * power(line[0], e) * total(parts)
    if (
        rest.powers
        or (exponent := as_polynomial(substitute(kernel.exponent * distance, x, (x - start) / step), x)) is None
    ):
        raise NoClosedForm
    if max(exponent) != 2:
        raise NoClosedForm
    inner, rate, scale = -exponent.get(0, ZERO), -exponent[2], rest.constant * exp(exponent.get(1, ZERO))
    _require_positive(rate)
    if inner:
        _require_positive(inner)
        parts = (
            c * power(inner / rate, (order + n) / 2) * besselk(order + n, 2 * sqrt(inner * rate))
            for n, c in weights.items()
        )
        return "bessel", 2 * scale * total(parts)
    _require_positive(order := order + lowest)
    moments = (c * rising(order, n - lowest) * rate ** (lowest - n) for n, c in weights.items())
    return "gamma", scale * gamma(order) * power(rate, -order) * total(moments)


def _gamma_race(kernel: Kernel, low: Form | None, high: Form | None) -> Form:
    """A gamma kernel times the tail of another, from zero: the chance that one gamma variable is below another."""
    x, ((factor, n), *others) = kernel.x, kernel.functions.items()
    rest, order = _take_power(kernel, x)
    line, exponent = coefficients(factor.args[-1], x, 1), coefficients(kernel.exponent, x, 1)
    if (
        others
        or n != 1
        or low != ZERO
        or high is not None
        or rest.powers
        or not line
        or line[0]
        or not exponent
        or factor.args[0].has(x)
    ):
        raise NoClosedForm
    b, rate, weights = factor.args[0], -exponent[1], kernel.in_powers_of(x)
    for condition in (b, rate, line[1], order + 1 + min(weights)):
        _require_positive(condition)
    parts = ((c, order + 1 + i) for i, c in weights.items())
    return rest.constant * total(
        c * gamma(a + b) * power(rate, -a) * betainc(a, b, rate / (rate + line[1])) for c, a in parts
    )


def _bessel_moments(kernel: Kernel, low: Form | None, high: Form | None) -> Form:
    """Powers times the Bessel function K of a multiple of x, over a half line from zero."""
    distance, ((factor, n), *others) = kernel.x if high is None else -kernel.x, kernel.functions.items()
    rest, order = _take_power(kernel, distance)
    rate, nu = factor.args[-1] / distance, factor.args[0]
    if (
        others
        or n != 1
        or {low, high} != {None, ZERO}
        or rest.powers
        or kernel.growths
        or (rate.mask | nu.mask) & kernel.x.bit
    ):
        raise NoClosedForm
    parts = [(c, order + 1 + i) for i, c in kernel.in_powers_of(distance).items()]
    for condition in (rate, *(s + nu * side for _, s in parts for side in (1, -1))):
        _require_positive(condition)
    return rest.constant * total(
        c * power(2 / rate, s) * gamma((s - nu) / 2) * gamma((s + nu) / 2) / 4 for c, s in parts
    )


def _between_roots(kernel: Kernel, low: Form, high: Form) -> tuple[str, Form]:
    x, width = kernel.x, high - low
    rest, a = _take_power(kernel, x - low)
    last, b = _take_power(rest, high - x)
    exponent = as_polynomial(kernel.exponent, x)
    if last.powers or not kernel.powers or exponent is None or max(exponent, default=0) > 1:
        raise NoClosedForm
    weights, scale = kernel.in_powers_of(x - low), rest.constant * last.constant * power(width, a + b + 1)
    _require_positive(a + 1 + min(weights))
    _require_positive(b + 1)
    if not exponent:
        a, weights = a + 1 + min(weights), {n - min(weights): c * width**n for n, c in weights.items()}
        moments = (c * rising(a, n) * rising(a + b + 1 + n, -n) for n, c in weights.items())
        return "beta", scale * beta(a, b + 1) * total(moments)
    if (gap := (a - b).integer) is None or (a.integer is not None and a.integer >= 0):
        raise NoClosedForm
    # With t from -1 to 1, this is a polynomial times (1 - t**2)**s * exp(z*t).
    s, z = (b if gap > 0 else a), require_nonzero(exponent[1]) * width / 2
    _require_positive(s + 1)
    centred = substitute(kernel.polynomial, x, low + width * (1 + x) / 2) * (1 + x if gap > 0 else 1 - x) ** abs(gap)
    value = total(c * _bessel_moment(n, s + HALF, z) for n, c in polynomial_of(centred, x).items())
    middle = substitute(kernel.exponential, x, low + width / 2)
    return "bessel", scale * power(2, -a - b - 1) * middle * value


def _bessel_moment(n: int, order: Form, z: Form) -> Form:
    """The integral of t**n * (1 - t**2)**(order - 1/2) * exp(z*t) from -1 to 1."""
    if n >= 2:
        return _bessel_moment(n - 2, order, z) - _bessel_moment(n - 2, order + 1, z)
    if n == 1:
        return z / (2 * order + 1) * _bessel_moment(0, order + 1, z)
    real, imaginary = real_and_imaginary(z)
    if real and imaginary:
        raise NoClosedForm
    size = (real or imaginary) if not order else absolute(real or imaginary)
    return sqrt(PI) * gamma(order + HALF) * power(2 / size, order) * (besseli if real else besselj)(order, size)


def _over_the_line(kernel: Kernel) -> tuple[str, Form]:
    x, exponent = kernel.x, as_polynomial(kernel.exponent, kernel.x)
    if exponent is None:
        raise NoClosedForm
    if not kernel.powers and max(exponent, default=0) == 2:
        centre, variance, mass = _gaussian(exponent)
        weights = kernel.in_powers_of(x - centre)
        moments = (c * rising(HALF, n // 2) * (2 * variance) ** (n // 2) for n, c in weights.items() if n % 2 == 0)
        return "gaussian", mass * total(moments)
    if list(exponent) == [1] and exponent[1].mask & COMPLEX:
        return "residues", _fourier(kernel, exponent[1])
    if exponent or len(kernel.powers) != 1 or not (quadratic := coefficients(next(iter(kernel.powers)), x, 2)):
        raise NoClosedForm
    (c, b, a), (e,) = quadratic, kernel.powers.values()
    _require_positive(a)
    least, weights = c - b**2 / (4 * a), kernel.in_powers_of(x + b / (2 * a))
    _require_positive(least)
    _require_positive(-e - fmpq(max(weights) + 1, 2))
    halves = [(weight, as_form(fmpq(n + 1, 2))) for n, weight in weights.items() if n % 2 == 0]
    return "t", power(least, e) * total(weight * power(least / a, s) * beta(s, -e - s) for weight, s in halves)


def _gaussian(exponent: dict[int, Form]) -> tuple[Form, Form, Form]:
    """The centre, variance and integral of the exponential of a quadratic with no constant term."""
    _require_positive(-exponent[2])
    variance, slope = -1 / (2 * exponent[2]), exponent.get(1, ZERO)
    return slope * variance, variance, sqrt(2 * PI) * sqrt(variance) * exp(slope**2 * variance / 2)


def _gaussian_with_error_functions(kernel: Kernel, low: Form | None, high: Form | None) -> Form:
    x, exponent = kernel.x, as_polynomial(kernel.exponent, kernel.x)
    lines = [
        coefficients(factor.args[0], x, 1) if factor.head == "erfc" and 0 < n <= 3 else None
        for factor, n in kernel.functions.items()
        for _ in range(min(abs(n), 3))
    ]
    if not exponent or max(exponent) != 2 or kernel.powers or not all(lines) or len(lines) > 3:
        raise NoClosedForm
    centre, variance, mass = _gaussian(exponent)
    if kernel.polynomial.has(x):
        raise NoClosedForm
    offsets, slopes = [line[0] + line[1] * centre for line in lines if line], [line[1] for line in lines if line]
    spreads = [sqrt(1 + 2 * variance * slope**2) for slope in slopes]
    ends = [end for end in (low, high) if end is not None]
    if len(lines) == 1 and not ends:
        return mass * erfc(offsets[0] / spreads[0])
    if not all(map(is_zero, offsets + [end - centre for end in ends])) or (ends and len(lines) > 1):
        raise NoClosedForm
    if ends:  # a cone with its apex at the centre
        return mass * (HALF + atan(slopes[0] * sqrt(2 * variance)) * (1 if low is None else -1) / PI)
    pairs = combinations(zip(slopes, spreads), 2)
    return mass * (1 + 2 * total(asin(2 * variance * a * b / (s * t)) for (a, s), (b, t) in pairs) / PI)


def _fourier(kernel: Kernel, slope: Form) -> Form:
    """A rational function with no real poles times exp(i*t*x), by the residues in one half plane."""
    x, poles = kernel.x, kernel.poles()
    real, frequency = real_and_imaginary(slope)
    quadratics = [coefficients(base, x, 2) for base in poles]
    if not real and not poles and len(kernel.powers) == 1 and not kernel.polynomial.has(x):
        return _fourier_of_t(kernel, absolute(require_nonzero(frequency)))
    if real or len(poles) != len(kernel.powers) or not all(quadratics):
        raise NoClosedForm
    if max(polynomial_of(kernel.polynomial, x)) + 2 > 2 * sum(poles.values()):
        raise NoClosedForm
    side, residues = decide(require_nonzero(frequency)), []
    for (base, n), (c, b, a) in zip(poles.items(), filter(None, quadratics)):
        _require_positive(4 * a * c - b**2)
        centre, height = -b / (2 * a), I * side * sqrt(4 * a * c - b**2) / (2 * absolute(a))
        others = product(raw_power(other, -m) for other, m in poles.items() if other != base)
        for other in poles:
            if other != base:
                require_nonzero(substitute(other, x, centre + height))
        residues.append(
            _residue(
                kernel.polynomial * kernel.exponential * others * (a * (x - centre + height)) ** -n,
                x,
                centre + height,
                n,
            )
        )
    return 2 * PI * I * side * total(residues)


def _fourier_of_t(kernel: Kernel, frequency: Form) -> Form:
    """For a power of a quadratic that is not whole, by Basset's integral."""
    ((base, e),) = kernel.powers.items()
    if not (quadratic := coefficients(base, kernel.x, 2)):
        raise NoClosedForm
    c, b, a = quadratic
    for condition in (a, 4 * a * c - b**2, order := -e - HALF):
        _require_positive(condition)
    width, turn = sqrt(4 * a * c - b**2) / (2 * a), substitute(kernel.exponential, kernel.x, -b / (2 * a))
    scale = 2 * sqrt(PI) * power(a, e) / gamma(-e)
    return turn * scale * power(frequency / (2 * width), order) * besselk(order, width * frequency)


def _residue(regular: Form, x: Symbol, pole: Form, order: int) -> Form:
    for _ in range(order - 1):
        check_deadline()
        regular = derivative(regular, x)
    return substitute(regular, x, pole) / factorial(order - 1)
