"""A random variable: a sympy atom with an identity of its own and a law."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from operator import attrgetter
from typing import Any, TypeVar

import sympy
from sympy.logic.boolalg import Boolean

from symprob.errors import ModelError
from symprob.model.numbers import Label, leaves, value_or_label, values_or_labels

T = TypeVar("T")
# Identities rise with time, and differ between processes, so that variables pickled apart stay apart.
_serials = count()
_process = [0]
# What Symbol's constructor would work out again for each variable.
_REAL = attrgetter("_assumptions", "_assumptions_orig", "_assumptions0")(sympy.Symbol("x", real=True))
_CLASS_KEY, _ONE_KEY, _ONE = (2, 0, "RandomVariable"), sympy.S.One.sort_key(), sympy.S.One


def _name_process() -> None:
    _process[0] = int.from_bytes(os.urandom(8))


_name_process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_name_process)


def real_symbol(kind: type[sympy.Symbol], name: str) -> Any:
    """A real symbol of a subclass, with the subclass's own fields still to be set."""
    symbol = sympy.Expr.__new__(kind)
    symbol.name, (symbol._assumptions, symbol._assumptions_orig, symbol._assumptions0) = name, _REAL
    return symbol


def new_identity() -> tuple[Any, ...]:
    return next(_serials), _process[0]


class RandomVariable(sympy.Symbol):
    """What the constructors return. Any sympy expression of random variables is a random variable too.

    >>> D = Die("D")
    >>> P(D == 3), E(D**2)
    (1/6, 91/6)
    """

    __slots__ = ("identity", "law", "named_by_user", "origin")
    identity: tuple[Any, ...]
    law: Any  # one of those in laws.py
    named_by_user: bool  # only these names must differ within a query
    origin: Any  # the sample that it is a member of, if any

    def __new__(
        cls, name: str, law: Any, named_by_user: bool = True, identity: tuple[Any, ...] | None = None
    ) -> RandomVariable:
        if not isinstance(name, str) or not name:
            raise ModelError(f'a variable\'s first argument is its name, such as "X", but it is {name!r:.60}.')
        variable = real_symbol(cls, name)
        variable.law, variable.named_by_user, variable.origin = law, named_by_user, None
        variable.identity = identity or new_identity()
        variable._mhash = hash(variable.identity)
        return variable

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.name, repr(self.identity)

    def sort_key(self, order: Any = None) -> tuple[Any, ...]:
        return _CLASS_KEY, (2, (self.name, self.identity[0])), _ONE_KEY, _ONE

    def __hash__(self) -> int:
        return self._mhash

    def __eq__(self, other: object) -> Any:
        if isinstance(other, RandomVariable | str | numbers.Number) or (
            isinstance(other, sympy.Expr) and other.is_Atom
        ):
            return Equals(self, other)
        return False

    def __ne__(self, other: object) -> Any:
        equal = self == other
        return equal is False or Differs(*equal.args)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        # The ancestors go first, in order, so that a long chain is not pickled by deep recursion.
        ancestors = lineage([self], lambda v: v.law.parents)[:-1]
        return _restored, (ancestors, self.name, self.law, self.named_by_user, self.identity), self.origin

    def __setstate__(self, origin: Any) -> None:
        self.origin = origin

    def __copy__(self) -> RandomVariable:
        return self

    def __deepcopy__(self, memo: Any) -> RandomVariable:
        return self

    def eq(self, value: Any) -> Boolean:
        """The event that the variable takes this value, a number or a label."""
        value = value_or_label(value)
        check_label(self, value)
        return Equals(self, value)

    def isin(self, values: Iterable[Any]) -> Boolean:
        """The event that the variable takes one of these values."""
        events = [
            self.eq(value)
            for value in values_or_labels([values] if isinstance(values, str) else values, "the values of isin")
        ]
        return sympy.Or(*events) if events else Differs(self, self)


def _restored(ancestors: Any, *fields: Any) -> RandomVariable:
    return RandomVariable(*fields)


class Equals(Boolean):
    """`X == value`. To Python it is the structural answer, which sympy's own code relies on; to symprob, an event."""

    __slots__ = ()
    operator = "=="

    def __new__(cls, variable: Any, other: Any) -> Equals:
        if not isinstance(other, sympy.Basic):
            other = Label(other) if isinstance(other, str) else sympy.sympify(other + 0)  # True counts as 1
        return sympy.Basic.__new__(cls, variable, other)

    def sort_key(self, order: Any = None) -> tuple[Any, ...]:
        """Short, since sympy hashes each key twice to build a conjunction."""
        a, b = self._args
        whole, other = (b.p, ()) if b.is_Integer else (0, b.sort_key())
        return (5, 0, type(self).__name__), a.sort_key()[:2], whole, other

    def __bool__(self) -> bool:
        a, b = self.args
        if isinstance(a, RandomVariable) and isinstance(b, RandomVariable):
            return (a.identity == b.identity) == (self.operator == "==")
        return self.operator != "=="

    def as_relation(self) -> Boolean:
        return (sympy.Eq if self.operator == "==" else sympy.Ne)(*self.args, evaluate=False)

    def _eval_subs(self, old: Any, new: Any) -> Boolean:
        a, b = (arg._subs(old, new) for arg in self.args)
        if isinstance(a, Label) and isinstance(b, Label):
            return sympy.S((a == b) == (self.operator == "=="))
        return self.func(a, b) if isinstance(a, RandomVariable) else self.as_relation().func(a, b)

    def _sympystr(self, printer: Any) -> str:
        return printer._print(self.as_relation())

    _latex = _pretty = _sympystr


class Differs(Equals):
    __slots__ = ()
    operator = "!="


def check_label(variable: RandomVariable, value: sympy.Expr) -> None:
    if value.is_Number and not variable.law.labels:
        return
    if variable.law.labels and not isinstance(value, Label | RandomVariable):
        if not value.is_number or Label(str(value)) in variable.law.labels:
            raise ModelError(f'{variable} takes labels, so compare it with a string: {variable}.eq("{value}").')
    if isinstance(value, Label) and value not in variable.law.labels:
        labels = ", ".join(sorted(repr(label.name) for label in variable.law.labels)[:12])
        raise ModelError(
            f"{variable} never takes the label {value.name!r}. "
            + (f"Its labels are {labels}." if labels else "Its values are numbers.")
        )


def variables_in(*exprs: Any) -> list[RandomVariable]:
    """The random variables of these expressions, in the order in which they were made."""
    if len(exprs) == 1 and type(exprs[0]) is RandomVariable:
        return [exprs[0]]
    found = {leaf for leaf in leaves(*exprs) if isinstance(leaf, RandomVariable)}
    return sorted(found, key=lambda variable: (variable.identity[0], variable.name))


def lineage(starts: Iterable[T], parents_of: Callable[[T], Iterable[T]], known: Any = ()) -> list[T]:
    """The starts and their ancestors, parents first. It does not recurse, since a chain may be very deep."""
    found: list[T] = []
    seen: set[T] = set()
    stack: list[tuple[T | None, Iterator[T]]] = [(None, iter(starts))]
    while stack:
        item, waiting = stack[-1]
        for parent in waiting:
            if parent not in known and parent not in seen:
                seen.add(parent)
                stack.append((parent, iter(parents_of(parent))))
                break
        else:
            stack.pop()
            if stack:
                found.append(item)  # type: ignore[arg-type]
    return found
