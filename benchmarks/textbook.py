"""The corpus, beside sympy.stats."""

import os
import statistics
from importlib import import_module
from typing import Any

import sympy

from benchmarks.cases import Case, Names, measure_case, symprob_names, warmed
from benchmarks.measuring import isolated
from benchmarks.report import Table, duration, factor
from tests import corpus_cases

OUR_LIMIT_SECONDS = 10
PEER_LIMIT_SECONDS = float(os.environ.get("PEER_LIMIT_SECONDS", "10"))
PEER_DIGITS = 10
RUNS = 2
LISTED = 10

Times = dict[str, float]


def _require_right_for_peer(case: Case, result: Any, names: Names) -> None:
    """More lenient than the tests: any form will do, and a density need not be 0 off its support."""
    is_density = case["query"].startswith(("pdf", "pmf"))
    answers = corpus_cases.scalars(eval(case["expect"], names))
    for got, want in zip(corpus_cases.scalars(result), answers, strict=True):
        if isinstance(want, bool | str):
            assert got == want
            continue
        for point in corpus_cases.points(case, names):
            expected = corpus_cases.number(want, point, PEER_DIGITS)
            if is_density and expected == 0:
                continue
            value = corpus_cases.number(got, point, PEER_DIGITS)
            assert value == expected or abs(value - expected) <= (abs(expected) or 1) / 10**PEER_DIGITS
        # An integral that is merely written down is not a solution.
        is_open = sympy.sympify(got).has(*corpus_cases.OPEN_FORMS, sympy.meijerg)
        assert not is_open or not case.get("closed", not sympy.sympify(want).has(*corpus_cases.OPEN_FORMS))


def _solved_times(cases: list[Case], names: Names, judge: Any, limit: float) -> Times:
    times = {}
    for case in cases:
        first = measure_case(case, names, judge, runs=1, limit=limit)
        if not first.failure:
            again = measure_case(case, names, lambda *_: None, runs=RUNS - 1, limit=limit)
            times[case["id"]] = first.seconds if again.failure else min(first.seconds, again.seconds)
    return times


def _our_times(cases: list[Case]) -> Times:
    return _solved_times(cases, symprob_names(), corpus_cases.assert_matches, OUR_LIMIT_SECONDS)


def _peer_times(cases: list[Case]) -> Times:
    names = warmed(import_module("benchmarks.sympy_stats").names(corpus_cases.base_names()))
    return _solved_times(cases, names, _require_right_for_peer, PEER_LIMIT_SECONDS)


def _summary(total: int, ours: Times, theirs: Times, speedups: dict[str, float]) -> Table:
    median, mean = statistics.median(ours.values()), statistics.geometric_mean(speedups.values())
    slower = sum(speedup < 1 for speedup in speedups.values())
    share = sum(seconds <= 10 * median for seconds in ours.values()) / total
    medians = (duration(statistics.median(times[name] for name in speedups)) for times in (ours, theirs))
    table = Table("figure", "measured", "required", "holds")
    table.add("problems that symprob solves", f"{len(ours)} of {total}", "", "")
    table.add(f"of those, sympy.stats solves in {PEER_LIMIT_SECONDS:g} s", str(len(speedups)), "", "")
    table.add("median time on those, symprob and sympy.stats", " and ".join(medians), "", "")
    table.add("speed-up, geometric mean", factor(mean), "5x", mean >= 5)
    table.add("problems on which symprob is slower", str(slower), "0", slower == 0)
    table.add("median time, whole corpus", duration(median), "", "")
    table.add("problems solved within 10 times the median", f"{share:.1%}", "95%", share >= 0.95)
    return table


def run() -> list[Table]:
    cases = corpus_cases.answerable()
    ours = isolated(lambda: _our_times(cases))
    theirs = isolated(lambda: _peer_times([case for case in cases if case["id"] in ours]))
    speedups = {name: theirs[name] / ours[name] for name in theirs}
    worst = Table("least speed-up", "symprob", "sympy.stats", "speed-up")
    for name in sorted(speedups, key=speedups.get)[:LISTED]:
        worst.add(name, duration(ours[name]), duration(theirs[name]), factor(speedups[name]))
    slowest, median = Table("slowest problem", "symprob", "against the median"), statistics.median(ours.values())
    for name in sorted(ours, key=ours.get, reverse=True)[:LISTED]:
        slowest.add(name, duration(ours[name]), factor(ours[name] / median))
    return [_summary(len(cases), ours, theirs, speedups), worst, slowest]
