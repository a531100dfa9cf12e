"""Mass functions of functions of counts, whose values need not be whole."""

import math

from scipy import stats
from sympy import Min, Rational, ceiling, exp, floor, symbols

import symprob as sp
from symprob import pmf

from .values import assert_value

c, n = symbols("c n")
y = symbols("y", real=True)
HALF = Rational(1, 2)
T = sp.Exponential("T", 1)


def test_masses_at_values_that_are_not_whole():
    assert_value(pmf(1 / (1 + floor(2 * T)), y).subs(y, Rational(1, 3)), math.exp(-1) - math.exp(-1.5))


def test_a_mass_whose_condition_is_a_ratio_of_logarithms():
    assert_value(pmf(2 ** -sp.Poisson("K", 2), y).subs(y, Rational(1, 8)), stats.poisson.pmf(3, 2))


def test_masses_of_a_symbolic_multiple():
    result = pmf(c * ceiling(T), y)
    assert_value(result.subs({c: HALF, y: 1}), math.exp(-1) - math.exp(-2))
    assert result.subs({c: 0, y: 0}) == 1
    K = sp.Poisson("K", 1)
    assert_value(pmf(c * K**2, y).subs({c: 3, y: 12}), stats.poisson.pmf(2, 1))
    assert_value(pmf(c * exp(K), y).subs({c: 3, y: 3 * exp(2)}), stats.poisson.pmf(2, 1))
    assert_value(pmf(c / (1 + K), y).subs({c: 3, y: 1}), stats.poisson.pmf(2, 1))


def test_the_minimum_of_two_counts():
    result = pmf(Min(sp.Poisson("X", HALF), sp.Poisson("Y", HALF)), y).subs(y, 0)
    assert_value(result, 1 - stats.poisson.sf(0, 0.5) ** 2)


def test_a_condition_on_the_lower_branch_of_lamberts_function():
    X = sp.Binomial("X", n, HALF)
    result = pmf(exp(X) - X, y).subs(n, 3)
    assert [result.subs(y, at) for at in (-1, 1, 2)] == [0, Rational(1, 8), 0]
