"""Powers, exponentials and logarithms, split into factors as far as the known signs allow."""

from flint import fmpq, fmpz

from symprob.calculus.decisions import NEG, NIL, NONNEG, NONPOS, WHOLE, decide, holds, sign, surely, wholeness
from symprob.calculus.factoring import fully_factored
from symprob.calculus.form import (
    COMPLEX,
    EXP,
    HALF,
    ONE,
    ZERO,
    E,
    Factors,
    Form,
    Operand,
    Singular,
    as_form,
    atom,
    number,
    of_atom,
    product,
    raw_power,
    term,
    total,
)
from symprob.calculus.structure import by_power_of, powers_in


class NotReal(ArithmeticError):
    """The root or logarithm of a negative quantity."""


def _prime_factors(value: fmpq) -> Factors:
    factors: Factors = []
    for part, direction in ((value.p, 1), (value.q, -1)):
        found = fmpz(part).factor() if part.bit_length() < 80 else fmpz(part).factor(trial_limit=500)
        factors += [(number(prime), int(n) * direction) for prime, n in found]
    return factors


def _positive_factors(form: Form, whole_exponent: bool = False) -> Factors:
    """Factors that are each known not to be negative. Those of unknown sign stay together as one."""
    constant, factors = form.factored()
    if any(len(base.terms) > 2 and base.mask for base, _ in factors):
        constant, powers = fully_factored(form)
        factors = [(base, e if e.integer is None else e.integer) for base, e in powers.items()]
    negative, found = constant < 0, _prime_factors(abs(constant))
    unknown: Factors = []
    for base, exponent in factors:
        if not isinstance(exponent, int):
            (found if whole_exponent or not wholeness(exponent) or surely(base, NONNEG) else unknown).append(
                (base, exponent)
            )
        elif not (signs := sign(base)) & ~NONNEG:
            found.append((base, exponent))
        elif not signs & ~NONPOS:
            found.append((-base, exponent))
            negative ^= exponent % 2 == 1
        elif whole_exponent and negative and exponent % 2:
            found.append((-base, exponent))
            negative = False
        else:
            (found if whole_exponent else unknown).append((base, exponent))
    if not unknown:
        if negative and not whole_exponent:
            raise NotReal
        return [*found, (-ONE, 1)] if negative else found
    odd_count = sum(e % 2 if isinstance(e, int) else 2 for _, e in unknown)
    if odd_count == 1 or not (odd_count or negative):
        # The whole is not negative, so neither is its only odd factor; a square stays a square.
        for base, exponent in unknown:
            odd = exponent % 2
            found.append((-base if negative else base, exponent) if odd else (base**2, exponent * HALF))
        return found
    lump = product(raw_power(base, exponent) for base, exponent in unknown)
    return [*found, (-lump if negative else lump, 1)]


def power(base: Operand, exponent: Operand) -> Form:
    """base**exponent. Unless the exponent is whole, the base is taken not to be negative."""
    base, exponent = as_form(base), as_form(exponent)
    if (n := exponent.integer) is not None:
        return base**n
    if not base.factored()[0]:
        direction = decide(exponent)
        if direction < 0:
            raise Singular("a negative power of zero")
        return ZERO if direction else ONE
    if base.mask & COMPLEX and (len(base.terms) > 1 or not wholeness(exponent)):
        return raw_power(base, exponent)
    if any(factor.head == "log" and e == -1 for monomial in exponent.terms for factor, e in monomial):
        return exp(exponent * log(base))
    try:
        factors = _positive_factors(base, bool(wholeness(exponent)))
    except NotReal:
        if holds(base, NIL):  # it was only known not to be positive
            return power(ZERO, exponent)
        raise
    return product(exp(exponent * e) if b is E else raw_power(b, exponent * e) for b, e in factors)


def whole_powers(form: Form) -> list[tuple[Form, Form]]:
    """The outermost powers with a symbolic whole exponent, and a base that may be negative."""
    pairs = ((factor.args[0], e) for factor, e in powers_in(form) if factor.head == "base" and isinstance(e, Form))
    return [(base, e) for base, e in pairs if not base.mask & COMPLEX and not surely(base, NONNEG) and wholeness(e)]


def by_parity(form: Form) -> Form:
    """The form with no symbolic power of a negative base, by cases of whether its exponent is even."""
    negative = [(base, e) for base, e in whole_powers(form) if holds(base, NEG)]
    if not negative:
        return form
    values = {(atom("base", b), e): power(-b, e) * (1 if holds(e / 2, WHOLE) else -1) for b, e in negative}
    return total(
        Form({tuple(pair for pair in monomial if pair not in values): c})
        * product(values[pair] for pair in monomial if pair in values)
        for monomial, c in form.terms.items()
    )


def sqrt(value: Operand) -> Form:
    return power(value, HALF)


def exp(value: Operand) -> Form:
    rest, result = as_form(value), ONE
    for logarithm in {factor for monomial in rest.terms for factor, _ in monomial if factor.head == "log"}:
        groups = by_power_of(rest, logarithm)
        if 1 in groups and (set(groups) <= {0, 1} or not logarithm.mask):
            result *= raw_power(logarithm.args[0], groups[1])
            rest -= groups[1] * of_atom(logarithm)
    return result * term(fmpq(1), [(EXP, rest)])


def log(value: Operand) -> Form:
    form = as_form(value)
    if not form.factored()[0]:
        raise Singular("the logarithm of zero")
    return total((ONE if b is E else of_atom(atom("log", b))) * e for b, e in _positive_factors(form))


def absolute(value: Form) -> Form:
    return value * decide(value)
