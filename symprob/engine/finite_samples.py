"""The joint law of statistics of a finite sample, by going through the values in order and counting each."""

from collections.abc import Sequence
from itertools import pairwise
from math import comb
from typing import Any, NamedTuple

from flint import fmpz

from symprob.calculus.decisions import NIL, NONNEG, holds
from symprob.calculus.elementary import power
from symprob.calculus.form import ZERO, Form, as_form, total
from symprob.calculus.functions import choose, factorial, rising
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
    if ranks and set(ranks) <= {1, n} and replace and not distinct and len(kinds[0].shares) == 1:
        if (found := _total_and_extremes(kinds, n, ranks)) is not None:
            return found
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
    states: dict[tuple[Any, ...], Weight] = {(0, (0,) * len(kinds[0].shares), (), 0): 1}
    work, remaining = 0, size
    only_ranks = bool(ranks) and not distinct and not kinds[0].shares

    def any_way(weight: Weight, count: int) -> Weight:
        check_deadline()
        return weight**count if replace else comb(weight, count)

    def ways(weight: Weight, count: int, left: int) -> Weight:
        return any_way(weight, count) * (int(fmpz.bin_uiui(left, count)) if replace else 1)

    for i, kind in enumerate(kinds):
        following: dict[tuple[Any, ...], Weight] = {}
        steps = len(states) * (ranks[-1] if only_ranks else n)
        # No state is dropped before the last value, so the work to come is known to be at least this.
        check_size(work + steps * (len(kinds) - i), MAX_WORK, "steps to count a sample")
        work += steps
        for (used, totals, placed, seen), weight in states.items():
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


def _total_and_extremes(kinds: list[Kind], n: int, ranks: Sequence[int]) -> Table | None:
    """The total of members that all lie in a run of values is a power of a polynomial. Differences fix its ends."""
    kinds = sorted(kinds, key=lambda kind: kind.value)
    lows, highs = range(len(kinds) if 1 in ranks else 1), range(0 if n in ranks else len(kinds) - 1, len(kinds))
    runs = [(low, high) for low in lows for high in highs if low <= high]
    check_size(len(runs) * len(kinds) * n, MAX_WORK, "steps to count a sample")
    within = {}
    for low, high in runs:
        shares: dict[tuple[Value, ...], Weight] = {}
        for kind in kinds[low : high + 1]:
            shares[kind.shares] = shares.get(kind.shares, 0) + kind.weight
        if (table := sum_table([(Table(shares), n)])) is None:
            return None
        within[low, high] = table.weights
    weights = {}
    for low, high in runs:
        check_deadline()
        inner = [(within.get((low + a, high - b), {}), (-1) ** (a + b)) for a in (0, 1) for b in (0, 1)]
        ends = tuple(kinds[low if rank == 1 else high].value for rank in ranks)
        for key in within[low, high]:
            if weight := sum(side * part.get(key, 0) for part, side in inner):
                weights[(*key, *ends)] = weight
    return Table(weights, sum(kind.weight for kind in kinds) ** n)


def distinct_chance(values: Form, n: Form, seen: Form) -> Form:
    """The chance to see just so many of some equally likely values in n draws. It, or n less it, is a number."""
    if not holds(values - seen, NONNEG):
        return ZERO
    if (j := seen.integer) is not None:
        ways = total(
            (-1) ** (j - i) * comb(j, i) * (power(i, n) if i else as_form(int(holds(n, NIL)))) for i in range(j + 1)
        )
        return choose(values, seen) * ways / power(values, n)
    # With r repeats, the Stirling number is a polynomial in n of degree 2r. This is Newton's series for it.
    repeats = (n - seen).integer or 0
    differences = [fmpz.stirling_s2(i, i - repeats) if i >= repeats else 0 for i in range(2 * repeats + 1)]
    partitions = ZERO
    for i in range(2 * repeats + 1):
        partitions += rising(n - i + 1, i) * differences[0] / factorial(i)
        differences = [b - a for a, b in pairwise(differences)]
    return partitions * factorial(values) / (factorial(values - seen) * power(values, n))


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
