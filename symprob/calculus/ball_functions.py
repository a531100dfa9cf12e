"""sympy's functions and constants on flint's complex balls, with sympy's branch cuts and conventions."""

from collections.abc import Callable
from functools import partial

import sympy
from flint import acb, arb
from sympy import Basic

NAN = acb(arb.nan())
INFINITY = acb(arb.pos_inf())


def is_infinite(value: acb) -> bool:
    return not value.is_finite() and (value.real > 0 or value.real < 0)


def is_undefined(value: acb) -> bool:
    return not value.is_finite() and not is_infinite(value)


def whole_number(value: acb) -> int | None:
    """The integer that the value cannot be told from."""
    integer = value.unique_fmpz() if value.is_finite() and abs(value) < 1e18 and value.rad() < 1e-9 else None
    return None if integer is None else int(integer)


def sign(value: acb) -> int:
    """0 where the ball holds zero, which is how a break point such as 1/e is hit exactly."""
    return (value.real > 0) - (value.real < 0)


def floor(value: acb) -> acb:
    integer = whole_number(value)
    return acb(value.real.floor()) if integer is None else acb(integer)


def _binomial(n: acb, k: acb) -> acb:
    count = whole_number(k)
    if count is None:
        return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()
    return acb(0) if count < 0 else (n - count + 1).rising(count) * (k + 1).rgamma()


def _double_factorial(n: acb) -> acb:
    is_odd = (whole_number(n) or 0) % 2
    return acb(2) ** (n / 2) * (n / 2 + 1).gamma() * ((2 / acb.pi()).sqrt() if is_odd else 1)


def _harmonic(n: acb, order: acb | None = None) -> acb:
    if order is None or whole_number(order) == 1:
        return (n + 1).digamma() + arb.const_euler()
    return order.zeta() - order.zeta(n + 1)


def _beta_between(a: acb, b: acb, low: acb, high: acb, regularized: int = 0) -> acb:
    start = acb(0) if low.is_zero() else low.beta_lower(a, b, regularized)
    return high.beta_lower(a, b, regularized) - start


def _extreme(direction: int) -> Callable[..., acb]:
    def extreme(*values: acb) -> acb:
        if any(map(is_undefined, values)):
            return NAN
        return max(values, key=lambda value: direction * value.real.mid())

    return extreme


def _of_reciprocal(method: str) -> Callable[[acb], acb]:
    return lambda x: getattr(1 / x, method)()


def _of_reals(function: Callable[..., arb]) -> Callable[..., acb]:
    return lambda *args: acb(function(*(x.real for x in args))) if all(x.imag.contains(0) for x in args) else NAN


_SAME_NAME = (
    "exp sin cos tan cot sec csc sinc sinh cosh tanh coth sech csch asin acos atan asinh acosh atanh "
    "erf erfc erfi gamma"
)
FUNCTIONS: dict[str, Callable[..., acb]] = {name: getattr(acb, name) for name in _SAME_NAME.split()}
FUNCTIONS |= {name: getattr(acb, name.lower()) for name in ("Ei", "Si", "Ci", "Shi", "Chi", "li", "conjugate", "zeta")}
FUNCTIONS |= {
    "log": lambda x, base=None: x.log() if base is None else x.log() / base.log(),
    "acot": lambda x: acb.pi() / 2 if x.is_zero() else (1 / x).atan(),
    "asec": _of_reciprocal("acos"),
    "acsc": _of_reciprocal("asin"),
    "acoth": _of_reciprocal("atanh"),
    "asech": _of_reciprocal("acosh"),
    "acsch": _of_reciprocal("asinh"),
    "atan2": lambda y, x: NAN if x.is_zero() and y.is_zero() else _of_reals(arb.atan2)(y, x),
    "Abs": lambda x: acb(abs(x)),
    "re": lambda x: acb(x.real),
    "im": lambda x: acb(x.imag),
    "sign": lambda x: acb(sign(x)) if x.is_finite() else NAN,
    "Heaviside": lambda x, at_zero: (at_zero, acb(1), acb(0))[sign(x)],
    "KroneckerDelta": lambda a, b: acb(int(sign(a - b) == 0)),
    "floor": floor,
    "ceiling": lambda x: -floor(-x),
    "frac": lambda x: x - floor(x),
    "Mod": lambda a, b: a - b * floor(a / b),
    "Min": _extreme(-1),
    "Max": _extreme(1),
    "factorial": lambda n: (n + 1).gamma(),
    "factorial2": _double_factorial,
    "binomial": _binomial,
    "RisingFactorial": acb.rising,
    "FallingFactorial": lambda x, k: (x - k + 1).rising(k),
    "loggamma": acb.lgamma,
    "beta": lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    "betainc": _beta_between,
    "betainc_regularized": partial(_beta_between, regularized=1),
    "uppergamma": lambda s, x: x.gamma_upper(s),
    "lowergamma": lambda s, x: x.gamma_lower(s),
    "polygamma": lambda n, x: x.polygamma(n),
    "harmonic": _harmonic,
    "polylog": lambda s, x: x.polylog(s),
    "expint": lambda s, x: x.expint(s),
    "erfinv": _of_reals(arb.erfinv),
    "erfcinv": _of_reals(arb.erfcinv),
    "besselk": lambda order, x: x.bessel_k(order),
    "besseli": lambda order, x: x.bessel_i(order),
    "besselj": lambda order, x: x.bessel_j(order),
    "bessely": lambda order, x: x.bessel_y(order),
    "LambertW": lambda x, branch=None: x.lambertw(0 if branch is None else whole_number(branch) or 0),
}
CONSTANTS: dict[Basic, Callable[[], acb]] = {
    sympy.pi: acb.pi,
    sympy.E: lambda: acb(arb.const_e()),
    sympy.EulerGamma: lambda: acb(arb.const_euler()),
    sympy.Catalan: lambda: acb(arb.const_catalan()),
    sympy.I: lambda: acb(0, 1),
    sympy.oo: lambda: INFINITY,
    -sympy.oo: lambda: -INFINITY,
    sympy.nan: lambda: NAN,
    sympy.zoo: lambda: NAN,
}
