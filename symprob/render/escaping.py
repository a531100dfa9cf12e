"""Users' words in LaTeX, where they must stay words, and the letters that names stand for."""

import re
import unicodedata

from sympy.core.alphabets import greeks
from sympy.printing.latex import tex_greek_dictionary
from sympy.printing.pretty.pretty_symbology import greek_unicode

GREEK: dict[str, str] = {name: greek_unicode[name] for small in greeks for name in (small, small.title())}
# LaTeX has no command for a letter that looks like a Latin one.
GREEK_COMMANDS = {
    letter: f"\\{name}" for name, letter in GREEK.items() if tex_greek_dictionary.get(name, f"\\{name}") == f"\\{name}"
}
_OTHER_SPELLINGS = {"lam": "lambda", "lamda": "lambda"}
_ESCAPES = {character: f"\\{character}" for character in "_%&#${}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
}


def escape_latex(words: str) -> str:
    r"""The words as LaTeX text that prints them as they are.

    >>> print(escape_latex("50% of R&D_1"))
    50\% of R\&D\_1
    """
    return "".join(_ESCAPES.get(c, " " if unicodedata.category(c)[0] in "CZ" else c) for c in words)


def unescaped(escaped: str) -> str:
    characters = {command: character for character, command in _ESCAPES.items()}
    return re.sub(r"\\[a-z]+\{\}|\\.", lambda found: characters.get(found[0], found[0]), escaped)


def letter_and_index(name: str) -> tuple[str, str] | None:
    """A name such as `x`, `theta2` or `T_max` as its letter and its index. None if it is a word."""
    found = re.fullmatch(r"([^\W\d_]+)(?:_?([0-9]+)|_([A-Za-z0-9]+))?", name)
    if found is None:
        return None
    letter = GREEK.get(_OTHER_SPELLINGS.get(found[1], found[1]), found[1])
    if len(letter) > 1 or not (letter.isascii() or letter in GREEK_COMMANDS):
        return None
    return letter, found[2] or found[3] or ""
