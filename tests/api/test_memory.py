"""A query leaves nothing behind in memory."""

import gc
import mmap
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import sympy
from sympy import Rational

from symprob import E, Normal, Uniform
from symprob.calculus.form import Form
from symprob.engine.nodes import Node

from .workloads import assert_right_answers, seconds_to_stop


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
