"""Results whose terms cancel to many digits, written so that putting numbers in still gives the right value."""

from math import comb

import sympy
from flint import fmpq, fmpq_poly

from symprob.calculus.balls import evaluate
from symprob.calculus.form import ZERO, Form, as_form, symbols_in
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import as_float
from symprob.calculus.ratio import Ratio
from symprob.calculus.spelling import Powers
from symprob.calculus.structure import as_polynomial
from symprob.calculus.workspace import ws

MIN_DEGREE = 12
MAX_LOSS = 10**6  # how much larger than its value the terms of a polynomial may be
SYMPY_BITS, FLOAT_BITS = 300, 60  # sympy's evalf gives up at about the first
MAX_BITS = 1 << 18


def is_in_one_symbol(form: Form) -> bool:
    """Whether it is a polynomial in just one."""
    return type(form.plain) is Ratio and form.plain.den is None and form.mask.bit_count() == 1


def in_powers_of_both_ends(form: Form) -> list[tuple[fmpq, Powers]] | None:
    """A polynomial as a sum like that of a binomial tail, if on its symbol's range its own terms cancel."""
    if not is_in_one_symbol(form) or len(form.plain.num) <= MIN_DEGREE:
        return None
    (x,) = symbols_in(form.mask)
    low, high = (end and end.value for end in ws.facts.range(x))
    if low is None or high is None or low >= high or max(low.q, high.q) > 100:
        return None
    weights = as_polynomial(form, x) or {}
    n, width = max(weights), high - low
    polynomial = fmpq_poly([weights.get(i, ZERO).rational for i in range(n + 1)])
    turned = fmpq_poly(polynomial(fmpq_poly([low, width])).coeffs()[::-1])(fmpq_poly([1, 1]))
    found = {n - i: c for i, c in enumerate(turned.coeffs()) if c}
    reach = max(abs(low), abs(high))
    largest = max(abs(c.rational) * reach**i for i, c in weights.items())
    if len({c.rational > 0 for c in weights.values()}) == 1 and low >= 0:
        return None
    if largest < MAX_LOSS * min(abs(c) / comb(n, i) for i, c in found.items()):
        return None
    return [
        (c / width**n, [(base, as_form(e)) for base, e in ((x - low, i), (high - x, n - i)) if e])
        for i, c in found.items()
    ]


def loses_all_digits(constant: sympy.Expr) -> bool:
    with precision(SYMPY_BITS):
        ball = evaluate(constant, {})
        return ball.is_finite() and not ball.is_zero() and ball.rel_accuracy_bits() < FLOAT_BITS


class Add(sympy.Add):
    """A sum of constants that `evalf` follows to as many digits as cancel."""

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        if self.free_symbols:
            return super()._eval_evalf(prec)
        bits = prec + SYMPY_BITS
        while True:
            with precision(bits := 2 * bits):
                ball = evaluate(self, {})
                if ball.rel_accuracy_bits() > prec or bits > MAX_BITS:
                    return as_float(ball.real, prec) + sympy.I * as_float(ball.imag, prec)
