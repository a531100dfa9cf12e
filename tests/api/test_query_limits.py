"""A query can be stopped, by its time limit or an interrupt, without harm to other queries."""

import inspect
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import reduce
from itertools import count
from threading import Barrier

import mpmath
import pytest
import sympy
from sympy import Symbol
from threads import map_interleaved

from symprob import Categorical, Die, DiscreteUniform, Exponential, Gumbel, Joint, LimitError, cdf, iid, kurtosis

from .workloads import assert_right_answers, endless, seconds_to_stop

y = Symbol("y", real=True)


def test_a_timeout_ends_a_query_within_a_second():
    assert 0.3 <= seconds_to_stop(0.3) < 1.3


def test_a_timeout_holds_where_sympy_would_evaluate_a_nested_integral():
    X = Exponential("X", 1)
    average = iid(Gumbel("Y", X, X), 3).mean()
    start = time.monotonic()
    with suppress(LimitError):
        cdf(average, y, given=(average >= 3) & (average >= X), timeout=2)
    assert time.monotonic() - start < 3


@pytest.mark.parametrize(
    "subject",
    [
        lambda: iid(Categorical("A", {1: 0.2, 2: 0.3, 3: 0.5}), 20_000).distinct() ** 3 * iid(Die("D"), 9).var(),
        lambda: reduce(lambda total, i: total + Die(f"B{i}", 2) * total, range(24), Die("A")),
        lambda: sympy.Min(iid(DiscreteUniform("X", [1, sympy.sqrt(2), sympy.sqrt(3), 2]), 64).sum(), 2),
    ],
    ids=["counting a sample", "shared parts", "irrational values"],
)
def test_a_timeout_holds_in_each_kind_of_long_work(subject):
    X, start = subject(), time.monotonic()
    with suppress(LimitError):
        kurtosis(X, timeout=0.3)
    assert time.monotonic() - start < 1.3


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
        is_generator = frame.f_code.co_flags & inspect.CO_GENERATOR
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
    barrier = Barrier(3)

    def work(rates):
        barrier.wait(30)
        for rate in rates:
            assert_right_answers(rate)
        if not rates:
            seconds_to_stop(0.05)

    map_interleaved(work, [range(2, 8), range(8, 14), ()], threads=3, interval=1e-4)


def test_a_formula_too_large_to_factor_in_time_is_refused():
    u, v = sympy.symbols("u v")
    X, _ = Joint("X Y", 1, (u, v), where=u**2 + v**2 < 1, normalize=True)
    total = iid(X, 40).sum()
    with pytest.raises(LimitError, match="terms times symbols"):
        kurtosis(total, given=total > 1)
