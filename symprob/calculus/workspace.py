"""Everything that one calculation owns: its polynomial ring, known facts, caches, deadline and steps.

The workspace is thread-local and is made anew for each query. So threads share nothing, an interrupted
query leaves nothing half built, and no cache outlives its query.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from flint import fmpq_mpoly_ctx

from symprob.errors import LimitError

T = TypeVar("T")

# Factoring slows with the size of the ring, so a calculation starts small and is redone if it runs out.
RING_SIZES = (8, 24, 64, 256)


class Step(NamedTuple):
    """One thing that was done: the rule's name, what it was done to, and what each symbol stood for."""

    rule: str
    data: dict[str, Any]
    meanings: dict[int, Any]
    facts: Any
    generic: int


class RingFull(Exception):
    """More symbols are in use than the ring has generators."""


class Workspace(threading.local):
    deadline = float("inf")  # outside a query

    facts: Any  # a facts.Facts, which is built on this module

    def reset(self, size: int, deadline: float, timeout: float | None, recording: bool) -> None:
        self.ring = fmpq_mpoly_ctx.get(("g", size), "lex")
        self.generators = self.ring.gens()
        self.origin = (0,) * size
        self.deadline, self.timeout = deadline, timeout
        self.steps: list[Step] | None = [] if recording else None
        self.symbols: list[Any] = []
        self.meanings: dict[int, Any] = {}
        self.spare: dict[bool, list[Any]] = {False: [], True: []}
        self.integers = 0  # these three are bit masks of symbols
        self.generic = 0  # continuous: a case that pins one of them has measure zero
        self.arguments = 0  # conditions are solved for these where they can be
        self.solving = 0  # being solved for, so its equality cases are kept
        self.atoms: dict[Any, Any] = {}
        self.caches: dict[str, dict[Any, Any]] = defaultdict(dict)
        self.known_finite = False  # whether the integrals at hand are known to converge absolutely
        self.met_boundary = False  # whether a point mass has landed exactly on the edge of a region
        self.cuts: tuple[Any, ...] = ()  # those that led to the range at hand
        self.fallback_failed = False
        self.subjects: list[Any] = []  # what the query is about
        self.proof_depth = 0
        self.proof_budget = 0
        self.proofs_tried = 0  # a measure of effort that, unlike time, is the same on every run

    def cache(self, name: str) -> dict[Any, Any]:
        return self.caches[name]


ws = Workspace()


def calculate(job: Callable[[], T], timeout: float | None, recording: bool = False, start: float | None = None) -> T:
    """Run the job in a fresh workspace, within so many seconds of the start."""
    deadline = float("inf") if timeout is None else (start or time.monotonic()) + timeout
    outer = dict(vars(ws))
    try:
        for size in RING_SIZES:
            ws.reset(size, deadline, timeout, recording)
            try:
                return job()
            except RingFull:
                continue
        raise LimitError(f"the query needs more than {RING_SIZES[-1]} symbols at once. Give some of them numbers.")
    finally:
        vars(ws).clear()
        vars(ws).update(outer)


def check_deadline() -> None:
    if time.monotonic() > ws.deadline:
        raise LimitError(f"the query passed its time limit of {ws.timeout:g} s. Pass a larger timeout=, or None.")


def check_size(size: float, limit: int, what: str) -> None:
    """Refuse before starting work that cannot be interrupted, or that would not fit in memory."""
    if size > limit:
        raise LimitError(f"the query needs more than {limit:,} {what}. Try a smaller model.")


def record(rule: str, **data: Any) -> None:
    if ws.steps is not None:
        ws.steps.append(Step(rule, data, dict(ws.meanings), ws.facts, ws.generic))


# These two are classes because they are entered in inner loops, where a generator costs three times as much.
class attempt:
    """Forget the steps of a block that is abandoned."""

    def __enter__(self) -> None:
        self.start = len(ws.steps or ())

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is not None and ws.steps:
            del ws.steps[self.start :]


class setting:
    """Change fields of the workspace for the length of a block."""

    def __init__(self, **values: Any) -> None:
        self.values = values

    def __enter__(self) -> None:
        fields = vars(ws)
        self.before = {name: fields[name] for name in self.values}
        fields.update(self.values)

    def __exit__(self, *_: object) -> None:
        vars(ws).update(self.before)
