"""The cases of an answer as one Piecewise: neighbours merged, implied conditions dropped, the rest solved."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sympy

from symprob.calculus.cases import Guards, assumed, in_order, signs_along
from symprob.calculus.decisions import (
    ANY,
    NEG,
    NIL,
    NONNEG,
    NONPOS,
    NONZERO,
    POS,
    WHOLE,
    Guard,
    Split,
    flipped,
    integer_denominator,
    is_null,
    possible_signs,
    settled,
    sign,
    wholeness,
)
from symprob.calculus.elementary import NotReal
from symprob.calculus.factoring import monomials
from symprob.calculus.form import ZERO, Form, Singular, Symbol, as_form, symbols_in, total
from symprob.calculus.guarded import comparable, piecewise_of
from symprob.calculus.identities import is_zero
from symprob.calculus.limits import End, is_infinite, limit
from symprob.calculus.proofs import quick_proofs
from symprob.calculus.regions import joined
from symprob.calculus.structure import coefficients, function_of, has_head, mask_of
from symprob.calculus.transform import NoClosedForm, break_forms, conditions_of_value, refreshed
from symprob.calculus.workspace import check_deadline, setting, ws
from symprob.calculus.writing import in_exact_logarithms, write
from symprob.errors import UnsupportedError

RELATIONS = {NEG: sympy.Lt, NONPOS: sympy.Le, NIL: sympy.Eq, NONZERO: sympy.Ne, NONNEG: sympy.Ge, POS: sympy.Gt}
MAX_LISTED_ZEROS = 3  # with more pieces than this at zero, a cdf too ends with "0 otherwise"
_NO_VALUE = (Singular, NotReal, Split, NoClosedForm)


class Piece(NamedTuple):
    """A value of None is one that does not exist. Any value that is not a Form is compared as it stands."""

    guards: Guards
    value: Any


def _facts(guards: Guards) -> Any:
    return assumed(ws.facts, in_order(guards), check=False)


def _implied(guard: Guard, facts: Any) -> bool:
    with setting(facts=facts), suppress(*_NO_VALUE):
        if guard.mask >= WHOLE:
            return wholeness(guard.form) == (guard.mask == WHOLE)
        return not possible_signs(guard.form) & ~guard.mask
    return False


def _holds_throughout(guard: Guard, facts: Any) -> bool:
    """A sign is proved only for where the form has a value, so that must be everywhere too."""
    return _implied(guard, facts) and all(_implied(Guard(*c), facts) for c in conditions_of_value(guard.form))


def minimal(guards: Guards) -> Guards | None:
    """Without the guards that the others and the facts imply; None if they cannot all hold."""
    kept = joined(guards)
    if kept is None or assumed(ws.facts, in_order(kept)) is None:
        return None
    if any(guard.form.mask & ws.integers for guard in kept):
        with setting(facts=_facts(kept) or ws.facts):
            point = _only_point(kept)
        if point is not None and len(own := [g for g in kept if g.form.mask == point.form.mask]) > 1:
            if assumed(ws.facts, [point, *own]) is None:
                return None  # the bounds leave one value, and another guard rules it out
            kept = (point, *(guard for guard in kept if guard not in own))
    for guard in in_order(kept)[::-1]:
        others = tuple(g for g in kept if g is not guard)
        # A guard with a root or logarithm in it means nothing without the simpler ones that make it real.
        simpler = tuple(
            g for g in others if g.form.plain is not None or not g.form.mask & guard.form.mask or _is_line(g)
        )
        if (facts := _facts(simpler)) is not None and _implied(guard, facts):
            kept = others
    return kept


def _is_line(guard: Guard) -> bool:
    return all(coefficients(guard.form, x, 1) for x in symbols_in(guard.form.mask))


def agrees(value: Any, piece: Piece) -> bool:
    """Whether a neighbour's formula gives this piece's value on it."""
    if not (isinstance(value, Form) and isinstance(piece.value, Form)):
        return type(value) is type(piece.value) and value == piece.value
    if value == piece.value:
        return True
    if is_infinite(value) or is_infinite(piece.value):
        return False
    if not value.mask | piece.value.mask:
        return is_zero(value - piece.value)
    if (facts := _facts(piece.guards)) is None:
        return False
    with setting(facts=facts), suppress(*_NO_VALUE):
        if (point := _only_point(piece.guards)) is not None and (facts := facts.assume(point)) is not None:
            ws.facts = facts
        return is_zero(settled(value) - settled(piece.value)) and _stays_finite(value, piece.value)
    return False


def _poles(value: Form) -> set[tuple[Form, int]]:
    """Parts of a formula in the current case, each with the signs at which it makes a term infinite."""
    found = set()
    for base, e in (pair for part in value.summands() for pair in part.factored()[1]):
        if (signs := sign(as_form(e))) & NEG:
            found.add((settled(base), NIL))
        if signs & POS and (argument := function_of(base, "gamma")) is not None:
            found.add((settled(argument), NONPOS))
    return {(part, signs) for part, signs in found if part.mask}


def _stays_finite(value: Form, own: Form) -> bool:
    """Whether a term that the piece's equations make zero is nowhere zero times oo, as n*r**(n - 1) is at r = 0."""
    return not ws.facts.bindings or not any(possible_signs(part) & signs for part, signs in _poles(value) - _poles(own))


def _only_point(guards: Guards) -> Guard | None:
    """An equation for an integer symbol that the bounds leave one value for."""
    for x in symbols_in(mask_of(guard.form for guard in guards) & ws.integers):
        low, high = ws.facts.range(x)
        if low is not None and high is not None and low.value == high.value:
            return Guard(x - low.value, NIL)
    return None


def _is_smooth_across(value: Any, form: Form) -> bool:
    if not isinstance(value, Form) or (facts := ws.facts.assume(Guard(form, NIL))) is None:
        return True
    with setting(facts=facts), suppress(*_NO_VALUE):
        settled(value)
        return True
    return False


def _union(a: Piece, b: Piece) -> Piece | None:
    """The two pieces as one, if one formula serves both and together they make one cell."""
    if agrees(a.value, b):
        value = a.value
    elif agrees(b.value, a):
        value = b.value
    else:
        return None
    facts = [_facts(a.guards), _facts(b.guards)]
    if None in facts:
        return b if facts[0] is None else a
    shared, own = [], []
    for piece, other in ((a, facts[1]), (b, facts[0])):
        own.append([g for g in piece.guards if not _holds_throughout(g, other)])
        shared += [g for g in piece.guards if g not in own[-1]]
    if (
        len(own[0]) == len(own[1]) == 1
        and own[0][0].form == own[1][0].form
        and (own[0][0].mask < WHOLE) == (own[1][0].mask < WHOLE)
    ):
        form, mask = own[0][0].form, own[0][0].mask | own[1][0].mask
        if mask == NONZERO and is_null(form) and _is_smooth_across(value, form):
            mask = ANY
        shared += [Guard(form, mask)] if mask < ANY else []
    else:
        # Try the side of a shared boundary that holds both, as for the point 0 and the interval (0, 1).
        for first in own[0]:
            for second in own[1]:
                if first.form == second.form and first.mask | second.mask < ANY:
                    shared.append(Guard(first.form, first.mask | second.mask))
        if not _is_covered(tuple(shared), own[0], own[1]):
            return None
    guards = minimal(tuple(shared))
    return None if guards is None else Piece(guards, value)


def _is_covered(hull: Guards, first: list[Guard], second: list[Guard]) -> bool:
    """Whether each point of the hull meets all of the first guards or all of the second."""
    for a in first:
        for b in second:
            if a.mask >= WHOLE or b.mask >= WHOLE:
                return False
            if (
                assumed(ws.facts, [*in_order(hull), Guard(a.form, ANY & ~a.mask), Guard(b.form, ANY & ~b.mask)])
                is not None
            ):
                return False
    return True


def merge(pieces: list[Piece], skip: Callable[[Piece], bool]) -> list[Piece]:
    found: list[Piece] = []
    for piece in pieces:
        check_deadline()
        position = len(found)
        candidates = [] if skip(piece) else range(len(found) - 1, max(len(found) - 14, -1), -1)
        while True:
            mask = _mask(piece)
            for i in candidates:
                if (
                    i < len(found)
                    and not skip(found[i])
                    and _mask(found[i]) & mask
                    and (both := _union(found[i], piece))
                ):
                    del found[i]
                    piece, position = both, min(position, i)
                    break
            else:
                break
        found.insert(position, piece)
    return found


def _mask(piece: Piece) -> int:
    return mask_of(guard.form for guard in piece.guards)


def closed(pieces: list[Piece], x: Symbol, close_ends: bool) -> list[Piece]:
    """Give each break point of a density to a side where the formula has a value there."""
    found = list(pieces)
    sides: dict[str, list[tuple[int, int]]] = {}
    for i, piece in enumerate(pieces):
        for j, guard in enumerate(piece.guards):
            if (
                isinstance(piece.value, Form)
                and piece.value
                and guard.mask in (NEG, POS)
                and guard.form.mask & ws.generic
            ):
                sides.setdefault(guard.form.key, []).append((i, j))
    for places in sides.values():
        form = pieces[places[0][0]].guards[places[0][1]].form
        masks = {pieces[i].guards[j].mask for i, j in places}
        if len(masks) == 1 and not close_ends:
            continue
        for mask in sorted(masks, reverse=True):
            chosen = [(i, j) for i, j in places if pieces[i].guards[j].mask == mask]
            if all(_is_smooth_across(pieces[i].value, form) for i, _ in chosen):
                for i, j in chosen:
                    guards = found[i].guards
                    found[i] = Piece((*guards[:j], Guard(form, mask | NIL), *guards[j + 1 :]), found[i].value)
                break
        else:
            found += _limit_piece(pieces[places[0][0]], places[0][1], x) if len(masks) == 2 else []
    return found


def _with_removable_points(piece: Piece, x: Symbol) -> list[Piece]:
    """Where a density's formula is 0/0 inside its own piece, its limit there comes first."""
    points = []
    facts = _facts(piece.guards)
    for base in dict.fromkeys(break_forms(piece.value, x)) if isinstance(piece.value, Form) and facts else ():
        zeros: list[Guard] = []
        with setting(facts=facts), quick_proofs(), suppress(*_NO_VALUE, UnsupportedError):
            if sign(base) & NONZERO == NONZERO and not has_head(base, "sin", "cos"):
                zeros = [cell[0] for cell, mask in signs_along(base, x, True) if mask == NIL and len(cell) == 1]
        for zero in zeros:
            if zero.form.has(x) and not _is_smooth_across(piece.value, zero.form):
                limits = _limit_piece(Piece((Guard(zero.form, POS), *piece.guards), piece.value), 0, x)
                points += [point for point in limits if not is_infinite(point.value) and point not in points]
    left_out = [Guard(point.guards[-1].form, NONZERO) for point in points if not point.value]
    return [*points, Piece((*piece.guards, *left_out), piece.value)]


def _limit_piece(piece: Piece, j: int, x: Symbol) -> list[Piece]:
    guard, facts = piece.guards[j], _facts(piece.guards)
    if facts is not None and (line := coefficients(guard.form, x, 1)):
        with setting(facts=facts), suppress(*_NO_VALUE):
            value = limit(piece.value, x, End(-line[0] / line[1], 1 if sign(line[1]) != guard.mask else -1))
            return [Piece((*(g for g in piece.guards if not g.form.has(x)), Guard(guard.form, NIL)), value)]
    return []


def zero_wherever_defined(cells: list[Piece], pieces: list[Piece], arguments: Sequence[Symbol]) -> list[Piece]:
    """The pieces that are not zero, and after them zero for all the values of the parameters that have a law."""
    if all(piece.value is not None for piece in pieces):
        return pieces
    regions = {
        tuple(guard for guard in guards if not any(map(guard.form.has, arguments))): None
        for guards, value in cells
        if value is not None
    }
    return [piece for piece in pieces if piece.value != ZERO] + tidied([Piece(region, ZERO) for region in regions])


def tidied(cells: list[Piece], arguments: Sequence[Symbol] = (), close_ends: bool = False) -> list[Piece]:
    if len(cells) == 1 and not cells[0].guards and not arguments:
        return cells
    pieces = [Piece(guards, value) for cell, value in cells if (guards := minimal(cell)) is not None]
    zero_is_default = bool(arguments) and all(piece.value is not None for piece in pieces)
    pieces = merge(
        pieces, lambda piece: piece.value is None or (zero_is_default and len(pieces) > 30 and piece.value == ZERO)
    )
    if not arguments or not arguments[0].bit & ws.generic:
        return pieces
    pieces = closed(pieces, arguments[0], close_ends)
    return pieces if arguments[1:] else [p for piece in pieces for p in _with_removable_points(piece, arguments[0])]


def condition(guard: Guard, arguments: Sequence[Symbol] = ()) -> sympy.Basic:
    """The guard as a relation, solved for an argument if it can be, or else for a parameter."""
    form, mask = guard
    if mask >= WHOLE:
        period = integer_denominator(form) or 1
        offset = (form * period).constant_part()
        remainder = sympy.Mod(in_exact_logarithms(write(form * period - offset)), period, evaluate=False)
        return (sympy.Eq if mask == WHOLE else sympy.Ne)(remainder, write(ZERO - offset) % period, evaluate=False)
    for x in [*arguments[::-1], *symbols_in(form.mask)]:
        line = coefficients(form, x, 1)
        if (
            line
            and sign(line[1]) in (NEG, POS)
            and (not line[1].mask or (x in arguments[:1] and len(arguments) == 1) or form.mask == x.bit | line[1].mask)
        ):
            if x not in arguments and any(form.has(y) for y in arguments):
                continue
            root, side = -line[0] / line[1], mask if sign(line[1]) == POS else flipped(mask)
            if x.is_integer and side in (NEG, POS) and wholeness(root):
                root, side = root + (1 if side == POS else -1), side | NIL
            return RELATIONS[side](ws.meanings[x.index], write(root), evaluate=False)
    left = total(unit * weight for unit, weight in monomials(form) if weight > 0 and unit.mask)
    if not left:
        return condition(Guard(-form, flipped(mask)), arguments)
    return RELATIONS[mask](write(left), write(left - form), evaluate=False)


def conjunction(guards: Guards, arguments: Sequence[Symbol] = ()) -> sympy.Basic:
    plain = _facts(tuple(guard for guard in guards if guard.form.plain is not None)) or ws.facts
    # A guard means nothing where its roots and logarithms are not real.
    roots = [Guard(*c) for guard in guards for c in conditions_of_value(guard.form) if c[1] != NONZERO]
    guards = (*dict.fromkeys(guard for guard in roots if not _implied(guard, plain)), *guards)
    relations = [comparable(condition(guard, arguments)) for guard in guards]
    return relations[0] if len(relations) == 1 else sympy.And(*relations)


def _written(piece: Piece, spell: Callable[[Any], sympy.Basic]) -> sympy.Basic:
    if not isinstance(piece.value, Form) or piece.value.rational is not None:
        return spell(piece.value)
    with setting(facts=_facts(piece.guards) or ws.facts):
        value = piece.value
        with suppress(*_NO_VALUE):
            value = refreshed(settled(value))
        return spell(value)


def _place(piece: Piece, arguments: Sequence[Symbol]) -> tuple[bool, bool]:
    """Special values of the parameters come first, and infinity last."""
    special = any(guard.mask == NIL and not any(map(guard.form.has, arguments)) for guard in piece.guards)
    return not special, not arguments and isinstance(piece.value, Form) and is_infinite(piece.value)


def piecewise(
    pieces: list[Piece],
    arguments: Sequence[Symbol] = (),
    spell: Callable[[Any], sympy.Basic] = write,
    zero_last: bool = False,
) -> sympy.Basic:
    """Where no piece holds the quantity does not exist, and the Piecewise is nan."""
    defined = [piece for piece in pieces if piece.value is not None]
    if len(pieces) == 1 and not pieces[0].guards:
        return _written(pieces[0], spell)
    values = [_written(piece, spell) for piece in defined]
    listed, default = list(zip(defined, values)), None
    if len(defined) == len(pieces):
        zeros = sum(piece.value == ZERO for piece in defined)
        zero_last = zero_last or (bool(arguments) and zeros > MAX_LISTED_ZEROS)
        if zero_last and zeros:
            default = sympy.S.Zero
        else:
            listed.sort(key=lambda pair: _place(pair[0], arguments))
            last, default = listed.pop()
            if not arguments:  # a single value that the general formula gives needs no piece
                listed = [pair for pair in listed if _place(pair[0], ())[0] or not agrees(last.value, pair[0])]
        is_ordered = bool(arguments) and not zero_last
        while is_ordered and listed and listed[-1][1] == default:
            listed.pop()
        listed = [(piece, value) for piece, value in listed if is_ordered or value != default]
    rows: dict[Any, tuple[sympy.Basic, list[sympy.Basic]]] = {}
    earlier = ws.facts
    for i, (piece, value) in enumerate(listed):
        guards = piece.guards
        if not zero_last and earlier is not None:  # what the earlier pieces rule out need not be said again
            guards = tuple(g for g in guards if not _implied(g, earlier)) or guards
            if len(guards) == 1 and guards[0].mask < WHOLE:
                with setting(solving=-1):
                    earlier = earlier.assume(Guard(guards[0].form, ANY & ~guards[0].mask))
                earlier = earlier and earlier.only(list(earlier.guards.values())[-12:]) if i > 20 else earlier
        key = (value,) if zero_last or all(guard.mask == NIL for guard in piece.guards) else i
        rows.setdefault(key, (value, []))[1].append(conjunction(guards, arguments))
    pairs = [(value, sympy.Or(*conditions) if conditions[1:] else conditions[0]) for value, conditions in rows.values()]
    return piecewise_of(pairs if default is None else [*pairs, (default, sympy.true)])
