"""Variables, results and laws keep their meaning when they are pickled or copied."""

import copy
import pickle
import subprocess
import sys

import pytest
from sympy import Rational, Symbol, exp, symbols

import symprob as sp
from symprob import E, Eq, P, Var

x, y = symbols("x y", real=True)


@pytest.fixture(params=["pickle", "copy", "deepcopy"])
def clone(request):
    return {"pickle": lambda item: pickle.loads(pickle.dumps(item)), "copy": copy.copy, "deepcopy": copy.deepcopy}[
        request.param
    ]


def test_a_clone_is_the_same_variable(clone):
    X = sp.Normal("X", sp.Die("D"), 1)
    assert Var(X + clone(X)) == 4 * (Rational(35, 12) + 1)


def test_a_deep_chain(clone):
    first = last = sp.Normal("X0", 0, 1)
    for i in range(1, 1500):
        last = sp.Normal(f"X{i}", last, 1)
    assert Var(clone(last) - first) == 1499


def test_a_sample_and_its_members(clone):
    rolls = sp.iid(sp.Die("D"), 3)
    assert P(Eq(clone(rolls)[0], rolls[0])) == 1
    assert P(Eq(clone(rolls[0]), clone(rolls[1]))) == Rational(1, 6)
    assert sp.Cov(clone(rolls.sum()), clone(rolls[2])) == Rational(35, 12)
    assert P(clone(rolls.max()) >= rolls[1]) == 1
    assert P(clone(rolls.eq([1, 2, 3]))) == Rational(1, 216)


@pytest.mark.parametrize(
    ("pair", "covariance"),
    [
        (sp.Joint("X Y", 2, (x, y), where=(x > 0) & (x < y) & (y < 1)), Rational(1, 36)),
        (sp.JointTable("X Y", {(0, 0): 0.5, (1, 1): 0.5}), Rational(1, 4)),
        (sp.MultivariateNormal("X Y", [0, 0], [[2, 1], [1, 2]]), 1),
        (sp.Multinomial("X Y", 8, [0.5, 0.5]), -2),
        (sp.Dirichlet("X Y", [1, 1]), Rational(-1, 12)),
        (sp.Draws("X Y", [1, 2, 3]), Rational(-1, 3)),
        (sp.Empirical("X Y", [(0, 0), (2, 4)]), 2),
    ],
)
def test_joint_variables_cloned_apart_stay_joint(clone, pair, covariance):
    assert sp.Cov(*map(clone, pair)) == covariance


def test_labels_and_events(clone):
    B = sp.Categorical("B", {"red": 0.25, "blue": 0.75})
    assert P(clone(B == "red"), given=clone(B).isin(["red", "blue"])) == Rational(1, 4)


def test_results(clone):
    N = sp.Poisson("N", 4)
    assert clone(sp.pdf(exp(-sp.Exponential("X", 2)), y)).subs(y, Rational(1, 3)) == Rational(2, 3)
    assert E(clone(E(sp.Binomial("K", N, 0.5), given=N)) * N) == 10


def test_laws(clone):
    theta = sp.Beta("theta", Symbol("a"), 1)
    found = clone(sp.posterior(theta, Eq(sp.Binomial("K", 2, theta), 2)))
    assert (found.family, found.parameters) == ("Beta", (Symbol("a") + 2, 1))
    assert found.cdf(0.5).subs(Symbol("a"), 1) == Rational(1, 8)


def test_variables_from_another_process_are_new_ones():
    script = "import pickle, sys, symprob; sys.stdout.buffer.write(pickle.dumps(symprob.iid(symprob.Die('D'), 2)[0]))"
    theirs = pickle.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert P(Eq(theirs, sp.iid(sp.Die("D"), 2)[0])) == Rational(1, 6)
