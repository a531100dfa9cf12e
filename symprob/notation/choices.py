"""Ambiguity: each doubtful place in a text is a choice, and each set of choices is one reading."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from symprob.notation.errors import NotationError, TooLargeError
from symprob.notation.limits import MAX_READINGS
from symprob.notation.syntax import Node

T = TypeVar("T")


@dataclass(frozen=True)
class Doubt:
    """A place with several options. The first `rivals` are in common use; the rest go against convention."""

    place: Node
    options: int
    rivals: int


@dataclass
class Choices:
    """Takes the planned option at each doubt in turn, and the first once the plan runs out."""

    plan: tuple[int, ...] = ()
    doubts: list[Doubt] = field(default_factory=list)
    _turns: dict[tuple[int, int, int], int] = field(default_factory=dict)

    def pick(self, place: Node, rivals: list[T], remote: list[T] | None = None) -> T:
        options = rivals + (remote or [])
        if len(options) == 1:
            return options[0]
        # The body of a sum is read once for each term, and must mean the same each time.
        turn = self._turns.setdefault((place.start, place.end, len(options)), len(self.doubts))
        if turn == len(self.doubts):
            self.doubts.append(Doubt(place, len(options), len(rivals)))
        return options[self.plan[turn] if turn < len(self.plan) else 0]


def readings(read: Callable[[Choices], T], remote: bool = False) -> Iterator[T]:
    """What `read` gives for each set of choices among rivals; with `remote`, the first few among all options."""
    plans: list[tuple[int, ...]] = [()]
    for count, plan in enumerate(plans):
        if count == MAX_READINGS:
            if remote:
                return
            raise TooLargeError(f"this can be read in more than {MAX_READINGS} ways. Add brackets.")
        choices = Choices(plan)
        try:
            yield read(choices)
        except NotationError:
            if not plan:
                raise
        for turn in range(len(plan), min(len(choices.doubts), len(plan) + MAX_READINGS)):
            doubt = choices.doubts[turn]
            before = plan + (0,) * (turn - len(plan))
            plans += [(*before, option) for option in range(1, doubt.options if remote else doubt.rivals)]
