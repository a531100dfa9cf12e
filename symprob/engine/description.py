"""Nodes as sympy expressions, for messages and derivations."""

from collections.abc import Callable, Iterable

import sympy

from symprob.calculus.pieces import RELATIONS
from symprob.calculus.regions import Unsolved
from symprob.calculus.structure import coefficients, has_head
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import setting, ws
from symprob.calculus.writing import write
from symprob.engine.nodes import EVENT_OPERATIONS, FALSE, TRUE, Node, combination, linear_parts, variables_of
from symprob.engine.sources import Source

MAX_QUOTED_KEY = 600  # sympy can take seconds to print a longer formula, and cannot be interrupted


def _by_name(source: Source) -> sympy.Expr:
    return sympy.Symbol(source.name, real=True)


def describe(item: Node, name: Callable[[Source], sympy.Expr] = _by_name) -> sympy.Expr:
    """The node as an expression. An event becomes its indicator."""
    if name is _by_name and (known := ws.cache("names").get(item)) is not None:
        return sympy.Symbol(known, real=True)
    if item.op in EVENT_OPERATIONS:
        return sympy.Piecewise((1, describe_event(item, name)), (0, True), evaluate=False)
    if item.op in ("const", "var"):
        return write(item.data) if item.op == "const" else name(item.data)
    if item.op in ("affine", "add"):
        shift, parts = linear_parts(item)
        return sympy.Add(write(shift), *(write(c) * describe(part, name) for part, c in parts.items()))
    if item.op == "select":
        pairs = zip(item.args[::2], item.args[1::2])
        return sympy.Piecewise(
            *((describe(value, name), describe_event(event, name)) for event, value in pairs), evaluate=False
        )
    args = [describe(arg, name) for arg in item.args]
    if item.op == "order":
        extreme = sympy.Min if item.data == 1 else sympy.Max if item.data == len(args) else None
        return extreme(*args, evaluate=False) if extreme else sympy.Function("order")(item.data, *args)
    builders = {"mul": sympy.Mul, "pow": sympy.Pow, "abs": sympy.Abs, "floor": sympy.floor, "fn": item.data}
    return builders.get(item.op, sympy.Function("g" if item.op == "formula" else "L"))(*args)


def describe_event(event: Node, name: Callable[[Source], sympy.Expr] = _by_name) -> sympy.Basic:
    if event in (TRUE, FALSE):
        return sympy.S(event is TRUE)
    if event.op in ("and", "or"):
        return (sympy.And if event.op == "and" else sympy.Or)(*(describe_event(arg, name) for arg in event.args))
    if event.op != "rel":
        return sympy.Eq(describe(event, name), 1, evaluate=False)
    shift, parts = linear_parts(event.args[0])
    left = combination((part, c) for part, c in parts.items() if not c.key.startswith(("-", "(-")))
    if left is FALSE and parts:
        return RELATIONS[event.data](write(shift), describe(-event.args[0] + shift, name), evaluate=False).reversed
    return RELATIONS[event.data](describe(left, name), describe(left - event.args[0], name), evaluate=False)


def short(expr: object) -> str:
    try:
        text = str(expr).replace("_", "") if isinstance(expr, sympy.Basic) and expr.atoms(sympy.Dummy) else str(expr)
    except ValueError:  # it holds an integer that is too long to print
        return "the expression"
    return text if len(text) <= 90 else text[:87] + "..."


def describe_failure(failure: NoClosedForm, roots: Iterable[Node]) -> str:
    if (
        isinstance(failure, Unsolved)
        and not has_head(failure.form, "floor")
        and not coefficients(failure.form, failure.x, 1)
    ):
        with setting(meanings=failure.meanings):
            x = short(write(failure.x, tidy=False))
            is_long = len(failure.form.key) > MAX_QUOTED_KEY
            equation = "an equation" if is_long else f"{short(write(failure.form, tidy=False))} = 0"
        return f"cannot solve {equation} for {x} in closed form. Try numbers in place of symbols, or sample()."
    names = short(", ".join(source.name for source in variables_of(roots)))
    return (
        f"cannot integrate or sum over {names}: there is no closed form, "
        "and no exact integral that is sure to evaluate. Try sample()."
    )
