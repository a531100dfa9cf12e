"""The law of an expression as one object, named if it belongs to a family."""

from contextlib import suppress
from typing import Any, NamedTuple, Unpack, cast

import sympy

from symprob.calculus.decisions import settled
from symprob.calculus.form import Form
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, record, setting
from symprob.calculus.writing import write
from symprob.engine.given import Given
from symprob.engine.nodes import Node, is_whole
from symprob.engine.solving import Options, Query, listening, solve, split_given
from symprob.engine.sources import NamedLaw
from symprob.errors import ModelError, UndefinedError
from symprob.families.family import Family
from symprob.families.recognition import recognise
from symprob.model.numbers import exact
from symprob.model.variable import RandomVariable
from symprob.queries.distributions import argument, cdf, density_terms, mass_terms, pdf, pmf, shape_of
from symprob.queries.simulation import sample
from symprob.queries.spans import as_set
from symprob.queries.supports import support_of
from symprob.render import notebook_latex
from symprob.render.plots import plot_law


class _Summary(NamedTuple):
    kind: str
    family: Family | None
    parameters: tuple[Form, ...]


def _summary(given: Given, item: Node, labelled: bool) -> _Summary:
    discrete = given.is_discrete(item)
    law = item.data.law if item.op == "var" else None
    if labelled or (discrete and not is_whole(item)):
        given.table([item])
        return _Summary("discrete", None, ())
    x, found = argument(item, discrete), None
    with setting(generic=0 if discrete else x.bit):
        try:
            with suppress(NoClosedForm), attempt():
                shape = shape_of(mass_terms if discrete else density_terms, given, item, x)
                found = recognise(shape, x)
                record("recognition", node=item, shape=shape, x=x, found=found)
        except UndefinedError:
            given.check_possible()
            return _Summary("mixed", None, ())
    if (
        found is None
        and isinstance(law, NamedLaw)
        and all(p.op == "const" for p in law.inputs)
        and not given.related([item])
    ):
        found = law.family, tuple(p.data for p in law.inputs)
    return _Summary("discrete" if discrete else "continuous", *(found or (None, ())))


def _by_cases(rows: list[Any], i: int) -> sympy.Expr:
    values = {parameters[i] for parameters, _ in rows}
    return (
        values.pop() if len(values) == 1 else sympy.Piecewise(*((parameters[i], where) for parameters, where in rows))
    )


class Law:
    """The law of an expression. `family` is a name or None, and `parameters` are in the constructor's order.

    >>> total = law(Exponential("A", 3) + Exponential("B", 3))
    >>> total.family, total.parameters, total.support
    ('Gamma', (2, 1/3), Interval(0, oo))
    """

    def __init__(self, X: Any, options: Options, name: str = "law") -> None:
        self.expression, self.options = exact(X, f"the variable of {name}"), options
        if split_given(options.get("given"))[1]:
            raise ModelError("a law must be given an event, such as Eq(Y, y), not a variable.")
        labelled = isinstance(self.expression, RandomVariable) and bool(self.expression.law.labels)
        summaries: list[_Summary] = []

        def spell(summary: _Summary) -> sympy.Tuple:
            summaries.append(summary)
            return sympy.Tuple(*(write(settled(value)) for value in summary.parameters))

        query = Query(
            lambda given, item: _summary(given, item, labelled),
            [self.expression],
            labels=True,
            spell=spell,
            name=name,
            edges=False,
        )
        result = solve(query, **options)
        # Special values of the parameters at which the law has no density do not change its name.
        usual = [summary for summary in summaries if summary.kind != "mixed"] or summaries
        self.kind = usual[0].kind if len({summary.kind for summary in usual}) == 1 else "mixed"
        self.record = usual[0].family if len({summary.family for summary in usual}) == 1 else None
        self.family = self.record and self.record.name
        rows = (
            [pair.args for pair in result.args if pair.expr]
            if isinstance(result, sympy.Piecewise)
            else [(result, True)]
        )
        self.parameters = tuple(_by_cases(rows, i) for i in range(len(rows[0][0]))) if self.family else ()
        if self.family == "DiscreteUniform":
            self.parameters = (sympy.Range(self.parameters[0], self.parameters[1] + 1),)

    @property
    def support(self) -> sympy.Set:
        """The smallest closed set that holds all the probability."""
        with listening(None):
            result = solve(Query(support_of, [self.expression], labels=True, spell=as_set), **self.options)
        return result.args[0].expr if isinstance(result, sympy.Piecewise) and len(result.args) == 1 else result

    def pdf(self, x: Any) -> sympy.Expr:
        return pdf(self.expression, x, **self.options)

    def pmf(self, k: Any) -> sympy.Expr:
        return pmf(self.expression, k, **self.options)

    def cdf(self, x: Any) -> sympy.Expr:
        return cdf(self.expression, x, **self.options)

    def prior(self) -> "Law":
        """The law of the same expression, given nothing."""
        return Law(self.expression, {**self.options, "given": None})

    def sample(self, size: int, seed: Any = None) -> Any:
        return sample(self.expression, size, seed, **self.options)

    def plot(self, *args: Any, **kwargs: Any) -> Any:
        """Draw the law with matplotlib, and return the Axes."""
        return plot_law(self, *args, **kwargs)

    _repr_latex_ = notebook_latex

    def __repr__(self) -> str:
        if self.record is None:
            return f"the law of {self.expression}"
        return f"{self.family}({', '.join([*map(str, self.parameters), *filter(None, [self.record.variant])])})"


def law(X: Any, **options: Unpack[Options]) -> Law:
    """The law of an expression.

    >>> law(Normal("Z", 0, 1)**2)
    ChiSquared(1)
    """
    return Law(X, options)


def posterior(theta: Any, given: Any, **options: Any) -> Law:
    """The law of a variable given what was observed.

    >>> theta = Uniform("theta", 0, 1)
    >>> posterior(theta, Eq(Binomial("K", 100, theta), 2))
    Beta(3, 99)
    """
    return Law(theta, cast(Options, {**options, "given": given}), "posterior")
