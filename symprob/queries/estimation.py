"""Maximum likelihood."""

from collections.abc import Iterable
from typing import Any, Unpack

import sympy

from symprob.calculus.cases import cases
from symprob.calculus.decisions import NIL, Guard, settled
from symprob.calculus.extrema import maxima
from symprob.calculus.form import Form, Symbol
from symprob.calculus.intervals import profile, solved_for
from symprob.calculus.limits import is_infinite
from symprob.calculus.regions import Term, by_width
from symprob.calculus.transform import NoClosedForm, substitute
from symprob.calculus.workspace import attempt, record, setting, ws
from symprob.calculus.writing import write
from symprob.engine.evaluation import constant_value
from symprob.engine.given import Given
from symprob.engine.nodes import Node
from symprob.engine.sampling import likelihood
from symprob.engine.solving import Options, Query, solve
from symprob.errors import ModelError, UndefinedError, UnsupportedError
from symprob.model.numbers import exact, values_or_labels
from symprob.model.variable import RandomVariable, check_label
from symprob.queries.distributions import listed


def _maximise(terms: list[Term], symbols: list[Symbol]) -> list[Form]:
    """Maximise over the first symbol for each value of the others, then maximise that profile."""
    x, *others = symbols

    def best() -> tuple[Form, Form] | None:
        peaks = maxima(profile(solved_for(terms, x), x), x)
        if not peaks:
            return None
        if len(peaks) > 1 or peaks[0].low is None or peaks[0].low != peaks[0].high or is_infinite(peaks[0].height):
            raise UndefinedError(f"the likelihood has no single greatest value in {ws.meanings[x.index]}.")
        return peaks[0].low, peaks[0].height

    if not others:
        if (found := best()) is None:
            raise UndefinedError("the data are impossible for every value of the parameters.")
        return [found[0]]
    cells = [(guards, found) for guards, found in cases(best) if found]
    rest = _maximise([Term(guards, height) for guards, (_, height) in cells], others)
    # The maximum may be on the edge of a cell, so the first symbol is found again with the others fixed.
    for y, value in zip(others, rest):
        terms = [
            Term(
                tuple(Guard(substitute(g.form, y, value), g.mask | NIL) for g in t.guards), substitute(t.body, y, value)
            )
            for t in terms
        ]
    return _maximise(terms, [x]) + rest


def _estimates(given: Given, item: Node, data: tuple[Node, ...], symbols: list[Symbol]) -> tuple[Form, ...]:
    mask = sum(x.bit for x in symbols)
    if mask & ws.integers or given.conditions:
        raise UnsupportedError(
            "cannot find maximum likelihood estimates of whole-number parameters, or under conditions."
        )
    with setting(generic=mask):
        chance = likelihood(item, data, frozenset())
        cells = [(guards, by_width(value)) for guards, value in cases(lambda: constant_value(chance)) if value]
        domain = tuple(guard for guard in ws.facts.guards.values() if guard.form.mask & mask)
        terms = [Term((*domain, *guards), parts[min(parts)]) for guards, parts in cells]
        if idle := [
            x for x in symbols if not any(Term(guards, parts[min(parts)]).mask & x.bit for guards, parts in cells)
        ]:
            if cells:
                raise ModelError(
                    f"the likelihood does not depend on {ws.meanings[idle[0].index]}, so it has no estimate."
                )
        record("likelihood function", terms=terms, symbols=symbols)
        with setting(facts=ws.facts.only([g for g in ws.facts.guards.values() if g not in domain])):
            try:
                with attempt():
                    return tuple(_maximise(terms, symbols))
            except NoClosedForm:
                return tuple(_maximise(terms, symbols[::-1])[::-1])


def mle(X: Any, data: Iterable[Any], parameters: Any, **options: Unpack[Options]) -> dict[sympy.Symbol, sympy.Expr]:
    """The maximum likelihood estimates of some symbols in the law of X, from independent observations of it.

    >>> rate = Symbol("rate", positive=True)
    >>> mle(Exponential("T", rate), [1, 2, 6], [rate])
    {rate: 1/3}
    """
    subject, values, symbols = (
        exact(X, "the variable of mle"),
        values_or_labels(data, "the data"),
        listed(parameters),
    )
    if (
        not values
        or not symbols
        or not all(isinstance(s, sympy.Symbol) and not isinstance(s, RandomVariable) for s in symbols)
    ):
        raise ModelError("mle needs at least one datum, and a list of the plain symbols to estimate.")
    distinct = list(dict.fromkeys(values))
    if isinstance(subject, RandomVariable):
        for value in distinct:
            check_label(subject, value)

    domains = set()

    def compute(given: Given, item: Node, *rest: Any) -> tuple[Form, ...]:
        nodes, unknowns = dict(zip(distinct, rest)), list(rest[len(distinct) :])
        # Each part of a domain comes as a case of its own, and the best value in one part need not be the best of all.
        domains.add(frozenset(g for g in ws.facts.guards.values() if any(map(g.form.has, unknowns))))
        if len(domains) > 1:
            raise UnsupportedError(
                "cannot maximise a likelihood over separate ranges of the parameters. Choose one with assuming=."
            )
        return _estimates(given, item, tuple(nodes[value] for value in values), unknowns)

    def spell(estimates: tuple[Form, ...]) -> sympy.Tuple:
        return sympy.Tuple(*(write(settled(value)) for value in estimates))

    result = solve(
        Query(compute, [subject, *distinct], symbols, labels=True, spell=spell, name="mle", edges=False), **options
    )
    # What is left of the one domain is no condition on the estimates.
    result = result.xreplace({rel: sympy.true for rel in result.atoms(sympy.Rel) if rel.has(*symbols)})
    if isinstance(result, sympy.Piecewise):
        return {
            s: sympy.Piecewise(*((values[i], where) for values, where in result.args)) for i, s in enumerate(symbols)
        }
    return dict(zip(symbols, result))
