"""Formulas for samples must not be used where the members are dependent, or share more than their parameters."""

import math
from itertools import permutations, product

import pytest
import sympy
from scipy import stats
from sympy import And, Max, Min, Or, Rational, sqrt

import symprob as sp
from symprob import E, Eq, P, iid, indicator

a = sympy.Symbol("a", positive=True)
HALF, QUARTER = Rational(1, 2), Rational(1, 4)

SYMMETRIC = {
    "all": lambda draws: indicator(And(*(x > 2 for x in draws))),
    "any": lambda draws: indicator(Or(*(x > 2 for x in draws))),
    "count squared": lambda draws: sum(indicator(x > 2) for x in draws) ** 2,
    "sum squared": lambda draws: sum(draws) ** 2,
    "maximum": lambda draws: Max(*draws),
    "minimum above a level": lambda draws: indicator(Min(*draws) > 1),
    "maximum of roots": lambda draws: Max(*map(sqrt, draws)),
    "minimum times sum": lambda draws: Min(*draws) * sum(draws),
    "maximum of squares times sum": lambda draws: Max(*(x**2 for x in draws)) * sum(draws),
}


@pytest.mark.parametrize("name", SYMMETRIC)
@pytest.mark.parametrize("items", [[1, 2, 3, 4, 5, 7], [1, 1, 3, 3, 3, 4], [HALF, 2, 5 * HALF, 3, 6]], ids=str)
@pytest.mark.parametrize("names", ["A B C", "A B C D"])
def test_symmetric_functions_of_draws(name, items, names):
    draws = sp.Draws(names, items)
    expr = SYMMETRIC[name](draws)
    values = [expr.xreplace(dict(zip(draws, order))) for order in permutations(map(sympy.S, items), len(draws))]
    assert float(E(expr)) == pytest.approx(float(sum(values)) / len(values), rel=1e-12)


def test_draws_of_labels():
    draws = sp.Draws("A B C", {"red": 3, "blue": 4})
    assert P(And(*(x.eq("red") for x in draws))) == Rational(math.comb(3, 3), math.comb(7, 3))


def test_draws_of_symbolic_values():
    largest = [max(order) for order in permutations([1, 2, 3, 4], 3)]
    result = E(Max(*sp.Draws("A B C", [a, 2 * a, 3 * a, 4 * a])))
    assert result.subs(a, 5) == 5 * Rational(sum(largest), len(largest))


def test_the_maximum_of_many_draws():
    draws = sp.Draws(" ".join(f"A{i}" for i in range(62)), range(1, 71))
    expected = sum(Rational(top * math.comb(top - 1, 61), math.comb(70, 62)) for top in range(62, 71))
    assert E(Max(*draws, evaluate=False)) == expected


def test_the_variance_of_copies_of_one_of_two_correlated_normals():
    _, Y = sp.MultivariateNormal("X Y", [0, 0], [[1, HALF], [HALF, 1]])
    assert float(P(iid(Y, 2).var() > 1)) == pytest.approx(stats.chi2(1).sf(1))


def _outcomes(size):
    """A fair coin, some coins that show 1 a quarter of the time, and the chance of that outcome."""
    for coin, *members in product((0, 1), repeat=size + 1):
        yield coin, members, HALF * math.prod(QUARTER if member else 1 - QUARTER for member in members)


@pytest.mark.parametrize("size", [2, 5])
def test_counting_a_random_value(size):
    sample, C = iid(sp.Bernoulli("B", QUARTER), size), sp.Bernoulli("C", HALF)
    expected = sum(chance for coin, members, chance in _outcomes(size) if members.count(coin) == 0)
    assert P(Eq(sample.count(C), 0)) == expected


@pytest.mark.parametrize("size", [2, 5])
def test_observing_random_data(size):
    sample, C = iid(sp.Bernoulli("B", QUARTER), size), sp.Bernoulli("C", HALF)
    agreeing = {coin: chance for coin, members, chance in _outcomes(size) if members == [coin] * size}
    assert P(Eq(C, 1), given=sample.eq([C] * size)) == agreeing[1] / sum(agreeing.values())


@pytest.mark.parametrize("rank", range(1, 7))
def test_an_order_statistic_beside_a_member(rank):
    sample, outcomes = iid(sp.Die("D", 3), 6), list(product((1, 2, 3), repeat=6))
    expected = Rational(sum(sorted(faces)[rank - 1] * faces[4] for faces in outcomes), len(outcomes))
    assert E(sample.order(rank) * sample[4]) == expected


def test_an_order_statistic_beside_a_member_of_a_large_sample():
    sample, miss = iid(sp.Bernoulli("B", QUARTER), 64), 1 - QUARTER
    assert P(sample[58] < sample.order(63)) == miss * (1 - miss**63 - 63 * QUARTER * miss**62)


def test_a_member_that_is_the_mean_of_a_sample_of_its_own():
    means = iid(iid(sp.Bernoulli("B", QUARTER), 2).mean(), 5)
    assert E(means.var() - means[3]) == QUARTER * (1 - QUARTER) / 2 - QUARTER
    assert sp.Cov(means.sum(), means[3]) == QUARTER * (1 - QUARTER) / 2


def test_a_member_that_is_a_total_given_something_of_its_sample():
    totals = iid(iid(sp.Bernoulli("B", QUARTER), 2).sum(), 2)
    assert E(totals[0], given=Eq(totals.sum(), 3)) == Rational(3, 2)
    assert E(totals[0], given=totals.eq([2, 1])) == 2
