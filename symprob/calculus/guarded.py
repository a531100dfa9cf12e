"""A Piecewise whose conditions need not all have a value at once."""

from typing import Any

import sympy


class Piecewise(sympy.Piecewise):
    """sympy's, but a simultaneous substitution takes a comparison with no real value as false, and does not raise."""

    def _xreplace(self, rule: Any) -> tuple[sympy.Basic, bool]:
        if self in rule:
            return rule[self], True
        if not any(part in rule for part in sympy.preorder_traversal(self)):
            return self, False
        pairs = []
        for value, condition in self.args:
            if (condition := _replaced(condition, rule)) is not sympy.false:
                pairs.append((value.xreplace(rule), condition))
            if condition is sympy.true:
                break
        return self.func(*pairs) if pairs else sympy.nan, True


def _replaced(condition: sympy.Basic, rule: Any) -> sympy.Basic:
    try:
        return condition.xreplace(rule)
    except TypeError:
        if isinstance(condition, sympy.And | sympy.Or):
            return condition.func(*(_replaced(part, rule) for part in condition.args))
        return sympy.false


def piecewise_of(pairs: list[tuple[sympy.Basic, sympy.Basic]]) -> sympy.Piecewise:
    """Unevaluated, and sympy's own class unless a condition has a divisor, a root or a logarithm in it."""
    parts = (part for _, condition in pairs for part in sympy.preorder_traversal(condition))
    is_partial = any(
        (isinstance(part, sympy.log) or (part.is_Pow and not (part.exp.is_Integer and part.exp.p > 0)))
        and part.free_symbols
        for part in parts
    )
    return (Piecewise if is_partial else sympy.Piecewise)(*pairs, evaluate=False)
