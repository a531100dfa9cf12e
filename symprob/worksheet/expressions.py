"""Reads the expressions and events of a worksheet, where names may be variables, samples, events or labels."""

from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from symprob import model
from symprob.checking.judging import quoted
from symprob.model.events import is_event
from symprob.model.variable import variables_in
from symprob.notation.choices import Choices
from symprob.notation.conditions import is_run
from symprob.notation.functions import CONSTANTS, PREFIX_FUNCTIONS
from symprob.notation.names import key, suggestion
from symprob.notation.reader import Reader
from symprob.notation.syntax import Node, items, unwrapped, without_keyword
from symprob.worksheet.scope import Binding, Scope

_STATISTICS = {
    "sum total": "sum", "mean average avg": "mean", "var variance": "var", "sd std stdev": "sd", "min minimum": "min",
    "max maximum": "max", "range": "range", "median": "median", "order": "order", "count": "count",
    "distinct": "distinct",
}  # fmt: skip
STATISTICS = {word: name for words, name in _STATISTICS.items() for word in words.split()}
MAX_DATA = 100_000


class ModelReader(Reader):
    """A name that was never declared is a parameter; `used` collects those that this statement meets."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(dict.fromkeys(scope.names()), Choices())
        self.scope = scope
        self.used: dict[str, Symbol] = {}
        self.inherited: set[str] = set()

    def declared(self, node: Node, word: str | None = None) -> Any:
        """What the node stands for, if it is a declared name."""
        name = key(word or node.word or "")
        binding = None if name in self.bound or node.kind == "STRING" else self.scope.bindings.get(name)
        return self._value(binding, node) if binding else None

    def _value(self, binding: Binding, node: Node) -> Any:
        if binding.objection:
            raise node.error(binding.objection)
        if binding.build:
            binding.value, binding.build = binding.build(), None
        self.inherited |= binding.parameters
        return binding.value

    def name(self, node: Node, word: str) -> Expr:
        if key(word) in self.bound:
            return self.bound[key(word)]
        value = self.declared(node, word)
        if value is None:
            return CONSTANTS[key(word)] if key(word) in CONSTANTS else self.new_name(node, word)
        if isinstance(value, model.Sample):
            raise node.error(f"{word} is a sample. Use a statistic such as mean({word}), or one draw, as in {word}_1.")
        if isinstance(value, Expr):
            return value
        if isinstance(value, Boolean):
            return model.indicator(value)
        raise node.error(f"{word} is not a number or a random variable, so it has no place in a formula.")

    def new_name(self, node: Node, word: str) -> Expr:
        stem = key(word).rstrip("0123456789")
        if stem != key(word) and isinstance(sample := self.declared(node, stem), model.Sample):
            position = int(key(word)[len(stem) :][:9])
            if not 1 <= position <= len(draws := list(sample)):
                raise node.error(f"the draws of {stem} are numbered from 1 to {len(draws)}.")
            return draws[position - 1]
        if key(word) in PREFIX_FUNCTIONS - {"Phi"}:
            raise node.error(f"{word} needs an argument, as in {word}(x).")
        return self.used.setdefault(key(word), self.scope.parameter(word))

    def _read_term(self, node: Node) -> Expr:
        """A worksheet never guesses between two readings in common use."""
        outer = self.choices
        try:
            self.choices = Choices()
            value = super()._read_term(node)
            for turn, doubt in enumerate(list(self.choices.doubts)):
                self.choices = Choices((0,) * turn + (1,))
                if doubt.rivals > 1 and (other := super()._read_term(node)) != value:
                    readings = f"{quoted(value)} or as {quoted(other)}"
                    raise doubt.place.error(f"{node.spelling} can be read as {readings}. Add brackets or a *.")
            return value
        finally:
            self.choices = outer

    def compare(self, left: Node, sign: str, right: Node) -> Boolean:
        for side, other in ((left, right), (right, left)):
            subject: Any = self.declared(side) if side.word and side.word not in self._labels_of(other) else None
            is_label = isinstance(subject, Expr) and subject in self.scope.labels and other.word
            if isinstance(subject, model.Sample) and sign == "=":
                return subject.eq(self.observations(other, subject.base))
            if is_label and (other.word in self.scope.labels[subject] or self.declared(other) is None):
                if sign not in ("=", "!="):
                    raise side.error(f"the labels of {side.word} have no order. Compare them with = or !=.")
                event = subject.eq(self._label(other, self.scope.labels[subject], side))
                return event if sign == "=" else sympy.Not(event)
        return super().compare(left, sign, right)

    def _labels_of(self, node: Node) -> tuple[Any, ...]:
        binding = self.scope.bindings.get(key(node.word or ""))
        return self.scope.labels.get(binding.value, ()) if binding and isinstance(binding.value, Expr) else ()

    def _label(self, node: Node, labels: tuple[Any, ...], owner: Node) -> str:
        word = node.word or ""
        if word not in labels:
            fix = suggestion(word, map(str, labels)) or f" Its values are {', '.join(map(str, labels))}."
            raise node.error(f"{owner.word} is never {word}.{fix}")
        return word

    def _link(self, left: Node, sign: Node, right: Node) -> Boolean:
        if sign.text == "=" and isinstance(self.declared(left), model.Sample):
            return self.compare(left, "=", right)
        return super()._link(left, sign, right)

    def other_condition(self, node: Node) -> Boolean:
        if node.kind in ("power", "postfix") and unwrapped(node.children[-1]).spelling in ("c", "C", "'"):
            return sympy.Not(self.condition(node.children[0]))
        value = self.declared(node)
        if is_event(value):
            return value
        if isinstance(value, Expr) and value in self.scope.yes_or_no:
            return value.eq(1)
        if node.word and value is None:
            raise node.error(f"{node.word} is not declared.{self.nearest(node.word)}")
        raise node.error(f"{node.spelling} is not an event. Write a comparison, such as X > 0.5.")

    def nearest(self, word: str) -> str:
        return suggestion(word, (binding.name for binding in self.scope.bindings.values()))

    def value_or_label(self, node: Node) -> Any:
        """In a table or a list of data, a word is a label unless it was defined as a number."""
        value = self.declared(node) if node.kind != "STRING" and key(node.word or "") in self.scope.bindings else None
        is_number = isinstance(value, Expr) and value.is_number and not value.has(model.RandomVariable)
        return node.word if node.word is not None and not is_number else self.expression(node)

    def data(self, node: Node) -> list[Any]:
        """A list of values, of rows, or a run such as 1..6."""
        if isinstance(listed := self.declared(node), list):
            return listed
        return self.data_in(items(node) if node.kind == "group" else [node])

    def observations(self, node: Node, variable: Expr) -> list[Any]:
        """Values of the variable. If it takes no labels, a word without quotes is a name, as in a formula."""
        values = self.data(node)
        if any(x in self.scope.labels or x.law.labels for x in variables_in(variable)):
            return values
        words = {part.word: part for part in reversed(list(node.walk())) if part.word and part.kind != "sequence"}

        def number(word: str) -> Any:
            if word not in words:  # it is in a list that was defined earlier
                return self.name(node, word) if word.isidentifier() else word
            return word if words[word].kind == "STRING" else self.expression(words[word])

        return [number(value) if isinstance(value, str) else value for value in values]

    def data_in(self, members: list[Node]) -> list[Any]:
        if any(map(is_run, members)):
            first, step, last = self.progression(members)
            count = (last - first) / step
            if not (count.is_Rational and 0 <= count < MAX_DATA):
                raise members[0].error(f"a run of values needs numbers at both ends, and at most {MAX_DATA:,} values.")
            return [first + index * step for index in range(int(count) + 1)]
        is_row = [member.text in ("()", "[]") and unwrapped(member) is member for member in members]
        return [tuple(self.data(m)) if row else self.value_or_label(m) for m, row in zip(members, is_row)]

    def statistic(self, node: Node, name: str, arguments: list[Node]) -> Expr | None:
        """The statistic of a sample, or None if the first argument is not a sample."""
        sample = self.sample(arguments[0]) if arguments else None
        if sample is None:
            return None
        extra = [without_keyword(argument) for argument in arguments[1:]]
        needed = {"order": (1,), "count": (1,), "var": (0, 1), "sd": (0, 1)}.get(name, (0,))
        if len(extra) not in needed:
            example = {"order": ", 2", "count": ", 6", "var": ", ddof = 0", "sd": ", ddof = 0"}.get(name, "")
            raise node.error(f"{name} of a sample is written {name}({arguments[0].spelling}{example}).")
        values = [
            self.value_or_label(x) if name == "count" and self._has_labels(x) else self.expression(x) for x in extra
        ]
        if name == "sd":
            return sympy.sqrt(sample.var(*values))
        if name == "range":
            return sample.max() - sample.min()
        if name == "median":
            count = len(list(sample))
            return (sample.order((count + 1) // 2) + sample.order(count // 2 + 1)) / 2
        return getattr(sample, name)(*values)

    def _has_labels(self, node: Node) -> bool:
        return any(node.word in labels for labels in self.scope.labels.values())

    def sample(self, node: Node) -> Any:
        if node.kind == "call" and node.children[0].text.lower() == "iid":
            arguments = items(node.children[1])
            if len(arguments) != 2:
                raise node.error("iid takes a variable and a number of copies, as in iid(X, 10).")
            return model.iid(*map(self.expression, arguments))
        value = self.declared(node)
        return value if isinstance(value, model.Sample) else None
