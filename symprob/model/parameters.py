"""The symbols of a model, and what its laws plainly demand of them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprob.calculus.decisions import NIL, POS
from symprob.families.family import PROBABILITY, SIZE, Domain
from symprob.model.laws import Component, Defined, Density, Gaussian, Named, Table
from symprob.model.named import domain_of
from symprob.model.numbers import Label, without_floats
from symprob.model.samples import Statistic
from symprob.model.variable import RandomVariable, lineage, variables_in


class Limits(NamedTuple):
    conditions: list[Boolean]
    integers: set[Symbol]


def _parents(variable: RandomVariable) -> list[RandomVariable]:
    law = variable.law
    return [*law.parents, *(variables_in(law.sample.base) if isinstance(law, Statistic) else ())]


def ancestry(exprs: Iterable[Basic]) -> list[RandomVariable]:
    """Every variable that the expressions depend on, parents first."""
    return lineage(variables_in(*exprs), _parents)


def _is_parameter(symbol: Basic) -> bool:
    return not isinstance(symbol, (RandomVariable, Label))


def parameters_of(exprs: Iterable[Basic]) -> set[Symbol]:
    """The plain symbols in the expressions, and in the laws of their variables."""
    exprs = list(exprs)
    formulas = exprs + [formula for variable in ancestry(exprs) for formula in variable.law.expressions]
    return {symbol for formula in formulas for symbol in formula.free_symbols if _is_parameter(symbol)}


def _requirements(law: Any) -> Iterator[tuple[Expr, Domain]]:
    if isinstance(law, Named) and not law.trusted:
        yield from ((value, domain_of(law.family, keyword)) for keyword, value in law.arguments.items())
    elif isinstance(law, Table):
        yield from ((chance, PROBABILITY) for row in law.rows.values() for chance in row.values())
    elif isinstance(law, Defined):
        yield from ((value, domain) for value, domain, _ in law.requirements)
    elif isinstance(law, Statistic):
        yield law.sample.size, SIZE
        if law.kind == "order" and law.argument is not None:
            yield from ((law.argument, SIZE), (law.sample.size - law.argument + 1, SIZE))


def _gaps(law: Any) -> Iterator[tuple[Expr, int]]:
    """Expressions, each with the signs that it may have."""
    for value, domain in _requirements(law):
        if not value.is_Number:
            yield from domain.gaps(value)
    if isinstance(law, Named):
        yield from ((law.arguments[b] - law.arguments[a], signs) for a, b, signs in law.family.ordered)
    elif isinstance(law, Table):
        yield from ((sympy.Add(*row.values()) - 1, NIL) for row in law.rows.values())
    elif isinstance(law, Component) and isinstance(law.block, Gaussian):
        if (cov := sympy.Matrix(law.block.cov)).free_symbols:
            yield cov[: law.index + 1, : law.index + 1].det(), POS
    elif isinstance(law, Component) and isinstance(law.block, Density) and len(law.block.where) == 2:
        if len(law.block.symbols) == 1:
            yield law.block.where[1].rhs - law.block.where[0].rhs, POS


def whole_symbols(conditions: Iterable[Basic]) -> set[Symbol]:
    """The symbols that are whole if all the conditions hold, by `Mod(n, 1) = 0`, `floor(n) = n` or the like."""
    wholes = set()
    for part in (part for condition in conditions for part in sympy.And.make_args(condition)):
        for left, right in (part.args, part.args[::-1]) if isinstance(part, sympy.Eq) else ():
            if isinstance(left, sympy.Mod) and left.args[1].is_Integer and right.is_Integer:
                shift, value = left.args[0].as_coeff_Add()
            elif left.has(sympy.floor) and left == sympy.floor(right):
                shift, value = right.as_coeff_Add()
            else:
                continue
            if shift.is_Integer and value.is_Symbol:
                wholes.add(value)
    return wholes


def _assumptions(law: Any) -> Iterator[Boolean]:
    for assumption in law.assumptions if isinstance(law, Named) else ():
        if assumption.free_symbols and all(map(_is_parameter, assumption.free_symbols)):
            yield without_floats(assumption)


def limits_of(exprs: Iterable[Basic]) -> Limits:
    """What the laws plainly demand of their parameters."""
    limits = Limits([], set())
    for variable in ancestry(exprs):
        limits.integers.update(x for x, domain in _requirements(variable.law) if domain.whole and x.is_Symbol)
        for assumption in _assumptions(variable.law):
            limits.integers.update(whole_symbols([assumption]))
            limits.conditions.append(assumption)
        for gap, signs in _gaps(variable.law):
            if gap.free_symbols and all(map(_is_parameter, gap.free_symbols)):
                relation = sympy.Eq if signs == NIL else sympy.Ge if signs & NIL else sympy.Gt
                limits.conditions.append(relation(gap, S.Zero, evaluate=False))
    return Limits(list(dict.fromkeys(limits.conditions)), limits.integers)


def has_hidden_limits(exprs: Iterable[Basic]) -> bool:
    """Whether the parameters may have limits that `limits_of` misses: in a typed density, or beside a variable."""
    for variable in ancestry(exprs):
        symbols = [set(map(_is_parameter, formula.free_symbols)) for formula in variable.law.expressions]
        if isinstance(variable.law, Component) and any(True in kinds for kinds in symbols) or {True, False} in symbols:
            return True
        if isinstance(variable.law, Named) and {True} in symbols and {False} in symbols and variable.law.family.ordered:
            return True
    return False
