"""Plots that take more than one law to draw."""

from typing import Any, Unpack

import sympy

from symprob.engine.solving import Options
from symprob.errors import UnsupportedError
from symprob.queries.distributions import pdf, pmf
from symprob.queries.laws import law
from symprob.queries.moments import P
from symprob.render import text
from symprob.render.curves import Span, numeric
from symprob.render.plots import plot_law, plot_surface, shade
from symprob.render.shown import conditions_in, operator


def plot_event(X: Any, event: Any, *, ax: Any = None, span: Span | None = None, **options: Unpack[Options]) -> Any:
    """Draw the law of X with an event shaded, and return the `Axes`. The shaded area is the event's probability.

    >>> Z = Normal("Z", 0, 1)
    >>> plot_event(Z, abs(Z) > 2).get_legend().get_texts()[0].get_text()
    'P(|Z| > 2) = 0.0455'
    """
    chance, given = numeric(P(event, **options), [])(), conditions_in(options.get("given"))
    ax = plot_law(law(X, **options), ax=ax, span=span)
    if chance:
        inside: Options = {**options, "given": [*given, event]}
        shade(ax, law(X, **inside), chance, f"{text(operator('P', event, given=given))} = {chance:.4g}")
    return ax


def plot_joint(
    X: Any, Y: Any, *, ax: Any = None, xspan: Span | None = None, yspan: Span | None = None, **options: Unpack[Options]
) -> Any:
    """Draw the joint density or mass function of two expressions as a heat map, and return the `Axes`.

    >>> A, B = Uniform("A", 0, 1), Uniform("B", 0, 1)
    >>> plot_joint(A, A*B).get_ylabel()
    'A·B'
    """
    laws = [law(item, **options) for item in (X, Y)]
    for each in laws:
        if each.kind == "mixed" or each.kind == "discrete" and not each.support.is_subset(sympy.S.Integers):
            raise UnsupportedError(
                f"a joint plot needs continuous or whole-valued variables, and {text(each.expression)} is neither."
            )
    symbols = tuple(sympy.Dummy("x", real=True, integer=each.kind == "discrete" or None) for each in laws)
    query = pmf if all(x.is_integer for x in symbols) else pdf
    return plot_surface(ax, query((X, Y), symbols, **options), symbols, laws, [xspan, yspan])
