"""Entropy, mutual information and divergences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod
from typing import Any, Unpack

import sympy
from sympy.logic.boolalg import Boolean

from symprob.calculus.cases import cases, in_order
from symprob.calculus.decisions import NIL, NONZERO, holds
from symprob.calculus.elementary import log
from symprob.calculus.form import PLUS_INFINITY, ZERO, Form, Symbol, as_form, total
from symprob.calculus.intervals import solved_for, value_of
from symprob.calculus.limits import is_infinite
from symprob.calculus.regions import Term, joined
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_size, record, setting, ws
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given, are_linked, settle_infinity
from symprob.engine.lowering import Factor, Target
from symprob.engine.means import mean
from symprob.engine.nodes import TRUE, Node, every, is_whole, relation
from symprob.engine.planner import Planner
from symprob.engine.solving import Options, Query, solve, split_given
from symprob.errors import ModelError, UndefinedError, UnsupportedError
from symprob.model.events import as_event
from symprob.model.numbers import exact
from symprob.queries.distributions import listed, mass_terms
from symprob.queries.locations import argument, shape_of

MAX_LAYERS = 2000


def subjects_of(X: Any) -> list[sympy.Basic]:
    """Variables, or events, which stand for their indicators."""
    return [
        as_event(item) if isinstance(item, Boolean | bool) and not isinstance(item, sympy.Expr) else exact(item)
        for item in listed(X)
    ]


def joint_terms(given: Given, nodes: Sequence[Node], symbols: Sequence[Symbol], event: Node = TRUE) -> Factor:
    """The joint mass in the integer symbols and density in the others, of the part of the law that is in the event."""
    counted, continuous = (sum(x.bit for x in symbols if x.is_integer == kind) for kind in (True, False))

    def terms() -> Factor:
        found = given.terms(event, [Target(item, x, not x.is_integer) for item, x in zip(nodes, symbols)])
        return solved_for(found, symbols[0]) if len(symbols) == 1 else found

    with setting(generic=continuous):
        return _for_all_values(terms, counted) if counted and continuous else terms()


def _for_all_values(terms: Callable[[], Factor], counted: int) -> Factor:
    """A density may exist for only some values of the counted symbols. They must not become cases of the answer."""

    def terms_or_error() -> Factor | UndefinedError:
        try:
            return terms()
        except UndefinedError as error:
            return error

    found = []
    for guards, answer in cases(terms_or_error):
        if not isinstance(answer, UndefinedError):
            found += [t._replace(guards=both) for t in answer if (both := joined(guards, t.guards)) is not None]
        elif all(holds(*guard) for guard in in_order(guards) if not guard.form.mask & counted):
            if any(guard.form.mask & counted and guard.form.mask & ~counted for guard in guards):
                raise NoClosedForm  # whether there are such values depends on the parameters
            raise answer
    return found


def _without_scale(given: Given, item: Node) -> Node:
    """A discrete node has the same information as any multiple of it."""
    return (
        item.args[0] if item.op == "affine" and item.data[1].rational is not None and given.is_discrete(item) else item
    )


def countable_core(given: Given, item: Node) -> tuple[Node, bool]:
    """A node with the same information, and whether it is whole-valued rather than continuous."""
    if not given.is_discrete(item):
        return item, False
    if not is_whole(item := _without_scale(given, item)):
        raise NoClosedForm
    return item, True


def _atoms(given: Given, item: Node) -> list[Form]:
    """The values that have positive probability. NoClosedForm unless they are finitely many."""
    x = argument((item, "atom"), False)
    with setting(generic=0, steps=None):
        shape = shape_of(mass_terms, given, item, x)
    return [point for point, mass in zip(shape.points, shape.at) if mass]


def _has_only_atoms(given: Given, item: Node) -> bool:
    return given.is_discrete(item) or holds(
        mean(given, every(relation(item - atom, NONZERO) for atom in _atoms(given, item))), NIL
    )


def _layers(atoms: Sequence[list[Form]]) -> Iterator[tuple[Form | None, ...]]:
    """The parts of a mixed law: in each, every node is at one of its atoms, or else (None) at none of them."""
    check_size(prod(len(own) + 1 for own in atoms), MAX_LAYERS, "combinations of atoms")
    return product(*([None, *own] for own in atoms))


def _layer_terms(
    given: Given,
    nodes: Sequence[Node],
    symbols: Sequence[Symbol],
    atoms: Sequence[list[Form]],
    layer: tuple[Form | None, ...],
) -> Factor:
    """One part of a law, as a mass or density in the nodes that it does not fix."""
    free = [i for i, atom in enumerate(layer) if atom is None]
    if any(not symbols[i].is_integer and given.is_discrete(nodes[i]) for i in free):
        return []
    inside = [relation(item - atom, NIL) for item, atom in zip(nodes, layer) if atom is not None]
    inside += [relation(nodes[i] - atom, NONZERO) for i in free for atom in atoms[i]]
    return joint_terms(given, [nodes[i] for i in free], [symbols[i] for i in free], every(inside))


def _integral(integrand: Callable[[], Form], symbols: Sequence[Symbol], layer: tuple[Form | None, ...]) -> Form:
    symbols = [x for x, atom in zip(symbols, layer) if atom is None]
    mask = sum(x.bit for x in symbols)
    if not symbols:
        return integrand()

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

    return value_of(compute())


def _symbols(nodes: Sequence[Node]) -> list[Symbol]:
    return [argument((i, item), is_whole(item), "xyzuvw"[i % 6]) for i, item in enumerate(nodes)]


def _entropy(given: Given, nodes: Sequence[Node], mixed: Sequence[Node] = ()) -> Form:
    """A node in `mixed` may have both atoms, which are summed over, and a density, which is integrated."""
    nodes = list(dict.fromkeys(nodes))
    if not nodes:
        return ZERO
    if (table := given.distinct_table(nodes, insist=len(nodes) > 1)) is not None:
        chances = [as_form(weight) / table.scale for weight in table.weights.values()]
        value = -total(p * log(p) for p in chances)
    else:
        cores = list(dict.fromkeys(_without_scale(given, item) for item in nodes))
        symbols, parts = _symbols(cores), []
        atoms = [_listed_atoms(given, item, item in mixed) for item in cores]
        for layer in _layers(atoms):
            terms = _layer_terms(given, cores, symbols, atoms, layer)
            parts.append(_integral(lambda: -p * log(p) if (p := value_of(terms)) else ZERO, symbols, layer))
        value = settle_infinity(total(parts), nodes[0])
    record("entropy", nodes=nodes, table=table, value=value)
    return value


def _listed_atoms(given: Given, item: Node, mixed: bool) -> list[Form]:
    """The atoms that are taken one by one. Those of a whole-valued node are summed by formula instead."""
    return _atoms(given, item) if not is_whole(item) and (mixed or given.is_discrete(item)) else []


def _with_atoms_if_needed(given: Given, compute: Callable[[bool], Form]) -> Form:
    """These measures exist for any laws, so a missing density never makes them undefined."""
    given.check_possible()
    with suppress(UndefinedError), attempt():
        return compute(False)
    try:
        return compute(True)
    except UndefinedError as error:
        raise UnsupportedError(f"cannot compare laws that lie on a curve or a surface: {error}") from None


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
        if any((nodes + held).count(item) > 1 and not _has_only_atoms(given, item) for item in nodes):
            raise UndefinedError("a continuous variable has no density given itself, and so no entropy.")
        with suppress(UndefinedError), attempt():
            return _difference([_entropy(given, nodes + held)], [_entropy(given, held)])
        # What is given may have any law, and the parameters or the conditions may leave a variable only atoms.
        known = _with_atoms_if_needed(given, lambda _: _entropy(given, held, held))
        mixed = held + [item for item in nodes if _has_only_atoms(given, item)]
        return _difference([_entropy(given, nodes + held, mixed)], [known])

    return _in_base("entropy", compute, [X], base, options)


def _shared_information(given: Given, first: list[Node], second: list[Node], held: list[Node], mixed: bool) -> Form:
    entropy_of = partial(_entropy, given, mixed=first + second + held if mixed else ())
    apart = [entropy_of(first + held), entropy_of(second + held)]
    if any(item in second and item not in held and not _has_only_atoms(given, item) for item in first):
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
        return _with_atoms_if_needed(given, partial(_shared_information, given, first, second, held))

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
        return _with_atoms_if_needed(given, partial(_cross_by_layers, given, first, second, relative))
    if any(given.is_discrete(a) != given.is_discrete(b) for a, b in zip(first, second)):
        raise UndefinedError("cross entropy needs two discrete laws or two continuous ones.")
    return _cross_by_layers(given, first, second, relative, False)


def _term(p: Form, q: Form, relative: bool) -> Form:
    return ZERO if not p else PLUS_INFINITY if not q else p * ((log(p) if relative else ZERO) - log(q))


def _cross_by_layers(given: Given, first: list[Node], second: list[Node], relative: bool, mixed: bool) -> Form:
    symbols, parts = _symbols(first), []
    ours = [_listed_atoms(given, item, mixed) for item in first]
    theirs = [
        _atoms(given, item) if mixed and not x.is_integer and not given.is_discrete(item) else []
        for item, x in zip(second, symbols)
    ]
    record("divergence", symbols=symbols, relative=relative)
    for layer in _layers(ours):
        q = _layer_terms(given, second, symbols, theirs, layer)
        try:
            p = _layer_terms(given, first, symbols, ours, layer)
        except UndefinedError:
            if not mixed:
                raise
            return PLUS_INFINITY  # the first law gives weight to a curve, and the second gives it none
        parts.append(
            _integral(lambda: _term(here, value_of(q), relative) if (here := value_of(p)) else ZERO, symbols, layer)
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
