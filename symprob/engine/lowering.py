"""From sources and nodes to factors: sums of terms whose product is the measure of the query."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, TypeVar

from symprob.calculus.cases import Guards, assumed, cases, where
from symprob.calculus.decisions import NEG, NIL, NONNEG, NONPOS, Guard, Split, decide, holds, settled, surely, wholeness
from symprob.calculus.elementary import NotReal, by_parity
from symprob.calculus.facts import reduced
from symprob.calculus.form import ONE, PI, ZERO, Form, Singular, Symbol, as_form
from symprob.calculus.preimage import MAX_HALF_TURNS
from symprob.calculus.regions import EPSILON, Term, joined, multiply
from symprob.calculus.workspace import check_size, record, setting, ws
from symprob.engine.evaluation import Evaluator
from symprob.engine.nodes import Node, as_node, conjuncts, negation, node, variables_of
from symprob.engine.sources import DensityLaw, NamedLaw, RowsLaw, Source, TermsLaw, ancestry
from symprob.errors import UnsupportedError
from symprob.model.variable import lineage

T = TypeVar("T")
Factor = list[Term]
MAX_ROWS = 20_000
SUPPORT_DEPTH = 3  # how many generations of supports are taken as known


class Target(NamedTuple):
    """A node whose density or mass is wanted at a symbol or a number."""

    node: Node
    at: Form
    density: bool


def common_guards(factor: Factor) -> list[Guard]:
    return [guard for guard in factor[0].guards if all(guard in term.guards for term in factor[1:])] if factor else []


def fixed_bounds(source: Source) -> list[Guard]:
    """Closed bounds on the source that hold whatever its parents are."""
    law, ends = source.law, []
    if isinstance(law, RowsLaw):
        ends = [(law.values[0], NONNEG), (law.values[-1], NONPOS)]
    elif isinstance(law, NamedLaw):
        for side, mask in zip(law.family.support(*law.inputs), (NONNEG, NONPOS)):
            nodes = [as_node(end) for end in (side if isinstance(side, tuple) else [side]) if end is not None]
            ends += [(end.data, mask) for end in nodes if end.op == "const"]
    return [Guard(*reduced(source.symbol - end, mask)) for end, mask in ends]


class Lowering(Evaluator):
    def __init__(self, frozen: frozenset[Source] = frozenset()) -> None:
        self.frozen = frozen
        self.factors: list[Factor] = []
        self.supports: dict[Source, list[Guard]] = {}
        self.laws: dict[object, Factor] = {}
        self.counters: dict[tuple[Node, bool], Source] = {}
        self.uncounted: list[tuple[Node, bool]] = []
        self.solving = False  # whether the node at hand will have to be solved for a variable

    def _var(self, item: Node) -> Form:
        return settled(item.data.symbol)

    def __call__(self, item: Node) -> Form:
        if self.solving and item.op in ("pow", "fn") and item.variables:
            return by_parity(super().__call__(item))
        if self.solving or item.op not in ("rel", "abs", "order"):
            return super().__call__(item)
        self.solving = True
        try:
            return super().__call__(item)
        finally:
            self.solving = False

    def whole_part(self, item: Node, value: Form) -> Form:
        if wholeness(value) or not value.mask or item.variables <= self.frozen:
            return super().whole_part(item, value)
        return self._counter(item.args[0], False)

    def angle(self, item: Node, value: Form) -> Form:
        """A periodic function of an unbounded angle is solved on one period, with the turns counted apart."""
        reach = MAX_HALF_TURNS * 3
        if not self.solving or all(s.is_integer or s in self.frozen for s in item.variables):
            return value
        if surely(value + reach, NONNEG) and surely(value - reach, NONPOS):
            return value
        return value - 2 * PI * self._counter(item, True)

    def _counter(self, item: Node, turns: bool) -> Symbol:
        if (item, turns) not in self.counters:
            self.counters[item, turns] = Source("n", True, definition=item)
            self.uncounted.append((item, turns))
        return self.counters[item, turns].symbol

    def knowing(self, sources: Iterable[Source]) -> AbstractContextManager[None]:
        """Take the supports of these sources as known."""
        guards, generation, seen = [], list(sources), set()
        for _ in range(SUPPORT_DEPTH):
            seen.update(generation)
            guards += [guard for source in generation for guard in self.supports.get(source, ())]
            generation = list({p: None for source in generation for p in source.parents if p not in seen})
        return setting(facts=assumed(ws.facts, guards[::-1], check=False) or ws.facts)

    def learn_supports(self, sources: Iterable[Source]) -> None:
        """Find the supports of sources that are not going to be integrated."""
        near = generation = list(sources)
        for _ in range(SUPPORT_DEPTH - 1):
            near = near + (generation := [parent for source in generation for parent in source.parents])
        for source in lineage(near, lambda s: [p for p in s.parents if p in near], self.supports):
            self._law_factor(source)

    def add_sources(self, nodes: Iterable[Node], ignore_null_sets: bool) -> bool:
        """Says whether sets of measure zero can still be ignored: not once a variable may collapse to a point."""
        self.learn_supports(self.frozen)
        outer = ws.generic
        for source in ancestry(nodes, self.frozen):
            fresh = source.law not in self.laws
            factor = self._law_factor(source)
            if fresh:
                record("law", source=source, factor=factor)
                self.factors.append(factor)
            ignore_null_sets = ignore_null_sets and not any(term.deltas for term in factor)
            ws.generic = outer if not ignore_null_sets else ws.generic | (0 if source.is_integer else source.symbol.bit)
        return ignore_null_sets

    def _law_factor(self, source: Source) -> Factor:
        law = source.law
        if law not in self.laws:
            members = getattr(law, "members", [source])
            with self.knowing(parent for parent in source.parents if parent not in members):
                factor = self._terms_of_law(source)
            mask = sum(member.symbol.bit for member in members)
            self.laws[law] = factor = [term._replace(variables=mask) for term in factor]
            for member in members:
                self.supports[member] = [g for g in common_guards(factor) if g.mask != NIL and g.form.mask & mask]
            if isinstance(law, RowsLaw):
                self.supports[source] = fixed_bounds(source)
        return self.laws[law]

    def _terms_of_law(self, source: Source) -> Factor:
        law = source.law
        if isinstance(law, NamedLaw):
            with suppress(Split, NotReal, Singular):
                if (factor := self._with_fixed_parameters(law, source.symbol)) is not None:
                    return factor
            return self._terms(lambda: self._named(law, source.symbol))
        if isinstance(law, RowsLaw):
            return list(self._rows(law, source.symbol))
        if isinstance(law, DensityLaw):
            return self._terms(lambda: self._product(law.factors))
        if not isinstance(law, TermsLaw):
            raise UnsupportedError(f"cannot hold {source.name} fixed while finding the law of something else.")
        return law.terms

    def _with_fixed_parameters(self, law: NamedLaw, x: Symbol) -> Factor | None:
        """The commonest case, in which the support needs no questions asked."""
        if any(parameter.op != "const" for parameter in law.inputs):
            return None
        parameters = [self(parameter) for parameter in law.inputs]
        guards = joined(Guard(*reduced(*condition)) for condition in law.family.conditions(x, *parameters))
        if (
            guards is None
            or law.family.point(*parameters) is not None
            or any(len(g.form.factored()[1]) > 1 for g in guards)
        ):
            return None
        with setting(facts=assumed(ws.facts, guards, check=False) or ws.facts):
            return [Term(guards, law.family.density(x, *parameters))]

    def _named(self, law: NamedLaw, x: Symbol) -> Term:
        parameters = [self(parameter) for parameter in law.inputs]
        if (point := law.family.point(*parameters)) is not None and not x.is_integer:
            return Term((), 1 / EPSILON, 0, (x - point,))
        if not all(holds(*condition) for condition in law.family.conditions(x, *parameters)):
            return Term((), ZERO)
        if point is not None:
            return Term((), ONE if holds(x - point, NIL) else ZERO)
        return Term((), law.family.density(x, *map(settled, parameters)))

    def _product(self, factors: Iterable[Node]) -> Term:
        body = ONE
        for factor in factors:
            if not (body := body * self(factor)):
                break
        return Term((), body)

    def _rows(self, law: RowsLaw, x: Symbol) -> Iterator[Term]:
        check_size(len(law.rows) * len(law.values), MAX_ROWS, "rows of a table beside continuous variables")
        for guards, values in self._cases(lambda: [self(parent) for parent in law.given]):
            with setting(facts=assumed(ws.facts, guards, check=False) or ws.facts):
                for key, row in law.rows.items():
                    for more in where((value - wanted, NIL) for value, wanted in zip(values, key)):
                        for value, weight in row.items():
                            for last, size in self._cases(
                                lambda: self(weight) if isinstance(weight, Node) else as_form(weight)
                            ):
                                if size and (found := joined(guards, more, last, [Guard(x - value, NIL)])) is not None:
                                    yield Term(found, size / law.scale)

    @staticmethod
    def _cases(question: Callable[[], T]) -> list[tuple[Guards, T]]:
        def where_real() -> T | None:
            try:
                return question()
            except (NotReal, Singular):
                return None  # validation has shown that such a case has no weight

        return [(guards, answer) for guards, answer in cases(where_real) if answer is not None]

    def _terms(self, question: Callable[[], Term]) -> Factor:
        found = [(joined(guards), term) for guards, term in self._cases(question) if term.body]
        return [term._replace(guards=guards) for guards, term in found if guards is not None]

    def factor_of(self, item: Node) -> Factor:
        with self.knowing(variables_of([item])):
            return self._terms(lambda: Term((), self(item)))

    def add_weight(self, weight: Node) -> None:
        for part in weight.args if weight.op == "mul" else conjuncts(weight):
            for item in conjuncts(part):
                self.factors.append(factor := self.factor_of(item))
                record("weight", node=item, factor=factor)

    def add_signed_part(self, weight: Node, side: int, termwise: bool) -> None:
        """The weight, or each of its terms, where it has this sign. Then the order of integration cannot matter."""
        factor = []
        with self.knowing(variables_of([weight])):
            for term in self._terms(lambda: Term((), self(weight))):
                with setting(facts=assumed(ws.facts, term.guards, check=False) or ws.facts):
                    for part in term.body.summands() if termwise else [term.body]:
                        factor += [
                            Term(term.guards + more, part) for more, s in cases(lambda: decide(part)) if s == side
                        ]
        self.factors.append(factor)
        record("weight", node=weight, factor=factor)

    def add_condition(self, event: Node) -> None:
        self.factors.append(factor := self._observed(event))
        record("condition", node=event, factor=factor)

    def _observed(self, event: Node) -> Factor:
        """An equation on a continuous quantity is a point mass; all else is an indicator."""
        if not observes_density(event):
            return self.factor_of(event)
        if event.op == "rel":
            return self._point_mass(event.args[0], ZERO)
        found, earlier = [], [Term((), ONE)]
        for member in event.args:
            if event.op == "or":
                found += multiply(earlier, self._observed(member))
            earlier = multiply(
                earlier, self.factor_of(negation(member)) if event.op == "or" else self._observed(member)
            )
        return found if event.op == "or" else earlier

    def _point_mass(self, item: Node, at: Form) -> Factor:
        self.solving = True
        with self.knowing(variables_of([item])):
            factor = self._terms(lambda: Term((), ONE, 0, (self(item) - at,)))
        self.solving = False
        return factor

    def add_target(self, target: Target) -> None:
        if target.density:
            factor = self._point_mass(target.node, target.at)
        else:
            factor = self.factor_of(node("rel", [target.node - target.at], NIL))
        self.factors.append(factor)
        record("target", target=target, factor=factor)

    def finish(self) -> list[Factor]:
        """All the factors, with those that say what each floor and each count of turns is."""
        while self.uncounted:
            item, turns = self.uncounted.pop()
            n, step = self.counters[item, turns].symbol, 2 * PI if turns else ONE

            def bracket() -> Term:
                value = self(item)
                return Term(
                    (), ONE if holds(value - step * n, NONNEG) and holds(value - step * (n + 1), NEG) else ZERO, n.bit
                )

            self.solving = True
            with self.knowing(variables_of([item])):
                self.factors.append([self._with_count_bounded(term, n) for term in self._terms(bracket)])
        return self.factors

    @staticmethod
    def _with_count_bounded(term: Term, n: Symbol) -> Term:
        low, high = (assumed(ws.facts, term.guards, check=False) or ws.facts).range(n)
        ends = [Guard(n - low.value.ceil(), NONNEG)] if low else []
        ends += [Guard(n - high.value.floor(), NONPOS)] if high else []
        return term._replace(guards=joined(term.guards, ends) or term.guards)


def observes_density(event: Node) -> bool:
    if event.op in ("and", "or"):
        return any(map(observes_density, event.args))
    return event.op == "rel" and event.data == NIL and not all(source.is_integer for source in event.variables)


def supports_of(sources: Iterable[Source]) -> AbstractContextManager[None]:
    """Take it as known that these sources, which are held fixed, lie in their supports."""
    lowering, sources = Lowering(), list(sources)
    for source in sources:
        source.pin()
    lowering.learn_supports(sources)
    for source in lowering.supports:
        source.pin()
    return lowering.knowing(sources)
