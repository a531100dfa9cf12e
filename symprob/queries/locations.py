"""Quantiles and modes."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Unpack

import sympy

from symprob.calculus.decisions import NEG, NIL, NONNEG, POS, Split, decide, holds, settled
from symprob.calculus.elementary import NotReal
from symprob.calculus.extrema import maxima, stretches
from symprob.calculus.form import ONE, Form, Symbol, as_form, new_symbol, total
from symprob.calculus.functions import ceiling, floor
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Profile, in_ascending_order, profile, solved_for
from symprob.calculus.limits import End, limit
from symprob.calculus.structure import has_head
from symprob.calculus.transform import NoClosedForm, derivative, substitute
from symprob.calculus.workspace import attempt, check_deadline, check_size, record, setting, ws
from symprob.calculus.writing import write
from symprob.engine.evaluation import constant_value
from symprob.engine.finite import Table
from symprob.engine.given import Given
from symprob.engine.lowering import Factor
from symprob.engine.means import mean
from symprob.engine.nodes import Node, const, is_whole, relation, with_args
from symprob.engine.solving import Options, Query, listed, solve
from symprob.errors import ModelError, UndefinedError
from symprob.families.recognition import whole_runs
from symprob.model.numbers import exact
from symprob.model.variable import variables_in
from symprob.queries.distributions import cumulative_terms, density_terms, mass_terms

MAX_MODES = 5000
_RISING = (sympy.exp, sympy.log, sympy.atan, sympy.asin, sympy.erf, sympy.sinh, sympy.tanh, sympy.asinh)


def argument(item: object, is_integer: bool, name: str = "x") -> Symbol:
    """A symbol for the node's value, the same each time the query starts again."""
    cache = ws.cache("arguments")
    if (item, is_integer) not in cache:
        cache[item, is_integer] = new_symbol(sympy.Dummy("k" if is_integer else name, real=True), is_integer)
    return cache[item, is_integer]


def shape_of(terms_at: Callable[..., Factor], given: Given, item: Node, x: Symbol) -> Profile:
    return profile(solved_for(terms_at(given, [item], [x]), x), x)


def _in_order(table: Table) -> list[tuple[Form, Any]]:
    weights = {as_form(key[0]): weight for key, weight in table.weights.items()}
    return [(value, weights[value]) for value in in_ascending_order(list(weights))]


def _ordered_as(given: Given, item: Node) -> Node | None:
    """The one random operand, if the node rises with it. A quantile then passes through."""
    operands = [arg for arg in item.args if arg.variables]
    if len(operands) != 1 or not given.is_discrete(inner := operands[0]):
        return None
    if item.op == "affine":
        rises = holds(item.data[1], POS)
    elif item.op == "pow" and inner is item.args[0]:
        rises = holds(constant_value(item.args[1]), POS) and not mean(given, relation(inner, NEG))
    elif item.op == "pow":
        rises = holds(constant_value(item.args[0]) - 1, POS)
    else:
        rises = item.op == "floor" or (item.op == "fn" and item.data in _RISING and len(item.args) == 1)
    return inner if rises else None


def _quantile(given: Given, item: Node, level: Node) -> Form:
    p = constant_value(level)
    if not (holds(p, POS) and holds(1 - p, NONNEG)):
        raise UndefinedError("a quantile's level must be above 0 and at most 1.")
    # At level 1 a bounded function has a quantile though its operand has none.
    if given.is_discrete(item) and (item.op != "fn" or p != 1) and (inner := _ordered_as(given, item)) is not None:
        reached = const(_quantile(given, inner, level))
        try:
            return constant_value(with_args(item, [reached if arg is inner else arg for arg in item.args]))
        except NotReal:
            raise Split from None  # the operand takes that value, so this case is empty
    if (table := given.table([item])) is not None:
        running = 0
        for value, weight in _in_order(table):
            if holds((running := running + weight) - p * table.scale, NONNEG):
                record("quantile", node=item, level=p, table=table, value=value)
                return value
    x = argument(item, is_whole(item))
    with setting(generic=0 if x.is_integer else x.bit):
        shape = shape_of(cumulative_terms, given, item, x)
        value = (_first_whole_reaching if x.is_integer else _first_reaching)(shape, x, p)
    record("quantile", node=item, level=p, shape=shape, x=x, value=value)
    return value


def _first_reaching(shape: Profile, x: Symbol, p: Form) -> Form:
    for i, value in enumerate(shape.between):
        low, high = shape.ends(i)
        if not value.has(x):
            if low is not None and holds(value - p, NONNEG):
                return low
            continue
        with between(x, low, high):
            start, finish = (limit(value, x, End(end, side)) for end, side in ((low, -1), (high, 1)))
        if low is not None and holds(start - p, NONNEG):
            return low
        if (side := decide(finish - p)) > 0:
            return _root(value - p, x, low, high)
        if side == 0:
            if high is None:
                return _unbounded()
            # A function that rises in steps has its last value from the start of its last step.
            last = stretches(value - p, x, low, high)[-1] if has_head(value, "floor") else None
            return last.low if last and not last.direction and last.low is not None else high
    raise NoClosedForm


def _first_whole_reaching(shape: Profile, k: Symbol, p: Form) -> Form:
    for start, stop, value in whole_runs(shape):
        if start is not None and holds(substitute(value, k, start) - p, NONNEG):
            return start
        if value.has(k) and (stop is None or holds(substitute(value, k, stop) - p, NONNEG)):
            if stop is None and not holds(1 - p, POS):
                return _unbounded()
            return _first_whole(value - p, k, start, None if stop is None else stop + 1)
    raise NoClosedForm


def _unbounded() -> Form:
    raise UndefinedError("the variable has no greatest value, so there is no quantile at level 1.")


def _root(gap: Form, x: Symbol, low: Form | None, high: Form | None) -> Form:
    """Where a rising function first reaches zero. One that rises in steps can stay there for a while."""
    try:
        with attempt():
            for stretch in stretches(gap, x, low, high):
                if stretch.direction >= 0 and stretch.low is not None:
                    return stretch.low
            raise NoClosedForm
    except NoClosedForm:
        # The median of a symmetric law is where its density turns.
        for stretch in stretches(simplified(derivative(derivative(gap, x), x)), x, low, high)[1:]:
            if is_zero(substitute(gap, x, stretch.low)):
                return stretch.low
        raise


def _first_whole(gap: Form, k: Symbol, low: Form | None, high: Form | None) -> Form:
    """The least integer above low at which a rising function is not negative."""
    is_numeric = gap.mask == k.bit and low is not None and not low.mask
    if not (is_numeric and has_head(gap, "betainc", "uppergamma", "sum")):  # these have no inverse
        with suppress(NoClosedForm, NotReal), attempt():
            x = argument(None, False)
            first = ceiling(_root(substitute(gap, k, x), x, low, high))
            # A step may begin just after its root.
            return first + 1 if has_head(gap, "floor") and holds(substitute(gap, k, first), NEG) else first
    if not is_numeric or low is None:
        raise NoClosedForm

    def reached(n: int) -> bool:
        check_deadline()
        return (high is not None and holds(n - high, NONNEG)) or holds(substitute(gap, k, as_form(n)), NONNEG)

    below, step = floor(low).integer or 0, 1
    while not reached(below + step):
        below, step = below + step, 2 * step
    while step > 1:
        step //= 2
        below += 0 if reached(below + step) else step
    return as_form(below + 1)


def quantile(X: Any, p: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The least x with cdf(x) >= p.

    >>> quantile(Exponential("X", 1), 0.75)
    2*log(2)
    """
    level = exact(p, "the level of a quantile")
    if level.is_number and not 0 < level <= 1:
        raise ModelError(f"the level of a quantile must be above 0 and at most 1, but it is {level}.")
    if variables_in(level):
        raise ModelError("the level of a quantile must be a number or a plain symbol, not a random variable.")
    if level.free_symbols:
        options["assuming"] = [level > 0, level < 1, *listed(options.get("assuming"))]
    return solve(Query(_quantile, [exact(X, "the variable of a quantile"), level], name="quantile"), **options)


def median(X: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The quantile at 1/2.

    >>> median(Die("D"))
    3
    """
    return quantile(X, sympy.S.Half, **options)


Spans = tuple[
    tuple[Form | None, Form | None, bool], ...
]  # each from a low to a high end, and whether it holds only integers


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


def as_set(spans: Spans) -> sympy.Set:
    points, others = [], []
    for low, high, whole in spans:
        a, b = (side * sympy.oo if end is None else write(settled(end)) for end, side in ((low, -1), (high, 1)))
        if a == b:
            points.append(a)
        elif whole and (b - a).is_Integer and b - a < 1000:
            points += [a + i for i in range(b - a + 1)]
        else:
            others.append(sympy.Range(a, b + 1) if whole else sympy.Interval(a, b))
    return sympy.Union(sympy.FiniteSet(*points), *others) if others else sympy.FiniteSet(*points)


def mode(X: Any, **options: Unpack[Options]) -> sympy.Set:
    """The set of values at which the density or mass is greatest.

    >>> mode(Poisson("K", 3))
    {2, 3}
    """
    return solve(Query(_mode, [exact(X, "the variable of mode")], labels=True, spell=as_set, name="mode"), **options)
