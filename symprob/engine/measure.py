"""The one operation behind every query: weigh the model, and eliminate all its variables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from math import prod
from typing import Any, NamedTuple, TypeVar

from symprob.calculus.cases import where
from symprob.calculus.decisions import NIL
from symprob.calculus.form import Singular, as_form
from symprob.calculus.limits import is_infinite
from symprob.calculus.regions import Term, Unsolved
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, record, setting, ws
from symprob.engine.collapsing import Collapser
from symprob.engine.description import describe_failure
from symprob.engine.finite import MANY_COMBINATIONS, Table, support_size, tabulate
from symprob.engine.lowering import Factor, Lowering, Target, observes_density
from symprob.engine.networks import network_table
from symprob.engine.nodes import EVENT_OPERATIONS, TRUE, Node, subnodes, symbols_of
from symprob.engine.planner import Planner
from symprob.engine.polar import in_polar_coordinates
from symprob.engine.sources import NamedLaw, Source, ancestry, borrowing
from symprob.engine.tails import has_all_moments
from symprob.errors import UnsupportedError

T = TypeVar("T")
MANY_VALUES = 30  # a variable with more is summed by formula where it can be


_plain: ContextVar[bool] = ContextVar("plain", default=False)


@contextmanager
def plain_elimination() -> Iterator[None]:
    """Turn the structural shortcuts off, so that they can be checked against what they shorten."""
    token = _plain.set(True)
    try:
        yield
    finally:
        _plain.reset(token)


def takes_shortcuts() -> bool:
    return not _plain.get()


class Request(NamedTuple):
    """E[weight; conditions], as a density or mass in the targets, with the frozen sources held fixed."""

    weight: Node = TRUE
    conditions: tuple[Node, ...] = ()
    targets: tuple[Target, ...] = ()
    frozen: frozenset[Source] = frozenset()

    @property
    def roots(self) -> list[Node]:
        return [self.weight, *self.conditions, *(target.node for target in self.targets)]

    def with_roots(self, roots: list[Node]) -> "Request":
        end = 1 + len(self.conditions)
        targets = tuple(target._replace(node=item) for target, item in zip(self.targets, roots[end:]))
        return Request(roots[0], tuple(roots[1:end]), targets, self.frozen)


def remembered(key: Any, compute: Callable[[], T]) -> T:
    """Compute once for this case and the cases inside it, since a Split makes the query start again."""
    cache = ws.cache("remembered")
    if key in cache:
        facts, value, steps = cache[key]
        here = ws.facts
        while here is not None and here is not facts:
            here = here.parent
        if here is facts and (ws.steps is None or steps is not None):
            if ws.steps is not None:
                ws.steps += steps
            return value
    start, facts = len(ws.steps or ()), ws.facts
    value = compute()
    cache[key] = facts, value, None if ws.steps is None else ws.steps[start:]
    return value


def afresh_if_singular(compute: Callable[[], T]) -> T:
    """A formula that was remembered from a wider case may be 0/0 under the equations of this one."""
    if ws.facts.bindings and (cache := ws.cache("remembered")):
        with suppress(Singular), attempt():
            return compute()
        cache.clear()
    return compute()


def measure(request: Request) -> Factor:
    """Terms in the parameters, the frozen sources and the targets' symbols."""

    def compute() -> Factor:
        with borrowing():
            record("request", request=request)
            try:
                terms = _by_any_route(request)
                record("request met", request=request, terms=terms)
                return terms
            except NoClosedForm as failure:
                raise UnsupportedError(describe_failure(failure, request.roots)) from None

    return remembered((request, ws.generic), compute)


def _collapsed(request: Request, thorough: bool) -> Request:
    def law_of(target: Target) -> Factor:
        with borrowing():
            return _eliminate(Request(targets=(target,)), allow_open=False)

    def compute() -> list[Node]:
        return (
            Collapser(request.roots, request.frozen, law_of, thorough).collapsed()
            if takes_shortcuts()
            else request.roots
        )

    return request.with_roots(remembered(("collapsed", *request.roots, request.frozen, thorough), compute))


def _turned(request: Request) -> Request:
    if not takes_shortcuts() or any(map(observes_density, request.conditions)):
        raise NoClosedForm
    return request.with_roots(in_polar_coordinates(request.roots, request.frozen))


def _by_any_route(request: Request) -> Factor:
    if not any(target.at.mask for target in request.targets) or not _is_one_family(request):
        table = table_of(
            [target.node for target in request.targets], [request.weight, *request.conditions], request.frozen
        )
        if table is not None:
            return _as_terms(table, request.targets)
    tried: list[Request] = []
    routes = partial(_collapsed, request, False), lambda: request, partial(_collapsed, request, True)
    for route in (*routes, partial(_turned, request)):
        with suppress(NoClosedForm), attempt():
            if (version := route()) not in tried:
                tried.append(version)
                return _eliminate(version, allow_open=False)
    sources = ancestry(request.roots, request.frozen)
    if not request.frozen and all(support_size(source) for source in sources):
        return _as_terms(
            _tabulated([t.node for t in request.targets], [request.weight, *request.conditions]), request.targets
        )
    failure: NoClosedForm = NoClosedForm()
    for thorough in (True, False, None) if len(sources) > 2 else (False, None, True):
        try:
            with attempt():
                return _eliminate(request if thorough is None else _collapsed(request, thorough), allow_open=True)
        except NoClosedForm as error:
            failure = failure if isinstance(failure, Unsolved) else error
            if len(tried) == 1:
                break
    raise failure


def _is_one_family(request: Request) -> bool:
    """Whether the target is a named variable, whose law is best given by its formula."""
    if (
        len(sources := ancestry(request.roots)) > 1
        and all(isinstance(s.law, NamedLaw) and not s.parents for s in sources)
        and len(request.targets) == 1
        and not request.conditions
    ):
        request = _collapsed(request, False)
        sources = ancestry(request.roots)
    plain = all(t.node.op == "var" or (t.node.op == "affine" and t.node.args[0].op == "var") for t in request.targets)
    return plain and len(sources) == 1 and isinstance(sources[0].law, NamedLaw) and support_size(sources[0]) > 2


def table_of(
    targets: Sequence[Node], factors: Sequence[Node], frozen: frozenset[Source] = frozenset(), insist: bool = False
) -> Table | None:
    """The joint table of the targets, if the model is finite and a table is the better way."""
    roots = [*targets, *factors]
    sources = ancestry(roots)
    sizes = [support_size(source) for source in sources]
    if 0 in sizes or frozen.intersection(sources):
        return None
    if not insist and (not takes_shortcuts() or (sources and ws.symbols and _compares_with_symbols(roots))):
        return None

    def compute() -> Table | None:
        nodes: Sequence[Node] = roots
        if len(sources) > 3 or prod(sizes) > MANY_COMBINATIONS:
            nodes = _collapsed(Request(TRUE, tuple(roots)), False).conditions
        left = ancestry(nodes)
        if left and not insist and all(isinstance(s.law, NamedLaw) and support_size(s) > MANY_VALUES for s in left):
            if len(left) == 1 or prod(map(support_size, left)) > 30 * MANY_COMBINATIONS:
                return None
        return _tabulated(nodes[: len(targets)], nodes[len(targets) :])

    return remembered(("table", len(targets), insist, *roots), compute)


def _tabulated(targets: Sequence[Node], factors: Sequence[Node]) -> Table:
    factors = [
        part for factor in factors for part in (factor.args if factor.op == "and" else [factor]) if part is not TRUE
    ]
    table = network_table(targets, factors) or tabulate(targets, factors)
    record("table", targets=list(targets), factors=factors, table=table)
    return table


def _compares_with_symbols(roots: list[Node]) -> bool:
    return bool(symbols_of(item for item in subnodes(roots) if item.op in ("rel", "abs", "order", "floor")))


def _as_terms(table: Table, targets: Sequence[Target]) -> Factor:
    """A density target that is in a table is an atom, which shows as a term with no factor of epsilon."""
    return [
        Term(guards, as_form(weight) / table.scale)
        for key, weight in table.weights.items()
        for guards in where((target.at - value, NIL) for target, value in zip(targets, key) if not target.density)
    ]


def _eliminate(request: Request, allow_open: bool) -> Factor:
    sources = ancestry(request.roots, request.frozen)
    safe = has_all_moments(request.weight)
    exact = any(map(observes_density, request.conditions))
    weighs = exact or any(condition.op not in ("const", *EVENT_OPERATIONS) for condition in request.conditions)
    ws.known_finite = safe and not weighs and all(getattr(s.law, "has_mass_one", True) for s in sources)
    if not safe and any(getattr(source.law, "signed", False) for source in sources):
        raise NoClosedForm
    if safe or (len(sources) == 1 and not any(item.op == "floor" for item in subnodes(request.roots))):
        return _lowered_and_solved(request, allow_open, exact, None)

    # The mean may not exist, and cancelling could hide that. So its positive and negative parts are found apart.
    def in_two_parts(termwise: bool) -> Factor:
        return [t for side in (1, -1) for t in _lowered_and_solved(request, allow_open, exact, (side, termwise))]

    with suppress(NoClosedForm), attempt():
        terms = in_two_parts(True)
        if not any(is_infinite(term.body) for term in terms):
            return terms
        raise NoClosedForm
    return in_two_parts(False)


def _lowered_and_solved(request: Request, allow_open: bool, exact: bool, part: tuple[int, bool] | None) -> Factor:
    lowering, start = Lowering(request.frozen), len(ws.steps or ())
    record("measure", request=request, side=part and part[0])
    with setting(generic=ws.generic):
        exact = not lowering.add_sources(request.roots, not exact)
        for condition in request.conditions:
            lowering.add_condition(condition)
        for target in request.targets:
            lowering.add_target(target)
        if part is None:
            lowering.add_weight(request.weight)
        else:
            lowering.add_signed_part(request.weight, *part)
        factors = lowering.finish()
    if part is not None and not all(factors):
        del (ws.steps or [])[start:]  # the weight never has this sign
        return []
    with lowering.knowing(request.frozen):
        terms = Planner(allow_open).solve(factors, exact)
    record("measured", request=request, terms=terms)
    return terms
