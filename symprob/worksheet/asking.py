"""Reads and answers the queries in a worksheet's formulas, such as `P(X > 1 | Y = 2)` and `pdf(Y)`."""

import string
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr, Symbol

from symprob import model, queries
from symprob.checking import Question
from symprob.engine.solving import DEFAULT_TIMEOUT
from symprob.model.events import is_event
from symprob.model.numbers import Label
from symprob.model.parameters import parameters_of
from symprob.model.variable import variables_in
from symprob.notation.functions import CONSTANTS, function_name
from symprob.notation.names import key
from symprob.notation.syntax import Node, as_keyword, is_condition, items, unwrapped
from symprob.worksheet.expressions import STATISTICS, ModelReader
from symprob.worksheet.results import Chances
from symprob.worksheet.scope import Scope
from symprob.worksheet.spreads import is_left_open

# Each query's other names, and the form of its arguments, for which `_EXAMPLES` has an example.
_QUERIES = {
    "P": ("pr prob probability", "e"),
    "E": ("ev expectation expected mean", "v"),
    "Var": ("V variance", "v"),
    "Std": ("sd stdev stddev", "v"),
    "Cov": ("covariance", "vv"),
    "Corr": ("cor correlation", "vv"),
    "moment": ("", "vn"),
    "central_moment": ("", "vn"),
    "skewness": ("skew", "v"),
    "kurtosis": ("kurt", "v"),
    "median": ("", "v"),
    "quantile": ("", "vn"),
    "mode": ("", "v"),
    "pdf": ("density", "x"),
    "pmf": ("", "x"),
    "cdf": ("", "x"),
    "mgf": ("", "x"),
    "cf": ("", "x"),
    "pgf": ("", "x"),
    "entropy": ("H", "*"),
    "mutual_information": ("I mi", "vv"),
    "kl": ("", "vv"),
    "cross_entropy": ("", "vv"),
    "independent": ("indep", "vv"),
    "law": ("distribution dist", "v"),
    "posterior": ("", "v"),
    "mle": ("", "m"),
    "sample": ("", "vn"),
}
_EXAMPLES = {"v": "X", "vv": "X, Y", "vn": "X, 2", "e": "X > 1", "x": "X", "*": "X", "m": "X, [1, 4, 2], theta"}
_USUAL_ARGUMENTS = {"mgf": "t", "cf": "t", "pgf": "z"}
_OPTIONS = {"base": ("entropy", "mutual_information", "kl", "cross_entropy"), "seed": ("sample",)}
_MOST_DRAWS = 10_000


def _spelling(word: str) -> str:
    return key(word).lower() if key(word)[1:] else word.upper()


_BY_WORD = {_spelling(word): name for name, (words, _) in _QUERIES.items() for word in (name, *words.split())}
CALLABLES = frozenset({*_BY_WORD, *STATISTICS, "iid", "clt"})


@dataclass(frozen=True)
class Settings:
    timeout: float | None = DEFAULT_TIMEOUT
    steps: bool = False


@dataclass(frozen=True)
class Asked:
    node: Node
    question: Question
    subject: str


class QueryReader(ModelReader):
    def __init__(self, scope: Scope, settings: Settings) -> None:
        super().__init__(scope)
        self.settings = settings
        self.asked: list[Asked] = []
        self.derivations: list[Any] = []
        self.spreads: set[Symbol] = set()

    def options(self) -> dict[str, Any]:
        assumptions = {"assuming": tuple(self.scope.assumptions)} if self.scope.assumptions else {}
        return {"timeout": self.settings.timeout, **assumptions}

    def anything(self, node: Node) -> Any:
        """A formula, or a query's result of any kind: a law, a set, a matrix, yes or no."""
        node = unwrapped(node)
        if node.kind == "call":
            return self._call(node)
        value = self.declared(node)
        return self.expression(node) if value is None or isinstance(value, Expr) else value

    def _read_call(self, node: Node) -> Expr:
        value = self._call(node)
        if isinstance(value, sympy.FiniteSet) and len(value) == 1:
            return value.args[0]
        if not isinstance(value, Expr) or value.is_Matrix:
            raise node.error(f"{node.spelling} is not a number, so it has no place in a formula. Ask it by itself.")
        return value

    def _call(self, node: Node) -> Any:
        head, bracket = node.children
        word, content = _spelling(head.text), bracket.children[0]
        arguments = [part for part in content.children if part.kind != "MARK"] if content.kind == "sequence" else []
        if word == "iid":
            return self.sample(node)
        if word == "clt":
            return queries.clt(self.expression(bracket))
        if word in STATISTICS and (value := self.statistic(node, STATISTICS[word], arguments)) is not None:
            return value
        if STATISTICS.get(word) in ("sum", "mean") and len(arguments) > 1 and all(map(self._is_variable, arguments)):
            return sympy.Add(*map(self.expression, arguments)) / (1 if word == "sum" else len(arguments))
        is_indicator = word == "I" and is_condition(bracket)
        if word not in _BY_WORD or is_indicator or head.children and function_name(head.text) and word != "H":
            return super()._read_call(node)
        if head.children:
            raise head.children[0].error(f"write {head.text}(...) plainly, with any power after the bracket.")
        return self._query(node, _BY_WORD[word])

    def _is_variable(self, node: Node) -> bool:
        return isinstance(value := self.declared(node), Expr) and value.has(model.RandomVariable)

    def other_call(self, node: Node, word: str, callables: tuple[str, ...] = ()) -> Expr:
        if _spelling(word) in STATISTICS:
            raise node.error(f"{word} takes a sample, which is declared as in S ~ iid(10) Uniform(0, 1).")
        return super().other_call(node, word, (*_QUERIES, *STATISTICS))

    def _query(self, node: Node, name: str) -> Any:
        content = node.children[1].children[0]
        main, given = (content.children[0], content.children[2]) if content.kind == "conditional" else (content, None)
        options = self.options()
        operands, conditions = (self._without_options(name, side, options) for side in (main, given))
        if given is not None and not conditions:
            raise content.children[1].error("the condition is missing after |.")
        if name == "posterior" and not conditions:
            operands, conditions = operands[:1], operands[1:]
        shape = _QUERIES[name][1]
        if (
            shape == "x"
            and conditions[1:]
            and not is_condition(conditions[-1])
            and self.declared(conditions[-1]) is None
        ):
            operands.append(conditions.pop())
        if not operands or "v" in shape and len(operands) != len(shape) and not (name == "Cov" and len(operands) == 1):
            raise node.error(f"{name} is written as in {name}({_EXAMPLES[shape]}), with a point in decimals.")
        if conditions:
            is_about_events = name == "P" and not all(map(is_condition, operands))
            options["given"] = self._given(conditions, is_about_events)
        if name in ("pmf", "law", "posterior") and len(operands) == 1 and self._is_labelled(operands[0]):
            return self._chances(operands[0], options)
        arguments = self._arguments(name, operands, options)
        question = self._with_spreads(Question(getattr(queries, name), arguments, options))
        self._require_randomness(node, question)
        self.asked.append(Asked(node, question, operands[0].spelling))
        return self._solve(question)

    def _with_spreads(self, question: Question) -> Question:
        """The question, knowing that the standard deviations in its variables' laws are not negative."""
        if not self.scope.spreads:
            return question
        spreads = self.scope.spreads & parameters_of(variables_in(*question.expressions()))
        signs = [x >= 0 for x in sorted(spreads, key=str) if is_left_open(x, self.scope.assumptions)]
        options = {"assuming": (*question.assumptions, *signs)} if signs else {}
        return replace(question, options=question.options | options)

    def _is_labelled(self, node: Node) -> bool:
        return isinstance(variable := self.declared(node), Expr) and variable in self.scope.labels

    def _chances(self, node: Node, options: dict[str, Any]) -> Chances:
        variable = self.declared(node)
        labels = self.scope.labels[variable]
        questions = {x: self._with_spreads(Question(queries.P, (variable.eq(x),), options)) for x in labels}
        self.asked += [Asked(node, question, node.spelling) for question in questions.values()]
        return Chances({Label(str(outcome)): self._solve(question) for outcome, question in questions.items()})

    def _solve(self, question: Question) -> Any:
        if not self.settings.steps or question.name == "sample":
            return question.solve()
        self.derivations.append(queries.derive(question.query, *question.args, **question.options))
        return self.derivations[-1].result

    def _require_randomness(self, node: Node, question: Question) -> None:
        """A query about nothing random is almost always a misspelt or missing declaration."""
        for part in question.args[: 2 if _QUERIES[question.name][1] == "vv" else 1]:
            for expr in sympy.flatten([part]):
                if not expr.has(model.RandomVariable) and (names := sorted(map(str, expr.free_symbols))):
                    name = next((n for n in names if self.nearest(n) or n[0].isupper()), names[0])
                    place = next((x for x in node.children[1].walk() if key(x.text) == key(name)), node)
                    fix = self.nearest(name) or f" Declare it first, as in {name} ~ Uniform(0, 1)."
                    raise place.error(f"{name} is not a random variable.{fix}")

    def _without_options(self, name: str, side: Node | None, options: dict[str, Any]) -> list[Node]:
        rest = []
        for part in items(side) if side else []:
            word, value = as_keyword(part) or ("", part)
            if name in _OPTIONS.get(word, ()):
                options[word] = self.expression(value) if word == "base" else self._count(value)
            elif word == "size" and name == "sample":
                rest.append(value)
            else:
                rest.append(part)
        return rest

    def _count(self, node: Node, most: int = 2**32) -> int:
        value = self.expression(node)
        if not (value.is_Integer and 0 <= value <= most):
            raise node.error(f"a whole number from 0 to {most:,} belongs here.")
        return int(value)

    def _given(self, conditions: list[Node], is_about_events: bool) -> Any:
        parts = [self.condition(node) if is_about_events else self._operand(node) for node in conditions]
        if all(map(is_event, parts)):
            return sympy.And(*parts)
        for node, part in zip(conditions, parts):
            if not is_event(part) and not all(x.has(model.RandomVariable) for x in sympy.flatten([part])):
                self.other_condition(node)
        variables = sympy.flatten(parts)
        return variables[0] if len(variables) == 1 else tuple(variables)

    def _operand(self, node: Node) -> Any:
        """An event, a formula, or a tuple of formulas."""
        inner = unwrapped(node)
        is_complement = inner.kind in ("power", "postfix") and is_event(self.declared(inner.children[0]))
        if is_condition(node) or is_event(self.declared(inner)) or is_complement:
            return self.condition(node)
        if inner.text in ("()", "[]") and inner.children[0].kind == "sequence" and len(parts := items(inner)) > 1:
            return tuple(map(self.expression, parts))
        return self.expression(node)

    def _arguments(self, name: str, operands: list[Node], options: dict[str, Any]) -> tuple[Any, ...]:
        if name == "P":
            return (sympy.And(*map(self.condition, operands)),)
        if name == "mle":
            return self._mle_arguments(operands)
        if name == "sample":
            return self.expression(operands[0]), self._count(operands[1], _MOST_DRAWS)
        values = [self._operand(operand) for operand in operands]
        if name != "independent":
            values = [model.indicator(value) if is_event(value) else value for value in values]
        if name in ("E", "Cov"):
            values = [sympy.ImmutableMatrix(value) if isinstance(value, tuple) else value for value in values]
            return tuple(values * 2 if name == "Cov" and len(values) == 1 else values)
        if name == "entropy":
            return (values[0] if len(values) == 1 else tuple(values),)
        if _QUERIES[name][1] == "x":
            return self._function_arguments(name, operands, values, options)
        for operand, value in zip(operands, values):
            if isinstance(value, tuple) and name not in ("mutual_information", "independent", "law", "posterior"):
                raise operand.error(f"{name} takes one variable here, not a list.")
        return tuple(values)

    def _mle_arguments(self, operands: list[Node]) -> tuple[Any, ...]:
        if len(operands) < 2:
            raise operands[0].error(f"mle is written as in mle({_EXAMPLES['m']}).")
        variable = self.expression(operands[0])
        named = sympy.flatten([self._operand(operand) for operand in operands[2:]])
        data = self.observations(operands[1], variable)
        return variable, tuple(data), tuple(named or sorted(parameters_of([variable]), key=str))

    def _function_arguments(self, name: str, operands: list[Node], values: list[Any], options: dict[str, Any]) -> Any:
        if name == "pmf" and len(values) == 2 and operands[1].word in self._labels_of(operands[0]):
            self.used.pop(key(operands[1].spelling), None)
            return values[0], operands[1].word
        flat = sympy.flatten(values)
        nodes = [
            x
            for node, value in zip(operands, values)
            for x in (items(unwrapped(node)) if isinstance(value, tuple) else [node])
        ]
        count = max(next((i for i, x in enumerate(flat) if not x.has(model.RandomVariable)), len(flat)), 1)
        subjects, points = flat[:count], flat[count:]
        if points and len(points) != count or count > 1 and name in _USUAL_ARGUMENTS:
            raise operands[0].error(f"{name} is written {name}(X) or {name}(X, t), with a point in decimals.")
        about = parameters_of([*subjects, *sympy.flatten([options.get("given", ())])])
        for point in points:
            if point.is_Symbol and point not in about and key(point.name) not in self.scope.parameters:
                self.used.pop(key(point.name), None)
        taken = {key(symbol.name) for symbol in about}
        for node in nodes[len(points) : count]:
            points.append(self._fresh_argument(name, node, taken))
        if name == "pmf":
            whole = Question(queries.pmf, (), options).mass_symbol
            swaps = {x: whole(x.name, X) for X, x in zip(subjects, points) if x.is_Symbol and x not in about}
            points = [swaps.get(x, x) for x in points]
            if "assuming" in options:
                assumptions = (assumption.xreplace(swaps) for assumption in options["assuming"])
                options["assuming"] = tuple(x for x in assumptions if x is not sympy.true)
        return (subjects[0], points[0]) if count == 1 else (tuple(subjects), tuple(points))

    def _fresh_argument(self, name: str, node: Node, taken: set[str]) -> Symbol:
        """The variable's name in lower case if that is free, and otherwise a letter that is not in use."""
        own = _USUAL_ARGUMENTS.get(name) or (node.word or "").lower()
        in_use = taken | set(CONSTANTS) | (set(self.scope.bindings) - {key(node.word or "")})
        spare = ("kjmn" if name == "pmf" else "") + "yzwuvxts" + string.ascii_lowercase
        others = in_use | set(self.scope.parameters) | {word.lower() for word in self.scope.bindings}
        choices = [own] * (bool(own) and key(own) not in in_use) + [letter for letter in spare if letter not in others]
        chosen = choices[0] if choices else f"x_{len(others)}"
        taken.add(key(chosen))
        return self.scope.parameter(chosen)
