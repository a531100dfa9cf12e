"""A condition can remove an atom, and an atom in a condition outweighs a density."""

import pytest
from scipy import stats
from sympy import Rational, symbols

import symprob as sp
from symprob import Eq, iid, pdf

from .values import assert_value

y = symbols("y", real=True)
HALF = Rational(1, 2)


def test_a_condition_can_remove_an_atom():
    K = sp.Binomial("K", 3, HALF)
    total = iid(sp.Uniform("U", 0, 1), K).sum()
    # At 7/2 only K = 2 contributes, with a sum of 3/2, where the density of two uniforms is 1/2.
    assert_value(pdf(total + K, y, given=total > 1).subs(y, Rational(7, 2)), (3 / 16) / (3 / 16 + 5 / 48))


def test_an_outweighed_observation_adds_nothing_to_a_density():
    Z, B = sp.Normal("Z", 0, 1), sp.Bernoulli("B", HALF)
    assert float(pdf(Z, y, given=Eq(B * Z, 0)).subs(y, 1)) == pytest.approx(stats.norm.pdf(1))
    beyond = pdf(Z, y, given=(Z > 2) | Eq(Z, 1))
    assert [float(beyond.subs(y, at)) for at in (0, 3)] == pytest.approx([0, stats.norm.pdf(3) / stats.norm.sf(2)])
