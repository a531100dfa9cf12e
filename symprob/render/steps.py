"""What a derivation is made of: steps of prose, formulas, chains of equations and tables."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import mpmath
import sympy
from sympy import S

from symprob.calculus.open_forms import has_open_form
from symprob.render.shown import Shown

DIGITS = 4


class Chain(NamedTuple):
    """sides[0] signs[0] sides[1] ..., displayed. It is true wherever the condition holds."""

    sides: tuple[Any, ...]
    signs: tuple[str, ...]
    where: Any = S.true


class Grid(NamedTuple):
    """A table of formulas. Its first row and its first column are headings."""

    rows: tuple[tuple[Any, ...], ...]


class Step(NamedTuple):
    """Each part is prose, a `Chain`, a `Grid`, or a formula in the line. `case` is a condition on the parameters."""

    parts: tuple[Any, ...]
    case: Any = S.true

    @property
    def chains(self) -> list[Chain]:
        return [part for part in self.parts if isinstance(part, Chain)]


def equal(*sides: Any, where: Any = S.true) -> Chain:
    """These are all equal. A side that is None is left out."""
    kept = tuple(side for side in sides if side is not None)
    return Chain(kept, ("=",) * (len(kept) - 1), where)


def decimal(number: sympy.Number) -> Shown:
    near = mpmath.mpf(number._as_mpf_val(53))
    digits = mpmath.nstr(near, DIGITS, strip_zeros=False, min_fixed=-5, max_fixed=DIGITS)
    return Shown("decimal", (digits.replace("e+", "e").rstrip("."),))


def with_decimal(chain: Chain, value: Any) -> Chain:
    """The chain with the value's first digits after it, if it is a real number that is not whole."""
    if not isinstance(value, sympy.Expr) or value.is_Matrix or not value.is_number or value.is_Integer:
        return chain
    if has_open_form(value) or not (near := value.evalf(DIGITS + 8)).is_Float or near._prec < 20:
        return chain
    shown = decimal(near)
    (digits,) = shown.args
    if value.is_Rational and "e" not in digits and sympy.Rational(digits) == value:
        return Chain((*chain.sides, Shown("decimal", (digits.rstrip("0"),))), (*chain.signs, "="), chain.where)
    return Chain((*chain.sides, shown), (*chain.signs, "≈"), chain.where)


def in_words(items: Iterable[Any], last: str = " and ") -> list[Any]:
    """Formulas with commas between them, as parts of a sentence."""
    found = list(items)
    if len(found) > 6:
        return [found[0], ", ", found[1], ", ..., ", found[-1]]
    return [
        part for i, item in enumerate(found) for part in ("" if not i else ", " if i < len(found) - 1 else last, item)
    ]
