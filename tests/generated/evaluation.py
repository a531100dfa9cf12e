"""Turns the engine's results into numbers, the way a user would, within a time limit."""

import warnings
from fractions import Fraction

import numpy as np
import sympy
from scipy import special

from .answers import OutOfTime, described, processor_limit
from .outcomes import Estimate
from .problem import ARGUMENT, Setting

EVALUATION_SECONDS = 0.25
ARGUMENT_SYMBOL = sympy.Symbol(ARGUMENT, real=True)


class NotANumber(Exception):
    """Substituting numbers into a result did not give a number."""


def substituted(result: sympy.Expr, setting: Setting, point: Fraction | float | None = None) -> sympy.Expr:
    values = {sympy.Symbol(name): sympy.S(eval(value, {"S": sympy.S})) for name, value in setting.items()}
    if point is not None:
        values[ARGUMENT_SYMBOL] = sympy.Rational(point)
    return result.subs(values)


def number_at(result: sympy.Expr, setting: Setting, point: Fraction | float | None) -> complex | None:
    """None if the time ran out."""
    try:
        with processor_limit(EVALUATION_SECONDS):
            exact = substituted(result, setting, point)
            if isinstance(exact, sympy.Set):
                return float(bool(exact.contains(sympy.Rational(point))))
            value = exact.evalf(8 if exact.has(sympy.Integral) else 15)
            if value in (sympy.oo, -sympy.oo):
                return float(value)
            return complex(value)
    except OutOfTime:
        return None
    except Exception as error:
        raise NotANumber(described(error)[:120]) from error


def masses_between(density: sympy.Expr, setting: Setting, cuts: list[float]) -> list[Estimate | None]:
    """The integral of a closed-form density between each cut and the next; None where quadrature cannot tell."""
    try:
        with processor_limit(2 * EVALUATION_SECONDS), warnings.catch_warnings(action="ignore"):
            density = substituted(density, setting)
            function = _on_arrays(density)
            corners = _corners(density)
            return [
                _integral(function, [low, *sorted(x for x in corners if low < x < high), high])
                for low, high in zip(cuts, cuts[1:])
            ]
    # scipy lacks some of sympy's special functions, which says nothing against the density.
    except (OutOfTime, NameError, TypeError, ValueError, NotImplementedError, ArithmeticError, KeyError):
        return [None] * (len(cuts) - 1)


def _on_arrays(density: sympy.Expr):
    # lambdify writes these as products or sums without brackets, which is wrong inside a larger formula.
    implementations = {
        "whole_betainc": lambda a, b, low, high: (
            special.beta(a, b) * (special.betainc(a, b, high) - special.betainc(a, b, low))
        ),
        "whole_uppergamma": lambda a, x: special.gamma(a) * special.gammaincc(a, x),
        "whole_lowergamma": lambda a, x: special.gamma(a) * special.gammainc(a, x),
        "whole_harmonic": lambda n, m=1: (
            special.digamma(n + 1) + np.euler_gamma if m == 1 else special.zeta(m) - special.zeta(m, n + 1)
        ),
    }
    for function in (sympy.betainc, sympy.uppergamma, sympy.lowergamma, sympy.harmonic):
        density = density.replace(function, sympy.Function(f"whole_{function.__name__}"))
    return sympy.lambdify(ARGUMENT_SYMBOL, density, [implementations, "scipy", "numpy"], docstring_limit=0)


def _corners(density: sympy.Expr) -> set[float]:
    """The points where the density may jump or be infinite."""
    sides = [side for relation in density.atoms(sympy.Rel) for side in relation.args]
    reach = 40 if density.has(sympy.floor, sympy.ceiling) else 1
    return set(map(float, range(-reach, reach + 1))) | {
        float(side) for side in sides if side.is_number and side.is_real
    }


def _integral(function, ends: list[float]) -> Estimate | None:
    """Double-exponential quadrature. Halving the nodes, and the outermost terms, measure the error."""
    step = 1 / 16
    times = np.arange(-48, 49) * step
    growth, speed = np.exp(np.pi * np.sinh(times)), step * np.pi * np.cosh(times)
    total = error = 0.0
    for low, high in zip(ends, ends[1:]):
        if np.isinf(low) or np.isinf(high):
            nodes, weights = (high - growth if np.isinf(low) else low + growth), growth * speed
        else:
            nodes, weights = (
                low + (high - low) * growth / (1 + growth),
                (high - low) * speed * growth / (1 + growth) ** 2,
            )
        terms = np.real(function(nodes) * weights)
        # Floats overflow or cancel far out, where a true density's terms have long since died away.
        terms = terms[usable := np.flatnonzero(np.isfinite(terms))]
        if usable.size < 30 or usable[-1] - usable[0] >= usable.size:
            return None
        total += terms.sum()
        error += 4 * abs(terms[::2].sum() - terms[1::2].sum()) + 50 * (abs(terms[0]) + abs(terms[-1]))
        if terms.min() < -1e-7:
            error += np.abs(terms).max()
    return Estimate(total, error + 1e-4) if error < 0.01 else None
