"""A quick sufficient test that an expectation exists, so that the order of integration cannot matter."""

import sympy

from symprob.calculus.complexes import real_part
from symprob.calculus.decisions import NONNEG, POS, surely, wholeness
from symprob.engine.nodes import EVENT_OPERATIONS, Node, linear_parts
from symprob.engine.sources import DensityLaw, NamedLaw, RowsLaw, Source, TermsLaw, ancestry
from symprob.families.continuous import NORMAL
from symprob.families.family import Family

_BOUNDED_FUNCTIONS = (sympy.sin, sympy.cos, sympy.atan, sympy.asin, sympy.acos, sympy.erf, sympy.erfc, sympy.tanh)


def has_all_moments(item: Node) -> bool:
    if not item.variables or item.op in EVENT_OPERATIONS:
        return True
    light: set[Source] = set()
    bounded: set[Source] = set()
    for source in ancestry([item]):
        if _source_is_tame(source, light, bounded, strict=True):
            bounded.add(source)
        if _source_is_tame(source, light, bounded, strict=False):
            light.add(source)
    return _is_tame(item, light, bounded, strict=False)


def _source_is_tame(source: Source, light: set[Source], bounded: set[Source], strict: bool) -> bool:
    """Whether it is bounded if strict, and otherwise whether it has every moment."""
    law = source.law
    if isinstance(law, NamedLaw):
        family = law.family
        if family.tails == "heavy" or (strict and family.tails != "bounded"):
            return False
        ends = [end for side in family.support(*law.inputs) for end in (side if isinstance(side, tuple) else [side])]
        if family.tails == "bounded":
            return all(_is_tame(end, light, bounded, strict) for end in ends if isinstance(end, Node))
        # Only a parameter that shifts, stretches or counts is sure to keep the tails as light as its own.
        return all(
            not p.variables or (name in (*family.adds, *family.scales) and _is_tame(p, light, bounded, False))
            for name, p in zip(family.parameters, law.inputs)
        )
    if isinstance(law, TermsLaw):
        return not strict and not law.given and has_all_moments(law.like)
    return isinstance(law, RowsLaw) or (isinstance(law, DensityLaw) and law.bounded)


def _is_tame(item: Node, light: set[Source], bounded: set[Source], strict: bool) -> bool:
    if not item.variables or item.op in EVENT_OPERATIONS:
        return True
    if item.op == "var":
        return item.data in (bounded if strict else light)
    if all(source.is_integer and source in bounded for source in item.variables):
        return True
    if item.op == "pow":
        base, exponent = item.args
        if exponent.op == "const":
            return surely(exponent.data, NONNEG) and _is_tame(base, light, bounded, strict)
        return not base.variables and _is_tame(exponent, light, bounded, True)
    if item.op == "fn":
        u = item.args[0]
        if item.data is sympy.exp:
            parts = linear_parts(u)[1]
            return all(
                not real_part(c) or _is_tame(part, light, bounded, True) or (not strict and _family(part) is NORMAL)
                for part, c in parts.items()
            )
        return item.data in _BOUNDED_FUNCTIONS or (
            item.data is sympy.log and not strict and _has_tame_log(u, light, bounded)
        )
    return item.op not in ("formula", "likelihood") and all(_is_tame(arg, light, bounded, strict) for arg in item.args)


def _has_tame_log(item: Node, light: set[Source], bounded: set[Source]) -> bool:
    """Whether the logarithm of the node's size has every moment, as it does for any named variable."""
    if item.op in ("affine", "add"):
        shift, parts = linear_parts(item)
        positive = surely(shift, NONNEG) and all(
            surely(c, POS) and _is_never_negative(part) for part, c in parts.items()
        )
        return positive and all(_has_tame_log(part, light, bounded) for part in parts)
    if item.op == "fn" and item.data is sympy.exp:
        return _is_tame(item.args[0], light, bounded, False)
    if item.op in ("mul", "abs") or (item.op == "pow" and not item.args[1].variables):
        return all(_has_tame_log(arg, light, bounded) for arg in item.args if arg.variables)
    return _family(item) is not None


def _is_never_negative(item: Node) -> bool:
    if item.op == "pow" and item.args[1].op == "const" and wholeness(item.args[1].data / 2):
        return True
    if item.op in ("pow", "mul"):
        return all(map(_is_never_negative, item.args[:1] if item.op == "pow" else item.args))
    if (family := _family(item)) is not None and all(p.op == "const" for p in item.data.law.inputs):
        return any(surely(low, NONNEG) for low in family.ends(*(p.data for p in item.data.law.inputs))[0])
    return item.op == "abs" or (item.op == "fn" and item.data is sympy.exp)


def _family(item: Node) -> Family | None:
    return getattr(item.data.law, "family", None) if item.op == "var" and not item.data.parents else None
