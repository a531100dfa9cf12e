"""Variables that users define by a table, a density or a mixture."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import sympy
from flint import fmpq

from symprob.errors import ModelError
from symprob.families.discrete import DISCRETE_UNIFORM
from symprob.families.family import PROBABILITY
from symprob.model.laws import Component, Defined, Density, Select, Table
from symprob.model.named import check_number, named
from symprob.model.numbers import exact, value_or_label
from symprob.model.variable import RandomVariable, check_label, variables_in


def probabilities(row: Any, what: str) -> dict[sympy.Expr, sympy.Expr]:
    if not isinstance(row, Mapping) or not row:
        raise ModelError(f"{what} must be a dict from each value to its probability, but it is {row!r:.60}.")
    found: dict[sympy.Expr, sympy.Expr] = {}
    for key, weight in row.items():
        value, p = value_or_label(key, f"a value of {what}"), exact(weight, f"a probability in {what}")
        if not (p.is_Rational and 0 <= p.p <= p.q):
            check_number(p, PROBABILITY, f"the probability of {value} in {what}")
        if not value.is_Number and variables_in(value):
            raise ModelError(f"the value {value} in {what} is random. Use Mixture to choose among variables.")
        found[value] = found[value] + p if value in found else p
    check_total(list(found.values()), what)
    return found


def check_total(weights: list[sympy.Expr], what: str) -> None:
    if all(p.is_Rational for p in weights) and (summed := sum([fmpq(p.p, p.q) for p in weights])) != 1:
        raise ModelError(f"the probabilities in {what} add up to {summed}, not 1. Exact fractions avoid rounding.")


def Categorical(name: str, table: Mapping[Any, Any], given: Any = None) -> RandomVariable:
    """Values or labels with their probabilities. With `given=`, a table of such rows, by the parents' values.

    >>> B = Categorical("B", {"red": 0.4, "blue": 0.6})
    >>> F = Categorical("F", {"red": {"apple": 1/4, "pear": 3/4}, "blue": {"apple": 3/4, "pear": 1/4}}, given=B)
    >>> P(B == "blue", given=F == "apple")
    9/11
    """
    if given is None:
        return RandomVariable(name, Table((), {(): probabilities(table, f"the table of {name}")}))
    parents = tuple(given) if isinstance(given, (tuple, list)) else (given,)
    if not set(map(type, parents)) <= {RandomVariable} or not isinstance(table, Mapping):
        raise ModelError(
            "given= takes a random variable or a tuple of them, "
            f"and then the table of {name} has a row for each of their values."
        )
    try:
        rows, keys = _conditional_rows(tuple([(key, *row.items()) for key, row in table.items()]), len(parents))
    except AttributeError:
        raise ModelError(
            f"with given=, each row of the table of {name} must be a dict from value to probability."
        ) from None
    except (ModelError, TypeError) as error:
        raise ModelError(f"in the table of {name}, {error}") from None
    for parent, values in zip(parents, keys):
        if not (parent.law.labels and parent.law.labels.issubset(values)):  # then a spare row is no misspelling
            for value in values:
                check_label(parent, value)
    return RandomVariable(name, rows.under(parents))


@lru_cache(maxsize=16)  # every link of a chain has the same table
def _conditional_rows(items: tuple[Any, ...], parent_count: int) -> tuple[Table, list[tuple[sympy.Expr, ...]]]:
    """The table, and the values that it lists for each parent."""
    rows = {
        tuple(map(value_or_label, key if isinstance(key, tuple) else (key,))): probabilities(
            dict(row), f"the row {key!r}"
        )
        for key, *row in items
    }
    if any(len(key) != parent_count for key in rows):
        raise ModelError(f"each key must have a value for each of the {parent_count} parents.")
    return Table((), rows), [tuple(dict.fromkeys(values)) for values in zip(*rows)]


def counted(items: Any, what: str) -> dict[sympy.Expr, int]:
    if isinstance(items, str) or not isinstance(items, Iterable) or not (items := list(items)):
        raise ModelError(f"{what} must be a list with at least one item.")
    return dict(Counter(value_or_label(item, f"an item of {what}") for item in items))


def DiscreteUniform(name: str, items: Iterable[Any]) -> RandomVariable:
    """Each item is equally likely, so one that is listed twice is twice as likely.

    >>> E(DiscreteUniform("X", [1, 2, 6]))
    3
    """
    if isinstance(items, range) and items.step == 1 and items:
        return named(name, DISCRETE_UNIFORM, low=items[0], high=items[-1])
    counts = counted(items, f"the items of {name}")
    size = sum(counts.values())
    if size == len(counts) and all(value.is_Integer for value in counts) and max(counts) - min(counts) == size - 1:
        return named(name, DISCRETE_UNIFORM, low=min(counts), high=max(counts))
    return Categorical(name, {value: sympy.Rational(count, size) for value, count in counts.items()})


def bound_symbol(symbol: Any, name: str) -> sympy.Symbol:
    if not isinstance(symbol, sympy.Symbol) or isinstance(symbol, RandomVariable):
        raise ModelError(f"the density of {name} must be written in a plain sympy symbol, not in {symbol!r:.60}.")
    return symbol


def _on_range(name: str, weight: Any, limits: Any, discrete: bool, normalize: bool) -> RandomVariable:
    if not isinstance(limits, tuple | list | sympy.Tuple) or len(limits) != 3:
        raise ModelError(f"the range of {name} must be written (symbol, low, high).")
    x, low, high = bound_symbol(limits[0], name), *(exact(end, f"an end of the range of {name}") for end in limits[1:])
    where = [
        relation(x, end, evaluate=False)
        for relation, end, free in ((sympy.Ge, low, -sympy.oo), (sympy.Le, high, sympy.oo))
        if end != free
    ]
    block = Density(
        names=(name,),
        symbols=(x,),
        density=exact(weight, f"the density of {name}"),
        where=tuple(where),
        discrete=discrete,
        normalize=normalize,
    )
    return RandomVariable(name, Component(block, 0))


def Continuous(name: str, density: Any, limits: Any, normalize: bool = False) -> RandomVariable:
    """The variable with this density on (x, low, high). `normalize=True` finds the constant.

    >>> E(Continuous("X", x**2, (x, 0, 2), normalize=True))
    3/2
    """
    return _on_range(name, density, limits, False, normalize)


def Discrete(name: str, pmf: Any, limits: Any, normalize: bool = False) -> RandomVariable:
    """The variable with this mass function on the integers (k, low, high), where high may be `oo`.

    >>> P(Discrete("K", 1/(k*(k + 1)), (k, 1, oo)) > 9)
    1/10
    """
    return _on_range(name, pmf, limits, True, normalize)


def Mixture(name: str, components: Iterable[tuple[Any, Any]]) -> RandomVariable:
    """Equal to one of the variables, chosen independently of them with these weights.

    >>> E(Mixture("X", [(0.25, Normal("A", 0, 1)), (0.75, Normal("B", 4, 1))]))
    3
    """
    pairs = list(components)
    if not pairs or not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise ModelError(f"the components of {name} must be a list of (weight, variable) pairs.")
    weights = probabilities({i: weight for i, (weight, _) in enumerate(pairs)}, f"the weights of {name}")
    choices = [value_or_label(choice, f"a component of {name}") for _, choice in pairs]
    selector = RandomVariable(f"{name}_part", Table((), {(): weights}), named_by_user=False)
    return RandomVariable(name, Defined(Select(selector, *choices), (selector, *variables_in(*choices))))
