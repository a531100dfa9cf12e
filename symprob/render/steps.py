"""What a derivation is made of: steps of prose, formulas, chains of equations and tables."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy
from mpmath.libmp import to_str
from sympy import S

from symprob.calculus.open_forms import as_float, has_open_form, real_constant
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
    digits = to_str(sympy.Float(number, 15)._mpf_, DIGITS, strip_zeros=False, min_fixed=-5, max_fixed=DIGITS)
    return Shown("decimal", (digits.replace("e+", "e").rstrip("."),))


def with_decimal(chain: Chain, value: Any) -> Chain:
    """The chain with the value's first digits after it, if it is a real number that is not whole."""
    if not isinstance(value, sympy.Expr) or value.is_Matrix or not value.is_number or value.is_Integer:
        return chain
    if has_open_form(value) or (near := real_constant(value)) is None:
        return chain
    shown = decimal(value if value.is_Rational else as_float(near, 53))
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
