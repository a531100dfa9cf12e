"""Sets of points, intervals and runs of integers, as modes and supports are."""

import sympy

from symprob.calculus.decisions import settled
from symprob.calculus.form import Form
from symprob.calculus.writing import write

Spans = tuple[tuple[Form | None, Form | None, bool], ...]  # two ends, and whether only the integers between count


def as_set(spans: Spans) -> sympy.Set:
    points, others = [], []
    for low, high, whole in spans:
        a, b = (side * sympy.oo if end is None else write(settled(end)) for end, side in ((low, -1), (high, 1)))
        if a == b:
            points.append(a)
        elif whole and (b - a).is_Integer and b - a < 1000:
            points += [a + i for i in range(b - a + 1)]
        else:
            others.append(sympy.Range(a, b + 1) if whole else sympy.Interval(a, b))
    return sympy.Union(sympy.FiniteSet(*points), *others) if others else sympy.FiniteSet(*points)
