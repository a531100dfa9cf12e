"""Finds the slip that explains an incorrect answer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr

from symprob.calculus.ball_functions import is_undefined
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import has_open_form
from symprob.checking.answers import Member
from symprob.checking.comparison import BITS, Comparison, equal, value_at
from symprob.checking.judging import weigh
from symprob.checking.laws import NamedLaw
from symprob.checking.question import Question
from symprob.checking.rounding import is_rounding
from symprob.checking.slips import SLIPS, Redo, Slip
from symprob.checking.target import Kind, Target
from symprob.errors import SymprobError

_SAME_RATIO = 1e-9
_SECONDS_FOR_A_SLIP = 1


@dataclass(frozen=True)
class Diagnosis:
    """`mistake` is None for advice that is not one of the named slips."""

    mistake: str | None
    advice: str


_WRONG_SUPPORT = Diagnosis("wrong-support", "The formula is right, but the range on which it holds is not.")


class Tutor:
    """Knows one problem's wrong results. Each is worked out when first needed, and kept for the next student."""

    def __init__(
        self, question: Question, target: Target, subject: Callable[[], str], plain: Callable[[Expr], Expr]
    ) -> None:
        self.target, self.subject, self.plain = target, subject, plain
        seconds = min(question.options.get("timeout") or _SECONDS_FOR_A_SLIP, _SECONDS_FOR_A_SLIP)
        self.question = replace(question, options=question.options | {"timeout": seconds})
        self._results: dict[tuple[Slip, int], Any] = {}

    def diagnose(self, member: Member, of_law: Callable[[NamedLaw], Expr] | None) -> Diagnosis | None:
        # This needs no second solution, so it goes first; but a cdf's ranges may be wrong through another slip.
        if self.target.kind in (Kind.DENSITY, Kind.MASS) and _has_only_wrong_range(
            Comparison(member.expr, self.target)
        ):
            return _WRONG_SUPPORT
        for slip in SLIPS:
            if slip.name == "rate-for-scale" and of_law and self._is_swapped_law(member, of_law):
                return Diagnosis(slip.name, slip.advice)
            if slip.applies_to is None or self.question.name in slip.applies_to:
                for wrong in self._wrong_results(slip):
                    if has_open_form(wrong) and not has_open_form(self.target.expr, member.expr):
                        continue
                    with suppress(SymprobError):
                        if weigh(member, self._as_target(slip, wrong)).status != "incorrect":
                            return Diagnosis(slip.name, slip.advice.format(subject=self.subject()))
        return self._from_values(member)

    def _wrong_results(self, slip: Slip) -> Iterator[Expr]:
        for index, redo in enumerate(slip.redo(self.question, self.target.expr)):
            if (slip, index) not in self._results:
                self._results[slip, index] = _attempt(redo)
            wrong = self._results[slip, index]
            if isinstance(wrong, Expr) and wrong != self.target.expr:
                yield self.plain(wrong)

    def _as_target(self, slip: Slip, wrong: Expr) -> Target:
        return replace(
            self.target, expr=wrong, kind=slip.kind if slip.kind and self.target.arguments else self.target.kind
        )

    def _is_swapped_law(self, member: Member, of_law: Callable[[NamedLaw], Expr]) -> bool:
        swapped = member.law and member.law.with_rate_for_scale()
        return bool(swapped and _attempt(lambda: weigh(Member(of_law(swapped)), self.target).status == "correct"))

    def _from_values(self, member: Member) -> Diagnosis | None:
        """The slips that need no second solution, since they keep the right formula."""
        if self.target.kind is Kind.VALUE:
            if member.loose and member.decimal and is_rounding(member.loose(), self.target, fewest_digits=1):
                return Diagnosis(None, "One significant digit is too few to count as rounding.")
            return None
        comparison = Comparison(member.expr, self.target)
        if self.target.kind is Kind.CUMULATIVE:
            return _WRONG_SUPPORT if _has_only_wrong_range(comparison) else None
        if _is_proportional(comparison):
            total = "sums" if self.target.kind is Kind.MASS else "integrates"
            return Diagnosis(
                "unnormalised", f"That has the right shape, but not the constant with which it {total} to 1."
            )
        return None


def _attempt(redo: Redo) -> Any:
    try:
        return redo()
    except SymprobError:
        return None


def _formulas(expr: Expr) -> list[Expr]:
    """The formulas of the answer without their ranges."""
    if isinstance(expr, sympy.Piecewise):
        return [formula for value, _ in expr.args for formula in _formulas(value)]
    return [expr.replace(lambda part: part.is_Piecewise, lambda part: part.args[0].expr)]


def _has_only_wrong_range(comparison: Comparison) -> bool:
    """Whether one of the answer's formulas is right at each point of the support, though not always in force there."""
    if not comparison.answer.has(sympy.Piecewise) or not comparison.has_range:
        return False
    formulas = _formulas(comparison.answer)
    inside = [s for s in comparison.samples() if not s.point.is_edge and comparison.in_support(s)]
    with precision(BITS):
        for sample in inside:
            values = [value_at(formula, sample.point.values({})) for formula in formulas]
            if not any(value is not None and equal(value, sample.right) for value in values):
                return False
    return bool(inside)


def _is_proportional(comparison: Comparison) -> bool:
    """Whether the ratio to the right answer is positive and, for each value of the parameters, constant."""
    ratios: dict[Any, Any] = {}
    repeats = 0
    with precision(BITS):
        for sample in comparison.samples():
            if not comparison.in_support(sample):
                if comparison.has_range and not comparison.agrees(sample):
                    return False
                continue
            if sample.given is None or is_undefined(sample.given) or not (sample.given / sample.right).real > 0:
                return False
            coordinates = sample.point.coordinates.items()
            parameters = tuple(str(x) for symbol, x in coordinates if symbol not in comparison.target.arguments)
            repeats += parameters in ratios
            ratio = sample.given / sample.right
            if not equal(ratio, ratios.setdefault(parameters, ratio), _SAME_RATIO):
                return False
    return repeats > 0
