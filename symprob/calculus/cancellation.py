"""Results whose terms cancel to many digits, written so that putting numbers in still gives the right value."""

from math import comb
from typing import Any

import sympy
from flint import fmpq, fmpq_poly
from mpmath.libmp import prec_to_dps
from sympy.core import evalf

from symprob.calculus.form import ZERO, Form, as_form, symbols_in
from symprob.calculus.ratio import Ratio
from symprob.calculus.spelling import Powers
from symprob.calculus.transform import polynomial_of
from symprob.calculus.workspace import ws

MIN_DEGREE = 12
MAX_LOSS = 10**6  # how much larger than its value the terms of a polynomial may be
LONG_NUMBER_BITS = 120
SPARE_BITS = 1000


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
    weights = polynomial_of(form, x)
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


def may_cancel_far(form: Form) -> bool:
    """Whether it is a sum with numbers so long that its terms may agree to more digits than sympy follows."""
    weights = (w for c in form.terms.values() for w in (c.num.coeffs() if type(c) is Ratio else [c]))
    return len(form.terms) > 1 and any(weight.height_bits() > LONG_NUMBER_BITS for weight in weights)


class Add(sympy.Add):
    """A sum that `evalf` follows to as many digits as its numbers can cancel, after `subs` too."""

    __hash__ = sympy.Add.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, sympy.Add) and self.args == other.args

    def _eval_subs(self, old: sympy.Basic, new: sympy.Basic) -> sympy.Basic | None:
        if new.is_Float and self.free_symbols == {old}:
            return self._subs(old, sympy.Rational(new)).evalf(prec_to_dps(new._prec))
        return super()._eval_subs(old, new)


def _evaluate(expr: Add, prec: int, options: dict[str, Any]) -> Any:
    bits = max((max(abs(n.p), n.q).bit_length() for n in expr.atoms(sympy.Rational)), default=0)
    return evalf.evalf_add(expr, prec, options | {"maxprec": options.get("maxprec", 0) + 4 * bits + SPARE_BITS})


evalf.evalf_table[Add] = _evaluate
