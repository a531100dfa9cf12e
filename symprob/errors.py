"""The errors that a query can raise."""


class SymprobError(Exception):
    """The base of every error that symprob raises.

    >>> issubclass(ModelError, SymprobError)
    True
    """


class ModelError(SymprobError):
    """The model or the query is not well formed.

    >>> Bernoulli("B", 2)
    Traceback (most recent call last):
    symprob.errors.ModelError: the p of B is 2, but it must be between 0 and 1.
    """


class UndefinedError(SymprobError):
    """The quantity does not exist.

    >>> E(Cauchy("X", 0, 1))  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    symprob.errors.UndefinedError: the mean of X does not exist...
    """


class UnsupportedError(SymprobError):
    """The engine cannot take one of the steps; the message names it.

    >>> X = Normal("X", 0, 1)
    >>> pdf(X**5 + X, y)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    symprob.errors.UnsupportedError: cannot solve...
    """


class LimitError(SymprobError):
    """The query passed its limit of time or size.

    >>> E(Normal("X", 0, 1)**2, timeout=1e-9)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    symprob.errors.LimitError: the query passed its time limit...
    """
