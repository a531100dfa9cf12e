"""Finds the symbol that a normal law's variance is the square of: σ in `N(μ, σ²/n)` is a standard deviation."""

from collections.abc import Iterable

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprob.model import RandomVariable


def spreads_in(variance: Expr, means: Iterable[Expr]) -> set[Symbol]:
    """The one such symbol, or none. θ in `N(θ, θ²)` is also a mean, and in `a²σ²` either may have a sign."""
    factors = sympy.Mul.make_args(variance)
    elsewhere = set().union(*(mean.free_symbols for mean in means))
    for exponent in (2, -2):
        bases = {x.base for x in factors if x.is_Pow and x.exp == exponent and x.base.is_Symbol}
        found = {x for x in bases - elsewhere if sum(factor.has(x) for factor in factors) == 1}
        if found := {x for x in found if not isinstance(x, RandomVariable)}:
            return found if len(found) == 1 else set()
    return set()


def is_left_open(symbol: Symbol, assumptions: Iterable[Boolean]) -> bool:
    """False if the worksheet lets the symbol be negative, as `assume a < 0` and `assume a > -1` do."""
    for part in (part for assumption in assumptions for part in sympy.And.make_args(assumption)):
        if isinstance(part, (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)):
            is_below = part.lts == symbol and part.gts.is_nonpositive
            if is_below or part.gts == symbol and part.lts.is_negative:
                return False
    return True
