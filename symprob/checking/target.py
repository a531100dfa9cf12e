"""What a typed formula is compared with."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean


class Kind(Enum):
    """What sort of function the right answer is. That decides where a formula has to agree with it."""

    DENSITY = auto()
    MASS = auto()
    CUMULATIVE = auto()
    VALUE = auto()


@dataclass(frozen=True)
class Target:
    """The right answer. It holds where all of `domain` does, and with whole values for `integers`.

    `allows` is a slower and surer test of a point, which is made before the point counts against an answer.
    """

    expr: Expr
    kind: Kind = Kind.VALUE
    arguments: tuple[Symbol, ...] = ()
    domain: tuple[Boolean, ...] = ()
    integers: frozenset[Symbol] = frozenset()
    allows: Callable[[Any], bool] = lambda _point: True
