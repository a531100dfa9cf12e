"""A joint law in layers: each variable is either at one of its atoms, or has a density or mass."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from symprob.calculus.cases import cases, in_order
from symprob.calculus.decisions import NIL, NONZERO, holds
from symprob.calculus.form import Form, Symbol
from symprob.calculus.intervals import solved_for, value_of
from symprob.calculus.regions import Term, joined
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_size, record, setting, ws
from symprob.engine.given import Given
from symprob.engine.lowering import Factor, Target
from symprob.engine.means import mean
from symprob.engine.nodes import TRUE, Node, every, is_whole, relation
from symprob.engine.planner import Planner
from symprob.errors import UndefinedError, UnsupportedError
from symprob.queries.distributions import argument, mass_terms, shape_of

MAX_LAYERS = 2000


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


def without_scale(given: Given, item: Node) -> Node:
    """A discrete node has the same information as any multiple of it."""
    return (
        item.args[0] if item.op == "affine" and item.data[1].rational is not None and given.is_discrete(item) else item
    )


def countable_core(given: Given, item: Node) -> tuple[Node, bool]:
    """A node with the same information, and whether it is whole-valued rather than continuous."""
    if not given.is_discrete(item):
        return item, False
    if not is_whole(item := without_scale(given, item)):
        raise NoClosedForm
    return item, True


def atoms_of(given: Given, item: Node) -> list[Form]:
    """The values that have positive probability. NoClosedForm unless they are finitely many."""
    x = argument((item, "atom"), False)
    with setting(generic=0, steps=None):
        shape = shape_of(mass_terms, given, item, x)
    return [point for point, mass in zip(shape.points, shape.at) if mass]


def has_only_atoms(given: Given, item: Node) -> bool:
    return given.is_discrete(item) or holds(
        mean(given, every(relation(item - atom, NONZERO) for atom in atoms_of(given, item))), NIL
    )


def layers_of(atoms: Sequence[list[Form]]) -> Iterator[tuple[Form | None, ...]]:
    """The parts of a mixed law: in each, every node is at one of its atoms, or else (None) at none of them."""
    check_size(prod(len(own) + 1 for own in atoms), MAX_LAYERS, "combinations of atoms")
    return product(*([None, *own] for own in atoms))


def layer_terms(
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


def integral_over(integrand: Callable[[], Form], symbols: Sequence[Symbol], layer: tuple[Form | None, ...]) -> Form:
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


def symbols_for(nodes: Sequence[Node]) -> list[Symbol]:
    return [argument((i, item), is_whole(item), "xyzuvw"[i % 6]) for i, item in enumerate(nodes)]


def listed_atoms(given: Given, item: Node, mixed: bool) -> list[Form]:
    """The atoms that are taken one by one. Those of a whole-valued node are summed by formula instead."""
    return atoms_of(given, item) if not is_whole(item) and (mixed or given.is_discrete(item)) else []


def with_atoms_if_needed(given: Given, compute: Callable[[bool], Form]) -> Form:
    """These measures exist for any laws, so a missing density never makes them undefined."""
    given.check_possible()
    with suppress(UndefinedError), attempt():
        return compute(False)
    try:
        return compute(True)
    except UndefinedError as error:
        raise UnsupportedError(f"cannot compare laws that lie on a curve or a surface: {error}") from None
