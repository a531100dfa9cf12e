"""A worksheet's checks get the verdicts that they are labelled with. The labels are model-labelled."""

import pytest

from symprob.render import text
from symprob.worksheet.asking import Settings
from symprob.worksheet.runner import run

from .running import symprob

# For each model and query: answers that are correct, rounded, incorrect, unreadable or undecided.
CHECKS = {
    # All that is asked lies off the support, or starts at an atom.
    "K ~ Bin(2,1/2); assume 1 <= x < 2; check cdf(K,x)": {"correct": ["3/4"], "incorrect": ["1/4"]},
    "K ~ Bin(2,1/2); assume 1 < x < 2; check cdf(K,x)": {"correct": ["3/4"], "incorrect": ["1/4"]},
    "K ~ Bin(2,1/2); assume 0 <= x < 2; check cdf(K,x)": {"incorrect": ["3/4"]},
    "X ~ U(0,1); assume x > 1; check cdf(X)": {"correct": ["1", "1 for x > 1"], "incorrect": ["0", "x"]},
    "X ~ U(0,1); assume x > 1; check pdf(X)": {"correct": ["0"], "incorrect": ["1"]},
    "X ~ U(1,2); assume x >= 0; check cdf(X)": {"correct": ["x - 1"]},
    # Formulas that part only near an end, or far out.
    "K ~ Bin(200,p); check P(K<=197)": {
        "correct": ["1 - p^200 - 200 p^199 (1-p) - 19900 p^198 (1-p)^2"],
        "incorrect": ["1-p^200", "1"],
    },
    "K ~ Bin(200,p); check P(K>=3)": {"incorrect": ["1-(1-p)^200", "1"]},
    "K ~ Poisson(m); check P(K<=300)": {"incorrect": ["1"]},
    "X ~ Exp(r); check E(X)": {"incorrect": ["1/r + 10^(-100)", "1/r + exp(-10000/r)"]},
    "X ~ N(0,1); check P(X<500)": {"undecided": ["1"]},
    "S ~ iid(300) U(0,1); check cdf(min(S),y)": {"correct": ["1-(1-y)^300"], "incorrect": ["1-(1-y)^299", "1"]},
    "S ~ iid(100000) U(0,1); check cdf(min(S),y)": {"correct": ["1-(1-y)^100000"], "incorrect": ["1-(1-y)^99999"]},
    # A difference of decimals.
    "X ~ N(0,1); check P(X>4)": {"rounded": ["1 - 0.99997"], "incorrect": ["1-0.99", "1 - 1.00", "1 - 0.9999"]},
    "X ~ N(0,1); check a P(X>4)": {"rounded": ["(1 - 0.99997)a"], "incorrect": ["(1-0.99)a", "a - 0.99a"]},
    "X ~ N(0,1); check P(X>2)": {"rounded": ["1 - 0.9772", "1 - 0.98"]},
    # Units.
    "D ~ Die(6); check entropy(D)": {
        "correct": ["log_2(6) bits", "ln 6 nats"],
        "rounded": ["2.585 bits", "1.79 nats", "1.79", "2.585 bits."],
        "incorrect": ["1.79 bits", "2.585 nats", "2.585"],
        "unreadable": ["1.5 nats = 2.585 bits", "log(6) bits", "ln 6 = 2.585 bits"],
    },
    "D ~ Die(6); check entropy(D, base = 2)": {"rounded": ["2.585 bits", "1.79 nats"], "incorrect": ["2.585 nats"]},
    "D ~ Die(6); check entropy(D)/ln(2)": {"rounded": ["2.585"], "unreadable": ["2.585 bits"]},
    "D ~ Die(6); check E(D)": {"correct": ["3.5 bits"]},
    # The left side of an estimate.
    "X ~ Normal(0, sd=sigma); check mle(X,[1,3])": {
        "correct": ["sigma^2 = 5", r"\hat\sigma^2 = 5", r"\hat{\sigma}_{MLE} = \sqrt{5}", "σ̂ = √5", "σ̂² = 10/2 = 5"],
        "incorrect": [r"\hat\sigma^2 = \sqrt{5}", r"\hat{\sigma}_n^2 = \sqrt{5}", "sigma = 5"],
        "unreadable": ["floor(sigma) = 2", "sigma2 = sqrt(5)", "sigma = sigma^2 = sqrt(5)"],
    },
    "X ~ Exp(lambda); check mle(X,[1,3])": {
        "correct": [r"1/\hat\lambda = 2", r"\hat\lambda = 1/\bar{x} = 1/2", "MLE = 1/2", "lambda_hat = 1/2"],
        "incorrect": [r"1/\hat\lambda = 1/2", r"\frac{1}{\hat{\lambda}} = 1/2"],
    },
    "X ~ U(a,b); check mle(X,[1,3])": {
        "correct": ["1, 3", "b = 3, 1", "b = 3, a = 1", "(b, a) = (3, 1)", "{b: 3, a: 1}"],
        "incorrect": ["b = 1, 3", "(b, a) = (1, 3)"],
        "unreadable": ["a = 1, a = 3", "a = 1, b - a = 3", "u = 1, v = 3"],
    },
    "B ~ {red: 1/4, blue: 3/4}; check pmf(B)": {
        "correct": ["blue = 3/4, red = 1/4", "1/4, 3/4"],
        "incorrect": ["blue = 1/4, 3/4"],
    },
    # Kinds of set.
    "X ~ U(0,2); check mode(X)": {"correct": ["[0,2]", "(0, 2)"], "incorrect": ["{0,2}", "0 or 2", "0, 2", "1"]},
    "X ~ Beta(1/2,1/2); check mode(X)": {"correct": ["{0,1}", "0 or 1"], "incorrect": ["[0,1]"]},
    "K ~ Poisson(3); check mode(K)": {"unreadable": ["[2, 3]", "(2, 3)"]},
    # The square of a standard deviation.
    "X ~ N(mu, sigma^2); check Std(X)": {"correct": ["sigma", "|sigma|"]},
    "X ~ N(mu, sigma^2); check P(X<x)": {"correct": ["Phi((x-mu)/sigma)"]},
    "X ~ N(mu, sigma^2); check mle(X,[1,2,6])": {"correct": ["mu = 3, sigma^2 = 14/3"]},
    "X ~ N(mu, sigma^2/n); check Std(X)": {"correct": ["sigma/sqrt(n)"]},
    "X ~ Normal(0, precision = 1/s^2); check Std(X)": {"correct": ["s"]},
    "X, Y ~ MVN([0, 0], [[s^2, 0], [0, 1]]); check Std(X)": {"correct": ["s"]},
    "X ~ N(theta, theta^2); check Std(X)": {"correct": ["|theta|"], "incorrect": ["theta"]},
    "X ~ N(0, a^2); assume a < 0; check Std(X)": {"correct": ["-a"], "incorrect": ["a"]},
    # What limits the symbols.
    "K ~ Bin(n,p); check P(clt(K)<x)": {"correct": ["Phi((x-np)/(sqrt(n) sqrt(p(1-p))))"]},
    "K ~ Bin(n,p); check Std(clt(K))": {"correct": ["sqrt(np) sqrt(1-p)"], "incorrect": ["np(1-p)"]},
    "K ~ Poisson(2); assume k >= 1; check pmf(K)": {"correct": ["e^(-2) 2^k/k! for k = 1,2,3,..."]},
    "K ~ Poisson(2); assume k in {1,2,...}; check pmf(K)": {"correct": ["e^(-2) 2^k/k! for k = 1,2,3,..."]},
    "G ~ Geom(p); assume m in {0,1,2,...}; check P(G>m)": {"correct": ["(1-p)^m"], "incorrect": ["(1-p)^(m-1)"]},
    "G ~ Geom(p); assume m in {1,2,...}; check 2 P(G>m)": {"correct": ["2q^m"], "incorrect": ["2q^(m-1)"]},
    "K ~ Poisson(2); check 2 P(K=k)": {"incorrect": ["0"]},
    # Probabilities that are a pmf or a cdf.
    "K ~ Poisson(2); check P(K=k)": {
        "correct": ["e^(-2) 2^k/k! for k = 0,1,2,...", "e^(-2) 2^k/k!"],
        "incorrect": ["e^(-2) 2^k/k! for k = 1,2,...", "0"],
    },
    "X ~ Exp(2); check P(X>t)": {
        "correct": ["e^(-2t) for t>0", "e^(-2t)"],
        "incorrect": ["1 - e^(-2t)", "e^(-2t) for t>0, 0 otherwise", "e^(-2t) for t>1"],
    },
    "X ~ Exp(2); check P(X<=x)": {"correct": ["1-e^(-2x) for x>=0"]},
    "X ~ Exp(2); check P(X=x)": {"correct": ["0"], "incorrect": ["2e^(-2x)"]},
    "G ~ Geom(p); check P(G>n)": {"correct": ["(1-p)^n"], "incorrect": ["(1-p)^(n-1)"]},
    "G ~ Geom(p); check P(n<=G)": {"correct": ["(1-p)^(n-1)"], "incorrect": ["(1-p)^n"]},
    "X ~ U(0,a); check P(X<1)": {"incorrect": ["1/a"]},
    # Symbols as data.
    "X ~ Bin(n,p); check mle(X,[k],p)": {"correct": ["k/n"], "incorrect": ["k/(n+1)"]},
    "X ~ Bin(10,p); check mle(X,[x],p)": {"correct": ["x/10"], "incorrect": ["x/11"]},
    "X ~ Exp(r); D = [a, b]; check mle(X,D)": {"correct": ["2/(a+b)"]},
}


def last_entry(source):
    entries = run(source, Settings()).entries
    assert [entry.error for entry in entries if entry.error] == []
    return entries[-1]


@pytest.mark.parametrize(
    ("source", "status"),
    [(f"{query}: {x}", status) for query, row in CHECKS.items() for status, answers in row.items() for x in answers],
)
def test_verdict(source, status):
    verdict = last_entry(source).verdict
    assert verdict.status == status, verdict


def test_a_counterexample_is_one_that_can_be_seen():
    assert "gives 1, but the right value is 1." not in last_entry("K ~ Bin(200,p); check P(K<=197): 1").verdict.message
    assert "differ by" in last_entry("X ~ Exp(r); check E(X): 1/r + 10^(-100)").verdict.message


@pytest.mark.parametrize("answer", ["1, 3", "1, 4"])
def test_all_the_values_of_an_answer_are_quoted(answer):
    assert f"Read as ({answer})" in last_entry(f"X ~ U(a,b); check mle(X,[1,3]): {answer}").verdict.message


def test_an_assumption_does_not_narrow_a_law():
    model = "X ~ U(0,1); Y ~ Exp(1); "
    plain, assumed = (symprob("solve", "-e", f"{model}{line}law(X+Y)").output for line in ("", "assume 0<y<1; "))
    assert assumed.count("e^") == plain.count("e^") > 1
    assert last_entry(model + "assume 0<y<1; check law(X+Y): 1 - e^(-x)").verdict.status == "incorrect"


def test_a_word_in_data_is_a_label_only_for_a_variable_with_labels():
    assert text(last_entry("B ~ {k: p, j: 1-p}; mle(B, [k, k, j])").value) == "{p: 2/3}"
    assert "label" in run('X ~ Bin(3,p); mle(X, ["k"])', Settings()).entries[-1].error
