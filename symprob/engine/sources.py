"""The random variables of one query, and the kinds of law that the engine works with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from typing import Any

import sympy
from flint import fmpq

from symprob.calculus.decisions import NIL, Split
from symprob.calculus.form import Form, Symbol, new_symbol, release
from symprob.calculus.ratio import common_denominator
from symprob.calculus.regions import Term
from symprob.calculus.structure import mask_of
from symprob.calculus.workspace import check_size, ws
from symprob.engine.nodes import TRUE, Node, as_node, const, node, relation, selection, variables_of
from symprob.families.family import Family
from symprob.model.variable import lineage, real_symbol

Value = Any  # int | fmpq | Form: a Form only if it is not rational
Weight = Any  # as a Value, or an fmpz, or a Node if it is random
Row = Mapping[Value, Weight]
MAX_IRRATIONAL = 5000  # each is a branch of one node, and takes a column in a table
_indices = count()
_DEPTH = attrgetter("depth")


def plain(form: Form) -> Value:
    value = form.rational
    return form if value is None else int(value.p) if value.q == 1 else value


class ValueOf(sympy.Dummy):
    """What a source's symbol means: the value of that source."""

    __slots__ = ("source",)

    @classmethod
    def of(cls, source: Source) -> ValueOf:
        meaning = real_symbol(cls, source.name)
        meaning.source, meaning.dummy_index = source, next(_indices)
        return meaning


class Source:
    """A variable with a law of its own. A discrete one always takes whole values."""

    __slots__ = ("_symbol", "definition", "depth", "is_integer", "law", "name", "node", "parents", "pinned", "serial")

    def __init__(self, name: str, is_integer: bool, law: Any = None, definition: Node | None = None) -> None:
        self.name, self.is_integer, self.definition = name, is_integer, definition
        self._symbol: Symbol | None = None
        self.pinned = False
        self.node = node("var", (), self)
        self.serial = self.node.serial
        self._take(law)

    def define(self, law: Any) -> None:
        """Give a law to a source that was made without one."""
        self._take(law)
        ws.cache("ancestry").clear()

    def _take(self, law: Any) -> None:
        self.law = law
        self.parents: list[Source] = [] if law is None else variables_of(law.inputs)
        if self in self.parents:
            self.parents.remove(self)
        self.depth: int = 1 + max(map(_DEPTH, self.parents), default=0)

    @property
    def symbol(self) -> Symbol:
        if self._symbol is None:
            self._symbol = new_symbol(ValueOf.of(self), self.is_integer)
            ws.cache("borrowed")[self] = None
        return self._symbol

    def pin(self) -> Symbol:
        """The symbol, which from now on is the source's for good, since stored terms mention it."""
        self.pinned = True
        return self.symbol

    def give_back(self) -> None:
        if self._symbol is not None:
            release(self._symbol)
        self._symbol = None
        ws.cache("borrowed").pop(self, None)

    def __repr__(self) -> str:
        return self.name


@contextmanager
def borrowing() -> Iterator[None]:
    """Take back the symbols that sources were given in this block, so that a large model needs few at once."""
    borrowed = ws.cache("borrowed")
    before, keep = set(borrowed), ws.steps is not None
    try:
        yield
    except Split:
        keep = True  # the question that is being passed up may mention them
        raise
    finally:
        for source in [s for s in borrowed if s not in before and not s.pinned and not keep]:
            source.give_back()


@dataclass(eq=False, slots=True)
class NamedLaw:
    family: Family
    inputs: tuple[Node, ...]  # the parameters


@dataclass(eq=False, slots=True)
class RowsLaw:
    """For each tuple of values of the given nodes, weights that add up to the scale."""

    given: tuple[Node, ...]
    rows: Mapping[tuple[Value, ...], Row]
    values: tuple[int, ...]
    scale: Any = 1
    random_weights: tuple[Node, ...] = ()

    @property
    def inputs(self) -> tuple[Node, ...]:
        return self.given + self.random_weights


@dataclass(eq=False)
class DensityLaw:
    """A joint density that a user wrote: the product of some nodes in its members."""

    members: list[Source]
    factors: tuple[Node, ...]
    bounded: bool = False
    has_mass_one: bool = False

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (*self.factors, *(member.node for member in self.members))


@dataclass(frozen=True, eq=False)
class TermsLaw:
    """A joint law that the engine has derived, in the pinned symbols of its members and parents."""

    members: list[Source]
    terms: list[Term]
    given: tuple[Source, ...]
    like: Node  # its tails are no heavier than this node's
    signed: bool = False  # whether terms cancel, so that only an expectation that surely exists can be taken

    @property
    def inputs(self) -> tuple[Node, ...]:
        return tuple(source.node for source in (*self.given, *self.members))


@dataclass(eq=False)
class SampleInfo:
    name: str
    size: Node
    typical: Node  # one copy, which stands for any member
    shared: frozenset[Source]
    member: Callable[[int], Node]
    members_made: set[Source] = field(default_factory=set)
    population: int = 0  # if it is drawn without replacement

    def fixes_law_of(self, item: Node) -> bool:
        """Whether the node's variables have the same parameters in every member."""
        return all(self.shared.issuperset(source.parents) for source in item.variables)


@dataclass(frozen=True, eq=False)
class StatisticLaw:
    """The kinds: `total` of a function of the members, `order`, `squares` about the mean, `distinct` and `data`."""

    sample: SampleInfo
    kind: str
    argument: Any

    @property
    def outsiders(self) -> list[Source]:
        """The variables in a random rank, counted value or datum, which are one and the same for all members."""
        arguments = [self.argument] if isinstance(self.argument, Node) else self.argument or ()
        return [source for source in variables_of(arguments) if source not in self.sample.typical.variables]

    @property
    def inputs(self) -> tuple[Node, ...]:
        return (self.sample.size, *(source.node for source in (*self.sample.shared, *self.outsiders)))


def ancestry(nodes: Iterable[Node], frozen: frozenset[Source] = frozenset()) -> list[Source]:
    """All the sources that the nodes depend on, parents first, short of the frozen ones."""
    latest, question = ws.cache("ancestry"), (frozenset(nodes), frozen)  # each shortcut asks the same in turn
    if question not in latest:
        latest.clear()
        latest[question] = lineage(variables_of(question[0]), attrgetter("parents"), frozen)
    return list(latest[question])


def statistic(sample: SampleInfo, kind: str, argument: Any, is_integer: bool, name: str) -> Node:
    cache, key = ws.cache("statistics"), (sample, kind, argument)
    if key not in cache:
        cache[key] = Source(name, is_integer, StatisticLaw(sample, kind, argument))
    return cache[key].node


def named_node(name: str, family: Family, parameters: Iterable[Any], definition: Node | None = None) -> Node:
    return Source(name, family.discrete, NamedLaw(family, tuple(map(as_node, parameters))), definition).node


def decoded(index: Node, values: list[Value]) -> Node:
    check_size(len(values), MAX_IRRATIONAL, "irrational or symbolic values in one table")
    branches = [(relation(index - i, NIL), const(value)) for i, value in enumerate(values)]
    return selection([*branches[:-1], (TRUE, branches[-1][1])])


def encoding(values: Iterable[Value]) -> tuple[dict[Value, int], Callable[[Node], Node]]:
    """Whole codes for some values, and the way back from a code to its value."""
    values = list(values)
    if any(isinstance(value, Form) for value in values):
        return {value: i for i, value in enumerate(values)}, lambda index: decoded(index, values)
    scale = common_denominator(values)
    return {
        value: int(value * scale) for value in values
    }, lambda index: index * fmpq(1, scale) if scale != 1 else index


class CodedTable:
    """Rows with whole codes for their values. Rational weights become integers over one denominator."""

    def __init__(self, rows: Mapping[tuple[Value, ...], Row], scale: Any = 1) -> None:
        weights = [weight for row in rows.values() for weight in row.values()]
        multiple = 1 if any(isinstance(w, (Form, Node)) for w in weights) else common_denominator(weights)
        codes, self.decode = encoding({value: None for row in rows.values() for value, w in row.items() if w})
        self.rows = {
            key: {codes[value]: int(w * multiple) if multiple != 1 else w for value, w in row.items() if w}
            for key, row in rows.items()
        }
        self.values, self.scale = tuple(sorted(codes.values())), scale * multiple
        self.random = tuple({w: None for w in weights if isinstance(w, Node)})

    def node(self, name: str, given: Iterable[Node], definition: Node | None = None) -> Node:
        law = RowsLaw(tuple(given), self.rows, self.values, self.scale, self.random)
        return self.decode(Source(name, True, law, definition).node)


def table_node(
    name: str,
    given: Iterable[Node],
    rows: Mapping[tuple[Value, ...], Row],
    scale: Any = 1,
    definition: Node | None = None,
) -> Node:
    return CodedTable(rows, scale).node(name, given, definition)


@dataclass(frozen=True, eq=False)
class Formula:
    """The data of a `formula` node: a sum of terms, with a symbol for each of the node's arguments."""

    symbols: tuple[Symbol, ...]
    terms: list[Term]


def formula_node(terms: list[Term], sources: Iterable[Source]) -> Node:
    mask = mask_of(terms)
    used = [source for source in sorted(sources, key=lambda s: s.serial) if source.pin().bit & mask]
    if not used and len(terms) == 1 and not terms[0].guards:
        return const(terms[0].body)
    return node("formula", [source.node for source in used], Formula(tuple(source.symbol for source in used), terms))


@dataclass(frozen=True)
class Likelihood:
    """The data of a `likelihood` node, whose arguments are the family's parameters."""

    name: str
    family: Family
    observations: tuple[tuple[Form, int], ...]
