"""The range of a linear objective under linear constraints, by exact elimination."""

from typing import NamedTuple

from flint import fmpq

MAX_ROWS = 400
_OBJECTIVE = -1


class Row(NamedTuple):
    """constant + sum(weight*unknown) is at least zero, or above zero if strict."""

    weights: dict[int, fmpq]
    constant: fmpq
    strict: bool


class End(NamedTuple):
    value: fmpq
    strict: bool


Range = tuple[End | None, End | None]


def _range_of_one(rows: list[Row], unknown: int) -> Range:
    low = high = None
    for weights, constant, strict in rows:
        if (weight := weights.get(unknown)) is not None:
            value = -constant / weight
            if weight > 0:
                if low is None or value > low.value or (strict and value == low.value):
                    low = End(value, strict)
            elif high is None or value < high.value or (strict and value == high.value):
                high = End(value, strict)
    return low, high


def _combine(a: Row, b: Row, scale: fmpq) -> Row:
    weights = dict(a.weights)
    for unknown, weight in b.weights.items():
        if combined := weights.pop(unknown, 0) + weight * scale:
            weights[unknown] = combined
    return Row(weights, a.constant + b.constant * scale, a.strict or b.strict)


def _box_range(objective: Row, rows: list[Row]) -> Range:
    ends: list[End | None] = [End(objective.constant, False)] * 2
    for unknown, weight in objective.weights.items():
        for side, end in enumerate(_range_of_one(rows, unknown)[:: 1 if weight > 0 else -1]):
            so_far = ends[side]
            ends[side] = so_far and end and End(so_far.value + weight * end.value, so_far.strict or end.strict)
    return ends[0], ends[1]


def objective_range(objective: Row, rows: list[Row]) -> Range:
    """The least and greatest values of the objective; None where it is unbounded, or the work too large."""
    if all(len(row.weights) == 1 for row in rows):
        return _box_range(objective, rows)
    pivot, weight = next(iter(objective.weights.items()))
    definition = Row({**objective.weights, _OBJECTIVE: fmpq(-1)}, objective.constant, False)
    rows = [_combine(r, definition, -r.weights[pivot] / weight) if pivot in r.weights else r for r in rows]
    while True:
        counts: dict[int, list[int]] = {}
        for row in rows:
            for unknown, weight in row.weights.items():
                counts.setdefault(unknown, [0, 0])[weight > 0] += 1
        counts.pop(_OBJECTIVE, None)
        if not counts:
            return _range_of_one(rows, _OBJECTIVE)
        unknown = min(counts, key=lambda u: counts[u][0] * counts[u][1])
        above = [row for row in rows if row.weights.get(unknown, 0) > 0]
        below = [row for row in rows if row.weights.get(unknown, 0) < 0]
        others = [row for row in rows if unknown not in row.weights]
        if len(above) * len(below) + len(others) > MAX_ROWS:
            return None, None
        rows = others + [_combine(a, b, -a.weights[unknown] / b.weights[unknown]) for a in above for b in below]
