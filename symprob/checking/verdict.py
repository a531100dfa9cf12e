"""The outcome of checking one answer."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["correct", "rounded", "incorrect", "unreadable", "undecided"]


@dataclass(frozen=True)
class Verdict:
    """What `check` found. It is truthy if the status is "correct" or "rounded".

    `mistake` is the name of the slip that gives exactly this answer, or None. `read_as` is the sympy object that
    the answer was understood to be, or None if it could not be read.

    >>> verdict = check("0.167", P, Eq(Die("D"), 6))
    >>> bool(verdict), verdict.status, verdict.read_as
    (True, 'rounded', 167/1000)
    """

    status: Status
    message: str
    read_as: Any = None
    mistake: str | None = None

    def __bool__(self) -> bool:
        return self.status in ("correct", "rounded")

    @property
    def heading(self) -> str:
        return f"{self.status} ({self.mistake})" if self.mistake else self.status

    def __str__(self) -> str:
        return f"{self.heading}: {self.message}"
