"""Simulating a model with numpy. A density with no sampler of its own is drawn by inverting its exact cdf."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import Any

import sympy

from symprob.calculus.cases import cases
from symprob.calculus.decisions import NEG, NIL, POS
from symprob.calculus.form import ZERO, as_form
from symprob.calculus.intervals import Cell, partition
from symprob.calculus.open_forms import compiled, has_open_form
from symprob.calculus.pieces import Piece, piecewise, tidied
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import check_deadline, ws
from symprob.calculus.writing import write
from symprob.engine.given import Given
from symprob.engine.lowering import observes_density, supports_of
from symprob.engine.nodes import Node, is_countable, is_whole, relation
from symprob.engine.sampling import without_statistics
from symprob.engine.sources import NamedLaw, RowsLaw, Source, ancestry
from symprob.errors import LimitError, ModelError, UndefinedError, UnsupportedError

Array = Any
FEW_MEMBERS = 300  # to draw so many is quicker than to invert the cdf of their statistic
MAX_VALUES = 10_000_000
CHECKED = 12
ROUNDING = 1e-14  # a value of a discrete quantity that is this share short of a whole number is that number
_SAME_IN_NUMPY = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.atan, sympy.sinh, sympy.cosh, sympy.tanh)


def _number(value: Any) -> float:
    form = as_form(value)
    if form.mask:
        raise ModelError(f"sample needs numbers, but the model has {write(form)} in it. Give its symbols values.")
    return float(write(form))


class Drawer:
    def __init__(self, generator: Any) -> None:
        import numpy

        self.np, self.generator = numpy, generator
        self.values: dict[Node, Array] = {}
        self.size = 0

    def conditional(self, given: Given, nodes: list[Node], size: int) -> list[Array]:
        """Draws of the nodes: by rejection, or from their exact law where the conditions are too unlikely for that."""
        given.check_possible()
        related = given.related(nodes)
        columns = (
            None
            if any(map(observes_density, related))
            else self._by_rejection(
                *without_statistics(nodes, related, small=min(FEW_MEMBERS, MAX_VALUES // max(size, 1))), size
            )
        )
        if columns is None:
            if len(nodes) > 1:
                raise UnsupportedError("cannot draw several variables at once under so unlikely a condition. Draw one.")
            self.size, self.values = size, {}
            columns = [self._by_inversion(given, nodes[0], [])]
        return [self._finished(column, item) for column, item in zip(columns, nodes)]

    def _finished(self, column: Array, item: Node) -> Array:
        if not is_whole(item) or (abs(column) >= 2**63).any():
            return column
        labels = {code.data.integer: label.name for label, code in ws.cache("labels").items()}
        whole = column.astype(self.np.int64)
        return (
            self.np.array([labels.get(v, v) for v in whole.tolist()], dtype=object)
            if labels.keys() & set(self.np.unique(whole).tolist())
            else whole
        )

    def _by_rejection(self, nodes: list[Node], conditions: list[Node], size: int) -> list[Array] | None:
        batches: list[list[Array]] = []
        found, tried = 0, 0
        sources = ancestry([*nodes, *conditions])
        if any(condition.op in ("likelihood", "formula", "mul", "pow") for condition in conditions):
            return None  # it is a weight, and no event
        while found < size or not batches:
            if tried > 100_000 + 1000 * found:
                return None
            self.size, self.values = max(size, 1000) if conditions else size, {}
            with self.np.errstate(all="ignore"):
                for source in sources:
                    self.values[source.node] = self._draw(source)
                kept = reduce(self.np.logical_and, map(self, conditions), self.np.ones(self.size, bool))
                batches.append([self(item)[kept] for item in nodes])
            found, tried = found + int(kept.sum()), tried + self.size
        return [self.np.concatenate(parts)[:size] for parts in zip(*batches)]

    def _draw(self, source: Source) -> Array:
        check_deadline()
        np, law = self.np, source.law
        if isinstance(law, NamedLaw):
            return self._from_family(source)
        if isinstance(law, RowsLaw):
            return self._from_rows(source)
        earlier = [p for p in source.parents if p.node in self.values]
        if getattr(law, "signed", False):  # the other members only number its terms, and have no law to draw from
            if source is not law.members[0]:
                return np.zeros(self.size)
            earlier = [p for p in earlier if p not in law.members]
        members = [p for p in earlier if p in law.members]
        held = frozenset(earlier) - set(members)
        drawn = {member: Source(member.name, member.is_integer).pin() for member in members}
        conditions = [relation(member.node - x, NIL) for member, x in drawn.items()]
        with supports_of(held):
            known = [(write(drawn.get(s) or s.symbol), self(s.node)) for s in earlier]
            return self._by_inversion(Given(conditions, held), source.node, known)

    def _from_family(self, source: Source) -> Array:
        np, law = self.np, source.law
        inputs = zip(map(self, law.inputs), law.family.parameters.values())
        try:
            with np.errstate(invalid="raise"):
                parameters = [values.astype(np.int64) if domain.whole else values for values, domain in inputs]
            return np.asarray(law.family.draw(self.generator, self.size, *parameters), float)
        except (ValueError, FloatingPointError):
            raise LimitError(f"the parameters of {source.name} are too large to draw from. Try clt().") from None

    def _from_rows(self, source: Source) -> Array:
        np, law = self.np, source.law
        exact = {tuple(_number(v) for v in key): key for key in law.rows} if isinstance(law.rows, dict) else {}
        keys, places = np.unique(
            np.column_stack([np.zeros(self.size), *map(self, law.given)]), axis=0, return_inverse=True
        )
        drawn, levels = np.zeros(self.size), self.generator.random(self.size) * _number(law.scale)
        for i, key in enumerate(keys):
            check_deadline()
            near = min(exact, key=lambda other: np.abs(key[1:] - other).sum()) if exact else ()
            chosen, running = places.ravel() == i, 0.0
            for value, weight in law.rows[exact[near] if exact else tuple(map(int, key[1:]))].items():
                drawn[chosen & (levels >= running)] = value
                running = running + (self(weight) if isinstance(weight, Node) else _number(weight))
        return drawn

    def _by_inversion(self, given: Given, item: Node, known: list[tuple[sympy.Symbol, Array]]) -> Array:
        """Bisection on the exact cdf."""
        np, x = self.np, Source("x", is_whole(item)).pin()

        def cumulative() -> list[Cell]:
            with suppress(UndefinedError):  # for values of the earlier draws that never come up
                return partition(given.terms(relation(item - x, NEG | NIL)), [x])
            return [((), ZERO)]

        cells = cases(cumulative)
        formula = piecewise(
            tidied([Piece((*outer, *guards), value) for outer, inner in cells for guards, value in inner]), [x]
        )
        symbols = [write(x), *(symbol for symbol, _ in known)]
        levels, others = self.generator.random(self.size), [values for _, values in known]
        quick, exact = (self._vectorised(formula, symbols, careful) for careful in (False, True))
        # Floats may cancel, as in an alternating sum, so some of the draws are checked in ball arithmetic.
        with suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
            draws = self._bisected(quick, levels, others, x.is_integer)
            order = np.argsort(draws)
            some = np.concatenate([order[:CHECKED], order[-CHECKED:], order[:: max(self.size // CHECKED, 1)]])
            points = [values[some] for values in (draws, *others)]
            if np.allclose(quick(*points), exact(*points), rtol=0, atol=1e-9):
                return draws
        return self._bisected(exact, levels, others, x.is_integer)

    def _bisected(self, cdf: Callable[..., Array], levels: Array, others: list[Array], whole: bool) -> Array:
        np = self.np
        low, high = np.full(self.size, -1.0), np.full(self.size, 1.0)
        while (short := cdf(high, *others) < levels).any() | (long := cdf(low, *others) >= levels).any():
            check_deadline()
            low, high = np.where(long, 2 * low, low), np.where(short, 2 * high, high)
        while ((high - low) > (1 if whole else 1e-12 * np.maximum(abs(low), abs(high)) + 1e-40)).any():
            check_deadline()
            middle = np.floor((low + high) / 2) if whole else (low + high) / 2
            reached = cdf(middle, *others) >= levels
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high

    def _vectorised(self, expr: sympy.Expr, symbols: list[sympy.Symbol], careful: bool = False) -> Callable[..., Array]:
        if expr.free_symbols - set(symbols):
            raise ModelError(
                f"sample needs numbers, but the model has {expr.free_symbols - set(symbols)} in it. Give them values."
            )
        if (
            careful
            or has_open_form(expr)
            or any(len(f.args) > 1 for f in expr.atoms(sympy.log))  # math.log(243, 3) is below 5
            or not all(
                hasattr(math, f.func.__name__) or f.func in (sympy.Piecewise, sympy.Abs, sympy.ceiling)
                for f in expr.atoms(sympy.Function)
            )
        ):
            one = compiled(expr, symbols)
        else:
            one = sympy.lambdify(symbols, expr, [{"factorial": lambda x: math.gamma(x + 1)}, "math"], dummify=True)

        def value(*point: float) -> float:
            check_deadline()
            return float(one(*point))

        return self.np.vectorize(value, otypes=[float])

    def __call__(self, item: Node) -> Array:
        if item not in self.values:
            self.values[item] = self.np.broadcast_to(
                self._evaluate(item, [self(arg) for arg in item.args]), self.size
            ).astype(float)
        return self.values[item]

    def _evaluate(self, item: Node, args: list[Array]) -> Array:
        np = self.np
        match item.op:
            case "const":
                return _number(item.data)
            case "affine":
                unit = common_denominator(c.rational for c in item.data)  # one rounding, so 5/3 + 1/3 is 2
                shift, scale = (_number(c * unit if unit < 2**53 else c) for c in item.data)
                return (shift + scale * args[0]) / (unit if unit < 2**53 else 1)
            case "floor" if is_countable(item.args[0]):
                return np.floor(args[0] + ROUNDING * np.maximum(abs(args[0]), 1) * (args[0] % 1 > 0.999))
            case "add":
                return sum(_number(c) * arg for c, arg in zip(item.data, args))
            case "rel":
                gap = np.round(args[0], 11) if all(source.is_integer for source in item.variables) else args[0]
                return np.select(
                    [gap < 0, gap == 0, gap > 0], [bool(item.data & bit) for bit in (NEG, NIL, POS)], False
                )
            case "order":
                return np.sort(args, axis=0)[item.data - 1]
            case "select":
                return np.select([condition != 0 for condition in args[::2]], args[1::2], np.nan)
            case "fn" if item.data in _SAME_IN_NUMPY and len(args) == 1:
                return getattr(np, item.data.__name__)(*args)
            case "fn" | "formula":
                symbols = (
                    [sympy.Dummy(real=True) for _ in args] if item.op == "fn" else [write(x) for x in item.data.symbols]
                )
                expr = (
                    item.data(*symbols)
                    if item.op == "fn"
                    else piecewise([Piece(*cell) for cell in partition(item.data.terms, [])])
                )
                return self._vectorised(expr, symbols)(*args)
        operations = {"mul": np.multiply, "and": np.minimum, "or": np.maximum, "pow": np.power}
        return reduce(operations[item.op], args) if item.op in operations else getattr(np, item.op)(args[0])
