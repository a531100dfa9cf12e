"""A mean that diverges is infinite if it has one sign, and does not exist if it has both."""

import mpmath as mp
import pytest
import sympy
from sympy import oo

import symprob as sp
from symprob import E, UndefinedError

U, V, Z, W = sp.Uniform("U", 0, 1), sp.Uniform("V", 0, 1), sp.Normal("Z", 0, 1), sp.Normal("W", 0, 1)
C, D = sp.Cauchy("C", 0, 1), sp.Die("D")
HEAVY = sp.Pareto("A", 1, 1)


def test_divergence_of_one_sign_is_a_value():
    X = sp.Cauchy("X", 0, 1)
    assert (E(X**2), E(-abs(X)), E(X, given=X > 0), sp.Var(sp.Pareto("Y", 1, 2))) == (oo, -oo, oo, oo)


@pytest.mark.parametrize(
    "X",
    [
        *(1 / U - 1 / V, HEAVY - sp.Pareto("G", 1, 1), sp.Exponential("spread", scale=HEAVY) - HEAVY),
        *(Z * C, Z / W, Z / U, (D - 3.5) / U, Z / sympy.sqrt(sp.ChiSquared("Q", 1))),
        *(sp.Normal("normal", 0, abs(C)), sp.Uniform("uniform", -HEAVY, HEAVY), sp.Laplace("laplace", 0, HEAVY)),
    ],
    ids=str,
)
def test_a_mean_with_both_parts_infinite_does_not_exist(X):
    with pytest.raises(UndefinedError):
        E(X)


def test_waves_do_not_make_a_mean_exist():
    X = sp.Pareto("X", 1, 1)
    assert complex(sp.cf(X, 1).evalf()) == pytest.approx(complex(mp.expint(2, -1j)))
    with pytest.raises((sp.UndefinedError, sp.UnsupportedError)):
        sp.E(X * sympy.exp(sympy.I * X))
