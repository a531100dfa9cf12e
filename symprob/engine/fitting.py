"""Running a query whose symbols are sought, not given: their domain is a region to search, and no fact."""

from collections.abc import Callable
from typing import Any, NamedTuple, Unpack

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import Guards
from symprob.calculus.decisions import FRACTIONAL, NIL, WHOLE, Guard, settled
from symprob.calculus.facts import Facts
from symprob.calculus.form import Form, Symbol
from symprob.calculus.guarded import piecewise_of
from symprob.calculus.pieces import Piece, piecewise, tidied
from symprob.calculus.regions import Term
from symprob.calculus.structure import mask_of
from symprob.calculus.workspace import setting, ws
from symprob.engine.edges import failing_edges
from symprob.engine.given import Given
from symprob.engine.models import Model
from symprob.engine.solving import Options, Query, Run, Solved, listed
from symprob.engine.validation import Validator
from symprob.errors import UnsupportedError


class Region(NamedTuple):
    """The allowed values of the sought symbols: where all the guards hold, and no exclusion does."""

    symbols: list[Symbol]
    guards: Guards
    exclusions: list[Term]


class _Point(sympy.Function):
    """The values of the sought symbols as one expression, so that an edge can give them all a piece."""


class _ClosedValidator(Validator):
    """Keeps the closed ends of the sought symbols' domains, since the best value may be one of them."""

    sought = 0

    def assume(
        self, form: Form, mask: int, problem: Callable[[], str], jumps: bool | None = None, split: bool = True
    ) -> None:
        super().assume(form, mask, problem, None if settled(form).mask & self.sought else jumps, split)


def fit(query: Query, **options: Unpack[Options]) -> list[sympy.Expr]:
    """A value for each argument. `compute` finds them from their Region and a node for each subject."""
    if any(condition not in (True, sympy.true) for condition in listed(options.pop("given", None))):
        raise UnsupportedError("cannot find maximum likelihood estimates under conditions.")
    result = _Fit(query, **options).result()
    return [_coordinate(result, i) for i in range(len(query.arguments))]


def _coordinate(result: sympy.Expr, i: int) -> sympy.Expr:
    if isinstance(result, sympy.Piecewise):
        return piecewise_of([(value.args[i], where) for value, where in result.args])
    return result.args[i]


class _Fit(Run):
    def _answer(self, equations: list[Boolean], listener: Callable[[Solved], None] | None) -> tuple[Any, list[Boolean]]:
        ws.facts, query, model = Facts(), self.query, Model()
        model.validator = validator = _ClosedValidator()
        with setting(steps=None):
            symbols = [model.argument(symbol) for symbol in query.arguments]
            ws.arguments = validator.sought = mask_of(symbols)
            for assumption in (*equations, *self.assumptions):
                model.assume(assumption)
            ws.subjects = nodes = [model.outcome(subject) for subject in query.subjects]  # type: ignore[arg-type]
            validator.require_real(nodes, Given())
            validator.finish(Given())
        if validator.sought & ws.integers:
            raise UnsupportedError("cannot find maximum likelihood estimates of whole-number parameters.")
        region = _taken_out(symbols, validator)
        pieces, _ = self._pieces(model, lambda: query.compute(region, *nodes), nodes)
        columns = ([Piece(guards, point and point[i]) for guards, point in pieces] for i in range(len(symbols)))
        result = _Point(*(piecewise(tidied(column)) for column in columns))
        edges = failing_edges(model, pieces, nodes, query.continuity, result)
        if listener is not None:
            listener(Solved(query, model, nodes, Given(), ws.steps or [], result))
        return result, edges


def _taken_out(symbols: list[Symbol], validator: Validator) -> Region:
    """All that is known of these symbols, which the facts and the validator then forget."""
    facts, mask = ws.facts, mask_of(symbols)
    known = [
        *(Guard(x - value, NIL) for x, value in facts.bindings),
        *facts.guards.values(),
        *(Guard(form, WHOLE if is_whole else FRACTIONAL) for form, is_whole in facts.wholes),
    ]
    ws.facts = Facts(
        {key: guard for key, guard in facts.guards.items() if not guard.form.mask & mask},
        tuple(pair for pair in facts.wholes if not pair[0].mask & mask),
        tuple(pair for pair in facts.bindings if not mask_of(pair) & mask),
    )
    exclusions = [term for term in validator.exclusions if term.mask & mask]
    validator.exclusions = [term for term in validator.exclusions if not term.mask & mask]
    return Region(symbols, tuple(guard for guard in known if guard.form.mask & mask), exclusions)
