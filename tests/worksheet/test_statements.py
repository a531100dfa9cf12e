"""Each way to write a model or a query gives the known value, and each fault its place and cause."""

import pytest
import sympy
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from symprob.worksheet.asking import Settings
from symprob.worksheet.formats import FORMATS
from symprob.worksheet.runner import run

U, DICE = "X ~ U(0, 1); ", "A, B ~ iid Die(6); "
BOXES = "B ~ {red: 0.4, blue: 0.6}; F | B = red ~ {apple: 1/4, orange: 3/4}; F | B = blue ~ {apple: 3/4, orange: 1/4}; "
RAIN = "R ~ Bern(0.3); S | R = 1 ~ Bern(0.9); S | R = 0 ~ Bern(0.05); "
PAIR = "X, Y ~ counts {(0, 0): 1, (0, 1): 1, (1, 1): 2}; "

# The last statement's value, from textbook formulas.
VALUES = {
    U + "E(X^2) - E(X)^2": "1/12", U + "E[X²] − E[X]²": "1/12", U + r"\mathbb{E}\left[X^2\right]": "1/3",
    U + "var(X)": "1/12", U + "V[X]": "1/12", U + "SD(2X)": "sqrt(3)/3", U + "Pr{X ≤ ¼}": "1/4", U + "p(X > 0.3)": "7/10",
    U + r"P(X \geq 1/2 \mid X > 1/4)": "2/3", U + "P(X > 1/2 given X > 1/4)": "2/3", U + "P(|X - 1/2| < 0.1)": "1/5",
    U + "P(X > 1/2 | |X - 1| < 3/4)": "2/3", U + "P(2|X| > 1 | X > 1/4)": "2/3", U + "E(X | 2|X| < 1)": "1/4",
    U + "P(X < 0.1 or X > 0.8)": "3/10", U + "P(not 0.2 < X < 0.5)": "7/10", U + "P(X ∈ [0.2, 0.5))": "3/10",
    U + "E(X I(X > 1/2))": "3/8", U + "E(X [X > 1/2])": "3/8", U + "Y = aX + b; Var(Y)": "a**2/12",
    U + "Y = {X if X < 1/2 else 1}; E(Y)": "5/8", U + "Y = X if X < 1/2 else 1; E(Y)": "5/8",
    U + "A = X > 1/2; B = (X < 3/4); P(A and B)": "1/4", U + "A = {X > 1/4}; P(A^c)": "1/4", U + "A = X > 1/4; P(A')": "1/4",
    U + "A = X > 0.2 and X < 0.6; P(X > 0.5 | A)": "1/4", U + "m = E(X); E((X - m)^2)": "1/12",
    U + "moment(X, 3) + central_moment(X, 2)": "1/3", U + "quantile(X^2, 0.5)": "1/4", U + "kurtosis(X) + skewness(X)": "9/5",
    U + "cdf(X^2, 1/4)": "1/2", U + "Y | X ~ U(0, X); E(Y)": "1/4", U + "Y | X = x ~ U(0, x); E(Y)": "1/4",
    U + "Y ~ U(0, X); Var(E(Y | X))": "1/48", U + "Y ~ density 1/X for 0 < y < X; E(Y)": "1/4",
    U + "S = iid(X, 3); E(max(S))": "3/4", U + "S ~ iid(3) X; E(order(S, 2))": "1/2", U + "E(sum(iid(X, n)))": "n/2",
    DICE + "P(A + B = 7)": "1/6", DICE + "P(A == B)": "1/6", DICE + "P(A ≠ B)": "5/6", DICE + "P(A > 4, B > 4)": "1/9",
    DICE + "P(A in {1, 2, 6})": "1/2", DICE + "P(A = 1 or 2)": "1/3", DICE + "P(A mod 2 = 0)": "1/2", DICE + "E(AB)": "49/4",
    DICE + "P((A, B) = (1, 2))": "1/36", DICE + "Corr(A, A + B)": "sqrt(2)/2", DICE + "sum(k P(A = k), k = 1..6)": "7/2",
    DICE + "P(A = 6 ∪ B = 6)": "11/36", DICE + "pmf(A + B, 7)": "1/6", DICE + "mode(A + B) + 1": "8",
    DICE + "H(A, B) - H(A)": "log(6)", DICE + "P(A > 1 | A < 4, B < 4)": "2/3", DICE + "E(mean(A, B))": "7/2",
    BOXES + "P(B = blue | F = apple)": "9/11", BOXES + 'P(F != "apple")': "9/20", BOXES + "P(F in {apple, orange})": "1",
    BOXES + "pmf(B, red)": "2/5", BOXES + "P(red = B)": "2/5",
    "r = 2; d = 3; S ~ {red: 1/4, on: 1/4, max: 1/4, 'dark blue': 1/4}; P(S in {red, on, max} or S = 'dark blue')": "1",
    "C ~ {H: p, T: 1 - p}; P(C = H)": "p", "C ~ {H: 1/2, T: 1/2}; S ~ iid(4) C; P(count(S, H) = 2)": "3/8",
    RAIN + "P(R | S)": "54/61", RAIN + "P(R = 1 | S = 1)": "54/61", RAIN + "P(not R and S)": "7/200",
    "A, B ~ iid Bern(1/2); C | A = 0, B = 0 ~ Bern(0); C | A = 1 or B = 1 ~ Bern(0.8); P(C)": "3/5",
    "B ~ Bern(1/2); X | B = 0 ~ U(0, 1); X | B = 1 ~ Exp(1/2); E(X)": "5/4",
    PAIR + "Cov(X, Y)": "1/8", PAIR + "I(X; Y, base = 2)": "3/2 - 3*log(3)/(4*log(2))", PAIR + "H(X | Y = 0)": "0",
    "X ~ N(1, 4); Std(X)": "2", "X ~ Normal(1, sd = 4); Var(X)": "16", "X ~ normal(mu, var = v); Var(X)": "v",
    "X ~ Normal(0, 1); E(X^4)": "3", r"X \sim \mathcal{N}(\mu, \sigma^2); E(X^2)": "mu**2 + sigma**2",
    "X ~ Normal(0, precision = 4); Var(X)": "1/4", "X ~ Exp(2); E(X)": "1/2", "X ~ Exp(mean = 2); E(X)": "2",
    "X ~ Exp(λ); E(X) lambda": "1", "X ~ Gamma(2, rate = 4); E(X)": "1/2", "X ~ Γ(shape = 2, scale = 4); E(X)": "8",
    "X ~ Geometric(1/4); E(X)": "4", "X ~ Geom(1/4, start = 0); E(X)": "3", "X ~ Bin(n, p); Var(X)": "n*p*(1 - p)",
    "N ~ Pois(3); X ~ Bin(N, 1/3); E(X)": "1", "N ~ Po(3); X ~ N(N, 1); Var(X)": "4", "X ~ NB(3, 1/4); E(X)": "9",
    "X ~ Hypergeometric(52, 4, 5); E(X)": "5/13", "X ~ Hypergeometric(n = 5, N = 52, m = 4); E(X)": "5/13",
    "X ~ BetaBinomial(10, 2, 3); E(X)": "4", "X ~ Triangular(0, 3, 2); E(X)": "5/3", "X ~ LogNormal(0, 1); E(X)": "exp(1/2)",
    "X ~ InverseGamma(3, 4); E(X)": "2", "X ~ χ²(5); Var(X)": "10", "X ~ F(4, 6); E(X)": "3/2", "X ~ t(5); Var(X)": "5/3",
    "X ~ Cauchy(2, 1); median(X)": "2", "X ~ Laplace(0, 2); Var(X)": "8", "X ~ Logistic(3, 1); E(X)": "3",
    "X ~ Pareto(1, 3); E(X)": "3/2", "X ~ Weibull(shape = 1, scale = 2); E(X)": "2", "X ~ Rayleigh(1); E(X^2)": "2",
    "X ~ Gumbel(loc = 0, scale = 1); E(X)": "EulerGamma", "D ~ Die; E(D)": "7/2", "X ~ U[0, 2]; E(X)": "1",
    "X ~ DiscreteUniform(1, n); E(X)": "(n + 1)/2", "X ~ DiscreteUniform([1, 2, 6]); E(X)": "3", "X ~ U{1, ..., 9}; E(X)": "5",
    "X ~ {1, 2, 6}; E(X)": "3", "X ~ {-1: 50%, 3: 50%}; E(X)": "1", "X ~ {\n  0: 1/4,  # none\n  4: 3/4\n}\nE(X)": "3",
    "X ~ Mixture(0.25: N(0, 1), 0.75: N(4, 1)); E(X)": "3", U + "M ~ Mixture([(1/2, X), (1/2, 2)]); E(M)": "5/4",
    "X, Y ~ MVN([0, 0], [[1, 0.5], [0.5, 1]]); E(Y | X = 2)": "1", "(X, Y) ~ N([0, 1], [[1, 0], [0, 2]]); Var(X + Y)": "3",
    "A, B, C ~ Multinomial(6, [1/2, 1/3, 1/6]); Cov(A, B)": "-1", "A, B, C ~ Dirichlet(1, 2, 3); E(B)": "1/3",
    "A, B ~ Draws({red: 5, blue: 3}); P(B = red | A = red)": "4/7", "A, B ~ Draws(1..4); E(A B)": "35/6",
    "X ~ Empirical([1, 2, 2, 7]); Var(X)": "11/2", "d = [(1, 2), (3, 6)]; X, Y ~ Empirical(d); Cov(X, Y)": "2",
    "X1, ..., X4 ~ iid Exp(1); E(min(X1, X_2, X₃, X4))": "1/4", "S ~ iid(8) Die(6); E(count(S, 6))": "4/3",
    "S ~ iid(2) Die(6); E(distinct(S)) + P(S_1 = S_2)": "2", "S ~ iid(n) N(0, v); E(var(S))": "v",
    "S ~ iid(3) U(0, 1); E(range(S)) + E(median(S))": "1", "N ~ Pois(2); S ~ iid(N) Exp(1); E(sum(S))": "2",
    "R ~ Gamma(2, rate = 1); S | R ~ iid(2) Pois(R); E(R | S = (1, 3))": "2", "S ~ iid(12) U(0, 1); Var(clt(sum(S)))": "1",
    "W ~ density c w^2 for 0 < w < 2 find c; c": "3/8", "W ~ density cw for 0 < w < 2 find c; E(W)": "4/3",
    "X ~ density x + c on (0, 1) find c; c": "1/2", "X ~ density x/2 for 0 < x < b find b; b": "2",
    "X ~ density k e^(-|x|) find k; Var(X)": "2", "T ~ pdf 2x, 0 < x < 1; E(T)": "2/3",
    "X ~ density x for 0 < x < 1; 2 - x for 1 < x < 2\nVar(X)": "1/6", "K ~ pmf c k for k = 1, ..., 4 find c; E(K)": "3",
    "K ~ pmf c/3^k for k >= 1 find c; c": "2", "U, V ~ density 8uv for 0 < u < v < 1; Cov(U, V)": "4/225",
    "X, Y ~ density c(x + y) for 0 < x, y < 1 find c; E(X Y)": "1/3", "theta ~ density 2 theta for 0 < theta < 1; E(θ)": "2/3",
    "assume 0 < a < b; X ~ U(0, b); P(X < a)": "a/b", "X ~ N(0, 1); Y ~ N(1, 1); KL(X || Y)": "1/2",
    "X ~ Exp(1); Y ~ Exp(2); cross_entropy(X, Y)": "2 - log(2)", "X ~ Pois(2); pgf(X)": "exp(2*z - 2)",
    "X ~ N(0, 1); mgf(X)": "exp(t**2/2)", "X ~ N(0, 1); cf(X, s)": "exp(-s**2/2)", "X ~ N(0, 1); X ~ N(5, 1); E(X)": "5",
    "Y ~ N(0, 1); pdf(Y)": "exp(-y**2/2)/sqrt(2*pi)", "Y ~ N(0, 1); pdf(Y, t)": "exp(-t**2/2)/sqrt(2*pi)",
    "theta ~ N(0, 1); pdf(theta)": "exp(-theta**2/2)/sqrt(2*pi)", "Y ~ N(y, 1); pdf(Y)": "exp(-(z - y)**2/2)/sqrt(2*pi)",
    "X, Y ~ iid N(0, 1); pdf(X, Y)": "exp(-(x**2 + y**2)/2)/(2*pi)", "Größe ~ U(0, 2); total_cost = 3 Größe; E(total_cost)": "3",
}  # fmt: skip

# Where the first error is, and what it says.
FAULTS = {
    "X ~ Normal(0, 4)": ("1, column 15", "sd = 4 or var = 4"),
    "X ~ Gamma(2, 3)": ("1, column 14", "rate = 3 or scale = 3"),
    "X ~ Unifrom(0, 1)": ("1, column 5", "Did you mean Uniform?"),
    "X ~ Binomial(10)": ("1, column 5", "needs its p"),
    "X ~ Bernoulli(0,3)": ("1, column 17", "point in decimals"),
    "X ~ Exp(speed = 2)": ("1, column 9", "no parameter called speed"),
    "X ~ Bernoulli(2)": ("1, column 1", "between 0 and 1"),
    "X ~ {a: 0,4, b: 0,6}": ("1, column 11", "point in decimals"),
    "X ~ 2x for 0 < x < 1": ("1, column 5", "density or pmf"),
    "X = Uniform(0, 1)": ("1, column 5", "~ in place of ="),
    "X = Beta(2, 3)": ("1, column 5", "~ in place of ="),
    "X ~ U(0, 1)\n\n  P(X > 1/2": ("3, column 4", "never closed"),
    "X ~ U(0, 1)\nE(X +)": ("2, column 6", "not expected"),
    U + "Vra(X)": ("1, column 14", "Did you mean Var?"),
    U + "E(x)": ("1, column 16", "Did you mean X?"),
    U + "P(X)": ("1, column 16", "not an event"),
    U + "P(X < 0,5)": ("1, column 22", "not an event"),
    U + "P(X > 0 | X < 1 | X > 2)": ("1, column 30", '"given"'),
    U + "P(X > 1/2) = 0.5": ("1, column 25", "write check"),
    U + "E(1/2X)": ("1, column 18", "can be read as"),
    U + "X^2": ("1, column 14", "is random"),
    U + "check E(X)": ("1, column 20", "needs a colon"),
    U + "q1: E(X); Q1: Var(X)": ("1, column 28", "already used"),
    U + "assume X > 0": ("1, column 21", "for parameters"),
    U + "E(9^9^9^9 X)": ("1, column 18", "limit"),
    "Rain ~ Bern(0.3); P(Rian = 1)": ("1, column 21", "Did you mean Rain?"),
    "Homework 3": ("1, column 1", "comment with #"),
    BOXES + "P(B = bleu)": ("1, column 117", "Did you mean blue?"),
    "B ~ Die(3); X | B = 1 ~ U(0, 1); X | B = 2 ~ U(0, 2); E(X)": ("1, column 55", "leave out a case"),
    "B ~ Die(2); X | B >= 1 ~ U(0, 1); X | B = 2 ~ U(0, 2); E(X)": ("1, column 56", "the same case"),
    "K ~ Bin(9, p)\np ~ Beta(1, 1)\nE(K)": ("3, column 3", "Move line 2 above line 1"),
    "S ~ iid(3) Die(6); E(S)": ("1, column 22", "is a sample"),
    "X ~ density c/x for 0 < x < 1 find c": ("1, column 1", "no value of c"),
    "X ~ Cauchy(0, 1); E(X)": ("1, column 19", "does not exist"),
}


def entries(text):
    return run(text, Settings()).entries


@pytest.mark.parametrize("text", VALUES)
def test_value(text):
    found = entries(text)
    assert [entry.error for entry in found if entry.error] == []
    value = found[-1].value
    point = {
        symbol.name: sympy.Rational(index + 2, 7) for index, symbol in enumerate(sorted(value.free_symbols, key=str))
    }
    expected = sympy.sympify(VALUES[text]).subs(point)
    assert abs(sympy.N(value.subs({symbol: point[symbol.name] for symbol in value.free_symbols}) - expected)) < 1e-12


@pytest.mark.parametrize("text", FAULTS)
def test_fault(text):
    error = next(entry.error for entry in entries(text) if entry.error)
    place, cause = FAULTS[text]
    assert error.startswith(f"line {place}: ") and cause in error, error


def test_results_that_are_not_numbers():
    text = BOXES + "posterior(B | F = apple); independent(B, F); X ~ Pois(m); mle(X, [1, 2, 6]); Cov([X, 2X])"
    chances, independent, _, estimates, matrix = (entry.value for entry in entries(text)[3:])
    assert {label.name: chance * 11 for label, chance in chances.items()} == {"red": 2, "blue": 9}
    assert independent is False
    ((m, estimate),) = estimates.items()
    assert (m.name, estimate, matrix) == ("m", 3, sympy.Matrix([[m, 2 * m], [2 * m, 4 * m]]))


def test_a_seeded_sample_repeats():
    first, second = (entry.value.tolist() for entry in entries("D ~ Die(6)" + "; sample(D, 50, seed = 1)" * 2)[1:])
    assert first == second and set(first) == {1, 2, 3, 4, 5, 6}


def test_a_failure_spoils_only_what_depends_on_it():
    _, _, spoiled, sound = entries("X ~ Normal(0, 4)\nY ~ Die(6)\nE(X + Y)\nE(Y)")
    assert "error on line 1" in spoiled.error
    assert sound.value == sympy.Rational(7, 2)


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        (U + "check E(X^2) - E(X)^2: 0.083", "rounded"),
        (U + "q: Var(X); check q: 1/3", "incorrect (second-moment-for-variance)"),
        (U + "Y ~ U(0, 1); check pdf(X + Y): z for 0<z<1; 2 - z for 1<z<2", "correct"),
        (U + "Y = -ln X; check pdf(Y): e^-y # with a comment", "correct"),
        (U + r"check cdf(X): x,\; 0 < x < 1", "correct"),
        (U + "check E(X): ", "unreadable"),
        (BOXES + "check posterior(B | F = apple): {blue: 9/11, red: 2/11}", "correct"),
        (BOXES + "check P(B = blue | F = apple): 3/4", "incorrect (reversed-conditional)"),
        ("X ~ Geom(p); check pmf(X): p(1-p)^(x-1), x = 1, 2, ...", "correct"),
        ("X ~ Geom(p); check pmf(X): P(X = k) = p(1-p)^(k-1)", "correct"),
        ("X ~ Cauchy(0, 1); check E(X): undefined", "correct"),
    ],
)
def test_check(text, heading):
    assert entries(text)[-1].verdict.heading == heading


def test_parameters_are_listed_but_arguments_are_not():
    report = run("X ~ Exp(λ); Y = a X; assume a > 0; pdf(Y, t); W ~ density c w for 0 < w < 1 find c", Settings())
    assert [symbol.name for symbol in report.parameters] == ["a", "lambda"]


@st.composite
def damaged_worksheets(draw):
    text = draw(st.sampled_from(sorted(VALUES)))
    start = draw(st.integers(0, len(text)))
    patch = draw(
        st.sampled_from(["", " ", "\n", *"()[]{}|,;:~=<-^_0X", " for ", " iid ", "check ", "[1, 2]", "(X, Y)"])
    )
    return text[:start] + patch + text[start + draw(st.integers(0, 3)) :]


@seed(3)
@settings(max_examples=250, deadline=None, database=None)
@given(damaged_worksheets())
def test_a_damaged_worksheet_gives_results_or_errors(text):
    report = run(text, Settings(timeout=1))
    assert all(
        entry.error.startswith("line ") and "a bug" not in entry.error for entry in report.entries if entry.error
    )
    for name in ("text", "json", "latex"):
        assert FORMATS[name](report, "title")
