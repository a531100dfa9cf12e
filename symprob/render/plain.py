"""Formulas spelt in Unicode text, in a way that symprob's own reader takes back."""

import re
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import S

from symprob.model.samples import Statistic
from symprob.model.variable import RandomVariable
from symprob.render.escaping import letter_and_index
from symprob.render.printer import ATOM, FRACTION, OPEN, POWER, PRODUCT, SUM, Printed, Printer

_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Plain(Printer):
    signs = {
        "=": "=", "==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "~": "~", "in": "∈", "≈": "≈",
        "∝": "∝", "iff": "⇔", "given": "|", "union": "∪", "x": "×", ",": ", ", ";": "; ", "||": " ‖ ", "...": "…",
        "···": "…", "and": " and ", "or": " or ", "not": "not ", "\\": "\\",
    }  # fmt: skip
    constants = {
        S.Pi: "π", S.Exp1: "e", S.ImaginaryUnit: "i", S.EulerGamma: "EulerGamma", S.Infinity: "∞",
        S.NegativeInfinity: "-∞", S.NaN: "undefined", S.Reals: "ℝ", S.Integers: "ℤ", S.EmptySet: "{}",
    }  # fmt: skip

    def name(self, name: str) -> str:
        parts = letter_and_index(name)
        return name if parts is None else parts[0] + ("_" if "_" in name else "") + parts[1]

    def _words(self, text: str) -> Printed:
        return Printed(text)

    def upright(self, name: str) -> str:
        return name

    function = upright

    def special(self, name: str, args: Sequence[Any]) -> Printed | None:
        if name == "binomial":
            return Printed("C" + self.bracketed(args))
        if name == "Mod":
            return Printed(f"{self(args[0], POWER)} mod {self(args[1], POWER)}", SUM)
        return None

    def statistic(self, variable: RandomVariable, law: Statistic) -> Printed:
        word, base = variable.name.partition("(")[0], law.sample.base
        if word == "order":
            return Printed(f"{self(base, ATOM)}_({self(law.argument)})")
        return Printed(word + self.bracketed([base, law.argument] if law.kind == "count" else [base]))

    def shortened(self, digits: str) -> str:
        return f"[{digits[:8]}…{digits[-8:]}, {len(digits)} digits]"

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        return f"abs({inside})" if opener == "|" and "|" in inside else opener + inside + closer

    def inner_factor(self) -> int:
        return PRODUCT

    def product(self, factors: list[str], spaced: bool) -> str:
        if spaced:
            return " · ".join(factors)
        # A number is glued to a bracket or a single letter, but not to e, where it would look like 2e3.
        glued = factors[0].isdecimal() and re.match(r"[(√]|(?![eE])[^\W\d_](?![A-Za-z(])", factors[1])
        return factors[0] + ("" if glued else "·") + "·".join(factors[1:])

    def fraction(self, top: Printed, bottom: Printed) -> Printed:
        above = top.text if top.binding >= PRODUCT else f"({top.text})"
        return Printed(f"{above}/{bottom.text if bottom.binding >= POWER else f'({bottom.text})'}", FRACTION)

    def power(self, base: str, exponent: Any) -> str:
        text = self(exponent, ATOM)
        if text.isdecimal():
            return base + text.translate(_RAISED_DIGITS)
        return f"{base}^{text}" if len(text) == 1 or text.startswith("(") else f"{base}^({text})"

    def root(self, inside: Printed) -> Printed:
        return Printed(
            f"√{inside.text}" if len(inside.text) == 1 or inside.text.isdecimal() else f"√({inside.text})", POWER
        )

    def subscripted(self, base: str, index: str) -> str:
        return f"{base}_{index}" if index.isalnum() else f"{base}_{{{index}}}"

    def indicator(self, event: str) -> str:
        return f"indicator({event})"

    def cases(self, rows: list[tuple[str, str | None]]) -> Printed:
        return Printed(
            "; ".join(f"{value} for {where}" if where else f"{value} otherwise" for value, where in rows), SUM - 1
        )

    def matrix(self, rows: list[list[str]]) -> str:
        return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"

    def fallback(self, item: sympy.Basic) -> str:
        return str(item)

    def _total(self, discrete: bool, body: Any, x: sympy.Symbol, low: Any, high: Any) -> Printed:
        inside, top = self(body, OPEN), "" if high is None else f"^{self._limit(high)}"
        if discrete:
            start = self(x) if low is None else f"({self(x)}={self(low)})"
            return Printed(f"Σ_{start}{top} {inside}", OPEN)
        return Printed(f"∫{'' if low is None else f'_{self._limit(low)}'}{top} {inside} d{self(x)}", OPEN)

    def _limit(self, end: Any) -> str:
        text = self(end)
        return text if len(text) == 1 or text.isdecimal() else f"({text})"

    def _between(self, primitive: Any, _x: sympy.Symbol, low: Any, high: Any) -> Printed:
        return Printed(f"[{self(primitive)}]_{self._limit(low)}^{self._limit(high)}", POWER)

    def _slope(self, value: Any, x: sympy.Symbol, partial: bool) -> Printed:
        d = "∂" if partial else "d"
        if isinstance(value, sympy.Symbol):
            return Printed(f"{d}{self(value)}/{d}{self(x)}", FRACTION)
        return Printed(f"{d}/{d}{self(x)} {self(value, POWER)}", OPEN)

    def _hat(self, symbol: sympy.Symbol) -> Printed:
        name = self(symbol)
        return Printed(name[0] + "\u0302" + name[1:])
