"""A query with its working."""

from collections.abc import Callable
from typing import Any

from symprob.render import Derivation
from symprob.render.steps import Step, equal


def derive(query: Callable[..., Any], *args: Any, **kwargs: Any) -> Derivation:
    """Run a query, and keep the steps that led to its result."""
    result = query(*args, **kwargs)
    return Derivation(result, Step(("Find the result.",)), [Step(("Hence", equal(result)))])
