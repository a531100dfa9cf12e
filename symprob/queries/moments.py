"""Probabilities, moments and generating functions."""

from collections.abc import Callable
from math import comb
from typing import Any, Unpack

import sympy

from symprob.calculus.complexes import real_if_possible
from symprob.calculus.elementary import NotReal, sqrt
from symprob.calculus.form import ZERO, Form, I, total
from symprob.calculus.identities import is_zero
from symprob.calculus.limits import is_infinite
from symprob.calculus.workspace import record
from symprob.engine.description import describe, short
from symprob.engine.given import Given
from symprob.engine.means import MAX_POWER, existing_mean, mean, variance
from symprob.engine.nodes import Node, function
from symprob.engine.solving import Options, Query, as_one_query, listed, solve
from symprob.errors import ModelError, UndefinedError
from symprob.families.continuous import NORMAL
from symprob.model import RandomVariable
from symprob.model.events import as_event
from symprob.model.laws import Named
from symprob.model.numbers import exact
from symprob.model.parameters import limits_of


def scalar(name: str, compute: Callable[..., Form], subjects: list[Any], options: Options) -> sympy.Expr:
    items = [exact(subject, f"the argument of {name}") for subject in subjects]
    return solve(Query(compute, items, name=name, continuity="moment", is_complex=name == "E"), **options)


def _is_vector(X: Any) -> bool:
    return isinstance(X, sympy.MatrixBase | tuple | list)


def _matrix(X: Any) -> sympy.Matrix:
    """A matrix, a list of rows, or a column."""
    if isinstance(X, sympy.MatrixBase):
        return sympy.Matrix(X)
    rows = [[exact(entry, "an entry of a matrix") for entry in listed(row)] for row in listed(X)]
    if len(set(map(len, rows))) > 1:
        raise ModelError("the rows of a matrix must all have the same length.")
    return sympy.Matrix(rows)


def P(event: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The probability of an event.

    >>> X = Exponential("X", 1)
    >>> P(X > 3, given=X > 1)
    exp(-2)
    """
    return solve(Query(mean, [as_event(event)], name="P"), **options)


def E(X: Any, **options: Unpack[Options]) -> Any:
    """The mean of an expression, or of each entry of a matrix.

    >>> E(exp(-Uniform("X", 0, 1)**2))
    sqrt(pi)*erf(1)/2
    """
    if _is_vector(X):
        with as_one_query():
            return _matrix(X).applyfunc(lambda entry: E(entry, **options))
    return scalar("E", mean, [X], options)


def covariance(given: Given, a: Node, b: Node) -> Form:
    if a is b:
        return variance(given, a)
    first, second = (existing_mean(given, item, "covariance") for item in (a, b))
    mixed = mean(given, a * b)
    value = mixed if is_infinite(mixed) else mixed - first * second
    record("covariance", nodes=(a, b), means=(first, second), mixed=mixed, value=value)
    return value


def _deviation(given: Given, item: Node) -> Form:
    value = variance(given, item)
    try:
        return value if is_infinite(value) else sqrt(value)
    except NotReal:
        return ZERO  # a variance that is proved not to be positive


def _spread(given: Given, item: Node, purpose: str) -> Form:
    """The standard deviation, to divide by."""
    value = _deviation(given, item)
    if is_infinite(value) or is_zero(value):
        raise UndefinedError(
            f"the {purpose} does not exist, "
            f"since the variance of {short(describe(item))} is {'infinite' if is_infinite(value) else 'zero'}."
        )
    return value


def _central(given: Given, item: Node, order: Node) -> Form:
    centre, n = existing_mean(given, item, "central moment"), order.data.integer if order.op == "const" else None
    if n is not None and 0 < n <= MAX_POWER and centre.rational is None:  # a long mean is kept out of the integrals
        raw = [mean(given, item**r) for r in range(n + 1)]
        if not any(map(is_infinite, raw)):
            value = total(raw[r] * (-centre) ** (n - r) * comb(n, r) for r in range(n + 1))
            record("central moment", node=item, order=n, raw=raw, value=value)
            return value
    return mean(given, (item - centre) ** order)


def Var(X: Any, **options: Unpack[Options]) -> Any:
    """The variance; of a matrix of variables, their covariance matrix.

    >>> Var(Uniform("X", 0, 1))
    1/12
    """
    return Cov(X, X, **options) if _is_vector(X) else scalar("Var", variance, [X], options)


def Std(X: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The standard deviation.

    >>> Std(Poisson("K", 9))
    3
    """
    return scalar("Std", _deviation, [X], options)


def Cov(X: Any, Y: Any, **options: Unpack[Options]) -> Any:
    """The covariance; of two matrices of variables, the matrix of their covariances.

    >>> X = Uniform("X", 0, 1)
    >>> Cov(X, X**2)
    1/12
    """
    if _is_vector(X) or _is_vector(Y):
        with as_one_query():
            return sympy.Matrix([[Cov(a, b, **options) for b in listed(Y)] for a in listed(X)])
    return scalar("Cov", covariance, [X, Y], options)


def Corr(X: Any, Y: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The correlation coefficient.

    >>> X = Uniform("X", 0, 1)
    >>> Corr(X, X**2)
    sqrt(15)/4
    """

    def compute(given: Given, a: Node, b: Node) -> Form:
        spreads = [_spread(given, item, "correlation") for item in (a, b)]
        return covariance(given, a, b) / spreads[0] / spreads[1]

    return scalar("Corr", compute, [X, Y], options)


def moment(X: Any, n: Any, **options: Unpack[Options]) -> sympy.Expr:
    """E(X**n), where n may be a symbol.

    >>> moment(Exponential("X", 1), Symbol("n", positive=True, integer=True))
    factorial(n)
    """
    raised = sympy.Pow(exact(X, "the variable of moment"), exact(n, "the order of a moment"), evaluate=False)
    return scalar("moment", lambda given, item, order, whole: mean(given, whole), [X, n, raised], options)


def central_moment(X: Any, n: Any, **options: Unpack[Options]) -> sympy.Expr:
    """E((X - E(X))**n).

    >>> central_moment(Normal("X", 5, 2), 4)
    48
    """
    if not exact(n, "the order of a moment").is_integer or exact(n).is_negative:
        raise ModelError(
            f"the order of a central moment must be a whole number, or a symbol with integer=True, not {n}."
        )
    return scalar("central_moment", _central, [X, n], options)


def _standardised(name: str, X: Any, n: int, options: Options) -> sympy.Expr:
    def compute(given: Given, item: Node, order: Node) -> Form:
        spread, value = _spread(given, item, name), _central(given, item, order)
        return value if is_infinite(value) else value / spread**n

    return scalar(name, compute, [X, n], options)


def skewness(X: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The third central moment over the cube of the standard deviation.

    >>> skewness(Exponential("X", 3))
    2
    """
    return _standardised("skewness", X, 3, options)


def kurtosis(X: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The fourth central moment over the square of the variance, which is 3 for a normal variable.

    >>> kurtosis(Uniform("X", 0, 1))
    9/5
    """
    return _standardised("kurtosis", X, 4, options)


def mgf(X: Any, t: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The moment generating function E(exp(t*X)), which is `oo` where it diverges.

    >>> mgf(Exponential("X", 2), t)
    Piecewise((2/(2 - t), t < 2), (oo, True))
    """
    subjects = [exact(X, "the variable of mgf"), exact(t, "the argument of mgf")]
    query = Query(
        lambda given, item, at: mean(given, function(sympy.exp, item * at)),
        subjects,
        name="mgf",
        solved_for=subjects[1],
        continuity="moment",
    )
    return solve(query, **options)


def cf(X: Any, t: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The characteristic function E(exp(I*t*X)).

    >>> cf(Normal("X", 0, 1), t)
    exp(-t**2/2)
    """
    return scalar(
        "cf", lambda given, item, at: real_if_possible(mean(given, function(sympy.exp, item * at * I))), [X, t], options
    )


def pgf(X: Any, z: Any, **options: Unpack[Options]) -> sympy.Expr:
    """The probability generating function E(z**X).

    >>> pgf(Poisson("K", 3), z)
    exp(3*z - 3)
    """
    base, item = exact(z, "the argument of pgf"), exact(X, "the argument of pgf")
    return solve(
        Query(
            lambda given, power, *_: mean(given, power),
            [sympy.Pow(base, item, evaluate=False), base],
            name="pgf",
            solved_for=base,
        ),
        **options,
    )


def clt(expr: Any, **options: Unpack[Options]) -> RandomVariable:
    """The normal variable with the mean and variance of an expression.

    >>> Var(clt(iid(Die("D"), 12).sum()))
    35
    """

    def finite_variance(given: Given, item: Node) -> Form:
        if is_infinite(value := variance(given, item)):
            raise UndefinedError(f"the central limit theorem needs a finite variance, and {short(expr)} has none.")
        return value

    with as_one_query():
        centre = scalar("E", lambda given, item: existing_mean(given, item, "normal approximation"), [expr], options)
        spread = scalar("Var", finite_variance, [expr], options)
    limits = limits_of([exact(expr)])
    wholes = [sympy.Eq(sympy.Mod(n, 1), 0, evaluate=False) for n in sorted(limits.integers, key=str)]
    assumptions = (*wholes, *limits.conditions, *(a for a in listed(options.get("assuming")) if a is not True))
    law = Named(NORMAL, {"mean": centre, "var": spread}, assumptions=assumptions)
    return RandomVariable(f"clt({expr})", law, named_by_user=False)
