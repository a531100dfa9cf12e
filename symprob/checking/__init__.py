"""Marks typed answers: equivalence, rounding and named slips."""

from symprob.checking.problem import Problem, check
from symprob.checking.question import Question
from symprob.checking.verdict import Verdict

__all__ = ["Problem", "Question", "Verdict", "check"]
