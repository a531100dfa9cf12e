"""Reads a class's answers from a CSV file, as a spreadsheet saves it."""

import csv
import io
import unicodedata
from dataclasses import dataclass

from symprob.errors import SymprobError
from symprob.notation.names import suggestion

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 50


class AnswersFileError(SymprobError):
    """The file of answers does not fit the key."""


@dataclass(frozen=True)
class Submission:
    """`problem` says why the cells of this row cannot be matched to the questions, if they cannot."""

    student: str
    answers: dict[str, str]
    problem: str | None = None


def folded(label: str) -> str:
    return "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(":")


def _header(text: str, labels: list[str]) -> tuple[int, str]:
    """The line that names the most labels, counted from 0, and the delimiter with which it does."""
    wanted = set(map(folded, labels))
    lines = io.StringIO(text, newline="").readlines()[:_ROWS_ABOVE_HEADER]
    count, line, delimiter = max(
        (len(wanted.intersection(map(folded, cells))), -number, delimiter)
        for number, line in enumerate(lines or [""])
        for delimiter in _DELIMITERS
        for cells in csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)
        if len(cells) > 1 or delimiter == ","
    )
    if not count:
        raise AnswersFileError(
            f"no row names the questions of the key. The header should be: student, {', '.join(labels)}. "
            "If the file is not UTF-8, name its encoding with --encoding."
        )
    return -line, delimiter


def _columns(header: list[str], labels: list[str], line: int) -> dict[str, int]:
    names = [folded(cell) for cell in header]
    for label in labels:
        if (count := names.count(folded(label))) != 1:
            others = [cell for cell in header if folded(cell) not in map(folded, labels)]
            hint = suggestion(label, others).replace("Did you mean", "Is it") or " Add one, or take it out of the key."
            problem = f"has {count} columns for {label}. Keep one." if count else f"has no column for {label}.{hint}"
            raise AnswersFileError(f"line {line}: the header {problem}")
    return {label: names.index(folded(label)) for label in labels}


def _rows(text: str, start: int, delimiter: str) -> list[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="").readlines()[start:]
    rows, position = [], 0
    while position < len(lines):
        remaining = (lines[index] for index in range(position, len(lines)))
        reader = csv.reader(remaining, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            # One student's stray quotation mark must not swallow the rows below.
            cells, length = lines[position].split(delimiter), 1
        rows.append((start + position + 1, [cell.strip() for cell in cells]))
        position += length
    return [(line, cells) for line, cells in rows if any(map(str.isalnum, "".join(cells)))]


def read_submissions(text: str, labels: list[str]) -> list[Submission]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    (line, header), *rows = _rows(text, *_header(text, labels))
    columns = _columns(header, labels, line)
    filled = {index for cells in (header, *(cells for _, cells in rows)) for index, cell in enumerate(cells) if cell}
    name_column = min(filled.intersection(range(len(header))).difference(columns.values()), default=None)
    if name_column is None:
        raise AnswersFileError(f"line {line}: the first column must name the student, but it holds a question.")
    width = max(name_column, *(index for index, cell in enumerate(header) if cell)) + 1
    submissions = []
    for line, cells in rows:
        if cells[:width] == header[:width]:
            continue
        problem = None
        if any(cells[width:]):
            problem = f"Line {line} has more cells than the header. Put quotation marks round an answer with a comma."
        cells += [""] * width
        answers = {label: cells[column] for label, column in columns.items()}
        submissions.append(Submission(cells[name_column] or f"(line {line})", answers, problem))
    if not submissions:
        raise AnswersFileError(f"there are no students below the header on line {line}.")
    return submissions
