"""Continuous quantities that are equal with positive probability."""

from contextlib import suppress
from itertools import product

import pytest
import sympy
from scipy import stats
from sympy import Rational, exp, floor, symbols

import symprob as sp
from symprob import Eq, cdf

from .values import assert_value

y = symbols("y", real=True)
HALF = Rational(1, 2)


def test_an_atom_at_the_break_point_of_an_exponential():
    result = cdf(exp(sp.Binomial("K", 4, Rational(1, 4)) * sp.Laplace("X", 0, 1)), y).subs(y, 1)
    assert_value(result, (1 + 0.75**4) / 2)


@pytest.mark.parametrize(
    "event",
    [
        lambda noise, D: Eq(D + noise, 1),
        lambda noise, D: Eq(sympy.log(1 + noise), 0),
        lambda noise, D: Eq(exp(1 + noise) + D, 1 + exp(1)),
        lambda noise, D: Eq(1 / (1 + noise**2), D),
        lambda noise, D: 2 - noise >= D,
        lambda noise, D: floor(3 - noise) > D,
        lambda noise, D: sympy.sqrt(1 + noise) <= D,
    ],
)
def test_noise_that_may_be_switched_off(event):
    grid = [0] * 20 + [Rational(2 * i + 1, 40) for i in range(20)]
    count = sum(bool(event(sympy.S(noise), D)) for noise, D in product(grid, (1, 2, 3)))
    assert sp.P(event(sp.Uniform("U", 0, 1) * sp.Bernoulli("B", HALF), sp.Die("D", 3))) == Rational(count, 120)


@pytest.mark.parametrize(
    "first, second",
    [
        (lambda U, k: exp(k * U), lambda U, k: exp(2 * U)),
        (lambda U, k: U**k, lambda U, k: U),
        (lambda U, k: sympy.sqrt(U + k), lambda U, k: sympy.sqrt(U + 1)),
        (lambda U, k: sympy.log(U + k), lambda U, k: sympy.log(U + 3)),
        (lambda U, k: sympy.sqrt(U**2 + k - 1), lambda U, k: U),
        (lambda U, k: (k + 1) ** U, lambda U, k: 3**U),
    ],
)
@pytest.mark.parametrize("relation", [sympy.Eq, sympy.Le, sympy.Gt])
def test_functions_that_coincide_for_one_value_of_a_count(first, second, relation):
    grid = [Rational(i, 7) for i in range(1, 7)]
    count = sum(bool(relation(first(u, k), second(u, k))) for u, k in product(grid, (1, 2, 3)))
    U, K = sp.Uniform("U", 0, 1), sp.Die("K", 3)
    assert sp.P(relation(first(U, K), second(U, K))) == Rational(count, 18)


def test_the_root_of_a_product_with_a_factor_that_is_zero():
    B, K = sp.DiscreteUniform("B", [-1, 0, 1]), sp.Bernoulli("K", Rational(1, 3))
    assert sp.P((B > 0) & (sympy.sqrt(abs((B - K) * sp.Normal("X", B, K**2))) < 1)) == Rational(1, 9)


def test_a_constant_in_disguise_is_recognised_or_refused():
    T = sp.Exponential("T", 1)
    with suppress(sp.UnsupportedError):
        assert sp.P(Eq(sympy.atan(T) + sympy.atan(1 / T), sympy.pi / 2)) == 1


@pytest.mark.parametrize(("value", "count"), [(72, 4), (3, 1), (71, None)])
def test_a_root_of_a_cubic_that_is_a_whole_number(value, count):
    K, level = sp.Poisson("K", 2), sympy.Symbol("level", real=True)
    chance = float(sp.P(sp.Eq(K**3 + 2 * K, level)).subs(level, value))
    assert chance == pytest.approx(0 if count is None else stats.poisson.pmf(count, 2))
