"""A query's result with its working."""

from typing import Any

from symprob.render.formats import latex_document
from symprob.render.steps import Step
from symprob.render.writers import HtmlWriter, LatexWriter, MarkdownWriter, TextWriter


class Derivation:
    """What `derive` returns. `result` is the query's own result, and the last of the `steps` ends in it.

    >>> working = derive(E, Die("D"))
    >>> working.result, working.latex(document=True).splitlines()[0]
    (7/2, '\\\\documentclass{article}')
    """

    def __init__(self, result: Any, question: Step, steps: list[Step], assumptions: Any, data: list[Any]) -> None:
        self.result, self.question, self.steps = result, question, steps
        self.assumptions = assumptions  # what the model requires of its symbols
        self.data = data  # the conditions that the steps call "data"

    def latex(self, document: bool = False) -> str:
        """A fragment that needs amsmath and amssymb, or a whole file for pdflatex."""
        body = LatexWriter(self.data).document(self.question, self.steps)
        return latex_document(body) if document else body

    def markdown(self) -> str:
        """Markdown, with the formulas between dollar signs."""
        return MarkdownWriter(self.data).document(self.question, self.steps)

    def html(self) -> str:
        """An HTML fragment, with the formulas in MathML. It needs no script."""
        return f'<div class="derivation">\n{HtmlWriter(self.data).document(self.question, self.steps)}\n</div>'

    def __repr__(self) -> str:
        return TextWriter(self.data).document(self.question, self.steps)

    _repr_markdown_ = markdown
