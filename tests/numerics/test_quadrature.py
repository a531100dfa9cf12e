"""An integral or sum evaluates rightly or not at all, and is not evaluated just to be printed."""

import mpmath as mp
import pytest
import sympy
from sympy import Abs, Piecewise, Rational, S, cos, exp, floor, log, oo, pi, sin, sqrt

from symprob import Corr, E, Mixture, Normal, Poisson, Uniform, Var, entropy
from symprob.calculus import open_forms
from symprob.calculus.open_forms import Integral, Sum

x, y, k = *sympy.symbols("x y", real=True), sympy.Symbol("k", integer=True)
U, V = Uniform("U", 0, 1), Uniform("V", 0, 1)
THIRD, HALF = Rational(1, 3), S.Half

KNOWN = {
    "a removable point": (Integral(sin(x) / x, (x, -1, 1)), 2 * sympy.Si(1)),
    "a strong pole at zero": (Integral(x ** Rational(-999, 1000), (x, 0, 1)), S(1000)),
    "a strong pole at one": (Integral((1 - x) ** Rational(-49, 50), (x, 0, 1)), S(50)),
    "poles at irrational ends, reversed": (Integral(1 / sqrt(2 - x**2), (x, sqrt(2), -sqrt(2))), -pi),
    "a slow tail": (Integral(x ** Rational(-101, 100), (x, 1, oo)), S(100)),
    "a kink": (Integral(Abs(x - THIRD), (x, 0, 1)), Rational(5, 18)),
    "a kink beside an end": (Integral(Abs(x - Rational(1, 10**4)), (x, 0, 1)), Rational(49990001, 10**8)),
    "jumps": (Integral(floor(x), (x, 0, Rational(7, 2))), Rational(9, 2)),
    "a logarithmic pole inside": (Integral(log(Abs(x - HALF)), (x, 0, 1)), -1 - log(2)),
    "an integrand that cancels": (Integral(log(1 + exp(-x - 200)), (x, 0, oo)), exp(-200)),
    "parts that cancel": (Integral(cos(20 * x) * exp(-(x**2)), (x, -oo, oo)), sqrt(pi) * exp(-100)),
    "parts that cancel exactly": (Integral(x * exp(-(x**4)), (x, -oo, oo)), S.Zero),
    "a short range far away": (Integral(1 / x, (x, 10**40, 10**40 + 1)), S(10) ** -40),
    "a regularised beta function": (Integral(sympy.betainc_regularized(2, 3, 0, x), (x, 0, 1)), Rational(3, 5)),
    "a function that flint lacks": (Sum(sympy.fibonacci(k) / 3**k, (k, 0, oo)), Rational(3, 5)),
    "a slow sum": (Sum(k ** Rational(-11, 10), (k, 1, oo)), sympy.zeta(Rational(11, 10))),
    "an alternating sum": (Sum((-1) ** k / sqrt(k), (k, 1, oo)), (sqrt(2) - 1) * sympy.zeta(HALF)),
    "a long sum": (Sum(1 / k, (k, 1, 10**9)), log(10**9) + sympy.EulerGamma + Rational(1, 2 * 10**9)),
    "a sum both ways": (Sum(1 / (1 + k**2), (k, -oo, oo)), pi * sympy.coth(pi)),
    "runs of zeros": (Sum(Piecewise((2**-k, sympy.Eq(k % 20, 0)), (0, True)), (k, 0, oo)), 1 / (1 - HALF**20)),
    "terms that cancel": (Sum(sympy.erfc(k) - sympy.erfc(k + 1), (k, -oo, -7)), sympy.erfc(6)),
    "a logarithm that is whole": (Sum(floor(log(k, 3, evaluate=False)), (k, 243, 244)), S(10)),
    "a nested pole": (Integral(1 / sqrt(y - x), (x, 0, y), (y, 0, 1)), Rational(4, 3)),
}
WITHOUT_A_VALUE = {
    "a pole at an end": Integral(1 / x, (x, 0, 1)),
    "a tail that diverges": Integral(1 / x, (x, 1, oo)),
    "a pole inside": Integral(1 / x, (x, -1, 2)),
    "no value on a stretch": Integral(1 / floor(x), (x, 0, 2)),
    "no case on a stretch": Integral(Piecewise((1, x < HALF)), (x, 0, 1)),
    "an unknown function": Integral(sympy.Function("exp")(x), (x, 0, 1)),
    "a term with no value": Sum(1 / (k * 2**k), (k, 0, oo)),
    "a sum that diverges": Sum(1 / k, (k, 1, oo)),
    "a sum that swings": Sum((-1) ** k, (k, 1, oo)),
}


@pytest.mark.parametrize("name", KNOWN)
def test_an_awkward_form_has_its_known_value(name):
    form, expected = KNOWN[name]
    assert float(form.evalf()) == pytest.approx(float(expected.evalf(30)), rel=1e-14, abs=0)


@pytest.mark.parametrize("name", WITHOUT_A_VALUE)
def test_a_form_with_no_value_stays_as_it_is(name):
    assert WITHOUT_A_VALUE[name].evalf(8) == WITHOUT_A_VALUE[name]


@pytest.mark.parametrize(
    "parts", [(Poisson("A", 2), Poisson("B", 500)), (Normal("A", 0, 1), Normal("B", 1000, 2))], ids=str
)
def test_a_second_peak_beyond_a_wide_gap_is_found(parts):
    mixture = Mixture("M", [(HALF, part) for part in parts])
    assert float(entropy(mixture)) == pytest.approx(float(sum(map(entropy, parts)) / 2 + log(2)), rel=1e-13)


def test_printing_needs_no_quadrature(monkeypatch):
    nested = (1 + U + V) ** (U * V)
    results = [Var(nested), Corr(nested, U), Var(U**U), 1 - E(sqrt(Poisson("K", 3)))]
    sympy.core.cache.clear_cache()
    monkeypatch.setattr(open_forms, "_to_bits", lambda *_: pytest.fail("a form was evaluated"))
    for result in results:
        assert "Integral(" in str(result) or "Sum(" in str(result)
        assert sympy.latex(result) and sympy.pretty(result) and sympy.srepr(result)


def test_a_result_is_still_a_number_to_sympy():
    result = E(U**U)
    assert result > HALF
    assert complex(result) == pytest.approx(float(mp.quad(lambda u: u**u, [0, 1])))
