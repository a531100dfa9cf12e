"""Turns a syntax tree into a sympy expression. Nothing is ever evaluated as Python."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import sympy
from sympy import Expr, S
from sympy.logic.boolalg import Boolean

from symprob.notation import limits, products
from symprob.notation.cases import Piece, has_pieces, is_equation, pieces, table_pieces
from symprob.notation.choices import Choices
from symprob.notation.conditions import ConditionReader
from symprob.notation.errors import NotationError, UnknownNameError
from symprob.notation.functions import BIG_OPERATORS, CONSTANTS, FUNCTIONS, INVERSES, Integral, Sum, function_name
from symprob.notation.names import key, suggestion
from symprob.notation.syntax import Node, as_keyword, is_condition, items, joined, leaf, unwrapped

_LONGEST_WRITTEN_OUT_SUM = 60
_ENCLOSURES = {"⌊⌋": "floor", "⌈⌉": "ceiling", "⟦⟧": "abs"}


def indicator(condition: Boolean) -> Expr:
    return piecewise([(S.One, condition), (S.Zero, S.true)])


def piecewise(branches: list[tuple[Expr, Boolean]]) -> Expr:
    """A `Piecewise` as written, without sympy's slow tidying."""
    branches = [branch for branch in branches if branch[1] is not S.false] or [(S.NaN, S.true)]
    return branches[0][0] if branches[0][1] is S.true else sympy.Piecewise(*branches, evaluate=False)


class Reader(ConditionReader):
    """`values` holds the names in scope by their `key`; `arguments` are the variables of the function being read."""

    def __init__(self, values: Mapping[str, Any], choices: Choices, arguments: tuple[Expr, ...] = ()) -> None:
        super().__init__(choices)
        self.values = values
        self.arguments = arguments
        self.bound: dict[str, Expr] = {}
        self._steps = 0

    def expression(self, node: Node) -> Expr:
        self._steps += 1
        if self._steps > limits.MAX_PARTS:
            raise limits.too_many_parts()
        read = getattr(self, f"_read_{node.kind.lower()}", self._not_a_value)
        try:
            return read(node)
        except NotationError as error:
            error.offset = node.error("").offset if error.offset is None else error.offset
            raise
        except (TypeError, ValueError, ZeroDivisionError, OverflowError) as error:
            # This is how sympy refuses an argument, such as the maximum of complex numbers.
            raise node.error(f"{node.spelling} has no value: {' '.join(str(error).split())[:80]}.") from None

    def branches(self, parts: list[Piece]) -> list[tuple[Expr, Boolean]]:
        return [(self.expression(piece.value), self.range_of(piece)) for piece in parts]

    def range_of(self, piece: Piece) -> Boolean:
        return sympy.And(*(self.condition(node, self.arguments) for node in piece.conditions))

    def pieces_in(self, bracket: Node) -> list[Piece]:
        variables = [leaf("NAME", argument.name, bracket) for argument in self.arguments]
        return table_pieces(bracket, variables) or pieces(bracket.children[0])

    @contextmanager
    def binding(self, name: str, value: Expr) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | {key(name): value}
        try:
            yield
        finally:
            self.bound = outer

    def number(self, node: Node, is_percentage: bool = False) -> Expr:
        decimal = Decimal(node.text) if len(node.text.lower().partition("e")[2]) < 9 else None
        if decimal is None or abs(decimal.adjusted()) > limits.MAX_DIGITS:
            raise limits.too_many_digits()
        return sympy.Rational(*decimal.as_integer_ratio())

    def name(self, node: Node, word: str) -> Expr:
        for scope in (self.bound, self.values, CONSTANTS):
            if key(word) in scope:
                return scope[key(word)]
        return self.new_name(node, word)

    def new_name(self, node: Node, word: str) -> Expr:
        raise node.error(f"{word} is not known here.{suggestion(word, self.values)}", UnknownNameError)

    def other_call(self, node: Node, word: str, callables: tuple[str, ...] = ()) -> Expr:
        names = [name for name in (*callables, *FUNCTIONS) if len(name) > 1]
        fix = suggestion(word, names) or f" For a product, write {word} * (...)."
        raise node.error(f"{word} is not a known function.{fix}", UnknownNameError)

    def _not_a_value(self, node: Node) -> Expr:
        if is_equation(node) or not is_condition(node):
            raise node.error(f"a number or a formula belongs here, and {node.spelling} is not one.")
        raise node.error(f"{node.spelling} is a condition, but a number or a formula belongs here.")

    def _read_number(self, node: Node) -> Expr:
        mantissa, _, exponent = node.text.partition("e")
        if exponent[:1] in ("-", "+") and "." not in mantissa and self.choices.pick(node, [False], [True]):
            first, second = (self.number(leaf("NUMBER", text, node)) for text in (mantissa, exponent))
            return first * sympy.E + second
        return self.number(leaf("NUMBER", node.text.replace(" ", ""), node))

    def _read_name(self, node: Node) -> Expr:
        return self.name(node, node.text)

    def _read_sum(self, node: Node) -> Expr:
        signs = ["+", *(sign.text for sign in node.children[1::2])]
        terms = [self.expression(term) for term in node.operands]
        if sum(limits.digits(term) for term in terms if not term.is_Integer) > 10 * limits.MAX_DIGITS:
            raise limits.too_many_digits()
        return limits.bounded(sympy.Add(*(-term if sign == "-" else term for sign, term in zip(signs, terms))))

    def _read_signed(self, node: Node) -> Expr:
        value = self.expression(node.children[1])
        return -value if node.children[0].text == "-" else value

    def _read_term(self, node: Node) -> Expr:
        return self.expression(products.resolve(node, self.choices, is_choose="C" not in self.values))

    def _read_product(self, node: Node) -> Expr:
        factors: list[Expr] = []
        size = 0.0
        for operator, operand in zip(["*", *(sign.text for sign in node.children[1::2])], node.operands):
            value = self._factor(operand, factors)
            if (size := size + limits.digits(value)) > 3 * limits.MAX_DIGITS:
                raise limits.too_many_digits()
            if operator == "mod":
                factors = [self.apply(node, "mod", [sympy.Mul(*factors), value])]
            else:
                factors.append(self._reciprocal(operand, value) if operator == "/" else value)
        return limits.bounded(sympy.Mul(*factors))

    def _factor(self, node: Node, before: list[Expr]) -> Expr:
        # The (x) of the indicator 1_[0,1](x) is not a factor.
        is_indicator = before and isinstance(before[-1], sympy.Piecewise) and before[-1].args[0].expr == 1
        value = self.expression(node)
        return S.One if is_indicator and node.text == "()" and node.is_glued and value in self.arguments else value

    def _reciprocal(self, node: Node, value: Expr) -> Expr:
        if value is S.Zero:
            raise node.error("this divides by zero.")
        return sympy.Pow(value, S.NegativeOne)

    def _read_fraction(self, node: Node) -> Expr:
        command, top, bottom = node.children
        return self._read_stack(joined("stack", top, command, bottom))

    def _read_stack(self, node: Node) -> Expr:
        top, command, bottom = node.children
        if command.text == "..":
            return self._not_a_value(node)
        if command.text in ("\\binom", "\\choose"):
            return self.apply(node, "binomial", [self.expression(top), self.expression(bottom)])
        return limits.bounded(self.expression(top) * self._reciprocal(bottom, self.expression(bottom)))

    def _read_power(self, node: Node) -> Expr:
        base, _, exponent = node.children
        if base.kind == "subscript" and base.children[0].text == "C" and "C" not in self.values:
            n, k = self.expression(base.children[2]), self.expression(exponent)
            # Countries differ on which number goes on top.
            orders = [[n, k], [k, n]] if not (n.is_Number and k.is_Number) else [sorted([n, k], reverse=True)]
            return self.apply(node, "binomial", self.choices.pick(node, orders[:1], orders[1:]))
        value = limits.power(self.expression(base), self.expression(exponent))
        return self._finite(node, value)

    def _finite(self, node: Node, value: Expr) -> Expr:
        if value is S.ComplexInfinity or value is S.NaN or isinstance(value, sympy.AccumBounds):
            raise node.error(f"{node.spelling} has no value.")
        return value

    def _read_postfix(self, node: Node) -> Expr:
        operand, sign = node.children
        if sign.text == "%":
            return (self.number(operand, True) if operand.kind == "NUMBER" else self.expression(operand)) / 100
        if sign.text == "'":
            raise sign.error("a prime has no meaning here. Write the formula out.")
        return self.apply(node, "factorial" if sign.text == "!" else "factorial2", [self.expression(operand)])

    def _read_subscript(self, node: Node) -> Expr:
        base, _, index = node.children
        if base.text in ("1", "I", "χ", "chi") and index.kind == "group":
            return indicator(self.condition(index, self.arguments))
        if base.text == "H" and "H" not in self.values:
            return self.apply(node, "harmonic", [self.expression(index)])
        if base.kind != "NAME":
            raise node.error(f"the subscript in {node.spelling} has no meaning.")
        return self.name(node, node.spelling.replace(" ", ""))

    def _read_group(self, node: Node) -> Expr:
        if has_pieces(node):
            return piecewise(self.branches(self.pieces_in(node)))
        if is_condition(node):
            return indicator(self.condition(node))
        members = items(node)
        if len(members) != 1 or node.text in ("(]", "[)") or len(node.children[0].children) > 1:
            raise node.error(f"one number or formula belongs in {node.spelling}. Decimals take a point, as in 0.5.")
        value = self.expression(members[0])
        return self.apply(node, _ENCLOSURES[node.text], [value]) if node.text in _ENCLOSURES else value

    def _read_application(self, node: Node) -> Expr:
        return self._function(node, [node.children[1]])

    def _read_call(self, node: Node) -> Expr:
        head, bracket = node.children
        name = function_name(head.text)
        if name in ("I", "indicator", "ind") and (is_condition(bracket) or name != "I"):
            return indicator(self.condition(bracket))
        if name == "I" and len(head.children) == 1 and len(items(bracket)) == 1 and head.children[0].text != "^":
            if (interval := unwrapped(head.children[0].children[-1])).kind == "group":
                return indicator(self._in(self.expression(bracket), interval))
        if is_condition(node):
            return indicator(self.condition(node))
        special = {"piecewise": self._piecewise, "hyper": self._hypergeometric}
        if name in special:
            return special[name](bracket)
        if name in ("sum", "product", "integral", "integrate"):
            return self._bound_call(node, BIG_OPERATORS.get(name, Integral))
        is_enclosure = bracket.text in _ENCLOSURES or bracket.text == "{}" and len(bracket.children[0].children) == 1
        inner = unwrapped(bracket) if bracket.text not in _ENCLOSURES else bracket
        if name not in FUNCTIONS:
            return self.other_call(node, head.text)
        is_list = inner.text == "()" and inner.children[0].kind == "sequence" and not is_condition(inner)
        return self._function(node, items(inner) if is_list else [bracket] if is_enclosure else items(bracket))

    def _function(self, node: Node, operands: list[Node]) -> Expr:
        head = node.children[0]
        name = function_name(head.text) or ""
        arguments = [self.expression(operand) for operand in operands]
        exponent = S.One
        for script in head.children:
            mark, *sign, index = script.children
            inner = unwrapped(index)
            values = [self.expression(part) for part in (items(inner) if inner.text == "()" else [index])]
            values = [-value for value in values] if sign and sign[0].text == "-" else values
            if mark.kind == "UNDERSCORE":
                arguments = arguments + values if FUNCTIONS[name].subscript_last else values + arguments
            elif len(values) != 1:
                raise index.error("one number belongs in this power.")
            elif FUNCTIONS[name] is FUNCTIONS["psi"] and "(" in index.spelling:
                arguments = values + arguments
            elif values == [-1] and name in INVERSES:
                name = INVERSES[name]
            else:
                exponent = values[0]
        value = self.apply(node, name, arguments)
        return value if exponent is S.One else self._finite(node, limits.power(value, exponent))

    def apply(self, node: Node, name: str, arguments: list[Expr]) -> Expr:
        function = FUNCTIONS[name]
        if not function.fewest <= len(arguments) <= function.most:
            count = function.fewest if len(arguments) < function.fewest else function.most
            bound = "" if function.fewest == function.most else "at least " if count == function.fewest else "at most "
            raise node.error(f"{name} takes {bound}{count} argument{'s' * (count > 1)}, and here has {len(arguments)}.")
        if function.largest:
            limits.require_at_most(function.largest, name, *arguments)
        return self._finite(node, limits.bounded(function.build(*arguments)))

    def _piecewise(self, bracket: Node) -> Expr:
        pairs = [items(pair) if pair.text == "()" else [] for pair in items(bracket)]
        if not pairs or any(len(pair) != 2 for pair in pairs):
            raise bracket.error("Piecewise takes pairs, as in Piecewise((x, x > 0), (0, True)).")
        return piecewise([(self.expression(value), self.condition(condition)) for value, condition in pairs])

    def _hypergeometric(self, bracket: Node) -> Expr:
        parts = items(bracket)
        if len(parts) != 3 or any(part.kind != "group" for part in parts[:2]):
            raise bracket.error("hyper takes two lists and an argument, as in hyper((1, 2), (3,), x).")
        upper, lower = ([self.expression(item) for item in items(part)] for part in parts[:2])
        return sympy.hyper(upper, lower, self.expression(parts[2]))

    def _read_series(self, node: Node) -> Expr:
        sign, body = node.children
        operator = BIG_OPERATORS[products.big_operator(sign) or ""]
        start = as_keyword(unwrapped(sign.children[0].children[-1])) if sign.children[0].children else None
        if sign.kind != "power" or start is None:
            raise sign.error("a sum needs both limits, as in sum_{k=0}^{n}.")
        return self._over(operator, start[0], start[1], sign.children[2], lambda: self.expression(body))

    def _read_integral(self, node: Node) -> Expr:
        _, *scripts, body, differential = node.children
        ends = {
            mark.kind: joined("signed", *rest) if rest[1:] else rest[0] for mark, *rest in (s.children for s in scripts)
        }
        if len(ends) != 2:
            raise node.error("an integral needs a lower and an upper limit.")
        return self._over(Integral, differential.text, ends["UNDERSCORE"], ends["CARET"], lambda: self.expression(body))

    def _bound_call(self, node: Node, operator: type) -> Expr:
        """`Sum(f, (k, 0, n))`, `sum(f, k, 0, n)` and `sum(f, k = 0..n)`."""
        content = node.children[1].children[0]
        body, *rest = [child for child in content.children if child.kind != "MARK"] or [content]
        if len(rest) == 1 and rest[0].kind == "relation" and rest[0].children[2].kind == "stack":
            rest = [rest[0].children[0], *rest[0].children[2].operands]
        ranges = [items(part) for part in rest] if all(part.text == "()" for part in rest) else [rest]
        if not ranges or any(len(part) != 3 or part[0].word is None for part in ranges):
            raise node.error(f"{node.children[0].text} takes a formula and its range, as in sum(k^2, k = 1..n).")

        def nested(remaining: list[list[Node]]) -> Expr:
            if not remaining:
                return self.expression(body)
            variable, low, high = remaining[-1]
            return self._over(operator, variable.spelling, low, high, lambda: nested(remaining[:-1]))

        return nested(ranges)

    def _over(self, operator: type, name: str, lower: Node, upper: Node, body: Callable[[], Expr]) -> Expr:
        low, high = self.expression(lower), self.expression(upper)
        is_integral = operator is Integral
        if not is_integral and low.is_Integer and high.is_Integer and high - low < _LONGEST_WRITTEN_OUT_SUM:
            terms = []
            for index in range(low, high + 1):
                with self.binding(name, S(index)):
                    terms.append(body())
            if sum(map(limits.digits, terms)) > 10 * limits.MAX_DIGITS:
                raise limits.too_many_digits()
            return limits.bounded((sympy.Add if operator is Sum else sympy.Mul)(*terms))
        variable = sympy.Dummy(name, real=True) if is_integral else sympy.Dummy(name, integer=True)
        with self.binding(name, variable):
            return operator(body(), (variable, low, high))
