"""Grades a class's answers against the labelled queries of a key."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symprob.checking import Problem
from symprob.errors import SymprobError
from symprob.worksheet.class_list import Submission
from symprob.worksheet.entries import Report

_STARTS_A_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"[-+]?[\d.,]+%?")


class AnswerKeyError(SymprobError):
    """The key cannot be used for grading."""


class Grade(NamedTuple):
    student: str
    question: str
    answer: str
    status: str
    mistake: str = ""
    message: str = ""


def questions_of(key: Report) -> dict[str, Problem]:
    """Each labelled query, solved. A key with an error is refused, since it might mark right answers wrong."""
    if errors := [entry.error for entry in key.entries if entry.error and not entry.problem]:
        raise AnswerKeyError("\n".join(errors))
    questions = {
        entry.statement.label: entry.problem for entry in key.entries if entry.statement.label and entry.problem
    }
    if not questions:
        raise AnswerKeyError("the key has no labelled query. Label each question, as in q1: E(X).")
    return questions


def grade(questions: dict[str, Problem], submissions: Iterable[Submission]) -> Iterator[Grade]:
    for submission in submissions:
        for label, problem in questions.items():
            row = submission.student, label, submission.answers[label]
            if submission.problem:
                yield Grade(*row, "unreadable", "", submission.problem)
            elif not submission.answers[label]:
                yield Grade(*row, "blank")
            else:
                verdict = problem.check(submission.answers[label])
                yield Grade(*row, verdict.status, verdict.mistake or "", verdict.message)


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _STARTS_A_FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def as_csv(grades: Iterable[Grade]) -> str:
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow(Grade._fields)
    writer.writerows(map(_as_text, row) for row in grades)
    return table.getvalue()
