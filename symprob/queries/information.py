"""Entropy, mutual information and divergences."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.decisions import NIL, Split, has_zero_factor, holds
from symprob.calculus.elementary import NotReal, log
from symprob.calculus.form import PLUS_INFINITY, ZERO, Form, as_form, total
from symprob.calculus.intervals import value_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, record
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given, are_linked, settle_infinity
from symprob.engine.nodes import Node
from symprob.engine.solving import Options, Query, listed, solve, split_given
from symprob.errors import ModelError, UndefinedError
from symprob.model.events import as_event
from symprob.model.numbers import exact
from symprob.queries.layers import (
    atoms_of,
    has_only_atoms,
    integral_over,
    layer_terms,
    layers_of,
    listed_atoms,
    symbols_for,
    with_atoms_if_needed,
    without_scale,
)


def subjects_of(X: Any) -> list[sympy.Basic]:
    """Variables, or events, which stand for their indicators."""
    return [
        as_event(item) if isinstance(item, Boolean | bool) and not isinstance(item, sympy.Expr) else exact(item)
        for item in listed(X)
    ]


def _surprise(p: Form) -> Form:
    return ZERO if has_zero_factor(p) else -p * _log_of_chance(p)


def _log_of_chance(p: Form) -> Form:
    try:
        return log(p)
    except NotReal:
        if holds(p, NIL):
            raise NoClosedForm from None
        raise Split from None  # no chance is negative, so this case of the symbols is empty


def _entropy(given: Given, nodes: Sequence[Node], mixed: Sequence[Node] = ()) -> Form:
    """A node in `mixed` may have both atoms, which are summed over, and a density, which is integrated."""
    nodes = list(dict.fromkeys(nodes))
    if not nodes:
        return ZERO
    if (table := given.distinct_table(nodes, insist=len(nodes) > 1)) is not None:
        chances = [as_form(weight) / table.scale for weight in table.weights.values()]
        value = total(map(_surprise, chances))
    else:
        cores = list(dict.fromkeys(without_scale(given, item) for item in nodes))
        symbols, parts = symbols_for(cores), []
        atoms = [listed_atoms(given, item, item in mixed) for item in cores]
        for layer in layers_of(atoms):
            terms = layer_terms(given, cores, symbols, atoms, layer)
            parts.append(integral_over(lambda: _surprise(value_of(terms)), symbols, layer))
        value = settle_infinity(total(parts), nodes[0])
    record("entropy", nodes=nodes, table=table, value=value)
    return value


def _difference(plus: list[Form], minus: list[Form]) -> Form:
    if any(map(is_infinite, minus)) or sum(map(is_infinite, plus)) > 1:
        raise NoClosedForm
    return next(filter(is_infinite, plus), None) or total(plus) - total(minus)


def _in_base(name: str, compute: Callable[..., Form], groups: list[Any], base: Any, options: Options) -> sympy.Expr:
    """The variables that are given form the last group, and are averaged over."""
    events, variables = split_given(options.get("given"))
    parts = [*map(subjects_of, groups), variables]
    unit = sympy.E if base is None else exact(base, "the base")
    if unit.is_number and not unit > 1:
        raise ModelError(f"the base of the logarithms must be above 1, but it is {unit}.")

    def in_nats(given: Given, scale: Node, *nodes: Node) -> Form:
        rest = iter(nodes)
        value = compute(given, *([next(rest) for _ in part] for part in parts))
        return value if is_infinite(value) else value / constant_value(scale)

    subjects = [sympy.log(unit), *(item for part in parts for item in part)]
    return solve(Query(in_nats, subjects, labels=True, name=name), **(options | Options(given=events)))


def entropy(X: Any, base: Any = None, **options: Unpack[Options]) -> sympy.Expr:
    """The entropy, in nats unless a base is given. Of a tuple it is joint; given a variable it is H(X | Y).

    >>> entropy(Die("D", 8), base=2)
    3
    """

    def compute(given: Given, nodes: list[Node], held: list[Node]) -> Form:
        if any((nodes + held).count(item) > 1 and not has_only_atoms(given, item) for item in nodes):
            raise UndefinedError("a continuous variable has no density given itself, and so no entropy.")
        with suppress(UndefinedError), attempt():
            return _difference([_entropy(given, nodes + held)], [_entropy(given, held)])
        # What is given may have any law, and the parameters or the conditions may leave a variable only atoms.
        known = with_atoms_if_needed(given, lambda _: _entropy(given, held, held))
        mixed = held + [item for item in nodes if has_only_atoms(given, item)]
        return _difference([_entropy(given, nodes + held, mixed)], [known])

    return _in_base("entropy", compute, [X], base, options)


def _shared_information(given: Given, first: list[Node], second: list[Node], held: list[Node], mixed: bool) -> Form:
    entropy_of = partial(_entropy, given, mixed=first + second + held if mixed else ())
    apart = [entropy_of(first + held), entropy_of(second + held)]
    if any(item in second and item not in held and not has_only_atoms(given, item) for item in first):
        return PLUS_INFINITY
    try:
        together = entropy_of(first + second + held)
    except UndefinedError:
        if not mixed:
            raise  # one of them may have had a table, since the conditions leave it only atoms
        return PLUS_INFINITY  # each has a density, but together they have none
    return _difference(apart, [together, entropy_of(held)])


def mutual_information(X: Any, Y: Any, base: Any = None, **options: Unpack[Options]) -> sympy.Expr:
    """I(X; Y), or given a variable Z the number I(X; Y | Z).

    >>> A, B = Die("A", 2), Die("B", 2)
    >>> mutual_information(A, A + B, base=2)
    1/2
    """

    def compute(given: Given, first: list[Node], second: list[Node], held: list[Node]) -> Form:
        if not are_linked(first, second, [*held, *given.conditions]):
            given.check_possible()
            return ZERO
        return with_atoms_if_needed(given, partial(_shared_information, given, first, second, held))

    return _in_base("mutual_information", compute, [X, Y], base, options)


def _cross(given: Given, first: list[Node], second: list[Node], held: list[Node], relative: bool) -> Form:
    """E[-log q(X)], with log p(X) added if it is relative."""
    if held or len(first) != len(second):
        raise ModelError("a divergence compares two laws of the same dimension, and can be given only events.")

    tables = [given.table(nodes, insist=True) for nodes in (first, second)]
    if tables[0] is not None and tables[1] is not None:
        ours, theirs = (
            {key: as_form(w) / table.scale for key, w in table.weights.items()} for table in tables if table
        )
        if not any(isinstance(value, Form) for key in (*ours, *theirs) for value in key):
            record("divergence", tables=tables, relative=relative)
            return settle_infinity(
                total(_term(p, theirs.get(key, ZERO), relative) for key, p in ours.items()), first[0]
            )
    if relative:
        return with_atoms_if_needed(given, partial(_cross_by_layers, given, first, second, relative))
    if any(given.is_discrete(a) != given.is_discrete(b) for a, b in zip(first, second)):
        raise UndefinedError("cross entropy needs two discrete laws or two continuous ones.")
    return _cross_by_layers(given, first, second, relative, False)


def _term(p: Form, q: Form, relative: bool) -> Form:
    if has_zero_factor(p):
        return ZERO
    return PLUS_INFINITY if has_zero_factor(q) else p * ((_log_of_chance(p) if relative else ZERO) - _log_of_chance(q))


def _cross_by_layers(given: Given, first: list[Node], second: list[Node], relative: bool, mixed: bool) -> Form:
    symbols, parts = symbols_for(first), []
    ours = [listed_atoms(given, item, mixed) for item in first]
    theirs = [
        atoms_of(given, item) if mixed and not x.is_integer and not given.is_discrete(item) else []
        for item, x in zip(second, symbols)
    ]
    record("divergence", symbols=symbols, relative=relative, has_atoms=any(ours))
    for layer in layers_of(ours):
        q = layer_terms(given, second, symbols, theirs, layer)
        try:
            p = layer_terms(given, first, symbols, ours, layer)
        except UndefinedError:
            if not mixed:
                raise
            return PLUS_INFINITY  # the first law gives weight to a curve, and the second gives it none
        parts.append(
            integral_over(lambda: _term(here, value_of(q), relative) if (here := value_of(p)) else ZERO, symbols, layer)
        )
    return settle_infinity(total(parts), first[0])


def kl(X: Any, Y: Any, base: Any = None, **options: Unpack[Options]) -> sympy.Expr:
    """The Kullback-Leibler divergence of the law of X from that of Y: the mean of log(p(X)/q(X)).

    >>> kl(Normal("A", 1, 1), Normal("B", 0, 1))
    1/2
    """
    return _in_base("kl", partial(_cross, relative=True), [X, Y], base, options)


def cross_entropy(X: Any, Y: Any, base: Any = None, **options: Unpack[Options]) -> sympy.Expr:
    """The mean of -log(q(X)), where q is the density or mass function of Y.

    >>> cross_entropy(Die("A", 2), Die("B", 4), base=2)
    2
    """
    return _in_base("cross_entropy", partial(_cross, relative=False), [X, Y], base, options)
