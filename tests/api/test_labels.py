"""Labels are words: nothing about the numbers that code them may reach an answer."""

import pytest
from sympy import Rational

import symprob as sp

ROWS = {"a": 10, "b": 20, "c": 30}
G, H = sp.Empirical("G H", list(ROWS.items()))


def test_a_mean_given_labels_whose_answers_are_evenly_spaced():
    result = sp.E(H, given=G)
    assert {label: result.subs(G, label) for label in ROWS} == ROWS
    assert sp.Var(result) == Rational(200, 3)


def test_labels_are_not_compared_with_counts():
    with pytest.raises(sp.ModelError, match="takes labels"):
        sp.P(sp.Eq(G, sp.Geometric("K", 0.5)))
