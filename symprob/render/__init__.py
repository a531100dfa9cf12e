"""Results and their working as text, LaTeX, Markdown and HTML, and laws as plots."""

from symprob.render.derivation import Derivation
from symprob.render.escaping import escape_latex
from symprob.render.formats import latex_document, mathml
from symprob.render.objects import latex, notebook_latex, text

__all__ = ["Derivation", "escape_latex", "latex", "latex_document", "mathml", "notebook_latex", "text"]
