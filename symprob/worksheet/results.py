"""How one result is shown: in text, in LaTeX, as sympy's `str` and as a decimal."""

from functools import partial
from typing import Any

import sympy
from flint import fmpq

from symprob.calculus.open_forms import real_constant
from symprob.calculus.workspace import calculate
from symprob.checking.judging import significant
from symprob.checking.targets import as_function
from symprob.errors import LimitError
from symprob.queries import Law
from symprob.render import escape_latex, latex, text
from symprob.render.shown import family_member

_DIGITS = 6
_SECONDS_FOR_A_DECIMAL = 10


class Chances(dict[sympy.Symbol, sympy.Expr]):
    """The law of a variable whose values are labels."""


def decimal(value: Any, digits: int = _DIGITS) -> str | None:
    """The value to that many significant digits, if it is one finite real number."""
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        return None
    try:
        ball = calculate(lambda: real_constant(value), _SECONDS_FOR_A_DECIMAL)
    except LimitError:
        return None
    return None if ball is None else significant(ball, digits)


def approximation(value: Any) -> tuple[str, str] | None:
    """The sign (= or ≈) and the decimal that follow an exact value, unless they would only repeat it."""
    digits = decimal(value)
    if digits is None or value.is_Integer and abs(value) < 10**15:
        return None
    return "=" if value.is_Rational and "e" not in digits and sympy.Rational(digits) == value else "≈", digits


def as_text(value: Any) -> str:
    if isinstance(value, Chances):
        return f"{{{', '.join(f'{label}: {text(chance)}' for label, chance in value.items())}}}"
    return _shown(value, text, str, "{} = {}", ", ")


def as_latex(value: Any) -> str:
    if isinstance(value, Chances):
        rows = r",\ ".join(rf"\text{{{escape_latex(label.name)}}}\colon {latex(p)}" for label, p in value.items())
        return rf"\left\{{{rows}\right\}}"
    return _shown(value, partial(latex, declare=False), lambda word: rf"\text{{{word}}}", r"\hat{{{}}} = {}", r",\ ")


def _shown(value: Any, show: Any, word: Any, pair: str, comma: str) -> str:
    if isinstance(value, bool):
        return word(value)
    if isinstance(value, Law):
        if value.record:
            return show(family_member(value.record, dict(zip(value.record.parameters, value.parameters))))
        question = as_function(value)
        return word(f"the law with {question.name} ") + show(question.solve())
    if isinstance(value, dict):
        return comma.join(pair.format(show(name), show(estimate)) for name, estimate in value.items())
    if hasattr(value, "dtype"):
        return comma.join(word(draw) if isinstance(draw, str) else f"{draw:.6g}" for draw in value.tolist())
    return show(value)


def as_exact(value: Any) -> str:
    """sympy's `str`, which by itself refuses an integer of more than 4,300 digits."""
    if hasattr(value, "dtype"):
        return str(value.tolist())
    if isinstance(value, Law):
        return str(value) if value.family else as_exact(as_function(value).solve())
    return _LongIntegers().doprint(value)


class _LongIntegers(sympy.StrPrinter):
    def _print_Rational(self, number: sympy.Rational) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational
