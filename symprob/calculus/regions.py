"""Terms over regions, and the elimination of one variable from a term."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symprob.calculus.cases import Guards, assumed, cases, in_order, signs_along, where
from symprob.calculus.decisions import (
    FRACTIONAL,
    MAX_RESIDUES,
    NEG,
    NIL,
    NONNEG,
    NONZERO,
    POS,
    WHOLE,
    Guard,
    Split,
    decide,
    holds,
    integer_denominator,
    is_null,
    possible_signs,
    residue,
    settled,
    times,
    wholeness,
)
from symprob.calculus.elementary import NotReal, power, sqrt
from symprob.calculus.factoring import cancelled
from symprob.calculus.fallback import without_closed_form
from symprob.calculus.form import MINUS_INFINITY, ONE, PLUS_INFINITY, ZERO, Form, Singular, Symbol, marker, symbols_in, total
from symprob.calculus.functions import floor
from symprob.calculus.identities import outer_atoms, simplified
from symprob.calculus.integrals import Turn, integrate
from symprob.calculus.limits import is_infinite
from symprob.calculus.structure import by_power_of, coefficients, split_sum
from symprob.calculus.sums import ALWAYS_LISTED, summation
from symprob.calculus.transform import NoClosedForm, derivative, substitute
from symprob.calculus.workspace import attempt, record, setting, ws

# The width of an observed value. A density carries one factor of it, so an atom outweighs any density.
EPSILON = marker("epsilon", 2)
MAX_ENUMERATED = 3000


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


class _Cut(NamedTuple):
    alternatives: Guards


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
    sums = (group[0]._replace(body=total(t.body for t in group)) if group[1:] else group[0] for group in groups.values())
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


def put(term: Term, x: Symbol, value: Form) -> list[Term]:
    """The term at x = value."""
    fixed = tuple(guard for guard in term.guards if not guard.form.has(x))
    changing = in_order(guard for guard in term.guards if guard.form.has(x))

    def at_value() -> tuple[Form, tuple[Form, ...]] | None:
        place = settled(value)
        if x.is_integer and not place.has(x) and not holds(place, WHOLE):
            return None
        for guard in changing:
            try:
                form = substitute(guard.form, x, place)
            except (Singular, NotReal):
                return None  # a guard holds only where its form has a real value
            if not form and not x.is_integer and guard.mask != NIL:
                ws.cache("edges met")[x.index] = True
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


def resolve_delta(term: Term, x: Symbol) -> list[Term]:
    """Integrate x against the first point mass: the term at each root, over the size of the slope there."""
    delta, rest = term.deltas[0], term._replace(deltas=term.deltas[1:])
    with setting(solving=ws.solving | x.bit):
        if (line := coefficients(delta, x, 1)) and line[1].rational is not None:
            cells = [(Guard(delta, NIL),)]
        elif (facts := assumed(ws.facts, in_order(g for g in term.guards if g.mask != NIL or not g.form.mask & term.variables & ~ws.integers))) is None:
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
        if possible_signs(slope) & NONZERO == NONZERO and any(f.plain is None for f, _ in slope.factored()[1] if f.mask):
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


def eliminate(term: Term, x: Symbol, allow_open: bool = False) -> list[Term]:
    """Integrate or sum the term over x."""
    if not x.is_integer:
        if any(guard.mask == WHOLE and guard.form.has(x) for guard in term.guards):
            return []
        guards = tuple(g for g in term.guards if not (g.mask == FRACTIONAL and g.form.has(x)))
        cells = straightened(guards, x, keep_points=False)
        return [t for cell in cells for t in _over_range(term._replace(guards=cell), x, allow_open)]
    for guard in term.guards:
        if guard.mask == NIL and (line := coefficients(guard.form, x, 1)) and line[1].rational is not None:
            found = put(term._replace(guards=tuple(g for g in term.guards if g is not guard)), x, -line[0] / line[1])
            record("equation", x=x, term=term, root=-line[0] / line[1], result=found)
            return found
    values = _few_values(term, x)
    if values is None or len(values) > ALWAYS_LISTED or all(g.form.mask == x.bit for g in term.guards if g.form.has(x) and g.mask < WHOLE) and not any(g.mask >= WHOLE for g in term.guards):
        try:
            with attempt():
                return _summed(term, x, allow_open and values is None)
        except NoClosedForm:
            if values is None:
                raise
    found = [t for value in values for t in put(term, x, ONE * value)]
    record("enumeration", x=x, term=term, values=values, result=found)
    return found


def _few_values(term: Term, x: Symbol) -> range | None:
    own = [guard for guard in term.guards if guard.form.mask == x.bit and guard.mask < WHOLE]
    low, high = ws.facts.only(own).range(x)
    if low is None or high is None or high.value - low.value > MAX_ENUMERATED:
        return None
    return range(int(low.value.ceil()), int(high.value.floor()) + 1)


def _summed(term: Term, x: Symbol, allow_open: bool) -> list[Term]:
    for guard in term.guards:
        if guard.mask >= WHOLE and guard.form.has(x):
            return [t for part in _by_residue(term, guard, x) for t in eliminate(part, x, allow_open)]
    cells = straightened(term.guards, x, keep_points=True)
    return [t for cell in cells for t in _over_range(term._replace(guards=cell), x, allow_open)]


def _by_residue(term: Term, guard: Guard, x: Symbol) -> list[Term]:
    """Terms without a guard that says whether something in the integer x is whole."""
    constant, varying = split_sum(guard.form, x)
    period = integer_denominator(varying)
    if period is None or period > 50 * MAX_RESIDUES:
        raise Unsolved(guard.form, x)
    rest = term._replace(guards=tuple(g for g in term.guards if g is not guard))
    if period == 2 and outer_atoms(term.body, "gamma") and wholeness(2 * guard.form) and coefficients(varying, x, 1):
        # Averaging with the alternating series keeps the factorials as they are.
        parity = power(-1, 2 * guard.form) * (1 if guard.mask == WHOLE else -1)
        return [rest._replace(body=term.body * (1 + parity) / 2)]
    found = []
    for r in range(period):
        for more in where([(constant + substitute(varying, x, ONE * r), guard.mask)]):
            part = rest._replace(guards=rest.guards + more)
            found += put(part, x, x * period + r) if period > 1 else [part]
    return found


def _over_range(term: Term, x: Symbol, allow_open: bool) -> list[Term]:
    fixed = tuple(guard for guard in term.guards if not guard.form.has(x))
    own = [guard for guard in term.guards if guard.form.has(x)]
    if (facts := assumed(ws.facts, in_order(fixed))) is None:
        return []

    def over_range() -> Form | _Cut | list[Term]:
        ends = _ends(own, x, term.variables)
        if ends is None or isinstance(ends, _Cut):
            return ends or ZERO
        body = settled(term.body)
        try:
            value = _total(body, x, ends[0], ends[1], allow_open)
        except Split as split:
            if not split.alternatives[0].form.has(x):
                raise
            if any(g.form == case.form and not g.mask & ~case.mask for g in own for case in split.alternatives) or len(own) > 40:
                raise NoClosedForm from None
            return _Cut(split.alternatives)
        record("range", x=x, guards=own, body=body, low=ends[0], high=ends[1], value=value, case=_case(facts, fixed))
        return value

    with setting(facts=facts):
        results = cases(over_range)
    found = []
    for more, value in results:
        if isinstance(value, Form):
            if value and (guards := joined(fixed, more)) is not None:
                found.append(Term(guards, value, term.variables & ~x.bit, term.deltas))
            continue
        for guard in value.alternatives:  # type: ignore[union-attr]
            if (guards := joined(term.guards, more, [guard])) is not None:
                found += eliminate(term._replace(guards=guards), x, allow_open)
    return found


def _case(start: object, fixed: Guards) -> Guards:
    """For the record: the conditions on the other symbols in the current case."""
    return (*fixed, *(g for key, g in ws.facts.guards.items() if start.guards.get(key) != g)) if ws.steps is not None else ()  # type: ignore[attr-defined]


def _ends(own: list[Guard], x: Symbol, variables: int) -> tuple[Form | None, Form | None] | _Cut | None:
    """The greatest lower bound and the least upper bound on x; None if there is nothing between them."""
    lower, upper = [], []
    for guard in own:
        form = settled(guard.form)
        line = coefficients(form, x, 1) if form.has(x) else [form, ZERO]
        if line is None:
            raise Unsolved(form, x)
        if not (direction := decide(line[1])):
            if not holds(line[0], guard.mask):
                return None
            continue
        root, mask = -line[0] / line[1], times(guard.mask, POS if direction > 0 else NEG)
        if mask == NONZERO and x.is_integer:
            return _Cut((Guard(guard.form, NEG), Guard(guard.form, POS)))
        if mask == NIL and not (x.is_integer and holds(root, WHOLE)):
            return None
        if not mask & NEG:
            lower.append(_whole_bound(root, mask & NIL, variables) if x.is_integer else root)
        if not mask & POS:
            upper.append(-_whole_bound(-root, mask & NIL, variables) if x.is_integer else root)
    low, high = _greatest(lower), _greatest([-end for end in upper])
    if low is not None and high is not None and not holds(-high - low, NONNEG if x.is_integer else POS):
        return None
    return None if low is None else settled(low), None if high is None else -settled(high)


def _whole_bound(value: Form, reached: int, variables: int) -> Form:
    """The least integer above a value, or at it if it may be reached."""
    if wholeness(value):
        return value if reached else value + 1
    if value.mask & variables and (period := integer_denominator(value)) is not None and period <= MAX_RESIDUES:
        part = residue(value, period)
        return value - part + (1 if part or not reached else 0)
    return floor(value) + 1 if not reached or is_null(value) else -floor(-value)


def _greatest(values: list[Form]) -> Form | None:
    best = None
    for value in values:
        if best is None or not holds(best - value, NONNEG):
            best = value
    return best


def _width(body: Form) -> Form:
    return EPSILON ** min(by_power_of(body, EPSILON.atom))  # type: ignore[arg-type,type-var,operator]


def _total(body: Form, x: Symbol, low: Form | None, high: Form | None, allow_open: bool) -> Form:
    """Each power of the observed width is totalled apart, since an infinite total must keep its order."""
    orders = by_power_of(body, EPSILON.atom)  # type: ignore[arg-type]
    return total(_plain_total(part, x, low, high, allow_open) * EPSILON**n for n, part in orders.items())  # type: ignore[operator]


def _shortened(value: Form) -> Form:
    """Cancel what can be, where sums divide: the normal form does not see it."""
    divisors = [a for m in value.terms for a, e in m if a.head == "base" and len(a.args[0].terms) > 1 and a.mask]
    if divisors and 1 < len(value.terms) < 30 and not is_infinite(value):
        return min(value, cancelled(value), key=lambda form: len(form.terms))
    return value


def _plain_total(body: Form, x: Symbol, low: Form | None, high: Form | None, allow_open: bool) -> Form:
    if is_infinite(body):  # only its sign matters now, and all that multiplies it is positive
        return total(side for side in (PLUS_INFINITY, MINUS_INFINITY) if 1 in by_power_of(body, side.atom))  # type: ignore[arg-type]
    failures, key = ws.cache("no closed form"), (body, x, low, high)

    def closed() -> Form:
        try:
            with attempt():
                return (summation if x.is_integer else integrate)(_shortened(body), x, low, high)
        except Split as split:
            if allow_open and split.alternatives[0].form.has(x) and (isinstance(split, Turn) or ws.facts is not facts):
                raise NoClosedForm from None
            raise

    facts = ws.facts
    try:
        if failures.get(key) == facts.guards:
            raise NoClosedForm
        return _shortened(closed())
    except NoClosedForm:
        failures[key] = facts.guards
        if not allow_open:
            raise
    except Split as split:
        # Special values are not worth cases of their own if the general one has no closed form.
        if not allow_open or split.alternatives[0].form.has(x) or not ws.cache("known finite").get(True):
            raise
        with suppress(NoClosedForm), setting(steps=None):
            cases(closed)
            raise
    return without_closed_form(body, x, low, high)
