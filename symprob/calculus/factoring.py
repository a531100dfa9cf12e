"""Factoring a sum as a polynomial in its atoms as well as its symbols, which only a finished result needs."""

from math import lcm, prod

from flint import fmpq, fmpq_mpoly_ctx

from symprob.calculus.form import (
    ZERO,
    Atom,
    Factors,
    Form,
    as_form,
    number,
    product,
    raw_power,
    symbols_in,
    term,
    total,
)
from symprob.calculus.ratio import Ratio, from_poly, terms_of
from symprob.calculus.workspace import check_deadline, ws

MAX_UNKNOWNS = 12
MAX_TERMS = 40
MAX_DEGREE = 24
MAX_GRID = 20_000  # possible terms of a larger sum, in which only repeated factors are looked for


def monomials(form: Form) -> list[tuple[Form, fmpq]]:
    """The form as a sum of numbers times forms that have no numeric factor."""
    found = []
    for monomial, c in form.terms.items():
        if type(c) is not Ratio:
            found.append((Form({monomial: fmpq(1)}), c))
            continue
        for powers, weight in terms_of(c.num):
            part = from_poly(ws.ring.term(1, powers))
            found.append((Form({monomial: part if c.den is None else part * Ratio(c.den) ** -1}), weight))
    return found


def fully_factored(form: Form) -> tuple[fmpq, dict[Form, Form]]:
    """As `factored`, with each sum factored too, so that all that can cancel does."""
    constant, factors = form.factored()
    powers: dict[Form, Form] = {}
    for base, exponent in factors:
        scale, pairs = (
            _factor_sum(base) if len(base.terms) > 1 and isinstance(exponent, int) else (fmpq(1), [(base, 1)])
        )
        constant *= scale**exponent if isinstance(exponent, int) else 1
        for part, n in pairs:
            powers[part] = powers.get(part, ZERO) + as_form(exponent) * n
    return constant, {base: exponent for base, exponent in powers.items() if exponent}


def cancelled(form: Form) -> Form:
    constant, powers = fully_factored(form)
    return product(raw_power(*pair) for pair in powers.items()) * constant


def _factor_sum(core: Form) -> tuple[fmpq, Factors]:
    """For a sum with polynomial coefficients, as `factored` leaves it."""
    symbols = symbols_in(core.mask)
    rows: list[tuple[fmpq, dict[tuple[Atom, Form] | int, fmpq]]] = []
    for monomial, c in core.terms.items():
        powers: dict[tuple[Atom, Form] | int, fmpq] = {
            (a, unit): weight for a, e in monomial for unit, weight in monomials(as_form(e))
        }
        for degrees, weight in terms_of(c.num) if type(c) is Ratio else [(ws.origin, c)]:
            rows.append((weight, powers | {s.index: fmpq(degrees[s.index]) for s in symbols if degrees[s.index]}))
        check_deadline()
    keys = list({key: None for _, powers in rows for key in powers})
    if len(keys) > MAX_UNKNOWNS or len(rows) > MAX_GRID:
        return fmpq(1), [(core, 1)]
    steps = [lcm(*(int(powers[key].q) for _, powers in rows if key in powers)) for key in keys]
    table = [[int(powers.get(key, 0) * step) for key, step in zip(keys, steps)] for _, powers in rows]
    least = [min(column) for column in zip(*table)]
    spans = [max(column) - min(column) for column in zip(*table)]
    is_small = len(rows) <= MAX_TERMS and max(spans, default=0) <= MAX_DEGREE
    if not is_small and prod(n + 1 for n in spans) > MAX_GRID:
        return fmpq(1), [(core, 1)]
    ring = fmpq_mpoly_ctx.get(("h", len(keys)), "lex")
    poly = ring.from_dict({tuple(n - m for n, m in zip(row, least)): weight for row, (weight, _) in zip(table, rows)})
    constant, factors = poly.factor() if is_small else poly.factor_squarefree()
    if not is_small and all(n == 1 for _, n in factors):
        return fmpq(1), [(core, 1)]

    def back(degrees: list[int]) -> Form:
        return product(
            ws.symbols[key] ** int(n) if isinstance(key, int) else term(fmpq(1), [(key[0], key[1] * fmpq(n, step))])
            for key, step, n in zip(keys, steps, degrees)
            if n
        )

    found: Factors = []
    for part, n in [
        (back(least), 1),
        *((total(back(d) * number(c) for d, c in f.terms()), int(n)) for f, n in factors),
    ]:
        scale, pairs = part.factored()
        constant *= scale**n
        found += [(base, exponent * n) for base, exponent in pairs]
    return constant, found
