"""Random expressions inside one query: a small interned tree that is cheap to rewrite.

An event is its own 0/1 indicator. A node's operations are:

    const      data is a Form                      var         data is a Source
    affine     data is (shift, scale)              add         data is the coefficients
    mul, pow, abs, floor                           fn          data is a sympy function
    order      data is the rank, 1 for the least   select      args are condition, value, condition, value, ...
    rel        data is a mask of signs             and, or
    formula    data is terms in the args' symbols  likelihood  data is a family and counted observations
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any

import sympy

from symprob.calculus.decisions import ANY, NEG, NIL, NONPOS, POS, flipped, sign, wholeness
from symprob.calculus.form import ONE, ZERO, Form, as_form
from symprob.calculus.ratio import rational_content
from symprob.calculus.structure import mask_of
from symprob.calculus.workspace import ws

_SERIAL = attrgetter("serial")
EVENT_OPERATIONS = ("rel", "and", "or")


class Node:
    __slots__ = ("args", "data", "op", "serial", "variables")

    def __init__(self, op: str, args: tuple[Node, ...], data: Any, serial: int) -> None:
        self.op, self.args, self.data, self.serial = op, args, data, serial
        if len(args) == 1:
            self.variables: frozenset[Any] = args[0].variables
        else:
            self.variables = frozenset((data,)) if op == "var" else frozenset().union(*[a.variables for a in args])

    def __add__(self, other: Any) -> Node:
        return combination([(self, ONE), (as_node(other), ONE)])

    __radd__ = __add__

    def __sub__(self, other: Any) -> Node:
        other = as_node(other)
        if self.op == "var" and other.op == "const":  # the commonest case by far
            return node("affine", (self,), (-other.data, ONE)) if other.data else self
        return combination([(self, ONE), (other, -ONE)])

    def __rsub__(self, other: Any) -> Node:
        return combination([(self, -ONE), (as_node(other), ONE)])

    def __neg__(self) -> Node:
        return combination([(self, -ONE)])

    def __mul__(self, other: Any) -> Node:
        return multiplied([self, as_node(other)])

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Node:
        return self * as_node(other) ** -1

    def __pow__(self, exponent: Any) -> Node:
        exponent = as_node(exponent)
        if (n := exponent.data.integer if exponent.op == "const" else None) is not None:
            if n in (0, 1):
                return self if n else TRUE
            if self.op == "const":
                return const(self.data**n)
            if self.op == "pow" and self.args[1].op == "const":
                return self.args[0] ** const(self.args[1].data * n)
            if self.op == "affine" and not self.data[0]:
                return self.args[0] ** n * self.data[1] ** n
        return node("pow", (self, exponent))


def node(op: str, args: Iterable[Node], data: Any = None) -> Node:
    interned, key = ws.caches["nodes"], (op, args := tuple(args), data)
    if (found := interned.get(key)) is None:
        found = interned[key] = Node(op, args, data, len(interned))
    return found


TRUE, FALSE = Node("const", (), ONE, -1), Node("const", (), ZERO, -2)


def const(value: Any) -> Node:
    form = as_form(value)
    return FALSE if not form else TRUE if form.rational == 1 else node("const", (), form)


def as_node(value: Any) -> Node:
    return value if isinstance(value, Node) else const(value)


def _affine_parts(item: Node) -> tuple[tuple[Form, Form], Node]:
    return (item.data, item.args[0]) if item.op == "affine" else ((ZERO, ONE), item)


def linear_parts(item: Node) -> tuple[Form, dict[Node, Form]]:
    """The constant and the coefficients of the node as a linear combination."""
    if item.op == "const":
        return item.data, {}
    (shift, scale), core = _affine_parts(item)
    return shift, {part: c * scale for part, c in zip(core.args, core.data)} if core.op == "add" else {core: scale}


def combination(parts: Iterable[tuple[Node, Form]], shift: Form = ZERO) -> Node:
    """A linear combination. Its sum is normalised, so that X - Y and 2*Y - 2*X + 1 share one."""
    weights: dict[Node, Form] = {}
    for part, scale in parts:
        constant, inner = linear_parts(part)
        shift += constant * scale
        for item, c in inner.items():
            weights[item] = weights[item] + c * scale if item in weights else c * scale
    items = sorted((item for item, c in weights.items() if c), key=lambda item: item.serial)
    if not items:
        return const(shift)
    core, scale = items[0], weights[items[0]]
    if len(items) > 1:
        coefficients = [weights[item] for item in items]
        if any(c is not scale and c != scale for c in coefficients):
            scale = _content(coefficients)
            coefficients = [c / scale for c in coefficients] if scale != 1 else coefficients
        else:
            coefficients = [ONE] * len(items)
        core = node("add", items, tuple(coefficients))
    return core if not shift and scale == 1 else node("affine", (core,), (shift, scale))


def _content(coefficients: list[Form]) -> Form:
    numbers = [c.rational for c in coefficients]
    return ONE if any(n is None for n in numbers) else as_form(rational_content(numbers))


def multiplied(parts: Iterable[Node]) -> Node:
    scale = ONE
    counts: dict[Node, int] = {}
    for part in parts:
        if part.op == "const":
            scale *= part.data
            continue
        if part.op == "affine" and not part.data[0]:
            scale, part = scale * part.data[1], part.args[0]
        for factor in part.args if part.op == "mul" else (part,):
            counts[factor] = counts.get(factor, 0) + 1
    factors = sorted((factor**n for factor, n in counts.items()), key=lambda item: item.serial)
    if not factors:
        return const(scale)
    core = factors[0] if len(factors) == 1 else node("mul", factors)
    return core if scale == 1 else combination([(core, scale)])


def function(head: Any, *args: Node) -> Node:
    return node("fn", args, head)


def relation(gap: Node, mask: int) -> Node:
    """The event that the gap has one of these signs."""
    if gap.op == "const":
        signs = sign(gap.data)
        if not signs & mask or not signs & ~mask:
            return TRUE if signs & mask else FALSE
    if gap.op in EVENT_OPERATIONS and bool(mask & NIL) != bool(mask & POS):
        return gap if mask & POS else negation(gap)
    (shift, scale), core = _affine_parts(gap)
    if is_extreme(core) and sign(scale) in (NEG, POS):  # a maximum is below a level if every member is
        side = mask if sign(scale) == POS else flipped(mask)
        if side & ~NIL in (NEG, POS):
            members = [relation(combination([(member, scale)], shift), mask) for member in core.args]
            return (every if (not side & ~NONPOS) == (core.data > 1) else some)(members)
    return node("rel", (gap,), mask)


def _connected(op: str, events: Iterable[Node], unit: Node, zero: Node) -> Node:
    members = {part: None for event in events for part in (event.args if event.op == op else (event,))}
    members.pop(unit, None)
    if zero in members or len(members) < 2:
        return zero if zero in members else next(iter(members), unit)
    return node(op, sorted(members, key=lambda item: item.serial))


def every(events: Iterable[Node]) -> Node:
    return _connected("and", events, TRUE, FALSE)


def some(events: Iterable[Node]) -> Node:
    return _connected("or", events, FALSE, TRUE)


def negation(event: Node) -> Node:
    if event.op in ("and", "or"):
        return (some if event.op == "and" else every)(map(negation, event.args))
    if event.op == "const":
        return const(1 - event.data)
    return node("rel", event.args, ANY & ~event.data) if event.op == "rel" else relation(event, NIL)


def conjuncts(event: Node) -> tuple[Node, ...]:
    return event.args if event.op == "and" else () if event is TRUE else (event,)


def selection(branches: Iterable[tuple[Node, Node]]) -> Node:
    """The value of the first branch whose condition holds."""
    args: list[Node] = []
    for condition, value in branches:
        if condition is TRUE and not args:
            return value
        args += [] if condition is FALSE else [condition, value]
        if condition is TRUE:
            break
    return args[0] if args[1:] == [TRUE, TRUE, FALSE] else node("select", args)


def ranked(members: Iterable[Node], rank: int) -> Node:
    ordered = sorted(members, key=lambda item: item.serial)
    return ordered[0] if len(ordered) == 1 else node("order", ordered, rank)


def is_extreme(item: Node) -> bool:
    return item.op == "order" and item.data in (1, len(item.args))


def with_args(item: Node, args: list[Node]) -> Node:
    if all(new is old for new, old in zip(args, item.args)):
        return item
    match item.op:
        case "affine":
            return combination([(args[0], item.data[1])], item.data[0])
        case "add":
            return combination(zip(args, item.data))
        case "mul":
            return multiplied(args)
        case "pow":
            return args[0] ** args[1]
        case "rel":
            return relation(args[0], item.data)
        case "and" | "or":
            return (every if item.op == "and" else some)(args)
        case "select":
            return selection(zip(args[::2], args[1::2]))
    return node(item.op, args, item.data)


def rewritten(items: Iterable[Node], rule: Callable[[Node], Node | None]) -> list[Node]:
    """Replace each outermost node for which the rule gives something."""
    done: dict[Node, Node] = {}

    def visit(item: Node) -> Node:
        if not item.variables:
            return item
        if item not in done:
            done[item] = rule(item) or with_args(item, [visit(arg) for arg in item.args])
        return done[item]

    return [visit(item) for item in items]


def subnodes(items: Iterable[Node], skip: Node | None = None) -> Iterator[Node]:
    seen, waiting = {skip}, list(items)
    while waiting:
        if (item := waiting.pop()) not in seen:
            seen.add(item)
            waiting += item.args
            yield item


def symbols_of(items: Iterable[Node]) -> int:
    """The symbols in the constants and coefficients of the nodes, a bit for each."""
    return mask_of(
        form
        for item in subnodes(items)
        for form in ((item.data,) if item.op == "const" else item.data if item.op in ("affine", "add") else ())
    )


def variables_of(items: Iterable[Node]) -> list[Any]:
    found: set[Any] = set()
    for item in items:
        found |= item.variables
    return sorted(found, key=_SERIAL)


def is_countable(item: Node) -> bool:
    """Whether the node plainly takes only countably many values."""
    if item.op in ("var", "floor", "rel", "and", "or"):
        return is_whole(item)
    return all(map(is_countable, item.args))


def is_whole(item: Node) -> bool:
    """Whether the node plainly takes only whole values."""
    match item.op:
        case "const":
            return bool(wholeness(item.data))
        case "var":
            return bool(item.data.is_integer)
        case "floor" | "rel" | "and" | "or":
            return True
        case "affine" | "add":
            return all(map(wholeness, item.data)) and all(map(is_whole, item.args))
        case "pow":
            return all(map(is_whole, item.args)) and item.args[1].op == "const" and sign(item.args[1].data) == POS
        case "mul" | "abs" | "order" | "select":
            return all(map(is_whole, item.args))
    return item.op == "fn" and item.data in (sympy.factorial, sympy.binomial) and all(map(is_whole, item.args))
