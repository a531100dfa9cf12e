"""Events: sympy relations and their connectives, which may also compare a variable with a label."""

from typing import Any

import sympy
from sympy.logic.boolalg import Boolean, BooleanAtom

from symprob.errors import ModelError
from symprob.model.variable import RandomVariable


class _SameAsSympy(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, cls.__base__)  # type: ignore[arg-type]


def _label_event(lhs: Any, rhs: Any) -> Boolean | None:
    for variable, label in ((lhs, rhs), (rhs, lhs)):
        if isinstance(variable, RandomVariable) and isinstance(label, str):
            return variable.eq(label)
    return None


def _lightly(lhs: Any, rhs: Any) -> dict[str, bool]:
    """sympy takes long to find that it cannot decide whether a sum of variables equals a number."""
    is_open = (
        isinstance(lhs, sympy.Expr)
        and (isinstance(rhs, int | sympy.Rational) or (type(rhs) is sympy.Symbol and rhs.is_real))
        and all(isinstance(part.as_coeff_Mul()[1], RandomVariable) for part in sympy.Add.make_args(lhs))
    )
    return {"evaluate": False} if is_open else {}


class Eq(sympy.Eq, metaclass=_SameAsSympy):
    """sympy's `Eq`, which here also takes a label. It returns sympy's own class.

    >>> B = Categorical("B", {"red": 0.4, "blue": 0.6})
    >>> P(Eq(B, "red")), P(Eq(Die("A") + Die("C"), 7))
    (2/5, 1/6)
    """

    def __new__(cls, lhs: Any, rhs: Any, **options: Any) -> Boolean:
        event = _label_event(lhs, rhs)
        return sympy.Eq(lhs, rhs, **_lightly(lhs, rhs) | options) if event is None else event


class Ne(sympy.Ne, metaclass=_SameAsSympy):
    """sympy's `Ne`, which here also takes a label. It returns sympy's own class.

    >>> P(Ne(Die("D"), 6))
    5/6
    """

    def __new__(cls, lhs: Any, rhs: Any, **options: Any) -> Boolean:
        event = _label_event(lhs, rhs)
        return sympy.Ne(lhs, rhs, **_lightly(lhs, rhs) | options) if event is None else ~event


def as_event(event: Any) -> Boolean:
    if isinstance(event, bool) or event is sympy.false:
        raise ModelError(
            f"the event is a plain {bool(event)}, which is what Python makes of == or != on an expression, "
            "and sympy of a relation that can never hold. Write Eq(a, b) or Ne(a, b)."
        )
    if not isinstance(event, Boolean) or (isinstance(event, sympy.Expr) and not isinstance(event, BooleanAtom)):
        raise ModelError(f"{event!r:.60} is not an event. Write a relation, such as X > 1 or Eq(X, 1).")
    return event


def indicator(event: Any) -> sympy.Expr:
    """The variable that is 1 if the event happens, and 0 if not.

    >>> X = Uniform("X", 0, 1)
    >>> E(X*indicator(X > 0.5))
    3/8
    """
    return sympy.Piecewise((1, as_event(event)), (0, True), evaluate=False)


def is_event(value: Any) -> bool:
    """A symbol is a `Boolean` to sympy too."""
    return isinstance(value, Boolean) and not isinstance(value, sympy.Expr)
