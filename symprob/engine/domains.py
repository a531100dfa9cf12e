"""Where a power or a function is real and finite."""

from collections.abc import Callable
from typing import Any

import sympy

from symprob.calculus.decisions import ANY, NEG, NIL, NONNEG, NONPOS, NONZERO, POS
from symprob.calculus.elementary import exp
from symprob.calculus.form import HALF, PI
from symprob.engine.nodes import FALSE, TRUE, Node, every, is_countable, is_whole, node, relation, some

Signs = list[tuple[Node, int]]


def _number(item: Node) -> int | None:
    return item.data.integer if item.op == "const" else None


def _incomplete_gamma(s: Node, u: Node) -> Signs:
    return [] if (_number(s) or 0) > 0 else [(u, NONNEG)]


def _bessel(order: Node, u: Node) -> Signs:
    return [] if is_whole(order) else [(u, NONNEG)]


def _lambert(u: Node, branch: Node = FALSE) -> Signs:
    return [(u + exp(-1), NONNEG), *([] if branch is FALSE else [(u, NEG), (branch + 1, NIL)])]


def _incomplete_beta(a: Node, b: Node, low: Node, high: Node) -> Signs:
    return [(a, POS), *((gap, NONNEG) for end in (low, high) for gap in (end, 1 - end))]


_DOMAINS: dict[Any, Callable[..., Signs]] = {
    **dict.fromkeys((sympy.log, sympy.loggamma, sympy.Ci, sympy.Chi), lambda u, *_: [(u, POS)]),
    **dict.fromkeys((sympy.besselk, sympy.bessely, sympy.expint), lambda _, u: [(u, POS)]),
    **dict.fromkeys((sympy.asin, sympy.acos), lambda u: [(u + 1, NONNEG), (1 - u, NONNEG)]),
    **dict.fromkeys((sympy.erfinv, sympy.atanh), lambda u: [(u + 1, POS), (1 - u, POS)]),
    **dict.fromkeys((sympy.asec, sympy.acsc), lambda u: [(u**2 - 1, NONNEG)]),
    **dict.fromkeys((sympy.csch, sympy.coth, sympy.acsch, sympy.Ei), lambda u: [(u, NONZERO)]),
    **dict.fromkeys((sympy.besseli, sympy.besselj), _bessel),
    **dict.fromkeys((sympy.betainc, sympy.betainc_regularized), _incomplete_beta),
    **dict.fromkeys((sympy.li, sympy.Li), lambda u: [(u, NONNEG), (u - 1, NONZERO)]),
    sympy.acosh: lambda u: [(u - 1, NONNEG)],
    sympy.acoth: lambda u: [(u**2 - 1, POS)],
    sympy.asech: lambda u: [(u, POS), (1 - u, NONNEG)],
    sympy.erfcinv: lambda u: [(u, POS), (2 - u, POS)],
    sympy.uppergamma: _incomplete_gamma,
    sympy.lowergamma: lambda s, u: [(s, POS), *_incomplete_gamma(s, u)],
    sympy.LambertW: _lambert,
    sympy.polylog: lambda s, u: [(1 - u, NONNEG)],
    sympy.zeta: lambda s, *_: [(s - 1, NONZERO)],
    sympy.elliptic_k: lambda m: [(1 - m, POS)],
    sympy.elliptic_e: lambda *args: [(1 - args[-1], NONNEG)],
}


def is_gamma(item: Node) -> bool:
    return item.op == "fn" and item.data in (sympy.gamma, sympy.factorial)


def real_where(item: Node) -> Signs:
    """The signs that parts of this one node must have for it to be real and finite."""
    if item.op == "pow":
        base, exponent = item.args
        if exponent.op != "const" or (value := exponent.data.rational) is None:
            return [(base, ANY if is_whole(exponent) else NONNEG)]
        if value.q == 1:
            return [(base, NONZERO)] if value < 0 and not is_gamma(base) else []
        return [(base, NONNEG if value > 0 else POS)]
    return _DOMAINS[item.data](*item.args) if item.op == "fn" and item.data in _DOMAINS else []


def _at_whole_number(u: Node) -> Node:
    return TRUE if is_whole(u) else relation(u - node("floor", [u]), NIL)


def _at_gamma_pole(u: Node) -> Node:
    return every([relation(u, NONPOS), _at_whole_number(u)])


def _at_pole_of_tangent(u: Node) -> Node:
    return FALSE if is_whole(u) else _at_whole_number(u / PI - HALF)


def _at_pole_of_cotangent(u: Node) -> Node:
    return relation(u, NIL) if is_whole(u) else _at_whole_number(u / PI)


_POLES: dict[Any, Callable[..., Node]] = {
    sympy.gamma: _at_gamma_pole,
    sympy.polygamma: lambda _, u: _at_gamma_pole(u),
    sympy.factorial: lambda u: _at_gamma_pole(u + 1),
    sympy.harmonic: lambda u, *_: _at_gamma_pole(u + 1),
    sympy.beta: lambda a, b: some([_at_gamma_pole(a), _at_gamma_pole(b)]),
    sympy.tan: _at_pole_of_tangent,
    sympy.sec: _at_pole_of_tangent,
    sympy.cot: _at_pole_of_cotangent,
    sympy.csc: _at_pole_of_cotangent,
}


def at_pole(item: Node) -> Node:
    """The event that a discrete argument is at one of its function's many poles. An integral finds its own."""
    is_exposed = item.op == "fn" and item.data in _POLES and item.variables and is_countable(item)
    return _POLES[item.data](*item.args) if is_exposed else FALSE
