"""Turns the results that are not formulas into something that the oracle can judge."""

import numpy as np
import sympy

import symprob


def named(law: symprob.Law) -> sympy.Expr:
    """A new variable of the family and parameters that a law claims to have."""
    if law.family is None:
        raise symprob.UnsupportedError("the law has no name.")
    options = {"start": 0} if "start=0" in repr(law) else {}
    return getattr(symprob, law.family)("named", *law.parameters, **options)


def share_below(draws: np.ndarray, level: sympy.Expr) -> sympy.Rational:
    return sympy.Rational(int((draws < float(level)).sum()), len(draws))
