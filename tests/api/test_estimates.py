"""Maximum likelihood, against values worked by hand and against numeric maximisation with scipy."""

import random

import numpy as np
import pytest
import sympy
from scipy import optimize, stats
from sympy import E, Eq, Max, Min, Ne, Piecewise, Rational, exp, floor, oo, sqrt

import symprob as sp

a, b, c, t, x = sympy.symbols("a b c t x", real=True)
positive = sympy.Symbol("positive", positive=True)
HALF = Rational(1, 2)
ROUNDS = 2

BY_HAND = {
    "odds": (sp.Binomial("K", 4, a / (1 + a)), [0, 2, 0], None, {a: Rational(2, 10)}),
    "separate ranges": (sp.Exponential("X", a * (a - 1) * (a - 2)), [Rational(1, 6)], None, {a: 3}),
    "closed bound": (sp.Exponential("X", a), [1, 2, 6], a >= 1, {a: 1}),
    "no successes": (sp.Bernoulli("X", a), [0, 0], None, {a: 0}),
    "no events": (sp.Poisson("X", a), [0, 0], None, {a: 0}),
    "no spread": (sp.Normal("X", a, b), [2, 2], None, {a: 2, b: 0}),
    "isolated value": (sp.Bernoulli("X", Piecewise((0.9, Eq(a, 0)), (a, True))), [1, 1, 1], a < 0.5, {a: 0}),
    "two values": (sp.Bernoulli("X", a), [1, 0, 1], Eq(a, 0.25) | Eq(a, 0.75), {a: Rational(3, 4)}),
    "shares": (
        sp.Categorical("X", {"a": a, "b": b, "c": c}),
        list("aabccc"),
        None,
        {a: Rational(1, 3), b: Rational(1, 6), c: HALF},
    ),
    "corner": (sp.Categorical("X", {"a": a, "b": b, "c": 1 - a - b}), ["a", "a"], None, {a: 1, b: 0}),
    "fixed spread": (sp.Normal("X", a, b), [1, 2, 6], Eq(b, 1), {a: 3, b: 1}),
    "tied": (sp.Normal("X", a, b), [1, 2, 6], Eq(a, b), dict.fromkeys((a, b), (sqrt(573) - 9) / 6)),
    "one scale fits": (sp.Uniform("X", a, 2 * a), [3, 6], None, {a: 3}),
    "one shift fits": (sp.Uniform("X", a, a + 1), [0, 0.5, 1], None, {a: 0}),
    "centre and radius": (sp.Uniform("X", a - b, a + b), [1, 2, 6], None, {a: 7 * HALF, b: 5 * HALF}),
    "start and length": (sp.Uniform("X", a, a + b), [1, 2, 6], None, {a: 1, b: 5}),
    "shifted die": (a + sp.Die("D"), [3, 8], None, {a: 2}),
    "shifted coin": (a + sp.Bernoulli("B", b), [3, 4, 4], None, {a: 3, b: Rational(2, 3)}),
    "censored": (Min(sp.Exponential("X", a), b), [1, 2, 5, 5], None, {a: Rational(2, 13), b: 5}),
    "greatest of five": (sp.iid(sp.Uniform("X", 0, a), 5).max(), [3], None, {a: 3}),
    "shifted exponential": (a + sp.Exponential("X", b), [1, 2, 6], None, {a: 1, b: HALF}),
    "ramp": (sp.Triangular("X", 0, a, a), [1, 2, 6], None, {a: 6}),
    "own support": (sp.Continuous("X", a / x**2, (x, a, oo)), [1, 2, 6], None, {a: 1}),
    "datum on an end": (sp.Gamma("X", 1, a), [0, 2, 7], None, {a: 3}),
    "extra zeros": (
        sp.Mixture("X", [(a, 0), (1 - a, sp.Poisson("K", 2))]),
        [0, 0, 1, 3],
        None,
        {a: (HALF - E**-2) / (1 - E**-2)},
    ),
}


@pytest.mark.parametrize("name", BY_HAND)
def test_an_estimate_is_the_one_worked_by_hand_in_either_order(name):
    X, data, assuming, expected = BY_HAND[name]
    for symbols in {tuple(expected), tuple(expected)[::-1]}:
        found = sp.mle(X, data, list(symbols), assuming=assuming)
        assert all(abs(sympy.N(found[s] - expected[s], 30)) < 1e-25 for s in symbols), found


NO_ESTIMATE = {
    "open bound": (sp.Exponential("X", a), [1, 2, 6], [a], a > 1),
    "declared positive": (sp.Normal("X", positive, 1), [-1, -2], [positive], None),
    "declared positive chance": (sp.Bernoulli("X", positive), [0, 0], [positive], None),
    "hole": (sp.Bernoulli("X", a), [1, 0, 1], [a], Ne(a, Rational(2, 3))),
    "jump": (sp.Normal("X", Piecewise((a, a < 1), (5, True)), 1), [2], [a], None),
    "far away": (sp.Bernoulli("X", 1 / (1 + exp(-a))), [1, 1], [a], None),
    "unbounded": (sp.Uniform("X", a, b), [2], [a, b], None),
    "level": (sp.Uniform("X", a, a + 1), [0, 0.5], [a], None),
    "ridge": (sp.Normal("X", a + b, 1), [1, 2], [a, b], None),
    "two peaks": (sp.Cauchy("X", a, 1), [0, 4], [a], None),
    "two shifts": (a + sp.Die("D"), [3, 7], [a], None),
    "impossible": (sp.Uniform("X", 0, a), [-1, 2], [a], None),
}


@pytest.mark.parametrize("name", NO_ESTIMATE)
def test_there_is_no_estimate_without_one_greatest_point(name):
    X, data, symbols, assuming = NO_ESTIMATE[name]
    with pytest.raises(sp.UndefinedError):
        sp.mle(X, data, symbols, assuming=assuming)


@pytest.mark.parametrize(
    ("X", "data", "assuming", "values"),
    [
        (sp.Binomial("X", t, a), [0, 0], None, {0: sympy.nan, 1: 0, 5: 0}),
        (sp.Normal("X", a * t, b), [3, 4], None, {-1: -7 * HALF, 0: sympy.nan, 7: HALF}),
        (sp.Uniform("X", a, t), [1, 2, 6], None, {5: sympy.nan, 6: 1, 9: 1}),
        (sp.Poisson("X", a * t), [1, 2, 6], None, {0: sympy.nan, 6: HALF}),
        (sp.Exponential("X", a), [1, 3], a >= t, {0: HALF, HALF: HALF, 2: 2}),
        (sp.Exponential("X", a), [1, 3], a > t, {0: HALF, HALF: sympy.nan, 2: sympy.nan}),
        (sp.Uniform("X", 0, a), [2, t], None, {-1: sympy.nan, 1: 2, 2: 2, 3: 3}),
    ],
)
def test_an_estimate_holds_at_each_value_of_another_symbol(X, data, assuming, values):
    estimate = sp.mle(X, data, [a], assuming=assuming)[a]
    assert {value: estimate.subs(t, value) for value in values} == values


@pytest.mark.parametrize(
    ("X", "symbols"),
    [(sp.Gamma("X", a, b), [a, b]), (sp.Normal("X", floor(a), 1), [a]), (sp.Binomial("X", a, HALF), [a])],
)
def test_what_cannot_be_solved_is_refused(X, symbols):
    with pytest.raises(sp.UnsupportedError, match="cannot find"):
        sp.mle(X, [1, 2, 6], symbols)


def test_a_symbol_must_be_in_the_law_and_not_in_the_data():
    with pytest.raises(sp.ModelError, match="does not depend on b"):
        sp.mle(sp.Poisson("X", a), [1, 2], [a, b])
    with pytest.raises(sp.ModelError, match="the data must not"):
        sp.mle(sp.Normal("X", a, 1), [1, a], [a])


def test_a_derivation_does_not_differentiate_in_a_symbol_that_an_atom_fixes():
    text = str(sp.derive(sp.mle, Min(sp.Exponential("X", a), b), [1, 2, 5, 5], [a, b]))
    assert "outweighs" in text
    assert "∂/∂a" in text
    assert "∂/∂b" not in text


def _positives(rng):
    return [Rational(n, 4) for n in rng.sample(range(1, 30), rng.choice((3, 5)))]


def _reals(rng):
    return [value - 3 for value in _positives(rng)]


def _fractions(rng):
    return [value / 8 for value in _positives(rng)]


def _counts(low, high):
    return lambda rng: [rng.randint(low, high) for _ in range(rng.randint(1, 5))]


def _fixed(*data):
    return lambda _: list(data)


LINE, RAY, UNIT = (-12, 12), (1e-3, 40), (0, 1)
# The variable, its density or mass by scipy or by hand, a box that holds the estimates, and a maker of data.
NUMERIC = {
    "bernoulli": (sp.Bernoulli("X", a), stats.bernoulli.pmf, [UNIT], _counts(0, 1)),
    "binomial": (sp.Binomial("X", 4, a), lambda k, p: stats.binom.pmf(k, 4, p), [UNIT], _counts(0, 4)),
    "poisson": (sp.Poisson("X", a), stats.poisson.pmf, [(0, 9)], _counts(0, 3)),
    "geometric": (sp.Geometric("X", a), stats.geom.pmf, [(1e-3, 1)], _counts(1, 3)),
    "failures": (sp.NegativeBinomial("X", 3, a), lambda k, p: stats.nbinom.pmf(k, 3, p), [(1e-3, 1)], _counts(0, 4)),
    "log link": (sp.Poisson("X", exp(a)), lambda k, u: stats.poisson.pmf(k, np.exp(u)), [(-3, 3)], _counts(1, 6)),
    "randomised response": (
        sp.Bernoulli("X", (1 + 2 * a) / 4),
        lambda k, p: stats.bernoulli.pmf(k, (1 + 2 * p) / 4),
        [(-0.5, 1.5)],
        _counts(0, 1),
    ),
    "linkage": (
        sp.Categorical("X", {0: (2 + a) / 4, 1: (1 - a) / 2, 2: a / 4}),
        lambda k, p: np.choose(k.astype(int), [(2 + p) / 4, (1 - p) / 2, p / 4]),
        [UNIT],
        _counts(0, 2),
    ),
    "rounded down": (
        floor(sp.Exponential("X", a)),
        lambda k, r: np.exp(-r * k) - np.exp(-r * (k + 1)),
        [RAY],
        _counts(1, 4),
    ),
    "mixed poisson": (
        sp.Poisson("X", sp.Exponential("L", a)),
        lambda k, r: r / (1 + r) ** (k + 1),
        [RAY],
        _counts(1, 4),
    ),
    "extra zeros": (
        sp.Mixture("X", [(a, 0), (1 - a, sp.Poisson("K", b))]),
        lambda k, p, r: p * (k == 0) + (1 - p) * stats.poisson.pmf(k, r),
        [UNIT, (0, 9)],
        _fixed(0, 0, 1, 3),
    ),
    "normal": (sp.Normal("X", a, b), stats.norm.pdf, [LINE, RAY], _reals),
    "mean is variance": (sp.Normal("X", a, var=a), lambda v, m: stats.norm.pdf(v, m, m**0.5), [RAY], _reals),
    "known noise": (
        sp.Normal("X", a, 2) + sp.Normal("Y", 0, b),
        lambda v, m, s: stats.norm.pdf(v, m, np.hypot(2, s)),
        [LINE, (0, 9)],
        _reals,
    ),
    "half normal": (abs(sp.Normal("X", 0, a)), lambda v, s: stats.halfnorm.pdf(v, 0, s), [RAY], _positives),
    "squared normal": (sp.Normal("X", 0, a) ** 2, lambda v, s: stats.chi2.pdf(v, 1, 0, s**2), [RAY], _positives),
    "clipped normal": (Max(sp.Normal("X", a, 1), 0), stats.norm.pdf, [LINE], _positives),
    "log normal": (
        sp.LogNormal("X", a, b),
        lambda v, m, s: stats.lognorm.pdf(v, s, 0, np.exp(m)),
        [(-3, 3), RAY],
        _positives,
    ),
    "exponential": (sp.Exponential("X", a), lambda v, r: stats.expon.pdf(v, 0, 1 / r), [RAY], _positives),
    "censored": (
        Min(sp.Exponential("X", a), 5),
        lambda v, r: np.where(v < 5, r, 1) * np.exp(-r * v),
        [RAY],
        lambda rng: [1, *(min(value, 5) for value in _positives(rng))],
    ),
    "least of three": (
        sp.iid(sp.Exponential("X", a), 3).min(),
        lambda v, r: stats.expon.pdf(v, 0, 1 / (3 * r)),
        [RAY],
        _positives,
    ),
    "gamma": (sp.Gamma("X", 3, a), lambda v, s: stats.gamma.pdf(v, 3, 0, s), [RAY], _positives),
    "inverse gamma": (sp.InverseGamma("X", 2, a), lambda v, s: stats.invgamma.pdf(v, 2, 0, s), [RAY], _positives),
    "weibull": (sp.Weibull("X", a, 3), lambda v, s: stats.weibull_min.pdf(v, 3, 0, s), [RAY], _positives),
    "rayleigh": (sp.Rayleigh("X", a), lambda v, s: stats.rayleigh.pdf(v, 0, s), [RAY], _positives),
    "beta": (sp.Beta("X", 1, a), lambda v, s: stats.beta.pdf(v, 1, s), [RAY], _fractions),
    "pareto": (sp.Pareto("X", a, b), lambda v, m, k: stats.pareto.pdf(v, k, 0, m), [(1e-3, 8), RAY], _positives),
    "laplace": (sp.Laplace("X", a, b), stats.laplace.pdf, [LINE, RAY], _reals),
    "cauchy centre": (sp.Cauchy("X", a, 1), stats.cauchy.pdf, [LINE], _fixed(0, 1, 5)),
    "cauchy scale": (sp.Cauchy("X", 0, a), lambda v, s: stats.cauchy.pdf(v, 0, s), [RAY], _positives),
    "student": (sp.StudentT("X", 3, a, 1), lambda v, m: stats.t.pdf(v, 3, m), [LINE], _fixed(1, 2, 4)),
    "logistic": (sp.Logistic("X", a, 1), stats.logistic.pdf, [LINE], _fixed(1, 3)),
    "gumbel": (sp.Gumbel("X", 1, a), stats.gumbel_r.pdf, [LINE], _reals),
    "symmetric uniform": (sp.Uniform("X", -a, a), lambda v, r: (abs(v) <= r) / (2 * r), [RAY], _reals),
    "apex": (sp.Triangular("X", 0, 1, a), stats.triang.pdf, [UNIT], _fractions),
    "falling ramp": (sp.Triangular("X", 0, a, 0), lambda v, s: stats.triang.pdf(v, 0, 0, s), [RAY], _positives),
    "two uniforms": (
        sp.Uniform("U", 0, a) + sp.Uniform("V", 0, a),
        lambda v, s: stats.triang.pdf(v, 0.5, 0, 2 * s),
        [RAY],
        _positives,
    ),
    "tilted": (sp.Continuous("X", (1 + a * x) / 2, (x, -1, 1)), lambda v, k: (1 + k * v) / 2, [(-1, 1)], _fractions),
    "lindley": (
        sp.Continuous("X", a**2 * (1 + x) * exp(-a * x) / (1 + a), (x, 0, oo)),
        lambda v, r: r**2 * (1 + v) * np.exp(-r * v) / (1 + r),
        [RAY],
        _positives,
    ),
    "mixing weight": (
        sp.Mixture("X", [(a, sp.Uniform("U", 0, 4)), (1 - a, sp.Uniform("V", 0, 8))]),
        lambda v, p: p * (v <= 4) / 4 + (1 - p) / 8,
        [UNIT],
        _positives,
    ),
}


@pytest.mark.parametrize("name", NUMERIC)
def test_no_numeric_search_beats_the_estimate_for_random_data(name):
    X, law, box, make = NUMERIC[name]
    rng, symbols = random.Random(name), [a, b][: len(box)]
    for data in {tuple(make(rng)) for _ in range(ROUNDS)}:
        values = np.array(data, dtype=float)

        def cost(point, values=values):
            with np.errstate(all="ignore"):
                return min(1e9, -np.log(law(values, *point)).sum())

        found = sp.mle(X, data, symbols)
        estimate = [float(found[s]) for s in symbols]
        starts = [[rng.uniform(*side) for side in box] for _ in range(60)]
        best = optimize.minimize(cost, min(starts, key=cost), method="Nelder-Mead", bounds=box)
        assert all(low <= value <= high for value, (low, high) in zip(estimate, box)), (data, found)
        assert cost(estimate) <= min(best.fun + 1e-9, 1e8), (data, found, best.x)


def test_the_ends_of_a_uniform_law_from_many_data():
    low, high = sympy.symbols("low high")
    data = [i * i % 997 for i in range(1, 600)]
    assert sp.mle(sp.Uniform("X", low, high), data, [low, high]) == {low: min(data), high: max(data)}
