"""Random draws."""

from typing import Any, Unpack

from symprob.engine.drawing import Drawer
from symprob.engine.given import Given
from symprob.engine.nodes import Node
from symprob.engine.solving import Options, Query, listed, solve, split_given
from symprob.errors import LimitError, ModelError
from symprob.model.numbers import exact

MAX_DRAWS = 50_000_000


class _Draws:
    """A holder that the tidying of cases compares by identity."""

    def __init__(self, columns: list[Any]) -> None:
        self.columns = columns


def sample(X: Any, size: int, seed: Any = None, **options: Unpack[Options]) -> Any:
    """A numpy array of draws of an expression; for a tuple of them, one column each. Labels come as strings.

    >>> draws = sample(Die("D"), 1000, seed=1)
    >>> draws.shape, int(draws.min()), int(draws.max())
    ((1000,), 1, 6)
    """
    import numpy  # slow to import, and only needed here

    count = exact(size, "the size")
    if not count.is_Integer or count < 0 or split_given(options.get("given"))[1]:
        raise ModelError("sample needs a whole number of draws, and can be given only events.")
    if count > MAX_DRAWS:
        raise LimitError(f"sample makes at most {MAX_DRAWS:,} draws at a time.")
    subjects = [exact(item, "the variable of sample") for item in listed(X)]

    try:
        generator = numpy.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ModelError(f"the seed must be a whole number, 0 or more, but it is {seed!r:.60}.") from None

    def compute(given: Given, *nodes: Node) -> _Draws:
        return _Draws(Drawer(generator).conditional(given, list(nodes), int(count)))

    columns = solve(Query(compute, subjects, labels=True, spell=lambda draws: draws.columns, edges=False), **options)
    return numpy.column_stack(columns) if listed(X)[0] is not X else columns[0]
