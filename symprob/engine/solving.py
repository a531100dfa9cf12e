"""Running one query: translate it, answer it in each case of the parameters, and write the answer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import Any, NamedTuple, TypedDict, Unpack

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import assumed, cases, in_order
from symprob.calculus.decisions import NIL, Guard, Split
from symprob.calculus.elementary import NotReal
from symprob.calculus.facts import Facts, SingularCase
from symprob.calculus.form import Form, Singular, Symbol, symbols_in
from symprob.calculus.intervals import Cell, value_of
from symprob.calculus.pieces import Piece, piecewise, tidied, zero_wherever_defined
from symprob.calculus.structure import mask_of
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import Step, calculate, record, setting, ws
from symprob.calculus.writing import write
from symprob.engine.description import describe_failure, short
from symprob.engine.edges import MAX_DEPTH, Continuity, failing_edges, holds_already, with_special_cases
from symprob.engine.given import Given
from symprob.engine.held import Held
from symprob.engine.measure import afresh_if_singular
from symprob.engine.models import Model
from symprob.engine.nodes import Node, every, symbols_of
from symprob.errors import LimitError, ModelError, SymprobError, UndefinedError, UnsupportedError
from symprob.model.events import as_event
from symprob.model.numbers import leaves
from symprob.model.samples import Sample
from symprob.model.variable import variables_in

DEFAULT_TIMEOUT = 30


class Options(TypedDict, total=False):
    """What every query takes."""

    given: Any
    assuming: Any
    timeout: float | None


class Function(NamedTuple):
    """An answer that is a function of the arguments, in exclusive cells."""

    cells: list[Cell]
    zero_elsewhere: bool = False
    closed_ends: bool = False


@dataclass
class Query:
    """`compute` takes the conditions and a node for each subject and argument, and may raise Split."""

    compute: Callable[..., Any]
    subjects: Sequence[sympy.Basic]
    arguments: Sequence[sympy.Symbol] = ()
    generic: bool = False  # whether the arguments are those of a density, so that single values do not matter
    labels: bool = False  # whether the subjects may take labels
    spell: Callable[[Any], Any] = write
    name: str = ""
    solved_for: sympy.Expr | None = None  # a symbol among the subjects that conditions should be solved for
    continuity: Continuity = "chance"
    is_complex: bool = False  # whether the subjects may hold the imaginary unit
    edges: bool = True  # whether the answer must also hold at the closed ends of the parameters' domains


@dataclass
class Solved:
    """What a listener is told, while the workspace is still open."""

    query: Query
    model: Model
    nodes: list[Node]
    given: Given
    steps: list[Step]
    result: Any


_listener: ContextVar[Callable[[Solved], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[Solved], None] | None) -> Iterator[None]:
    """Record the steps of each query in the block, and pass them to the listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


_start: ContextVar[float | None] = ContextVar("start", default=None)


@contextmanager
def as_one_query() -> Iterator[None]:
    """Count the time limit of each query in the block from the start of the block."""
    token = _start.set(_start.get() or monotonic())
    try:
        yield
    finally:
        _start.reset(token)


def listed(items: Any) -> list[Any]:
    """What a user gave as one item, several, or None."""
    if isinstance(items, tuple | list | sympy.Tuple | sympy.MatrixBase | Sample):
        return list(items)
    return [] if items is None else [items]


def split_given(given: Any) -> tuple[list[Boolean], list[sympy.Expr]]:
    """The events, and the variables, that a query is given."""
    items = listed(given)
    variables = [item for item in items if isinstance(item, sympy.Expr) and variables_in(item)]
    return [as_event(item) for item in items if not any(item is v for v in variables)], variables


def solve(query: Query, **options: Unpack[Options]) -> Any:
    return Run(query, **options).result()


class Run:
    """One query under its options."""

    def __init__(
        self,
        query: Query,
        given: Any = None,
        assuming: Any = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        **unknown: Any,
    ) -> None:
        if unknown:
            raise ModelError(
                f"a query has no option {next(iter(unknown))}=. Its options are given=, assuming= and timeout=."
            )
        if timeout is not None and (not isinstance(timeout, int | float) or not timeout > 0):
            raise ModelError(f"timeout must be a positive number of seconds, or None, but it is {timeout!r}.")
        self.query, self.timeout, self.start = query, timeout, _start.get() or monotonic()
        self.events, self.variables = split_given(given)
        self.assumptions = [as_event(assumption) for assumption in listed(assuming) if assumption is not True]

    def result(self) -> Any:
        """The answer. Every failure on the way becomes a refusal."""
        try:
            if not self.query.is_complex and any(map(_is_complex, self.query.subjects)):
                raise ModelError("the expression has the imaginary unit in it, but a random variable must be real.")
            return self._with_edges([], None)
        except SymprobError:
            raise
        except RecursionError:
            raise LimitError("the expression is nested too deeply. Build it in stages, or simplify it.") from None
        except MemoryError:
            raise LimitError("the query ran out of memory. Try a smaller model.") from None
        except Exception as error:
            raise UnsupportedError(
                f"cannot finish this query: a step failed with {type(error).__name__}: {short(error)}"
            ) from error

    def _with_edges(self, equations: list[Boolean], passed: set[Boolean] | None) -> Any:
        """The answer inside the parameters' domains, with a piece for each edge at which that formula fails."""
        listener = None if equations else _listener.get()
        result, edges = calculate(
            lambda: self._answer(equations, listener), self.timeout, listener is not None, self.start
        )
        if not isinstance(result, sympy.Expr | sympy.Set) or len(equations) >= MAX_DEPTH:
            return result
        passed = set(passed or ())
        special: dict[sympy.Expr, list[Boolean]] = {}
        for edge in (edge for edge in edges if edge not in passed):
            with suppress(UndefinedError, ModelError):
                value = self._with_edges([*equations, edge], passed)
                if holds_already(result, edge, value):
                    continue  # it gets no piece, so the later edges must still look at it
                special.setdefault(value, []).append(edge)
            passed.add(edge)
        return with_special_cases(result, special) if special else result

    def _answer(self, equations: list[Boolean], listener: Callable[[Solved], None] | None) -> tuple[Any, list[Boolean]]:
        ws.facts, query, model = Facts(), self.query, Model()
        with setting(steps=None):
            for assumption in (*equations, *self.assumptions):
                model.assume(assumption)
            model.compared = 0
            read = model.outcome if query.labels else model.value
            nodes = [read(s) if isinstance(s, sympy.Expr) else model.event(s) for s in query.subjects]
            events, held = [model.event(event) for event in self.events], Held(model, self.variables)
            given = Given([*events, *held.conditions()])
            model.validator.require_real([every(given.conditions)], Given())
            model.validator.require_real(nodes, given)
            model.validator.finish(given)
            arguments: list[Symbol] = [model.argument(symbol) for symbol in query.arguments]
        ws.generic = sum(x.bit for x in arguments if not x.is_integer) if query.generic else 0
        ws.subjects = nodes
        if (at := model.parameters.get(query.solved_for)) is not None:
            ws.arguments = at.data.mask
        cells, shape = self._pieces(
            model, lambda: query.compute(held.in_case(given, events), *nodes, *arguments), nodes
        )
        pieces = tidied(cells, arguments, shape.closed_ends)
        if shape.zero_elsewhere:
            pieces = zero_wherever_defined(cells, pieces, arguments)
        if all(piece.value is None for piece in pieces):
            raise UndefinedError("the quantity does not exist for any allowed values of the symbols.")
        if self.variables:
            pieces = held.wherever_defined(pieces)
        result = piecewise(
            pieces,
            arguments,
            lambda value: query.spell(value) if not isinstance(value, Form) else write(value),
            shape.zero_elsewhere,
        )
        if model.labels and isinstance(result, sympy.Basic) and (self.variables or query.spell is not write):
            result = result.xreplace({write(code.data): label for label, code in model.labels.items()})
        result = result.xreplace(held.meanings) if self.variables else result
        edges = failing_edges(model, pieces, nodes, query.continuity, result) if query.edges else []
        if listener is not None:
            listener(Solved(query, model, nodes, given, ws.steps or [], result))
        return result, edges

    def _pieces(self, model: Model, compute: Callable[[], Any], nodes: list[Node]) -> tuple[list[Piece], Function]:
        def question() -> Any:
            _fix_pinned(model)
            if value_of(model.validator.exclusions):
                return UndefinedError("the model does not allow these values of its symbols.")
            record("case")
            try:
                answer = afresh_if_singular(compute)
            except UndefinedError as error:
                return error
            except (NotReal, Singular) as error:
                if assumed(ws.facts.only([]), in_order(ws.facts.guards.values())) is None:
                    raise Split from None  # the case is empty, which only shows with its guards in this order
                if isinstance(error, SingularCase):
                    raise UnsupportedError(
                        "the general formula has no value at special values of the symbols. Give some of them numbers."
                    ) from None
                raise
            record("answer", value=answer)
            return answer

        try:
            answers = cases(question)
        except NoClosedForm as failure:
            raise UnsupportedError(describe_failure(failure, nodes)) from None
        if mask_of(guard.form for guards, _ in answers for guard in guards) & ~symbols_of(model.parameters.values()):
            raise UnsupportedError(describe_failure(NoClosedForm(), nodes))  # it hangs on one of the engine's symbols
        if all(isinstance(answer, UndefinedError) for _, answer in answers):
            raise answers[0][1] if answers else ModelError("no values of the symbols are allowed.")
        pieces, shape = [], Function([])
        for guards, answer in answers:
            if isinstance(answer, Function):
                shape = answer
                pieces += [Piece((*guards, *more), value) for more, value in answer.cells]
            else:
                pieces.append(Piece(guards, None if isinstance(answer, UndefinedError) else answer))
        return pieces, shape


def _is_complex(subject: sympy.Basic) -> bool:
    return any(leaf is sympy.I for leaf in leaves(subject)) and bool(variables_in(subject))


def _fix_pinned(model: Model) -> None:
    """An integer symbol that this case leaves one value is given it, so that what vanishes there is seen to."""
    integers = symbols_in(symbols_of(model.parameters.values()) & ws.integers)
    for form in (*integers, *(form for form, is_whole in ws.facts.wholes if is_whole)):
        low, high = ws.facts.range(form)
        if low is None or high is None:
            continue
        least = low.value.floor() + 1 if low.strict else low.value.ceil()
        most = high.value.ceil() - 1 if high.strict else high.value.floor()
        if least > most:
            raise Split  # no whole number fits, so the case is empty
        if least == most and form in integers:
            raise Split(Guard(form - least, NIL))
