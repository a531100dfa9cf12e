"""The syntax tree, and the questions about its shape that several readers ask."""

from collections.abc import Iterator
from dataclasses import dataclass

from symprob.notation.errors import NotationError
from symprob.notation.spelling import SEAM, Source

_CONDITION_CALLS = ("eq", "ne", "and", "or", "not")


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """`kind` is a rule of the grammar, or in capitals a token. `start` and `end` index the plain spelling."""

    kind: str
    text: str
    children: tuple["Node", ...]
    source: Source
    start: int
    end: int
    depth: int = 0

    @property
    def spelling(self) -> str:
        return self.source.plain[self.start : self.end].replace(SEAM, "")

    @property
    def word(self) -> str | None:
        """The node as one word or quoted string, whatever names the lexer saw in it."""
        if self.kind == "STRING":
            return self.text[1:-1]
        spelling = self.spelling
        is_word = spelling.replace("_{", "_").removesuffix("}" if "_{" in spelling else "").isidentifier()
        return spelling if is_word else None

    @property
    def is_glued(self) -> bool:
        """Whether it follows what came before with no space between."""
        return not self.source.plain[max(self.start - 4, 0) : self.start].rstrip(SEAM)[-1:].isspace()

    @property
    def operands(self) -> tuple["Node", ...]:
        """The operands of a chain such as `a + b - c` or `a < b <= c`."""
        return self.children[::2]

    def error(self, message: str, kind: type[NotationError] = NotationError) -> NotationError:
        return self.source.error(message, self.start, kind)

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)


def joined(kind: str, *children: Node, text: str = "") -> Node:
    return Node(kind, text, children, children[0].source, children[0].start, children[-1].end)


def leaf(kind: str, text: str, place: Node) -> Node:
    return Node(kind, text, (), place.source, place.start, place.start)


def items(node: Node) -> list[Node]:
    """What a bracket or a sequence lists."""
    content = node.children[0] if node.kind == "group" else node
    if content.kind == "conditional":
        raise content.children[1].error('| means "given", which has no place here. For "or", write or.')
    for child in content.children:
        if child.kind == "MARK" and child.text not in (",", ";", "||"):
            raise child.error(f"{child.spelling} has no place in this list. Part the items with commas.")
    return [child for child in content.children if child.kind != "MARK"]


def unwrapped(node: Node) -> Node:
    """The node without brackets that only enclose it."""
    while node.kind == "sequence" or node.kind == "group" and node.text in ("()", "[]", "{}"):
        content = node.children[0] if node.kind == "group" else node
        if content.kind != "sequence" or len(content.children) != 1 or content.children[0].kind == "MARK":
            break
        node = content.children[0]
    return node


def is_condition(node: Node) -> bool:
    node = unwrapped(node)
    if node.kind == "group" and node.text in ("()", "{}") and node.children[0].kind == "sequence":
        parts = [child for child in node.children[0].children if child.text != ","]
        return bool(parts) and is_condition(parts[0]) and all(part.kind != "MARK" for part in parts)
    if node.kind == "call":
        return node.children[0].text.lower() in _CONDITION_CALLS
    return node.kind in ("relation", "both", "either", "negation") or node.text == "True"


def as_call(node: Node) -> tuple[str, Node] | None:
    """The word and the bracket of `word(...)`, whether or not the word is a function."""
    bracket = node
    while bracket.kind in ("term", "sum", "call", "application"):
        bracket = bracket.children[-1]
    if bracket.kind != "group" or bracket is node:
        return None
    return node.source.plain[node.start : bracket.start].replace(SEAM, "").strip(), bracket


def as_keyword(node: Node) -> tuple[str, Node] | None:
    """The word and the value of `word = value`."""
    if node.kind == "relation" and len(node.children) == 3 and node.children[1].text == "=":
        name, _, value = node.children
        return name.spelling, value
    return None


def without_keyword(node: Node) -> Node:
    """The value of `word = value`, or any other node as it is."""
    keyword = as_keyword(node)
    return keyword[1] if keyword else node


def entries(node: Node) -> list[tuple[Node, Node]] | None:
    """The pairs of a table `{key: value, ...}`, or None if the node is not a table."""
    if node.kind != "group" or node.text != "{}" or node.children[0].kind != "sequence":
        return None
    parts = list(node.children[0].children)
    if len(parts) < 2 or parts[1].text != ":":
        return None
    pairs = []
    while parts:
        entry, parts = parts[:4], parts[4:]
        marks = [part.text if part.kind == "MARK" else None for part in entry]
        if marks not in ([None, ":", None], [None, ":", None, ","], [None, ":", None, ";"]):
            raise entry[0].error("a table is written {value: probability, ...}, with a point in decimals, as in 0.4.")
        pairs.append((entry[0], entry[2]))
    return pairs
