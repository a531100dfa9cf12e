"""The value of a sympy expression at a point, by ball arithmetic, so that a difference found is a certain one."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import mpmath
import sympy
from flint import acb, arb, ctx
from sympy import Basic
from sympy.core.evalf import pure_complex

from symprob.calculus import open_forms
from symprob.calculus.numeric import to_fraction
from symprob.calculus.workspace import check_deadline
from symprob.calculus.writing import rational
from symprob.errors import LimitError

Values = Mapping[Basic, acb]

NAN = acb(arb.nan())
INFINITY = acb(arb.pos_inf())
_LONGEST_SUM = 20_000
_QUADRATURE_DIGITS = 18
_MOST_DIGITS_FROM_SYMPY = 100


class Unspecified(Exception):
    """No case of a function by cases covers the point."""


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


def _floor(value: acb) -> acb:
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


_SAME_NAME = (
    "exp sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan asinh acosh atanh erf erfc erfi gamma"
)
_FUNCTIONS: dict[str, Callable[..., acb]] = {name: getattr(acb, name) for name in _SAME_NAME.split()}
_FUNCTIONS |= {name: getattr(acb, name.lower()) for name in ("Ei", "Si", "Ci", "Shi", "Chi", "li", "conjugate", "zeta")}
_FUNCTIONS |= {
    "log": acb.log,
    "acot": _of_reciprocal("atan"),
    "asec": _of_reciprocal("acos"),
    "acsc": _of_reciprocal("asin"),
    "acoth": _of_reciprocal("atanh"),
    "asech": _of_reciprocal("acosh"),
    "acsch": _of_reciprocal("asinh"),
    "atan2": lambda y, x: acb(arb.atan2(y.real, x.real)),
    "Abs": lambda x: acb(abs(x)),
    "re": lambda x: acb(x.real),
    "im": lambda x: acb(x.imag),
    "sign": lambda x: acb(sign(x)) if x.is_finite() else NAN,
    "Heaviside": lambda x, at_zero: (at_zero, acb(1), acb(0))[sign(x)],
    "KroneckerDelta": lambda a, b: acb(int(sign(a - b) == 0)),
    "floor": _floor,
    "ceiling": lambda x: -_floor(-x),
    "frac": lambda x: x - _floor(x),
    "Mod": lambda a, b: a - b * _floor(a / b),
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
    "erfinv": lambda x: acb(x.real.erfinv()),
    "erfcinv": lambda x: acb(x.real.erfcinv()),
    "besselk": lambda order, x: x.bessel_k(order),
    "besseli": lambda order, x: x.bessel_i(order),
    "besselj": lambda order, x: x.bessel_j(order),
    "LambertW": lambda x, branch=None: x.lambertw(0 if branch is None else whole_number(branch) or 0),
}
_CONSTANTS: dict[Basic, Callable[[], acb]] = {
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
_SIGNS_THAT_HOLD = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def evaluate(expr: Any, values: Values) -> acb:
    """A ball around the value, at flint's current precision. It is not finite where there is no finite value."""
    if expr.is_Rational:
        return acb(expr.p) if expr.q == 1 else acb(expr.p) / expr.q
    if not expr.args:
        if expr in values:
            return values[expr]
        return _CONSTANTS[expr]() if expr in _CONSTANTS else _by_sympy(expr, values)
    if expr.is_Add:
        return sum(evaluate(term, values) for term in expr.args)
    if expr.is_Mul:
        return _product([_factor(factor, values) for factor in expr.args])
    if expr.is_Pow:
        return _power(expr.base, expr.exp, values)
    if expr.is_Piecewise:
        for value, condition in (pair.args for pair in expr.args):
            if holds(condition, values):
                return evaluate(value, values)
        raise Unspecified
    if function := _FUNCTIONS.get(type(expr).__name__):
        return function(*(evaluate(argument, values) for argument in expr.args))
    if isinstance(expr, sympy.hyper):
        upper, lower = ([evaluate(part, values) for part in parts] for parts in (expr.ap, expr.bq))
        return evaluate(expr.argument, values).hypgeom(upper, lower)
    if isinstance(expr, (sympy.Sum, sympy.Product)):
        return _series(expr, values)
    return _by_sympy(expr, values)


def _factor(expr: Any, values: Values) -> acb | None:
    """None for an indicator that is off, which cancels a formula even where that has no value."""
    value = evaluate(expr, values)
    return None if expr.is_Piecewise and value.is_zero() else value


def _product(factors: list[acb | None]) -> acb:
    present = [factor for factor in factors if factor is not None]
    if len(present) < len(factors):
        return acb(0)
    product: acb = math.prod(present, start=acb(1))
    if not product.is_finite() and not any(map(is_undefined, present)):
        return (NAN, INFINITY, -INFINITY)[math.prod(map(sign, present))]
    return product


def _power(base: Any, exponent: Any, values: Values) -> acb:
    if exponent is sympy.S.NegativeOne and isinstance(base, (sympy.factorial, sympy.gamma)):
        return (evaluate(base.args[0], values) + isinstance(base, sympy.factorial)).rgamma()
    value = evaluate(base, values)
    if exponent.is_Integer:
        return value**exponent.p
    if exponent.is_Rational and exponent.q % 2 and value.real < 0 and value.imag.is_zero():
        # People mean the real cube root of a negative number, where sympy means a complex one.
        return (-value) ** evaluate(exponent, values) * (-1) ** (exponent.p % 2)
    return value ** evaluate(exponent, values)


def _series(expr: Any, values: Values) -> acb:
    index, *ends = expr.limits[-1]
    low, high = (whole_number(evaluate(end, values)) for end in ends)
    if low is None or high is None or high - low > _LONGEST_SUM:
        return _by_sympy(expr, values)
    body = expr.func(expr.function, *expr.limits[:-1]) if len(expr.limits) > 1 else expr.function
    terms = []
    for count in range(low, high + 1):
        check_deadline()
        terms.append(evaluate(body, {**values, index: acb(count)}))
    return acb(sum(terms) if isinstance(expr, sympy.Sum) else math.prod(terms))


def _by_sympy(expr: Any, values: Values) -> acb:
    """Integrals, infinite sums and rare functions, which have an estimate rather than a bound."""
    check_deadline()
    is_open = isinstance(expr, (sympy.Integral, sympy.Sum))
    digits = _QUADRATURE_DIGITS if is_open else min(ctx.dps, _MOST_DIGITS_FROM_SYMPY)
    if isinstance(expr, sympy.Product):
        raise LimitError("a product of that many factors cannot be worked out.")
    if is_open and not isinstance(expr, (open_forms.Integral, open_forms.Sum)):
        expr = _with_safe_body(expr, values)
    numbers = {symbol: _to_sympy(values[symbol]) for symbol in expr.free_symbols}
    estimate = expr.subs(numbers).evalf(digits)
    if estimate in _CONSTANTS:
        return evaluate(estimate, values)
    if (parts := pure_complex(estimate, or_real=True)) is None:
        raise LimitError(f"the value of its {type(expr).__name__} could not be worked out.")
    return acb(*(arb(str(part)) for part in parts)) * arb(1, 10.0 ** (5 - digits))


def _to_sympy(value: acb) -> Any:
    if is_infinite(value):
        return sympy.oo * sign(value)
    return rational(to_fraction(value.real))


def _with_safe_body(expr: Any, values: Values) -> Any:
    """A typed integral or sum whose body is worked out here, where it heeds the time limit and cannot overflow."""
    variable, *ends = expr.limits[-1]
    body = expr.func(expr.function, *expr.limits[:-1]) if len(expr.limits) > 1 else expr.function

    def at(x: Any) -> Any:
        check_deadline()
        value = evaluate(body, {**values, variable: acb(mpmath.mpf(x))})
        if not value.is_finite():
            return mpmath.nan
        real, imaginary = (mpmath.mpf(tuple(map(int, part.mid().man_exp()))) for part in (value.real, value.imag))
        return mpmath.mpc(real, imaginary) if imaginary else real

    function = type("body", (sympy.Function,), {"_imp_": staticmethod(at)})
    form = open_forms.Integral if isinstance(expr, sympy.Integral) else open_forms.Sum
    return form(function(variable), (variable, *(_to_sympy(evaluate(end, values)) for end in ends)))


def holds(condition: Any, values: Values) -> bool:
    if condition.is_Relational:
        gap = evaluate(condition.lhs, values) - evaluate(condition.rhs, values)
        return not is_undefined(gap) and not abs(gap.imag) > 0 and sign(gap) in _SIGNS_THAT_HOLD[condition.rel_op]
    if not condition.args:
        return bool(condition)
    truths = (holds(part, values) for part in condition.args)
    if isinstance(condition, (sympy.And, sympy.Or)):
        return all(truths) if isinstance(condition, sympy.And) else any(truths)
    return bool(condition.func(*truths))
