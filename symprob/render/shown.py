"""Notation that sympy lacks, or would evaluate: P(A | B), f_X(x), and arithmetic that is left undone."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy

from symprob.families.family import Family
from symprob.model.laws import Named
from symprob.model.variable import RandomVariable


class Shown(NamedTuple):
    """Its arguments are sympy objects or more of these. Each printer has a method for each kind."""

    kind: str
    args: tuple[Any, ...]


DOTS = Shown("elided", (None, "..."))  # in a list


class Phi(sympy.Function):
    """The standard normal distribution function."""

    is_commutative = True

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return self.rewrite(sympy.erf)._eval_evalf(prec)

    def _eval_rewrite_as_erf(self, u: sympy.Expr, **_: Any) -> sympy.Expr:
        return sympy.erfc(-u / sympy.sqrt(2)) / 2


def with_phi(expr: Any, always: bool = False) -> Any:
    """Error functions as Φ: always, or only where that takes a root of 2 out of the argument."""
    if not isinstance(expr, sympy.Basic) or expr.is_Atom or not expr.has(sympy.erf, sympy.erfc):
        return expr
    root, changes = sympy.sqrt(2), {}
    for call in expr.atoms(sympy.erf, sympy.erfc):
        (u,) = call.args
        if not u.has(sympy.I) and (always or u.has(root)):
            z = sympy.expand_mul(u * root, deep=False) if u.is_Add else u * root
            if isinstance(call, sympy.erf):
                changes[call] = 2 * Phi(z) - 1
            else:
                changes[call] = 2 * Phi(-z) if z.could_extract_minus_sign() else 2 - 2 * Phi(z)
    return substituted(expr, changes)


def substituted(expr: Any, changes: dict[Any, Any]) -> Any:
    """As `xreplace`, but conditions and cases are left in the shape that they have."""
    if isinstance(expr, sympy.Piecewise):
        rows = ((substituted(value, changes), substituted(where, changes)) for value, where in expr.args)
        return sympy.Piecewise(*rows, evaluate=False)
    if isinstance(expr, sympy.Rel):
        return expr.func(*(substituted(side, changes) for side in expr.args), evaluate=False)
    if isinstance(expr, sympy.And | sympy.Or):
        parts = [substituted(part, changes) for part in expr.args]
        return conjoined(parts) if isinstance(expr, sympy.And) else sympy.Or(*parts)
    return expr.xreplace(changes)


def operator(name: str, *subjects: Any, given: Sequence[Any] = ()) -> Shown:
    """P(A | B), E[X], Var(X) and their like, by the name of the query."""
    return Shown("operator", (name, subjects, tuple(given)))


def law_at(name: str, variables: Sequence[Any], values: Sequence[Any], given: Sequence[Any] = ()) -> Shown:
    """f_X(x | A) and its like, by the name of the query. `variables` are the subscript."""
    return Shown("law_at", (name, tuple(variables), tuple(values), tuple(given)))


def _joined(kind: str, parts: Iterable[Any], empty: sympy.Expr) -> Any:
    found = tuple(parts)
    return Shown(kind, found) if len(found) > 1 else found[0] if found else empty


def plus(terms: Iterable[Any]) -> Any:
    return _joined("plus", terms, sympy.S.Zero)


def times(factors: Iterable[Any]) -> Any:
    return _joined("times", factors, sympy.S.One)


def scaled(factor: Any, value: Any) -> Any:
    return (
        value if factor is sympy.S.One else negated(value) if factor is sympy.S.NegativeOne else times([factor, value])
    )


def negated(value: Any) -> Shown:
    return Shown("negated", (value,))


def minus(first: Any, second: Any) -> Any:
    return plus([first, negated(second)])


def over(top: Any, bottom: Any) -> Shown:
    return Shown("over", (top, bottom))


def raised(base: Any, exponent: Any) -> Any:
    return base if exponent == 1 else Shown("raised", (base, sympy.S(exponent)))


def call(function: Any, *args: Any) -> Shown:
    """A sympy function of these, not evaluated."""
    return Shown("call", (function, args))


def total(discrete: bool, body: Any, x: sympy.Symbol, low: Any = None, high: Any = None) -> Shown:
    """A sum or an integral. With no limits, it is over all values."""
    return Shown("total", (discrete, body, x, low, high))


def between(primitive: Any, x: sympy.Symbol, low: Any, high: Any) -> Shown:
    return Shown("between", (primitive, x, low, high))


def slope(value: Any, x: sympy.Symbol, partial: bool = False) -> Shown:
    return Shown("slope", (value, x, partial))


def elided(value: Any) -> Shown:
    """Dots, which stand for this value."""
    return Shown("elided", (value,))


def words(text: str) -> Shown:
    return Shown("words", (text,))


def listing(items: Iterable[Any]) -> Shown:
    return Shown("listing", tuple(items))


def related(left: Any, sign: str, right: Any) -> Shown:
    return Shown("related", (left, sign, right))


def hat(symbol: sympy.Symbol) -> Shown:
    return Shown("hat", (symbol,))


def family_member(family: Family, arguments: dict[str, Any]) -> Shown:
    """Beta(3, 99). A parameter is labelled where conventions differ, and a normal law shows its variance."""
    values = list(arguments.values())
    if family.name in ("Normal", "LogNormal"):
        keyword, spread = list(arguments.items())[1]
        if keyword != "std":
            values[1] = spread if keyword == "var" else 1 / spread
        else:
            values[1] = raised(spread, 2) if spread.is_Rational and spread != 1 else spread**2
        return Shown("family", ("N" if family.name == "Normal" else family.name, tuple(values)))
    for i, keyword in enumerate(arguments):
        if keyword not in family.parameters or keyword == "scale" and "shape" in family.parameters:
            values[i] = related(words(keyword), "=", values[i])
    return Shown("family", (family.name, (*values, *([words(family.variant)] if family.variant else []))))


def declaration(variable: RandomVariable) -> Any:
    """X ~ Beta(3, 99), or just X if its law has no name."""
    law = variable.law
    return related(variable, "~", family_member(law.family, law.arguments)) if isinstance(law, Named) else variable


def conjoined(relations: Iterable[Any]) -> Any:
    """As `And`, without its slow search for relations that contradict each other."""
    parts = list(
        dict.fromkeys(part for item in relations for part in sympy.And.make_args(item) if part is not sympy.true)
    )
    if len(parts) < 2:
        return parts[0] if parts else sympy.true
    found = sympy.Basic.__new__(sympy.And, *parts)
    found._argset = frozenset(parts)
    return found


def conditions_in(given: Any) -> list[Any]:
    """What a query was given, as a list of events and variables."""
    if given is None or isinstance(given, sympy.Basic | Shown):
        return [] if given is None else list(given.args) if isinstance(given, sympy.And) else [given]
    return [part for item in given for part in conditions_in(item)]
