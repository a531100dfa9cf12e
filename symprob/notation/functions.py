"""The mathematical functions and constants that text may name."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Expr, S

from symprob.notation import limits
from symprob.notation.names import key

CONSTANTS = {"e": sympy.E, "pi": sympy.pi, "EulerGamma": sympy.EulerGamma, "Catalan": sympy.Catalan, "zero": S.Zero}
CONSTANTS |= dict.fromkeys(("oo", "inf", "Inf", "infty", "infinity", "Infinity", "infinite"), sympy.oo)
NUMBER_SETS = ("Reals", "Integers", "Naturals", "Naturals0")


# sympy asks for the sign of a number as it builds a formula, and would work these out with no time limit.
class Sum(sympy.Sum):
    is_number = False


class Product(sympy.Product):
    is_number = False


class Integral(sympy.Integral):
    is_number = False


BIG_OPERATORS = {"sum": Sum, "Sigma": Sum, "product": Product, "prod": Product}
# These take conditions, pairs or bound variables, so the reader builds them from syntax.
SPECIAL_FORMS = frozenset(
    {"piecewise", "sum", "product", "integral", "integrate", "indicator", "ind", "hyper", "matrix"}
    | {"eq", "ne", "and", "or", "not"}
)


@dataclass(frozen=True)
class Function:
    """`largest` bounds the constant arguments. A subscript, as in `log_2 x`, is the last argument or the first."""

    build: Callable[..., Expr]
    fewest: int = 1
    most: int = 1
    largest: int | None = None
    subscript_last: bool = False


def _standard_normal_cdf(x: Expr) -> Expr:
    return (1 + sympy.erf(x / sympy.sqrt(2))) / 2


def _gamma(a: Expr, x: Expr | None = None) -> Expr:
    return sympy.gamma(a) if x is None else sympy.uppergamma(a, x, evaluate=False)


def _small_gamma(a: Expr, x: Expr | None = None) -> Expr:
    return sympy.gamma(a) if x is None else sympy.lowergamma(a, x, evaluate=False)


def _beta(*arguments: Expr) -> Expr:
    """B(a, b), and the incomplete B_x(a, b) and B_(x1, x2)(a, b)."""
    *ends, a, b = arguments
    if not ends:
        return sympy.gamma(a) * sympy.gamma(b) / sympy.gamma(a + b)
    return sympy.betainc(a, b, *[S.Zero, *ends][-2:])


def _letter_i(*arguments: Expr) -> Expr:
    """Bessel's I_n(x), and the regularised beta function I_x(a, b)."""
    return sympy.besseli(*arguments) if len(arguments) == 2 else _beta(*arguments) / _beta(*arguments[-2:])


def _psi(*arguments: Expr) -> Expr:
    return sympy.polygamma(*[S.Zero, *arguments][-2:], evaluate=False)


def _binomial(n: Expr, k: Expr) -> Expr:
    if n.is_number:
        limits.require_at_most(limits.MAX_COUNT if n.is_Integer else 200, "the lower number of a binomial", k)
    if n.is_Integer and k.is_Integer and limits.digits(n) * k > limits.MAX_DIGITS:
        raise limits.too_many_digits()
    return sympy.binomial(n, k, evaluate=bool(n.is_Rational and k.is_Integer))


def _root(x: Expr, degree: Expr) -> Expr:
    if degree.is_odd and not x.is_nonnegative:
        return sympy.sign(x) * limits.power(abs(x), 1 / degree)
    return limits.power(x, 1 / degree)


def _held(function: type) -> Callable[..., Expr]:
    """The function without sympy's automatic rewriting, which is slow for these or grows with the arguments."""
    return lambda *arguments: function(*arguments, evaluate=False)


def _extreme(function: type) -> Function:
    return Function(lambda *values: function(*values, evaluate=all(v.is_Number for v in values)), 2, limits.MAX_COUNT)


_COUNT = limits.MAX_COUNT
_ANGLE = 10**15
_ROWS = {
    "exp": Function(limits.exponential),
    "ln log": Function(sympy.log, 1, 2, subscript_last=True),
    "log2 lb": Function(lambda x: sympy.log(x, 2)),
    "log10": Function(lambda x: sympy.log(x, 10)),
    "sqrt": Function(lambda x: limits.power(x, S.Half)),
    "cbrt": Function(lambda x: _root(x, S(3))),
    "root": Function(_root, 2, 2, subscript_last=True),
    "pow power": Function(limits.power, 2, 2),
    "rational": Function(lambda p, q: p / q, 2, 2),
    "abs": Function(sympy.Abs),
    "sign sgn": Function(sympy.sign),
    "floor": Function(sympy.floor, largest=_ANGLE),
    "ceil ceiling": Function(sympy.ceiling, largest=_ANGLE),
    "frac": Function(sympy.frac, largest=_ANGLE),
    "mod": Function(sympy.Mod, 2, 2, _ANGLE),
    "min": _extreme(sympy.Min),
    "max": _extreme(sympy.Max),
    "heaviside": Function(lambda x: sympy.Piecewise((1, x >= 0), (0, True))),
    "factorial fact": Function(sympy.factorial, largest=_COUNT),
    "factorial2": Function(sympy.factorial2, largest=_COUNT),
    "binomial binom choose comb combin ncr nchoosek C": Function(_binomial, 2, 2),
    "perm npr": Function(lambda n, k: _binomial(n, k) * sympy.factorial(k), 2, 2, _COUNT),
    "rf risingfactorial": Function(_held(sympy.rf), 2, 2, _COUNT),
    "ff fallingfactorial": Function(_held(sympy.ff), 2, 2, _COUNT),
    "Gamma": Function(_gamma, 1, 2, _COUNT),
    "gamma": Function(_small_gamma, 1, 2, _COUNT),
    "uppergamma": Function(_gamma, 2, 2, _COUNT),
    "lowergamma": Function(_small_gamma, 2, 2, _COUNT),
    "loggamma": Function(sympy.loggamma, largest=_COUNT),
    "beta B": Function(_beta, 2, 4, _COUNT),
    "betainc": Function(sympy.betainc, 4, 4, _COUNT),
    "betaincregularized": Function(sympy.betainc_regularized, 4, 4, _COUNT),
    "I": Function(_letter_i, 2, 4, _COUNT),
    "Phi normcdf pnorm": Function(_standard_normal_cdf),
    "Q": Function(lambda x: _standard_normal_cdf(-x)),
    "phi dnorm": Function(lambda x: limits.exponential(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)),
    "qnorm probit": Function(lambda p: sympy.sqrt(2) * sympy.erfinv(2 * p - 1)),
    "harmonic H": Function(lambda n, m=1: sympy.harmonic(n, m, evaluate=m == 1), 1, 2, _COUNT),
    "psi digamma polygamma": Function(_psi, 1, 2, _COUNT),
    "trigamma": Function(lambda x: _psi(S.One, x), largest=_COUNT),
    "zeta": Function(_held(sympy.zeta), 1, 2, _COUNT),
    "polylog Li": Function(_held(sympy.polylog), 2, 2, _COUNT),
    "expint E": Function(_held(sympy.expint), 2, 2, _COUNT),
    "besselk K": Function(sympy.besselk, 2, 2, _COUNT),
    "besselj J": Function(sympy.besselj, 2, 2, _COUNT),
    "besseli": Function(sympy.besseli, 2, 2, _COUNT),
    "lambertw W": Function(sympy.LambertW, 1, 2, subscript_last=True),
    "atan2": Function(sympy.atan2, 2, 2),
}
_ROWS |= {name: Function(getattr(sympy, name)) for name in ("erf", "erfc", "erfinv", "erfcinv", "re", "im")}
_ROWS |= {name: Function(getattr(sympy, name), largest=_COUNT) for name in ("erfi", "Ei", "Si", "Ci", "Shi", "Chi")}
for _name in ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech", "csch"):
    _ROWS[_name] = Function(getattr(sympy, _name), largest=_COUNT if _name.endswith("h") else _ANGLE)
    _ROWS[f"a{_name} arc{_name} ar{_name}"] = Function(getattr(sympy, f"a{_name}"))

FUNCTIONS = {name: function for names, function in _ROWS.items() for name in names.split()}
INVERSES = {name: f"a{name}" for name in FUNCTIONS if f"arc{name}" in FUNCTIONS}
INVERSES |= {"Phi": "qnorm", "erf": "erfinv", "erfc": "erfcinv"}
# Those that may be written without brackets, as `ln y`, and glued, as `lny`.
PREFIX_FUNCTIONS = frozenset({"exp", "ln", "log", "log2", "log10", "sqrt", "cbrt", "root", "erf", "erfc", "Phi"}).union(
    name for name in FUNCTIONS if name.removeprefix("arc") in INVERSES
)


def function_name(word: str) -> str | None:
    """The table's name for a word. Letter case matters only where it tells two functions apart."""
    name = key(word)
    if name in FUNCTIONS:
        return name
    lower = name.lower()
    return lower if len(lower) > 1 and (lower in FUNCTIONS or lower in SPECIAL_FORMS) else None
