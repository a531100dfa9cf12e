"""Introducing the variables: what the user declared, what the engine named, and their densities and tables."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import sympy

from symprob.calculus.cases import supposing
from symprob.calculus.decisions import POS
from symprob.calculus.facts import Facts
from symprob.calculus.form import as_form, new_symbol
from symprob.calculus.workspace import calculate, ws
from symprob.calculus.writing import write
from symprob.engine.lowering import Factor
from symprob.engine.models import Model
from symprob.engine.nodes import EVENT_OPERATIONS, Node, rewritten, subnodes, variables_of
from symprob.engine.sources import NamedLaw, RowsLaw, Source, StatisticLaw
from symprob.families.family import Family
from symprob.model.laws import Component, Defined, Density, Gaussian, Named, Select, Table, Urn
from symprob.model.samples import Sample, Statistic
from symprob.model.variable import RandomVariable
from symprob.render.shown import (
    DOTS,
    Shown,
    declaration,
    family_member,
    law_at,
    listing,
    plus,
    related,
    substituted,
    total,
    words,
)
from symprob.render.steps import Grid, in_words
from symprob.render.working.names import Names
from symprob.render.working.narrator import CANNOT_SHOW, Narrator

MAX_DECLARED = 6
MAX_TABLE = 9


def _members(sample: Sample) -> Shown:
    last = Shown("member", (sample.base, sample.size))
    if sample.size.is_Integer and sample.size < 4:
        return listing(Shown("member", (sample.base, i + 1)) for i in range(int(sample.size)))
    return listing([Shown("member", (sample.base, 1)), DOTS, last])


def _declared(variable: RandomVariable, model: Model) -> list[Any]:
    """The clause that introduces a variable, or nothing if its density or table will."""
    law = variable.law
    if isinstance(law, Named):
        return [declaration(variable)]
    if isinstance(law, Defined) and isinstance(law.expr, Select):
        part, *choices = law.expr.args
        return [variable, " equals ", *in_words(choices, " or "), ", as chosen by ", part]
    if isinstance(law, Defined):
        return [] if getattr(law.expr, "name", None) == variable.name else [related(variable, "=", law.expr)]
    if not isinstance(law, Component) or isinstance(law.block, Density):
        return []
    block = law.block
    if variable is not next(v for v in model.nodes if getattr(v.law, "block", None) is block):
        return []
    names = tuple(map(sympy.Symbol, block.names))
    if isinstance(block, Gaussian) and len(names) <= 5:
        return [related(names, "~", Shown("family", ("N", (block.mean, sympy.ImmutableMatrix(block.cov)))))]
    if isinstance(block, Urn):
        return [*in_words(names), f" are drawn without replacement from {sum(block.counts.values())} items"]
    return [*in_words(names), " are jointly normal"]


def model_in_words(model: Model) -> list[Any]:
    samples = {}
    for variable in model.nodes:
        if (sample := variable.law.sample if isinstance(variable.law, Statistic) else variable.origin) is not None:
            samples[sample.identity] = sample
    copied = {name for sample in samples.values() for name in map(str, sample.base.free_symbols)}
    clauses, seen = [], set()
    for variable in sorted(model.nodes, key=lambda variable: variable.identity[0]):
        is_member = not variable.named_by_user and variable.name.rpartition("_")[0] in copied
        if (
            variable.origin is None
            and not is_member
            and variable.name not in seen
            and (clause := _declared(variable, model))
        ):
            seen.add(variable.name)
            clauses.append(clause)
    roots = sum(isinstance(v.law, Named) and not v.law.parents and v.name in seen for v in model.nodes)
    are_independent = roots == len(clauses) > 1 and not samples
    if len(clauses) > MAX_DECLARED:
        clauses = [*clauses[:2], ["..."], clauses[-1]]
    variances = [v for v in model.nodes if isinstance(v.law, Statistic) and v.law.kind == "var"]
    for sample in samples.values():
        given = [" given ", *in_words(sample.shared)] if sample.shared else []
        clauses.append([_members(sample), " are independent copies of ", sample.base, *given])
    clauses += [[v, " is their sample variance, with divisor ", v.law.sample.size - v.law.argument] for v in variances]
    return (
        ["Suppose that ", *joined_clauses(clauses), " are independent. " if are_independent else ". "]
        if clauses
        else []
    )


def definition(names: Names, variable: RandomVariable) -> list[Any]:
    """What a letter that is not the user's stands for."""
    item = names.definitions[variable]
    if item.op != "var":
        return [related(variable, "=", names.expression(item))]
    law = item.data.law
    if item.data.definition is not None and isinstance(law, RowsLaw):
        return [variable, " numbers the values of ", names.expression(item.data.definition)]
    if item.data.definition is not None and names.is_floored(item.data.definition):
        return [related(variable, "=", sympy.floor(names.expression(item.data.definition), evaluate=False))]
    if item.data.definition is not None:
        return [variable, " is the number of whole turns in the angle ", names.expression(item.data.definition)]
    if not isinstance(law, StatisticLaw):
        return [variable, " numbers the values of ", sympy.Symbol(item.data.name)]
    if law.kind == "total" and item in names.spelt:
        return [related(variable, "=", names.spelt[item])]
    size, i = names.expression(law.sample.size), sympy.Symbol("i")
    if law.kind == "total" and law.argument.op in EVENT_OPERATIONS:
        return [variable, " counts how many of the ", size, " have ", names.event(law.argument)]
    if law.kind == "total" and law.sample.population:
        draws = [law.sample.member(j) for j in range(int(size))]
        terms = (rewritten([law.argument], {draws[0]: draw}.get)[0] for draw in draws)
        return [related(variable, "=", plus(map(names.expression, terms)))]
    if law.kind == "total":
        summand = names.expression(law.argument)
        member = substituted(summand, {v: sympy.Symbol(f"{v.name}_i") for v in summand.atoms(RandomVariable)})
        return [related(variable, "=", total(True, member, i, 1, size))]
    if law.kind == "order":
        return [variable, " is the value of rank ", names.expression(law.argument), " from the least"]
    return [
        variable,
        {"squares": " is the sum of squared deviations from the sample mean"}.get(
            law.kind, " is the number of different values"
        ),
    ]


def _unmet(n: Narrator, nodes: Iterable[Node]) -> Iterator[list[Any]]:
    for source in variables_of(nodes):
        variable = n.names.variable(source)
        if variable in n.names.definitions and n.first_time("letter", variable):
            inner = n.names.definitions[variable]
            yield from () if inner.op == "var" else _unmet(n, [inner])
            yield definition(n.names, variable)


def define(n: Narrator, nodes: Iterable[Node]) -> list[Any]:
    """A sentence that introduces the letters for these nodes' variables that the reader has not met."""
    clauses = list(_unmet(n, nodes))
    opening = "Let " if all(len(clause) == 1 for clause in clauses) else "Here "
    return [opening, *joined_clauses(clauses), ". "] if clauses else []


def let(n: Narrator, item: Node) -> list[Any]:
    """A sentence that gives the node a letter, unless it has had one."""
    letter = n.names.letter(item)
    is_new = letter in n.names.definitions and n.first_time("letter", letter)
    return [*define(n, [item]), "Let ", related(letter, "=", n.names.expression(item)), ". "] if is_new else []


def joined_clauses(clauses: Sequence[list[Any]]) -> list[Any]:
    return [
        part
        for i, clause in enumerate(clauses)
        for part in ("" if not i else ", " if clauses[i + 1 :] else " and ", *clause)
    ]


def named_law(n: Narrator, law: NamedLaw) -> Shown:
    return family_member(law.family, dict(zip(law.family.parameters, map(n.names.expression, law.inputs))))


def law_of(n: Narrator, source: Source) -> Shown:
    """f_X(x | parents), or the same for all the variables that share one law."""
    members = getattr(source.law, "members", [source])
    given = [n.is_at(parent) for parent in source.parents if parent not in members]
    if n.observed and source.definition is not None:
        given += map(n.names.event, n.observed)
    variables, values = zip(*((n.names.variable(member), n.names.value(member)) for member in members))
    return law_at("pmf" if source.is_integer else "pdf", variables, values, given)


@cache
def _usual_formula(family: Family) -> tuple[list[sympy.Symbol], sympy.Expr] | None:
    """A family's mass function in symbols. With numbers for them, the calculus would merge p^k and (1 - p)^(n - k)."""
    symbols = [sympy.Dummy(real=True) for _ in range(len(family.parameters) + 1)]

    def in_symbols() -> sympy.Expr:
        ws.facts = Facts()
        k, *parameters = (
            new_symbol(s, whole) for s, whole in zip(symbols, [True, *(d.whole for d in family.parameters.values())])
        )
        gaps = [gap for p, domain in zip(parameters, family.parameters.values()) for gap, _ in domain.gaps(p)]
        with supposing(*((gap, POS) for gap in gaps), *family.conditions(k, *parameters)):
            return write(family.density(k, *parameters))

    with suppress(*CANNOT_SHOW):
        return symbols, calculate(in_symbols, None)
    return None


def _learn_spelling(n: Narrator, source: Source, factor: Factor) -> None:
    law = source.law
    if isinstance(law, NamedLaw) and source.is_integer and len(factor) == 1 and factor[0].body.has(source.symbol):
        if (usual := _usual_formula(law.family)) is not None and not any(
            p.op == "select" for p in subnodes(law.inputs)
        ):
            values = [n.names.value(source), *(n.names.expression(p, True) for p in law.inputs)]
            n.spellings.append((source, factor[0].body, usual[1].xreplace(dict(zip(usual[0], values)))))


def _sample_or_self(n: Narrator, source: Source) -> object:
    sample = getattr(n.names.variable(source), "origin", None)
    return source if sample is None else sample


def introduce(n: Narrator, laws: Sequence[tuple[Source, Factor]]) -> None:
    """One step with the density or mass function of each variable that has not had one."""
    new = [(source, factor) for source, factor in laws if n.first_time("law", source.law)]
    tabled = [source for source, _ in new if isinstance(source.law, RowsLaw)]
    show_tables(n, tabled, fresh=True)
    new = [(source, [t for t in factor if not t.deltas]) for source, factor in new if source not in tabled]
    if not (new := [(source, factor) for source, factor in new if factor]):
        return
    for source, factor in new[:4]:
        _learn_spelling(n, source, factor)
    kinds = {source.is_integer for source, _ in new}
    joint = len(getattr(new[0][0].law, "members", ())) > 1
    if len(new) > 1:
        opening = [
            "The laws are" if len(kinds) > 1 else "The mass functions are" if True in kinds else "The densities are"
        ]
    else:
        noun = "mass function" if True in kinds else "density"
        opening = [f"The joint {noun} is"] if joint else [f"The {noun} of ", n.names.variable(new[0][0]), " is"]
    # The members of one sample are alike, so the first stands for all.
    kinds_of = {_sample_or_self(n, source): (source, factor) for source, factor in new[::-1]}
    shown = [pair for pair in new if any(pair[0] is source for source, _ in kinds_of.values())][:4]
    chains = [n.equation([law_of(n, source)], factor) for source, factor in shown]
    others = [n.names.variable(source) for source, _ in new if not any(source is first for first, _ in shown)]
    rest = ["and likewise for ", *in_words(others), "."] if others else []
    n.say(*define(n, [source.node for source, _ in new[:4]]), *opening, *chains, *rest)


def outcome(n: Narrator, value: Any) -> Any:
    return n.names.outcome(n.form(value))


def joint_table_of(n: Narrator, source: Source) -> tuple[RandomVariable, ...]:
    """The chain of variables of the JointTable that a source is part of, if any."""
    for variable in n.names.variable(source).atoms(RandomVariable):
        parts = getattr(variable.law, "owned", ())
        if len(parts) > 1 and all(isinstance(part.law, Table) and part.law.complete for part in parts):
            return parts
    return ()


def has_row_numbers(sources: Iterable[Source]) -> bool:
    """Whether one of them only numbers the rows of a table of several statistics, and so has no name to show."""
    tabled = [source for source in sources if isinstance(source.law, RowsLaw) and source.definition is not None]
    return any(parent in tabled for source in tabled for parent in source.parents)


def is_joint_table(n: Narrator, sources: Sequence[Source]) -> bool:
    return len(sources) > 1 and len(found := {joint_table_of(n, source) for source in sources}) == 1 and found != {()}


def _joint_grid(first: RandomVariable, second: RandomVariable) -> Grid | None:
    margin, rows = first.law.rows[()], second.law.rows
    columns = sorted({value for row in rows.values() for value in row}, key=sympy.default_sort_key)
    if max(len(rows), len(columns)) > MAX_TABLE:
        return None
    body = ((a, *(margin[a] * row.get(b, 0) for b in columns)) for (a,), row in rows.items())
    return Grid(((related(first, "\\", second), *columns), *body))


def show_tables(n: Narrator, sources: Sequence[Source], fresh: bool = False) -> None:
    """The user's own tables, if they are few and small."""
    sources = [s for s in sources if isinstance(s.law, RowsLaw) and s.definition is None and not s.law.random_weights]
    for parts in dict.fromkeys(joint_table_of(n, source) for source in sources[:5]):
        if len(parts) == 2 and n.first_time("joint", parts) and (grid := _joint_grid(*parts)) is not None:
            n.say("The joint probabilities are", grid)
    sources = [
        s
        for s in sources
        if isinstance(s.law.rows, dict) and len(joint_table_of(n, s)) != 2 and (fresh or n.first_time("law", s.law))
    ]
    if 0 < len(sources) <= 5 and all(max(len(s.law.values), len(s.law.rows)) <= MAX_TABLE for s in sources):
        n.say(
            *define(n, [s.node for s in sources]),
            "The given probabilities are",
            *(_rows(n, source) for source in sources),
        )


def _rows(n: Narrator, source: Source) -> Grid:
    law = source.law
    events = [n.is_at(source, outcome(n, value)) for value in law.values]
    rows = [
        (words("given"), *events)
        if law.given and len(events) < 5
        else (events[0].lhs, *(event.rhs for event in events))
    ]
    for key, row in law.rows.items():
        given = [
            sympy.Eq(n.names.expression(item), outcome(n, value), evaluate=False) for item, value in zip(law.given, key)
        ]
        weights = (n.form(as_form(row.get(value, 0)) / law.scale) for value in law.values)
        rows.append((listing(given) if given else words("probability"), *weights))
    return Grid(tuple(rows))
