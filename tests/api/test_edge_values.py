"""An answer in symbols holds where a law degenerates: at a rate, a size or a factor of zero, or a chance of one."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Max, Rational, oo, sin, symbols

import symprob as sp
from symprob import E, Eq, cdf, iid, pdf, pmf

from .values import assert_value

a, b, c, m, n, p = symbols("a b c m n p")
y = symbols("y", real=True)
HALF = Rational(1, 2)
U, T, Z, B = sp.Uniform("U", 0, 1), sp.Exponential("T", 1), sp.Normal("Z", 0, 1), sp.Bernoulli("B", HALF)


EDGES = {
    "atoms merge": (lambda: sp.entropy(c * sp.Hypergeometric("X", 7, 3, 5)), {c: 0}, 0),
    "zero times no mean": (lambda: E(c * sp.Laplace("Y", m, 2) / sp.Beta("X", a, 1)), {c: 0, a: 1, m: 0}, 0),
    "infinite in each case": (
        lambda: E(Max(Max(iid(sp.Poisson("K", b), 4).count(1), sp.InverseGamma("X", a, 1)) - HALF, 0)),
        {a: 1, b: 1},
        oo,
    ),
    "binomial mode at 1": (lambda: sp.mode(sp.Binomial("K", n, p)), {n: 3, p: 1}, sympy.FiniteSet(3)),
    "binomial mode at 0": (lambda: sp.mode(sp.Binomial("K", n, p)), {n: 3, p: 0}, sympy.FiniteSet(0)),
    "Poisson mode": (lambda: sp.mode(sp.Poisson("K", a)), {a: 0}, sympy.FiniteSet(0)),
    "binomial support": (lambda: sp.law(sp.Binomial("K", n, p)).support, {n: 3, p: 1}, sympy.FiniteSet(3)),
    "sum of no copies": (lambda: cdf(iid(T, n).sum(), y), {n: 0, y: 0}, 1),
    "mgf of no claims": (lambda: sp.mgf(iid(T, sp.Poisson("N", a)).sum(), y), {a: 0, y: 2}, 1),
    "mgf of a zero factor": (
        lambda: sp.mgf(c * sp.Poisson("K", b) * sp.Laplace("X", m, a), y),
        {a: 1, c: -2, m: -2, b: 0, y: Rational(1, 4)},
        1,
    ),
    "zeroth power": (lambda: cdf(U**a, y), {a: 0, y: 1}, 1),
    "power of one": (lambda: cdf(a**Z, y), {a: 1, y: 1}, 1),
    "t with one degree": (lambda: E(Z / sympy.sqrt(sp.ChiSquared("Q", n) / n)), {n: 1}, sympy.nan),
    "power of zero": (lambda: sp.moment(B, n), {n: 3}, HALF),
}


@pytest.mark.parametrize("name", EDGES)
def test_an_answer_holds_at_the_edge_of_its_parameters(name):
    query, point, expected = EDGES[name]
    assert query().subs(point) == expected


def test_a_sine_at_a_parameter_on_the_edge_of_the_condition():
    X = sp.Uniform("X", m, m + 2)
    result = pdf(sin(X), y, given=X >= 1).subs({m: 1, y: Rational(99, 194)})
    assert_value(result, 0.5 / math.sqrt(1 - (99 / 194) ** 2))


def test_no_weight_on_a_part_whose_mgf_is_infinite():
    X = sp.Mixture("X", [(p, sp.Geometric("K", HALF)), (1 - p, sp.Triangular("Y", -1, 2, 0))])
    assert_value(sp.mgf(X, y).subs({p: 0, y: 1}), stats.triang(1 / 3, -1, 3).expect(np.exp, points=[0]))


@pytest.mark.parametrize("trials", [0, 1, 4])
def test_a_beta_binomial_sum_at_whole_shapes(trials):
    Y = sp.BetaBinomial("Y", n, a, a)
    result = E(Y**2, given=sp.Ne(Y, T)).subs({n: trials, a: 1})
    assert_value(result, np.mean(np.arange(trials + 1) ** 2))


@pytest.mark.parametrize("rate", [0, 1])
def test_a_mass_with_two_preimages_at_a_rate_of_zero(rate):
    result = pmf((iid(sp.Poisson("X", a), 3).sum() - 1) ** 2 / 2, y).subs({a: rate, y: HALF})
    assert_value(result, stats.poisson(3 * rate).pmf([0, 2]).sum())


def test_the_cdf_of_a_sum_of_no_copies_at_zero():
    size, at = sympy.symbols("size at")
    result = sp.cdf(sp.iid(sp.Exponential("T", 1), size).sum(), at)
    assert result.subs(at, 0).subs(size, 0) == result.subs(size, 0).subs(at, 0) == 1


def test_the_spread_of_a_sum_that_may_have_no_copies():
    result = sp.Std(iid(sp.Exponential("Y", sp.Beta("X", a, HALF)), n).sum())
    rate = stats.beta(4, 0.5)
    first, second = rate.expect(lambda r: 1 / r), rate.expect(lambda r: r**-2)
    assert float(result.subs({a: 4, n: 3})) == pytest.approx(math.sqrt(12 * second - 9 * first**2))
    assert result.subs({a: 3 * HALF, n: 0}) == 0


def test_a_zero_is_not_merged_into_a_formula_that_is_zero_times_a_pole():
    n, first, second = sympy.symbols("n first second")
    X = sp.BetaBinomial("X", n, first, second)
    for trials in (0, 1, 3):
        at = {n: trials, first: 2, second: 1}
        assert float(sp.P(Eq(X, 1)).subs(at)) == pytest.approx(stats.betabinom.pmf(1, trials, 2, 1))
        assert float(sp.P(X <= 1).subs(at)) == pytest.approx(stats.betabinom.cdf(1, trials, 2, 1))


def test_a_member_and_a_statistic_of_a_sample_in_each_case_of_a_parameter():
    def spread(n, first, second):
        parts = [(HALF, sp.BetaBinomial("X", n, first, second)), (HALF, sp.Gamma("Y", 2, 1))]
        sample = iid(sp.Mixture("Z", parts), 3)
        return sp.Var(sample[0] + sample.var(0))

    general = spread(n, a, b)
    for trials in (0, 1, 5):
        assert general.subs({n: trials, a: 2, b: 3}) == spread(trials, 2, 3)


@pytest.mark.parametrize("sides", [1, 2, 3, 4])
def test_a_chance_that_vanishes_for_small_values_of_a_count(sides):
    j = sympy.Symbol("j")
    distinct = sp.iid(sp.Die("D", j), 3).distinct()
    counts = Counter(len(set(faces)) for faces in product(range(sides), repeat=3))
    chances = [counts[seen] / sides**3 for seen in (1, 2, 3)]
    assert_value(sp.entropy(distinct).subs(j, sides), stats.entropy(chances))
    assert_value(sp.kl(sp.Die("F", 3), distinct).subs(j, sides), stats.entropy([1, 1, 1], chances))
    assert set(sp.law(distinct).support.subs(j, sides)) == set(counts)


def test_a_quotient_of_open_sums_that_both_vanish_at_an_edge():
    K, C = sp.Geometric("K", p), sp.Cauchy("C", 0, 1)
    assert_value(sp.P(C > -2, given=K + C < 0).subs(p, 1), 1 - stats.cauchy.cdf(-2) / stats.cauchy.cdf(-1))


@pytest.mark.parametrize("values", list(product((0, Rational(1, 3), 1), repeat=2)), ids=str)
def test_the_corners_of_two_chances(values):
    point, both = dict(zip((a, b), values)), values[0] * values[1]
    assert E(sp.Bernoulli("A", a * b)).subs(point) == both
    joint = sp.entropy(sp.Bernoulli("A", a) * sp.Bernoulli("B", b))
    assert_value(joint.subs(point), stats.bernoulli.entropy(float(both)))


def test_a_parameter_that_is_a_quotient_of_symbols():
    assert sp.Var(sp.Bernoulli("A", a / (a + b))).subs({a: 1, b: 3}) == Rational(3, 16)


def test_a_quantile_jumps_as_a_weight_reaches_zero():
    X = sp.Mixture("X", [(c, sp.Uniform("U", 2, 3)), (1 - c, sp.Bernoulli("B", 0.5))])
    assert [sp.median(X).subs(c, weight) for weight in (0, Rational(1, 10))] == [0, 1]


@pytest.mark.parametrize("factor", [-1, 2])
def test_an_observation_at_a_kink_with_a_symbolic_factor(factor):
    X = sp.Uniform("X", 0, 2)
    assert E(X, given=Eq(sympy.Abs(a * X - a), 0)).subs(a, factor) == 1


@pytest.mark.parametrize("trials", [0, 1, 3])
def test_a_power_of_zero_whose_exponent_may_be_negative(trials):
    assert E(Max(sp.Binomial("K", n, c), 2)).subs({c: 1, n: trials}) == max(trials, 2)
