"""Variables that a query is given, so that its answer is a function of them."""

from contextlib import suppress

import sympy

from symprob.calculus.decisions import NIL, holds, settled
from symprob.calculus.form import Form, Singular, Symbol, as_form
from symprob.calculus.pieces import Piece, agrees
from symprob.calculus.structure import coefficients
from symprob.calculus.workspace import setting
from symprob.engine.given import Given
from symprob.engine.models import Model
from symprob.engine.nodes import Node, const, is_whole, relation
from symprob.engine.sources import NamedLaw
from symprob.errors import UndefinedError
from symprob.model.variable import RandomVariable

MAX_LISTED = 100  # with more values than this, a symbol stands for them all


class Held:
    """Each variable is set equal to a symbol, which becomes the variable again in the answer."""

    def __init__(self, model: Model, variables: list[sympy.Expr]) -> None:
        self.meanings: dict[sympy.Symbol, sympy.Expr] = {}
        self.pairs: list[tuple[Node, Node]] = []
        self.numeric: list[Symbol] = []  # the symbols of those that take no labels, so that a formula may use them
        for variable in variables:
            item = model.outcome(variable)
            labelled = isinstance(variable, RandomVariable) and bool(variable.law.labels)
            symbol = sympy.Dummy(str(variable), real=True, integer=(is_whole(item) and not labelled) or None)
            self.meanings[symbol] = variable
            self.pairs.append((item, value := model.parameter(symbol)))
            self.numeric += [] if labelled else [value.data]

    def conditions(self) -> list[Node]:
        return [relation(item - const(settled(value.data)), NIL) for item, value in self.pairs]

    def in_case(self, given: Given, events: list[Node]) -> Given:
        """The conditions, with each value of a small table taken in turn. A named variable keeps its formula."""
        for item, value in self.pairs:
            if item.op == "var" and isinstance(item.data.law, NamedLaw):
                continue
            with setting(steps=None):
                table = Given().table([item])
            if table is not None and len(table.weights) <= MAX_LISTED:
                if not any(holds(value.data - as_form(key[0]), NIL) for key in table.weights):
                    raise UndefinedError("the variable that is given does not take this value.")
                given = Given([*events, *self.conditions()])
        return given

    def wherever_defined(self, pieces: list[Piece]) -> list[Piece]:
        """Impossible values need no piece of their own, so one formula may serve for all the rest."""
        defined = [piece for piece in pieces if piece.value is not None]
        lines = [line for x in self.numeric for line in self._line_through(defined, x)]
        for formula in [piece.value for piece in defined[-3:]][::-1] + lines:
            if all(agrees(formula, piece) for piece in defined):
                return [Piece((), formula)]
        return defined

    @staticmethod
    def _line_through(pieces: list[Piece], x: Symbol) -> list[Form]:
        points = []
        for guards, value in pieces:
            for line in (coefficients(guard.form, x, 1) for guard in guards if guard.mask == NIL):
                if line and isinstance(value, Form):
                    points.append((-line[0] / line[1], value))
        if len(points) < 3:
            return []
        (a, first), (b, second) = points[:2]
        with suppress(Singular):
            return [first + (second - first) * (x - a) / (b - a)]
        return []
