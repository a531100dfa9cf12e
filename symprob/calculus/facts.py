"""What is known in the current case, and the signs that follow from it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flint import fmpq

from symprob.calculus.decisions import (
    ANY,
    FRACTIONAL,
    MASK_OF,
    NEG,
    NIL,
    NONNEG,
    NONPOS,
    NONZERO,
    POS,
    SIGN_OF,
    WHOLE,
    Guard,
    Split,
    flipped,
    integer_denominator,
    is_null,
    same_sign,
    sign,
    surely,
    times,
    wholeness,
)
from symprob.calculus.elementary import NotReal
from symprob.calculus.form import (
    COMPLEX,
    EXP,
    MINUS_INFINITY,
    ONE,
    PI,
    PLUS_INFINITY,
    Atom,
    Form,
    Singular,
    Symbol,
    of_atom,
    symbols_in,
)
from symprob.calculus.functions import beta, gamma
from symprob.calculus.linear import Range, Row, objective_range
from symprob.calculus.numeric import constant_sign, enclosure
from symprob.calculus.proofs import prove_sign
from symprob.calculus.ratio import Ratio, from_poly, terms_of
from symprob.calculus.structure import coefficients
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import check_deadline, setting, ws


class SingularCase(Singular):
    """A form has no value under the equations of a case."""


class Facts:
    """Guards that hold, and the symbols that equations among them have fixed. Never changed once made."""

    def __init__(
        self,
        guards: dict[str, Guard] | None = None,
        wholes: tuple[tuple[Form, bool], ...] = (),
        bindings: tuple[tuple[Symbol, Form], ...] = (),
        parent: Facts | None = None,
    ) -> None:
        self.guards, self.wholes, self.bindings, self.parent = guards or {}, wholes, bindings, parent
        self._signs: dict[str, int] = {}
        self._attempts: dict[str, tuple[int, int]] = {}
        self._rows: list[Row] | None = None
        self._atom_rows: dict[int, list[Row]] = {}

    def settled(self, form: Form) -> Form:
        try:
            for x, value in self.bindings:
                form = substitute(form, x, value)
        except Singular as error:
            raise SingularCase(*error.args) from None
        return form

    def only(self, guards: list[Guard]) -> Facts:
        """Fewer facts: of the guards, just these."""
        return Facts({guard.form.key: guard for guard in guards}, self.wholes, self.bindings)

    def assume(self, guard: Guard, check: bool = True) -> Facts | None:
        """These facts and one more, or None if it contradicts them. The guard's form should be irreducible."""
        with setting(facts=self):
            form, mask = self.settled(guard.form), guard.mask
            if mask >= WHOLE:
                if (known := wholeness(form)) is not None:
                    return self if known == (mask == WHOLE) else None
                return Facts(self.guards, (*self.wholes, (form, mask == WHOLE)), self.bindings, self)
            if form is not guard.form:
                form, mask = reduced(form, mask)
            if check or mask == NIL or not form.mask:
                possible = sign(form)
                if not possible & ~mask and mask != NIL:
                    return self
                mask &= possible
            elif present := self.guards.get(form.key):
                mask &= present.mask
            if not mask or not form.mask:
                return self if mask else None
            if mask == NIL and (solution := _solution(form)):
                return self._bound(*solution)
            return Facts({**self.guards, form.key: Guard(form, mask)}, self.wholes, self.bindings, self)

    def _bound(self, x: Symbol, value: Form) -> Facts | None:
        kept = {key: guard for key, guard in self.guards.items() if not guard.form.has(x)}
        wholes = tuple(pair for pair in self.wholes if not pair[0].has(x))
        facts: Facts | None = Facts(kept, wholes, (*self.bindings, (x, value)), self)
        again = [guard for guard in self.guards.values() if guard.form.has(x)]
        again += [Guard(form, WHOLE if known else FRACTIONAL) for form, known in self.wholes if form.has(x)]
        for guard in [Guard(x, WHOLE), *again] if x.is_integer else again:
            try:
                facts = facts and facts.assume(guard)
            except (Singular, NotReal):
                return None  # the guard holds, so its form has a real value: this is not such a point
            except (Split, NoClosedForm):
                continue
        return facts

    def sign(self, form: Form) -> int:
        key = form.key
        facts: Facts | None = self
        while facts is not None:
            if (found := facts._signs.get(key)) is not None:
                return found
            facts = facts.parent
        depth, mask = self._attempts.get(key, (99, ANY))
        if depth <= ws.proof_depth:
            return mask
        check_deadline()
        self._attempts[key] = (-1, mask)  # a proof that comes back to this question learns nothing from it
        try:
            mask &= self._find_sign(form)
        except (Singular, NotReal, Split, NoClosedForm):
            pass  # the equations of this case leave the form without a value, or not yet with one
        finally:
            self._attempts[key] = (ws.proof_depth, mask)
        if mask in SIGN_OF:
            self._signs[key] = mask
        return mask or ANY

    def _find_sign(self, form: Form) -> int:
        if form.mask & COMPLEX:
            return ANY
        if self.bindings and (fixed := self.settled(form)) is not form:
            return sign(fixed)
        if not form.mask and len(form.terms) == 1 and all(_is_positive_constant(a) for a, _ in next(iter(form.terms))):
            return sign(next(iter(form.terms.values())))
        if not form.mask and (len(form.terms) > 1 or form.atom is not None):
            if (direction := constant_sign(form)) is not None:
                return MASK_OF[direction]
        known = guard.mask if (guard := self.guards.get(form.key)) else ANY
        if known in SIGN_OF:
            return known
        constant, factors = form.factored()
        if len(factors) == 1 and factors[0][1] == 1 and constant == 1 and factors[0][0] == form:
            return self._irreducible_sign(form, known)
        mask = sign(constant)
        for base, exponent in factors:
            signs = sign(base)
            if isinstance(exponent, int):
                signs = signs if exponent % 2 else times(signs & NONNEG, POS) | (POS if signs & NEG else 0)
                mask = times(mask, signs & NONZERO if exponent < 0 and signs != NIL else signs)
            else:
                negative = NEG if signs & NEG and wholeness(exponent) and not wholeness(exponent / 2) else 0
                mask = times(mask, POS | negative | (NIL if signs & NIL and sign(exponent) & POS else 0))
        return mask & known

    def _irreducible_sign(self, form: Form, known: int) -> int:
        if (factor := form.atom) is not None:
            known &= _function_sign(factor)
            if known in SIGN_OF or not form.mask:
                return known
        low, high = self.range(form)
        if low is not None and low.value >= 0:
            known &= POS if low.value or low.strict else NONNEG
        if high is not None and high.value <= 0:
            known &= NEG if high.value or high.strict else NONPOS
        if known & NIL and not form.mask & ~ws.integers and wholeness(form) is False:
            known &= NONZERO
        if known in SIGN_OF or not known:
            return known
        if is_linear(form) and all(is_linear(g.form) for g in self.guards.values() if g.form.mask & form.mask):
            return known
        return prove_sign(form, known)

    def range(self, form: Form) -> Range:
        """Numeric bounds on a form, taking each of its monomials as one unknown."""
        objectives = ws.cache("objectives")
        objective = objectives.get(form.key) or objectives.setdefault(
            form.key, _row(Guard(form, NONNEG), tighten=False)
        )
        if not objective.weights:
            return None, None
        if self._rows is None:
            self._rows = [row for guard in self.guards.values() for row in _guard_rows(guard)]
        waiting = self._rows
        rows: list[Row] = []
        reached: set[int] = set()
        fresh = set(objective.weights)
        while fresh:
            reached |= fresh
            found = [row for unknown in fresh for row in self._rows_of_monomial(unknown)]
            found += [row for row in waiting if not fresh.isdisjoint(row.weights)]
            waiting = [row for row in waiting if fresh.isdisjoint(row.weights)]
            rows += found
            fresh = {unknown for row in found for unknown in row.weights} - reached
        return objective_range(objective, rows)

    def _rows_of_monomial(self, unknown: int) -> list[Row]:
        form = ws.cache("monomials")[unknown]
        if form is None:
            return []
        if not form.mask:
            cache = ws.cache("constant rows")
            if unknown not in cache:
                ends = enclosure(form) or ()
                cache[unknown] = [Row({unknown: fmpq(d)}, -d * end, True) for d, end in zip((1, -1), ends)]
            if cache[unknown]:
                return cache[unknown]
        if unknown not in self._atom_rows:
            self._atom_rows[unknown] = []
            guards = [Guard(form, sign(form)), *_function_bounds(form)]
            self._atom_rows[unknown] = [row for guard in guards for row in _guard_rows(guard)]
        return self._atom_rows[unknown]


def _is_positive_constant(factor: Atom) -> bool:
    return factor.head in ("exp", "pi") or (factor.head == "base" and (factor.args[0].rational or 0) > 0)


def reduced(form: Form, mask: int) -> tuple[Form, int]:
    """The same condition on the form's one factor of unknown sign, if it has just one."""
    constant, factors = form.factored()
    direction, unknown = sign(constant), []
    for base, exponent in factors:
        if (signs := POS if isinstance(exponent, Form) and sign(base) == POS else sign(base)) == POS:
            continue
        if signs == NEG and isinstance(exponent, int):
            direction = flipped(direction) if exponent % 2 else direction
        else:
            unknown.append((base, exponent))
    if (
        len(unknown) != 1
        or direction == NIL
        or not isinstance(n := unknown[0][1], int)
        or n % 2 == 0
        or (n < 0 and mask & NIL)
    ):
        return form, mask
    return unknown[0][0], mask if direction == POS else flipped(mask)


def is_linear(form: Form) -> bool:
    return all(
        (not monomial and c.den is None and c.num.total_degree() == 1)
        if type(c) is Ratio
        else not any(factor.mask or (isinstance(e, Form) and e.mask) for factor, e in monomial)
        for monomial, c in form.terms.items()
    )


def _solution(form: Form) -> tuple[Symbol, Form] | None:
    """A symbol that the equation form = 0 fixes, and its value. The newest real symbol is preferred."""
    if form.mask & ws.solving:
        return None
    for x in sorted(symbols_in(form.mask), key=lambda s: (s.is_integer, not s.bit & ws.arguments, -s.index)):
        if (line := coefficients(form, x, 1)) and surely(line[1], NONZERO):
            return x, -line[0] / line[1]
    return None


def _row(guard: Guard, tighten: bool) -> Row:
    form = guard.form if guard.mask & POS else -guard.form
    unknowns, monomials = ws.cache("unknowns"), ws.cache("monomials")
    weights, constant = {}, fmpq(0)
    for monomial, c in form.terms.items():
        polynomial = type(c) is Ratio and c.den is None
        pairs: Iterable[Any] = terms_of(c.num) if polynomial else [(None, c)]
        for powers, weight in pairs:
            if type(weight) is Ratio:
                powers, weight = str(c), fmpq(1)
            elif powers is None or not any(powers):
                if not monomial:
                    constant = weight
                    continue
                powers = None
            if (unknown := unknowns.get((powers, monomial))) is None:
                unknown = unknowns[powers, monomial] = len(unknowns)
                part = from_poly(ws.ring.term(1, powers)) if polynomial and powers else c if powers else fmpq(1)
                is_symbol = not monomial and polynomial and sum(powers) == 1
                monomials[unknown] = None if is_symbol else Form({monomial: part})
            weights[unknown] = weight
    strict = not guard.mask & NIL
    if tighten and weights and integer_denominator(form - constant) == 1:
        step = abs(next(iter(weights.values()))) if len(weights) == 1 else fmpq(1)
        least = (-constant / step).floor() + 1 if strict else (-constant / step).ceil()
        return Row(weights, -least * step, False)
    return Row(weights, constant, strict)


def _guard_rows(guard: Guard) -> list[Row]:
    if guard.mask in (ANY, NONZERO):
        return []
    cache, key = ws.cache("rows"), (guard.form.key, guard.mask)
    if key not in cache:
        masks = (NONNEG, NONPOS) if guard.mask == NIL else (guard.mask,)
        cache[key] = [row for mask in masks if (row := _row(Guard(guard.form, mask), tighten=True)).weights]
    return cache[key]


def _function_sign(factor: Atom) -> int:
    if (simpler := same_sign(of_atom(factor))) is not None:
        return sign(simpler)
    head, args = factor.head, factor.args
    if head in ("exp", "pi", "erfc", "uppergamma", "besselk", "+oo", "epsilon", "point"):
        return POS
    if head in ("gamma", "betainc", "besseli") and surely(args[-1], POS):
        return POS
    if head in ("sin", "cos"):
        angle = args[0] + PI / 2 if head == "cos" else args[0]
        for half_turns in _likely_half_turns(angle):
            after, before = sign(angle - half_turns * PI), sign((half_turns + 1) * PI - angle)
            if not (after | before) & NEG:
                return (after | before) if half_turns % 2 == 0 else flipped(after | before)
    if head == "Ei" and surely(args[0], NEG):
        return NEG
    if head == "lambertw":
        return NEG if args[0] else sign(args[1])
    if head == "polygamma" and (order := args[0].integer) and surely(args[1], POS):
        return POS if order % 2 else NEG
    if head == "zeta" and surely(args[0] - 1, POS):
        return POS
    if head in ("integral", "sum"):
        return _open_form_sign(factor)
    return ANY


def _likely_half_turns(angle: Form) -> tuple[int, ...]:
    """Each n for which it is worth asking whether the angle lies between n*pi and (n + 1)*pi."""
    for unit, half_turn in ((ONE, fmpq(355, 113)), (PI, fmpq(1))):
        low, high = ws.facts.range(angle / unit)
        if low is not None and high is not None:
            middle = int(((low.value + high.value) / (2 * half_turn)).floor())
            return (middle,) if high.value - low.value < half_turn * fmpq(11, 10) else ()
    return (0, -1) if ws.proof_depth <= 1 else ()


def _open_form_sign(factor: Atom) -> int:
    """The body's sign between the limits, which the maker of an open form has put in order."""
    body, x, low, high = factor.args
    facts = ws.facts
    for gap in (x - low, high - x):
        if not any(a.head in ("+oo", "-oo") for monomial in gap.terms for a, _ in monomial):
            facts = facts.assume(Guard(*reduced(gap, POS if factor.head == "integral" else NONNEG))) or facts
    with setting(facts=facts):
        signs = sign(body)
        if signs not in (NONNEG, NONPOS):
            return signs
        with setting(generic=x.mask, solving=0):
            if factor.head == "integral" and is_null(body):
                return signs & NONZERO
    (k,) = symbols_in(x.mask)
    early = (
        low + i for i in range(3) if factor.head == "sum" and (high == PLUS_INFINITY or surely(high - low - i, NONNEG))
    )
    return (
        signs & NONZERO
        if low != MINUS_INFINITY and any(surely(substitute(body, k, v), NONZERO) for v in early)
        else signs
    )


def _function_bounds(form: Form) -> list[Guard]:
    """What a function's range says of it, beyond its sign."""
    ((monomial, c),) = form.terms.items()
    if type(c) is Ratio or len(monomial) != 1:
        return []
    factor, exponent = monomial[0]
    if factor is EXP:
        return [Guard(form - 1, sign(exponent))]
    head, u = factor.head, factor.args[-1] if factor.args else ONE
    if head in ("sin", "cos") and exponent > 0:
        return [Guard(1 - form, NONNEG), Guard(1 + form, NONNEG)]
    if exponent != 1:
        return []
    if head in ("atan", "asin"):
        inside = POS if head == "atan" or surely(1 - u**2, POS) else NONNEG
        return [Guard(PI / 2 - form, inside), Guard(PI / 2 + form, inside)]
    if head == "erfc":
        return [Guard(2 - form, POS), Guard(1 - form, sign(u))]
    if head == "floor":
        return [Guard(u - form, NONNEG), Guard(form + 1 - u, POS)]
    if head == "lambertw":
        return [Guard(form + 1, NONPOS if factor.args[0] else NONNEG)]
    if head == "uppergamma" and surely(factor.args[0], POS):
        return [Guard(gamma(factor.args[0]) - form, sign(u) & NONNEG)]
    if head == "betainc" and surely(factor.args[1], POS):
        return [Guard(beta(*factor.args[:2]) - form, sign(1 - u) & NONNEG)]
    return []
