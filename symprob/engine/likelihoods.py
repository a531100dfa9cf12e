"""The likelihood of independent observations at every value of the symbols, single values and closed ends too."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import sympy

from symprob.calculus.cases import Guards, cases, in_order
from symprob.calculus.decisions import FRACTIONAL, MASK_OF, NIL, NONNEG, POS, WHOLE, Guard, decide, holds, surely
from symprob.calculus.form import ZERO, Form, Symbol, new_symbol, total
from symprob.calculus.intervals import solved_for, value_of
from symprob.calculus.limits import End, is_infinite
from symprob.calculus.optimisation import UNBOUNDED, Powers, approach, multiplied_out
from symprob.calculus.regions import EPSILON, Term, Unsolved, by_width, put
from symprob.calculus.structure import line_of
from symprob.calculus.transform import is_piecewise_smooth
from symprob.calculus.workspace import setting
from symprob.engine.evaluation import constant_value
from symprob.engine.measure import Request, measure
from symprob.engine.nodes import Node, const, is_countable, relation
from symprob.engine.observations import likelihood_node
from symprob.engine.sampling import without_statistics
from symprob.engine.sources import NamedLaw

Factor = tuple[Callable[[], Form], int]  # its value in the current case, and its power


class Cell(NamedTuple):
    guards: Guards
    order: int  # how many of the data have only a density. An atom outweighs a density, so the least order wins
    height: Powers


def likelihood_cells(item: Node, data: list[Node], exclusions: list[Term]) -> list[Cell]:
    """The exclusive cells in which the data are possible."""
    factors = _factors(item, Counter(data))

    def weigh() -> tuple[int, Powers] | None:
        if value_of(exclusions):
            return None
        order, powers = 0, []
        for factor, count in factors:
            if not (value := factor()):
                return None
            ((width, part),) = by_width(value).items()
            order += width * count
            powers.append((part, count))
        return order, UNBOUNDED if any(is_infinite(value) for value, _ in powers) else tuple(powers)

    return [Cell(guards, *found) for guards, found in cases(weigh) if found]


def _factors(item: Node, counts: Counter[Node]) -> list[Factor]:
    if _is_plain_family(item, list(counts)):
        whole = likelihood_node(item.data, Counter({datum.data: count for datum, count in counts.items()}))
        return [(lambda: constant_value(whole), 1)]
    data = list(counts)
    if all(datum.op == "const" and datum.data.rational is not None for datum in data):
        data.sort(key=lambda datum: datum.data.rational)
        data.insert(0, data.pop())  # the extremes settle the support first
    (item,), _ = without_statistics([item], [])
    if is_countable(item):
        return [(_mass(item, datum), counts[datum]) for datum in data]
    x = new_symbol(sympy.Dummy("y", real=True))
    request = Request(conditions=(relation(item - const(x), NIL),))
    with setting(steps=None):
        atoms = [Term(t.guards, part) for t in measure(request) if (part := by_width(t.body).get(0))]
    with setting(generic=0 if atoms else x.bit):  # single values of x matter only where they have weight
        terms = measure(request)
    with setting(generic=x.bit):
        density = solved_for([Term(t.guards, part) for t in terms if (part := by_width(t.body).get(1))], x)
    return [(_mass_and_density(atoms, density, x, datum), counts[datum]) for datum in data]


def _is_plain_family(item: Node, data: list[Node]) -> bool:
    """Whether a family's own formula serves: no datum can be on an end that it leaves out."""
    if item.op != "var" or not isinstance(law := item.data.law, NamedLaw) or item.data.parents:
        return False
    if any(datum.op != "const" for datum in data):
        return False
    if law.family.discrete or law.family.closed:
        return True
    if any(parameter.op != "const" for parameter in law.inputs):
        return False
    parameters = [parameter.data for parameter in law.inputs]
    return all(surely(gap, POS) for datum in data for gap, _ in law.family.conditions(datum.data, *parameters))


def _mass(item: Node, datum: Node) -> Callable[[], Form]:
    terms = measure(Request(conditions=(relation(item - datum, NIL),)))
    return lambda: value_of(terms)


def _mass_and_density(atoms: list[Term], density: list[Term], x: Symbol, datum: Node) -> Callable[[], Form]:
    """A density has no value of its own at a jump. It takes the greater limit, so the ends of a support count."""

    def value() -> Form:
        point = constant_value(datum)
        mass = value_of(part for term in atoms for part in put(term, x, point))
        if mass and not holds(mass, NIL):
            return mass
        left, right = (_limit(density, x, End(point, side)) for side in (1, -1))
        if is_infinite(left) or is_infinite(right):
            return multiplied_out(UNBOUNDED) * EPSILON
        return ((left if holds(left - right, NONNEG) else right) if left and right else left or right) * EPSILON

    return value


def _limit(terms: list[Term], x: Symbol, end: End) -> Form:
    body = total(term.body for term in terms if all(_holds_near(guard, x, end) for guard in in_order(term.guards)))
    if not is_piecewise_smooth(body, x):
        raise Unsolved(body, x)
    return multiplied_out(approach(((body, 1),), x, end)) if body else ZERO


def _holds_near(guard: Guard, x: Symbol, end: End) -> bool:
    if not guard.form.has(x):
        return holds(*guard)
    offset, slope = line_of(guard.form, x)
    there = offset + slope * end.point
    if not (direction := decide(slope) * -end.side):
        return holds(there, guard.mask)
    if guard.mask >= WHOLE:
        return guard.mask == FRACTIONAL
    return holds(there, guard.mask & ~NIL | (NIL if guard.mask & MASK_OF[direction] else 0))
