"""Terms over regions: their products, their guards solved for a variable, and their point masses."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symprob.calculus.cases import Guards, assumed, cases, in_order, signs_along
from symprob.calculus.decisions import (
    NIL,
    NONZERO,
    WHOLE,
    Guard,
    decide,
    holds,
    possible_signs,
    settled,
    sign,
)
from symprob.calculus.elementary import NotReal, sqrt
from symprob.calculus.form import (
    PLUS_INFINITY,
    ZERO,
    Form,
    Singular,
    Symbol,
    marker,
    symbols_in,
    total,
)
from symprob.calculus.identities import simplified
from symprob.calculus.structure import by_power_of, coefficients
from symprob.calculus.transform import NoClosedForm, conditions_of_value, derivative, substitute
from symprob.calculus.workspace import record, setting, ws

# The width of an observed value. A density carries one factor of it, so an atom outweighs any density.
EPSILON = marker("epsilon", 2)
# Marks an atom of a target, which with the width of an observation would look like a density.
POINT = marker("point", 3)


class Term(NamedTuple):
    """A body where its guards hold, times a point mass at the zero of each delta, summed over its variables."""

    guards: Guards
    body: Form
    variables: int = 0
    deltas: tuple[Form, ...] = ()

    @property
    def mask(self) -> int:
        mask = self.body.mask | self.variables
        for form in (*self.deltas, *(guard.form for guard in self.guards)):
            mask |= form.mask
        return mask


class Unsolved(NoClosedForm):
    """A condition could not be solved for a variable."""

    def __init__(self, form: Form, x: Symbol) -> None:
        self.form, self.x, self.meanings = form, x, dict(ws.meanings)


def joined(*groups: Iterable[Guard]) -> Guards | None:
    """All the guards, with those on one form made one; None if two of them conflict."""
    found: dict[tuple[str, bool], Guard] = {}
    for group in groups:
        for guard in group:
            if present := found.get(key := (guard.form.key, guard.mask >= WHOLE)):
                if not (guard := Guard(guard.form, guard.mask & present.mask)).mask:
                    return None
            found[key] = guard
    return tuple(found.values())


def multiply(first: list[Term], second: list[Term]) -> list[Term]:
    """The product of two sums of terms, without the cells that are plainly empty."""
    found = []
    for a in first:
        facts = assumed(ws.facts, a.guards, check=False) if len(first) > 1 and len(second) > 1 else ws.facts
        for b in second if facts is not None else ():
            if facts is not ws.facts and assumed(facts, b.guards) is None:
                continue
            if (guards := joined(a.guards, b.guards)) is not None:
                found.append(Term(guards, a.body * b.body, a.variables | b.variables, a.deltas + b.deltas))
    return found


def merged(terms: Iterable[Term]) -> list[Term]:
    groups: dict[object, list[Term]] = {}
    for term in terms:
        key = frozenset((g.form.key, g.mask) for g in term.guards), term.variables, term.deltas
        groups.setdefault(key, []).append(term)
    sums = (
        group[0]._replace(body=total(t.body for t in group)) if group[1:] else group[0] for group in groups.values()
    )
    return [term for term in sums if term.body]


def straightened(guards: Guards, x: Symbol, keep_points: bool) -> Iterator[Guards]:
    """Exclusive cells that make up the region, in which each sign guard on x is linear in it."""
    bent = [g for g in guards if g.form.has(x) and g.mask < WHOLE and not coefficients(g.form, x, 1)]
    if not bent:
        yield guards
        return
    guard, *later = in_order(bent)
    straight = tuple(g for g in guards if g not in bent)
    with setting(solving=ws.solving | x.bit if keep_points else ws.solving):
        facts = assumed(ws.facts, in_order(straight))
    if facts is not None:
        with setting(facts=facts):
            try:
                cells = signs_along(guard.form, x, keep_points)
            except NoClosedForm:
                raise Unsolved(guard.form, x) from None
        record("preimage", x=x, guard=guard, within=straight, cells=[c for c, mask in cells if mask & guard.mask])
        for cell, mask in cells:
            if mask & guard.mask and (narrower := joined(straight, cell, later)) is not None:
                if any(g.form.has(x) and not coefficients(g.form, x, 1) for g in cell):
                    raise Unsolved(guard.form, x)
                yield from straightened(narrower, x, keep_points)


def has_real_parts(forms: Iterable[Form], x: Symbol) -> bool:
    """Whether the roots and logarithms without x in them are real. The guards that ensured it may be about to go."""
    conditions = (c for form in forms if form.plain is None for c in conditions_of_value(form))
    with suppress(Singular):
        return all(holds(part, mask) for part, mask in conditions if mask != NONZERO and not part.has(x))
    return True


def put(term: Term, x: Symbol, value: Form) -> list[Term]:
    """The term at x = value."""
    fixed = tuple(guard for guard in term.guards if not guard.form.has(x))
    changing = in_order(guard for guard in term.guards if guard.form.has(x))

    def at_value() -> tuple[Form, tuple[Form, ...]] | None:
        if not has_real_parts([value, *(guard.form for guard in changing)], x):
            return None
        place = settled(value)
        if x.is_integer and not place.has(x) and not holds(place, WHOLE):
            return None
        for guard in changing:
            try:
                form = substitute(guard.form, x, place)
            except (Singular, NotReal):
                return None  # a guard holds only where its form has a real value
            if not x.is_integer and guard.mask != NIL and not form.mask & ~ws.integers and sign(form) & NIL:
                ws.met_boundary = True
            if not holds(form, guard.mask):
                return None
        deltas = tuple(substitute(delta, x, value) for delta in term.deltas)
        try:
            return settled(substitute(term.body, x, place)), deltas
        except Singular:
            if x.is_integer:
                raise
            return PLUS_INFINITY * _width(term.body), deltas  # a density at its pole

    if (facts := assumed(ws.facts, in_order(fixed))) is None:
        return []
    with setting(facts=facts):
        found = [(joined(fixed, more), result) for more, result in cases(at_value) if result and result[0]]
    variables = term.variables if value.has(x) else term.variables & ~x.bit
    return [Term(guards, body, variables, deltas) for guards, (body, deltas) in found if guards is not None]


def by_width(body: Form) -> dict[int, Form]:
    """The body's coefficient of each power of the observed width."""
    return by_power_of(body, EPSILON.atom)


def _width(body: Form) -> Form:
    return EPSILON ** min(by_width(body))


def resolve_delta(term: Term, x: Symbol) -> list[Term]:
    """Integrate x against the first point mass: the term at each root, over the size of the slope there."""
    delta, rest = term.deltas[0], term._replace(deltas=term.deltas[1:])
    cells: list[Guards]
    with setting(solving=ws.solving | x.bit):
        if (line := coefficients(delta, x, 1)) and line[1].rational is not None:
            cells = [(Guard(delta, NIL),)]
        elif (
            facts := assumed(
                ws.facts,
                in_order(g for g in term.guards if g.mask != NIL or not g.form.mask & term.variables & ~ws.integers),
            )
        ) is None:
            return []
        else:
            with setting(facts=facts):
                try:
                    cells = [cell for cell, mask in signs_along(delta, x, True) if mask == NIL]
                except NoClosedForm:
                    raise Unsolved(delta, x) from None
    found = []
    for cell in cells:
        equation = next((g for g in cell if g.mask == NIL and g.form.has(x)), None)
        if (guards := joined(term.guards, (g for g in cell if g is not equation))) is None:
            continue
        if equation is None:  # the equation holds throughout this cell
            found.append(rest._replace(guards=guards))
            continue
        if not (line := coefficients(equation.form, x, 1)):
            raise Unsolved(delta, x)
        with setting(facts=assumed(ws.facts, in_order(g for g in guards if not g.form.has(x))) or ws.facts):
            root = -line[0] / line[1]
            parts = [part for t in put(rest._replace(guards=guards), x, root) for part in _stretched(t, delta, x, root)]
        record("point mass", x=x, term=term, root=root, result=parts)
        found += parts
    return found


def _stretched(term: Term, delta: Form, x: Symbol, root: Form) -> list[Term]:
    def jacobian() -> Form:
        # Where the equation is g(x) = y, the root's slope in y is the same quantity in simpler words.
        for y in symbols_in(delta.mask & ~x.bit & ~term.variables & ws.generic):
            if (line := coefficients(delta, y, 1)) and line[1].rational is not None:
                slope = simplified(derivative(settled(root), y) / line[1])
                break
        else:
            try:
                slope = simplified(settled(substitute(derivative(delta, x), x, root)))
            except Singular:
                return ZERO  # the function is vertical there
            if not slope:
                return PLUS_INFINITY
            slope = 1 / slope
        if possible_signs(slope) & NONZERO == NONZERO and any(
            f.plain is None for f, _ in slope.factored()[1] if f.mask
        ):
            return sqrt(slope**2)
        return slope * decide(slope)

    if (facts := assumed(ws.facts, in_order(term.guards))) is None:
        return []
    with setting(facts=facts):
        try:
            found = cases(jacobian)
        except Singular:
            raise Unsolved(delta, x) from None
    return [term._replace(guards=term.guards + more, body=term.body * size * EPSILON) for more, size in found if size]


def as_density(terms: list[Term]) -> list[Term]:
    """The terms without their one factor of the observed width. NoClosedForm if the law has an atom."""
    if any(set(by_width(term.body)) != {1} for term in terms):
        raise NoClosedForm
    return [term._replace(body=term.body / EPSILON) for term in terms]
