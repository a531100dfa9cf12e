"""Maximum likelihood."""

from collections.abc import Iterable
from typing import Any, Unpack

import sympy

from symprob.calculus.cases import assumed, in_order
from symprob.calculus.form import Form
from symprob.calculus.optimisation import Candidate, NoMaximum, candidates, greatest, multiplied_out
from symprob.calculus.pieces import Piece, tidied
from symprob.calculus.regions import Term
from symprob.calculus.structure import mask_of
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import record, setting, ws
from symprob.engine.fitting import Region, fit
from symprob.engine.likelihoods import Cell, likelihood_cells
from symprob.engine.measure import remembered
from symprob.engine.nodes import Node
from symprob.engine.solving import Options, Query, listed
from symprob.errors import ModelError, UndefinedError, UnsupportedError
from symprob.model.numbers import exact, values_or_labels
from symprob.model.variable import RandomVariable, check_label


class _Idle(UndefinedError):
    """The likelihood is free of a symbol in this case. If it is in every case, the model is at fault."""


def _cells(region: Region, item: Node, data: list[Node]) -> list[Cell]:
    if (facts := assumed(ws.facts, in_order(region.guards))) is None:
        return []
    with setting(facts=facts):
        return likelihood_cells(item, data, region.exclusions)


def _candidates(region: Region, cells: list[Cell]) -> list[Candidate]:
    starts = [Candidate((*region.guards, *cell.guards), cell.height) for cell in cells]
    try:
        with setting(steps=None):
            return [found for start in starts for found in candidates(start, region.symbols)]
    except NoClosedForm:
        names = ", ".join(str(ws.meanings[x.index]) for x in region.symbols)
        raise UnsupportedError(
            f"cannot find in closed form where the likelihood is greatest in {names}. Maximise it numerically."
        ) from None


def _record(region: Region, cells: list[Cell], has_outweighed: bool) -> None:
    if ws.steps is not None and (facts := assumed(ws.facts, in_order(region.guards))) is not None:
        with setting(facts=facts):
            pieces = tidied([Piece(cell.guards, multiplied_out(cell.height)) for cell in cells])
            terms = [Term(*piece) for piece in pieces]
            record("likelihood function", terms=terms, symbols=region.symbols, has_outweighed=has_outweighed)


def _refusal(failure: NoMaximum, region: Region, cells: list[Cell]) -> UndefinedError:
    name = ws.meanings[failure.x.index]
    if not failure.is_attained:
        return UndefinedError(
            "the likelihood has no greatest value: it is unbounded, or rises towards values that are not allowed."
        )
    forms = [form for cell in cells for form, _ in (*cell.guards, *cell.height)]
    if not mask_of(forms) & failure.x.bit:
        return _Idle(f"the likelihood does not depend on {name}, so it has no estimate.")
    return UndefinedError(f"the likelihood has no single greatest value in {name}.")


def _estimates(region: Region, item: Node, data: list[Node]) -> tuple[Form, ...]:
    cells = remembered("likelihood", lambda: _cells(region, item, data))
    for order in sorted({cell.order for cell in cells}):
        rivals = [cell for cell in cells if cell.order == order]
        found = remembered(("candidates", order), lambda: _candidates(region, rivals))
        try:
            if (point := greatest(found, region.symbols)) is not None:
                _record(region, rivals, any(cell.order > order for cell in cells))
                return point
        except NoMaximum as failure:
            raise _refusal(failure, region, cells) from None
    raise UndefinedError("the data are impossible for every value of the parameters.")


def mle(X: Any, data: Iterable[Any], parameters: Any, **options: Unpack[Options]) -> dict[sympy.Symbol, sympy.Expr]:
    """The maximum likelihood estimates of some symbols in the law of X, from independent observations of it.

    >>> rate = Symbol("rate", positive=True)
    >>> mle(Exponential("T", rate), [1, 2, 6], [rate])
    {rate: 1/3}
    """
    subject, values, symbols = (
        exact(X, "the variable of mle"),
        values_or_labels(data, "the data"),
        listed(parameters),
    )
    if (
        not values
        or not symbols
        or not all(isinstance(s, sympy.Symbol) and not isinstance(s, RandomVariable) for s in symbols)
    ):
        raise ModelError("mle needs at least one datum, and a list of the plain symbols to estimate.")
    distinct, symbols = list(dict.fromkeys(values)), list(dict.fromkeys(symbols))
    if any(value.has(*symbols) for value in distinct if not value.is_Number):
        raise ModelError("the data must not depend on the symbols that are to be estimated.")
    if isinstance(subject, RandomVariable):
        for value in distinct:
            check_label(subject, value)

    def compute(region: Region, item: Node, *observed: Node) -> tuple[Form, ...]:
        nodes = dict(zip(distinct, observed))
        return _estimates(region, item, [nodes[value] for value in values])

    try:
        return dict(zip(symbols, fit(Query(compute, [subject, *distinct], symbols, name="mle"), **options)))
    except _Idle as idle:
        raise ModelError(*idle.args) from None
