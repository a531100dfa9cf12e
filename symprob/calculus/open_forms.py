"""Integrals and sums with no closed form, as sympy objects that evaluate rightly.

sympy's own quadrature misses a narrow peak far from zero, and leaves nested integrals alone. These find
each term's peak first, and cut the range around it.
"""

import math
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from typing import Any

import mpmath
import sympy
from flint import arb
from mpmath import fp, mp, mpf

from symprob.calculus.numeric import precision
from symprob.calculus.workspace import check_deadline

Function = Callable[..., Any]
_PRECISION_LOCK = threading.RLock()  # mpmath's precision is one setting for the whole process
NESTED_BITS = 43  # the most that is asked of an integral inside another, which is then done in floats
SIGN_BITS = 2  # sympy asks for this to guess a sign as it builds an expression: not worth a nested quadrature
END_BITS = 700  # the limits are known this well, since an integrand may be singular exactly there
MAX_DIRECT_TERMS = 2_000_000


class Inaccurate(ArithmeticError):
    """The quadrature did not settle."""


def has_open_form(*exprs: sympy.Basic) -> bool:
    """Whether a value needs quadrature, which is slow and gives few digits."""
    return any(expr.has(sympy.Integral, sympy.Sum) for expr in exprs)


def _evaluate(form: sympy.Expr, bits: int) -> sympy.Expr | None:
    if form.free_symbols:
        return None
    if len(form.limits) > 1 or has_open_form(form.function):
        if bits <= SIGN_BITS:
            return None
        bits = min(bits, NESTED_BITS)
    return _to_bits(form, bits)


@lru_cache(maxsize=16)  # sympy asks again, for more digits than a nested form will give
def _to_bits(form: sympy.Expr, bits: int) -> sympy.Expr | None:
    with _PRECISION_LOCK, mp.workprec(bits + 12):
        try:
            value = compiled(form, ())()
        except (Inaccurate, NameError):
            return None  # an unevaluated integral is better than a wrong number
        return sympy.Expr._from_mpmath(mp.mpmathify(value), bits)


class Integral(sympy.Integral):
    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return _evaluate(self, prec)


class Sum(sympy.Sum):
    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        return _evaluate(self, prec)


class erfinv(sympy.erfinv):
    """For a far tail: sympy's own rounds its argument to 1 or -1, and gives infinity."""

    def _eval_evalf(self, prec: int) -> sympy.Expr | None:
        lost = self.args[0].q.bit_length() if self.args[0].is_Rational else 0
        return super()._eval_evalf(prec + lost)


def compiled(expr: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Function:
    """The expression as a function of these symbols, on mpmath numbers."""
    if isinstance(expr, sympy.Integral | sympy.Sum):
        return _compiled_open_form(expr, symbols)
    inner = {}
    walk = sympy.preorder_traversal(expr)
    for part in walk:
        if isinstance(part, sympy.Integral | sympy.Sum | sympy.CRootOf):
            inner[part] = sympy.Dummy()
            walk.skip()
    parts = [
        (lambda *_, r=part: r._to_mpmath(mp.prec)) if isinstance(part, sympy.CRootOf) else compiled(part, symbols)
        for part in inner
    ]
    outer = sympy.lambdify([*symbols, *inner.values()], expr.xreplace(inner), [_OWN_FUNCTIONS, "mpmath"], dummify=True)
    if _wants_floats() and all(hasattr(math, f.func.__name__) for f in expr.atoms(sympy.Function)):
        outer = _in_floats(
            sympy.lambdify([*symbols, *inner.values()], expr.xreplace(inner), "math", dummify=True), outer
        )
    return (lambda *values: outer(*values, *(part(*values) for part in parts))) if parts else outer


def _in_floats(quick: Function, careful: Function) -> Function:
    """The quick function, except where floats overflow or underflow."""

    def value(*args: Any) -> Any:
        with suppress(OverflowError, ZeroDivisionError, ValueError, TypeError):
            if _wants_floats() and 1e-250 < abs(found := quick(*map(float, args))) < 1e250:
                return found
        return careful(*map(mp.mpmathify, args))

    return value


def _harmonic(n: Any, order: int = 1) -> Any:
    return mp.harmonic(n) if order == 1 else mp.zeta(order) - mp.zeta(order, n + 1)


def _gamma(u: Any) -> Any:
    """Infinite at a pole, so that a term with it as a divisor is zero."""
    return mp.inf if mp.isnpint(u) else mp.gamma(u)


def _besselk(order: Any, u: Any) -> Any:
    """By flint, since mpmath takes a slow limit at whole orders."""
    with precision(2 * mp.prec + 60):
        ball = arb(mpf(u).man_exp).bessel_k(arb(mpf(order).man_exp))
    return (
        mpf(tuple(map(int, ball.mid().man_exp())))
        if u > 0 and ball.rel_accuracy_bits() >= mp.prec
        else mp.besselk(order, u)
    )


_OWN_FUNCTIONS = {"besselk": _besselk, "harmonic": _harmonic, "gamma": _gamma, "factorial": lambda n: _gamma(n + 1)}


def _compiled_open_form(form: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Function:
    *inner_limits, (x, low, high) = form.limits
    body = form.func(form.function, *inner_limits) if inner_limits else form.function
    function, ends = compiled(body, (*symbols, x)), [compiled(end, symbols) for end in (low, high)]
    peaked = [
        part
        for part in body.as_coeff_Mul()[1].atoms(sympy.exp)
        if part.exp.is_polynomial(x) and sympy.degree(part.exp, x) == 2
    ]
    guides = (
        [compiled(part, (*symbols, x)) for part in peaked if not part.free_symbols - {*symbols, x}]
        if len(peaked) > 1 or has_open_form(body)
        else []
    )
    method = _integral if isinstance(form, sympy.Integral) else _sum

    def value(*values: Any) -> Any:
        at: list[Function] = [partial(_in_time, f, *values) for f in (function, *guides)]
        with mp.workprec(END_BITS):
            limits = [mpf(end(*values)) for end in ends]
        return method(at[0], at, *limits)

    return value


def _in_time(function: Function, *values: Any) -> Any:
    check_deadline()
    return function(*values)


def _size(function: Function, t: mpf) -> mpf:
    try:
        size = abs(function(t))
    except (ZeroDivisionError, ValueError, OverflowError, MemoryError):
        return mpf(0)
    return size if mp.isfinite(size) else mpf(0)


def _grid(low: mpf, high: mpf) -> list[mpf]:
    """Points at every scale of distance from the ends and from zero, for as far as need be."""
    anchors = [end for end in (low, high) if mp.isfinite(end)] + ([mpf(0)] if low < 0 < high else [])
    reach = high - low if mp.isfinite(high - low) else mpf(1)
    return sorted(
        {
            t
            for a in anchors
            for n in range(-12, 1, 2)
            for d in (-1, 1)
            if low < (t := a + d * mp.ldexp(reach, n - 1)) < high
        }
    )


def _landmarks(function: Function, low: mpf, high: mpf, whole: bool) -> tuple[list[mpf], mpf]:
    """Points that bracket the highest peak at growing distances, and its height."""

    @cache  # the search returns to the same points, and each may be an integral
    def size(t: mpf) -> mpf:
        return _size(function, mp.nint(t) if whole else t)

    sizes = {t: size(t) for t in _grid(low, high)}
    for end, edge in ((low, min), (high, max)):
        while sizes and mp.isinf(end) and abs(t := edge(sizes)) < 1e15 and sizes[t] >= max(sizes.values()) * mp.eps:
            further = t + mp.sign(end) * max(1, abs(t))
            sizes[further] = size(further)
    points = sorted(sizes)
    if not points or not (height := max(sizes.values())):
        return [], mpf(0)
    i = max(range(len(points)), key=lambda j: sizes[points[j]])
    left = points[i - 1] if i else low if mp.isfinite(low) else points[0]
    right = points[i + 1] if i + 1 < len(points) else high if mp.isfinite(high) else points[-1]
    peak = points[i]
    for _ in range(60):  # narrow the bracket until the function is nearly level across it
        if (
            min(size((left + peak) / 2), size((peak + right) / 2)) > height / 3
            and max(size((left + peak) / 2), size((peak + right) / 2)) < 2 * height
            or (whole and right - left < 4)
        ):
            break
        trials = [(left + peak) / 2, peak, (peak + right) / 2]
        j = max(range(3), key=lambda j: size(trials[j]))
        left, peak, right = [left, *trials, right][j : j + 3]
        height = size(peak)
    marks = [peak]
    for direction in (-1, 1):
        step = (right - left) / mp.e  # not a round number, at which the function might happen to be zero
        while low < (t := peak + direction * step) < high and len(marks) < 24:
            marks.append(t)
            if size(t) < height * mp.eps:
                break
            step *= 4
    return marks, height * (right - left)


def _integral(function: Function, guides: list[Function], low: mpf, high: mpf) -> Any:
    if low >= high:
        return -_integral(function, guides, high, low) if low > high else mpf(0)
    found = [_landmarks(guide, low, high, whole=False) for guide in guides]
    marks = {t for marks, _ in found for t in marks} or {
        (low + high) / 2 if mp.isfinite(high - low) else max(low + 1, min(high - 1, 0))
    }
    points, scale = sorted({low, high, *marks}), found[0][1] or 1
    scale = float(scale) if _wants_floats() and 1e-200 < scale < 1e200 else scale
    cut = {-1: points[1], 1: points[-2]}

    def scaled(t: mpf) -> Any:
        try:
            value = function(t) / scale
        except (ZeroDivisionError, OverflowError, MemoryError):
            return 0
        return value if isinstance(value, float) or mp.isfinite(value) else 0

    # Beyond a mark where the function has died away there is nothing to add, and it may be costly to evaluate.
    for side, end in ((-1, low), (1, high)):
        if mp.isinf(end) and mp.isfinite(t := cut[side]) and _size(scaled, t) * (1 + abs(t)) < mp.eps:
            points.remove(end)
    parts = []
    for a, b in zip(points, points[1:]):
        if mp.isfinite(b - a) and (value := _if_smooth(scaled, a, b)) is not None:
            parts.append(value)
        elif a == low and mp.isfinite(b - a):
            parts.append(_piece(_from_end(scaled, low, b - a), mpf(0), mpf(1), True))
        elif b == high and mp.isfinite(b - a):
            parts.append(-_piece(_from_end(scaled, high, a - b), mpf(0), mpf(1), True))
        else:
            parts.append(_piece(scaled, a, b, mp.isinf(b - a)))
    return scale * mp.fsum(parts)


@cache
def _gauss_nodes(count: int) -> list[tuple[float, float]]:
    with mp.workprec(80):
        return [(float(node), float(weight)) for node, weight in zip(*mp.gauss_quadrature(count, "legendre"))]


def _if_smooth(function: Function, a: mpf, b: mpf) -> Any:
    """Gauss-Legendre quadrature, if it settles. It keeps away from the ends, where rounding could do harm."""
    if not _wants_floats():
        value, error = mp.quad(function, [a, b], method="gauss-legendre", error=True, maxdegree=4 + mp.prec // 100)
        return value if error <= mp.eps * max(1, abs(value)) else None
    middle, half, before = float(a + b) / 2, float(b - a) / 2, math.inf
    for count in (8, 12, 18, 30):
        value = half * sum(weight * function(middle + half * node) for node, weight in _gauss_nodes(count))
        if abs(value - before) <= 2.0**-NESTED_BITS * max(1, abs(value)):
            return value
        before = value
    return None


def _from_end(function: Function, end: mpf, width: mpf) -> Function:
    """The integrand in s, where t = end + width*s**10. That tames a singular end, and t keeps its distance from it."""

    def value(s: Any) -> Any:
        step = width * mpf(s) ** 10
        lost = mp.mag(end) - mp.mag(step) if end and step else 0
        if not step or lost > END_BITS - mp.prec:
            return 0
        with mp.extraprec(lost if lost > 8 else 0):
            return function(end + step) * 10 * step / s

    return value


def _piece(function: Function, a: mpf, b: mpf, at_end: bool, halvings: int = 12) -> Any:
    if _wants_floats():
        with suppress(TypeError):  # the integrand is complex
            value, error = fp.quad(lambda t: float(function(t)), [float(a), float(b)], error=True, maxdegree=6)
            if error <= 2.0**-NESTED_BITS * max(1, abs(value)):
                return value
    method, degree = ("tanh-sinh", 6) if at_end or halvings < 8 else ("gauss-legendre", 4)
    value, error = mp.quad(function, [a, b], method=method, error=True, maxdegree=degree + mp.prec // 100)
    if error <= mp.eps * 2**12 * max(1, abs(value)):
        return value
    if not halvings:
        raise Inaccurate
    near = a if mp.isfinite(a) else b if mp.isfinite(b) else mpf(0)
    middle = (a + b) / 2 if mp.isfinite(b - a) else near + (4 if mp.isinf(b) else -4) * max(1, abs(near))
    return _piece(function, a, middle, at_end, halvings - 1) + _piece(function, middle, b, at_end, halvings - 1)


def _wants_floats() -> bool:
    return mp.prec <= NESTED_BITS + 12


def _sum(function: Function, guides: list[Function], low: mpf, high: mpf) -> Any:
    if mp.isinf(low):
        mirrored = [lambda k, f=f: f(-k) for f in guides]
        return (
            _sum(mirrored[0], mirrored, max(1, -high), -low) + _sum(function, guides, mpf(0), high)
            if high >= 0
            else _sum(mirrored[0], mirrored, -high, -low)
        )
    if high - low < 5000:
        return _short_sum(function, low, int(high - low) + 1)
    last_peak = max(
        (marks[0] for guide in guides if (marks := _landmarks(guide, low, high, whole=True)[0])), default=low
    )
    if last_peak - low > MAX_DIRECT_TERMS:
        raise Inaccurate
    result, k, quiet = mpf(0), low, 0
    while k <= high and (k <= last_peak or quiet < 8):
        if k > 4 * abs(last_peak) + low + 2000:
            return result + _slow_tail(function, k) - (_slow_tail(function, high + 1) if mp.isfinite(high) else 0)
        term = function(k)
        result, k = result + term, k + 1
        quiet = quiet + 1 if abs(term) * (k - low) <= abs(result) * mp.eps and result else 0
    return result


def _short_sum(function: Function, low: mpf, count: int) -> Any:
    """With as many more digits as cancel."""
    extra = 0
    while True:
        with mp.extraprec(extra):
            terms = [mp.mpmathify(function(low + i)) for i in range(count)]
            result, size = mp.fsum(terms), mp.fsum(terms, absolute=True)
        if abs(result) * 2 ** (extra + 6) >= size or extra > 8000:
            return result
        extra = 2 * extra + 100


def _slow_tail(function: Function, start: mpf) -> Any:
    """The Euler-Maclaurin formula, on pairs of terms in case they alternate."""
    if mp.im(function(start + 0.5)) and not mp.im(function(start)):
        return mpmath.nsum(function, [start, mp.inf])
    area = _integral(function, [function], start, mp.inf)
    return mp.sumem(function, [start, mp.inf], integral=area)
