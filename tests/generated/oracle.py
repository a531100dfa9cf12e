"""What the answer to a problem must be, as ranges wide enough that a right answer stays inside them."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from .interpreter import COARSE_BITS, FINE_BITS, interpret, snapped
from .problem import Problem, Setting
from .world import BATCH_SIZE, BATCHES

# With 16 batches, a right answer lies this many standard errors out about once in a million comparisons.
STANDARD_ERRORS = 8
ROUNDING = 1e-8
FEWEST_POINTS = 400


@dataclass(frozen=True)
class Estimate:
    """A value and its greatest error. The value is nan where the quantity does not exist."""

    value: float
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

    def quantiles(self, levels: list[float]) -> np.ndarray:
        order = np.argsort(self.quantities[0])
        positions = np.searchsorted(np.cumsum(self.weight[order]), levels)
        return self.quantities[0][order[np.minimum(positions, order.size - 1)]]

    def atoms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct values, the mass of each, and how many outcomes have each."""
        values, index, repeats = np.unique(snapped(self.quantities[0]), return_inverse=True, return_counts=True)
        return values, np.bincount(index, self.weight), repeats


def expected_of(problem: Problem, setting: Setting, bits: int = FINE_BITS) -> Expected:
    if problem.divergence:
        return Expected({None: Estimate(float(problem.divergence.replace("oo", "inf")))})
    with warnings.catch_warnings(action="ignore"):
        model = interpret(problem, setting, bits)
        world = model.world
        quantities = [np.asarray(model.value(argument), dtype=float) for argument in problem.arguments]
        if problem.query == "entropy" and problem.arguments[0] in model.log_densities:
            quantities.append(model.log_densities[problem.arguments[0]]())
        weight = world.weight * (model.value(problem.given) if problem.given and not problem.pin else 1)
        outcomes = Outcomes(weight, world.exact, world.truncated, quantities)
        if world.exact and not world.truncated and not weight.any():
            return Expected(undefined="the condition cannot happen")
        if not outcomes.reliable:
            return Expected()
        return ANSWERS[problem.query](outcomes, *outcomes.quantities)


def depends_on_rounding(problem: Problem, setting: Setting, point: Fraction | None, estimate: Estimate) -> bool:
    """Whether ties that only floats see, such as 1 + X**2 == 1 for a tiny X, move the estimate."""
    coarse = expected_of(problem, setting, COARSE_BITS).values.get(point)
    return coarse is not None and abs(coarse.value - estimate.value) > estimate.error


def _probes(outcomes: Outcomes, levels: list[float]) -> list[Fraction]:
    """Short fractions near the quantiles, which land on any atoms there."""
    quantiles = outcomes.quantiles(levels)
    return [Fraction(float(value)).limit_denominator(12) for value in quantiles if abs(value) < 200]


def _cdf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    points = {*_probes(outcomes, [0.15, 0.5, 0.9]), Fraction(-5, 2), Fraction(0), Fraction(1), Fraction(15, 2)}
    values = snapped(values)
    return Expected({point: outcomes.probability(values <= snapped(point)) for point in sorted(points)})


def _pmf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    points = {*_probes(outcomes, [0.15, 0.5, 0.9]), *map(Fraction, (-1, 0, 0.5, 1, 7))}
    values = snapped(values)
    return Expected({point: outcomes.probability(values == snapped(point)) for point in sorted(points)})


def _pdf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    _, masses, repeats = outcomes.atoms()
    atom = masses[repeats > 2].max(initial=0)
    if outcomes.exact or atom > 0.03:
        return Expected(undefined="the law has an atom")
    cuts = [-np.inf, *outcomes.quantiles([0.1, 0.35, 0.45, 0.7, 0.9]), np.inf]
    if atom > 1e-6 or cuts[-2] - cuts[1] < 1e-9:
        return Expected()
    # The odd offset keeps the points off the ends of pieces, where a density may take any value.
    points = [point + Fraction(1, 97) for point in (*_probes(outcomes, [0.2, 0.8]), Fraction(-5, 2), Fraction(15, 2))]
    between = [outcomes.probability((values > low) & (values <= high)) for low, high in zip(cuts, cuts[1:])]
    return Expected(dict.fromkeys(points), cuts, between)


def _quantile(outcomes: Outcomes, values: np.ndarray, levels: np.ndarray) -> Expected:
    level = levels[0]
    if outcomes.exact:
        low = high = outcomes.quantiles([level - 1e-12])[0]
    else:
        middle = outcomes.quantiles([level])[0]
        error = max(outcomes.probability(values <= middle).error, outcomes.probability(values < middle).error)
        low, high = outcomes.quantiles([level - error, level + error])
    return Expected({None: Estimate((low + high) / 2, (high - low) / 2 + ROUNDING * (1 + abs(high)))})


def _mgf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    points = Fraction(-1), Fraction(0), Fraction(1, 4), Fraction(1)
    return Expected({point: outcomes.mean_or_bound(np.exp(float(point) * values)) for point in points})


def _entropy(outcomes: Outcomes, _values: np.ndarray, log_density: np.ndarray | None = None) -> Expected:
    if log_density is not None:
        return Expected({None: outcomes.mean(-log_density)})
    if not outcomes.exact:
        return Expected({None: None})
    masses = outcomes.atoms()[1]
    return Expected({None: Estimate(float(-(masses * np.log(masses)).sum()), 1e-6)})


ANSWERS: dict[str, Callable[..., Expected]] = {
    "P": lambda outcomes, event: Expected({None: outcomes.probability(event)}),
    "E": lambda outcomes, values: Expected({None: outcomes.mean_or_bound(values)}),
    "Var": lambda outcomes, values: Expected({None: outcomes.covariance(values, values)}),
    "Cov": lambda outcomes, first, second: Expected({None: outcomes.covariance(first, second)}),
    "cdf": _cdf,
    "pmf": _pmf,
    "pdf": _pdf,
    "quantile": _quantile,
    "mgf": _mgf,
    "entropy": _entropy,
}
