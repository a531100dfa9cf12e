"""Finds the constant that makes a formula a density or a mass function, wherever in the formula it stands."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import Expr, Symbol

from symprob import model, queries
from symprob.checking.judging import quoted
from symprob.errors import ModelError
from symprob.notation.reader import piecewise
from symprob.worksheet.densities import Formula


def _total(formula: Formula, options: dict[str, Any]) -> Expr:
    """The integral or sum, as the mean of formula/weight under a law whose weight is positive everywhere."""
    carriers, weight = {}, sympy.S.One
    for index, x in enumerate(formula.arguments):
        if formula.is_discrete:
            carriers[x] = model.Discrete(f"carrier {index}", 2 ** -abs(x) / 3, (x, -sympy.oo, sympy.oo))
            weight *= 2 ** -abs(x) / 3
        else:
            carriers[x] = model.Cauchy(f"carrier {index}", 0, 1)
            weight /= sympy.pi * (1 + x**2)
    ratio = piecewise([(value / weight, where) for value, where in formula.complete_branches])
    return queries.E(ratio.xreplace(carriers), **options)


def _is_a_law(formula: Formula, names: Sequence[str], options: dict[str, Any]) -> bool:
    try:
        queries.P(formula.variables(names)[0] > 0, **options)
    except ModelError:
        return False
    return True


def find_constant(formula: Formula, names: Sequence[str], constant: Symbol, options: dict[str, Any]) -> Expr:
    total = _total(formula, options)
    totals = [value for value, _ in total.args] if isinstance(total, sympy.Piecewise) else [total]
    candidates: list[Expr] = []
    for value in (value for value in totals if value.has(constant) and not value.has(sympy.oo, -sympy.oo, sympy.nan)):
        factor, rest = value.as_independent(constant, as_Add=False)
        try:
            candidates += [1 / factor] if rest == constant else sympy.solve(value - 1, constant)
        except NotImplementedError:
            raise ModelError(f"the total is {quoted(value)}, which cannot be solved for {constant}.") from None
    if any(candidate.has(model.RandomVariable) for candidate in candidates) and len(candidates) == 1:
        return candidates[0]
    valid = [x for x in dict.fromkeys(candidates) if _is_a_law(formula.with_value(constant, x), names, options)]
    if len(valid) == 1:
        return valid[0]
    if valid:
        raise ModelError(
            f"{constant} may be {' or '.join(map(quoted, valid))}. Put the one that is meant in its place."
        )
    raise ModelError(
        f"no value of {constant} makes the formula non-negative with a total of 1; the total is {quoted(total)}. "
        "Check the formula and its range."
    )
