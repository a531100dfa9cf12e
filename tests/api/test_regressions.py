"""Queries that are easy to get wrong, each with a value found without the engine."""

import math
from contextlib import suppress
from itertools import product

import mpmath as mp
import numpy as np
import pytest
import sympy
from scipy import integrate, optimize, stats
from sympy import Max, Min, Piecewise, Rational, ceiling, exp, floor, oo, sin, symbols

import symprob as sp
from symprob import E, Eq, ModelError, UndefinedError, cdf, iid, pdf, pmf
from symprob.engine.measure import plain_elimination

a, b, c, m, n, p, s = symbols("a b c m n p s")
y = sympy.Symbol("y", real=True)
HALF = Rational(1, 2)
U, V, T = sp.Uniform("U", 0, 1), sp.Uniform("V", 0, 1), sp.Exponential("T", 1)
Z, W, C = sp.Normal("Z", 0, 1), sp.Normal("W", 0, 1), sp.Cauchy("C", 0, 1)
B, D = sp.Bernoulli("B", HALF), sp.Die("D")


def assert_value(result, expected):
    assert float(result.evalf()) == pytest.approx(float(expected), rel=1e-7)


def test_both_branches_of_lambert_w():
    X = sp.Exponential("X", 2)
    low, high = (optimize.brentq(lambda v: math.exp(1 - v) + 2 * v - 21 / 8, *ends) for ends in ((0, 0.3), (0.3, 2)))
    assert_value(cdf(exp(1 - X) + 2 * X, y).subs(y, Rational(21, 8)), math.exp(-2 * low) - math.exp(-2 * high))


@pytest.mark.parametrize("place", [Rational(1, 4), Rational(-5, 3), 1])
def test_a_floor_plus_a_continuous_variable(place):
    ks = np.arange(-12, 12)
    expected = (stats.norm.cdf(ks + 1) - stats.norm.cdf(ks)) @ stats.uniform(-1, 2).cdf(float(place) - ks)
    assert_value(cdf(floor(Z) + sp.Uniform("Y", -1, 1), y).subs(y, place), expected)


def test_a_sine_at_a_parameter_on_the_edge_of_the_condition():
    X = sp.Uniform("X", m, m + 2)
    result = pdf(sin(X), y, given=X >= 1).subs({m: 1, y: Rational(99, 194)})
    assert_value(result, 0.5 / math.sqrt(1 - (99 / 194) ** 2))


def test_a_sum_over_all_the_integers_evaluates():
    ks = np.arange(-60, 60)
    expected = (stats.logistic.cdf(ks + 1) - stats.logistic.cdf(ks)) @ ks**2
    assert_value(E(floor(sp.Logistic("X", 0, 1)) ** 2), expected)


def test_a_sum_whose_terms_hold_poles_of_gamma_evaluates():
    X, _, Y = sp.Multinomial("X M Y", n, [HALF, Rational(1, 3), Rational(1, 6)])
    reference = stats.multinomial(5, [1 / 2, 1 / 3, 1 / 6])
    expected = sum(max(i, j) * reference.pmf([i, 5 - i - j, j]) for i, j in product(range(6), repeat=2) if i + j <= 5)
    assert_value(E(Max(X, Y)).subs(n, 5), expected)


def test_an_integrand_that_is_singular_at_an_end_evaluates():
    result = cdf(sp.Laplace("X", -2, 1) + 2 / (1 + sp.Gamma("Y", 2, 1)), y).subs(y, Rational(-27, 11))
    assert_value(result, mp.quad(lambda v: v * mp.exp(-v - 5 / 11 - 2 / (1 + v)) / 2, [0, 2, mp.inf]))


def test_an_infinite_sum_of_error_functions_evaluates():
    X, Y = sp.Normal("X", 1, 1), sp.Normal("Y", 1, 1)
    normal = stats.norm(1, 1)
    capped = [k - (k - 1) * normal.cdf(k) - normal.pdf(k) for k in range(12)]
    chances = [normal.sf(max(k, 0.5)) - normal.sf(k + 1) for k in range(12)]
    assert_value(E(Min(X, floor(Y)), given=Y >= HALF), np.dot(capped, chances) / normal.sf(0.5))


def test_an_integral_of_double_exponentials_evaluates():
    X, Y = (sp.Gumbel(name, Rational(3, 2), 1) for name in "XY")
    grid = np.linspace(-12, 12, 2001)
    weights = stats.gumbel_r.pdf(grid, 1, 1.5) * stats.gumbel_r.pdf(7 / 8 - grid, 1, 1.5)
    assert_value(E(X * Y, given=Eq(X + Y, Rational(7, 8))), np.average(grid * (7 / 8 - grid), weights=weights))


def test_a_sine_of_two_variables_inside_an_integral():
    expected, _ = integrate.dblquad(lambda u, v: math.exp(math.sin(u * v + u**2)), 0, 1, 0, 1)
    result = E(exp(sin(U * V + U**2)), timeout=5)
    assert not result.has(sympy.asin)  # split by branches, it takes minutes to evaluate
    assert_value(result, expected)


def test_a_periodic_function_of_a_mixed_law():
    X = sp.Mixture("X", [(Rational(1, 3), sp.Uniform("A", 2, 4)), (Rational(2, 3), sp.Binomial("K", 6, HALF))])
    counted = sum(stats.binom.pmf(k, 6, 0.5) for k in range(7) if math.sin(k) <= 0.5)
    assert_value(cdf(sin(X) ** 3, Rational(1, 8)), (4 - 5 * math.pi / 6) / 6 + 2 * counted / 3)


def test_a_floor_of_the_argument_is_not_a_constant():
    K = sp.Binomial("K", n, p)
    result = pdf(Piecewise((K - U, U - K <= HALF), ((U - K) ** 2, True)), y)
    assert_value(result.subs({n: 5, p: Rational(1, 4), y: Rational(3, 2)}), stats.binom.pmf(2, 5, 0.25))


def test_a_condition_can_remove_an_atom():
    K = sp.Binomial("K", 3, HALF)
    total = iid(U, K).sum()
    # At 7/2 only K = 2 contributes, with a sum of 3/2, where the density of two uniforms is 1/2.
    assert_value(pdf(total + K, y, given=total > 1).subs(y, Rational(7, 2)), (3 / 16) / (3 / 16 + 5 / 48))


def test_the_minimum_of_a_normal_and_a_die_with_symbols():
    result = cdf(Min(sp.Die("N", n), sp.Normal("X", m, s)), y).subs([(y, Rational(5, 2)), (n, 4), (m, 1), (s, 2)])
    assert_value(result, 1 - stats.norm.sf(2.5, 1, 2) / 2)


def test_the_floor_of_a_difference_in_a_hierarchy():
    X = sp.Uniform("X", 0, 3)

    def inner(v):
        return math.floor(v) - math.exp(-v * (v % 1)) / -math.expm1(-v)

    # Near X = 0 the mean of the exponential part is 1/X, which has no finite integral.
    assert E(floor(X - sp.Exponential("Y", X))) == -oo
    expected = sum(integrate.quad(inner, k, k + 1)[0] for k in (1, 2)) / 2
    assert_value(E(floor(X - sp.Exponential("Y", X)), given=X > 1), expected)


def test_masses_at_values_that_are_not_whole():
    assert_value(pmf(1 / (1 + floor(2 * T)), y).subs(y, Rational(1, 3)), math.exp(-1) - math.exp(-1.5))


def test_a_mass_whose_condition_is_a_ratio_of_logarithms():
    assert_value(pmf(2 ** -sp.Poisson("K", 2), y).subs(y, Rational(1, 8)), stats.poisson.pmf(3, 2))


def test_masses_of_a_symbolic_multiple():
    result = pmf(c * ceiling(T), y)
    assert_value(result.subs({c: HALF, y: 1}), math.exp(-1) - math.exp(-2))
    assert result.subs({c: 0, y: 0}) == 1
    K = sp.Poisson("K", 1)
    assert_value(pmf(c * K**2, y).subs({c: 3, y: 12}), stats.poisson.pmf(2, 1))
    assert_value(pmf(c * exp(K), y).subs({c: 3, y: 3 * exp(2)}), stats.poisson.pmf(2, 1))
    assert_value(pmf(c / (1 + K), y).subs({c: 3, y: 1}), stats.poisson.pmf(2, 1))


def test_the_parity_of_a_floor_with_a_symbolic_factor():
    X, reference = sp.Gumbel("X", 3, HALF), stats.gumbel_r(0.5, 3)
    odd = np.arange(-4001, 2_000_000, 2)
    expected = (reference.cdf(np.cbrt((odd + 1) / 2)) - reference.cdf(np.cbrt(odd / 2))).sum()
    result = pmf(c * sympy.Mod(floor(2 * X**3), 2), y).subs({c: 3, y: 3})
    assert float(result.evalf(5)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("X", [sp.Die("X", 2), sp.Categorical("X", {1: HALF, 3: HALF})], ids=["whole", "gapped"])
def test_a_quantile_where_the_cdf_is_flat(X):
    with plain_elimination():
        assert sp.quantile(X, HALF) == 1


EDGES = {
    "atoms merge": (lambda: sp.entropy(c * sp.Hypergeometric("X", 7, 3, 5)), {c: 0}, 0),
    "zero times no mean": (lambda: E(c * sp.Laplace("Y", m, 2) / sp.Beta("X", a, 1)), {c: 0, a: 1, m: 0}, 0),
    "infinite in each case": (
        lambda: E(Max(Max(iid(sp.Poisson("K", b), 4).count(1), sp.InverseGamma("X", a, 1)) - HALF, 0)),
        {a: 1, b: 1},
        oo,
    ),
    "binomial mode at 1": (lambda: sp.mode(sp.Binomial("K", n, p)), {n: 3, p: 1}, sympy.FiniteSet(3)),
    "binomial mode at 0": (lambda: sp.mode(sp.Binomial("K", n, p)), {n: 3, p: 0}, sympy.FiniteSet(0)),
    "Poisson mode": (lambda: sp.mode(sp.Poisson("K", a)), {a: 0}, sympy.FiniteSet(0)),
    "binomial support": (lambda: sp.law(sp.Binomial("K", n, p)).support, {n: 3, p: 1}, sympy.FiniteSet(3)),
    "sum of no copies": (lambda: cdf(iid(T, n).sum(), y), {n: 0, y: 0}, 1),
    "mgf of no claims": (lambda: sp.mgf(iid(T, sp.Poisson("N", a)).sum(), y), {a: 0, y: 2}, 1),
    "mgf of a zero factor": (
        lambda: sp.mgf(c * sp.Poisson("K", b) * sp.Laplace("X", m, a), y),
        {a: 1, c: -2, m: -2, b: 0, y: Rational(1, 4)},
        1,
    ),
    "zeroth power": (lambda: cdf(U**a, y), {a: 0, y: 1}, 1),
    "power of one": (lambda: cdf(a**Z, y), {a: 1, y: 1}, 1),
    "t with one degree": (lambda: E(Z / sympy.sqrt(sp.ChiSquared("Q", n) / n)), {n: 1}, sympy.nan),
    "power of zero": (lambda: sp.moment(B, n), {n: 3}, HALF),
}


@pytest.mark.parametrize("name", EDGES)
def test_an_answer_holds_at_the_edge_of_its_parameters(name):
    query, point, expected = EDGES[name]
    assert query().subs(point) == expected


HEAVY = sp.Pareto("A", 1, 1)


@pytest.mark.parametrize(
    "X",
    [
        *(1 / U - 1 / V, HEAVY - sp.Pareto("G", 1, 1), sp.Exponential("spread", scale=HEAVY) - HEAVY),
        *(Z * C, Z / W, Z / U, (D - 3.5) / U, Z / sympy.sqrt(sp.ChiSquared("Q", 1))),
        *(sp.Normal("normal", 0, abs(C)), sp.Uniform("uniform", -HEAVY, HEAVY), sp.Laplace("laplace", 0, HEAVY)),
    ],
    ids=str,
)
def test_a_mean_with_both_parts_infinite_does_not_exist(X):
    with pytest.raises(UndefinedError):
        E(X)


def test_a_copy_keeps_a_member_and_a_statistic_together():
    rolls = iid(D, 2)
    assert sp.Var(iid(rolls[0] + rolls.sum(), 2)[0]) == (4 + 1) * Rational(35, 12)


def test_a_quantile_far_in_the_tail_evaluates():
    assert_value(sp.quantile(Z, 1e-30), stats.norm.ppf(1e-30))


def test_a_label_never_equals_a_number():
    with suppress(ModelError):
        assert sp.P(Eq(sp.Categorical("X", {"red": HALF, "blue": HALF}), a)) == 0


@pytest.mark.parametrize(
    ("X", "place", "expected"),
    [
        (sp.Logistic("X", 0, 1) + sp.Logistic("Y", 0, 1), 0, 1 / 6),
        (Z / U, 0, stats.norm.pdf(0) / 2),
        (1 / Z, 0, 0),
        (C * sp.Cauchy("G", 0, 1), 1, math.pi**-2),
    ],
    ids=str,
)
def test_a_density_at_a_removable_singularity(X, place, expected):
    assert_value(pdf(X, y).subs(y, place), expected)


def test_the_minimum_of_two_counts():
    result = pmf(Min(sp.Poisson("X", HALF), sp.Poisson("Y", HALF)), y).subs(y, 0)
    assert_value(result, 1 - stats.poisson.sf(0, 0.5) ** 2)


def test_an_atom_at_the_break_point_of_an_exponential():
    result = cdf(exp(sp.Binomial("K", 4, Rational(1, 4)) * sp.Laplace("X", 0, 1)), y).subs(y, 1)
    assert_value(result, (1 + 0.75**4) / 2)


def test_no_weight_on_a_part_whose_mgf_is_infinite():
    X = sp.Mixture("X", [(p, sp.Geometric("K", HALF)), (1 - p, sp.Triangular("Y", -1, 2, 0))])
    assert_value(sp.mgf(X, y).subs({p: 0, y: 1}), stats.triang(1 / 3, -1, 3).expect(np.exp, points=[0]))


def test_a_random_rank():
    assert E(iid(U, 6).order(D)) == HALF


def test_a_constant_in_disguise():
    with suppress(sp.UnsupportedError):
        assert sp.P(Eq(sympy.atan(T) + sympy.atan(1 / T), sympy.pi / 2)) == 1


def test_an_impossible_condition_on_a_compound_expression():
    with pytest.raises(UndefinedError, match="cannot happen"):
        E(D, given=3 - 2 * D > 2)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (lambda: sp.mutual_information(Max(Z, 0), Z > 0), math.log(2)),
        (lambda: sp.kl(Max(Z, 0), Max(2 * W, 0)), (math.log(2) - 3 / 8) / 2),
        (lambda: sp.kl(B, sp.Mixture("M", [(HALF, B), (HALF, U)])), math.log(2)),
    ],
    ids=["mutual information", "kl", "kl of a discrete law"],
)
def test_information_of_mixed_laws_exists(query, expected):
    """It may be refused, but must not be called undefined."""
    with suppress(sp.UnsupportedError):
        assert_value(query(), expected)


BAD_INPUT = {
    "irrational count": lambda: E(sp.Binomial("K", sympy.pi, HALF)),
    "imaginary parameter": lambda: E(sp.Normal("X", sympy.Symbol("w", imaginary=True), 1)),
    "data not a list": lambda: sp.mle(sp.Poisson("K", a), 5, [a]),
    "sample data not a list": lambda: iid(D, 3).eq(5),
    "values not a list": lambda: D.isin(5),
    "seed a word": lambda: sp.sample(D, 3, seed="x"),
    "seed negative": lambda: sp.sample(D, 3, seed=-1),
    "complex variance": lambda: sp.Var(Z + sympy.I * W),
    "no variables": lambda: pdf((), ()),
}


@pytest.mark.parametrize("name", BAD_INPUT)
def test_bad_input_is_a_model_error(name):
    with pytest.raises(ModelError):
        BAD_INPUT[name]()


@pytest.mark.parametrize("level", [Rational(1, 3), Rational(39, 40)])
def test_quantiles_of_a_lognormal_law(level):
    result = sp.quantile(sp.LogNormal("X", m, s), level).subs({m: 1, s: HALF})
    assert_value(result, stats.lognorm(0.5, scale=math.e).ppf(float(level)))


@pytest.mark.parametrize("trials", [0, 1, 4])
def test_a_beta_binomial_sum_at_whole_shapes(trials):
    Y = sp.BetaBinomial("Y", n, a, a)
    result = E(Y**2, given=sp.Ne(Y, T)).subs({n: trials, a: 1})
    assert_value(result, np.mean(np.arange(trials + 1) ** 2))


@pytest.mark.parametrize("rate", [0, 1])
def test_a_mass_with_two_preimages_at_a_rate_of_zero(rate):
    result = pmf((iid(sp.Poisson("X", a), 3).sum() - 1) ** 2 / 2, y).subs({a: rate, y: HALF})
    assert_value(result, stats.poisson(3 * rate).pmf([0, 2]).sum())


@pytest.mark.parametrize(
    "rising", [lambda K: 2**K, lambda K: sympy.log(1 + K), lambda K: sympy.floor(K / 2), sympy.exp, sympy.atan]
)
def test_a_quantile_passes_through_a_rising_function(rising):
    assert sp.quantile(rising(sp.Poisson("K", 7)), 0.8) == rising(sympy.Integer(stats.poisson(7).ppf(0.8)))


def test_the_cdf_of_a_sum_of_no_copies_at_zero():
    size, at = sympy.symbols("size at")
    result = sp.cdf(sp.iid(sp.Exponential("T", 1), size).sum(), at)
    assert result.subs(at, 0).subs(size, 0) == result.subs(size, 0).subs(at, 0) == 1


def test_an_empty_case_does_not_become_a_point():
    n = sympy.Symbol("n", positive=True, integer=True)
    empty = (n > 1) & sympy.Ne(n, 2) & (n < 3)
    result = sp.E(sympy.Piecewise((7, empty), (n, True), evaluate=False) * sp.Bernoulli("B", 0.5))
    assert [result.subs(n, i) for i in range(1, 5)] == [sympy.Rational(i, 2) for i in range(1, 5)]


@pytest.mark.parametrize("nu", [0.7, 2.4])
@pytest.mark.parametrize("at", [-3, 1, 2.5])
def test_students_cdf_with_any_degrees_of_freedom(nu, at):
    assert float(sp.cdf(sp.StudentT("T", nu, 1, 2), at)) == pytest.approx(stats.t(nu, 1, 2).cdf(at))


@pytest.mark.parametrize("factor, top", list(product([-3, -HALF, 0, HALF, 2], [-3 * HALF / 2, -HALF / 2, 0, HALF, 4])))
def test_a_condition_is_not_divided_by_a_sign_that_only_it_implies(factor, top):
    result = sp.P(a * sp.Uniform("X", -1, b) > 1).subs({a: factor, b: top})
    grid = np.linspace(-1, float(top), 200_001)
    assert float(result) == pytest.approx((float(factor) * grid > 1).mean(), abs=1e-4)


def test_the_spread_of_a_sum_that_may_have_no_copies():
    result = sp.Std(iid(sp.Exponential("Y", sp.Beta("X", a, HALF)), n).sum())
    rate = stats.beta(4, 0.5)
    first, second = rate.expect(lambda r: 1 / r), rate.expect(lambda r: r**-2)
    assert float(result.subs({a: 4, n: 3})) == pytest.approx(math.sqrt(12 * second - 9 * first**2))
    assert result.subs({a: 3 * HALF, n: 0}) == 0


@pytest.mark.parametrize(
    "event",
    [
        lambda noise, D: Eq(D + noise, 1),
        lambda noise, D: Eq(sympy.log(1 + noise), 0),
        lambda noise, D: Eq(exp(1 + noise) + D, 1 + exp(1)),
        lambda noise, D: Eq(1 / (1 + noise**2), D),
        lambda noise, D: 2 - noise >= D,
        lambda noise, D: floor(3 - noise) > D,
        lambda noise, D: sympy.sqrt(1 + noise) <= D,
    ],
)
def test_noise_that_may_be_switched_off(event):
    grid = [0] * 20 + [Rational(2 * i + 1, 40) for i in range(20)]
    count = sum(bool(event(sympy.S(noise), D)) for noise, D in product(grid, (1, 2, 3)))
    assert sp.P(event(sp.Uniform("U", 0, 1) * sp.Bernoulli("B", HALF), sp.Die("D", 3))) == Rational(count, 120)


@pytest.mark.parametrize(
    "first, second",
    [
        (lambda U, k: exp(k * U), lambda U, k: exp(2 * U)),
        (lambda U, k: U**k, lambda U, k: U),
        (lambda U, k: sympy.sqrt(U + k), lambda U, k: sympy.sqrt(U + 1)),
        (lambda U, k: sympy.log(U + k), lambda U, k: sympy.log(U + 3)),
        (lambda U, k: sympy.sqrt(U**2 + k - 1), lambda U, k: U),
        (lambda U, k: (k + 1) ** U, lambda U, k: 3**U),
    ],
)
@pytest.mark.parametrize("relation", [sympy.Eq, sympy.Le, sympy.Gt])
def test_functions_that_coincide_for_one_value_of_a_count(first, second, relation):
    grid = [Rational(i, 7) for i in range(1, 7)]
    count = sum(bool(relation(first(u, k), second(u, k))) for u, k in product(grid, (1, 2, 3)))
    U, K = sp.Uniform("U", 0, 1), sp.Die("K", 3)
    assert sp.P(relation(first(U, K), second(U, K))) == Rational(count, 18)


def test_the_root_of_a_product_with_a_factor_that_is_zero():
    B, K = sp.DiscreteUniform("B", [-1, 0, 1]), sp.Bernoulli("K", Rational(1, 3))
    assert sp.P((B > 0) & (sympy.sqrt(abs((B - K) * sp.Normal("X", B, K**2))) < 1)) == Rational(1, 9)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x**2 / (x**2 + y**2),
        lambda x, y: x**2 * y**2 / (x**2 + y**2),
        lambda x, y: x**2 / (x**2 + 4 * y**2),
        lambda x, y: x**2 * Piecewise((1, x**2 + y**2 < 4), (0, True)),
    ],
)
def test_functions_of_the_radius_and_angle_of_two_normals(function):
    result, numeric = E(function(sp.Normal("X", 0, 2), sp.Normal("Y", 0, 2))), sympy.lambdify((a, b), function(a, b))
    radii, angles = np.meshgrid((np.arange(8000) + 0.5) / 400, (np.arange(200) + 0.5) * np.pi / 100)
    weighted = numeric(radii * np.cos(angles), radii * np.sin(angles)) * stats.rayleigh(scale=2).pdf(radii)
    assert not result.has(sympy.Integral)
    assert float(result) == pytest.approx(weighted.mean() * 20, rel=1e-5)


def test_an_ellipse_of_two_correlated_normals():
    X, Y = sp.MultivariateNormal("X Y", [0, 0], [[1, HALF], [HALF, 1]])
    assert sp.P(X**2 - X * Y + Y**2 < 1) == 1 - exp(-Rational(2, 3))  # 4/3 of the form is chi-squared


def test_a_condition_on_the_lower_branch_of_lamberts_function():
    X = sp.Binomial("X", n, HALF)
    result = pmf(exp(X) - X, y).subs(n, 3)
    assert [result.subs(y, at) for at in (-1, 1, 2)] == [0, Rational(1, 8), 0]


def test_a_sum_to_minus_infinity_that_is_cut_keeps_all_its_terms():
    X = sp.StudentT("X", a)
    steps = np.arange(-4000, 0)
    below = (steps * (stats.t(7).cdf((steps + 1) / 2) - stats.t(7).cdf(steps / 2))).sum()
    with suppress(sp.UnsupportedError):
        result = E(Min(floor(2 * Piecewise((X, X < 1), (2 * X, True))), HALF)).subs(a, 7)
        assert float(result) == pytest.approx(below + stats.t(7).sf(0.5) / 2)


def test_a_sum_to_minus_infinity_with_a_kink_in_its_terms():
    k = sympy.Symbol("k", integer=True)
    K = sp.Discrete("K", 2**k, (k, -oo, -1))
    expected = sum(2.0**i / (2 * i + 7) for i in range(-200, 0))
    assert float(E(1 / (2 * K + 7))) == pytest.approx(expected)


def test_an_answer_with_many_cases_can_be_substituted_into_in_part():
    K, Y = iid(sp.Bernoulli("X", p), 2).sum(), sp.DiscreteUniform("Y", [a, b, 1])
    result = cdf(sympy.sign(K - p) + sympy.sign(Y - a), y).subs(p, 1).subs(y, 1)
    assert result.subs({a: 0, b: -1}) == Rational(2, 3)  # the first sign is 1, and the second 0, -1 or 1


def test_an_outweighed_observation_adds_nothing_to_a_density():
    Z, B = sp.Normal("Z", 0, 1), sp.Bernoulli("B", HALF)
    assert float(pdf(Z, y, given=Eq(B * Z, 0)).subs(y, 1)) == pytest.approx(stats.norm.pdf(1))
    beyond = pdf(Z, y, given=(Z > 2) | Eq(Z, 1))
    assert [float(beyond.subs(y, at)) for at in (0, 3)] == pytest.approx([0, stats.norm.pdf(3) / stats.norm.sf(2)])


def test_a_tie_between_logarithms_is_decided_on_substitution():
    p = sympy.Symbol("p", positive=True)
    result = cdf(2 ** -sympy.sqrt(sp.NegativeBinomial("K", 2, p)), y)
    for root in (2, 3):
        value = result.subs({p: HALF, y: HALF**root})
        assert float(value) == pytest.approx(stats.nbinom.sf(root**2 - 1, 2, 0.5))


def test_a_refusal_does_not_quote_a_long_equation():
    largest = iid(sp.Normal("X", 0, HALF), 40).max()
    with pytest.raises(sp.UnsupportedError, match="cannot solve an equation for"):
        sp.median(largest, given=abs(largest - 1) > HALF)


@pytest.mark.parametrize("function", [lambda k: -sympy.log(k), lambda k: 1 / k, lambda k: 2**-k, lambda k: -2 * k])
def test_a_quantile_whose_level_is_met_exactly_on_a_step(function):
    sides = sympy.Symbol("sides", integer=True, positive=True)
    result = sp.quantile(function(sp.Die("D", sides)), Rational(1, 3))
    for count in range(1, 10):
        values = sorted(float(function(sympy.Integer(face))) for face in range(1, count + 1))
        assert float(result.subs(sides, count)) == pytest.approx(values[-(-count // 3) - 1])


def test_a_zero_is_not_merged_into_a_formula_that_is_zero_times_a_pole():
    n, first, second = sympy.symbols("n first second")
    X = sp.BetaBinomial("X", n, first, second)
    for trials in (0, 1, 3):
        at = {n: trials, first: 2, second: 1}
        assert float(sp.P(Eq(X, 1)).subs(at)) == pytest.approx(stats.betabinom.pmf(1, trials, 2, 1))
        assert float(sp.P(X <= 1).subs(at)) == pytest.approx(stats.betabinom.cdf(1, trials, 2, 1))


def test_the_members_of_a_sample_do_not_keep_the_case_that_first_needed_them():
    def spread(n, first, second):
        parts = [(HALF, sp.BetaBinomial("X", n, first, second)), (HALF, sp.Gamma("Y", 2, 1))]
        sample = iid(sp.Mixture("Z", parts), 3)
        return sp.Var(sample[0] + sample.var(0))

    symbols = sympy.symbols("n first second")
    general = spread(*symbols)
    for n in (0, 1, 5):
        assert general.subs(dict(zip(symbols, (n, 2, 3)))) == spread(n, 2, 3)


def test_a_formula_too_large_to_factor_in_time_is_refused():
    u, v = sympy.symbols("u v")
    X, _ = sp.Joint("X Y", 1, (u, v), where=u**2 + v**2 < 1, normalize=True)
    total = iid(X, 40).sum()
    with pytest.raises(sp.LimitError, match="terms times symbols"):
        sp.kurtosis(total, given=total > 1)
