"""What running a worksheet gives: one entry for each statement."""

from dataclasses import dataclass, field
from typing import Any

from symprob.checking import Problem, Verdict
from symprob.notation.syntax import Node
from symprob.worksheet.statements import Statement


@dataclass(frozen=True)
class Restated:
    """A law in plain text and in LaTeX, with its parameters named."""

    text: str
    latex: str


@dataclass
class Entry:
    """A query has a `value` and a `problem`; a check has a `verdict` too; whatever failed has an `error`."""

    statement: Statement
    is_query: bool = False
    tree: Node | None = None
    restated: Restated | None = None
    value: Any = None
    problem: Problem | None = None
    derivations: list[Any] = field(default_factory=list)
    verdict: Verdict | None = None
    error: str | None = None


@dataclass
class Report:
    entries: list[Entry]
    parameters: list[Any]

    @property
    def exit_status(self) -> int:
        if any(entry.error for entry in self.entries):
            return 2
        return int(any(entry.verdict is not None and not entry.verdict for entry in self.entries))
