"""Limits and convergence at the end of a range, decided on the whole form by its series there."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from flint import fmpq

from symprob.calculus.complexes import real_and_imaginary, real_part
from symprob.calculus.decisions import NEG, POS, WHOLE, decide, holds, surely
from symprob.calculus.elementary import exp, log, power
from symprob.calculus.form import (
    COMPLEX,
    EULER,
    HALF,
    MINUS_INFINITY,
    ONE,
    PI,
    PLUS_INFINITY,
    ZERO,
    Atom,
    E,
    Form,
    I,
    Singular,
    Symbol,
    as_form,
    of_atom,
    total,
)
from symprob.calculus.functions import FUNCTIONS, factorial, gamma, is_gamma_pole, polygamma, polygamma_step, rising
from symprob.calculus.series import UNIT, Imprecise, Scale, Series, constant
from symprob.calculus.structure import as_polynomial, atoms_in, coefficients, function_of, has_head
from symprob.calculus.transform import NoClosedForm, derivative, polynomial_of, substitute, with_atom_replaced

T = TypeVar("T")
ORDERS = (1, 2, 4, 7)
# The limits at -oo and at +oo, of the functions that have them.
_AT_INFINITY: dict[str, tuple[Form | None, Form | None]] = {
    "erfc": (2 * ONE, ZERO),
    "atan": (PI.scaled(fmpq(-1, 2)), PI.scaled(fmpq(1, 2))),
    "Ei": (ZERO, None),
    "uppergamma": (None, ZERO),
}


class End(NamedTuple):
    """The end of a range: a point, or None for infinity, and -1 for the lower end or 1 for the upper."""

    point: Form | None
    side: int


def infinity(direction: int) -> Form:
    return PLUS_INFINITY if direction > 0 else MINUS_INFINITY if direction else ZERO


def is_infinite(form: Form) -> bool:
    return any(factor.head in ("+oo", "-oo") for monomial in form.terms for factor, _ in monomial)


def limit(form: Form, x: Symbol, end: End) -> Form:
    if end.point is not None:
        if has_head(form, "floor"):
            form = _on_last_step(form, x, end.point, end.side)
        try:
            return substitute(form, x, end.point)
        except Singular:
            pass
    limits = [(part, _plain_limit(part, x, end)) for part in form.summands()]
    known, hard = [value for _, value in limits if value is not None], [part for part, value in limits if value is None]
    if not hard:
        return total(known)
    value = _refine(lambda expansion: _series_limit(expansion.of(total(hard))), x, end)
    return value if is_infinite(value) else value + total(known)


def _on_last_step(form: Form, x: Symbol, point: Form, side: int) -> Form:
    """The form with each floor at the value that it has just short of the point, where it may jump."""
    for step in [factor for factor in atoms_in(form) if factor.head == "floor" and factor.mask & x.bit]:
        (u,) = step.args
        if any(inner.head == "floor" and inner.mask & x.bit for inner in atoms_in(u)):
            raise NoClosedForm
        with suppress(Singular):
            if holds(there := substitute(u, x, point), WHOLE):
                if not (slope := decide(substitute(derivative(u, x), x, point))):
                    raise NoClosedForm
                form = with_atom_replaced(form, step, there - int(slope * side > 0))
    return form


def divergence(body: Form, x: Symbol, end: End) -> int:
    """The sign of the infinity that the integral or sum runs to at this end; 0 if it converges absolutely."""
    if end.point is None:
        body = total(part for part in body.summands() if not _decays(part, x, end.side))
    else:
        try:
            substitute(body, x, end.point)
            return 0
        except Singular:
            pass

    def direction(expansion: Expansion) -> int:
        series = expansion.of(body) * Series([(Scale(ONE if end.point is None else -ONE), ONE)])

        def diverges(scale: Scale) -> bool:
            return scale.times(Scale(logs=ONE)).trend() >= 0

        heavy = Series([p for p in series.terms.items() if diverges(p[0])], filter(diverges, series.errors))
        return decide(heavy.lead()[1]) if heavy.terms or heavy.errors else 0

    return _refine(direction, x, end) if body else 0


def _refine(question: Callable[["Expansion"], T], x: Symbol, end: End) -> T:
    for order in ORDERS:
        try:
            return question(Expansion(x, end, order))
        except Imprecise:
            continue
    raise NoClosedForm


def _series_limit(series: Series) -> Form:
    growing, steady = series.part(1), series.part(0)
    if growing.terms or growing.errors:
        if (weight := growing.lead()[1]).mask & COMPLEX:
            raise NoClosedForm
        return infinity(decide(weight))
    if steady.errors or any(scale.growth for scale in steady.terms):
        raise Imprecise
    return total(steady.terms.values())


def _plain_limit(part: Form, x: Symbol, end: End) -> Form | None:
    """The limit of one term, in the common cases that need no series."""
    if not part.has(x):
        return part
    if end.point is not None:
        try:
            return substitute(part, x, end.point)
        except Singular:
            return None
    if _decays(part, x, end.side):
        return ZERO
    ((monomial, _),) = part.terms.items()
    for factor, n in monomial:
        if (
            factor.head in FUNCTIONS
            and factor.head != "floor"
            and isinstance(n, int)
            and (u := factor.args[-1]).has(x)
            and u.plain is not None
        ):
            rest = part / of_atom(factor) ** n
            if (
                not rest.has(x)
                and not any(arg.has(x) for arg in factor.args[:-1])
                and not is_infinite(target := limit(u, x, end))
            ):
                with suppress(Singular):
                    return rest * FUNCTIONS[factor.head][0](*factor.args[:-1], target) ** n
        if (
            factor.head in _AT_INFINITY
            and isinstance(n, int)
            and n > 0
            and (line := coefficients(factor.args[-1], x, 1))
        ):
            direction = decide(real_part(line[1])) * end.side
            value, rest = _AT_INFINITY[factor.head][direction > 0], part / of_atom(factor) ** n
            if factor.head == "Ei" and value is not None:  # it tends to one side of its branch cut, or along it
                start, slope = (real_and_imaginary(c)[1] for c in line)
                value, direction = I * PI * (decide(slope) * end.side or decide(start)), direction or decide(slope)
            if direction and value is not None:
                if not value and as_polynomial(rest, x):
                    return ZERO
                if not rest.has(x):
                    return rest * value**n
    return None


def _decays(part: Form, x: Symbol, side: int) -> bool:
    """Whether an exponential takes the term to zero, with nothing but powers and bounded functions against it."""
    exponent = None
    for factor, e in next(iter(part.terms)):
        if factor.head == "exp":
            exponent = as_form(e)
        elif (
            isinstance(e, Form)
            and e.has(x)
            or factor.mask & x.bit
            and not (
                factor.args[-1].plain is not None
                and (factor.head in ("base", "log") or (factor.head in ("erfc", "atan", "sin", "cos") and e > 0))
            )
        ):
            return False
    polynomial = as_polynomial(exponent, x) if exponent is not None else None
    if not polynomial or not (degree := max(polynomial)):
        return False
    return surely(real_part(polynomial[degree]) * side**degree, NEG)


class Expansion:
    """Series of forms in x as it nears an end: x = side*t, or x = point - side/t."""

    def __init__(self, x: Symbol, end: End, order: int) -> None:
        self.x, self.end, self.order = x, end, order

    def of(self, form: Form) -> Series:
        if not form.has(self.x):
            return constant(form)
        if polynomial := as_polynomial(form, self.x):
            return self._of_polynomial(form, polynomial)
        result = constant(ZERO)
        for part in form.summands():
            scale, factors = part.factored()
            series, exponent = constant(scale), constant(ZERO)
            for base, e in factors:
                e = as_form(e)
                if base is E:
                    exponent += self.of(e)
                elif e.has(self.x) and not base.has(self.x) and decide(base) < 0:
                    series, exponent = series.as_error(), exponent + self.of(e * log(-base))
                elif e.has(self.x) or self._is_large_gamma(base):
                    exponent += self.of(e) * self._logarithm(base)
                else:
                    series *= self._power(base, e) if base.has(self.x) else constant(power(base, e))
            result += series * self._exponential(exponent)
        return result

    def _of_polynomial(self, form: Form, polynomial: dict[int, Form]) -> Series:
        point, side = self.end
        if point is None:
            return Series((Scale(as_form(n)), c * side**n) for n, c in polynomial.items())
        shifted = polynomial_of(substitute(form, self.x, point - side * self.x), self.x)
        return Series((Scale(as_form(-n)), c) for n, c in shifted.items())

    def _of_base(self, base: Form) -> Series:
        return self.of(base) if base.atom is None else self._of_function(base.atom)

    def _relative(self, series: Series) -> tuple[Scale, Form, Series]:
        """The leading scale and weight, and the d with series = lead*(1 + d)."""
        scale, weight = series.lead()
        inverse = 1 / weight
        rest = [(s.over(scale), w * inverse) for s, w in series.terms.items() if s.over(scale).trend() < 0]
        return scale, weight, Series(rest, [error.over(scale) for error in series.errors])

    def _power(self, base: Form, exponent: Form) -> Series:
        series = self._of_base(base)
        if (n := exponent.integer) is not None and 0 < n < 5:
            result = series
            for _ in range(n - 1):
                result *= series
            return result
        scale, weight, small = self._relative(series)
        weights = [rising(exponent - i + 1, i) / factorial(i) for i in range(self.order)]
        return Series([(scale.raised(exponent), power(weight, exponent))]) * small.composed(weights)

    def _is_large_gamma(self, base: Form) -> bool:
        u = function_of(base, "gamma")
        return u is not None and u.has(self.x) and _series_limit(self.of(u)) == PLUS_INFINITY

    def _logarithm(self, base: Form) -> Series:
        """The series of log|base|."""
        if not base.has(self.x):
            return constant(log(base))
        if self._is_large_gamma(base):
            u = base.atom.args[0]
            stirling = self.of(1 / (12 * u) - u + log(2 * PI) / 2) + self.of(u**-3).as_error()
            return self.of(u - HALF) * self._logarithm(u) + stirling
        scale, weight, small = self._relative(self._of_base(base))
        if scale.logs:
            raise NoClosedForm
        head = Series([(Scale(logs=ONE), scale.power), (UNIT, log(weight * decide(weight))), *scale.growth])
        return head + small.composed([ZERO, *(as_form(fmpq((-1) ** (i + 1), i)) for i in range(1, self.order + 1))])

    def _exponential(self, exponent: Series) -> Series:
        if not exponent.terms and not exponent.errors:
            return constant(ONE)
        growing, steady = exponent.part(1), exponent.part(0)
        if growing.errors or (steady.errors and self.order < ORDERS[1]):
            raise Imprecise
        growth = {scale: real_and_imaginary(weight) for scale, weight in growing.terms.items()}
        turns = any(imaginary for _, imaginary in growth.values())
        size = growth.pop(Scale(logs=ONE), (ZERO,))[0]
        scale = Scale(size, ZERO, frozenset((s, real) for s, (real, _) in growth.items() if real))
        small = exponent.part(-1).composed([1 / factorial(i) for i in range(self.order)])
        series = Series([(scale, exp(total(steady.terms.values())))]) * small
        return series.as_error() if turns or steady.errors else series

    def _of_function(self, factor: Atom) -> Series:
        head, x = factor.head, self.x
        if head not in FUNCTIONS or any(arg.has(x) for arg in factor.args[:-1]):
            raise NoClosedForm
        u = factor.args[-1]
        if head == "log":
            return self._logarithm(u)
        inner = self.of(u)
        if head == "floor":
            return inner + constant(ONE).as_error()
        target = _series_limit(inner)
        if head in ("sin", "cos") and is_infinite(target):
            return constant(ONE).as_error()
        if (special := self._special(factor, target)) is not None:
            return special
        if is_infinite(target):
            value = _AT_INFINITY.get(head, (None, None))[target == PLUS_INFINITY]
            if head == "Ei" and u.mask & COMPLEX:
                raise NoClosedForm
        else:
            value = None
            with suppress(Singular):  # the function may have a value where its derivatives have none
                value = FUNCTIONS[head][0](*factor.args[:-1], target)
                return inner.part(-1).composed(self._taylor(factor, target))
        if head in ("besselk", "besseli", "besselj", "gamma", "polygamma", "lambertw", "erfinv"):
            raise NoClosedForm
        change = self._integrated(self.of(derivative(of_atom(factor), x)))
        return change + (constant(ONE).as_error() if value is None else constant(value))

    def _taylor(self, factor: Atom, centre: Form) -> list[Form]:
        x = self.x
        if (slope := FUNCTIONS[factor.head][1]) is None:
            raise NoClosedForm
        weights, running = [FUNCTIONS[factor.head][0](*factor.args[:-1], centre)], slope(*factor.args[:-1], x)
        for i in range(1, self.order + 1):
            weights.append(substitute(running, x, centre) / factorial(i))
            running = derivative(running, x)
        return weights

    def _special(self, factor: Atom, target: Form) -> Series | None:
        """Expansions at the points where neither Taylor's series nor the derivative gives one."""
        head, u, order = factor.head, factor.args[-1], factor.args[0]
        if head == "Ei" and not target and not u.mask & COMPLEX:
            weights = [EULER, *(1 / (i * factorial(i)) for i in range(1, self.order + 1))]
            return self._logarithm(u) + self.of(u).composed(weights)
        if head == "gamma" and is_gamma_pole(target):
            return self.of(gamma(u + 1) / u)
        if head == "polygamma" and (n := order.integer) is not None:
            if is_gamma_pole(target):
                return self.of(polygamma(n, u + 1) - polygamma_step(n, u))
            if target == PLUS_INFINITY:
                lead = self.of(-polygamma_step(n, u) * u / n) if n else self._logarithm(u)
                return lead + self.of(-polygamma_step(n, u) / 2) + self.of(u ** (-n - 2)).as_error()
        if head in ("besselk", "besseli") and target == PLUS_INFINITY:
            size = power(u, -HALF) * (
                exp(-u) * power(PI / 2, HALF) if head == "besselk" else exp(u) / power(2 * PI, HALF)
            )
            return self.of(size) + self.of(size / u).as_error()
        if head == "besselk" and not target and (not order or surely(order, POS)):
            if not order:
                return constant(-ONE) * self._logarithm(u) + constant(ONE).as_error()
            size = gamma(order) * power(u / 2, -order) / 2
            return self.of(size) + self.of(size * power(u, order / (order + 1))).as_error()
        return None

    def _integrated(self, slope: Series) -> Series:
        """A series whose derivative in x is this one, with no constant term."""
        point, side = self.end
        slope *= Series([(Scale() if point is None else Scale(as_form(-2)), as_form(side))])
        result = constant(ZERO)
        for scale, weight in slope.terms.items():
            result += _scale_integral(scale) * constant(weight)
        for error in slope.errors:
            result += _scale_integral(error).as_error()
        return result


def _scale_integral(scale: Scale) -> Series:
    """The leading term of the integral of a scale in t."""
    if scale.growth:
        top, weight = Series(scale.growth).lead()
        if top.growth or not (top.power or surely(top.logs - 1, POS)):
            raise NoClosedForm
        # The exponent's slope is rate*top/(t*stretch).
        rate, stretch = (top.power, UNIT) if top.power else (top.logs, Scale(logs=ONE))
        slopes = [s.over(top) for s, _ in scale.growth if s != top]
        lead = scale.over(top).times(Scale(ONE)).times(stretch)
        smaller = [stretch.over(top), *slopes, *([Scale(logs=-ONE)] if top.logs else [])]
        return Series([(lead, 1 / (weight * rate))], [lead.times(s) for s in smaller])
    raised = scale.power + 1
    if not decide(raised):
        if not decide(scale.logs + 1):
            raise NoClosedForm
        return Series([(Scale(ZERO, scale.logs + 1), 1 / (scale.logs + 1))])
    return Series([(Scale(raised, scale.logs), 1 / raised)], [Scale(raised, scale.logs - 1)] if scale.logs else [])
