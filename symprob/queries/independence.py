"""Whether variables or events are independent."""

import random
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import Any, Unpack

import sympy
from flint import fmpq

from symprob.calculus.cases import cases, in_order
from symprob.calculus.decisions import NIL, NONPOS, NONZERO, Guard, holds, settled, surely
from symprob.calculus.elementary import NotReal
from symprob.calculus.form import ONE, Form, Singular, Symbol, as_form, symbols_in
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.intervals import value_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, record, setting, ws
from symprob.engine.finite import Table
from symprob.engine.given import Given, are_linked
from symprob.engine.lowering import Factor
from symprob.engine.means import mean
from symprob.engine.nodes import Node, combination, every, relation
from symprob.engine.solving import Options, Query, solve, split_given
from symprob.engine.sources import StatisticLaw
from symprob.errors import UndefinedError, UnsupportedError
from symprob.queries.distributions import argument
from symprob.queries.information import subjects_of
from symprob.queries.layers import countable_core, joint_terms
from symprob.queries.moments import covariance

MAX_TRIALS = 300
LEVELS = [(1, 1), (fmpq(1, 2), fmpq(1, 2)), (0, 0), (2, fmpq(1, 2)), (fmpq(1, 2), 2), (3, 3)]


def _by_structure(given: Given, first: list[Node], second: list[Node], held: list[Node]) -> bool:
    """Whether the two share no source, once the sources that are given are held fixed.

    Whatever is known links all that it depends on: a source its parents, and a statistic the members of its sample.
    """
    first, second = ([item for item in group if item not in held] for group in (first, second))
    fixed = {item.data for item in held if item.op == "var" and not isinstance(item.data.law, StatisticLaw)}
    links = [combination((parent.node, ONE) for parent in source.parents) for source in fixed]
    return not are_linked(first, second, [*held, *given.conditions, *links], frozenset(fixed))


def _tables_factor(table: Table, sizes: tuple[int, int]) -> bool:
    a, b = sizes[0], sizes[0] + sizes[1]
    sums: list[dict[Any, Any]] = [{}, {}, {}]
    for key, weight in table.weights.items():
        for found, part in zip(sums, ((key[:a], key[b:]), (key[a:b], key[b:]), key[b:])):
            found[part] = found.get(part, 0) + weight
    return all(
        holds(as_form(table.weights.get((*x, *y, *z), 0)) * sums[2][z] - as_form(p) * q, NIL)
        for (x, z), p in sums[0].items()
        for (y, other), q in sums[1].items()
        if other == z
    )


def _is_zero_function(gap: Form, symbols: Sequence[Symbol]) -> bool:
    """Whether a form vanishes throughout the current case. That it does not is shown by a point."""
    mask = sum(x.bit for x in symbols)
    if is_zero(gap := simplified(settled(gap))) or any(
        holds(base, NIL) for base, _ in gap.factored()[1] if base.mask and not base.mask & mask
    ):
        return True
    source = random.Random(0)
    with setting(generic=0):
        for _ in range(MAX_TRIALS):
            facts = ws.facts
            for x in symbols_in(gap.mask):
                low, high = facts.range(x)
                start = low.value if low else (high.value if high else 2) - 4
                value = start + (high.value - start if high else 4) * fmpq(source.randint(1, 96), 97)
                facts = facts.assume(Guard(x - (value.floor() if x.is_integer else value), NIL)) or facts
            with setting(facts=facts), suppress(Singular, NotReal):
                if not (here := settled(gap)).mask and surely(here, NONZERO):
                    return False
    raise NoClosedForm


def _laws_factor(given: Given, groups: list[list[Node]]) -> bool:
    cores = [dict(countable_core(given, item) for item in group) for group in groups]
    if any(item in cores[1] and item not in cores[2] for item in cores[0]):
        raise NoClosedForm
    symbols = {item: argument(item, whole) for group in cores for item, whole in group.items()}

    def law(*parts: int) -> Factor:
        nodes = list({item: None for i in parts for item in cores[i]})
        return joint_terms(given, nodes, [symbols[item] for item in nodes]) if nodes else given.terms()

    left, right, held = law(0, 2), law(1, 2), law(2)
    try:
        both = law(0, 1, 2)
    except UndefinedError:
        return False  # each has a density, but together they have none
    record("factorisation", joint=both, parts=(left, right), symbols=symbols)
    return _agree(lambda: value_of(both) * value_of(held) - value_of(left) * value_of(right), list(symbols.values()))


def _agree(gap: Any, symbols: list[Symbol]) -> bool:
    mask = sum(x.bit for x in symbols)
    with setting(generic=mask & ~ws.integers):
        cells = cases(lambda: _is_zero_function(gap(), symbols))
    return not any(
        all(holds(*g) for g in in_order(guards) if not g.form.mask & mask) for guards, zero in cells if not zero
    )


def _cdfs_factor(given: Given, first: list[Node], second: list[Node]) -> bool:
    symbols = [argument((i, item), False) for i, item in enumerate(first + second)]
    events = [relation(item - x, NONPOS) for item, x in zip(first + second, symbols)]
    with setting(generic=sum(x.bit for x in symbols)):
        both, left, right = (given.terms(every(part)) for part in (events, events[: len(first)], events[len(first) :]))
    record(
        "factorisation", joint=both, parts=(left, right), symbols=dict(zip(first + second, symbols)), cumulative=True
    )
    return _agree(lambda: value_of(both) - value_of(left) * value_of(right), symbols)


def _some_events_are_dependent(given: Given, first: list[Node], second: list[Node]) -> bool:
    """A few probabilities can disprove independence where the whole joint law is out of reach."""
    pairs = [(a, b) for a in first for b in second if are_linked([a], [b], given.conditions)]
    for (a, b), levels in product(pairs, LEVELS):
        events = [relation(item - level, NONPOS) for item, level in zip((a, b), levels)]
        with suppress(NoClosedForm, UnsupportedError), attempt():
            gap = mean(given, every(events)) - mean(given, events[0]) * mean(given, events[1])
            if not gap.mask and surely(gap, NONZERO):
                record("factorisation", cumulative=True)
                return True
            raise NoClosedForm  # so that the steps are forgotten
    return False


def _independent(given: Given, first: list[Node], second: list[Node], held: list[Node]) -> bool:
    if _by_structure(given, first, second, held):
        given.check_possible()
        record("no shared source", first=first, second=second)
        return True
    if (table := given.distinct_table(first + second + held, insist=True)) is not None:
        record("independence table", table=table, first=first, second=second, held=held)
        return _tables_factor(table, (len(first), len(second)))
    if not held and len(first) == len(second) == 1:
        with suppress(UndefinedError, UnsupportedError), attempt():
            value = covariance(given, first[0], second[0])
            if is_infinite(value) or surely(value, NONZERO):
                return False
            if value.mask and value.plain is not None and not holds(value, NIL):
                return False
    with suppress(NoClosedForm, UndefinedError, UnsupportedError), attempt():
        return _laws_factor(given, [first, second, held])
    if held:
        raise NoClosedForm
    if _some_events_are_dependent(given, first, second):
        return False
    return _cdfs_factor(given, first, second)


def independent(X: Any, Y: Any, **options: Unpack[Options]) -> bool:
    """Whether two variables, events or tuples of them are independent, given events or other variables.

    >>> A, B = Die("A"), Die("B")
    >>> independent(A == 4, Eq(A + B, 7)), independent(A, A + B)
    (True, False)
    """
    events, variables = split_given(options.get("given"))
    first, second = subjects_of(X), subjects_of(Y)
    a, b = len(first), len(first) + len(second)

    def compute(given: Given, *nodes: Node) -> bool:
        return _independent(given, list(nodes[:a]), list(nodes[a:b]), list(nodes[b:]))

    query = Query(compute, [*first, *second, *variables], labels=True, spell=sympy.S, name="independent", edges=False)
    result = solve(query, **(options | Options(given=events)))
    verdicts = {bool(value) for value, _ in result.args} if isinstance(result, sympy.Piecewise) else {bool(result)}
    if len(verdicts) > 1:
        raise UndefinedError(
            "whether they are independent depends on the parameters: "
            f"they are if {sympy.simplify_logic(result.rewrite(sympy.ITE))}. Fix them, or use assuming=."
        )
    return verdicts.pop()
