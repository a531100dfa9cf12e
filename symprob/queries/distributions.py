"""Densities, mass functions and distribution functions."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any, Unpack

import sympy

from symprob.calculus.decisions import NIL, NONNEG, NONPOS, Guard, decide
from symprob.calculus.form import ZERO, Form, Singular, Symbol, as_form, new_symbol
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Cell, Profile, partition, profile, solved_for, value_of
from symprob.calculus.limits import End, is_infinite, limit
from symprob.calculus.regions import Term
from symprob.calculus.structure import has_head
from symprob.calculus.transform import OPEN_HEADS, NoClosedForm, derivative
from symprob.calculus.workspace import attempt, record, setting, ws
from symprob.engine.description import describe, short
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given
from symprob.engine.lowering import Factor, Target
from symprob.engine.means import mean
from symprob.engine.nodes import Node, every, relation
from symprob.engine.solving import Function, Options, Query, listed, solve
from symprob.engine.sources import NamedLaw, ancestry
from symprob.errors import LimitError, ModelError, UndefinedError, UnsupportedError
from symprob.model.numbers import Label, exact, leaves, value_or_label
from symprob.model.variable import RandomVariable, check_label, lineage, variables_in

MAX_DETOUR = 1.5  # seconds that a derivation may spend on a cdf that the density does not need


def _conjuncts(event: Any) -> Sequence[Any]:
    return event.args if isinstance(event, sympy.And) else [event]


def _is_bound(event: Any) -> bool:
    return isinstance(event, sympy.Lt | sympy.Le | sympy.Gt | sympy.Ge) and any(side.is_Symbol for side in event.args)


def _symbols_used(items: Sequence[Any], options: Options) -> set[sympy.Symbol]:
    """Every symbol that the model mentions. One of them cannot also be an argument."""
    # A bound on the argument narrows the answer; any other assumption might pin it, and is left with the model.
    assumptions = [part for item in listed(options.get("assuming")) for part in _conjuncts(item) if not _is_bound(part)]
    exprs = [e for e in (*items, *listed(options.get("given")), *assumptions) if isinstance(e, sympy.Basic)]
    for variable in lineage(variables_in(*exprs), lambda v: v.law.parents):
        exprs += variable.law.expressions
    return {leaf for leaf in leaves(*exprs) if leaf.is_Symbol}


def _at(
    name: str,
    X: Any,
    x: Any,
    options: Options,
    of_symbols: Callable[..., Function],
    at_point: Callable[..., Form] | None,
) -> sympy.Expr:
    """A function of the variables' values, at symbols or at given points."""
    subjects, places = (
        [exact(item, f"the variable of {name}") for item in listed(X)],
        [value_or_label(p, f"the argument of {name}") for p in listed(x)],
    )
    if not subjects or any(place.is_real is False and not place.is_infinite for place in places):
        raise ModelError(f"{name} needs at least one variable, and real arguments.")
    if len(subjects) != len(places):
        raise ModelError(
            f"{name} has {len(subjects)} variables, so it needs {len(subjects)} arguments, not {len(places)}."
        )
    if variables_in(*places):
        raise ModelError(
            f"the argument of {name} must be a number or a plain symbol, such as Symbol('x', real=True), "
            "not a random variable."
        )
    labels, n = name == "pmf", len(subjects)
    if at_point is not None and all(isinstance(p, Label) or not (p.free_symbols or p.is_infinite) for p in places):
        for subject, place in zip(subjects, places):
            if isinstance(subject, RandomVariable):
                check_label(subject, place)
        return solve(
            Query(
                lambda given, *nodes: at_point(given, nodes[:n], nodes[n:]), subjects + places, labels=labels, name=name
            ),
            **options,
        )
    used = _symbols_used(subjects, options)
    symbols = [
        p
        if p.is_Symbol and p not in used and places.count(p) == 1
        else sympy.Dummy("x", real=True, integer=(p.is_integer and labels) or None)
        for p in places
    ]
    if name == "pdf" and n == 1 and symbols[0].is_integer:
        symbols = [sympy.Dummy("x", real=True)]
    query = Query(
        lambda given, *rest: of_symbols(given, rest[:n], rest[n:]), subjects, symbols, generic=name == "pdf", name=name
    )
    result = solve(query, **options)
    changes = {symbol: place for symbol, place in zip(symbols, places) if symbol is not place}
    return result.subs(changes, simultaneous=len(changes) > 1) if changes else result


def density_terms(given: Given, nodes: Sequence[Node], at: Sequence[Form]) -> Factor:
    """Beside a continuous variable, a discrete one is given its mass."""
    discrete = [len(nodes) > 1 and given.is_discrete(item) for item in nodes]
    targets = [Target(item, x, all(discrete) or not counted) for item, x, counted in zip(nodes, at, discrete)]
    with setting(generic=ws.generic & ~sum(target.at.mask for target in targets if not target.density)):
        return given.terms(targets=targets)


def mass_terms(given: Given, nodes: Sequence[Node], at: Sequence[Form]) -> Factor:
    return given.terms(targets=[Target(item, x, False) for item, x in zip(nodes, at)])


def cumulative_terms(given: Given, nodes: Sequence[Node], at: Sequence[Form]) -> Factor:
    if (
        len(nodes) == 1
        and (table := given.table(nodes)) is not None
        and not any(isinstance(key[0], Form) for key in table.weights)
    ):
        return [
            Term((Guard(at[0] - key[0], NONNEG),), as_form(weight) / table.scale)
            for key, weight in table.weights.items()
        ]
    return given.terms(every(relation(item - x, NONPOS) for item, x in zip(nodes, at)))


def argument(item: object, is_integer: bool, name: str = "x") -> Symbol:
    """A symbol for the node's value, the same each time the query starts again."""
    cache = ws.cache("arguments")
    if (item, is_integer) not in cache:
        cache[item, is_integer] = new_symbol(sympy.Dummy("k" if is_integer else name, real=True), is_integer)
    return cache[item, is_integer]


def shape_of(terms_at: Callable[..., Factor], given: Given, item: Node, x: Symbol) -> Profile:
    return profile(solved_for(terms_at(given, [item], [x]), x), x)


def _has_closed_support(item: Node) -> bool:
    return item.op == "var" and isinstance(item.data.law, NamedLaw) and item.data.law.family.closed


def _density(given: Given, nodes: Sequence[Node], at: Sequence[Symbol]) -> Function:
    cells = None
    if len(nodes) > 1 and (discrete := sum(x.bit for item, x in zip(nodes, at) if given.is_discrete(item))):
        ws.generic &= ~discrete
    if ws.steps is not None and len(nodes) == 1 and nodes[0].op != "var" and len(ancestry(nodes)) == 1:
        cells = _by_differentiating(given, nodes[0], at[0])
    cells = cells or partition(density_terms(given, nodes, at), list(at))
    record("density", nodes=nodes, at=at, cells=cells)
    return Function(cells, True, len(nodes) == 1 and _has_closed_support(nodes[0]))


def _by_differentiating(given: Given, item: Node, x: Symbol) -> list[Cell] | None:
    """The CDF method as it is taught: when the working is wanted, the cdf is found in full, then differentiated."""
    with setting(steps=None):
        density_terms(given, [item], [x])  # this is what finds any atom
    soon = min(ws.deadline, monotonic() + MAX_DETOUR)
    with suppress(NoClosedForm, UnsupportedError, LimitError, Singular), attempt(), setting(deadline=soon):
        cumulative = partition(cumulative_terms(given, [item], [x]), [x])
        if any(has_head(value, *OPEN_HEADS, "floor") for _, value in cumulative):
            raise NoClosedForm
        cells = [(guards, derivative(value, x)) for guards, value in cumulative]
        record("differentiate", node=item, x=x, cumulative=cumulative, cells=cells)
        return cells
    return None


def _density_at(given: Given, nodes: Sequence[Node], places: Sequence[Node]) -> Form:
    """Directly, unless the point is on an edge of some piece: there only the limit of the density has a meaning."""
    point = [constant_value(place) for place in places]
    with suppress(UnsupportedError), attempt():
        ws.met_boundary = False
        value = value_of(density_terms(given, nodes, point))
        if len(nodes) > 1 or _has_closed_support(nodes[0]) or not (is_infinite(value) or ws.met_boundary or not value):
            return value
    if len(nodes) > 1:
        raise UnsupportedError("cannot find the joint density at this point. Ask for it at symbols.")
    x = new_symbol(sympy.Dummy("x", real=True))
    with setting(generic=x.bit):
        shape = profile(solved_for(density_terms(given, nodes, [x]), x), x)
        above = sum(decide(point[0] - edge) >= 0 for edge in shape.points)
        for i, side in ((above, -1), (above - 1, 1)):
            if shape.between[i] and (side < 0 or (above and not decide(point[0] - shape.points[i]))):
                with between(x, *shape.ends(i)):
                    return limit(shape.between[i], x, End(point[0], side))
    return ZERO


def pdf(X: Any, x: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The density of an expression at x, or the joint density of a tuple of them.

    >>> pdf(exp(-Uniform("X", 0, 1)**2), y)
    Piecewise((1/(2*y*sqrt(-log(y))), (y < 1) & (y > exp(-1))), (0, True))
    """
    return _at("pdf", X, x, options, _density, _density_at)


def pmf(X: Any, k: Any, **options: Unpack[Options]) -> sympy.Expr:
    """P(X = k), or the same for a tuple of variables.

    >>> pmf(Poisson("K", 2), k)
    Piecewise((2**k*exp(-2)/factorial(k), k >= 0), (0, True))
    """

    def of_symbols(given: Given, nodes: Sequence[Node], at: Sequence[Symbol]) -> Function:
        terms = mass_terms(given, nodes, at)
        if not terms and not all(map(given.is_discrete, nodes)):
            raise UndefinedError(f"{short(describe(nodes[0]))} is continuous, so it has no mass function. Use pdf.")
        return Function(partition(terms, list(at)), True)

    def at_point(given: Given, nodes: Sequence[Node], places: Sequence[Node]) -> Form:
        return mean(given, every(relation(item - place, NIL) for item, place in zip(nodes, places)))

    return _at("pmf", X, k, options, of_symbols, at_point)


def cdf(X: Any, x: Any, **options: Unpack[Options]) -> sympy.Expr:
    """P(X <= x), or the same for a tuple of variables.

    >>> cdf(Exponential("X", 1), x)
    Piecewise((0, x <= 0), (1 - exp(-x), True))
    """

    def of_symbols(given: Given, nodes: Sequence[Node], at: Sequence[Symbol]) -> Function:
        return Function(partition(cumulative_terms(given, nodes, at), list(at)))

    def at_point(given: Given, nodes: Sequence[Node], places: Sequence[Node]) -> Form:
        return mean(given, every(relation(item - place, NONPOS) for item, place in zip(nodes, places)))

    return _at("cdf", X, x, options, of_symbols, at_point)
