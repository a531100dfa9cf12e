"""flint, mpmath and sympy must mean the same by each function, on its branch cuts and at its poles too."""

from contextlib import suppress
from itertools import product

import pytest
import sympy
from flint import acb, arb
from sympy import Rational, S

from symprob import P, Uniform, UnsupportedError
from symprob.calculus.ball_functions import FUNCTIONS
from symprob.calculus.balls import evaluate
from symprob.calculus.elementary import NotReal
from symprob.calculus.facts import Facts
from symprob.calculus.form import Singular
from symprob.calculus.numeric import enclosure, precision
from symprob.calculus.reading import SMOOTH, read
from symprob.calculus.workspace import calculate, ws
from symprob.calculus.writing import rational, write

POINTS = [S(text) for text in ["-3", "-7/3", "-1", "-1/4", "0", "1/3", "1", "3/2", "2", "14"]]
ORDERS = [S(text) for text in ["-3", "-1/2", "0", "1", "2", "7/3"]]
INSIDE = [S(text) for text in ["0", "1/4", "1"]]
OF_AN_ORDER = "uppergamma lowergamma expint polylog besselk besseli besselj bessely"
OF_TWO = "atan2 Mod Min Max KroneckerDelta binomial RisingFactorial FallingFactorial beta Heaviside"
ARGUMENTS = dict.fromkeys(OF_AN_ORDER.split(), [(ORDERS, POINTS)]) | dict.fromkeys(OF_TWO.split(), [(POINTS, POINTS)])
ARGUMENTS |= dict.fromkeys(("betainc", "betainc_regularized"), [(ORDERS[3:], ORDERS[3:], INSIDE, INSIDE)])
ARGUMENTS |= {
    "log": [(POINTS,), (POINTS, POINTS[-3:])],
    "LambertW": [(POINTS,), (POINTS, [S(-1), S(1)])],
    "polygamma": [(ORDERS[2:], POINTS[5:]), (ORDERS[2:5], POINTS[:5])],
    "harmonic": [(POINTS,), (POINTS[4:], ORDERS)],
    "zeta": [(POINTS,), (ORDERS, POINTS[5:])],
    "factorial2": [([S(n) for n in range(-5, 8)],)],
}


def sympy_values(function):
    """Each tuple of awkward arguments at which sympy, by its rules or by mpmath, gives a finite number."""
    for args in (args for lists in ARGUMENTS.get(function.__name__, [(POINTS,)]) for args in product(*lists)):
        try:
            value = function(*args).replace(sympy.erfcinv, lambda u: sympy.erfinv(1 - u)).evalf(30)
        except (ValueError, ZeroDivisionError):
            continue
        if sympy.core.evalf.pure_complex(value, or_real=True) and value.is_finite:
            yield args, complex(value)


def is_close(ours, theirs):
    return abs(ours - theirs) <= 1e-13 * abs(theirs) + 1e-25


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_ball_holds_the_value_that_sympy_gives(name):
    function, differences, compared = getattr(sympy, name), [], 0
    for args, expected in sympy_values(function):
        symbols = sympy.symbols(f"a:{len(args)}", real=True)
        with precision(200):
            values = {symbol: acb(arb(x.p) / x.q) for symbol, x in zip(symbols, args)}
            ball = evaluate(function(*symbols, **({"evaluate": False} if name == "log" else {})), values)
        compared += ball.is_finite()
        if ball.is_finite() and not is_close(complex(ball), expected):
            differences.append((args, complex(ball), expected))
    assert not differences
    assert compared >= 2


@pytest.mark.parametrize("function", SMOOTH, ids=lambda function: function.__name__)
def test_the_calculus_reads_evaluates_and_writes_a_function_as_sympy_means_it(function):
    def through_the_calculus(args):
        ws.facts = Facts()
        try:
            form = SMOOTH[function](*(read(arg, {}) for arg in args))
        except (Singular, NotReal):
            return []
        return [write(form).evalf(30), *map(rational, enclosure(form) or ())]

    differences, compared = [], 0
    for args, expected in sympy_values(function):
        if not expected.imag:
            found = calculate(lambda: through_the_calculus(args), 10)
            compared += bool(found)
            differences += [(args, value, expected) for value in found if not is_close(complex(value), expected)]
    assert not differences
    assert compared >= 2


@pytest.mark.parametrize("exponent", [S(-3), S(0), Rational(1, 2), Rational(-3, 2), Rational(3, 4), sympy.sqrt(2)])
def test_a_power_of_a_negative_number_is_the_principal_one(exponent):
    x = sympy.Symbol("x")
    with precision(100):
        assert is_close(complex(evaluate(x**exponent, {x: acb(-5)})), complex((S(-5) ** exponent).evalf(30)))


def test_the_roots_of_a_polynomial_are_counted_as_sympy_counts_them():
    x = sympy.Symbol("x")

    def bounds(root):
        return rational(enclosure(read(root, {}))[0])

    for root in sympy.real_roots(3 * x**5 - 20 * x**3 + 9 * x + 1):
        assert is_close(complex(calculate(lambda: bounds(root), 10)), complex(root.evalf(30)))


@pytest.mark.parametrize(
    "tiny",
    [
        sympy.sqrt(1 + sympy.pi**-20000) - 1,
        1 - sympy.cos(sympy.sin(Rational(1, 10)) ** 5000),
        sympy.zeta(30001, evaluate=False) - 1,
    ],
    ids=["root", "cosine", "zeta"],
)
def test_a_tiny_constant_is_not_taken_for_zero(tiny):
    with suppress(UnsupportedError):
        assert P(sympy.Lt(Uniform("U", 0, 1), tiny, evaluate=False)) != 0


def test_two_spellings_of_one_constant_are_equal():
    gap = sympy.atan(S.Half) + sympy.atan(Rational(1, 3)) - sympy.pi / 4
    assert P(sympy.Lt(Uniform("U", 0, 1), gap, evaluate=False)) == 0
