"""Closed ends of the parameters' domains, such as p = 1. A query is solved inside them, and again where need be."""

from contextlib import suppress
from typing import Any, Literal

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import assumed, cases, in_order
from symprob.calculus.decisions import NEG, NIL, POS, Guard, Split, settled, sign
from symprob.calculus.elementary import NotReal
from symprob.calculus.facts import Facts
from symprob.calculus.form import Exponent, Form, Singular
from symprob.calculus.guarded import piecewise_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.pieces import Piece, condition
from symprob.calculus.transform import NoClosedForm, conditions_of_value
from symprob.calculus.workspace import setting, ws
from symprob.engine.models import Model
from symprob.engine.nodes import Node, symbols_of
from symprob.errors import UnsupportedError

MAX_DEPTH = 3  # edges that meet at one corner
# How an answer follows the law: a moment is continuous unless the model has steps in it, a chance unless a spread
# vanishes, and a quantile not at all.
Continuity = Literal["moment", "chance", "none"]


def failing_edges(
    model: Model, pieces: list[Piece], subjects: list[Node], continuity: Continuity, result: Any
) -> list[Boolean]:
    """The edges at which the answer must be found again, as equations."""
    edges = model.validator.edges
    if not edges:
        return []
    steps = [item for item in ws.cache("nodes").values() if item.op in ("rel", "floor", "select")]
    jumpy = bool(steps) or continuity != "moment"
    # These do more than weigh the outcomes, as p does in P(X <= p).
    compared = model.compared | symbols_of([*steps, *subjects])
    conditions = [pair.cond for pair in result.args] if isinstance(result, sympy.Piecewise) else []
    ends = [(base, jumps) for gap, jumps in edges for base, e in gap.factored()[1] if _can_vanish(base, e)]
    values = [piece.value for piece in pieces if isinstance(piece.value, Form)]
    logarithms = {u for v in values for u, mask in conditions_of_value(v) if mask == POS and u.mask.bit_count() > 1}
    found = []
    for base, jumps in ends:
        if (facts := _on_edge(ws.facts, base)) is not None:
            edge = condition(Guard(base, NIL))
            if (
                continuity == "none"
                or (jumps and jumpy)
                or base.mask & compared
                or any(_divides_by_zero(written, edge) for written in conditions)
                or not all(_holds_at_edge(piece, facts) for piece in pieces)
                or (not conditions and any(_may_divide_by_power_of_zero(value, facts) for value in values))
                or any(u.mask & base.mask and _is_zero_at_a_corner(u, facts, ends, MAX_DEPTH - 1) for u in logarithms)
            ):
                found.append(edge)
    return list(dict.fromkeys(found))


def _can_vanish(base: Form, exponent: Exponent) -> bool:
    return bool(base.mask) and (not isinstance(exponent, int) or exponent > 0)


def _on_edge(facts: Facts, base: Form) -> Facts | None:
    kept = [
        g for g in facts.guards.values() if g.form != base and (g.form.mask != base.mask or base.mask.bit_count() == 1)
    ]
    return facts.only(kept).assume(Guard(base, NIL))


def _is_zero_at_a_corner(form: Form, facts: Facts, ends: list[tuple[Form, bool]], depth: int) -> bool:
    """As 1 - p*q is at p = q = 1, though on neither edge alone."""
    with suppress(Singular, NotReal, Split, NoClosedForm):
        if not (form := facts.settled(form)):
            return True
        corners = (_on_edge(facts, base) for base, _ in ends if depth and base.mask & form.mask)
        return any(_is_zero_at_a_corner(form, corner, ends, depth - 1) for corner in corners if corner is not None)
    return True


def _may_divide_by_power_of_zero(value: Form, facts: Facts) -> bool:
    """As (1 - p)**(n - 1) does at n = 0, in a formula that has taken the place of that value's own piece."""
    powers = [(base, e) for part in value.summands() for base, e in part.factored()[1] if isinstance(e, Form)]
    with setting(facts=facts), suppress(Singular, NotReal, Split, NoClosedForm):
        return any(sign(e) & NEG and not settled(base) for base, e in powers)
    return True


def _holds_at_edge(piece: Piece, facts: Facts) -> bool:
    if not isinstance(piece.value, Form | None) or (piece.value and is_infinite(piece.value)):
        return False  # neither a set nor an infinite value need be continuous
    try:
        with setting(facts=facts):
            for guard in piece.guards:
                settled(guard.form)
            if (inside := assumed(facts, in_order(piece.guards))) is not None:
                if piece.value is None:
                    return False  # it may have been left out only for being on the edge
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
