"""Any result, variable, law or derivation as LaTeX or as text."""

from typing import Any

import sympy

from symprob.model.samples import Sample
from symprob.model.variable import RandomVariable
from symprob.render.derivation import Derivation
from symprob.render.plain import Plain
from symprob.render.shown import Shown, conditions_in, declaration, family_member, related, with_phi, words
from symprob.render.tex import Tex


def is_law(item: Any) -> bool:
    return hasattr(item, "expression") and hasattr(item, "family")


def law_statement(law: Any, subject: Any = None) -> Shown:
    """θ | K = 2 ~ Beta(3, 99), perhaps with a shorter name for the subject."""
    subject = law.expression if subject is None else subject
    if given := conditions_in(law.options.get("given")):
        subject = related(subject, "given", Shown("conditions", tuple(given)))
    if law.record is None:
        return Shown("family", ("Law", (subject,)))
    return related(subject, "~", family_member(law.record, dict(zip(law.record.parameters, law.parameters))))


def _prepared(item: Any) -> Any:
    if is_law(item):
        return law_statement(item)
    if isinstance(item, Sample):
        return Shown("family", ("iid", (item.base, item.size)))
    if isinstance(item, Shown):
        return item
    if hasattr(item, "dtype"):
        item = item.tolist()
    if isinstance(item, tuple | list):
        return tuple(map(_prepared, item))
    if isinstance(item, dict):
        return {key: _prepared(value) for key, value in item.items()}
    if isinstance(item, float | sympy.Float):
        return Shown("decimal", (repr(float(item)),))
    return (
        item.applyfunc(with_phi)
        if isinstance(item, sympy.MatrixBase)
        else words(item)
        if isinstance(item, str)
        else with_phi(item)
    )


def latex(item: Any, declare: bool = True) -> str:
    r"""A result, event, variable, law or derivation in textbook notation.

    A variable on its own is shown with its law, unless `declare` is False.

    >>> print(latex(P(Normal("Z", 0, 1) > 2)))
    1 - \Phi(2)
    >>> print(latex(Beta("theta", 3, 99)))
    \theta \sim \mathrm{Beta}(3, 99)
    """
    if isinstance(item, Derivation):
        return item.latex()
    return Tex()(declaration(item) if declare and isinstance(item, RandomVariable) else _prepared(item))


def text(item: Any) -> str:
    """The same in Unicode text. `check` reads a result back from it.

    >>> print(text(pdf(Exponential("X", 2), x)))
    2·e^(-2x) for x ≥ 0; 0 otherwise
    """
    return str(item) if isinstance(item, Derivation) else Plain()(_prepared(item))


def notebook_latex(item: Any) -> str:
    """What `_repr_latex_` returns for a variable or a law."""
    return rf"$\displaystyle {latex(item)}$"
