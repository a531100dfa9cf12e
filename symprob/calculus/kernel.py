"""One term seen as a function of x, so that matching it to a known integral is a look at fields."""

from __future__ import annotations

from dataclasses import dataclass, replace

from symprob.calculus.complexes import require_nonzero
from symprob.calculus.elementary import log
from symprob.calculus.form import (
    MAX_EXPANDED_POWER,
    ONE,
    ZERO,
    Atom,
    E,
    Form,
    Symbol,
    as_form,
    of_atom,
    product,
    raw_power,
    total,
)
from symprob.calculus.structure import Polynomial, as_polynomial, evaluate_polynomial, line_of, split_sum
from symprob.calculus.transform import NoClosedForm, polynomial_of, substitute
from symprob.calculus.workspace import check_deadline


@dataclass
class Kernel:
    """constant * polynomial * product(base**exponent) * exponential * product(function**n)."""

    x: Symbol
    constant: Form
    polynomial: Form
    powers: dict[Form, Form]  # the exponents are free of x
    growths: list[tuple[Form, Form]]  # bases with exponents in x
    functions: dict[Atom, int]

    @property
    def exponential(self) -> Form:
        return product(raw_power(base, exponent) for base, exponent in self.growths)

    @property
    def exponent(self) -> Form:
        return total(exponent if base is E else exponent * log(base) for base, exponent in self.growths)

    def ratio(self) -> Form:
        """What the exponential is multiplied by when x goes up by one."""
        steps = [(base, substitute(exponent, self.x, self.x + 1) - exponent) for base, exponent in self.growths]
        if any(form.has(self.x) for step in steps for form in step):
            raise NoClosedForm
        return product(raw_power(base, step) for base, step in steps)

    @property
    def function_part(self) -> Form:
        return product(of_atom(factor) ** n for factor, n in self.functions.items())

    def form(self) -> Form:
        powers = product(raw_power(base, exponent) for base, exponent in self.powers.items())
        return self.constant * self.polynomial * powers * self.exponential * self.function_part

    def in_powers_of(self, line: Form) -> Polynomial:
        """The polynomial part as a polynomial in a linear form."""
        start, slope = line_of(line, self.x)
        shifted = self.polynomial if line == self.x else substitute(self.polynomial, self.x, (self.x - start) / slope)
        return polynomial_of(shifted, self.x)

    def poles(self) -> dict[Form, int]:
        """The polynomials that divide the term."""
        return {
            base: -n
            for base, exponent in self.powers.items()
            if (n := exponent.integer) is not None and n < 0 and as_polynomial(base, self.x)
        }


def view(part: Form, x: Symbol) -> Kernel:
    scale, factors = part.factored()
    kernel = Kernel(x, as_form(scale), ONE, {}, [], {})
    for base, e in factors:
        exponent = as_form(e)
        if exponent.has(x):
            free, varying = split_sum(exponent, x)
            kernel.growths.append((base, varying))
            exponent = free
        if not exponent:
            continue
        if not base.has(x):
            kernel.constant *= raw_power(base, exponent)
        elif base.atom is not None and isinstance(e, int):
            kernel.functions[base.atom] = e
        elif isinstance(e, int) and 0 < e <= MAX_EXPANDED_POWER and as_polynomial(base, x):
            kernel.polynomial *= base**e
        else:
            kernel.powers[base] = exponent
    return kernel


def divide(top: Polynomial, bottom: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The quotient and remainder. The divisor's leading coefficient must not be zero."""
    degree, rest, quotient = max(bottom), dict(top), {}
    inverse = 1 / bottom[degree]
    for n in range(max(top, default=-1), degree - 1, -1):
        check_deadline()
        if lead := rest.pop(n, ZERO) * inverse:
            quotient[n - degree] = lead
            for i, c in bottom.items():
                if i < degree:
                    rest[n - degree + i] = rest.get(n - degree + i, ZERO) - lead * c
    return quotient, {n: c for n, c in rest.items() if c}


def _inverse_modulo(value: Polynomial, modulus: Polynomial, x: Symbol) -> Form:
    rest = divide(value, modulus)[1]
    p, q = rest.get(0, ZERO), rest.get(1, ZERO)
    if not q:
        return 1 / require_nonzero(p)
    c, b, a = (modulus.get(n, ZERO) for n in range(3))
    return (a * p - b * q - a * q * x) / require_nonzero(a * p**2 - b * p * q + c * q**2)


def partial_fractions(kernel: Kernel) -> list[Kernel]:
    """Kernels that add up to this one, each with at most one pole, over a numerator of lower degree."""
    x, poles = kernel.x, kernel.poles()
    others = {base: exponent for base, exponent in kernel.powers.items() if base not in poles}

    def poly(form: Form) -> Polynomial:
        return polynomial_of(form, x)

    if any(max(poly(base)) > 2 or n > MAX_EXPANDED_POWER for base, n in poles.items()):
        raise NoClosedForm
    top, parts = kernel.polynomial, []
    while poles:
        base, count = poles.popitem()
        divisor = poly(base)
        require_nonzero(divisor[max(divisor)])
        cofactor = product(other**n for other, n in poles.items())
        inverse = _inverse_modulo(poly(cofactor), divisor, x)
        for n in range(count, 0, -1):
            reduced = evaluate_polynomial(divide(poly(top), divisor)[1], x)
            if numerator := evaluate_polynomial(divide(poly(reduced * inverse), divisor)[1], x):
                parts.append(replace(kernel, polynomial=numerator, powers={**others, base: as_form(-n)}))
            top = evaluate_polynomial(divide(poly(top - numerator * cofactor), divisor)[0], x)
    return [*parts, replace(kernel, polynomial=top, powers=others)] if top else parts
