"""The order in which a table takes up the nodes of a finite model, chosen so that few are needed at once."""

import heapq
from collections import Counter
from collections.abc import Collection, Sequence

from symprob.calculus.form import ONE
from symprob.calculus.workspace import check_deadline
from symprob.engine.nodes import Node, node
from symprob.engine.sources import Source
from symprob.model.variable import lineage

_ASSOCIATIVE = ("add", "mul", "and", "or")


def schedule(roots: Collection[Node], known: Collection[Node]) -> dict[Node, Sequence[Node]]:
    """Each node that the roots need, after its inputs and with them."""
    inputs: dict[Node, Sequence[Node]] = {}
    chains: dict[Node, Node] = {}

    def inputs_of(item: Node) -> Sequence[Node]:
        check_deadline()
        args = item.data.law.inputs if item.op == "var" else item.args if item.variables else ()
        inputs[item] = [
            arg if len(arg.args) < 3 else chains.get(arg) or chains.setdefault(arg, in_pairs(arg)) for arg in args
        ]
        return inputs[item]

    ordered = _in_turn(sorted(roots, key=lambda item: item.serial))
    return _eagerly({item: inputs[item] for item in lineage(ordered, inputs_of, known)})


def _eagerly(program: dict[Node, Sequence[Node]]) -> dict[Node, Sequence[Node]]:
    """A function of values at hand adds no rows, and may let them go, so it comes as soon as it can."""
    users: dict[Node, list[Node]] = {}
    for item, args in program.items():
        for arg in args if item.op != "var" else ():
            users.setdefault(arg, []).append(item)
    done: dict[Node, Sequence[Node]] = {}
    awaited = Counter(user for arg, own in users.items() if arg in program for user in own)
    for first in sorted(program, key=lambda item: bool(item.variables)) if users else program:
        ready = [first]
        while ready:
            if (item := ready.pop()) not in done:
                done[item] = program[item]
                for user in users.get(item, ()):
                    awaited[user] -= 1
                    ready += [] if awaited[user] else [user]
    return done


def _in_turn(items: Sequence[Node]) -> list[Node]:
    return sorted(_swept(items), key=_depth)


def _depth(item: Node) -> int:
    return max([source.depth for source in item.variables], default=0)


def in_pairs(item: Node) -> Node:
    """A long sum, product, conjunction or order statistic as a chain of pairs."""
    if len(item.args) < 3 or item.op not in (*_ASSOCIATIVE, "order"):
        return item
    if item.op == "order":
        return _by_insertion(_in_turn(item.args), item.data)
    weights = dict(zip(item.args, item.data)) if item.op == "add" else {}
    first, *others = _in_turn(item.args)
    running, data = first, None
    for arg in others:
        if weights:
            data = weights[first] if running is first else ONE, weights[arg]
        running = node(item.op, (running, arg), data)
    return running


def _by_insertion(members: list[Node], rank: int) -> Node:
    """The member of this rank. Each in turn is sorted into those so far that are nearest the closer end."""
    nearer, farther = (1, 2) if 2 * rank <= len(members) else (2, 1)
    size = min(rank, len(members) + 1 - rank)
    kept: list[Node] = []
    for member in members:
        check_deadline()
        for i, other in enumerate(kept):
            kept[i], member = node("order", (other, member), nearer), node("order", (other, member), farther)
        kept = [*kept, member][:size]
    return kept[-1]


def _swept(items: Sequence[Node]) -> Sequence[Node]:
    """Next comes an item that shares variables with those before it, and brings the fewest new ones."""
    users: dict[Source, list[int]] = {}
    for i, item in enumerate(items):
        for source in item.variables:
            users.setdefault(source, []).append(i)
    missing = {i: len(item.variables) for i, item in enumerate(items)}
    if len(users) == sum(missing.values()):
        return items
    found = []
    for start in range(len(items)):
        waiting = [(0, start)]
        while waiting:
            if missing.pop(i := heapq.heappop(waiting)[1], None) is None:
                continue
            found.append(items[i])
            for j in (j for source in items[i].variables for j in users.pop(source, ()) if j in missing):
                missing[j] -= 1
                heapq.heappush(waiting, (missing[j], j))
    return found
