"""Densities and cdfs of functions that have several branches or a singular point."""

import math

import pytest
from scipy import integrate, optimize, stats
from sympy import Max, Rational, exp, sin, symbols

import symprob as sp
from symprob import cdf, pdf

from .values import assert_value

y = symbols("y", real=True)
HALF = Rational(1, 2)
U, Z, C = sp.Uniform("U", 0, 1), sp.Normal("Z", 0, 1), sp.Cauchy("C", 0, 1)


def test_both_branches_of_lambert_w():
    X = sp.Exponential("X", 2)
    low, high = (optimize.brentq(lambda v: math.exp(1 - v) + 2 * v - 21 / 8, *ends) for ends in ((0, 0.3), (0.3, 2)))
    assert_value(cdf(exp(1 - X) + 2 * X, y).subs(y, Rational(21, 8)), math.exp(-2 * low) - math.exp(-2 * high))


def test_a_periodic_function_of_a_mixed_law():
    X = sp.Mixture("X", [(Rational(1, 3), sp.Uniform("A", 2, 4)), (Rational(2, 3), sp.Binomial("K", 6, HALF))])
    counted = sum(stats.binom.pmf(k, 6, 0.5) for k in range(7) if math.sin(k) <= 0.5)
    assert_value(cdf(sin(X) ** 3, Rational(1, 8)), (4 - 5 * math.pi / 6) / 6 + 2 * counted / 3)


@pytest.mark.parametrize(
    ("X", "place", "expected"),
    [
        (sp.Logistic("X", 0, 1) + sp.Logistic("Y", 0, 1), 0, 1 / 6),
        (Z / U, 0, stats.norm.pdf(0) / 2),
        (1 / Z, 0, 0),
        (C * sp.Cauchy("G", 0, 1), 1, math.pi**-2),
    ],
    ids=str,
)
def test_a_density_at_a_removable_singularity(X, place, expected):
    assert_value(pdf(X, y).subs(y, place), expected)


@pytest.mark.parametrize("level", [Rational(-5, 2), Rational(1, 5), HALF, 2])
def test_a_root_that_is_real_only_by_the_bounds_of_another_variable(level):
    X = sp.Mixture("X", [(HALF, C), (HALF, sp.Uniform("V", 0, 1))])
    result = cdf(Max(U, X**3), y, given=4 * X * U < 1)

    def chance(top, root):
        def below(u):
            return (stats.cauchy.cdf(end := min(root, 1 / (4 * u))) + stats.uniform.cdf(end)) / 2

        return integrate.quad(below, 0, top, epsabs=1e-12, limit=200)[0]

    expected = chance(min(level, 1), float(level) ** (1 / 3)) / chance(1, math.inf) if level > 0 else 0
    assert_value(result.subs(y, level), expected)


@pytest.mark.parametrize("point", [1, 2, 7])
def test_a_density_where_two_closed_pieces_meet(point):
    assert pdf(sp.Die("D") + U, point) == Rational(1, 6)
