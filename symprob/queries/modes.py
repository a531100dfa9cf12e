"""Modes, from the density or mass function."""

from contextlib import suppress
from typing import Any, Unpack

import sympy

from symprob.calculus.decisions import NIL, POS, decide, holds
from symprob.calculus.elementary import NotReal
from symprob.calculus.extrema import maxima, stretches
from symprob.calculus.form import ONE, Form, Symbol, as_form, total
from symprob.calculus.functions import ceiling, floor
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.intervals import Profile
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import check_size, record, setting
from symprob.engine.given import Given
from symprob.engine.nodes import Node, is_whole
from symprob.engine.solving import Options, Query, solve
from symprob.errors import UndefinedError
from symprob.families.recognition import whole_runs
from symprob.model.numbers import exact
from symprob.queries.distributions import argument, density_terms, mass_terms, shape_of
from symprob.queries.spans import Spans, as_set

MAX_MODES = 5000


def _mode(given: Given, item: Node) -> Spans:
    if (table := given.distinct_table([item], insist=not is_whole(item))) is not None:
        return _greatest([(as_form(key[0]), as_form(key[0]), as_form(weight)) for key, weight in table.weights.items()])
    if not given.is_discrete(item):
        x = argument(item, False)
        try:
            with setting(generic=x.bit):
                peaks = maxima(shape := shape_of(density_terms, given, item, x), x)
        except UndefinedError:
            with suppress(NoClosedForm):
                return _heaviest_atoms(given, item)
            raise
        record("mode", node=item, shape=shape, x=x, peaks=peaks)
        return tuple((low, high, False) for low, high, _ in peaks if low is not None and high is not None)
    if not is_whole(item) or item.op == "affine":
        if item.op != "affine" or not decide(item.data[1]):
            return _heaviest_atoms(given, item)
        values: list[Form] = []
        for low, high, _ in _mode(given, item.args[0]):
            if low is None or high is None or (width := (high - low).integer) is None:
                raise NoClosedForm
            check_size(len(values) + width, MAX_MODES, "modes in a set")
            values += [item.data[0] + item.data[1] * (low + i) for i in range(width + 1)]
        return tuple((value, value, False) for value in values)
    k = argument(item, True)
    shape = shape_of(mass_terms, given, item, k)
    record("mode", node=item, shape=shape, x=k, peaks=[])
    return _whole_modes(shape, k)


def _heaviest_atoms(given: Given, item: Node) -> Spans:
    """NoClosedForm unless finitely many values hold all the probability."""
    x = argument(item, False)
    with setting(steps=None):
        shape = shape_of(mass_terms, given, item, x)
    atoms = [(point, point, substitute(mass, x, point)) for point, mass in zip(shape.points, shape.at) if mass]
    if not is_zero(1 - total(mass for *_, mass in atoms)):
        raise NoClosedForm
    return _greatest(atoms)


def _greatest(candidates: list[tuple[Any, Any, Form]]) -> Spans:
    best = candidates[:1]
    for candidate in candidates[1:]:
        side = decide(simplified(candidate[2] - best[0][2]))
        best = [candidate] if side > 0 else [*best, candidate] if side == 0 else best
    return tuple((low, high, True) for low, high, _ in best)


def _whole_modes(shape: Profile, k: Symbol) -> Spans:
    """A mass function peaks where the ratio of neighbouring masses falls through 1."""
    x = argument(None, False)
    runs = whole_runs(shape)
    candidates = []
    for start, stop, mass in runs:
        if not mass.has(k) or (start is not None and stop is not None and holds(stop - start, NIL)):
            candidates.append((start, stop, substitute(mass, k, start)))
            continue
        try:
            gap = substitute(simplified(substitute(mass, k, k + 1) / mass) - 1, k, x)
        except NotReal:
            raise NoClosedForm from None  # it alternates, so it has no value between the integers
        found = stretches(gap, x, None if start is None else start - 1, stop)
        turns = [b.low for a, b in zip(found, found[1:]) if a.direction > 0 > b.direction]
        places = [start] * (found[0].direction < 0) + [stop] * (found[-1].direction > 0)
        if len(runs) == 1 and len(turns) == 1 and not places:  # the two are one unless the turn is at a whole number
            lower = ceiling(turns[0])
            return tuple(
                (end, end, True)
                for end in (lower, floor(turns[0]) + 1)
                if start is None or end is not lower or holds(turns[0] - start + 1, POS)
            )
        places += [end for turn in turns for end in {ceiling(turn), floor(turn) + 1}]
        candidates += [
            (place, place, substitute(mass, k, place) if len(runs) + len(places) > 2 else ONE) for place in places
        ]
    return _greatest(candidates)


def mode(X: Any, **options: Unpack[Options]) -> sympy.Set:
    """The set of values at which the density or mass is greatest.

    >>> mode(Poisson("K", 3))
    {2, 3}
    """
    return solve(Query(_mode, [exact(X, "the variable of mode")], labels=True, spell=as_set, name="mode"), **options)
