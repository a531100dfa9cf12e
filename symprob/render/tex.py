"""Formulas spelt in LaTeX."""

import re
from collections.abc import Sequence
from typing import Any

import sympy
from sympy import S

from symprob.model.samples import Statistic
from symprob.model.variable import RandomVariable
from symprob.render.escaping import GREEK_COMMANDS, escape_latex, letter_and_index
from symprob.render.printer import ATOM, FRACTION, INDEXED_FUNCTIONS, OPEN, POWER, PRODUCT, SUM, Printed, Printer

_FENCES = {"{": r"\{", "}": r"\}", "⌊": r"\lfloor ", "⌋": r"\rfloor ", "⌈": r"\lceil ", "⌉": r"\rceil "}
_BUILT_IN = (
    "ln",
    "log",
    "sin",
    "cos",
    "tan",
    "cot",
    "sinh",
    "cosh",
    "tanh",
    "arcsin",
    "arccos",
    "arctan",
    "min",
    "max",
)
_TALL = (r"\frac", r"\int", r"\sum", r"\binom", r"\begin", r"\left")
LONGEST_EXPONENT = 48  # characters of LaTeX; a longer one is written as exp(...)


class Tex(Printer):
    signs = {
        "=": "=", "==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "~": r"\sim", "in": r"\in",
        "≈": r"\approx", "∝": r"\propto", "iff": r"\iff", "given": r"\mid", "union": r"\cup", "x": r"\times",
        "\\": r"\backslash",
        ",": ", ", ";": "; ", "||": r" \,\|\, ", "...": r"\ldots", "···": r"\cdots", "and": r",\ ",
        "or": r" \text{ or } ", "not": r"\text{not }",
    }  # fmt: skip
    constants = {
        S.Pi: r"\pi", S.Exp1: "e", S.ImaginaryUnit: "i", S.EulerGamma: r"\gamma", S.Infinity: r"\infty",
        S.NegativeInfinity: r"-\infty", S.NaN: r"\text{undefined}", S.Reals: r"\mathbb{R}", S.Integers: r"\mathbb{Z}",
    }  # fmt: skip

    def name(self, name: str) -> str:
        if (parts := letter_and_index(name)) is None:
            return self._words(name).text
        letter, index = parts
        letter = GREEK_COMMANDS.get(letter, letter)
        return f"{letter}_{{{index if index.isdecimal() else self.name(index)}}}" if index else letter

    def _words(self, text: str) -> Printed:
        return Printed(rf"\text{{{escape_latex(text)}}}")

    def upright(self, name: str) -> str:
        return rf"\mathrm{{{name}}}"

    def function(self, name: str) -> str:
        if name in _BUILT_IN:
            return f"\\{name}"
        return self.name(name) if len(name) == 1 or not name.isalnum() else rf"\operatorname{{{name}}}"

    def special(self, name: str, args: Sequence[Any]) -> Printed | None:
        first = args[0] if args else None
        if name == "binomial":
            return Printed(rf"\binom{{{self(first)}}}{{{self(args[1])}}}")
        if name == "log" and isinstance(first, sympy.Basic) and first.is_Atom and self.printed(first).binding == ATOM:
            return Printed(rf"\ln {self(first)}", OPEN)
        if name in INDEXED_FUNCTIONS:
            head = self.subscripted(self.function(INDEXED_FUNCTIONS[name]), self.script(first))
            return Printed(head + self.bracketed(args[1:]), POWER)
        if name == "polygamma":
            return Printed(
                r"\psi" + (f"^{{({self.script(first)})}}" if first != 0 else "") + self.bracketed(args[1:]), POWER
            )
        if name == "harmonic":
            return Printed(
                f"H_{{{self.script(first)}}}" + (f"^{{({self.script(args[1])})}}" if args[1:] else ""), POWER
            )
        if name == "betainc" and args[2] == 0:
            return Printed(f"B_{{{self.script(args[3])}}}" + self.bracketed(args[:2]), POWER)
        if name == "Mod":
            return Printed(rf"{self(first, PRODUCT)} \bmod {self(args[1], PRODUCT)}", SUM)
        return None

    def statistic(self, variable: RandomVariable, law: Statistic) -> Printed:
        base, n = self(law.sample.base, ATOM), self.script(law.sample.size)
        member = self.subscripted(base, "i")
        if law.kind == "sum":
            return Printed(rf"\sum_{{i=1}}^{{{n}}} {member}", FRACTION - 1)
        if law.kind == "mean":
            return Printed(rf"\overline{{{base}}}")
        if law.kind == "var":
            return Printed(f"S_{{{base}}}^{{2}}", POWER)
        if law.kind == "order":
            return Printed(self.subscripted(base, f"({self.script(law.argument)})"))
        inside = f"i : {member} = {self(law.argument)}" if law.kind == "count" else rf"{member} : i \le {n}"
        return Printed(r"\#" + self.fenced("{", inside, "}"), POWER)

    def shortened(self, digits: str) -> str:
        return rf"\underbrace{{{digits[:8]}\ldots{digits[-8:]}}}_{{{len(digits)}\text{{ digits}}}}"

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        opener, closer = _FENCES.get(opener, opener), _FENCES.get(closer, closer)
        if any(command in inside for command in _TALL):
            return rf"\left{opener}{inside}\right{closer}"
        return rf"\lvert {inside}\rvert " if opener == "|" else opener + inside + closer

    def inner_factor(self) -> int:
        return PRODUCT if self.small else FRACTION

    def product(self, factors: list[str], spaced: bool) -> str:
        found = factors[0]
        for before, factor in zip(factors, factors[1:]):
            numeric = re.match(r"\d|\\frac|\\underbrace", factor)
            is_law = re.match(r"[fpFPE][_(\[]|[fpFPE]\\left|\\operatorname|\\int|\\sum", factor)
            wordy = r"\text" in (factor[:5], before[:5]) or before.endswith("!")
            found += (r" \cdot " if numeric or spaced and not is_law else r" \, " if spaced or wordy else " ") + factor
        return found

    def fraction(self, top: Printed, bottom: Printed) -> Printed:
        if not self.small:
            return Printed(rf"\frac{{{top.text}}}{{{bottom.text}}}", FRACTION)
        above = top.text if top.binding >= PRODUCT else self.fenced("(", top.text, ")")
        return Printed(
            f"{above}/{bottom.text if bottom.binding >= POWER else self.fenced('(', bottom.text, ')')}", FRACTION
        )

    def power(self, base: str, exponent: Any) -> str:
        return f"{base}^{{{self.script(exponent)}}}"

    def root(self, inside: Printed) -> Printed:
        return Printed(rf"\sqrt{{{inside.text}}}", POWER)

    def is_tall(self, factor: sympy.Expr) -> bool:
        if isinstance(factor, sympy.exp):
            return len(self.script(factor.args[0])) > LONGEST_EXPONENT
        return super().is_tall(factor) or factor.is_Pow and factor.base.is_Rational and factor.base.q != 1

    def exponential(self, exponent: Any) -> Printed:
        if len(script := self.script(exponent)) > LONGEST_EXPONENT:
            return Printed(r"\exp" + self.bracketed([exponent]), POWER)
        return Printed(f"e^{{{script}}}", POWER)

    def subscripted(self, base: str, index: str) -> str:
        return f"{{{base}}}_{{{index}}}" if "_" in base else f"{base}_{{{index}}}"

    def indicator(self, event: str) -> str:
        return r"\mathbf{1}" + self.fenced("{", event, "}")

    def cases(self, rows: list[tuple[str, str | None]]) -> Printed:
        if len(rows) == 1 and rows[0][1]:
            return Printed(rf"{rows[0][0]} \quad\text{{for }} {rows[0][1]}", SUM - 1)
        is_tall = not self.inline and any(command in value for value, _ in rows for command in _TALL)
        style, gap = (r"\displaystyle ", r" \\[2ex] ") if is_tall else ("", r" \\ ")
        lines = (f"{style}{value} & {where or self._words('otherwise').text}" for value, where in rows)
        return Printed(r"\begin{cases} " + gap.join(lines) + r" \end{cases}", OPEN)

    def matrix(self, rows: list[list[str]]) -> str:
        gap = r" \\[0.7ex] " if any(r"\frac" in entry for row in rows for entry in row) else r" \\ "
        return r"\begin{pmatrix} " + gap.join(" & ".join(row) for row in rows) + r" \end{pmatrix}"

    def fallback(self, item: sympy.Basic) -> str:
        return sympy.latex(item, ln_notation=True, symbol_names={s: self(s) for s in item.atoms(sympy.Symbol)})

    def _total(self, discrete: bool, body: Any, x: sympy.Symbol, low: Any, high: Any) -> Printed:
        inside, top = self(body, OPEN), "" if high is None else f"^{{{self.script(high)}}}"
        if discrete:
            start = self.script(x) + ("" if low is None else f"={self.script(low)}")
            return Printed(rf"\sum_{{{start}}}{top} {inside}", OPEN)
        start = "" if low is None else f"_{{{self.script(low)}}}"
        return Printed(rf"\int{start}{top} {inside} \, d{self(x)}", OPEN)

    def _between(self, primitive: Any, _x: sympy.Symbol, low: Any, high: Any) -> Printed:
        inside = self(primitive)
        opener, closer = (
            (r"\left[", r"\right]") if any(command in inside for command in _TALL) else (r"\Bigl[", r"\Bigr]")
        )
        return Printed(f"{opener}{inside}{closer}_{{{self.script(low)}}}^{{{self.script(high)}}}", POWER)

    def _slope(self, value: Any, x: sympy.Symbol, partial: bool) -> Printed:
        d = r"\partial " if partial else "d"
        if isinstance(value, sympy.Symbol):
            return Printed(rf"\frac{{{d}{self(value)}}}{{{d}{self(x)}}}", FRACTION)
        return Printed(rf"\frac{{{d}}}{{{d}{self(x)}}} {self(value, FRACTION)}", OPEN)

    def _hat(self, symbol: sympy.Symbol) -> Printed:
        name = self(symbol)
        return Printed(rf"\widehat{{{name}}}" if name.startswith(r"\text") else rf"\hat{{{name}}}")
