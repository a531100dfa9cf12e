"""The law of a function of a random variable."""

from sympy import exp, log, symbols

from symprob import E, Normal, Uniform, cdf, law, median, pdf

y = symbols("y", real=True)
X = Uniform("X", 0, 1)

Y = exp(-(X**2))
print("pdf of exp(-X^2):", pdf(Y, y))
print("its cdf:", cdf(Y, y))
print("its mean and median:", E(Y), median(Y))

# The function need not be monotone, and a law with a name is recognised.
print("pdf of (3X - 1)^2:", pdf((3 * X - 1) ** 2, y))
print("law of -log(X)/2:", law(-log(X) / 2))
print("law of Z^2:", law(Normal("Z", 0, 1) ** 2))
