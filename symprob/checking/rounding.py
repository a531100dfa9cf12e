"""Decides whether an answer's decimals are the true values, rounded or cut to the digits shown."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import sympy
from flint import acb, arb, arb_mat
from sympy import Basic, Dummy, Expr, Rational
from sympy.core.relational import Relational

from symprob.calculus.balls import Values, evaluate
from symprob.calculus.numeric import precision
from symprob.calculus.open_forms import has_open_form
from symprob.checking.comparison import BITS, Comparison, value_at
from symprob.checking.target import Target

FEWEST_DIGITS = 2
_FIT_STEPS = 12
_FIT_TOLERANCE = 1e-11
_MOST_DECIMALS = 24
_SLACK = 1e-7


@dataclass(frozen=True)
class Typed:
    """A decimal as typed: its value, the unit of its last digit, and how many digits are significant."""

    value: Rational
    unit: Rational
    digits: int

    @classmethod
    def of(cls, text: str) -> "Typed":
        decimal = Decimal(text)
        _, digits, exponent = decimal.as_tuple()
        return cls(Rational(*decimal.as_integer_ratio()), Rational(10) ** exponent, len(digits) if decimal else 0)

    def stands_for(self, true: arb, slack: float = 0) -> bool:
        """Rounding reaches half a unit down, and cutting up to the next decimal, which is not included."""
        units = (true - evaluate(self.value, {}).real) / evaluate(self.unit, {}).real
        return not units < -0.5 - slack and units < 1 - slack


@dataclass(frozen=True)
class Loose:
    """An answer with a symbol in place of each decimal."""

    expr: Expr
    decimals: dict[Dummy, Typed]


def is_rounding(answer: Loose, target: Target, fewest_digits: int = FEWEST_DIGITS) -> bool:
    decimals = {symbol: typed for symbol, typed in answer.decimals.items() if answer.expr.has(symbol)}
    is_number = not (target.arguments or target.expr.free_symbols or answer.expr.free_symbols.difference(decimals))
    factor, rest = answer.expr.as_coeff_Mul()
    if is_number and rest in decimals:
        typed = decimals[rest]
        with precision(BITS + 4 * typed.digits + (0 if has_open_form(target.expr) else 2048)):
            true = evaluate(target.expr, {}) / evaluate(factor, {})
            return typed.digits >= fewest_digits and true.imag.contains(0) and typed.stands_for(true.real)
    # Several short decimals in one calculation are the problem's data, and loosening them all would let in too much.
    least = fewest_digits + (is_number and len(decimals) > 1)
    free = {symbol: typed for symbol, typed in decimals.items() if typed.digits >= least}
    if not free or len(free) > _MOST_DECIMALS:
        return False
    with precision(BITS):
        values = {symbol: evaluate(typed.value, {}) for symbol, typed in decimals.items()}
        if is_number and not _is_near(answer.expr, target.expr, values, free):
            return False
        values |= _snapped_ends(answer.expr, target.expr, free)
        in_range = set().union(*(condition.free_symbols for condition in answer.expr.atoms(Relational)))
        free = {symbol: typed for symbol, typed in free.items() if symbol not in in_range}
        fitted = _fit(answer.expr, target, values, free) if free else values
        if fitted is None:
            return False
        sums = [answer.expr] if is_number else _sums_of_decimals(answer.expr, set(decimals))
        if not all(_keeps_a_digit(value_at(part, values), value_at(part, fitted)) for part in sums):
            return False
    return Comparison(answer.expr, target, fitted, _FIT_TOLERANCE).difference() is None


def _is_near(expr: Expr, right: Expr, values: Values, free: dict[Dummy, Typed]) -> bool:
    """A power can magnify a last digit into anything, as in 0.99^100, so only a sum may lose relative accuracy."""
    if all(term.as_coeff_Mul()[1] in free or not term.has(*free) for term in sympy.Add.make_args(expr)):
        return True
    given, true = value_at(expr, values), evaluate(right, {})
    accuracy = evaluate(sum(typed.unit / typed.value for typed in free.values()), {}).real
    return given is not None and abs(given - true) < accuracy * abs(true)


def _sums_of_decimals(expr: Expr, decimals: set[Dummy]) -> Iterator[Expr]:
    """The coefficients that a formula leaves to be added up, as in (1 - 0.99)x or x - 0.99x."""
    for total in expr.atoms(sympy.Add):
        symbols, like_terms = total.free_symbols - decimals, defaultdict(list)
        for term in total.args:
            coefficient, rest = term.as_independent(*symbols, as_Add=False) if symbols else (term, 1)
            like_terms[rest].append(coefficient)
        yield from (sympy.Add(*terms) for terms in like_terms.values() if terms[1:] and total.has(*decimals))


def _keeps_a_digit(given: acb | None, true: acb | None) -> bool:
    """Whether the first significant digit survives, which it does not when 1 - 0.99 stands for 0.00003."""
    if given is None or true is None or not true.is_finite():
        return False
    if true.contains(0) or given.overlaps(true):
        return given.overlaps(true)
    unit = arb(10) ** abs(true).log_base(10).mid().floor()
    digit = (abs(true) / unit).mid().floor()
    is_cut = (given / true).real > 0 and digit - _SLACK < abs(given) / unit < digit + 1 - _SLACK
    return is_cut or abs(given - true) < unit * (0.5 + _SLACK)


def _snapped_ends(answer: Expr, right: Expr, free: dict[Dummy, Typed]) -> dict[Basic, acb]:
    """The true break point for each decimal in a range that stands for one."""
    ends = [evaluate(side, {}).real for c in right.atoms(Relational) for side in c.args if side.is_number]
    in_range = {symbol for condition in answer.atoms(Relational) for symbol in condition.free_symbols}
    return {
        symbol: acb(abs(end))
        for symbol, typed in free.items()
        for end in ends
        if symbol in in_range and typed.stands_for(abs(end))
    }


def _fit(expr: Expr, target: Target, start: dict[Basic, acb], free: dict[Dummy, Typed]) -> Values | None:
    """The values near the decimals that make the formula right, by Gauss-Newton steps of least length."""
    comparison = Comparison(expr, target, start)
    samples = [
        sample
        for sample in comparison.samples()
        if sample.given is not None and not sample.point.is_edge and sample.right.rel_accuracy_bits() > 30
        if sample.right.is_finite() and not sample.right.is_zero() and comparison.in_support(sample)
    ][: 4 * _MOST_DECIMALS]
    units = {symbol: evaluate(typed.unit, {}).real for symbol, typed in free.items()}

    def residuals(values: Values) -> arb_mat:
        given = [value_at(expr, sample.point.values(values)) for sample in samples]
        errors = [acb(1) if value is None else value / sample.right - 1 for value, sample in zip(given, samples)]
        return arb_mat([[part.mid()] for error in errors for part in (error.real, error.imag)])

    values, nudge = dict(start), arb(2) ** -64
    for _ in range(_FIT_STEPS if samples else 0):
        errors = residuals(values)
        nudged = [residuals(values | {symbol: values[symbol] + nudge * unit}) for symbol, unit in units.items()]
        slopes = arb_mat([((column - errors) / nudge).entries() for column in nudged]).mid()
        normal = slopes * slopes.transpose()
        damping = normal.trace() * 1e-24
        if not damping > 0:
            return None
        for index in range(len(units)):
            normal[index, index] += damping
        steps = normal.solve(slopes * errors, nonstop=True, algorithm="approx").entries()
        if not all(abs(step) < 50 for step in steps):
            return None
        values |= {symbol: (values[symbol] - step * unit).mid() for (symbol, unit), step in zip(units.items(), steps)}
        if all(abs(step) < 1e-14 for step in steps):
            is_within = all(typed.stands_for(values[symbol].real, _SLACK) for symbol, typed in free.items())
            return values if is_within else None
    return None
