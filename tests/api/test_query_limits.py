"""Time limits, interruptions, threads and memory."""

import gc
import mmap
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Barrier

import mpmath
import pytest
import sympy
from sympy import Rational, Symbol, exp

from symprob import (
    E,
    Eq,
    Exponential,
    Gumbel,
    Joint,
    LimitError,
    Normal,
    P,
    Poisson,
    Uniform,
    Var,
    cdf,
    iid,
    kurtosis,
    pdf,
)
from symprob.calculus.form import Form
from symprob.engine.nodes import Node

y = Symbol("y", real=True)


def endless(timeout):
    """The volume of a polytope with many faces, in nine dimensions."""
    U = [Uniform(f"U{i}", 0, 1) for i in range(9)]
    faces = [sum((1 + (i * i + 3) * (j + 2) % 11) * u for j, u in enumerate(U)) < 25 + i for i in range(6)]
    return P(sympy.And(*faces), timeout=timeout)


def assert_right_answers(rate=2):
    A, B, K = Exponential("A", rate), Exponential("B", 1), Poisson("K", rate)
    assert P(A < B) == Rational(rate, rate + 1)
    assert Var(A + K) == Rational(1, rate**2) + rate
    assert pdf(exp(-A), y).subs(y, Rational(1, 2)) == Rational(rate, 2 ** (rate - 1))
    assert E(B, given=Eq(Poisson("N", B), rate)) == Rational(rate + 1, 2)


def seconds_to_stop(timeout):
    start = time.monotonic()
    with pytest.raises(LimitError, match="time limit"):
        endless(timeout)
    return time.monotonic() - start


def test_a_timeout_ends_a_query_within_a_second():
    assert 0.3 <= seconds_to_stop(0.3) < 1.3


def test_a_timeout_holds_where_sympy_would_evaluate_a_nested_integral():
    X = Exponential("X", 1)
    average = iid(Gumbel("Y", X, X), 3).mean()
    start = time.monotonic()
    with suppress(LimitError):
        cdf(average, y, given=(average >= 3) & (average >= X), timeout=2)
    assert time.monotonic() - start < 3


def test_a_timeout_works_off_the_main_thread():
    with ThreadPoolExecutor(1) as pool:
        assert 0.3 <= pool.submit(seconds_to_stop, 0.3).result(30) < 1.3


def test_later_queries_are_right_after_a_timeout():
    for timeout in (1e-6, 1e-3, 0.01, 0.05):
        seconds_to_stop(timeout)
        assert_right_answers()


@pytest.mark.parametrize("calls", [10, 100, 300, 1000, 3000, 10_000])
def test_later_queries_are_right_after_an_interrupt(calls):
    counter, precision, tracer = count(), mpmath.mp.prec, sys.gettrace()

    def interrupt(frame, event, argument):
        # An exception in a generator that is being discarded would be lost.
        is_generator = frame.f_code.co_flags & 0x20
        if frame.f_globals["__name__"].startswith("symprob") and not is_generator and next(counter) == calls:
            raise KeyboardInterrupt

    sys.settrace(interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            assert_right_answers()
            endless(30)
    finally:
        sys.settrace(tracer)
    assert mpmath.mp.prec == precision
    assert_right_answers()


def test_threads_query_at_once():
    barrier, interval = Barrier(3), sys.getswitchinterval()

    def work(rates):
        barrier.wait(30)
        for rate in rates:
            assert_right_answers(rate)
        return seconds_to_stop(0.05) if not rates else None

    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(work, [range(2, 8), range(8, 14), ()]))
    finally:
        sys.setswitchinterval(interval)


def test_a_query_does_not_keep_its_variables():
    X = Normal("X", Uniform("M", 0, 1), 1)
    assert E(X**2) == Rational(4, 3)
    watched = weakref.ref(X.law)
    del X
    sympy.core.cache.clear_cache()
    gc.collect()
    assert watched() is None


def test_nothing_of_the_engine_is_kept_between_queries():
    def alive():
        gc.collect()
        return sum(type(item) in (Form, Node) for item in gc.get_objects())

    assert_right_answers()
    before = alive()
    for rate in range(3, 10):
        assert_right_answers(rate)
    seconds_to_stop(0.02)
    assert alive() <= before


def test_resident_memory_stays_flat():
    """Python's own counts would miss a leak inside flint."""
    statistics = Path("/proc/self/statm")
    if not statistics.exists():
        pytest.skip("the resident size is read from /proc")
    program = f"""
from symprob import Beta, Binomial, Eq, posterior
for _ in range(2):
    for i in range(500):
        theta = Beta("theta", i % 50 + 1, 2)
        posterior(theta, Eq(Binomial("K", 5, theta), 2))
    print(open({str(statistics)!r}).read().split()[1])
"""
    before, after = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert (after - before) * mmap.PAGESIZE < 5e6


def test_a_formula_too_large_to_factor_in_time_is_refused():
    u, v = sympy.symbols("u v")
    X, _ = Joint("X Y", 1, (u, v), where=u**2 + v**2 < 1, normalize=True)
    total = iid(X, 40).sum()
    with pytest.raises(LimitError, match="terms times symbols"):
        kurtosis(total, given=total > 1)
