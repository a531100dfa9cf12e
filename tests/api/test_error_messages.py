"""Each of the four errors is raised where it should be, and names the cause."""

import pytest
from sympy import I, Max, Symbol, log, pi, sqrt

import symprob as sp
from symprob import E, Eq, LimitError, ModelError, P, SymprobError, UndefinedError, UnsupportedError

x, p = Symbol("x", real=True), Symbol("p")
Z, D = sp.Normal("Z", 0, 1), sp.Die("D")

CASES = {
    ModelError: [
        (lambda: sp.Bernoulli("B", 2), "the p of B is 2.*between 0 and 1"),
        (lambda: sp.Uniform("X", 3, 1), "the a of X is 3.*below its b"),
        (lambda: sp.Normal("X", 0, 1, var=1), "exactly one of std, var, precision"),
        (lambda: E(sp.Poisson("K", sp.Normal("R", 10, 1))), "the rate of K is R ~ Normal.*truncate"),
        (lambda: E(sp.Continuous("X", x, (x, 0, 1))), "1/2.*normalize=True"),
        (lambda: E(sp.Continuous("X", 4 * x - 1, (x, 0, 1))), "negative"),
        (lambda: E(log(Z)), "real"),
        (lambda: E(sqrt(Z)), "real"),
        (lambda: E(Z + sp.Normal("Z", 0, 1)), "two.*Z"),
        (lambda: E(Z, assuming=Z > 0), "Use given="),
        (lambda: E(p * Z, assuming=[p > 1, p < 0]), "cannot hold"),
        (lambda: E(Z, timeout=-1), "timeout must be a positive number"),
        (lambda: sp.quantile(Z, 2), "level"),
        (lambda: sp.pdf((Z, D), x), "2 arguments"),
    ],
    UndefinedError: [
        (lambda: E(sp.Cauchy("X", 0, 1)), "the mean of X does not exist"),
        (lambda: E(1 / Z), "does not exist"),
        (lambda: sp.Var(sp.Pareto("X", 1, 1)), "mean"),
        (lambda: P(D > 1, given=D > 6), "D > 6"),
        (lambda: E(Z, given=Eq(Z**2 + Z, -1)), "cannot happen"),
        (lambda: sp.pdf(Max(Z, 0), x), "cdf"),
        (lambda: sp.pdf(D, x), "pmf"),
        (lambda: sp.pmf(Z, x), "pdf"),
        (lambda: sp.Corr(Z, sp.Bernoulli("B", 1)), "variance of B is zero"),
        (lambda: sp.independent(*sp.MultivariateNormal("X Y", [0, 0], [[1, p], [p, 1]])), r"\bp\b"),
    ],
    UnsupportedError: [(lambda: sp.pdf(Z**5 + Z, x), r"cannot solve.*Z\*\*5.*for Z")],
    LimitError: [
        (lambda: E(Z**2, timeout=1e-9), "time limit.*timeout="),
        (lambda: sp.sample(D, 10**9), "at most 50,000,000 draws"),
        (lambda: list(sp.iid(D, 10**6)), "cannot be listed"),
    ],
}


@pytest.mark.parametrize(
    ("kind", "query", "message"),
    [pytest.param(kind, *case, id=case[1]) for kind, cases in CASES.items() for case in cases],
)
def test_error(kind, query, message):
    with pytest.raises(SymprobError, match=message) as caught:
        query()
    assert caught.type is kind


def test_an_impossible_condition_on_a_compound_expression():
    with pytest.raises(UndefinedError, match="cannot happen"):
        E(D, given=3 - 2 * D > 2)


def test_a_refusal_does_not_quote_a_long_equation():
    largest = sp.iid(sp.Normal("X", 0, 0.5), 40).max()
    with pytest.raises(sp.UnsupportedError, match="cannot solve an equation for"):
        sp.median(largest, given=abs(largest - 1) > 0.5)


BAD_INPUT = {
    "irrational count": lambda: E(sp.Binomial("K", pi, 0.5)),
    "imaginary parameter": lambda: E(sp.Normal("X", Symbol("w", imaginary=True), 1)),
    "data not a list": lambda: sp.mle(sp.Poisson("K", p), 5, [p]),
    "sample data not a list": lambda: sp.iid(D, 3).eq(5),
    "values not a list": lambda: D.isin(5),
    "seed a word": lambda: sp.sample(D, 3, seed="x"),
    "seed negative": lambda: sp.sample(D, 3, seed=-1),
    "complex variance": lambda: sp.Var(Z + I * sp.Normal("W", 0, 1)),
    "no variables": lambda: sp.pdf((), ()),
}


@pytest.mark.parametrize("name", BAD_INPUT)
def test_bad_input_is_a_model_error(name):
    with pytest.raises(ModelError):
        BAD_INPUT[name]()
