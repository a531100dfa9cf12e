"""A statement in LaTeX, as it was typed. It is built from the syntax tree, so no raw text gets through."""

import re

from sympy import Symbol

from symprob.notation.functions import CONSTANTS
from symprob.notation.names import key, spelled_out
from symprob.notation.syntax import Node
from symprob.render import escape_latex, latex

_SIGNS = {
    "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "≈": r"\approx", "in": r"\in", "not in": r"\notin", "*": r"\cdot",
    "%": r"\%", "mod": r"\bmod", "..": r",\dots,", "...": r"\dots", "||": r"\,\|\,", "&": r",\;", ",": r",\,",
    ":": r":\;",
    "for": r"\text{ for }", "else": r"\text{ otherwise }", "choose": r"\text{ choose }",
}  # fmt: skip
_KINDS = {"GIVEN": r"\mid", "AND": r"\text{ and }", "OR": r"\text{ or }", "NOT": r"\text{not }", "TILDE": r"\sim"}
_BRACKETS = {
    "{": r"\{", "}": r"\}", "⎧": r"\{", "⎭": r"\}", "⎡": "[", "⎦": "]", "⌊": r"\lfloor", "⌋": r"\rfloor",
    "⌈": r"\lceil", "⌉": r"\rceil", "⟦": "|", "⟧": "|",
}  # fmt: skip
_WORD_KINDS = ("ASSUME", "FORMULA_KIND", "FIND", "IID", "IID_OF")


def name(word: str) -> str:
    return latex(CONSTANTS.get(key(word)) or Symbol(spelled_out(word)))


def _text(words: str) -> str:
    return rf"\text{{{escape_latex(words)}}}"


def _bare(node: Node) -> str:
    """Without the brackets that a raised or stacked position makes needless."""
    return typeset(node.children[0] if node.kind == "group" and node.text in ("()", "{}") else node)


def typeset(node: Node) -> str:
    kind, parts = node.kind, node.children
    if kind == "NAME" or kind == "term" and len(node.word or "") > 2:
        return name(node.word or node.text)
    if kind == "STRING":
        return _text(node.text[1:-1])
    if kind == "NUMBER":
        return re.sub("[eE](.*)", r" \\times 10^{\1}", node.text)
    if kind in _WORD_KINDS:
        return _text(f" {node.text} ".lstrip() if kind == "ASSUME" else f" {node.text} ")
    if kind == "group":
        opener, closer = (_BRACKETS.get(bracket, bracket) for bracket in node.text)
        inside = typeset(parts[0])
        is_tall = re.search(r"\\(?:frac|binom|int|left)", inside) or opener == "|"
        return rf"\left{opener} {inside} \right{closer}" if is_tall else f"{opener} {inside} {closer}"
    if kind in ("power", "subscript"):
        return f"{{{typeset(parts[0])}}}{parts[1].text}{{{_bare(parts[2])}}}"
    if kind == "script":
        return f"{parts[0].text}{{{' '.join(map(_bare, parts[1:]))}}}"
    if kind == "head":
        is_greek = key(node.text) in ("Gamma", "Phi", "phi", "psi", "zeta") and not node.text.isascii()
        word = name(node.text) if is_greek or len(node.text) == 1 else _text(node.text)
        return f"{{{word}}}" + "".join(map(typeset, parts))
    if kind in ("call", "application") and parts[0].text == "sqrt" and not parts[0].children:
        return rf"\sqrt{{{_bare(parts[1])}}}"
    if kind == "application":
        return rf"{typeset(parts[0])}\, {typeset(parts[1])}"
    if kind == "fraction" or kind == "stack" and parts[1].text != "..":
        command, top, bottom = parts if kind == "fraction" else (parts[1], parts[0], parts[2])
        stack = r"\binom" if command.text in (r"\binom", r"\choose") else r"\frac"
        return f"{stack}{{{_bare(top)}}}{{{_bare(bottom)}}}"
    if kind in ("INTEGRAL", "DIFFERENTIAL"):
        return r"\int" if kind == "INTEGRAL" else rf"\, d{name(node.text)}"
    if kind.isupper():
        return _KINDS.get(kind) or _SIGNS.get(node.text, node.text)
    return " ".join(map(typeset, parts))
