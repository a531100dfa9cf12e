"""What the answer to each query must be."""

import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from . import information
from .interpreter import COARSE_BITS, FINE_BITS, interpret, snapped
from .outcomes import ROUNDING, Estimate, Expected, Outcomes
from .problem import DRAWS, Problem, Setting


def expected_of(problem: Problem, setting: Setting, bits: int = FINE_BITS) -> Expected:
    if problem.divergence:
        return Expected({None: Estimate(float(problem.divergence.replace("oo", "inf")))})
    with warnings.catch_warnings(action="ignore"):
        model = interpret(problem, setting, bits)
        world = model.world
        groups = [_listed(model.value(source)) for source in (*problem.arguments, f"[{', '.join(problem.held)}]")]
        weight = world.weight * (model.value(problem.given) if problem.given else 1)
        outcomes = Outcomes(weight, world.exact, world.truncated, [item for group in groups for item in group])
        if world.exact and not world.truncated and not weight.any():
            return Expected(undefined="the condition cannot happen")
        if not outcomes.reliable:
            return Expected()
        if problem.query in ("cdf", "pmf"):
            return ANSWERS[problem.query](outcomes, *outcomes.quantities, bits=bits)
        if problem.query not in information.ANSWERS:
            return ANSWERS[problem.query](outcomes, *outcomes.quantities)
        if (
            not problem.condition
            and not problem.held
            and all(name in model.log_densities for name in problem.arguments)
        ):
            return information.from_densities(problem.query, outcomes, *map(model.log_densities.get, problem.arguments))
        rest = iter(outcomes.quantities)
        return information.ANSWERS[problem.query](outcomes, *([next(rest) for _ in group] for group in groups))


def _listed(value: object) -> list[np.ndarray]:
    return [np.asarray(item, dtype=float) for item in (value if isinstance(value, tuple | list) else [value])]


def depends_on_rounding(problem: Problem, setting: Setting, point: Fraction | None, estimate: Estimate) -> bool:
    """Whether ties that only floats see, such as 1 + X**2 == 1 for a tiny X, move the estimate."""
    coarse = expected_of(problem, setting, COARSE_BITS).values.get(point)
    return coarse is not None and not estimate.admits(coarse.value)


def _probes(outcomes: Outcomes, levels: list[float]) -> list[Fraction]:
    """Short fractions near the quantiles, which land on any atoms there."""
    quantiles = outcomes.quantiles(levels)
    return [Fraction(float(value)).limit_denominator(12) for value in quantiles if abs(value) < 200]


def _cdf(outcomes: Outcomes, values: np.ndarray, bits: int) -> Expected:
    points = {*_probes(outcomes, [0.15, 0.5, 0.9]), Fraction(-5, 2), Fraction(0), Fraction(1), Fraction(15, 2)}
    values = snapped(values, bits)
    return Expected({point: outcomes.probability(values <= snapped(point, bits)) for point in sorted(points)})


def _pmf(outcomes: Outcomes, values: np.ndarray, bits: int) -> Expected:
    points = {*_probes(outcomes, [0.15, 0.5, 0.9]), *map(Fraction, (-1, 0, 0.5, 1, 7))}
    values = snapped(values, bits)
    return Expected({point: outcomes.probability(values == snapped(point, bits)) for point in sorted(points)})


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


def _quantile(outcomes: Outcomes, values: np.ndarray, level: float) -> Expected:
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


def _pgf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    points = Fraction(-1, 2), Fraction(0), Fraction(1, 2), Fraction(1), Fraction(5, 4)
    return Expected({point: outcomes.mean_or_bound(float(point) ** values) for point in points})


def _cf(outcomes: Outcomes, values: np.ndarray) -> Expected:
    found = {}
    for point in Fraction(-1), Fraction(0), Fraction(1, 2):
        real, imaginary = (outcomes.mean(wave(float(point) * values)) for wave in (np.cos, np.sin))
        found[point] = (
            real and imaginary and Estimate(complex(real.value, imaginary.value), real.error + imaginary.error)
        )
    return Expected(found)


def _std(outcomes: Outcomes, values: np.ndarray) -> Expected:
    if (variance := outcomes.covariance(values, values)) is None:
        return Expected({None: None})
    low, high = (np.sqrt(max(variance.value + side * variance.error, 0)) for side in (-1, 1))
    return Expected({None: Estimate((low + high) / 2, (high - low) / 2)})


def _standardised(outcomes: Outcomes, top: Estimate | None, *scales: np.ndarray) -> Expected:
    """A moment over the standard deviation of each of the scales."""
    if outcomes.exact and not outcomes.truncated and any(np.ptp(snapped(values)) == 0 for values in scales):
        return Expected(undefined="a variance is zero")
    variances = [outcomes.covariance(values, values) for values in scales]
    if top is None or not all(variance and variance.value > 4 * variance.error for variance in variances):
        return Expected({None: None})
    ends = [np.prod([np.sqrt(v.value + side * v.error) for v in variances]) for side in (-1, 1)]
    corners = [(top.value + side * top.error) / end for side in (-1, 1) for end in ends]
    return Expected({None: Estimate((min(corners) + max(corners)) / 2, np.ptp(corners) / 2)})


def _shape(order: int, outcomes: Outcomes, values: np.ndarray) -> Expected:
    return _standardised(outcomes, outcomes.central_moment(values, order), *[values] * order)


def _members(outcomes: Outcomes, is_member: Callable[[np.ndarray], np.ndarray]) -> Expected:
    """For a set of atoms, chosen by their masses: 1 at some points that are in it, and 0 at some that are not."""
    if not outcomes.exact:
        return Expected()
    values, masses, _ = outcomes.atoms()
    members = values[is_member(masses)]
    near = [*members[:3], *members[-1:], *values[:2], *outcomes.quantiles([0.3, 0.6]), members[0] - 1, members[-1] + 1]
    # The least likely values of a law that was cut short are missing.
    points = {Fraction(x).limit_denominator(12) for x in near if not outcomes.truncated or abs(x) < 8}
    return Expected({point: Estimate(float(snapped(point) in members)) for point in sorted(points)})


def _sample(outcomes: Outcomes, values: np.ndarray, levels: np.ndarray) -> Expected:
    share = outcomes.probability(values < levels)
    spread = np.sqrt(max(share.value * (1 - share.value), 0) / DRAWS)
    return Expected({None: Estimate(share.value, share.error + 6 * spread + 6 / DRAWS)})


ANSWERS: dict[str, Callable[..., Expected]] = {
    "P": lambda outcomes, event: Expected({None: outcomes.probability(event)}),
    "E": lambda outcomes, values: Expected({None: outcomes.mean_or_bound(values)}),
    "Var": lambda outcomes, values: Expected({None: outcomes.covariance(values, values)}),
    "Cov": lambda outcomes, first, second: Expected({None: outcomes.covariance(first, second)}),
    "cdf": _cdf,
    "pmf": _pmf,
    "pdf": _pdf,
    "Std": _std,
    "Corr": lambda outcomes, first, second: _standardised(outcomes, outcomes.covariance(first, second), first, second),
    "moment": lambda outcomes, values, order: Expected({None: outcomes.mean_or_bound(values**order)}),
    "central_moment": lambda outcomes, values, order: Expected({None: outcomes.central_moment(values, int(order[0]))}),
    "skewness": partial(_shape, 3),
    "kurtosis": partial(_shape, 4),
    "quantile": lambda outcomes, values, levels: _quantile(outcomes, values, levels[0]),
    "median": partial(_quantile, level=0.5),
    "mode": lambda outcomes, _: _members(outcomes, lambda masses: masses > masses.max() * (1 - 1e-11)),
    "support": lambda outcomes, _: _members(outcomes, lambda masses: masses > 0),
    "mgf": _mgf,
    "pgf": _pgf,
    "cf": _cf,
    "sample": _sample,
}
