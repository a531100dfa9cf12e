"""The oracle's entropies, divergences and tests of independence.

Where the outcomes are not listed, the values are put in bins, which can only lose information.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from .interpreter import snapped
from .outcomes import Estimate, Expected, Outcomes

BINS = 6
LISTED_ERROR, BINNED_ERROR = 1e-7, 0.05
FEWEST_BINNED_POINTS = 4000
UNKNOWN = Expected({None: None})

Group = list[np.ndarray]


def _cells(group: Group, size: int, exact: bool) -> np.ndarray:
    """For each outcome, the number of the group's joint value, or of its bin."""
    cells = np.zeros(size, int)
    for values in map(snapped, group):
        distinct, index = np.unique(values, return_inverse=True)
        if not exact and len(distinct) > BINS:
            index = np.searchsorted(np.quantile(values, np.arange(1, BINS) / BINS), values)
        cells = np.unique(cells * (index.max() + 1) + index, return_inverse=True)[1]
    return cells


def _joint_entropy(outcomes: Outcomes, group: Group) -> float:
    return special.entr(np.bincount(_cells(group, outcomes.weight.size, outcomes.exact), outcomes.weight)).sum()


def _can_be_binned(outcomes: Outcomes, *groups: Group) -> bool:
    return sum(map(len, groups)) <= 3 and 1 / (outcomes.weight**2).sum() > FEWEST_BINNED_POINTS


def _entropy(outcomes: Outcomes, group: Group, held: Group) -> Expected:
    if not outcomes.exact:
        return UNKNOWN
    return Expected({None: Estimate(_joint_entropy(outcomes, group + held) - _joint_entropy(outcomes, held), 1e-6)})


def _shared(outcomes: Outcomes, first: Group, second: Group, held: Group) -> Estimate | None:
    # To bin what is given would add information.
    binned = any(len(np.unique(values)) > BINS for values in held)
    if not outcomes.exact and (binned or not _can_be_binned(outcomes, first, second, held)):
        return None
    a, b, both, none = (_joint_entropy(outcomes, group + held) for group in (first, second, first + second, []))
    return Estimate(a + b - both - none, LISTED_ERROR if outcomes.exact else BINNED_ERROR, not outcomes.exact)


def _independent(outcomes: Outcomes, first: Group, second: Group, held: Group) -> Expected:
    shared = _shared(outcomes, first, second, held)
    if shared and shared.value > shared.error:
        return Expected({None: Estimate(0)})
    if not outcomes.exact or outcomes.truncated:
        return UNKNOWN
    masses = []
    for group in first + second, [], first, second:
        cells = _cells(group + held, outcomes.weight.size, True)
        masses.append(np.bincount(cells, outcomes.weight)[cells])
    return Expected({None: Estimate(float(np.allclose(masses[0] * masses[1], masses[2] * masses[3], 1e-10, 0)))})


def _two_laws(outcomes: Outcomes, first: Group, second: Group) -> tuple[np.ndarray, np.ndarray]:
    size = outcomes.weight.size
    cells = _cells([np.concatenate(pair) for pair in zip(first, second)], 2 * size, outcomes.exact)
    return tuple(np.bincount(half, outcomes.weight, cells.max() + 1) for half in (cells[:size], cells[size:]))


def _kl(outcomes: Outcomes, first: Group, second: Group, _held: Group) -> Expected:
    p, q = _two_laws(outcomes, first, second)
    if outcomes.exact and not outcomes.truncated:
        return Expected({None: Estimate(special.rel_entr(p, q).sum(), LISTED_ERROR)})
    if not outcomes.exact and not _can_be_binned(outcomes, first):
        return UNKNOWN
    # What was cut off or never met might lie anywhere, and to add it to each cell can only lower the sum.
    if outcomes.exact:
        return Expected({None: Estimate(special.rel_entr(p, q + 1e-18).sum(), LISTED_ERROR, is_lower_bound=True)})
    return Expected({None: Estimate(special.rel_entr(p, q + 0.005).sum(), BINNED_ERROR, is_lower_bound=True)})


def _cross_entropy(outcomes: Outcomes, first: Group, second: Group, _held: Group) -> Expected:
    if not outcomes.exact or outcomes.truncated:
        return UNKNOWN
    return Expected({None: Estimate(-special.xlogy(*_two_laws(outcomes, first, second)).sum(), LISTED_ERROR)})


def from_densities(query: str, outcomes: Outcomes, first: Callable, second: Callable | None = None) -> Expected:
    """For variables of continuous families with fixed parameters, from the logarithms of their densities."""
    values = outcomes.quantities[0]
    if query in ("independent", "mutual_information"):
        same = first is second
        return Expected({None: Estimate(float(not same) if query == "independent" else np.inf if same else 0.0)})
    logarithms = (first(values) if query == "kl" else 0) - (second or first)(values)
    if outcomes.weight[np.isposinf(logarithms)].sum() > 0.01:
        return Expected({None: Estimate(np.inf)})
    return Expected({None: outcomes.mean(logarithms)})


ANSWERS: dict[str, Callable[..., Expected]] = {
    "entropy": _entropy,
    "mutual_information": lambda *arguments: Expected({None: _shared(*arguments)}),
    "independent": _independent,
    "kl": _kl,
    "cross_entropy": _cross_entropy,
}
