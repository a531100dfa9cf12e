"""A quick sufficient test that an expectation exists, so that the order of integration cannot matter."""

import sympy

from symprob.calculus.complexes import real_part
from symprob.calculus.decisions import NONNEG, surely
from symprob.engine.nodes import Node, linear_parts
from symprob.engine.sources import DensityLaw, NamedLaw, RowsLaw, Source, TermsLaw, ancestry
from symprob.families.continuous import NORMAL

_BOUNDED_FUNCTIONS = (sympy.sin, sympy.cos, sympy.atan, sympy.asin, sympy.acos, sympy.erf, sympy.erfc, sympy.tanh)


def has_all_moments(item: Node) -> bool:
    if not item.variables or item.op in ("rel", "and", "or"):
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
    if not item.variables or item.op in ("rel", "and", "or"):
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
        return item.data in _BOUNDED_FUNCTIONS or (item.data is sympy.log and not strict and _family(u) is not None)
    return item.op not in ("formula", "likelihood") and all(_is_tame(arg, light, bounded, strict) for arg in item.args)


def _family(item: Node) -> object:
    return getattr(item.data.law, "family", None) if item.op == "var" and not item.data.parents else None
