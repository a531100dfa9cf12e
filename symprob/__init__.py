"""Exact probability on sympy: laws of transformed variables, moments and posteriors, with the working shown."""

from sympy import symbols

from symprob import model, queries
from symprob.errors import LimitError, ModelError, SymprobError, UndefinedError, UnsupportedError
from symprob.model import *  # noqa: F403
from symprob.queries import *  # noqa: F403

__all__ = ["LimitError", "ModelError", "SymprobError", "UndefinedError", "UnsupportedError", "symbols"]
__all__ += [*model.__all__, *queries.__all__]
