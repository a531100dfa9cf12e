"""The quick seeded run, and proof that the checks catch wrong answers."""

import math
from fractions import Fraction
from random import Random

import pytest
import sympy
from hypothesis import HealthCheck, Phase, given, seed, settings

from . import checks
from .answers import Answer
from .evaluation import ARGUMENT_SYMBOL as y
from .oracle import expected_of
from .problem import Pin, Problem
from .strategies import STRUCTURES, problems, random_problem

UNIFORM = ("X = Uniform('X', 0, 1)",)
DICE = ("X = Die('X', 6)", "Y = Die('Y', 6)")
RATES = ("X = Exponential('X', 1)", "Y = Exponential('Y', 2)")
COIN = ("X = Beta('X', 2, 3)", "Y = Binomial('Y', 4, X)")
URN = ("X, Y, Z = Draws('X Y Z', [1, 2, 3, 4])",)
PAIRS = ("X, Y = Draws('X Y', [0, 1, 2])", "Z = iid(X + Y, 2)")
WHICH_DIE = ("X = Die('X', 2)", "Y = Die('Y', 2*X)")
NORMALS = ("X = Normal('X', 0, 1)", "Y = Normal('Y', X, 1)")


@seed(1)
@settings(
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.generate, Phase.shrink],
)
@given(problems())
def test_generated_problems_show_no_fault(problem):
    fault = checks.examine(problem).fault
    assert fault is None, str(fault)


@pytest.mark.parametrize("shape", STRUCTURES)
def test_each_structure_that_has_shortcuts_shows_no_fault(shape):
    for index in range(5):
        fault = checks.examine(random_problem(Random(f"1:{index}"), shape)).fault
        assert fault is None, str(fault)


@pytest.mark.parametrize(
    ("problem", "value"),
    [
        (Problem(DICE, "P", ("Eq(X + Y, 7)",)), Fraction(1, 6)),
        (Problem(RATES, "P", ("X < Y",)), Fraction(1, 3)),
        (Problem(COIN, "E", ("X",), given="Eq(Y, 3)"), Fraction(5, 9)),
        (Problem((*UNIFORM, "Y = iid(X, 3)"), "Var", ("Y.max()",)), Fraction(3, 80)),
        (Problem(RATES, "E", ("X",), pins=(Pin("Eq(Y/X, 1)", "Y", ("X",), "1/X"),)), Fraction(2, 3)),
        (Problem(URN, "E", ("Max(X, Y, Z)",)), Fraction(15, 4)),
        (Problem(PAIRS, "E", ("Z.count(Z[0])",)), Fraction(4, 3)),
        (Problem((*WHICH_DIE, "Z = iid(Y, 2)"), "E", ("X",), given="Z.eq([2, 1])"), Fraction(6, 5)),
        (Problem((*NORMALS, "Z = iid(Y, 2)"), "E", ("X",), pins=(Pin("Z.eq([1, 2])", "Z", ("1", "2")),)), 1),
        (Problem(UNIFORM, "kurtosis", ("X",)), Fraction(9, 5)),
        (Problem(RATES, "kl", ("X", "Y")), 1 - math.log(2)),
        (Problem(URN, "mutual_information", ("X", "Y"), held=("Z",)), math.log(3 / 2)),
    ],
)
def test_oracle_closely_brackets_textbook_values(problem, value):
    estimate = expected_of(problem, {}).values[None]
    assert estimate.admits(float(value))
    assert not estimate.admits(1.1 * float(value))


@pytest.mark.parametrize(
    ("problem", "result", "check"),
    [
        (Problem(DICE, "E", ("X*Y",)), sympy.Rational(12251, 1000), "oracle"),
        (Problem(DICE, "E", ("X*Y",)), sympy.Float(12.25), "exactness"),
        (Problem(DICE, "E", ("X",), given="X > 6"), sympy.Integer(0), "existence"),
        (Problem(UNIFORM, "cdf", ("X",)), y, "oracle"),
        (Problem(UNIFORM, "pdf", ("X**2",)), 1 / (2 * sympy.sqrt(y)), "pdf is real"),
        (Problem(UNIFORM, "pdf", ("X",)), sympy.Piecewise((2 * y, (y > 0) & (y < 1)), (0, True)), "pdf's mass"),
        (Problem(UNIFORM, "pdf", ("Min(X, S(1)/2)",)), sympy.Integer(1), "existence"),
        (Problem(("X = Exponential('X', S(1)/2)",), "mgf", ("X + 3",)), sympy.exp(3 * y) / (1 - 2 * y), "oracle"),
        (Problem(DICE, "independent", ("X", "Y"), held=("X + Y",)), sympy.Integer(1), "oracle"),
        (Problem(DICE, "independent", ("X", "Eq(X + Y, 7)")), sympy.Integer(0), "oracle"),
        (Problem(NORMALS, "mutual_information", ("X", "Y")), sympy.Integer(0), "oracle"),
        (Problem(DICE, "kl", ("X + Y", "X")), sympy.log(2), "oracle"),
        (Problem(DICE, "mode", ("X*Y",)), sympy.FiniteSet(6), "oracle"),
        (Problem(DICE, "Corr", ("X", "Y"), given="X > 5"), sympy.Integer(0), "existence"),
        (Problem(RATES, "cf", ("X",)), 1 / (1 + sympy.I * y), "oracle"),
        (Problem(UNIFORM, "sample", ("X", "S(1)/4")), sympy.Rational(2, 5), "oracle"),
    ],
)
def test_a_planted_wrong_answer_is_caught(monkeypatch, problem, result, check):
    monkeypatch.setattr(checks, "ask", lambda *_: Answer("solved", result))
    assert checks.examine(problem).fault.check.startswith(check)
