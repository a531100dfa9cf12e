"""Whole LaTeX documents, and MathML."""

import html
import re
from functools import lru_cache
from importlib import import_module

from symprob.render.escaping import GREEK_COMMANDS, unescaped

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[utf8]{inputenc}
\usepackage{amsmath,amssymb}
\usepackage[a4paper,margin=2.4cm]{geometry}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\allowdisplaybreaks
\setcounter{MaxMatrixCols}{30}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5ex}
\raggedright
"""
_SYMBOLS = GREEK_COMMANDS | {
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "∞": r"\infty",
    "√": r"\surd",
    "−": "-",
}
_TEXT = r"\\text\{((?:\\[a-z]+\{\}|\\.|[^{}\\])*)\}"


def latex_document(body: str) -> str:
    """A file that pdflatex compiles. A character that its fonts lack is printed as its code point."""
    declarations = ""
    for character in sorted({c for c in body if c > "\xff" and c not in "–—‘’“”…€"}):
        shown = rf"\ensuremath{{{_SYMBOLS[character]}}}" if character in _SYMBOLS else f"[U+{ord(character):04X}]"
        declarations += f"\\DeclareUnicodeCharacter{{{ord(character):04X}}}{{{shown}}}\n"
    return f"{_PREAMBLE}{declarations}\\begin{{document}}\n{body}\n\\end{{document}}\n"


@lru_cache(maxsize=256)  # the steps name the same things again and again
def mathml(formula: str, display: bool = False) -> str:
    """A `<math>` element for a LaTeX formula, in which all that is in `\\text` is plain text."""
    texts: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        texts.append(html.escape(unescaped(found[1])).replace(" ", "&#160;"))
        return rf"\text{{TEXT{len(texts) - 1}END}}"

    # The converter would pass markup through, and does not undo LaTeX's escapes.
    safe = re.sub(_TEXT, set_aside, formula).replace("<", r"\lt ").replace(">", r"\gt ")
    safe = re.sub(r"\\\\\[[\d.]+ex\]", r"\\\\", safe).replace(r"\displaystyle ", "")
    element = import_module("latex2mathml.converter").convert(safe, display="block" if display else "inline")
    return re.sub(r"TEXT(\d+)END", lambda found: texts[int(found[1])], element)
