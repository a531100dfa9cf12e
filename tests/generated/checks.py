"""Judges the engine on one problem: against the oracle, and against the laws of probability."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy

from .answers import Answer, Attempt, ask
from .evaluation import NotANumber, masses_between, number_at
from .oracle import depends_on_rounding, expected_of
from .outcomes import Estimate, Expected
from .problem import NUMERIC_QUERIES, Problem, Setting

FAULTS = ("wrong", "crashed", "overrun")
# Two forms of one answer agree to this share; open forms are evaluated to fewer digits.
AGREEMENT = 1e-5

Point = Fraction | None
Numbers = dict[Point, complex]


@dataclass(frozen=True)
class Fault:
    kind: str
    check: str
    reproduction: str
    expected: str
    got: str

    def __str__(self) -> str:
        return f"{self.reproduction}  # {self.kind} ({self.check}): expected {self.expected}, got {self.got}"


@dataclass
class Report:
    """How the problem as first put was answered, whether the oracle could judge that, and the first fault found."""

    answer: Answer
    reproduction: str
    judged: bool = False
    fault: Fault | None = None

    @property
    def status(self) -> str:
        return self.fault.kind if self.fault else self.answer.status


def examine(problem: Problem) -> Report:
    first = Attempt(problem, problem.call, symbolic=bool(problem.settings[0]) and problem.query not in NUMERIC_QUERIES)
    report = Report(ask(first, problem.settings[0]), first.reproduction(problem.settings[0]))
    report.fault = next(_faults(first, report), None)
    return report


def _faults(first: Attempt, report: Report) -> Iterator[Fault]:
    problem = first.problem
    yield from _failure(first, problem.settings[0], report.answer)
    if report.answer.status == "refused":
        return
    for setting in problem.settings:
        expected = expected_of(problem, setting)
        numbers: Numbers = {}
        yield from _against_oracle(first, setting, report.answer, expected, numbers)
        report.judged |= bool(expected.undefined or expected.surely_defined and numbers or problem.divergence)
        for law, attempt in _other_attempts(first, report.answer, setting, numbers):
            answer = ask(attempt, setting)
            yield from _failure(attempt, setting, answer)
            others: Numbers = {}
            # A part of a restatement may be undefined, as E(X, given=Y) is, where the whole query is not.
            if attempt.call == first.call or expected.surely_defined:
                yield from _against_oracle(attempt, setting, answer, expected, others)
            for point in numbers.keys() & others.keys():
                if not _agree(numbers[point], others[point]):
                    reproduction = attempt.reproduction(setting, point)
                    yield Fault("wrong", law, reproduction, _shown(numbers[point]), _shown(others[point]))


def _other_attempts(
    first: Attempt, answer: Answer, setting: Setting, numbers: Numbers
) -> Iterator[tuple[str, Attempt]]:
    problem = first.problem
    if first.symbolic and setting is problem.settings[-1] and (numbers or answer.status != "open form"):
        yield "solve then substitute", Attempt(problem, problem.call, symbolic=False)
    if setting is problem.settings[0] and numbers:
        if problem.restatement:
            yield f"same as {problem.call}", Attempt(problem, problem.restatement, symbolic=False)
        if problem.numeric_argument is not None:
            point = list(numbers)[round(problem.numeric_argument * (len(numbers) - 1))]
            yield "same as at a symbolic argument", Attempt(problem, problem.call, symbolic=False, argument=point)
        if problem.compare_with_plain_elimination:
            yield "same with shortcuts", Attempt(problem, problem.call, symbolic=False, plain=True)


def _failure(attempt: Attempt, setting: Setting, answer: Answer) -> Iterator[Fault]:
    if answer.status in FAULTS:
        yield Fault(answer.status, "query", attempt.reproduction(setting), "an answer or a refusal", answer.message)


def _against_oracle(
    attempt: Attempt, setting: Setting, answer: Answer, expected: Expected, numbers: Numbers
) -> Iterator[Fault]:
    """Also fills `numbers` with the result's values."""

    def wrong(check: str, wanted: object, got: object, point: Point = None) -> Fault:
        return Fault("wrong", check, attempt.reproduction(setting, point), str(wanted), str(got)[:160])

    if attempt.argument is not None:
        expected = Expected({attempt.argument: expected.values[attempt.argument]})
    if answer.status == "undefined" and expected.surely_defined and not _may_be_undefined(attempt, setting):
        yield wrong("existence", next(filter(None, expected.values.values()), "a density"), answer.message)
    if answer.result is None:
        return
    if answer.result.has(sympy.Float):
        yield wrong("exactness", "no Float", answer.result)
    if expected.undefined and not attempt.symbolic:
        yield wrong("existence", f"UndefinedError: {expected.undefined}", answer.result)
    for point, estimate in expected.values.items():
        try:
            number = number_at(answer.result, setting, point)
        except NotANumber as error:
            yield wrong("evaluation", estimate or "a number", error, point)
            return
        if number is None:
            return
        numbers[point] = number
        slack = AGREEMENT * abs(number) if answer.status == "open form" and np.isfinite(number) else 0
        excused = attempt.problem.may_diverge_unseen and not np.isfinite(number) and point != 0
        missed = estimate and not excused and not estimate.admits(number, slack)
        if missed and not depends_on_rounding(attempt.problem, setting, point, estimate):
            yield wrong("oracle", estimate, _shown(number), point)
    for check, wanted, got, point in _broken_laws(attempt.problem.query, answer, setting, expected, numbers):
        yield wrong(check, wanted, got, point)


def _may_be_undefined(attempt: Attempt, setting: Setting) -> bool:
    if attempt.problem.query == "kl" and attempt.call != attempt.problem.call:
        return True  # mixed laws have a divergence, but no entropy
    # A symbolic query may be undefined for most values of its symbols, though not at an edge value.
    return attempt.problem.may_diverge_unseen or attempt.symbolic and setting is not attempt.problem.settings[0]


def _broken_laws(query: str, answer: Answer, setting: Setting, expected: Expected, numbers: Numbers) -> Iterator[tuple]:
    if query == "cdf":
        points = sorted(numbers)
        for earlier, later in zip(points, points[1:]):
            if numbers[later].real < numbers[earlier].real - AGREEMENT:
                yield "cdf is monotone", f"at least {_shown(numbers[earlier])}", _shown(numbers[later]), later
    if query != "pdf" or not expected.masses:
        return
    for point, number in numbers.items():
        if not (abs(number.imag) <= AGREEMENT and -AGREEMENT <= number.real < np.inf):
            yield "pdf is real and non-negative", "a density", _shown(number), point
    if answer.status == "open form":
        yield from _open_density_mass(answer.result, setting, expected)
        return
    masses = masses_between(answer.result, setting, expected.cuts)
    for low, high, wanted, got in zip(expected.cuts, expected.cuts[1:], expected.masses, masses):
        if got and not wanted.admits(got.value, got.error):
            yield f"pdf's mass on ({low:.4g}, {high:.4g})", wanted, got, None
    if all(masses):
        total = Estimate(sum(mass.value for mass in masses), sum(mass.error for mass in masses))
        if not total.admits(1):
            yield "pdf integrates to 1", 1, total, None


def _open_density_mass(density: sympy.Expr, setting: Setting, expected: Expected) -> Iterator[tuple]:
    """An open form is too slow to integrate, so bracket its mass on the narrowest interval by three heights."""
    low, high, wanted = expected.cuts[2], expected.cuts[3], expected.masses[2]
    points = [Fraction(low + (high - low) * share).limit_denominator(10**6) for share in (0.02, 0.5, 0.98)]
    try:
        heights = [number_at(density, setting, point) for point in points]
    except NotANumber:
        return
    if None not in heights:
        areas = np.real(heights) * (high - low)
        if np.ptp(areas) < 0.2 * wanted.value and not wanted.admits(areas.mean(), np.ptp(areas) + 0.1 * wanted.value):
            yield "pdf's height", f"about {wanted.value / (high - low):.3g}", _shown(heights[1]), points[1]


def _agree(first: complex, second: complex) -> bool:
    return bool(np.isclose(first, second, rtol=AGREEMENT, atol=AGREEMENT / 100, equal_nan=True))


def _shown(number: complex) -> str:
    return f"{number.real:.8g}" if abs(number.imag) < 1e-12 or np.isnan(number.real) else f"{number:.8g}"
