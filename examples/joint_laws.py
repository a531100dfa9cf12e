"""Joint densities: marginals, conditioning and a change of variables."""

from sympy import symbols

from symprob import Cov, E, Eq, Exponential, Joint, P, independent, pdf

x, y, u, v = symbols("x y u v", real=True)

X, Y = Joint("X Y", x * y, (x, y), where=(x > 0) & (x < y) & (y < 1), normalize=True)
print("marginal of X:", pdf(X, x))
print("density of X given Y = 1/2:", pdf(X, x, given=Eq(Y, 0.5)))
print("E(X | Y):", E(X, given=Y))
print("Cov(X, Y):", Cov(X, Y))
print("P(X + Y < 1):", P(X + Y < 1))

A, B = Exponential("A", 1), Exponential("B", 1)
total, share = A + B, A / (A + B)
print("joint density of A + B and A/(A + B):", pdf((total, share), (u, v)))
print("they are independent:", independent(total, share))
