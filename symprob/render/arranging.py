"""The order in which a textbook writes the parts of a sum, a product or a conjunction."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from sympy import S

from symprob.model.variable import RandomVariable
from symprob.render.shown import conjoined

_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_ARGUMENT_LETTERS = "tuvwxyz"


class Quotient(NamedTuple):
    negative: bool
    above: list[sympy.Expr]
    below: list[sympy.Expr]


def is_negated(term: sympy.Expr) -> bool:
    first = term.args[0] if term.is_Mul else term
    return first.p < 0 if first.is_Rational else first.is_Number and bool(first.is_extended_negative)


def _degree(term: sympy.Expr) -> float:
    if term.is_Atom:
        return float(term.is_Symbol)
    if term.is_Pow and term.exp.is_Rational:
        return _degree(term.base) * abs(term.exp.p) / term.exp.q if term.exp.p.bit_length() < 99 else 99
    degrees = [_degree(arg) for arg in term.args]
    return sum(degrees) if term.is_Mul else max(degrees, default=0) if term.is_Add else min(max(degrees, default=0), 1)


def _name(symbol: sympy.Symbol) -> tuple[str, int, str]:
    stem = symbol.name.rstrip("0123456789")
    return stem, len(symbol.name), symbol.name


def _first_name(term: Any) -> tuple[Any, ...]:
    if not isinstance(term, sympy.Basic):
        return ("~",)
    if term.is_Atom:
        return _name(term) if term.is_Symbol else ("~",)
    return min(map(_first_name, term.args), default=("~",))


def ordered_terms(expr: sympy.Add) -> list[sympy.Expr]:
    """By falling degree, but never starting with a minus sign if that can be helped."""
    terms = sorted(expr.args, key=lambda term: (-_degree(term), term.is_Rational, _first_name(term)))
    if is_negated(terms[0]):
        if not is_negated(terms[-1]):
            return terms[::-1]
        if len(terms) < 4 and (positive := [term for term in terms if not is_negated(term)]):
            return [positive[0], *(term for term in terms if term is not positive[0])]
    return terms


def oriented(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """The base of an even power as x - μ rather than μ - x."""
    if base.is_Add and exponent.is_Integer and exponent.p % 2 == 0 and not any(term.is_Number for term in base.args):
        late = [term for term in base.args if _first_name(term)[0] in tuple(_ARGUMENT_LETTERS)]
        if late and len(late) < len(base.args) and all(map(is_negated, late)):
            return -base
    return base


def explicit_rows(rows: Sequence[Any]) -> list[Any]:
    """Cases that run y < a, y < b, otherwise, with both ends of each interval written out."""
    found: list[Any] = []
    before = None
    for value, where in rows:
        is_bound = isinstance(where, sympy.Lt | sympy.Le) and where.lhs.is_Symbol
        if before is not None and (where is S.true and len(found) > 1 or is_bound and where.lhs == before.lhs):
            above = (sympy.Ge if isinstance(before, sympy.Lt) else sympy.Gt)(*before.args, evaluate=False)
            found.append((value, conjoined([above, where])))
        else:
            is_bound = is_bound and not found
            found.append((value, where))
        before = where if is_bound else None
    return found


def _place(factor: sympy.Expr) -> tuple[Any, ...]:
    base, exponent = factor.args if factor.is_Pow else (factor, S.One)
    if base.is_Number:
        return (0 if factor.is_Number else 1 if exponent.is_Number else 4,)
    if isinstance(base, sympy.binomial):
        return (2,)
    if base.is_Symbol:
        late = 2 if isinstance(base, RandomVariable) else int(base.name in _ARGUMENT_LETTERS)
        return 6 if exponent is S.Half else 4, late, _name(base)
    if base.is_Atom or base.is_Mul and base.is_number:
        return (3,)
    if base.is_Add:
        return (6 if exponent is S.Half else 5, 3, _first_name(base))
    return (7 if isinstance(base, sympy.exp) else 9 if isinstance(base, sympy.Integral | sympy.Sum) else 8,)


def _is_root(factor: sympy.Expr) -> bool:
    return factor.is_Pow and factor.exp is S.Half


def quotient(expr: sympy.Expr) -> Quotient:
    """A product as a sign and the factors above and below the line."""
    p, q, above, below = 1, 1, [], []
    for factor in sympy.Mul.make_args(expr):
        if factor.is_Rational:
            p, q = p * factor.p, q * factor.q
        elif factor.is_Pow and is_negated(factor.exp):
            below.append(
                factor.base if factor.exp is S.NegativeOne else sympy.Pow(factor.base, -factor.exp, evaluate=False)
            )
        else:
            above.append(factor)
    # sympy writes 1/sqrt(2*pi) as sqrt(2)/(2*sqrt(pi)).
    roots = sorted(filter(_is_root, below), key=lambda root: root.base is not S.Pi)
    whole = next((f for f in above if _is_root(f) and f.base.is_Integer and q % f.base.p == 0), None)
    if roots:
        inside = [root.base for root in roots[: 2 if roots[0].base is S.Pi else 1]]
        below = [factor for factor in below if not any(factor is root for root in roots[: len(inside)])]
        if whole is not None:
            above, q = [factor for factor in above if factor is not whole], q // whole.base.p
            inside.insert(0, whole.base)
        below.append(sympy.Pow(sympy.Mul(*inside, evaluate=False), S.Half, evaluate=False))
    if (
        len(roots := sorted(filter(_is_root, above), key=lambda root: not root.base.is_Integer)) > 1
        and roots[0].base.is_Integer
    ):
        above = [factor for factor in above if factor not in roots[:2]]
        above.append(sympy.Pow(sympy.Mul(roots[0].base, roots[1].base, evaluate=False), S.Half, evaluate=False))
    above += [sympy.Integer(abs(p))] if abs(p) != 1 else []
    below += [sympy.Integer(q)] if q != 1 else []
    return Quotient(p < 0, sorted(above, key=_place), sorted(below, key=_place))


def comparisons(parts: Sequence[Any]) -> list[Any]:
    """A conjunction with each pair of bounds on one quantity joined into a list such as [a, "<", y, "<", b]."""
    found: list[Any] = []
    for part in parts:
        if not isinstance(part, sympy.Rel):
            found.append(part)
            continue
        left, sign, right = part.lhs, part.rel_op, part.rhs
        if left.is_number and not right.is_number:
            left, sign, right = right, _REVERSED[sign], left
        for other in found:
            if type(other) is list and len(other) == 3 and {sign[0], other[1][0]} == {"<", ">"} and other[0] == left:
                (low_sign, low), (high_sign, high) = sorted(
                    [(sign, right), tuple(other[1:])], key=lambda b: b[0][0] == "<"
                )
                other[:] = (
                    [left, "==", low]
                    if low == high and "=" in low_sign and "=" in high_sign
                    else [low, _REVERSED[low_sign], left, high_sign, high]
                )
                break
        else:
            found.append([left, sign, right])
    return sorted(found, key=lambda part: _first_name(part[2 if len(part) == 5 else 0] if type(part) is list else part))
