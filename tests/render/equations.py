"""Checking each chain of a derivation at a point where it is said to hold."""

from collections import Counter

import sympy
from mpmath import mp

from symprob.model.events import is_event
from symprob.render import text
from symprob.render.shown import conjoined

from .evaluation import Evaluator, NoNumber, point_where, symbols_in

TOLERANCES = {"=": 2e-5, "≈": 6e-4}


def _numbers(chain, evaluate, at):
    found = []
    for i, side in enumerate(chain.sides):
        try:
            found.append((i, evaluate(side, at)))
        except (NoNumber, ZeroDivisionError, OverflowError):
            continue
    return found


def _agree(a, b, tolerance):
    if mp.isinf(a) or mp.isinf(b):
        return a == b
    return abs(a - b) <= tolerance * max(abs(a), abs(b)) + 1e-11


def check_equations(derivation, known=(), options=None, ask_engine=False):
    """Raises if a chain is false. Counts the links that were compared, and those that could not be."""
    evaluate, counts = Evaluator(ask_engine, options or {}), Counter()
    for step in derivation.steps:
        for chain in step.chains:
            if "∝" in chain.signs or len(chain.sides) < 2:
                continue
            evaluate.ask_engine = ask_engine and not step.case.has(sympy.Eq)  # a density has no one value at an edge
            condition = conjoined([derivation.assumptions, step.case, chain.where])
            symbols = symbols_in(chain.sides) | {symbol for point in known for symbol in point}
            with mp.workdps(30):
                at = point_where(condition, symbols, known)
                numbers = [] if at is None else _numbers(chain, evaluate, at)
            if numbers and not is_event(chain.sides[-1]) and mp.isinf(numbers[-1][1]):
                numbers = [pair for pair in numbers if mp.isinf(pair[1])]  # quadrature cannot confirm divergence
            for (i, a), (j, b) in zip(numbers, numbers[1:]):
                true = a == b if chain.signs[0] == "iff" else _agree(a, b, TOLERANCES[chain.signs[j - 1]])
                point = {symbol: mp.nstr(value, 5) for symbol, value in at.items()}
                assert true, f"{text(chain.sides[i])} is {a} but {text(chain.sides[j])} is {b} at {point}"
            counts["compared"] += max(len(numbers) - 1, 0)
            counts["not compared"] += len(chain.sides) - max(len(numbers), 1)
    return counts
