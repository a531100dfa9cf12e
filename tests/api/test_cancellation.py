"""An exact result still gives the right digits when a float is put into it, or it is evaluated."""

import mpmath as mp
import pytest
from scipy import stats
from sympy import Rational, symbols

import symprob as sp

from .values import assert_value

x = symbols("x", real=True)
U = sp.Uniform("U", 0, 1)


@pytest.mark.parametrize(
    ("query", "point", "expected"),
    [
        (lambda: sp.P(sp.Binomial("K", 100, x) >= 60), 0.6, stats.binom.sf(59, 100, 0.6)),
        (lambda: sp.P(sp.Binomial("K", 50, x) >= 3), 0.6, stats.binom.sf(2, 50, 0.6)),
        (lambda: sp.cdf(sp.Beta("B", 50, 50), x), 0.6, stats.beta.cdf(0.6, 50, 50)),
        (lambda: sp.cdf(sp.iid(U, 101).order(51), x), 0.6, stats.beta.cdf(0.6, 51, 51)),
        (lambda: sp.pdf(sp.iid(U, 20).sum(), x), 17.5, (2.5**19 - 20 * 1.5**19 + 190 * 0.5**19) / mp.factorial(19)),
    ],
)
def test_a_float_in_a_polynomial_of_high_degree(query, point, expected):
    assert float(query().subs(x, point)) == pytest.approx(float(expected), rel=1e-9, abs=0)


@pytest.mark.parametrize("point", [Rational(1, 100), 0.01, -3])
def test_a_formula_whose_terms_cancel_to_a_hundred_digits(point):
    assert_value(sp.mgf(sp.Beta("B", 20, 30), x).subs(x, point), mp.hyp1f1(20, 50, float(point)))


def test_a_constant_whose_terms_cancel_to_a_hundred_digits():
    assert_value(sp.mgf(sp.Beta("B", 20, 30), Rational(1, 100)), mp.hyp1f1(20, 50, 0.01))
