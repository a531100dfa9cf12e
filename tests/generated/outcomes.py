"""Averages over weighted outcomes, as ranges wide enough that a right answer stays inside them."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from .interpreter import snapped
from .world import BATCH_SIZE, BATCHES

# With 16 batches, a right answer lies this many standard errors out about once in a million comparisons.
STANDARD_ERRORS = 8
ROUNDING = 1e-8
FEWEST_POINTS = 400


@dataclass(frozen=True)
class Estimate:
    """A value and its greatest error. The value is nan where the quantity does not exist."""

    value: complex
    error: float = 0.0
    is_lower_bound: bool = False

    def admits(self, number: complex, slack: float = 0.0) -> bool:
        if self.is_lower_bound and number.real > self.value and abs(number.imag) <= slack:
            return True
        if not np.isfinite(self.value):
            return bool(np.isnan(number)) if np.isnan(self.value) else number == self.value
        return abs(number - self.value) <= self.error + slack

    def __str__(self) -> str:
        prefix = "at least " if self.is_lower_bound else ""
        return f"{prefix}{self.value:.8g}" + (f" +- {self.error:.2g}" if self.error > 1e-6 else "")


@dataclass
class Expected:
    """The oracle's findings. An estimate is None where the oracle cannot tell."""

    # By the value of the function's argument; a query without one has the single key None.
    values: dict[Fraction | None, Estimate | None] = field(default_factory=dict)
    # For a pdf: the probability between each cut and the next.
    cuts: list[float] = field(default_factory=list)
    masses: list[Estimate] = field(default_factory=list)
    # Why the query has no answer, if it has none.
    undefined: str | None = None

    @property
    def surely_defined(self) -> bool:
        return bool(self.masses) or any(known and not np.isnan(known.value) for known in self.values.values())


class Outcomes:
    """The outcomes of positive weight that meet the condition."""

    def __init__(self, weight: np.ndarray, exact: bool, truncated: bool, quantities: list[np.ndarray]) -> None:
        weight, *quantities = (array.ravel() for array in np.broadcast_arrays(weight, *quantities))
        lost = np.isnan(weight) | np.any(np.isnan(quantities), axis=0)
        self.lost_share = np.nan_to_num(weight[lost], nan=1.0).sum() / max(np.nansum(weight), 1e-300)
        kept = (weight > 0) & ~lost
        self.exact, self.truncated = exact, truncated
        self.weight = weight[kept] / weight[kept].sum()
        self.quantities = [quantity[kept] for quantity in quantities]
        self._batch = np.flatnonzero(kept) // BATCH_SIZE

    @property
    def reliable(self) -> bool:
        if self.lost_share > 1e-7 or not self.weight.size:
            return False
        return self.exact or (self.weight.size >= FEWEST_POINTS and self.weight.max() < 0.01)

    def probability(self, event: np.ndarray) -> Estimate:
        return self._average(event.astype(float), scale=1.0)

    def mean(self, values: np.ndarray) -> Estimate | None:
        """None if a few outcomes, or the rarest ones, carry so much of the sum that it may diverge."""
        shares = self.weight * np.abs(values)
        total = shares.sum()
        if not np.isfinite(total) or self.lost_share:
            return None
        if self.truncated and shares[self.weight < 1e-17].sum() > 1e-10 * total:
            return None
        if not self.exact and (shares.max() > 0.006 * total or shares[self.weight < 1e-9].sum() > 1e-3 * total):
            return None
        return self._average(values, scale=max(total, 0.2))

    def mean_or_bound(self, values: np.ndarray) -> Estimate | None:
        """Where the mean may diverge, capping values of one sign still bounds it, which exposes a continued formula."""
        estimate = self.mean(values)
        if estimate or values.min() < 0:
            return estimate
        capped = self.mean(np.minimum(values, 20))
        return capped and replace(capped, is_lower_bound=True)

    def _average(self, values: np.ndarray, scale: float) -> Estimate:
        average = float((self.weight * values).sum())
        if self.exact:
            return Estimate(average, ROUNDING * scale)
        deviations = self.weight * (values - average)
        residuals = np.bincount(self._batch, deviations, BATCHES) * BATCHES
        standard_error = residuals.std(ddof=1) / np.sqrt(BATCHES)
        # The spread misses a jump that every batch meets alike, and a region that no point fell in.
        unseen = BATCHES / 2 * np.abs(deviations).max() + 4 * self.weight.max() * scale
        return Estimate(average, STANDARD_ERRORS * standard_error + unseen)

    def covariance(self, first: np.ndarray, second: np.ndarray) -> Estimate | None:
        means = self.mean(first), self.mean(second)
        if None in means:
            return None
        product = self.mean((first - means[0].value) * (second - means[1].value))
        return product and Estimate(product.value, product.error + means[0].error * means[1].error)

    def central_moment(self, values: np.ndarray, order: int) -> Estimate | None:
        centre = self.mean(values)
        found = centre and self.mean((values - centre.value) ** order)
        if found is None:
            return None
        slope = order * (self.weight * (np.abs(values - centre.value) + centre.error) ** (order - 1)).sum()
        return Estimate(found.value, found.error + slope * centre.error)

    def quantiles(self, levels: list[float]) -> np.ndarray:
        order = np.argsort(self.quantities[0])
        positions = np.searchsorted(np.cumsum(self.weight[order]), levels)
        return self.quantities[0][order[np.minimum(positions, order.size - 1)]]

    def atoms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct values, the mass of each, and how many outcomes have each."""
        values, index, repeats = np.unique(snapped(self.quantities[0]), return_inverse=True, return_counts=True)
        return values, np.bincount(index, self.weight), repeats
