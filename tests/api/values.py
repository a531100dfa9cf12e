"""Comparing a result with a value that was found without the engine, whatever form the result has."""

import mpmath as mp
import pytest
import sympy


def assert_value(result, expected):
    assert float(result.evalf()) == pytest.approx(float(expected), rel=1e-7)


def assert_exact(result, expected):
    """A closed form that agrees to 40 digits, or the same infinity."""
    assert not result.has(sympy.Float, sympy.Integral, sympy.Sum)
    assert result == expected or abs(sympy.N(result - expected, 50)) < 1e-40


def poisson_mean(function, rate):
    return mp.fsum(function(i) * mp.exp(-rate) * mp.mpf(rate) ** i / mp.factorial(i) for i in range(3 * rate + 100))
