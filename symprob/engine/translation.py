"""From the user's sympy objects to nodes and sources, validating each as it comes."""

from collections.abc import Iterable

import sympy
from flint import fmpq
from sympy.logic.boolalg import BooleanAtom

from symprob.calculus.decisions import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Split, settled, surely
from symprob.calculus.elementary import NotReal
from symprob.calculus.form import ONE, Singular, Symbol, new_symbol
from symprob.calculus.pieces import RELATIONS
from symprob.calculus.reading import SMOOTH, read_constant
from symprob.calculus.workspace import check_deadline, ws
from symprob.engine.description import describe, short
from symprob.engine.domains import real_where
from symprob.engine.evaluation import constant_value
from symprob.engine.finite import support_size
from symprob.engine.given import Given
from symprob.engine.nodes import (
    FALSE,
    TRUE,
    Node,
    combination,
    conjuncts,
    const,
    every,
    function,
    is_countable,
    is_whole,
    multiplied,
    negation,
    node,
    ranked,
    relation,
    selection,
    some,
    symbols_of,
)
from symprob.engine.validation import Validator
from symprob.errors import ModelError, UnsupportedError
from symprob.model.laws import Select
from symprob.model.numbers import Label, read_sympy_float
from symprob.model.samples import Observed
from symprob.model.variable import Equals, RandomVariable, check_label, variables_in

_MASKS = {relation.rel_op: mask for mask, relation in RELATIONS.items()}
_DECLARED = (
    ("is_positive", POS),
    ("is_negative", NEG),
    ("is_nonnegative", NONNEG),
    ("is_nonpositive", NONPOS),
    ("is_nonzero", NONZERO),
)
_VECTORS = (sympy.Tuple, sympy.MatrixBase)
_FIRST_LABEL = 982_451_653_000  # labels are coded as integers that no table of numbers is likely to hold


class Expressions:
    """Translates expressions and events. A subclass says what a random variable becomes."""

    def __init__(self) -> None:
        self.validator = Validator()
        self.parameters: dict[sympy.Symbol, Node] = {}
        self.bound: dict[sympy.Symbol, Node] = {}  # the symbols of a density that is being read
        self.compared = 0  # the symbols under a step or a comparison, which may be settled before it becomes a node
        self.labels: dict[Label, Node] = ws.cache("labels")
        self._numbers: dict[tuple[int, int], Node] = {}
        self._in_branch = self._in_law = False

    def variable(self, variable: RandomVariable) -> Node:
        raise NotImplementedError

    def observed(self, event: Observed) -> Node:
        raise NotImplementedError

    def parameter(self, symbol: sympy.Symbol) -> Node:
        if symbol not in self.parameters:
            if symbol.is_real is False:
                raise ModelError(f"the symbol {symbol} is declared not to be real, but every parameter must be.")
            x = new_symbol(symbol, bool(symbol.is_integer))
            self.parameters[symbol] = const(x)
            if mask := next((mask for name, mask in _DECLARED if getattr(symbol, name)), None):
                self.validator.assume(x, mask, str)
        found = self.parameters[symbol]
        return const(settled(found.data)) if ws.facts.bindings else found

    def argument(self, symbol: sympy.Symbol) -> Symbol:
        """The symbol itself, even if an assumption gives it a value."""
        self.parameter(symbol)
        return self.parameters[symbol].data

    def outcome(self, expr: sympy.Basic) -> Node:
        """A value that is only compared or counted, so it may be a label."""
        if isinstance(expr, RandomVariable):
            return self.variable(expr)
        if isinstance(expr, Label):
            return self.labels.get(expr) or self.labels.setdefault(expr, const(_FIRST_LABEL + 7 * len(self.labels)))
        if isinstance(expr, Select):
            index, *choices = map(self.outcome, expr.args)
            return selection(
                (TRUE if i == len(choices) - 1 else relation(index - i, NIL), c) for i, c in enumerate(choices)
            )
        return self.value(expr)

    def value(self, expr: sympy.Basic) -> Node:
        if expr.is_Rational:
            return self._numbers.get(key := (expr.p, expr.q)) or self._numbers.setdefault(key, const(fmpq(*key)))
        if isinstance(expr, RandomVariable | Label):
            if isinstance(expr, Label) or expr.law.labels:
                raise ModelError(
                    f'{expr} takes labels, which have no arithmetic or order. Use {expr}.eq("label"), '
                    "or indicator() of that."
                )
            return self.variable(expr)
        if expr.is_Symbol:
            return self.bound.get(expr) or self.parameter(expr)
        if expr.is_Float:
            return self.value(read_sympy_float(expr))
        check_deadline()
        if expr.is_Add:
            return combination((self.value(arg), ONE) for arg in expr.args)
        if expr.is_Mul:
            return multiplied(map(self.value, expr.args))
        if (constant := read_constant(expr)) is not None:
            return const(constant)
        return self._folded(self._compound(expr))

    def _compound(self, expr: sympy.Basic) -> Node:
        if isinstance(expr, Select):
            return self.outcome(expr)
        if isinstance(expr, sympy.Piecewise):
            events = [self.event(expr.args[0].cond), *self._guarded_events(pair.cond for pair in expr.args[1:])]
            return selection(
                (event, self._lazily(value)) for event, (value, _) in zip(events, expr.args) if value is not sympy.nan
            )
        if expr.is_Number or expr is sympy.zoo:
            raise ModelError(f"the expression holds {expr}, which is not a real number.")
        if not (expr.is_Pow or isinstance(expr, sympy.Function | sympy.Min | sympy.Max)) or isinstance(
            expr, sympy.hyper | sympy.meijerg
        ):
            raise UnsupportedError(
                f"cannot work with {short(expr)} inside a query. Evaluate it first, with doit() or subs()."
            )
        args = [self.value(arg) for arg in expr.args]
        u = args[0]
        if not expr.is_Pow and expr.func not in SMOOTH:
            self._note_compared(*args)
        match expr.func:
            case sympy.Pow:
                if self._in_law and u.op == "const" and expr.exp.is_negative and not self._in_branch:
                    self._assume_divisor(u, expr)
                return u ** args[1] if u is not FALSE else node("pow", args)
            case sympy.Abs:
                return node("abs", args)
            case sympy.floor:
                return node("floor", args)
            case sympy.ceiling:
                return -self._folded(node("floor", [-u]))
            case sympy.frac:
                return u - self._folded(node("floor", args))
            case sympy.Mod:
                return u - args[1] * self._folded(node("floor", [u / args[1]]))
            case sympy.Min | sympy.Max:
                return ranked(args, 1 if expr.func is sympy.Min else len(args))
            case sympy.sign:
                return selection([(relation(u, POS), TRUE), (relation(u, NEG), const(-1)), (TRUE, FALSE)])
            case sympy.Heaviside:
                return selection([(relation(u, POS), TRUE), (relation(u, NEG), FALSE), (TRUE, args[1])])
            case sympy.KroneckerDelta:
                return relation(u - args[1], NIL)
            case sympy.atan2:
                return self._angle(*args)
            case sympy.re | sympy.conjugate if not expr.has(sympy.I):
                return u
            case sympy.im | sympy.re | sympy.arg | sympy.conjugate | sympy.DiracDelta:
                raise UnsupportedError(
                    f"cannot work with {short(expr)}. Random variables are real; declare symbols real too."
                )
        return function(expr.func, *args)

    def _assume_divisor(self, divisor: Node, expr: sympy.Basic) -> None:
        """A law has no meaning where it divides by zero, so its symbols are not there."""
        for base, _ in divisor.data.factored()[1]:
            if not surely(base, NONZERO):
                self.validator.assume(base, NONZERO, lambda: f"{short(expr)} divides by zero.")

    def _note_compared(self, *items: Node) -> None:
        if self.parameters:
            self.compared |= symbols_of(items)

    def _angle(self, y: Node, x: Node) -> Node:
        base, half_turn = function(sympy.atan, y / x), self.value(sympy.pi)
        level = selection([(relation(y, NONNEG), half_turn), (TRUE, -half_turn)])
        upright = relation(y, NONZERO) if is_countable(x) and is_countable(y) else TRUE  # the origin has no angle
        return selection([(relation(x, POS), base), (relation(x, NEG), base + level), (upright, level / 2)])

    def _lazily(self, expr: sympy.Basic) -> Node:
        """A branch of a Piecewise, which need be real only where it is taken."""
        outer, self._in_branch = self._in_branch, True
        try:
            return self.outcome(expr) if isinstance(expr, Label) else self.value(expr)
        finally:
            self._in_branch = outer

    def _guarded_events(self, events: Iterable[sympy.Basic]) -> list[Node]:
        """Events that need a value only where those beside them do not settle the matter."""
        outer, self._in_branch = self._in_branch, True
        try:
            return [self.event(event) for event in events]
        finally:
            self._in_branch = outer

    def _folded(self, item: Node) -> Node:
        """A constant, if the node is free of variables and needs no cases. Its symbols must make it real."""
        if item.variables or item.op == "const":
            return item
        for part, mask in real_where(item):
            if part.op == "const" and not surely(part.data, mask):
                if self._in_branch:
                    return item
                self.validator.assume(
                    part.data, mask, lambda: f"{short(describe(item))} is not a real number.", jumps=False
                )
        try:
            return const(constant_value(item))
        except (Split, Singular, NotReal):
            return item

    def _equation(self, left: sympy.Basic, right: sympy.Basic, mask: int) -> Node:
        if isinstance(left, _VECTORS) and isinstance(right, _VECTORS) and len(left) == len(right):
            return (every if mask == NIL else some)([self._equation(a, b, mask) for a, b in zip(left, right)])
        for variable, other in ((left, right), (right, left)):
            if isinstance(variable, RandomVariable):
                check_label(variable, other)
        self._note_compared(gap := self.outcome(left) - self.outcome(right))
        if self.labels and any(isinstance(side, RandomVariable) and side.law.labels for side in (left, right)):
            if any(is_whole(source.node) and not support_size(source) for source in gap.variables):
                raise ModelError(f"{short(left)} and {short(right)} cannot be compared, since one takes labels.")
        return relation(gap, mask)

    def assume(self, assumption: sympy.Basic) -> None:
        """Take a relation among the symbols as known."""

        def problem() -> str:
            return (
                f"the assumption {short(assumption)} cannot hold, given the others and how the symbols were declared."
            )

        if variables_in(assumption):
            raise ModelError(
                f"assuming= is for symbols, but {short(assumption)} is about a random variable. Use given=."
            )
        events = [self.event(part) for part in sympy.And.make_args(assumption)]  # each must hold, so each is real
        self.validator.require_real(events, Given())
        for part in conjuncts(every(events)):
            if part.op == "rel" and part.args[0].op == "const" and len(part.args[0].data.factored()[1]) == 1:
                self.validator.assume(part.args[0].data, part.data, problem)
            else:
                self.validator.forbid(negation(part), Given(), problem)

    def event(self, expr: sympy.Basic) -> Node:
        if isinstance(expr, BooleanAtom):
            return TRUE if expr else FALSE
        if isinstance(expr, Equals | sympy.Eq | sympy.Ne):
            left, right = expr.args
            return self._equation(left, right, _MASKS[expr.operator if isinstance(expr, Equals) else expr.rel_op])
        if expr.is_Relational:
            for side, direction in zip(expr.args, (1, -1)):
                if side.is_Number and side.is_infinite:
                    return relation(const(direction if side.is_extended_positive else -direction), _MASKS[expr.rel_op])
            self._note_compared(gap := self.value(expr.lhs) - self.value(expr.rhs))
            return relation(gap, _MASKS[expr.rel_op])
        if isinstance(expr, Observed):
            return self.observed(expr)
        if isinstance(expr, sympy.And | sympy.Or):
            return (every if isinstance(expr, sympy.And) else some)(self._guarded_events(expr._args))
        if isinstance(expr, sympy.Not):
            return negation(self.event(expr.args[0]))
        if isinstance(expr, sympy.Xor | sympy.Implies | sympy.Equivalent | sympy.ITE):
            return self.event(expr.to_nnf(simplify=False))
        if isinstance(expr, sympy.Contains) and (as_relation := expr.args[1].as_relational(expr.args[0])) != expr:
            return self.event(as_relation)
        raise ModelError(f"{short(expr)} is not an event. Write a relation, such as X > 1 or Eq(X, 1).")
