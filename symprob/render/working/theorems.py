"""Shortcuts that replace part of a model by a known law. Each names its theorem."""

from collections import Counter
from typing import Any

import sympy

from symprob.engine.nodes import linear_parts, subnodes, variables_of
from symprob.engine.sources import StatisticLaw
from symprob.render.shown import (
    Shown,
    call,
    conjoined,
    law_at,
    listing,
    minus,
    operator,
    over,
    raised,
    related,
    times,
    total,
)
from symprob.render.steps import equal, in_words
from symprob.render.working.blocks import Block
from symprob.render.working.introductions import define, law_of, named_law
from symprob.render.working.narrator import Narrator

_CLOSURES = {
    "Normal": "A linear combination of independent normal variables is normal: the means add, and so do the variances",
    "LogNormal": "A product of independent lognormal variables is lognormal, since their logarithms are normal and add",
    "Gamma": "Independent gamma variables with one scale add up to a gamma variable, and their shapes add",
    "Poisson": "Independent Poisson variables add up to a Poisson variable, and their rates add",
    "Binomial": "Successes in independent trials with one chance of success add up to a binomial count",
    "NegativeBinomial": "Independent counts of failures with one chance of success add up to a negative binomial count",
    "Cauchy": "A linear combination of independent Cauchy variables is Cauchy: the locations add, and so do the scales",
}


def closure(n: Narrator, block: Block) -> None:
    source, made, definition = block["source"], block["node"], block["definition"]
    if made is not source.node:  # the variable is the definition less a shift, and perhaps negated
        direction = linear_parts(made)[1][source.node]
        letter = n.names.letter((definition - (made - source.node * direction)) * direction)
        n.names.variables[source.node] = letter
    if not n.first_time("closure", definition):
        return
    family = source.law.family.name
    summands = [definition, *(child["summand"] for child in block.children)]
    reason = _CLOSURES.get(family, f"The {family} family is closed under independent sums")
    kinds = {getattr(s.law, "kind", None) for s in definition.variables if isinstance(s.law, StatisticLaw)}
    if "squares" in kinds:
        reason = (
            "By Cochran's theorem, the squared deviations of a normal sample over its variance add up to a "
            "chi-squared variable, which is a gamma variable"
        )
    elif family == "Gamma" and any(part.op == "pow" for part in subnodes(summands)):
        reason = f"The square of a centred normal variable is a gamma variable with shape 1/2. {reason}"
    elif family == "Gamma" and any(
        s.law.family.name != "Gamma" for item in summands for s in item.variables if hasattr(s.law, "family")
    ):
        reason = f"Exponential and chi-squared variables are gamma variables. {reason}"
    given = [" given ", *in_words(map(n.names.variable, source.parents))] if source.parents else []
    n.say(
        *define(n, [source.node]),
        reason,
        ". So ",
        related(n.names.variable(source), "~", named_law(n, source.law)),
        *given,
        ".",
    )


def polar_coordinates(n: Narrator, block: Block) -> None:
    if n.first_time("polar coordinates", *block["values"]):
        laws = [related(n.names.variable(source), "~", named_law(n, source.law)) for source in block["sources"]]
        n.say(
            *define(n, [source.node for source in block["sources"]]),
            "These are polar coordinates. For two standard normal variables the radius, the slope of the angle "
            "and the side are independent, with ",
            *in_words(laws),
            ":",
            *(equal(n.names.expression(item), n.names.expression(value)) for item, value in block["values"].items()),
        )


def uniform_sum(n: Narrator, block: Block) -> None:
    source, size = block["source"], n.names.expression(block["sample"].size, True)
    if not n.first_time("law", source.law):
        return
    x, j = n.names.value(source), sympy.Symbol(n.names.fresh("j", "krm"), integer=True)
    body = times([raised(sympy.S.NegativeOne, j), call(sympy.binomial, size, j), raised(x - j, size - 1)])
    formula = over(total(True, body, j, sympy.S.Zero, sympy.floor(x)), call(sympy.factorial, size - 1))
    density = law_at("pdf", [n.names.variable(source)], [x], [n.is_at(s) for s in variables_of([block["sample"].size])])
    n.say(
        *define(n, [source.node]),
        "A sum of ",
        size,
        " independent uniform variables on (0, 1) has the Irwin-Hall density, ",
        "by inclusion and exclusion over the terms that would pass 1:",
        equal(density, formula, where=conjoined([x > 0, x < size])),
    )


def normal_sample(n: Narrator, block: Block) -> None:
    if sum(key[0] == "closure" for key in n.told) > 1:
        n.say("In a normal sample, the sample mean and the sample variance are independent.")


def gaussian(n: Narrator, block: Block) -> None:
    n.observed, means, cov = block["observed"], block["means"], block["cov"]
    if not n.first_time("gaussian", *means, None, *n.observed):
        return
    given, items = [n.names.event(condition) for condition in n.observed], list(means)[:3]
    chains = []
    for item in items:
        subject = n.names.expression(item)
        chains += [
            equal(operator("E", subject, given=given), n.form(means[item])),
            equal(operator("Var", subject, given=given), n.form(cov[item][item])),
        ]
    for i, first in enumerate(items):
        chains += [
            equal(operator("Cov", *map(n.names.expression, (other, first)), given=given), n.form(cov[first][other]))
            for other in items[:i]
        ]
    if not given:
        n.say(
            "The variables are jointly normal, so every linear combination of them is normal. Means and "
            "covariances follow by linearity:",
            *chains,
        )
        return
    u, v = sympy.symbols("U V") if not {"U", "V"} & n.names.used else sympy.symbols("U_0 V_0")
    ratio = over(operator("Cov", u, v), operator("Var", v))
    n.say(
        "The variables are jointly normal, so their conditional laws are normal too. Observing ",
        v,
        " moves the mean of ",
        u,
        " by ",
        times([ratio, minus(v, operator("E", v))]),
        " and lowers its variance by ",
        over(raised(operator("Cov", u, v), 2), operator("Var", v)),
        ". Doing this for each observation in turn gives" if given[1:] else ". This gives",
        *chains,
    )


def order_statistics(n: Narrator, block: Block) -> None:
    sources, sample = block["sources"], block["sample"]
    if not n.first_time("law", sources[0].law):
        return
    size, (rank, *more) = (
        n.names.expression(sample.size, True),
        [n.names.expression(rank, True) for rank in block["ranks"]],
    )
    x, member = n.names.value(sources[0]), n.names.letter(sample.typical)
    given = [n.is_at(source) for source in sorted(sample.shared, key=lambda source: source.serial)]
    cdf, density = (law_at(name, [member], [x], given) for name in ("cdf", "pdf"))
    formula: Any = None
    if more:
        reason = (
            "For the joint law of order statistics, count the ways to place the members at the given values and "
            "in the gaps between them:"
        )
    elif sources[0].is_integer:
        reason = (
            "An order statistic is at most a given value when enough members are, which is a binomial "
            "probability. Take differences:"
        )
    else:
        powers = [
            raised(base, power)
            for base, power in ((cdf, rank - 1), (minus(sympy.S.One, cdf), size - rank))
            if power != 0
        ]
        ways = [call(sympy.binomial, size - 1, rank - 1)] if len(powers) == 2 else []
        formula = times([size, *ways, *powers, density])
        others = (
            "the others are on either side"
            if ways
            else "all the others are below it"
            if rank == size
            else "all the others are above it"
        )
        reason = f"By the formula for an order statistic, in which one member is at the value and {others},"
    terms = [term for term in block["terms"] if not term.deltas]
    n.say(*define(n, [source.node for source in sources]), reason, n.equation([law_of(n, sources[0]), formula], terms))


def likelihood(n: Narrator, block: Block) -> None:
    item, data = block["node"], block["data"]
    if not n.first_time("likelihood", item) or not item.variables:
        return
    typical, counts = block["typical"], Counter(data)
    parents = sorted(item.variables, key=lambda source: source.serial)
    name = "pmf" if n.solved.given.is_discrete(typical) else "pdf"
    factors = [
        raised(
            law_at(name, [n.names.letter(typical)], [n.names.expression(datum)], [n.is_at(s) for s in parents]), count
        )
        for datum, count in list(counts.items())[:40]
    ]
    shown = factors if len(counts) <= 5 else [*factors[:2], Shown("elided", (None,))]
    label = law_at("L", (), [n.names.value(source) for source in parents])
    n.say(
        f"Given the parameters the {len(data)} observations are independent, so the likelihood is a product:",
        equal(label, times(shown)),
    )


def observations(n: Narrator, block: Block) -> None:
    item, count = block["node"], sum(counts.total() for _, counts in block["groups"])
    if item.variables and n.first_time("likelihood", tuple(sorted(source.serial for source in item.variables))):
        label = law_at("L", (), [n.names.value(s) for s in sorted(item.variables, key=lambda s: s.serial)])
        n.say(
            f"Given their parameters, {count} of the observations are independent. Their likelihood ",
            label,
            " is the product of the law of each at its observed value.",
        )


def unrelated(n: Narrator, block: Block) -> None:
    events = [n.names.event(condition) for condition in block["conditions"] if condition.variables]
    if events and n.first_time("unrelated"):
        n.say("Drop the condition ", listing(events), " wherever it is independent of what is asked.")
