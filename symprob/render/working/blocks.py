"""The engine's flat list of records as a tree: each piece of work holds the work that it needed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from symprob.calculus.workspace import Step

_OPENERS = {
    "answer": "case",
    "mean found": "mean",
    "conditional found": "conditional",
    "request met": "request",
    "measured": "measure",
    "eliminated": "eliminating",
    "subproblem solved": "subproblem",
}
# Records that are made just after the work that they sum up.
_ADOPTS = {
    "range": ("antiderivative", "kernel", "substitution", "listed", "symmetry", "fallback", "open form"),
    "table mean": ("table",),
    "table": ("network",),
    "closure": ("members added",),
    "differentiate": ("conditional", "table"),
}


class Block:
    """`start` and `end` are its first and last records, and indexing looks in both."""

    def __init__(self, start: Step, end: Step, children: list[Block]) -> None:
        self.rule, self.start, self.end, self.children = start.rule, start, end, children

    def __getitem__(self, name: str) -> Any:
        return self.start.data[name] if name in self.start.data else self.end.data[name]

    @property
    def is_unfinished(self) -> bool:
        """Whether it was begun and then given up."""
        return self.start is self.end and self.rule in _OPENERS.values()

    def get(self, name: str) -> Any:
        return self.start.data.get(name, self.end.data.get(name))

    def parts(self, *rules: str) -> list[Block]:
        return [child for child in self.children if child.rule in rules and not child.is_unfinished]

    def descendants(self) -> Iterator[Block]:
        for child in self.children:
            yield child
            yield from child.descendants()


def _closes(end: Step, block: Block) -> bool:
    is_open = block.is_unfinished and block.rule == _OPENERS[end.rule]
    return is_open and block.start.data.get("node") is end.data.get("node")


def nested(steps: list[Step]) -> list[Block]:
    blocks: list[Block] = []
    for step in steps:
        place = len(blocks)
        if step.rule in _OPENERS:
            while place and not _closes(step, blocks[place - 1]):
                place -= 1
            if place:
                blocks[place - 1 :] = [Block(blocks[place - 1].start, step, blocks[place:])]
            continue
        while place and blocks[place - 1].rule in _ADOPTS.get(step.rule, ()):
            place -= 1
        blocks[place:] = [Block(step, step, blocks[place:])]
    return blocks
