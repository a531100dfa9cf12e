"""Typed answers get the verdicts and the slips that they are labelled with."""

import time
import tomllib
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
import sympy
from corpus_cases import scope
from sympy import Rational, exp

from symprob import (
    Beta,
    Binomial,
    Die,
    E,
    Exponential,
    Geometric,
    ModelError,
    Normal,
    P,
    UndefinedError,
    Uniform,
    cdf,
    entropy,
    law,
    mle,
    mode,
    pdf,
)
from symprob.checking import check

from .further_answers import PROBLEMS

CORPUS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text(encoding="utf-8"))["case"]
STATUSES = ("correct", "rounded", "incorrect", "unreadable", "undecided")
FURTHER = [
    {"id": f"{query} {answer[:40]}", "setup": setup, "query": query, "answer": answer}
    | ({"verdict": label} if label in STATUSES else {"verdict": "incorrect", "mistake": label})
    for setup, query, answers in PROBLEMS
    for label, texts in answers.items()
    for answer in texts
]
x, y = sympy.symbols("x y", real=True)


@cache
def names_after(setup):
    return scope({"setup": setup})


def verdict_of(setup, query, answer):
    name, arguments = query.split("(", 1)
    return eval(f"check(answer, {name}, {arguments}", names_after(setup) | {"answer": answer, "check": check})


@pytest.mark.parametrize("case", CORPUS + FURTHER, ids=lambda case: case["id"])
def test_labelled_answer(case):
    verdict = verdict_of(case["setup"], case["query"], case["answer"])
    assert (verdict.status, verdict.mistake) == (case["verdict"], case.get("mistake", verdict.mistake)), verdict
    assert bool(verdict) == (case["verdict"] in ("correct", "rounded"))


@pytest.mark.parametrize("answer", ["1/7", "0.31", "2/3"])
def test_no_slip_is_named_for_an_answer_that_none_explains(answer):
    X, Y = Die("X"), Die("Y")
    verdict = check(answer, P, (X > 4) & (X + Y > 9), given=Y > 2)
    assert (verdict.status, verdict.mistake) == ("incorrect", None)


def test_the_counterexample_is_true():
    verdict = check("3y^2", pdf, Beta("X", 2, 1), y)
    words = verdict.message.replace(",", "").rstrip(".").split()
    at, given, right = (float(words[words.index(word) + 1]) for word in ("=", "gives", "is"))
    assert (given, right) == pytest.approx((3 * at**2, 2 * at), rel=1e-5)
    assert verdict.read_as == 3 * y**2


def test_the_message_says_how_equality_was_shown():
    X = Normal("X", 0, 1)
    assert "proved" in check("(x+1)(x-1) + 2", E, (X + x) ** 2).message
    assert "numerically" in check("x^2 + sin(x)^2 + cos(x)^2", E, (X + x) ** 2).message


def test_an_ambiguous_answer_shows_both_readings():
    message = check("1/2x", E, Uniform("X", 0, 1) * x).message
    assert "x/2" in message and "1/(2x)" in message.replace("*", "")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Rational(1, 6), "correct"), (Fraction(1, 6), "correct"), (1 / 6, "correct"), (1 - 5 / 6, "correct"),
        (0.167, "rounded"), (Decimal("0.1667"), "rounded"), (sympy.Float("0.17"), "rounded"), (0.2, "incorrect"),
        (1, "incorrect"), (float("nan"), "incorrect"), (float("inf"), "incorrect"), (None, "unreadable"),
        (["1/6"], "unreadable"), (x, "unreadable"),
    ],
)  # fmt: skip
def test_numbers_as_answers(answer, status):
    assert check(answer, P, Die("D") > 5).status == status


def test_sympy_objects_as_answers():
    X, plain_x = Exponential("X", Rational(1, 3)), sympy.Symbol("x")
    assert check(exp(-plain_x / 3) / 3, pdf, X, x).status == "correct"
    assert check(0.333 * exp(-0.333 * x), pdf, X, x=x).status == "rounded"
    assert check(law(Exponential("T", scale=3)), pdf, X, x).status == "correct"
    assert check(1 - exp(-x / 3), pdf, X, x).mistake == "cdf-for-pdf"


@pytest.mark.parametrize(
    "answer",
    [r"\sqrt{|\int_0^1\int_0^1\int_0^1\int_0^1 \sin(a b c u) \,da\,db\,dc\,du|}", r"\ln \sum_{k=1}^\infty 1/k"],
)
def test_a_slow_answer_is_undecided_in_time(answer):
    start = time.process_time()
    assert check(answer, E, Die("D"), timeout=0.3).status == "undecided"
    assert time.process_time() - start < 2


def test_a_badly_put_question_is_an_error():
    with pytest.raises(UndefinedError):
        check("1/6", pdf, Die("D"), x)
    with pytest.raises(ModelError, match="query itself"):
        check("7/2", E(Die("D")))


def test_the_checker_reads_a_logarithm_to_a_base():
    power = 2 ** Geometric("K", 0.5)
    assert check("1 - 2^(-floor(ln(y)/ln(2))) for y >= 2", cdf, power, y).status == "correct"
    assert check("1 - 2^(-floor(ln(y))) for y >= 2", cdf, power, y).status == "incorrect"


def test_an_estimate_from_a_symbolic_count():
    p = sympy.Symbol("p")
    assert check("x/10", mle, Binomial("X", 10, p), [x], [p]).status == "correct"
    assert check({y: x / 10}, mle, Binomial("X", 10, p), [x], [p]).status == "unreadable"


def test_a_set_is_not_an_interval():
    assert check(sympy.Interval(0, 2), mode, Uniform("X", 0, 2)).status == "correct"
    assert check({0, 2}, mode, Uniform("X", 0, 2)).status == "incorrect"
    assert check(sympy.Interval(0, 1), mode, Beta("X", 0.5, 0.5)).status == "incorrect"


def test_a_unit_is_converted_from_a_base_given_by_position():
    assert check("1.79 nats", entropy, Die("D"), 2).status == "rounded"
    assert check("2.58 bits", entropy, Die("D"), base=10).status == "rounded"
