"""Puts a problem to the engine, and sorts what comes back."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import sympy

import symprob
from symprob.engine import measure

from . import information, oracle
from .problem import ARGUMENT, FUNCTION_QUERIES, IMPORTS, Problem, Setting

TIMEOUT = 2
GRACE = 1
QUERIES = {*oracle.ANSWERS, *information.ANSWERS, "law", "posterior"} - {"support"}
INTERNAL_FAILURE = "cannot finish this query"

_PUBLIC_NAMES: dict = {}
exec(IMPORTS, _PUBLIC_NAMES)


class OutOfTime(BaseException):
    """Not an Exception, so that no handler in sympy or the engine swallows it."""


class Overrun(BaseException):
    """One query ran well past its timeout."""


@contextmanager
def processor_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime after this much processor time, which a busy machine does not use up. Limits may be nested."""

    def interrupt(*_: object) -> None:
        raise OutOfTime

    previous = signal.signal(signal.SIGPROF, interrupt)
    outer = signal.setitimer(signal.ITIMER_PROF, seconds, 0.2)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)
        signal.signal(signal.SIGPROF, previous)


@dataclass(frozen=True)
class Attempt:
    """One way to put a problem: its source, and whether symbols stay free and shortcuts stay on."""

    problem: Problem
    call: str
    symbolic: bool
    plain: bool = False
    # A number to put for the function's argument before solving.
    argument: Fraction | None = None

    def statements(self, setting: Setting) -> list[str]:
        lines = self.problem.statements(setting, self.symbolic)
        return lines if self.argument is None else [*lines, f"{ARGUMENT} = S('{self.argument}')"]

    def reproduction(self, setting: Setting, point: object = None) -> str:
        lines = [IMPORTS, *self.statements(setting)]
        if self.plain:
            lines.append(
                "from symprob.engine.measure import plain_elimination; m_ = plain_elimination(); m_.__enter__()"
            )
        values = dict(setting) if self.symbolic else {}
        if point is not None and self.argument is None and self.problem.query in FUNCTION_QUERIES:
            values[ARGUMENT] = f"S('{point}')"
        pairs = ", ".join(f"{name}: {value}" for name, value in values.items())
        return "; ".join([*lines, f"print(({self.call}).subs({{{pairs}}}))" if pairs else f"print({self.call})"])


@dataclass(frozen=True)
class Answer:
    """The status is solved, open form, undefined, refused, crashed or overrun."""

    status: str
    result: sympy.Expr | None = None
    message: str = ""


def _timed(query, *arguments, **options):
    # The allowance is in processor time, so that other work on the machine cannot cause an overrun.
    try:
        with processor_limit(TIMEOUT + GRACE):
            return query(*arguments, timeout=TIMEOUT, **options)
    except OutOfTime:
        raise Overrun from None


def ask(attempt: Attempt, setting: Setting) -> Answer:
    names = _PUBLIC_NAMES | {name: partial(_timed, getattr(symprob, name)) for name in QUERIES}
    started = time.process_time()
    try:
        exec("\n".join(attempt.statements(setting)), names)
        with measure.plain_elimination() if attempt.plain else nullcontext(), processor_limit(TIMEOUT + GRACE):
            result = eval(attempt.call, names)
    except OutOfTime:  # sympy evaluates an open form to do arithmetic on it
        return Answer("refused", message="OutOfTime: the work on the results took too long")
    except Overrun:
        return Answer("overrun", message=f"stopped after {time.process_time() - started:.1f} s")
    except symprob.UndefinedError as error:
        return Answer("undefined", message=described(error))
    except symprob.SymprobError as error:
        if str(error).startswith(INTERNAL_FAILURE):
            return Answer("crashed", message=described(error.__cause__ or error))
        return Answer("refused", message=described(error))
    except Exception as error:
        return Answer("crashed", message=described(error))
    if not isinstance(result, sympy.Expr | sympy.Set):
        return Answer("crashed", message=f"the result is a {type(result).__name__}")
    return Answer("open form" if result.has(sympy.Integral, sympy.Sum) else "solved", result)


def described(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())[:200]
