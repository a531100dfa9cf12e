"""Models that are only within reach through their structure, against recurrences written for each."""

import random
from fractions import Fraction
from itertools import accumulate
from math import comb

import pytest
import sympy
from scipy import stats
from sympy import And, Or, Rational

import symprob as sp
from symprob import E, Eq, P, Var, iid
from symprob.engine.measure import plain_elimination


def test_many_binomial_observations():
    source, chance = random.Random(0), sp.Beta("M", 2, 3)
    data = [(n := source.randint(5, 9), source.randint(0, n)) for _ in range(300)]
    seen = And(*(sp.Binomial(f"K{i}", n, chance).eq(k) for i, (n, k) in enumerate(data)))
    assert E(chance, given=seen) == Rational(2 + sum(k for _, k in data), 5 + sum(n for n, _ in data))


def test_many_counts_with_exposures():
    rate = sp.Gamma("R", 2, rate=3)
    seen = And(*(sp.Poisson(f"K{i}", rate * (i % 5 + 1)).eq(i % 7) for i in range(300)))
    assert E(rate, given=seen) == Rational(2 + sum(i % 7 for i in range(300)), 3 + 900)


@pytest.mark.parametrize(
    "observation",
    [
        lambda name, M, i: Eq(sp.Exponential(name, M * (1 + i % 2)), i + 1),
        lambda name, M, i: Eq(sp.Uniform(name, 0, M + i % 2), Rational(i + 1, 4)),
        lambda name, M, i: Eq(3 - sp.Poisson(name, M), i % 3),
    ],
    ids=["densities", "supports", "reflected"],
)
def test_a_likelihood_agrees_with_elimination(observation):
    M = sp.Uniform("M", 1, 4)
    seen = And(*(observation(f"X{i}", M, i) for i in range(8)))
    with plain_elimination():
        expected = E(M, given=seen)
    assert float(E(M, given=seen)) == pytest.approx(float(expected), rel=1e-12)


def test_an_observed_variable_that_is_also_asked_about():
    M = sp.Gamma("M", 2, rate=1)
    counts = [sp.Poisson(f"K{i}", M) for i in range(12)]
    seen = And(*(K.eq(3) for K in counts))
    assert E(M * counts[0] + sp.Poisson("L", counts[1]), given=seen) == 3 * Rational(38, 13) + 3


def test_a_run_of_heads():
    tosses = list(iid(sp.Bernoulli("B", 0.5), 100))
    ways = [2**n for n in range(5)]  # to have no run of five
    while len(ways) <= 100:
        ways.append(sum(ways[-5:]))
    runs = (And(*(toss.eq(1) for toss in tosses[i : i + 5])) for i in range(96))
    assert P(Or(*runs)) == 1 - Rational(ways[100], 2**100)


def test_genetic_drift():
    *_, last = accumulate(range(60), lambda X, i: sp.Binomial(f"X{i}", 6, X / 6), initial=sympy.S(2))
    law = {2: Fraction(1)}
    for _ in range(60):
        law = {k: sum(p * comb(6, k) * j**k * (6 - j) ** (6 - k) for j, p in law.items()) / 6**6 for k in range(7)}
    assert P(last.eq(0)) == law[0]


def test_the_variance_of_a_long_sum():
    assert Var(sympy.Add(*(sp.Normal(f"X{i}", i, i) for i in range(300)))) == sum(i * i for i in range(300))


def test_the_quantile_of_a_large_count():
    assert sp.quantile(sp.Binomial("K", 10000, 0.3), 0.9) == int(stats.binom(10000, 0.3).ppf(0.9))


def test_a_formula_with_no_value_for_parents_that_cannot_happen():
    A = sp.Bernoulli("A", Rational(1, 2))
    B = sp.Bernoulli("B", 1 - A / 2)
    signs = [sp.Bernoulli("W", A / (A + B)), *(sp.Bernoulli(f"C{i}", (A + B) / 3) for i in range(5))]
    expected = sum(Rational(1, 4) * Rational(1, 1 + b) * Rational(1 + b, 3) ** 5 for b in (0, 1))
    assert sp.P(And(*(sign.eq(1) for sign in signs))) == expected


@pytest.mark.parametrize(
    ("X", "law", "level"),
    [
        (sp.Beta("X", 150.5, 0.5), stats.beta(150.5, 0.5), 0.99),
        (sp.FDistribution("X", 301, 5), stats.f(301, 5), 1),
        (sp.StudentT("X", 255), stats.t(255), 2),
    ],
)
def test_a_power_too_high_to_be_multiplied_out(X, law, level):
    assert float(P(level < X).evalf()) == pytest.approx(law.sf(level), rel=1e-9)
