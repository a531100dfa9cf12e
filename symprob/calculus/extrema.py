"""Roots and global maxima of a function that is given piece by piece."""

from typing import Any, NamedTuple

from symprob.calculus.cases import signs_along
from symprob.calculus.decisions import NEG, POS, Split, decide
from symprob.calculus.form import MINUS_INFINITY, ONE, PLUS_INFINITY, Form, Symbol
from symprob.calculus.identities import simplified
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Profile, profile
from symprob.calculus.limits import End, is_infinite, limit
from symprob.calculus.regions import Term, Unsolved
from symprob.calculus.transform import NoClosedForm, derivative
from symprob.calculus.workspace import setting, ws


class Stretch(NamedTuple):
    """An interval, where None is infinite, with the sign that some function has on it."""

    low: Any
    high: Any
    direction: int


class Peak(NamedTuple):
    """A point, or a level interval; None is infinitely far."""

    low: Form | None
    high: Form | None
    height: Form


def stretches(form: Form, x: Symbol, low: Form | None, high: Form | None) -> list[Stretch]:
    """The intervals of constant sign between two ends, in order."""
    with between(x, low, high):
        try:
            cells = signs_along(form, x, keep_points=False)
        except NoClosedForm:
            raise Unsolved(form, x) from None
    signed = [Term(guards, ONE * (1 if mask == POS else -1)) for guards, mask in cells if mask in (POS, NEG)]
    shape = profile(signed, x)
    found: list[Stretch] = []
    for i, value in enumerate(shape.between):
        start, stop = shape.ends(i)
        if (stop is not None and low is not None and decide(stop - low) <= 0) or (
            start is not None and high is not None and decide(start - high) >= 0
        ):
            continue
        if found and found[-1].direction == value:
            found[-1] = found[-1]._replace(high=stop)
        else:
            found.append(Stretch(start, stop, value.integer or 0))
    if not found:
        raise Split  # the ends were found out of order, so the facts of this case contradict each other
    found[0] = found[0]._replace(low=low)
    found[-1] = found[-1]._replace(high=high)
    return found


def maxima(shape: Profile, x: Symbol) -> list[Peak]:
    """Where a function that is positive or zero is greatest. At a jump it takes the greater of its limits."""
    runs: list[tuple[Stretch, Form]] = []
    for i, value in enumerate(shape.between):
        if value:
            runs += [(s, value) for s in stretches(simplified(derivative(value, x)), x, *shape.ends(i))]

    def height(run: tuple[Stretch, Form], side: int) -> Form:
        with between(x, run[0].low, run[0].high):
            return limit(run[1], x, End(run[0].high if side > 0 else run[0].low, side))

    peaks = []
    with setting(generic=ws.generic & ~x.bit):
        for i, run in enumerate(runs):
            low, high, direction = run[0]
            if not direction:
                peaks.append(Peak(low, high, run[1]))
                continue
            top, neighbour = (
                high if direction > 0 else low,
                runs[i + direction] if 0 <= i + direction < len(runs) else None,
            )
            own = height(run, direction)
            if (
                neighbour
                and neighbour[0][direction < 0] == top
                and neighbour[0].direction == direction
                and compare(height(neighbour, -direction), own) >= 0
            ):
                continue  # it goes on rising beyond this end
            if (peak := Peak(top, top, own)) not in peaks:
                peaks.append(peak)
    best = peaks[:1]
    for peak in peaks[1:]:
        order = compare(peak.height, best[0].height)
        best = [peak] if order > 0 else [*best, peak] if order == 0 else best
    return best


def compare(a: Form, b: Form) -> int:
    """The sign of a - b, where either may be infinite."""
    if is_infinite(a) or is_infinite(b):
        return (a == PLUS_INFINITY or b == MINUS_INFINITY) - (b == PLUS_INFINITY or a == MINUS_INFINITY)
    return decide(a - b)
