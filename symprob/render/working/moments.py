"""Means, variances and covariances, and the theorems that shorten them."""

from collections.abc import Sequence
from math import comb
from typing import Any

import sympy

from symprob.calculus.form import Form
from symprob.calculus.limits import is_infinite
from symprob.engine.nodes import Node
from symprob.render.shown import Shown, minus, operator, plus, raised, scaled, times
from symprob.render.steps import equal
from symprob.render.working.blocks import Block
from symprob.render.working.introductions import define
from symprob.render.working.narrator import Narrator
from symprob.render.working.tables import abridged

MAX_WORKED = 4  # means that are worked in full for one theorem


def given_for(n: Narrator, *nodes: Node) -> list[Any]:
    return n.given(nodes, n.conditions.related(nodes), n.conditions.frozen)


def mean_of(n: Narrator, item: Node) -> Shown:
    return n.mean_of(item, given_for(n, item))


def spread_of(n: Narrator, *nodes: Node) -> Shown:
    return operator("Cov" if nodes[1:] else "Var", *map(n.names.expression, nodes), given=given_for(n, *nodes))


def tell_some(n: Narrator, blocks: Sequence[Block]) -> None:
    """Of a long run of means, only the first few and the last."""
    means = [
        block for block in blocks if block.rule == "mean" and ("mean", block["node"], block["given"]) not in n.told
    ]
    if len({block["node"] for block in means}) <= MAX_WORKED + 2:
        n.tell(blocks)
        return
    cut = blocks.index(means[2])
    n.tell(blocks[:cut])
    n.say("The other terms are found in the same way.")
    later = [block for block in blocks[cut:] if block.rule != "mean"]
    n.tell(later if len(later) < 4 else later[-1:])


def mean(n: Narrator, block: Block) -> None:
    item, outer = block["node"], n.conditions
    n.found["mean", item] = block["value"]
    if not n.first_time("mean", item, block["given"]):
        return
    n.conditions = block["given"]
    try:
        label = mean_of(n, item)
        if block.parts("conditional", "table mean"):
            n.tell(block.children[:-1])
            n.tell(block.children[-1:], label)
        else:
            tell_some(n, block.children)
    finally:
        n.conditions = outer


def linearity(n: Narrator, block: Block) -> None:
    parts, shift = block["parts"], [n.form(block["shift"])] if block["shift"] else []
    if any(is_infinite(value) for *_, value in parts):
        return
    values = [c * value for _, c, value in parts]
    in_symbols = abridged(n, values, lambda i: scaled(n.form(parts[i][1]), mean_of(n, parts[i][0])))
    in_numbers = abridged(n, values, lambda i: scaled(n.form(parts[i][1]), n.form(parts[i][2])))
    sides = (plus([side, *shift]) for side in (in_symbols, in_numbers))
    n.say(
        *define(n, [block["node"]]),
        "By linearity of expectation,",
        equal(mean_of(n, block["node"]), *sides, n.form(n.found["mean", block["node"]])),
    )


def independence(n: Narrator, block: Block) -> None:
    parts, item = block["parts"], block["node"]
    sides = (
        [times(mean_of(n, part) for part, _ in parts), times(n.form(value) for _, value in parts)]
        if len(parts) <= 6
        else []
    )
    reason = "The mean of a product of independent factors is the product of their means:"
    n.say(reason, equal(mean_of(n, item), *sides, n.form(n.found["mean", item])))


def power_of_a_sum(n: Narrator, block: Block) -> None:
    item, parts, power = block["node"], block["parts"], block["power"]
    expansion = None
    if len(parts) == 2 and power <= 4:
        factors = [[mean_of(n, part**k) for part, k in zip(parts, (power - r, r)) if k] for r in range(power + 1)]
        expansion = plus(scaled(sympy.Integer(comb(power, r)), times(both)) for r, both in enumerate(factors))
    reason = "Expand the power. The terms of the sum are independent, so the mean of each product factorises:"
    n.say(reason, equal(mean_of(n, item), expansion, n.form(n.found["mean", item])))


def factorial_moments(n: Narrator, block: Block) -> None:
    item, source = block["node"], block["source"]
    variable, given = n.names.variable(source), given_for(n, item)
    falling = [times([variable - i for i in range(r)]) for r in range(1, len(block["moments"]))]
    chains = [
        equal(operator("E", product, given=given), n.form(value))
        for product, value in zip(falling[:4], block["moments"][1:])
    ]
    family = source.law.family.name
    if item.op == "var":
        n.say(f"By the formula for the mean of the {family} law,", *chains)
    else:
        n.say(
            f"The factorial moments of the {family} law are",
            *chains,
            "Write the polynomial in terms of these:",
            equal(mean_of(n, item), n.form(n.found["mean", item])),
        )


def sample_moments(n: Narrator, block: Block) -> None:
    item, held = block["node"], sorted(block["held"], key=lambda source: source.serial)
    given = [*map(n.is_at, held), *given_for(n, item)]
    kinds = {getattr(source.law, "kind", None) for source in item.variables}
    if "distinct" in kinds:
        reason = "Count the values that never appear, with an indicator for each, and use linearity of expectation"
    elif item.op == "fn" or item.op == "pow" and not item.args[0].variables:
        reason = (
            "The members are independent and alike, so the generating function of their sum is a power of that of one"
        )
    elif item.op == "var":
        reason = "By linearity of expectation, the mean of a sum of like terms is their number times the mean of one"
    else:
        reason = "Multiply out the sums. Different members are independent, so the mean of each product factorises"
    chain = n.equation([n.mean_of(item, given)], block["terms"])
    after = "By the law of total expectation, it remains to take the mean of this." if held else None
    n.say(*define(n, [item]), reason, ":", chain, after)


def variance(n: Narrator, block: Block) -> None:
    item = block["node"]
    n.found["variance", item] = block["value"]
    formula = minus(mean_of(n, item**2), raised(mean_of(n, item), 2))
    numbers = minus(n.form(block["second"]), raised(n.form(block["first"]), 2))
    n.say(
        "The variance is the mean square less the square of the mean:",
        equal(spread_of(n, item), formula, numbers, n.form(block["value"])),
    )


def variances_add(n: Narrator, block: Block) -> None:
    parts, values = block["parts"], [value for _, value in block["parts"]]
    n.found["variance", block["node"]] = block["value"]
    sides = [abridged(n, values, lambda i: spread_of(n, parts[i][0])), abridged(n, values, lambda i: n.form(values[i]))]
    n.say(
        "The terms are independent, so their variances add:",
        equal(spread_of(n, block["node"]), *sides, n.form(block["value"])),
    )


def variance_of_a_total(n: Narrator, block: Block) -> None:
    n.found["variance", block["node"]] = block["value"]
    factors = [
        *([] if block["scale"] == 1 else [raised(n.form(block["scale"]), 2)]),
        n.names.expression(block["sample"].size),
    ]
    sides = (times([*factors, last]) for last in (spread_of(n, block["summand"]), n.form(block["each"])))
    reason = "The members are independent, so their variances add" + (
        ", and a constant factor comes out squared:" if factors[1:] else ":"
    )
    n.say(reason, equal(spread_of(n, block["node"]), *sides, n.form(block["value"])))


def covariance(n: Narrator, block: Block) -> None:
    a, b = block["nodes"]
    n.found["covariance", a, b] = block["value"]
    formula = minus(mean_of(n, a * b), times([mean_of(n, a), mean_of(n, b)]))
    numbers = minus(n.form(block["mixed"]), times(map(n.form, block["means"])))
    n.say(
        "The covariance is the mean of the product less the product of the means:",
        equal(spread_of(n, a, b), formula, numbers, n.form(block["value"])),
    )


def central_mean(n: Narrator, item: Node, centre: Form, order: int) -> Shown:
    return operator(
        "E",
        raised(minus(n.names.expression(item), n.form(centre)) if centre else n.names.expression(item), order),
        given=given_for(n, item),
    )


def central_moment(n: Narrator, block: Block) -> None:
    item, order, raw = block["node"], block["order"], block["raw"]
    weights = [(-raw[1]) ** (order - r) * comb(order, r) for r in range(order + 1)]
    terms = [
        scaled(n.form(weights[r]), mean_of(n, item**r)) if r else n.form(weights[0])
        for r in range(order, -1, -1)
        if weights[r]
    ]
    n.say(
        "Expand by the binomial theorem:",
        equal(central_mean(n, item, raw[1], order), plus(terms) if order <= 6 else None, n.form(block["value"])),
    )
