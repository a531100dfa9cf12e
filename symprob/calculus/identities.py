"""Identities between atoms that the normal form does not apply by itself."""

from collections.abc import Callable, Iterator
from itertools import combinations

from symprob.calculus.elementary import power, sqrt
from symprob.calculus.form import HALF, PI, Atom, Form, of_atom, product, term, total
from symprob.calculus.functions import cos, gamma, polygamma_step, rising, shift_uppergamma, sin
from symprob.calculus.structure import has_head
from symprob.calculus.workspace import check_deadline

MAX_SHIFT = 60


def replace_atoms(form: Form, replacement: Callable[[Atom, int], Form | None]) -> Form:
    """Replace each outermost power of a function by what the callback gives for it, if anything."""
    parts = []
    for monomial, c in form.terms.items():
        check_deadline()
        new = {a: value for a, e in monomial if isinstance(e, int) and (value := replacement(a, e)) is not None}
        parts.append(Form({tuple(pair for pair in monomial if pair[0] not in new): c}) * product(new.values()))
    return total(parts)


def outer_atoms(form: Form, head: str) -> list[Atom]:
    return list({factor: None for monomial in form.terms for factor, _ in monomial if factor.head == head})


def _shifts(form: Form, head: str, position: int, direction: int) -> Iterator[tuple[Atom, Atom, int]]:
    """Each atom that is a whole shift of another, the furthest such in the direction, and the distance."""
    found = outer_atoms(form, head)
    for factor in found if found[1:] else ():
        best, distance = factor, 0
        for other in found:
            if other is factor or other.mask != factor.mask:
                continue
            if all(a == b for i, (a, b) in enumerate(zip(factor.args, other.args)) if i != position):
                gap = ((other.args[position] - factor.args[position]) * direction).integer
                if gap is not None and distance < gap <= MAX_SHIFT:
                    best, distance = other, gap
        if distance:
            yield factor, best, distance


def _align_shifts(form: Form) -> Form:
    """Use one gamma function for all that differ by whole steps. Each step goes where it adds no pole."""
    values = {a: of_atom(top) * rising(top.args[0], -n) for a, top, n in _shifts(form, "gamma", 0, 1)}
    for a, top, n in _shifts(form, "polygamma", 1, 1):
        if (order := a.args[0].integer) is not None:
            values[a] = of_atom(top) - total(polygamma_step(order, a.args[1] + i) for i in range(n))
    for a, bottom, n in _shifts(form, "uppergamma", 0, -1):
        values[a] = shift_uppergamma(of_atom(bottom), bottom.args[0], bottom.args[1], n)
    return replace_atoms(form, lambda a, n: values[a] ** n if a in values else None) if values else form


def _pair_gammas(part: Form) -> Form:
    """The reflection and duplication formulas."""
    ((monomial, c),) = part.terms.items()
    gammas = [(a, e) for a, e in monomial if a.head == "gamma"]
    for i, (first, n) in enumerate(gammas):
        for second, m in gammas[i + 1 :]:
            u, v = first.args[0], second.args[0]
            if n != m:
                continue
            if (whole := (u + v).integer) is not None and not u.mask:
                value = PI / sin(PI * u) * rising(1 - u, whole - 1)
            elif (u - v) ** 2 == HALF**2:
                low = (u + v - HALF) / 2
                value = power(2, 1 - 2 * low) * sqrt(PI) * gamma(2 * low)
            else:
                continue
            rest = term(c, [pair for pair in monomial if pair[0] not in (first, second)])
            return total(map(_pair_gammas, (rest * value**n).summands()))
    return part


def paired_roots(form: Form) -> Form:
    """The form with (a + sqrt(b))**s * (a - sqrt(b))**s written as (a**2 - b)**s."""
    parts = []
    for monomial, c in form.terms.items():
        sums = [(a, e) for a, e in monomial if a.head == "base" and len(a.args[0].terms) > 1 and isinstance(e, Form)]
        pairs = [
            (p, q) for p, q in combinations(sums, 2) if p[1] == q[1] and (p[0].args[0] * q[0].args[0]).plain is not None
        ]
        part = Form({tuple(pair for pair in monomial if not pairs or pair not in pairs[0]): c})
        parts.append(part * power(pairs[0][0][0].args[0] * pairs[0][1][0].args[0], pairs[0][0][1]) if pairs else part)
    return total(parts)


def without_squared(form: Form, head: str) -> Form:
    """The form with the square of sin or cos written as one minus the square of the other."""
    other = cos if head == "sin" else sin

    def replacement(factor: Atom, n: int) -> Form | None:
        if factor.head != head or n < 2:
            return None
        return (1 - other(factor.args[0]) ** 2) ** (n // 2) * of_atom(factor) ** (n % 2)

    return replace_atoms(form, replacement)


def _pythagoras(form: Form) -> Form:
    parts = []
    constant, factors = form.factored()
    for base, exponent in factors:
        shortest = min((base, without_squared(base, "cos"), without_squared(base, "sin")), key=lambda f: len(f.terms))
        parts.append((shortest, exponent, shortest is not base))
    if not any(changed for *_, changed in parts):
        return form
    return constant * product(power(base, exponent) for base, exponent, _ in parts)


def simplified(form: Form) -> Form:
    """An equal form in which related special functions have been combined."""
    heads = {factor.head for monomial in form.terms for factor, _ in monomial}
    if heads & {"gamma", "polygamma", "uppergamma"}:
        form = _align_shifts(total(map(_pair_gammas, _align_shifts(form).summands())))
    if heads & {"sin", "cos", "base"} and has_head(form, "sin", "cos"):
        form = _pythagoras(form)
    return form


def is_zero(form: Form) -> bool:
    """True only if the form is zero for every value of its symbols."""
    if len(form.terms) <= 1:
        return not form
    return not form.factored()[0] or not simplified(form).factored()[0]
