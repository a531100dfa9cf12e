"""What is read off a law once it is known: its derivative, family, quantiles, modes and maximum likelihood."""

from typing import Any

import sympy

from symprob.calculus.decisions import POS, surely
from symprob.calculus.form import Form, as_form
from symprob.calculus.form import total as form_total
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.intervals import Profile
from symprob.calculus.pieces import Piece, minimal, tidied
from symprob.calculus.transform import derivative, substitute
from symprob.render.shown import call, family_member, law_at, over, related, slope
from symprob.render.steps import Chain, equal, with_decimal
from symprob.render.working.blocks import Block
from symprob.render.working.integrals import MAX_CASES
from symprob.render.working.introductions import introduce
from symprob.render.working.moments import given_for
from symprob.render.working.narrator import Narrator
from symprob.render.working.tables import chances


def _law(n: Narrator, name: str, block: Block, value: Any) -> Any:
    return law_at(name, [n.names.letter(block["node"])], [value], given_for(n, block["node"]))


def differentiate(n: Narrator, block: Block) -> None:
    x, letter = n.form(block["x"]), n.names.letter(block["node"])
    cdf, pdf = (_law(n, name, block, x) for name in ("cdf", "pdf"))
    rising = [Piece(guards, value) for guards, value in block["cumulative"] if value.has(block["x"])]
    rising = tidied(rising) if rising else []
    for measure in (part for part in block.descendants() if part.rule == "measure"):
        with n.at(measure.end):
            introduce(n, [(law["source"], law["factor"]) for law in measure.parts("law")])
    span = (
        ["The values of ", letter, " fill the range ", n.conjunction(rising[0].guards), ". "]
        if len(rising) == 1 and rising[0].guards
        else []
    )
    chances = [n.mean_of(child["weight"], given_for(n, block["node"])) for child in block.parts("conditional")[:1]]
    n.say(
        *span,
        "Use the CDF method: find ",
        related(cdf, "=", chances[0]) if chances else cdf,
        ", and then differentiate.",
    )
    n.tell(block.children, cdf)
    chains = [
        equal(pdf, slope(n.form(value), x), n.form(derivative(value, block["x"]), guards), where=n.where(guards))
        for guards, value in rising[:MAX_CASES]
    ]
    n.say("Differentiate:", *chains)


def _only_formula(shape: Profile, x: Any) -> Form | None:
    formulas = {value for value in shape.between if value.has(x)}
    return formulas.pop() if len(formulas) == 1 else None


def recognition(n: Narrator, block: Block) -> None:
    if block["found"] is None:
        return
    (family, parameters), x = block["found"], n.form(block["x"])
    member = family_member(family, dict(zip(family.parameters, map(n.form, parameters))))
    label = _law(n, "pmf" if family.discrete else "pdf", block, x)
    if (formula := _only_formula(block["shape"], block["x"])) is None:
        n.say("On its support, ", label, " has the shape of the law ", member, ".")
        return
    kernel = n.form(formula).as_independent(x, as_Add=False)[1]
    n.say(
        "Leave out the factors that do not involve ",
        x,
        ". On the support,",
        Chain((label, kernel), ("∝",)),
        "This is the kernel of ",
        member,
        ".",
    )


def quantile(n: Narrator, block: Block) -> None:
    level, value = n.form(block["level"]), block["value"]
    if (table := block.get("table")) is not None:
        rows = [(as_form(key[0]), p) for key, p in chances(table)]
        place = [x for x, _ in rows].index(value)
        if all(x.rational is not None for x, _ in rows):
            levels = [
                (rows[i][0], form_total(p for _, p in rows[: i + 1])) for i in range(max(place - 1, 0), place + 1)
            ]
            chains = [equal(_law(n, "cdf", block, n.form(x)), n.form(p)) for x, p in levels]
            n.say("Add up the probabilities until they reach ", level, ":", *chains)
        return
    x, shape = block["x"], block["shape"]
    cdf = _law(n, "cdf", block, n.form(x))
    formula = _only_formula(shape, x) or shape.between[sum(surely(value - point, POS) for point in shape.points)]
    if x.is_integer and formula.mask == x.bit and not value.mask and sum(map(bool, shape.between)) == 1:
        levels = [
            (place, n.form(substitute(formula, x, place)))
            for place in (value - 1, value)
            if all(surely(place - p, POS) for p in shape.points)
        ]
        chains = [with_decimal(equal(_law(n, "cdf", block, n.form(place)), height), height) for place, height in levels]
        n.say("Take the least ", n.form(x), " at which ", related(cdf, ">=", level), ":" if chains else ".", *chains)
    elif not x.is_integer and formula.has(x) and is_zero(substitute(formula, x, value) - block["level"]):
        n.say(
            "Set ",
            cdf,
            " equal to ",
            level,
            ", and solve ",
            related(n.form(formula), "=", level),
            " for ",
            n.form(x),
            ".",
        )
    else:
        n.say("Take the least ", n.form(x), " at which ", related(cdf, ">=", level), ".")


def mode(n: Narrator, block: Block) -> None:
    x, formula = block["x"], _only_formula(block["shape"], block["x"])
    symbol = n.form(x)
    if formula is None or sum(map(bool, block["shape"].between)) > 1:
        n.say("Compare the greatest values that the law takes on each piece of its support.")
    elif x.is_integer:
        ratio = over(*(_law(n, "pmf", block, symbol + shift) for shift in (1, 0)))
        value = n.form(simplified(substitute(formula, x, x + 1) / formula))
        n.say(
            "Inside the support the probabilities rise for as long as ",
            related(ratio, "=", value),
            " is above 1, and fall once it is below 1.",
        )
    else:
        rate = related(slope(_law(n, "pdf", block, symbol), symbol), "=", n.form(derivative(formula, x)))
        n.say(
            "Inside the support, ",
            rate,
            ". Its sign shows where the density rises and falls; compare the turning points and the ends.",
        )


def likelihood_function(n: Narrator, block: Block) -> None:
    symbols, terms = block["symbols"], block["terms"]
    label = law_at("L", (), [n.form(x) for x in symbols])
    n.say(
        "The observations are independent, so the likelihood is the product of the law at each of them:",
        n.equation([label], terms),
    )
    if block["has_outweighed"]:
        n.say("Elsewhere fewer of the data have positive probability, and a probability outweighs any density.")
    estimates = n.answer if isinstance(n.answer, tuple) else ()
    if len(terms) > 1:
        n.say("Compare the greatest values of the likelihood on its pieces.")
        return
    if not (free := [x for x in symbols if terms[0].body.has(x)]):  # the conditions fix the others
        n.say("These conditions leave only one choice.")
        return
    scores = [simplified(derivative(terms[0].body, x) / terms[0].body) for x in free]
    chains = [
        equal(
            slope(call(sympy.log, label), n.form(x), len(symbols) > 1),
            n.form(score),
            where=n.where(minimal(terms[0].guards) or ()),
        )
        for x, score in zip(free, scores)
    ]
    for x, value in zip(symbols, estimates):
        scores = [substitute(score, x, value) for score in scores]
    if all(map(is_zero, scores)):
        n.say(
            "Differentiate the log-likelihood:",
            *chains,
            "The maximum is where " + ("these vanish." if free[1:] else "this vanishes."),
        )
    else:
        n.say(
            "Differentiate the log-likelihood:",
            *chains,
            "By its sign, the maximum is at the edge of the values that the data allow.",
        )
