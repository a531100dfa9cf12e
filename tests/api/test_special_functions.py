"""Functions of random variables mean what sympy means by them, and are refused outside their domains."""

import mpmath
import pytest
import sympy
from sympy import LambertW, Rational, binomial, factorial, gamma, pi, rf

import symprob as sp
from symprob import E, ModelError, P, UnsupportedError

from .values import assert_exact, poisson_mean

HALF = Rational(1, 2)
U, Z, D, K = sp.Uniform("U", 0, 1), sp.Normal("Z", 0, 1), sp.Die("D"), sp.Poisson("K", 2)


@pytest.mark.parametrize(
    "expr",
    [
        binomial(K - 3, K - 4),
        binomial(K - 3, K),
        binomial(K - 3, 13),
        rf(-3, K),
        rf(K, K) / factorial(K) / 4**K,
        sympy.ff(K - 2, K) / 4**K,
        sympy.harmonic(K, 3 * HALF),
        1 / factorial(K - 2),
        sympy.tan(K),
    ],
    ids=str,
)
def test_functions_of_a_count(expr):
    expected = poisson_mean(lambda k: sympy.N(expr.subs(K, k), 20), 2)
    assert float(E(expr)) == pytest.approx(float(expected), rel=1e-10)


@pytest.mark.parametrize("expr", [binomial(-D, 13), sympy.acot(D - 1), sympy.atan2(D - 3, 4 - D)], ids=str)
def test_functions_of_a_die(expr):
    assert float(E(expr)) == pytest.approx(sum(float(expr.subs(D, k)) for k in range(1, 7)) / 6)


def test_the_negative_binomial_law_as_a_textbook_writes_it():
    k = sympy.Symbol("k", integer=True)
    assert E(sp.Discrete("N", binomial(-3, k) * (-HALF) ** k / 8, (k, 0, sympy.oo))) == 3


def test_the_lower_branch_of_lamberts_function():
    chance = P(LambertW(-U / 3, -1) < -2)
    assert mpmath.lambertw(-float(chance) / 3, -1) == pytest.approx(-2)


@pytest.mark.parametrize(
    "expr",
    [
        LambertW(Z),
        LambertW(U, -1),
        sympy.besselk(0, U - 2),
        sympy.uppergamma(Rational(1, 3), U - 3),
        sympy.expint(2, U - 3),
        sympy.asec(U),
        sympy.acoth(U),
        sympy.Ci(U - 2),
        sympy.polylog(3, U + 1),
        sympy.csch(K),
        sympy.cot(K),
        sympy.tan(pi * K / 2),
        gamma(K),
        gamma(K / 2 - 1) / gamma(K + 1),
        factorial(K - 2) / factorial(K),
        sympy.atan2(D - 3, D - 3),
    ],
    ids=str,
)
def test_a_function_that_is_not_real_and_finite(expr):
    with pytest.raises(ModelError):
        E(expr)


@pytest.mark.parametrize("expr", [gamma(U - HALF), sympy.zeta(U + HALF), sympy.polygamma(0, U - HALF)], ids=str)
def test_no_integral_is_written_across_a_pole(expr):
    with pytest.raises((UnsupportedError, sp.UndefinedError)):
        E(expr)


@pytest.mark.parametrize("order", [1, 2, 5])
def test_factorial_moments_of_a_symbolic_order(order):
    r = sympy.Symbol("r", integer=True, positive=True)
    falling = sp.E(sympy.ff(sp.Poisson("K", 3), r))
    choices = sp.E(sympy.binomial(sp.Binomial("K", 4, 0.5), r))
    assert_exact(falling.subs(r, order), 3**order)
    assert_exact(choices.subs(r, order), sympy.binomial(4, order) / 2**order)


@pytest.mark.parametrize("frequency", [-2, 1])
def test_an_exponential_integral_that_ends_beside_its_branch_cut(frequency):
    t = sympy.Symbol("t", real=True)
    result = sp.cf(sp.Exponential("X", 1) * sp.Exponential("Y", 1), t).subs(t, frequency)
    expected = mpmath.quad(lambda x: mpmath.exp(-x) / (1 - 1j * frequency * x), [0, 1, mpmath.inf])
    assert complex(result.evalf()) == pytest.approx(complex(expected))
