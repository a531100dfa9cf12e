"""Integrating or summing one variable out of a term: its bounds, case by case, and the total between them."""

from contextlib import suppress
from typing import NamedTuple

from symprob.calculus.cases import Guards, assumed, cases, in_order, where
from symprob.calculus.decisions import (
    ANY,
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
    is_diffuse,
    residue,
    settled,
    times,
    wholeness,
)
from symprob.calculus.elementary import power
from symprob.calculus.factoring import cancelled
from symprob.calculus.facts import Facts
from symprob.calculus.fallback import without_closed_form
from symprob.calculus.form import MINUS_INFINITY, ONE, PLUS_INFINITY, ZERO, Form, Symbol, total
from symprob.calculus.functions import floor
from symprob.calculus.identities import outer_atoms
from symprob.calculus.integrals import Turn, integrate
from symprob.calculus.limits import is_infinite
from symprob.calculus.regions import EPSILON, Term, Unsolved, by_width, has_real_parts, joined, put, straightened
from symprob.calculus.structure import by_power_of, coefficients, split_sum
from symprob.calculus.sums import ALWAYS_LISTED, summation
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import attempt, record, setting, ws

MAX_ENUMERATED = 3000
MAX_CUTS = 40


class _Cut(NamedTuple):
    alternatives: Guards


def eliminate(term: Term, x: Symbol, allow_open: bool = False) -> list[Term]:
    """Integrate or sum the term over x."""
    if not x.is_integer:
        for guard in term.guards:
            if guard.mask >= WHOLE and guard.form.has(x) and not is_diffuse(guard.form):
                raise Unsolved(guard.form, x)
            if guard.mask == WHOLE and guard.form.has(x):
                return []
        guards = tuple(g for g in term.guards if not (g.mask == FRACTIONAL and g.form.has(x)))
        cells = straightened(guards, x, keep_points=False)
        return [t for cell in cells for t in _over_range(term._replace(guards=cell), x, allow_open)]
    for guard in term.guards:
        if guard.mask == NIL and (line := coefficients(guard.form, x, 1)) and not line[1].mask & term.variables:
            return _by_equation(term, guard, x, line, allow_open)
    values = _few_values(term, x)
    is_plain_range = all(g.form.mask == x.bit and g.mask < WHOLE for g in term.guards if g.form.has(x))
    if values is None or len(values) > ALWAYS_LISTED or is_plain_range:
        try:
            with attempt():
                return _summed(term, x, allow_open and values is None)
        except NoClosedForm:
            if values is None:
                raise
    found = [t for value in values for t in put(term, x, ONE * value)]
    record("enumeration", x=x, term=term, values=values, result=found)
    return found


def _by_equation(term: Term, equation: Guard, x: Symbol, line: list[Form], allow_open: bool) -> list[Term]:
    def narrowed(*conditions: tuple[Form, int]) -> list[Term]:
        rest = tuple(guard for guard in term.guards if guard is not equation)
        return [term._replace(guards=g) for more in where(conditions) if (g := joined(rest, more)) is not None]

    root = -line[0] / line[1]
    found = [t for part in narrowed((line[1], NONZERO)) for t in put(part, x, root)]
    record("equation", x=x, term=term, root=root, result=found)
    return found + [t for part in narrowed((line[1], NIL), (line[0], NIL)) for t in eliminate(part, x, allow_open)]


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

    def over_range() -> Form | _Cut:
        ends = _ends(own, x, term.variables) if has_real_parts((guard.form for guard in own), x) else None
        if ends is None or isinstance(ends, _Cut):
            return ends or ZERO
        try:
            body = _settled_inside(term.body, own)
            value = _total(body, x, ends[0], ends[1], allow_open)
        except Split as split:
            if not split.mentions(x):
                raise
            is_made = any(g.form == case.form and not g.mask & ~case.mask for g in own for case in split.alternatives)
            if is_made or split.alternatives in ws.cuts or len(ws.cuts) > MAX_CUTS:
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
        for guard in _exhaustive(value.alternatives):
            if (guards := joined(term.guards, more, [guard])) is not None:
                with setting(cuts=(*ws.cuts, value.alternatives)):
                    found += eliminate(term._replace(guards=guards), x, allow_open)
    return found


def _exhaustive(alternatives: Guards) -> Guards:
    """With the rest too: the facts that ruled it out may have been about a changed variable."""
    form, mask = alternatives[0]
    rest = (WHOLE | FRACTIONAL if mask >= WHOLE else ANY) & ~sum(guard.mask for guard in alternatives)
    return (*alternatives, Guard(form, rest)) if rest else alternatives


def _settled_inside(body: Form, own: list[Guard]) -> Form:
    """The equations of this case put in, knowing the range: 0**k depends on it."""
    if not ws.facts.bindings:
        return body
    with setting(facts=assumed(ws.facts, own, check=False) or ws.facts):
        return settled(body)


def _case(start: Facts, fixed: Guards) -> Guards:
    """For the record: the conditions on the other symbols in the current case."""
    return (
        (*fixed, *(g for key, g in ws.facts.guards.items() if start.guards.get(key) != g))
        if ws.steps is not None
        else ()
    )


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
    return floor(value) + 1 if not reached or is_diffuse(value) else -floor(-value)


def _greatest(values: list[Form]) -> Form | None:
    best = None
    for value in values:
        if best is None or not holds(best - value, NONNEG):
            best = value
    return best


def _total(body: Form, x: Symbol, low: Form | None, high: Form | None, allow_open: bool) -> Form:
    """Each power of the observed width is totalled apart, since an infinite total must keep its order."""
    orders = by_width(body)
    return total(_plain_total(part, x, low, high, allow_open) * EPSILON**n for n, part in orders.items())


def _shortened(value: Form) -> Form:
    """Cancel what can be, where sums divide: the normal form does not see it."""
    divisors = [a for m in value.terms for a, e in m if a.head == "base" and len(a.args[0].terms) > 1 and a.mask]
    if divisors and 1 < len(value.terms) < 30 and not is_infinite(value):
        return min(value, cancelled(value), key=lambda form: len(form.terms))
    return value


def _plain_total(body: Form, x: Symbol, low: Form | None, high: Form | None, allow_open: bool) -> Form:
    if is_infinite(body):  # only its sign matters now, and all that multiplies it is positive
        return total(side for side in (PLUS_INFINITY, MINUS_INFINITY) if 1 in by_power_of(body, side.atom))
    failures, key = ws.cache("no closed form"), (body, x, low, high)

    def closed() -> Form:
        try:
            with attempt():
                return (summation if x.is_integer else integrate)(_shortened(body), x, low, high)
        except Split as split:
            if allow_open and split.mentions(x) and (isinstance(split, Turn) or ws.facts is not facts):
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
        if not allow_open or split.mentions(x) or not ws.known_finite:
            raise
        with suppress(NoClosedForm), setting(steps=None):
            cases(closed)
            raise
    return without_closed_form(body, x, low, high)
