"""Tries to prove that two formulas which agree numerically are equal. It never decides a verdict."""

import sympy
from sympy import Expr

_MOST_NODES = 120
_HIGHEST_POWER = 6


def _formulas(expr: Expr) -> list[Expr]:
    """The formulas of a function by cases, without the constant ones that lie off its support."""
    if not isinstance(expr, sympy.Piecewise):
        return [expr]
    formulas = [value for value, _ in expr.args]
    return [value for value in formulas if value not in (0, 1, sympy.oo, sympy.nan)] or formulas[:1]


def _is_small(expr: Expr) -> bool:
    for count, part in enumerate(sympy.preorder_traversal(expr)):
        is_high_power = part.is_Pow and part.base.is_Add and part.exp.is_Rational and abs(part.exp) > _HIGHEST_POWER
        if count > _MOST_NODES or is_high_power or part.is_Piecewise:
            return False
    return True


def _are_identical(a: Expr, b: Expr) -> bool:
    if a == b:
        return True
    gap = (a - b).replace(sympy.erfc, lambda x: 1 - sympy.erf(x))
    return _is_small(gap) and sympy.expand(gap) == 0


def is_proved(answer: Expr, right: Expr) -> bool:
    """Whether the formulas are the same by algebra, piece for piece."""
    ours, theirs = _formulas(right), _formulas(answer)
    if set(ours) == set(theirs):
        return True
    return len(ours) == len(theirs) and all(map(_are_identical, theirs, ours))
