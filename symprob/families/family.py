"""What a family's record holds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from symprob.calculus.decisions import NIL, NONNEG, POS, holds
from symprob.calculus.form import ONE, ZERO, Form, as_form


class Domain(NamedTuple):
    text: str
    low: int | None = None
    high: int | None = None
    low_included: bool = False
    whole: bool = False

    def gaps(self, value: Any) -> list[tuple[Any, int]]:
        """The differences that must have the given signs, for a number, a Form or a node."""
        below = [] if self.low is None else [(value - self.low, NONNEG if self.low_included else POS)]
        return below if self.high is None else [*below, (self.high - value, NONNEG)]


REAL = Domain("real")
POSITIVE = Domain("positive", 0)
NOT_NEGATIVE = Domain("zero or positive", 0, low_included=True)
PROBABILITY = Domain("between 0 and 1", 0, 1, low_included=True)
SUCCESS = Domain("above 0 and at most 1", 0, 1)
INTEGER = Domain("a whole number", whole=True)
COUNT = Domain("a whole number, 0 or more", 0, low_included=True, whole=True)
SIZE = Domain("a whole number, 1 or more", 1, low_included=True, whole=True)

_REGISTRY: dict[str, Family] = {}


@dataclass(frozen=True, eq=False)
class Family:
    """Each function takes the parameters, as Forms, after any argument of its own."""

    name: str
    parameters: dict[str, Domain]
    support: Callable[..., tuple[Any, Any]]  # each end is None, a value, or a tuple of values that all bound it
    density: Callable[..., Form]  # on the support; a mass function if the family is discrete
    draw: Callable[..., Any]  # from a numpy Generator, a size and float parameters
    guess: Callable[[Any], Sequence[Any]] | None = None  # the only parameters that could give a Shape
    tails: Literal["bounded", "light", "heavy"] = "light"  # light: every moment is finite
    discrete: bool = False
    closed: bool = False  # whether the density is taken to hold at the ends of the support
    alternatives: dict[str, tuple[str, float]] = field(default_factory=dict)  # keyword: (parameter, power of it)
    ordered: tuple[tuple[str, str, int], ...] = ()  # the signs allowed for the second parameter less the first
    points: Callable[..., list[tuple[Form, Any]]] = lambda *_: []  # where the first is zero, the law is the second
    factorial_moment: Callable[..., Form] | None = None
    moment: Callable[..., Form] | None = None  # of a whole order, where all are finite
    adds: dict[str, int] = field(default_factory=dict)  # powers of parameters that add, if the others agree
    scales: dict[str, int] = field(default_factory=dict)  # the power of |c| that each parameter gains in c*X
    centre: str | None = None  # the parameter about which the law is symmetric
    within: Callable[..., tuple[Family, tuple[Any, ...], int]] | None = None  # as a wider family, plus a shift
    variant: str = ""

    def __post_init__(self) -> None:
        _REGISTRY[self.name + self.variant] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _registered, (self.name + self.variant,)

    def ends(self, *parameters: Form) -> tuple[list[Form], list[Form]]:
        sides = [() if end is None else end if isinstance(end, tuple) else (end,) for end in self.support(*parameters)]
        return [as_form(end) for end in sides[0]], [as_form(end) for end in sides[1]]

    def conditions(self, x: Form, *parameters: Form) -> list[tuple[Form, int]]:
        """What x must meet to be in the support."""
        (lows, highs), inside = self.ends(*parameters), NONNEG if self.discrete or self.closed else POS
        return [(x - low, inside) for low in lows] + [(high - x, inside) for high in highs]

    def point(self, *parameters: Form) -> Form | None:
        """The one value that the law takes, if these parameters make it degenerate."""
        return next((as_form(value) for gap, value in self.points(*parameters) if holds(gap, NIL)), None)

    def at(self, x: Form, *parameters: Form) -> Form:
        """The density or mass at any x; for a discrete family, any whole x."""
        if (point := self.point(*parameters)) is not None:
            return ONE if holds(x - point, NIL) else ZERO
        return self.density(x, *parameters) if all(holds(*c) for c in self.conditions(x, *parameters)) else ZERO


def _registered(key: str) -> Family:
    return _REGISTRY[key]
