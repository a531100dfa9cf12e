"""A worksheet's report as text, JSON, LaTeX, Markdown or one HTML file."""

import html
import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import resources
from typing import Any

from symprob import render
from symprob.worksheet import results
from symprob.worksheet.entries import Entry, Report
from symprob.worksheet.figures import figure_of
from symprob.worksheet.typeset import typeset

_WIDEST = 110


def _printable(typed: str) -> str:
    return "".join(character for character in " ".join(typed.split()) if character.isprintable())


def _has_value(entry: Entry) -> bool:
    """A check does not show the value, since its message does where that helps."""
    return entry.value is not None and not entry.statement.is_check


def _text_lines(entry: Entry) -> Iterator[str]:
    statement = entry.statement
    head = f"{statement.label}: " if statement.label else ""
    head += entry.restated.text if entry.restated else "check " * statement.is_check + _printable(statement.text)
    if statement.answer is not None:
        head += f": {_printable(statement.answer)}"
    elif _has_value(entry):
        value = " ".join([results.as_text(entry.value), *(results.approximation(entry.value) or ())])
        head += " = " + value.replace("\n", "\n" + " " * min(len(head) + 3, 40))
    yield head
    if entry.error:
        yield f"    error: {entry.error}"
    if entry.verdict is not None:
        yield f"    {entry.verdict}"
    for derivation in entry.derivations:
        yield f"\n{textwrap.indent(str(derivation), '    ')}\n"


def as_text(report: Report, _title: str) -> str:
    lines = [line for entry in report.entries for line in _text_lines(entry)]
    if report.parameters:
        lines.append(f"Parameters: {', '.join(map(render.text, report.parameters))}")
    return "".join(f"{line}\n" for line in lines)


def _record(entry: Entry) -> dict[str, Any]:
    value = entry.value
    digits = results.decimal(value, 17)
    is_float = digits is not None and math.isfinite(float(digits)) and (float(digits) != 0 or digits == "0")
    record = {
        "label": entry.statement.label,
        "query": entry.statement.shown,
        "exact": None if value is None else results.as_exact(value),
        "latex": None if value is None else results.as_latex(value),
        "decimal": float(digits) if digits and is_float else None,
    }
    if (verdict := entry.verdict) is not None:
        record |= {"answer": entry.statement.answer, "status": verdict.status}
        record |= {"mistake": verdict.mistake, "message": verdict.message}
    if entry.derivations:
        record["steps"] = "\n\n".join(map(str, entry.derivations))
    return record | ({"error": entry.error} if entry.error else {})


def as_json(report: Report, _title: str) -> str:
    records = [_record(entry) for entry in report.entries if entry.is_query or entry.error]
    return json.dumps(records, indent=2, ensure_ascii=False) + "\n"


def _is_too_wide(entry: Entry) -> bool:
    """Whether the exact value would push its decimal off the page, and so goes below it."""
    return _has_value(entry) and len(results.as_text(entry.value)) > _WIDEST and bool(results.decimal(entry.value))


def _formula(entry: Entry) -> str | None:
    """The statement and its value in LaTeX."""
    if entry.restated:
        return entry.restated.latex
    if entry.tree is None or entry.error:
        return None
    formula = typeset(entry.tree)
    if _has_value(entry):
        formula += "" if _is_too_wide(entry) else f" = {results.as_latex(entry.value)}"
        if approximation := results.approximation(entry.value):
            sign, digits = approximation
            formula += (" = " if sign == "=" else r" \approx ") + re.sub(r"e\+?(.*)", r" \\times 10^{\1}", digits)
    return formula


@dataclass(frozen=True)
class Markup:
    """How one typeset format writes each part. `words` and `code` make the user's text harmless."""

    words: Callable[[str], str]
    code: Callable[[str], str]
    strong: str
    paragraph: str
    formula: Callable[[str], str]
    steps: Callable[[Any], str]

    def parts(self, entry: Entry) -> Iterator[str]:
        statement, formula = entry.statement, _formula(entry)
        heading = [
            self.strong.format(self.words(word)) for word in (statement.label, "Check" * statement.is_check) if word
        ]
        if heading or formula is None:
            typed = [self.code(_printable(statement.text))] if formula is None else []
            yield self.paragraph.format(" ".join(heading + typed))
        if formula is not None:
            yield self.formula(formula)
        if _is_too_wide(entry):
            yield self.paragraph.format(f"Exactly: {self.code(results.as_text(entry.value))}")
        if statement.answer is not None:
            yield self.paragraph.format(f"Answer: {self.code(_printable(statement.answer))}")
        if entry.error:
            yield self._note("Error", entry.error)
        if entry.verdict is not None:
            yield self._note(entry.verdict.heading.capitalize(), entry.verdict.message)
        yield from map(self.steps, entry.derivations)

    def _note(self, heading: str, message: str) -> str:
        return self.paragraph.format(f"{self.strong.format(heading + ':')} {self.words(_printable(message))}")

    def closing(self, report: Report) -> list[str]:
        names = r",\ ".join(map(render.latex, report.parameters))
        return [self.formula(rf"\text{{Parameters: }} {names}")] if names else []

    def body(self, report: Report) -> str:
        return "\n\n".join([part for entry in report.entries for part in self.parts(entry)] + self.closing(report))


def _markdown_code(typed: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", typed)), default=0) + 1)
    return f"{fence} {typed} {fence}" if "`" in typed or not typed else f"`{typed}`"


_LATEX = Markup(
    words=render.escape_latex,
    code=lambda typed: re.sub(r"\d{20}", r"\g<0>\\allowbreak{}", rf"\texttt{{{render.escape_latex(typed)}}}"),
    strong=r"\textbf{{{}}}",
    paragraph=r"\noindent {}",
    formula=lambda formula: rf"\[ {formula} \]",
    steps=lambda derivation: derivation.latex(),
)
_MARKDOWN = Markup(
    words=lambda words: re.sub(r"[\\`*_\[\]$~|]", r"\\\g<0>", html.escape(words, quote=False)),
    code=_markdown_code,
    strong="**{}**",
    paragraph="{}",
    formula=lambda formula: f"$$\n{formula}\n$$",
    steps=lambda derivation: derivation.markdown(),
)
_HTML = Markup(
    words=html.escape,
    code=lambda typed: f"<code>{html.escape(typed)}</code>",
    strong="<strong>{}</strong>",
    paragraph="<p>{}</p>",
    formula=lambda formula: f'<div class="formula">{render.mathml(formula)}</div>',
    steps=lambda derivation: f"<details open><summary>Steps</summary>{derivation.html()}</details>",
)


def as_latex(report: Report, _title: str) -> str:
    return render.latex_document(_LATEX.body(report))


def as_markdown(report: Report, _title: str) -> str:
    return _MARKDOWN.body(report) + "\n"


def _section(entry: Entry) -> str:
    kind = "query" if entry.is_query else "model"
    style = "error" if entry.error else kind if entry.verdict is None else entry.verdict.status
    return f'<section class="{style}">\n{"".join(_HTML.parts(entry))}{figure_of(entry)}\n</section>'


def as_html(report: Report, title: str) -> str:
    page = resources.files("symprob.worksheet").joinpath("report.html").read_text(encoding="utf-8")
    fields = {"title": html.escape(title), "body": "\n".join([*map(_section, report.entries), *_HTML.closing(report)])}
    return re.sub(r"\{\{(\w+)\}\}", lambda field: fields[field[1]], page)


FORMATS = {"text": as_text, "latex": as_latex, "markdown": as_markdown, "html": as_html, "json": as_json}
BY_EXTENSION = {".txt": "text", ".tex": "latex", ".md": "markdown", ".html": "html", ".htm": "html", ".json": "json"}
