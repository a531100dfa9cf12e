"""Sums over a range of integers."""

from contextlib import suppress
from dataclasses import replace

from symprob.calculus.cases import supposing
from symprob.calculus.complexes import as_exponentials, real_part, require_nonzero, vanishes
from symprob.calculus.decisions import NIL, NONNEG, POS, Guard, Split, decide, holds, wholeness
from symprob.calculus.elementary import NotReal, log, power, sqrt
from symprob.calculus.form import COMPLEX, MAX_EXPANDED_POWER, ONE, ZERO, Form, Singular, Symbol, of_atom, total
from symprob.calculus.functions import atan, factorial, gamma, polygamma, polygamma_step, polylog, zeta
from symprob.calculus.hypergeometric import (
    MAX_HEAD,
    Hypergeometric,
    hypergeometric,
    numeric_sum,
    require_inside_unit_disc,
    series_sum,
)
from symprob.calculus.identities import outer_atoms, replace_atoms
from symprob.calculus.kernel import Kernel, partial_fractions, view
from symprob.calculus.limits import End, divergence, infinity, is_infinite, limit
from symprob.calculus.structure import as_polynomial, coefficients
from symprob.calculus.transform import NoClosedForm, break_forms, polynomial_of, refreshed, substitute
from symprob.calculus.workspace import attempt, check_size, record

ALWAYS_LISTED = 12
MAX_LISTED = 100_000


def summation(body: Form, k: Symbol, low: Form | None, high: Form | None) -> Form:
    """The sum from low to high, where None is infinite. A Split that mentions k asks for the range to be cut."""
    if low is None:
        if high is None:
            return _add(summation(body, k, ZERO, None), summation(body, k, None, -ONE))
        try:
            return summation(substitute(body, k, -k), k, -high, None)
        except Split as split:
            split.alternatives = tuple(Guard(substitute(g.form, k, -k), g.mask) for g in split.alternatives)
            raise
    count = None if high is None else (high - low + 1).integer
    if count is not None and count <= ALWAYS_LISTED and (count == 1 or not as_polynomial(body, k)):
        return _listed(body, k, low, count)
    with supposing((k - low, NONNEG), *([] if high is None else [(high - k, NONNEG)])):
        try:
            with attempt():
                for base in break_forms(body, k) if count is None else ():
                    if not base.mask & COMPLEX and as_polynomial(base, k):
                        decide(base)
                return _closed(refreshed(body, k.bit), k, low, high, count)
        except (NoClosedForm, Singular, NotReal):
            if count is None:
                if (rest := _without_zero_terms(body, k)) != body:
                    return summation(rest, k, low, high) if rest else ZERO
                if high is None and not body.mask & COMPLEX and (value := _divergent_value(body, k)):
                    return value
                raise NoClosedForm from None
    return _listed(body, k, low, count)


def _without_zero_terms(body: Form, k: Symbol) -> Form:
    """1/gamma(k - r + 1) is zero up to k = r, so the range is cut there."""

    def is_pole(u: Form) -> bool:
        return bool(coefficients(u, k, 1) and wholeness(u)) and not holds(u, POS)

    return replace_atoms(body, lambda a, n: ZERO if a.head == "gamma" and n < 0 and is_pole(a.args[0]) else None)


def _divergent_value(body: Form, k: Symbol) -> Form:
    """The infinities that an infinite sum runs to. The even and odd terms of an alternating one go separately."""
    sides = [decide(base) for part in body.summands() for base, _ in view(part, k).growths if not base.has(k)]
    halves = [substitute(body, k, 2 * k + r) for r in (0, 1)] if -1 in sides else [body]
    return total(infinity(divergence(half, k, End(None, 1))) for half in halves)


def _add(a: Form, b: Form) -> Form:
    return total(part for part in (a, b) if is_infinite(part)) or a + b


def _listed(body: Form, k: Symbol, low: Form, count: int) -> Form:
    check_size(count, MAX_LISTED, "terms in a sum")
    terms = [substitute(body, k, low + i) for i in range(count)]
    record("listed", terms=terms)
    return total(terms)


def _closed(body: Form, k: Symbol, low: Form, high: Form | None, count: int | None) -> Form:
    if (expanded := as_exponentials(body, k)) != body:
        value = _closed(expanded, k, low, high, count)
        return value if body.mask & COMPLEX else real_part(value)
    primitive, body = _telescoped(body, k)
    values = []
    waiting = [view(part, k) for part in body.summands()] if body else []
    while waiting:
        kernel = waiting.pop()
        if high is None and kernel.growths and not kernel.functions and not (z := kernel.ratio()).mask & COMPLEX:
            decide(z - 1)  # the side decides convergence, so it is asked before whether they are equal
        if count is not None and (kernel.functions or kernel.powers):
            values.append(_long_sum(hypergeometric(kernel), low, count))
        elif any(factor.head != "gamma" for factor in kernel.functions):
            more, rest = _by_parts(kernel)
            primitive += more
            waiting += [view(part, k) for part in rest.summands() if part]
        elif kernel.functions:
            values.append(series_sum(hypergeometric(kernel), low, high))
        else:
            poles = kernel.poles()
            for simple in partial_fractions(kernel) if poles and len(poles) == len(kernel.powers) else [kernel]:
                try:
                    primitive += _antidifference(simple)
                except NoClosedForm:
                    values.append(_polylogarithm(simple, low, high))
    finish = limit(primitive, k, End(None, 1)) if high is None else substitute(primitive, k, high + 1)
    return finish if is_infinite(finish) else finish - substitute(primitive, k, low) + total(values)


def _long_sum(series: Hypergeometric, low: Form, count: int) -> Form:
    """With symbols in it, a sum of moderate length is left to be listed, which gives a plain polynomial."""
    try:
        return numeric_sum(series, low, count)
    except NoClosedForm:
        if count <= MAX_EXPANDED_POWER:
            raise
    return series_sum(series, low, low + count - 1)


def _telescoped(body: Form, k: Symbol) -> tuple[Form, Form]:
    """Shift each term f(k + 1) down onto a term f(k): the antidifference that this gives, and what is left."""
    primitive = ZERO
    for _ in range(len(body.terms) if 1 < len(body.terms) < 12 else 0):
        for part in body.summands():
            if outer_atoms(part, "gamma") or not any(
                a.mask & k.bit or a.head == "exp" for a, _ in next(iter(part.terms))
            ):
                continue
            with suppress(Singular, NotReal):
                earlier = substitute(part, k, k - 1)
                if (
                    len(earlier.terms) == 1
                    and (monomial := next(iter(earlier.terms))) in body.terms
                    and monomial not in part.terms
                ):
                    if (
                        view(earlier, k).functions
                        or view(earlier, k).powers
                        or not coefficients(view(part, k).exponent, k, 1)
                    ):
                        primitive, body = primitive + earlier, body - part + earlier
                        break
        else:
            break
    return primitive, body


def _antidifference(kernel: Kernel) -> Form:
    """F with F(k + 1) - F(k) = the term, for a polynomial times a geometric term, or a power of a line."""
    k, z = kernel.x, kernel.ratio()
    flat = vanishes(z - 1)
    if not kernel.powers:
        record("kernel", name="polynomial sum" if flat else "geometric series")
        rest, found = kernel.polynomial, ZERO
        for n in range(max(polynomial_of(rest, k)), -1, -1):
            weight = polynomial_of(rest, k).get(n, ZERO) / (n + 1 if flat else z - 1)
            found += weight * k ** (n + flat)
            rest -= weight * ((ONE if flat else z) * (k + 1) ** (n + flat) - k ** (n + flat))
        return kernel.constant * found * (ONE if flat else kernel.exponential)
    ((base, exponent), *others) = kernel.powers.items()
    n, line = exponent.integer, coefficients(base, k, 1)
    if others or n is None or n > 0 or not line or not (flat or z == -1):
        raise NoClosedForm
    place, order = k + line[0] / line[1], -n - 1
    weight = kernel.constant * kernel.polynomial * line[1] ** n * (-1) ** order / factorial(order)
    if not flat:
        halves = polygamma(order, place / 2) - polygamma(order, (place + 1) / 2)
        return weight * kernel.exponential * halves / 2 ** (order + 1)
    return weight * (polygamma(order, place) if decide(place) > 0 else polygamma(order, 1 - place) * (-1) ** order)


def _polylogarithm(kernel: Kernel, low: Form, high: Form | None) -> Form:
    """The infinite sum of a power of a line times a geometric term."""
    k, z = kernel.x, kernel.ratio()
    ((base, exponent), *others) = kernel.powers.items()
    line = coefficients(base, k, 1)
    if others or not line or high is not None or not holds(line[1], POS):
        raise NoClosedForm
    offset = line[0] / line[1]
    start = (low + offset).rational
    if start is None or start.q > 2 or not 0 < start <= MAX_HEAD:
        return series_sum(hypergeometric(kernel), low, high)
    flat, parts = vanishes(z - 1), []
    if not flat:
        require_inside_unit_disc(z)
    for n, c in kernel.in_powers_of(k + offset).items():
        s = -exponent - n
        if flat and not holds(s - 1, POS):
            raise NoClosedForm
        if start.q == 1:
            whole = zeta(s) if flat else polylog(s, z) / require_nonzero(z)
        elif flat:
            whole = (power(2, s) - 1) * zeta(s)
        elif z.mask & COMPLEX or holds(z, NIL):
            raise NoClosedForm
        elif decide(z) > 0:
            whole = power(2, s - 1) * (polylog(s, sqrt(z)) - polylog(s, -sqrt(z))) / sqrt(z)
        elif s == 1:
            whole = 2 * atan(sqrt(-z)) / sqrt(-z)
        else:
            raise NoClosedForm
        skipped = int(start.ceil()) - 1
        head = total(z**i * power(start - skipped + i, -s) for i in range(skipped))
        parts.append(c * (whole - head) / z**skipped)
    return kernel.constant * power(line[1], exponent) * substitute(kernel.exponential, k, low) * total(parts)


def _by_parts(kernel: Kernel) -> tuple[Form, Form]:
    """For the logarithm of a line, or a polynomial times a polygamma function: an antidifference, and the rest."""
    k = kernel.x
    ((factor, n), *others) = kernel.functions.items()
    line = coefficients(factor.args[-1], k, 1)
    if others or n != 1 or not line or kernel.powers:
        raise NoClosedForm
    if factor.head == "log" and not kernel.growths and not kernel.polynomial.has(k) and holds(line[1], POS):
        return kernel.constant * (log(gamma(k + line[0] / line[1])) + k * log(line[1])), ZERO
    if factor.head != "polygamma" or line[1] != 1 or (order := factor.args[0].integer) is None:
        raise NoClosedForm
    outer = _antidifference(replace(kernel, functions={}))
    step = polygamma_step(order, factor.args[1])
    return outer * of_atom(factor), -substitute(outer, k, k + 1) * step
