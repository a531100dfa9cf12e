"""Where a numeric function is large, so that quadrature misses no peak, however narrow or far away."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from flint import acb, arb, ctx

from symprob.calculus.numeric import give_way

Function = Callable[[arb], acb]
FARTHEST = 1e15
MAX_PEAKS, MAX_MARKS, MAX_NARROWINGS = 6, 40, 60
MAX_GROWTH = 64  # how many times the working precision may be spent on one value
_ZERO = arb(0)


class Peak(NamedTuple):
    """`marks` lie at growing distances on both sides of the top, out to where the function has died away."""

    top: arb
    mass: arb
    marks: list[arb]


def sharp_value(function: Function, x: arb, share: arb, slack: arb = _ZERO) -> acb:
    """The value, with as much more precision as cancels, until its error is within a share of it or the slack."""
    give_way()
    value, bits = function(x), ctx.prec
    while not (value.is_finite() and (value.rad() <= slack or value.rad() <= share * abs(value))):
        if (bits := 4 * bits) > MAX_GROWTH * ctx.prec:
            break
        with ctx.workprec(bits):
            before, value = value, function(x)
        if before.is_finite() and value.is_finite() and 16 * value.rad() > before.rad():
            break  # the error is that of an integral inside
    return value


def _grid(low: arb, high: arb) -> list[arb]:
    """Points at every scale of distance from the ends and from zero."""
    anchors = [end for end in (low, high) if end.is_finite()] + [_ZERO] * (low < 0 < high)
    reach = high - low if low.is_finite() and high.is_finite() else arb(1)
    steps = [reach / 2**n for n in range(1, 14, 2)]
    return sorted({t for a in anchors for step in steps for d in (-step, step) if low < (t := (a + d).mid()) < high})


def peaks(function: Function, low: arb, high: arb, share: arb, whole: bool, scan_far: bool) -> list[Peak]:
    """Those that hold more than this share of the greatest. With `scan_far`, a second may lie beyond a wide gap."""
    highest = _ZERO

    @cache  # the search returns to the same points, and each may be an integral
    def size(t: arb) -> arb:
        nonlocal highest
        value = sharp_value(function, (t + 0.5).floor() if whole else t, arb(0.125), share * highest / (1 + abs(t)))
        if not value.is_finite() or value.contains(0):
            return _ZERO  # this only guides the search; the rules see for themselves
        highest = highest.max(height := abs(value).mid())
        return height

    points = _grid(low, high)
    highest = max(map(size, points), default=_ZERO)
    for end, side in ((low, -1), (high, 1)):
        while not end.is_finite() and points:
            last = points[-(side > 0)]
            if abs(last) > FARTHEST or not scan_far and size(last) < share * highest:
                break
            points.insert(len(points) * (side > 0), (last + side * abs(last).max(1)).mid())
    if not points:
        return []
    heights = [_ZERO, *map(size, points), _ZERO]
    places = [low if low.is_finite() else points[0], *points, high if high.is_finite() else points[-1]]
    tops = [i for i in range(1, len(places) - 1) if heights[i - 1] < heights[i] >= heights[i + 1]]
    tops.sort(key=heights.__getitem__, reverse=True)
    brackets = [_narrowed(size, places[i - 1 : i + 2], (low, high), whole) for i in tops[:MAX_PEAKS]]
    masses = [(size(top) * width).mid() for top, width in brackets]
    least = share * max(masses, default=_ZERO)
    return [
        Peak(top, mass, _marks(size, top, width, low, high, least))
        for (top, width), mass in zip(brackets, masses)
        if mass > least
    ]


def _narrowed(size: Callable[[arb], arb], bracket: list[arb], ends: tuple[arb, arb], whole: bool) -> tuple[arb, arb]:
    """The top of a peak, and a width across which it is nearly level."""
    left, top, right = bracket
    for _ in range(MAX_NARROWINGS):
        places = [left, ((left + top) / 2).mid(), top, ((top + right) / 2).mid(), right]
        height, beside = size(top), [size(places[1]), size(places[3])]
        if min(beside) > height / 3 and max(beside) < 2 * height or whole and right - left < 4:
            break
        i = max((1, 2, 3), key=lambda i: size(places[i]))
        if i != 2 and places[2 * i - 2] in ends and max(beside) < 2 * height:
            break  # it rises to an end, but too slowly for there to be more mass nearer to it
        left, top, right = places[i - 1 : i + 2]
    return top, (right - left).mid()


def _marks(size: Callable[[arb], arb], top: arb, width: arb, low: arb, high: arb, least: arb) -> list[arb]:
    marks = [top]
    for side in (-1, 1):
        step = side * width / arb.const_e()  # not a round number, at which the function might happen to be zero
        for _ in range(MAX_MARKS):
            if not low < (t := (top + step).mid()) < high:
                break
            marks.append(t)
            if size(t) * (abs(t) + abs(step)) < least:
                break
            step *= 4
    return marks
