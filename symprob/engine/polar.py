"""Two centred normal variables in polar coordinates, for functions of their radius and their angle."""

from symprob.calculus.decisions import NEG, POS, surely
from symprob.calculus.form import HALF, ZERO
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import record
from symprob.engine.lowering import Lowering
from symprob.engine.nodes import Node, const, linear_parts, relation, rewritten, subnodes
from symprob.engine.sources import Source, ancestry, borrowing, named_node
from symprob.families.continuous import CAUCHY, NORMAL, RAYLEIGH
from symprob.families.discrete import BERNOULLI


def in_polar_coordinates(roots: list[Node], frozen: frozenset[Source]) -> list[Node]:
    """The slope of the angle stands for it, with a side, so that all stays algebraic."""
    pair = ancestry(roots, frozen)
    if len(pair) != 2 or not all(map(_is_normal, pair)) or not (sums := _quadratic_sums(roots)):
        raise NoClosedForm
    first, second = pair
    (start, others), (shift, slopes) = (linear_parts(source.law.inputs[0]) for source in pair)
    if start or others or shift or not slopes.keys() <= {first.node}:
        raise NoClosedForm
    pull, (width, height) = slopes.get(first.node, ZERO), (source.law.inputs[1] for source in pair)
    x, y = first.node / width, (second.node - first.node * pull) / height  # independent and standard
    radius, slope = named_node("R", RAYLEIGH, [1], (x**2 + y**2) ** HALF), named_node("T", CAUCHY, [0, 1], y / x)
    side = named_node("B", BERNOULLI, [HALF], relation(x, POS))
    unit = (2 * side - 1) * radius * (1 + slope**2) ** -HALF
    values = {first.node: unit * width, second.node: unit * width * pull + unit * slope * height}
    divisors = [item.args[0] for item in subnodes(roots) if item.op == "pow" and _is_negative(item.args[1])]
    with borrowing():
        is_radial = any(not Lowering()(item).has(slope.data.symbol) for item in rewritten(sums, values.get))
    if not is_radial and set(sums).isdisjoint(subnodes(divisors)):
        raise NoClosedForm
    record("polar coordinates", values=values, sources=[radius.data, slope.data, side.data])
    return rewritten(roots, values.get)


def _quadratic_sums(roots: list[Node]) -> list[Node]:
    def is_quadratic(item: Node) -> bool:
        is_square = item.op == "pow" and item.args[1] is const(2)
        is_product = is_square or (item.op == "mul" and len(item.args) == 2)
        return is_product and all(part.op == "var" for factor in item.args for part in linear_parts(factor)[1])

    return [item for item in subnodes(roots) if item.op == "add" and all(map(is_quadratic, item.args))]


def _is_negative(exponent: Node) -> bool:
    return exponent.op == "const" and surely(exponent.data, NEG)


def _is_normal(source: Source) -> bool:
    law = source.law
    return getattr(law, "family", None) is NORMAL and law.inputs[1].op == "const" and surely(law.inputs[1].data, POS)
