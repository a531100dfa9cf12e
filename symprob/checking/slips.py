"""The named slips. Each redoes the problem with that one slip, and is named only if that gives the student's answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import sympy
from sympy import Expr, S
from sympy.core.relational import Relational

from symprob import queries
from symprob.checking.models import with_independent_variables, with_rate_for_scale
from symprob.checking.question import Question
from symprob.checking.target import Kind
from symprob.model.events import is_event
from symprob.model.variable import variables_in

# A way to work out the wrong result, so that one which the engine refuses does not stop the others.
Redo = Callable[[], Any]

_FLIPPED = {"<": sympy.Le, "<=": sympy.Lt, ">": sympy.Ge, ">=": sympy.Gt}
_MOST_VARIANTS = 6


@dataclass(frozen=True)
class Slip:
    """`advice` may mention {subject}, the variable asked about. `kind` is that of the wrong result, if it differs."""

    name: str
    applies_to: tuple[str, ...] | None
    redo: Callable[[Question, Any], Iterator[Redo]]
    advice: str
    kind: Kind | None = None


def _asking(query: Callable[..., Any]) -> Callable[[Question, Any], Iterator[Redo]]:
    def redo(question: Question, _result: Any) -> Iterator[Redo]:
        yield replace(question, query=query).solve

    return redo


def _complement(_question: Question, result: Any) -> Iterator[Redo]:
    yield lambda: 1 - result


def _square(_question: Question, result: Any) -> Iterator[Redo]:
    yield lambda: result**2


def _root(_question: Question, result: Any) -> Iterator[Redo]:
    yield lambda: sympy.sqrt(result)


def _second_moment(question: Question, _result: Any) -> Iterator[Redo]:
    moment = question.asking(queries.E, question.subject**2).solve
    yield moment if question.name == "Var" else lambda: sympy.sqrt(moment())


def _reversed(question: Question, _result: Any) -> Iterator[Redo]:
    if question.condition is not None:
        yield question.asking(queries.P, question.condition).given(question.subject).solve


def _ignored(question: Question, _result: Any) -> Iterator[Redo]:
    if question.options.get("given") is not None:
        yield question.given(None).solve
    if isinstance(question.condition, sympy.And):
        parts = question.condition.args
        for part in parts[:_MOST_VARIANTS]:
            yield question.given(sympy.And(*(other for other in parts if other is not part))).solve


def _strictness(question: Question, _result: Any) -> Iterator[Redo]:
    if question.name == "cdf" and isinstance(question.subject, Expr):
        yield question.asking(queries.P, question.subject < question.args[1]).solve
    events: list[Any] = [event for event in (question.subject, question.condition) if is_event(event)]
    inequalities = [c for event in events for c in event.atoms(Relational) if c.rel_op in _FLIPPED]
    flips = {c: _FLIPPED[c.rel_op](*c.args, evaluate=False) for c in sorted(inequalities, key=str)[:_MOST_VARIANTS]}
    for old, new in flips.items():
        yield question.replacing({old: new}).solve
    if len(flips) > 1:
        yield question.replacing(flips).solve


def _independence(question: Question, _result: Any) -> Iterator[Redo]:
    subject, name = question.subject, question.name

    def each(query: Callable[..., Any], parts: Any) -> list[Expr]:
        return [question.asking(query, part).solve() for part in parts]

    if name == "P" and isinstance(subject, sympy.And):
        yield lambda: sympy.Mul(*each(queries.P, subject.args))
    elif name == "P" and isinstance(subject, sympy.Or):
        yield lambda: 1 - sympy.Mul(*(1 - chance for chance in each(queries.P, subject.args)))
    elif name == "E" and isinstance(subject, sympy.Mul):
        yield lambda: sympy.Mul(*each(queries.E, subject.args))
    elif name in ("Var", "Std") and isinstance(subject, sympy.Add):
        yield lambda: sympy.Add(*each(queries.Var, subject.args)) ** (S.Half if name == "Std" else 1)
    elif name in ("Cov", "Corr") and question.args[0] != question.args[-1] or name == "mutual_information":
        yield lambda: S.Zero
    if question.options.get("given") is None and (copies := with_independent_variables(question.expressions())):
        yield question.replacing(copies).solve


def _rate_for_scale(question: Question, _result: Any) -> Iterator[Redo]:
    for swapped in with_rate_for_scale(question.expressions(), _MOST_VARIANTS):
        yield question.replacing(swapped).solve


def _smooth(expr: Expr) -> tuple[Expr, dict[Expr, Any]]:
    """The expression in plain real symbols, which can be differentiated, and the way back."""
    symbols = {variable: sympy.Dummy(real=True) for variable in variables_in(expr)}
    return expr.xreplace(symbols), {symbol: variable for variable, symbol in symbols.items()}


def _jacobian(question: Question, result: Any) -> Iterator[Redo]:
    """Leaving out 1/|g'| on each branch multiplies the density by the mean of |g'| given the value."""
    outputs, values = (sympy.Tuple(*sympy.flatten([part])) for part in question.args[:2])
    plain, back = _smooth(outputs)
    if len(back) != len(outputs) or all(output in back for output in plain):
        return
    stretch = sympy.Matrix(plain).jacobian(list(back)).det()
    stretch = sympy.Abs(stretch.replace(sympy.sign, lambda _: S.One).xreplace(back), evaluate=False)
    if not variables_in(stretch):
        yield lambda: result * stretch
        return
    at_value = sympy.And(*map(sympy.Eq, outputs, values))
    yield lambda: _within(result, question.asking(queries.E, stretch).also_given(at_value).solve())


def _within(density: Expr, factor: Expr) -> Expr:
    """The product, which is zero off the support even where the factor has no value."""
    if not isinstance(density, sympy.Piecewise):
        return density * factor
    return sympy.Piecewise(*((value * factor, condition) for value, condition in density.args), evaluate=False)


def _turning_points(expr: Expr, x: sympy.Symbol) -> list[Expr]:
    """Where a function of x can change direction, as far as that is the root of a polynomial."""
    kinks = [part.args[0] for part in expr.atoms(sympy.Abs)]
    slope = expr.diff(x).replace(sympy.sign, lambda _: S.One)
    factors = [
        f.as_base_exp()[0] for side in sympy.factor_terms(slope).as_numer_denom() for f in sympy.Mul.make_args(side)
    ]
    points = {root for f in kinks + factors if f.has(x) and f.is_polynomial(x) for root in sympy.roots(f, x)}
    real = [point for point in points if point.is_real is not False]
    return sorted(real, key=lambda point: point.evalf()) if all(p.is_number for p in real) else real[:1]


def _monotone_stretches(function: Expr, x: sympy.Symbol, variable: Expr) -> Iterator[Any]:
    if function.has(sympy.sin, sympy.cos):
        # A wave's principal inverse covers every stretch that goes one way.
        slope = function.diff(x).xreplace({x: variable})
        yield from (slope > 0, slope < 0)
    elif turns := _turning_points(function, x)[:_MOST_VARIANTS]:
        for low, high in reversed(list(pairwise([None, *turns, None]))):
            yield sympy.And(S.true if low is None else variable >= low, S.true if high is None else variable <= high)


def _part_from(branch: Any, question: Question) -> Expr:
    return question.also_given(branch).solve() * question.asking(queries.P, branch).solve()


def _branches(question: Question, _result: Any) -> Iterator[Redo]:
    subject = question.subject
    if isinstance(subject, Relational):
        function = subject.lhs - subject.rhs
    elif isinstance(subject, Expr):
        function = subject
    else:
        return
    plain, back = _smooth(function)
    if len(back) != 1 or plain in back:
        return
    ((x, variable),) = back.items()
    for branch in _monotone_stretches(plain, x, variable):
        if question.name in ("pdf", "pmf"):
            yield partial(_part_from, branch, question)
        else:
            event = subject if question.name == "P" else subject <= question.args[1]
            yield question.asking(queries.P, event & branch).solve
            yield question.asking(queries.P, event | ~branch).solve


def _numerator_of_bayes(question: Question, _result: Any) -> Iterator[Redo]:
    if question.condition is not None:
        yield question.asking(queries.P, question.subject & question.condition).given(None).solve


# In order of precedence, where two slips give the same answer.
SLIPS = (
    Slip(
        "cdf-for-pdf",
        ("pdf",),
        _asking(queries.cdf),
        "That is the cdf of {subject}. Differentiate it to get the pdf.",
        Kind.CUMULATIVE,
    ),
    Slip(
        "cdf-for-pdf",
        ("pmf",),
        _asking(queries.cdf),
        "That is the cdf of {subject}. The pmf is the size of its jump at each value.",
        Kind.CUMULATIVE,
    ),
    Slip(
        "pdf-for-cdf",
        ("cdf",),
        _asking(queries.pdf),
        "That is the pdf of {subject}. Integrate it to get the cdf.",
        Kind.DENSITY,
    ),
    Slip(
        "pdf-for-cdf",
        ("cdf",),
        _asking(queries.pmf),
        "That is the pmf of {subject}. Add it up to get the cdf.",
        Kind.MASS,
    ),
    Slip(
        "variance-for-std",
        ("Std",),
        _square,
        "That is the variance. Take its square root to get the standard deviation.",
    ),
    Slip("std-for-variance", ("Var",), _root, "That is the standard deviation. Square it to get the variance."),
    Slip(
        "second-moment-for-variance",
        ("Var", "Std"),
        _second_moment,
        "That comes from the second moment alone. Subtract the square of the mean from it to get the variance.",
    ),
    Slip(
        "complement",
        ("P", "cdf"),
        _complement,
        "That is the probability that the event does not happen. Subtract it from 1.",
    ),
    Slip(
        "reversed-conditional",
        ("P",),
        _reversed,
        "That is the probability of the condition given the event. Use Bayes' rule to turn it round.",
    ),
    Slip(
        "ignored-condition",
        None,
        _ignored,
        "That leaves out what is given. Keep the outcomes in which the condition holds, and divide by its chance.",
    ),
    Slip(
        "strict-inequality",
        None,
        _strictness,
        "That counts an end point wrongly. Here it has positive probability, so < and ≤ differ.",
    ),
    Slip(
        "assumed-independence",
        None,
        _independence,
        "That would be right if the parts were independent, but they are not. Work from their joint law.",
    ),
    Slip(
        "missing-branch",
        ("pdf", "pmf", "cdf", "P"),
        _branches,
        "That uses only one branch of the inverse. The function is not monotone, so take every branch into account.",
    ),
    Slip(
        "missing-jacobian",
        ("pdf",),
        _jacobian,
        "That puts the inverse into the old density, but leaves out the Jacobian. "
        "Multiply by the absolute value of the inverse's derivative.",
    ),
    Slip("rate-for-scale", None, _rate_for_scale, "That mixes up the rate and the scale. Each is 1 over the other."),
    Slip(
        "unnormalised",
        ("P",),
        _numerator_of_bayes,
        "That is the probability of the event and the condition together. Divide it by that of the condition.",
    ),
)
