"""Bayesian networks of numeric tables, by variable elimination on arrays of exact integers."""

import heapq
from collections.abc import Sequence
from itertools import chain, product, repeat
from math import prod
from operator import mul
from typing import Any

from symprob.calculus.form import Form
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import check_deadline, check_size, record
from symprob.engine.finite import Table, row_of, support_size, tabulate
from symprob.engine.nodes import Node, variables_of
from symprob.engine.sources import Source, ancestry
from symprob.errors import ModelError

MIN_SOURCES = 8  # a smaller network is quicker without arrays
MAX_KEPT = 4096
MAX_ENTRIES = 5_000_000

# Axes in the order of elimination, and a flat list of weights. Importing numpy would cost more than most networks do.
Array = tuple[list[Source], list[int]]


def network_table(targets: Sequence[Node], factors: list[Node]) -> Table | None:
    """As `tabulate`, if the model is a sizeable network in which each factor is about a few variables."""
    sources, kept = ancestry([*targets, *factors]), variables_of(targets)
    if len(sources) < MIN_SOURCES or not any(len(source.parents) > 1 for source in sources) and _is_chain(sources):
        return None
    if any(
        prod(support_size(s) for s in group) > MAX_KEPT
        for group in (kept, *(f.variables for f in factors), *(s.parents for s in sources))
    ):
        return None
    network = Network()
    try:
        if not all(map(network.add_source, sources)) or not all(map(network.add_factor, factors)):
            return None
    except ModelError:
        return None  # a formula has no value for some combination of values, which perhaps cannot happen
    record("network", sources=sources, kept=kept)
    return tabulate(targets, [], ([source.node for source in kept], network.table(kept)))


def _is_chain(sources: list[Source]) -> bool:
    """Whether no variable has two children that are parents, so that a forward pass stays narrow."""
    parents = {parent for source in sources for parent in source.parents}
    links = [parent for source in parents for parent in source.parents]
    return len(links) == len(set(links))


class Network:
    def __init__(self) -> None:
        self.domains: dict[Source, list[int]] = {}
        self.entries: list[tuple[tuple[Source, ...], dict[tuple[int, ...], Any]]] = []
        self.scale = 1

    def _values(self, nodes: Sequence[Node], axes: Sequence[Source]) -> dict[tuple[int, ...], tuple[Any, ...]]:
        """The nodes' values for each combination of values of these sources."""
        combinations = list(product(*(self.domains[source] for source in axes)))
        variables = [source.node for source in axes]
        if all(item in variables for item in nodes):
            places = [variables.index(item) for item in nodes]
            return {key: tuple(key[i] for i in places) for key in combinations}
        table = tabulate([*variables, *nodes], [], (variables, Table(dict.fromkeys(combinations, 1))))
        return {key[: len(axes)]: key[len(axes) :] for key in table.weights}

    def _add(self, axes: tuple[Source, ...], entries: dict[tuple[int, ...], Any]) -> bool:
        if any(isinstance(weight, Form) for weight in entries.values()):
            return False
        multiple = common_denominator(entries.values())
        self.scale *= multiple
        self.entries.append((axes, {key: int(weight * multiple) for key, weight in entries.items()}))
        return True

    def add_source(self, source: Source) -> bool:
        entries = {}
        for key, inputs in self._values(source.law.inputs, source.parents).items():
            try:
                entries.update({(*key, value): weight for value, weight in row_of(source, inputs).items()})
            except KeyError:
                continue  # validation has shown that a missing row cannot be reached
        self.domains[source] = sorted({key[-1] for key in entries})
        self.scale *= getattr(source.law, "scale", 1)
        return self._add((*source.parents, source), entries)

    def add_factor(self, factor: Node) -> bool:
        axes = tuple(variables_of([factor]))
        entries = {key: weight for key, (weight,) in self._values([factor], axes).items() if weight}
        if len(axes) == 1:
            self.domains[axes[0]] = [value for (value,) in entries]
        return self._add(axes, entries)

    def table(self, kept: list[Source]) -> Table:
        if not all(self.domains.values()):
            return Table({}, self.scale)
        order = self._order(kept)
        rank = {source: i for i, source in enumerate((*order, *kept))}
        buckets: list[list[Array]] = [[] for _ in range(len(order) + 1)]

        def place(axes: list[Source], weights: list[int]) -> None:
            buckets[min(rank[axes[0]], len(order)) if axes else -1].append((axes, weights))

        for own, entries in self.entries:
            axes = sorted(own, key=lambda source: rank.get(source, -1))  # those with one value have no rank
            places = [axes.index(source) for source in own]
            keys = (tuple([key[i] for i in places]) for key in product(*(self.domains[source] for source in axes)))
            place([source for source in axes if source in rank], [entries.get(key, 0) for key in keys])
        for source, bucket in zip(order, buckets):
            axes = sorted({s for own, _ in bucket for s in own}, key=rank.__getitem__)
            weights = self._product(bucket, axes)
            size = len(weights) // len(self.domains[source])
            place(axes[1:], list(map(sum, zip(*(weights[i : i + size] for i in range(0, len(weights), size))))))
        weights = self._product(buckets[-1], kept)
        return Table({key: w for key, w in zip(product(*(self.domains[s] for s in kept)), weights) if w}, self.scale)

    def _product(self, arrays: list[Array], axes: list[Source]) -> list[int]:
        reached: list[Source] = []
        result = [1]
        for own, weights in sorted(arrays, key=lambda array: len(array[1])):
            check_deadline()
            both = [source for source in axes if source in own or source in reached]
            result = list(map(mul, self._spread(reached, result, both), self._spread(own, weights, both)))
            reached = both
        return result

    def _spread(self, own: list[Source], weights: list[int], axes: list[Source]) -> list[int]:
        """The weights repeated along the axes that they lack."""
        block = 1
        for source in reversed(axes):
            size = len(self.domains[source])
            if source not in own:
                blocks = zip(*[iter(weights)] * block)
                weights = list(chain.from_iterable(map(mul, blocks, repeat(size))))
            block *= size
        return weights

    def _order(self, kept: list[Source]) -> list[Source]:
        """A model that is too entangled is refused here, before any array is made."""
        order, largest = self._greedy_order(kept, sweep=False)
        if largest > MAX_KEPT:
            order, largest = min((order, largest), self._greedy_order(kept, sweep=True), key=lambda found: found[1])
        check_size(largest, MAX_ENTRIES, "entries in one table, as its variables are so entangled")
        return order

    def _greedy_order(self, kept: list[Source], sweep: bool) -> tuple[list[Source], int]:
        """Least fill-in first, or a sweep from the roots, which suits a grid; and the size of the largest array."""
        sizes = {source: len(values) for source, values in self.domains.items()}
        neighbours: dict[Source, set[Source]] = {source: set() for source, size in sizes.items() if size > 1}
        for axes, _ in self.entries:
            free = {source for source in axes if source in neighbours}
            for source in free:
                neighbours[source] |= free - {source}

        def cost(source: Source) -> tuple[int, int, int]:
            around = neighbours[source]
            return (
                source.depth if sweep else sum(len(around - neighbours[other]) - 1 for other in around),
                prod(sizes[s] for s in around),
                source.serial,
            )

        costs = {source: cost(source) for source in neighbours if source not in kept}
        waiting, order = [(c, source) for source, c in costs.items()], []
        largest = 0
        heapq.heapify(waiting)
        while waiting and largest <= MAX_ENTRIES:
            check_deadline()
            listed, source = heapq.heappop(waiting)
            if costs.get(source) != listed:
                continue
            largest = max(largest, listed[1] * sizes[source])
            order.append(source)
            del costs[source]
            around = neighbours.pop(source)
            for other in around:
                neighbours[other] = (neighbours[other] | around) - {other, source}
            for other in around:
                if other in costs and (new := cost(other)) != costs[other]:
                    costs[other] = new
                    heapq.heappush(waiting, (new, other))
        return order, largest
