"""Ways to read a Form: as a polynomial in a symbol or an atom, and by what it contains."""

from collections.abc import Iterable, Iterator
from typing import Any

from flint import fmpq

from symprob.calculus.form import HALF, ONE, ZERO, Atom, Exponent, Form, Symbol, as_form, term, total
from symprob.calculus.ratio import Ratio, from_poly, poly_mask, quotient, split_poly

Polynomial = dict[int, Form]


def as_polynomial(form: Form, x: Symbol) -> Polynomial | None:
    """The non-zero coefficients by degree, or None if the form is not a polynomial in x."""
    found: dict[int, dict[Any, Any]] = {}
    for monomial, c in form.terms.items():
        if any(mentions(factor, exponent, x) for factor, exponent in monomial):
            return None
        if type(c) is not Ratio or not c.mask & x.bit:
            found.setdefault(0, {})[monomial] = c
            continue
        if c.den is not None and poly_mask(c.den) & x.bit:
            return None
        for degree, poly in split_poly(c.num, x.index).items():
            found.setdefault(degree, {})[monomial] = from_poly(poly) if c.den is None else quotient(poly, c.den)
    return {degree: Form(terms) for degree, terms in found.items()}


def coefficients(form: Form, x: Symbol, degree: int) -> list[Form] | None:
    """The coefficients from the constant up, if the form is a polynomial of exactly this degree."""
    polynomial = as_polynomial(form, x)
    if not polynomial or max(polynomial) != degree:
        return None
    return [polynomial.get(n, ZERO) for n in range(degree + 1)]


def line_of(form: Form, x: Symbol) -> tuple[Form, Form]:
    """The constant and the slope of a form that is known to be linear in x."""
    polynomial = as_polynomial(form, x) or {}
    return polynomial.get(0, ZERO), polynomial[1]


def evaluate_polynomial(polynomial: Polynomial, value: Form) -> Form:
    result, reached = ZERO, max(polynomial, default=0)
    for degree in sorted(polynomial, reverse=True):
        result = result * value ** (reached - degree) + polynomial[degree]
        reached = degree
    return result * value**reached


def mentions(factor: Atom, exponent: Exponent, x: Symbol) -> bool:
    return bool(factor.mask & x.bit) or (isinstance(exponent, Form) and exponent.has(x))


def atoms_in(form: Form, seen: set[Atom] | None = None) -> Iterator[Atom]:
    """Every atom at any depth, the inner ones first. Each comes once, for all the terms may share a long divisor."""
    seen = set() if seen is None else seen
    for monomial in form.terms:
        for factor, exponent in monomial:
            if is_new := factor not in seen:
                seen.add(factor)
                for inner in factor.args:
                    yield from atoms_in(inner, seen)
            if not isinstance(exponent, int):
                yield from atoms_in(exponent, seen)
            if is_new:
                yield factor


def powers_in(form: Form) -> Iterable[tuple[Atom, Exponent]]:
    """Each outermost atom with each of its exponents, once."""
    if len(form.terms) == 1:
        return next(iter(form.terms))
    return dict.fromkeys(pair for monomial in form.terms for pair in monomial)


def has_head(form: Form, *heads: Any) -> bool:
    return any(factor.head in heads for factor in atoms_in(form))


def depth(form: Form) -> int:
    """How deeply atoms with symbols in them are nested."""
    parts = (part for factor, exponent in powers_in(form) for part in (*factor.args, as_form(exponent)))
    return max((depth(part) + 1 for part in parts if part.mask), default=0)


def by_power_of(form: Form, factor: Atom) -> dict[Exponent, Form]:
    """The form as a sum of powers of an atom, with their coefficients."""
    groups: dict[Exponent, dict[Any, Any]] = {}
    for monomial, c in form.terms.items():
        exponent = next((e for a, e in monomial if a is factor), 0)
        groups.setdefault(exponent, {})[tuple(pair for pair in monomial if pair[0] is not factor)] = c
    return {exponent: Form(terms) for exponent, terms in groups.items()}


def split_sum(form: Form, x: Symbol) -> tuple[Form, Form]:
    """The part of a sum that is free of x, and the rest."""
    free = []
    for part in form.summands():
        if not part.has(x):
            free.append(part)
        elif polynomial := as_polynomial(part, x):
            free.append(polynomial.get(0, ZERO))
    constant = total(free)
    return constant, form - constant


def by_dependence(form: Form, x: Symbol) -> dict[Form, Form]:
    """The form as a sum of functions of x, with their coefficients."""
    groups: dict[Form, Form] = {}
    for monomial, c in form.terms.items():
        inner, outer = [], []
        for factor, exponent in monomial:
            if factor.mask & x.bit:
                inner.append((factor, exponent))
            else:
                free, varying = split_sum(as_form(exponent), x)
                inner.append((factor, varying))
                outer.append((factor, free))
        function, scale = term(fmpq(1), inner), term(fmpq(1), outer)
        rational = Form({(): c})
        pole = int(c.den.degrees()[x.index]) if type(c) is Ratio and c.den is not None else 0
        polynomial = as_polynomial(rational * x**pole, x)
        parts = [(rational, ONE)] if polynomial is None else [(x ** (n - pole), p) for n, p in polynomial.items()]
        for varying, part in parts:
            key = varying * function
            groups[key] = groups.get(key, ZERO) + part * scale
    return {function: part for function, part in groups.items() if part}


def split_radical(form: Form, mask: int = -1) -> tuple[Form, Form, Form] | None:
    """A, B and C with form = A + B*sqrt(C), for an outermost square root that mentions a symbol of the mask."""
    roots = {a for m in form.terms for a, e in m if a.head == "base" and e == HALF and a.mask & mask}
    for root in sorted(roots, key=lambda a: -a.index):
        groups = by_power_of(form, root)
        if set(groups) <= {0, HALF}:
            return groups.get(0, ZERO), groups[HALF], root.args[0]
    return None


def function_of(form: Form, head: str) -> Form | None:
    """u, if the form is exactly head(u)."""
    factor = form.atom
    return factor.args[-1] if factor is not None and factor.head == head else None


def mask_of(items: Iterable[Any]) -> int:
    """The symbols that any of these forms or terms mentions. None mentions nothing."""
    mask = 0
    for item in items:
        mask |= 0 if item is None else item.mask
    return mask
