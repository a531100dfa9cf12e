"""What goes wrong when text is read."""

from symprob.errors import LimitError, SymprobError


class NotationError(SymprobError):
    """The text cannot be read. `offset` is where the trouble starts, counted in characters."""

    def __init__(self, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.offset = offset


class UnknownNameError(NotationError):
    """The text uses a name that has no meaning here."""


class TooLargeError(NotationError, LimitError):
    """The text is past a stated limit of length, nesting or the size of numbers."""
