"""The number that a side of an equation stands for, by plain arithmetic, quadrature and summation.

None of the engine's calculus is used, except that P(...), E[...] and f_X(x) are put to it as queries of their own.
"""

import random
import warnings

import mpmath
import sympy
from mpmath import mp
from scipy.integrate import quad

import symprob
from symprob.model.events import is_event
from symprob.model.laws import Defined, Law
from symprob.model.variable import Equals, RandomVariable, variables_in
from symprob.render.shown import Phi, Shown, substituted

FUNCTIONS = {
    sympy.Abs: abs, sympy.Min: min, sympy.Max: max, sympy.ceiling: mpmath.ceil, Phi: mpmath.ncdf,
    sympy.Mod: lambda a, b: mp.re(a) % mp.re(b), sympy.uppergamma: mpmath.gammainc, sympy.polygamma: mpmath.psi,
    sympy.lowergamma: lambda a, x: mpmath.gammainc(a, 0, x), sympy.LambertW: mpmath.lambertw, sympy.Ei: mpmath.ei,
    sympy.Si: mpmath.si, sympy.Ci: mpmath.ci, sympy.sqrt: mpmath.sqrt,
    sympy.harmonic: lambda n, m=1: mpmath.harmonic(n) if m == 1 else mpmath.zeta(m) - mpmath.zeta(m, n + 1),
    sympy.gamma: lambda x: mpmath.inf if mp.isnpint(x) else mpmath.gamma(x),
    sympy.factorial: lambda x: mpmath.inf if mp.isnpint(x + 1) else mpmath.factorial(x),
}  # fmt: skip
RELATIONS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__"}


class NoNumber(Exception):
    """The side is not something that these means can evaluate."""


def symbols_in(item):
    """The free symbols, other than random variables and labels."""
    if isinstance(item, Shown) and item.kind in ("total", "between"):
        *rest, x, low, high = item.args
        return symbols_in(tuple(rest)) - {x} | symbols_in((low, high))
    if isinstance(item, tuple | list | sympy.MatrixBase):
        return set().union(*map(symbols_in, item))
    if not isinstance(item, sympy.Basic):
        return set()
    return {s for s in item.free_symbols if type(s) in (sympy.Symbol, sympy.Dummy)}


class Evaluator:
    def __init__(self, ask_engine, options):
        self.ask_engine, self.options, self.answers = ask_engine, options, {}

    def __call__(self, item, at):
        if isinstance(item, Shown):
            return getattr(self, item.kind, self.unknown)(at, *item.args)
        if not isinstance(item, sympy.Basic) or isinstance(item, sympy.Set | sympy.MatrixBase):
            return mp.mpf(item) if isinstance(item, int) else self.unknown()
        if item.is_Symbol:
            return at[item] if item in at else self.unknown()
        if item.is_Rational:
            return mp.mpf(item.p) / item.q
        if item.is_Add or item.is_Mul:
            return (self.plus if item.is_Add else self.times)(at, *item.args)
        if item.is_Pow:
            return self.raised(at, *item.args)
        if is_event(item):
            return self.holds(item, at)
        if isinstance(item, sympy.Piecewise):
            return self.cases(at, *item.args)
        if isinstance(item, sympy.Integral | sympy.Sum):
            body = item.function
            for limits in item.limits:
                body = Shown("total", (isinstance(item, sympy.Sum), body, *limits))
            return self(body, at)
        if item.is_Atom or isinstance(item, sympy.CRootOf):
            return item._to_mpmath(mp.prec) if item not in (sympy.nan, sympy.zoo) else self.unknown()
        return self.call(at, item.func, item.args)

    def unknown(self, *_):
        raise NoNumber

    def holds(self, event, at):
        event = event.as_relation() if isinstance(event, Equals) else event
        if isinstance(event, sympy.And | sympy.Or):
            return (all if isinstance(event, sympy.And) else any)(self.holds(part, at) for part in event._args)
        if not isinstance(event, sympy.Rel):
            return bool(event) if event in (True, False) else self.unknown()
        try:
            left, right = self(event.lhs, at), self(event.rhs, at)
        except (ZeroDivisionError, ValueError):
            return False
        if event.rel_op in ("==", "!="):
            return mp.almosteq(left, right, 1e-12) == (event.rel_op == "==")
        return not mp.im(left) and not mp.im(right) and getattr(mp.re(left), RELATIONS[event.rel_op])(mp.re(right))

    def plus(self, at, *terms):
        return mp.fsum(self(term, at) for term in terms)

    def times(self, at, *factors):
        value = mp.one
        for factor in factors:
            if isinstance(factor, Shown) and factor.kind == "law_at" and not self(factor, at):
                return mp.zero  # what follows may be conditional on this impossible value
            value *= self(factor, at)
        return value

    def negated(self, at, value):
        return -self(value, at)

    def over(self, at, top, bottom):
        return self(top, at) / self(bottom, at)

    divided = over

    def raised(self, at, base, exponent):
        return self(base, at) ** self(exponent, at)

    def elided(self, at, value, *_):
        return self(value, at)

    def decimal(self, at, digits):
        return mp.mpf(digits)

    def indicator(self, at, *events):
        return mp.mpf(all(self.holds(event, at) for event in events))

    def cases(self, at, *rows):
        for value, where in rows:
            if self.holds(where, at):
                return self(value, at)
        raise NoNumber

    def call(self, at, function, args):
        values = [self(arg, at) for arg in args]
        if known := FUNCTIONS.get(function) or getattr(mpmath, function.__name__, None):
            return known(*values)
        if not hasattr(sympy, function.__name__):
            raise NoNumber
        return function(*map(sympy.sympify, values))._to_mpmath(mp.prec)

    def slope(self, at, value, x, _partial):
        step = mp.mpf(10) ** -12
        return (self(value, at | {x: at[x] + step}) - self(value, at | {x: at[x] - step})) / (2 * step)

    def between(self, at, primitive, x, low, high):
        def near(end, side):
            place = self(end, at)
            if mp.isinf(place):
                near_, far = (self(primitive, at | {x: mp.sign(place) * mp.mpf(10) ** k}) for k in (40, 80))
                return far if abs(far - near_) < 1e-6 else mp.sign(far) * mp.inf
            return self(primitive, at | {x: place + side * mp.mpf(10) ** -70})

        with mp.workdps(200):
            return near(high, -1) - near(low, 1)

    def total(self, at, discrete, body, x, low, high):
        inner = body.args[-1] if isinstance(body, Shown) and body.kind == "times" else body
        if (
            isinstance(inner, Shown)
            and inner.kind == "total"
            or isinstance(inner, sympy.Basic)
            and inner.has(sympy.Integral, sympy.Sum)
        ):
            raise NoNumber  # too slow; its inner integral is checked in a step of its own
        if low is None:
            return self._over_all(at, discrete, body, x)
        function, low, high = (
            (lambda value: self(body, at | {x: mp.mpf(value)})),
            mp.re(self(low, at)),
            mp.re(self(high, at)),
        )
        return _sum(function, low, high) if discrete else _integral(function, low, high)

    def _over_all(self, at, discrete, body, x):
        if not self.ask_engine:
            raise NoNumber

        def function(value):
            return self(body, at | {x: mp.mpf(value)})

        if discrete:
            return _sum(function, -30, -1) + _sum(function, 0, mp.inf)
        cuts = sorted({-mp.inf, -10, -1, 0, 1, 2, 3, 10, mp.inf, *(mp.re(value) for value in at.values())})
        return mp.fsum(_integral(function, a, b) for a, b in zip(cuts, cuts[1:]))

    def _asked(self, name, args, given):
        """The engine's answer in symbols, by a query that records nothing."""
        parts = [part for item in (*args, *given) for part in sympy.flatten([item]) if isinstance(part, sympy.Basic)]
        if not self.ask_engine or not hasattr(symprob, name) or any(map(_is_undefined, variables_in(*parts))):
            raise NoNumber
        if any(
            isinstance(part, Shown | sympy.MatrixBase)
            for item in args
            for part in (item if type(item) is tuple else [item])
        ):
            raise NoNumber
        if (key := (name, *args, None, *given)) not in self.answers:
            options = {"assuming": self.options.get("assuming"), "given": list(given), "timeout": 2}
            options |= (
                {"base": self.options["base"]} if "base" in self.options and name not in ("P", "pdf", "pmf") else {}
            )
            try:
                self.answers[key] = getattr(symprob, name)(*args, **options)
            except symprob.SymprobError:
                self.answers[key] = None
        return self.answers[key]

    def operator(self, at, name, subjects, given):
        subjects = tuple(map(_random_expression, subjects))
        if name == "P":
            subjects = (sympy.And(*subjects),) if all(map(is_event, subjects)) else self.unknown()
        return self(self._asked(name, (subjects,) if name == "entropy" else subjects, given), at)

    def law_at(self, at, name, variables, values, given):
        if not variables or any(isinstance(value, Shown) for value in values):
            raise NoNumber
        held = {
            event.rhs: sympy.Dummy(real=True, integer=event.rhs.is_integer or None)
            for event in given
            if _is_held(event)
        }
        places = [sympy.Dummy(real=True, integer=name == "pmf" or None) for _ in values]
        shape = self.answers.setdefault((name, variables, values, given), (held, places))
        at = at | {dummy: self(value, at) for value, dummy in (*shape[0].items(), *zip(values, shape[1]))}
        given = [substituted(event, {event.rhs: shape[0][event.rhs]}) if _is_held(event) else event for event in given]
        if name == "pmf" and any(at[place] % 1 for place in shape[1]):
            raise NoNumber
        arguments = (variables, tuple(shape[1])) if variables[1:] else (variables[0], shape[1][0])
        return self(self._asked(name, arguments, given), at)


def _is_undefined(variable):
    """Whether it is, or is made from, a letter that the derivation explains only in words."""
    law = variable.law
    return type(law) is Law or isinstance(law, Defined) and any(map(_is_undefined, variables_in(law.expr)))


def _is_held(event):
    return isinstance(event, sympy.Eq) and isinstance(event.lhs, RandomVariable) and not event.rhs.is_Atom


def _random_expression(item):
    if not isinstance(item, Shown):
        return item
    builders = {
        "times": sympy.Mul, "plus": sympy.Add, "raised": sympy.Pow, "negated": lambda value: -value,
        "indicator": lambda *events: symprob.indicator(sympy.And(*events)),
    }  # fmt: skip
    if item.kind not in builders:
        raise NoNumber
    return builders[item.kind](*map(_random_expression, item.args))


def _integral(function, low, high):
    def part(take):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            value, error = quad(
                lambda t: float(take(function(t))), float(low), float(high), epsabs=1e-13, epsrel=1e-8, limit=60
            )
        if not error <= 1e-6 * abs(value) + 1e-11:
            raise NoNumber
        return value

    middle = (
        low + 0.37
        if mp.isinf(high) and not mp.isinf(low)
        else high - 0.37
        if mp.isinf(low)
        else 0.63 * low + 0.37 * high
    )
    is_complex = abs(mp.im(function(0.37 if mp.isinf(middle) else middle))) > 1e-14
    return mp.mpc(part(mp.re), part(mp.im)) if is_complex else mp.mpf(part(mp.re))


def _sum(function, low, high):
    if mp.isinf(low):
        upper = mp.zero if high < 0 else _sum(function, 0, high)
        return upper + _sum(lambda k: function(-k), max(1, -high), mp.inf)
    value, small, partial = mp.zero, 0, []
    for i in range(256 if mp.isinf(high) else 1500):
        if low + i > high or small > 8 and value and mp.isinf(high):
            return value
        value += (term := function(low + i))
        small = small + 1 if abs(term) <= 1e-12 * abs(value) else 0
        partial.append(value)
    if not mp.isinf(high):
        raise NoNumber
    # A tail that falls like a power is extrapolated, and believed if two estimates agree.
    first, second = (mp.richardson(partial[:n])[0] for n in (20, 26))
    if abs(first - second) > 1e-8 * abs(second) or abs(second - value) > 0.05 * abs(value):
        raise NoNumber
    return second


def point_where(condition, symbols, known):
    """Values of the symbols at which the condition holds. Those that the problem gives are tried first."""
    holds, source = Evaluator(False, {}).holds, random.Random(0)
    symbols = sorted(symbols | symbols_in(condition), key=str)
    relations = condition.atoms(sympy.Rel)
    equations = [r for r in sympy.And.make_args(condition) if isinstance(r, sympy.Eq) and r.lhs.is_Symbol]
    marks = [0, 1, *(float(side) for r in relations for side in r.args if side.is_number and side.is_finite)]
    marks.sort()
    for attempt in range(1500):
        at = {}
        for symbol in symbols:
            value = (
                source.choice(marks) + source.uniform(-1, 1) * source.choice([0.05, 0.5, 1, 3, 6])
                if attempt > 20
                else source.uniform(0.3, 3)
            )
            is_whole = symbol.is_integer or any(m.has(symbol) for m in condition.atoms(sympy.Mod)) and attempt % 2
            at[symbol] = mp.mpf(round(value) + (attempt <= 20) if is_whole else value)
        if known and attempt < 40 and attempt % 2 == 0:
            at |= {
                s: v._to_mpmath(mp.prec) for s, v in known[attempt // 2 % len(known)].items() if s in at and v.is_number
            }
        for equation in equations:
            at[equation.lhs] = Evaluator(False, {})(equation.rhs, at)
        if holds(condition, at) and not any(s.is_integer and at[s] % 1 for s in symbols):
            return at
    return None
