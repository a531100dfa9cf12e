"""Quantiles, from the cdf."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Unpack

import sympy

from symprob.calculus.decisions import NEG, NIL, NONNEG, POS, Split, decide, holds
from symprob.calculus.elementary import NotReal
from symprob.calculus.extrema import stretches
from symprob.calculus.form import Form, Symbol, as_form
from symprob.calculus.functions import ceiling, floor
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Profile, in_ascending_order
from symprob.calculus.limits import End, limit
from symprob.calculus.structure import atoms_in, coefficients, has_head, mask_of
from symprob.calculus.transform import NoClosedForm, derivative, substitute, with_atom_replaced
from symprob.calculus.workspace import attempt, check_deadline, record, setting
from symprob.engine.evaluation import constant_value
from symprob.engine.finite import Table
from symprob.engine.given import Given
from symprob.engine.means import mean
from symprob.engine.nodes import Node, const, is_whole, relation, with_args
from symprob.engine.solving import Options, Query, listed, solve
from symprob.errors import ModelError, UndefinedError
from symprob.families.recognition import whole_runs
from symprob.model.numbers import exact
from symprob.model.variable import variables_in
from symprob.queries.distributions import argument, cumulative_terms, shape_of

MAX_STEPS = 500  # of a cdf, that are gone through one by one
_Piece = tuple[Form, Form | None, Form | None]  # a formula, and its ends
_RISING = (sympy.exp, sympy.log, sympy.atan, sympy.asin, sympy.erf, sympy.sinh, sympy.tanh, sympy.asinh)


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
    pieces = [(value, *shape.ends(i)) for i, value in enumerate(shape.between)]
    try:
        with attempt():
            return _first_in(pieces, x, p)
    except NoClosedForm:
        if p.mask or p == 1 or not any(has_head(value, "floor") for value in shape.between):
            raise
    return _first_in((part for piece in pieces for part in _between_steps(*piece, x)), x, p)


def _between_steps(value: Form, low: Form | None, high: Form | None, x: Symbol) -> Iterator[_Piece]:
    """A piece cut at each step of its floors, from the left, where these are floors of lines."""
    steps = [factor for factor in atoms_in(value) if factor.head == "floor" and factor.mask & x.bit]
    lines = [coefficients(step.args[0], x, 1) or [] for step in steps]
    if not steps or low is None or low.mask or not all(line and not mask_of(line) for line in lines):
        yield value, low, high
        return
    for _ in range(MAX_STEPS):
        here, ends = value, [] if high is None else [high]
        for step, (start, slope) in zip(steps, lines):
            level = floor(start + slope * low) if (rises := decide(slope) > 0) else ceiling(start + slope * low) - 1
            here = with_atom_replaced(here, step, level)
            ends.append((level + int(rises) - start) / slope)
        stop = in_ascending_order(ends)[0]
        yield here, low, stop
        low = stop
        if high is not None and holds(low - high, NIL):
            return
    raise NoClosedForm


def _first_in(pieces: Iterable[_Piece], x: Symbol, p: Form) -> Form:
    for value, low, high in pieces:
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
    subjects = [exact(X, "the variable of a quantile"), level]
    return solve(Query(_quantile, subjects, name="quantile", continuity="none"), **options)


def median(X: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The quantile at 1/2.

    >>> median(Die("D"))
    3
    """
    return quantile(X, sympy.S.Half, **options)
