"""Bits and nats: the unit that an answer names, and the question asked in that unit."""

import re
from dataclasses import replace

from sympy import Expr, S

from symprob.checking.question import Question
from symprob.model.numbers import exact
from symprob.notation.errors import NotationError
from symprob.notation.parser import spelled
from symprob.notation.spelling import SEAM

UNIT = rf"(?<=[\d\s)}}{SEAM}])(bit|nat)s?(?=[\s{SEAM}]*(?:[=≈]|\.?[\s{SEAM}]*$))"
_BASES = {"bit": S(2), "nat": S.Exp1}
# How many arguments come before the base.
_OPERANDS = {"entropy": 1, "mutual_information": 2, "kl": 2, "cross_entropy": 2}


def unit_of(answer: str) -> str | None:
    units = {word.lower() for word in re.findall(UNIT, spelled(answer).plain, re.IGNORECASE)}
    if len(units) > 1:
        raise NotationError("give the answer in bits or in nats, not in both.")
    return units.pop() if units else None


def has_doubtful_logarithm(answer: str) -> bool:
    """As in `log 6 bits`, where the base may be 2, or `ln 6 = 2.585 bits`, where the unit may be the last value's."""
    return re.search(rf"log(?![\s{SEAM}]*_|\d)|ln.*[=≈]", spelled(answer).plain) is not None


def has_other_unit(question: Question, unit: str) -> bool:
    return question.name in _OPERANDS and _base(question) != _BASES[unit]


def _base(question: Question) -> Expr:
    base = (*question.args[_OPERANDS[question.name] :], question.options.get("base"))[0]
    return S.Exp1 if base is None else exact(base)


def in_unit(question: Question, unit: str) -> Question:
    options = question.options | {"base": _BASES[unit]}
    return replace(question, args=question.args[: _OPERANDS[question.name]], options=options)
