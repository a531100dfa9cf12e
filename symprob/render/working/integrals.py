"""Integrating or summing out one variable: the limits in each case, the method, and the value."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy
from sympy import S

from symprob.calculus.decisions import NIL, Guard
from symprob.calculus.form import Form, Symbol, as_form
from symprob.calculus.form import total as form_total
from symprob.calculus.identities import is_zero
from symprob.calculus.limits import is_infinite
from symprob.calculus.pieces import Piece, minimal
from symprob.calculus.regions import Term, joined
from symprob.calculus.transform import derivative
from symprob.render.shown import between, call, operator, over, plus, raised, related, total
from symprob.render.steps import Chain, equal
from symprob.render.working.blocks import Block
from symprob.render.working.narrator import Narrator, beyond, conjoined, mask_of

MAX_PARTS, MAX_CASES, MAX_SUMMANDS = 40, 6, 6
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
        return related(total(False, t ** (a - 1) * sympy.exp(-b * t), t, 0, S.Infinity), "=", over(call(sympy.gamma, a), b**a))
    if name == "beta":
        value = over(sympy.gamma(a) * sympy.gamma(b), sympy.gamma(a + b))
        return related(total(False, t ** (a - 1) * (1 - t) ** (b - 1), t, 0, 1), "=", value)
    if name == "exponential series":
        return related(total(True, over(raised(z, j), call(sympy.factorial, j)), j, 0, S.Infinity), "=", call(sympy.exp, z))
    return None


def parts_of(block: Block) -> list[Part]:
    found = []
    for child in block.children:
        if child.rule == "range" and child["value"]:
            guards = joined(child["case"], beyond(child.end.facts, block.end.facts))
            found += [] if guards is None else [Part(guards, child["value"], child)]
        elif child.rule in ("equation", "enumeration"):
            found += [Part(term.guards, term.body) for term in child["result"]]
    return found


def accounts_for(parts: Sequence[Part], terms: Sequence[Term]) -> bool:
    return form_total(part.value for part in parts) == form_total(term.body for term in terms)


def method(n: Narrator, block: Block) -> list[Any]:
    """The clause that names the standard results that were used."""
    hints = list(block.descendants())
    clauses: list[list[Any]] = []
    for hint in [hint for hint in hints if hint.rule == "substitution"][:1]:
        with n.at(hint.end):
            clauses.append(["the substitution ", related(n.form(hint["u"]), "=", n.form(hint["function"]))])
    for name in dict.fromkeys(hint["name"] for hint in hints if hint.rule == "kernel" and hint["name"] in _METHODS):
        formula = _standard_result(name) if n.first_time("result", name) else None
        clauses.append([_METHODS[name], *([] if formula is None else [" ", formula])])
    found = [part for i, clause in enumerate(clauses[:3]) for part in (" and " if i else ", using ", *clause)]
    if any(hint.rule == "open form" for hint in hints):
        return [*found, ". No closed form was found, so it is left as it stands"]
    return [*found, ". It diverges"] if all(is_infinite(part.value) for part in parts_of(block)) and block["result"] else found


def _ends(n: Narrator, over_range: Block) -> tuple[Any, Any]:
    low, high = over_range["low"], over_range["high"]
    return S.NegativeInfinity if low is None else n.form(low), S.Infinity if high is None else n.form(high)


def _worked(n: Narrator, over_range: Block) -> Any:
    """The antiderivative between its limits, or the terms of a short sum, if that is how the whole was found."""
    x, hints = over_range["x"], over_range.children
    if [hint.rule for hint in hints] == ["listed"] and len(terms := hints[0]["terms"]) <= MAX_SUMMANDS:
        return plus(map(n.form, terms)) if form_total(terms) == over_range["value"] else None
    if [hint.rule for hint in hints] != ["antiderivative"] or hints[0]["x"] != x or not over_range["body"].has(x):
        return None
    if (gap := derivative(hints[0]["primitive"], x) - over_range["body"]) and not is_zero(gap):
        return None
    primitive, symbol = n.form(hints[0]["primitive"]), n.form(x)
    if primitive.is_Add:
        primitive = sympy.Add(*(term for term in primitive.args if term.has(symbol)))
    return between(primitive, symbol, *_ends(n, over_range))


def _stages(n: Narrator, part: Part, variable: Any) -> list[Any]:
    """As a probability of an interval, as an integral, as it was worked out, and as a value."""
    if part.over is None:
        return [None, n.form(part.value), None, n.form(part.value)]
    with n.at(part.over.end):
        x, (low, high) = part.over["x"], _ends(n, part.over)
        bounds = [(sympy.Ge if x.is_integer else sympy.Gt, low), (sympy.Le if x.is_integer else sympy.Lt, high)]
        inside = [relation(variable, end, evaluate=False) for relation, end in bounds if variable is not None and not end.is_infinite]
        chance = operator("P", conjoined(inside)) if inside else None
        return [chance, total(x.is_integer, n.form(part.over["body"]), n.form(x), low, high), _worked(n, part.over), n.form(part.value)]


def _chain(n: Narrator, lead: Sequence[Any], parts: Sequence[Part], guards: Sequence[Guard], variable: Any, x: Symbol) -> Chain:
    value = form_total(part.value for part in parts)
    forms = [value, *(part.over[name] for part in parts if part.over for name in ("body", "low", "high"))]
    where = n.where(guards, mask_of(forms) & ~x.bit)
    if len(parts) > MAX_SUMMANDS:
        return equal(*lead, n.form(value), where=where)
    chances, totals, worked, values = zip(*(_stages(n, part, variable) for part in parts))
    sides = [plus(stage) for stage in (chances, totals, worked) if not any(item is None for item in stage)]
    if len(parts) > 1 and any(part.over for part in parts) and not any(is_infinite(part.value) for part in parts):
        sides.append(plus(values))
    return equal(*lead, *sides, n.form(value), where=where)


def chains(n: Narrator, block: Block, lead: Sequence[Any] = (), variable: Any = None) -> list[Any]:
    """For each case, the chain from the lead to the value. With a variable, each range is first shown as an event."""
    parts, x = parts_of(block), block["x"]
    if len(parts) > MAX_PARTS:
        return [f"This splits into {len(parts)} parts, which are not shown."]
    # Each part is marked by one bit, so that the value on a cell says which parts apply there.
    cells: list[Piece] = n.cells([Term(part.guards, as_form(1 << i)) for i, part in enumerate(parts)]) if parts else []
    broad = [cell for cell in cells if not any(g.mask == NIL and not _is_whole(g, n) for g in cell.guards)]
    found: list[Any] = []
    for guards, bits in (broad or cells)[:MAX_CASES]:
        chosen = [part for i, part in enumerate(parts) if bits.integer >> i & 1]
        if lead and variable is not None and len(cells) > 1 and form_total(part.value for part in chosen) == 1:
            found.append(equal(lead[0], S.One, where=n.where(guards)))
        elif len((chain := _chain(n, lead, chosen, guards, variable, x)).sides) > 1:
            found.append(chain)
    left = len(broad or cells) - MAX_CASES
    return found + ([f"The other {left} cases are done in the same way." if left > 1 else "The last case is done in the same way."] if left > 0 else [])


def _is_whole(guard: Guard, n: Narrator) -> bool:
    return all(x.is_integer for x in n.varying(guard.form.mask)) and bool(n.varying(guard.form.mask))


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
            solution = sympy.Or(*(n.conjunction(own, x) for own in solutions))
            context = minimal((*preimage["within"], *next(iter(groups)))) or ()
            found.append(Chain((problem, solution), ("iff",), n.where(context, preimage["guard"].form.mask, x)))
    return found


def eliminating(n: Narrator, block: Block, lead: Sequence[Any] = (), variable: Any = None, opening: Sequence[Any] = ()) -> None:
    with n.at(block.end):
        symbol = n.form(block["x"])
        if solved := inequalities(n, block):
            n.say("Solve the inequality for ", symbol, ":", *solved)
        if found := chains(n, block, lead, variable):
            verb = "sum over " if block["x"].is_integer else "integrate over "
            cases = ", taking each case of the limits in turn" if len(found) > 1 and variable is None else ""
            n.say(*opening, verb if opening and opening[-1].endswith(": ") else verb.capitalize(), symbol, cases, *method(n, block), ":", *found)
