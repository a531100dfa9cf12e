"""Forms as sympy expressions, spelt as a textbook would.

Each way to spell a form is first sketched and measured, and only the shortest is built: sympy's
constructors cost more than all the rest.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any, NamedTuple

import sympy
from flint import fmpq

from symprob.calculus import cancellation, open_forms
from symprob.calculus.building import added, multiplied, raised, unevaluated
from symprob.calculus.cancellation import in_powers_of_both_ends, is_in_one_symbol, may_cancel_far
from symprob.calculus.decisions import NEG, NONNEG, POS, sign, surely, wholeness
from symprob.calculus.elementary import sqrt
from symprob.calculus.factoring import fully_factored, monomials
from symprob.calculus.form import (
    COMPLEX,
    EULER,
    ONE,
    PI,
    ZERO,
    Atom,
    E,
    Factors,
    Form,
    Monomial,
    applied,
    as_form,
    leads_with_minus,
    number,
    product,
)
from symprob.calculus.functions import factorial, gamma, zeta
from symprob.calculus.identities import replace_atoms, simplified
from symprob.calculus.numeric import Root, enclosure
from symprob.calculus.proofs import quick_proofs
from symprob.calculus.ratio import Ratio
from symprob.calculus.spelling import (
    Powers,
    as_chances,
    combine_factorials,
    combine_powers,
    combine_tangents,
    with_exponential_inside,
)
from symprob.calculus.structure import has_head, powers_in
from symprob.calculus.workspace import check_deadline, ws

MAX_TIDIED_TERMS = 60
MIN_POWER_TERMS, MAX_POWER_ATOMS = 5, 3
MAX_ORIENTED_SIZE = 400  # the sign of a longer sum costs more to find than it adds to its looks
_CONSTANTS = {
    "pi": sympy.pi,
    "euler": sympy.EulerGamma,
    "I": sympy.I,
    "+oo": sympy.oo,
    "-oo": -sympy.oo,
    "exp": sympy.E,
    "point": sympy.S.One,
}
# sympy would only spend time to find that it can do nothing with these, given a symbolic argument.
_NO_RULES = ("gamma", "factorial", "uppergamma", "lowergamma")
_SPECIAL: dict[Any, Callable[..., sympy.Expr]] = {
    "betainc": lambda a, b, u: sympy.betainc(a, b, 0, u),
    "erfinv": lambda u: (open_forms.erfinv if u.is_Rational and 1000 * (1 - abs(u)) < 1 else sympy.erfinv)(u),
    "floor": lambda u: sympy.floor(in_exact_logarithms(u)),
    "ceiling": lambda u: sympy.ceiling(in_exact_logarithms(u)),
    "lambertw": lambda branch, u: sympy.LambertW(u, branch),
    "integral": lambda body, x, low, high: open_forms.Integral(body, (x, low, high)),
    "sum": lambda body, k, low, high: open_forms.Sum(body, (k, low, high)),
}


class Sketch(NamedTuple):
    size: float
    build: Callable[[], sympy.Expr]


def write(form: Form, tidy: bool = True) -> sympy.Expr:
    """The form as a sympy expression in the meanings of its symbols. Untidied, it is quicker and term by term."""
    if (value := form.rational) is not None:
        return rational(value)
    with quick_proofs():  # signs only affect the spelling
        sketch = Writer(tidy).sketch(form)
    expr = sketch.build()
    if tidy and any(factor.is_Add for factor in sympy.Mul.make_args(expr)) and may_cancel_far(form):
        terms = expr if expr.is_Add else added(*map(write, form.summands()))
        return cancellation.Add._from_args(sympy.Add.make_args(terms), True)
    return expr


def in_exact_logarithms(expr: sympy.Expr) -> sympy.Expr:
    """With log(y)/log(2) as log(y, 2), which sympy finds to be whole at y = 8."""
    bases = {factor.args[0] for factor in expr.atoms(sympy.log) if factor.args[0].is_Integer}
    if len(bases) != 1 or not expr.has(1 / sympy.log(base := bases.pop())):
        return expr
    logs = [factor for factor in expr.atoms(sympy.log) if factor.free_symbols]
    marks = {factor: sympy.Dummy() for factor in logs}
    scaled = sympy.expand_mul(expr.xreplace({factor: mark * sympy.log(base) for factor, mark in marks.items()}))
    return scaled.xreplace({mark: sympy.log(factor.args[0], base, evaluate=False) for factor, mark in marks.items()})


def rational(value: fmpq) -> sympy.Rational:
    return sympy.Integer(int(value.p)) if value.q == 1 else sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def _number(value: fmpq) -> Sketch:
    return Sketch(
        (value < 0) + (value.q != 1) + 0.01 * (value.p.bit_length() + value.q.bit_length()), lambda: rational(value)
    )


def _call(function: Callable[..., sympy.Expr], parts: list[Sketch], cost: float = 1) -> Sketch:
    def build() -> sympy.Expr:
        args = [part.build() for part in parts]
        check_deadline()
        return function(*args)

    return Sketch(cost + sum(part.size for part in parts), build)


class Writer:
    def __init__(self, tidy: bool) -> None:
        self.tidy = tidy
        self.known: dict[str, Sketch] = {}

    def sketch(self, form: Form) -> Sketch:
        if (value := form.rational) is not None:
            return _number(value)
        if (found := self.known.get(form.key)) is None:
            check_deadline()
            self.known[form.key] = Sketch(inf, lambda: write(form, tidy=False))  # a respelling may lead back here
            found = self.known[form.key] = min(self._spellings(form), key=lambda sketch: sketch.size)
        return found

    def _spellings(self, form: Form) -> Iterator[Sketch]:
        if self.tidy and _length(form) > MIN_POWER_TERMS and (len(form.terms) > 1 or is_in_one_symbol(form)):
            powers = list(self._as_power(form))
            yield from powers
            if powers:
                return
        if not self.tidy or len(form.terms) > MAX_TIDIED_TERMS:
            yield self._termwise(form)
            return
        for variant in _variants(form):
            if len(variant.terms) > 1:
                yield self._termwise(variant)
                if (logarithms := self._one_logarithm(variant)) is not None:
                    yield logarithms
            yield self._factored(variant)
            if type(plain := variant.plain) is Ratio and plain.den is None and 1 < len(plain.num) < 12:
                yield self._expanded(variant)

    def _as_power(self, form: Form) -> Iterator[Sketch]:
        """A long sum that is a power multiplied out, or one less that. Its terms may cancel to hundreds of digits."""
        if len({factor for factor, _ in powers_in(form)}) > MAX_POWER_ATOMS:
            return
        for start, rest in ((ZERO, form), (ONE, form - 1)):
            constant, powers = fully_factored(rest)
            longest = max(map(_length, powers), default=0)
            if longest <= _length(form) // 3 and not _splits_a_power(list(powers.items())):
                whole = self._product(constant, list(powers.items()))
                yield _call(added, [self.sketch(start), whole]) if start else whole
                return

    def _termwise(self, form: Form) -> Sketch:
        parts = [
            self.sketch(part) if self.tidy and len(form.terms) > 1 else self._factored(part) for part in form.summands()
        ]
        return _call(added, parts, len(parts) - 1)

    def _expanded(self, form: Form) -> Sketch:
        terms = monomials(form)
        parts, minus = [self._factored(unit * weight) for unit, weight in terms], [weight < 0 for _, weight in terms]
        # One term's minus sign is the subtraction that joins it on.
        return _call(added, parts, len(parts) - 1 - 0.9 * sum(minus) + all(minus))

    def _one_logarithm(self, form: Form) -> Sketch | None:
        logs: dict[Monomial, Any] = {
            m: c for m, c in form.terms.items() if len(m) == 1 and m[0][0].head == "log" and m[0][1] == 1
        }
        if len(logs) < 2:
            return None
        unit = number(min(logs.values(), key=lambda c: (len(str(c)), str(c))))
        counts = [(number(c) / unit).integer for c in logs.values()]
        if not all(n is not None and abs(n) <= 4 for n in counts):
            return None
        inside = self.sketch(product(m[0][0].args[0] ** n for m, n in zip(logs, counts)))
        parts = [_call(lambda a, b: a * sympy.log(b), [self.sketch(unit), inside], 1 + (unit != 1))]
        rest = form - Form(logs)
        return _call(added, [*parts, self.sketch(rest)]) if rest else parts[0]

    def _factored(self, form: Form) -> Sketch:
        constant, factors = form.factored()
        plain = self._product(constant, [(base, as_form(e)) for base, e in factors])
        if _splits_a_power(factors):
            return plain._replace(size=inf)
        sums = [(base, e) for base, e in factors if len(base.terms) > 1 and isinstance(e, int)]
        if not self.tidy or not (len(sums) > 1 or any(len(base.terms) > 2 for base, _ in sums)):
            return plain
        constant, powers = fully_factored(form)
        if _splits_a_power(list(powers.items())):
            return plain
        return min(plain, self._product(constant, list(powers.items())), key=lambda sketch: sketch.size)

    def _product(self, constant: fmpq, powers: Powers) -> Sketch:
        if not constant:
            return _number(constant)
        if self.tidy:
            constant, powers = combine_factorials(*combine_tangents(constant, powers))
            constant, powers = self._oriented(constant, combine_powers(powers))
            constant, powers = as_chances(constant, powers)
            if (absorbed := with_exponential_inside(powers)) is not None:
                return min(self._times(constant, powers), self._times(constant, absorbed), key=lambda s: s.size)
        return self._times(constant, powers)

    def _times(self, constant: fmpq, powers: Powers) -> Sketch:
        parts = [self._power(base, exponent) for base, exponent in powers]
        if constant != 1 or not parts:
            parts.append(_number(constant))
        return (
            parts[0]
            if len(parts) == 1
            else _call(multiplied, parts, len(parts) - 1 - (abs(constant.p) == 1 != constant))
        )

    def _oriented(self, constant: fmpq, powers: Powers) -> tuple[fmpq, Powers]:
        """Write 1 - p rather than -(p - 1)."""
        unsure = None
        for i, (base, exponent) in enumerate(powers):
            if (n := exponent.integer) is not None and (len(base.terms) > 1 or len(getattr(base.plain, "num", ())) > 1):
                if n % 2 == 0 and len({w > 0 for _, w in monomials(base)}) == 1:
                    continue
                if terms := in_powers_of_both_ends(base):
                    signs = NEG if all(weight < 0 for weight, _ in terms) else POS
                else:
                    signs = sign(base) if len(base.key) <= MAX_ORIENTED_SIZE else POS
                if signs & NEG and not signs & POS:
                    powers[i], constant = (-base, exponent), -constant if n % 2 else constant
                elif signs & NEG and n % 2 and len({w > 0 for _, w in monomials(base)}) == 2:
                    unsure = i
        if constant < 0 and unsure is not None:
            powers[unsure], constant = (-powers[unsure][0], powers[unsure][1]), -constant
        return constant, powers

    def _power(self, base: Form, exponent: Form) -> Sketch:
        if base is E:
            has_rules = exponent == 1 or has_head(exponent, "log", *(["pi"] if exponent.mask & COMPLEX else []))
            return _call(sympy.exp if has_rules else partial(unevaluated, sympy.exp), [self.sketch(exponent)])
        inner = self._base(base)
        if exponent == 1:
            return inner
        value = exponent.rational
        size = self.sketch(exponent)
        return _call(raised, [inner, size], 1 if value is None else (abs(value) != 1) - size.size)

    def _base(self, base: Form) -> Sketch:
        if (factor := base.atom) is not None:
            return self._atom(factor)
        if base.rational is not None:
            return self.sketch(base)
        if (
            base.mask.bit_count() == 1
            and (index := base.mask.bit_length() - 1) in ws.meanings
            and base == ws.symbols[index]
        ):
            return Sketch(0, lambda: ws.meanings[index])
        if (known := self.known.get(key := "base " + base.key)) is None:
            known = self.known[key] = self._irreducible(base)
        return known

    def _irreducible(self, base: Form) -> Sketch:
        factors = base.factored()[1]
        if len(factors) > 1 or factors[0][1] != 1 or factors[0][0].atom is not None or len(monomials(base)) == 1:
            return self.sketch(base)
        if self.tidy and (terms := in_powers_of_both_ends(base)):
            return _call(added, [self._times(*term) for term in terms], len(terms) - 1)
        if len(base.terms) == 1:
            return self._expanded(base)
        variants = _variants(base) if self.tidy and len(base.terms) <= MAX_TIDIED_TERMS else [base]
        spellings = [self._termwise(v) if len(v.terms) > 1 else self._factored(v) for v in variants]
        return min(filter(None, [*spellings, self._one_logarithm(base) if self.tidy else None]), key=lambda s: s.size)

    def _atom(self, factor: Atom) -> Sketch:
        head = factor.head
        if isinstance(head, Root):
            return Sketch(
                1, lambda: sympy.CRootOf(sympy.Poly(head.coefficients[::-1], sympy.Symbol("x")), head.position)
            )
        if not factor.args:
            return Sketch(0, lambda: _CONSTANTS.get(head, head))
        function = _SPECIAL.get(head) or (getattr(sympy, head) if isinstance(head, str) else head)
        if (head in _NO_RULES and factor.args[-1].mask) or (head == "log" and _is_plain_logarithm(factor.args[0])):
            function = partial(unevaluated, function)
        return _call(function, [self.sketch(arg) for arg in factor.args])


def _length(form: Form) -> int:
    return len(getattr(form.plain, "num", form.terms))


def _is_plain_logarithm(u: Form) -> bool:
    return u.plain is not None and (bool(u.mask) or (u.integer or 0) > 1)


def _splits_a_power(factors: Factors) -> bool:
    """Whether 1 + r**(k - 1) has become (r + r**k)/r, which has no value at r = 0."""
    sums = (monomial for base, _ in factors if len(base.terms) > 1 for monomial in base.terms)
    raised = [(a.args[0], e) for monomial in sums for a, e in monomial if a.head == "base" and a.mask]
    return any(
        inner in (base, -base) and not (surely(n, NONNEG) and surely(e, NONNEG))
        for inner, e in raised
        if as_form(e).mask
        for base, n in factors
    )


def _is_far_tail(u: Form) -> bool:
    return not u.mask and ((ends := enclosure(u)) is None or ends[0] > 3)


def _harmonic(order: Form, u: Form) -> Form | None:
    if (n := order.integer) is None or not wholeness(u):
        return None
    if not n:
        return applied("harmonic", u - 1) - EULER
    return (applied("harmonic", u - 1, order + 1) - zeta(order + 1)) * factorial(n) * (-1) ** n


def _as_arcsine(u: Form) -> Form | None:
    sine = u / sqrt(1 + u**2) if u.plain is None and u.mask and (u**2).plain is not None else None
    return applied("asin", sine) if sine is not None and sine.plain is not None else None


# Other functions in which an atom can be written, where that is shorter.
_RESPELLINGS: list[tuple[str, Callable[..., Form | None]]] = [
    ("erfc", lambda u: None if _is_far_tail(u) else 1 - applied("erf", u)),
    ("erfc", lambda u: 2 - applied("erfc", -u) if u.mask else None),
    ("asin", lambda u: PI / 2 - applied("acos", u)),
    ("atan", _as_arcsine),
    ("polygamma", _harmonic),
    ("uppergamma", lambda s, u: gamma(s) - applied("lowergamma", s, u) if sign(s) == POS else None),
    ("floor", lambda u: -applied("ceiling", -u) if leads_with_minus(u) else None),
]


def _variants(form: Form) -> list[Form]:
    heads = {factor.head for monomial in form.terms for factor, _ in monomial}
    found = [form]
    if heads & {"gamma", "polygamma", "uppergamma", "sin", "cos"}:
        found.insert(0, simplified(form))
    for head, respell in _RESPELLINGS:
        if head in heads and (len(form.terms) > 1 or head in ("floor", "polygamma", "atan")):
            changed = replace_atoms(
                found[0],
                lambda a, n: v**n if a.head == head and n > 0 and (v := respell(*a.args)) is not None else None,
            )
            found.insert(len(found) if head != "floor" else 0, changed)
    return list(dict.fromkeys(found))
