"""symprob reads back what it prints: each corpus result is correct in each form, and a changed one is not."""

import ast

import pytest
import sympy
from corpus_cases import answerable, scope

from symprob import Law, queries
from symprob.checking import Problem, Question
from symprob.checking.diagnosis import Tutor
from symprob.render import latex, text
from symprob.worksheet.results import as_exact


def solved(case):
    """The case's result, and the question to check it against."""
    names, asked = scope(case), []

    def recording(query):
        def ask(*args, **options):
            result = query(*args, **options)
            asked.append((Question.of(query, args, options), result))
            return result

        return ask

    recorders = {name: recording(names[name]) for name in queries.__all__ if name not in ("Law", "clt", "derive")}
    result = eval(case["query"], names | recorders)
    call = ast.parse(case["query"], mode="eval").body
    is_single = isinstance(call, ast.Call) and getattr(call.func, "id", None) in recorders
    if isinstance(result, tuple):
        return [Problem(value, [question]) for question, value in asked]
    return [Problem(result, [question for question, _ in asked], is_single)]


def perturbed(result):
    if isinstance(result, sympy.Piecewise):
        rows = [(value * sympy.Rational(1000001, 1000000), condition) for value, condition in result.args]
        return sympy.Piecewise(*rows, evaluate=False)
    if result.is_infinite:
        return sympy.S.One
    return result * sympy.Rational(1000001, 1000000) if result != 0 else sympy.Rational(1, 10**6)


@pytest.mark.parametrize("case", answerable(), ids=lambda case: case["id"])
def test_round_trip(case, monkeypatch):
    # The search for a slip comes after the verdict, and would take most of this test's time.
    monkeypatch.setattr(Tutor, "diagnose", lambda *_: None)
    for problem in solved(case):
        result = problem.result
        if isinstance(result, Law) and result.family:
            assert problem.check(text(result)).status == problem.check(latex(result)).status == "correct"
        elif isinstance(result, sympy.Expr) and not result.is_Matrix:
            for printed in (text(result), latex(result, declare=False), as_exact(result)):
                verdict = problem.check(printed)
                assert verdict.status == "correct", (printed, verdict)
            verdict = problem.check(text(perturbed(result)))
            assert verdict.status == "incorrect", (text(perturbed(result)), verdict)
