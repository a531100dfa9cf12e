"""Models whose variables each take finitely many values, as tables.

The nodes are evaluated in order over the joint table of just those values that are still needed, so a
sum is a chain of convolutions and a chain is a forward pass; the product space is never listed.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from flint import fmpq

from symprob.calculus.decisions import NEG, NIL, POS
from symprob.calculus.elementary import NotReal
from symprob.calculus.form import MAX_EXPANDED_POWER, ONE, Form, Singular, as_form
from symprob.calculus.workspace import check_deadline, check_size
from symprob.engine.evaluation import Evaluator, constant_value
from symprob.engine.nodes import Node, symbols_of
from symprob.engine.schedule import in_pairs, schedule
from symprob.engine.sources import NamedLaw, Row, RowsLaw, Source, Value, Weight, plain
from symprob.errors import ModelError

MAX_STATES = 2_000_000
MANY_COMBINATIONS = 1000  # with more, a sum is quicker as a product of polynomials
MAX_ROW = 100_000
WORK_BETWEEN_CHECKS = 2000  # products of numbers
_RATIONAL = frozenset((int, fmpq))
_NO_VALUE = object()  # of a part such as 1/K at K = 0, which a condition or a branch may yet rule out


State = tuple[Value, ...]


class Table(NamedTuple):
    """Weights by tuples of values. Over the scale they are probabilities."""

    weights: dict[State, Weight]
    scale: Any = 1


class _Known(Evaluator):
    def __init__(self, values: dict[Node, Value]) -> None:
        self.values = values

    def __call__(self, item: Node) -> Form:
        if item not in self.values:
            return super().__call__(item)
        if self.values[item] is _NO_VALUE:
            raise Singular("a part has no value")
        return as_form(self.values[item])


def support_size(source: Source) -> int:
    """About how many values the source takes, or 0 if they cannot be listed."""
    law = source.law
    if isinstance(law, RowsLaw):
        return len(law.values)
    if not (isinstance(law, NamedLaw) and law.family.discrete and law.family.tails == "bounded"):
        return 0
    sizes = [p for p, domain in zip(law.inputs, law.family.parameters.values()) if domain.whole]
    if symbols_of(sizes):
        return 0
    if any(size.op != "const" for size in sizes):
        return 12
    lows, highs = law.family.ends(*(p.data if p.op == "const" else ONE for p in law.inputs))
    return min(high.integer for high in highs) - max(low.integer for low in lows) + 1


def row_of(source: Source, values: Sequence[Value]) -> Row:
    """The source's weights when the inputs of its law have these values."""
    law = source.law
    if isinstance(law, RowsLaw):
        row = law.rows[tuple(values[: len(law.given)])]
        if not law.random_weights:
            return row
        known = dict(zip(law.inputs, values))
        return {value: weight for value, w in row.items() if (weight := known[w] if isinstance(w, Node) else w)}
    parameters = [as_form(value) for value in values]
    if (point := law.family.point(*parameters)) is not None:
        return {point.integer: 1}
    lows, highs = law.family.ends(*parameters)
    low, high = max(end.integer for end in lows), min(end.integer for end in highs)
    check_size(high - low, MAX_ROW, "values of one variable in a table")
    row = {}
    for k in range(low, high + 1):
        check_deadline()
        row[k] = plain(law.family.density(as_form(k), *parameters))
    return row


def _operation(item: Node) -> Callable[[State], Value]:
    """The node's value from those of its arguments, with a quick way for plain numbers."""

    def general(values: State) -> Value:
        try:
            return plain(Evaluator.__call__(_Known(dict(zip(item.args, values))), item))
        except (Singular, NotReal):
            return _NO_VALUE

    quick: Callable[..., Value]
    data = [plain(c) for c in item.data] if item.op in ("affine", "add") else []
    if any(isinstance(c, Form) for c in data):
        return general
    match item.op:
        case "affine":
            quick = lambda a: data[0] + data[1] * a  # noqa: E731
        case "add":
            quick = lambda a, b: data[0] * a + data[1] * b  # noqa: E731
        case "mul" | "and":
            quick = lambda a, b: a * b  # noqa: E731
        case "or":
            quick = lambda a, b: a or b  # noqa: E731
        case "order" if len(item.args) == 2:
            quick = min if item.data == 1 else max
        case "pow" if item.args[1].op == "const" and 0 < (item.args[1].data.integer or 0) <= MAX_EXPANDED_POWER:
            quick = pow
        case "rel":
            quick = lambda a: int(bool(item.data & (POS if a > 0 else NEG if a < 0 else NIL)))  # noqa: E731
        case _:
            return general
    return lambda values: quick(*values) if _RATIONAL.issuperset(map(type, values)) else general(values)


def _picker(*places: int) -> Callable[[State], State]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def tabulate(targets: Sequence[Node], factors: Iterable[Node], start: tuple[list[Node], Table] | None = None) -> Table:
    """The joint table of the targets, weighted by the factors. It may start from a known table of some nodes."""
    live, (states, scale) = start or ([], Table({(): 1}))
    wanted = [in_pairs(target) for target in targets]
    counts: Counter[Node] = Counter()
    tests: dict[Node, list[Node]] = {}  # a comparison of one variable is made as the variable is drawn
    for factor in factors:
        if (variable := _compared(factor)) is not None and variable not in live:
            tests.setdefault(variable, []).append(factor)
        else:
            counts[in_pairs(factor)] += 1
    program = schedule({*wanted, *counts, *tests}, set(live))
    last_use = {arg: i for i, args in enumerate(program.values()) for arg in args}
    last_use.update(dict.fromkeys(wanted, len(program)))
    constants: dict[Node, Value] = {}
    like_steps: dict[object, _Step] = {}
    for i, (item, args) in enumerate(program.items()):
        check_deadline()
        if not item.variables and item not in counts and item not in wanted:
            constants[item] = _constant(item)
            continue
        stays, own_tests = last_use.get(item, -1) > i, tests.get(item, ())
        taken = tuple([live.index(arg) for arg in args if arg not in constants])
        kept = tuple([j for j, other in enumerate(live) if last_use.get(other, -1) > i])
        shape = _Shape(tuple(map(constants.get, args)), counts.get(item, 0), stays, taken, kept)
        likeness = _likeness(item, own_tests), shape
        step = like_steps.get(likeness) or _Step(item, own_tests, shape)
        if item.op == "var":
            like_steps[likeness] = step
            scale *= getattr(item.data.law, "scale", 1)
        states, live = step.applied(states), [live[j] for j in kept] + [item] * stays
    pick = _picker(*[live.index(item) for item in wanted])
    weights: dict[State, Weight] = {}
    for state, weight in states.items():
        if _NO_VALUE in (key := pick(state)):
            raise ModelError("the expression is not real and finite for some values that can happen.")
        weights[key] = weights[key] + weight if key in weights else weight
    return Table({key: weight for key, weight in weights.items() if weight}, scale)


def _constant(item: Node) -> Value:
    try:
        return plain(constant_value(item))
    except (Singular, NotReal):
        return _NO_VALUE


def _compared(factor: Node) -> Node | None:
    """The variable, if the factor compares it with a constant."""
    if factor.op != "rel":
        return None
    core = gap.args[0] if (gap := factor.args[0]).op == "affine" else gap
    return core if core.op == "var" else None


def _passes(test: Node, value: Value) -> bool:
    gap = test.args[0]
    return bool(_operation(test)((_operation(gap)((value,)) if gap.op == "affine" else value,)))


def _likeness(item: Node, tests: Sequence[Node]) -> object:
    """Equal for variables that are drawn and tested alike, as the links of a chain are."""
    if item.op != "var":
        return item
    law = item.data.law
    gaps = [(test.data, test.args[0].data if test.args[0].op == "affine" else None) for test in tests]
    return id(law.rows) if isinstance(law, RowsLaw) else law.family, *gaps


class _Shape(NamedTuple):
    constants: State  # the node's inputs, with None for each that varies
    weighs: int  # how many times the node is a factor
    stays: bool  # whether its value is needed later
    taken: tuple[int, ...]  # the places in a state of the inputs that vary
    kept: tuple[int, ...]  # and of the values that are needed later


class _Step:
    """Takes one node into a table."""

    def __init__(self, item: Node, tests: Sequence[Node], shape: _Shape) -> None:
        self.item, self.tests, self.shape = item, tests, shape
        self.operation = _operation(item) if item.variables and item.op != "var" else None
        self.take, self.keep = _picker(*shape.taken), _picker(*shape.kept)
        self.rows: dict[State, list[tuple[State, Weight]]] = {}

    def applied(self, states: dict[State, Weight]) -> dict[State, Weight]:
        take, keep, rows, work = self.take, self.keep, self.rows, 0
        following: dict[State, Weight] = {}
        for state, weight in states.items():
            rest = keep(state)
            if (row := rows.get(varying := take(state))) is None:
                row = rows[varying] = self._row(varying)
            for value, w in row:
                key, w = rest + value, weight if w is None else weight * w
                following[key] = following[key] + w if key in following else w
            if (work := work + len(row) + 1) > WORK_BETWEEN_CHECKS or type(weight) is Form:
                work = 0
                check_deadline()
                check_size(len(following), MAX_STATES, "rows in one table")
        return following

    def _row(self, varying: State) -> list[tuple[State, Weight]]:
        """What the node adds to a state with these inputs, and what it multiplies the weight by (None for 1)."""
        check_deadline()
        item, given, (constants, n, stays, *_) = self.item, varying, self.shape
        if len(varying) < len(constants):
            rest = iter(varying)
            given = tuple([next(rest) if constant is None else constant for constant in constants])
        if item.op == "var":
            if any(value is _NO_VALUE for value in given):
                raise ModelError(f"a parameter of {item.data} is not real and finite for some values that can happen.")
            found = [pair for pair in row_of(item.data, given).items() if all(_passes(t, pair[0]) for t in self.tests)]
        else:
            found = [(self.operation(given) if self.operation else _constant(item), None)]
        if n:
            found = [(v, w if v == 1 else v**n * (1 if w is None else w)) for v, w in found if v is not _NO_VALUE and v]
        return [((value,) if stays else (), w) for value, w in found]
