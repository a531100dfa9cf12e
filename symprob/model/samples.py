"""Samples of independent copies, and their statistics. Each statistic is one atom, however large the sample."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from symprob.errors import LimitError, ModelError, UnsupportedError
from symprob.families.family import COUNT, SIZE
from symprob.model.laws import Defined, Law, Replace, independent_copy, owned_by
from symprob.model.named import check_number
from symprob.model.numbers import exact, value_or_label, values_or_labels
from symprob.model.variable import RandomVariable, check_label, new_identity, variables_in

MAX_MEMBERS = 100_000


class Sample:
    """n copies of a variable, independent given its random parameters. With a number for n it is a sequence.

    >>> rolls = iid(Die("D"), 2)
    >>> P(rolls[0] < rolls[1]), E(rolls.max())
    (5/12, 161/36)
    """

    def __init__(self, base: sympy.Expr, size: sympy.Expr) -> None:
        self.base, self.size, self.identity = base, size, new_identity()
        self.name = str(base) if isinstance(base, RandomVariable) else f"({base})"
        self._members: dict[int, RandomVariable] = {}

    def __repr__(self) -> str:
        return f"iid({self.base}, {self.size})"

    def copied(self, change: Replace) -> Sample:
        if any(change(parameter) is not parameter for parameter in self.shared):
            raise UnsupportedError(f"cannot copy a statistic of {self} together with a random parameter of it.")
        return Sample(self.base, change(self.size))

    def place_of(self, member: RandomVariable) -> int:
        return next(i for i, known in self._members.items() if known.identity == member.identity)

    def renamed(self, identity: tuple[Any, ...], suffix: str) -> Sample:
        copy = Sample(self.base, self.size)
        copy.identity = identity
        return copy

    @cached_property
    def typical(self) -> sympy.Expr:
        """One more copy, which stands for any member."""
        return independent_copy(self.base, "", (*self.identity, "typical"))

    @cached_property
    def shared(self) -> list[RandomVariable]:
        """The random parameters that all the members have in common."""
        parts = owned_by(variables_in(self.base))
        return list({parent: None for part in parts for parent in part.law.parents if parent not in set(parts)})

    def member(self, i: int) -> RandomVariable:
        if i not in self._members:
            copy = independent_copy(self.base, f"_{i + 1}", (*self.identity, i))
            if not isinstance(copy, RandomVariable):
                copy = RandomVariable(
                    f"{self.name}_{i + 1}", Defined(copy, tuple(variables_in(copy))), False, (*self.identity, i)
                )
            copy.origin = self
            self._members.setdefault(i, copy)
        return self._members[i]

    def __len__(self) -> int:
        if not self.size.is_Integer:
            raise ModelError(
                f"a sample of size {self.size} has no list of members. Use its sum(), mean(), max() and so on."
            )
        return int(self.size)

    def __iter__(self) -> Iterator[RandomVariable]:
        if len(self) > MAX_MEMBERS:
            raise LimitError(
                f"a sample of more than {MAX_MEMBERS:,} cannot be listed. Use its sum(), mean() and so on."
            )
        return map(self.member, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        return self.member(chosen) if isinstance(chosen, int) else [self.member(i) for i in chosen]

    def _statistic(self, kind: str, argument: sympy.Expr | None = None, name: str | None = None) -> RandomVariable:
        name = name or f"{kind}({self.name}{'' if argument is None else f', {argument}'})"
        return RandomVariable(name, Statistic(self, kind, argument), False, (*self.identity, kind, argument))

    def _needs(self, least: Any, what: str) -> None:
        if (self.size - least).is_negative:
            raise ModelError(f"{what} needs a sample of at least {least}, but this one has {self.size}.")

    def sum(self) -> RandomVariable:
        return self._statistic("sum")

    def mean(self) -> RandomVariable:
        self._needs(1, "a mean")
        return self._statistic("mean")

    def var(self, ddof: Any = 1) -> RandomVariable:
        """The sum of squared deviations from the mean, over n - ddof."""
        ddof = exact(ddof, "ddof")
        self._needs(ddof + 1, "this variance")
        return self._statistic("var", ddof, f"var({self.name})")

    def min(self) -> RandomVariable:
        self._needs(1, "a minimum")
        return self._statistic("order", sympy.S.One, f"min({self.name})")

    def max(self) -> RandomVariable:
        self._needs(1, "a maximum")
        return self._statistic("order", self.size, f"max({self.name})")

    def order(self, k: Any) -> RandomVariable:
        """The kth smallest."""
        k = exact(k, "the rank")
        check_number(k, SIZE, "the rank")
        self._needs(k, f"order({k})")
        return self.min() if k == 1 else self.max() if k == self.size else self._statistic("order", k)

    def count(self, value: Any) -> RandomVariable:
        """How many members equal the value."""
        return self._statistic("count", self._value(value))

    def distinct(self) -> RandomVariable:
        """How many different values there are."""
        return self._statistic("distinct")

    def eq(self, data: Iterable[Any]) -> Boolean:
        """The event that the sample equals the data, in order."""
        values = tuple(map(self._value, values_or_labels(data, "the data")))
        if len(values) != len(self):
            raise ModelError(f"the sample has {len(self)} members, but there are {len(values)} data.")
        return Observed(self._statistic("data"), sympy.Tuple(*values, sympify=False))

    def _value(self, value: Any) -> sympy.Expr:
        found = value_or_label(value)
        if isinstance(self.base, RandomVariable):
            check_label(self.base, found)
        return found


@dataclass(frozen=True, eq=False)
class Statistic(Law):
    sample: Sample
    kind: str
    argument: sympy.Expr | None

    @property
    def expressions(self) -> list[sympy.Basic]:
        sample = self.sample
        inside = [expr for part in owned_by(variables_in(sample.base)) for expr in part.law.expressions]
        symbols = [s for expr in (sample.base, *inside) for s in expr.free_symbols if not isinstance(s, RandomVariable)]
        return [*sample.shared, sample.size, *symbols, *([] if self.argument is None else [self.argument])]

    def copied(self, change: Replace) -> Statistic:
        return Statistic(change(self.sample), self.kind, None if self.argument is None else change(self.argument))


class Observed(Boolean):
    """The event that a whole sample equals a tuple of data."""

    __slots__ = ()

    def __new__(cls, whole_sample: RandomVariable, data: sympy.Tuple) -> Observed:
        return sympy.Basic.__new__(cls, whole_sample, data)


def iid(X: Any, n: Any) -> Sample:
    """A sample of n fresh copies of X. n may be a number, a symbol or a random variable.

    >>> n = Symbol("n", positive=True, integer=True)
    >>> Var(iid(Uniform("X", 0, 1), n).mean())
    1/(12*n)
    """
    base, size = exact(X, "the variable of a sample"), exact(n, "the size of a sample")
    check_number(size, COUNT, "the size of a sample")
    if not variables_in(base):
        raise ModelError(f"iid needs a random variable to copy, but {base} is not random.")
    return Sample(base, size)
