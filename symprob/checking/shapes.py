"""Answers that are not one formula: yes or no, a set, a matrix, or a value for each parameter or label."""

import re
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy import Expr, default_sort_key

from symprob.checking.answers import Chain, Context, read_chain, tidied
from symprob.checking.estimates import estimated
from symprob.errors import UnsupportedError
from symprob.model.numbers import Label
from symprob.notation.cases import is_equation
from symprob.notation.choices import Choices
from symprob.notation.errors import NotationError
from symprob.notation.names import key
from symprob.notation.spelling import SEAM
from symprob.notation.syntax import Node, as_call, entries, items, joined, leaf, unwrapped

LIST_OR_INTERVAL = "this may be a list or an interval. Write separate values in braces, as in {2, 3}."
_SUBJECT = r"(?:(?:they|it|the \w+|\w+ and \w+) )?(?:are |is )?"
_YES = rf"(?:yes|true|y)|(?:(?:yes|true),? )?{_SUBJECT}independent"
_NO = rf"(?:no|false|n)|(?:(?:no|false),? )?{_SUBJECT}(?:not independent|dependent)"
_NO_VALUE = rf"{_SUBJECT}(?:undefined|not defined|nan|dne|does not exist|doesn't exist|none|no mean)"


def _says(pattern: str, answer: Any) -> bool:
    words = " ".join(tidied(str(answer)).plain.replace(SEAM, " ").split())
    return re.fullmatch(pattern, words, re.IGNORECASE) is not None


def says_undefined(answer: Any) -> bool:
    return _says(_NO_VALUE, answer)


def read_truth_value(answer: Any) -> bool:
    if _says(_YES, answer) or _says(_NO, answer):
        return _says(_YES, answer)
    raise NotationError("this question is answered with yes or no.")


def _number(value: Any) -> Expr:
    return sympy.sympify(value, strict=True)  # which refuses text


def _in_order(values: list[Any], of: Any = lambda value: value) -> list[Any]:
    if all(of(value).is_comparable for value in values):
        return sorted(values, key=lambda value: of(value).evalf(20))
    return sorted(values, key=lambda value: default_sort_key(of(value)))


@dataclass(frozen=True)
class Shape:
    """The right answer as a flat list of formulas, and the way to read an answer as a list in the same order."""

    result: Any

    @staticmethod
    def values(result: Any) -> list[Expr]:
        if isinstance(result, (set, frozenset, sympy.FiniteSet)):
            return _in_order([_number(value) for value in result])
        if isinstance(result, sympy.Interval):
            return [result.start, result.end]
        if isinstance(result, dict):
            return [_number(result[symbol]) for symbol in sorted(result, key=str)]
        if isinstance(result, (sympy.MatrixBase, list, tuple, sympy.Tuple)):
            return [_number(value) for value in sympy.flatten(result)]
        if isinstance(result, Expr):
            return [result]
        raise UnsupportedError(f"an answer of the kind {type(result).__name__} cannot be checked.")

    def read(self, root: Node, context: Context, choices: Choices) -> list[Chain]:
        if isinstance(self.result, Expr) and not isinstance(self.result, sympy.MatrixBase):
            return [read_chain(root, context, choices)]
        if isinstance(self.result, dict):
            return self._by_name(root, context, choices)
        chains = [read_chain(part, context, choices) for part in _flattened(root)]
        if not chains:
            raise root.error("there is no value here.")
        if isinstance(self.result, sympy.Set) and len(chains) == 2 and (brackets := _interval_brackets(root)):
            if brackets == "()" and isinstance(self.result, sympy.FiniteSet):
                raise root.error(LIST_OR_INTERVAL)
            return [[replace(member, is_end=True) for member in chain] for chain in chains]
        return _in_order(chains, lambda chain: chain[0].expr) if isinstance(self.result, sympy.Set) else chains

    def _by_name(self, root: Node, context: Context, choices: Choices) -> list[Chain]:
        """A value goes to the name on its left. Those without a name fill the other places in order."""
        named: dict[Any, Chain] = {}
        unnamed = []
        advice = f"give one value for each of {', '.join(map(str, self.result))}."
        for *lefts, value in _equations(root):
            meanings = [self._meaning(left, context) for left in lefts]
            found = {meaning for meaning in meanings if meaning is not None}
            links = [*(left for left, meaning in zip(lefts, meanings) if meaning is None), value]
            signed = [node for link in links for node in (leaf("RELATION", "=", link), link)][1:]
            chain = read_chain(joined("relation", *signed) if links[1:] else value, context, choices)
            if found:
                meaning = found.pop()
                (name,) = meaning.free_symbols.intersection(self.result)
                if found or name in named:
                    raise lefts[0].error(advice)
                right = None if meaning == name else meaning.xreplace({name: self.result[name]})
                named[name] = [replace(member, right=right) for member in chain]
            elif lefts and len(self.result) > 1 and len(chain) < len(links):
                raise lefts[0].error(advice)
            else:
                unnamed.append(chain)
        if not (named or unnamed):
            raise root.error("there is no value here.")
        others = [name for name in self.result if name not in named]
        named |= dict(zip(others, unnamed))
        return [named[name] for name in sorted(named, key=str)] + unnamed[len(others) :]

    def _meaning(self, left: Node, context: Context) -> Expr | None:
        if not any(isinstance(name, Label) for name in self.result):
            return estimated(left, list(self.result), context)
        words = re.findall(r"\w+", left.spelling)
        spellings = ("".join(words), *words[-1:] * (as_call(left) is not None))  # as in red, or P(B = red)
        return next((name for name in self.result if key(name.name) in map(key, spellings)), None)


def _equations(root: Node) -> list[tuple[Node, ...]]:
    """The sides of each equation in `a = 1, b = 3`, `{a: 1, b: 3}` or `(a, b) = (1, 3)`. A bare value has one."""
    if pairs := entries(unwrapped(root)):
        return [(name, *_sides(value)) for name, value in pairs]
    equations = [_sides(part) for part in _listed(root)]
    columns = [_listed(side) for side in equations[0]] if len(equations) == 1 else []
    is_parallel = len({len(column) for column in columns}) == 1 and len(columns[0]) > 1
    return list(zip(*columns)) if is_parallel else equations


def _sides(node: Node) -> tuple[Node, ...]:
    return node.operands if is_equation(node) else (node,)


def _interval_brackets(node: Node) -> str | None:
    inner = unwrapped(node)
    if is_equation(inner):
        return _interval_brackets(inner.children[-1])
    if (call := as_call(inner)) and call[0] == "Interval":
        return "[]"
    return inner.text if inner.kind == "group" and inner.text[0] in "([" else None


def _listed(node: Node) -> list[Node]:
    inner = unwrapped(node)
    if inner.kind in ("either", "both"):
        return list(inner.operands)
    if inner.kind != "sequence" and not (inner.kind == "group" and inner.text[0] in "([{⎡"):
        return [inner]
    content = inner.children[0] if inner.kind == "group" else inner
    return [part for part in content.children if part.kind != "MARK"] if inner.text == "⎡⎦" else items(inner)


def _flattened(node: Node) -> list[Node]:
    inner = unwrapped(node)
    if is_equation(inner):
        return _flattened(inner.children[-1])
    if (call := as_call(inner)) and call[0] in ("Matrix", "Interval"):
        return _flattened(call[1])
    parts = _listed(inner)
    return parts if parts == [inner] else [leaf for part in parts for leaf in _flattened(part)]
