"""Sorts the parts of `y for 0 < y < 1, 0 otherwise`, in any of its usual orders, into values and their ranges."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from symprob.notation.functions import function_name
from symprob.notation.names import is_letter
from symprob.notation.syntax import Node, as_call, entries, is_condition, joined, leaf, unwrapped

_NO_VALUE = "this is a condition, with no value to go with it. Write the value, then for, then the condition."
_SEVERAL_ANSWERS = "there is more than one answer here. Give one, or give each formula its range."


@dataclass
class Piece:
    """A value, which may be a chain such as `f(y) = 2y`, and the conditions that must all hold for it."""

    value: Node
    conditions: list[Node] = field(default_factory=list)
    is_default: bool = False


@dataclass
class _Item:
    node: Node
    before: str
    after: str = ""


def is_equation(node: Node) -> bool:
    return node.kind == "relation" and all(sign.text in ("=", "≈") for sign in node.children[1::2])


def has_cases(sequence: Node) -> bool:
    return any(child.kind == "MARK" and child.text in ("for", "else", ":") for child in sequence.children)


def has_pieces(node: Node) -> bool:
    """Whether the node is a bracket that holds a function by cases or a table."""
    if node.kind != "group" or node.children[0].kind != "sequence":
        return False
    content = node.children[0].children
    if node.text == "⎧⎭" or has_cases(node.children[0]):
        return True
    return node.text == "{}" and len(content) > 1 and not is_condition(content[0]) and any(map(is_condition, content))


def table_pieces(table: Node, variables: list[Node]) -> list[Piece] | None:
    """The pieces of `{0: 1/4, 1: 3/4}`, or None if the node is not a table of values."""
    pairs = entries(table) if table.text == "{}" and not any(map(is_condition, table.children[0].children)) else None
    if pairs is None or not variables:
        return None
    subject = variables[0] if len(variables) == 1 else _bracket(variables, "()")
    return [Piece(value, [joined("relation", subject, leaf("RELATION", "=", at), at)]) for at, value in pairs]


def _bracket(members: list[Node], brackets: str) -> Node:
    return joined("group", joined("sequence", *members), text=brackets)


def _without_last_factor(node: Node) -> tuple[Node, Node] | None:
    """The formula before a final number or name that only a space parts from it, and that number or name."""
    if node.kind not in ("sum", "term"):
        return None
    *rest, last = node.children
    if node.kind == "sum":
        inner = _without_last_factor(last)
        return inner and (joined("sum", *rest, inner[0]), inner[1])
    if last.kind not in ("NUMBER", "NAME") or last.is_glued or rest[-1].kind == "OPERATOR":
        return None
    return joined("term", *rest) if rest[1:] else rest[0], last


def _value_and_range(node: Node) -> tuple[Node, Node] | None:
    """The two halves of `2y  0 < y < 1`."""
    signs = [index for index, part in enumerate(node.children) if part.kind == "RELATION" and part.text[0] in "<>"]
    halves = _without_last_factor(node.children[signs[0] - 1]) if signs else None
    if halves is None:
        return None
    label = node.children[: signs[0] - 1]
    value = joined("relation", *label, halves[0]) if label else halves[0]
    return value, joined("relation", halves[1], *node.children[signs[0] :])


def _parts(sequence: Node) -> Iterator[Node]:
    """Marks and items, with the `and` of `y for y < 1 and 0 otherwise` turned into a mark."""
    children = sequence.children
    for before, child, after in zip((None, *children), children, (*children[1:], None)):
        starts_row = before is None or before.text == ";"
        if starts_row and (after is None or after.text != ":") and (halves := _value_and_range(child)):
            yield from (halves[0], leaf("MARK", "for", halves[1]), halves[1])
        elif child.kind == "both" and not all(map(is_condition, child.operands)):
            for part in child.children:
                yield leaf("MARK", ",", part) if part.kind == "AND" else part
        else:
            yield child


def _items(sequence: Node) -> list[_Item]:
    """Each item with the marks on either side of it, as one string in which `for` is ? and `else` is !."""
    items: list[_Item] = []
    marks = ""
    for part in _parts(sequence):
        if part.kind == "MARK":
            marks += {"for": "?", "else": "!"}.get(part.text, part.text)
            if items:
                items[-1].after = marks
        else:
            items.append(_Item(part, marks))
            marks = ""
    if "?" in marks or ":" in marks:
        raise sequence.children[-1].error(f"something is missing after {sequence.children[-1].spelling}.")
    return items


def _is_range(item: _Item, is_first: bool) -> bool:
    if "?" in item.before or item.after == ":":
        return True
    if not is_equation(item.node):
        return is_condition(item.node) and not (is_first and item.node.text == "[]")
    call = as_call(item.node.children[0])
    names_the_answer = call is not None and (len(call[0]) == 1 or function_name(call[0]) is None)
    return not (is_first or names_the_answer or "?" in item.after)


def pieces(sequence: Node) -> list[Piece]:
    items = _items(sequence)
    if not items:
        raise sequence.error("there is no formula here.")
    result: list[Piece] = []
    waiting: list[Node] = []
    while items:
        item = items.pop(0)
        current = result[-1] if result else None
        if current and not current.conditions and _shares_bounds(item, items):
            items[0].node = _with_subjects([item.node], items[0].node)
        elif _is_range(item, not result):
            is_announced = item.after == ":" or "?" in item.before and (current is None or ";" in item.before)
            leads = waiting or is_announced and (current is None or current.conditions or item.after == ":")
            if current is None and not leads:
                is_choice = item.node.kind == "either" and not any(map(is_condition, item.node.operands))
                raise item.node.error(_SEVERAL_ANSWERS if is_choice else _NO_VALUE)
            (waiting if leads or current is None else current.conditions).append(_range(item, items))
        else:
            result.append(Piece(item.node, waiting, "!" in item.before + item.after and not waiting))
            waiting = []
    if waiting:
        raise waiting[0].error(_NO_VALUE)
    return _ordered(result)


def _ordered(result: list[Piece]) -> list[Piece]:
    bare = [piece for piece in result if not piece.conditions]
    if len(result) > 1 and (len(bare) > 1 or bare and not bare[0].is_default):
        raise result[1].value.error(_SEVERAL_ANSWERS)
    return [piece for piece in result if piece.conditions] + bare


def _is_variable(node: Node) -> bool:
    return node.kind == "NAME" and is_letter(node.text) and node.text not in ("e", "pi", "π")


def _shares_bounds(item: _Item, rest: list[_Item]) -> bool:
    """As the x of `x, y > 0`."""
    if not (_is_variable(item.node) and item.after == "," and rest):
        return False
    following = rest[0].node
    return following.kind == "relation" and _is_variable(following.children[0]) and not is_equation(following)


def _with_subjects(others: list[Node], relation: Node) -> Node:
    parts = [relation]
    for other in others:
        parts += [leaf("AND", "and", other), joined("relation", other, *relation.children[1:])]
    return joined("both", *parts)


def _range(item: _Item, rest: list[_Item]) -> Node:
    """The item's condition, completed by what follows it in `k = 1, 2, ...` and `0 < x, y < 1`."""
    node = item.node
    if node.kind == "both":
        last = _range(_Item(node.children[-1], item.before, item.after), rest)
        return joined("both", *node.children[:-1], last)
    if node.kind != "relation" or len(node.children) != 3 or item.after != "," or not rest:
        return node
    left, sign, right = node.children
    if sign.text == "=":
        values = [right]
        while rest and _continues_list(left, rest):
            values.append(rest.pop(0).node)
        return joined("relation", left, leaf("RELATION", "in", sign), _bracket(values, "{}")) if values[1:] else node
    following = rest[0].node
    if following.kind == "relation" and len(following.children) == 3 and following.children[1].text[0] == sign.text[0]:
        other, *upper = following.children
        if _is_variable(right) and _is_variable(other) and not _is_variable(left) and other.text != right.text:
            rest.pop(0)
            first, second = (joined("relation", left, sign, subject, *upper) for subject in (right, other))
            return joined("both", first, leaf("AND", "and", other), second)
    return node


def _continues_list(subject: Node, rest: list[_Item]) -> bool:
    item = rest[0]
    if item.before != "," or is_condition(item.node):
        return False
    if item.node.kind == "DOTS" or not item.after or ";" in item.after:
        return True
    if item.after != ",":
        return False
    # A value that has its own condition on the same variable starts the next piece.
    following = unwrapped(rest[1].node) if rest[1:] else item.node
    return not (is_condition(following) and any(part.text == subject.text for part in following.walk()))
