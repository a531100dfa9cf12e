"""Reads the left side of `σ̂² = 5`: which estimate it names, or which power of one."""

import re
from collections.abc import Collection
from dataclasses import replace

from sympy import Expr, Symbol

from symprob.checking.answers import Context, read_chain
from symprob.notation.choices import Choices
from symprob.notation.errors import NotationError
from symprob.notation.names import key, split_word
from symprob.notation.parser import parse, spelled
from symprob.notation.spelling import SEAM
from symprob.notation.syntax import Node
from symprob.notation.words import Vocabulary

_ACCENT = r"(?i)[-_]?(?:wide)?(?:hat|tilde)|_?\{*(?<![a-z])mle?(?![a-z])\}*(?: of| for)?"
_WORD = r"([^\W\d_][^\W_]*)(?:\s*_(?:\{[^{}]*\}|\w+))?"


def estimated(side: Node, parameters: Collection[Symbol], context: Context) -> Expr | None:
    """The side as a multiple of a power of one parameter, or None if it mentions none."""
    names = {**context.names, **{key(symbol.name): symbol for symbol in parameters}}

    def without_index(match: re.Match[str]) -> str:
        return match[0] if key(match[0]) in names or key(match[1]) not in names else match[1]

    def is_mention(word: str) -> bool:
        parts = [word, *(split_word(word.rstrip("0123456789"), lambda part: key(part) in names) or ())]
        return any(names.get(key(part)) in parameters for part in parts)

    text = re.sub(_ACCENT, "", side.source.plain[side.start : side.end]).replace(SEAM, " ")
    text = re.sub(_WORD, without_index, re.sub(r"\{\s*(\w+)\s*\}(?=\s*_)", r"\1", text))
    if not any(is_mention(match[0]) for match in re.finditer(_WORD, text)):
        return None
    choices = Choices()
    try:
        (member,) = read_chain(
            parse(spelled(text), Vocabulary(frozenset(names))), replace(context, names=names), choices
        )
    except (NotationError, ValueError):
        member = None
    if member and not any(doubt.rivals > 1 for doubt in choices.doubts):
        base, exponent = member.expr.as_independent(*parameters, as_Add=False)[1].as_base_exp()
        if base in parameters and exponent.is_Rational:
            return member.expr
    example = next(iter(parameters))
    raise side.error(f"put one parameter, or a power of it, on the left of =, as in {example} = 2.")
