"""Every family's record against scipy.stats, with the engine's shortcuts and without them."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pytest
import sympy
from scipy import stats

from symprob import E, Eq, ModelError, P, StudentT, cdf, law, moment, pdf, pmf, sample
from symprob.calculus.facts import Facts
from symprob.calculus.form import as_form
from symprob.calculus.workspace import calculate, ws
from symprob.calculus.writing import write
from symprob.engine.measure import plain_elimination
from symprob.families import FAMILIES
from symprob.families.family import Family
from symprob.model.named import named

R = sympy.Rational
x, k = sympy.Symbol("x", real=True), sympy.Symbol("k", integer=True)


class Oracle(NamedTuple):
    parameters: tuple[Any, ...]  # typical values, which no more special family fits
    law: Callable[..., Any]
    degenerate: tuple[tuple[tuple[Any, ...], Any], ...] = ()  # for each entry of `points`: parameters, and the point


ORACLES = {
    "Uniform": Oracle((-1, 3), lambda a, b: stats.uniform(a, b - a), (((2, 2), 2),)),
    "Beta": Oracle((R(5, 2), 3), stats.beta),
    "Triangular": Oracle((-1, 4, 1), lambda a, b, c: stats.triang((c - a) / (b - a), a, b - a)),
    "Normal": Oracle((1, 2), stats.norm, (((3, 0), 3),)),
    "LogNormal": Oracle((R(1, 3), R(1, 2)), lambda m, s: stats.lognorm(s, scale=np.exp(m)), (((0, 0), 1),)),
    "Exponential": Oracle((3,), lambda rate: stats.expon(scale=1 / rate)),
    "ChiSquared": Oracle((5,), stats.chi2),
    "Gamma": Oracle((3, R(3, 2)), lambda shape, scale: stats.gamma(shape, scale=scale), (((0, 2), 0),)),
    "InverseGamma": Oracle((5, 2), lambda shape, scale: stats.invgamma(shape, scale=scale)),
    "Cauchy": Oracle((1, 2), stats.cauchy, (((3, 0), 3),)),
    "StudentT": Oracle((5, 1, 2), stats.t),
    "FDistribution": Oracle((4, 10), stats.f),
    "Laplace": Oracle((1, 2), stats.laplace),
    "Logistic": Oracle((1, 2), stats.logistic),
    "Pareto": Oracle((2, 5), lambda xm, alpha: stats.pareto(alpha, scale=xm)),
    "Rayleigh": Oracle((3,), lambda sigma: stats.rayleigh(scale=sigma)),
    "Weibull": Oracle((2, 3), lambda scale, shape: stats.weibull_min(shape, scale=scale)),
    "Gumbel": Oracle((2, 1), lambda scale, loc: stats.gumbel_r(loc, scale)),
    "Bernoulli": Oracle((R(1, 3),), stats.bernoulli, (((0,), 0), ((1,), 1))),
    "Die": Oracle((8,), lambda sides: stats.randint(1, sides + 1)),
    "DiscreteUniform": Oracle((-2, 4), lambda low, high: stats.randint(low, high + 1)),
    "Binomial": Oracle((7, R(1, 3)), stats.binom, (((7, 0), 0), ((7, 1), 7))),
    "Poisson": Oracle((R(5, 2),), stats.poisson, (((0,), 0),)),
    "Geometric": Oracle((R(1, 3),), stats.geom, (((1,), 1),)),
    "Geometricstart=0": Oracle((R(1, 3),), lambda p: stats.geom(p, loc=-1), (((1,), 0),)),
    "NegativeBinomial": Oracle((3, R(2, 5)), stats.nbinom, (((3, 1), 0), ((0, R(1, 2)), 0))),
    "BetaBinomial": Oracle((6, 2, 3), stats.betabinom),
    "Hypergeometric": Oracle((12, 8, 6), stats.hypergeom),
}
TESTED_FIELDS = {
    *("name", "variant", "parameters", "support", "density", "discrete", "closed", "tails", "alternatives", "ordered"),
    *("draw", "guess", "points", "factorial_moment", "moment", "adds", "scales", "centre", "within"),
}


def key(family):
    return family.name + family.variant


def families(having=lambda family: True):
    return pytest.mark.parametrize("family", [family for family in FAMILIES if having(family)], ids=key)


routes = pytest.mark.parametrize("route", [nullcontext, plain_elimination], ids=["shortcuts", "plain"])


def typical(family):
    return dict(zip(family.parameters, ORACLES[key(family)].parameters, strict=True))


def variable(family, name="X", **changes):
    return named(name, family, **(typical(family) | changes))


def oracle(family, parameters=None):
    values = typical(family).values() if parameters is None else parameters
    return ORACLES[key(family)].law(*(int(v) if v == int(v) else float(v) for v in values))


def places(family):
    """Points in the bulk, and beyond each end of the support."""
    reference = oracle(family)
    bulk = [R(round(q * 16), 16) for q in reference.ppf([0.1, 0.45, 0.9])]
    return bulk + [R(int(end) + step) for end, step in zip(reference.support(), (-1, 1)) if np.isfinite(end)]


def from_record(function, *values):
    """Call a function of a record, which takes and gives the engine's own forms."""

    def job():
        ws.facts = Facts()
        return function(*(as_form(R(v).p) / R(v).q for v in values))

    return calculate(job, 30)


def close(value):
    return pytest.approx(value, rel=1e-8, abs=1e-12)


def test_every_family_and_every_field_has_its_oracle():
    assert sorted(map(key, FAMILIES)) == sorted(ORACLES)
    assert {field.name for field in fields(Family)} == TESTED_FIELDS


@families()
@routes
def test_density_and_cdf(family, route):
    X, reference = variable(family), oracle(family)
    query, argument, height = (pmf, k, reference.pmf) if family.discrete else (pdf, x, reference.pdf)
    with route():
        density, cumulative = query(X, argument), cdf(X, x)
        for place in places(family):
            between = place + R(1, 4)
            assert float(density.subs(argument, place)) == close(height(float(place)))
            assert float(cumulative.subs(x, between)) == close(
                reference.cdf(float(place if family.discrete else between))
            )
        middle = places(family)[1]
        assert float(query(X, middle)) == close(height(float(middle)))


@families()
def test_total_mass(family):
    X, middle = variable(family), places(family)[1]
    with plain_elimination():
        below, above = float(P(middle >= X)), float(P(middle < X))
    assert below == close(oracle(family).cdf(float(middle)))
    assert below + above == close(1)


@families()
def test_support(family):
    support = law(variable(family)).support
    assert (float(support.inf), float(support.sup)) == oracle(family).support()
    assert (family.tails == "bounded") == bool(np.isfinite(oracle(family).support()).all())


@families(lambda family: family.closed)
def test_density_holds_at_a_closed_end(family):
    low = oracle(family).support()[0]
    assert float(pdf(variable(family), x).subs(x, int(low))) == close(oracle(family).pdf(low))


@families()
@routes
def test_moments(family, route):
    X, reference = variable(family), oracle(family)
    with route():
        for order in (1, 2, 3) if np.isfinite(reference.mean()) else ():
            assert float(moment(X, order)) == pytest.approx(reference.moment(order), rel=1e-6)
        if family.tails == "heavy":
            assert moment(X, 6) == sympy.oo


@families(lambda family: family.factorial_moment)
@pytest.mark.parametrize("order", [1, 2, 4, 13])
def test_factorial_moment(family, order):
    values = np.arange(400.0)
    expected = (np.prod([values - i for i in range(order)], axis=0) * oracle(family).pmf(values)).sum()
    got = from_record(lambda *ps: write(as_form(family.factorial_moment(order, *ps))), *typical(family).values())
    assert float(got) == close(expected)


@families(lambda family: family.moment)
@pytest.mark.parametrize("order", [0, 1, 2, 5])
def test_moment(family, order):
    got = from_record(lambda *ps: write(as_form(family.moment(order, *ps))), *typical(family).values())
    assert float(got) == pytest.approx(oracle(family).moment(order), rel=1e-7)


@families(lambda family: family.adds)
@routes
def test_adds(family, route):
    first = typical(family)
    second = {name: value + int(name in family.adds) for name, value in first.items()}
    powers = family.adds
    both = [
        (v ** powers[n] + second[n] ** powers[n]) ** (1 / powers[n]) if n in powers else v for n, v in first.items()
    ]
    ours, theirs = oracle(family), oracle(family, second.values())
    if family.discrete:
        query, claimed = pmf, oracle(family, both).pmf(4)
        convolved = sum(ours.pmf(i) * theirs.pmf(4 - i) for i in range(5))
    else:
        grid = np.linspace(-400, 400, 160_001)
        query, claimed = pdf, oracle(family, both).pdf(4)
        convolved = np.trapezoid(ours.pdf(grid) * theirs.pdf(4 - grid), grid)
    assert claimed == pytest.approx(convolved, rel=1e-5)
    with route():
        assert float(query(variable(family) + variable(family, "Y", **second), 4)) == close(claimed)


@families(lambda family: family.scales)
@routes
def test_scales(family, route):
    scaled = [v * 3 ** (1 if n == family.centre else family.scales.get(n, 0)) for n, v in typical(family).items()]
    assert oracle(family, scaled).cdf(5) == close(oracle(family).cdf(5 / 3))
    with route():
        assert float(P(-3 * variable(family) < -5)) == close(oracle(family).sf(5 / 3))


@families(lambda family: family.centre)
def test_centre(family):
    centre = float(typical(family)[family.centre])
    assert oracle(family).cdf(centre - 1.5) == close(oracle(family).sf(centre + 1.5))


@families(lambda family: family.within)
def test_within(family):
    def widened(*parameters):
        wider, values, shift = family.within(*parameters)
        return wider, [write(as_form(value)) for value in values], shift

    wider, values, shift = from_record(widened, *typical(family).values())
    for place in map(float, places(family)):
        assert oracle(wider, values).cdf(place - shift) == close(oracle(family).cdf(place))


@families()
def test_points(family):
    rows = ORACLES[key(family)].degenerate
    assert from_record(lambda *ps: len(family.points(*ps)), *typical(family).values()) == len(rows)
    assert from_record(family.point, *typical(family).values()) is None
    for parameters, point in rows:
        assert from_record(lambda *ps: write(family.point(*ps)), *parameters) == point
        # The oracle's law closes in on the point as its parameters approach these.
        near = [v + (t - v) * R(1, 10**9) for v, t in zip(parameters, typical(family).values())]
        assert np.diff(oracle(family, near).cdf([point - 0.01, point + 0.01]))[0] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "row"), [*product(("Bernoulli", "Binomial"), (0, 1)), *product(("Normal", "LogNormal", "Poisson"), (0,))]
)
@routes
def test_a_degenerate_variable_is_its_point(name, row, route):
    family = next(family for family in FAMILIES if key(family) == name)
    parameters, point = ORACLES[name].degenerate[row]
    X = variable(family, **dict(zip(family.parameters, parameters)))
    with route():
        assert (P(Eq(X, point)), E(X**2)) == (1, point**2)


@families(lambda family: family.guess)
def test_guess(family):
    X = variable(family)
    # The condition leaves the law as it is, but the name must then be found from the density.
    with plain_elimination():
        found = law(X, given=~Eq(X, R(1, 7)))
    assert found.record is family
    parameters = found.parameters
    if family.name == "DiscreteUniform":  # its constructor takes the items, and its record their ends
        parameters = min(*parameters), max(*parameters)
    assert [float(value) for value in parameters] == close([float(v) for v in typical(family).values()])


@families()
def test_draw(family):
    draws, reference = sample(variable(family), 20_000, seed=7), oracle(family)
    for place in map(float, places(family)):
        assert (draws <= place).mean() == pytest.approx(reference.cdf(place), abs=0.015)


@families(lambda family: family.alternatives)
def test_alternatives(family):
    place = places(family)[0]
    for keyword, (parameter, power) in family.alternatives.items():
        changes = {parameter: None, keyword: R(typical(family)[parameter]) ** (1 / R(power))}
        assert float(cdf(variable(family, **changes), place)) == close(oracle(family).cdf(float(place)))


@families()
def test_parameters_outside_their_domains_are_refused(family):
    for name, domain in family.parameters.items():
        outside = [sympy.oo] + [R(3, 2)] * domain.whole
        outside += [end + step for end, step in ((domain.low, -1), (domain.high, 1)) if end is not None]
        for value in outside:
            with pytest.raises(ModelError, match=f"the {name} of X"):
                variable(family, **{name: value})
    for first, second, _ in family.ordered:
        with pytest.raises(ModelError):
            variable(family, **{first: typical(family)[second] + 1})


@pytest.mark.parametrize("nu", [0.7, 2.4])
@pytest.mark.parametrize("at", [-3, 1, 2.5])
def test_students_cdf_with_any_degrees_of_freedom(nu, at):
    assert float(cdf(StudentT("T", nu, 1, 2), at)) == pytest.approx(stats.t(nu, 1, 2).cdf(at))
