"""Matrices and tuples of variables, as subjects, conditions and sides of an equation."""

import time

import pytest
from sympy import Matrix, Rational, exp, sin

import symprob as sp
from symprob import E, Eq, Ne, P

U, V = sp.Uniform("U", 0, 1), sp.Uniform("V", 0, 1)


def test_a_matrix_as_a_condition():
    assert E(U * V + sp.Die("D"), given=Matrix([U, V])) == U * V + Rational(7, 2)


def test_an_equation_holds_entry_by_entry():
    assert E(U + V, given=Eq((U, V), (0.5, 0.25))) == Rational(3, 4)
    assert P(Ne(Matrix([sp.Die("A"), sp.Die("B")]), Matrix([1, 2]))) == Rational(35, 36)


@pytest.mark.parametrize(("entries", "message"), [([U, "2*7"], "must be a number"), ([[U, V], [U]], "same length")])
def test_bad_entries(entries, message):
    with pytest.raises(sp.ModelError, match=message):
        E(entries)


def test_one_time_limit_covers_all_the_entries():
    start = time.monotonic()
    with pytest.raises(sp.LimitError):
        sp.Var([exp(-i * U**2) * sin(i * V) for i in range(1, 60)], timeout=0.3)
    assert time.monotonic() - start < 1.3
