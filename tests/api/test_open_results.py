"""An answer with no closed form is an exact Integral or Sum, which evaluates rightly."""

import pickle

import mpmath as mp
import pytest
from scipy import integrate, stats
from sympy import Float, Integral, Rational, Sum, Symbol, log, sqrt

from symprob import Binomial, E, Geometric, Normal, Poisson, Uniform, cdf, entropy

U, V = Uniform("U", 0, 1), Uniform("V", 0, 1)


def poisson_mean(function, rate):
    return mp.fsum(function(i) * mp.exp(-rate) * mp.mpf(rate) ** i / mp.factorial(i) for i in range(3 * rate + 100))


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
    assert_open(E(log(1 + Normal("X", 50, 1) ** 4)), expected)


def test_a_sum_whose_mass_is_far_from_zero():
    assert_open(E(sqrt(Poisson("K", 200))), poisson_mean(mp.sqrt, 200))


def test_an_entropy():
    assert_open(entropy(Poisson("K", 3)), stats.poisson(3).entropy(), 1e-9)


def test_an_integral_inside_an_integral():
    expected, _ = integrate.dblquad(lambda u, v: (1 + u + v) ** (u * v), 0, 1, 0, 1)
    assert_open(E((1 + U + V) ** (U * V)), expected, 1e-9)


def test_an_integral_and_a_sum_nested():
    def inner(i):
        return integrate.quad(lambda u: (u + i) ** u, 0, 1)[0]

    assert_open(E((U + Geometric("K", 0.75)) ** U), sum(inner(i) * 3 / 4**i for i in range(1, 30)), 1e-9)


def test_symbols_can_be_substituted_afterwards():
    n, rate, y = Symbol("n"), Symbol("rate"), Symbol("y", real=True)
    assert_open(E(sqrt(Poisson("K", rate))).subs(rate, 150), poisson_mean(mp.sqrt, 150))
    expected = stats.binom(40, 1 / 3).expect(lambda i: i**0.5)
    assert_open(E(sqrt(Binomial("K", n, Rational(1, 3)))).subs(n, 40), expected)
    expected = mp.quad(lambda u: mp.ncdf(1 - u**3), [0, 1])
    assert_open(cdf(Normal("Z", 0, 1) + U**3, y).subs(y, 1), expected)


def test_arithmetic_and_pickling_keep_the_evaluation():
    result = pickle.loads(pickle.dumps(E(sqrt(Poisson("K", 200)))))
    assert_open(1 + 2 * result**2, 1 + 2 * poisson_mean(mp.sqrt, 200) ** 2)
