"""A probability, mean or density as an integral over the model, and conditioning by a ratio of two of them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy

from symprob.calculus.cases import assumed, in_order
from symprob.calculus.decisions import NEG, POS, sign
from symprob.calculus.form import Form, symbols_in
from symprob.calculus.identities import simplified
from symprob.calculus.regions import POINT, Term
from symprob.calculus.structure import by_power_of
from symprob.calculus.transform import derivative, substitute
from symprob.calculus.workspace import setting, ws
from symprob.engine.lowering import Target, common_guards
from symprob.engine.measure import Request
from symprob.engine.nodes import EVENT_OPERATIONS, TRUE, Node, conjuncts, linear_parts, subnodes
from symprob.engine.sources import RowsLaw, Source, ancestry
from symprob.render.arranging import is_negated
from symprob.render.shown import Shown, law_at, operator, over, related, substituted, times, total, words
from symprob.render.steps import Chain, equal
from symprob.render.working.blocks import Block
from symprob.render.working.integrals import Frame, accounts_for, eliminating, parts_of
from symprob.render.working.introductions import (
    define,
    has_row_numbers,
    introduce,
    joined_clauses,
    law_of,
    let,
    named_law,
)
from symprob.render.working.names import equation
from symprob.render.working.narrator import Narrator, orders

MAX_OUTLINED = 4
MAX_ELIMINATIONS = 5


def label_of(n: Narrator, weight: Node, targets: Sequence[Target], given: Sequence[Any]) -> Shown:
    if not targets:
        return n.mean_of(weight, given)
    name = "pdf" if any(target.density for target in targets) else "pmf"
    law = partial(law_at, name, [n.names.letter(t.node) for t in targets], [n.form(t.at) for t in targets])
    # With a weight, it is the part of the law that lies in that event.
    return law(given) if weight is TRUE else times([law([n.names.event(weight), *given]), n.mean_of(weight, given)])


def _is_plain(request: Request) -> bool:
    return all(item.op in EVENT_OPERATIONS for item in request.conditions)


def _roots(n: Narrator, block: Block) -> tuple[dict[Any, Any], list[Any], list[Block]] | None:
    """The values that equations fix, their Jacobians, and the other eliminations; None if a root is not unique."""
    roots: dict[Any, Any] = {}
    jacobians: dict[Any, list[sympy.Expr]] = {}
    remaining = []
    for child in block.parts("point mass", "eliminating"):
        fixing = [child] if child.rule == "point mass" else child.children
        if (
            not fixing
            or any(part.rule not in ("point mass", "equation") for part in fixing)
            or len({part["root"] for part in fixing}) > 1
        ):
            remaining.append(child)
            continue
        with n.at(child.end):
            x, root = n.form(child["x"]), n.names.outcome(n.form(fixing[0]["root"]))
            if child.rule == "point mass":
                jacobians.setdefault(x, []).append(_jacobian(n, child))
            if x in roots:
                if roots[x] != root:
                    return None
                continue
        roots = {symbol: value.xreplace({x: root}) for symbol, value in roots.items()} | {x: root}
    return roots, [size.xreplace(roots) for size in map(_common, jacobians.values()) if size != 1], remaining


def _common(sizes: list[sympy.Expr]) -> sympy.Expr:
    """One formula for a Jacobian whose sign was settled in each region apart."""
    return (
        sizes[0]
        if len(set(sizes)) == 1
        else sympy.Abs(min(sizes, key=is_negated), evaluate=isinstance(sizes[0], sympy.Abs))
    )


def _jacobian(n: Narrator, mass: Block) -> sympy.Expr:
    rate = derivative(mass["term"].deltas[0], mass["x"])
    size = 1 / (simplified(substitute(rate, mass["x"], mass["root"])) if rate.has(mass["x"]) else rate)
    with setting(facts=assumed(ws.facts, in_order(common_guards(mass["result"])), check=False) or ws.facts):
        signs = sign(size)
    return (
        n.form(size)
        if not signs & NEG
        else n.form(-size)
        if not signs & POS
        else sympy.Abs(n.form(size), evaluate=False)
    )


def _moved(item: Any, roots: dict[Any, Any]) -> Any:
    if isinstance(item, Shown):
        return Shown(item.kind, _moved(item.args, roots))
    return (
        tuple(_moved(part, roots) for part in item)
        if isinstance(item, tuple)
        else substituted(item, roots)
        if isinstance(item, sympy.Basic)
        else item
    )


def _outline(n: Narrator, block: Block) -> Any:
    """The integral in symbols, such as the convolution ∫ f_X(x) f_Y(z - x) dx."""
    request, laws = block["request"], [law["source"] for law in block.parts("law")]
    if not laws or len(laws) > MAX_OUTLINED or has_row_numbers(laws) or (found := _roots(n, block)) is None:
        return None
    if any(item.op == "select" and len(item.variables) > 2 for item in subnodes(request.roots)):
        return None
    roots, jacobians, remaining = found
    sources = [member for source in laws for member in getattr(source.law, "members", [source])]
    symbols = [n.names.meaning(child.end.meanings[child["x"].index]) for child in remaining]
    if (
        len(roots) + len(symbols) != len(sources)
        or len(set(symbols)) < len(symbols)
        or not all(x.is_Symbol for x in (*symbols, *roots))
    ):
        return None
    if any(isinstance(source.law, RowsLaw) and len(source.law.values) == 1 for source in laws):
        return None
    equations = [t for t in request.targets if not t.density] + [c for c in request.conditions if equation(c)]
    if len(equations) + sum(t.density for t in request.targets) != len(roots):
        return None
    others = [c for c in request.conditions if not equation(c)]
    events = [item for item in (*conjuncts(request.weight), *others) if item.op in EVENT_OPERATIONS]
    data = [
        law_at("L", (), [n.names.value(s) for s in sorted(c.variables, key=lambda s: s.serial)])
        for c in others
        if c not in events
    ]
    weight = (
        []
        if request.weight.op in EVENT_OPERATIONS or request.weight is TRUE
        else [n.names.expression(request.weight, True)]
    )
    inside = [Shown("indicator", tuple(n.names.event(event, True) for event in events))] if events else []
    body = times([*_moved((*weight, *inside, *(law_of(n, source) for source in laws), *data), roots), *jacobians])
    for child, x in zip(remaining, symbols):
        body = total(child["x"].is_integer, body, x)
    return body


def _change_of_variable(n: Narrator, block: Block, is_outlined: bool) -> None:
    """Each equation with its roots and their Jacobians. A plain shift needs no step if the outline shows it."""
    shown: dict[Any, dict[Any, Any]] = {}
    for mass in block.parts("point mass")[:12]:
        with n.at(mass.end):
            x, root, delta = n.form(mass["x"]), n.form(mass["root"]), mass["term"].deltas[0]
            if mass["result"] and not (_jacobian(n, mass) == 1 and (is_outlined or root.is_Atom)):
                symbols = [n.form(y) for y in symbols_in(delta.mask & mass["term"].variables)]
                fixed, varying = sympy.expand_mul(n.form(delta), deep=False).as_independent(*symbols, as_Add=True)
                sides = (-varying, fixed) if all(map(is_negated, sympy.Add.make_args(varying))) else (varying, -fixed)
                shown.setdefault((*sides, x), {}).setdefault(root, []).append(_jacobian(n, mass))
    parts: list[Any] = []
    solved = {mass["x"].index: mass for mass in block.parts("point mass") if mass["result"]}
    if any(item.op == "order" for item in subnodes(block["request"].roots)) and len(solved) > 1:
        n.say(
            "Split by which variable attains the value: it is held there, the others are integrated over the "
            "range left to them, and the parts are added."
        )
    for (left, right, x), roots in list(shown.items())[:4]:
        solutions = [
            [related(x, "=", root), " with Jacobian ", _common(sizes)] for root, sizes in list(roots.items())[:4]
        ]
        parts += ["Solving ", related(left, "=", right), " gives ", *joined_clauses(solutions), ". "]
    if parts:
        n.say("Change variables. ", *parts)


def _theorem(n: Narrator, block: Block) -> str:
    request, sources = block["request"], [law["source"] for law in block.parts("law")]
    if not request.targets:
        if request.conditions and request.weight is TRUE and any(source.parents for source in sources):
            return "By the law of total probability,"
        return (
            "By definition," if request.weight.op not in EVENT_OPERATIONS else "Add up the probability over the event:"
        )
    item = request.targets[0].node
    if (
        len(request.targets) == 1
        and len(parts := linear_parts(item)[1]) == 2 == len(sources)
        and all(p.op == "var" and not p.data.parents for p in parts)
    ):
        return "By independence, the law is a convolution:"
    if all(target.node.op == "var" for target in request.targets):
        return (
            "The marginal law comes from the joint one:"
            if len(ancestry(request.roots)) > len(request.targets)
            else "The joint law is the product:"
        )
    return "In terms of the given laws,"


def measure(n: Narrator, block: Block, opening: str | None = None, is_all: bool = True) -> None:
    """One run of the elimination. Unless `is_all`, it is only a part of what its request asks for."""
    request, terms, label = block["request"], block["terms"], n.label
    laws = [(law["source"], law["factor"]) for law in block.parts("law")]
    introduce(n, laws)
    lead = [] if label is None or len(orders(term.body for term in terms)) > 1 else [label]
    if lead and not request.conditions and not request.targets and not n.observed and not request.frozen:
        is_restated = any(source.definition for source, _ in laws) or label == n.goal and label.kind == "law_at"
        lead += [n.mean_of(request.weight)] if is_restated else []
    found = _roots(n, block)
    remaining = block.parts("eliminating") if found is None else found[2]
    if (
        len(laws) == 1
        and not remaining
        and not request.conditions
        and all(t.node.op == "var" for t in request.targets)
        and request.targets
    ):
        return
    is_event = request.weight.op in EVENT_OPERATIONS or request.weight is TRUE
    sources = ancestry(request.roots, request.frozen)
    is_interval = len(sources) == 1 and is_event and not request.targets and _is_plain(request) and bool(remaining)
    outline = None if is_interval or not is_all else _outline(n, block)
    _change_of_variable(n, block, outline is not None)
    counters = [source.node for child in remaining if (source := n.source_of(child["x"])) and source.law is None]
    if letters := define(n, counters):
        n.say(*letters)
    letters = define(n, request.roots)
    if not remaining:
        if lead or outline is not None:
            n.say(*letters, opening or _theorem(n, block), n.equation([*lead, outline], terms))
        return
    last = remaining[-1]
    is_whole = (
        bool(lead or outline is not None) and set(last["result"]) == set(terms) and accounts_for(parts_of(last), terms)
    )
    if outline is not None and not (is_whole and len(remaining) == 1 and (opening or len(sources) == 1)):
        n.say(*letters, opening or _theorem(n, block), equal(*lead, outline))
        lead, letters, opening = lead[:1], [], None
    else:
        lead += [] if outline is None else [outline]
    earlier = remaining[:-1] if is_whole else remaining
    for child in earlier[:MAX_ELIMINATIONS]:
        eliminating(n, child)
    if left := earlier[MAX_ELIMINATIONS:]:
        n.say(f"Remove {len(left)} more variable{'s' * (len(left) > 1)} in the same way.")
    if is_whole:
        variable = (
            n.names.variable(sources[0])
            if is_interval and len(block.parts("eliminating")) == 1 and not n.observed and not request.frozen
            else None
        )
        integrand = outline.args[1] if outline is not None and len(remaining) == 1 else None
        lead = lead or ([outline] if len(remaining) == 1 else [])
        eliminating(n, last, Frame(lead, variable, integrand, [*letters, *([f"{opening} "] if opening else [])]))
    elif lead and lead[0] != n.goal:
        n.say("Together these give", n.equation(lead[:1], terms))


def request(n: Narrator, block: Block, opening: str | None = None) -> None:
    asked, label = block["request"], n.label
    if not any(item.variables for item in asked.roots) or not n.first_time("request", asked):
        return
    if label is None and not asked.conditions:
        label = label_of(n, asked.weight, asked.targets, n.given(asked.roots, n.observed, asked.frozen))
    n.tell(child for child in block.children if child.rule != "measure")
    measures = block.parts("measure")
    is_one = len(measures) == 1 and measures[0]["terms"] == block["terms"]
    if len(measures) > 1:
        n.say(*([f"{opening} "] if opening else []), "Take the positive and the negative values apart.")
    for child in measures:
        with n.at(child.end):
            n.label = label if is_one else None
            measure(n, child, opening if is_one else None, is_one)
    if not is_one and label is not None and label != n.goal and len(block["terms"]) <= 8:
        n.say("So", n.equation([label], block["terms"]))


def _evidence_label(n: Narrator, conditions: Sequence[Node], is_density: bool, given: Sequence[Any]) -> Shown:
    if not is_density:
        return operator("P", *map(n.names.event, conditions), given=given)
    pinned = [found for condition in conditions if (found := equation(condition)) is not None]
    if len(pinned) < len(conditions) or len(pinned) > 3:
        return law_at("f", (), [words("data")], given)
    return law_at("pdf", [n.names.letter(item) for item, _ in pinned], [n.form(value) for _, value in pinned], given)


def _is_inference(nodes: Sequence[Node], conditions: Sequence[Node]) -> bool:
    """Whether what is asked about is a parameter of what was seen."""
    seen: set[Source] = {source for condition in conditions for source in condition.variables}
    asked = {source for item in nodes for source in item.variables}
    return not asked & seen and asked <= set(ancestry(conditions))


def conditional(n: Narrator, block: Block) -> None:
    weight, targets, conditions = block["weight"], block["targets"], block.start.data["conditions"]
    requests = block.parts("request")
    if not requests or not n.first_time("conditional", weight, *targets, *conditions):
        return
    frozen = requests[-1]["request"].frozen
    asked = [weight, *(target.node for target in targets)]
    label = n.label or label_of(n, weight, targets, n.given(asked, conditions, frozen))
    if not block.end.data["conditions"]:
        n.tell(child for child in block.children if child not in requests[-1:])
        if targets or not any(weight in child["means"] for child in block.parts("gaussian")):
            n.tell(requests[-1:], label)
        n.observed = []
        return
    joint = requests[-1]
    plain = joint["request"]._replace(weight=TRUE, targets=())
    evidence = next((child for child in requests[:-1] if child["request"] == plain), None)
    n.tell(child for child in block.children if child not in (evidence, joint))
    if targets and weight is TRUE and joint.parts("table") and not joint.parts("measure"):
        n.tell(joint.children)  # the table's own rule divides by the evidence
        return
    given = n.given(asked, n.observed, frozen)
    conditions = [condition for condition in conditions if condition not in n.observed]
    is_density = min(orders(term.body for term in joint["terms"]), default=0) > sum(t.density for t in targets)
    is_density = is_density if evidence is None else orders(term.body for term in evidence["terms"]) != {0}
    below = _evidence_label(n, conditions, is_density, given)
    events = [n.names.event(condition) for condition in conditions]
    letters = [
        part
        for item, _ in filter(None, map(equation, conditions))
        if is_density and item.op != "var"
        for part in let(n, item)
    ]
    above: Any = None
    if not targets and not is_density:
        inside = times([n.names.expression(weight), Shown("indicator", tuple(events))])
        above = (
            operator("P", n.names.event(weight), *events, given=given)
            if weight.op in EVENT_OPERATIONS
            else operator("E", inside, given=given)
        )
        n.say("By the definition of conditioning on an event,", equal(label, over(above, below)))
        opening = None
    elif targets and _is_inference(asked, conditions):
        n.say(
            *letters,
            "By Bayes' rule, the posterior ",
            label,
            " is the prior times the likelihood, divided by the evidence ",
            below,
            ".",
        )
        opening = "Prior times likelihood:"
    else:
        n.say(
            *letters,
            "To find ",
            label,
            ", keep the part of the joint law that agrees with the condition, and divide by ",
            below,
            ".",
        )
        opening = "The numerator:"
    for child, name, role in ((joint, above, opening), (evidence, below, "The denominator:")):
        if child is not None:
            with n.at(child.end):
                n.label = name
                request(n, child, role)
    if evidence is None:
        n.say("The denominator is found in the same way:", equal(below, n.form(block["evidence"])))
    n.say("Divide:", _quotient(n, label, joint["terms"], block["evidence"], block["terms"]))
    n.observed = []


def _holds_an_atom(terms: Sequence[Term]) -> bool:
    """Whether a density has an atom beside it, which is no part of its value."""
    return any({0} < set(by_power_of(term.body, POINT.atom)) for term in terms)


def _quotient(n: Narrator, label: Any, joint: Sequence[Term], evidence: Form, terms: Sequence[Term]) -> Chain:
    is_whole = len(orders(term.body for term in joint)) == 1 and not _holds_an_atom(joint)
    cells = n.cells(joint) if is_whole else []
    return n.equation(
        [
            label,
            Shown("divided", (n.form(cells[0].value), n.form(evidence))) if len(cells) == 1 and evidence != 1 else None,
        ],
        terms,
    )


def subproblem(n: Narrator, block: Block) -> None:
    if not n.first_time("subproblem", block["node"]):
        return
    source, made = block.start.data["source"], block.end.data["source"]
    n.say(*let(n, block["node"]), "First find the law of ", n.names.letter(block["node"]), " by itself.")
    target, given = Target(block["node"], block["x"], not source.is_integer), list(map(n.names.event, n.observed))
    n.tell(block.children, label_of(n, TRUE, [target], given))
    n.first_time("law", made.law)
    if made is not source:
        n.say("This is a standard law: ", related(n.names.variable(made), "~", named_law(n, made.law)), ".")
