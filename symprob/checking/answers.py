"""Reads a typed answer: drops its label, splits a chain such as `9/11 ≈ 0.82`, and lists its readings."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy
from sympy import Dummy, Expr, Symbol

from symprob.checking.laws import NamedLaw, family_of, law_call, read_law
from symprob.checking.rounding import Loose, Typed
from symprob.checking.units import UNIT
from symprob.errors import ModelError, UndefinedError
from symprob.notation.cases import Piece, has_pieces, is_equation, pieces
from symprob.notation.choices import Choices, readings
from symprob.notation.errors import NotationError, TooLargeError, UnknownNameError
from symprob.notation.functions import function_name
from symprob.notation.names import is_letter, key
from symprob.notation.parser import parse, spelled
from symprob.notation.reader import Reader, piecewise
from symprob.notation.spelling import SEAM, Source, recurring
from symprob.notation.syntax import Node, as_call, is_condition
from symprob.notation.words import Vocabulary

_EDGE = rf"[\s{SEAM}]*"
_FILLER = (
    rf"(?i)^{_EDGE}(?:(?:(?:the |my |final )*(?:answer|ans|result|solution)(?: is)?|it is|it's|about|approximately"
    rf"|approx\b\.?|roughly|around)(?![a-z]){_EDGE}:?{_EDGE})*(?:[=≈~]=?|'(?!.*'))?"
    rf"|{UNIT}|(?<!\.)\.{_EDGE}$"
)
_DATE = re.compile(r"\s*(?:\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.](?:19|20)\d\d)(?:[ T]\d\d?:.*)?\s*")
_BRACKETED_DECIMAL = r"(?<=\s)\(\s*{}(-?\d*\.\d+%?|\d+%)\s*\)\s*$"
_BRACKETED_PERIOD = r"(?<![\d.])(\d+)\.(\d+)\((\d+)\)\s*$"
_DECIMAL_COMMA = r"(?:\b(?:in|on|C|binomial)\s*[\[(]\s*-?\d+,\d+\s*[\])])|(?<![\d.,])(\d+),(?=\d+(?![\d.]|,\d))"
_THOUSANDS = r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])"
_NAMED_ARGUMENT = re.compile(
    rf"{_EDGE}(?:[A-Za-z]+(?:_\S+?)?\(\s*(\w+)\s*(?:\|[^()]*)?\)|Pr?\(\w+\s*<?=\s*(\w+)\))\s*="
)
_BOUND_NAME = re.compile(r"[{(,]\s*(\w)\s*=|\(\s*(\w),[^()]+,|\bd\s*(\w)\b")
_EXTRA_CONSTANTS = {"E": sympy.E, "i": sympy.I, "I": sympy.I, "gamma": sympy.EulerGamma, "nan": sympy.nan}
_EXTRA_CONSTANTS |= dict.fromkeys(("NaN", "undefined"), sympy.nan)
_LONG_WHOLE_NUMBER = 3


@dataclass(frozen=True)
class Context:
    """What an answer may mention. `of_law` turns a named law into the function that was asked for."""

    names: Mapping[str, Expr]
    arguments: tuple[Symbol, ...] = ()
    of_law: Callable[[NamedLaw], Expr] | None = None


@dataclass(frozen=True)
class Member:
    """One value that an answer claims, with its decimals taken as exact. `loose` gives it with them left open.

    `right` replaces the right value, where the answer is about a power of it. `is_end` marks an end of an interval.
    """

    expr: Expr
    loose: Callable[[], Loose] | None = None
    law: NamedLaw | None = None
    decimal: str | None = None
    right: Expr | None = None
    is_end: bool = False


Chain = list[Member]


class _AnswerReader(Reader):
    def __init__(self, context: Context, choices: Choices, loosen: bool = False) -> None:
        super().__init__(context.names, choices, context.arguments)
        self.context, self.loosen = context, loosen
        self.decimals: dict[Dummy, Typed] = {}
        self.has_decimals = False
        self._symbols: dict[int, Dummy] = {}
        self.law: NamedLaw | None = None

    def number(self, node: Node, is_percentage: bool = False) -> Expr:
        value = super().number(node)
        is_alone = len(node.text) >= _LONG_WHOLE_NUMBER and node.source.plain.strip(" -+") == node.text
        if node.text.isdecimal() and not (is_percentage or is_alone):
            return value
        self.has_decimals = True
        if not self.loosen:
            return value
        symbol = self._symbols.setdefault(node.start, Dummy(positive=True))
        self.decimals[symbol] = Typed.of(node.text.replace(" ", ""))
        return symbol

    def new_name(self, node: Node, word: str) -> Expr:
        if key(word) in _EXTRA_CONSTANTS:
            return _EXTRA_CONSTANTS[key(word)]
        symbols = sorted({str(symbol) for symbol in self.values.values() if symbol.is_Symbol})
        expected = f"a formula in {', '.join(symbols)}" if symbols else "a number"
        raise node.error(f"{word} is not part of this problem, whose answer is {expected}.", UnknownNameError)

    def formula(self, parts: list[Piece]) -> Expr:
        if len(parts) == 1 and not parts[0].conditions and (function := self._named_law(parts[0].value)) is not None:
            return function
        return piecewise(self.branches(parts))

    def _named_law(self, node: Node) -> Expr | None:
        call = law_call(node)
        if self.context.of_law is None or call is None or family_of(call[0]) is None:
            return None
        word, arguments = call
        mentioned = {self.values.get(key(part.text)) for argument in arguments for part in _values_in(argument)}
        if mentioned.intersection(self.arguments) or key(word) in self.values and len(arguments) < 2:
            return None
        if function_name(word) == "gamma" and len(arguments) < 2 or word == "Γ" and len(arguments) < 2:
            return None
        try:
            law = read_law(self, node, word, arguments, guess=True)
            function = self.context.of_law(law)
        except (ModelError, UndefinedError) as error:
            if function_name(word) == "exp":
                return None
            raise node.error(f"{node.spelling} cannot be the answer: {error}") from None
        self.law = law
        return function


def _values_in(argument: Node) -> Iterator[Node]:
    return (argument.children[-1] if is_equation(argument) else argument).walk()


def _is_label(node: Node) -> bool:
    """As `p`, `f(y)` or `p(X = k)` before an equals sign, even where the letters mean something else."""
    if node.kind == "NAME":
        return key(node.text) not in ("e", "pi", "oo")
    call = as_call(node)
    if call is None or not is_letter(call[0]) or call[0] in ("Φ", "Γ", "Phi", "Gamma", "C", "B", "e"):
        return False
    return not any(part.kind in ("sum", "NUMBER") for part in call[1].walk()) or is_condition(call[1])


def read_chain(node: Node, context: Context, choices: Choices) -> Chain:
    """The members of a sequence or a single formula, without the labels that name what was asked."""
    first, *others = pieces(node) if node.kind == "sequence" else [Piece(node)]
    others = [replace(piece, value=_links(piece.value)[-1]) for piece in others]
    links = _links(first.value)
    chain = []
    for link in links[1:] if links[1:] and _is_label(links[0]) else links:
        try:
            chain.append(_member([replace(first, value=link), *others], context, choices))
        except NotationError as error:
            has_words = any(part.kind in ("NAME", "head") for part in link.walk())
            if link is links[-1] or not has_words or isinstance(error, TooLargeError):
                raise
    return chain


def _links(node: Node) -> tuple[Node, ...]:
    return node.operands if is_equation(node) else (node,)


def _member(parts: list[Piece], context: Context, choices: Choices) -> Member:
    reader = _AnswerReader(context, choices)
    value = parts[0].value
    if len(parts) == 1 and not parts[0].conditions and has_pieces(value):
        parts = [replace(piece, value=_links(piece.value)[-1]) for piece in reader.pieces_in(value)]

    def loose() -> Loose:
        loosening = _AnswerReader(context, choices, loosen=True)
        return Loose(loosening.formula(parts), loosening.decimals)

    expr = reader.formula(parts)
    is_decimal = len(parts) == 1 and re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?\s*%?", value.spelling)
    return Member(expr, loose if reader.has_decimals else None, reader.law, value.spelling if is_decimal else None)


class TypedAnswer:
    """`shape` reads the parsed text as one chain for each value that the right answer has."""

    def __init__(self, text: str, context: Context, shape: Callable[[Node, Context, Choices], list[Chain]]) -> None:
        if _DATE.fullmatch(text):
            raise NotationError("this is a date. A spreadsheet may have changed a fraction; format the column as text.")
        self.source = tidied(text).rewritten(_BRACKETED_DECIMAL.format(r"(?:[≈=~]|about|approx\.?)\s*"), r"≈ \1")
        self.source = self.source.rewritten(r"^\s*(\d+) (?:in|out of) (\d+)\s*$", r"\1/\2")
        self.context = _with_named_argument(context, self.source)
        self.shape = shape
        self._has_remote_choice = False
        self._remote_spellings: list[Source] = []

    def readings(self) -> list[list[Chain]]:
        """The readings in common use. A comma is part of a number only if it cannot part two things."""
        spellings = self._spellings()
        errors = []
        for index, source in enumerate(spellings):
            try:
                found = list(self._read(source, remote=False))
            except NotationError as error:
                errors.append(error)
                continue
            self._remote_spellings = spellings[index:]
            return found
        raise next((error for error in errors if isinstance(error, TooLargeError)), errors[0])

    def remote_readings(self) -> Iterator[list[Chain]]:
        """What the student may have meant, against convention."""
        aside = self.source.rewritten(_BRACKETED_DECIMAL.format(""), r"≈ \1").rewritten(_BRACKETED_PERIOD, recurring)
        is_thousands = re.fullmatch(rf"\s*-?{_THOUSANDS}\s*", self.source.plain)
        spellings = self._remote_spellings[0 if self._has_remote_choice else 1 : None if is_thousands else 1]
        for source in spellings + [aside] * (aside is not self.source):
            try:
                yield from self._read(source, remote=True)
            except NotationError:
                continue

    def _spellings(self) -> list[Source]:
        if not re.search(r"\d,\d", self.source.plain):
            return [self.source]
        return [
            self.source,
            self.source.rewritten(_DECIMAL_COMMA, lambda match: f"{match[1]}." if match[1] else match[0]),
            self.source.rewritten(_THOUSANDS, lambda match: match[0].replace(",", "")),
        ]

    def _read(self, source: Source, remote: bool) -> Iterator[list[Chain]]:
        bound = {key(name) for match in _BOUND_NAME.findall(source.plain) for name in match if name.isalpha()}
        has_binder = re.search(r"(?i)sum|prod|int|Σ", source.plain)
        root = parse(source, Vocabulary(frozenset(self.context.names).union(bound if has_binder else ())))
        if root.kind == "declaration":
            root = root.children[-1].children[-1]
        if root.kind != "sequence":
            raise root.error("this is not a number or a formula. An absolute value needs both of its bars.")
        return readings(partial(self._chains, root), remote)

    def _chains(self, root: Node, choices: Choices) -> list[Chain]:
        chains = self.shape(root, self.context, choices)
        self._has_remote_choice |= any(doubt.options > doubt.rivals for doubt in choices.doubts)
        return chains


def tidied(text: str) -> Source:
    """The plain spelling without words such as "about", a leading = or a final full stop."""
    return spelled(text).rewritten(_FILLER, "")


def _with_named_argument(context: Context, source: Source) -> Context:
    """`f(x) = ...` says that x is the argument, whatever the question called it."""
    match = _NAMED_ARGUMENT.match(source.plain)
    name = match and (match[1] or match[2])
    if not name or len(context.arguments) != 1 or not name[0].isalpha() or key(name) in context.names:
        return context
    return replace(context, names={**context.names, key(name): context.arguments[0]})


def from_object(value: Any, context: Context) -> Member:
    """A sympy expression as an answer. Its symbols are the problem's symbols of the same names."""
    renamed = {}
    for symbol in value.free_symbols:
        if key(symbol.name) not in context.names:
            raise UnknownNameError(f"{symbol.name} is not part of this problem.")
        renamed[symbol] = context.names[key(symbol.name)]
    expr = value.xreplace({old: new for old, new in renamed.items() if old != new})
    floats = {number: Typed.of(float_text(float(number)).lstrip("-")) for number in expr.atoms(sympy.Float)}
    if not floats:
        return Member(expr)
    symbols = {number: Dummy(positive=True) for number in floats}
    exact = expr.xreplace({number: sympy.sign(number) * typed.value for number, typed in floats.items()})
    loosened = expr.xreplace({number: sympy.sign(number) * symbol for number, symbol in symbols.items()})
    return Member(exact, lambda: Loose(loosened, {symbols[number]: typed for number, typed in floats.items()}))


def float_text(number: float) -> str:
    """The float without its last digits, which arithmetic on floats leaves in doubt."""
    return f"{number:.13g}"
