"""Integrating or summing out one variable: the limits in each case, the method, and the value."""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

import sympy
from sympy import S

from symprob.calculus.cases import assumed, in_order
from symprob.calculus.decisions import NIL, WHOLE, Guard
from symprob.calculus.factoring import monomials
from symprob.calculus.form import ONE, Form, Symbol, as_form
from symprob.calculus.form import total as form_total
from symprob.calculus.identities import is_zero
from symprob.calculus.limits import is_infinite
from symprob.calculus.pieces import Piece, minimal, tidied
from symprob.calculus.regions import Term, joined
from symprob.calculus.structure import mask_of
from symprob.calculus.transform import derivative
from symprob.calculus.workspace import setting, ws
from symprob.render.shown import between, call, conjoined, operator, over, plus, raised, related, total
from symprob.render.steps import Chain, equal
from symprob.render.working.blocks import Block
from symprob.render.working.narrator import Narrator, beyond

MAX_PARTS, MAX_CASES, MAX_SUMMANDS, MAX_TERMS = 40, 6, 6, 14
_METHODS = {
    "gamma": "the gamma integral",
    "beta": "the beta integral",
    "gaussian": "the Gaussian integral",
    "bessel": "the integral that defines a Bessel function",
    "t": "the beta integral",
    "residues": "the residue theorem",
    "geometric series": "the geometric series",
    "exponential series": "the exponential series",
    "polynomial sum": "the formulas for sums of powers",
    "binomial theorem": "the binomial theorem",
    "Vandermonde": "Vandermonde's identity",
    "Gauss": "Gauss's hypergeometric theorem",
}


class Part(NamedTuple):
    """One summand of the result: an integral or sum over a range, or the term at a single value."""

    guards: tuple[Guard, ...]
    value: Form
    over: Block | None = None


def _standard_result(name: str) -> Any:
    a, b, t, z = sympy.symbols("a b t z", positive=True)
    j = sympy.Symbol("j", integer=True)
    if name == "gamma":
        return related(
            total(False, t ** (a - 1) * sympy.exp(-b * t), t, 0, S.Infinity), "=", over(call(sympy.gamma, a), b**a)
        )
    if name == "beta":
        value = over(sympy.gamma(a) * sympy.gamma(b), sympy.gamma(a + b))
        return related(total(False, t ** (a - 1) * (1 - t) ** (b - 1), t, 0, 1), "=", value)
    if name == "exponential series":
        return related(
            total(True, over(raised(z, j), call(sympy.factorial, j)), j, 0, S.Infinity), "=", call(sympy.exp, z)
        )
    return None


def parts_of(block: Block) -> list[Part]:
    found = []
    for child in block.children:
        if child.rule == "range":
            guards = joined(child["case"], beyond(child.end.facts, block.end.facts))
            found += [] if guards is None else [Part(guards, child["value"], child)]
        elif child.rule in ("equation", "enumeration"):
            found += [Part(term.guards, term.body) for term in child["result"]]
    return found


def accounts_for(parts: Sequence[Part], terms: Sequence[Term]) -> bool:
    return form_total(part.value for part in parts) == form_total(term.body for term in terms)


def method(n: Narrator, block: Block) -> list[Any]:
    """The clause that names the standard results that were used."""
    ranges = [part.over for part in parts_of(block) if part.over and minimal(part.guards) is not None]
    named = (part for part in ranges if _rate(part) is None and not is_infinite(part["value"]))
    hints = [hint for part in named for hint in part.descendants()]
    clauses: list[list[Any]] = []
    for hint in [hint for hint in hints if hint.rule == "substitution"][:1]:
        with n.at(hint.end):
            clauses.append(["the substitution ", related(n.names.spare, "=", n.form(hint["function"]))])
    for hint in [hint for hint in hints if hint.rule == "symmetry"][:1]:
        clauses.append(["symmetry about ", n.form(hint["centre"])])
    for name in dict.fromkeys(hint["name"] for hint in hints if hint.rule == "kernel" and hint["name"] in _METHODS):
        formula = _standard_result(name) if n.first_time("result", name) else None
        clauses.append([_METHODS[name], *([] if formula is None else [" ", formula])])
    found = [part for i, clause in enumerate(clauses[:3]) for part in (" and " if i else ", using ", *clause)]
    if any(hint.rule == "open form" for hint in hints):
        return [*found, ". No closed form was found, so it is left as it stands"]
    return found


def _ends(n: Narrator, over_range: Block) -> tuple[Any, Any]:
    low, high = over_range["low"], over_range["high"]
    return S.NegativeInfinity if low is None else n.form(low), S.Infinity if high is None else n.form(high)


def _rate(over_range: Block) -> Form | None:
    """c, if the integrand is a multiple of exp(c*x). That gamma integral is too simple to need its name."""
    x, body = over_range["x"], over_range["body"]
    if x.is_integer or len(body.terms) > 1 or [hint.get("name") for hint in over_range.children] != ["gamma"]:
        return None
    rate = derivative(body, x) / body
    return None if rate.has(x) or not rate else rate


def _is_long(form: Form, most: int) -> bool:
    return sum(len(monomials(base)) for base, _ in form.factored()[1] if base.mask) > most


def _worked(n: Narrator, over_range: Block) -> Any:
    """The antiderivative between its limits, or the terms of a short sum, if that is how the whole was found."""
    x, hints = over_range["x"], over_range.children
    if [hint.rule for hint in hints] == ["listed"] and len(terms := hints[0]["terms"]) <= MAX_SUMMANDS:
        return plus(map(n.form, terms)) if form_total(terms) == over_range["value"] else None
    if (rate := _rate(over_range)) is not None:
        found = over_range["body"] / rate
    elif [hint.rule for hint in hints] == ["antiderivative"] and hints[0]["x"] == x and over_range["body"].has(x):
        found = hints[0]["primitive"]
    else:
        return None
    if (
        len(found.key) > 600
        or _is_long(found, 7)
        or (gap := derivative(found, x) - over_range["body"])
        and not is_zero(gap)
    ):
        return None
    primitive, symbol = n.form(found, over_range["guards"]), n.form(x)
    if primitive.is_Add:
        primitive = sympy.Add(*(term for term in primitive.args if term.has(symbol)))
    return between(primitive, symbol, *_ends(n, over_range))


class Frame(NamedTuple):
    """What an elimination is equal to, and other ways to write its parts."""

    lead: Sequence[Any] = ()
    variable: Any = None  # if each range is the probability that this lies in it
    integrand: Any = None  # in symbols, for when its formula is too long
    opening: Sequence[Any] = ()


def _stages(n: Narrator, part: Part, frame: Frame) -> list[Any]:
    """As a probability of an interval, as an integral, and as it was worked out."""
    if part.over is None:
        return [None, n.form(part.value, part.guards), None]
    with n.at(part.over.end):
        x, (low, high), variable = part.over["x"], _ends(n, part.over), frame.variable
        bounds = [(sympy.Ge if x.is_integer else sympy.Gt, low), (sympy.Le if x.is_integer else sympy.Lt, high)]
        inside = [
            relation(variable, end, evaluate=False)
            for relation, end in bounds
            if variable is not None and end not in (S.Infinity, S.NegativeInfinity)
        ]
        chance = operator("P", conjoined(inside)) if inside else None
        body = (
            frame.integrand
            if _is_long(part.over["body"], MAX_TERMS)
            else n.form(part.over["body"], part.over["guards"])
        )
        return [
            chance,
            body if body is None else total(x.is_integer, body, n.form(x), low, high),
            _worked(n, part.over),
        ]


def _start(part: Part) -> float:
    """Roughly where a range starts, to list ranges from left to right."""
    ends = [part.over[name] for name in ("low", "high")] if part.over else []
    numbers = [
        float(end.rational) + 1e-9 * (-1) ** i
        for i, end in enumerate(ends)
        if end is not None and end.rational is not None
    ]
    return -inf if ends and ends[0] is None else inf if ends and ends[1] is None else numbers[0] if numbers else 0


def _chain(n: Narrator, frame: Frame, parts: Sequence[Part], guards: Sequence[Guard], x: Symbol) -> Chain:
    value = form_total(part.value for part in parts)
    forms = [value, *(part.over[name] for part in parts if part.over for name in ("body", "low", "high"))]
    sides: list[Any] = []
    if len(parts) <= MAX_SUMMANDS:
        parts = sorted(parts, key=_start)
        stages = zip(*(_stages(n, part, frame) for part in parts))
        sides = [plus(stage) for stage in stages if not any(item is None for item in stage)]
        if (
            len(parts) > 1
            and any(part.over for part in parts)
            and not any(is_infinite(p.value) or _is_long(p.value, 4) for p in parts)
        ):
            sides.append(plus(n.form(part.value, guards) for part in parts))
    return equal(*frame.lead, *sides, n.form(value, guards), where=n.where(guards, mask_of(forms) & ~x.bit))


def chains(n: Narrator, block: Block, frame: Frame) -> list[Any]:
    """For each case, the chain from the lead to the value."""
    parts, x = parts_of(block), block["x"]
    if len(parts) > MAX_PARTS:
        return [f"This splits into {len(parts)} parts, which are not shown."]
    if frame.lead:
        # Each part is marked by one bit, so that the value on a cell says which parts apply there.
        cells = n.cells([Term(part.guards, as_form(1 << i)) for i, part in enumerate(parts)]) if parts else []
        groups = [(guards, [part for i, part in enumerate(parts) if bits.integer >> i & 1]) for guards, bits in cells]
    else:
        possible = ((minimal(part.guards), [part]) for part in parts if part.over is not None)
        groups = [(guards, chosen) for guards, chosen in possible if guards is not None]
    groups = [group for group in groups if not any(g.mask == NIL and _is_continuous(n, g) for g in group[0])] or groups
    found: list[Any] = []
    certain = [Piece(guards, ONE) for guards, chosen in groups if form_total(part.value for part in chosen) == 1]
    if frame.variable is None or len(certain) == len(groups):
        certain = []
    groups = [group for group in groups if not any(group[0] is piece.guards for piece in certain)]
    shown = MAX_CASES if not any(_is_long(part.value, MAX_TERMS // 2) for part in parts) else MAX_CASES // 2
    for guards, chosen in groups[:shown]:
        chain = _chain(n, frame._replace(lead=frame.lead[:1]) if found else frame, chosen, guards, x)
        found += [chain] if len(chain.sides) > 1 and chain not in found else []
    found += [
        equal(frame.lead[0], S.One, where=n.where(piece.guards)) for piece in (tidied(certain) if certain else ())
    ]
    if (left := len(groups) - shown) > 0:
        found.append(
            f"The other {left} cases are done in the same way."
            if left > 1
            else "The last case is done in the same way."
        )
    return found


def _is_continuous(n: Narrator, guard: Guard) -> bool:
    return not all(x.is_integer for x in n.varying(guard.form.mask))


def inequalities(n: Narrator, block: Block) -> list[Chain]:
    """Each condition that had to be solved for the variable, with its solution."""
    x, found = block["x"], []
    for preimage in block.parts("preimage")[:2]:
        with n.at(preimage.end):
            groups: dict[frozenset[Guard], list[list[Guard]]] = {}
            for cell in preimage["cells"]:
                if own := [guard for guard in cell if guard.form.has(x)]:
                    groups.setdefault(frozenset(cell) - set(own), []).append(own)
            if len(groups) != 1 or len(solutions := next(iter(groups.values()))) > 3:
                continue
            problem = n.conjunction([preimage["guard"]])
            problem = problem if problem.lhs.has(n.form(x)) else problem.func(*problem.args, evaluate=False).reversed
            context = minimal((*preimage["within"], *next(iter(groups))))
            if context is None:
                continue
            with setting(
                facts=assumed(ws.facts, in_order(g for g in context if not g.form.has(x)), check=False) or ws.facts
            ):
                solution = sympy.Or(*(n.conjunction(minimal(tuple(own)) or own, x) for own in solutions))
            found.append(Chain((problem, solution), ("iff",), n.where(context, preimage["guard"].form.mask, x)))
    return found


def eliminating(n: Narrator, block: Block, frame: Frame | None = None) -> None:
    frame = frame or Frame()
    with n.at(block.end):
        x, opening = block["x"], frame.opening
        symbol, source = n.form(x), n.source_of(x)
        if solved := inequalities(n, block):
            n.say("Solve the inequality for ", symbol, ":", *solved)
        if (
            any(guard.mask >= WHOLE and guard.form.has(x) for term in block["terms"] for guard in term.guards)
            and x.is_integer
        ):
            frame = frame._replace(variable=None, integrand=None)
            opening = [*opening, "Only some remainders of ", symbol, " count, so renumber the terms that are left. "]
        found = chains(n, block, frame)
        if not block.parts("range") and source is not None:
            results = block["result"]
            left = (
                [". This leaves the factor ", n.form(results[0].body), "."]
                if len(results) == 1 and not results[0].guards
                else ["."]
            )
            n.say(
                *opening,
                "Take each value of ",
                n.is_at(source).lhs,
                " in turn, weighted by its probability",
                *([":", *found] if found else left),
            )
        elif found:
            verb = "sum over " if x.is_integer else "integrate over "
            cases = ", case by case" if len(found) > 1 and frame.variable is None else ""
            values = [chain.sides[-1] for chain in found if isinstance(chain, Chain)]
            diverges = (
                ". It diverges" if values and all(value in (S.Infinity, S.NegativeInfinity) for value in values) else ""
            )
            n.say(
                *opening,
                verb if opening and opening[-1].endswith(": ") else verb.capitalize(),
                symbol,
                cases,
                *method(n, block),
                diverges,
                ":",
                *found,
            )
