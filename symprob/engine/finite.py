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
from symprob.calculus.form import ONE, Form, Singular, as_form
from symprob.calculus.workspace import check_deadline, check_size
from symprob.engine.evaluation import Evaluator, constant_value
from symprob.engine.nodes import Node, is_extreme, node, subnodes
from symprob.engine.sources import NamedLaw, Row, RowsLaw, Source, Value, Weight, plain
from symprob.errors import ModelError
from symprob.model.variable import lineage

MAX_STATES = 2_000_000
MANY_COMBINATIONS = 1000  # with more, a sum is quicker as a product of polynomials
MAX_ROW = 100_000
_NO_VALUE = object()  # of a part such as 1/K at K = 0, which a condition or a branch may yet rule out
_ASSOCIATIVE = ("add", "mul", "and", "or")


class Table(NamedTuple):
    """Weights by tuples of values. Over the scale they are probabilities."""

    weights: dict[tuple[Value, ...], Weight]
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
    if any(
        part.op == "const" and part.data.mask or part.op == "affine" and any(c.mask for c in part.data)
        for part in subnodes(sizes)
    ):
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


def _inputs(item: Node) -> tuple[Node, ...]:
    if item.op == "var":
        return item.data.law.inputs
    return item.args


def _binary(item: Node) -> Node:
    """A long sum, product, conjunction or extreme as a chain of pairs."""
    extreme = is_extreme(item)
    if len(item.args) < 3 or not (extreme or item.op in _ASSOCIATIVE):
        return item
    running = item.args[0]
    for i, arg in enumerate(item.args[1:], 1):
        data = (
            (ONE if i > 1 else item.data[0], item.data[i])
            if item.op == "add"
            else min(item.data, 2)
            if extreme
            else None
        )
        running = node(item.op, (running, arg), data)
    return running


def _operation(item: Node) -> Callable[[tuple[Value, ...]], Value]:
    """The node's value from those of its arguments, with a quick way for plain numbers."""

    def general(values: tuple[Value, ...]) -> Value:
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
        case "rel":
            quick = lambda a: int(bool(item.data & (POS if a > 0 else NEG if a < 0 else NIL)))  # noqa: E731
        case _:
            return general
    return lambda values: quick(*values) if all(type(v) is int or type(v) is fmpq for v in values) else general(values)


def _picker(places: list[int]) -> Callable[[tuple[Value, ...]], tuple[Value, ...]]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def tabulate(targets: Sequence[Node], factors: Iterable[Node], start: tuple[list[Node], Table] | None = None) -> Table:
    """The joint table of the targets, weighted by the factors. It may start from a known table of some nodes."""
    live, (states, scale) = start or ([], Table({(): 1}))
    chains: dict[Node, Node] = {}

    def inputs(item: Node) -> list[Node]:
        return [chains.get(arg) or chains.setdefault(arg, _binary(arg)) for arg in _inputs(item)]

    wanted = [_binary(target) for target in targets]
    weighing = [_binary(factor) for factor in factors]
    roots = sorted(
        {*wanted, *weighing}, key=lambda item: (max((s.depth for s in item.variables), default=0), item.serial)
    )
    program = lineage(roots, lambda item: inputs(item) if item.variables else (), set(live))
    last_use = {arg: i for i, item in enumerate(program) if item.variables for arg in inputs(item)}
    last_use.update(dict.fromkeys(wanted, len(program)))
    constants: dict[Node, Value] = {}
    counts = Counter(weighing)
    for i, item in enumerate(program):
        check_deadline()
        if not item.variables and item not in counts and item not in wanted:
            try:
                constants[item] = plain(constant_value(item))
            except (Singular, NotReal):
                constants[item] = _NO_VALUE
            continue
        args = inputs(item) if item.variables else []
        varying = [arg for arg in args if arg not in constants]
        take = _picker([live.index(arg) for arg in varying])
        kept = [j for j, other in enumerate(live) if last_use.get(other, -1) > i]
        keep, stays = _picker(kept), last_use.get(item, -1) > i
        outcomes = _outcomes(item, args, constants, counts.get(item, 0))
        known: dict[tuple[Value, ...], list[tuple[tuple[Value, ...], Weight]]] = {}
        following: dict[tuple[Value, ...], Weight] = {}
        for state, weight in states.items():
            if (row := known.get(given := take(state))) is None:
                row = known[given] = [((value,) if stays else (), w) for value, w in outcomes(given)]
                check_deadline()
            rest = keep(state)
            for value, w in row:
                key, w = rest + value, weight if w is None else weight * w
                following[key] = following[key] + w if key in following else w
            if len(following) > MAX_STATES:
                check_size(len(following), MAX_STATES, "rows in one table")
        states, live = following, [live[j] for j in kept] + [item] * stays
        scale *= getattr(item.data.law, "scale", 1) if item.op == "var" else 1
    pick = _picker([live.index(item) for item in wanted])
    weights: dict[tuple[Value, ...], Weight] = {}
    for state, weight in states.items():
        if _NO_VALUE in (key := pick(state)):
            raise ModelError("the expression is not real and finite for some values that can happen.")
        weights[key] = weights[key] + weight if key in weights else weight
    return Table({key: weight for key, weight in weights.items() if weight}, scale)


def _outcomes(
    item: Node, args: list[Node], constants: dict[Node, Value], weighs: int
) -> Callable[[tuple[Value, ...]], list[tuple[Value, Weight]]]:
    """From the varying inputs of a node, its values and what each multiplies the weight by (None for 1)."""
    operation = _operation(item) if item.variables and item.op != "var" else None

    def outcomes(given: tuple[Value, ...]) -> list[tuple[Value, Weight]]:
        if len(given) < len(args):
            rest = iter(given)
            given = tuple(constants[arg] if arg in constants else next(rest) for arg in args)
        if item.op == "var":
            found = list(row_of(item.data, given).items())
        else:
            found = [(operation(given) if operation else plain(constant_value(item)), None)]
        if not weighs:
            return found
        return [(v, w if v == 1 else v**weighs * (1 if w is None else w)) for v, w in found if v is not _NO_VALUE and v]

    return outcomes
