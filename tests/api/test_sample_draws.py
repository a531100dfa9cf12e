"""`sample`, against laws worked out on paper. The tolerances are four or five standard errors."""

import math

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Symbol, exp, oo, symbols

import symprob as sp
from symprob import Eq, ModelError, UndefinedError, sample

x, y = symbols("x y", real=True)
k = Symbol("k", integer=True)
SIZE = 10_000


def assert_follows(draws, cdf):
    assert draws.shape == (SIZE,)
    assert stats.kstest(draws, cdf).statistic < 0.025


def share(chance):
    return pytest.approx(chance, abs=0.025)


def test_a_seed_fixes_the_draws():
    X = sp.Normal("X", 0, 1) + sp.Die("D")
    assert np.array_equal(sample(X, 50, seed=1), sample(X, 50, seed=1))
    assert not np.array_equal(sample(X, 50, seed=1), sample(X, 50, seed=2))
    assert not np.array_equal(sample(X, 50), sample(X, 50))
    assert sample(X, 0).shape == (0,)


def test_a_variable_has_one_value_in_each_draw():
    X = sp.Uniform("X", 0, 1)
    draws = sample((X, exp(-(X**2))), 100, seed=1)
    assert np.allclose(np.exp(-(draws[:, 0] ** 2)), draws[:, 1])


def test_a_hierarchy():
    assert_follows(sample(sp.Normal("X", sp.Normal("M", 1, 3), 4), SIZE, seed=1), stats.norm(1, 5).cdf)


def test_given_an_event():
    X = sp.Exponential("X", 1)
    assert_follows(sample(X, SIZE, seed=1, given=X > 2), stats.expon(2).cdf)


def test_given_a_count():
    theta = sp.Uniform("theta", 0, 1)
    posterior = sp.posterior(theta, Eq(sp.Binomial("K", 10, theta), 2))
    assert_follows(posterior.sample(SIZE, seed=1), stats.beta(3, 9).cdf)


def test_given_the_value_of_a_continuous_variable():
    M = sp.Normal("M", 0, 1)
    assert_follows(sample(M, SIZE, seed=1, given=Eq(sp.Normal("X", M, 1), 2)), stats.norm(1, 0.5**0.5).cdf)


def test_labels():
    B = sp.Categorical("B", {"red": 0.25, "blue": 0.75})
    fruit = sp.Categorical("F", {"red": {"apple": 0.9, "pear": 0.1}, "blue": {"apple": 0.3, "pear": 0.7}}, given=B)
    draws = sample(B, SIZE, seed=1, given=fruit == "apple")
    assert set(draws) == {"red", "blue"}
    assert (draws == "red").mean() == share(0.5)


def test_custom_densities():
    assert_follows(sample(sp.Continuous("X", 3 * x**2, (x, 0, 1)), SIZE, seed=1), lambda v: v**3)
    far = sp.Continuous("X", exp(-((x - 50) ** 2) / 2), (x, -oo, oo), normalize=True)
    assert_follows(sample(far, SIZE, seed=1), stats.norm(50).cdf)
    assert (sample(sp.Discrete("K", 2**-k, (k, 1, oo)), SIZE, seed=1) == 2).mean() == share(0.25)


def test_a_joint_density():
    draws = sample(sp.Joint("X Y", 2, (x, y), where=(x > 0) & (x < y) & (y < 1)), SIZE, seed=1)
    assert (draws[:, 0] < draws[:, 1]).all()
    assert_follows(draws[:, 1], lambda v: v**2)


def test_a_statistic_and_a_member_come_from_the_same_draws():
    rolls = sp.iid(sp.Uniform("U", 0, 1), 3)
    draws = sample((rolls.max(), rolls[0]), SIZE, seed=1)
    assert_follows(draws[:, 0], lambda v: v**3)
    assert (draws[:, 0] == draws[:, 1]).mean() == share(1 / 3)


def test_refusals():
    D = sp.Die("D")
    for size in (-1, 2.5, "3"):
        with pytest.raises(ModelError):
            sample(D, size)
    with pytest.raises(ModelError, match="rate"):
        sample(sp.Poisson("K", Symbol("rate")), 5)
    with pytest.raises(UndefinedError):
        sample(D, 5, given=D > 6)


def test_functions_are_drawn_as_sympy_means_them():
    D = sp.Die("D")
    for expr in (sympy.sinc(D), sympy.log(D, 2, evaluate=False), sympy.factorial(D), D**30):
        values = [float(expr.subs(D, k)) for k in range(1, 7)]
        assert sorted(set(sample(expr, 300, seed=1))) == pytest.approx(sorted(values))


def test_many_draws_of_the_maximum_of_a_small_sample():
    draws = sample(sp.iid(abs(sp.Normal("Z", 0, 1)), 4).max(), 100_000, seed=1)
    assert (draws < 1.5).mean() == pytest.approx(math.erf(1.5 / math.sqrt(2)) ** 4, abs=0.01)


@pytest.mark.parametrize(("size", "mean"), [(sp.Die("N", 3), 2), (sp.Poisson("N", 2), 2), (60, 60)], ids=str)
def test_draws_of_a_sum_of_uniforms(size, mean):
    draws = sample(sp.iid(sp.Uniform("U", 0, 1), size).sum(), 300, seed=1)
    assert draws.mean() == pytest.approx(mean / 2, abs=4 * draws.std() / math.sqrt(300))


def test_draws_from_a_cdf_that_cancels_in_floats():
    x = Symbol("x")
    draws = sample(sp.Continuous("X", x**40 * (1 - x) ** 40, (x, 0, 1), normalize=True), 200, seed=1)
    assert stats.kstest(draws, stats.beta(41, 41).cdf).pvalue > 0.001
