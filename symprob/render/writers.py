"""The steps of a derivation as text, LaTeX, Markdown or HTML."""

import html
import re
import textwrap
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sympy import S

from symprob.render.escaping import escape_latex
from symprob.render.formats import mathml
from symprob.render.layout import PAGE_WIDTH, broken, width
from symprob.render.plain import Plain
from symprob.render.printer import Printer
from symprob.render.steps import Chain, Grid, Step
from symprob.render.tex import Tex

TEXT_WIDTH = 100
_NO_BREAK = "\0"  # stands for a space inside a formula while a sentence is wrapped


def printed_sides(chain: Chain, printer: Printer) -> list[str]:
    """The first side, then each later one with its sign. A side that reads like the one before it is dropped."""
    texts = [printer(side) for side in chain.sides]
    later = zip(chain.signs, texts[1:], texts)
    return [texts[0], *(f"{printer.signs[sign]} {text}" for sign, text, before in later if text != before)]


def chain_rows(chain: Chain, tex: Tex) -> list[tuple[str, str]]:
    """The left and right parts of each line of an aligned display."""
    first, *rest = printed_sides(chain, tex)
    rest += [] if chain.where is S.true else [r"\qquad\text{for } " + re.sub("^-", "{-}", tex(chain.where))]
    line = " ".join([first, *rest])
    if len(line) < PAGE_WIDTH or (lead := width(first)) + sum(widths := [width(side) for side in rest]) <= PAGE_WIDTH:
        return [("", line)]
    rows = [(first, "")]
    if lead > PAGE_WIDTH / 2.5 or lead > 4 and lead + max(widths, default=0) > PAGE_WIDTH:
        rows, lead = (
            [("", line if not i else r"\qquad " + line) for i, line in enumerate(broken(first, PAGE_WIDTH))]
            + [("", "")],
            1,
        )
    used = 0.0
    for side, size in zip(rest, widths):
        # Only a short side shares a line with the one before it.
        if used and (lead + used + size > PAGE_WIDTH or size > 12 and not side.startswith(r"\qquad")):
            rows.append(("", ""))
            used = 0
        start, *more = [side] if lead + size <= PAGE_WIDTH else broken(side, PAGE_WIDTH - lead)
        rows[-1] = rows[-1][0], f"{rows[-1][1]} {start}".strip()
        rows += [("", r"\qquad " + line) for line in more]
        used += PAGE_WIDTH if more else size
    return [row for row in rows if any(row)]


def _arrays(grid: Grid, tex: Tex) -> list[str]:
    """The table, in several parts if it is too wide. Each repeats the first column."""
    first, *others = ([tex.script(cell) for cell in column] for column in zip(*grid.rows))
    groups: list[list[list[str]]] = []
    used = PAGE_WIDTH
    for column in others:
        if (used := used + (size := 1 + max(map(width, column)))) > PAGE_WIDTH:
            groups.append([first])
            used = size + 1 + max(map(width, first))
        groups[-1].append(column)
    found = []
    for columns in groups:
        head, *body = map(" & ".join, zip(*columns))
        found.append(
            rf"\begin{{array}}{{c|{'c' * (len(columns) - 1)}}} {head} \\ \hline " + r" \\ ".join(body) + r" \end{array}"
        )
    return found


class Writer:
    """A subclass says how one sentence, one display and one list are written."""

    def __init__(self, data: Sequence[Any]) -> None:
        self.tex, self.inline_tex = (Tex(brief=True, inline=inline, data=data) for inline in (False, True))

    def document(self, question: Step, steps: Sequence[Step]) -> str:
        blocks, number = [self.paragraph(self.blocks(question))], 1
        for case, group in groupby(steps, key=lambda step: step.case):
            members = [self.blocks(step) for step in group]
            if case is not S.true:
                blocks.append(self.paragraph([self.heading(self.sentence(["Case ", case, "."]))]))
            elif number > 1:
                blocks.append(self.paragraph([self.heading(self.sentence(["All cases together."]))]))
            blocks.append(self.numbered(members, number))
            number += len(members)
        return "\n\n".join(blocks)

    def blocks(self, step: Step) -> list[str]:
        found: list[str] = []
        for displayed, group in groupby(step.parts, key=lambda part: isinstance(part, Chain | Grid)):
            parts = list(group)
            found += map(self.display, parts) if displayed else [self.sentence(parts)]
        return found

    def sentence(self, parts: list[Any]) -> str:
        return "".join(self.prose(part) if isinstance(part, str) else self.inline(part) for part in parts).strip()

    def prose(self, words: str) -> str:
        return words

    def inline(self, formula: Any) -> str:
        text = self.inline_tex(formula)
        lines = [text] if len(text) < 2 * PAGE_WIDTH else broken(text, PAGE_WIDTH)
        return " ".join(f"${line.strip()}$" for line in lines)

    def formulas(self, part: Chain | Grid, environment: str) -> list[str]:
        if isinstance(part, Grid):
            return _arrays(part, self.tex)
        rows = chain_rows(part, self.tex)
        if len(rows) == 1:
            return [" ".join(rows[0]).strip()]
        return [
            f"\\begin{{{environment}}}\n"
            + " \\\\\n".join(f"{left} &{right}" for left, right in rows)
            + f"\n\\end{{{environment}}}"
        ]

    def display(self, part: Chain | Grid) -> str:
        raise NotImplementedError

    def heading(self, sentence: str) -> str:
        return sentence

    def paragraph(self, blocks: list[str]) -> str:
        return "\n".join(blocks)

    def numbered(self, steps: list[list[str]], start: int) -> str:
        items = []
        for number, blocks in enumerate(steps, start):
            label = f"{number}. "
            items.append(label + textwrap.indent(self.paragraph(blocks), " " * len(label)).lstrip())
        return self.paragraph(items)


class TextWriter(Writer):
    def __init__(self, data: Sequence[Any]) -> None:
        self.plain = Plain(brief=True, data=data)

    def inline(self, formula: Any) -> str:
        text = self.plain(formula)
        return text.replace(" ", _NO_BREAK) if len(text) < TEXT_WIDTH / 2 else text

    def sentence(self, parts: list[Any]) -> str:
        return "\n".join(_wrapped(super().sentence(parts), "")).replace(_NO_BREAK, " ")

    def display(self, part: Chain | Grid) -> str:
        if isinstance(part, Grid):
            cells = [[self.plain(cell) for cell in row] for row in part.rows]
            sizes = [max(map(len, column)) for column in zip(*cells)]
            head, *body = (
                f"{row[0].ljust(sizes[0])} │ " + "   ".join(map(str.ljust, row[1:], sizes[1:])) for row in cells
            )
            return "\n".join(
                "    " + line.rstrip()
                for line in (head, "─" * (sizes[0] + 1) + "┼" + "─" * (len(head) - sizes[0] - 2), *body)
            )
        first, *rest = printed_sides(part, self.plain)
        where = "" if part.where is S.true else f"   for {self.plain(part.where)}"
        lines = [" ".join([first, *rest]) + where]
        if len(lines[0]) > TEXT_WIDTH - 8 and rest or any("; " in side and " for " in side for side in rest):
            lead = len(first) + 1 if len(first) < TEXT_WIDTH / 3 else 2
            lines = [" " * lead + line for side in rest for line in _case_lines(side)]
            lines[0:1] = [first, lines[0]] if lead <= len(first) else [first + lines[0][len(first) :]]
            lines[-1] += where
        return "\n".join("    " + piece for line in lines for piece in _wrapped(line, " " * 8))


def _case_lines(side: str) -> list[str]:
    if " for " not in side or side.count("(", 0, side.index(" for ")) != side.count(")", 0, side.index(" for ")):
        return [side]
    rows = [re.split(r" (?=for |otherwise$)", row, maxsplit=1) for row in side[2:].split("; ")]
    size = min(max(len(row[0]) for row in rows), TEXT_WIDTH // 2)
    return [("  " if i else side[:2]) + "   ".join([row[0].ljust(size), *row[1:]]) for i, row in enumerate(rows)]


def _wrapped(line: str, indent: str) -> list[str]:
    if len(line) <= TEXT_WIDTH - 8:
        return [line]
    line = re.sub(r"\([^()]{1,40}\)", lambda short: short[0].replace(" ", _NO_BREAK), line)
    lines = textwrap.wrap(
        line, TEXT_WIDTH - 8, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_NO_BREAK, " ") for line in lines]


class LatexWriter(Writer):
    def prose(self, words: str) -> str:
        return escape_latex(words)

    def display(self, part: Chain | Grid) -> str:
        return "\n".join(
            text if text.startswith(r"\begin{align*}") else rf"\[ {text} \]" for text in self.formulas(part, "align*")
        )

    def heading(self, sentence: str) -> str:
        return rf"\textbf{{{sentence}}}"

    def numbered(self, steps: list[list[str]], start: int) -> str:
        counter = [rf"\setcounter{{enumi}}{{{start - 1}}}"] if start > 1 else []
        return "\n".join(
            [
                r"\begin{enumerate}",
                *counter,
                *(r"\item " + self.paragraph(blocks) for blocks in steps),
                r"\end{enumerate}",
            ]
        )


class MarkdownWriter(Writer):
    def prose(self, words: str) -> str:
        return re.sub(r"[\\`*_<>&$\[\]]", r"\\\g<0>", words)

    def display(self, part: Chain | Grid) -> str:
        return "\n\n".join(f"$$\n{text}\n$$" for text in self.formulas(part, "aligned"))

    def heading(self, sentence: str) -> str:
        return f"**{sentence}**"

    def paragraph(self, blocks: list[str]) -> str:
        return "\n\n".join(blocks)


class HtmlWriter(Writer):
    def prose(self, words: str) -> str:
        return html.escape(words)

    def inline(self, formula: Any) -> str:
        return mathml(self.inline_tex(formula))

    def display(self, part: Chain | Grid) -> str:
        return "\n".join(mathml(text, display=True) for text in self.formulas(part, "align*"))

    def heading(self, sentence: str) -> str:
        return f"<strong>{sentence}</strong>"

    def paragraph(self, blocks: list[str]) -> str:
        return "<p>" + "\n".join(blocks) + "</p>"

    def numbered(self, steps: list[list[str]], start: int) -> str:
        return "\n".join(
            [f'<ol start="{start}">', *(f"<li>{self.paragraph(blocks)}</li>" for blocks in steps), "</ol>"]
        )
