"""Bayesian networks of numeric tables, by variable elimination on arrays of exact integers."""

import heapq
from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from symprob.calculus.form import Form
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import check_deadline, check_size, record
from symprob.engine.finite import Table, row_of, support_size, tabulate
from symprob.engine.nodes import Node, variables_of
from symprob.engine.sources import Source, ancestry

MIN_SOURCES = 8  # a smaller network is quicker without arrays
MAX_KEPT = 4096
MAX_ENTRIES = 5_000_000

Array = tuple[tuple[Source, ...], Any]  # its axes, and a numpy array of Python integers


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
    if not all(map(network.add_source, sources)) or not all(map(network.add_factor, factors)):
        return None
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
        import numpy  # only large networks need it, and it is slow to import

        if not all(self.domains.values()):
            return Table({}, self.scale)
        order = self._order(kept)
        arrays: list[Array] = []
        for axes, entries in self.entries:
            values = [entries.get(key, 0) for key in product(*(self.domains[source] for source in axes))]
            free = tuple(source for source in axes if len(self.domains[source]) > 1 or source in kept)
            arrays.append((free, numpy.array(values, dtype=object).reshape([len(self.domains[s]) for s in free])))
        rank = {source: i for i, source in enumerate(order)}
        buckets: list[list[Array]] = [[] for _ in range(len(order) + 1)]

        def place(array: Array) -> None:
            buckets[min((rank[s] for s in array[0] if s in rank), default=len(order))].append(array)

        for array in arrays:
            place(array)
        for source, bucket in zip(order, buckets):
            check_deadline()
            axes = tuple({s: None for array in bucket for s in array[0] if s is not source})
            place((axes, numpy.asarray(self._product(bucket, (source, *axes)).sum(axis=0), dtype=object)))
        weights = numpy.asarray(self._product(buckets[-1], tuple(kept)), dtype=object).flat
        return Table({key: w for key, w in zip(product(*(self.domains[s] for s in kept)), weights) if w}, self.scale)

    def _product(self, arrays: list[Array], axes: tuple[Source, ...]) -> Any:
        result: Any = 1
        for own, array in sorted(arrays, key=lambda pair: pair[1].size):
            turned = array.transpose([own.index(source) for source in axes if source in own])
            result = result * turned.reshape([len(self.domains[source]) if source in own else 1 for source in axes])
        return result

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
