"""As much of symprob's API as sympy.stats has, so that a corpus problem runs there unchanged.

A name or keyword that is missing here raises at once, and the problem counts as one that the peer does not solve.
"""

from collections.abc import Callable
from typing import Any

import sympy
from sympy import stats

import symprob

SAME_FAMILIES = (
    *("Bernoulli", "BetaBinomial", "Binomial", "Die", "DiscreteUniform", "Hypergeometric", "NegativeBinomial"),
    *("Poisson", "Beta", "Cauchy", "ChiSquared", "FDistribution", "Gumbel", "Laplace", "Logistic", "LogNormal"),
    *("Pareto", "Rayleigh", "StudentT", "Triangular", "Uniform", "Weibull"),
)
RENAMED_QUERIES = {
    "P": stats.P,
    "E": stats.E,
    "Var": stats.variance,
    "Std": stats.std,
    "Cov": stats.covariance,
    "Corr": stats.correlation,
    "central_moment": stats.cmoment,
    "skewness": stats.skewness,
    "kurtosis": stats.kurtosis,
}
FUNCTION_QUERIES = {
    "pdf": stats.density,
    "pmf": stats.density,
    "mgf": stats.moment_generating_function,
    "cf": stats.characteristic_function,
}


def _without_floats(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_without_floats(item) for item in value)
    if isinstance(value, dict):
        return {_without_floats(key): _without_floats(item) for key, item in value.items()}
    if isinstance(value, float):
        return sympy.Rational(value).limit_denominator(10**12)
    return sympy.Integer(value) if type(value) is int else value


def _exactly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Both sides must do exact arithmetic."""
    return lambda *args, **keywords: function(*_without_floats(args), **_without_floats(keywords))


def _normal(name, mean, std=None, *, var=None, precision=None):
    if std is None:
        std = sympy.sqrt(1 / precision if var is None else var)
    return stats.Normal(name, mean, std)


def _exponential(name, rate=None, *, scale=None):
    return stats.Exponential(name, 1 / scale if rate is None else rate)


def _gamma(name, shape, scale=None, *, rate=None):
    return stats.Gamma(name, shape, 1 / rate if scale is None else scale)


def _categorical(name, table):
    if any(isinstance(value, str) for value in table):
        raise NotImplementedError("sympy.stats has no labels")
    return stats.FiniteRV(name, table)


def _renamed(name, formula, argument):
    symbol = sympy.Symbol(name, **argument.assumptions0)
    return symbol, formula.subs(argument, symbol)


def _continuous(name, density, limits, normalize=False):
    if normalize:
        density /= sympy.integrate(density, limits)
    return stats.ContinuousRV(*_renamed(name, density, limits[0]), sympy.Interval(*limits[1:]))


def _discrete(name, mass, limits, normalize=False):
    argument, low, high = limits
    if normalize:
        mass /= sympy.summation(mass, limits)
    named_ranges = {(0, sympy.oo): sympy.Naturals0, (1, sympy.oo): sympy.Naturals}
    support = named_ranges[low, high] if (low, high) in named_ranges else sympy.Range(low, high + 1)
    return stats.DiscreteRV(*_renamed(name, mass, argument), support)


def _vector(family):
    def variables(names, *parameters):
        vector = family(names.replace(" ", ""), *parameters)
        return tuple(vector[index] for index, _ in enumerate(names.split()))

    return variables


class _Copies(tuple):
    def __new__(cls, variable, size):
        space = variable.pspace
        symbols = sympy.symbols(f"{variable}_:{int(size)}")
        return super().__new__(cls, (space.func(symbol, space.distribution).value for symbol in symbols))

    def sum(self):
        return sympy.Add(*self)

    def mean(self):
        return self.sum() / len(self)

    def var(self, ddof=1):
        mean = self.mean()
        return sympy.Add(*((copy - mean) ** 2 for copy in self)) / (len(self) - ddof)

    def min(self):
        return sympy.Min(*self)

    def max(self):
        return sympy.Max(*self)

    def eq(self, data):
        return sympy.And(*map(sympy.Eq, self, _without_floats(data)))


def _number_query(query):
    return lambda *args, given=None: query(*args, given)


def _function_query(query):
    def value_at(variable, point, given=None):
        function = query(variable, given)
        table = getattr(function, "dict", function)
        if not isinstance(table, dict):
            return function(point)
        return sympy.Piecewise(*((mass, sympy.Eq(point, value)) for value, mass in table.items()), (0, True))

    return value_at


def _cdf(variable, point, given=None):
    function = stats.cdf(variable, given)
    if not isinstance(function, dict):
        return function(point)
    jumps = sorted(function)
    heights = [0, *(function[jump] for jump in jumps)]
    return sympy.Piecewise(*((height, point < jump) for height, jump in zip(heights, jumps)), (1, True))


def _quantile(variable, level, given=None):
    return stats.quantile(stats.given(variable, given))(level)


def names(corpus_names: dict[str, Any]) -> dict[str, Any]:
    """The corpus's scope, with sympy.stats in the place of symprob."""
    translated = {name: getattr(stats, name) for name in SAME_FAMILIES}
    translated |= {name: _number_query(query) for name, query in RENAMED_QUERIES.items()}
    translated |= {name: _function_query(query) for name, query in FUNCTION_QUERIES.items()}
    translated |= {
        "Normal": _normal,
        "Exponential": _exponential,
        "Gamma": _gamma,
        "Geometric": lambda name, p, start=1: stats.Geometric(name, p) + (start - 1),
        "InverseGamma": stats.GammaInverse,
        "Categorical": _categorical,
        "Continuous": _continuous,
        "Discrete": _discrete,
        "MultivariateNormal": _vector(stats.MultivariateNormal),
        "Multinomial": _vector(stats.Multinomial),
        "Dirichlet": _vector(stats.MultivariateBeta),
        "iid": _Copies,
        "indicator": lambda event: sympy.Piecewise((1, event), (0, True)),
        "cdf": _cdf,
        "quantile": _quantile,
        "median": lambda variable, given=None: _quantile(variable, sympy.S.Half, given),
        "moment": lambda variable, order, given=None: stats.moment(variable, order, condition=given),
        "entropy": lambda variable, base=sympy.E, given=None: stats.entropy(variable, given) / sympy.log(base),
        "independent": stats.independent,
    }
    plain = {name: value for name, value in corpus_names.items() if name not in symprob.__all__}
    plain |= {"Eq": sympy.Eq, "Ne": sympy.Ne, "symbols": sympy.symbols}
    return plain | {name: _exactly(function) for name, function in translated.items()}
