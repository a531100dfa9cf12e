"""The rules that give the joint law of some statistics of a sample. Each raises NoClosedForm if it does not apply."""

from functools import partial

from symprob.calculus.cases import cases
from symprob.calculus.decisions import NIL, NONNEG, POS, holds
from symprob.calculus.elementary import power
from symprob.calculus.form import ONE, ZERO, Form, as_form, total
from symprob.calculus.functions import choose, gamma
from symprob.calculus.regions import EPSILON, Term
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import check_size, record, setting
from symprob.engine.closure import Member, added, as_member
from symprob.engine.collapsing import as_variable, disjoint_cells
from symprob.engine.finite import Table, support_size, tabulate
from symprob.engine.finite_samples import Kind, distinct_chance, distinct_table, statistics_table
from symprob.engine.lowering import Lowering, supports_of
from symprob.engine.measure import Request, measure, takes_shortcuts
from symprob.engine.nodes import (
    EVENT_OPERATIONS,
    TRUE,
    Node,
    combination,
    const,
    is_countable,
    is_whole,
    linear_parts,
    relation,
    rewritten,
    subnodes,
)
from symprob.engine.order_statistics import order_statistics
from symprob.engine.replacing import Replacements
from symprob.engine.sources import (
    NamedLaw,
    SampleInfo,
    Source,
    TermsLaw,
    Value,
    Weight,
    ancestry,
    formula_node,
    named_node,
    plain,
    statistic,
    table_node,
)
from symprob.families.continuous import GAMMA, NORMAL, UNIFORM
from symprob.families.discrete import BERNOULLI, BINOMIAL, DIE, DISCRETE_UNIFORM

MAX_COUNTED = 6
MAX_UNIFORMS = 400
MAX_LEVEL = 60
FEW = 3  # so few members are as quick one by one


def known_size(sample: SampleInfo) -> int | None:
    return sample.size.data.integer if sample.size.op == "const" else None


def _total_by_closure(sample: SampleInfo, source: Source) -> Node:
    summand = source.law.argument
    if summand.op in EVENT_OPERATIONS:
        with supports_of(sample.shared):
            chance = formula_node(measure(Request(summand, frozen=sample.shared)), sample.shared)
        summand = named_node("I", BERNOULLI, [chance])
    shift, parts = linear_parts(summand)
    if len(parts) != 1:
        raise NoClosedForm
    ((part, scale),) = parts.items()
    member = as_member(part) if sample.fixes_law_of(part) else None
    if member is None and known_size(sample) is None and not sample.shared and part.op != "var":
        member = as_member(as_variable(part, lambda target: measure(Request(targets=(target,)))))
    if member is None:
        raise NoClosedForm
    record("members added", sample=sample, summand=source.law.argument, member=member)
    return (
        added([(member, sample.size)]).node((source.node - sample.size * shift) / scale) * scale + sample.size * shift
    )


def by_closure(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if len(statistics) > 1 or statistics[0].law.kind != "total":
        raise NoClosedForm
    return {statistics[0]: _total_by_closure(sample, statistics[0])}


def of_normal_sample(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """The mean and the squared deviations of a normal sample are independent."""
    member = as_member(sample.typical)
    if member is None or member.family is not NORMAL or not sample.fixes_law_of(sample.typical):
        raise NoClosedForm
    found = {}
    for source in statistics:
        if source.law.kind == "squares":
            found[source] = (
                Member(GAMMA, ((sample.size - 1) / 2, const(2))).node(source.node / member.parameters[1] ** 2)
                * member.parameters[1] ** 2
            )
        elif source.law.kind == "total" and source.law.argument is sample.typical:
            found[source] = _total_by_closure(sample, source)
        else:
            raise NoClosedForm
    record("normal sample", sample=sample)
    return found


def squares_in_totals(source: Source) -> Node:
    """The sum of squared deviations from the mean, from the totals of the members and of their squares."""
    sample = source.law.sample
    first, second = (
        statistic(sample, "total", sample.typical**n, is_whole(sample.typical), name)
        for n, name in ((1, f"sum({sample.name})"), (2, f"sum({sample.name}^2)"))
    )
    return second - first**2 / sample.size


def of_finite_sample(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    by_kind = {
        kind: [s for s in statistics if s.law.kind == kind] for kind in ("total", "order", "distinct", "squares")
    }
    totals, orders, distinct, squares = by_kind.values()
    given = [sample.size, *(s.law.argument for s in orders), *(source.node for source in sample.shared)]
    summands = [source.law.argument for source in totals]
    sizes = [support_size(source) for source in ancestry([sample.typical, *given, *summands])]
    if 0 in sizes or len(totals + orders + distinct + squares) < len(statistics):
        raise NoClosedForm
    has_quicker_formula = (orders and (known_size(sample) or 0) > 60) or (distinct and uniform_size(sample) is not None)
    if len(statistics) == 1 and has_quicker_formula and not sample.population:
        raise NoClosedForm
    if squares:
        return {squares[0]: squares_in_totals(squares[0])}
    tables = {}
    for key in tabulate(given, []).weights:
        n, ranks, shared = key[0], key[1 : 1 + len(orders)], key[1 + len(orders) :]
        one = tabulate([sample.typical, *summands], [], (given[1 + len(orders) :], Table({shared: 1})))
        one = _with_equal_rows_merged(one) if distinct else one
        if not all(isinstance(k, int) for k in (n, *ranks)) or (
            orders and any(isinstance(k[0], Form) for k in one.weights)
        ):
            raise NoClosedForm
        unit = as_form(sample.population) / one.scale if sample.population else ONE
        kinds = [Kind(values[0], plain(unit * weight), values[1:]) for values, weight in one.weights.items()]
        table = statistics_table(kinds, n, sorted(set(ranks)), bool(distinct), not sample.population)
        places = [
            *range(len(totals)),
            *(len(totals) + sorted(set(ranks)).index(r) for r in ranks),
            *([-1] if distinct else []),
        ]
        tables[key] = Table({tuple(values[i] for i in places): w for values, w in table.weights.items()}, table.scale)
    record("finite sample", sample=sample, statistics=totals + orders + distinct, tables=tables)
    return _columns(totals + orders + distinct, given, tables)


def _with_equal_rows_merged(table: Table) -> Table:
    """Values that are written differently may be equal, for some values of the symbols or for all."""
    if not any(isinstance(value, Form) for key in table.weights for value in key):
        return table
    weights: dict[tuple[Value, ...], Weight] = {}
    for key, weight in table.weights.items():
        same = next((seen for seen in weights if all(holds(as_form(a) - b, NIL) for a, b in zip(key, seen))), key)
        weights[same] = weights.get(same, 0) + weight
    return Table(weights, table.scale)


def _columns(statistics: list[Source], given: list[Node], tables: dict[tuple[Value, ...], Table]) -> Replacements:
    """Variables with these joint tables: a row is chosen, and each statistic is read from it."""
    keys = list({key: None for table in tables.values() for key in table.weights})
    names = {key: key[0] if len(statistics) == 1 else i for i, key in enumerate(keys)}
    (first, *others), name = tables.values(), statistics[0].name
    if not others and not isinstance(first.scale, Form):
        row = table_node(
            name, (), {(): {names[k]: w for k, w in first.weights.items()}}, first.scale, statistics[0].node
        )
    else:
        rows = {key: {names[k]: plain(as_form(w) / t.scale) for k, w in t.weights.items()} for key, t in tables.items()}
        row = table_node(name, given, rows, definition=statistics[0].node)
    if len(statistics) == 1:
        return {statistics[0]: row}
    return {
        s: table_node(s.name, [row], {(names[key],): {key[i]: 1} for key in keys}, definition=s.node)
        for i, s in enumerate(statistics)
    }


def by_order(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    if any(source.law.kind != "order" for source in statistics) or (
        is_countable(sample.typical) and not is_whole(sample.typical)
    ):
        raise NoClosedForm
    return order_statistics(sample, statistics)


def of_uniform_sum(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """The Irwin-Hall density, by inclusion and exclusion over how many members pass their upper end."""
    source, member = statistics[0], sample.typical
    if (
        statistics[1:]
        or source.law.argument is not member
        or member.op != "var"
        or (known_size(sample) or FEW + 1) <= FEW
    ):
        raise NoClosedForm
    if getattr(member.data.law, "family", None) is not UNIFORM or not takes_shortcuts() and known_size(sample):
        raise NoClosedForm
    check_size(known_size(sample) or 0, MAX_UNIFORMS, "uniform variables in one sum")
    summed, passing, frozen = Source(source.name, False), Source("j", True), sample.size.variables
    x, j = summed.pin(), passing.pin()

    def density(j: Form) -> Term:
        if holds(n := Lowering(frozen)(sample.size), NIL):
            return Term((), 1 / EPSILON if holds(j, NIL) else ZERO, 0, (x,))
        inside = all(holds(*c) for c in [(j, NONNEG), (x, POS), (n - x, POS), (n - j, NONNEG), (x - j, NONNEG)])
        return Term((), power(-1, j) * choose(n, j) * power(x - j, n - 1) / gamma(n) if inside else ZERO)

    values = [as_form(i) for i in range(count)] if (count := known_size(sample)) else [j]
    with supports_of(frozen), setting(generic=0):
        terms = [t._replace(guards=guards) for v in values for guards, t in cases(partial(density, v)) if t.body]
    with setting(generic=x.bit):
        members, terms = ([summed], disjoint_cells(terms, summed)) if count else ([summed, passing], terms)
    joint = TermsLaw(members, terms, tuple(frozen), member, signed=not count)
    for variable in members:
        variable.define(joint)
    low, high = member.data.law.inputs
    summed.definition = (source.node - sample.size * low) / (high - low)
    record("uniform sum", sample=sample, source=summed, terms=terms)
    return {source: summed.node * (high - low) + sample.size * low}


def by_counts(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    """For a sample of any size from a few values: how often each is seen, as a chain of binomials."""
    totals = [source.law.argument for source in statistics if source.law.kind == "total"]
    if sample.shared or known_size(sample) is not None or not all(map(support_size, ancestry([sample.typical]))):
        raise NoClosedForm
    if squares := [source for source in statistics if source.law.kind == "squares"]:
        return {squares[0]: squares_in_totals(squares[0])}
    table = tabulate(totals if len(totals) == len(statistics) else [*totals, sample.typical], [])
    if len(table.weights) > MAX_COUNTED or any(s.law.kind not in ("total", "distinct") for s in statistics):
        raise NoClosedForm
    table = table if len(totals) == len(statistics) else _with_equal_rows_merged(table)
    counts, left, weight_left = {}, sample.size, as_form(table.scale)
    for i, (key, weight) in enumerate(sorted(table.weights.items(), key=lambda row: str(row[0]), reverse=True)):
        last = i == len(table.weights) - 1
        counts[key] = left if last else named_node("N", BINOMIAL, (left, as_form(weight) / weight_left))
        left, weight_left = left - counts[key], weight_left - weight
    return {
        source: combination(
            (count, as_form(key[totals.index(source.law.argument)]))
            if source.law.kind == "total"
            else (relation(count, POS), ONE)
            for key, count in counts.items()
        )
        for source in statistics
    }


def with_distinct_compared(nodes: list[Node], source: Source) -> list[Node] | None:
    """For a sample of any size, if the number of distinct values is only compared with levels near n, or near 0.

    Only the chances of the values up to the farthest level are then needed, and one more value stands for the rest.
    """
    sample, size = source.law.sample, uniform_size(source.law.sample)
    if size is None or sample.size.op != "const" or known_size(sample) is not None:
        return None
    n, levels = sample.size.data, {}
    for item in subnodes(nodes):
        if item.op == "rel" and list((line := linear_parts(item.args[0]))[1]) == [source.node]:
            levels[item] = -line[0] / line[1][source.node]
    if not levels or source in ancestry(rewritten(nodes, lambda item: TRUE if item in levels else None)):
        return None
    for start, step in ((n, -1), (ZERO, 1)):
        distances = [((level - start) * step).rational for level in levels.values()]
        if None not in distances and (farthest := max(0, int(max(distances).floor()))) <= MAX_LEVEL:
            chances = {i: distinct_chance(size, n, start + step * i) for i in range(farthest + 1)}
            chances[farthest + 1] = 1 - total(chances.values())
            distance = table_node("I", (), {(): {i: plain(chance) for i, chance in chances.items()}})
            return rewritten(nodes, {source.node: distance * step + start}.get)
    return None


def uniform_size(sample: SampleInfo) -> Form | None:
    law = sample.typical.data.law if sample.typical.op == "var" else None
    if isinstance(law, NamedLaw) and law.family in (DIE, DISCRETE_UNIFORM) and all(p.op == "const" for p in law.inputs):
        (low,), (high,) = law.family.ends(*(p.data for p in law.inputs))
        return high - low + 1
    return None


def of_distinct(sample: SampleInfo, statistics: list[Source]) -> Replacements:
    n, size = known_size(sample), uniform_size(sample)
    if len(statistics) > 1 or statistics[0].law.kind != "distinct" or n is None or size is None:
        raise NoClosedForm
    table = distinct_table(size, n)
    record("finite sample", sample=sample, statistics=statistics, tables={(): table})
    return _columns(statistics, [], {(): table})


RULES = (by_closure, of_normal_sample, of_finite_sample, by_order, of_distinct, of_uniform_sum, by_counts)
