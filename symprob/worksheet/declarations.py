"""Reads what follows `~`: a named law, a table, a formula, or copies of one of these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr

from symprob import model
from symprob.checking.judging import quoted, spelled_law
from symprob.checking.laws import FAMILIES, NamedLaw, family_of, law_call, plain_name, read_law
from symprob.families.discrete import DISCRETE_UNIFORM
from symprob.model.named import named
from symprob.notation.names import key, suggestion
from symprob.notation.syntax import Node, as_call, entries, items, unwrapped, without_keyword
from symprob.render import latex
from symprob.worksheet import typeset
from symprob.worksheet.asking import QueryReader
from symprob.worksheet.constants import find_constant
from symprob.worksheet.densities import read_formula
from symprob.worksheet.entries import Restated
from symprob.worksheet.spreads import spreads_in

_OTHER_LAWS = {
    "Categorical": "cat table jointtable",
    "counts": "",
    "DiscreteUniform": "du dunif",
    "Mixture": "mix",
    "MultivariateNormal": "mvn mvnormal bivariatenormal",
    "Multinomial": "mult multi",
    "Dirichlet": "dir",
    "Draws": "draw",
    "Empirical": "data",
}
_BY_NAME = {word: name for name, words in _OTHER_LAWS.items() for word in (name.lower(), *words.split())}
_USAGE = {
    "MultivariateNormal": "([0, 0], [[1, 0.5], [0.5, 1]])",
    "Multinomial": "(10, [0.2, 0.3, 0.5])",
    "Mixture": "(0.3: A, 0.7: B)",
    "Categorical": "({red: 0.4, blue: 0.6})",
    "counts": " {red: 4, blue: 6}",
}


@dataclass
class Declared:
    """`make` gives variables for a list of names. A joint law takes all the names at once, any other takes one."""

    make: Callable[[Sequence[str]], tuple[Any, ...]]
    is_joint: bool = False
    named: NamedLaw | None = None
    table: dict[Any, Expr] | None = None
    outcomes: Sequence[Any] = ()
    restated: Restated | None = None
    found: dict[str, Expr] = field(default_factory=dict)

    def values(self, position: int) -> list[Any]:
        """The listed values of the variable in that position."""
        return [outcome[position] if isinstance(outcome, tuple) else outcome for outcome in self.outcomes]


def _single(make: Callable[[str], Any], **details: Any) -> Declared:
    return Declared(lambda names: (make(names[0]),), **details)


def _joint(constructor: Callable[..., Any], *arguments: Any, outcomes: Sequence[Any] = (), **options: Any) -> Declared:
    def make(names: Sequence[str]) -> tuple[Any, ...]:
        variables = constructor(" ".join(names), *arguments, **options)
        return variables if isinstance(variables, tuple) else (variables,)

    return Declared(make, is_joint=True, outcomes=outcomes)


def restate(law: NamedLaw) -> Restated:
    typeset_ = r",\ ".join(
        f"{typeset.name(name)} = {latex(value, declare=False)}" for name, value in law.parameters.items()
    )
    return Restated(spelled_law(law), rf"\text{{{law.family}}}\left({typeset_}\right)")


class LawReader:
    def __init__(self, reader: QueryReader) -> None:
        self.reader = reader

    def read(self, names: Sequence[str], parts: Sequence[Node]) -> Declared:
        """`parts` are the children of the grammar's `law`, after any `iid`."""
        if parts[0].kind == "FORMULA_KIND":
            return self._formula(names, parts)
        if len(parts) > 1:
            raise parts[1].error("find belongs after a density or a pmf, as in density c x for 0 < x < 1 find c.")
        if any(part.text == "for" for part in parts[0].children):
            raise parts[0].error("put the word density or pmf before a formula.")
        if len(laws := items(parts[0])) != 1:
            raise parts[0].error("one law belongs after ~, as in X ~ Uniform(0, 1).")
        return self.law(laws[0])

    def _formula(self, names: Sequence[str], parts: Sequence[Node]) -> Declared:
        kind, body, *find = parts
        formula = read_formula(self.reader, names, body, is_discrete=kind.text == "pmf")
        found = {}
        if find:
            word = unwrapped(find[1]).word or ""
            constant = self.reader.used.pop(key(word), None)
            if constant is None:
                raise find[0].error("find takes the one unknown constant of the formula, as in find c.")
            found[word] = find_constant(formula, names, constant, self.reader.options())
            formula = formula.with_value(constant, found[word])
        restated = Restated(f"{kind.text} {quoted(formula.expr)}", rf"\text{{{kind.text} }} {latex(formula.expr)}")
        return Declared(formula.variables, is_joint=len(names) > 1, restated=restated, found=found)

    def law(self, node: Node) -> Declared:
        if node.kind == "group" and node.text == "{}":
            return self._table(node) if entries(node) else self._equally_likely(items(node))
        call = as_call(node)
        if call and (name := _BY_NAME.get(plain_name(call[0]))):
            return self._other(node, name, call[1])
        word, arguments = law_call(node) or ("", [])
        family = family_of(word)
        if family == "Uniform" and call and (call[1].text == "{}" or len(arguments) == 1 and arguments[0].text == "{}"):
            return self._equally_likely(arguments)
        if family == "Normal" and arguments and arguments[0].text == "[]" and call:
            return self._other(node, "MultivariateNormal", call[1])
        if not word or family is None:
            fix = suggestion(word, [*FAMILIES, *_OTHER_LAWS])
            fix = fix or " Name a family, as in Uniform(0, 1); or write density before a formula, or = in place of ~."
            raise node.error(f"{word or node.spelling} is not a known law.{fix}")
        law = read_law(self.reader, node, word, arguments)
        if law.family in ("Normal", "LogNormal") and "sd" not in law.parameters:
            variance = law.parameters["var"] if "var" in law.parameters else 1 / law.parameters["precision"]
            self.reader.spreads |= spreads_in(variance, [law.parameters["mean"]])
        return _single(law.variable, named=law, restated=restate(law))

    def _table(self, node: Node, are_counts: bool = False) -> Declared:
        table = self._pairs(node)
        if any(isinstance(outcome, tuple) for outcome in table):
            return _joint(model.JointTable, table, outcomes=list(table), normalize=are_counts)
        if are_counts:
            table = {outcome: count / sum(table.values()) for outcome, count in table.items()}
        return _single(lambda name: model.Categorical(name, table), table=table, outcomes=list(table))

    def _pairs(self, node: Node) -> dict[Any, Expr]:
        table: dict[Any, Expr] = {}
        for outcome, weight in entries(node) or ():
            (value,) = self.reader.data_in([outcome])
            if value in table:
                raise outcome.error(f"{outcome.spelling} is in this table twice.")
            table[value] = self.reader.expression(weight)
        return table

    def _listed(self, arguments: list[Node]) -> list[Any]:
        """Values given as one list, or one by one."""
        if len(arguments) == 1:
            only = without_keyword(arguments[0])
            return self.reader.data(only)
        return self.reader.data_in(arguments)

    def _equally_likely(self, arguments: list[Node]) -> Declared:
        values = self._listed(arguments)
        return _single(lambda name: model.DiscreteUniform(name, values), outcomes=values)

    def _other(self, node: Node, name: str, bracket: Node) -> Declared:
        if name == "Mixture":
            return self._mixture(node, bracket)
        table = next((part for part in (bracket, *bracket.children[0].children[:1]) if entries(part)), None)
        if table and name in ("Categorical", "counts"):
            return self._table(table, are_counts=name == "counts")
        if table and name == "Draws":
            counts = self._pairs(table)
            return _joint(model.Draws, counts, outcomes=list(counts))
        arguments = [without_keyword(part) for part in items(bracket)]
        if name == "DiscreteUniform":
            return (
                self._range(arguments)
                if bracket.text == "()" and len(arguments) == 2
                else self._equally_likely(arguments)
            )
        if name in ("Draws", "Empirical") and arguments:
            values = self._listed(arguments)
            return _joint(getattr(model, name), values, outcomes=values)
        if name == "Dirichlet" and arguments:
            return _joint(model.Dirichlet, self._numbers(arguments))
        if name == "Multinomial" and len(arguments) > 1:
            return _joint(model.Multinomial, self.reader.expression(arguments[0]), self._numbers(arguments[1:]))
        if name == "MultivariateNormal" and len(arguments) == 2 and all(x.kind == "group" for x in arguments):
            rows = [self._numbers([row]) for row in items(arguments[1])]
            means = self._numbers(arguments[:1])
            for variance in (row[index] for index, row in enumerate(rows) if index < len(row)):
                self.reader.spreads |= spreads_in(variance, means)
            return _joint(model.MultivariateNormal, means, rows)
        raise node.error(f"{name} is written as in {name}{_USAGE.get(name, '([1, 2, 3])')}.")

    def _numbers(self, arguments: list[Node]) -> list[Expr]:
        is_list = len(arguments) == 1 and arguments[0].kind == "group"
        return [self.reader.expression(part) for part in (items(arguments[0]) if is_list else arguments)]

    def _range(self, ends: list[Node]) -> Declared:
        """`DiscreteUniform(a, b)` is the whole numbers from a to b."""
        low, high = map(self.reader.expression, ends)
        shown = [f"{show(low)}, {dots}, {show(high)}" for show, dots in ((quoted, "..."), (latex, r"\dots"))]
        restated = Restated(f"DiscreteUniform({{{shown[0]}}})", rf"\text{{DiscreteUniform}}\{{{shown[1]}\}}")
        return _single(lambda name: named(name, DISCRETE_UNIFORM, low=low, high=high), restated=restated)

    def _mixture(self, node: Node, bracket: Node) -> Declared:
        inner = unwrapped(bracket)
        content = inner.children[0].children if inner.kind == "group" else ()
        parts = [part for part in content if part.kind != "MARK"]
        if all(part.text == "()" and len(items(part)) == 2 for part in parts):
            parts = [member for part in parts for member in items(part)]
        if not parts or len(parts) % 2:
            raise node.error(f"Mixture is written as in Mixture{_USAGE['Mixture']}.")
        weights = [self.reader.expression(part) for part in parts[::2]]
        components = [self._component(part) for part in parts[1::2]]

        def make(name: str) -> Any:
            variables = [component(f"{name}_{index}") for index, component in enumerate(components, 1)]
            return model.Mixture(name, list(zip(weights, variables)))

        return _single(make)

    def _component(self, node: Node) -> Callable[[str], Any]:
        call = as_call(node)
        if call and call[0] != "exp" and family_of(call[0]) or entries(node):
            law = self.law(node)
            return lambda name: law.make([name])[0]
        value = self.reader.expression(node)
        return lambda _: value
