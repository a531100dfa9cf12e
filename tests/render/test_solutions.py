"""What a model solution of each kind must show."""

import pytest
import sympy
from sympy import Rational, exp, floor, symbols

import symprob
from symprob import Binomial, Categorical, Die, E, Eq, Exponential, Normal, P, Poisson, Uniform, Var, derive, iid, pdf

from .equations import check_equations

x, y, z = symbols("x y z", real=True)


def assert_shows(derivation, *phrases):
    """The phrases come in this order, and the equations are true."""
    rest = " ".join(str(derivation).split())
    for phrase in phrases:
        assert phrase in rest, f"{phrase!r} is not next in\n{derivation}"
        rest = rest[rest.index(phrase) + len(phrase) :]
    assert check_equations(derivation, ask_engine=True)["compared"]


def test_the_cdf_method():
    assert_shows(
        derive(pdf, exp(-(Uniform("X", 0, 1) ** 2)), y),
        "f_X(x) = 1", "e^(-1) < y < 1", "F_Y(y) = P(e^(-X²) ≤ y)", "x > √(-ln(y))", "∫_(√(-ln(y)))^1 1 dx",
        "1 - √(-ln(y))", "Differentiate", "1/(2y·√(-ln(y))) for e^(-1) < y < 1 0 otherwise",
    )  # fmt: skip


def test_finite_bayes_shows_the_rule_the_numbers_and_the_fraction():
    box = Categorical("B", {"red": 0.4, "blue": 0.6})
    fruit = Categorical(
        "F", {"red": {"apple": 0.25, "orange": 0.75}, "blue": {"apple": 0.75, "orange": 0.25}}, given=box
    )
    assert_shows(
        derive(P, box.eq("blue"), given=fruit.eq("apple")),
        "Bayes' rule", "total probability", "(2/5) · (1/4) + (3/5) · (3/4) = 11/20", "(9/20)/(11/20) = 9/11",
    )  # fmt: skip


def test_a_posterior_shows_prior_times_likelihood_the_kernel_and_the_family():
    theta = Uniform("theta", 0, 1)
    working = derive(symprob.posterior, theta, Eq(Binomial("K", 100, theta), 2))
    assert_shows(working, "Prior times likelihood", "∝ θ²·(1 - θ)⁹⁸", "θ | K = 2 ~ Beta(3, 99)")


def test_a_convolution_shows_its_limits_case_by_case():
    working = derive(pdf, Uniform("X", 0, 1) + Uniform("Y", 0, 1), z)
    assert_shows(
        working, "convolution", "f_X(x) · f_Y(z - x)", "∫_0^z", "for 0 < z < 1", "∫_(z - 1)^1", "for 1 < z < 2"
    )


def test_a_marginal_names_the_variable_that_was_not_asked_about():
    _, Y = symprob.Joint("X Y", 8 * x * y, (x, y), where=(x > 0) & (x < y) & (y < 1))
    assert_shows(derive(pdf, Y, y), "f_{X,Y}(x, y)", "∫_0^y 8x·y dx", "4y³")


def test_the_variance_of_a_family_is_derived():
    assert_shows(derive(Var, Poisson("K", symbols("lambda", positive=True))), "E[K] = Σ", "E[K²] = Σ", "E[K²] - E[K]²")


def test_shortcuts_name_their_theorems():
    n = symbols("n", positive=True, integer=True)
    assert_shows(
        derive(P, Normal("A", 1, 1) + Normal("B", 0, 1) > 3), "independent normal variables is normal", "Φ(√2)"
    )
    assert_shows(derive(pdf, iid(Exponential("T", 1), n).max(), x), "order statistic", "F_T(x)^(n - 1)")
    assert_shows(derive(Var, Die("A") + Die("B")), "variances add")


def test_a_jacobian_of_either_sign_is_an_absolute_value():
    assert_shows(derive(pdf, Normal("X", 0, 1) / Normal("Y", 0, 1), z), "Jacobian |y|")


def test_cases_of_a_parameter_are_told_apart():
    assert_shows(derive(symprob.mgf, Uniform("X", 1, 3), z), "Case z ≠ 0", "Case z = 0", "All cases together")


def test_the_result_is_the_querys_own():
    X = Exponential("X", 2)
    assert derive(E, X, given=X > 1).result == Rational(3, 2)
    assert derive(symprob.entropy, Die("D", 8), 2).result == 3
    assert derive(symprob.mle, Exponential("T", x), iter([1, 2, 6]), [x]).result == {x: Rational(1, 3)}
    assert "central limit" in str(derive(symprob.clt, iid(Die("D"), 12).sum()))


@pytest.mark.parametrize("query", [symprob.sample, print, 3, "pdf"])
def test_only_an_exact_query_can_be_derived(query):
    with pytest.raises(symprob.ModelError, match="derive takes"):
        derive(query, Die("D"), 3)


def test_an_error_of_the_query_comes_through():
    with pytest.raises(symprob.UndefinedError):
        derive(E, symprob.Cauchy("X", 0, 1))


def test_a_label_is_never_put_on_only_a_part_of_its_quantity():
    _, V = symprob.Joint("U V", 1, (x, y), where=x**2 + y**2 < 1, normalize=True)
    assert_shows(derive(E, floor(2 * V)), "E[⌊2V⌋] = -1/2")
    T = symprob.Triangular("T", -1, 2, 0)
    assert_shows(derive(pdf, exp(T), y, given=2 * T < -1), "denominator", "Divide")
    coins = iid(symprob.Bernoulli("C", 0.25), 2)
    assert_shows(derive(P, (coins.sum() >= 2 * coins.min()) & (coins.min() > 0)), "1/16")


def test_a_table_of_fractions_is_shown_in_its_own_values():
    halves = iid(1 / Die("X", 2), 5)
    assert_shows(derive(P, halves.sum() > halves[0]), "P(S = 2) + P(S = 5/2)")
    pair = iid(symprob.DiscreteUniform("Y", [0, 0.5, 1, 1]), 2)
    assert_shows(derive(P, pair.min() / Uniform("X", 0, 1.5) < pair.sum() - 0.5), "= 83/144")


def test_a_part_of_a_law_is_not_called_the_whole():
    count, coins = Poisson("X", 0.5), iid(symprob.Bernoulli("Y", 0.25), Die("Z", 2))
    assert_shows(derive(symprob.entropy, (coins.mean(), coins.count(count))), "· P(")


def test_a_part_that_is_solved_first_keeps_what_was_observed():
    centre = Normal("Y", 0, 2)
    least = sympy.Min(Normal("X", 0.5, 1), Normal("U", centre, 1))
    assert_shows(derive(E, 1 / (1 + least**2), given=Eq(centre, 0.375)), "Together these give f_W(w | Y = 0.375)")


def test_an_event_that_is_certain_on_its_face():
    total = sum(symprob.Draws("A B C", [1, sympy.sqrt(2), 2]))
    assert derive(P, total >= 1, given=total**2 > 1).result == 1


def test_draws_and_statistics_are_spelt_as_formulas():
    assert_shows(derive(P, sum(symprob.Draws("A B C", [1, 2, 3, 4])) > 7), "S = A + B + C")
    assert "max(indicator(D > 4))" in str(derive(E, iid(symprob.indicator(Die("D") > 4), 2).max()))


def test_steps_that_the_cases_share_say_where_the_answer_exists():
    coin = symprob.Bernoulli("B", Rational(1, 3))
    assert_shows(derive(E, coin, given=Eq(coin - Exponential("T", 1), z)), "This needs", "z ≤ 1")
