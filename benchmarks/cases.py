"""Measures a problem in the corpus's format: its setup and its query together."""

import gc
from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.cache import clear_cache

from benchmarks.measuring import Measurement, measure
from tests import corpus_cases

Case = dict[str, Any]
Names = dict[str, Any]

MEMORY_LIMIT_MEGABYTES = 500


def warmed(names: Names) -> Names:
    """Two small queries set off sympy's lazy imports, which are no part of a problem's time."""
    eval("Var(Exponential('W', 7)), P(Die('W', 5) < 3)", dict(names))
    clear_cache()
    gc.collect()
    return names


def symprob_names() -> Names:
    return warmed(corpus_cases.base_names())


def large_cases() -> dict[str, Case]:
    return {case["id"].removeprefix("large-"): case for case in corpus_cases.load("large")}


def measure_case(case: Case, names: Names, judge: Callable[[Case, Any, Names], Any], **options: Any) -> Measurement:
    """`judge` raises if the result is wrong; what it returns is the measurement's value."""
    setup, query = compile(case["setup"], "setup", "exec"), compile(case["query"], "query", "eval")

    def solve() -> Any:
        exec(setup, names)
        return eval(query, names)

    return measure(solve, summarize=lambda result: judge(case, result, names), **options)


def exact_value(_case: Case, result: Any, _names: Names) -> sympy.Expr:
    if result.has(sympy.Float) or not result.is_number:
        raise ValueError("the result is not an exact number")
    return result


def known_value(case: Case, result: Any, names: Names) -> sympy.Expr:
    corpus_cases.assert_matches(case, result, names)
    return result
