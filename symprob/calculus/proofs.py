"""Proofs of the sign of a form that is not linear. Each may fail, and none looks at sample points."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from flint import arb

from symprob.calculus.decisions import (
    ANY,
    NEG,
    NIL,
    NONNEG,
    NONPOS,
    NONZERO,
    POS,
    SIGN_OF,
    Guard,
    Split,
    flipped,
    sign,
    surely,
    times,
)
from symprob.calculus.elementary import NotReal, exp, log
from symprob.calculus.form import ZERO, Form, Singular, Symbol, number, symbols_in
from symprob.calculus.identities import is_zero
from symprob.calculus.numeric import precision, real_roots
from symprob.calculus.structure import as_polynomial, coefficients, has_head, split_radical
from symprob.calculus.transform import (
    NoClosedForm,
    break_forms,
    derivative,
    domain_forms,
    is_piecewise_smooth,
    polynomial_of,
    substitute,
)
from symprob.calculus.workspace import check_deadline, setting, ws

MAX_DEPTH = 4
BUDGET = 20  # proofs tried for one question
MAX_SIZE = 3000


class Bound(NamedTuple):
    value: Form
    strict: bool
    guard: Guard


def quick_proofs() -> AbstractContextManager[None]:
    """For questions whose answer helps, but is not needed."""
    return setting(proof_depth=max(ws.proof_depth, MAX_DEPTH - 1), proof_budget=6)


def prove_sign(form: Form, known: int) -> int:
    check_deadline()
    if ws.proof_depth == 0:
        ws.proof_budget = BUDGET
    ws.proof_budget -= 1
    ws.proofs_tried += 1
    known &= _sum_of_signs(form)
    if ws.proof_depth >= MAX_DEPTH or ws.proof_budget < 0 or len(form.key) > MAX_SIZE:
        return known
    ws.proof_depth += 1
    try:
        for proof in _proofs(form):
            if known in SIGN_OF or not known:
                break
            try:
                known &= proof()
            except (Split, Singular, NotReal, NoClosedForm):
                continue
    finally:
        ws.proof_depth -= 1
    return known


def _proofs(form: Form) -> Iterator[Callable[[], int]]:
    symbols = symbols_in(form.mask)[::-1]
    if form.plain is not None:
        if len(symbols) == 1:
            yield lambda: _by_roots(form, symbols[0])
    else:
        yield lambda: NIL if is_zero(form) else ANY
        yield lambda: _by_squaring(form)
        yield lambda: _by_logarithms(form)
    for x in symbols if ws.proof_depth < 3 or not has_head(form, "sin", "cos") else ():
        yield lambda: _by_shape(form, x)


def _plus(a: int, b: int) -> int:
    if (a | b) & NONZERO == NONZERO:
        return ANY
    return ((a | b) & NONZERO) | (a & b & NIL)


def _sum_of_signs(form: Form) -> int:
    if len(form.terms) == 1:
        return ANY
    mask = NIL
    for part in form.summands():
        if (mask := _plus(mask, sign(part))) == ANY:
            break
    return mask


def _by_roots(form: Form, x: Symbol) -> int:
    """An irreducible polynomial in one symbol keeps its sign on a range that holds none of its roots."""
    polynomial = polynomial_of(form, x)
    if not 2 <= max(polynomial) <= 60:
        return ANY
    low, high = ws.facts.range(x)
    with precision(100):
        roots = real_roots(tuple(polynomial.get(n, ZERO).integer or 0 for n in range(max(polynomial) + 1)))
        above = [root for root in roots if high is not None and root > arb(high.value)]
        below = [root for root in roots if low is not None and root < arb(low.value)]
    if len(above) + len(below) < len(roots):
        return NONZERO if x.is_integer else ANY
    return times(sign(polynomial[max(polynomial)]), NEG if len(above) % 2 else POS)


def _by_squaring(form: Form) -> int:
    if not (parts := split_radical(form)):
        return ANY
    a, b, square = parts
    first, second = sign(a), sign(b)
    for direction, weak in ((POS, NONNEG), (NEG, NONPOS)):
        if not first & ~weak and (second == flipped(direction) or sign(a**2 - b**2 * square) == POS):
            return times(direction, sign(a**2 - b**2 * square)) | (first & NIL)
        if second == direction and sign(a**2 - b**2 * square) == NEG:
            return direction
    return ANY


def _by_logarithms(form: Form) -> int:
    parts = form.summands()
    if all(c.rational is not None or has_head(c, "log") for c in parts) and has_head(form, "log"):
        exponential = exp(form)
        return ANY if has_head(exponential, "log") or len(exponential.key) > 300 else sign(exponential - 1)
    if len(parts) != 2 or not any(not isinstance(e, int) or a.head == "exp" for m in form.terms for a, e in m):
        return ANY
    if sign(parts[0]) == NEG:
        parts.reverse()
    return sign(log(parts[0]) - log(-parts[1])) if (sign(parts[0]), sign(parts[1])) == (POS, NEG) else ANY


def bounds_of(x: Symbol) -> tuple[list[Bound], list[Bound]]:
    """The lower and upper bounds that the facts put on x."""
    sides: tuple[list[Bound], list[Bound]] = [], []
    for guard in ws.facts.guards.values():
        if guard.mask != NONZERO and guard.form.has(x) and (line := coefficients(guard.form, x, 1)):
            if (slope := sign(line[1])) in (POS, NEG):
                mask, value = times(guard.mask, slope), -line[0] / line[1]
                for side, wrong_way in enumerate((NEG, POS)):
                    if value.rational is None and not mask & wrong_way:
                        one_sided = Guard(guard.form, guard.mask | times(flipped(wrong_way), slope))
                        sides[side].append(Bound(value, not mask & NIL, one_sided))
    for side, end in enumerate(ws.facts.range(x)):
        if end is not None and end.value.q.bit_length() < 60:
            mask = (POS, NEG)[side] | (0 if end.strict else NIL)
            sides[side].insert(0, Bound(number(end.value), end.strict, Guard(x * end.value.q - end.value.p, mask)))
    return sides


def _beyond(signs: int, strictly: bool) -> int:
    """The signs of a value that is at least, or strictly above, one with these signs."""
    return ANY if signs & NEG else POS if strictly or not signs & NIL else NONNEG


def _sign_at(form: Form, x: Symbol, bound: Bound) -> int:
    try:
        return sign(substitute(form, x, bound.value))
    except (Singular, NotReal):
        return ANY


def _by_shape(form: Form, x: Symbol) -> int:
    """From the values at the bounds of x, where the form is monotone, or a line or parabola, between them."""
    mask, polynomial = ANY, as_polynomial(form, x)
    degree = max(polynomial) if polynomial else 3
    if polynomial and degree == 2:
        a, b, c = (polynomial.get(n, ZERO) for n in (2, 1, 0))
        if sign(a) in (POS, NEG) and surely(gap := b**2 - 4 * a * c, NONPOS):
            return sign(a) | (sign(gap) & NIL)
    lower, upper = bounds_of(x)
    if not (lower or upper) or not (polynomial or is_piecewise_smooth(form, x)):
        return ANY
    slope = derivative(form, x)
    for side, (bounds, opposite) in enumerate(((lower, upper), (upper, lower))):
        for bound in bounds:
            rising = _slope_sign(form, slope, x, [bound, *opposite])
            if rising & NONZERO in (POS, NEG):
                # Is the form above its value at this bound, or below it?
                turn = POS if bool(rising & POS) == (side == 0) else NEG
                at_bound = times(_sign_at(form, x, bound), turn)
                mask &= times(_beyond(at_bound, bound.strict and not rising & NIL), turn)
                if mask in SIGN_OF:
                    return mask
    if polynomial and degree <= 2 and lower and upper and mask == ANY:
        bend = sign(polynomial.get(2, ZERO))
        for turn in (t for t in (POS, NEG) if not bend & t):
            ends = [(times(_sign_at(form, x, b[-1]), turn), b[-1].strict) for b in (lower, upper)]
            if not (ends[0][0] | ends[1][0]) & NEG:
                strictly = any(ends[i][0] == POS and ends[1 - i][1] for i in (0, 1))
                mask &= times(_beyond(ends[0][0] | ends[1][0], strictly), turn)
    return mask


def _slope_sign(form: Form, slope: Form, x: Symbol, bounds: list[Bound]) -> int:
    """The sign of the slope all the way from a point of the region to a bound, which may lie outside it."""
    if not slope.has(x):
        return sign(slope)
    kept = [guard for guard in ws.facts.guards.values() if not guard.form.has(x)] + [b.guard for b in bounds]
    path = ws.facts if set(ws.facts.guards.values()) <= set(kept) else ws.facts.only(kept)
    with setting(facts=path, integers=ws.integers & ~x.bit):
        if any(sign(base) & NONZERO == NONZERO for base in (*break_forms(form, x), *domain_forms(form, x))):
            return ANY
        return sign(slope)
