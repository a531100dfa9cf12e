"""What is taken as known of the symbols: what `assuming=` says, what the model needs, and no more."""

import math

import pytest
from scipy import stats
from sympy import Abs, Piecewise, Rational, exp, log, oo, sqrt, symbols

import symprob as sp
from symprob import E, P, cdf, clt, iid

from .values import assert_exact, assert_value

a, n, p = symbols("a n p")
t, x = symbols("t x", real=True)
U, Z, T = sp.Uniform("U", 0, 1), sp.Normal("Z", 0, 1), sp.Exponential("T", 1)


@pytest.mark.parametrize("value", [-1, 0, Rational(1, 4), 4])
def test_a_guarded_root_of_a_symbol_leaves_its_other_values_allowed(value):
    root = math.sqrt(max(value, 0))
    stepped = E(Piecewise((7, t < 0), (1, sqrt(t) > U), (0, True)))
    assert_value(stepped.subs(t, value), 7 if value < 0 else min(root, 1))
    assert_value(P((t > 0) & (Abs(Z) < sqrt(t))).subs(t, value), 2 * stats.norm.cdf(root) - 1)


def test_a_guarded_logarithm_in_an_assumption():
    result = P(t > U, assuming=(t <= 0) | (log(t) > 0))
    assert [result.subs(t, value) for value in (-1, 2)] == [0, 1]


def test_a_bound_on_the_argument_narrows_the_answer():
    assert cdf(T, x, assuming=x > 0) == 1 - exp(-x)
    assert_exact(sp.pdf(T**2, x, assuming=[x >= 1, x <= 1]), exp(-1) / 2)


@pytest.mark.parametrize("value", [-2, 3])
def test_a_divisor_in_a_density_is_not_zero(value):
    X = sp.Continuous("X", x * exp(-(x**2) / (2 * a**2)) / a**2, (x, 0, oo))
    assert_value(E(X).subs(a, value), stats.rayleigh.mean(scale=abs(value)))


def test_a_normal_approximation_keeps_the_domains_of_its_model():
    result = P(Abs(clt(iid(sp.Bernoulli("B", p), n).mean()) - p) < 0.01)
    assert_exact(result.subs({n: 2100, p: Rational(3, 10)}), P(Abs(Z) < 1))
    assert result.subs({n: 5, p: 0}) == 1


def test_a_normal_approximation_takes_the_variance_to_be_finite():
    assert_value(sp.Var(clt(sp.Pareto("X", 1, a))).subs(a, 3), stats.pareto.var(3))
    with pytest.raises(sp.UndefinedError, match="finite variance"):
        clt(sp.Pareto("X", 1, 2))


def test_a_root_inside_a_joined_assumption():
    assert P(a > U, assuming=(sqrt(a) < 1) & (t > 0)) == a
    either = P(a > U, assuming=(sqrt(a) > 2) | (t > 1))
    assert [either.subs({a: value, t: 2}) for value in (-1, Rational(1, 3), 9)] == [0, Rational(1, 3), 1]
