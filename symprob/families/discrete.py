"""The discrete families. They all take whole values."""

from symprob.calculus.decisions import NONNEG, POS, holds
from symprob.calculus.elementary import exp, power
from symprob.calculus.form import ZERO, Form
from symprob.calculus.functions import beta, choose, factorial, gamma, rising
from symprob.families.family import COUNT, INTEGER, NOT_NEGATIVE, POSITIVE, PROBABILITY, SIZE, SUCCESS, Family


def _falling(value: Form, r: int) -> Form:
    return rising(value - r + 1, r)


def _beta_binomial_shapes(n: Form, first: Form, second: Form) -> tuple[Form, Form, Form]:
    """From the first two ratios of neighbouring masses."""
    b = (n - 1) * (first * (n - 1) + n - 2 * second * n * (n - 2) / (n - 1)) / (2 * second * n - first * (n - 1))
    return n, first * (n - 1 + b) / n, b


BINOMIAL = Family(
    "Binomial",
    {"n": COUNT, "p": PROBABILITY},
    support=lambda n, p: (0, n),
    density=lambda k, n, p: choose(n, k) * power(p, k) * power(1 - p, n - k),
    draw=lambda rng, size, n, p: rng.binomial(n, p, size),
    guess=lambda s: (s.high, s.ratio(0) / (s.high + s.ratio(0))),
    tails="bounded",
    discrete=True,
    points=lambda n, p: [(p, 0), (1 - p, n)],
    factorial_moment=lambda r, n, p: _falling(n, r) * p**r,
    adds={"n": 1},
)
BERNOULLI = Family(
    "Bernoulli",
    {"p": PROBABILITY},
    support=lambda p: (0, 1),
    density=lambda k, p: p if holds(k, POS) else 1 - p,
    draw=lambda rng, size, p: rng.binomial(1, p, size),
    guess=lambda s: (s.ratio(0) / (1 + s.ratio(0)),),
    tails="bounded",
    discrete=True,
    points=lambda p: [(p, 0), (1 - p, 1)],
    within=lambda p: (BINOMIAL, (1, p), 0),
)
DIE = Family(
    "Die",
    {"sides": SIZE},
    support=lambda sides: (1, sides),
    density=lambda k, sides: 1 / sides,
    draw=lambda rng, size, sides: rng.integers(1, sides + 1, size),
    guess=lambda s: (s.high,),
    tails="bounded",
    discrete=True,
)
DISCRETE_UNIFORM = Family(
    "DiscreteUniform",
    {"low": INTEGER, "high": INTEGER},
    support=lambda low, high: (low, high),
    density=lambda k, low, high: 1 / (high - low + 1),
    draw=lambda rng, size, low, high: rng.integers(low, high + 1, size),
    guess=lambda s: (s.low, s.high),
    tails="bounded",
    discrete=True,
    ordered=(("low", "high", NONNEG),),
)
POISSON = Family(
    "Poisson",
    {"rate": NOT_NEGATIVE},
    support=lambda rate: (0, None),
    density=lambda k, rate: power(rate, k) * exp(-rate) / factorial(k),
    draw=lambda rng, size, rate: rng.poisson(rate, size),
    guess=lambda s: (s.ratio(0),),
    discrete=True,
    points=lambda rate: [(rate, 0)],
    factorial_moment=lambda r, rate: rate**r,
    adds={"rate": 1},
)
NEGATIVE_BINOMIAL = Family(
    "NegativeBinomial",
    {"r": POSITIVE, "p": SUCCESS},
    support=lambda r, p: (0, None),
    density=lambda k, r, p: (
        (choose(k + r - 1, k) if r.integer else gamma(k + r) / (gamma(r) * factorial(k)))
        * power(p, r)
        * power(1 - p, k)
    ),
    draw=lambda rng, size, r, p: rng.poisson(rng.gamma(r, (1 - p) / p, size)),  # numpy's own refuses r = 0
    guess=lambda s: (s.ratio(0) / (2 * s.ratio(1) - s.ratio(0)), 1 - 2 * s.ratio(1) + s.ratio(0)),
    discrete=True,
    points=lambda r, p: [(1 - p, 0), (r, 0)],
    factorial_moment=lambda j, r, p: rising(r, j) * ((1 - p) / p) ** j,
    adds={"r": 1},
)


def _geometric(start: int) -> Family:
    return Family(
        "Geometric",
        {"p": SUCCESS},
        support=lambda p: (start, None),
        density=lambda k, p: p * power(1 - p, k - start),
        draw=lambda rng, size, p: rng.geometric(p, size) - 1 + start,
        guess=lambda s: (1 - s.ratio(0),),
        discrete=True,
        points=lambda p: [(1 - p, start)],
        within=lambda p: (NEGATIVE_BINOMIAL, (1, p), start),
        variant="" if start else "start=0",
    )


GEOMETRIC, GEOMETRIC_FAILURES = _geometric(1), _geometric(0)
HYPERGEOMETRIC = Family(
    "Hypergeometric",
    {"N": COUNT, "m": COUNT, "n": COUNT},
    support=lambda N, m, n: ((0, n + m - N), (m, n)),
    density=lambda k, N, m, n: choose(m, k) * choose(N - m, n - k) / choose(N, n),
    draw=lambda rng, size, N, m, n: rng.hypergeometric(m, N - m, n, size),
    tails="bounded",
    discrete=True,
    ordered=(("m", "N", NONNEG), ("n", "N", NONNEG)),
    factorial_moment=lambda r, N, m, n: (
        _falling(m, r) * _falling(n, r) / _falling(N, r) if holds(N - r, NONNEG) else ZERO
    ),
)
BETA_BINOMIAL = Family(
    "BetaBinomial",
    {"n": COUNT, "alpha": POSITIVE, "beta": POSITIVE},
    support=lambda n, a, b: (0, n),
    density=lambda k, n, a, b: choose(n, k) * gamma(k + a) * gamma(n - k + b) / (gamma(n + a + b) * beta(a, b)),
    draw=lambda rng, size, n, a, b: rng.binomial(n, rng.beta(a, b, size)),
    guess=lambda s: _beta_binomial_shapes(s.high, s.ratio(0), s.ratio(1)),
    tails="bounded",
    discrete=True,
    factorial_moment=lambda r, n, a, b: _falling(n, r) * rising(a, r) / rising(a + b, r),
)

DISCRETE = (
    *(BERNOULLI, DIE, DISCRETE_UNIFORM, BINOMIAL, POISSON, GEOMETRIC, GEOMETRIC_FAILURES),
    *(NEGATIVE_BINOMIAL, BETA_BINOMIAL, HYPERGEOMETRIC),
)
