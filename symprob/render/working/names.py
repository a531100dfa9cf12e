"""The letters of one derivation: the user's own where there are any, and fresh ones for what the engine made."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count
from typing import Any

import sympy

from symprob.calculus.decisions import NIL, NONPOS
from symprob.calculus.form import Form
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import Step, ws
from symprob.calculus.writing import write
from symprob.engine.description import describe, describe_event
from symprob.engine.nodes import EVENT_OPERATIONS, Node, linear_parts, node, relation, rewritten
from symprob.engine.solving import Solved
from symprob.engine.sources import RowsLaw, Source, StatisticLaw, ValueOf
from symprob.model.events import is_event
from symprob.model.laws import Component, Defined, Law
from symprob.model.samples import Statistic
from symprob.model.variable import RandomVariable
from symprob.render.escaping import GREEK, letter_and_index
from symprob.render.shown import substituted

_SPELT = {letter: name for name, letter in GREEK.items()}
_TAKEN = ("e", "i", "f", "F", "E", "P")  # these mean something already


class _Spelt:
    """In place of a source, for a node that has a name or a formula of its own."""

    def __init__(self, expr: sympy.Expr) -> None:
        self.expr = expr


class Names:
    def __init__(self, solved: Solved, conditions: list[Any]) -> None:
        model = solved.model
        self.used = {
            *_TAKEN,
            *(_key(symbol.name) for symbol in (*model.parameters, *model.nodes) if not symbol.is_Dummy),
        }
        self.labels = {write(code.data): label for label, code in model.labels.items()}
        self.by_name = {variable.name: variable for variable in model.nodes}
        self.spelt: dict[Node, Any] = {}  # as the user wrote it
        self.variables: dict[Node, Any] = {}  # by a single name
        self.values: dict[Any, sympy.Expr] = {}
        self.dummies: dict[sympy.Dummy, sympy.Expr] = {}
        self.definitions: dict[RandomVariable, Node] = {}  # of the letters that are not the user's
        self.tabulated: dict[Any, list[Any]] = dict(_tabulated(solved.steps))
        for variable, item in model.nodes.items():
            if item.variables and (item not in self.variables or variable.named_by_user and not self._is_users(item)):
                self._name(item, variable)
        for block in {variable.law.block for variable in model.nodes if isinstance(variable.law, Component)}:
            for i, item in enumerate(
                model.blocks.get(block.identity, ())
            ):  # the partners of a variable that was asked about
                if item.op == "var" and item not in self.variables:
                    self.variables[item] = RandomVariable(block.names[i], Component(block, i), False)
                    self.used.add(_key(block.names[i]))
        asked = [*zip(solved.nodes, solved.query.subjects), *((model.event(c), c) for c in conditions if is_event(c))]
        for item, expr in asked:
            if item.variables and item.op != "var" and (item.op in EVENT_OPERATIONS) == is_event(expr):
                self.spelt.setdefault(item, expr)
        self._name_arguments(solved)

    def _is_users(self, item: Node) -> bool:
        return getattr(self.variables[item], "named_by_user", False)

    def _name(self, item: Node, variable: RandomVariable) -> None:
        if isinstance(variable.law, Statistic) and variable.law.kind in ("sum", "count", "distinct"):
            self.spelt[item] = variable  # too large to be a subscript
            return
        self.variables[item] = variable
        source = item.args[0].data if item.op == "affine" and item.args[0].op == "var" else None
        if source is not None and isinstance(source.law, RowsLaw) and source.node not in self.variables:
            self.variables[source.node] = (variable - write(item.data[0])) / write(
                item.data[1]
            )  # values coded as integers

    def _name_arguments(self, solved: Solved) -> None:
        """A variable that is held at a symbol has that symbol for its value."""
        query = solved.query
        for item, x in zip(solved.nodes, query.arguments if query.name != "mle" else ()):
            letter = "Y" if x.is_Dummy or x.name in "jkx" else x.name.upper()
            self._hold(self.letter(item, letter), x, query.name != "cdf")
            at_most = sympy.Le(self.expression(item), self.meaning(x), evaluate=False)
            self.spelt.setdefault(relation(item - solved.model.parameter(x), NONPOS), at_most)
        for (item, _), x in ws.cache("arguments").items():
            item = item[1] if isinstance(item, tuple) else item  # a place in a tuple, and the node there
            if isinstance(item, Node):
                self._hold(self.letter(item, "Y"), ws.meanings[x.index], query.name != "quantile", x.is_integer)
        for condition in solved.given.conditions:
            if condition.op == "rel" and condition.data == NIL and (pinned := equation(condition)) is not None:
                item, place = pinned[0], write(pinned[1])
                if place.is_Symbol and item.op == "var":
                    self._hold(self.variable(item.data), place, True)

    def _hold(self, variable: Any, x: sympy.Symbol, is_its_value: bool, whole: bool = False) -> None:
        whole = whole or bool(x.is_integer)
        if x.is_Dummy and x not in self.dummies:
            self.dummies[x] = self.value_of(variable, whole) if is_its_value else self._lower(variable, whole)
        if is_its_value and isinstance(variable, RandomVariable) and x not in self.values.values():
            self.values.setdefault(variable, self.dummies.get(x, x))

    def fresh(self, wish: str, spare: str) -> str:
        numbered = (f"{wish[0]}_{i}" for i in count(1))
        name = next(name for name in chain([wish], spare, numbered) if _key(name) not in self.used)
        self.used.add(_key(name))
        return name

    @staticmethod
    def is_floored(item: Node) -> bool:
        return ("floor", (item,), None) in ws.cache("nodes")

    @cached_property
    def spare(self) -> sympy.Symbol:
        """A letter for a substitution."""
        return sympy.Symbol(self.fresh("u", "vwstz"))

    def letter(self, item: Node, wish: str = "W") -> Any:
        """One name for a node."""
        if item.op == "var":
            return self.variable(item.data)
        if item not in self.variables:
            self.variables[item] = self._new_variable(item, wish, self.expression(item))
        return self.variables[item]

    def _new_variable(self, item: Node, wish: str, expr: sympy.Expr | None) -> RandomVariable:
        variable = RandomVariable(self.fresh(wish, "WVUTSRYZ"), Law() if expr is None else Defined(expr, ()), False)
        self.definitions[variable] = item
        return variable

    def variable(self, source: Source) -> Any:
        if source.node not in self.variables:
            self.variables[source.node] = self._made(source)
        return self.variables[source.node]

    def _letter_for(self, definition: Any) -> Any:
        return self.letter(definition, "S" if definition.op == "add" else "W")

    def _made(self, source: Source) -> Any:
        if isinstance(source.law, StatisticLaw):
            wish = (
                "N"
                if source.law.kind == "distinct" or getattr(source.law.argument, "op", "") in EVENT_OPERATIONS
                else "S"
            )
            return self._new_variable(
                source.node, "Q" if source.law.kind == "squares" else wish, self.spelt.get(source.node)
            )
        if isinstance(source.law, RowsLaw) and (values := self.tabulated.get(source.definition)):
            # The source is a whole code for the value.
            if any(isinstance(value, Form) for value in values):
                return self._new_variable(source.node, "J", None)
            return self._letter_for(source.definition) * common_denominator(values)
        if source.definition is not None and source.law is not None:
            return self._letter_for(source.definition)
        known = self.by_name.get(source.name) if source.definition is None else None
        if (
            known is not None
            and self.variables.get(source.node, known) is known
            and not isinstance(source.law, RowsLaw)
        ):
            return known
        if source.definition is not None and source.name != "n":
            return self.letter(source.definition)
        if source.definition is None:
            return self._new_variable(source.node, "J", None)
        # Each integral counts afresh, but the count of one quantity keeps one letter.
        counts = (
            v for v, item in self.definitions.items() if item.op == "var" and item.data.definition is source.definition
        )
        return next(counts, None) or self._new_variable(source.node, "N", None)

    def _lower(self, variable: Any, whole: Any) -> sympy.Symbol:
        name = variable.law.sample.name if isinstance(variable.law, Statistic) else variable.name
        letter, index = letter_and_index(name) or (name[0] if name[0].isascii() and name[0].isalpha() else "x", "")
        wish = _SPELT.get(letter.lower(), letter.lower()) + (f"_{index}" if index else "")
        is_own = wish == _key(name) and not letter.isascii() and variable not in self.values and variable.name == name
        if is_own and not any(getattr(value, "name", "") == name for value in self.dummies.values()):
            return sympy.Symbol(name, real=True, integer=whole or None)  # θ is both a variable and its value
        return sympy.Symbol(self.fresh(wish, "kjmnr" if whole else "tusvwxyz"), real=True, integer=whole or None)

    def value_of(self, variable: Any, whole: Any = False) -> sympy.Expr:
        if not isinstance(variable, RandomVariable):
            return variable.xreplace({v: self.value_of(v) for v in variable.atoms(RandomVariable)})
        if variable not in self.values:
            self.values[variable] = self._lower(variable, whole)
        return self.values[variable]

    def value(self, source: Source) -> sympy.Expr:
        return self.value_of(self.variable(source), source.is_integer)

    def meaning(self, symbol: Any) -> Any:
        """What to print for a symbol of the engine's."""
        if isinstance(symbol, ValueOf):
            return self.value(symbol.source)
        if isinstance(symbol, sympy.Dummy):
            if symbol not in self.dummies:
                wish = symbol.name.lower() if letter_and_index(symbol.name) else "y"
                self.dummies[symbol] = sympy.Symbol(self.fresh(wish, "uvwstyz"), **symbol.assumptions0)
            return self.dummies[symbol]
        return symbol

    def expression(self, item: Node, values: bool = False) -> Any:
        """The node in the names of its variables, or of their values."""
        if not values and item in self.spelt and not is_event(self.spelt[item]):
            return self.spelt[item]
        return self._described(describe, item, values)

    def event(self, item: Node, values: bool = False) -> Any:
        if not values and is_event(self.spelt.get(item)):
            return self.spelt[item]
        return self._described(describe_event, item, values)

    def _described(self, how: Any, item: Node, values: bool) -> Any:
        def name(source: Any) -> sympy.Expr:
            return (
                source.expr if isinstance(source, _Spelt) else self.value(source) if values else self.variable(source)
            )

        def own_spelling(part: Node) -> Node | None:
            if part.op == "formula":
                return node("var", (), _Spelt(self._formula(part, values)))
            is_named = (
                not values
                and part.op != "var"
                and part in self.variables
                and self.variables[part] not in self.definitions
            )
            return node("var", (), _Spelt(self.variables[part])) if is_named else None

        return self.readable(how(item if item.op == "var" else rewritten([item], own_spelling)[0], name))

    def _formula(self, item: Node, values: bool) -> sympy.Expr:
        if any(term.guards for term in item.data.terms):
            return sympy.Function("g")(*(self.expression(arg, values) for arg in item.args))
        changes = {ws.meanings[x.index]: self.expression(arg, values) for x, arg in zip(item.data.symbols, item.args)}
        return sympy.Add(*(write(term.body) for term in item.data.terms)).xreplace(changes)

    def readable(self, expr: Any) -> Any:
        """With labels for their codes, and letters for the engine's symbols."""
        changes = {dummy: self.meaning(dummy) for dummy in expr.atoms(sympy.Dummy)}
        if self.labels and expr.has(*self.labels):
            changes |= self.labels
        return substituted(expr, changes) if changes else expr

    def outcome(self, value: sympy.Expr) -> sympy.Expr:
        return self.labels.get(value, value)


def _tabulated(records: list[Step]) -> Iterator[tuple[Node, list[Any]]]:
    """Each node that the engine replaced by a table, with its values."""
    for rule, data, *_ in records:
        if rule == "finite part":
            yield data["node"], [key[0] for key in data["table"].weights]
        for i, statistic in enumerate(data["statistics"] if rule == "finite sample" else ()):
            yield statistic.node, [key[i] for table in data["tables"].values() for key in table.weights]


def _key(name: str) -> str:
    parts = letter_and_index(name)
    return name if parts is None else _SPELT.get(parts[0], parts[0]) + (f"_{parts[1]}" if parts[1] else "")


def equation(condition: Node) -> tuple[Node, Form] | None:
    """The quantity and its value, if the condition says that one thing equals a constant."""
    if condition.op != "rel" or condition.data != NIL or not (gap := condition.args[0]).variables:
        return None
    if gap.op != "affine":
        return gap, linear_parts(gap)[0]
    return gap.args[0], -gap.data[0] / gap.data[1]
