"""Expectations by structure first: linearity, independence and known moments, each under its own precondition."""

from collections.abc import Callable
from contextlib import suppress
from itertools import combinations
from math import comb

import sympy
from flint import fmpz

from symprob.calculus.cases import cases
from symprob.calculus.decisions import decide, settled
from symprob.calculus.elementary import power
from symprob.calculus.form import COMPLEX, ONE, PLUS_INFINITY, ZERO, Form, Symbol, as_form, product, total
from symprob.calculus.functions import factorial, rising
from symprob.calculus.identities import simplified
from symprob.calculus.limits import infinity, is_infinite
from symprob.calculus.regions import Term
from symprob.calculus.transform import polynomial_of
from symprob.calculus.workspace import attempt, check_deadline, record, ws
from symprob.engine.description import describe, short
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given, independent_groups
from symprob.engine.lowering import Lowering, supports_of
from symprob.engine.measure import remembered, takes_shortcuts
from symprob.engine.nodes import (
    EVENT_OPERATIONS,
    Node,
    combination,
    const,
    function,
    linear_parts,
    multiplied,
    rewritten,
    subnodes,
)
from symprob.engine.sample_laws import squares_in_totals, uniform_size
from symprob.engine.sources import NamedLaw, SampleInfo, Source, StatisticLaw, ancestry, formula_node
from symprob.engine.tails import has_all_moments
from symprob.errors import UndefinedError, UnsupportedError

MAX_POWER = 24
Powers = tuple[int, ...]


class Inapplicable(Exception):
    """The rule's precondition does not hold."""


def mean(given: Given, item: Node) -> Form:
    """E[item | conditions]: a finite form, or one of the two infinities."""
    if not item.variables:
        given.check_possible()
        return constant_value(item)
    return settled(remembered(("mean", item, given), lambda: _recorded_mean(given, item)))


def _recorded_mean(given: Given, item: Node) -> Form:
    record("mean", node=item, given=given)
    value = simplified(_mean(given, item))
    record("mean found", node=item, value=value)
    return value


def _mean(given: Given, item: Node) -> Form:
    if item.op == "affine":
        shift, scale = item.data
        try:
            inner = mean(given, item.args[0])
        except UndefinedError:
            if decide(scale):
                raise
            return mean(given, const(shift))
        record("linearity", node=item, parts=[(item.args[0], scale, inner)], shift=shift)
        return (
            shift + scale * inner
            if not is_infinite(inner)
            else infinity(decide(scale) * (1 if inner == PLUS_INFINITY else -1)) or shift
        )
    if item.op not in EVENT_OPERATIONS and takes_shortcuts():
        for rule in (_by_sample_moments, _by_linearity, _by_independence, _by_family_moments):
            with suppress(Inapplicable), attempt():
                return rule(given, item)
        if (posterior := given.absorbed_into(item)) is not None:
            return mean(Given((), given.frozen), posterior)
    return given.expectation(item)


def variance(given: Given, item: Node) -> Form:
    """Var(item | conditions), which is infinite if only the second moment is."""
    if takes_shortcuts():
        for rule in (_variance_of_sum, _variance_of_total):
            with suppress(Inapplicable), attempt():
                return rule(given, item)
    first = existing_mean(given, item, "variance")
    second = mean(given, item**2)
    value = second if is_infinite(second) else second - first**2
    record("variance", node=item, first=first, second=second, value=value)
    return value


def existing_mean(given: Given, item: Node, purpose: str) -> Form:
    value = mean(given, item)
    if is_infinite(value):
        raise UndefinedError(f"the {purpose} does not exist, since the mean of {short(describe(item))} is infinite.")
    return value


def _variance_of_sum(given: Given, item: Node) -> Form:
    parts = [(part, _finite(variance, given, part)) for part in _summands(given, item)]
    value = total(spread for _, spread in parts)
    record("variances add", node=item, parts=parts, value=value)
    return value


def _variance_of_total(given: Given, item: Node) -> Form:
    (part, scale), *others = linear_parts(item)[1].items() or [(item, ZERO)]
    law = part.data.law if part.op == "var" and not others else None
    if not isinstance(law, StatisticLaw) or law.kind != "total" or part.data.parents or given.related([item]):
        raise Inapplicable
    each = _finite(variance, given, law.argument)
    value = scale**2 * constant_value(law.sample.size) * each
    record(
        "variance of a total", node=item, sample=law.sample, summand=law.argument, scale=scale, each=each, value=value
    )
    return value


def _finite_mean(given: Given, item: Node) -> Form:
    return _finite(mean, given, item)


def _finite(quantity: Callable[[Given, Node], Form], given: Given, item: Node) -> Form:
    """A value that a rule may build on. Where it is not finite, only the whole expression can say what happens."""
    try:
        value = quantity(given, item)
    except (UndefinedError, UnsupportedError):
        raise Inapplicable from None
    if is_infinite(value):
        raise Inapplicable
    return value


def _by_linearity(given: Given, item: Node) -> Form:
    if item.op != "add" or len(item.variables) < (4 if given.related([item]) else 2):
        raise Inapplicable
    parts = [(part, c, _finite_mean(given, part)) for part, c in zip(item.args, item.data)]
    record("linearity", node=item, parts=parts, shift=ZERO)
    return total(c * value for _, c, value in parts)


def _independent_parts(given: Given, parts: list[Node]) -> list[list[Node]]:
    groups = independent_groups([*parts, *given.conditions], given.frozen)
    found = [[parts[i] for i in group if i < len(parts)] for group in groups if group[0] < len(parts)]
    if len(found) < 2:
        raise Inapplicable
    return found


def _summands(given: Given, item: Node) -> list[Node]:
    """A sum as independent summands."""
    shift, weights = linear_parts(item)
    groups = _independent_parts(given, list(weights))
    return [
        combination(((part, weights[part]) for part in group), ZERO if i else shift) for i, group in enumerate(groups)
    ]


def _by_independence(given: Given, item: Node) -> Form:
    if item.op == "mul":
        factors = [multiplied(group) for group in _independent_parts(given, list(item.args))]
    elif item.op == "fn" and item.data is sympy.exp:
        factors = [function(sympy.exp, part) for part in _summands(given, item.args[0])]
    elif item.op == "pow" and not item.args[0].variables:
        factors = [item.args[0] ** part for part in _summands(given, item.args[1])]
    elif (n := _whole_exponent(item)) is not None and item.args[0].op == "mul":
        factors = [multiplied(group) ** n for group in _independent_parts(given, list(item.args[0].args))]
    elif n is not None:
        return _power_of_sum(given, item, n)
    else:
        raise Inapplicable
    if item.op == "fn" and not any(c.mask & COMPLEX for c in linear_parts(item.args[0])[1].values()):
        values = [mean(given, factor) for factor in factors]  # all are positive, so one infinite mean is enough
    else:
        values = [_finite_mean(given, factor) for factor in factors]
    record("independence", node=item, parts=list(zip(factors, values)))
    return PLUS_INFINITY if any(map(is_infinite, values)) else product(values)


def _whole_exponent(item: Node) -> int | None:
    n = item.args[1].data.integer if item.op == "pow" and item.args[1].op == "const" else None
    return n if n is not None and 0 < n <= MAX_POWER else None


def _power_of_sum(given: Given, item: Node, n: int) -> Form:
    moments = [ONE] + [ZERO] * n
    parts = _summands(given, item.args[0])
    for part in parts:
        own = [ONE, *(_finite_mean(given, part**r) for r in range(1, n + 1))]
        moments = [total(moments[i] * own[r - i] * comb(r, i) for i in range(r + 1)) for r in range(n + 1)]
    record("power of a sum", node=item, parts=parts, power=n)
    return moments[n]


def _by_family_moments(given: Given, item: Node) -> Form:
    """A polynomial in one named variable, from its moments. A derivation works the sum or integral out instead."""
    source, *others = item.variables
    law = source.law
    if (
        others
        or not isinstance(law, NamedLaw)
        or (formula := law.family.factorial_moment or law.family.moment) is None
        or not _is_polynomial(item, {source})
    ):
        raise Inapplicable
    if any(parent not in given.frozen for parent in source.parents) or source in given.frozen or given.related([item]):
        raise Inapplicable
    if ws.steps is not None and (law.family.moment or len(law.inputs) < 3 and len(ancestry(ws.subjects)) == 1):
        raise Inapplicable
    given.check_possible()
    lowering = Lowering(given.frozen)
    weights, parameters = polynomial_of(lowering(item), source.symbol), [lowering(p) for p in law.inputs]
    if not source.pinned and ws.steps is None:
        source.give_back()
    if max(weights, default=0) > 4 * MAX_POWER:
        raise Inapplicable
    if law.family.moment:
        return total(c * formula(r, *parameters) for r, c in weights.items())
    falling = [formula(r, *parameters) for r in range(max(weights, default=0) + 1)]
    record("factorial moments", node=item, source=source, moments=falling)
    return _from_falling_moments(weights, falling)


def _from_falling_moments(weights: dict[int, Form], falling: list[Form]) -> Form:
    return total(c * falling[r] * fmpz.stirling_s2(n, r) for n, c in weights.items() for r in range(n + 1))


def _is_polynomial(item: Node, sources: set[Source]) -> bool:
    return all(
        part.op in ("var", "affine", "add", "mul") or _whole_exponent(part) is not None
        for part in subnodes([item])
        if part.variables & sources
    )


def _by_sample_moments(given: Given, item: Node) -> Form:
    """Polynomials in the totals of a sample, and the exponential of one, for a sample of any size."""
    sample = next((s.law.sample for s in item.variables if isinstance(s.law, StatisticLaw)), None)
    if sample is None:
        raise Inapplicable
    involved = set(ancestry([item]))
    for law in (source.law for source in ancestry([item, *given.conditions])):
        if isinstance(law, StatisticLaw) and law.sample is not sample and involved & law.sample.members_made:
            raise Inapplicable  # it is inside a member of another sample, and something is said of that one

    def own(nodes: list[Node]) -> set[Source]:
        return {s for s in ancestry(nodes) if s in sample.members_made or getattr(s.law, "sample", None) is sample}

    (item,) = rewritten(
        [item],
        lambda part: (
            squares_in_totals(part.data)
            if part.op == "var" and part.data in own([part]) and getattr(part.data.law, "kind", "") == "squares"
            else None
        ),
    )
    statistics = sorted(own([item]), key=lambda source: source.serial)
    others = item.variables - set(statistics)
    # A member may itself be a total, of a sample of its own.
    kinds = {s.law.kind if getattr(s.law, "sample", None) is sample else None for s in statistics}
    if kinds not in ({"total"}, {"distinct"}) or own([*given.conditions, *(s.node for s in others)]):
        raise Inapplicable
    held = frozenset(others | {parent for source in statistics for parent in source.parents})
    if not all(has_all_moments(source.node) for source in held) or any(isinstance(s.law, StatisticLaw) for s in held):
        raise Inapplicable
    inner, lowering = Given((), held | given.frozen), Lowering(held)
    if _is_polynomial(item, set(statistics)):
        rule = _moments_of_totals if kinds == {"total"} else _moments_of_distinct

        def conditional_mean() -> Form:
            return rule(
                inner,
                sample,
                statistics,
                _monomials(lowering(item), [s.pin() for s in statistics]),
                lowering(sample.size),
            )
    else:
        conditional_mean = _exponential_of_total(inner, item, statistics, lowering)
    with supports_of(held):
        terms = [Term(guards, value) for guards, value in cases(conditional_mean)]
    record("sample moments", node=item, sample=sample, held=held, terms=terms)
    return mean(given, formula_node(terms, held))


def _exponential_of_total(inner: Given, item: Node, statistics: list[Source], lowering: Lowering) -> Callable[[], Form]:
    source = statistics[0]
    exponential = item.op == "fn" and item.data is sympy.exp or item.op == "pow" and not item.args[0].variables
    shift, parts = linear_parts(item.args[-1])
    if not exponential or list(parts) != [source.node] or source.law.kind != "total":
        raise Inapplicable

    def raised(exponent: Node) -> Node:
        return function(sympy.exp, exponent) if item.op == "fn" else item.args[0] ** exponent

    def conditional_mean() -> Form:
        one, n = mean(inner, raised(source.law.argument * parts[source.node])), lowering(source.law.sample.size)
        if is_infinite(one):
            return (
                (one if decide(n) else ONE) * constant_value(raised(const(shift)))
                if item.op == "fn"
                else _finite_mean(inner, raised(source.law.argument * parts[source.node]))
            )
        return power(one, n) * constant_value(raised(const(shift)))

    return conditional_mean


def _monomials(form: Form, symbols: list[Symbol]) -> dict[Powers, Form]:
    found: dict[Powers, Form] = {(): form}
    for x in symbols:
        found = {(*powers, n): c for powers, part in found.items() for n, c in polynomial_of(part, x).items()}
    return found


def _moments_of_totals(
    inner: Given, sample: SampleInfo, totals: list[Source], weights: dict[Powers, Form], n: Form
) -> Form:
    """The joint moment generating function of the totals is M**n, which is the sum of C(n, j)*(M - 1)**j."""
    needed: set[Powers] = set()
    waiting = list(weights)
    while waiting:
        if (powers := waiting.pop()) not in needed:
            needed.add(powers)
            waiting += [(*powers[:i], k - 1, *powers[i + 1 :]) for i, k in enumerate(powers) if k]

    def over_factorials(powers: Powers) -> Form:
        return product(1 / factorial(k) for k in powers)

    step = {
        powers: _finite_mean(inner, multiplied(s.law.argument**k for s, k in zip(totals, powers)))
        * over_factorials(powers)
        for powers in sorted(needed)
        if any(powers)
    }
    running, result, j = {(0,) * len(totals): ONE}, ZERO, 0
    while running:
        check_deadline()
        result += total(c * running[p] / over_factorials(p) for p, c in weights.items() if p in running)
        following: dict[Powers, Form] = {}
        for a, first in running.items():
            for b, second in step.items():
                if (both := tuple(x + y for x, y in zip(a, b))) in needed:
                    following[both] = following.get(both, ZERO) + first * second * (n - j) / (j + 1)
        running, j = following, j + 1
    return result


def _moments_of_distinct(
    inner: Given, sample: SampleInfo, _: list[Source], weights: dict[Powers, Form], n: Form
) -> Form:
    """From the factorial moments of the number of values that are never seen."""
    degree, size = max((powers[0] for powers in weights), default=0), uniform_size(sample)
    if size is not None:
        ways = [rising(size - r + 1, r) for r in range(degree + 1)]
        falling = [w * power(1 - r / size, n) if w and decide(size - r) >= 0 else ZERO for r, w in enumerate(ways)]
    else:
        table = inner.distinct_table([sample.typical], insist=True)
        if table is None or comb(len(table.weights), degree) > 5000:
            raise Inapplicable
        chances, size = [as_form(w) / table.scale for w in table.weights.values()], as_form(len(table.weights))
        falling = [
            factorial(r) * total(power(1 - total(some), n) for some in combinations(chances, r))
            for r in range(degree + 1)
        ]
    missing: dict[int, Form] = {}
    for (k,), c in weights.items():
        for i in range(k + 1):
            missing[i] = missing.get(i, ZERO) + c * size ** (k - i) * comb(k, i) * (-1) ** i
    return _from_falling_moments(missing, falling)
