"""A support holds every point near which there is probability, and no other."""

import pytest
from sympy import Max, Piecewise, Rational, floor, oo, symbols

import symprob as sp

k = symbols("k", integer=True)
HALF = Rational(1, 2)
U, T, K = sp.Uniform("U", 0, 1), sp.Exponential("T", 1), sp.Poisson("K", 1)


@pytest.mark.parametrize(
    ("mass", "low", "high"), [(k, 0, 4), (k**2, -2, 2), (k / 2**k, 0, oo), ((k - 2) ** 2 / 2**k, 0, oo)]
)
def test_a_typed_mass_function_may_vanish_inside_its_range(mass, low, high):
    support = sp.law(sp.Discrete("D", mass, (k, low, high), normalize=True)).support
    for value in range(-4, 8):
        assert (value in support) == bool(low <= value <= high and mass.subs(k, value) > 0)


@pytest.mark.parametrize(
    "X", [sp.Mixture("X", [(HALF, U), (HALF, K)]), Max(U, K), Piecewise((T, T < 1), (floor(T), True))], ids=str
)
def test_the_gaps_between_infinitely_many_atoms(X):
    support = sp.law(X).support
    for value in (Rational(i, 2) for i in range(-2, 9)):
        assert (value in support) == bool(0 <= value <= 1 or (value > 0 and value.is_Integer))


def test_the_mode_of_a_law_that_is_all_atoms():
    assert set(sp.mode(U, given=sp.Eq(U, HALF))) == {HALF}
    assert set(sp.mode(Piecewise((HALF, U < 0.75), (3, True)))) == {HALF}
