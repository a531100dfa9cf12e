"""Replacing the statistics of samples, and symmetric functions of draws, by variables with laws of their own."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from symprob.calculus.decisions import NIL, NONNEG, NONZERO, POS, holds
from symprob.calculus.cases import cases
from symprob.calculus.elementary import power
from symprob.calculus.functions import choose, factorial, gamma
from symprob.calculus.regions import EPSILON, Term
from symprob.calculus.form import ONE, ZERO, Form, as_form
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_size, record, setting, ws
from symprob.engine.closure import Member, added, as_member
from symprob.engine.collapsing import as_variable
from symprob.engine.finite import Table, support_size, tabulate
from symprob.engine.finite_samples import Kind, distinct_table, statistics_table
from symprob.engine.lowering import Lowering, supports_of
from symprob.engine.measure import Request, measure
from symprob.engine.nodes import (
    TRUE,
    Node,
    combination,
    conjuncts,
    const,
    every,
    is_countable,
    is_whole,
    linear_parts,
    multiplied,
    node,
    ranked,
    relation,
    rewritten,
    selection,
    with_args,
)
from symprob.engine.order_statistics import order_statistics
from symprob.engine.sources import (
    Likelihood,
    NamedLaw,
    RowsLaw,
    SampleInfo,
    Source,
    StatisticLaw,
    TermsLaw,
    Value,
    ancestry,
    formula_node,
    named_node,
    plain,
    statistic,
    table_node,
)
from symprob.errors import UnsupportedError
from symprob.families.continuous import GAMMA, NORMAL, UNIFORM
from symprob.families.discrete import BERNOULLI, BINOMIAL, DIE, DISCRETE_UNIFORM

Replacements = dict[Source, Node]
MAX_EXPANDED = 2000
MAX_COUNTED = 6
FEW = 3  # so few data are as quick one by one


def without_statistics(roots: list[Node], conditions: list[Node]) -> tuple[list[Node], list[Node]]:
    if not ws.cache("statistics") and not ws.cache("urns"):
        return roots, conditions
    nodes = _with_symmetric_draws([*roots, *conditions])
    while statistics := [s for s in ancestry(nodes) if isinstance(s.law, StatisticLaw)]:
        sample = statistics[-1].law.sample
        own = [source for source in statistics if source.law.sample is sample]
        listed = not sample.members_made.isdisjoint(ancestry(nodes))
        observed = relation(own[0].node, NONZERO)
        if len(own) == 1 and own[0].law.kind == "data" and not listed and len(own[0].law.argument) > FEW:
            others = [item for item in nodes if item is not observed]
            if observed not in nodes[: len(roots)] and own[0] not in ancestry(others):
                with attempt():
                    nodes = [*others, likelihood(sample.typical, own[0].law.argument, sample.shared)]
                continue
        if len(own) == 1 and own[0].law.kind == "distinct" and not listed and (changed := _all_different(nodes, own[0])):
            nodes = changed
            continue
        nodes = _replaced(nodes, _expanded(sample, own) if listed else _laws(sample, own))
    return nodes[: len(roots)], [part for condition in nodes[len(roots) :] for part in conjuncts(condition)]


def likelihood(typical: Node, data: tuple[Node, ...], shared: frozenset[Source]) -> Node:
    """The chance or density of the data, as a function of the parameters that the members share."""
    counts = Counter(data)
    law = typical.data.law if typical.op == "var" else None
    if isinstance(law, NamedLaw) and set(typical.data.parents) <= shared and all(d.op == "const" for d in counts):
        observations = [(datum.data, count) for datum, count in counts.items()]
        if all(value.rational is not None for value, _ in observations):  # the extremes settle the support first
            observations.sort(key=lambda pair: pair[0].rational)
            observations.insert(0, observations.pop())
        result = node("likelihood", law.inputs, Likelihood(typical.data.name, law.family, observations))
    else:
        with supports_of(shared):
            chances = {d: measure(Request(conditions=(relation(typical - d, NIL),), frozen=shared)) for d in counts}
        result = multiplied(formula_node(chances[datum], shared) ** count for datum, count in counts.items())
    record("likelihood", typical=typical, data=data, node=result)
    return result


def _replaced(nodes: list[Node], replacements: Replacements) -> list[Node]:
    """The nodes with some sources replaced, in the laws of their descendants too."""
    replacements = dict(replacements)

    def changed(items: tuple[Node, ...] | list[Node]) -> list[Node]:
        return rewritten(items, lambda item: replacements.get(item.data) if item.op == "var" else None)

    for source in ancestry(nodes):
        if source not in replacements and any(parent in replacements for parent in source.parents):
            law = source.law
            if isinstance(law, NamedLaw):
                law = NamedLaw(law.family, tuple(changed(law.inputs)))
            elif isinstance(law, RowsLaw) and not law.random_weights:
                law = replace(law, given=tuple(changed(law.given)))
            else:
                raise UnsupportedError(f"cannot use a statistic of a sample in the law of {source.name}.")
            replacements[source] = Source(source.name, source.is_integer, law).node
    return changed(nodes)


def _laws(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if not any(isinstance(s.law, StatisticLaw) for s in ancestry([sample.typical], sample.shared)):
        for rule in (_by_closure, _of_normal_sample, _of_finite_sample, _by_order, _of_distinct, _of_uniform_sum, _by_counts):
            with suppress(NoClosedForm), attempt():
                return rule(sample, statistics)
    return _expanded(sample, statistics)


def _count(sample: SampleInfo) -> int | None:
    return sample.size.data.integer if sample.size.op == "const" else None


def _total_by_closure(sample: SampleInfo, source: Source) -> Node:
    summand = source.law.argument
    if summand.op in ("rel", "and", "or"):
        with supports_of(sample.shared):
            chance = formula_node(measure(Request(summand, frozen=sample.shared)), sample.shared)
        summand = named_node("I", BERNOULLI, [chance])
    shift, parts = linear_parts(summand)
    if len(parts) != 1:
        raise NoClosedForm
    ((part, scale),) = parts.items()
    member = as_member(part) if all(set(s.parents) <= sample.shared for s in part.variables) else None
    if member is None and _count(sample) is None and not sample.shared and part.op != "var":
        member = as_member(as_variable(part, lambda target: measure(Request(targets=(target,)))))
    if member is None:
        raise NoClosedForm
    record("members added", sample=sample, summand=source.law.argument, member=member)
    return added([(member, sample.size)]).node((source.node - sample.size * shift) / scale) * scale + sample.size * shift


def _by_closure(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if len(statistics) > 1 or statistics[0].law.kind != "total":
        raise NoClosedForm
    return {statistics[0]: _total_by_closure(sample, statistics[0])}


def _of_normal_sample(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """The mean and the squared deviations of a normal sample are independent."""
    member = as_member(sample.typical)
    if member is None or member.family is not NORMAL:
        raise NoClosedForm
    found = {}
    for source in statistics:
        if source.law.kind == "squares":
            found[source] = Member(GAMMA, ((sample.size - 1) / 2, const(2))).node(source.node / member.parameters[1] ** 2) * member.parameters[1] ** 2
        elif source.law.kind == "total" and source.law.argument is sample.typical:
            found[source] = _total_by_closure(sample, source)
        else:
            raise NoClosedForm
    record("normal sample", sample=sample)
    return found


def squares_in_totals(source: Source) -> Node:
    """The sum of squared deviations from the mean, from the totals of the members and of their squares."""
    sample = source.law.sample
    first, second = (statistic(sample, "total", sample.typical**n, is_whole(sample.typical), name) for n, name in ((1, f"sum({sample.name})"), (2, f"sum({sample.name}^2)")))
    return second - first**2 / sample.size


def _of_finite_sample(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    by_kind = {kind: [s for s in statistics if s.law.kind == kind] for kind in ("total", "order", "distinct", "squares")}
    totals, orders, distinct, squares = by_kind.values()
    given = [sample.size, *(s.law.argument for s in orders), *(source.node for source in sample.shared)]
    summands = [source.law.argument for source in totals]
    sizes = [support_size(source) for source in ancestry([sample.typical, *given, *summands])]
    if None in sizes or len(totals + orders + distinct + squares) < len(statistics):
        raise NoClosedForm
    if len(statistics) == 1 and ((orders and (_count(sample) or 0) > 60) or (distinct and uniform_size(sample) is not None)):
        raise NoClosedForm  # a formula is quicker
    if squares:
        return {squares[0]: squares_in_totals(squares[0])}
    tables = {}
    for key in tabulate(given, []).weights:
        n, ranks, shared = key[0], key[1 : 1 + len(orders)], key[1 + len(orders) :]
        one = tabulate([sample.typical, *summands], [], (given[1 + len(orders) :], Table({shared: 1})))
        if not all(isinstance(k, int) for k in (n, *ranks)) or (orders and any(isinstance(k[0], Form) for k in one.weights)):
            raise NoClosedForm
        unit = as_form(sample.population) / one.scale if sample.population else ONE
        kinds = [Kind(values[0], plain(unit * weight), values[1:]) for values, weight in one.weights.items()]
        table = statistics_table(kinds, n, sorted(set(ranks)), bool(distinct), not sample.population)
        places = [*range(len(totals)), *(len(totals) + sorted(set(ranks)).index(r) for r in ranks), *([-1] if distinct else [])]
        tables[key] = Table({tuple(values[i] for i in places): w for values, w in table.weights.items()}, table.scale)
    record("finite sample", sample=sample, statistics=totals + orders + distinct, tables=tables)
    return _columns(totals + orders + distinct, given, tables)


def _columns(statistics: list[Source], given: list[Node], tables: dict[tuple[Value, ...], Table]) -> Replacements:
    """Variables with these joint tables: a row is chosen, and each statistic is read from it."""
    keys = list({key: None for table in tables.values() for key in table.weights})
    names = {key: key[0] if len(statistics) == 1 else i for i, key in enumerate(keys)}
    (first, *others), name = tables.values(), statistics[0].name
    if not others and not isinstance(first.scale, Form):
        row = table_node(name, (), {(): {names[k]: w for k, w in first.weights.items()}}, first.scale, statistics[0].node)
    else:
        rows = {key: {names[k]: plain(as_form(w) / t.scale) for k, w in t.weights.items()} for key, t in tables.items()}
        row = table_node(name, given, rows, definition=statistics[0].node)
    if len(statistics) == 1:
        return {statistics[0]: row}
    return {s: table_node(s.name, [row], {(names[key],): {key[i]: 1} for key in keys}, definition=s.node) for i, s in enumerate(statistics)}


def _by_order(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if any(source.law.kind != "order" for source in statistics) or (is_countable(sample.typical) and not is_whole(sample.typical)):
        raise NoClosedForm
    return order_statistics(sample, statistics)


def _of_uniform_sum(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """The Irwin-Hall density, by inclusion and exclusion over how many members pass their upper end."""
    source, law = statistics[0], sample.typical.data.law if sample.typical.op == "var" else None
    if statistics[1:] or source.law.argument is not sample.typical or getattr(law, "family", None) is not UNIFORM:
        raise NoClosedForm
    if _count(sample) is not None:
        raise NoClosedForm
    members, frozen = [Source(source.name, False), Source("j", True)], sample.size.variables
    x, j = (member.pin() for member in members)

    def density() -> Term:
        if holds(n := Lowering(frozen)(sample.size), NIL):
            return Term((), 1 / EPSILON if holds(j, NIL) else ZERO, 0, (x,))
        inside = all(holds(*c) for c in [(j, NONNEG), (x, POS), (n - x, POS), (n - j, NONNEG), (x - j, NONNEG)])
        return Term((), power(-1, j) * choose(n, j) * power(x - j, n - 1) / gamma(n) if inside else ZERO)

    with supports_of(frozen), setting(generic=0):
        terms = [term._replace(guards=guards) for guards, term in cases(density) if term.body]
    joint = TermsLaw(members, terms, tuple(frozen), sample.typical)
    for member in members:
        member.define(joint)
    low, high = law.inputs
    return {source: members[0].node * (high - low) + sample.size * low}


def _by_counts(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """For a sample of any size from a few values: how often each is seen, as a chain of binomials."""
    totals = [source.law.argument for source in statistics if source.law.kind == "total"]
    if sample.shared or _count(sample) is not None or not all(map(support_size, ancestry([sample.typical]))):
        raise NoClosedForm
    if squares := [source for source in statistics if source.law.kind == "squares"]:
        return {squares[0]: squares_in_totals(squares[0])}
    table = tabulate(totals if len(totals) == len(statistics) else [*totals, sample.typical], [])
    if len(table.weights) > MAX_COUNTED or any(s.law.kind not in ("total", "distinct") for s in statistics):
        raise NoClosedForm
    counts, left, weight_left = {}, sample.size, as_form(table.scale)
    for i, (key, weight) in enumerate(sorted(table.weights.items(), key=lambda row: str(row[0]), reverse=True)):
        last = i == len(table.weights) - 1
        counts[key] = left if last else named_node("N", BINOMIAL, (left, as_form(weight) / weight_left))
        left, weight_left = left - counts[key], weight_left - weight
    return {
        source: combination(
            (count, as_form(key[totals.index(source.law.argument)])) if source.law.kind == "total" else (relation(count, POS), ONE)
            for key, count in counts.items()
        )
        for source in statistics
    }


def _all_different(nodes: list[Node], source: Source) -> list[Node] | None:
    """The birthday event for a sample of any size, if that is all that is asked of the distinct values."""
    sample, size = source.law.sample, uniform_size(source.law.sample)
    if size is None or sample.size.op != "const" or _count(sample) is not None:
        return None
    n = sample.size.data
    chance = factorial(size) / (factorial(size - n) * power(size, n)) if holds(size - n, NONNEG) else ZERO
    shortfall = table_node("I", (), {(): {0: plain(chance), -1: plain(1 - chance)}})  # it has the sign of distinct - n

    def rule(item: Node) -> Node | None:
        gaps = {source.node - sample.size: shortfall, sample.size - source.node: -shortfall}
        return relation(gaps[item.args[0]], item.data) if item.op == "rel" and item.args[0] in gaps else None

    changed = rewritten(nodes, rule)
    return None if source in ancestry(changed) else changed


def uniform_size(sample: SampleInfo) -> Form | None:
    law = sample.typical.data.law if sample.typical.op == "var" else None
    if isinstance(law, NamedLaw) and law.family in (DIE, DISCRETE_UNIFORM) and all(p.op == "const" for p in law.inputs):
        (low,), (high,) = law.family.ends(*(p.data for p in law.inputs))
        return high - low + 1
    return None


def _of_distinct(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    n, size = _count(sample), uniform_size(sample)
    if len(statistics) > 1 or statistics[0].law.kind != "distinct" or n is None or size is None:
        raise NoClosedForm
    table = distinct_table(size, n)
    record("finite sample", sample=sample, statistics=statistics, tables={(): table})
    return _columns(statistics, [], {(): table})


def _expanded(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """Each statistic written out in the members."""
    sizes = [key[0] for key in tabulate([sample.size], []).weights] if all(map(support_size, ancestry([sample.size]))) else [None]
    if not all(isinstance(n, int) for n in sizes):
        names = " and ".join(source.name for source in statistics)
        raise UnsupportedError(f"cannot find the law of {names} for a sample whose size is not a known number. Give n a value, or use clt().")
    check_size(max(sizes), MAX_EXPANDED, "members of a sample to be written out")
    return {
        source: selection((relation(sample.size - n, NIL) if n != sizes[-1] else TRUE, _written_out(sample, source.law, n)) for n in sizes)
        for source in statistics
    }


def _written_out(sample: SampleInfo, law: StatisticLaw, n: int) -> Node:
    members = [sample.member(i) for i in range(n)]
    if law.kind == "total":
        return combination((rewritten([law.argument], {sample.typical: member}.get)[0], ONE) for member in members)
    if law.kind == "data":
        return every(relation(member - datum, NIL) for member, datum in zip(members, law.argument))
    if law.kind == "squares":
        return combination((member**2, ONE) for member in members) - combination((member, ONE) for member in members) ** 2 / n
    if law.kind == "distinct":
        news = (every(relation(member - other, NONZERO) for other in members[:i]) for i, member in enumerate(members))
        return combination((new, ONE) for new in news)
    rank = n if law.argument is sample.size else law.argument.data.integer if law.argument.op == "const" else None
    if rank is None:
        raise UnsupportedError(f"cannot find an order statistic of {sample.name} whose rank is not a known number.")
    return ranked(members, rank)


def _with_symmetric_draws(nodes: list[Node]) -> list[Node]:
    """If only symmetric functions of the draws from an urn are used, they are statistics of one sample."""
    for urn in ws.cache("urns").values():
        draws = [source for source in ancestry(nodes) if source in urn.draws]
        if len(draws) >= FEW and not any(s not in draws and set(s.parents) & set(draws) for s in ancestry(nodes)):
            changed = _SymmetricDraws(draws, urn.size).rewritten(nodes)
            if not any(item.variables.intersection(draws) for item in changed):
                nodes = changed
    return nodes


class _SymmetricDraws:
    def __init__(self, draws: list[Source], population: int) -> None:
        self.draws, self.first = draws, draws[0].node
        self.sample = SampleInfo("draws", const(len(draws)), self.first, frozenset(), lambda i: draws[i].node, population=population)
        self.ordered = False

    def rewritten(self, nodes: list[Node]) -> list[Node]:
        return rewritten(nodes, self._rule)

    def _rule(self, item: Node) -> Node | None:
        if item.op not in ("add", "order", "and", "or"):
            return None
        groups: dict[tuple[Node, Form], dict[Source, Node]] = {}
        for arg, c in zip(item.args, item.data if item.op == "add" else [ONE] * len(item.args)):
            if len(arg.variables) == 1 and (draw := next(iter(arg.variables))) in self.draws:
                groups.setdefault((rewritten([arg], {draw.node: self.first}.get)[0], c), {})[draw] = arg
        result, n = None, len(self.draws)
        for (pattern, _), args in groups.items():
            if len(args) < n:
                continue
            if item.op == "order":
                if len(item.args) > n or (self.ordered and pattern is not self.sample.typical):
                    return None
                self.sample.typical, self.ordered = pattern, True
                return statistic(self.sample, "order", const(item.data), is_whole(pattern), "order(draws)")
            count = statistic(self.sample, "total", pattern, is_whole(pattern), "sum(draws)")
            value = count / n if item.op == "add" else relation(count - n, NIL) if item.op == "and" else relation(count, NONZERO)
            result = {**(result or {}), **dict.fromkeys(args.values(), value)}
        return result and with_args(item, [result.get(arg) or self.rewritten([arg])[0] for arg in item.args])
