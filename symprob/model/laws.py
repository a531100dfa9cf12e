"""The ways in which a variable can be defined. They are plain data; the engine gives them meaning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import sympy

from symprob.families.family import Domain, Family
from symprob.model.numbers import Label
from symprob.model.variable import RandomVariable, lineage, new_identity, variables_in

Replace = Callable[[Any], Any]
Requirement = tuple[sympy.Expr, Domain, str]  # a value, its domain, and what to call it


class Select(sympy.Function):
    """Select(i, a, b, ...) is a if i is 0, b if i is 1, and so on."""


class Law:
    """How a variable is defined."""

    @property
    def expressions(self) -> list[sympy.Basic]:
        """All that the definition mentions."""
        raise NotImplementedError

    @cached_property
    def parents(self) -> list[RandomVariable]:
        return variables_in(*self.expressions)

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset()

    def copied(self, change: Replace) -> Law:
        """The same law with a change made to each expression, and to each block or sample that it shares."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Named(Law):
    family: Family
    arguments: dict[str, sympy.Expr]  # by the keywords that the user chose, in the family's order
    trusted: bool = False  # the arguments are known to be in their domains
    assumptions: tuple[sympy.Basic, ...] = ()  # about the symbols, under which the arguments were worked out

    @property
    def expressions(self) -> list[sympy.Basic]:
        return list(self.arguments.values())

    def copied(self, change: Replace) -> Named:
        arguments = {name: change(value) for name, value in self.arguments.items()}
        return Named(self.family, arguments, self.trusted, tuple(map(change, self.assumptions)))


@dataclass(frozen=True, eq=False)
class Table(Law):
    """For each tuple of values of the given variables, each value's probability."""

    given: tuple[RandomVariable, ...]
    rows: dict[tuple[sympy.Expr, ...], dict[sympy.Expr, sympy.Expr]]
    complete: bool = False  # known to be sound, with a row for all that can happen

    @property
    def expressions(self) -> list[sympy.Basic]:
        return [*self.given, *(item for row in self.rows.values() for pair in row.items() for item in pair)]

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset(value for row in self.rows.values() for value in row if isinstance(value, Label))

    def under(self, given: tuple[RandomVariable, ...]) -> Table:
        """These rows, which have no parents yet, under some. The rows are not read again."""
        table, parents = object.__new__(Table), variables_in(*given, *self.parents)
        vars(table).update(given=given, rows=self.rows, complete=False, labels=self.labels, parents=parents)
        return table

    def copied(self, change: Replace) -> Table:
        rows = {key: {value: change(p) for value, p in row.items()} for key, row in self.rows.items()}
        return Table(tuple(map(change, self.given)), rows, self.complete)


@dataclass(frozen=True, eq=False, kw_only=True)
class Block:
    """What several variables that are defined together share."""

    names: tuple[str, ...]
    identity: tuple[Any, ...] = field(default_factory=new_identity)

    @property
    def expressions(self) -> list[sympy.Basic]:
        return []

    def copied(self, change: Replace) -> Block:
        return self

    def renamed(self, identity: tuple[Any, ...], suffix: str) -> Block:
        return replace(self, identity=identity, names=tuple(name + suffix for name in self.names))


@dataclass(frozen=True, eq=False, kw_only=True)
class Density(Block):
    symbols: tuple[sympy.Symbol, ...]
    density: sympy.Expr
    where: tuple[sympy.Basic, ...]
    discrete: bool = False
    normalize: bool = False
    trusted: bool = False  # known to be a density, so not checked

    @property
    def expressions(self) -> list[sympy.Basic]:
        return [symbol for expr in (self.density, *self.where) for symbol in expr.free_symbols - set(self.symbols)]

    def copied(self, change: Replace) -> Density:
        return replace(self, density=change(self.density), where=tuple(map(change, self.where)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Gaussian(Block):
    mean: tuple[sympy.Expr, ...]
    cov: tuple[tuple[sympy.Expr, ...], ...]

    @property
    def expressions(self) -> list[sympy.Basic]:
        return [*self.mean, *(entry for row in self.cov for entry in row)]

    def copied(self, change: Replace) -> Gaussian:
        cov = tuple(tuple(map(change, row)) for row in self.cov)
        return replace(self, mean=tuple(map(change, self.mean)), cov=cov)


@dataclass(frozen=True, eq=False, kw_only=True)
class Urn(Block):
    counts: dict[sympy.Expr, int]


@dataclass(frozen=True, eq=False)
class Component(Law):
    block: Density | Gaussian | Urn
    index: int

    @property
    def expressions(self) -> list[sympy.Basic]:
        return self.block.expressions

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset(value for value in getattr(self.block, "counts", ()) if isinstance(value, Label))

    def copied(self, change: Replace) -> Component:
        return Component(change(self.block), self.index)


@dataclass(frozen=True, eq=False)
class Defined(Law):
    """An expression in other variables. Those that it owns are part of it, and are copied with it."""

    expr: sympy.Expr
    owned: tuple[RandomVariable, ...]
    requirements: tuple[Requirement, ...] = ()

    @property
    def expressions(self) -> list[sympy.Basic]:
        return [self.expr, *(value for value, *_ in self.requirements)]

    @cached_property
    def labels(self) -> frozenset[Label]:
        choices = self.expr.args[1:] if isinstance(self.expr, Select) else [self.expr]
        found = [choice.law.labels if isinstance(choice, RandomVariable) else choice.atoms(Label) for choice in choices]
        return frozenset().union(*found)

    def copied(self, change: Replace) -> Defined:
        requirements = tuple((change(value), domain, what) for value, domain, what in self.requirements)
        return Defined(change(self.expr), tuple(map(change, self.owned)), requirements)


def owned_by(variables: list[RandomVariable]) -> list[RandomVariable]:
    """The variables and all that are part of them, parents first."""
    parts = set(lineage(variables, lambda v: getattr(v.law, "owned", ())))
    return lineage(variables, lambda v: [p for p in (*v.law.parents, *getattr(v.law, "owned", ())) if p in parts])


def independent_copy(expr: sympy.Expr, suffix: str, key: tuple[Any, ...]) -> sympy.Expr:
    """The expression in fresh copies of its variables, which keep the same random parameters.

    The same key gives the same copies, so a sample that was pickled has the same members.
    """
    copies: dict[RandomVariable, RandomVariable] = {}
    shared: dict[Any, Any] = {}

    def change(item: Any) -> Any:
        if not isinstance(item, sympy.Basic):  # a block or a sample, which several variables may share
            if item.identity not in shared:
                copy = item.copied(change)
                shared[item.identity] = copy.renamed((*key, item.identity), suffix)
            return shared[item.identity]
        return item if item.is_Number or not copies else item.xreplace(copies)

    parts = owned_by(variables_in(expr))
    summarised = {variable.law.sample.identity for variable in parts if hasattr(variable.law, "sample")}
    for variable in parts:
        if variable.origin is not None and variable.origin.identity in summarised:
            copies[variable] = change(variable.origin).member(variable.origin.place_of(variable))
            continue
        copies[variable] = RandomVariable(
            variable.name + suffix, variable.law.copied(change), False, (*key, variable.identity)
        )
    return change(expr)
