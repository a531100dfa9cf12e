"""The laws of order statistics by formula, which allows a symbolic or random sample size."""

from symprob.calculus.cases import cases, in_order
from symprob.calculus.decisions import NIL, NONNEG, NONPOS, POS, decide, holds, settled
from symprob.calculus.elementary import power
from symprob.calculus.form import ONE, ZERO, Form, Singular, Symbol, total
from symprob.calculus.functions import choose
from symprob.calculus.intervals import in_ascending_order, value_of
from symprob.calculus.regions import EPSILON, Term, as_density
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import record, setting
from symprob.engine.collapsing import disjoint_cells
from symprob.engine.lowering import Factor, Lowering, Target, supports_of
from symprob.engine.measure import Request, measure
from symprob.engine.nodes import Node, const, is_whole, relation
from symprob.engine.sources import SampleInfo, Source, TermsLaw

MAX_TAIL_TERMS = 200


def order_statistics(sample: SampleInfo, statistics: list[Source]) -> dict[Source, Node]:
    """Variables with the joint law of these order statistics. NoClosedForm if the members' law is mixed."""
    ranks = {source: source.law.argument for source in statistics}
    frozen = sample.shared.union(sample.size.variables, *(rank.variables for rank in ranks.values()))
    if len(statistics) > 1:  # their order must be one and the same for every random size
        if set(ranks.values()) == {const(1), sample.size}:
            statistics = sorted(statistics, key=lambda source: ranks[source] is sample.size)
        elif all(rank.op == "const" for rank in ranks.values()):
            ascending = in_ascending_order([rank.data for rank in ranks.values()])
            statistics = sorted(statistics, key=lambda source: ascending.index(ranks[source].data))
        else:
            raise NoClosedForm
    discrete = is_whole(sample.typical)
    if discrete and len(statistics) > 1 and set(ranks.values()) != {const(1), sample.size}:
        raise NoClosedForm
    members = [Source(source.name, discrete, definition=source.node) for source in statistics]
    xs = [member.pin() for member in members]
    with supports_of(frozen), setting(generic=0):
        record("subproblem", node=sample.typical, source=members[0])
        cdf = measure(Request(relation(sample.typical - xs[0], NONPOS), frozen=frozen))
        density = [] if discrete else _density(sample, members[0], frozen)
        lowering = Lowering(frozen)

        def joint() -> Term:
            n, places = lowering(sample.size), [lowering(ranks[source]) for source in statistics]
            if not holds(n, NONNEG):  # the support of a random size is not always at hand
                return Term((), ZERO)
            if discrete:
                return Term((), _mass(cdf, xs, n, places))
            try:
                return _joint_density(cdf, density, xs, n, places)
            except Singular:
                if any(not settled(x).has(x) for x in xs):
                    return Term((), ZERO)  # a density may be infinite at one point, which has no weight
                raise

        terms = [term._replace(guards=guards) for guards, term in cases(joint) if term.body]
    law = TermsLaw(members, terms, tuple(frozen), sample.typical)
    for member in members:
        member.define(law)
    record(
        "order statistics",
        sample=sample,
        sources=members,
        ranks=[ranks[s] for s in statistics],
        cdf=cdf,
        density=density,
        terms=terms,
    )
    return {source: member.node for source, member in zip(statistics, members)}


def _density(sample: SampleInfo, member: Source, frozen: frozenset[Source]) -> Factor:
    with setting(generic=member.symbol.bit):
        terms = measure(Request(targets=(Target(sample.typical, member.symbol, True),), frozen=frozen))
        return disjoint_cells(as_density(terms), member)


def _at(terms: Factor, x: Symbol, place: Form) -> Form:
    if place is x:
        return value_of(terms)

    def applies(term: Term) -> bool:  # one by one, since a later guard may be real only where the earlier ones hold
        return all(holds(substitute(g.form, x, place), g.mask) for g in in_order(term.guards))

    return total(settled(substitute(term.body, x, place)) for term in terms if applies(term))


def _joint_density(cdf: Factor, density: Factor, xs: list[Symbol], n: Form, ranks: list[Form]) -> Term:
    """So many members fall in each gap, and one at each point."""
    body, below, rank_before, before, deltas = ONE, ZERO, ZERO, None, []
    gaps = []
    for x, rank in zip(xs, ranks):
        if before is not None and holds(rank - rank_before, NIL):
            deltas.append(x - before)
            continue
        if (before is not None and not holds(x - before, POS)) or not (height := _at(density, xs[0], x)):
            return Term((), ZERO)
        level = _at(cdf, xs[0], x)
        gaps.append((level - below, rank - rank_before - 1))
        body, below, rank_before, before = body * height, level, rank, x
    gaps.append((1 - below, n - rank_before))
    gaps = [(share, settled(count)) for share, count in gaps]
    left = settled(n)
    for i, (share, count) in enumerate(gaps):
        body *= power(share, count) * (choose(left, count) * (left - count) if i < len(gaps) - 1 else ONE)
        left -= count + 1
    return Term((), body / EPSILON ** len(deltas), 0, tuple(deltas))


def _mass(cdf: Factor, xs: list[Symbol], n: Form, ranks: list[Form]) -> Form:
    upto, before = _at(cdf, xs[0], xs[-1]), _at(cdf, xs[0], xs[0] - 1)
    if len(xs) == 1:
        return _rank_cdf(upto, n, ranks[0]) - _rank_cdf(before, n, ranks[0])
    if (side := decide(xs[1] - xs[0])) <= 0:  # the least and the greatest
        return ZERO if side else power(upto - before, n)
    inner_low, inner_high = _at(cdf, xs[0], xs[0]), _at(cdf, xs[0], xs[1] - 1)
    return (
        power(upto - before, n)
        - power(upto - inner_low, n)
        - power(inner_high - before, n)
        + power(inner_high - inner_low, n)
    )


def _rank_cdf(level: Form, n: Form, rank: Form) -> Form:
    """The chance that at least `rank` of n members are at or below a point."""
    for count, hit, miss, complement in (
        ((n - rank + 1).integer, 1 - level, level, False),
        (rank.integer, level, 1 - level, True),
    ):
        if count is not None and count <= MAX_TAIL_TERMS:
            tail = total(choose(n, ONE * j) * hit**j * power(miss, n - j) for j in range(count))
            return 1 - tail if complement else tail
    raise NoClosedForm
