"""Quantiles on steps and flat stretches, in the far tail, and through monotone functions."""

import math

import pytest
import sympy
from scipy import stats
from sympy import Rational, symbols

import symprob as sp
from symprob.engine.measure import plain_elimination

from .values import assert_exact, assert_value

m, s = symbols("m s")
HALF = Rational(1, 2)
Z = sp.Normal("Z", 0, 1)


@pytest.mark.parametrize("X", [sp.Die("X", 2), sp.Categorical("X", {1: HALF, 3: HALF})], ids=["whole", "gapped"])
def test_a_quantile_where_the_cdf_is_flat(X):
    with plain_elimination():
        assert sp.quantile(X, HALF) == 1


@pytest.mark.parametrize("function", [lambda k: -sympy.log(k), lambda k: 1 / k, lambda k: 2**-k, lambda k: -2 * k])
def test_a_quantile_whose_level_is_met_exactly_on_a_step(function):
    sides = sympy.Symbol("sides", integer=True, positive=True)
    result = sp.quantile(function(sp.Die("D", sides)), Rational(1, 3))
    for count in range(1, 10):
        values = sorted(float(function(sympy.Integer(face))) for face in range(1, count + 1))
        assert float(result.subs(sides, count)) == pytest.approx(values[-(-count // 3) - 1])


def test_a_quantile_far_in_the_tail_evaluates():
    assert_value(sp.quantile(Z, 1e-30), stats.norm.ppf(1e-30))


@pytest.mark.parametrize("level", [Rational(1, 3), Rational(39, 40)])
def test_quantiles_of_a_lognormal_law(level):
    result = sp.quantile(sp.LogNormal("X", m, s), level).subs({m: 1, s: HALF})
    assert_value(result, stats.lognorm(0.5, scale=math.e).ppf(float(level)))


@pytest.mark.parametrize(
    "rising", [lambda K: 2**K, lambda K: sympy.log(1 + K), lambda K: sympy.floor(K / 2), sympy.exp, sympy.atan]
)
def test_a_quantile_passes_through_a_rising_function(rising):
    assert_exact(sp.quantile(rising(sp.Poisson("K", 7)), 0.8), rising(sympy.Integer(stats.poisson(7).ppf(0.8))))


def test_a_case_of_the_symbols_that_contradicts_itself_is_no_internal_failure():
    mixed = sp.Mixture("M", [(Rational(1, 4), sp.Exponential("X", s)), (Rational(3, 4), sp.Uniform("Y", 0, 1))])
    U = sp.Continuous("U", m, (m, 0, s), normalize=True)
    with pytest.raises(sp.UnsupportedError, match="in closed form"):
        sp.median(U, given=(mixed < Rational(1, 4)) | (mixed + U > HALF))


@pytest.mark.parametrize("level", [0.1, 0.25, 0.6, 0.9])
def test_a_quantile_between_the_steps_of_a_count(level):
    K, Y = sp.Poisson("K", 1), sp.Triangular("Y", -1, 2, 0)
    value, triangle = float(sp.quantile(K + 2 * Y, level)), stats.triang(1 / 3, -1, 3)
    assert sum(stats.poisson.pmf(k, 1) * triangle.cdf((value - k) / 2) for k in range(30)) == pytest.approx(level)


def test_a_quantile_of_the_lesser_of_a_count_and_a_continuous_variable():
    value = float(sp.quantile(sympy.Min(sp.Poisson("K", 1), sp.Triangular("Y", -1, 2, 0)), 0.6))
    assert (1 - math.exp(-1)) * stats.triang.sf(value, 1 / 3, -1, 3) == pytest.approx(0.4)
