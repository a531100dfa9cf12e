"""The joint law of statistics of a finite sample, by going through the values in order and counting each."""

from collections.abc import Callable, Sequence
from math import comb
from typing import Any, NamedTuple

from flint import fmpz

from symprob.calculus.form import Form, as_form
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import check_deadline, check_size
from symprob.engine.finite import Table
from symprob.engine.lattice import sum_table
from symprob.engine.sources import Value, Weight, plain

MAX_WORK = 20_000_000


class Kind(NamedTuple):
    """One value of the population: its weight or how many there are, and what it adds to each total."""

    value: Value
    weight: Weight
    shares: tuple[Value, ...]


def statistics_table(kinds: list[Kind], n: int, ranks: Sequence[int], distinct: bool, replace: bool) -> Table:
    """Keys hold the totals, then the values at the ranks, then the number of distinct values if it is wanted."""
    numeric = not any(isinstance(kind.weight, Form) for kind in kinds)
    if numeric:
        multiple = common_denominator(kind.weight for kind in kinds)
        kinds = [kind._replace(weight=int(kind.weight * multiple)) for kind in kinds]
    size = sum((kind.weight for kind in kinds[1:]), kinds[0].weight)
    if ranks and ranks[0] - 1 > n - ranks[-1]:  # count from the nearer end, by turning the values over
        mirrored = [kind._replace(value=-kind.value) for kind in kinds]
        table, width = (
            statistics_table(mirrored, n, [n + 1 - r for r in ranks[::-1]], distinct, replace),
            len(kinds[0].shares),
        )
        end = width + len(ranks)
        return Table(
            {(*k[:width], *(-v for v in k[width:end][::-1]), *k[end:]): w for k, w in table.weights.items()},
            table.scale,
        )
    if ranks:
        kinds = sorted(kinds, key=lambda kind: kind.value)
    elif not distinct:
        alike: dict[tuple[Value, ...], Weight] = {}
        for kind in kinds:
            alike[kind.shares] = alike.get(kind.shares, 0) + kind.weight
        if replace and len(kinds[0].shares) == 1 and (summed := sum_table([(Table(alike, size), n)])) is not None:
            return summed
        kinds = [Kind(None, weight, shares) for shares, weight in alike.items()]
    elif replace and not kinds[0].shares and len({kind.weight for kind in kinds}) == 1:
        return distinct_table(as_form(len(kinds)), n)
    ways: Callable[[Weight, int, int], Weight] = (
        (lambda w, c, left: comb(left, c) * w**c) if replace else (lambda w, c, left: comb(w, c))
    )
    states: dict[tuple[Any, ...], Weight] = {(0, (0,) * len(kinds[0].shares), (), 0): 1}
    work, remaining = 0, size
    only_ranks = bool(ranks) and not distinct and not kinds[0].shares

    def any_way(weight: Weight, count: int) -> Weight:
        return weight**count if replace else comb(weight, count)

    for i, kind in enumerate(kinds):
        following: dict[tuple[Any, ...], Weight] = {}
        check_size(work := work + len(states) * (ranks[-1] if only_ranks else n), MAX_WORK, "steps to count a sample")
        for (used, totals, placed, seen), weight in states.items():
            check_deadline()
            left = n - used
            counts: dict[int, Weight] = {left: ways(kind.weight, left, left)}
            if i < len(kinds) - 1 and left:
                few = ranks[-1] - used if only_ranks else left + 1
                counts = {c: ways(kind.weight, c, left) for c in range(few)}
                if only_ranks:  # once the last rank is filled, how the rest fall does not matter
                    later = remaining - kind.weight
                    counts[left] = any_way(remaining, left) - sum(
                        w * any_way(later, left - c) for c, w in counts.items()
                    )
            for c, count in counts.items():
                key = (
                    used + c,
                    tuple(t + c * share for t, share in zip(totals, kind.shares)),
                    placed + tuple(kind.value for rank in ranks if used < rank <= used + c),
                    seen + (distinct and c > 0),
                )
                if count:
                    following[key] = following.get(key, 0) + weight * count
        states, remaining = following, remaining - kind.weight
    weights = {
        (*totals, *placed, *([seen] if distinct else [])): w for (_, totals, placed, seen), w in states.items() if w
    }
    return Table(weights, any_way(size, n))


def distinct_table(values: Form, n: int) -> Table:
    """How many of some equally likely values are seen in n draws."""
    check_size(n, 20_000, "draws whose distinct values are counted")
    weights, arrangements = {}, as_form(1)
    for j in range(n + 1):
        check_deadline()
        if weight := arrangements * fmpz.stirling_s2(n, j):
            weights[j,] = plain(weight)
        if not (arrangements := arrangements * (values - j)):
            break
    return Table(weights, plain(values**n))
