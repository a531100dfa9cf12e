"""Exact probability on sympy: laws of transformed variables, moments and posteriors, with the working shown."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sympy import symbols

from symprob import model, queries
from symprob.errors import LimitError, ModelError, SymprobError, UndefinedError, UnsupportedError
from symprob.model import *  # noqa: F403
from symprob.queries import *  # noqa: F403
from symprob.render import Derivation, latex, notebook_latex

if TYPE_CHECKING:
    from symprob.checking import Verdict, check

__all__ = ["Derivation", "LimitError", "ModelError", "SymprobError", "UndefinedError", "UnsupportedError", "Verdict"]
__all__ += ["check", "latex", "symbols", *model.__all__, *queries.__all__]

model.RandomVariable._repr_latex_ = notebook_latex


def __getattr__(name: str) -> Any:
    """Checking brings a parser with it, so it is imported when it is first used."""
    if name in ("Verdict", "check"):
        return getattr(import_module("symprob.checking"), name)
    raise AttributeError(f"module 'symprob' has no attribute {name!r}")
