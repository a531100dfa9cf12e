"""Moments and generating functions, with symbols for parameters."""

from sympy import symbols

from symprob import Binomial, E, Exponential, Gamma, Pareto, Poisson, Uniform, Var, iid, mgf, moment, skewness

n, p, rate, alpha, t = symbols("n p rate alpha t")

K = Binomial("K", n, p)
print("binomial mean and variance:", E(K), Var(K))
print("skewness of a gamma law:", skewness(Gamma("G", alpha, 1)))
print("moment n of a uniform law:", moment(Uniform("U", 0, 1), n))

# An answer covers every allowed value, including those at which it diverges.
print("exponential mgf:", mgf(Exponential("T", rate), t))
print("Pareto mean:", E(Pareto("W", 1, alpha)))

claims = iid(Exponential("claim", scale=500), Poisson("N", rate)).sum()
print("mean and variance of a random sum:", E(claims), Var(claims))
