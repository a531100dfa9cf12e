"""Draws take only values that can happen."""

import pytest
from sympy import Mod, Rational, ceiling, floor

import symprob as sp

D, F = sp.Die("D"), sp.Die("F", 49)


@pytest.mark.parametrize(
    ("quantity", "values"),
    [(Mod(D + 1, 3), {0, 1, 2}), (ceiling((D - 1) / 5), {0, 1}), (floor((2 * F + D - D % 7) / F), {2})],
    ids=str,
)
def test_the_whole_part_of_a_count(quantity, values):
    assert set(sp.sample(quantity, 2000, seed=1)) == values


def test_a_condition_on_a_remainder():
    assert set(sp.sample(D, 500, seed=1, given=sp.Eq(Mod(D + 1, 3), 0))) == {2, 5}


def test_a_random_sum_may_have_no_terms():
    draws = sp.sample(sp.iid(sp.Geometric("G", 0.5), sp.Poisson("N", 1)).sum(), 20_000, seed=1)
    assert (draws.mean(), (draws == 0).mean()) == pytest.approx((2, 0.368), rel=0.04)


@pytest.mark.parametrize("X", [sp.Poisson("X", 10**19), sp.Binomial("X", 10**20, Rational(1, 2))])
def test_parameters_too_large_to_draw_from(X):
    with pytest.raises(sp.LimitError, match="too large"):
        sp.sample(X, 3)
