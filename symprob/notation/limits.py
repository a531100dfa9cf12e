"""The stated limits on typed text, and arithmetic that refuses a huge number before computing it."""

import math
from itertools import islice

import sympy
from sympy import Basic, Expr

from symprob.notation.errors import TooLargeError

MAX_LENGTH = 20_000
MAX_NESTING = 30
MAX_DIGITS = 50_000
MAX_COUNT = 10_000
MAX_FACTORS = 1000
MAX_PARTS = 100_000
MAX_READINGS = 32
# sympy searches an integer for factors when it takes a root.
_MAX_DIGITS_UNDER_ROOT = 300


def too_many_digits() -> TooLargeError:
    return TooLargeError(f"this makes a number of more than {MAX_DIGITS:,} digits, which is the limit.")


def too_many_parts() -> TooLargeError:
    return TooLargeError(f"written out, this has more than {MAX_PARTS:,} parts, which is the limit.")


def digits(expr: Expr) -> float:
    """About how many digits the longest number in the expression has."""
    return max((math.log10(max(abs(number.p), number.q)) for number in expr.atoms(sympy.Rational)), default=0)


def bounded(expr: Expr) -> Expr:
    if digits(expr) > MAX_DIGITS:
        raise too_many_digits()
    return expr


def require_manageable(expr: Basic) -> None:
    """Definitions that use each other twice double in size at each line."""
    if next(islice(sympy.preorder_traversal(expr), MAX_PARTS, None), None) is not None:
        raise too_many_parts()


def magnitude(expr: Expr) -> Expr:
    """The size of a constant, or of the largest number in a formula, since its symbols may cancel."""
    if not expr.is_Rational and expr.is_number:
        size = abs(expr.evalf(5))
        return size if size.is_Float else sympy.S.Zero
    return max((abs(number) for number in expr.atoms(sympy.Rational)), default=sympy.S.Zero)


def exponential(exponent: Expr) -> Expr:
    # exp(n log 2) turns into 2**n at once.
    if exponent.has(sympy.log):
        is_huge = magnitude(exponent) * max(digits(log) for log in exponent.atoms(sympy.log)) > MAX_DIGITS
    else:
        is_huge = False
    if is_huge or exponent.is_number and magnitude(exponent) > MAX_DIGITS * math.log(10):
        raise too_many_digits()
    return sympy.exp(exponent)


def power(base: Expr, exponent: Expr) -> Expr:
    if base is sympy.E:
        return exponential(exponent)
    size = digits(base)
    if magnitude(exponent) * max(size, 0.05) > MAX_DIGITS:
        raise too_many_digits()
    if size > _MAX_DIGITS_UNDER_ROOT and not exponent.is_Integer:
        raise TooLargeError(f"a root is taken of numbers of up to {_MAX_DIGITS_UNDER_ROOT} digits, and this is longer.")
    return sympy.Pow(base, exponent)


def require_at_most(limit: int, name: str, *arguments: Expr) -> None:
    """Refuse a constant argument for which sympy would work out a product or sum of that many terms."""
    if any(argument.is_number and magnitude(argument) > limit for argument in arguments):
        raise TooLargeError(f"{name} takes numbers up to {limit:,}, and this is larger.")
