"""Questions to the known facts. One that they cannot settle raises Split, and `cases` asks again in each case."""

from typing import NamedTuple

from flint import fmpq

from symprob.calculus.form import Atom, Exponent, Form, Operand, Symbol, as_form, number, product, symbols_in
from symprob.calculus.numeric import floor_of_constant
from symprob.calculus.ratio import Ratio
from symprob.calculus.structure import atoms_in, by_dependence, coefficients, function_of, mask_of
from symprob.calculus.workspace import ws

# A set of possible signs is a bit mask.
NEG, NIL, POS = 1, 2, 4
NONPOS, NONZERO, NONNEG, ANY = NEG | NIL, NEG | POS, NIL | POS, 7
WHOLE, FRACTIONAL = 8, 16
SIGN_OF = {NEG: -1, NIL: 0, POS: 1}
MASK_OF = {-1: NEG, 0: NIL, 1: POS}
MAX_RESIDUES = 64


class Guard(NamedTuple):
    """The condition that a form has one of these signs, or is whole, or is not."""

    form: Form
    mask: int


class Split(Exception):
    """The answer depends on which of these exclusive conditions holds. With none, the facts contradict each other."""

    def __init__(self, *alternatives: Guard) -> None:
        self.alternatives = alternatives
        self.proof_depth = ws.proof_depth  # a question that was asked lightly is not proved harder in its cases

    def mentions(self, x: Symbol) -> bool:
        return any(guard.form.has(x) for guard in self.alternatives)


def flipped(mask: int) -> int:
    return (mask & NIL) | (POS if mask & NEG else 0) | (NEG if mask & POS else 0)


def times(a: int, b: int) -> int:
    return (a & NIL) | (b if a & POS else 0) | (flipped(b) if a & NEG else 0)


def sign(value: Operand) -> int:
    """The signs that the value can take, as far as can be proved."""
    form = as_form(value)
    if (rational := form.rational) is not None:
        return POS if rational > 0 else NEG if rational < 0 else NIL
    return ws.facts.sign(form)


def surely(value: Operand, mask: int) -> bool:
    return not sign(value) & ~mask


def settled(form: Form) -> Form:
    """The form with the equations of the current case put in."""
    return ws.facts.settled(form)


def _may_be_level(form: Form) -> bool:
    """Whether the form could be zero on a whole interval, though it is not zero on its face."""
    angles = {f.args[0] for f in atoms_in(form) if f.head in ("sin", "cos") and f.mask & ws.generic}
    inverses = {f for f in atoms_in(form) if f.head in ("asin", "atan") and f.mask & ws.generic}
    if len(angles) + len(inverses) > 1:  # they have too many identities
        return True
    powers = {(f, as_form(e)) for monomial in form.terms for f, e in monomial if _mask_of(f, e) & ws.generic}
    for factor, exponent in powers:
        varying = [part for part in (*factor.args, exponent) if part.mask & ws.generic]
        if not all(map(is_diffuse, varying)) or factor.head == "floor" or not isinstance(factor.head, str):
            return True
        is_moving = _mask_of(factor, exponent) & ~ws.generic
        if is_moving and len(powers) > 1:  # such as exp(a*x) - exp(b*x), where a = b
            return True
        if factor.head not in ("base", "log"):
            continue
        base = factor.args[0]
        if len(varying) == 1 and not surely(exponent if base.mask & ws.generic else base - 1, NONZERO):
            return True
        if base.mask & ws.generic and any(e != 1 for _, e in base.factored()[1]):  # such as sqrt(x**2) - x
            return True
        if is_moving and factor.head == "base" and _may_cancel_a_polynomial(form, base, exponent):
            return True
    return False


def _mask_of(factor: Atom, exponent: Exponent) -> int:
    return factor.mask if isinstance(exponent, int) else factor.mask | exponent.mask


def _may_cancel_a_polynomial(form: Form, base: Form, exponent: Form) -> bool:
    """As in x**k - x at k = 1, and sqrt(x**2 + k) - x at k = 0."""
    shared = base.mask & ws.generic & mask_of(number(c) for c in form.terms.values())
    is_root = exponent.rational is not None and exponent.integer is None
    return any(not (is_root and coefficients(base, x, 1)) for x in symbols_in(shared))


def is_null(form: Form, at_any_level: bool = False) -> bool:
    """Whether form = 0 pins a continuous symbol, and so has measure zero."""
    if not (mask := form.mask & ws.generic) or form.mask & ws.solving:
        return False
    if form.plain is None and _may_be_level(form):
        for monomial in form.terms:  # only a symbol that is outside every function can still settle it
            for pair in monomial:
                mask &= ~_mask_of(*pair)
    elif mask == form.mask:
        return True
    symbols, cleared = symbols_in(mask), form
    for divisor in (c.den for c in form.terms.values() if type(c) is Ratio and c.den is not None and len(c.den) > 1):
        cleared = cleared.scaled(Ratio(divisor))  # or a coefficient that may vanish would hide inside a function
    if cleared is not form and at_any_level and form.plain is not None:
        return any(is_null(number(form.plain.derivative(x.index))) for x in symbols)
    parts = (
        part
        for x in symbols
        for function, part in by_dependence(cleared, x).items()
        if not at_any_level or (function.mask if cleared is form else function.plain is None)
    )
    return any(part != form and (surely(part, NONZERO) or is_null(part)) for part in parts)


def is_diffuse(form: Form) -> bool:
    """Whether every value of the form has measure zero. 1 + k*x is almost never 0, but it is 1 wherever k is 0."""
    return is_null(form, at_any_level=True)


def possible_signs(form: Form) -> int:
    """As `sign`, but leaving out a zero that has measure zero."""
    mask = sign(form)
    return mask & ~NIL if mask != NIL and mask & NIL and is_null(settled(form)) else mask


class OpenFactor(NamedTuple):
    """A factor whose sign is not known. An even one matters only if it is zero; a divisor is never zero."""

    base: Form
    odd: bool
    divides: bool

    def signs(self) -> int:
        return possible_signs(self.base) & (NONZERO if self.divides else ANY)


def same_sign(base: Form) -> Form | None:
    """A simpler form with the sign of this function value, sum of logarithms, or power less one."""
    if (factor := base.atom) is not None:
        if factor.head not in ("log", "atan", "asin", "erfi", "erfinv"):
            return None
        return factor.args[0] - 1 if factor.head == "log" else factor.args[0]
    if len(base.terms) < 2 or not base.mask:
        return None
    logs = [(function_of(Form({m: fmpq(1)}), "log"), number(c).integer) for m, c in base.terms.items()]
    if all(u is not None and u.plain is not None and n is not None and abs(n) <= 4 for u, n in logs):
        return product(u**n for u, n in logs if u and n > 0) - product(u**-n for u, n in logs if u and n < 0)
    for side in (1, -1):
        powers = next(iter(rest.terms)) if len((rest := base * side + 1).terms) == 1 else ()
        if len(powers) == 1 and powers[0][0].head == "base" and rest == Form({powers: fmpq(1)}):
            u, exponent = powers[0][0].args[0], as_form(powers[0][1])
            if surely(u, POS):
                return (u - 1) * exponent * side
    return None


def open_factors(form: Form) -> tuple[int, list[OpenFactor]]:
    """The sign of the factors that are known, and the others."""
    constant, factors = settled(form).factored()
    known, found = SIGN_OF[sign(constant)], []
    for base, exponent in factors:
        if isinstance(exponent, int):
            odd, divides = exponent % 2 == 1, exponent < 0
        else:
            odd = not surely(base, NONNEG) and bool(wholeness(exponent)) and not decide_whole(exponent / 2)
            divides = not sign(exponent) & POS
        if (simpler := same_sign(base)) is None:
            parts = [OpenFactor(base, odd, divides)]
        else:
            inner_sign, inner = open_factors(simpler)
            known *= inner_sign if odd else abs(inner_sign)
            parts = [OpenFactor(part.base, odd and part.odd, divides or part.divides) for part in inner]
        for part in parts:
            signs = part.signs()
            if signs in SIGN_OF and (part.odd or signs == NIL):
                known *= SIGN_OF[signs]
            elif part.odd or signs & NIL:
                found.append(part)
    return known, found if known else []


def _factor_holds(factor: OpenFactor, mask: int) -> bool:
    signs = factor.signs()
    if signs & mask and signs & ~mask:
        raise Split(Guard(factor.base, signs & mask), Guard(factor.base, signs & ~mask))
    return bool(signs & mask)


def holds(value: Operand, mask: int) -> bool:
    """Whether the value has one of these signs, or is whole. It splits no further than the question needs."""
    form = as_form(value)
    if mask >= WHOLE:
        return decide_whole(form) == (mask == WHOLE)
    possible = possible_signs(form)
    if not possible & ~mask or not possible & mask:
        return bool(possible & mask)
    known, factors = open_factors(form)
    if len(factors) == 1 and factors[0].odd:
        return _factor_holds(factors[0], mask if known > 0 else flipped(mask))
    if mask in (NIL, NONZERO):
        return (not known or any(_factor_holds(factor, NIL) for factor in factors)) == (mask == NIL)
    return bool(MASK_OF[decide(form)] & mask)


def has_zero_factor(form: Form, apart_from: int = 0) -> bool:
    """Whether one of its plain factors is zero, as n - 1 can be in a chance. Others are too hard to be worth cases."""
    factors = settled(form).factored()
    return not factors[0] or any(
        holds(base, NIL)
        for base, e in factors[1]
        if base.plain is not None and base.mask and not base.mask & apart_from and isinstance(e, int) and e > 0
        if e % 2 == 0 or base.mask.bit_count() == 1 or base.plain.num.total_degree() == 1
    )


def decide(value: Operand) -> int:
    """The sign of the value: -1, 0 or 1."""
    form = as_form(value)
    if (possible := possible_signs(form)) in SIGN_OF:
        return SIGN_OF[possible]
    known, factors = open_factors(form)
    # Parameters are the oldest symbols. With them settled first, a variable's own factor need not be cut at its zero.
    for factor in sorted(factors, key=lambda factor: factor.base.mask):
        if factor.odd:
            raise Split(*(Guard(factor.base, one) for one in SIGN_OF if one & factor.signs()))
        if _factor_holds(factor, NIL):
            return 0
    return known


def integer_denominator(form: Form) -> int | None:
    """The least m that makes m*form whole on its face, as a polynomial in integer symbols and floors."""
    scale = 1
    for monomial, c in form.terms.items():
        if any(factor.head != "floor" or exponent < 0 for factor, exponent in monomial):
            return None
        if type(c) is Ratio and (c.den is not None or c.mask & ~ws.integers):
            return None
        for weight in c.num.coeffs() if type(c) is Ratio else (c,):
            scale = weight.q.lcm(scale)
    return int(scale)


def wholeness(form: Form) -> bool | None:
    """Whether the form is a whole number; None if that is not known."""
    form = settled(form)
    for whole, known in [(None, True), *ws.facts.wholes]:
        for shifted in (form,) if whole is None else (form - whole, form + whole):
            offset = shifted.constant_part()
            if integer_denominator(shifted - offset) == 1 and (known or offset.q == 1):
                return known and offset.q == 1
    return None


def decide_whole(form: Form) -> bool:
    if (known := wholeness(form)) is not None:
        return known
    form = settled(form)
    if not form.mask:
        return decide(form - floor_of_constant(form)) == 0
    if is_diffuse(form):
        return False
    form -= form.constant_part().floor()
    raise Split(Guard(form, WHOLE), Guard(form, FRACTIONAL))


def residue(form: Form, denominator: int) -> fmpq:
    """The fractional part of a form that is a whole number over this denominator."""
    for r in range(denominator - 1):
        if decide_whole(form - fmpq(r, denominator)):
            return fmpq(r, denominator)
    if wholeness(last := form - fmpq(denominator - 1, denominator)) is None:
        raise Split(Guard(last - last.constant_part().floor(), WHOLE))
    return fmpq(denominator - 1, denominator)
