"""Closed ends of the parameters' domains, such as p = 1. A query is solved inside them, and again where need be."""

from contextlib import suppress
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import assumed, cases, in_order
from symprob.calculus.decisions import NIL, Guard, Split, settled
from symprob.calculus.elementary import NotReal
from symprob.calculus.facts import Facts
from symprob.calculus.form import Form, Singular
from symprob.calculus.guarded import piecewise_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.pieces import Piece, condition
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import setting, ws
from symprob.engine.models import Model
from symprob.engine.nodes import Node, symbols_of
from symprob.errors import UnsupportedError


def failing_edges(
    model: Model, pieces: list[Piece], subjects: list[Node], is_moment: bool, result: Any
) -> list[Boolean]:
    """The edges at which the answer must be found again, as equations."""
    edges = model.validator.edges
    if not edges:
        return []
    steps = [item for item in ws.cache("nodes").values() if item.op in ("rel", "floor", "select")]
    jumpy = bool(steps) or not is_moment
    # These do more than weigh the outcomes, as p does in P(X <= p).
    compared = model.compared | symbols_of([*steps, *subjects])
    conditions = [pair.cond for pair in result.args] if isinstance(result, sympy.Piecewise) else []
    found = []
    for gap, jumps in edges:
        for base in (base for base, e in gap.factored()[1] if base.mask and (not isinstance(e, int) or e > 0)):
            with setting(
                facts=ws.facts.only(
                    [
                        g
                        for g in ws.facts.guards.values()
                        if g.form != base and (g.form.mask != base.mask or g.form.mask.bit_count() == 1)
                    ]
                )
            ):
                facts = ws.facts.assume(Guard(base, NIL))
            may_jump = (jumps and jumpy) or base.mask & compared
            if facts is not None:
                edge = condition(Guard(base, NIL))
                is_divided = any(_divides_by_zero(written, edge) for written in conditions)
                if may_jump or is_divided or not all(_holds_at_edge(piece, facts) for piece in pieces):
                    found.append(edge)
    return list(dict.fromkeys(found))


def _holds_at_edge(piece: Piece, facts: Facts) -> bool:
    if not isinstance(piece.value, Form | None) or (piece.value and is_infinite(piece.value)):
        return False  # neither a set nor an infinite value need be continuous
    try:
        with setting(facts=facts):
            for guard in piece.guards:
                settled(guard.form)
            if isinstance(piece.value, Form) and (inside := assumed(facts, in_order(piece.guards))) is not None:
                ws.facts = inside
                cases(lambda: settled(piece.value))
    except (Singular, NotReal, Split, NoClosedForm, UnsupportedError):
        return False
    return True


def _pairs(value: sympy.Expr, where: Boolean) -> list[tuple[sympy.Expr, Boolean]]:
    if isinstance(value, sympy.Piecewise) and value.args[-1].cond is sympy.true:
        return [(inner, sympy.And(where, condition)) for inner, condition in value.args]
    return [(value, where)]


def _divides_by_zero(expr: sympy.Basic, edge: sympy.Eq) -> bool:
    divisors = [power.base for power in expr.atoms(sympy.Pow) if power.exp.is_negative]
    if edge.lhs.is_Symbol:
        values = [divisor.subs(*edge.args) for divisor in divisors]
        return any(v.xreplace({p: 0 for p in v.atoms(sympy.Pow) if p.base == 0}) == 0 for v in values)
    return any(divisor.has(*edge.free_symbols) for divisor in divisors)


def holds_already(result: sympy.Expr, edge: sympy.Eq, value: sympy.Expr) -> bool:
    """Whether the result gives the value on the edge. sympy's 0*f(1/0) may be zero, but not in every order."""
    with suppress(TypeError, ZeroDivisionError):  # sympy will not compare what the edge makes infinite
        return bool(edge.lhs.is_Symbol and not _divides_by_zero(result, edge) and result.subs(*edge.args) == value)
    return False


def with_special_cases(result: Any, special: dict[Any, list[Boolean]]) -> Any:
    """The result, after a piece for each other value that it takes on some edges."""
    if all(isinstance(s, sympy.FiniteSet) for s in (result, *special)) and all(len(s) == 1 for s in special):
        points = [(value.args[0], sympy.Or(*where)) for value, where in special.items()]
        return sympy.FiniteSet(*(sympy.Piecewise(*points, (member, True)) for member in result))
    pairs = [pair for value, where in special.items() for pair in _pairs(value, sympy.Or(*where))]
    inside = [pair.args for pair in result.args] if isinstance(result, sympy.Piecewise) else [(result, sympy.true)]
    return piecewise_of([*pairs, *inside])
