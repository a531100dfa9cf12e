"""sympy's smooth functions and constants as Forms."""

from collections.abc import Callable
from typing import Any

import sympy
from flint import fmpq

from symprob.calculus import functions as f
from symprob.calculus.decisions import NEG, NIL, WHOLE, holds, is_diffuse
from symprob.calculus.elementary import exp, log, power, sqrt
from symprob.calculus.form import (
    EULER,
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Form,
    I,
    Singular,
    atom,
    number,
    of_atom,
    product,
    total,
)
from symprob.calculus.numeric import Root
from symprob.calculus.transform import NoClosedForm

CONSTANTS = {sympy.pi: PI, sympy.E: E, sympy.I: I, sympy.EulerGamma: EULER}


def _is_negative_whole(u: Form) -> bool:
    """Where a ratio of gamma functions is oo/oo, and sympy goes on with the product that it stands for."""
    return not is_diffuse(u) and holds(u, NEG) and holds(u, WHOLE)


def _rising(u: Form, n: Form) -> Form:
    if n.integer is not None and abs(n.integer) < 1000:
        return f.rising(u, n.integer)
    if _is_negative_whole(u + n - 1) and holds(n, WHOLE):
        return power(-1, n) * f.gamma(1 - u) * f.over_gamma(1 - u - n)
    return f.gamma(u + n) * f.over_gamma(u)


def _binomial(n: Form, k: Form) -> Form:
    if (k.integer is not None and k.integer <= f.MAX_WRITTEN_OUT) or not _is_negative_whole(n):
        return f.choose(n, k)
    if not holds(k, WHOLE):
        raise Singular("a binomial coefficient at a pole")
    return ZERO if holds(k, NEG) else power(-1, k) * f.choose(k - n - 1, k)


def _harmonic(n: Form, order: Form = ONE) -> Form:
    if (order.integer or 0) < 1:
        return of_atom(atom(sympy.harmonic, n, order))
    scale = power(-1, order - 1) / f.gamma(order)
    return scale * (f.polygamma(order - 1, n + 1) - f.polygamma(order - 1, ONE))


SMOOTH: dict[Any, Callable[..., Form]] = {
    sympy.exp: exp,
    sympy.log: lambda u, base=E: log(u) / log(base),
    sympy.sin: f.sin,
    sympy.cos: f.cos,
    sympy.tan: f.tan,
    sympy.cot: lambda u: f.cos(u) / f.sin(u),
    sympy.sec: lambda u: 1 / f.cos(u),
    sympy.csc: lambda u: 1 / f.sin(u),
    sympy.asin: f.asin,
    sympy.acos: lambda u: PI / 2 - f.asin(u),
    sympy.atan: f.atan,
    sympy.acot: lambda u: PI / 2 if holds(u, NIL) else f.atan(1 / u),
    sympy.sinh: lambda u: (exp(u) - exp(-u)) / 2,
    sympy.cosh: lambda u: (exp(u) + exp(-u)) / 2,
    sympy.tanh: lambda u: 1 - 2 / (exp(2 * u) + 1),
    sympy.coth: lambda u: 1 + 2 / (exp(2 * u) - 1),
    sympy.sech: lambda u: 2 * exp(u) / (exp(2 * u) + 1),
    sympy.csch: lambda u: 2 * exp(u) / (exp(2 * u) - 1),
    sympy.asinh: lambda u: log(u + sqrt(u**2 + 1)),
    sympy.acosh: lambda u: log(u + sqrt(u**2 - 1)),
    sympy.atanh: lambda u: (log(1 + u) - log(1 - u)) * HALF,
    sympy.erf: lambda u: 1 - f.erfc(u),
    sympy.erfc: f.erfc,
    sympy.erfi: f.erfi,
    sympy.erfinv: f.erfinv,
    sympy.erfcinv: lambda u: f.erfinv(1 - u),
    sympy.gamma: f.gamma,
    sympy.loggamma: lambda u: log(f.gamma(u)),
    sympy.factorial: f.factorial,
    sympy.binomial: _binomial,
    sympy.beta: f.beta,
    sympy.RisingFactorial: _rising,
    sympy.FallingFactorial: lambda u, n: _rising(u - n + 1, n),
    sympy.polygamma: f.polygamma,
    sympy.harmonic: _harmonic,
    sympy.uppergamma: f.uppergamma,
    sympy.lowergamma: lambda s, u: f.gamma(s) - f.uppergamma(s, u),
    sympy.expint: lambda n, u: power(u, n - 1) * f.uppergamma(1 - n, u),
    sympy.Ei: f.exponential_integral,
    sympy.Si: f.sine_integral,
    sympy.Ci: f.cosine_integral,
    sympy.betainc: lambda a, b, low, high: f.betainc(a, b, high) - f.betainc(a, b, low),
    sympy.besselk: f.besselk,
    sympy.besseli: f.besseli,
    sympy.besselj: f.besselj,
    sympy.LambertW: lambda u, branch=ZERO: f.lambertw(branch, u),
    sympy.polylog: f.polylog,
    sympy.zeta: lambda s, a=ONE: f.zeta(s) if a == 1 else of_atom(atom(sympy.zeta, s, a)),
}


def apply_function(function: Any, args: list[Form]) -> Form:
    """A function that is not in the table stays opaque: it is carried along, and nothing is known of it."""
    known = SMOOTH.get(function)
    return known(*args) if known else of_atom(atom(function, *args))


def read_constant(expr: sympy.Basic) -> Form | None:
    if expr.is_Rational:
        return number(fmpq(expr.p, expr.q))
    if isinstance(expr, sympy.CRootOf) and expr.is_real:
        return of_atom(atom(Root(tuple(int(c) for c in reversed(expr.poly.all_coeffs())), expr.index)))
    if isinstance(expr, sympy.NumberSymbol) or expr is sympy.I:
        return CONSTANTS.get(expr) or of_atom(atom(expr))
    return None


def read(expr: sympy.Basic, symbols: dict[sympy.Symbol, Form]) -> Form:
    """A smooth expression in known symbols."""
    if (known := symbols.get(expr, read_constant(expr))) is not None:
        return known
    if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.func in SMOOTH):
        raise NoClosedForm
    args = [read(arg, symbols) for arg in expr.args]
    if expr.is_Pow:
        return power(*args)
    return total(args) if expr.is_Add else product(args) if expr.is_Mul else SMOOTH[expr.func](*args)
