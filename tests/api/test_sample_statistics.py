"""Statistics of samples whose members are formulas or have symbolic values, against a listing of all outcomes."""

import math
from fractions import Fraction
from itertools import product

import pytest
import sympy
from sympy import Rational

import symprob as sp
from symprob import E, Eq, P, iid, indicator

a = sympy.Symbol("a", real=True)
m = sympy.Symbol("m", positive=True, integer=True)
n = sympy.Symbol("n", nonnegative=True, integer=True)
D = sp.Die("D", 3)


def average(function, values, size):
    rows = list(product(values, repeat=size))
    return Rational(1, len(rows)) * sum(function(row) for row in rows)


@pytest.mark.parametrize("member", [D + 1, D / 2 + 1, 3 - D, D**2, indicator(D > 1), indicator(D > 1) + 1], ids=str)
def test_a_count_of_members_that_are_formulas(member):
    values, sample = [member.subs(D, k) for k in (1, 2, 3)], iid(member, 3)
    assert E(sample.count(values[0]) * sample[0]) == average(lambda r: r.count(values[0]) * r[0], values, 3)
    assert P(Eq(sample.count(sample[0]), 2)) == average(lambda r: r.count(r[0]) == 2, values, 3)


@pytest.mark.parametrize("value", [0, 1, 2, 5])
@pytest.mark.parametrize("size", [3, n])
def test_symbolic_values_that_coincide_are_not_distinct(value, size):
    chance = P(Eq(iid(sp.DiscreteUniform("X", [a, 2 * a, 2]), size).distinct(), 2))
    assert chance.subs({a: value, n: 3}) == average(lambda r: len(set(r)) == 2, [value, 2 * value, 2], 3)


@pytest.mark.parametrize(
    "event",
    [
        lambda d, n: d < n,
        lambda d, n: d <= n - 1,
        lambda d, n: (d + 1) / (n + 1) < 1,
        lambda d, n: 2 * d > 2 * n - 3,
        lambda d, n: (d >= n - 3) & (d < n - 1),
        lambda d, n: d <= 2,
        lambda d, n: (d > 3) | (d < 2),
    ],
)
def test_the_distinct_values_of_a_sample_of_any_size(event):
    chance = P(event(iid(sp.Die("D", m), n).distinct(), n))
    for sides, size in product([1, 2, 4], range(7)):
        expected = average(lambda r: bool(event(len(set(r)), size)), range(sides), size)
        assert chance.subs({m: sides, n: size}) == expected


@pytest.mark.parametrize("ends", [lambda lo, hi: lo, lambda lo, hi: hi, lambda lo, hi: lo * hi**2])
def test_a_total_with_the_extremes(ends):
    values = [-1, 0, 0, Rational(1, 2), 3]
    sample = iid(sp.DiscreteUniform("X", values), 4)
    expected = average(lambda r: sum(r) ** 2 * ends(min(r), max(r)), values, 4)
    assert E(sample.sum() ** 2 * ends(sample.min(), sample.max())) == expected


def test_the_total_of_many_dice_given_their_maximum():
    # Given that no die shows 12, they are dice with 11 sides.
    at_most_400 = sum((-1) ** j * math.comb(60, j) * math.comb(400 - 11 * j, 60) for j in range(31))
    dice = iid(sp.Die("D", 12), 60)
    assert P(dice.sum() > 400, given=dice.max() < 12) == 1 - Fraction(at_most_400, 11**60)


def test_the_range_of_a_sample_whose_size_is_also_a_parameter():
    size = sp.Die("N", 3)
    sample = iid(sp.Uniform("U", 0, size), size)
    tails = [1 - k * Fraction(1, k) ** (k - 1) + (k - 1) * Fraction(1, k) ** k for k in (2, 3)]
    assert P(sample.max() - sample.min() > 1) == sum(tails) / 3


def test_observing_a_sample_of_sums():
    size = sp.Die("N", 2)
    sample = iid(iid(sp.Binomial("K", size, 0.5), 2).sum(), 4)
    weights = [math.prod(Fraction(math.comb(2 * k, x), 4**k) for x in (0, 1, 2, 2)) for k in (1, 2)]
    assert P(Eq(size, 1), given=sample.eq([0, 1, 2, 2])) == weights[0] / sum(weights)


def test_a_member_that_is_a_statistic_or_is_made_of_draws():
    for member, values in [
        (iid(D, 2).max(), [max(pair) for pair in product([1, 2, 3], repeat=2)]),
        (sum(sp.Draws("A B C", [0, 1, 2, 3])), [3, 4, 5, 6]),
    ]:
        sample = iid(member, 2)
        assert P(sample.max() > sample[0]) == average(lambda r: max(r) > r[0], values, 2)


def test_an_order_statistic_of_random_rank():
    rank, sample = sp.Die("R", 2), iid(D, 3)
    expected = average(lambda r: sum(sorted(r)[:2]) * r[0], [1, 2, 3], 3) / 2
    assert E(sample.order(rank) * sample[0]) == expected


def test_the_least_of_some_squared_counts():
    least = iid((sp.Geometric("G", 0.75) - 1) ** 2, 6).min()
    chance = P(Eq(sp.Die("D", 3) + least, 2))
    assert float(chance) == pytest.approx((1 - 16.0**-6) / 3, rel=1e-12)


def test_a_count_of_the_total_of_some_draws():
    count = iid(sp.Die("D", 4), 2).count(sum(sp.Draws("A B C", [0, 1, 2, 3])))
    assert E(count**2) == sum(average(lambda r: r.count(x) ** 2, [1, 2, 3, 4], 2) for x in (3, 4, 5, 6)) / 4


def test_the_maximum_of_members_whose_density_is_infinite_at_a_point():
    u, v = sympy.symbols("u v")
    X, Y = sp.Joint("X Y", 1, (u, v), where=u**2 + v**2 < 1, normalize=True)
    assert float(P(iid(X * Y, 2).max() < 0).evalf(8)) == pytest.approx(1 / 4)


def test_the_maximum_of_a_geometric_number_of_counts():
    k = sympy.Symbol("k")
    size = sp.Geometric("N", a)
    sample = iid(sp.Discrete("K", k / 3**k, (k, 1, sympy.oo), normalize=True), size)
    # The only way to make 4 is with two members, both 1, which each are with probability 4/9.
    chance = sp.pmf(size + 2 * sample.max(), n).subs({a: Rational(3, 4), n: 4})
    assert float(chance.evalf()) == pytest.approx(3 / 16 * (4 / 9) ** 2)


def test_a_copy_keeps_a_member_and_a_statistic_together():
    rolls = iid(sp.Die("D"), 2)
    assert sp.Var(iid(rolls[0] + rolls.sum(), 2)[0]) == (4 + 1) * Rational(35, 12)


def test_a_uniform_rank_picks_a_typical_member():
    assert E(iid(sp.Uniform("U", 0, 1), 6).order(sp.Die("R"))) == Rational(1, 2)
