"""Entropy, mutual information and divergences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Unpack

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import cases
from symprob.calculus.elementary import log
from symprob.calculus.form import PLUS_INFINITY, ZERO, Form, Symbol, as_form, total
from symprob.calculus.intervals import solved_for, value_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.regions import Term
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, record, setting, ws
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given, are_linked, settle_infinity
from symprob.engine.lowering import Factor, Target
from symprob.engine.nodes import Node, is_whole
from symprob.engine.planner import Planner
from symprob.engine.solving import Options, Query, solve, split_given
from symprob.errors import ModelError, UndefinedError, UnsupportedError
from symprob.model.events import as_event
from symprob.model.numbers import exact
from symprob.queries.distributions import listed
from symprob.queries.locations import argument


def subjects_of(X: Any) -> list[sympy.Basic]:
    """Variables, or events, which stand for their indicators."""
    return [
        as_event(item) if isinstance(item, Boolean | bool) and not isinstance(item, sympy.Expr) else exact(item)
        for item in listed(X)
    ]


def joint_terms(given: Given, nodes: Sequence[Node], symbols: Sequence[Symbol]) -> Factor:
    """The joint mass in the integer symbols and density in the others."""
    with setting(generic=sum(x.bit for x in symbols if not x.is_integer)):
        terms = given.terms(targets=[Target(item, x, not x.is_integer) for item, x in zip(nodes, symbols)])
        return solved_for(terms, symbols[0]) if len(symbols) == 1 else terms


def countable_core(given: Given, item: Node) -> tuple[Node, bool]:
    """A node with the same information, and whether it is whole-valued rather than continuous."""
    if not given.is_discrete(item):
        return item, False
    if item.op == "affine" and item.data[1].rational is not None:
        item = item.args[0]
    if not is_whole(item):
        raise NoClosedForm
    return item, True


def _integral(integrand: Callable[[], Form], symbols: Sequence[Symbol], subject: Node) -> Form:
    mask = sum(x.bit for x in symbols)

    def compute() -> Factor:
        with setting(generic=mask & ~ws.integers):
            terms = [Term(guards, value, mask) for guards, value in cases(integrand) if value]
        record("information", terms=terms, symbols=symbols)
        ws.known_finite = False
        try:
            with attempt():
                return Planner(allow_open=False).solve([terms], exact=False)
        except NoClosedForm:
            return Planner(allow_open=True).solve([terms], exact=False)

    return settle_infinity(value_of(compute()), subject)


def _entropy(given: Given, nodes: Sequence[Node]) -> Form:
    nodes = list(dict.fromkeys(nodes))
    if not nodes:
        return ZERO
    if (table := given.distinct_table(nodes, insist=len(nodes) > 1)) is not None:
        chances = [as_form(weight) / table.scale for weight in table.weights.values()]
        value = -total(p * log(p) for p in chances)
    else:
        cores = [countable_core(given, item) for item in nodes]
        symbols = [argument(item, whole, "xyzuvw"[i % 6]) for i, (item, whole) in enumerate(dict(cores).items())]
        terms = joint_terms(given, list(dict(cores)), symbols)
        value = _integral(lambda: -p * log(p) if (p := value_of(terms)) else ZERO, symbols, nodes[0])
    record("entropy", nodes=nodes, table=table, value=value)
    return value


@contextmanager
def _needing_densities(given: Given) -> Iterator[None]:
    """A divergence exists for any laws, but the engine finds it only from densities or masses."""
    given.check_possible()
    try:
        yield
    except UndefinedError as error:
        raise UnsupportedError(f"cannot compare laws that have both atoms and a density: {error}") from None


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
        if any(not given.is_discrete(item) and (nodes + held).count(item) > 1 for item in nodes):
            raise UndefinedError("a continuous variable has no density given itself, and so no entropy.")
        return _difference([_entropy(given, nodes + held)], [_entropy(given, held)])

    return _in_base("entropy", compute, [X], base, options)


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
        with _needing_densities(given):
            apart = [_entropy(given, first + held), _entropy(given, second + held)]
        try:
            if any(item in second and item not in held and not given.is_discrete(item) for item in first):
                return PLUS_INFINITY
            together = _entropy(given, first + second + held)
        except UndefinedError:
            return PLUS_INFINITY  # each has a density, but together they have none
        return _difference(apart, [together, _entropy(given, held)])

    return _in_base("mutual_information", compute, [X, Y], base, options)


def _cross(given: Given, first: list[Node], second: list[Node], held: list[Node], relative: bool) -> Form:
    """E[-log q(X)], with log p(X) added if it is relative."""
    if held or len(first) != len(second):
        raise ModelError("a divergence compares two laws of the same dimension, and can be given only events.")

    def term(p: Form, q: Form) -> Form:
        return ZERO if not p else PLUS_INFINITY if not q else p * ((log(p) if relative else ZERO) - log(q))

    tables = [given.table(nodes, insist=True) for nodes in (first, second)]
    if tables[0] is not None and tables[1] is not None:
        ours, theirs = (
            {key: as_form(w) / table.scale for key, w in table.weights.items()} for table in tables if table
        )
        if any(isinstance(value, Form) and value.mask for key in (*ours, *theirs) for value in key):
            raise NoClosedForm
        record("divergence", tables=tables, relative=relative)
        return settle_infinity(total(term(p, theirs.get(key, ZERO)) for key, p in ours.items()), first[0])
    discrete = [[given.is_discrete(item) for item in nodes] for nodes in (first, second)]
    if discrete[0] != discrete[1]:
        if relative:
            with _needing_densities(given):  # a law with atoms need not be singular to a discrete one
                for nodes, counted in zip((first, second), discrete):
                    joint_terms(given, nodes, [argument(item, whole) for item, whole in zip(nodes, counted)])
            return PLUS_INFINITY
        raise UndefinedError("cross entropy needs two discrete laws or two continuous ones.")
    if any(counted and not (is_whole(a) and is_whole(b)) for a, b, counted in zip(first, second, discrete[0])):
        raise NoClosedForm
    symbols = [argument(item, counted, "xyzuvw"[i % 6]) for i, (item, counted) in enumerate(zip(first, discrete[0]))]
    with _needing_densities(given):
        p, q = (joint_terms(given, nodes, symbols) for nodes in (first, second))
    record("divergence", laws=(p, q), symbols=symbols, relative=relative)
    return _integral(lambda: term(here, value_of(q)) if (here := value_of(p)) else ZERO, symbols, first[0])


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
