"""Plots for the HTML report, embedded so that the file works offline."""

import base64
import html
import io
from importlib import import_module

from sympy import Expr

from symprob import queries
from symprob.checking.targets import arguments_of
from symprob.errors import SymprobError
from symprob.model.parameters import parameters_of
from symprob.worksheet.entries import Entry

_FRAME = (0.17, 0.17, 0.79, 0.71)  # fixed, since matplotlib's own layout draws the whole figure twice more


def _law_of(entry: Entry) -> queries.Law | None:
    """The law that a query describes, if it is of one variable and has no unknown parameters."""
    if entry.problem is None or entry.statement.is_check or not entry.problem.is_single:
        return None
    (question,) = entry.problem.questions
    arguments = arguments_of(question)
    if parameters_of(question.expressions()).difference(arguments) or not isinstance(question.subject, Expr):
        return None
    if isinstance(entry.value, queries.Law):
        return entry.value
    return question.asking(queries.law, question.subject).solve() if arguments else None


def figure_of(entry: Entry) -> str:
    try:
        if (law := _law_of(entry)) is None:
            return ""
        figure = import_module("matplotlib.figure").Figure(figsize=(6, 2.8))
        ax = figure.add_axes(_FRAME)
        ax.locator_params(nbins=6)
        law.plot("cdf" if entry.problem and entry.problem.questions[0].name == "cdf" else None, ax=ax)
    except SymprobError as error:
        return f"<p>There is no plot: {html.escape(str(error))}</p>"
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"
    return f'<img alt="A plot for {html.escape(entry.statement.shown)}" src="{source}">'
