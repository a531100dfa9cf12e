"""Replacing the statistics of samples by variables with laws of their own."""

from collections import Counter
from contextlib import suppress
from typing import Any

from symprob.calculus.decisions import NIL, NONZERO
from symprob.calculus.form import ONE
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_size, record, ws
from symprob.engine.finite import support_size, tabulate
from symprob.engine.lowering import supports_of
from symprob.engine.measure import Request, measure
from symprob.engine.nodes import (
    TRUE,
    Node,
    combination,
    conjuncts,
    const,
    every,
    linear_parts,
    multiplied,
    ranked,
    relation,
    selection,
)
from symprob.engine.observations import likelihood_node
from symprob.engine.replacing import Replacements, replaced
from symprob.engine.sample_laws import FEW, RULES, known_size, with_distinct_compared
from symprob.engine.sources import (
    NamedLaw,
    SampleInfo,
    Source,
    StatisticLaw,
    ancestry,
    formula_node,
)
from symprob.engine.urns import with_symmetric_draws
from symprob.errors import UnsupportedError

MAX_EXPANDED = 2000


def without_statistics(
    roots: list[Node], conditions: list[Node], frozen: frozenset[Source] = frozenset(), small: int = 0
) -> tuple[list[Node], list[Node]]:
    """The frozen sources stay as they are, with all that they depend on. A sample below `small` is written out."""
    if not ws.cache("statistics") and not ws.cache("urns"):
        return roots, conditions
    nodes = [*roots, *conditions]
    while statistics := [s for s in ancestry(nodes, frozen) if isinstance(s.law, StatisticLaw)]:
        sample = _outermost(statistics)
        own = [source for source in statistics if source.law.sample is sample]
        listed = not sample.members_made.isdisjoint(ancestry(nodes)) or any(map(_links_members, own))
        listed |= 0 < (known_size(sample) or 0) < small and all(s.law.kind not in ("data", "distinct") for s in own)
        observed = relation(own[0].node, NONZERO)
        only = own[0].law.kind if len(own) == 1 and not listed else None
        if only == "data" and len(own[0].law.argument) > FEW and not _is_nested(sample):
            others = [item for item in nodes if item is not observed]
            if observed not in nodes[: len(roots)] and own[0] not in ancestry(others):
                with attempt():
                    nodes = [*others, likelihood(sample.typical, own[0].law.argument, sample.shared)]
                continue
        if only == "distinct" and (changed := with_distinct_compared(nodes, own[0])):
            nodes = changed
            continue
        nodes = replaced(nodes, _expanded(sample, own) if listed else _laws(sample, own), frozen)
    nodes = with_symmetric_draws(nodes, frozen)  # last, since a member of a sample may be made of draws
    return nodes[: len(roots)], [part for condition in nodes[len(roots) :] for part in conjuncts(condition)]


def _outermost(statistics: list[Source]) -> SampleInfo:
    """A sample that no other is built on. What another needs must stay as it is until that one has been replaced."""
    needed = set()
    for source in statistics:
        sample = source.law.sample
        parts = [*ancestry([source.node]), *sample.members_made]
        needed |= {part.law.sample for part in parts if isinstance(part.law, StatisticLaw)} - {sample}
    free = [source.law.sample for source in statistics if source.law.sample not in needed]
    if not free:
        raise UnsupportedError("cannot work with two samples that each use a statistic of the other.")
    return free[-1]


def _links_members(source: Source) -> bool:
    """Whether each member is compared with one random value, so that the comparisons are not independent."""
    return source.law.kind != "order" and not source.law.sample.shared.issuperset(source.law.outsiders)


def _is_nested(sample: SampleInfo) -> bool:
    """Whether each member holds a sample of its own."""
    return any(isinstance(s.law, StatisticLaw) for s in ancestry([sample.typical], sample.shared))


def likelihood(typical: Node, data: tuple[Node, ...], shared: frozenset[Source]) -> Node:
    """The chance or density of the data, as a function of the parameters that the members share."""
    counts = Counter(data)
    law = typical.data.law if typical.op == "var" else None
    if isinstance(law, NamedLaw) and set(typical.data.parents) <= shared and all(d.op == "const" for d in counts):
        result = likelihood_node(typical.data, Counter({datum.data: count for datum, count in counts.items()}))
    else:
        with supports_of(shared):
            chances = {d: measure(Request(conditions=(relation(typical - d, NIL),), frozen=shared)) for d in counts}
        result = multiplied(formula_node(chances[datum], shared) ** count for datum, count in counts.items())
    record("likelihood", typical=typical, data=data, node=result)
    return result


def _laws(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if not _is_nested(sample):
        for rule in RULES:
            with suppress(NoClosedForm), attempt():
                return rule(sample, statistics)
    return _expanded(sample, statistics)


def _expanded(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """Each statistic written out in the members."""
    sizes: list[Any] = (
        [key[0] for key in tabulate([sample.size], []).weights]
        if all(map(support_size, ancestry([sample.size])))
        else [None]
    )
    if not all(isinstance(n, int) for n in sizes):
        names = " and ".join(source.name for source in statistics)
        raise UnsupportedError(
            f"cannot find the law of {names} for a sample whose size is not a known number. Give n a value, "
            "or use clt()."
        )
    check_size(max(sizes), MAX_EXPANDED, "members of a sample to be written out")
    return {
        source: selection(
            (relation(sample.size - n, NIL) if n != sizes[-1] else TRUE, _written_out(sample, source.law, n))
            for n in sizes
        )
        for source in statistics
    }


def _summand(sample: SampleInfo, summand: Node, member: Node) -> Node:
    """What one member adds to a total: a power of it, or whether it equals some value.

    The typical member cannot just be replaced, since it need not survive as a node: (X + 1) - 3 is X - 2.
    """
    typical = sample.typical
    private = typical.variables - sample.shared
    if not summand.variables & private:
        return summand
    for n in (1, 2):
        if summand is typical**n:
            return member**n
    for value in (*(typical - gap for gap in summand.args[:1]), const(linear_parts(typical)[0])):
        if not value.variables & private and summand is relation(typical - value, NIL):
            return relation(member - value, NIL)
    raise UnsupportedError(f"cannot write a total of {sample.name} in its members.")


def _written_out(sample: SampleInfo, law: StatisticLaw, n: int) -> Node:
    members = [sample.member(i) for i in range(n)]
    if law.kind == "total":
        return combination((_summand(sample, law.argument, member), ONE) for member in members)
    if law.kind == "data":
        return every(relation(member - datum, NIL) for member, datum in zip(members, law.argument))
    if law.kind == "squares":
        return (
            combination((member**2, ONE) for member in members)
            - combination((member, ONE) for member in members) ** 2 / n
        )
    if law.kind == "distinct":
        news = (every(relation(member - other, NONZERO) for other in members[:i]) for i, member in enumerate(members))
        return combination((new, ONE) for new in news)
    rank = n if law.argument is sample.size else law.argument.data.integer if law.argument.op == "const" else None
    if rank is not None:
        return ranked(members, rank)
    return selection((relation(law.argument - i, NIL) if i < n else TRUE, ranked(members, i)) for i in range(1, n + 1))
