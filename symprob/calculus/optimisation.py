"""The greatest value of a product of powers over a region, in several symbols, and whether any point has it.

The symbols go one at a time. Each place where the function may peak in one symbol leaves a smaller problem in the
others, and the heights are compared only when no symbol is left.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symprob.calculus.cases import Guards, assumed, cases, in_order
from symprob.calculus.decisions import NIL, NONZERO, WHOLE, Guard, holds, settled, surely
from symprob.calculus.extrema import Stretch, compare, stretches
from symprob.calculus.form import ONE, PLUS_INFINITY, ZERO, Form, Singular, Symbol, product, total
from symprob.calculus.identities import simplified
from symprob.calculus.integrals import between
from symprob.calculus.intervals import profile, solved_for
from symprob.calculus.limits import End, is_infinite, limit
from symprob.calculus.regions import Term, Unsolved, put
from symprob.calculus.structure import coefficients, mask_of
from symprob.calculus.transform import NoClosedForm, conditions_of_value, derivative, is_piecewise_smooth, substitute
from symprob.calculus.workspace import check_deadline, setting, ws

Powers = tuple[tuple[Form, int], ...]  # a product of factors that are not negative, kept apart for their logarithms
UNBOUNDED: Powers = ((PLUS_INFINITY, 1),)
MAX_LISTED = 1000  # whole values that are tried one by one


class Candidate(NamedTuple):
    """A function where its guards hold, after some of its symbols have been put where it may be greatest."""

    guards: Guards
    height: Powers
    place: tuple[tuple[Symbol, Form], ...] = ()  # each value is in the symbols that come later
    approached: Symbol | None = None  # the height is only a limit in this symbol
    level: Symbol | None = None  # the height is the same on a whole interval of this symbol


class NoMaximum(Exception):
    """The function has no one greatest point."""

    def __init__(self, x: Symbol, is_attained: bool) -> None:
        self.x, self.is_attained = x, is_attained


def multiplied_out(powers: Powers) -> Form:
    return product(settled(factor) ** n for factor, n in powers)


def approach(powers: Powers, x: Symbol, end: End) -> Powers:
    """The limit of the product."""
    if end.point is not None:
        for factor, _ in powers:
            for part, mask in conditions_of_value(factor):
                if mask == NONZERO and part.has(x):
                    with suppress(Singular):  # x/(x + y) tends to 0 with x, but not where y = 0
                        holds(substitute(part, x, end.point), NIL)
        with suppress(Singular):
            return tuple((settled(substitute(factor, x, end.point)), n) for factor, n in powers)
    value = limit(multiplied_out(powers), x, end)
    return UNBOUNDED if is_infinite(value) else ((value, 1),)


def candidates(start: Candidate, symbols: list[Symbol]) -> list[Candidate]:
    """Among these, which are free of the symbols, is every greatest point and the least upper bound."""
    check_deadline()
    if not symbols:
        return [start]
    failures = []
    for x in sorted(symbols, key=lambda x: _pinned(start.guards, x) is None):
        others = [y for y in symbols if y is not x]
        try:
            return [found for rest in _without(start, x) for found in candidates(rest, others)]
        except NoClosedForm as failure:
            failures.append(failure)
    raise failures[0]


def _pinned(guards: Guards, x: Symbol) -> Form | None:
    for form, mask in guards:
        if mask == NIL and form.has(x) and (line := coefficients(form, x, 1)) and surely(line[1], NONZERO):
            return -line[0] / line[1]
    return None


def _without(start: Candidate, x: Symbol) -> list[Candidate]:
    fixed = tuple(guard for guard in start.guards if not guard.form.has(x))
    if (facts := assumed(ws.facts, in_order(fixed))) is None:
        return []
    with setting(facts=facts):
        region = _region(tuple(guard for guard in start.guards if guard.form.has(x)), x)
        found = cases(lambda: [peak for peak in _peaks(start, region, x) if all(f for f, _ in peak.height)])
    if any(guard.form.has(x) for guards, _ in found for guard in guards):
        raise NoClosedForm
    return [peak._replace(guards=(*fixed, *guards)) for guards, peaks in found for peak in peaks]


def _region(guards: Guards, x: Symbol) -> list[Term]:
    """Exclusive cells that make up the region, with guards that are linear in x."""
    if (value := _pinned(guards, x)) is not None:
        return [Term((*term.guards, Guard(x - value, NIL)), ONE) for term in put(Term(guards, ONE), x, value)]
    for whole in (guard.form for guard in guards if guard.mask == WHOLE):
        if (facts := assumed(ws.facts, in_order(guard for guard in guards if guard.mask < WHOLE))) is None:
            return []
        with setting(facts=facts):
            low, high = facts.range(whole)
        if low is not None and high is not None and high.value - low.value <= MAX_LISTED:
            others = [guard for guard in guards if guard != Guard(whole, WHOLE)]
            values = range(int(low.value.ceil()), int(high.value.floor()) + 1)
            return [term for k in values for term in _region((Guard(whole - k, NIL), *others), x)]
    return solved_for([Term(guards, ONE)], x)


def _peaks(start: Candidate, region: list[Term], x: Symbol) -> Iterator[Candidate]:
    """The local maxima in one symbol, and the open ends towards which the function rises."""
    shape = profile(region, x)
    if not any((*shape.between, *shape.at)):
        return
    powers = tuple((settled(factor), n) for factor, n in start.height)
    if not all(factor for factor, _ in powers):
        return

    def peak(end: End, height: Powers, is_inside: bool) -> Candidate:
        if is_inside and end.point is not None and height != UNBOUNDED:
            return start._replace(height=height, place=(*start.place, (x, end.point)))
        return start._replace(height=height, approached=start.approached or x)

    for i, point in enumerate(shape.points):
        if shape.at[i] and not shape.between[i] and not shape.between[i + 1]:
            yield peak(End(point, 0), tuple((settled(substitute(f, x, point)), n) for f, n in powers), True)
    for i in (i for i, is_inside in enumerate(shape.between) if is_inside):
        first, last = shape.ends(i)
        for low, high, direction in _slopes(powers, x, first, last):
            if direction < 0 and low is not first:
                continue  # the stretch before has led up to it
            end = End(high if direction > 0 else low, direction) if direction else End(_inner_point(low, high), 1)
            with between(x, low, high), setting(generic=ws.generic & ~x.bit):
                height = approach(powers, x, end)
            if not direction:
                yield peak(end, height, True)._replace(level=start.level or x)
            elif direction < 0:
                yield peak(end, height, low is not None and bool(shape.at[i - 1]))
            else:
                yield peak(end, height, high is not last or (high is not None and bool(shape.at[i])))


def _slopes(powers: Powers, x: Symbol, low: Form | None, high: Form | None) -> list[Stretch]:
    """Where the product rises and falls. The slope of its logarithm is a short sum, so that is tried first."""
    varying = [(factor, n) for factor, n in powers if factor.has(x)]
    for factor, _ in varying:
        if not is_piecewise_smooth(factor, x):
            raise Unsolved(factor, x)
    with between(x, low, high):
        score = simplified(total(derivative(factor, x) / factor * n for factor, n in varying))
    with suppress(NoClosedForm):
        return stretches(score, x, low, high)
    return stretches(simplified(derivative(multiplied_out(powers), x)), x, low, high)


def _inner_point(low: Form | None, high: Form | None) -> Form:
    if low is None:
        return ZERO if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


def greatest(found: list[Candidate], symbols: list[Symbol]) -> tuple[Form, ...] | None:
    """The one point at which the function is greatest, in the current case; None if it is zero everywhere."""
    best: list[Candidate] = []
    top = ZERO
    for candidate in found:
        if _is_live(candidate):
            height = multiplied_out(candidate.height)
            if (order := compare(height, top) if best else 1) >= 0:
                best, top = [candidate] if order else [*best, candidate], height
    if not best:
        return None
    attained = [candidate for candidate in best if candidate.approached is None]
    if not attained:
        raise NoMaximum(best[0].approached or symbols[0], False)
    for candidate in attained:
        if candidate.level is not None:
            raise NoMaximum(candidate.level, True)
    point, *others = (_point(candidate, symbols) for candidate in attained)
    for other in others:
        for x, ours, theirs in zip(symbols, point, other):
            if not holds(ours - theirs, NIL):
                raise NoMaximum(x, True)
    return point


def _is_live(candidate: Candidate) -> bool:
    return all(holds(*guard) for guard in in_order(candidate.guards)) and not any(
        holds(factor, NIL) for factor, _ in candidate.height
    )


def _point(candidate: Candidate, symbols: list[Symbol]) -> tuple[Form, ...]:
    values: dict[Symbol, Form] = {}
    for x, value in reversed(candidate.place):
        for y, known in values.items():
            value = substitute(value, y, known)
        values[x] = settled(value)
    if mask_of(values.values()) & mask_of(symbols):
        raise NoClosedForm
    return tuple(values[x] for x in symbols)
