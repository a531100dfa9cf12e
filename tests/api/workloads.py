"""A query that never ends, and quick ones that show whether the engine is still sound."""

import time

import pytest
import sympy
from sympy import Rational, Symbol, exp

from symprob import E, Eq, Exponential, LimitError, P, Poisson, Uniform, Var, pdf

y = Symbol("y", real=True)


def endless(timeout):
    """The volume of a polytope with many faces, in nine dimensions."""
    U = [Uniform(f"U{i}", 0, 1) for i in range(9)]
    faces = [sum((1 + (i * i + 3) * (j + 2) % 11) * u for j, u in enumerate(U)) < 25 + i for i in range(6)]
    return P(sympy.And(*faces), timeout=timeout)


def assert_right_answers(rate=2):
    A, B, K = Exponential("A", rate), Exponential("B", 1), Poisson("K", rate)
    assert P(A < B) == Rational(rate, rate + 1)
    assert Var(A + K) == Rational(1, rate**2) + rate
    assert pdf(exp(-A), y).subs(y, Rational(1, 2)) == Rational(rate, 2 ** (rate - 1))
    assert E(B, given=Eq(Poisson("N", B), rate)) == Rational(rate + 1, 2)


def seconds_to_stop(timeout):
    start = time.monotonic()
    with pytest.raises(LimitError, match="time limit"):
        endless(timeout)
    return time.monotonic() - start
