"""Divergences of laws with both atoms and a density, and independence given what links two variables."""

import math

import pytest
import sympy
from scipy import integrate, special, stats
from sympy import Max, Min, Rational, log, oo

import symprob as sp
from symprob import independent, kl, mutual_information

from .values import assert_exact, assert_value

a = sympy.Symbol("a", real=True)
Z, U, B = sp.Normal("Z", 0, 1), sp.Uniform("U", 0, 1), sp.Bernoulli("B", Rational(1, 3))


def test_the_divergence_of_two_censored_normals():
    p, q = stats.norm(0, 1), stats.norm(1, 2)
    beyond = integrate.quad(lambda x: p.pdf(x) * (p.logpdf(x) - q.logpdf(x)), 0, 20)[0]
    assert float(kl(Max(Z, 0), Max(2 * Z + 1, 0))) == pytest.approx(special.rel_entr(p.cdf(0), q.cdf(0)) + beyond)


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        (Max(Z, 0), Z, oo),
        (Z, Max(Z, 0), oo),
        (Max(Z, 0), Max(Z, 1), oo),
        ((Z, 2 * Z), (Z, sp.Normal("W", 0, 1)), oo),
        (U, B * U, log(3)),
        (Max(U, 2), 2 * B, log(3)),
    ],
)
def test_divergences_between_kinds_of_law(first, second, value):
    assert_exact(kl(first, second), value)


def test_the_divergence_of_a_repeated_count():
    first, second = sp.Geometric("A", 0.5), sp.Geometric("B", 0.5)
    assert float(kl((first, first), (first, second))) == pytest.approx(stats.geom(0.5).entropy())


def test_the_divergence_of_symbolic_values():
    result = kl(sp.DiscreteUniform("A", [a, 1]), sp.Die("D", 3))
    for value, expected in enumerate([oo, log(3), log(Rational(3, 2))]):
        assert_exact(result.subs(a, value), expected)


@pytest.mark.parametrize(
    ("first", "second", "value"),
    [
        (Max(Z, 0), Z, float("inf")),
        (Max(Z, 0), Max(Z, 0), float("inf")),
        (Max(U, 2), Max(U, 2), 0),
        (Max(Z, 0), Min(Z, 0), stats.bernoulli(1 / 2).entropy()),
        (B * U, B, stats.bernoulli(1 / 3).entropy()),
        # The event is in doubt only at the atom.
        (Max(U, 0.75), U > 0.5, stats.bernoulli(1 / 2).entropy() - 0.75 * stats.bernoulli(1 / 3).entropy()),
    ],
)
def test_the_mutual_information_of_mixed_laws(first, second, value):
    assert float(mutual_information(first, second)) == pytest.approx(value)


def test_a_total_links_the_members():
    rolls = sp.iid(sp.Die("D", 2), 2)
    assert not independent(rolls[0], rolls[1], given=rolls.sum())


def test_a_child_links_what_its_parents_are_linked_to():
    X, Y, V, W = (sp.Normal(name, 0, 1) for name in "XYVW")
    child = sp.Normal("C", V + W, 1)
    assert independent(X, Y, given=(X + V, Y + W))
    assert not independent(X, Y, given=(child, X + V, Y + W))


def test_a_density_beside_a_count_that_fails_for_one_value_of_it():
    # The product has an atom where the count is 0, and the second law has none.
    assert kl((B * U, B), (U, B)) == oo
    assert kl((U, B), (B * U, B)) == oo


def test_an_observed_variable_tells_nothing_more():
    seen = sp.Normal("Y", Z, 1)
    assert mutual_information(seen, Z > 0, given=sp.Eq(seen, 1)) == 0
    assert mutual_information(seen, seen, given=sp.Eq(seen, 1)) == 0


def test_the_entropy_given_a_mixed_variable():
    value = sp.entropy(U > 0.5, given=Max(U, 0.75))
    assert float(value) == pytest.approx(0.75 * stats.bernoulli(1 / 3).entropy())


def test_dependence_without_a_joint_law():
    X = sp.Rayleigh("X", 1)
    assert not independent(X, log(1 + X))


def test_the_entropy_of_a_variable_that_is_left_only_atoms():
    assert sp.entropy(a * U).subs(a, 0) == 0
    assert_exact(sp.entropy(Z, given=sp.Eq(Z**2, 1)), log(2))
    with pytest.raises(sp.UndefinedError):
        sp.entropy(Max(Z, 0))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda: mutual_information(Max(Z, 0), Z > 0), math.log(2)),
        (lambda: kl(Max(Z, 0), Max(2 * sp.Normal("W", 0, 1), 0)), (math.log(2) - 3 / 8) / 2),
        (lambda: kl(coin := sp.Bernoulli("B", 0.5), sp.Mixture("M", [(0.5, coin), (0.5, U)])), math.log(2)),
    ],
    ids=["mutual information", "kl", "kl of a discrete law"],
)
def test_information_of_mixed_laws_exists(query, expected):
    assert_value(query(), expected)


def test_a_divergence_is_not_infinite_just_because_a_constant_looks_continuous():
    assert_exact(kl(Max(U, 2), sp.Die("D")), log(6))


def test_a_condition_whose_chance_cannot_be_proved_positive():
    scale = sympy.Symbol("scale")
    X = sp.Gamma("X", 3, scale)
    assert sp.mutual_information(sympy.exp(-X), X, given=X <= 2).subs(scale, 4) == sympy.oo
