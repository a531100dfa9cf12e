"""Bayes' rule: a diagnostic test, the bias of a coin, and a normal mean."""

from sympy import symbols

from symprob import Bernoulli, Beta, Binomial, Categorical, Eq, Normal, P, iid, posterior

patient = Categorical("patient", {"ill": 0.01, "well": 0.99})
test = Categorical("test", {"ill": {"+": 0.95, "-": 0.05}, "well": {"+": 0.1, "-": 0.9}}, given=patient)
print("P(ill | positive):", P(patient == "ill", given=test == "+"))

# A parameter may be a random variable, and the prior's own parameters may be symbols.
a, b = symbols("a b")
theta = Beta("theta", a, b)
seven_heads = Eq(Binomial("heads", 10, theta), 7)
print("bias after 7 heads in 10:", posterior(theta, seven_heads))
print("P(next toss is a head):", P(Bernoulli("next", theta) == 1, given=seven_heads))

mu = Normal("mu", 0, 1)
readings = iid(Normal("X", mu, 1), 3)
print("mean after three readings:", posterior(mu, readings.eq([1.2, 0.7, 2.1])))
