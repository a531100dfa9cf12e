"""A negative number to a whole power is real, and its sign goes with the parity of the power."""

import math

import mpmath as mp
import pytest
from scipy import integrate, stats
from sympy import Abs, Rational, cos, pi, sin, sqrt, symbols

import symprob as sp
from symprob import E, Eq, P

from .values import assert_value, poisson_mean

n, k = symbols("n", integer=True, positive=True), symbols("k", integer=True)
x = symbols("x", real=True)
HALF = Rational(1, 2)
K, G, V = sp.Poisson("K", 2), sp.Geometric("G", HALF), sp.Uniform("V", -1, 1)


def geometric_mean(function):
    return sum(function(g) / 2**g for g in range(1, 60))


@pytest.mark.parametrize("alternating", [(-1) ** K, cos(pi * K)], ids=str)
def test_an_even_count(alternating):
    even = poisson_mean(lambda i: i % 2 == 0, 2)
    assert_value(P(Eq(alternating, 1)), even)
    assert_value(sp.pmf(alternating, k).subs(k, -1), 1 - even)
    assert_value(E(K, given=Eq(alternating, 1)), 2 * mp.tanh(2))


@pytest.mark.parametrize("level", [-40, -8, -3, 0, 4, 5, 16, 100])
def test_the_cdf_of_an_alternating_power(level):
    assert_value(sp.cdf((-2) ** G, x).subs(x, level), geometric_mean(lambda g: (-2) ** g <= level))


def test_an_alternating_power_under_a_kink():
    assert_value(E(Abs((-HALF) ** G - 1)), geometric_mean(lambda g: abs((-0.5) ** g - 1)))


@pytest.mark.parametrize("power", [1, 2, 3, 4])
def test_a_symbolic_power_of_a_variable_of_either_sign(power):
    assert_value(P(V**n > V).subs(n, power), 0 if power == 1 else 0.5)
    root = 0.25 ** (1 / power)
    assert_value(sp.cdf(V**n, x).subs({n: power, x: HALF**2}), (1 + root) / 2 if power % 2 else root)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_moment_keeps_its_sign_beside_a_root(order):
    assert_value(sp.moment(sp.Uniform("A", -sqrt(2), 0), n).subs(n, order), (-math.sqrt(2)) ** order / (order + 1))
    expected = integrate.quad(lambda z: 2 * z**order * stats.norm.pdf(z), -math.inf, 0)[0]
    assert_value(sp.moment(-Abs(sp.Normal("Z", 0, 1)), n).subs(n, order), expected)


@pytest.mark.parametrize("weight", [cos(pi * G) * 2**G / G, cos(pi * G) * 3**G, sin(G) * 2**G], ids=str)
def test_a_sum_that_swings_must_converge_absolutely(weight):
    with pytest.raises((sp.UndefinedError, sp.UnsupportedError)):
        E(weight)
