"""The smallest closed set that holds all of a law's probability."""

from collections.abc import Iterator
from contextlib import suppress

from symprob.calculus.cases import where
from symprob.calculus.decisions import NONNEG, NONZERO, POS, has_zero_factor, holds, surely
from symprob.calculus.form import ONE, Form, Symbol, as_form
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Profile, profile, solved_for
from symprob.calculus.regions import Term
from symprob.calculus.structure import has_head
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import setting, ws
from symprob.engine.given import Given
from symprob.engine.lowering import Target
from symprob.engine.nodes import Node, is_whole, node, relation
from symprob.engine.sources import DensityLaw
from symprob.errors import UndefinedError
from symprob.families.recognition import whole_runs
from symprob.queries.distributions import argument, cumulative_terms, density_terms, mass_terms, shape_of
from symprob.queries.spans import Spans

MAX_TRIED = 500  # a longer run of integers must have its zeros solved for


def support_of(given: Given, item: Node) -> Spans:
    if (table := given.table([item])) is not None:
        values = [as_form(key[0]) for key, weight in table.weights.items() if not has_zero_factor(as_form(weight))]
        return tuple((value, value, True) for value in values)
    if given.is_discrete(item):
        if not is_whole(item):
            raise NoClosedForm
        return _whole_values(given, item)
    x = argument(item, False)
    with setting(generic=x.bit):
        with suppress(UndefinedError):
            return _intervals(shape_of(density_terms, given, item, x), x)
        shape = shape_of(cumulative_terms, given, item, x)
    if any(map(_has_steps, shape.between)):
        return _with_whole_atoms(given, item, x)
    rises = [(*shape.ends(i), False) for i, value in enumerate(shape.between) if value.has(x)]
    return (*rises, *((p, p, False) for p, a, b in zip(shape.points, shape.between, shape.between[1:]) if a != b))


def _has_steps(value: Form) -> bool:
    """Any other formula is analytic, so it cannot be level on just a part of its interval."""
    return has_head(value, "floor")


def _intervals(density: Profile, x: Symbol) -> Spans:
    for i, value in enumerate(density.between):
        if _has_steps(value):
            with between(x, *density.ends(i)):
                if not surely(value, POS):
                    raise NoClosedForm
    return tuple((*density.ends(i), False) for i, value in enumerate(density.between) if value)


def _with_whole_atoms(given: Given, item: Node, x: Symbol) -> Spans:
    """For a law that has a density but for infinitely many atoms at whole numbers."""
    try:
        with setting(generic=x.bit):
            terms = given.terms(relation(item - node("floor", [item]), NONZERO), [Target(item, x, True)])
            intervals = _intervals(profile(solved_for(terms, x), x), x)
    except UndefinedError:
        raise NoClosedForm from None
    return (*intervals, *_whole_values(given, item))


def _whole_values(given: Given, item: Node) -> Spans:
    k = argument(item, True)
    runs = whole_runs(shape_of(mass_terms, given, item, k))
    # The named families have weight throughout their ranges, but a typed formula may vanish inside its own.
    laws = [part.data.law for part in ws.cache("nodes").values() if part.op == "var" and part.data.is_integer]
    is_typed = any(isinstance(law, DensityLaw) for law in laws)
    return tuple(
        (start, stop, True)
        for low, high, mass in runs
        if not has_zero_factor(mass, apart_from=k.bit)
        for start, stop in (_without_zeros(mass, k, low, high) if is_typed or _has_steps(mass) else [(low, high)])
    )


def _without_zeros(mass: Form, k: Symbol, low: Form | None, high: Form | None) -> Iterator[tuple[Form, Form]]:
    if low is not None and high is not None and (width := (high - low).integer) is not None and width <= MAX_TRIED:
        values = (low + i for i in range(width + 1))
        yield from ((value, value) for value in values if holds(substitute(mass, k, value), NONZERO))
        return
    inside = [(side * (k - end), NONNEG) for end, side in ((low, 1), (high, -1)) if end is not None]
    terms = [Term(guards, ONE) for guards in where([*inside, (mass, NONZERO)])]
    yield from ((start, stop) for start, stop, _ in whole_runs(profile(solved_for(terms, k), k)))
