"""Observed variables that nothing else depends on, as a likelihood of their parameters."""

from collections import Counter

from symprob.calculus.decisions import NIL
from symprob.calculus.form import Form
from symprob.calculus.workspace import record
from symprob.engine.finite import support_size
from symprob.engine.nodes import Node, linear_parts, multiplied, node
from symprob.engine.sources import Likelihood, NamedLaw, Source, ancestry

MIN_OBSERVED = 8  # fewer are as quick one by one, and a derivation then shows each


def likelihood_node(source: Source, counts: Counter[Form]) -> Node:
    """The chance or density that independent copies of a named variable take these values, each so often."""
    observations = list(counts.items())
    if all(value.rational is not None for value, _ in observations):  # the extremes settle the support first
        observations.sort(key=lambda pair: pair[0].rational)
        observations.insert(0, observations.pop())
    return node("likelihood", source.law.inputs, Likelihood(source.name, source.law.family, tuple(observations)))


def with_likelihoods(roots: list[Node], conditions: list[Node], frozen: frozenset[Source]) -> list[Node]:
    """The conditions, with one likelihood for all the observed variables that have the same parents."""
    if len(conditions) < MIN_OBSERVED:
        return conditions
    sources = ancestry([*roots, *conditions], frozen)
    if all(map(support_size, sources)):
        return conditions  # a table takes them as they stand
    uses = Counter(source for item in (*roots, *conditions) for source in item.variables)
    uses.update([*frozen, *(parent for source in sources for parent in source.parents)])
    groups: dict[object, tuple[Source, Counter[Form]]] = {}
    others = []
    for condition in conditions:
        if (seen := _observation(condition)) is not None and uses[seen[0]] == 1:
            law = seen[0].law
            groups.setdefault((law.family, law.inputs), (seen[0], Counter()))[1][seen[1]] += 1
        else:
            others.append(condition)
    if len(conditions) - len(others) < MIN_OBSERVED:
        return conditions
    by_parents: dict[frozenset[Source], list[tuple[Source, Counter[Form]]]] = {}
    for group in groups.values():
        by_parents.setdefault(frozenset(group[0].parents), []).append(group)
    for alike in by_parents.values():
        others.append(multiplied(likelihood_node(*group) for group in alike))
        record("observations", node=others[-1], groups=alike)
    return others


def _observation(condition: Node) -> tuple[Source, Form] | None:
    """The named variable and its value, if the condition is of the form X = c."""
    if condition.op != "rel" or condition.data != NIL:
        return None
    shift, parts = linear_parts(condition.args[0])
    if len(parts) != 1:
        return None
    ((item, scale),) = parts.items()
    if item.op != "var" or not isinstance(item.data.law, NamedLaw) or scale.integer not in (1, -1):
        return None
    return item.data, -shift * scale
