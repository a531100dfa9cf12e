"""Regrouping the factors of a product for print: binomial coefficients, shared exponents, tangents."""

import math
from itertools import combinations

from flint import fmpq

from symprob.calculus.decisions import wholeness
from symprob.calculus.elementary import exp
from symprob.calculus.factoring import monomials
from symprob.calculus.form import COMPLEX, ZERO, E, Form, applied, number, symbols_in
from symprob.calculus.functions import factorial
from symprob.calculus.structure import function_of, has_head
from symprob.calculus.workspace import ws

Powers = list[tuple[Form, Form]]


def combine_tangents(constant: fmpq, powers: Powers) -> tuple[fmpq, Powers]:
    exponents = dict(powers)
    for base, exponent in powers:
        if (u := function_of(base, "sin")) is not None and exponents.get(cosine := applied("cos", u)) == -exponent:
            del exponents[base], exponents[cosine]
            exponents[applied("tan", u)] = exponent
    return constant, list(exponents.items())


def combine_factorials(constant: fmpq, powers: Powers) -> tuple[fmpq, Powers]:
    gammas = {u: e.integer for base, e in powers if (u := function_of(base, "gamma")) is not None and e.integer}
    if not gammas:
        return constant, powers
    others = {base: e for base, e in powers if function_of(base, "gamma") not in gammas}
    counts: dict[Form, int] = {}
    for u, n in gammas.items():
        for _ in range(abs(n)):
            constant, moved = _absorb_lines(constant, others, u, 1 if n > 0 else -1)
            counts[moved] = counts.get(moved, 0) + (1 if n > 0 else -1)
    below = [u for u, n in counts.items() if wholeness(u) for _ in range(-n)]
    for u, v in combinations(below, 2):
        top = u + v - 1
        if counts[u] < -(u == v) and counts[v] < 0 and (counts.get(top, 0) > 0 or (top.integer or 0) > 0):
            if top.integer is None:
                counts[top] -= 1
            else:
                constant /= factorial(top - 1).rational
            counts[u] += 1
            counts[v] += 1
            binomial = applied("binomial", top - 1, min(u, v, key=lambda f: ("-" in f.key, len(f.key))) - 1)
            others[binomial] = others.get(binomial, ZERO) + 1
    for u, n in counts.items():
        whole = wholeness(u) and u.constant_part() >= 1
        base = applied("factorial", u - 1) if whole else applied("gamma", u)
        others[base] = others.get(base, ZERO) + n
    return constant, [(base, exponent) for base, exponent in others.items() if exponent]


def _absorb_lines(constant: fmpq, others: dict[Form, Form], u: Form, side: int) -> tuple[fmpq, Form]:
    """Take u*gamma(u) as gamma(u + 1), and gamma(u)/(u - 1) as gamma(u - 1), for as long as they last."""
    for step in (1, -1):
        while True:
            scale, factors = (u if step > 0 else u - 1).factored()
            if (
                len(factors) != 1
                or factors[0][1] != 1
                or (others.get(factors[0][0], ZERO).integer or 0) * side * step <= 0
            ):
                break
            others[factors[0][0]] -= side * step
            constant, u = constant / scale ** (side * step), u + step
    return constant, u


def as_chances(constant: fmpq, powers: Powers) -> tuple[fmpq, Powers]:
    """Move numbers into exponents: (1/4)**k*(3/4)**(10 - k) for a binomial, and (3/4)**(k - 1)/4 for a geometric."""
    for i, (base, k) in enumerate(powers):
        if (odds := base.rational) is None or odds <= 0 or not k.mask:
            continue
        if odds > 1 and k.key.startswith("(-"):
            odds, k = 1 / odds, -k
        hit, miss = odds / (1 + odds), 1 / (1 + odds)
        n = round(math.log(int(constant.q)) / math.log(int(miss.q)))
        if n > 2 and abs(constant / miss**n) == 1:
            return constant / miss**n, [*powers[:i], (number(hit), k), (number(miss), n - k), *powers[i + 1 :]]
        if odds < 1 and constant * odds == 1 - odds != odds:
            return 1 - odds, [*powers[:i], (number(odds), k - 1), *powers[i + 1 :]]
    return constant, powers


def with_exponential_inside(powers: Powers) -> Powers | None:
    """(2 + exp(t))**n for (1 + 2*exp(-t))**n*exp(n*t), if the exponential leaves no fraction in the one sum."""
    outer = next((exponent for base, exponent in powers if base is E and exponent.mask), None)
    sums = [(base, e.integer) for base, e in powers if len(base.terms) > 1 and has_head(base, "exp")]
    if outer is None or len(sums) != 1 or (n := sums[0][1]) is None or n < 0:
        return None
    if any((weight / n).q != weight.q for _, weight in monomials(outer)):
        return None
    return [(base * exp(outer / n) if base is sums[0][0] else base, e) for base, e in powers if base is not E]


def _is_declared_positive(base: Form) -> bool:
    symbols = symbols_in(base.mask)
    return (
        len(symbols) == 1 and base == symbols[0] and bool(getattr(ws.meanings[symbols[0].index], "is_positive", False))
    )


def combine_powers(powers: Powers) -> Powers:
    """One power for bases that share a symbolic exponent: (5/6)**k, (lam*p)**k, (t/s)**c."""
    found: Powers = []
    for base, exponent in sorted(powers, key=lambda pair: pair[1].key.startswith(("(-", "-"))):
        is_root = base.mask and base.plain is not None and exponent.rational is not None and exponent.integer is None
        for i, (other, shared) in enumerate(found if (exponent.mask or is_root) and base is not E else ()):
            if is_root and shared == exponent and other.mask and other.plain is not None:
                found[i] = other * base, shared
                break
            ratio = None if other is E or not shared.mask or is_root else (exponent / shared).rational
            if ratio is None:
                continue
            numbers = base.rational, other.rational
            if None not in numbers and (min(numbers) > 0 or wholeness(shared / ratio.q)):
                found[i] = other ** int(ratio.q) * base ** int(ratio.p), shared / ratio.q
                break
            if (
                ratio == 1
                and (base.mask | other.mask) & COMPLEX
                and (wholeness(exponent) or _is_declared_positive(base) or _is_declared_positive(other))
            ):
                found[i] = other * base, shared
                break
            if (
                base.plain is not None
                and other.plain is not None
                and (ratio == 1 or (ratio == -1 and (base.rational is not None or _is_declared_positive(base))))
            ):
                found[i] = other * base ** int(ratio.p), shared
                break
        else:
            found.append((base, exponent))
    return found
