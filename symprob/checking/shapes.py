"""Answers that are not one formula: yes or no, a set, a matrix, or a value for each parameter or label."""

import re
from dataclasses import dataclass
from typing import Any

import sympy
from sympy import Expr, default_sort_key

from symprob.checking.answers import Chain, Context, read_chain, tidied
from symprob.errors import UnsupportedError
from symprob.notation.cases import is_equation
from symprob.notation.choices import Choices
from symprob.notation.errors import NotationError
from symprob.notation.names import key
from symprob.notation.spelling import SEAM
from symprob.notation.syntax import Node, as_call, entries, items, unwrapped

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
        parts = self._by_name(root) if isinstance(self.result, dict) else _flattened(root)
        chains = [read_chain(part, context, choices) for part in parts]
        if not chains:
            raise root.error("there is no value here.")
        is_set = isinstance(self.result, sympy.FiniteSet)
        return _in_order(chains, lambda chain: chain[0].expr) if is_set else chains

    def _by_name(self, root: Node) -> list[Node]:
        pairs = entries(unwrapped(root))
        parts = [value for _, value in pairs] if pairs else _listed(root)
        pairs = pairs or [(part.children[0], part) for part in parts if is_equation(part)]
        names = [key(symbol.name) for symbol in self.result]
        if len(parts) == len(names) == len(pairs) > 1:
            named = {key(re.sub(r"hat|\W", "", name.spelling)): value for name, value in pairs}
            if set(named) != set(names):
                raise root.error(f"give a value for each of {', '.join(names)}.")
            parts = [named[name] for name in names]
        by_name = sorted(zip(map(str, self.result), parts), key=lambda pair: pair[0])
        return [part for _, part in by_name] + parts[len(names) :]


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
