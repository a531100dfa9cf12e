"""Cuts a worksheet into statements, each with its label, its place in the file and, for a check, its answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symprob.notation.errors import TooLargeError

MAX_WORKSHEET_LENGTH = 1_000_000

_PIECE = re.compile(r"""\\[;:#"]|["“][^"“”\n]*["”]|(?<![\w)])'[^'\n]*'|#.*|[\s\S]""")
_LABEL = re.compile(r"(?!check\b)(\(?\w[\w.\- ]{0,39}?(?:(?<=\d)\(\w+\)|\))?)\s*:(?!=)\s*", re.IGNORECASE)
_CHECK = re.compile(r"check\b\s*(?![\s=~|,])", re.IGNORECASE)
# After a semicolon, `2 - y for 1 < y < 2` is a further case of a function, not a statement.
_FURTHER_CASE = re.compile(
    r"(?!\s*(?:\w+\s*=|assume\b))[^~:;#\n]*\b(?:for|if|otherwise|else|elsewhere)\b[^~:;\n]*(?:[;\n]|$)"
)
_OPEN_LINE_END = re.compile(r"(?:[,{\[(]|\\\\)\s*$")
_CLOSER_AHEAD = re.compile(r"\s*[)}\]]")


@dataclass(frozen=True)
class Statement:
    """`text` is a declaration, an assumption or a query, and starts at offset `start` of `sheet`."""

    sheet: str
    start: int
    text: str
    label: str | None = None
    is_check: bool = False
    answer: str | None = None

    def place(self, offset: int = 0) -> tuple[int, int]:
        """The line and column of a character of the text, both counted from 1."""
        position = self.start + offset
        return self.sheet.count("\n", 0, position) + 1, position - self.sheet.rfind("\n", 0, position)

    @property
    def shown(self) -> str:
        return " ".join(self.text.split())


def _with_depths(text: str) -> Iterator[tuple[re.Match[str], int]]:
    depth = 0
    for piece in _PIECE.finditer(text):
        depth = max(depth + (piece[0] in "([{") - (piece[0] in ")]}"), 0)
        yield piece, depth


def _spans(sheet: str) -> Iterator[tuple[int, int]]:
    start = depth = 0
    for piece in _PIECE.finditer(sheet):
        character, at = piece[0], piece.start()
        depth = max(depth + (character in "([{") - (character in ")]}"), 0)
        if character == "\n":
            # Only a list or table that is plainly unfinished goes on, so a forgotten bracket spoils one line.
            is_unfinished = _OPEN_LINE_END.search(sheet, max(start, at - 200), at) or _CLOSER_AHEAD.match(sheet, at)
            goes_on = bool(depth and is_unfinished)
        else:
            goes_on = bool(character != ";" or depth or _FURTHER_CASE.match(sheet, at + 1, at + 500))
        if not goes_on:
            yield start, at
            start, depth = at + 1, 0
    yield start, len(sheet)


def _statement(sheet: str, start: int, end: int) -> Statement:
    start = end - len(sheet[start:end].lstrip())
    label = _LABEL.match(sheet, start, end)
    start = label.end() if label else start
    name = label[1] if label else None
    check = _CHECK.match(sheet, start, end)
    if not check:
        return Statement(sheet, start, sheet[start:end].rstrip(), name)
    text = sheet[check.end() : end]
    colon = next((piece.start() for piece, depth in _with_depths(text) if piece[0] == ":" and not depth), None)
    answer = None if colon is None else text[colon + 1 :].strip()
    return Statement(sheet, check.end(), text[:colon].rstrip(), name, True, answer)


def statements(text: str) -> list[Statement]:
    if len(text) > MAX_WORKSHEET_LENGTH:
        raise TooLargeError(f"a worksheet may have {MAX_WORKSHEET_LENGTH:,} characters. Split it into several files.")
    # Comments become spaces, so that every column stays where it was.
    lines = "\n".join(text.replace("\ufeff", " ").splitlines())
    sheet = _PIECE.sub(lambda piece: " " * len(piece[0]) if piece[0][0] == "#" else piece[0], lines)
    return [_statement(sheet, start, end) for start, end in _spans(sheet) if sheet[start:end].strip()]
