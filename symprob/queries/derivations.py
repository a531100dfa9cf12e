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

    >>> print(derive(E, Uniform("X", 0, 2)))
    """
    name = getattr(query, "__name__", "")
    if not getattr(query, "__module__", "").startswith("symprob.queries") or name in ("sample", "derive") or "plot" in name:
        raise ModelError(f"derive takes an exact query and then its arguments, as in derive(pdf, Y, y), not {query!r:.60}.")
    named = signature(query).bind(*args, **kwargs).arguments
    options = {**named.pop("options", {}), **{key: named.pop(key) for key in _OPTIONS if key in named}}
    if name == "mle":
        named["data"] = list(named["data"])  # it may be an iterator, and is read twice
    narration = Narration(Question(name, list(named.values()), options))
    with listening(narration.listen):
        result = query(**named, **options)
    return narration.derivation(result)
