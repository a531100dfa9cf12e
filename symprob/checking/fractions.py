"""The exact value of a rational formula at a rational point, where no difference is too small to show."""

import math
from collections.abc import Mapping
from typing import Any

from flint import acb, fmpq
from sympy import Basic

from symprob.calculus.balls import holds

_MOST_BITS = 200_000


class _NotRational(Exception):
    pass


def fraction_at(expr: Basic, values: Mapping[Basic, fmpq]) -> fmpq | None:
    """None if the formula is not plain arithmetic, has a pole here, or would be too long."""
    try:
        return _value(expr, values)
    except (_NotRational, ZeroDivisionError):
        return None


def _value(expr: Any, values: Mapping[Basic, fmpq]) -> fmpq:
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    if expr.is_Symbol and expr in values:
        return values[expr]
    if expr.is_Add or expr.is_Mul:
        first, *others = (_value(part, values) for part in expr.args)
        return sum(others, first) if expr.is_Add else math.prod(others, start=first)
    if expr.is_Pow:
        base, exponent = (_value(part, values) for part in expr.args)
        if exponent.q == 1 and abs(exponent.p) * base.height_bits() < _MOST_BITS:
            return base ** int(exponent.p)
    if expr.is_Piecewise:
        balls = {symbol: acb(value) for symbol, value in values.items()}
        for value, condition in expr.args:
            if holds(condition, balls):
                return _value(value, values)
    raise _NotRational
