"""A float is read as the number that the person meant, wherever it appears."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from sympy import Float, Rational, Symbol, exp

from symprob import (
    Bernoulli,
    Categorical,
    Continuous,
    Die,
    E,
    Eq,
    ModelError,
    Normal,
    P,
    Uniform,
    cdf,
    mgf,
    pdf,
    quantile,
)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (0.3, "3/10"),
        (0.1 + 0.2, "3/10"),
        (1 / 3, "1/3"),
        (5 / 7, "5/7"),
        (0.3333, "3333/10000"),
        (1 - 0.999, "1/1000"),
        (1e-20, "1e-20"),
        (0.123456789012345, "0.123456789012345"),
        (0.7071067811865476, "0.7071067811865476"),
        (Float(0.3), "3/10"),
        (Float("0.1234567890123456789012345", 25), "0.1234567890123456789012345"),
        (np.float64(0.3), "3/10"),
        (np.float32(0.3), "3/10"),
        (Decimal("0.3"), "3/10"),
        (Fraction(2, 7), "2/7"),
    ],
)
def test_parameters(typed, meant):
    assert E(Bernoulli("B", typed)) == Rational(meant)


def test_expressions_events_and_arguments():
    X = Uniform("X", 0, 1)
    assert E(0.3 * X + 0.1) == Rational(1, 4)
    assert E(X**0.5) == Rational(2, 3)
    assert P(X < 0.1 + 0.2) == cdf(X, 0.3) == quantile(X, 0.3) == Rational(3, 10)
    assert E(X, given=X < 1 / 3) == Rational(1, 6)
    assert P(Eq(0.1 * Die("D"), 0.3)) == Rational(1, 6)


def test_tables_and_densities_that_total_one_only_when_read_exactly():
    x = Symbol("x", real=True)
    assert E(Categorical("C", dict.fromkeys(range(10), 0.1))) == Rational(9, 2)
    assert E(Continuous("X", 0.3 * exp(-0.3 * x), (x, 0, float("inf")))) == Rational(10, 3)
    with pytest.raises(ModelError):
        E(Categorical("C", dict.fromkeys(range(3), 0.3333)))


def test_no_result_holds_a_float():
    X, t = Normal("X", 0.5, 1.5), Symbol("t", real=True)
    for result in (pdf(2.5 * X, t), mgf(X, 0.1 * t), P(t < X, assuming=t > 0.25)):
        assert not result.has(Float)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1j, "0.3"])
def test_what_is_not_a_real_number_is_refused(value):
    with pytest.raises(ModelError):
        Normal("X", value, 1)
