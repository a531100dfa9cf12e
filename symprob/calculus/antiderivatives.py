"""Antiderivatives of the kernels that have one, and integration by parts."""

from dataclasses import replace

from flint import fmpq

from symprob.calculus.complexes import real_and_imaginary, real_part, require_nonzero, vanishes
from symprob.calculus.decisions import NIL, NONNEG, POS, decide, holds, surely
from symprob.calculus.elementary import absolute, exp, log, power, sqrt
from symprob.calculus.factoring import cancelled
from symprob.calculus.form import COMPLEX, HALF, PI, ZERO, Form, Symbol, as_form, of_atom, product, raw_power, total
from symprob.calculus.functions import (
    FUNCTIONS,
    asin,
    atan,
    betainc,
    erfc,
    erfi,
    exponential_integral,
    factorial,
    polylog,
    uppergamma,
)
from symprob.calculus.kernel import Kernel, divide, partial_fractions, view
from symprob.calculus.ratio import Ratio, poly_mask
from symprob.calculus.structure import (
    as_polynomial,
    coefficients,
    evaluate_polynomial,
    line_of,
    mentions,
    split_radical,
)
from symprob.calculus.transform import NoClosedForm, derivative, polynomial_of
from symprob.calculus.workspace import check_deadline


def polynomial_antiderivative(part: Form, x: Symbol) -> Form | None:
    ((monomial, c),) = part.terms.items()
    if not part.has(x):
        return part * x
    if any(mentions(*pair, x) for pair in monomial) or (c.den is not None and poly_mask(c.den) & x.bit):
        return None
    top = c.num.integral(x.index)
    return Form({monomial: Ratio(top, c.den)})


def antiderivative(kernel: Kernel) -> Form:
    """For a kernel with no special functions in it."""
    if (poles := kernel.poles()) and len(poles) == len(kernel.powers):
        return total(map(_one_kernel, partial_fractions(kernel)))
    return _one_kernel(kernel)


def _one_kernel(kernel: Kernel) -> Form:
    x, bases = kernel.x, list(kernel.powers)
    exponent = as_polynomial(kernel.exponent, x)
    if exponent is None or kernel.functions:
        raise NoClosedForm
    degree = max(exponent, default=0)
    if not bases and degree <= 2:
        return kernel.constant * _polynomial_times_exponential(kernel, exponent)
    if len(bases) == 1 and degree <= 1 and coefficients(bases[0], x, 1):
        return kernel.constant * _power_of_line(kernel, bases[0], exponent.get(1, ZERO))
    if not degree and len(bases) <= 2 and (quadratic := coefficients(product(bases), x, 2)):
        orders = [exponent.rational for exponent in kernel.powers.values()]
        if all(order is not None and (order.q == 2 or (order.q == 1 and len(bases) == 1)) for order in orders):
            return kernel.constant * _power_of_quadratic(kernel, quadratic, min(orders))
        if len(bases) == 1 and not kernel.polynomial.has(x):
            return kernel.constant * kernel.polynomial * _power_of_positive_quadratic(kernel, quadratic)
    raise NoClosedForm


def _polynomial_times_exponential(kernel: Kernel, exponent: dict[int, Form]) -> Form:
    x, weights = kernel.x, polynomial_of(kernel.polynomial, kernel.x)
    if not exponent:
        return total(c * x ** (n + 1) / (n + 1) for n, c in weights.items())
    b, a = exponent.get(1, ZERO), exponent.get(2, ZERO)
    inverse, lift = 1 / require_nonzero(2 * a if a else b), 1 if a else 0
    found = {}
    for n in range(max(weights), lift - 1, -1):
        check_deadline()
        found[n - lift] = c = weights.get(n, ZERO) * inverse
        weights[n - 1 - lift] = weights.get(n - 1 - lift, ZERO) - c * (n - lift)
        if a:
            weights[n - 1] = weights.get(n - 1, ZERO) - c * b
    result = evaluate_polynomial(found, x) * kernel.exponential
    if a and weights.get(0):
        if a.mask & COMPLEX:
            raise NoClosedForm
        root = sqrt(absolute(a))
        shifted = root * (x + b * inverse)
        error_function = erfi(shifted) if decide(a) > 0 else -erfc(shifted)
        result += weights[0] * exp(-(b**2) * inverse / 2) * sqrt(PI) / (2 * root) * error_function
    return result


def _power_of_line(kernel: Kernel, line: Form, slope: Form) -> Form:
    start, step = line_of(line, kernel.x)
    order, weights = kernel.powers[line] + 1, kernel.in_powers_of(line)
    require_nonzero(step)
    if not slope:
        parts = (
            log(absolute(line)) * c if vanishes(order + n) else raw_power(line, order + n) * c / (order + n)
            for n, c in weights.items()
        )
        return total(parts) / step
    rate = -require_nonzero(slope) / step
    if (n := order.integer) is not None and n <= 0 and list(weights) == [0]:
        if line.mask & COMPLEX and real_and_imaginary(rate * line)[1].has(kernel.x):
            raise NoClosedForm  # the argument may cross the branch cut
        value = exponential_integral(-rate * line)
        for i in range(-1, n - 1, -1):
            value = (line**i * exp(-rate * line) + rate * value) / i
        value *= weights[0]
    elif not rate.mask & COMPLEX and surely(line, NONNEG) and decide(real_part(rate)) > 0:
        value = -total(c * power(rate, -order - n) * uppergamma(order + n, rate * line) for n, c in weights.items())
    else:
        raise NoClosedForm
    return value * exp(rate * start) / step


def _power_of_quadratic(kernel: Kernel, quadratic: list[Form], order: fmpq) -> Form:
    """A polynomial times a whole or half power of a quadratic, which may be given as two lines."""
    x, (c, b, a) = kernel.x, quadratic
    gap, slope = b**2 - 4 * require_nonzero(a) * c, 2 * a * x + b
    if abs(order) > 200:
        raise NoClosedForm

    def raised(s: fmpq) -> Form:
        return product(raw_power(base, as_form(s)) for base in kernel.powers)

    def plain(s: fmpq) -> Form:
        """The integral of the quadratic to the power s alone."""
        if s == 0:
            return x
        if s > 0:
            return (slope * raised(s) - s * gap * plain(s - 1)) / (2 * a * (2 * s + 1))
        if s < -1:
            rest = 2 * a * (2 * s + 3) * plain(s + 1) if 2 * s + 3 else ZERO
            return (slope * raised(s + 1) - rest) / ((s + 1) * require_nonzero(gap))
        if s == -1:
            root = sqrt(absolute(require_nonzero(gap)))
            if decide(gap) < 0:
                return 2 * atan(slope / root) / root
            return (log(absolute(slope - root)) - log(absolute(slope + root))) / root
        if decide(a) < 0:
            return -asin(slope / sqrt(gap)) / sqrt(-a)
        side = 1 if decide(require_nonzero(gap)) < 0 else decide(slope)
        return side * log(2 * sqrt(a) * raised(fmpq(1, 2)) + side * slope) / sqrt(a)

    top = kernel.polynomial * product(base ** int(e.rational - order) for base, e in kernel.powers.items())
    rest, result = polynomial_of(top, x), ZERO
    while rest:
        rest, line = divide(rest, dict(enumerate(quadratic)))
        weight = line.get(1, ZERO) / (2 * a)
        if weight:
            result += weight * (log(absolute(raised(fmpq(1)))) if order == -1 else raised(order + 1) / (order + 1))
        if alone := line.get(0, ZERO) - weight * b:
            result += alone * plain(order)
        order += 1
    return result


def _power_of_positive_quadratic(kernel: Kernel, quadratic: list[Form]) -> Form:
    """The kernel of Student's t, as an incomplete beta function measured from its centre."""
    (c, b, a), ((base, order),) = quadratic, kernel.powers.items()
    if not surely(a, POS) or not surely(least := c - b**2 / (4 * a), POS):
        raise NoClosedForm
    side = decide(kernel.x + b / (2 * a))
    return side * power(least, order + HALF) / (2 * sqrt(a)) * betainc(HALF, -order - HALF, 1 - least / base)


def power_of_inner_function(body: Form, x: Symbol) -> Form | None:
    """The antiderivative of g(x)**s times g'(x), as in the density of an order statistic."""
    if not any(a.head == "base" and a.args[0].plain is None and a.mask & x.bit for m in body.terms for a, _ in m):
        return None
    for base, exponent in body.factored()[1]:
        if isinstance(exponent, Form) and not exponent.has(x) and base.plain is None and (slope := derivative(base, x)):
            constant, factors = cancelled(body / slope * raw_power(base, -exponent)).factored()
            if not any(raw_power(*factor).has(x) for factor in factors):
                return (
                    constant
                    * product(raw_power(*factor) for factor in factors)
                    * raw_power(base, exponent + 1)
                    / require_nonzero(exponent + 1)
                )
    return None


def incomplete_beta(kernel: Kernel) -> Form:
    """The antiderivative of powers of two lines. It is the last resort, since others are more elementary."""
    x, lines = kernel.x, [coefficients(base, kernel.x, 1) for base in kernel.powers]
    if len(lines) != 2 or not all(lines) or kernel.growths or kernel.functions:
        raise NoClosedForm
    for (first, a), (second, b) in (list(kernel.powers.items()), list(kernel.powers.items())[::-1]):
        (p, q), (r, s) = line_of(first, x), line_of(second, x)
        if not (surely(first, NONNEG) and surely(second, NONNEG) and holds(a + 1, POS)):
            continue
        level, ratio = r - s * p / require_nonzero(q), s / q  # second = level + ratio*first
        if holds(level, POS) and not holds(ratio, NIL):
            size, weights = absolute(level / ratio), kernel.in_powers_of(first)
            rising = decide(ratio) > 0
            u = first * ratio / second if rising else first / size
            parts = (
                c * power(size, a + n + 1) * betainc(a + n + 1, -a - b - n - 1 if rising else b + 1, u)
                for n, c in weights.items()
            )
            return kernel.constant * power(level, b) * total(parts) / q
    raise NoClosedForm


def without_radical_divisor(kernel: Kernel) -> Form | None:
    """The term with a divisor A + B*sqrt(C) cleared by its conjugate."""
    for base, exponent in kernel.powers.items():
        if (n := exponent.integer) is not None and n < 0 and (parts := split_radical(base, kernel.x.bit)):
            a, b, square = parts
            others = replace(kernel, powers={other: e for other, e in kernel.powers.items() if other != base})
            return others.form() * (2 * a - base) ** -n * (a**2 - b**2 * square) ** n
    return None


def by_parts(kernel: Kernel) -> tuple[Form, Form]:
    """Part of the antiderivative of a term with special functions, and what is left to integrate."""
    x, function = kernel.x, kernel.function_part
    heads = {factor.head for factor in kernel.functions}
    if len(kernel.functions) == 1 and heads <= FUNCTIONS.keys():
        ((factor, n),) = kernel.functions.items()
        slope = derivative(of_atom(factor), x)
        if slope and not (ratio := replace(kernel, functions={}).form() / slope).has(x):
            inner = of_atom(factor)
            return ratio * (log(absolute(inner)) if n == -1 else inner ** (n + 1) / (n + 1)), ZERO
    if min(kernel.functions.values()) < 0 or heads & {"sin", "cos", "gamma", "floor", "besselk", "besseli", "erfinv"}:
        raise NoClosedForm
    if any(factor.head == "betainc" and factor.args[-1].plain is None for factor in kernel.functions):
        raise NoClosedForm
    parts = antiderivative(replace(kernel, functions={})).summands()
    plain = total(part for part in parts if not view(part, x).functions)
    if plain:
        return plain * function, derivative(total(parts) - plain, x) * function - plain * derivative(function, x)
    return total(_logarithm_over_line(simple) for simple in partial_fractions(kernel)), ZERO


def _logarithm_over_line(kernel: Kernel) -> Form:
    """log(u)**n/v for two lines u and v, in polylogarithms."""
    x = kernel.x
    if len(kernel.functions) != 1 or len(kernel.powers) != 1 or kernel.growths:
        raise NoClosedForm
    ((factor, n),), ((v, order),) = kernel.functions.items(), kernel.powers.items()
    u_line, v_line = coefficients(factor.args[-1], x, 1), coefficients(v, x, 1)
    if factor.head != "log" or order != -1 or not u_line or not v_line:
        raise NoClosedForm
    logarithm, weight = of_atom(factor), kernel.constant * kernel.polynomial / v_line[1]
    pole = u_line[0] - u_line[1] * v_line[0] / v_line[1]  # the value of u where v is zero
    if vanishes(pole):
        return weight * logarithm ** (n + 1) / (n + 1)
    z = factor.args[0] / pole
    inside = decide(z - 1) < 0
    steps = (
        factorial(n)
        / factorial(n - i)
        * logarithm ** (n - i)
        * polylog(as_form(i + 1), z if inside else 1 / z)
        * ((-1) ** i if inside else 1)
        for i in range(n + 1)
    )
    return weight * ((ZERO if inside else logarithm ** (n + 1) / (n + 1)) - total(steps))
