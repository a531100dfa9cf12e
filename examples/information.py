"""Entropy, mutual information and divergence."""

from sympy import symbols

from symprob import Bernoulli, Categorical, Exponential, Normal, entropy, kl, mutual_information

sent = Bernoulli("sent", 0.5)
received = Categorical("received", {0: {0: 0.9, 1: 0.1}, 1: {0: 0.1, 1: 0.9}}, given=sent)
print("H(sent), in bits:", entropy(sent, base=2))
print("H(sent | received):", entropy(sent, base=2, given=received).evalf(4))
print("I(sent; received):", mutual_information(sent, received, base=2).evalf(4))

sigma, a, b = symbols("sigma a b", positive=True)
signal = Normal("signal", 0, sigma)
print("entropy of a normal law, in nats:", entropy(signal))
print("information through unit noise:", mutual_information(signal, signal + Normal("noise", 0, 1)))
print("divergence of exponential laws:", kl(Exponential("A", a), Exponential("B", b)))
