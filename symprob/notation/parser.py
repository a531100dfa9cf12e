"""Parses text into a syntax tree, all of it or not at all."""

from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any

import lark

from symprob.notation.errors import NotationError, TooLargeError
from symprob.notation.lexer import Lexeme, Lexer
from symprob.notation.limits import MAX_LENGTH, MAX_NESTING
from symprob.notation.spelling import Source, respell
from symprob.notation.syntax import Node
from symprob.notation.words import Vocabulary

_NESTING_RULES = ("group", "power", "application", "signed", "negation", "postfix", "subscript", "fraction", "integral")
_FIXES = {
    "TILDE": "A law is declared as X ~ Uniform(0, 1), one to a statement.",
    "GIVEN": 'One | means "given"; join conditions with and, or with or.',
    "FIND": "find belongs after a density.",
}


class _Tokens(lark.lexer.Lexer):
    """Hands lark the tokens that `Lexer` made, each carrying its leaf of the tree."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, leaves: Any) -> Any:  # type: ignore[override]
        for node in leaves:
            token = lark.Token(node.kind, node.text)
            token.value = node
            yield token


class _Builder:
    """lark calls `__default__` for each rule that it completes."""

    def __default__(self, rule: str, parts: list[Any], _meta: object) -> Any:
        if rule.startswith("_"):
            return lark.Tree(rule, parts)
        children = tuple(part.value if isinstance(part, lark.Token) else part for part in parts)
        placed = [child for child in children if child is not _NOTHING]
        if not placed:
            return _NOTHING
        first, last = placed[0], placed[-1]
        depth = max(child.depth for child in placed) + (rule in _NESTING_RULES)
        if depth > MAX_NESTING:
            raise first.error(f"this is nested more than {MAX_NESTING} deep, which is the limit.", TooLargeError)
        node = Node(str(rule), "", children, first.source, first.start, last.end, depth)
        if _NOTHING in children:
            empty = Node("sequence", "", (), first.source, last.end, last.end)
            node = replace(node, children=tuple(empty if child is _NOTHING else child for child in children))
        if rule == "group":
            return replace(node, text=first.text + last.text, children=node.children[1:2])
        if rule == "head":
            return replace(node, text=first.text, children=children[1:])
        return _bind_bracket(node) if rule == "application" else node


_NOTHING = Node("sequence", "", (), respell(""), 0, 0)


def _bind_bracket(application: Node) -> Node:
    """A function takes its bracket before any power or postfix does: `ln(y)^2` is the square of `ln(y)`."""
    head, argument = application.children
    if argument.kind == "group":
        return replace(application, kind="call", end=argument.end)
    if argument.kind in ("power", "postfix", "subscript"):
        inner = _bind_bracket(replace(application, children=(head, argument.children[0])))
        if inner.kind != "application":
            return replace(argument, children=(inner, *argument.children[1:]), start=head.start)
    return application


@cache
def _parser() -> lark.Lark:
    grammar = resources.files("symprob.notation").joinpath("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_Tokens, transformer=_Builder(), maybe_placeholders=False)


def _unexpected(source: Source, lexemes: list[Lexeme], token: lark.Token) -> NotationError:
    if token.type == "$END":
        if any(lexeme.kind == "INTEGRAL" for lexeme in lexemes):
            return source.error("an integral needs two limits, and a differential such as dx.", lexemes[-1].start)
        last = source.plain[lexemes[-1].start : lexemes[-1].end]
        return source.error(f"something is missing after {last}. Complete it, or remove it.", lexemes[-1].start)
    node = token.value
    fix = _FIXES.get(node.kind, "A number or a name may be missing before it.")
    return node.error(f"{node.spelling} was not expected here. {fix}")


def spelled(text: str) -> Source:
    """The plain spelling of text that is within the limit of length."""
    if len(text) > MAX_LENGTH:
        raise TooLargeError(f"this has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.", 0)
    return respell(text)


def parse(source: Source, vocabulary: Vocabulary) -> Node:
    """A `declaration`, an `assumption`, a `conditional` or a `sequence`."""
    lexemes = Lexer(source, vocabulary).tokens()
    if not lexemes:
        raise NotationError("there is nothing to read.", 0)
    leaves: Any = [Node(x.kind, x.text, (), source, x.start, x.end) for x in lexemes]
    try:
        root: Any = _parser().parse(leaves)
    except lark.UnexpectedToken as error:
        raise _unexpected(source, lexemes, error.token) from None
    return root.children[0] if root.kind == "start" else root
