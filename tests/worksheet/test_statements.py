"""Each way to write a model or a query gives the known value, and each fault its place and cause."""

import pytest
import sympy
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from symprob.worksheet.asking import Settings
from symprob.worksheet.formats import FORMATS
from symprob.worksheet.runner import run

from .worksheets import BOXES, FAULTS, VALUES, U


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


def test_definitions_cannot_grow_without_bound():
    errors = [entry.error for entry in entries("Y = a\n" + "Y = Y (1 + Y)\n" * 60) if entry.error]
    assert "100,000 parts" in errors[0]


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
@settings(max_examples=150, deadline=None, database=None)
@given(damaged_worksheets())
def test_a_damaged_worksheet_gives_results_or_errors(text):
    report = run(text, Settings(timeout=1))
    assert all(
        entry.error.startswith("line ") and "a bug" not in entry.error for entry in report.entries if entry.error
    )
    for name in ("text", "json", "latex"):
        assert FORMATS[name](report, "title")
