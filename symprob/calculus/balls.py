"""The value of a sympy expression at a point, by ball arithmetic, so that what cancels shows as a wide ball.

Everything here works at flint's current precision, so call it under `numeric.precision`.
"""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import sympy
from flint import acb, arb, ctx
from sympy import Basic
from sympy.core.evalf import pure_complex
from sympy.core.function import AppliedUndef

from symprob.calculus.ball_functions import (
    CONSTANTS,
    FUNCTIONS,
    INFINITY,
    NAN,
    floor,
    is_infinite,
    is_undefined,
    sign,
)
from symprob.calculus.long_sums import long_sum
from symprob.calculus.numeric import give_way, to_fraction
from symprob.calculus.quadrature import Inaccurate, Integrand, integral

Values = Mapping[Basic, acb]
Compiled = Callable[[Values], Any]
OPEN_BITS = 60  # of an integral or infinite sum, unless more are asked for
NESTED_BITS = 43  # of one that holds another
_LONGEST_SUM = 20_000  # that is added term by term, to the full precision
_MOST_DIGITS_FROM_SYMPY = 200
_SIGNS_THAT_HOLD = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class Unspecified(Exception):
    """No case of a function by cases covers the point."""


def evaluate(expr: Basic, values: Values) -> acb:
    """A ball around the value. It is not finite where there is no finite value."""
    return ball_function(expr)(values)


def holds(condition: Basic, values: Values) -> bool:
    return ball_function(condition)(values)


def is_nested(form: Any) -> bool:
    return len(form.limits) > 1 or form.function.has(sympy.Integral, sympy.Sum)


@lru_cache(maxsize=512)
def ball_function(expr: Basic, bits: int | None = None) -> Compiled:
    """The expression or condition as a function of its symbols' values. `bits` is for its integrals and sums."""
    return _Compiler(bits)(expr)


def _remembering(function: Compiled, is_any_precision: bool) -> Compiled:
    """For a constant, which is worked out again only when the precision changes."""
    bits, known = 0, NAN

    def value(values: Values) -> acb:
        nonlocal bits, known
        if bits != (now := is_any_precision or ctx.prec):
            bits, known = now, function(values)
        return known

    return value


class _Compiler:
    def __init__(self, bits: int | None) -> None:
        self.bits, self.symbols_met = bits, 0

    def __call__(self, expr: Any) -> Compiled:
        if expr.is_Symbol:
            self.symbols_met += 1
            return lambda values: values[expr]
        if expr.is_Integer:
            number = acb(expr.p)
            return lambda _: number
        before = self.symbols_met
        function = self._condition(expr) if isinstance(expr, sympy.logic.boolalg.Boolean) else self._value(expr)
        if isinstance(expr, sympy.Integral | sympy.Sum) and not expr.free_symbols:
            self.symbols_met = before
            return _remembering(function, is_any_precision=not self._is_short_sum(expr))
        return _remembering(function, is_any_precision=False) if self.symbols_met == before else function

    @staticmethod
    def _is_short_sum(form: Any) -> bool:
        _, low, high = form.limits[-1]
        return isinstance(form, sympy.Sum) and not (low.is_infinite or high.is_infinite)

    def _value(self, expr: Any) -> Compiled:
        if expr.is_Rational:
            return lambda _: acb(expr.p) / expr.q
        if expr.is_Atom and expr in CONSTANTS:
            return lambda _: CONSTANTS[expr]()
        if expr.is_Pow:
            return self._power(*expr.args)
        if expr.is_Piecewise:
            return partial(_by_cases, [(self(value), self(condition)) for value, condition in expr.args])
        if isinstance(expr, sympy.hyper):
            upper, lower, (z,) = ([self(part) for part in parts] for parts in (expr.ap, expr.bq, [expr.argument]))
            return lambda values: z(values).hypgeom([a(values) for a in upper], [b(values) for b in lower])
        if isinstance(expr, sympy.Integral | sympy.Sum | sympy.Product):
            return self._over_range(expr)
        if expr.is_Add or expr.is_Mul:
            args = [self(arg) for arg in expr.args]
            return partial(_sum, args) if expr.is_Add else partial(_product, args, expr.args)
        function = None if isinstance(expr, AppliedUndef) else FUNCTIONS.get(type(expr).__name__)
        if function is None:
            self.symbols_met += len(expr.free_symbols)
            return partial(_by_sympy, expr)
        args = [self(arg) for arg in expr.args]
        if len(args) == 1:
            (only,) = args
            return lambda values: function(only(values))
        return lambda values: function(*[arg(values) for arg in args])

    def _power(self, base: Any, exponent: Any) -> Compiled:
        if exponent.is_Integer and exponent.p < 0 and isinstance(base, sympy.factorial | sympy.gamma):
            argument, shift = self(base.args[0]), int(isinstance(base, sympy.factorial))
            return lambda values: (argument(values) + shift).rgamma() ** -exponent.p  # which is 0 at a pole
        inner, size = self(base), self(exponent)
        if exponent.is_Rational and exponent.q == 2:
            return lambda values: inner(values).sqrt() ** exponent.p
        if not exponent.is_Rational or exponent.q == 1 or exponent.q % 2 == 0:
            return lambda values: inner(values) ** size(values)

        def odd_root(values: Values) -> acb:
            # People mean the real cube root of a negative number, where sympy means a complex one.
            value = inner(values)
            is_negative = value.real < 0 and value.imag.is_zero()
            return (-value) ** size(values) * (-1) ** (exponent.p % 2) if is_negative else value ** size(values)

        return odd_root

    def _condition(self, condition: Any) -> Compiled:
        parts = [self(part) for part in condition.args]
        if condition.is_Relational:
            return partial(_compare, parts[0], parts[1], _SIGNS_THAT_HOLD[condition.rel_op])
        if isinstance(condition, sympy.And | sympy.Or):
            join = all if isinstance(condition, sympy.And) else any
            return lambda values: join(part(values) for part in parts)
        return lambda values: bool(condition.func(*(part(values) for part in parts)) if parts else condition)

    def _over_range(self, form: Any) -> Compiled:
        *inner_limits, (x, *limits) = form.limits
        body = form.func(form.function, *inner_limits) if inner_limits else form.function
        outer, bits = self.bits, self.bits or (NESTED_BITS if is_nested(form) else OPEN_BITS)
        self.bits = bits
        function, guides = self(body), [self(part) for part in _guides(body, x)]
        self.bits, ends = outer, [self(end) for end in limits]
        scan_far = _is_like_a_mixture(body, x)

        def value(values: Values) -> acb:
            low, high = (end(values) for end in ends)
            if is_undefined(low) or is_undefined(high) or not (low.imag.contains(0) and high.imag.contains(0)):
                return NAN
            if not isinstance(form, sympy.Integral):
                first, last = _whole_end(-low), _whole_end(high)
                if first is not None and last is not None and last + first <= _LONGEST_SUM:
                    terms = _terms(function, values, x, range(-first, last + 1))
                    return acb(sum(terms) if isinstance(form, sympy.Sum) else math.prod(terms))
                if isinstance(form, sympy.Product):
                    raise Inaccurate("a product of that many factors")
            # Exact values, since the integrand may be singular just at an end that depends on them.
            exact = {symbol: ball.mid() for symbol, ball in values.items()}
            at = [lambda t, f=f: f({**exact, x: acb(t)}) for f in (function, *guides)]
            integrand = Integrand(at[0], at[1:], scan_far)
            if isinstance(form, sympy.Integral):
                return integral(integrand, lambda: [end(exact).real for end in ends], bits)
            return long_sum(integrand, first and -first, last, bits)

        return value


def _whole_end(high: acb) -> int | None:
    """The greatest whole number up to an upper limit."""
    if is_infinite(high) and sign(high) > 0:
        return None
    if (whole := floor(high).unique_fmpz()) is None:
        raise Inaccurate
    return int(whole)


def _terms(function: Compiled, values: Values, k: Basic, counts: range) -> list[acb]:
    terms = []
    for count in counts:
        give_way()
        terms.append(function({**values, k: acb(count)}))
    return terms


def _guides(body: Any, x: Any) -> list[Basic]:
    """Gaussian factors, where there are several, or where an integral inside hides what they do."""
    free = body.free_symbols
    found = [
        part
        for part in sympy.ordered(body.atoms(sympy.exp))
        if part.free_symbols <= free and part.exp.is_polynomial(x) and sympy.degree(part.exp, x) == 2
    ]
    return found if len(found) > 1 or body.has(sympy.Integral, sympy.Sum) else []


def _is_like_a_mixture(body: Any, x: Any) -> bool:
    """Whether it adds terms of different growth, and is cheap enough to look at far away."""
    powers = [power for total in body.atoms(sympy.Add) for power in total.atoms(sympy.exp, sympy.Pow) if power.has(x)]
    is_cheap = not body.has(sympy.Integral, sympy.Sum) and all(
        type(call).__name__ in FUNCTIONS and (len(call.args) == 1 or not call.args[0].has(x))
        for call in body.atoms(sympy.Function)
    )
    return is_cheap and any(power.exp.has(x) or power.exp.is_Rational and abs(power.exp) > 8 for power in powers)


def _sum(terms: list[Compiled], values: Values) -> acb:
    result = terms[0](values)
    for term in terms[1:]:
        result += term(values)
    return result


def _product(factors: list[Compiled], exprs: tuple[Basic, ...], values: Values) -> acb:
    found = [factor(values) for factor in factors]
    if (product := math.prod(found[1:], start=found[0])).is_finite():
        return product
    if any(expr.is_Piecewise and value.is_zero() for expr, value in zip(exprs, found)):
        return acb(0)  # an indicator that is off cancels a formula, even where that has no value
    return NAN if any(map(is_undefined, found)) else (NAN, INFINITY, -INFINITY)[math.prod(map(sign, found))]


def _by_cases(rows: list[tuple[Compiled, Compiled]], values: Values) -> acb:
    for value, condition in rows:
        if condition(values):
            return value(values)
    raise Unspecified


def _compare(left: Compiled, right: Compiled, signs: tuple[int, ...], values: Values) -> bool:
    gap = left(values) - right(values)
    return sign(gap) in signs and not is_undefined(gap) and not abs(gap.imag) > 0


def _exactly(value: acb) -> Any:
    middle = to_fraction(value.real)
    return sympy.Rational(int(middle.p), int(middle.q))


def _by_sympy(expr: Any, values: Values) -> acb:
    """For a rare function. This is an estimate rather than a bound."""
    give_way()
    if not all(values[symbol].is_finite() for symbol in expr.free_symbols):
        return NAN
    digits = min(ctx.dps, _MOST_DIGITS_FROM_SYMPY)
    estimate = expr.subs({x: _exactly(values[x]) for x in expr.free_symbols}).evalf(digits)
    if estimate in CONSTANTS:
        return CONSTANTS[estimate]()
    if (parts := pure_complex(estimate, or_real=True)) is None:
        raise Inaccurate(type(expr).__name__)
    return acb(*(arb(str(part)) for part in parts)) * arb(1, arb(10) ** (5 - digits))
