"""Integrals and sums with no closed form, as sympy objects that evaluate rightly.

sympy's own quadrature misses a narrow peak far from zero, and leaves nested integrals alone.
"""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import sympy
from flint import acb, arb
from mpmath.libmp import from_man_exp

from symprob.calculus.ball_functions import is_infinite, is_undefined
from symprob.calculus.balls import NESTED_BITS, Unspecified, ball_function, is_nested
from symprob.calculus.numeric import precision
from symprob.calculus.peaks import sharp_value
from symprob.calculus.quadrature import GUARD_BITS, Inaccurate

SIGN_BITS = 2  # sympy asks for this to guess a sign as it builds an expression: not worth a nested quadrature
STEP_BITS = 32  # sympy asks many times, for a few bits more or less, and these share an answer
FLOAT_BITS = 40
CONSTANT_BITS = (128, 1024, 16384)
# How many more bits to try for when the parts of an integral cancel. What is left after the last is taken for zero.
EXTRA_BITS, EXTRA_NESTED_BITS = (0, 50, 400), (0, 30)


def has_open_form(*exprs: sympy.Basic) -> bool:
    """Whether a value needs quadrature, which is slow and gives few digits."""
    return any(expr.has(sympy.Integral, sympy.Sum) for expr in exprs)


def _is_ordering_terms() -> bool:
    """To print or sort a sum, sympy evaluates its constant factors, and treats as a symbol any that refuses."""
    frame = inspect.currentframe()
    while frame is not None and (caller := frame.f_back) is not None:
        if frame.f_code is sympy.Expr.__complex__.__code__ and caller.f_code is sympy.Expr.as_terms.__code__:
            return True
        frame = caller
    return False


def _evaluate(form: sympy.Expr, bits: int) -> sympy.Expr | None:
    if _is_ordering_terms():
        raise TypeError("the order of terms is not worth a quadrature")
    if form.free_symbols or bits <= SIGN_BITS and is_nested(form):
        return None
    bits += -bits % STEP_BITS
    return _to_bits(form, min(bits, NESTED_BITS) if is_nested(form) else bits)


@lru_cache(maxsize=64)
def _to_bits(form: sympy.Expr, bits: int) -> sympy.Expr | None:
    """None if the method does not settle: an unevaluated integral is better than a wrong number."""
    for extra in EXTRA_NESTED_BITS if is_nested(form) else EXTRA_BITS:
        try:
            with precision(bits + extra + GUARD_BITS):
                ball = ball_function(form, bits + extra + 2)({})
                if not ball.is_finite():
                    return None
                if ball.is_zero() or ball.rel_accuracy_bits() >= bits - 6:
                    return as_float(ball.real, 2 * bits) + sympy.I * as_float(ball.imag, 2 * bits)
        except (Inaccurate, Unspecified):
            return None
    return sympy.S.Zero if ball.contains(0) and ball.rad() < arb(2) ** -bits else None


def as_float(value: arb, bits: int) -> sympy.Expr:
    """The midpoint, or an exact zero if the ball holds that."""
    if value.contains(0):
        return sympy.S.Zero
    return sympy.Float(from_man_exp(*map(int, value.mid().man_exp())), precision=bits)


class Integral(sympy.Integral):
    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return _evaluate(self, prec)


class Sum(sympy.Sum):
    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return _evaluate(self, prec)


class erfinv(sympy.erfinv):
    """For a far tail: sympy's own rounds its argument to 1 or -1, and gives infinity."""

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        lost = self.args[0].q.bit_length() if self.args[0].is_Rational else 0
        return super()._eval_evalf(prec + lost)


def real_constant(expr: sympy.Expr) -> arb | None:
    """The value to ten digits at least, if it is one finite real number."""
    if expr.free_symbols:
        return None
    for bits in CONSTANT_BITS:
        try:
            with precision(bits):
                ball = ball_function(expr)({})
        except (Inaccurate, Unspecified):
            break
        if ball.is_zero() or ball.is_finite() and ball.rel_accuracy_bits() > 36:
            return ball.real if ball.imag.contains(0) else None
    return None


def compiled(expr: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Callable[..., float]:
    """The expression as a function of floats. It raises `Inaccurate` where it has no real value."""
    function, share = ball_function(expr, FLOAT_BITS), arb(2) ** (4 - FLOAT_BITS)

    def value(*point: float) -> float:
        values = {symbol: acb(float(x)) for symbol, x in zip(symbols, point)}
        with precision(FLOAT_BITS + GUARD_BITS), suppress(Unspecified):
            ball = sharp_value(lambda _: function(values), arb(0), share, slack=arb(1e-300))
            if not is_undefined(ball) and (is_infinite(ball) or ball.imag.contains(0)):
                return float(ball.real)
        raise Inaccurate("this expression")

    return value
