"""Real and imaginary parts, for sines that were integrated as complex exponentials."""

from contextlib import suppress

from symprob.calculus.decisions import NIL, POS, Split, decide, holds
from symprob.calculus.elementary import exp, log, power
from symprob.calculus.form import (
    COMPLEX,
    EXP,
    IMAGINARY,
    PI,
    ZERO,
    Atom,
    Exponent,
    Form,
    I,
    Symbol,
    as_form,
    product,
    total,
)
from symprob.calculus.functions import atan, cos, cosine_integral, erfi, sin, sine_integral
from symprob.calculus.identities import is_zero, replace_atoms
from symprob.calculus.structure import by_power_of, coefficients, has_head
from symprob.calculus.transform import NoClosedForm


def real_and_imaginary(form: Form) -> tuple[Form, Form]:
    if not form.mask & COMPLEX:
        return form, ZERO
    expanded = total(
        Form({(): c}) * product(_rectangular(factor, exponent) for factor, exponent in monomial)
        for monomial, c in form.terms.items()
    )
    parts = by_power_of(expanded, IMAGINARY)
    return parts.get(0, ZERO), parts.get(1, ZERO)


def real_part(form: Form) -> Form:
    return real_and_imaginary(form)[0]


def real_if_possible(form: Form) -> Form:
    """The form without the imaginary unit if it is real, and with erfi in place of erfc of an imaginary value."""
    with suppress(NoClosedForm, Split):
        real, imaginary = real_and_imaginary(form)
        if is_zero(imaginary) or has_head(form, "erfc"):
            return real if is_zero(imaginary) else real + I * imaginary
    return form


def vanishes(form: Form) -> bool:
    """Decide whether a real or complex form is zero."""
    return all(holds(part, NIL) for part in real_and_imaginary(form))


def require_nonzero(form: Form) -> Form:
    """A divisor. Where it is zero the step is redone with that equation put in, so it does not come up again."""
    if vanishes(form):
        raise NoClosedForm
    return form


def modulus_squared(form: Form) -> Form:
    if len(form.terms) == 1:
        ((monomial, c),) = form.terms.items()
        if all(not factor.mask & COMPLEX for factor, _ in monomial):
            sizes = (exp(real_part(as_form(e))) if a is EXP else Form({((a, e),): c**0}) for a, e in monomial)
            return (Form({(): c}) * product(sizes)) ** 2
    real, imaginary = real_and_imaginary(form)
    return real**2 + imaginary**2


def as_exponentials(form: Form, x: Symbol) -> Form:
    """The form with its sines and cosines of lines in x written as complex exponentials."""

    def replacement(factor: Atom, n: int) -> Form | None:
        if factor.head not in ("sin", "cos") or n < 0 or not coefficients(factor.args[0], x, 1):
            return None
        ahead, back = exp(I * factor.args[0]), exp(-I * factor.args[0])
        return ((ahead + back) / 2 if factor.head == "cos" else (back - ahead) * I / 2) ** n

    return replace_atoms(form, replacement)


def _turn(angle: Form) -> Form:
    return cos(angle) + I * sin(angle)


def _rectangular(factor: Atom, exponent: Exponent) -> Form:
    """factor**exponent as a sum in which only the imaginary unit itself is complex."""
    size = as_form(exponent)
    if factor is IMAGINARY or not (factor.mask | size.mask) & COMPLEX:
        return Form({((factor, exponent),): size.constant_part() ** 0})
    growth, rotation = real_and_imaginary(size)
    if factor is EXP:
        return exp(growth) * _turn(rotation)
    real, imaginary = real_and_imaginary(factor.args[-1])
    if factor.head == "base":
        if not imaginary:
            return power(real, growth) * _turn(rotation * log(real))
        square = real**2 + imaginary**2
        if isinstance(exponent, int):
            return (
                (real - I * imaginary) ** -exponent * square**exponent
                if exponent < 0
                else (real + I * imaginary) ** exponent
            )
        if not rotation and holds(real, POS):
            return power(square, growth / 2) * _turn(growth * atan(imaginary / real))
    elif isinstance(exponent, int) and exponent > 0:
        if factor.head == "erfc" and not real:
            return (1 - I * erfi(imaginary)) ** exponent
        if factor.head == "Ei" and not real:
            side = decide(imaginary)
            return (cosine_integral(imaginary * side) + I * (sine_integral(imaginary) + side * PI / 2)) ** exponent
    raise NoClosedForm
