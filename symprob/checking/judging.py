"""Weighs one reading of an answer against the right values, and words the result."""

from dataclasses import dataclass, replace
from typing import Any

import sympy
from flint import acb, arb, fmpq
from sympy import Expr

from symprob.calculus.ball_functions import is_infinite, is_undefined, sign
from symprob.calculus.numeric import precision
from symprob.checking.answers import Chain, Member
from symprob.checking.comparison import BITS, Comparison, Sample
from symprob.checking.laws import NamedLaw
from symprob.checking.proof import is_proved
from symprob.checking.rounding import FEWEST_DIGITS, is_rounding
from symprob.checking.target import Target
from symprob.checking.verdict import Status
from symprob.render import text

_LONGEST_QUOTE = 160
_DIGITS = 6


@dataclass(frozen=True)
class Outcome:
    """`member` decided it. `agreed` is a right member of the same chain, which `member` contradicts."""

    status: Status
    member: Member
    target: Target
    difference: Sample | None = None
    agreed: Member | None = None


def weigh(member: Member, target: Target, fewest_digits: int = FEWEST_DIGITS) -> Outcome:
    difference = Comparison(member.expr, target).difference()
    if difference is None:
        return Outcome("correct", member, target)
    is_rounded = member.loose is not None and is_rounding(member.loose(), target, fewest_digits)
    return Outcome("rounded" if is_rounded else "incorrect", member, target, difference)


def weigh_chain(chain: Chain, target: Target) -> Outcome:
    """The exact member decides, and the others must agree with it."""
    deciding, *others = sorted(chain, key=lambda member: (member.decimal is not None, member.loose is not None))
    target = target if deciding.right is None else replace(target, expr=deciding.right)
    outcome = weigh(deciding, target)
    for member in others if outcome.status != "incorrect" else ():
        other = weigh(member, target, fewest_digits=1)
        if other.status == "incorrect":
            return Outcome("incorrect", member, target, other.difference, deciding)
    return outcome


def weigh_all(chains: list[Chain], targets: list[Target]) -> Outcome:
    """The worst outcome among the values."""
    outcomes = [weigh_chain(chain, target) for chain, target in zip(chains, targets)]
    return min(outcomes, key=lambda outcome: ("incorrect", "rounded", "correct").index(outcome.status))


def quoted(value: Any) -> str:
    """The value on one line, shortened if it is long."""
    return shortened(" ".join(text(value).split()))


def shortened(shown: str) -> str:
    return shown if len(shown) <= _LONGEST_QUOTE else f"{shown[: _LONGEST_QUOTE - 20]} … {shown[-16:]}"


def spelled_law(law: NamedLaw) -> str:
    return f"{law.family}({', '.join(f'{name} = {quoted(value)}' for name, value in law.parameters.items())})"


def as_read(member: Member) -> str:
    return member.decimal or (spelled_law(member.law) if member.law else quoted(member.expr))


def decimal_text(value: acb | None, digits: int) -> str:
    if value is None:
        return "no value"
    if not value.is_finite():
        return "no value" if is_undefined(value) else "∞" if sign(value) > 0 else "-∞"
    real, imaginary = (significant(part, digits) for part in (value.real, value.imag))
    return real if imaginary == "0" else f"{real} + {imaginary}i".replace("+ -", "- ")


def significant(value: arb, digits: int) -> str:
    if value.contains(0):
        return "0"
    mantissa, e, exponent = value.mid().str(digits, radius=False, more=True).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def _told_apart(sample: Sample) -> tuple[str, str]:
    """Both values, with as many digits as it takes to show that they differ."""
    for digits in (_DIGITS, 10, 15, 25, 50):
        given, right = decimal_text(sample.given, digits), decimal_text(sample.right, digits)
        if given != right:
            break
    return given, right


def _place(coordinates: dict[Any, fmpq | arb]) -> str:
    with precision(BITS):
        return ", ".join(f"{text(symbol)} = {significant(arb(x), 12)}" for symbol, x in coordinates.items())


def _with_decimal(expr: Expr, decimal: str) -> str:
    exact = quoted(expr)
    if exact == decimal or not expr.is_finite and expr.is_Number:
        return exact
    if len(exact) > _LONGEST_QUOTE // 2:
        return f"about {decimal}"
    is_whole_decimal = expr.is_Rational and sympy.Rational(decimal) == expr
    return f"{exact} {'=' if is_whole_decimal else '≈'} {decimal}"


def _agreement(answer: Expr, right: Expr) -> str:
    if not is_proved(answer, right):
        return "which agrees numerically with the right answer"
    if answer == right or not answer.is_Piecewise:
        return "which is proved equal to the right answer" + " wherever that applies" * (
            answer != right and right.is_Piecewise
        )
    return "whose formula is proved equal to the right one, and whose range agrees with it"


def explain_several(outcome: Outcome, whole: str, right: Any) -> str:
    """For an answer with several values, of which `outcome` is the worst."""
    if outcome.status == "correct":
        return f"Read as {whole}, and each value agrees with the right one."
    if outcome.status == "rounded":
        return f"Read as {whole}, which is right to the digits shown. The exact answer is {quoted(right)}."
    return f"Read as {whole}. {explain(outcome, 'One value is')}"


def explain(outcome: Outcome, lead: str = "Read as") -> str:
    """How the answer was read and how it compares. The caller adds any advice on a slip."""
    member, right, sample = outcome.member, outcome.target.expr, outcome.difference
    shown = as_read(member)
    if sample is None:
        return f"Read as {shown}, {_agreement(member.expr, right)}."
    given, true = _told_apart(sample)
    if outcome.status == "rounded":
        exact = quoted(right) if sample.point.coordinates else _with_decimal(right, decimal_text(sample.right, _DIGITS))
        return f"Read as {shown}, which is right to the digits shown. The exact answer is {exact}."
    if sample.point.coordinates:
        gives = "gives no value" if sample.given is None else f"gives {given}"
        comparison = f"At {_place(sample.point.coordinates)} it {gives}, but the right value is {true}."
        reading = f"{lead} {shown}. {comparison}"
    else:
        is_bare = member.decimal or sample.given is None or is_infinite(sample.given)
        reading = f"{lead} {shown if is_bare else _with_decimal(member.expr, given)}"
        reading += f", but the right value is {_with_decimal(right, true)}."
    if given == true and sample.given is not None:
        gap = sample.given - sample.right if sample.exact_gap is None else sample.exact_gap
        reading += "" if gap.contains(0) else f" They differ by {significant(abs(gap), 2)}."
    if outcome.agreed:
        return f"{quoted(outcome.agreed.expr)} is right, but what it is said to equal is not. {reading}"
    return reading
