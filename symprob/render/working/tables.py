"""Finite models: counting outcomes, total probability, Bayes' rule, and means from a table."""

from collections.abc import Sequence
from math import prod
from typing import Any

from symprob.calculus.form import Form, as_form, product
from symprob.calculus.form import total as form_total
from symprob.engine.finite import Table, row_of, support_size, tabulate
from symprob.engine.nodes import EVENT_OPERATIONS, Node, conjuncts
from symprob.engine.sources import NamedLaw, Source, ancestry
from symprob.render.shown import DOTS, Shown, elided, listing, operator, over, plus, times, words
from symprob.render.steps import Grid, decimal, equal, in_words
from symprob.render.working.blocks import Block
from symprob.render.working.introductions import (
    define,
    has_row_numbers,
    introduce,
    is_joint_table,
    let,
    outcome,
    show_tables,
)
from symprob.render.working.narrator import Narrator

MAX_OUTCOMES = 1500  # of a model whose outcomes are gone through one by one
MAX_TERMS, MAX_COLUMNS = 8, 12


def chances(table: Table) -> list[tuple[tuple[Any, ...], Form]]:
    """The rows in order of their values, where those are numbers."""
    keys = list(table.weights)
    if not any(isinstance(value, Form) for key in keys for value in key):
        keys.sort()
    return [(key, as_form(table.weights[key]) / table.scale) for key in keys]


def abridged(n: Narrator, values: Sequence[Form], show: Any) -> Any:
    """The sum of show(i) for each i, with dots for the middle of a long one."""
    if len(values) <= MAX_TERMS:
        return plus(map(show, range(len(values))))
    return plus([*map(show, range(3)), elided(n.form(form_total(values[3:-1]))), show(len(values) - 1)])


def _show_laws(n: Narrator, sources: Sequence[Source]) -> None:
    show_tables(n, sources)
    named = [s for s in sources if isinstance(s.law, NamedLaw) and (support_size(s) or 0) > 2 and not _is_uniform(s)]
    if named and len(sources) <= 3:
        record, laws = n.laws_of(named)
        with n.at(record):
            introduce(n, laws)


def _is_uniform(source: Source) -> bool:
    if source.parents or (support_size(source) or 0) > MAX_OUTCOMES:
        return False
    return len(set(tabulate([source.node], []).weights.values())) == 1


def _probability(n: Narrator, label: Any, factors: Sequence[Node], value: Form) -> None:
    """One step that finds the chance of all the factors, from the outcomes that meet them."""
    sources = ancestry(factors)
    letters = define(n, factors)
    if not sources:
        n.say("Chance plays no part here:", equal(label, n.form(value)))
        return
    if prod(support_size(source) or 1 for source in sources) > MAX_OUTCOMES or not value or has_row_numbers(sources):
        is_one_table = len(sources) == 1 or all(source.definition is not None for source in sources)
        how = (
            "Add up the entries of the table that lie in the event:"
            if is_one_table
            else f"Sum out the {len(sources)} variables one at a time (variable elimination):"
        )
        n.say(*letters, how if value else "No outcome is of this kind:", equal(label, n.form(value)))
        return
    columns = list(dict.fromkeys([*(s.node for s in sources), *(item for s in sources for item in s.law.inputs)]))
    rows = [(dict(zip(columns, key)), p) for key, p in chances(tabulate(columns, factors))]
    if all(item.op in EVENT_OPERATIONS for item in factors) and all(map(_is_uniform, sources)):
        size = n.form(1 / rows[0][1])
        events = [[n.is_at(s, outcome(n, row[s.node])) for s in sources] for row, _ in rows[:MAX_TERMS]]
        subject, *listed = map(_one_or_all, [[e.lhs for e in events[0]], *([e.rhs for e in row] for row in events)])
        which = [", namely ", listing(listed)] if len(rows) <= MAX_TERMS and len(rows) * len(sources) <= 24 else []
        count = " equally likely values of "
        n.say(
            *letters,
            "The event holds for ",
            n.form(len(rows)),
            " of the ",
            size,
            count,
            subject,
            *which,
            ":",
            equal(label, over(n.form(len(rows)), size), n.form(value)),
        )
        return
    joint = is_joint_table(n, sources)

    def factorised(i: int) -> tuple[list[Any], list[Any]]:
        row, p = rows[i]
        events = {s: n.is_at(s, outcome(n, row[s.node])) for s in sources}
        if joint:
            return [operator("P", *events.values())], [n.form(p)]
        names = [operator("P", events[s], given=[events[parent] for parent in s.parents]) for s in sources]
        numbers = [
            as_form(row_of(s, [row[item] for item in s.law.inputs])[row[s.node]]) / getattr(s.law, "scale", 1)
            for s in sources
        ]
        if (rest := p / product(numbers)) != 1:
            names, numbers = [*names, operator("P", words("data"), given=list(events.values()))], [*numbers, rest]
        return names, [n.form(number) for number in numbers]

    values = [p for _, p in rows]
    in_symbols = (
        abridged(n, values, lambda i: times(factorised(i)[0]))
        if min(len(rows), 5) * (1 if joint else len(sources)) <= 8
        else None
    )
    in_numbers = abridged(n, values, lambda i: times(factorised(i)[1]))
    if len(rows) == 1:
        how = "By the multiplication rule," if sources[1:] and not joint else "From the law,"
    elif any(source.parents for source in sources) and not joint:
        how = "By the law of total probability,"
    else:
        how = f"Add the probabilities of the {len(rows)} outcomes in the event:"
    if (
        in_symbols is None
        and len(sources) <= 6
        and len(rows) > 1
        and not joint
        and any(source.parents for source in sources)
    ):
        variables = {source: n.is_at(source).lhs for source in sources}
        product_rule = times(
            operator("P", variables[s], given=[variables[parent] for parent in s.parents]) for s in sources
        )
        letters += ["The joint law factorises as ", product_rule, ". "]
    n.say(*letters, how, equal(label, in_symbols, in_numbers, n.form(value)))


def distribution(n: Narrator, nodes: Sequence[Node], table: Table, heading: Any = None) -> Grid:
    """Values along the top and probabilities below, with dots for the middle of a long table."""
    rows = chances(table)
    first, last = rows[:MAX_COLUMNS], rows[-1]
    is_rounded = all(p.rational is not None for _, p in (*first, last)) and any(p.rational.q > 10**12 for _, p in first)
    is_small = not is_rounded and all(len(p.key) < 16 for _, p in first)
    shown = rows if len(rows) <= (MAX_COLUMNS if is_small else 7) else [*rows[: 6 if is_small else 3], None, last]

    def column(key: tuple[Any, ...], p: Form) -> tuple[Any, Any]:
        return _one_or_all([outcome(n, value) for value in key]), decimal(n.form(p)) if is_rounded else n.form(p)

    heading = _one_or_all(list(map(n.names.expression, nodes))) if heading is None else heading
    columns = ((DOTS, DOTS) if row is None else column(*row) for row in shown)
    return Grid(tuple(zip((heading, words("probability, about" if is_rounded else "probability")), *columns)))


def _one_or_all(items: Sequence[Any]) -> Any:
    return tuple(items) if items[1:] else items[0]


def _how_tabulated(nodes: Sequence[Node]) -> str:
    sources = ancestry(nodes)
    if len(sources) == 1:
        return (
            "The law is"
            if all(item.op == "var" for item in nodes)
            else "Collect the outcomes that give the same value:"
        )
    if all(item.op == "var" for item in nodes) and len(nodes) < len(sources):
        return "Sum the joint probabilities over the other variables:"
    return "For each value, add the probabilities of the outcomes that give it:"


def _normalised(table: Table) -> tuple[Form, Table]:
    weight = form_total(map(as_form, table.weights.values()))
    return weight / table.scale, Table(table.weights, weight)


def table(n: Narrator, block: Block) -> None:
    targets, factors, found = block["targets"], block["factors"], block["table"]
    if not n.first_time("table", *targets, None, *factors) or not found.weights:
        return
    _show_laws(n, ancestry([*targets, *factors]))
    if factors:
        chance, found = _normalised(found)
        are_events = all(item.op in EVENT_OPERATIONS for item in factors)
        if not targets and not are_events:
            return
        label = operator("P", *(map(n.names.event, factors) if are_events else [words("data")]))
        if n.first_time("evidence", *factors):
            _probability(n, label, factors, chance)
        if targets:
            n.say(
                "Keep the outcomes that meet the condition, and divide their probabilities by ",
                label,
                ":",
                distribution(n, targets, found),
            )
    elif targets and any(item.variables for item in targets):
        is_plain = all(item.op == "var" for item in targets)
        is_declared = (
            is_plain and len(targets) == 1 and not targets[0].data.parents and ("law", targets[0].data.law) in n.told
        )
        is_declared |= (
            is_plain and len(targets) == 2 and is_joint_table(n, ancestry(targets)) and len(ancestry(targets)) == 2
        )
        if not is_declared and n.first_time("tabled", *map(n.names.expression, targets)):
            n.say(*define(n, targets), _how_tabulated(targets), distribution(n, targets, found))


def table_mean(n: Narrator, block: Block) -> None:
    item, conditions, label = block["node"], block["conditions"], n.label
    rows = [(as_form(key[0]), p) for key, p in chances(block["table"])]
    value = form_total(x * p for x, p in rows)
    if item.op not in EVENT_OPERATIONS or not block.children:
        n.tell(block.children)
        terms = abridged(n, [x * p for x, p in rows], lambda i: times(map(n.form, rows[i])))
        n.say("Weight each value by its probability:", equal(label, terms, n.form(value)))
        return
    raw = block.children[-1]
    (event,), factors = raw["targets"], raw["factors"]
    _show_laws(n, ancestry([event, *factors]))
    if not factors:
        _probability(n, label, conjuncts(event), value)
        return
    evidence = _normalised(raw["table"])[0]
    events, asked = [n.names.event(condition) for condition in conditions], n.names.event(item)
    above, below = operator("P", asked, *events), operator("P", *events)
    if item.variables <= set(ancestry(conditions)) and not any(item.variables & c.variables for c in conditions):
        n.say(
            "By Bayes' rule,",
            equal(
                label,
                over(times([operator("P", asked), operator("P", *events, given=[asked])]), below),
                over(above, below),
            ),
        )
    else:
        n.say("By the definition of conditional probability,", equal(label, over(above, below)))
    _probability(n, above, [*conjuncts(event), *factors], value * evidence)
    if n.first_time("evidence", *factors):
        _probability(n, below, factors, evidence)
    n.say("Divide:", equal(label, Shown("divided", (n.form(value * evidence), n.form(evidence))), n.form(value)))


def finite_part(n: Narrator, block: Block) -> None:
    if n.first_time("finite part", block["node"]):
        how = (
            "The terms are independent, so convolve their tables one after another:"
            if block["node"].op in ("add", "affine")
            else _how_tabulated([block["node"]])
        )
        letter = n.names.letter(block["node"], "S")
        n.first_time("tabled", letter)
        n.say(*let(n, block["node"]), how, distribution(n, [block["node"]], block["table"], letter))


def finite_sample(n: Narrator, block: Block) -> None:
    nodes, sample = [source.node for source in block["statistics"]], block["sample"]
    if not n.first_time("finite sample", *nodes):
        return
    show_tables(n, ancestry([sample.typical]))
    tables, subjects = list(block["tables"].values()), in_words(map(n.names.expression, nodes))
    if sample.population:
        how = "The order of the draws does not matter, so count the ways to choose how many of each kind are drawn"
    elif [source.law.kind for source in block["statistics"]] == ["total"]:
        how = (
            "The generating function of a sum of independent copies is a power of that of one copy. Read off its "
            "coefficients"
        )
    else:
        how = "The members are independent and alike, so count the ways to choose how many take each value"
    if len(tables) == 1:
        n.first_time("tabled", *(n.names.variable(source) for source in block["statistics"]))
        n.say(
            *define(n, nodes),
            how,
            ":",
            distribution(n, nodes, tables[0], _one_or_all(list(map(n.names.letter, nodes)))),
        )
    else:
        n.say(
            *define(n, nodes),
            how,
            ". This gives the law of ",
            *subjects,
            f" in each of the {len(tables)} cases of the size and parameters.",
        )
