"""From the user's random variables to sources."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from operator import attrgetter
from typing import Any

import sympy
from flint import fmpq

from symprob.calculus.decisions import NIL, NONZERO, settled
from symprob.calculus.elementary import power
from symprob.calculus.facts import Facts
from symprob.calculus.workspace import check_deadline, setting, ws
from symprob.engine.description import describe, short
from symprob.engine.finite import support_size, tabulate
from symprob.engine.given import Given
from symprob.engine.lowering import Lowering
from symprob.engine.nodes import (
    FALSE,
    TRUE,
    Node,
    conjuncts,
    const,
    every,
    is_whole,
    negation,
    relation,
    some,
    variables_of,
)
from symprob.engine.sources import (
    CodedTable,
    DensityLaw,
    RowsLaw,
    SampleInfo,
    Source,
    Value,
    Weight,
    ancestry,
    borrowing,
    encoding,
    named_node,
    plain,
    statistic,
)
from symprob.engine.translation import Expressions
from symprob.errors import ModelError
from symprob.families.continuous import NORMAL
from symprob.families.family import COUNT, NOT_NEGATIVE, POSITIVE, PROBABILITY, SIZE, Domain
from symprob.model.laws import Component, Defined, Density, Gaussian, Named, Table, Urn
from symprob.model.named import domain_of
from symprob.model.samples import Observed, Sample, Statistic
from symprob.model.variable import RandomVariable, lineage

_ZERO = Domain("exactly 0", 0, 0, low_included=True)
_PARENTS = attrgetter("law.parents")


@dataclass
class UrnInfo:
    size: int
    draws: list[Source] = field(default_factory=list)


class UrnRows(Mapping[tuple[int, ...], dict[int, int]]):
    """What is left in an urn after each list of earlier draws. The rows are made only when asked for."""

    def __init__(self, counts: dict[int, int], drawn: int) -> None:
        self.counts, self.drawn = counts, drawn

    def __getitem__(self, key: tuple[int, ...]) -> dict[int, int]:
        if any(key.count(value) > self.counts[value] for value in key):
            raise KeyError(key)
        return {value: left for value, count in self.counts.items() if (left := count - key.count(value))}

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return (key for key in product(self.counts, repeat=self.drawn) if key in self)

    def __len__(self) -> int:
        return min(len(self.counts) ** self.drawn, 10**9)


class Model(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self.nodes: dict[RandomVariable, Node] = {}
        self.names: dict[str, RandomVariable] = {}
        self.tables: dict[int, CodedTable] = {}  # by the identity of the rows, which variables may share
        self.blocks: dict[Any, list[Node]] = {}
        self.samples: dict[Any, SampleInfo] = {}
        self.normalisers: dict[Any, Node] = {}

    def variable(self, variable: RandomVariable) -> Node:
        if (found := self.nodes.get(variable)) is not None:
            return found
        outer = self.bound, self._in_branch, self._in_law
        self.bound, self._in_branch, self._in_law = {}, False, True
        if missing := [parent for parent in variable.law.parents if parent not in self.nodes]:
            for item in lineage(missing, _PARENTS, self.nodes):
                if item not in self.nodes:
                    self._add(item)
        found = self.nodes.get(variable) or self._add(variable)
        self.bound, self._in_branch, self._in_law = outer
        return found

    def _add(self, variable: RandomVariable) -> Node:
        check_deadline()
        self._claim_name(variable)
        law, name = variable.law, variable.name
        if isinstance(law, Named):
            found = self._named(name, law)
        elif isinstance(law, Table):
            found = self._table(name, law)
        elif isinstance(law, Defined):
            for value, domain, what in law.requirements:
                self._require(self.value(value), domain, what)
            found = self.outcome(law.expr)
        else:
            found = self._component(name, law) if isinstance(law, Component) else self._statistic(name, law)
        self.nodes[variable] = found
        if found.op not in ("var", "const"):  # a message should name a mixture, and not spell out its parts
            ws.cache("names").setdefault(found, name)
        if variable.origin is not None:
            sample = self._sample(variable.origin)
            sample.members_made.update(ancestry([found], sample.shared))
        return found

    def _claim_name(self, variable: RandomVariable) -> None:
        if variable.named_by_user and self.names.setdefault(variable.name, variable).identity != variable.identity:
            raise ModelError(
                f"two different variables are named {variable.name}. Give each its own name, or use iid() for copies."
            )

    def _require(self, value: Node, domain: Domain, what: str, jumps: bool = False) -> None:
        if domain.low is not None and domain.low == domain.high and value.op == "const":
            self.validator.assume(
                value.data - domain.low,
                NIL,
                lambda: f"{what} is {short(describe(value))}, but it must be {domain.text}.",
            )
        else:
            self.validator.require(value, domain, what, jumps)

    def _named(self, name: str, law: Named) -> Node:
        family, parameters = law.family, []
        for assumption in law.assumptions:
            self.assume(assumption)
        for keyword, expr in law.arguments.items():
            value = self._lazily(expr) if law.trusted else self.value(expr)
            if not law.trusted and not expr.is_Rational:
                self._require(value, domain_of(family, keyword), f"the {keyword} of {name}", not family.discrete)
            exponent = fmpq(int(2 * family.alternatives.get(keyword, ("", 1))[1]), 2)
            parameters.append(const(power(settled(value.data), exponent)) if value.op == "const" else value**exponent)
        by_name = dict(zip(family.parameters, parameters))
        for first, second, mask in family.ordered:
            domain = NOT_NEGATIVE if mask & NIL else POSITIVE
            self._require(by_name[second] - by_name[first], domain, f"the {second} of {name} less its {first}")
        if family.centre and any(by_name[spread] is FALSE for spread in family.scales):
            return by_name[family.centre]
        return named_node(name, family, parameters)

    def _weight(self, p: sympy.Expr, outcome: sympy.Expr, name: str, checked: bool) -> Weight:
        value = self._lazily(p)
        if not checked:
            self._require(value, PROBABILITY, f"the probability that {name} is {outcome}")
        return plain(settled(value.data)) if value.op == "const" else value

    def _plain_outcome(self, value: sympy.Expr) -> Value:
        if value.is_Integer:
            return value.p
        found = self.outcome(value)
        if found.op != "const":
            raise ModelError(f"a value in a table must be a plain number or formula, but one is {short(value)}.")
        return plain(found.data)

    def _rows(self, name: str, law: Table) -> dict[tuple[Value, ...], dict[Value, Weight]]:
        rows = {}
        for key, row in law.rows.items():
            if not law.complete and not all(p.is_Rational for p in row.values()):
                excess = self.value(sympy.Add(*row.values())) - 1
                self._require(excess, _ZERO, f"the total probability in the table of {name}, less 1,")
            weights: dict[Value, Weight] = {}
            for value, p in row.items():
                outcome = self._plain_outcome(value)
                weight = fmpq(p.p, p.q) if p.is_Rational else self._weight(p, value, name, law.complete)
                weights[outcome] = weights[outcome] + weight if outcome in weights else weight
            rows[tuple(map(self._plain_outcome, key))] = weights
        return rows

    def _table(self, name: str, law: Table) -> Node:
        if id(law.rows) not in self.tables:
            self.tables[id(law.rows)] = CodedTable(self._rows(name, law))
        table, given = self.tables[id(law.rows)], tuple(map(self.variable, law.given))
        rows = table.rows
        if given and not law.complete and not _covers(table, given):
            listed = some(every(relation(item - value, NIL) for item, value in zip(given, key)) for key in rows)
            parents = ", ".join(parent.name for parent in law.given)
            self.validator.forbid(
                negation(listed),
                Given(),
                lambda: f"the table of {name} has no row for some values of {parents} that can happen. Add those rows.",
            )
        return table.node(name, given)

    def _component(self, name: str, law: Component) -> Node:
        block = law.block
        if isinstance(block, Urn):
            return self._draw(name, block)
        if block.identity not in self.blocks:
            self.blocks[block.identity] = self._gaussian(block) if isinstance(block, Gaussian) else self._density(block)
        return self.blocks[block.identity][law.index]

    def _draw(self, name: str, block: Urn) -> Node:
        """Draws are exchangeable, so each is taken next after those that the query has already met."""
        urn = ws.cache("urns").setdefault(block.identity, UrnInfo(sum(block.counts.values())))
        counts = {self._plain_outcome(value): count for value, count in block.counts.items() if count}
        codes, decode = encoding(counts)
        rows = UrnRows({codes[value]: count for value, count in counts.items()}, len(urn.draws))
        law = RowsLaw(
            tuple(draw.node for draw in urn.draws), rows, tuple(sorted(codes.values())), urn.size - len(urn.draws)
        )
        urn.draws.append(source := Source(name, True, law))
        return decode(source.node)

    def _density(self, block: Density) -> list[Node]:
        members = [Source(name, block.discrete) for name in block.names]
        self.bound = {symbol: member.node for symbol, member in zip(block.symbols, members)}
        region = [part for condition in block.where for part in conjuncts(self.event(condition))]
        law = DensityLaw(members, (*region, self.value(block.density)))
        self.bound = {}
        for member in members:
            member.define(law)
        law.bounded = _is_bounded(members)
        key = block.symbols, block.density, block.where, block.normalize, block.discrete
        if not block.trusted and key not in self.normalisers:
            self.normalisers[key] = self.validator.normaliser(law, ", ".join(block.names), block.normalize)
        law.has_mass_one = True
        law.factors += (self.normalisers.get(key, TRUE),)
        return [member.node for member in members]

    def _gaussian(self, block: Gaussian) -> list[Node]:
        """Each component given those before it."""
        means, cov = [self.value(m) for m in block.mean], [[self.value(c) for c in row] for row in block.cov]
        found, what = [], f"the covariance matrix of {', '.join(block.names)}"
        for i, name in enumerate(block.names):
            self._require(cov[i][i], NOT_NEGATIVE, f"in {what}, the variance of {name}", jumps=True)
        for i, name in enumerate(block.names):
            variance, later = cov[i][i], range(i + 1, len(means))
            self._require(
                variance,
                NOT_NEGATIVE,
                f"{what} must be positive semidefinite; the variance of {name} given the others",
                jumps=True,
            )
            if variance.op == "const" and not settled(variance.data):
                for j in later:
                    self._require(
                        cov[j][i], _ZERO, f"{what} must be positive semidefinite; one covariance with a fixed quantity"
                    )
                found.append(means[i])
                continue
            spread = (
                const(power(settled(variance.data), fmpq(1, 2))) if variance.op == "const" else variance ** fmpq(1, 2)
            )
            found.append(named_node(name, NORMAL, (means[i], spread)))
            for j in later:
                means[j] += (found[i] - means[i]) * cov[j][i] / variance
                cov[j] = [c - cov[j][i] * cov[i][k] / variance for k, c in enumerate(cov[j])]
        return found

    def _sample(self, sample: Sample) -> SampleInfo:
        if sample.identity not in self.samples:
            size = self.value(sample.size)
            self._require(size, COUNT, f"the size of the sample of {sample.name}")
            shared = frozenset(variables_of(map(self.variable, sample.shared)))
            typical = self.outcome(sample.typical)
            member = partial(self._member, sample, ws.facts)
            self.samples[sample.identity] = SampleInfo(sample.name, size, typical, shared, member)
            if not isinstance(sample.typical, RandomVariable):
                self.validator.require_real([typical], Given())
        return self.samples[sample.identity]

    def _member(self, sample: Sample, facts: Facts, i: int) -> Node:
        """A member is made when first needed and kept for all cases, so it must not see the facts of one case."""
        with setting(facts=facts):
            return self.variable(sample.member(i))

    def _statistic(self, name: str, law: Statistic) -> Node:
        sample = self._sample(law.sample)
        typical, size = sample.typical, sample.size
        if law.kind in ("data", "distinct"):
            return statistic(sample, "distinct", None, True, name) if law.kind == "distinct" else TRUE
        if law.kind == "count":
            return statistic(sample, "total", relation(typical - self.outcome(law.argument), NIL), True, name)
        self.value(law.sample.typical)  # what follows needs numbers, not labels
        if law.kind in ("sum", "mean"):
            summed = statistic(sample, "total", typical, is_whole(typical), f"sum({sample.name})")
            if law.kind == "mean":
                self.validator.require_of_size(size, SIZE, f"the size of the sample in {name}")
            return summed / size if law.kind == "mean" else summed
        argument = self.value(law.argument)
        if law.kind == "var":
            self.validator.require_of_size(size, SIZE, f"the size of the sample in {name}")
            self.validator.require_of_size(size - argument, POSITIVE, f"n - ddof in {name}")
            return statistic(sample, "squares", None, False, f"ss({sample.name})") / (size - argument)
        self.validator.require_of_size(argument, SIZE, f"the rank or size in {name}")
        self.validator.require_of_size(size - argument, COUNT, f"the size less the rank in {name}")
        return statistic(sample, "order", argument, is_whole(typical), name)

    def observed(self, event: Observed) -> Node:
        whole, data = event.args
        sample = self._sample(whole.law.sample)
        self.variable(whole)
        known = {value: self.outcome(value) for value in set(data)}
        return relation(statistic(sample, "data", tuple(known[value] for value in data), True, whole.name), NONZERO)


def _covers(table: CodedTable, given: tuple[Node, ...]) -> bool:
    """Whether there is plainly a row for every combination of the parents' values."""
    rows, domains = table.rows, []
    for item in given:
        law = item.data.law if item.op == "var" else None
        if isinstance(law, RowsLaw):
            domains.append(law.values)
        elif (
            law is not None
            and not item.data.parents
            and support_size(item.data)
            and support_size(item.data) <= len(rows)
        ):
            domains.append(tuple(key[0] for key in tabulate([item], []).weights))
        else:
            return False
    known = ws.cache("covered")
    if (question := (table, *domains)) not in known:
        known[question] = prod(map(len, domains)) <= len(rows) and all(key in rows for key in product(*domains))
    return known[question]


def _is_bounded(members: list[Source]) -> bool:
    lowering = Lowering()
    with borrowing():
        lowering.learn_supports(members)
        with lowering.knowing(members):
            return all(None not in ws.facts.range(member.symbol) for member in members)
