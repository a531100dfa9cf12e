"""Entropies, divergences, and tests of independence."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy

from symprob.calculus.elementary import log
from symprob.calculus.form import ZERO, Form
from symprob.calculus.form import total as form_total
from symprob.calculus.limits import is_infinite
from symprob.engine.evaluation import constant_value
from symprob.engine.nodes import EVENT_OPERATIONS, Node
from symprob.render.shown import Shown, call, negated, operator, over, related, times
from symprob.render.steps import equal, in_words
from symprob.render.working.blocks import Block
from symprob.render.working.moments import given_for
from symprob.render.working.narrator import Narrator
from symprob.render.working.tables import abridged, chances


def unit(n: Narrator) -> Form:
    """The logarithm of the base, which the query lists first."""
    return constant_value(n.solved.nodes[0])


def _logarithm(n: Narrator, value: Any) -> Shown:
    nats = n.solved.query.subjects[0]
    return call(sympy.log, value, *([] if nats == 1 else [sympy.exp(nats)]))


def entropy_of(n: Narrator, nodes: Sequence[Node]) -> Shown:
    return operator("entropy", *map(n.names.expression, nodes), given=given_for(n, *nodes))


def in_base(n: Narrator, nats: Form) -> Any:
    return n.form(nats if is_infinite(nats) else nats / unit(n))


def entropy(n: Narrator, block: Block) -> None:
    nodes, value = block["nodes"], block["value"]
    n.found["entropy", frozenset(nodes)] = value
    if block["table"] is None:
        divided = over(n.form(value), n.form(unit(n))) if unit(n) != 1 else None
        n.say("That is the entropy in nats, so", equal(entropy_of(n, nodes), divided, in_base(n, value)))
        return
    counts: dict[Form, int] = {}
    for _, p in chances(block["table"]):
        counts[p] = counts.get(p, 0) + 1
    rows = list(counts.items())

    def term(i: int) -> Any:
        p, count = rows[i]
        return times([*([sympy.Integer(count)] if count > 1 else []), n.form(p), _logarithm(n, n.form(p))])

    terms = abridged(n, [p * log(p) * count / unit(n) for p, count in rows], term)
    n.say("By the definition of entropy,", equal(entropy_of(n, nodes), negated(terms), in_base(n, value)))


def information(n: Narrator, block: Block) -> None:
    if n.solved.query.name in ("entropy", "mutual_information"):
        p = sympy.Symbol("p" if block["symbols"][0].is_integer else "f")
        total = "sum" if block["symbols"][0].is_integer else "integral"
        n.say("The entropy of a law ", p, f" is the {total} of ", negated(times([p, call(sympy.log, p)])), ".")


def divergence(n: Narrator, block: Block) -> None:
    relative, (p, q) = block["relative"], sympy.symbols("p q")
    logarithm = partial(call, sympy.log) if block.get("tables") is None else partial(_logarithm, n)
    formula = times([p, logarithm(over(p, q))]) if relative else negated(times([p, logarithm(q)]))
    opening = ["With ", p, " for the first law and ", q, " for the second, "]
    if block.get("tables") is None:
        verb = "sum " if block["symbols"][0].is_integer else "integrate "
        atoms = ", and add the same for the masses of any atoms" if block["has_atoms"] else ""
        n.say(*opening, verb, formula, atoms, ". This gives the answer in nats." if unit(n) != 1 else ".")
        return
    theirs = dict(chances(block["tables"][1]))
    pairs = [(ours, theirs.get(key, ZERO)) for key, ours in chances(block["tables"][0])]
    if not all(other for _, other in pairs):
        n.say(
            "The first law gives positive probability to a value that the second never takes, so the sum is infinite."
        )
        return
    values = [a * ((log(a) if relative else ZERO) - log(b)) / unit(n) for a, b in pairs]

    def term(i: int) -> Any:
        a, b = map(n.form, pairs[i])
        return (
            times([a, _logarithm(n, Shown("divided", (a, b)))]) if relative else negated(times([a, _logarithm(n, b)]))
        )

    n.say(
        *opening,
        "add ",
        formula,
        " over the values:",
        equal(n.goal, abridged(n, values, term), n.form(form_total(values))),
    )


def _named(n: Narrator, nodes: Sequence[Node]) -> list[Any]:
    return in_words(n.names.event(item) if item.op in EVENT_OPERATIONS else n.names.expression(item) for item in nodes)


def no_shared_source(n: Narrator, block: Block) -> None:
    held = (
        ", once what is given is held fixed" if len(n.solved.nodes) > len(block["first"]) + len(block["second"]) else ""
    )
    n.say(
        "No variable affects both ",
        *_named(n, block["first"]),
        " and ",
        *_named(n, block["second"]),
        f"{held}, and functions of independent variables are independent.",
    )


def independence_table(n: Narrator, block: Block) -> None:
    nodes, a = [*block["first"], *block["second"], *block["held"]], len(block["first"])
    b, rows = a + len(block["second"]), chances(block["table"])

    def chance(key: tuple[Any, ...], *spans: slice) -> Form:
        return form_total(p for other, p in rows if all(other[span] == key[span] for span in spans))

    def events(key: tuple[Any, ...], span: slice) -> list[Any]:
        pairs = zip(nodes[span], key[span])
        return [
            n.names.event(item)
            if item.op in EVENT_OPERATIONS and value
            else sympy.Eq(n.names.expression(item), n.names.outcome(n.form(value)), evaluate=False)
            for item, value in pairs
        ]

    left, right, held = slice(0, a), slice(a, b), slice(b, None)
    for key, p in rows[::-1][:200]:
        scale = chance(key, held)
        both, apart = p / scale, [chance(key, span, held) / scale for span in (left, right)]
        if n.answer or both != apart[0] * apart[1]:
            given = [*events(key, held), *given_for(n, *nodes)]
            product = times(operator("P", *events(key, span), given=given) for span in (left, right))
            n.say(
                "Compare each joint probability with the product of its marginals. "
                + ("They agree everywhere; for example," if n.answer else "They differ here:"),
                equal(operator("P", *events(key, slice(0, b)), given=given), n.form(both)),
                equal(product, times(map(n.form, apart)), n.form(apart[0] * apart[1])),
            )
            return
    n.say("The marginals give positive probability to a pair of values that the joint table does not.")


def factorisation(n: Narrator, block: Block) -> None:
    kind = "distribution function" if block.get("cumulative") else "law"
    n.say(
        f"The joint {kind} is "
        + ("the product of the marginal ones everywhere." if n.answer else "not the product of the marginal ones.")
    )


def correlated(n: Narrator, value: Form) -> None:
    n.say("Independent variables have covariance 0, but here it is ", related(n.form(value), "!=", sympy.S.Zero), ".")
