"""Constructors of several variables at once. Each returns a tuple."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symprob.errors import ModelError
from symprob.families.discrete import BINOMIAL
from symprob.families.family import COUNT, NOT_NEGATIVE, POSITIVE, PROBABILITY, Domain
from symprob.model.custom import bound_symbol, check_total, counted
from symprob.model.events import as_event
from symprob.model.laws import Component, Defined, Density, Gaussian, Named, Requirement, Table, Urn
from symprob.model.named import check_number
from symprob.model.numbers import exact, value_or_label
from symprob.model.variable import RandomVariable

Variables = tuple[RandomVariable, ...]
EXACTLY_ONE = Domain("exactly 1", 1, 1, low_included=True)


def _names(names: Any, count: int | None = None, what: str = "") -> tuple[str, ...]:
    found = tuple(names.replace(",", " ").split()) if isinstance(names, str) else ()
    if not found or len(set(found)) < len(found):
        raise ModelError(f'the names must be one string of different names, such as "X Y", but they are {names!r:.60}.')
    if count is not None and count != len(found):
        raise ModelError(f"there are {len(found)} names in {names!r}, but {count} {what}.")
    return found


def _entries(values: Any, what: str) -> tuple[sympy.Expr, ...]:
    if not isinstance(values, Iterable | sympy.MatrixBase) or isinstance(values, str):
        raise ModelError(f"{what} must be a list.")
    return tuple(exact(value, f"an entry of {what}") for value in values)


def _components(block: Density | Gaussian | Urn, named_by_user: bool = True) -> Variables:
    return tuple(RandomVariable(name, Component(block, i), named_by_user) for i, name in enumerate(block.names))


def _defined(
    names: tuple[str, ...], exprs: list[Any], parts: Iterable[RandomVariable], requirements: list[Requirement]
) -> Variables:
    for requirement in requirements:
        check_number(*requirement)
    open_ones = tuple(requirement for requirement in requirements if not requirement[0].is_Rational)
    return tuple(RandomVariable(name, Defined(expr, tuple(parts), open_ones)) for name, expr in zip(names, exprs))


def Joint(names: str, density: Any, symbols: Iterable[Any], where: Any = None, normalize: bool = False) -> Variables:
    """Variables with this joint density, on the region `where`.

    >>> X, Y = Joint("X Y", 8*x*y, (x, y), where=(0 < x) & (x < y) & (y < 1))
    >>> E(X*Y)
    4/9
    """
    bound = tuple(bound_symbol(symbol, names) for symbol in (symbols if isinstance(symbols, Iterable) else [symbols]))
    if whole := [symbol for symbol in bound if symbol.is_integer]:
        raise ModelError(f"Joint is for densities, but {whole[0]} is an integer symbol. Use JointTable, or Discrete.")
    region = () if where is None else (as_event(where),)
    weight = exact(density, f"the density of {names}")
    return _components(
        Density(
            names=_names(names, len(set(bound)), "symbols"),
            symbols=bound,
            density=weight,
            where=region,
            normalize=normalize,
        )
    )


def JointTable(names: str, table: Mapping[Any, Any], normalize: bool = False) -> Variables:
    """Variables with this joint table. `normalize=True` takes counts.

    >>> X, Y = JointTable("X Y", {(0, 0): 1, (0, 1): 1, (1, 1): 2}, normalize=True)
    >>> Cov(X, Y)
    1/8
    """
    found, what = _names(names), f"the table of {names}"
    cells: dict[tuple[sympy.Expr, ...], sympy.Expr] = {}
    for key, weight in table.items() if isinstance(table, Mapping) else ():
        values = tuple(map(value_or_label, key if isinstance(key, tuple) else (key,)))
        _names(names, len(values), f"values in {key!r}")
        cells[values] = cells.get(values, 0) + exact(weight, f"an entry of {what}")
    requirements = [(p, NOT_NEGATIVE, f"the entry {key} of {what}") for key, p in cells.items()]
    if (total := sympy.Add(*cells.values())) == 0:
        raise ModelError(f"{what} must be a dict from tuples of values to probabilities, not all zero.")
    if not normalize:
        check_total(list(cells.values()), what)
        requirements.append((total, EXACTLY_ONE, f"the total of {what}"))
    # The table as a chain: each variable given those before it.
    parts: list[RandomVariable] = []
    for i, name in enumerate(found):
        rows: dict[Any, dict[Any, Any]] = {}
        for key, p in cells.items():
            row = rows.setdefault(key[:i], {})
            row[key[i]] = row.get(key[i], 0) + p
        totals = {key: sympy.Add(*row.values()) for key, row in rows.items()}
        rows = {
            key: {value: p / totals[key] for value, p in row.items()} for key, row in rows.items() if totals[key] != 0
        }
        parts.append(RandomVariable(name, Table(tuple(parts), rows, complete=True), named_by_user=False))
    return _defined(found, parts, parts, requirements)


def Empirical(names: str, rows: Iterable[Any]) -> Any:
    """Each row of data is equally likely. One name and a flat list give one variable.

    >>> X = Empirical("X", [1, 2, 2, 7])
    >>> E(X), Var(X)
    (3, 11/2)
    """
    data = [tuple(row) if isinstance(row, Iterable) and not isinstance(row, str) else (row,) for row in rows]
    if not data:
        raise ModelError(f"Empirical needs at least one row of data for {names}.")
    variables = JointTable(names, Counter(data), normalize=True)
    return variables if len(variables) > 1 else variables[0]


def MultivariateNormal(names: str, mean: Any, cov: Any) -> Variables:
    """Jointly normal variables. The covariance matrix may be singular.

    >>> X, Y = MultivariateNormal("X Y", [0, 0], [[1, 0.5], [0.5, 1]])
    >>> E(Y, given=Eq(X, x))
    x/2
    """
    means = _entries(mean, f"the mean of {names}")
    found = _names(names, len(means), "means")
    listed = cov.tolist() if hasattr(cov, "tolist") else cov
    rows = tuple(
        _entries(row, f"a row of the covariance of {names}") for row in (listed if isinstance(listed, Iterable) else ())
    )
    if [len(row) for row in rows] != [len(found)] * len(found):
        raise ModelError(f"the covariance of {names} must be a {len(found)} by {len(found)} matrix.")
    if any(
        row[j] != rows[j][i] and (row[j] - rows[j][i]).expand() != 0 for i, row in enumerate(rows) for j in range(i)
    ):
        raise ModelError(f"the covariance of {names} must be symmetric.")
    return _components(Gaussian(names=found, mean=means, cov=rows))


def Multinomial(names: str, n: Any, probs: Any) -> Variables:
    """How many of n trials fall in each class.

    >>> A, B, C = Multinomial("A B C", 6, [1/2, 1/3, 1/6])
    >>> Cov(A, B)
    -1
    """
    chances, trials = _entries(probs, f"the probabilities of {names}"), exact(n, f"the n of {names}")
    found = _names(names, len(chances), "probabilities")
    check_total(list(chances), names)
    requirements = [
        (trials, COUNT, f"the n of {names}"),
        (sympy.Add(*chances), EXACTLY_ONE, f"the total probability of {names}"),
    ]
    requirements += [(p, PROBABILITY, f"the probability of {name}") for name, p in zip(found, chances)]
    parts, left = [], trials
    for i, name in enumerate(found[:-1]):
        share = chances[i] and chances[i] / sympy.Add(*chances[i:])
        parts.append(RandomVariable(name, Named(BINOMIAL, {"n": left, "p": share}, trusted=True), named_by_user=False))
        left -= parts[-1]
    return _defined(found, [*parts, left], parts, requirements)


def Dirichlet(names: str, alphas: Any) -> Variables:
    """Positive shares that add up to 1.

    >>> A, B, C = Dirichlet("A B C", [1, 2, 3])
    >>> E(B)
    1/3
    """
    shapes = _entries(alphas, f"the alphas of {names}")
    found = _names(names, len(shapes), "alphas")
    requirements = [(alpha, POSITIVE, f"the alpha of {name}") for name, alpha in zip(found, shapes)]
    for requirement in requirements:
        check_number(*requirement)
    free = tuple(sympy.Dummy(name, real=True) for name in found[:-1])
    shares = [*free, 1 - sympy.Add(*free)]
    density = sympy.gamma(sympy.Add(*shapes)) * sympy.Mul(
        *(x ** (a - 1) / sympy.gamma(a) for x, a in zip(shares, shapes))
    )
    where = tuple(sympy.Gt(share, 0, evaluate=False) for share in shares)
    parts = _components(Density(names=found[:-1], symbols=free, density=density, where=where, trusted=True), False)
    return _defined(found, [*parts, 1 - sympy.Add(*parts)], parts, requirements)


def Draws(names: str, items: Any) -> Variables:
    """Draws in order, without replacement, from a list of items or from `{value: count}`.

    >>> A, B = Draws("A B", {"red": 5, "blue": 3})
    >>> P(B == "red", given=A == "red")
    4/7
    """
    found, what = _names(names), f"the items of {names}"
    if isinstance(items, Mapping):
        counts = {value_or_label(value): exact(count, f"a count in {what}") for value, count in items.items()}
        if not all(count.is_Integer and count >= 0 for count in counts.values()):
            raise ModelError(f"each count in {what} must be a whole number. For symbolic counts use Hypergeometric.")
    else:
        counts = counted(items, what)
    if (size := sum(counts.values())) < len(found):
        raise ModelError(f"{len(found)} items cannot be drawn from {size} without replacement.")
    return _components(Urn(names=found, counts={value: int(count) for value, count in counts.items()}))
