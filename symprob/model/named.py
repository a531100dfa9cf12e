"""The constructors of the named families. Any parameter may be a number, a symbol or a random expression."""

from typing import Any

import sympy

from symprob.calculus.decisions import NIL, POS
from symprob.errors import ModelError
from symprob.families import continuous, discrete
from symprob.families.family import POSITIVE, Domain, Family
from symprob.model.laws import Named
from symprob.model.numbers import exact
from symprob.model.variable import RandomVariable


def domain_of(family: Family, keyword: str) -> Domain:
    parameter, exponent = family.alternatives.get(keyword, (keyword, 1))
    return family.parameters[parameter] if exponent > 0 else POSITIVE


def _has_sign(gap: sympy.Expr, mask: int) -> bool:
    return gap.p > 0 and bool(mask & POS) or gap.p == 0 and bool(mask & NIL)


def check_number(value: sympy.Expr, domain: Domain, what: str) -> None:
    """Check a plain number at once. The engine checks all else, and takes the domain as known of symbols."""
    if value.is_Rational:
        allowed = all(_has_sign(*gap) for gap in domain.gaps(value)) and (value.q == 1 or not domain.whole)
    else:
        allowed = value.is_Symbol or not value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I)
    if not allowed:
        raise ModelError(
            f"{what} is {value}, but it must be {domain.text}{'' if value.is_Rational else ' and finite'}."
        )


def named(name: str, family: Family, **given: Any) -> RandomVariable:
    arguments = {}
    for parameter in family.parameters:
        keywords = [parameter, *(other for other, (same, _) in family.alternatives.items() if same == parameter)]
        chosen = [keyword for keyword in keywords if given.get(keyword) is not None]
        if len(chosen) != 1:
            raise ModelError(f"{family.name} needs exactly one of {', '.join(keywords)} for {name}.")
        what = f"the {chosen[0]} of {name}"
        arguments[chosen[0]] = value = exact(given[chosen[0]], what)
        check_number(value, domain_of(family, chosen[0]), what)
    for first, second, mask in family.ordered:
        a, b = arguments[first], arguments[second]
        if a.is_Rational and b.is_Rational and not _has_sign(b - a, mask):
            relation = "at most" if mask & NIL else "below"
            raise ModelError(f"the {first} of {name} is {a}, but it must be {relation} its {second}, which is {b}.")
    return RandomVariable(name, Named(family, arguments))


def Geometric(name: str, p: Any, start: int = 1) -> RandomVariable:
    """The number of trials up to the first success. With `start=0`, the number of failures before it.

    >>> E(Geometric("K", 0.25)), E(Geometric("K", 0.25, start=0))
    (4, 3)
    """
    if start not in (0, 1):
        raise ModelError(f"the start of {name} is {start}, but it must be 1 to count trials or 0 to count failures.")
    return named(name, discrete.GEOMETRIC if start else discrete.GEOMETRIC_FAILURES, p=p)


def Bernoulli(name: str, p: Any) -> RandomVariable:
    """1 with probability p, and otherwise 0.

    >>> E(Bernoulli("B", 0.3))
    3/10
    """
    return named(name, discrete.BERNOULLI, p=p)


def Binomial(name: str, n: Any, p: Any) -> RandomVariable:
    """The number of successes in n trials.

    >>> P(Binomial("K", 4, 0.5) >= 3)
    5/16
    """
    return named(name, discrete.BINOMIAL, n=n, p=p)


def Die(name: str, sides: Any = 6) -> RandomVariable:
    """Each of 1, ..., sides is equally likely.

    >>> Var(Die("D"))
    35/12
    """
    return named(name, discrete.DIE, sides=sides)


def NegativeBinomial(name: str, r: Any, p: Any) -> RandomVariable:
    """The number of failures before success number r.

    >>> E(NegativeBinomial("K", 3, 0.25))
    9
    """
    return named(name, discrete.NEGATIVE_BINOMIAL, r=r, p=p)


def Poisson(name: str, rate: Any) -> RandomVariable:
    """A count whose mean is the rate.

    >>> pmf(Poisson("K", 2), 3)
    4*exp(-2)/3
    """
    return named(name, discrete.POISSON, rate=rate)


def Hypergeometric(name: str, N: Any, m: Any, n: Any) -> RandomVariable:
    """The number of marked items among n drawn from N, of which m are marked.

    >>> E(Hypergeometric("K", 52, 4, 5))
    5/13
    """
    return named(name, discrete.HYPERGEOMETRIC, N=N, m=m, n=n)


def BetaBinomial(name: str, n: Any, alpha: Any, beta: Any) -> RandomVariable:
    """A binomial count whose chance of success is Beta(alpha, beta).

    >>> E(BetaBinomial("K", 10, 2, 3))
    4
    """
    return named(name, discrete.BETA_BINOMIAL, n=n, alpha=alpha, beta=beta)


def Uniform(name: str, a: Any, b: Any) -> RandomVariable:
    """Uniform between a and b.

    >>> Var(Uniform("X", 0, 1))
    1/12
    """
    return named(name, continuous.UNIFORM, a=a, b=b)


def Triangular(name: str, a: Any, b: Any, c: Any) -> RandomVariable:
    """A density that rises from a to its peak at c, and falls to b.

    >>> E(Triangular("X", 0, 4, 1))
    5/3
    """
    return named(name, continuous.TRIANGULAR, a=a, b=b, c=c)


def Beta(name: str, alpha: Any, beta: Any) -> RandomVariable:
    """The density on (0, 1) that is proportional to x**(alpha - 1)*(1 - x)**(beta - 1).

    >>> E(Beta("X", 2, 3))
    2/5
    """
    return named(name, continuous.BETA, alpha=alpha, beta=beta)


def Normal(name: str, mean: Any, std: Any = None, *, var: Any = None, precision: Any = None) -> RandomVariable:
    """The normal law. Give one of the standard deviation, `var=` and `precision=`.

    >>> Std(Normal("X", 0, var=9))
    3
    """
    return named(name, continuous.NORMAL, mean=mean, std=std, var=var, precision=precision)


def LogNormal(name: str, mean: Any, std: Any) -> RandomVariable:
    """The exponential of a normal variable with this mean and standard deviation.

    >>> E(LogNormal("X", 0, 1))
    exp(1/2)
    """
    return named(name, continuous.LOG_NORMAL, mean=mean, std=std)


def Exponential(name: str, rate: Any = None, *, scale: Any = None) -> RandomVariable:
    """The exponential law. Give the rate, or its mean as `scale=`.

    >>> E(Exponential("T", 4))
    1/4
    """
    return named(name, continuous.EXPONENTIAL, rate=rate, scale=scale)


def Gamma(name: str, shape: Any, scale: Any = None, *, rate: Any = None) -> RandomVariable:
    """The gamma law. Give the scale, or `rate=`.

    >>> E(Gamma("X", 3, rate=2))
    3/2
    """
    return named(name, continuous.GAMMA, shape=shape, scale=scale, rate=rate)


def InverseGamma(name: str, shape: Any, scale: Any) -> RandomVariable:
    """The reciprocal of a gamma variable whose rate is this scale.

    >>> E(InverseGamma("X", 3, 4))
    2
    """
    return named(name, continuous.INVERSE_GAMMA, shape=shape, scale=scale)


def ChiSquared(name: str, k: Any) -> RandomVariable:
    """The chi-squared law with k degrees of freedom.

    >>> Var(ChiSquared("X", 5))
    10
    """
    return named(name, continuous.CHI_SQUARED, k=k)


def FDistribution(name: str, d1: Any, d2: Any) -> RandomVariable:
    """The F law with d1 and d2 degrees of freedom.

    >>> E(FDistribution("X", 3, 6))
    3/2
    """
    return named(name, continuous.F_DISTRIBUTION, d1=d1, d2=d2)


def StudentT(name: str, nu: Any, loc: Any = 0, scale: Any = 1) -> RandomVariable:
    """Student's t law with nu degrees of freedom.

    >>> Var(StudentT("T", 4))
    2
    """
    return named(name, continuous.STUDENT_T, nu=nu, loc=loc, scale=scale)


def Cauchy(name: str, loc: Any, scale: Any) -> RandomVariable:
    """The Cauchy law.

    >>> P(Cauchy("X", 0, 1) > 1)
    1/4
    """
    return named(name, continuous.CAUCHY, loc=loc, scale=scale)


def Laplace(name: str, loc: Any, scale: Any) -> RandomVariable:
    """The density exp(-|x - loc|/scale)/(2*scale).

    >>> Var(Laplace("X", 0, 1))
    2
    """
    return named(name, continuous.LAPLACE, loc=loc, scale=scale)


def Logistic(name: str, loc: Any, scale: Any) -> RandomVariable:
    """The law whose cdf is 1/(1 + exp(-(x - loc)/scale)).

    >>> Var(Logistic("X", 0, 1))
    pi**2/3
    """
    return named(name, continuous.LOGISTIC, loc=loc, scale=scale)


def Pareto(name: str, xm: Any, alpha: Any) -> RandomVariable:
    """The law whose tail is (xm/x)**alpha, for x above xm.

    >>> E(Pareto("X", 1, 3))
    3/2
    """
    return named(name, continuous.PARETO, xm=xm, alpha=alpha)


def Weibull(name: str, scale: Any, shape: Any) -> RandomVariable:
    """The law whose tail is exp(-(x/scale)**shape).

    >>> E(Weibull("X", 1, 2))
    sqrt(pi)/2
    """
    return named(name, continuous.WEIBULL, scale=scale, shape=shape)


def Rayleigh(name: str, sigma: Any) -> RandomVariable:
    """The length of a vector of two independent Normal(0, sigma) variables.

    >>> E(Rayleigh("R", 1)**2)
    2
    """
    return named(name, continuous.RAYLEIGH, sigma=sigma)


def Gumbel(name: str, scale: Any, loc: Any) -> RandomVariable:
    """The law of maxima, whose cdf is exp(-exp(-(x - loc)/scale)).

    >>> E(Gumbel("X", 1, 0))
    EulerGamma
    """
    return named(name, continuous.GUMBEL, scale=scale, loc=loc)
