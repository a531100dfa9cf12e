"""A Piecewise that can be substituted into, however many pieces it has and wherever they have values."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import sympy

from symprob.calculus.balls import Unspecified, holds
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import has_open_form
from symprob.calculus.quadrature import Inaccurate

Change = Callable[[sympy.Basic], sympy.Basic]
MAX_JOINED = 12  # relations in conjunctions; sympy takes exponential time over more
TIE_BITS = 2200
_UNDEFINED = sympy.Dummy("undefined")


class Piecewise(sympy.Piecewise):
    """sympy's raises on a piece that has no value, even one that does not apply, and multiplies conditions out."""

    @classmethod
    def eval(cls, *pairs: Any) -> sympy.Basic | None:
        decided = [(pair.expr, _decided(pair.cond)) for pair in pairs]
        if any(condition != pair.cond for (_, condition), pair in zip(decided, pairs)):
            return cls(*decided)
        kept = [pair for pair in pairs if pair.cond is not sympy.false]
        end = next((i for i, pair in enumerate(kept) if pair.cond is sympy.true), None)
        kept = kept if end is None else kept[: end + 1]
        if not kept or (end is not None and len({pair.expr for pair in kept}) == 1):
            return kept[0].expr if kept else sympy.nan
        return None if len(kept) == len(pairs) else cls(*kept)

    def _xreplace(self, rule: Any) -> tuple[sympy.Basic, bool]:
        if self in rule:
            return rule[self], True
        if not any(part in rule for part in sympy.preorder_traversal(self)):
            return self, False
        return self._changed(lambda part: part.xreplace(rule)), True

    def _eval_subs(self, old: sympy.Basic, new: sympy.Basic) -> sympy.Basic:
        try:
            return super()._eval_subs(old, new)
        except TypeError:
            return self._changed(lambda part: part._subs(old, new))

    def _changed(self, change: Change) -> sympy.Basic:
        pairs = []
        for value, condition in self.args:
            if (condition := _changed_condition(condition, change)) is not sympy.false:
                pairs.append((change(value), condition))
            if condition is sympy.true:
                break
        return self.func(*pairs) if pairs else sympy.nan


def _decided(condition: sympy.Basic) -> sympy.Basic:
    """sympy leaves a tie open, such as log(4)**2 = 4*log(2)**2, or a cubic's root that is a whole number."""
    if not condition.args or condition.free_symbols or has_open_form(condition):
        return condition
    with precision(TIE_BITS), suppress(Inaccurate, Unspecified):
        return sympy.S(holds(condition, {}))
    return condition


def _changed_condition(condition: sympy.Basic, change: Change) -> sympy.Basic:
    """A comparison of what is not real stays open, for the conditions beside it to settle."""
    try:
        return change(condition)
    except TypeError:
        if isinstance(condition, sympy.And | sympy.Or):
            return condition.func(*(_changed_condition(part, change) for part in condition.args))
        return _UNDEFINED


class LambertW(sympy.LambertW):
    """sympy takes the lower branch of a symbol for not real, and will not compare it."""

    def _eval_is_extended_real(self) -> bool | None:
        return None if self.free_symbols else super()._eval_is_extended_real()


def comparable(relation: sympy.Basic) -> sympy.Basic:
    lower = {w: LambertW(*w.args) for w in relation.atoms(sympy.LambertW) if w.args[1:] and w.free_symbols}
    return relation.func(*(side.xreplace(lower) for side in relation.args), evaluate=False) if lower else relation


def _is_partial(part: sympy.Basic) -> bool:
    if part.is_Pow:
        return not (part.exp.is_Integer and part.exp.p > 0) and not part.is_number
    is_function = isinstance(part, sympy.Function) and part.func not in (sympy.Mod, sympy.floor, sympy.exp)
    return is_function and not part.is_number


def piecewise_of(pairs: list[tuple[sympy.Basic, sympy.Basic]]) -> sympy.Piecewise:
    """Unevaluated, and of sympy's own class where that is safe to substitute into."""
    may_raise = any(
        value.has(sympy.betainc) or any(map(_is_partial, sympy.preorder_traversal(condition)))
        for value, condition in pairs
    )
    joined = sum(len(part.args) for _, condition in pairs for part in condition.atoms(sympy.And))
    return (Piecewise if may_raise or joined > MAX_JOINED else sympy.Piecewise)(*pairs, evaluate=False)
