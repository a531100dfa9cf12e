"""The structure of a printed formula, shared by LaTeX and plain text. Each of those supplies only its spelling.

sympy's printers are kept for the rare object: they order terms slowly, and not as a textbook does.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy
from flint import fmpz
from sympy import S

from symprob.model.events import is_event
from symprob.model.laws import Select
from symprob.model.numbers import Label
from symprob.model.samples import Observed, Statistic
from symprob.model.variable import Equals, RandomVariable
from symprob.render.arranging import comparisons, explicit_rows, is_negated, ordered_terms, oriented, quotient
from symprob.render.shown import DOTS, Phi, Shown, conditions_in, listing

# How tightly a printed formula holds together. OPEN is one that runs on to the right, such as an integral.
LOGIC, SUM, OPEN, FRACTION, PRODUCT, POWER, ATOM = range(7)
MAX_DIGITS, MAX_LISTED = 40, 12

_OPERATORS = {"entropy": "H", "mutual_information": "I", "cross_entropy": "H", "kl": "D", "Std": "SD"}
_LAW_LETTERS = {"pdf": "f", "pmf": "p", "cdf": "F", "mgf": "M", "cf": "φ", "pgf": "G"}
_FUNCTION_NAMES = {
    "log": "ln", "asin": "arcsin", "acos": "arccos", "atan": "arctan", "Min": "min", "Max": "max", "sign": "sgn",
    "gamma": "Γ", "uppergamma": "Γ", "lowergamma": "γ", "beta": "B", "zeta": "ζ", "Phi": "Φ", "LambertW": "W",
}  # fmt: skip
INDEXED_FUNCTIONS = {"besseli": "I", "besselj": "J", "besselk": "K", "bessely": "Y", "polylog": "Li", "expint": "E"}


class Printed(NamedTuple):
    text: str
    binding: int = ATOM


class Printer:
    """With `brief`, very long numbers and lists are cut short. With `inline`, it is for the middle of a sentence.

    Where all the events of `data` come together, they are written as that one word.
    """

    signs: dict[str, str]
    constants: dict[Any, str]

    def __init__(self, brief: bool = False, inline: bool = False, data: Sequence[Any] = ()) -> None:
        self.brief, self.inline, self.data = brief, inline, set(data)
        self.small = False  # in an exponent or a limit, where fractions are written with a slash

    def __call__(self, item: Any, binding: int = LOGIC) -> str:
        printed = self.printed(item)
        return printed.text if printed.binding >= binding else self.fenced("(", printed.text, ")")

    def script(self, item: Any) -> str:
        outer, self.small = self.small, True
        try:
            return self(item)
        finally:
            self.small = outer

    def printed(self, item: Any) -> Printed:
        if isinstance(item, Shown):
            return getattr(self, f"_{item.kind}")(*item.args)
        if isinstance(item, sympy.MatrixBase):
            return Printed(self.matrix([[self(entry) for entry in row] for row in item.tolist()]))
        if isinstance(item, str | bool | type(None)):
            return self._words(str(item))
        if isinstance(item, tuple | list | sympy.Tuple):
            return Printed(self.fenced("(", self.commas(item), ")"))
        if isinstance(item, dict):
            show = self._among_others if len(item) > 1 else self
            pairs = (f"{self(key)}: {show(value)}" for key, value in item.items())
            return Printed(self.fenced("{", self.signs[","].join(pairs), "}"))
        if isinstance(item, set | frozenset | sympy.Set):
            return self._set(item if isinstance(item, sympy.Set) else sympy.FiniteSet(*item))
        if not isinstance(item, sympy.Basic):
            return self.printed(sympy.sympify(item, strict=True))
        return self._event(item) if is_event(item) else self._expression(item)

    def _expression(self, expr: Any) -> Printed:
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Integer:
            return Printed(self._digits(expr.p), ATOM if expr.p >= 0 else SUM)
        if expr.is_Float:
            return self._decimal(repr(float(expr)))
        if expr.is_Add:
            return self._plus(*ordered_terms(expr))
        if expr.is_Mul or expr.is_Rational or expr.is_Pow and is_negated(expr.exp) and expr.exp.is_Rational:
            return self._product(expr)
        if expr.is_Pow:
            return self._raised(oriented(*expr.args), expr.exp)
        if expr.is_Atom and expr in self.constants:
            return Printed(self.constants[expr], SUM if expr is S.NegativeInfinity else ATOM)
        if isinstance(expr, sympy.Piecewise):
            return self._piecewise(expr)
        if isinstance(expr, sympy.Integral | sympy.Sum) and all(len(limits) == 3 for limits in expr.limits):
            body = expr.function
            for limits in expr.limits:
                body = Shown("total", (isinstance(expr, sympy.Sum), body, *limits))
            return self.printed(body)
        if isinstance(expr, sympy.Function | sympy.Min | sympy.Max) and not isinstance(
            expr, sympy.hyper | sympy.meijerg
        ):
            return self._call(expr.func, expr.args)
        return Printed(self.fallback(expr))

    def _digits(self, n: int) -> str:
        digits = str(fmpz(abs(n)))  # Python's own str refuses a long integer
        return "-" * (n < 0) + (self.shortened(digits) if self.brief and len(digits) > MAX_DIGITS else digits)

    def _symbol(self, symbol: sympy.Symbol) -> Printed:
        if isinstance(symbol, Label):
            return self._words(symbol.name)
        index = symbol.name.rpartition("_")[2]
        if getattr(symbol, "origin", None) is not None and index.isdecimal():
            return Printed(self.subscripted(self(symbol.origin.base, ATOM), index))
        if isinstance(symbol, RandomVariable) and isinstance(symbol.law, Statistic):
            return self.statistic(symbol, symbol.law)
        return Printed(self.name(symbol.name))

    def _plus(self, *terms: Any) -> Printed:
        if self.brief and len(terms) > 4 * MAX_LISTED:
            terms = (*terms[:3], Shown("elided", (None,)), terms[-1])
        parts = [self(term, SUM) for term in terms]
        rest = (f" - {part[1:]}" if part.startswith("-") else f" + {part}" for part in parts[1:])
        return Printed(parts[0] + "".join(rest), SUM)

    def _negated(self, value: Any) -> Printed:
        return Printed("-" + self(value, OPEN), SUM)

    def _factors(self, factors: Sequence[Any], spaced: bool = False) -> Printed:
        if len(factors) < 2:
            return self.printed(factors[0] if factors else S.One)
        inner = self.inner_factor()
        texts = [self(factor, inner) for factor in factors[:-1]]
        last = self.printed(factors[-1])
        texts.append(last.text if last.binding >= inner or last.binding == OPEN else self.fenced("(", last.text, ")"))
        return Printed(self.product(texts, spaced), OPEN if last.binding == OPEN else PRODUCT)

    def _times(self, *factors: Any) -> Printed:
        first = factors[0]
        if isinstance(first, sympy.Expr) and is_negated(first):
            rest = factors[1:] if first is S.NegativeOne else (-first, *factors[1:])
            return self._negated(Shown("times", rest) if rest[1:] else rest[0])
        return self._factors(factors, spaced=True)

    def _product(self, expr: sympy.Expr) -> Printed:
        negative, above, below = quotient(expr)
        # A tall factor reads better beside the fraction than on top of it.
        beside = [factor for factor in above if self.is_tall(factor)] if below else []
        if below:
            found = self.fraction(self._factors([f for f in above if f not in beside]), self._factors(below))
            found = self._factors([Shown("ready", (found,)), *beside])
        else:
            found = self._factors(above)
        if not negative:
            return found
        return Printed("-" + (found.text if found.binding > SUM else self.fenced("(", found.text, ")")), SUM)

    def _ready(self, printed: Printed) -> Printed:
        return printed

    def _over(self, top: Any, bottom: Any) -> Printed:
        return self.fraction(self.printed(top), self.printed(bottom))

    def _divided(self, top: Any, bottom: Any) -> Printed:
        """A quotient of two fractions, which is easier to read with a slash in each."""
        outer, self.small = self.small, True
        parts = self.printed(top), self.printed(bottom)
        self.small = outer
        return self.fraction(*parts)

    def _member(self, base: Any, index: Any) -> Printed:
        return Printed(self.subscripted(self(base, ATOM), self.script(index)))

    def _conditions(self, *events: Any) -> Printed:
        return Printed(self._all_of(events), LOGIC)

    def _raised(self, base: Any, exponent: sympy.Expr) -> Printed:
        if exponent is S.Half:
            return self.root(self.printed(base))
        return Printed(self.power(self(base, ATOM), exponent), POWER)

    def _call(self, function: Any, args: Sequence[Any]) -> Printed:
        name = function.__name__
        if function in (sympy.exp, sympy.sqrt):
            return self.exponential(args[0]) if function is sympy.exp else self._raised(args[0], S.Half)
        if function in (sympy.Abs, sympy.floor, sympy.ceiling):
            opener, closer = {"Abs": ("|", "|"), "floor": ("⌊", "⌋"), "ceiling": ("⌈", "⌉")}[name]
            return Printed(self.fenced(opener, self(args[0]), closer))
        if function is sympy.factorial:
            return Printed(self(args[0], ATOM) + "!", POWER)
        if function is sympy.log and len(args) == 2:
            return Printed(
                self.subscripted(self.function("log"), self.script(args[1])) + self.bracketed(args[:1]), POWER
            )
        if function is Select:
            return Printed(self.subscripted(self.bracketed(args[1:]), self.script(args[0])))
        return self.special(name, args) or Printed(
            self.function(_FUNCTION_NAMES.get(name, name)) + self.bracketed(args), ATOM if function is Phi else POWER
        )

    def _piecewise(self, expr: sympy.Piecewise) -> Printed:
        if [value for value, _ in expr.args] == [1, 0] and expr.args[1].cond is S.true:
            return self._indicator(expr.args[0].cond)
        return self._cases(*explicit_rows(expr.args))

    def _indicator(self, *events: Any) -> Printed:
        return Printed(self.indicator(self._all_of(events)))

    def _cases(self, *rows: Any) -> Printed:
        shown = [
            (self(value), None if where is S.true else self(where))
            for value, where in self._cut(rows, None)
            if value is not None
        ]
        if len(shown) < len(rows):
            shown.insert(-2, (self.signs["..."], self._words(f"{len(rows) - len(shown)} more cases").text))
        return self.cases(shown)

    def _cut(self, items: Sequence[Any], gap: Any) -> Sequence[Any]:
        if not self.brief or len(items) <= MAX_LISTED + 4:
            return items
        return [*items[: MAX_LISTED // 2], gap or (None, None), *items[-2:]]

    def commas(self, items: Iterable[Any]) -> str:
        members = self._cut(list(items), DOTS)
        return self.signs[","].join(map(self._among_others if members[1:] else self, members))

    def _among_others(self, item: Any) -> str:
        """One of several. Its cases, if it has any, would run on into the next."""
        has_cases = isinstance(item, sympy.Piecewise) or isinstance(item, Shown) and item.kind == "cases"
        return self(item, SUM if has_cases else LOGIC)

    def bracketed(self, items: Iterable[Any]) -> str:
        return self.fenced("(", self.commas(items), ")")

    def _listing(self, *items: Any) -> Printed:
        return Printed(self.commas(items), LOGIC)

    def _set(self, items: Any) -> Printed:
        if isinstance(items, sympy.Interval) and items != S.Reals:
            return Printed(
                self.fenced("[("[bool(items.left_open)], self.commas(items.args[:2]), "])"[bool(items.right_open)])
            )
        if isinstance(items, sympy.Union):
            return Printed(f" {self.signs['union']} ".join(map(self, items.args)), SUM)
        if items is S.Naturals or items is S.Naturals0:
            items = sympy.Range(items.inf, S.Infinity)
        if isinstance(items, sympy.Range):
            start, stop, step = items.args
            if start.is_infinite:
                members = [DOTS, stop - 2 * step, stop - step]
            elif items.is_finite_set and not items.free_symbols and items.size < 6:
                members = list(items)
            else:
                members = [start, start + step, DOTS, *([] if stop.is_infinite else [stop - step])]
        elif isinstance(items, sympy.FiniteSet):
            members = sorted(items.args) if all(member.is_comparable for member in items.args) else list(items)
        else:
            return Printed(self.constants.get(items) or self.fallback(items))
        return Printed(self.fenced("{", self.commas(members), "}"))

    def _event(self, event: Any, conjunction: str = "and") -> Printed:
        if isinstance(event, Equals):
            event = event.as_relation()
        if isinstance(event, Observed):
            sample, data = event.args[0].law.sample, event.args[1]
            members = [sample[i] for i in range(len(data))] if len(data) < 4 else [sample[0], DOTS, sample[-1]]
            return self._related(*((members[0], "=", data[0]) if len(data) == 1 else (members, "=", data)))
        if isinstance(event, sympy.ITE | sympy.Xor | sympy.Implies | sympy.Equivalent):
            event = event.to_nnf(simplify=False)
        if isinstance(event, sympy.Not):
            return Printed(self.signs["not"] + self.bracketed(event.args), SUM)
        if isinstance(event, sympy.Or):
            options = self._cut(sorted(event.args, key=sympy.default_sort_key), DOTS)
            return Printed(self.signs["or"].join(self(option, SUM) for option in options), LOGIC)
        if isinstance(event, sympy.And | sympy.Rel):
            return self._conjunction(event.args if isinstance(event, sympy.And) else [event], conjunction)
        return self._words(str(event).lower()) if event in (S.true, S.false) else Printed(self.fallback(event))

    def _conjunction(self, events: Sequence[Any], sign: str) -> Printed:
        parts = comparisons([event.as_relation() if isinstance(event, Equals) else event for event in events])
        texts = [
            self._related(*part).text if type(part) is list else self(part, SUM if len(parts) > 1 else LOGIC)
            for part in self._cut(parts, DOTS)
        ]
        return Printed(self.signs[sign].join(texts), LOGIC if len(texts) > 1 else SUM)

    def _related(self, *chain: Any) -> Printed:
        texts = [
            self.signs[part] if i % 2 else self(part, SUM if isinstance(part, sympy.Expr) else LOGIC)
            for i, part in enumerate(chain)
        ]
        is_own_value = chain[1] == "==" and texts[0] == texts[2]  # as a textbook writes f(x | θ)
        return Printed(texts[0] if is_own_value else " ".join(texts), SUM)

    def _all_of(self, events: Sequence[Any]) -> str:
        parts = conditions_in(events)
        if self.data and self.data.issubset(parts):
            parts = [*(part for part in parts if part not in self.data), "data"]
        return self._conjunction(parts, ",").text

    def _in_full(self, *events: Any) -> Printed:
        return self._conjunction(events, ",")

    def _conditional(self, inside: str, given: Sequence[Any]) -> str:
        return f"{inside} {self.signs['given']} {self._all_of(given)}" if given else inside

    def _operator(self, name: str, subjects: Sequence[Any], given: Sequence[Any]) -> Printed:
        separator = self.signs[{"mutual_information": ";", "kl": "||"}.get(name, ",")]
        inside = self._all_of(subjects) if name == "P" else separator.join(map(self, subjects))
        opener, closer = "[]" if name == "E" else "()"
        return Printed(
            self.function(_OPERATORS.get(name, name)) + self.fenced(opener, self._conditional(inside, given), closer)
        )

    def _law_at(self, name: str, variables: Sequence[Any], values: Sequence[Any], given: Sequence[Any]) -> Printed:
        letter = self.name(_LAW_LETTERS.get(name, name))
        head = (
            self.subscripted(letter, ",".join(map(self.script, variables)))
            if variables and list(map(self, variables)) != list(map(self, values))
            else letter
        )
        return Printed(head + self.fenced("(", self._conditional(self.commas(values), given), ")"))

    def _family(self, name: str, parameters: Sequence[Any]) -> Printed:
        return Printed(self.upright(name) + self.fenced("(", self(listing(parameters)), ")"))

    def _elided(self, _value: Any, dots: str = "···") -> Printed:
        return Printed(self.signs[dots])

    def _decimal(self, digits: str) -> Printed:
        mantissa, _, exponent = digits.partition("e")
        if not exponent:
            return Printed(digits, SUM if digits.startswith("-") else ATOM)
        return Printed(f"{mantissa} {self.signs['x']} {self.power('10', sympy.Integer(int(exponent)))}", SUM)

    # What each dialect supplies.

    def name(self, name: str) -> str:
        raise NotImplementedError

    def upright(self, name: str) -> str:
        raise NotImplementedError

    def function(self, name: str) -> str:
        raise NotImplementedError

    def special(self, name: str, args: Sequence[Any]) -> Printed | None:
        """A function that has a notation of its own."""
        raise NotImplementedError

    def statistic(self, variable: RandomVariable, law: Statistic) -> Printed:
        raise NotImplementedError

    def shortened(self, digits: str) -> str:
        raise NotImplementedError

    def fenced(self, opener: str, inside: str, closer: str) -> str:
        raise NotImplementedError

    def inner_factor(self) -> int:
        """How tightly a factor must hold together to need no brackets."""
        raise NotImplementedError

    def product(self, factors: list[str], spaced: bool) -> str:
        raise NotImplementedError

    def fraction(self, top: Printed, bottom: Printed) -> Printed:
        raise NotImplementedError

    def power(self, base: str, exponent: Any) -> str:
        raise NotImplementedError

    def root(self, inside: Printed) -> Printed:
        raise NotImplementedError

    def is_tall(self, factor: sympy.Expr) -> bool:
        return isinstance(factor, sympy.Integral | sympy.Sum | sympy.Piecewise)

    def exponential(self, exponent: Any) -> Printed:
        return Printed(self.power("e", exponent), POWER)

    def subscripted(self, base: str, index: str) -> str:
        raise NotImplementedError

    def indicator(self, event: str) -> str:
        raise NotImplementedError

    def cases(self, rows: list[tuple[str, str | None]]) -> Printed:
        raise NotImplementedError

    def matrix(self, rows: list[list[str]]) -> str:
        raise NotImplementedError

    def fallback(self, item: sympy.Basic) -> str:
        raise NotImplementedError

    def _words(self, text: str) -> Printed:
        raise NotImplementedError
