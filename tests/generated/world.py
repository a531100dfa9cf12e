"""The oracle's sample space: weighted outcomes, listed in full where that is possible, else quasi-random.

A variable is an array with one value for each outcome. Each listed variable adds a leading axis; the last axis holds
the quasi-random points, in independent batches whose spread measures the error.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from scipy import special, stats

BATCHES, BATCH_SIZE, DIMENSIONS = 16, 2048, 16
POINTS = BATCHES * BATCH_SIZE
MOST_OUTCOMES, MOST_AXES = 150_000, 28
# The first coordinates are crowded towards 0 and 1 by these powers, and weighted to match, so that tails are seen.
STRETCHES = (3, 2, 2)

# Each gives the scipy distribution, its shapes, its location and its scale.
CONTINUOUS_FAMILIES = {
    "Uniform": lambda a, b: (stats.uniform, (), a, b - a),
    "Triangular": lambda a, b, c: (stats.triang, ((c - a) / (b - a),), a, b - a),
    "Beta": lambda alpha, beta: (stats.beta, (alpha, beta), 0, 1),
    "Normal": lambda mean, std: (stats.norm, (), mean, std),
    "LogNormal": lambda mean, std: (stats.lognorm, (std,), 0, np.exp(mean)),
    "Exponential": lambda rate: (stats.expon, (), 0, 1 / rate),
    "Gamma": lambda shape, scale: (stats.gamma, (shape,), 0, scale),
    "InverseGamma": lambda shape, scale: (stats.invgamma, (shape,), 0, scale),
    "ChiSquared": lambda k: (stats.chi2, (k,), 0, 1),
    "FDistribution": lambda d1, d2: (stats.betaprime, (d1 / 2, d2 / 2), 0, d2 / d1),
    "StudentT": lambda nu: (stats.t, (nu,), 0, 1),
    "Cauchy": lambda loc, scale: (stats.cauchy, (), loc, scale),
    "Laplace": lambda loc, scale: (stats.laplace, (), loc, scale),
    "Logistic": lambda loc, scale: (stats.logistic, (), loc, scale),
    "Pareto": lambda xm, alpha: (stats.pareto, (alpha,), 0, xm),
    "Weibull": lambda scale, shape: (stats.weibull_min, (shape,), 0, scale),
    "Rayleigh": lambda sigma: (stats.rayleigh, (), 0, sigma),
    "Gumbel": lambda scale, loc: (stats.gumbel_r, (), loc, scale),
}


def _choose(n, k):
    return np.where(k <= n, special.binom(n, np.minimum(k, n)), 0)


def _binomial(n, p):
    return lambda k: _choose(n, k) * p**k * (1 - p) ** np.maximum(n - k, 0)


def _beta_binomial(n, alpha, beta):
    return lambda k: _choose(n, k) * special.beta(k + alpha, np.maximum(n - k, 0) + beta) / special.beta(alpha, beta)


# Each gives the mass function on 0, 1, 2, ...
COUNTING_FAMILIES = {
    "Bernoulli": lambda p: _binomial(1, p),
    "Binomial": _binomial,
    "BetaBinomial": _beta_binomial,
    "Die": lambda sides: lambda k: ((k >= 1) & (k <= sides)) / sides,
    "Geometric": lambda p, start=1: lambda k: (k >= start) * p * (1 - p) ** np.maximum(k - start, 0),
    "NegativeBinomial": lambda r, p: lambda k: special.binom(k + r - 1, k) * p**r * (1 - p) ** k,
    "Poisson": lambda rate: lambda k: np.exp(special.xlogy(k, rate) - rate - special.gammaln(k + 1)),
    "Hypergeometric": lambda total, marked, n: lambda k: stats.hypergeom.pmf(k, total, marked, n),
}
LARGEST_COUNT = 400
NEGLIGIBLE_MASS = 1e-22


class CannotList(Exception):
    """The outcomes are continuous, or too many to list."""


@cache
def _quasi_random_points() -> np.ndarray:
    return np.vstack([stats.qmc.Sobol(DIMENSIONS, seed=seed, bits=52).random(BATCH_SIZE) for seed in range(BATCHES)]).T


@lru_cache(maxsize=128)
def _coordinate(dimension: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Levels in (0, 1), their complements without rounding, and their weights."""
    plain = (
        _quasi_random_points()[dimension] if dimension < DIMENSIONS else np.random.default_rng(dimension).random(POINTS)
    )
    power = STRETCHES[dimension] if dimension < len(STRETCHES) else 1
    low, high = plain**power, (1 - plain) ** power
    return low / (low + high), high / (low + high), power * (plain * (1 - plain)) ** (power - 1) / (low + high) ** 2


def _standard_values(family, shapes: tuple, dimension: int) -> np.ndarray:
    level, complement, _ = _coordinate(dimension)
    values, lower = np.empty(POINTS), level < 0.5
    for side, inverse, levels in ((lower, family.ppf, level), (~lower, family.isf, complement)):
        values[side] = inverse(levels[side], *(shape[side] if np.ndim(shape) else shape for shape in shapes))
    return values


_remembered_standard_values = lru_cache(maxsize=400)(_standard_values)


class World:
    """The outcomes so far, and their weights."""

    def __init__(self, exact: bool) -> None:
        self.exact = exact
        self.weight = np.ones(1 if exact else POINTS)
        # Whether a support was cut short, so that a sum over it may be missing an infinite tail.
        self.truncated = False
        self._dimensions = 0

    def _next_dimension(self) -> int:
        if self.exact:
            raise CannotList
        self.weight = self.weight * _coordinate(self._dimensions)[2]
        self._dimensions += 1
        return self._dimensions - 1

    def observe(self, density) -> None:
        if self.exact:
            raise CannotList
        self.weight = self.weight * density

    def uniform(self) -> np.ndarray:
        return _coordinate(self._next_dimension())[0]

    def continuous(self, family, shapes: tuple, location, scale) -> np.ndarray:
        dimension = self._next_dimension()
        if not any(np.ndim(shape) for shape in shapes):
            return location + scale * _remembered_standard_values(family, shapes, dimension)
        # Random shapes take few values, and inverting a cdf is slow enough to be worth remembering for each.
        rows = np.round(np.column_stack([np.broadcast_to(shape, POINTS) for shape in shapes]), 12)
        if any(len(np.unique(column)) > 6 for column in rows.T):
            return location + scale * _standard_values(family, tuple(rows.T), dimension)
        values, pending = np.full(POINTS, np.nan), np.isfinite(rows).all(axis=1)
        while pending.any():
            row = rows[pending.argmax()]
            alike = (rows == row).all(axis=1)
            values[alike] = _remembered_standard_values(family, tuple(row), dimension)[alike]
            pending &= ~alike
        return location + scale * values

    def count(self, mass: Callable, limit: int = LARGEST_COUNT) -> np.ndarray:
        """A new variable on 0, 1, 2, ... with the given mass function, which is negligible near the limit."""
        if self.exact:
            return self._listed_count(mass, limit)
        level = self.uniform()
        if np.ndim(mass(0.0)) == 0:
            cumulative = np.cumsum(mass(np.arange(LARGEST_COUNT, dtype=float)))
            return np.searchsorted(cumulative / cumulative[-1], level).astype(float)
        values, cumulative = np.zeros(POINTS), 0.0
        for k in range(LARGEST_COUNT // 4):
            cumulative = cumulative + mass(float(k))
            beyond = cumulative < level - 1e-14
            if not beyond.any():
                return values
            values += beyond
        return np.where(beyond, np.nan, values)

    def _listed_count(self, mass: Callable, limit: int) -> np.ndarray:
        if np.size(mass(0.0)) * limit > 10 * MOST_OUTCOMES or self.weight.ndim > MOST_AXES:
            raise CannotList
        values = np.arange(limit, dtype=float).reshape(-1, *[1] * self.weight.ndim)
        masses = mass(values)
        largest = masses.reshape(limit, -1).max(axis=1)
        kept = largest > NEGLIGIBLE_MASS
        self.truncated |= bool(largest[~kept].any())
        if kept[-1] or np.isnan(largest).any() or kept.sum() * self.weight.size > MOST_OUTCOMES:
            raise CannotList
        self.weight = self.weight * masses[kept]
        return values[kept]

    def index(self, masses: list) -> np.ndarray:
        """A new variable that is i with probability masses[i]."""
        position = self.count(lambda k: sum((k == i) * mass for i, mass in enumerate(masses)), len(masses) + 1)
        return np.nan_to_num(position).astype(int)
