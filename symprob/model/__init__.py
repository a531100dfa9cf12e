"""Variables, events and samples as sympy objects, with the checks that need no integral."""

from symprob.model.custom import Categorical, Continuous, Discrete, DiscreteUniform, Mixture
from symprob.model.events import Eq, Ne, indicator
from symprob.model.joint import Dirichlet, Draws, Empirical, Joint, JointTable, Multinomial, MultivariateNormal
from symprob.model.named import (
    Bernoulli,
    Beta,
    BetaBinomial,
    Binomial,
    Cauchy,
    ChiSquared,
    Die,
    Exponential,
    FDistribution,
    Gamma,
    Geometric,
    Gumbel,
    Hypergeometric,
    InverseGamma,
    Laplace,
    Logistic,
    LogNormal,
    NegativeBinomial,
    Normal,
    Pareto,
    Poisson,
    Rayleigh,
    StudentT,
    Triangular,
    Uniform,
    Weibull,
)
from symprob.model.samples import Sample, iid
from symprob.model.variable import RandomVariable

__all__ = [
    "Bernoulli", "Beta", "BetaBinomial", "Binomial", "Categorical", "Cauchy", "ChiSquared", "Continuous", "Die",
    "Dirichlet", "Discrete", "DiscreteUniform", "Draws", "Empirical", "Eq", "Exponential", "FDistribution", "Gamma",
    "Geometric", "Gumbel", "Hypergeometric", "InverseGamma", "Joint", "JointTable", "Laplace", "LogNormal",
    "Logistic", "Mixture", "Multinomial", "MultivariateNormal", "Ne", "NegativeBinomial", "Normal", "Pareto",
    "Poisson", "RandomVariable", "Rayleigh", "Sample", "StudentT", "Triangular", "Uniform", "Weibull", "iid",
    "indicator",
]  # fmt: skip
