"""Substitution and differentiation."""

from collections.abc import Callable, Iterator
from typing import Any

from flint import fmpq

from symprob.calculus.decisions import NEG, NONNEG, NONZERO, POS, Guard, Split, surely, wholeness
from symprob.calculus.elementary import NotReal, exp, log, power
from symprob.calculus.form import (
    EXP,
    MINUS_INFINITY,
    ONE,
    PLUS_INFINITY,
    ZERO,
    Atom,
    E,
    Exponent,
    Form,
    Monomial,
    Singular,
    Symbol,
    as_form,
    atom,
    number,
    of_atom,
    product,
    symbols_in,
    term,
    total,
)
from symprob.calculus.functions import FUNCTIONS, is_gamma_pole
from symprob.calculus.ratio import Coefficient, Poly, Ratio, composed, from_poly, quotient, split_poly
from symprob.calculus.structure import Polynomial, as_polynomial, atoms_in, evaluate_polynomial, mentions, powers_in
from symprob.calculus.workspace import setting, ws

MAX_DEGREE = 2000
OPEN_HEADS = ("integral", "sum")  # their arguments are the body, the bound symbol, and the two limits


_DOMAINS: dict[Any, Callable[[Form], tuple[Form, ...]]] = {
    "lambertw": lambda u: (u + exp(-1), u),
    "betainc": lambda u: (u, 1 - u),
    "polylog": lambda u: (1 - u,),
    **dict.fromkeys(("asin", "erfinv"), lambda u: (1 + u, 1 - u)),
    **dict.fromkeys(("gamma", "polygamma", "uppergamma", "besseli"), lambda u: (u,)),
}


class NoClosedForm(Exception):
    """This method does not apply; another may."""


def polynomial_of(form: Form, x: Symbol) -> Polynomial:
    """The coefficients of what must be a polynomial in x, though its high powers may not be multiplied out."""

    def multiplied_out(factor: Atom, e: Exponent) -> Form:
        is_whole_power = factor.head == "base" and factor.mask & x.bit and isinstance(e, int) and 0 < e <= MAX_DEGREE
        plain = factor.args[0].plain if is_whole_power else None
        return Form({((factor, e),): fmpq(1)}) if plain is None else number(plain**e)

    if (found := as_polynomial(form, x)) is None:
        found = as_polynomial(total(product(multiplied_out(*p) for p in m) * c for m, c in form.terms.items()), x)
    if found is None:
        raise NoClosedForm
    return found


def substitute(form: Form, x: Symbol, value: Form) -> Form:
    if not form.mask & x.bit:
        return form
    if len(form.terms) == 1:
        return _substitute_term(*next(iter(form.terms.items())), x, value)
    return total([_substitute_term(monomial, c, x, value) for monomial, c in form.terms.items()])


def _substitute_term(monomial: Monomial, coefficient: Coefficient, x: Symbol, value: Form) -> Form:
    changing = [(factor, exponent) for factor, exponent in monomial if mentions(factor, exponent, x)]
    try:
        result = _substitute_ratio(coefficient, x, value)
        if len(changing) < len(monomial):
            result *= Form({tuple(pair for pair in monomial if not mentions(*pair, x)): fmpq(1)})
        for factor, exponent in changing:
            new_exponent = substitute(as_form(exponent), x, value)
            if factor is EXP:
                result *= exp(new_exponent)
            elif factor.head != "base":
                result *= _substitute_function(factor, exponent, x, value)
            elif base := substitute(factor.args[0], x, value):
                result *= power(base, new_exponent)
            else:
                raise Singular("a power of zero")
        return result
    except Singular:
        # A vanishing base may stand in several places; only its whole exponent says what becomes of it.
        constant, factors = Form({monomial: coefficient}).factored()
        return constant * product(
            _substitute_function(base.atom, e, x, value)
            if base.atom is not None and base.atom.args and base.has(x) and isinstance(e, int)
            else power(_substitute_base(base, x, value), substitute(as_form(e), x, value))
            for base, e in factors
        )


def _substitute_base(base: Form, x: Symbol, value: Form) -> Form:
    if base.atom is not None and base.has(x):
        return _substitute_function(base.atom, 1, x, value)
    return substitute(base, x, value)


def _substitute_function(factor: Atom, exponent: int, x: Symbol, value: Form) -> Form:
    if factor.head in OPEN_HEADS:
        return _substitute_open_form(factor, x, value) ** exponent
    args = [substitute(arg, x, value) for arg in factor.args]
    if factor.head == "gamma" and exponent < 0 and is_gamma_pole(args[0]):
        return ZERO
    if factor.head in FUNCTIONS:
        return FUNCTIONS[factor.head][0](*args) ** exponent
    return of_atom(atom(factor.head, *args)) ** exponent


def _substitute_open_form(factor: Atom, x: Symbol, value: Form) -> Form:
    body, bound, low, high = factor.args[0], *(substitute(arg, x, value) for arg in factor.args[1:])
    (k,), facts = symbols_in(bound.mask), ws.facts
    if factor.head == "integral" and low == high:
        return ZERO
    for end, gap in ((low, k - low), (high, high - k)):
        if end not in (MINUS_INFINITY, PLUS_INFINITY):
            facts = facts.assume(Guard(gap, NONNEG if k.is_integer else POS), check=False) or facts
    try:
        if factor.head == "sum" and (last := (high - low).integer) is not None and -1 <= last < 12:
            return total(substitute(substitute(body, k, factor.args[2] + i), x, value) for i in range(last + 1))
        with setting(facts=facts):
            body = substitute(body, x, value)
    except NotReal:
        raise NoClosedForm from None  # the range may be empty there, or the value outside the form's case
    except Split as split:
        if split.mentions(k):
            raise NoClosedForm from None  # the body would need cases in its own variable
        raise
    return of_atom(atom(factor.head, body, bound, low, high, bound=bound.mask)) if body else ZERO


def _substitute_ratio(coefficient: Coefficient, x: Symbol, value: Form) -> Form:
    if type(coefficient) is not Ratio or not coefficient.mask & x.bit:
        return number(coefficient)
    plain = value.plain
    if plain is not None and (type(plain) is not Ratio or plain.den is None):
        num = composed(coefficient.num, x.index, plain)
        if coefficient.den is None:
            return number(from_poly(num))
        if not (den := composed(coefficient.den, x.index, plain)):
            raise Singular("division by zero")
        return number(quotient(num, den))
    result = _substitute_poly(coefficient.num, x, value)
    if coefficient.den is not None:
        constant, factors = number(Ratio(coefficient.den)).factored()
        result *= product(_substitute_poly(base.plain.num, x, value) ** -n for base, n in factors) / constant
    return result


def _substitute_poly(poly: Poly, x: Symbol, value: Form) -> Form:
    return evaluate_polynomial({n: number(from_poly(c)) for n, c in split_poly(poly, x.index).items()}, value)


def with_atom_replaced(form: Form, old: Atom, value: Form) -> Form:
    """The form with a value in the place of one function, at any depth."""

    def changed(factor: Atom, exponent: Exponent) -> Form:
        if factor is old:
            return value**exponent
        args, size = [inside(arg) for arg in factor.args], inside(as_form(exponent))
        if factor is EXP or factor.head == "base":
            return power(args[0], size) if args else exp(size)
        if args == list(factor.args):
            return of_atom(factor) ** exponent
        if factor.head not in FUNCTIONS:
            return of_atom(atom(factor.head, *args, bound=args[1].mask if factor.head in OPEN_HEADS else 0)) ** exponent
        is_zero = factor.head == "gamma" and exponent < 0 and is_gamma_pole(args[0])
        return ZERO if is_zero else FUNCTIONS[factor.head][0](*args) ** exponent

    def inside(part: Form) -> Form:
        if not part.mask & old.mask:
            return part
        return total(product(changed(*pair) for pair in monomial) * c for monomial, c in part.terms.items())

    return inside(form)


def is_lumped(base: Form) -> bool:
    """Whether the base of a power or logarithm was left unsplit for want of its factors' signs."""
    factors = base.factored()[1]
    return len(factors) > 1 or any(exponent != 1 for _, exponent in factors) or surely(base, NEG)


def refreshed(form: Form, mask: int = -1) -> Form:
    """The form with its powers and logarithms split again, now that more signs are known."""
    stale = 0
    for factor in atoms_in(form):
        if factor.mask & mask and (
            factor.head == "floor" or (factor.head in ("base", "log") and is_lumped(factor.args[0]))
        ):
            stale |= factor.mask & -factor.mask
    for x in symbols_in(stale):
        form = substitute(form, x, x)
    return form


def derivative(form: Form, x: Symbol) -> Form:
    if not form.has(x):
        return ZERO
    parts = []
    for monomial, c in form.terms.items():
        if type(c) is Ratio and c.mask & x.bit and (slope := c.derivative(x.index)):
            parts.append(Form({monomial: slope}))
        for factor, exponent in monomial:
            if isinstance(exponent, Form) and (growth := derivative(exponent, x)):
                if factor is not EXP and surely(factor.args[0], NEG):
                    raise NoClosedForm("differentiate an alternating power")
                parts.append(Form({monomial: c}) * growth * (ONE if factor is EXP else log(factor.args[0])))
            if factor.mask & x.bit:
                lowered = term(c, [(a, e - 1 if a is factor else e) for a, e in monomial])
                parts.append(lowered * exponent * _atom_derivative(factor, x))
    return total(parts)


def _atom_derivative(factor: Atom, x: Symbol) -> Form:
    if factor.head == "base":
        return derivative(factor.args[0], x)
    slope = FUNCTIONS.get(factor.head, (None, None))[1]
    if slope is None or any(arg.has(x) for arg in factor.args[:-1]):
        raise NoClosedForm(f"differentiate {factor.head}")
    return slope(*factor.args) * derivative(factor.args[-1], x)


def _divisors(form: Form) -> Iterator[Form]:
    """The factors of the denominators of its rational functions."""
    for c in form.terms.values():
        if type(c) is Ratio and c.den is not None:
            yield from (base for base, _ in number(Ratio(c.den)).factored()[1])


def break_forms(form: Form, x: Symbol) -> Iterator[Form]:
    """Forms in x whose zeros include every point where this one is not smooth."""
    if not form.has(x):
        return
    yield from (base for base in _divisors(form) if base.has(x))
    for factor, exponent in powers_in(form):
        if isinstance(exponent, Form):
            yield from break_forms(exponent, x)
        if not factor.mask & x.bit or factor.head in OPEN_HEADS:
            continue
        for arg in factor.args:
            yield from break_forms(arg, x)
        if factor.head == "base" and isinstance(exponent, Form) and wholeness(exponent) and surely(exponent, NONNEG):
            continue
        if factor.head in ("base", "log", "Ei", "Ci", "besselk"):
            yield from (base for base, _ in factor.args[-1].factored()[1] if base.has(x) and base is not E)
        if factor.head == "zeta":
            yield factor.args[0] - 1
        if factor.head != "base" and exponent < 0:
            yield of_atom(factor)


def domain_forms(form: Form, x: Symbol) -> Iterator[Form]:
    """Forms in x that keep their signs wherever the special functions of this one are real and smooth."""
    for factor in atoms_in(form):
        if factor.mask & x.bit and factor.head in _DOMAINS:
            yield from _DOMAINS[factor.head](factor.args[-1])


def conditions_of_value(form: Form) -> Iterator[tuple[Form, int]]:
    """The signs that parts of a form must have for it to be real and finite, the innermost first."""
    yield from ((base, NONZERO) for base in _divisors(form))
    for factor, e in powers_in(form):
        for part in () if factor.head in OPEN_HEADS else (*factor.args, as_form(e)):
            yield from conditions_of_value(part) if part.mask else ()
        if not factor.mask:
            continue
        if factor.head == "log":
            yield factor.args[0], POS
        elif factor.head == "base" and not wholeness(as_form(e)):
            yield factor.args[0], NONNEG
        elif factor.head in ("asin", "erfinv", "lambertw", "uppergamma", "betainc", "polylog"):
            gaps = _DOMAINS[factor.head](factor.args[-1])
            yield from ((gap, NONNEG) for gap in (gaps[:1] if factor.head == "lambertw" else gaps))


def is_piecewise_smooth(form: Form, x: Symbol) -> bool:
    """Whether `break_forms` knows all of this form's jumps and poles."""
    return all(
        factor.head == "base" or (factor.head in FUNCTIONS and factor.head != "floor")
        for factor in atoms_in(form)
        if factor.mask & x.bit
    )
