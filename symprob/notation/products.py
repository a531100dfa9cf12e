"""How far `/`, `^` and a function without brackets reach along a row of factors.

The result is a tree with no doubt left in it: `product` nodes, whose operators are all explicit.
"""

from dataclasses import dataclass, replace

from symprob.notation.choices import Choices
from symprob.notation.errors import TooLargeError
from symprob.notation.functions import BIG_OPERATORS
from symprob.notation.limits import MAX_FACTORS
from symprob.notation.names import key
from symprob.notation.syntax import Node, joined, leaf, unwrapped

GLUED, SPACED = "glued", "spaced"


@dataclass(frozen=True)
class Factor:
    joint: str
    node: Node


def resolve(term: Node, choices: Choices, is_choose: bool) -> Node:
    """`is_choose` says whether the letter C between two factors is the binomial coefficient."""
    if len(term.children) > MAX_FACTORS:
        raise term.error(f"this product has more than {MAX_FACTORS:,} parts, which is the limit.", TooLargeError)
    row = _mixed_number(_factors(term, is_choose), choices)
    parts: list[Node] = []
    while row:
        factor = row.pop(0)
        node = _widened(factor.node, row, choices)
        if factor.joint == "/":
            node = _denominator(node, row, choices)
        elif factor.joint == "choose":
            node = joined("stack", parts.pop(), leaf("STACK", "\\choose", node), node)
            parts.append(node)
            continue
        parts += [leaf("OPERATOR", factor.joint if factor.joint in ("/", "mod") else "*", node), node]
    return joined("product", *parts[1:])


def _factors(term: Node, is_choose: bool) -> list[Factor]:
    row: list[Factor] = []
    joint = "*"
    for index, node in enumerate(term.children):
        is_inner = 0 < index < len(term.children) - 1
        if node.kind == "OPERATOR":
            joint = node.text
        elif is_choose and node.text == "C" and is_inner and not joint and term.children[index + 1].kind != "OPERATOR":
            joint = "choose"
        else:
            row.append(Factor(joint or (GLUED if node.is_glued else SPACED), node))
            joint = ""
    return row


def _term(first: Node, rest: list[Factor]) -> Node:
    parts = [first]
    for factor in rest:
        is_explicit = factor.joint not in (GLUED, SPACED)
        parts += [leaf("OPERATOR", factor.joint, factor.node), factor.node] if is_explicit else [factor.node]
    return joined("term", *parts) if rest else first


def _take(row: list[Factor], count: int) -> list[Factor]:
    taken = row[:count]
    del row[:count]
    return taken


def _unsigned(node: Node) -> Node:
    while node.kind == "signed":
        node = node.children[1]
    return node


def _is_simple(node: Node) -> bool:
    """A number or a name, perhaps with a power or an index."""
    while node.kind in ("power", "subscript"):
        node = node.children[0]
    return node.kind in ("NUMBER", "NAME") and key(node.text) not in BIG_OPERATORS


def _run(row: list[Factor], joints: tuple[str, ...], simple: bool = False) -> int:
    """How many factors at the start of the row are joined in one of these ways."""
    for count, factor in enumerate(row):
        if factor.joint not in joints or simple and not _is_simple(factor.node):
            return count
    return len(row)


def _reach(place: Node, choices: Choices, rivals: list[int], remote: list[int]) -> int:
    rivals = list(dict.fromkeys(rivals))
    return choices.pick(place, rivals, [count for count in dict.fromkeys(remote) if count not in rivals])


def big_operator(node: Node) -> str | None:
    """The name of the sum or product sign that the node is, with its limits."""
    core = node
    while core.kind in ("power", "subscript"):
        core = core.children[0]
    return key(core.text) if core is not node and core.kind == "NAME" and key(core.text) in BIG_OPERATORS else None


def _widened(node: Node, row: list[Factor], choices: Choices) -> Node:
    """The node, having taken from the row whatever belongs to its exponent, argument or summand."""
    if not row:
        return node
    if node.kind == "signed":
        return joined("signed", node.children[0], _widened(node.children[1], row, choices))
    if big_operator(node) and any(part.kind == "relation" for part in node.walk()):
        first, *rest = _take(row, len(row))
        return joined("series", node, _term(first.node, rest))
    if node.kind == "power":
        count = _exponent_reach(node, row, choices)
    elif node.kind == "application":
        count = _argument_reach(node, row, choices)
    else:
        return node
    return replace(node, children=(*node.children[:-1], _term(node.children[-1], _take(row, count))))


def _exponent_reach(power: Node, row: list[Factor], choices: Choices) -> int:
    base, _, exponent = power.children
    if _unsigned(exponent).kind in ("group", "fraction", "call"):
        return 0
    glued, run = _run(row, (GLUED,), simple=True), _run(row, (GLUED, SPACED), simple=True)
    over = [glued + 1] if row[glued : glued + 1] and row[glued].joint == "/" else []
    if base.text == "e" or exponent.kind == "signed":
        if row[0].node.kind == "power" and row[0].node.children[0].text == "e":
            return 0
        return _reach(power, choices, [0, glued], [*over, run, _run(row, (GLUED, "*"))])
    return _reach(power, choices, [0], over if exponent.text == "1" else [])


def _argument_reach(application: Node, row: list[Factor], choices: Choices) -> int:
    head, argument = application.children
    if big_operator(argument):
        return len(row)
    glued, run = _run(row, (GLUED,), simple=True), _run(row, (GLUED, SPACED), simple=True)
    if head.text in ("sqrt", "cbrt", "root"):
        return _reach(application, choices, [0, glued], [run])
    if _unsigned(argument).kind == "NUMBER" and not glued:
        return _reach(application, choices, [0, run], [])
    return _reach(application, choices, [glued], [0, run])


def _denominator(node: Node, row: list[Factor], choices: Choices) -> Node:
    glued, run = _run(row, (GLUED,)), _run(row, (GLUED, SPACED))
    is_open = _is_simple(_unsigned(node)) or node.kind == "application"
    count = _reach(node, choices, [0, glued] if is_open else [0], [glued, run])
    return _term(node, _take(row, count))


def _whole(node: Node) -> int | None:
    node = unwrapped(node)
    return int(node.text) if node.kind == "NUMBER" and node.text.isdecimal() and len(node.text) < 10 else None


def _mixed_number(row: list[Factor], choices: Choices) -> list[Factor]:
    """Reads `3 1/2` and `3\\frac12`, and refuses other numbers that stand side by side."""
    result: list[Factor] = []
    while row:
        factor = row.pop(0)
        whole = _unsigned(factor.node)
        if whole.kind == "NUMBER" and _run(row[:1], (GLUED, SPACED)):
            following = row[0].node
            if following.kind == "NUMBER":
                is_fraction = row[1:] and row[1].joint == "/" and _is_proper(whole, following, row[1].node)
                if not is_fraction:
                    raise following.error("two numbers stand side by side. Put an operator between them.")
                if choices.pick(whole, [True, False]):
                    factor = _plus(factor, _term(following, _take(row, 2)[1:]))
            elif following.kind == "fraction" and following.children[0].text == "\\frac":
                if _is_proper(whole, *following.children[1:]) and choices.pick(whole, [True], [False]):
                    factor = _plus(factor, row.pop(0).node)
        result.append(factor)
    return result


def _is_proper(whole: Node, numerator: Node, denominator: Node) -> bool:
    return _whole(whole) is not None and 0 < (_whole(numerator) or 0) < (_whole(denominator) or 0)


def _plus(whole: Factor, fraction: Node) -> Factor:
    def added(node: Node) -> Node:
        if node.kind == "signed":
            return joined("signed", node.children[0], added(node.children[1]))
        return joined("sum", node, leaf("SIGN", "+", fraction), fraction)

    return Factor(whole.joint, added(whole.node))
