"""Reads conditions and events: comparisons, chains, membership of intervals and lists, and logic."""

from abc import ABC, abstractmethod

import sympy
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprob.notation.choices import Choices
from symprob.notation.errors import NotationError
from symprob.notation.functions import NUMBER_SETS
from symprob.notation.names import key
from symprob.notation.syntax import Node, is_condition, items, joined, leaf, unwrapped

_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge, "=": sympy.Eq, "!=": sympy.Ne}


def relation(left: Expr, sign: str, right: Expr) -> Boolean:
    """The relation as written. sympy decides it only between numbers, or against an infinite bound."""
    if left.has(S.NaN, S.ComplexInfinity) or right.has(S.NaN, S.ComplexInfinity):
        raise NotationError("one side of a comparison has no value.")
    is_plain = left.is_Number and right.is_Number
    if not is_plain and (left.is_infinite or right.is_infinite):
        left, right = (side if side.is_infinite else S.Zero for side in (left, right))
        is_plain = True
    return _RELATIONS[sign](left, right, evaluate=is_plain)


def _is_whole(value: Expr) -> Boolean:
    return S.true if value.is_integer else relation(sympy.floor(value), "=", value)


class ConditionReader(ABC):
    def __init__(self, choices: Choices) -> None:
        self.choices = choices

    @abstractmethod
    def expression(self, node: Node) -> Expr: ...

    def compare(self, left: Node, sign: str, right: Node) -> Boolean:
        return relation(self.expression(left), sign, self.expression(right))

    def other_condition(self, node: Node) -> Boolean:
        raise node.error(f"{node.spelling} is not a condition. Write a comparison, such as x > 0.")

    def condition(self, node: Node, subjects: tuple[Expr, ...] = ()) -> Boolean:
        """`subjects` are the variables that a bare interval, as in `2y on (0, 1)`, is about."""
        node = unwrapped(node)
        if node.kind == "relation":
            links = zip(node.children[::2], node.children[1::2], node.children[2::2])
            return sympy.And(*(self._link(*link) for link in links))
        if node.kind == "both":
            return sympy.And(*(self.condition(part, subjects) for part in node.operands))
        if node.kind == "either":
            return sympy.Or(*(self.condition(part, subjects) for part in _with_subject_repeated(node)))
        if node.kind == "negation":
            return sympy.Not(self.condition(node.children[1], subjects))
        if node.text in ("True", "False"):
            return S(node.text == "True")
        if is_condition(node):
            return self._listed(node) if node.kind == "group" else self._logic_call(node)
        if subjects and _is_set(node):
            return self._all_in(list(subjects), node)
        return self.other_condition(node)

    def _listed(self, bracket: Node) -> Boolean:
        return sympy.And(*map(self.condition, items(bracket)))

    def _logic_call(self, call: Node) -> Boolean:
        name, arguments = call.children[0].text.lower(), items(call.children[1])
        if name in ("and", "or"):
            return (sympy.And if name == "and" else sympy.Or)(*map(self.condition, arguments))
        if name == "not":
            return sympy.Not(self._listed(call.children[1]))
        if len(arguments) != 2:
            raise call.error(f"{call.children[0].text} takes two arguments.")
        return self.compare(arguments[0], "=" if name == "eq" else "!=", arguments[1])

    def _link(self, left: Node, sign: Node, right: Node) -> Boolean:
        if sign.text == "≈":
            raise sign.error("≈ has no exact meaning in a condition. Use =, < or >.")
        if sign.text == "not in":
            return sympy.Not(self._member(left, right))
        if sign.text == "in" or sign.text == "=" and right.text == "" and is_run(right):
            return self._member(left, right)
        lefts, rights = _tuple(left), _tuple(right)
        if sign.text == "=" and len(lefts) == len(rights):
            return sympy.And(*(self.compare(a, "=", b) for a, b in zip(lefts, rights)))
        return self.compare(left, sign.text, right)

    def _member(self, subject: Node, place: Node) -> Boolean:
        if place.text == "{}" and not any(map(is_run, items(place))):
            return sympy.Or(*(self._link(subject, leaf("RELATION", "=", item), item) for item in items(place)))
        return self._all_in([self.expression(part) for part in _tuple(subject)], place)

    def _all_in(self, values: list[Expr], place: Node) -> Boolean:
        if place.kind == "term" and len(place.operands) == len(values) > 1:
            return sympy.And(*(self._in(value, side) for value, side in zip(values, place.operands)))
        if place.kind == "power" and len(values) > 1 and self.expression(place.children[2]) == len(values):
            place = place.children[0]
        return sympy.And(*(self._in(value, place) for value in values))

    def _in(self, value: Expr, place: Node) -> Boolean:
        if place.kind == "group" and place.text == "{}":
            return self._in_list(value, items(place))
        if is_run(place):
            return self._in_list(value, [place])
        if place.kind == "group" and place.text[0] in "([" and len(ends := items(place)) == 2:
            low, high = map(self.expression, ends)
            lower, upper = ("<=" if bracket in "[]" else "<" for bracket in place.text)
            return relation(low, lower, value) & relation(value, upper, high)
        name = key(place.spelling)
        if name in ("Reals", "R"):
            return S.true
        if name in NUMBER_SETS:
            least = {"Integers": [-sympy.oo], "Naturals0": [S.Zero], "Naturals": [S.Zero, S.One]}[name]
            return _is_whole(value) & relation(value, ">=", self.choices.pick(place, least[:1], least[1:]))
        raise place.error(f"{place.spelling} is not a set. Write an interval, as in [0, 1), or a list, as in {{1, 2}}.")

    def _in_list(self, value: Expr, members: list[Node]) -> Boolean:
        if not any(map(is_run, members)):
            return sympy.Or(*(relation(value, "=", self.expression(member)) for member in members))
        first, step, last = self.progression(members)
        low, high = (last, first) if step.is_negative else (first, last)
        on_step = _is_whole(value - first) if abs(step) == 1 else relation(sympy.Mod(value - first, step), "=", S.Zero)
        return relation(value, ">=", low) & relation(value, "<=", high) & on_step

    def progression(self, members: list[Node]) -> tuple[Expr, Expr, Expr]:
        """The first term, the step and the last term of `1, 3, ..., 9` or `1..6`."""
        if (last := members[-1]).kind == "stack" and is_run(last):
            members = [*members[:-1], last.children[0], leaf("DOTS", "...", last), last.children[2]]
        gaps = [index for index, member in enumerate(members) if member.kind == "DOTS"]
        if len(gaps) != 1 or gaps[0] == 0:
            raise members[0].error("a list with dots is written as in 0, 1, 2, ... or 1, 2, ..., n.")
        head = [self.expression(member) for member in members[: gaps[0]]]
        tail = [self.expression(member) for member in members[gaps[0] + 1 :]]
        steps = {b - a for run in (head, tail) for a, b in zip(run, run[1:])} or {S.One}
        step = steps.pop()
        if steps or not step.is_Rational or step == 0:
            raise members[0].error("a list with dots must go up or down in equal steps.")
        return head[0], step, tail[-1] if tail else sympy.oo * step


def is_run(node: Node) -> bool:
    return node.kind == "DOTS" or node.kind == "stack" and node.children[1].text == ".."


def _is_set(node: Node) -> bool:
    core = node.children[0] if node.kind in ("power", "term") else node
    return core.kind == "group" or is_run(core) or key(core.spelling) in NUMBER_SETS


def _tuple(node: Node) -> list[Node]:
    is_tuple = node.text == "()" and unwrapped(node) is node and not is_condition(node)
    return items(node) if is_tuple else [node]


def _with_subject_repeated(either: Node) -> list[Node]:
    """The alternatives of `x in (0, 1) or (2, 3)` and of `X = 1 or 2`, each written in full."""
    alternatives = list(either.operands)
    for index, node in enumerate(alternatives[1:], 1):
        before = alternatives[index - 1]
        is_short = node.kind in ("NUMBER", "signed", "group") and not is_condition(node)
        if is_short and before.kind == "relation" and before.children[-2].text in ("in", "="):
            alternatives[index] = joined("relation", *before.children[:-1], node)
    return alternatives
