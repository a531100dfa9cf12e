"""The continuous families."""

from math import comb

from symprob.calculus.decisions import NONNEG, NONPOS, POS, holds
from symprob.calculus.elementary import exp, log, power, sqrt
from symprob.calculus.form import HALF, ONE, PI, ZERO, Form, total
from symprob.calculus.functions import beta, gamma, rising
from symprob.families.family import NOT_NEGATIVE, POSITIVE, REAL, Family


def _triangle(x: Form, a: Form, b: Form, c: Form) -> Form:
    rising = holds(x - c, NONPOS) and holds(c - a, POS) or not holds(b - c, POS)
    return 2 * (x - a) / ((b - a) * (c - a)) if rising else 2 * (b - x) / ((b - a) * (b - c))


def _laplace(x: Form, loc: Form, scale: Form) -> Form:
    return exp((loc - x if holds(x - loc, NONNEG) else x - loc) / scale) / (2 * scale)


def _normal_moment(r: int, mean: Form, std: Form) -> Form:
    return total(mean ** (r - 2 * i) * (2 * std**2) ** i * rising(HALF, i) * comb(r, 2 * i) for i in range(r // 2 + 1))


UNIFORM = Family(
    "Uniform",
    {"a": REAL, "b": REAL},
    support=lambda a, b: (a, b),
    density=lambda x, a, b: 1 / (b - a),
    draw=lambda rng, size, a, b: rng.uniform(a, b, size),
    guess=lambda s: (s.low, s.high),
    tails="bounded",
    closed=True,
    ordered=(("a", "b", POS),),
    points=lambda a, b: [(b - a, a)],
    moment=lambda r, a, b: total(a**i * b ** (r - i) for i in range(r + 1)) / (r + 1),
)
TRIANGULAR = Family(
    "Triangular",
    {"a": REAL, "b": REAL, "c": REAL},
    support=lambda a, b, c: (a, b),
    density=_triangle,
    draw=lambda rng, size, a, b, c: rng.triangular(a, c, b, size),
    guess=lambda s: (s.low, s.high, s.joint()),
    tails="bounded",
    ordered=(("a", "b", POS), ("a", "c", NONNEG), ("c", "b", NONNEG)),
)
BETA = Family(
    "Beta",
    {"alpha": POSITIVE, "beta": POSITIVE},
    support=lambda a, b: (0, 1),
    density=lambda x, a, b: power(x, a - 1) * power(1 - x, b - 1) / beta(a, b),
    draw=lambda rng, size, a, b: rng.beta(a, b, size),
    guess=lambda s: (s.order_at(ZERO) + 1, s.order_at(ONE) + 1),
    tails="bounded",
    moment=lambda r, a, b: rising(a, r) / rising(a + b, r),
)
NORMAL = Family(
    "Normal",
    {"mean": REAL, "std": NOT_NEGATIVE},
    support=lambda mean, std: (None, None),
    density=lambda x, mean, std: exp(-((x - mean) ** 2) / (2 * std**2)) / (std * sqrt(2 * PI)),
    draw=lambda rng, size, mean, std: rng.normal(mean, std, size),
    guess=lambda s: (-s.rate(s.x) / (2 * s.rate(s.x**2)), power(-2 * s.rate(s.x**2), -HALF)),
    alternatives={"var": ("std", 0.5), "precision": ("std", -0.5)},
    points=lambda mean, std: [(std, mean)],
    moment=_normal_moment,
    adds={"mean": 1, "std": 2},
    scales={"std": 1},
    centre="mean",
)
LOG_NORMAL = Family(
    "LogNormal",
    {"mean": REAL, "std": NOT_NEGATIVE},
    support=lambda mean, std: (0, None),
    density=lambda x, mean, std: NORMAL.density(log(x), mean, std) / x,
    draw=lambda rng, size, mean, std: rng.lognormal(mean, std, size),
    guess=lambda s: (
        -(s.rate(log(s.x)) + s.order_at(ZERO) + 1) / (2 * s.rate(log(s.x) ** 2)),
        power(-2 * s.rate(log(s.x) ** 2), -HALF),
    ),
    points=lambda mean, std: [(std, exp(mean))],
    moment=lambda r, mean, std: exp(r * mean + (r * std) ** 2 / 2),
)
GAMMA = Family(
    "Gamma",
    {"shape": POSITIVE, "scale": POSITIVE},
    support=lambda shape, scale: (0, None),
    density=lambda x, shape, scale: power(x, shape - 1) * exp(-x / scale) / (gamma(shape) * power(scale, shape)),
    draw=lambda rng, size, shape, scale: rng.gamma(shape, scale, size),
    guess=lambda s: (s.order_at(ZERO) + 1, -1 / s.rate(s.x)),
    alternatives={"rate": ("scale", -1)},
    points=lambda shape, scale: [(shape, 0)],  # a sum of no copies
    moment=lambda r, shape, scale: rising(shape, r) * scale**r,
    adds={"shape": 1},
    scales={"scale": 1},
)
EXPONENTIAL = Family(
    "Exponential",
    {"rate": POSITIVE},
    support=lambda rate: (0, None),
    density=lambda x, rate: rate * exp(-rate * x),
    draw=lambda rng, size, rate: rng.exponential(1 / rate, size),
    guess=lambda s: (-s.rate(s.x),),
    closed=True,
    alternatives={"scale": ("rate", -1)},
    moment=lambda r, rate: gamma(r + 1) * rate**-r,
    within=lambda rate: (GAMMA, (1, rate**-1), 0),
)
CHI_SQUARED = Family(
    "ChiSquared",
    {"k": POSITIVE},
    support=lambda k: (0, None),
    density=lambda x, k: GAMMA.density(x, k / 2, 2 * ONE),
    draw=lambda rng, size, k: rng.chisquare(k, size),
    guess=lambda s: (s.whole(2 * s.order_at(ZERO) + 2),),
    moment=lambda r, k: rising(k / 2, r) * 2**r,
    within=lambda k: (GAMMA, (k / 2, 2), 0),
)
INVERSE_GAMMA = Family(
    "InverseGamma",
    {"shape": POSITIVE, "scale": POSITIVE},
    support=lambda shape, scale: (0, None),
    density=lambda x, shape, scale: power(scale, shape) * power(x, -shape - 1) * exp(-scale / x) / gamma(shape),
    draw=lambda rng, size, shape, scale: scale / rng.gamma(shape, 1, size),
    guess=lambda s: (-s.order_at(ZERO) - 1, -s.rate(1 / s.x)),
    tails="heavy",
)
F_DISTRIBUTION = Family(
    "FDistribution",
    {"d1": POSITIVE, "d2": POSITIVE},
    support=lambda d1, d2: (0, None),
    density=lambda x, d1, d2: (
        power(d1 * x, d1 / 2) * power(d2, d2 / 2) * power(d1 * x + d2, -(d1 + d2) / 2) / (x * beta(d1 / 2, d2 / 2))
    ),
    draw=lambda rng, size, d1, d2: rng.f(d1, d2, size),
    guess=lambda s: (2 * s.order_at(ZERO) + 2, -2 * s.degree() - 2),
    tails="heavy",
)
CAUCHY = Family(
    "Cauchy",
    {"loc": REAL, "scale": POSITIVE},
    support=lambda loc, scale: (None, None),
    density=lambda x, loc, scale: scale / (PI * ((x - loc) ** 2 + scale**2)),
    draw=lambda rng, size, loc, scale: loc + scale * rng.standard_cauchy(size),
    guess=lambda s: s.vertex(),
    tails="heavy",
    points=lambda loc, scale: [(scale, loc)],
    adds={"loc": 1, "scale": 1},
    scales={"scale": 1},
    centre="loc",
)
STUDENT_T = Family(
    "StudentT",
    {"nu": POSITIVE, "loc": REAL, "scale": POSITIVE},
    support=lambda nu, loc, scale: (None, None),
    density=lambda x, nu, loc, scale: (
        power(1 + (x - loc) ** 2 / (nu * scale**2), -(nu + 1) / 2) / (scale * sqrt(nu) * beta(nu / 2, HALF))
    ),
    draw=lambda rng, size, nu, loc, scale: loc + scale * rng.standard_t(nu, size),
    guess=lambda s: (-s.degree() - 1, s.vertex()[0], s.vertex()[1] / sqrt(-s.degree() - 1)),
    tails="heavy",
)
LAPLACE = Family(
    "Laplace",
    {"loc": REAL, "scale": POSITIVE},
    support=lambda loc, scale: (None, None),
    density=_laplace,
    draw=lambda rng, size, loc, scale: rng.laplace(loc, scale, size),
    guess=lambda s: (s.joint(), -1 / s.rate(s.x)),
)
LOGISTIC = Family(
    "Logistic",
    {"loc": REAL, "scale": POSITIVE},
    support=lambda loc, scale: (None, None),
    density=lambda x, loc, scale: exp((loc - x) / scale) * (1 + exp((loc - x) / scale)) ** -2 / scale,
    draw=lambda rng, size, loc, scale: rng.logistic(loc, scale, size),
    guess=lambda s: s.inner_exponential(next(iter(s.kernel.powers), ZERO)),
)
PARETO = Family(
    "Pareto",
    {"xm": POSITIVE, "alpha": POSITIVE},
    support=lambda xm, alpha: (xm, None),
    density=lambda x, xm, alpha: alpha * power(xm, alpha) * power(x, -alpha - 1),
    draw=lambda rng, size, xm, alpha: xm * (1 + rng.pareto(alpha, size)),
    guess=lambda s: (s.low, -s.order_at(ZERO) - 1),
    tails="heavy",
    closed=True,
)
RAYLEIGH = Family(
    "Rayleigh",
    {"sigma": POSITIVE},
    support=lambda sigma: (0, None),
    density=lambda x, sigma: x * exp(-(x**2) / (2 * sigma**2)) / sigma**2,
    draw=lambda rng, size, sigma: rng.rayleigh(sigma, size),
    guess=lambda s: (power(-2 * s.rate(s.x**2), -HALF),),
    moment=lambda r, sigma: (sqrt(2) * sigma) ** r * gamma(1 + r * HALF),
)
WEIBULL = Family(
    "Weibull",
    {"scale": POSITIVE, "shape": POSITIVE},
    support=lambda scale, shape: (0, None),
    density=lambda x, scale, shape: shape * power(x / scale, shape) * exp(-power(x / scale, shape)) / x,
    draw=lambda rng, size, scale, shape: scale * rng.weibull(shape, size),
    guess=lambda s: (
        power(-s.rate(power(s.x, s.order_at(ZERO) + 1)), -1 / (s.order_at(ZERO) + 1)),
        s.order_at(ZERO) + 1,
    ),
    moment=lambda r, scale, shape: scale**r * gamma(1 + r / shape),
)
GUMBEL = Family(
    "Gumbel",
    {"scale": POSITIVE, "loc": REAL},
    support=lambda scale, loc: (None, None),
    density=lambda x, scale, loc: exp((loc - x) / scale - exp((loc - x) / scale)) / scale,
    draw=lambda rng, size, scale, loc: rng.gumbel(loc, scale, size),
    guess=lambda s: s.inner_exponential(1 + s.rate(s.x) * s.x - s.kernel.exponent)[::-1],
)

CONTINUOUS = (
    *(UNIFORM, BETA, TRIANGULAR, NORMAL, LOG_NORMAL, EXPONENTIAL, CHI_SQUARED, GAMMA, INVERSE_GAMMA, CAUCHY),
    *(STUDENT_T, F_DISTRIBUTION, LAPLACE, LOGISTIC, PARETO, RAYLEIGH, WEIBULL, GUMBEL),
)
