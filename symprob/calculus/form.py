"""The normal form of expressions, and its arithmetic.

A Form is a sum of terms. A term is a rational function of the symbols times a monomial in atoms:
powers, one exponential, and special functions. Nothing here depends on what is known about signs.
Factoring is part of the arithmetic, since a negative or high power of a sum is kept as powers of its factors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cmp_to_key
from typing import Any, TypeAlias

from flint import fmpq, fmpz

from symprob.calculus.ratio import Coefficient, Ratio, factor_poly, from_poly, quotient, rational_content, terms_of
from symprob.calculus.workspace import RING_SIZES, RingFull, check_deadline, check_size, ws

Exponent: TypeAlias = Any  # an int if it is a whole number, and otherwise a Form
Monomial: TypeAlias = "tuple[tuple[Atom, Exponent], ...]"
Factors: TypeAlias = "list[tuple[Form, Exponent]]"
Operand = Any  # Form | int | fmpq

# A larger power of a polynomial is kept as an atom, not multiplied out.
MAX_EXPANDED_POWER = 120
_COEFFICIENTS = (int, fmpq, fmpz, Ratio)
MAX_TERMS = 200_000
MAX_BITS = 30_000_000


class Singular(ArithmeticError):
    """A division by zero, or a function taken at a pole."""


class Atom:
    """An indivisible factor, interned so that equal atoms are one object.

    The head "base" is a Form that is raised to a power; "exp" carries its argument as its exponent;
    any other head is a function of its arguments, or a constant, and takes only integer exponents.
    """

    __slots__ = ("args", "head", "index", "mask")

    def __init__(self, head: Any, args: tuple[Form, ...], index: int, mask: int) -> None:
        self.head, self.args, self.index, self.mask = head, args, index, mask

    def __repr__(self) -> str:
        return f"{self.head}({', '.join(map(repr, self.args))})" if self.args else str(self.head)


def atom(head: Any, *args: Form, bound: int = 0) -> Atom:
    key = (head, *args)
    if (found := ws.atoms.get(key)) is None:
        mask = 0
        for arg in args:
            mask |= arg.mask
        found = ws.atoms[key] = Atom(head, args, len(ws.atoms), mask & ~bound)
    return found


EXP, IMAGINARY, PI_ATOM, EULER_ATOM = (Atom(head, (), -1 - i, 0) for i, head in enumerate(("exp", "I", "pi", "euler")))
COMPLEX = IMAGINARY.mask = 1 << RING_SIZES[-1]  # set in the mask of any form that holds the imaginary unit


class Form:
    __slots__ = ("_factored", "_key", "_mask", "terms")

    def __init__(self, terms: dict[Monomial, Coefficient]) -> None:
        self.terms = terms
        self._key: str | None = None
        self._mask = -1
        self._factored: tuple[fmpq, Factors] | None = None

    @property
    def key(self) -> str:
        if self._key is None:
            if len(self.terms) == 1:
                ((monomial, c),) = self.terms.items()
                self._key = f"{c}{_monomial_key(monomial)}" if monomial else str(c)
            else:
                self._key = "+".join(sorted([f"{c}{_monomial_key(m)}" for m, c in self.terms.items()]))
        return self._key

    @property
    def mask(self) -> int:
        """The free symbols, a bit for each."""
        if self._mask < 0:
            mask = 0
            for monomial, coefficient in self.terms.items():
                if type(coefficient) is Ratio:
                    mask |= coefficient.mask
                for factor, exponent in monomial:
                    mask |= factor.mask if isinstance(exponent, int) else factor.mask | exponent.mask
            self._mask = mask
        return self._mask

    def has(self, x: Symbol) -> bool:
        return bool(self.mask & x.bit)

    @property
    def plain(self) -> Coefficient:
        """The rational function that this is, if it has no atoms."""
        if len(self.terms) == 1:
            return self.terms.get(())
        return None if self.terms else _NOTHING

    @property
    def rational(self) -> Coefficient:
        """The fmpq that this is, or None."""
        value = self.plain
        return None if type(value) is Ratio else value

    @property
    def integer(self) -> Any:
        """The int that this is, or None."""
        value = self.rational
        return int(value.p) if value is not None and value.q == 1 else None

    @property
    def atom(self) -> Any:
        """The Atom that this is, or None."""
        if len(self.terms) == 1:
            ((monomial, coefficient),) = self.terms.items()
            if len(monomial) == 1 and monomial[0][1] == 1 and type(coefficient) is not Ratio and coefficient == 1:
                return monomial[0][0]
        return None

    def constant_part(self) -> fmpq:
        part = self.terms.get((), _NOTHING)
        return part.constant_part() if type(part) is Ratio else part

    def summands(self) -> list[Form]:
        return [self] if len(self.terms) == 1 else [Form({m: c}) for m, c in self.terms.items()]

    def __hash__(self) -> int:
        return hash(self._key or self.key)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Form):
            return self is other or self.terms == other.terms
        value = self.rational
        return value is not None and bool(value == other)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __repr__(self) -> str:
        terms = ("*".join([str(c), *(f"{a}^[{e}]" for a, e in m)]) for m, c in self.terms.items())
        return " + ".join(terms) or "0"

    def __neg__(self) -> Form:
        return Form({monomial: -coefficient for monomial, coefficient in self.terms.items()})

    def __add__(self, other: Operand) -> Form:
        if not isinstance(other, Form):
            if not isinstance(other, _COEFFICIENTS):
                return NotImplemented
            other = number(other)
        if not other.terms:
            return self
        terms = dict(self.terms)
        _accumulate(terms, other.terms.items())
        return Form(terms)

    __radd__ = __add__

    def __sub__(self, other: Operand) -> Form:
        return self + -other

    def __rsub__(self, other: Operand) -> Form:
        return -self + other

    def scaled(self, factor: Coefficient) -> Form:
        return Form({m: c * factor for m, c in self.terms.items()}) if factor else ZERO

    def __mul__(self, other: Operand) -> Form:
        if not isinstance(other, Form):
            return self.scaled(other) if isinstance(other, _COEFFICIENTS) else NotImplemented
        if self is ONE or other is ONE:
            return other if self is ONE else self
        terms: dict[Monomial, Coefficient] = {}
        if (work := len(self.terms) * len(other.terms)) > 50:
            check_size(work, MAX_TERMS, "terms in one expression")
        for ours, a in self.terms.items():
            if work > 50:
                check_deadline()
            for theirs, b in other.terms.items():
                if not (ours and theirs):
                    _accumulate(terms, ((ours or theirs, a * b),))
                    continue
                powers = dict(ours)
                for factor, exponent in theirs:
                    powers[factor] = powers[factor] + exponent if factor in powers else exponent
                if len(powers) == len(ours) + len(theirs):
                    _accumulate(terms, ((_sorted(powers.items()), a * b),))
                else:
                    _accumulate(terms, term(a * b, powers.items()).terms.items())
        return Form(terms)

    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Form:
        return self * as_form(other) ** -1

    def __rtruediv__(self, other: Operand) -> Form:
        return self**-1 * other

    def __pow__(self, n: int) -> Form:
        if n in (0, 1):
            return self if n else ONE
        if not self.terms:
            if n < 0:
                raise Singular("division by zero")
            return self
        if len(self.terms) == 1 and (abs(n) <= MAX_EXPANDED_POWER or not self.mask):
            ((monomial, coefficient),) = self.terms.items()
            return term(_raised(coefficient, n), [(factor, exponent * n) for factor, exponent in monomial])
        if 0 < n <= MAX_EXPANDED_POWER:
            half = self ** (n // 2)
            return half * half * self if n % 2 else half * half
        constant, factors = self.factored()
        return number(constant) ** n * product(raw_power(base, exponent * n) for base, exponent in factors)

    def factored(self) -> tuple[fmpq, Factors]:
        """A constant, and distinct bases with their exponents. The constant is 0 if the terms cancel."""
        if self._factored is None:
            self._factored = _factor_term(self) if len(self.terms) <= 1 else _known_factors(self, _factor_sum)
        return self._factored


class Symbol(Form):
    __slots__ = ("bit", "index", "is_integer")

    def __init__(self, index: int, is_integer: bool) -> None:
        super().__init__({(): Ratio(ws.generators[index])})
        self.index, self.bit, self.is_integer = index, 1 << index, is_integer
        self._mask = self.bit


def new_symbol(meaning: Any, is_integer: bool = False) -> Symbol:
    if ws.spare[is_integer]:
        symbol = ws.spare[is_integer].pop()
    elif len(ws.symbols) == len(ws.generators):
        raise RingFull
    else:
        ws.symbols.append(symbol := Symbol(len(ws.symbols), is_integer))
        ws.integers |= symbol.bit if is_integer else 0
    ws.meanings[symbol.index] = meaning
    return symbol


def release(symbol: Symbol) -> None:
    """Let a symbol that nothing mentions any more be used again."""
    ws.spare[symbol.is_integer].append(symbol)


def symbols_in(mask: int) -> list[Symbol]:
    return [symbol for symbol in ws.symbols if symbol.bit & mask]


def number(value: Coefficient) -> Form:
    return Form({(): fmpq(value) if isinstance(value, (int, fmpz)) else value}) if value else ZERO


def as_form(value: Operand) -> Form:
    return value if isinstance(value, Form) else number(value)


def of_atom(factor: Atom) -> Form:
    return Form({((factor, 1),): _UNIT})


_NOTHING, _UNIT = fmpq(0), fmpq(1)
ZERO, ONE, HALF = Form({}), Form({(): _UNIT}), Form({(): fmpq(1, 2)})
E, I, PI, EULER = map(of_atom, (EXP, IMAGINARY, PI_ATOM, EULER_ATOM))


def marker(name: str, index: int) -> Form:
    """A constant that arithmetic carries along, and that only its maker gives a meaning."""
    return of_atom(Atom(name, (), -10 - index, 0))


# Two unrelated atoms, so that they never cancel.
PLUS_INFINITY, MINUS_INFINITY = marker("+oo", 0), marker("-oo", 1)


def total(forms: Iterable[Form]) -> Form:
    terms: dict[Monomial, Coefficient] = {}
    for form in forms:
        check_deadline()
        _accumulate(terms, form.terms.items())
    return Form(terms)


def product(forms: Iterable[Form]) -> Form:
    result = ONE
    for form in forms:
        result = result * form
    return result


def raw_power(base: Form, exponent: Exponent) -> Form:
    """base**exponent for a base that `factored` gave, which is not negative unless the exponent is whole."""
    if isinstance(exponent, Form) and (whole := exponent.integer) is not None:
        exponent = whole
    if (factor := base.atom) is not None and (factor is EXP or isinstance(exponent, int)):
        return term(_UNIT, [(factor, exponent)])
    return term(_UNIT, [(atom("base", base), exponent)])


def term(coefficient: Coefficient, powers: Iterable[tuple[Atom, Exponent]]) -> Form:
    """One term in normal form: the whole part of a base's exponent is multiplied out."""
    kept: list[tuple[Atom, Exponent]] = []
    extra = []
    for factor, exponent in powers:
        if isinstance(exponent, Form) and (value := exponent.integer) is not None:
            exponent = value
        if factor is IMAGINARY and isinstance(exponent, int):
            coefficient, exponent = (-coefficient if exponent % 4 > 1 else coefficient), exponent % 2
        elif factor.head == "base":
            base = factor.args[0]
            if isinstance(exponent, Form) and base.rational == -1:
                exponent = _modulo_two(exponent)
            if whole := _multiplied_out(base, exponent):
                exponent = exponent - whole
                if (plain := base.plain) is not None:
                    coefficient = coefficient * _raised(plain, whole)
                else:
                    extra.append(base**whole)
        if exponent:
            kept.append((factor, exponent))
    result = Form({_sorted(kept): coefficient})
    return result * product(extra) if extra else result


def _multiplied_out(base: Form, exponent: Exponent) -> int:
    whole = exponent if isinstance(exponent, int) else int(exponent.constant_part().floor())
    if len(base.terms) > 1:
        return whole if 0 < whole <= MAX_EXPANDED_POWER and (isinstance(exponent, int) or whole < 4) else 0
    return whole if abs(whole) <= MAX_EXPANDED_POWER or not base.mask else 0


def _modulo_two(exponent: Form) -> Form:
    plain = exponent.plain
    if type(plain) is not Ratio or plain.den is not None or plain.mask & ~ws.integers:
        return exponent
    reduced = {powers: c - 2 * (c / 2).floor() for powers, c in terms_of(plain.num)}
    return number(from_poly(ws.ring.from_dict(reduced)))


def _raised(coefficient: Coefficient, n: int) -> Coefficient:
    if abs(n) > MAX_EXPANDED_POWER and type(coefficient) is not Ratio:
        bits = max(coefficient.p.bit_length(), coefficient.q.bit_length()) - 1
        check_size(abs(n) * bits, MAX_BITS, "bits in one number")
        if not bits:
            n %= 2
    return coefficient**n


def _sorted(powers: Iterable[tuple[Atom, Exponent]]) -> Monomial:
    return tuple(sorted(powers, key=lambda pair: pair[0].index))


def _monomial_key(monomial: Monomial) -> str:
    return "".join([f"[{a.index}^{e if isinstance(e, int) else e.key}]" for a, e in monomial])


def _accumulate(terms: dict[Monomial, Coefficient], more: Iterable[tuple[Monomial, Coefficient]]) -> None:
    for monomial, coefficient in more:
        if (present := terms.get(monomial)) is None:
            terms[monomial] = coefficient
        elif combined := present + coefficient:
            terms[monomial] = combined
        else:
            del terms[monomial]


def _merged(pairs: Iterable[tuple[Form, Exponent]]) -> Factors:
    exponents: dict[Form, Exponent] = {}
    for base, exponent in pairs:
        check_deadline()
        exponents[base] = exponents[base] + exponent if base in exponents else exponent
    return [(b, e.integer if isinstance(e, Form) and e.integer is not None else e) for b, e in exponents.items() if e]


def _known_factors(form: Form, factor: Callable[[Form], tuple[fmpq, Factors]]) -> tuple[fmpq, Factors]:
    cache = ws.cache("factors")
    return cache.get(form.key) or cache.setdefault(form.key, factor(form))


def _factor_ratio(form: Form) -> tuple[fmpq, Factors]:
    ratio = form.plain
    if ratio.den is not None:
        (top, above), (bottom, below) = (number(from_poly(poly)).factored() for poly in (ratio.num, ratio.den))
        return top / bottom, above + [(base, -n) for base, n in below]
    constant, factors = factor_poly(ratio.num)
    if constant == 1 and len(factors) == 1 and factors[0][1] == 1:
        return constant, [(form, 1)]
    # One object for each factor, so that what is found out about it is found once.
    bases = [Form({(): Ratio(poly)}) for poly, _ in factors]
    bases = [_known_factors(base, lambda base: (_UNIT, [(base, 1)]))[1][0][0] for base in bases]
    return constant, [(base, n) for base, (_, n) in zip(bases, factors)]


def _factor_term(form: Form) -> tuple[fmpq, Factors]:
    if not form.terms:
        return _NOTHING, []
    ((monomial, constant),) = form.terms.items()
    pairs: Factors = []
    if type(constant) is Ratio:
        constant, pairs = _known_factors(Form({(): constant}) if monomial else form, _factor_ratio)
    if not monomial:
        return constant, pairs
    pairs = list(pairs)
    for factor, exponent in monomial:
        base = factor.args[0] if factor.head == "base" else E if factor is EXP else of_atom(factor)
        pairs.append((base, exponent))
    for base in [b for b, e in pairs if isinstance(e, Form) and b.mask]:
        # The base of a root may be the negative of another factor.
        for i, (other, n) in enumerate(pairs):
            if isinstance(n, int) and other.mask == base.mask and other == -base:
                pairs[i], constant = (base, n), -constant if n % 2 else constant
    return constant, _merged(pairs)


def _factor_sum(form: Form) -> tuple[fmpq, Factors]:
    outside: Factors = []
    for _ in range(12):
        if len(form.terms) <= 1 or not (common := _common_powers(form)):
            break
        check_deadline()
        outside += [pair for factor, e in common.items() for pair in Form({((factor, e),): _UNIT}).factored()[1]]
        form = total(
            term(c, [(a, powers.get(a, 0) - common.get(a, 0)) for a in powers | common])
            for powers, c in ((dict(m), c) for m, c in form.terms.items())
        )
    if len(form.terms) > 1:
        content = _content(form)
        outside.append((form.scaled(content**-1), 1))
        form = number(content)
    constant, factors = form.factored()
    return constant, _merged(factors + outside)


def _common_powers(form: Form) -> dict[Atom, Exponent]:
    """What to take out of a sum so that no atom is common to its terms or divides one of them."""
    exponents: dict[Atom, list[Exponent]] = {}
    for monomial in form.terms:
        for factor, exponent in monomial:
            exponents.setdefault(factor, []).append(exponent)
    common: dict[Atom, Exponent] = {}
    for factor, found in exponents.items():
        check_deadline()
        everywhere = len(found) == len(form.terms)
        if factor is EXP:
            if all(type(c) is not Ratio for c in form.terms.values()) and all(
                isinstance(e, Form) and e.mask & ~COMPLEX == e.mask > 0 for e in found
            ):
                # 1 + exp(x) and 1 + exp(-x) must have one spelling, so the greatest exponent is taken out.
                greatest = max(found if everywhere else [*found, ZERO], key=cmp_to_key(_compare))
                common.update({factor: greatest} if greatest else {})
            elif everywhere:
                common[factor] = min(map(as_form, found), key=lambda e: (len(e.key), e.key))
            continue
        if all(isinstance(e, int) for e in found):
            least = min(found)
            if everywhere or least < 0:
                common[factor] = least
        elif everywhere and all((as_form(e) - found[0]).rational is not None for e in found):
            common[factor] = min(found, key=lambda e: as_form(e).constant_part())
        elif (lowest := min(int(as_form(e).constant_part().floor()) for e in found)) < 0:
            common[factor] = lowest
    return common


def _leading_sign(form: Form) -> int:
    """The sign of one coefficient, chosen so that this orders forms."""
    if not form:
        return 0
    c = form.terms[min(form.terms, key=lambda m: (not Form({m: form.terms[m]}).mask, _monomial_key(m)))]
    return 1 if (c.num.leading_coefficient() if type(c) is Ratio else c) > 0 else -1


def _compare(a: Form, b: Form) -> int:
    return _leading_sign(a - b)


def leads_with_minus(form: Form) -> bool:
    """True for exactly one of f and -f, which gives odd and even functions one spelling."""
    return _leading_sign(form) < 0


def _content(form: Form) -> Coefficient:
    """The rational function whose removal leaves coprime integer polynomials, the first one leading with a plus."""
    coefficients = [form.terms[m] for m in sorted(form.terms, key=_monomial_key)]
    content = _UNIT
    if any(type(c) is Ratio for c in coefficients):
        above, below = ws.ring.constant(0), ws.ring.constant(1)
        for c in coefficients:
            above = above.gcd(c.num) if type(c) is Ratio else ws.ring.constant(1)
            if type(c) is Ratio and c.den is not None:
                below = below * (c.den / below.gcd(c.den))
        content = quotient(above, below)
        coefficients = [c * content**-1 for c in coefficients]
    numbers = [n for c in coefficients for n in (c.num.coeffs() if type(c) is Ratio else [c])]
    return content * rational_content(numbers)


def applied(head: str, *args: Operand) -> Form:
    """The function of these arguments as it stands, with none of its rules tried."""
    return of_atom(atom(head, *map(as_form, args)))
