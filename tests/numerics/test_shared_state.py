"""mpmath and flint each have one precision for the whole process, and sympy has a choice of integer types."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import mpmath
import pytest
import sympy
from flint import ctx
from threads import map_interleaved

from symprob import E, LimitError, Normal, P, Uniform, check, derive
from symprob.calculus.fallback import numeric_value
from symprob.calculus.open_forms import Integral
from symprob.calculus.workspace import calculate

x, y, z = sympy.symbols("x y z", real=True)
U, Z = Uniform("U", 0, 1), Normal("Z", 0, 1)
SLOW = Integral(sympy.sqrt(x + y**x + z**y), (x, 0, 1), (y, 0, 1), (z, 0, 1))


def test_the_precision_that_a_program_has_set_neither_matters_nor_changes():
    with mpmath.workprec(4), ctx.workprec(4):
        assert float(E(U ** (3 * U)).evalf()) == pytest.approx(0.499346249825902, rel=1e-12)
        assert "≈ 0.02275" in str(derive(P, Z > 2))
        assert "0.0227501" in check("0.0229", P, Z > 2).message
        assert check("0.02275", P, Z > 2).status == "rounded"
        assert (mpmath.mp.prec, ctx.prec) == (4, 4)


def test_a_long_quadrature_holds_up_no_other_thread():
    started, before = Event(), ctx.prec

    def grind():
        started.set()
        with suppress(LimitError):
            calculate(SLOW.evalf, 3)

    with ThreadPoolExecutor(1) as pool:
        long_job = pool.submit(grind)
        started.wait(10)
        time.sleep(0.1)
        assert P(sympy.log(2) > U) == sympy.log(2)
        assert float(Integral(x**x, (x, 0, 2)).evalf(25)) == pytest.approx(2.83387674524687, rel=1e-14)
        assert not long_job.done()
    assert ctx.prec == before


@pytest.mark.parametrize("seconds", [0.002, 0.01, 0.03])
@pytest.mark.parametrize("expr", [SLOW, sympy.Integral(sympy.besselk(0, x), (x, 0, 9))], ids=["flint", "mpmath"])
def test_an_evaluation_that_is_cut_short_leaves_no_trace(expr, seconds):
    before = mpmath.mp.prec, ctx.prec
    with pytest.raises(LimitError):
        calculate(lambda: numeric_value(expr, 40), seconds)
    assert (mpmath.mp.prec, ctx.prec) == before
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(P, sympy.log(2) > U).result(10) == sympy.log(2)


@pytest.mark.parametrize("ground_types", ["python", "flint"])
def test_sympys_ground_types_make_no_difference(ground_types):
    program = """
from sympy import CRootOf, Rational, factorial
from symprob import *
U = Uniform("U", 0, 1)
assert P(U**5 + U < 1).has(CRootOf) and check("0.7549", P, U**5 + U < 1).status == "rounded"
assert E(factorial(Die("D", 30))) == sum(map(factorial, range(1, 31))) / 30
assert abs(E(U**U).evalf() - 0.783430510712134) < 1e-14
assert "0.7549" in str(derive(P, U**5 + U < 1))
"""
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"SYMPY_GROUND_TYPES": ground_types}, check=True)


def test_threads_parse_and_check_at_once():
    def statuses(n):
        answers = [(f"1 - Phi(2/{n})", P, n * Z > 2), (f"int_0^1 t^({n}t) dt", E, U ** (n * U)), (f"{n}/(", E, Z)]
        return [check(*answer).status for answer in (*answers, (f"{n}", E, Z))]

    found = map_interleaved(statuses, range(1, 13), threads=4, interval=1e-5)
    assert found == [["correct", "correct", "unreadable", "incorrect"]] * 12
