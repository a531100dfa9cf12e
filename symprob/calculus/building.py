"""sympy's constructors, without their search for rules where the normal form has left none to apply.

Each gives just the object that sympy would.
"""

from functools import cache, cmp_to_key
from math import prod
from typing import Any

import sympy
from flint import fmpz

_IN_SYMPY_ORDER = cmp_to_key(sympy.Basic.compare)


def added(*terms: sympy.Expr) -> sympy.Expr:
    flat = [part for term in terms for part in sympy.Add.make_args(term)]
    numbers, others = [term for term in flat if term.is_Number], [term for term in flat if not term.is_Number]
    cores = {term.args[term.args[0].is_Number :] if term.is_Mul else (term,) for term in others}
    if len(cores) < len(others) or numbers[1:] or not all(number.is_Rational and number for number in numbers):
        return sympy.Add(*terms)
    return sympy.Add._from_args([*numbers, *sorted(others, key=_IN_SYMPY_ORDER)], True)


def multiplied(*factors: sympy.Expr) -> sympy.Expr:
    numbers = [factor for factor in factors if factor.is_Rational]
    apart = [factor for factor in factors if _stands_alone(factor)]
    others = [factor for factor in factors if not factor.is_Rational and not _stands_alone(factor)]
    constant, rest = (others[0] if len(others) == 1 else sympy.Mul(*others)).as_coeff_mul()
    bases = [factor.base if factor.is_Pow else factor for factor in (*apart, *rest)]
    if len(factors) == 2 and numbers and factors[0].is_Add or len(set(bases)) < len(bases):
        return sympy.Mul(*factors)
    constant = prod(numbers, start=constant)
    symbolic = sorted([*rest, *apart], key=_IN_SYMPY_ORDER)
    return sympy.Mul._from_args([*([constant] if constant != 1 else []), *symbolic], True)


def _stands_alone(factor: sympy.Expr) -> bool:
    if factor.is_Pow:
        return factor.base.is_Symbol or (factor.base.is_Add and _has_symbols(factor.base))
    return factor.is_Symbol or factor.is_Add or (factor.is_Function and _has_symbols(factor))


def _has_symbols(expr: sympy.Basic) -> bool:
    return expr.is_Symbol or any(map(_has_symbols, expr.args))


def raised(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base.is_Rational and exponent.is_Rational:
        is_plain = base.q == 1 and 0 < exponent.p < exponent.q and base.p < 2**64 and fmpz(base.p).is_prime()
    elif base.is_Rational:
        is_plain = base.p > 0 and _has_symbols(exponent)
    else:
        is_plain = base.is_Symbol or (base.is_Add and _has_symbols(base))
    if not is_plain or (not exponent.is_Atom and exponent.has(sympy.log)):
        return sympy.Pow(base, exponent)
    power = sympy.Expr.__new__(sympy.Pow, base, exponent)
    power.is_commutative = True
    return power


def unevaluated(function: Any, *args: sympy.Expr) -> sympy.Expr:
    call = sympy.Expr.__new__(function, *args)
    call.nargs = _arity(function)
    return call


@cache
def _arity(function: Any) -> sympy.Set:
    return function.nargs
