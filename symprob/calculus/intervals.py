"""A sum of guarded terms as a function of one symbol: its break points in order, and its formula between them."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cmp_to_key
from typing import NamedTuple

from symprob.calculus.cases import Guards, assumed, cases, in_order
from symprob.calculus.decisions import NEG, NIL, POS, WHOLE, Guard, decide, holds, settled, times, wholeness
from symprob.calculus.facts import reduced
from symprob.calculus.form import ZERO, Form, Symbol, total
from symprob.calculus.regions import Term, Unsolved, straightened
from symprob.calculus.structure import as_polynomial, coefficients
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_deadline, setting, ws

Cell = tuple[Guards, Form]


class Profile(NamedTuple):
    """between[i] holds just below points[i], and at[i] at it; between has one more entry, for beyond the last."""

    points: list[Form]
    between: list[Form]
    at: list[Form]

    def ends(self, i: int) -> tuple[Form | None, Form | None]:
        return self.points[i - 1] if i else None, self.points[i] if i < len(self.points) else None


def value_of(terms: Iterable[Term]) -> Form:
    """The sum of the terms whose guards hold in the current case."""
    return total(settled(t.body) for t in terms if all(holds(g.form, g.mask) for g in in_order(t.guards)))


def solved_for(terms: list[Term], x: Symbol) -> list[Term]:
    with setting(steps=None):
        cells = [(t, list(straightened(t.guards, x, keep_points=not x.bit & ws.generic))) for t in terms]
    return [term._replace(guards=guards) for term, found in cells for guards in found]


def _bounds(term: Term, x: Symbol) -> list[tuple[Form, int]] | None:
    """The roots of the term's guards on x, each with the side to be on; None if another guard fails."""
    found = []
    for guard in in_order(term.guards):
        if not guard.form.has(x) and not holds(guard.form, guard.mask):
            return None
    for guard in term.guards:
        if guard.form.has(x):
            form = settled(guard.form)
            line = coefficients(form, x, 1) if form.has(x) else [form, ZERO]
            if line is None or guard.mask >= WHOLE:
                raise Unsolved(form, x)
            if direction := decide(line[1]):
                found.append((-line[0] / line[1], times(guard.mask, POS if direction > 0 else NEG)))
            elif not holds(line[0], guard.mask):
                return None
    return found


def in_ascending_order(values: list[Form]) -> list[Form]:
    def compare(a: Form, b: Form) -> int:
        return decide(a - b)

    if all(value.rational is not None for value in values):
        return sorted(values, key=lambda value: value.rational)
    return sorted(values, key=cmp_to_key(compare))


def profile(terms: list[Term], x: Symbol) -> Profile:
    """For terms whose guards are linear in x."""
    live = [(bounds, term.body) for term in terms if (bounds := _bounds(term, x)) is not None]
    roots = list({root: None for bounds, _ in live for root, _ in bounds})
    numeric = all(root.rational is not None for root in roots)
    roots = in_ascending_order(roots)
    points: list[Form] = []
    place = {}
    for root in roots:
        if not points or numeric or decide(root - points[-1]):
            points.append(root)
        place[root] = 2 * len(points) - 1  # even places are the gaps, and odd ones the points
    changes: list[list[Form]] = [[] for _ in range(2 * len(points) + 2)]
    for bounds, body in live:
        spans = [(0, 2 * len(points) + 1)]
        for root, mask in bounds:
            p = place[root]
            sides = [s for s, bit in (((0, p), NEG), ((p, p + 1), NIL), ((p + 1, len(changes)), POS)) if mask & bit]
            spans = [(max(a, c), min(b, d)) for a, b in spans for c, d in sides if max(a, c) < min(b, d)]
        for start, stop in spans:
            changes[start].append(body := settled(body))
            changes[stop].append(-body)
    values, running = [], ZERO
    for change in changes[:-1]:
        values.append(running := total([running, *change]) if change else running)
    return Profile(points, values[::2], values[1::2])


def cells_of(shape: Profile, x: Symbol) -> list[Cell]:
    """The intervals in order, and the points between them unless x is continuous."""
    found: list[Cell] = []
    for i, value in enumerate(shape.between):
        check_deadline()
        low, high = shape.ends(i)
        sides = [Guard(*reduced(x - end, mask)) for end, mask in ((low, POS), (high, NEG)) if end is not None]
        if not (x.is_integer and len(sides) == 2 and assumed(ws.facts, sides) is None):
            found.append((tuple(sides), value))
        if high is not None and not x.bit & ws.generic and not (x.is_integer and wholeness(high) is False):
            found.append(((Guard(*reduced(x - high, NIL)),), shape.at[i]))
    return found


def partition(terms: list[Term], symbols: list[Symbol]) -> list[Cell]:
    """Exclusive cells that cover everything, each with the sum of the terms on it."""
    if len(symbols) == 1:
        (x,) = symbols
        with suppress(NoClosedForm), attempt():
            terms = solved_for(terms, x)
            split = cases(lambda: cells_of(profile(terms, x), x))
            return [((*outer, *guards), value) for outer, cells in split for guards, value in cells]
    for x in symbols if len(symbols) > 1 else ():
        with suppress(NoClosedForm):
            terms = [t for term in terms for t in (solved_for([term], x) if _has_roots(term, x) else [term])]
    return cases(lambda: value_of(terms))


def _has_roots(term: Term, x: Symbol) -> bool:
    return any(guard.form.has(x) and as_polynomial(guard.form, x) is None for guard in term.guards)
