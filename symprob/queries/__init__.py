"""The public queries. Each is a few lines on the engine, and takes `given=`, `assuming=` and `timeout=`."""

from symprob.queries.derivations import derive
from symprob.queries.distributions import cdf, pdf, pmf
from symprob.queries.estimation import mle
from symprob.queries.independence import independent
from symprob.queries.information import cross_entropy, entropy, kl, mutual_information
from symprob.queries.laws import Law, law, posterior
from symprob.queries.modes import mode
from symprob.queries.moments import (
    Corr,
    Cov,
    E,
    P,
    Std,
    Var,
    central_moment,
    cf,
    clt,
    kurtosis,
    mgf,
    moment,
    pgf,
    skewness,
)
from symprob.queries.plotting import plot_event, plot_joint
from symprob.queries.quantiles import median, quantile
from symprob.queries.simulation import sample

__all__ = [
    "Corr", "Cov", "E", "Law", "P", "Std", "Var", "cdf", "central_moment", "cf", "clt", "cross_entropy", "derive",
    "entropy", "independent", "kl", "kurtosis", "law", "median", "mgf", "mle", "mode", "moment",
    "mutual_information", "pdf", "pgf", "plot_event", "plot_joint", "pmf", "posterior", "quantile", "sample",
    "skewness",
]  # fmt: skip
