"""An answer in symbols holds in every case of them: at either sign, at equal values and at the ends of a domain."""

from contextlib import suppress
from itertools import product

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Max, Min, Rational, exp

import symprob as sp
from symprob import P, cdf, iid

from .values import assert_value

a, b, m, n, p, s = sympy.symbols("a b m n p s")
y = sympy.Symbol("y", real=True)
HALF = Rational(1, 2)
SIGNED = (-2, -HALF, 0, Rational(1, 3), 2)
CHANCES = (0, Rational(1, 3), 1)

# Each is a query in its parameters, and the values that each parameter takes.
QUERIES = {
    "roots in some cases only": (
        lambda a, b: P(sympy.Le((a - b) / (sp.Uniform("X", 0, 1) ** 2 + 1), a, evaluate=False)),
        [SIGNED, (-3, -1, Rational(1, 4), 1)],
    ),
    "a product of two signs": (
        lambda a, b, c: P(c / (sp.Beta("X", c, 1) ** 2 + 1) > a * b),
        [SIGNED, SIGNED, (HALF, 2)],
    ),
    "a median under powers": (lambda a, b: sp.median(Min(-sp.Beta("X", 3, 1), a * b)), [SIGNED, SIGNED]),
    "a chance that is also a level": (lambda p: P(sp.Geometric("X", p) <= p), [CHANCES[1:]]),
    "a chance in a minimum": (lambda p: P(Min(sp.Geometric("X", p), p) < 1), [CHANCES[1:]]),
    "a chance that is also a value": (lambda p, at: sp.pmf(p * sp.Bernoulli("X", p), at), [CHANCES, CHANCES]),
    "a spread of zero": (
        lambda c, at: sp.pmf(sp.Die("D", 2) + sp.Normal("Y", 0, c) * sp.Bernoulli("B", HALF), at),
        [(0, 1), (0, 1, 2)],
    ),
    "two edges at once": (
        lambda c, z: sp.pgf(Max(X := sp.Bernoulli("X", c), sp.Uniform("Y", 0, X**2 + c)), z),
        [CHANCES[1:], (0, HALF, 1)],
    ),
    "a spread that is also a chance": (
        lambda c: P(sp.Eq(sp.Normal("Y", sp.Binomial("X", 2, c), c), 0)),
        [CHANCES],
    ),
    "a power of either sign": (
        lambda a, b: P(sympy.Lt(sp.Uniform("U", 0, 1) ** a, b, evaluate=False)),
        [(-2, -HALF, HALF, 2), (-1, HALF, 3)],
    ),
    "a factor that may be zero": (
        lambda c, level: P(sp.Eq(sp.Die("D", 3) + c * sp.Normal("Z", 0, 1), level)),
        [SIGNED, (0, 1)],
    ),
    "a spread that is also a mode": (
        lambda c: sp.E(sp.Triangular("X", 0, 2, c) + sympy.sign(sp.Normal("Y", 0, c)) ** 2),
        [(0, 1, 2)],
    ),
    "a condition that would divide by an edge": (
        lambda b, c: sp.E(Min(b * sp.Triangular("X", 0, 2, c), 2)),
        [(-1, HALF, 3), (0, 1, 2)],
    ),
    "a quantile between ends that are not whole": (
        lambda c, level: sp.quantile(sympy.floor(sp.Uniform("X", 0, c) / 2), level),
        [(1, 2, 5 * HALF, 4, 7), (HALF, Rational(9, 10))],
    ),
    "a median on either side of a level": (
        lambda b, c: sp.median(sympy.sign(sp.Gamma("X", c, 1) - b)),
        [SIGNED, (HALF, 5 * HALF)],
    ),
    "a die of one side": (lambda m, n: sp.Std(exp(-iid(sp.Die("X", m), n).max())), [(1, 2, 3), (1, 2)]),
    "an urn that is emptied": (
        lambda m, n: sp.Corr(X := sp.Hypergeometric("X", 4, m, n), X + sp.Binomial("Y", m, Min(X, 1))),
        [range(5), range(5)],
    ),
}


@pytest.mark.parametrize("name", QUERIES)
def test_solving_and_substituting_commute(name):
    query, choices = QUERIES[name]
    symbols = sympy.symbols(f"s:{len(choices)}", real=True)
    general, compared = query(*symbols), 0
    for values in product(*choices):
        with suppress(sp.UndefinedError):
            expected = query(*map(sympy.S, values))
            assert float(general.subs(dict(zip(symbols, values)), simultaneous=True)) == pytest.approx(
                float(expected)
            ), values
            compared += 1
    assert compared > 1


def test_the_minimum_of_a_normal_and_a_die_with_symbols():
    result = cdf(Min(sp.Die("N", n), sp.Normal("X", m, s)), y).subs([(y, Rational(5, 2)), (n, 4), (m, 1), (s, 2)])
    assert_value(result, 1 - stats.norm.sf(2.5, 1, 2) / 2)


def test_an_empty_case_does_not_become_a_point():
    n = sympy.Symbol("n", positive=True, integer=True)
    empty = (n > 1) & sympy.Ne(n, 2) & (n < 3)
    result = sp.E(sympy.Piecewise((7, empty), (n, True), evaluate=False) * sp.Bernoulli("B", 0.5))
    assert [result.subs(n, i) for i in range(1, 5)] == [sympy.Rational(i, 2) for i in range(1, 5)]


@pytest.mark.parametrize("factor, top", list(product([-3, -HALF, 0, HALF, 2], [-3 * HALF / 2, -HALF / 2, 0, HALF, 4])))
def test_a_condition_is_not_divided_by_a_sign_that_only_it_implies(factor, top):
    result = sp.P(a * sp.Uniform("X", -1, b) > 1).subs({a: factor, b: top})
    grid = np.linspace(-1, float(top), 200_001)
    assert float(result) == pytest.approx((float(factor) * grid > 1).mean(), abs=1e-4)


def test_an_answer_with_many_cases_can_be_substituted_into_in_part():
    K, Y = iid(sp.Bernoulli("X", p), 2).sum(), sp.DiscreteUniform("Y", [a, b, 1])
    result = cdf(sympy.sign(K - p) + sympy.sign(Y - a), y).subs(p, 1).subs(y, 1)
    assert result.subs({a: 0, b: -1}) == Rational(2, 3)  # the first sign is 1, and the second 0, -1 or 1


def test_a_tie_between_logarithms_is_decided_on_substitution():
    p = sympy.Symbol("p", positive=True)
    result = cdf(2 ** -sympy.sqrt(sp.NegativeBinomial("K", 2, p)), y)
    for root in (2, 3):
        value = result.subs({p: HALF, y: HALF**root})
        assert float(value) == pytest.approx(stats.nbinom.sf(root**2 - 1, 2, 0.5))
