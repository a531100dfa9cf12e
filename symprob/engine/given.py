"""The model under some conditions: expectations, tables and laws, each over the chance of the conditions."""

from collections.abc import Iterable, Sequence

from symprob.calculus.cases import in_order
from symprob.calculus.decisions import NEG, NIL, Split, holds, settled, surely
from symprob.calculus.form import ZERO, Form, as_form, total
from symprob.calculus.identities import is_zero
from symprob.calculus.intervals import value_of
from symprob.calculus.limits import infinity, is_infinite
from symprob.calculus.proofs import MAX_DEPTH
from symprob.calculus.regions import POINT, Term, by_width
from symprob.calculus.structure import by_power_of
from symprob.calculus.workspace import check_size, record, setting, ws
from symprob.engine.conjugacy import with_posteriors
from symprob.engine.description import describe, describe_event, short
from symprob.engine.finite import Table
from symprob.engine.gaussian import without_gaussian_model
from symprob.engine.lowering import Factor, Target
from symprob.engine.measure import Request, measure, remembered, table_of, takes_shortcuts
from symprob.engine.nodes import TRUE, Node, conjuncts, is_countable
from symprob.engine.observations import with_likelihoods
from symprob.engine.sampling import without_statistics
from symprob.engine.sources import Source, StatisticLaw, Value, Weight, ancestry, plain
from symprob.errors import UndefinedError

MAX_SYMBOLIC_ROWS = 1000


def independent_groups(nodes: Sequence[Node], frozen: frozenset[Source] = frozenset()) -> list[list[int]]:
    """The places of the nodes, grouped so that different groups share no source and no sample."""
    leaders: dict[object, object] = {}  # of those that are not their own

    def leader(item: object) -> object:
        while item in leaders:
            above = leaders[item]
            leaders[item] = item = leaders.get(above, above)
        return item

    def link(item: object, others: Iterable[object]) -> None:
        for other in others:
            if other not in frozen and (ours := leader(item)) != (theirs := leader(other)):
                leaders[ours] = theirs

    for source in ancestry(nodes, frozen):
        link(source, source.parents)
        if isinstance(source.law, StatisticLaw):
            link(source, [source.law.sample, *source.law.sample.members_made])
    for i, item in enumerate(nodes):
        link(i, item.variables)
    groups: dict[object, list[int]] = {}
    for i in range(len(nodes)):
        groups.setdefault(leader(i), []).append(i)
    return list(groups.values())


def are_linked(
    first: Sequence[Node], second: Sequence[Node], others: Sequence[Node], frozen: frozenset[Source] = frozenset()
) -> bool:
    """Whether the first and the second share a source, directly or through the others."""
    start, stop = len(first), len(first) + len(second)
    groups = independent_groups([*first, *second, *others], frozen)
    return any(group[0] < start and any(start <= i < stop for i in group) for group in groups)


def settle_infinity(value: Form, item: Node) -> Form:
    """A finite value, or exactly one of the two infinities."""
    if not is_infinite(value):
        return value
    # What multiplies an infinity is a probability, so it matters only whether that is zero.
    sides = {side for side in (1, -1) if not is_zero(by_power_of(value, infinity(side).atom).get(1, ZERO))}
    if {1, -1} <= sides:
        raise UndefinedError(
            f"the mean of {short(describe(item))} does not exist: its positive and negative parts are both infinite."
        )
    return infinity(sum(sides)) or total(part for part in value.summands() if not is_infinite(part))


class Given:
    def __init__(self, conditions: Iterable[Node] = (), frozen: frozenset[Source] = frozenset()) -> None:
        self.conditions = [part for condition in conditions for part in conjuncts(condition)]
        self.frozen = frozen

    def also(self, *conditions: Node) -> "Given":
        return Given([*self.conditions, *conditions], self.frozen)

    def related(self, nodes: Sequence[Node]) -> list[Node]:
        """The conditions that can tell anything about the nodes."""
        if not self.conditions:
            return []
        groups = independent_groups([*nodes, *self.conditions], self.frozen)
        return [self.conditions[i - len(nodes)] for g in groups if g[0] < len(nodes) for i in g if i >= len(nodes)]

    def _prepared(self, nodes: list[Node], conditions: list[Node]) -> tuple[list[Node], list[Node]]:
        def compute() -> tuple[list[Node], list[Node]]:
            found = without_statistics(nodes, conditions, self.frozen)
            if not takes_shortcuts():
                return found
            roots, left = without_gaussian_model(*found, self.frozen)
            return with_posteriors(roots, with_likelihoods(roots, left, self.frozen), self.frozen)

        return remembered(("prepared", len(nodes), *nodes, *conditions, self.frozen), compute)

    def _focused(self, nodes: list[Node]) -> tuple[list[Node], list[Node]]:
        """The prepared nodes and the conditions that bear on them. The others are only checked to be possible."""
        related = self.related(nodes)
        if len(related) < len(self.conditions):
            known = set(related)
            unrelated = [condition for condition in self.conditions if condition not in known]
            with setting(steps=None):
                self._normaliser(self._prepared([], unrelated)[1])
            record("unrelated", conditions=unrelated)
        return self._prepared(nodes, related)

    def absorbed_into(self, item: Node) -> Node | None:
        """A node whose own law is this one's under the conditions, if they have all gone into its variables."""
        if not self.conditions or ws.steps is not None:
            return None
        (changed,), conditions = self._focused([item])
        return None if conditions or changed is item else changed

    def check_possible(self) -> None:
        self._focused([])

    def _impossible(self) -> UndefinedError:
        shown = short(" & ".join(short(describe_event(condition)) for condition in self.conditions[:4]))
        shown += " & ..." if self.conditions[4:] and not shown.endswith("...") else ""
        return UndefinedError(f"the condition {shown} cannot happen, so nothing is defined given it.")

    def _lowest(self, weight: Form) -> tuple[int, Form]:
        """An atom outweighs a density, so only the lowest power of the observed width counts."""
        for order, part in sorted(by_width(weight).items(), key=lambda pair: pair[0]):
            if is_infinite(part):
                raise UndefinedError(
                    "the density of what is observed is infinite at that value, so it fixes no conditional law."
                )
            if part.mask:
                with setting(proof_depth=MAX_DEPTH):
                    if surely(part, NEG):
                        raise Split  # a case was made of a sign that no chance can have
            if not is_zero(part):
                return order, part
        raise self._impossible()

    def _normaliser(self, conditions: list[Node]) -> tuple[int, Form]:
        if not conditions:
            return 0, as_form(1)
        record("evidence", conditions=conditions)
        with setting(generic=0):
            return self._lowest(value_of(measure(Request(conditions=tuple(conditions), frozen=self.frozen))))

    def is_discrete(self, item: Node) -> bool:
        if is_countable(item):
            return True
        with setting(steps=None):
            return bool(ws.cache("statistics")) and is_countable(without_statistics([item], [])[0][0])

    def table(self, nodes: Sequence[Node], insist: bool = False) -> Table | None:
        """The conditional joint table, if the model is finite."""
        nodes, conditions = self._focused(list(nodes))
        table = table_of(nodes, conditions, self.frozen, insist)
        if table is None or not conditions:
            return table
        weights = list(table.weights.values())
        if not any(isinstance(weight, Form) for weight in weights):
            if not weights:
                raise self._impossible()
            return Table(table.weights, sum(weights))
        order, scale = self._lowest(settled(total(map(as_form, weights))))
        parts = {key: by_width(settled(as_form(weight))).get(order) for key, weight in table.weights.items()}
        return Table({key: plain(part) for key, part in parts.items() if part}, plain(scale))

    def distinct_table(self, nodes: Sequence[Node], insist: bool = False) -> Table | None:
        """As `table`, with one row for values that the symbols make equal."""
        table = self.table(nodes, insist)
        if table is None or not any(isinstance(value, Form) for key in table.weights for value in key):
            return table
        check_size(len(table.weights), MAX_SYMBOLIC_ROWS, "symbolic values to compare")
        weights: dict[tuple[Value, ...], Weight] = {}
        seen: list[Value] = []
        for key, weight in table.weights.items():
            same = []
            for value in key:
                same.append(next((other for other in seen if holds(as_form(value) - other, NIL)), value))
                seen += [value] * (same[-1] is value)
            weights[tuple(same)] = weights.get(tuple(same), 0) + weight
        return Table(weights, table.scale)

    def weight_of(self, weight: Node) -> Form:
        """E[weight; conditions], not normalised."""
        (weight,), conditions = self._prepared([weight], self.related([weight]))
        return value_of(measure(Request(weight, tuple(conditions), frozen=self.frozen)))

    def terms(self, weight: Node = TRUE, targets: Sequence[Target] = ()) -> Factor:
        """E[weight | conditions] as a density or mass in the targets."""
        asked = [weight, *(target.node for target in targets)]
        if ws.steps is not None:
            record("conditional", weight=weight, targets=targets, conditions=self.related(asked))
        (weight, *nodes), conditions = self._focused(asked)
        order, scale = self._normaliser(conditions)
        moved = tuple(target._replace(node=item) for target, item in zip(targets, nodes))
        terms = measure(Request(weight, tuple(conditions), moved, self.frozen))
        wanted, arguments, found = order + sum(target.density for target in targets), 0, []
        for target in targets:
            arguments |= target.at.mask
        for term in terms:
            parts = by_width(term.body)
            if any(order <= n < wanted for n in parts) and all(
                holds(*g) for g in in_order(term.guards) if not g.form.mask & arguments
            ):
                shown = short(", ".join(short(describe(target.node)) for target in targets))
                cause = (
                    "takes some values with positive probability"
                    if len(targets) == 1
                    else "lies partly on a set of lower dimension"
                )
                raise UndefinedError(f"{shown} has no density: it {cause}. Use pmf or cdf.")
            if part := by_power_of(parts.get(wanted, ZERO), POINT.atom).get(0):  # an atom of this order is outweighed
                found.append(Term(term.guards, part if is_infinite(part) else part / scale))
        record("conditional found", conditions=conditions, evidence=scale, terms=found)
        return found

    def expectation(self, item: Node) -> Form:
        """The mean by plain elimination."""
        if (table := self.table([item])) is None:
            value = settle_infinity(value_of(self.terms(item)), item)
        else:
            value = settled(
                total(as_form(key[0]) * weight for key, weight in table.weights.items() if key[0]) / table.scale
            )
            if ws.steps is not None:
                record("table mean", node=item, table=table, conditions=self.related([item]))
        return value
