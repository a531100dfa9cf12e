"""An answer with no closed form is an exact Integral or Sum, which evaluates rightly."""

import math
import pickle
from itertools import product

import mpmath as mp
import numpy as np
import pytest
import sympy
from scipy import integrate, stats
from sympy import (
    Float,
    Integral,
    Max,
    Min,
    Rational,
    Sum,
    Symbol,
    exp,
    floor,
    log,
    oo,
    sin,
    sqrt,
)

import symprob as sp
from symprob import E, Eq, cdf, entropy

from .values import assert_value, poisson_mean

n, y = Symbol("n"), Symbol("y", real=True)
HALF = Rational(1, 2)
U, V = sp.Uniform("U", 0, 1), sp.Uniform("V", 0, 1)


def assert_open(result, expected, tolerance=1e-11):
    assert result.has(Integral, Sum)
    assert not result.has(Float)
    assert float(result.evalf()) == pytest.approx(float(expected), rel=tolerance)


def test_an_integral_to_many_digits():
    result = E(U**U)
    with mp.workdps(45):
        expected = mp.nsum(lambda n: -((-n) ** -n), [1, mp.inf])
        assert result.has(Integral)
        assert abs(mp.mpf(str(result.evalf(40))) - expected) < 1e-38


def test_an_integral_whose_mass_is_far_from_zero():
    expected = mp.quad(lambda v: mp.log(1 + v**4) * mp.npdf(v, 50, 1), [38, 47, 50, 53, 62])
    assert_open(E(log(1 + sp.Normal("X", 50, 1) ** 4)), expected)


def test_a_sum_whose_mass_is_far_from_zero():
    assert_open(E(sqrt(sp.Poisson("K", 200))), poisson_mean(mp.sqrt, 200))


def test_an_entropy():
    assert_open(entropy(sp.Poisson("K", 3)), stats.poisson(3).entropy(), 1e-9)


def test_an_integral_inside_an_integral():
    expected, _ = integrate.dblquad(lambda u, v: (1 + u + v) ** (u * v), 0, 1, 0, 1)
    assert_open(E((1 + U + V) ** (U * V)), expected, 1e-9)


def test_an_integral_and_a_sum_nested():
    def inner(i):
        return integrate.quad(lambda u: (u + i) ** u, 0, 1)[0]

    assert_open(E((U + sp.Geometric("K", 0.75)) ** U), sum(inner(i) * 3 / 4**i for i in range(1, 30)), 1e-9)


def test_symbols_can_be_substituted_afterwards():
    rate = Symbol("rate")
    assert_open(E(sqrt(sp.Poisson("K", rate))).subs(rate, 150), poisson_mean(mp.sqrt, 150))
    expected = stats.binom(40, 1 / 3).expect(lambda i: i**0.5)
    assert_open(E(sqrt(sp.Binomial("K", n, Rational(1, 3)))).subs(n, 40), expected)
    expected = mp.quad(lambda u: mp.ncdf(1 - u**3), [0, 1])
    assert_open(cdf(sp.Normal("Z", 0, 1) + U**3, y).subs(y, 1), expected)


def test_arithmetic_and_pickling_keep_the_evaluation():
    result = pickle.loads(pickle.dumps(E(sqrt(sp.Poisson("K", 200)))))
    assert_open(1 + 2 * result**2, 1 + 2 * poisson_mean(mp.sqrt, 200) ** 2)


def test_a_sum_over_all_the_integers_evaluates():
    ks = np.arange(-60, 60)
    expected = (stats.logistic.cdf(ks + 1) - stats.logistic.cdf(ks)) @ ks**2
    assert_value(E(floor(sp.Logistic("X", 0, 1)) ** 2), expected)


def test_a_sum_whose_terms_hold_poles_of_gamma_evaluates():
    X, _, Y = sp.Multinomial("X M Y", n, [HALF, Rational(1, 3), Rational(1, 6)])
    reference = stats.multinomial(5, [1 / 2, 1 / 3, 1 / 6])
    expected = sum(max(i, j) * reference.pmf([i, 5 - i - j, j]) for i, j in product(range(6), repeat=2) if i + j <= 5)
    assert_value(E(Max(X, Y)).subs(n, 5), expected)


def test_an_infinite_sum_of_error_functions_evaluates():
    X, Y = sp.Normal("X", 1, 1), sp.Normal("Y", 1, 1)
    normal = stats.norm(1, 1)
    capped = [k - (k - 1) * normal.cdf(k) - normal.pdf(k) for k in range(12)]
    chances = [normal.sf(max(k, 0.5)) - normal.sf(k + 1) for k in range(12)]
    assert_value(E(Min(X, floor(Y)), given=Y >= HALF), np.dot(capped, chances) / normal.sf(0.5))


def test_a_sum_to_minus_infinity_with_a_kink_in_its_terms():
    k = sympy.Symbol("k", integer=True)
    K = sp.Discrete("K", 2**k, (k, -oo, -1))
    expected = sum(2.0**i / (2 * i + 7) for i in range(-200, 0))
    assert float(E(1 / (2 * K + 7))) == pytest.approx(expected)


def test_an_integrand_that_is_singular_at_an_end_evaluates():
    result = cdf(sp.Laplace("X", -2, 1) + 2 / (1 + sp.Gamma("Y", 2, 1)), y).subs(y, Rational(-27, 11))
    assert_value(result, mp.quad(lambda v: v * mp.exp(-v - 5 / 11 - 2 / (1 + v)) / 2, [0, 2, mp.inf]))


def test_an_integral_of_double_exponentials_evaluates():
    X, Y = (sp.Gumbel(name, Rational(3, 2), 1) for name in "XY")
    grid = np.linspace(-12, 12, 2001)
    weights = stats.gumbel_r.pdf(grid, 1, 1.5) * stats.gumbel_r.pdf(7 / 8 - grid, 1, 1.5)
    assert_value(E(X * Y, given=Eq(X + Y, Rational(7, 8))), np.average(grid * (7 / 8 - grid), weights=weights))


def test_a_sine_of_two_variables_inside_an_integral():
    expected, _ = integrate.dblquad(lambda u, v: math.exp(math.sin(u * v + u**2)), 0, 1, 0, 1)
    result = E(exp(sin(U * V + U**2)))
    assert not result.has(sympy.asin)  # split by branches, it takes minutes to evaluate
    assert_value(result, expected)
