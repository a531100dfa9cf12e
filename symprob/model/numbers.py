"""Reading what users pass as exact sympy values. A float is read as the number that the person meant."""

import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from symprob.errors import ModelError


class Label(sympy.Symbol):
    """A value that is a word, such as "red"."""

    __slots__ = ()

    def _eval_Eq(self, other: sympy.Basic) -> sympy.Basic | None:
        """`subs(B, "red")` puts in a plain symbol of that name."""
        is_word = isinstance(other, Label) or (type(other) is sympy.Symbol and other.is_real is None)
        return sympy.S(self.name == other.name) if is_word else None


@lru_cache(maxsize=4096)
def read_float(value: float) -> sympy.Expr:
    if math.isnan(value):
        raise ModelError("nan is not a number. Remove missing values first.")
    if math.isinf(value):
        return sympy.oo if value > 0 else -sympy.oo
    printed, slack = Fraction(repr(value)), 4 * math.ulp(value)
    short, very_short = Fraction(f"{value:.11e}"), Fraction(f"{value:.5e}")
    # A short decimal may carry the rounding of arithmetic on numbers near 1, as 1 - 0.999 does.
    if abs(short - printed) <= slack:
        printed = short
    elif abs(very_short - printed) <= min(2.3e-16, abs(value) * 1e-7):
        printed = very_short
    elif (fraction := printed.limit_denominator(10**6)) and abs(fraction - printed) <= slack / 2:
        printed = fraction
    return sympy.Rational(printed.numerator, printed.denominator)


def exact(value: Any, what: str = "a value") -> sympy.Expr:
    """A number or sympy expression, with no floats in it."""
    if type(value) is int:
        return sympy.Integer(value)
    if isinstance(value, sympy.Expr):
        return value if value.is_Rational or value.is_Symbol else without_floats(value)
    if isinstance(value, float):
        return read_float(float(value))
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, numbers.Real | Decimal) and math.isfinite(value):
        return sympy.Rational(*Fraction(str(value)).as_integer_ratio())
    if isinstance(value, sympy.logic.boolalg.Boolean):
        raise ModelError(f"{what} is an event. Write indicator(event) for its 0/1 variable, or P(event).")
    raise ModelError(f"{what} must be a number or a sympy expression, but it is {value!r:.60}.")


def read_sympy_float(value: sympy.Float) -> sympy.Expr:
    double = float(value)
    return read_float(double) if value == double and value._prec <= 53 else sympy.Rational(str(value))


def leaves(*exprs: sympy.Basic) -> list[sympy.Basic]:
    """The atoms. sympy's own walks visit a shared part each time, which can take exponentially long."""
    seen, found, waiting = set(), [], list(exprs)
    while waiting:
        if id(part := waiting.pop()) not in seen:
            seen.add(id(part))
            if part._args:
                waiting += part._args
            else:
                found.append(part)
    return found


def without_floats(expr: sympy.Basic) -> sympy.Basic:
    floats = [leaf for leaf in leaves(expr) if isinstance(leaf, sympy.Float)]
    return expr.xreplace({value: read_sympy_float(value) for value in floats}) if floats else expr


def values_or_labels(items: Any, what: str) -> list[sympy.Expr]:
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise ModelError(f"{what} must be a list, but it is {items!r:.60}.")
    return [value_or_label(item, f"an item of {what}") for item in items]


def value_or_label(value: Any, what: str = "a value") -> sympy.Expr:
    return Label(value) if isinstance(value, str) else exact(value, what)
