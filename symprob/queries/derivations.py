"""A query with its working."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from symprob.engine.solving import listening
from symprob.errors import ModelError
from symprob.render import Derivation
from symprob.render.working.narration import Narration
from symprob.render.working.narrator import Question

_OPTIONS = ("given", "base")  # which some queries also take by position


def derive(query: Callable[..., Any], *args: Any, **kwargs: Any) -> Derivation:
    """Run a query, and show the steps that led to its result.

    >>> derive(P, Die("D") > 4)
    Suppose that D ~ Die(6). Find P(D > 4).
    <BLANKLINE>
    1. The event holds for 2 of the 6 equally likely values of D, namely 5, 6:
           P(D > 4) = 2/6 = 1/3 ≈ 0.3333
    """
    name = getattr(query, "__name__", "")
    if (
        not getattr(query, "__module__", "").startswith("symprob.queries")
        or name in ("sample", "derive")
        or "plot" in name
    ):
        raise ModelError(
            f"derive takes an exact query and then its arguments, as in derive(pdf, Y, y), not {query!r:.60}."
        )
    named = signature(query).bind(*args, **kwargs).arguments
    options = {**named.pop("options", {}), **{key: named.pop(key) for key in _OPTIONS if key in named}}
    if name == "mle":
        named["data"] = list(named["data"])  # it may be an iterator, and is read twice
    narration = Narration(Question(name, list(named.values()), options))
    with listening(narration.listen):
        result = query(**named, **options)
    return narration.derivation(result)
