"""The state of a derivation as it is told, and the engine's forms and conditions as things to show."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import sympy
from sympy import S

from symprob.calculus.cases import assumed, in_order
from symprob.calculus.decisions import FRACTIONAL, NIL, WHOLE, Guard, Split
from symprob.calculus.elementary import NotReal
from symprob.calculus.form import ZERO, Form, Singular, Symbol, as_form, symbols_in, total
from symprob.calculus.intervals import partition
from symprob.calculus.pieces import Piece, condition, minimal, tidied
from symprob.calculus.regions import Term, by_width
from symprob.calculus.structure import mask_of
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import Step as Record
from symprob.calculus.workspace import setting, ws
from symprob.calculus.writing import write
from symprob.engine.given import settle_infinity
from symprob.engine.lowering import Factor, Lowering
from symprob.engine.nodes import EVENT_OPERATIONS, TRUE, Node
from symprob.engine.solving import Solved
from symprob.engine.sources import Source, ValueOf, ancestry
from symprob.errors import SymprobError
from symprob.model.events import is_event
from symprob.model.samples import Observed
from symprob.render.shown import Shown, conditions_in, conjoined, operator, with_phi
from symprob.render.steps import Chain, Step, equal
from symprob.render.working.blocks import Block
from symprob.render.working.names import Names

MAX_STEPS = 24
MAX_TIDIED = 20_000  # characters of a form; finding the best spelling of a longer one can take seconds
# What the calculus raises when it cannot put something in the shape asked for. That step is then left out.
CANNOT_SHOW = (Split, NoClosedForm, Singular, NotReal, SymprobError, RecursionError)
Rule = Callable[["Narrator", Block], None]


class Question(NamedTuple):
    """A call of a query: its name, its positional arguments in order, and its options."""

    name: str
    arguments: list[Any]
    options: dict[str, Any]

    @property
    def given(self) -> list[Any]:
        return conditions_in(self.options.get("given"))

    @property
    def data(self) -> list[Any]:
        """The conditions that are too long to repeat. They are listed once, and then called the data."""
        events = [event for event in self.given if is_event(event)]
        return events if len(events) > 4 else [e for e in events if isinstance(e, Observed) and len(e.args[1]) > 2]


class _Meanings(Mapping[int, Any]):
    """A letter is chosen only for a symbol that gets printed."""

    def __init__(self, names: Names, meanings: Mapping[int, Any]) -> None:
        self.names, self.raw = names, meanings

    def __getitem__(self, index: int) -> Any:
        return self.names.meaning(self.raw[index])

    def __iter__(self) -> Iterator[int]:
        return iter(self.raw)

    def __len__(self) -> int:
        return len(self.raw)


def beyond(facts: Any, outer: Any) -> list[Guard]:
    """What is known in a case that was not known outside it."""
    found = [guard for key, guard in facts.guards.items() if outer.guards.get(key) != guard]
    found += [
        Guard(form, WHOLE if known else FRACTIONAL) for form, known in facts.wholes if (form, known) not in outer.wholes
    ]
    return found + [Guard(x - value, NIL) for x, value in facts.bindings if (x, value) not in outer.bindings]


def orders(forms: Iterable[Form]) -> set[Any]:
    """How many densities are multiplied together in each part: none, for a probability."""
    return {order for form in forms for order in by_width(form)}


def without_width(form: Form) -> Form:
    parts = by_width(form)
    return form if set(parts) <= {0} else total(parts.values())


class Narrator:
    """Tells one case of one query. A rule calls `say` for its own step, and `tell` for the work inside it."""

    def __init__(
        self, solved: Solved, question: Question, names: Names, rules: Mapping[str, Rule], case: Block, goal: Any
    ) -> None:
        self.solved, self.names, self.rules, self.goal = solved, names, rules, goal
        self.question, self.facts, self.answer, self.conditions = question, case.end.facts, case["value"], solved.given
        self.meanings, self.case = ws.meanings, beyond(self.facts, ws.facts)
        self.spellings: list[tuple[Source, Form, sympy.Expr]] = []  # mass functions, as they are usually written
        self._narrowed: dict[Any, Any] = {}
        self.steps: list[Step] = []
        self.skipped = False
        self.told: set[Any] = set()
        self.label: Any = None  # what the enclosing work calls the quantity that is being found
        self.observed: list[Node] = []  # conditions that the laws of normal variables already take into account
        self.found: dict[tuple[Any, ...], Form] = {}
        self.record = case.end
        self._written: dict[tuple[Any, ...], sympy.Expr] = {}
        families = (getattr(variable.law, "family", None) for variable in solved.model.nodes)
        self.normal = any(family and family.name.endswith("Normal") for family in families) or any(
            hasattr(getattr(variable.law, "block", None), "cov") for variable in solved.model.nodes
        )

    def tell(self, blocks: Iterable[Block], label: Any = None) -> None:
        for block in blocks:
            if (rule := self.rules.get(block.rule)) is None or block.is_unfinished:
                continue
            if len(self.steps) >= MAX_STEPS:
                self.skipped = True
                return
            outer, self.label = self.label, label
            with suppress(*CANNOT_SHOW), self.at(block.end):
                rule(self, block)
            self.label = outer

    @contextmanager
    def at(self, record: Record) -> Iterator[None]:
        """The workspace as it was when the record was made."""
        outer, self.record = self.record, record
        try:
            with setting(
                facts=self._in_this_case(record.facts),
                generic=record.generic,
                meanings=_Meanings(self.names, record.meanings),
            ):
                yield
        finally:
            self.record = outer

    def _in_this_case(self, facts: Any) -> Any:
        """Work that is shared by several cases of the parameters was recorded knowing less than is known here."""
        if self.case and facts not in self._narrowed:
            self._narrowed[facts] = assumed(facts, self.case, check=False) or facts
        return self._narrowed.get(facts, facts)

    def laws_of(self, sources: Sequence[Source]) -> tuple[Record, list[tuple[Source, Factor]]]:
        """The formulas of laws that the engine only took numbers from, and a record in which to read them."""
        lowering = Lowering()
        with setting(meanings=self.meanings):
            lowering.learn_supports(sources)
        return self.record._replace(meanings=self.meanings), [(source, lowering.laws[source.law]) for source in sources]

    def say(self, *parts: Any) -> None:
        """Add a step, without the equations that hold nowhere in this case."""
        kept = (part for part in parts if not isinstance(part, Chain) or part.where is not S.false)
        step = Step(tuple(part for part in kept if part is not None and not (isinstance(part, str) and not part)))
        if step not in self.steps and (step.chains or not any(isinstance(part, Chain) for part in parts)):
            self.steps.append(step)

    def first_time(self, *key: Any) -> bool:
        is_new = key not in self.told
        self.told.add(key)
        return is_new

    def form(self, value: Any, knowing: Sequence[Guard] = ()) -> Any:
        """The value as sympy. What is known decides between 1 - p and p - 1."""
        value = as_form(value)
        if value.rational is not None:
            return write(value)
        key = (
            value.key,
            *(ws.meanings[x.index] for x in symbols_in(value.mask) if self.record.meanings.get(x.index) is not None),
        )
        if key not in self._written:
            value = without_width(value)
            with setting(facts=knowing and assumed(ws.facts, in_order(knowing), check=False) or ws.facts):
                self._written[key] = with_phi(self._spelt(settle_infinity(value, TRUE)), self.normal)
        return self._written[key]

    def _spelt(self, value: Form) -> sympy.Expr:
        for source, mass, expr in self.spellings:
            if value.has(source.symbol) and len(value.terms) == 1 and (rest := value / mass).plain is not None:
                return write(rest) * expr
        return write(value, tidy=len(value.key) < MAX_TIDIED)

    def source_of(self, x: Symbol) -> Source | None:
        meaning = self.record.meanings.get(x.index)
        return meaning.source if isinstance(meaning, ValueOf) else None

    def varying(self, mask: int) -> list[Symbol]:
        """The symbols that stand for values rather than parameters, in the order in which to solve for them."""
        meanings, arguments = self.record.meanings, self.solved.query.arguments
        return [
            x
            for x in symbols_in(mask)
            if isinstance(meaning := meanings.get(x.index), sympy.Dummy) or meaning in arguments
        ]

    def where(self, guards: Iterable[Guard], mentioned: int = 0, last: Symbol | None = None) -> Any:
        """The guards, with what else is known here about the symbols that are mentioned."""
        guards = list(guards)
        mentioned |= mask_of(guard.form for guard in guards)
        variables = sum(x.bit for x in self.varying(~mentioned & ((1 << len(ws.symbols)) - 1)))
        known = [g for g in beyond(ws.facts, self.facts) if g.form.mask & mentioned and not g.form.mask & variables]
        if known or self.case:
            with setting(facts=self.facts):
                if (needed := minimal((*known, *guards))) is None:
                    return S.false
                guards = list(needed)
        return self.conjunction(guards, last)

    def conjunction(self, guards: Sequence[Guard], last: Symbol | None = None) -> Any:
        if not guards:
            return S.true
        symbols = self.varying(mask_of(guard.form for guard in guards))
        symbols.sort(key=lambda x: (x == last, self.source_of(x) is not None))
        # A guard is divided only by what a guard on one symbol gives a sign: not by what it implies itself.
        known = (*ws.facts.guards.values(), *(g for g in guards if g.form.mask.bit_count() == 1))
        with setting(facts=ws.facts.only([g for g in known if g.mask < WHOLE and g.mask != NIL])):
            relations = [self.names.readable(condition(guard, symbols)) for guard in guards]
        return relations[0] if len(relations) == 1 else conjoined(relations)

    def cells(self, terms: Sequence[Term]) -> list[Piece]:
        """Exclusive regions, on each of which the terms have a sum that is not zero."""
        if len({frozenset(term.guards) for term in terms}) == 1:
            guards = minimal(terms[0].guards) if terms[0].guards else ()
            return [] if guards is None else [Piece(guards, total(term.body for term in terms))]
        symbols = self.varying(mask_of(guard.form for term in terms for guard in term.guards))
        cells = [Piece(*cell) for cell in partition(list(terms), symbols) if cell[1]]
        return tidied(cells) if cells else []

    def equation(self, sides: Sequence[Any], terms: Sequence[Term]) -> Chain:
        """The sides, then the sum of the terms, where that is not zero."""
        cells = self.cells(terms)
        mentioned = mask_of(cell.value for cell in cells)
        if len(cells) < 2:
            guards, value = cells[0] if cells else ((), ZERO)
            return equal(*sides, self.form(value, guards), where=self.where(guards, mentioned))
        rows = [(self.form(cell.value, cell.guards), self.conjunction(cell.guards)) for cell in cells]
        return equal(*sides, Shown("cases", tuple(rows)), where=self.where((), mentioned))

    def given(
        self, nodes: Sequence[Node], conditions: Iterable[Node], frozen: frozenset[Source] = frozenset()
    ) -> list[Any]:
        held = [source for source in ancestry(nodes) if source in frozen] if frozen else []
        return [*map(self.names.event, conditions), *(self.is_at(source) for source in held)]

    def is_at(self, source: Source, value: Any = None) -> Any:
        """The event X = x."""
        variable, value = self.names.variable(source), self.names.value(source) if value is None else value
        if not variable.is_Symbol:
            (named,) = variable.free_symbols
            shift, scale = variable.subs(named, 0), variable.coeff(named)
            variable, value = named, (value - shift) / scale
        return sympy.Eq(variable, value, evaluate=False)

    def mean_of(self, item: Node, given: Sequence[Any] = ()) -> Shown:
        if item.op in EVENT_OPERATIONS:
            return operator("P", self.names.event(item), given=given)
        return operator("E", self.names.expression(item), given=given)
