"""The few results whose form, and not only whose value, is promised."""

import math

import pytest
import sympy
from sympy import Piecewise, Symbol, exp, log, sqrt, symbols
from sympy.core.relational import Relational

from symprob import Beta, Binomial, E, Eq, Exponential, Normal, P, Uniform, Var, cdf, iid, law, mgf, pdf, posterior

y = Symbol("y", real=True)
a, b, n, p = symbols("a b n p")
U, V, Z = Uniform("U", 0, 1), Uniform("V", 0, 1), Normal("Z", 0, 1)


def test_the_density_of_a_transformed_uniform():
    inside, outside = pdf(exp(-(U**2)), y).args
    assert inside.expr == 1 / (2 * y * sqrt(-log(y)))
    assert inside.cond.as_set() == sympy.Interval.open(exp(-1), 1)
    assert outside == (0, True)


def test_pieces_are_in_order_and_merged():
    assert [piece.expr for piece in pdf(U + V, y).args] == [y, 2 - y, 0]
    assert [piece.expr for piece in cdf(U**2, y).args] == [0, sqrt(y), 1]


@pytest.mark.parametrize("Y", [exp(Z), Z**2, 1 / U, -log(U), U * V, U / V, abs(Z), sympy.Max(U, V)], ids=str)
@pytest.mark.parametrize("query", [pdf, cdf])
def test_conditions_are_solved_and_nothing_is_left_over(query, Y):
    result = query(Y, y)
    assert not result.has(sympy.I, sympy.Abs, sympy.Max, sympy.Min, sympy.Heaviside, sympy.Integral, sympy.Dummy)
    assert {frozenset(r.args) - r.atoms(sympy.Number) for r in result.atoms(Relational)} == {frozenset([y])}


def test_conditions_that_the_model_implies_are_dropped():
    assert not Var(Uniform("X", a, b)).has(Piecewise)
    assert not Var(Binomial("K", n, p)).has(Piecewise)
    assert E(Exponential("T", a)) == 1 / a


def test_laws_have_their_most_special_name():
    theta = Beta("theta", a, b)
    assert repr(posterior(theta, Eq(Binomial("K", 10, theta), 3))) == "Beta(a + 3, b + 7)"
    assert repr(law(-log(U) / 3)) == "Exponential(3)"
    assert repr(law(Beta("X", 1, 1))) == "Uniform(0, 1)"


@pytest.mark.parametrize("count", [6, 30, 100])
def test_a_power_is_not_multiplied_out(count):
    longest = iid(Exponential("T", 1), count).max()
    assert cdf(longest, y, assuming=y > 0) == (1 - exp(-y)) ** count
    assert P(longest > y, assuming=y > 0) == 1 - (1 - exp(-y)) ** count
    assert mgf(Binomial("K", count, p), y) == (1 - p + p * exp(y)) ** count


def test_a_tiny_power_can_be_evaluated():
    result = cdf(iid(Exponential("T", 1), 100).max(), sympy.Rational(1, 100))
    assert float(result) == pytest.approx((-math.expm1(-0.01)) ** 100, rel=1e-12, abs=0)


@pytest.mark.parametrize("count", [10, 1000])
def test_at_least_one_success(count):
    assert P(Binomial("K", count, p) >= 1) == 1 - (1 - p) ** count
