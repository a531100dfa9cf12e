"""Every corpus problem has a derivation that is true, ends in the query's result, and fits the page."""

import os
import re
from collections import Counter

import pytest
import sympy
from corpus_cases import assert_matches, load, points
from typesetting import needs_pdflatex, typeset

from symprob import Law, latex
from symprob.render.shown import Phi, with_phi

from .corpus_derivations import CASES, derivations_of, worked
from .equations import check_equations

pytestmark = pytest.mark.xdist_group("derivations")
# Asking the engine for each P(...), E[...] and f(x) in the steps is slow, so by default only some problems do it.
ASKING = set(list(CASES)[:: 1 if os.environ.get("SYMPROB_ALL_LABELS") else 8])
# The number begins the integers by which the engine codes labels.
INTERNALS = re.compile(r"\bNone\b|Dummy|epsilon|982451653|Piecewise|ITE\(|[\s(]_[a-zA-Z]")


def assert_ends_in_result(derivation):
    result, last = derivation.result, derivation.steps[-1]
    if isinstance(result, bool):
        assert ("not independent" in last.parts[0]) != result
    elif isinstance(result, dict):
        assert [chain.sides[-1] for chain in last.chains] == list(result.values())
    elif isinstance(result, Law):
        ending = latex(last.chains[0].sides[0]) if result.family else last.parts[0]
        assert ending.endswith(latex(result).partition(r"\sim")[2] if result.family else "not of a standard family.")
    else:
        shown = [side for side in last.chains[-1].sides if isinstance(side, sympy.Basic | sympy.MatrixBase)][-1]
        assert shown == (with_phi(result, True) if shown != with_phi(result) and shown.has(Phi) else with_phi(result))


@pytest.mark.parametrize("name", CASES)
def test_the_steps_are_true_and_end_in_the_known_answer(name):
    result, names, calls = worked(name)
    assert_matches(CASES[name], result, names)
    for call in calls:
        assert_ends_in_result(call.derivation)
        check_equations(call.derivation, points(CASES[name], names), call.kwargs, ask_engine=name in ASKING)
        assert len(call.derivation.steps) <= 60
        assert not INTERNALS.search(str(call.derivation))


def test_the_check_compares_most_equations_and_notices_a_false_one():
    counts = Counter()
    for name in list(CASES)[3::40]:
        _, names, calls = worked(name)
        counts += check_equations(calls[0].derivation, points(CASES[name], names), calls[0].kwargs, ask_engine=True)
    assert counts["compared"] > 5 * counts["not compared"]

    derivation = derivations_of(CASES["core-exp-minus-square-mean"])[2][0].derivation
    *prose, chain = derivation.steps[-1].parts
    integral = chain.sides[2]
    wrong = integral._replace(args=(*integral.args[:-1], sympy.Integer(2)))
    derivation.steps[-1] = derivation.steps[-1]._replace(
        parts=(*prose, chain._replace(sides=(*chain.sides[:2], wrong, *chain.sides[3:])))
    )
    with pytest.raises(AssertionError):
        check_equations(derivation)


@needs_pdflatex
def test_all_compile_and_nearly_all_fit_the_page(tmp_path):
    fragments = {f"{name}-{i}": call.derivation.latex() for name in CASES for i, call in enumerate(worked(name)[2])}
    failed, too_wide = typeset(fragments, tmp_path)
    assert not failed
    assert len(too_wide) <= 0.03 * len(fragments), too_wide


@pytest.mark.parametrize("case", load("large"), ids=lambda case: case["id"])
def test_a_large_problem_is_summarised(case):
    for call in derivations_of(case)[2]:
        assert len(call.derivation.steps) <= 30
        assert len(call.derivation.latex()) < 20_000
