"""Turns a question and its result into what an answer is compared with."""

from dataclasses import replace
from typing import Any

import sympy
from sympy import Basic, Expr, S, Symbol
from sympy.core.relational import Relational

from symprob import queries
from symprob.checking.question import Question
from symprob.checking.target import Kind, Target
from symprob.errors import UnsupportedError
from symprob.model import RandomVariable
from symprob.model.numbers import Label, without_floats
from symprob.model.parameters import limits_of, parameters_of
from symprob.model.variable import Equals, variables_in
from symprob.notation.names import key

_KINDS = {"pdf": Kind.DENSITY, "pmf": Kind.MASS, "cdf": Kind.CUMULATIVE}


def as_function(law: queries.Law) -> Question:
    """The question whose answer describes the law: its density, its mass function, or failing those its cdf."""
    question = Question.of(queries.law, (law.expression,), dict(law.options))
    taken = {key(symbol.name) for symbol in parameters_of([*question.expressions(), *question.assumptions])}
    own = [question.subject.name.lower()] if isinstance(question.subject, RandomVariable) else []
    name = next(name for name in (*own, *"yxztuvw", "x_0") if key(name) not in taken and name != "e")
    if law.kind == "discrete":
        return question.asking(queries.pmf, question.subject, question.mass_symbol(name))
    query = queries.pdf if law.kind == "continuous" else queries.cdf
    return question.asking(query, question.subject, Symbol(name, real=True))


def arguments_of(question: Question) -> tuple[Symbol, ...]:
    """The symbols in which a pdf, pmf or cdf was asked for."""
    places = sympy.flatten([question.args[1]]) if question.name in _KINDS else []
    are_symbols = all(isinstance(place, Symbol) and not isinstance(place, Label) for place in places)
    return tuple(places) if are_symbols and len(set(places)) == len(places) else ()


def kind_of(question: Question) -> tuple[Kind, tuple[Symbol, ...]]:
    """What sort of function is asked for, and in which symbols. P(X = k) is a pmf, and P(X > t) is like a cdf."""
    if arguments := arguments_of(question):
        return _KINDS[question.name], arguments
    event = question.subject.as_relation() if isinstance(question.subject, Equals) else question.subject
    if question.name == "P" and isinstance(event, Relational) and event.rel_op != "!=":
        for subject, place in (event.args, event.args[::-1]):
            others = [subject, *question.expressions()[1:]]
            if variables_in(subject) and place in parameters_of([place]) - parameters_of(others):
                return Kind.MASS if event.rel_op == "==" else Kind.CUMULATIVE, (place,)
    return Kind.VALUE, ()


def frame(questions: list[Question], is_single: bool) -> Target:
    """A target that lacks only its formula. With `is_single`, the formula is the result of the one question."""
    limits = limits_of([expr for question in questions for expr in question.expressions()])
    domain = list(limits.conditions)
    for question in questions:
        domain += map(without_floats, question.assumptions)
        if question.name == "quantile" and isinstance(level := question.args[1], Expr) and level.free_symbols:
            domain += [level > 0, level < 1]
    kind, arguments = kind_of(questions[0]) if is_single else (Kind.VALUE, ())
    conditions = [part for condition in domain for part in sympy.And.make_args(condition)]
    return Target(S.Zero, kind, arguments, tuple(conditions), frozenset(limits.integers))


def with_given_values(target: Target, stand_ins: dict[Basic, Symbol], question: Question) -> Target:
    """The target for a result such as E(X | Y), in which a symbol stands for Y and ranges over its support."""
    supports = []
    for variable, symbol in stand_ins.items():
        if variable.law.labels:
            raise UnsupportedError(f"an answer by cases of the labels of {variable} cannot be checked. Ask each case.")
        supports.append(queries.law(variable, **question.given(None).common_options).support.as_relational(symbol))
    return replace(target, domain=(*target.domain, *supports))


def plain(result: Any, stand_ins: dict[Basic, Symbol]) -> Expr:
    """The result with symbols for its variables, and sympy's own relations in its conditions."""
    if not stand_ins:
        return result
    related = result.replace(lambda part: isinstance(part, Equals), lambda part: part.as_relation())
    return related.xreplace(stand_ins)
