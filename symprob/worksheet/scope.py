"""The names of a worksheet: what each stands for, and why one cannot be used."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sympy import Symbol
from sympy.logic.boolalg import Boolean

from symprob.notation.names import key, spelled_out


@dataclass
class Binding:
    """`build` makes the value when it is first used, for a law that is given a line at a time."""

    name: str
    line: int
    value: Any = None
    build: Callable[[], Any] | None = None
    parameters: frozenset[str] = frozenset()
    objection: str | None = None


@dataclass
class Scope:
    """All dictionaries of names are keyed by `key`. `labels` lists the values of each variable that takes a label."""

    bindings: dict[str, Binding] = field(default_factory=dict)
    parameters: dict[str, Symbol] = field(default_factory=dict)
    assumptions: list[Boolean] = field(default_factory=list)
    spreads: set[Symbol] = field(default_factory=set)  # standard deviations, which are not negative
    labels: dict[Any, tuple[Any, ...]] = field(default_factory=dict)
    yes_or_no: set[Any] = field(default_factory=set)

    def names(self) -> frozenset[str]:
        return frozenset((*self.bindings, *self.parameters))

    def parameter(self, name: str) -> Symbol:
        return self.parameters.get(key(name)) or Symbol(spelled_out(name), real=True)

    def bind(self, binding: Binding) -> None:
        for other in self.bindings.values():
            if key(binding.name) in other.parameters:
                other.objection = (
                    f"{other.name} was declared on line {other.line}, when {binding.name} was still an unknown "
                    f"parameter. Move line {binding.line} above line {other.line}."
                )
        self.bindings[key(binding.name)] = binding

    def spoil(self, name: str, line: int) -> None:
        """Keeps a name whose declaration failed from passing as a parameter."""
        objection = f"{name} has no meaning, because of the error on line {line}."
        self.bindings[key(name)] = Binding(name, line, objection=objection)
