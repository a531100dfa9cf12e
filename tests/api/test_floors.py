"""The floor of a continuous variable, which brings an integer variable into the problem."""

import math
from contextlib import suppress

import numpy as np
import pytest
import sympy
from scipy import integrate, stats
from sympy import Min, Piecewise, Rational, floor, oo, symbols

import symprob as sp
from symprob import E, cdf, pdf, pmf

from .values import assert_value

a, c, n, p = symbols("a c n p")
y = symbols("y", real=True)
HALF = Rational(1, 2)
U, Z = sp.Uniform("U", 0, 1), sp.Normal("Z", 0, 1)


@pytest.mark.parametrize("place", [Rational(1, 4), Rational(-5, 3), 1])
def test_a_floor_plus_a_continuous_variable(place):
    ks = np.arange(-12, 12)
    expected = (stats.norm.cdf(ks + 1) - stats.norm.cdf(ks)) @ stats.uniform(-1, 2).cdf(float(place) - ks)
    assert_value(cdf(floor(Z) + sp.Uniform("Y", -1, 1), y).subs(y, place), expected)


def test_a_floor_of_the_argument_is_not_a_constant():
    K = sp.Binomial("K", n, p)
    result = pdf(Piecewise((K - U, U - K <= HALF), ((U - K) ** 2, True)), y)
    assert_value(result.subs({n: 5, p: Rational(1, 4), y: Rational(3, 2)}), stats.binom.pmf(2, 5, 0.25))


def test_the_floor_of_a_difference_in_a_hierarchy():
    X = sp.Uniform("X", 0, 3)

    def inner(v):
        return math.floor(v) - math.exp(-v * (v % 1)) / -math.expm1(-v)

    # Near X = 0 the mean of the exponential part is 1/X, which has no finite integral.
    assert E(floor(X - sp.Exponential("Y", X))) == -oo
    expected = sum(integrate.quad(inner, k, k + 1)[0] for k in (1, 2)) / 2
    assert_value(E(floor(X - sp.Exponential("Y", X)), given=X > 1), expected)


def test_the_parity_of_a_floor_with_a_symbolic_factor():
    X, reference = sp.Gumbel("X", 3, HALF), stats.gumbel_r(0.5, 3)
    odd = np.arange(-4001, 2_000_000, 2)
    expected = (reference.cdf(np.cbrt((odd + 1) / 2)) - reference.cdf(np.cbrt(odd / 2))).sum()
    result = pmf(c * sympy.Mod(floor(2 * X**3), 2), y).subs({c: 3, y: 3})
    assert float(result.evalf(5)) == pytest.approx(expected, rel=1e-4)


def test_a_sum_to_minus_infinity_that_is_cut_is_right_or_refused():
    X = sp.StudentT("X", a)
    steps = np.arange(-4000, 0)
    below = (steps * (stats.t(7).cdf((steps + 1) / 2) - stats.t(7).cdf(steps / 2))).sum()
    with suppress(sp.UnsupportedError):
        result = E(Min(floor(2 * Piecewise((X, X < 1), (2 * X, True))), HALF)).subs(a, 7)
        assert float(result) == pytest.approx(below + stats.t(7).sf(0.5) / 2)
