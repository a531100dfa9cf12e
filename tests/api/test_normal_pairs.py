"""Functions of two normal variables that are simple in polar coordinates."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Piecewise, Rational, exp, symbols

import symprob as sp
from symprob import E

from .values import assert_exact

a, b = symbols("a b")
HALF = Rational(1, 2)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x**2 / (x**2 + y**2),
        lambda x, y: x**2 * y**2 / (x**2 + y**2),
        lambda x, y: x**2 / (x**2 + 4 * y**2),
        lambda x, y: x**2 * Piecewise((1, x**2 + y**2 < 4), (0, True)),
    ],
)
def test_functions_of_the_radius_and_angle_of_two_normals(function):
    result, numeric = E(function(sp.Normal("X", 0, 2), sp.Normal("Y", 0, 2))), sympy.lambdify((a, b), function(a, b))
    radii, angles = np.meshgrid((np.arange(8000) + 0.5) / 400, (np.arange(200) + 0.5) * np.pi / 100)
    weighted = numeric(radii * np.cos(angles), radii * np.sin(angles)) * stats.rayleigh(scale=2).pdf(radii)
    assert not result.has(sympy.Integral)
    assert float(result) == pytest.approx(weighted.mean() * 20, rel=1e-5)


def test_an_ellipse_of_two_correlated_normals():
    X, Y = sp.MultivariateNormal("X Y", [0, 0], [[1, HALF], [HALF, 1]])
    assert_exact(sp.P(X**2 - X * Y + Y**2 < 1), 1 - exp(-Rational(2, 3)))  # 4/3 of the form is chi-squared
