"""Declares variables by a formula: `W ~ density c w^2 for 0 < w < 2 find c`, and `pmf` likewise."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, S, Symbol
from sympy.logic.boolalg import Boolean

from symprob import model
from symprob.errors import ModelError
from symprob.notation.cases import Piece, has_pieces, pieces
from symprob.notation.functions import CONSTANTS
from symprob.notation.names import is_letter, key
from symprob.notation.reader import piecewise
from symprob.notation.syntax import Node
from symprob.worksheet.asking import QueryReader

Branches = list[tuple[Expr, Boolean]]


@dataclass(frozen=True)
class Formula:
    """A density or mass function, by cases, and 0 where no case applies."""

    branches: Branches
    arguments: tuple[Symbol, ...]
    is_discrete: bool

    @property
    def complete_branches(self) -> Branches:
        return self.branches + [(S.Zero, S.true)] * (self.branches[-1][1] is not S.true)

    @property
    def expr(self) -> Expr:
        return piecewise(self.complete_branches)

    def with_value(self, constant: Symbol, value: Expr) -> "Formula":
        branches = [(f.xreplace({constant: value}), where.xreplace({constant: value})) for f, where in self.branches]
        return Formula(branches, self.arguments, self.is_discrete)

    def variables(self, names: Sequence[str]) -> tuple[Any, ...]:
        live = [branch for branch in self.branches if branch[0] != 0]
        is_one_piece = len(live) == 1 and live[0] is self.branches[0]
        body, where = live[0] if is_one_piece else (self.expr, S.true)
        if len(names) > 1 and self.is_discrete:
            raise ModelError("a joint pmf is written as a table, as in X, Y ~ {(0, 0): 1/2, (1, 1): 1/2}.")
        if len(names) > 1:
            return model.Joint(" ".join(names), body, self.arguments, where=None if where is S.true else where)
        low, high, rest = _bounds(where, self.arguments[0], self.is_discrete)
        constructor = model.Discrete if self.is_discrete else model.Continuous
        body = piecewise([(body, rest), (S.Zero, S.true)])
        return (constructor(names[0], body, (self.arguments[0], low, high)),)


def _bounds(where: Boolean, x: Symbol, is_discrete: bool) -> tuple[Expr, Expr, Boolean]:
    """A lower and an upper limit for x, and what is left of the condition."""
    ends: dict[int, Expr] = {}
    rest = []
    for part in sympy.And.make_args(where):
        is_bound = part.is_Relational and part.rel_op not in ("==", "!=") and x in part.args
        side, end = ((1, part.gts) if part.lts == x else (-1, part.lts)) if is_bound else (0, x)
        is_usable = not is_discrete or end.is_integer or not end.is_number and part.rel_op in ("<=", ">=")
        if end.has(x) or side in ends or not is_usable:
            rest.append(part)
        else:
            ends[side] = end - side if is_discrete and part.rel_op in ("<", ">") else end
    return ends.get(-1, -sympy.oo), ends.get(1, sympy.oo), sympy.And(*rest)


def _argument_names(names: Sequence[str], parts: list[Piece], body: Node, reader: QueryReader) -> list[str]:
    """Each variable's name in lower case; or, if the formula has none of them, the letters that its range is about."""
    own = [name.lower() for name in names]
    mentioned = {key(node.text).lower() for node in body.walk() if node.kind == "NAME"}
    if mentioned.intersection(map(key, own)) - set(CONSTANTS):
        return own

    def letters(roots: list[Node]) -> list[str]:
        words = {node.text for root in roots for node in root.walk() if node.kind == "NAME" and is_letter(node.text)}
        return sorted(word for word in words if key(word) not in (*reader.scope.bindings, *CONSTANTS))

    in_range = letters([condition for piece in parts for condition in piece.conditions]) or letters([body])
    for candidates in (in_range, [letter for letter in in_range if letter in ("x", "y", "z", "k")]):
        if len(candidates) == len(names):
            return candidates
    if in_range:
        raise body.error(f"write the formula and its range in terms of {', '.join(own)}.")
    return own


def read_formula(reader: QueryReader, names: Sequence[str], body: Node, is_discrete: bool) -> Formula:
    parts = pieces(body)
    letters = _argument_names(names, parts, body, reader)
    arguments = tuple(Symbol(x, integer=True) if is_discrete else Symbol(x, real=True) for x in letters)
    reader.arguments = arguments
    with ExitStack() as bindings:
        for name, argument in zip([*names, *letters], arguments * 2):
            bindings.enter_context(reader.binding(name, argument))
        value = parts[0].value
        if len(parts) == 1 and has_pieces(value):
            parts = reader.pieces_in(value)
        return Formula(reader.branches(parts), arguments, is_discrete)
