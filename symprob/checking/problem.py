"""A solved question, against which any number of answers can be checked."""

import numbers
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import sympy
from flint import fmpq
from sympy import Basic, Expr, Symbol

from symprob import queries
from symprob.calculus.workspace import calculate
from symprob.calculus.writing import rational
from symprob.checking import targets, units
from symprob.checking.answers import Chain, Context, Member, TypedAnswer, float_text, from_object
from symprob.checking.diagnosis import Diagnosis, Tutor
from symprob.checking.judging import Outcome, as_read, explain, explain_several, quoted, shortened, weigh_all
from symprob.checking.laws import NamedLaw
from symprob.checking.points import Point
from symprob.checking.question import Question
from symprob.checking.shapes import LIST_OR_INTERVAL, Shape, read_truth_value, says_undefined
from symprob.checking.target import Target
from symprob.checking.verdict import Verdict
from symprob.engine.solving import DEFAULT_TIMEOUT
from symprob.errors import LimitError, ModelError, SymprobError, UndefinedError, UnsupportedError
from symprob.model import RandomVariable
from symprob.model.numbers import exact
from symprob.model.parameters import parameters_of
from symprob.model.variable import variables_in
from symprob.notation.errors import NotationError
from symprob.notation.names import key


def check(answer: Any, query: Callable[..., Any], *args: Any, **options: Any) -> Verdict:
    """Mark an answer to `query(*args, **options)`, and name the slip if one explains it.

    The answer is text (plain, Unicode or LaTeX), a number or a sympy object. Text is parsed, never run.

    >>> Y = exp(-Uniform("X", 0, 1)**2)
    >>> check("1/(2y sqrt(-ln y)) for 1/e < y < 1", pdf, Y, y).status
    'correct'
    >>> verdict = check("1 - sqrt(-ln y)", pdf, Y, y)
    >>> verdict.status, verdict.mistake
    ('incorrect', 'cdf-for-pdf')
    """
    if getattr(query, "__name__", None) not in queries.__all__ or not args:
        raise ModelError('check takes the answer, the query itself and its arguments, as in check("1/2", E, X).')
    question = Question.of(query, args, options)
    try:
        result = question.solve()
    except UndefinedError as error:
        if not (question.may_not_exist or says_undefined(answer)):
            raise
        result = error
    except (LimitError, UnsupportedError) as error:
        return Verdict("undecided", f"The right answer could not be found: {error}")
    return Problem(result, [question]).check(answer)


class Problem:
    """`result` is that of the one question, or with `is_single` false, a formula in the results of several.

    It is an `UndefinedError` if the quantity does not exist. `subject` is what messages call the variable.
    """

    def __init__(self, result: Any, questions: list[Question], is_single: bool = True, subject: str = "") -> None:
        self.result, self.questions, self.is_single, self.subject = result, questions, is_single, subject
        self.timeout = questions[0].options.get("timeout", DEFAULT_TIMEOUT) if questions else DEFAULT_TIMEOUT
        self._verdicts: dict[str, Verdict] = {}
        self._valid_points: dict[str, bool] = {}
        self._law_functions: dict[tuple[Any, ...], Expr] = {}
        self._in_units: dict[str, Problem] = {}

    def check(self, answer: Any) -> Verdict:
        if not isinstance(answer, str):
            return self._verdict(answer)
        if answer not in self._verdicts:
            self._verdicts[answer] = self._verdict(answer)
        return self._verdicts[answer]

    def _verdict(self, answer: Any) -> Verdict:
        try:
            return calculate(lambda: self._judge(answer), self.timeout)
        except (LimitError, UnsupportedError) as error:
            return Verdict("undecided", f"No verdict was reached: {error}")
        except NotationError as error:
            place = "" if not error.offset else f" at character {error.offset + 1}"
            return Verdict("unreadable", f"This cannot be read{place}: {error}")
        except Exception as error:
            # sympy and flint refuse strange formulas in many ways, and one answer must not stop a class's run.
            return Verdict("undecided", f"No verdict was reached: a step failed with {type(error).__name__}.")

    def _judge(self, answer: Any) -> Verdict:
        if isinstance(self.result, bool):
            said = read_truth_value(answer)
            reading = f"Read as {'yes' if said else 'no'}."
            if said == self.result:
                return Verdict("correct", reading, said)
            truth = "They are independent." if self.result else "They are not independent."
            return Verdict("incorrect", f"{truth} {reading}", said, None if self.result else "assumed-independence")
        if isinstance(self.result, UndefinedError):
            if says_undefined(answer):
                return Verdict("correct", f"Read as undefined, and indeed {self.result}", sympy.nan)
            said = self._readings(answer)[0][0][0][0].expr
            return Verdict("incorrect", f"Read as {quoted(said)}, but {self.result}", said)
        if isinstance(answer, str) and says_undefined(answer):
            answer = sympy.nan
        unit = units.unit_of(answer) if isinstance(answer, str) else None
        if unit and any(units.has_other_unit(question, unit) for question in self.questions):
            verdict = self._in_unit(unit)._judge(answer)
            if verdict.status == "incorrect" and units.has_doubtful_logarithm(answer):
                raise NotationError(
                    f"a logarithm here may not be in {unit}s. Give one value, and any base as in log_2."
                )
            return replace(verdict, message=f"{verdict.message} Values are in {unit}s.")
        return self._compare(*self._readings(answer))

    def _in_unit(self, unit: str) -> "Problem":
        if not self.is_single:
            # The formula may convert the unit itself, as H(X)/ln(2) does.
            raise NotationError(f"the terms of this question are not in {unit}s. Give its value without a unit.")
        if unit not in self._in_units:
            question = units.in_unit(self._question, unit)
            self._in_units[unit] = Problem(question.solve(), [question], subject=self.subject)
        return self._in_units[unit]

    def _wrong_kind_of_set(self, reading: list[Chain]) -> Verdict | None:
        is_interval = reading[0][0].is_end
        if not isinstance(self._value, sympy.Set) or is_interval == isinstance(self._value, sympy.Interval):
            return None
        if is_interval and self._question.mass_symbol("k").is_integer:
            raise NotationError(LIST_OR_INTERVAL)
        kinds = ("separate values", "an interval")
        message = f"Read as {self._spelled(reading)}, which is {kinds[is_interval]}. The right answer is"
        return Verdict(
            "incorrect", f"{message} {kinds[not is_interval]}, {quoted(self._value)}.", self._read_as(reading)
        )

    def _spelled(self, reading: list[Chain]) -> str:
        brackets = "[]" if reading[0][0].is_end else "{}" if isinstance(self._value, sympy.Set) else "()"
        return shortened(brackets[0] + ", ".join(as_read(chain[0]) for chain in reading) + brackets[1])

    def _compare(self, readings: list[list[Chain]], typed: TypedAnswer | None) -> Verdict:
        if (verdict := self._wrong_kind_of_set(readings[0])) is not None:
            return verdict
        if len(readings[0]) != len(self._targets):
            counts = f"The right answer has {len(self._targets)} value(s), and this has {len(readings[0])}."
            return Verdict(
                "incorrect", f"Read as {quoted(self._read_as(readings[0]))}. {counts}", self._read_as(readings[0])
            )
        outcomes = [weigh_all(reading, self._targets) for reading in readings]
        accepted = [outcome for outcome in outcomes if outcome.status != "incorrect"]
        rejected = [outcome for outcome in outcomes if outcome.status == "incorrect"]
        if not accepted and typed:
            accepted = self._remotely_right(typed, rejected)
        if accepted and rejected:
            both = " or as ".join(as_read(outcome.member) for outcome in (rejected[0], accepted[0]))
            fix = "Name the parameter" if accepted[0].member.law else "Add brackets or an operator"
            return Verdict("unreadable", f"This can be read as {both}, and it matters which. {fix}.")
        if rejected and self.is_single and len(self._targets) == 1:
            for outcome in rejected:
                is_plain = not outcome.agreed and outcome.member.right is None
                if is_plain and (diagnosis := self._diagnose(outcome.member)):
                    message = f"{diagnosis.advice} {explain(outcome)}"
                    return Verdict("incorrect", message, outcome.member.expr, diagnosis.mistake)
        outcome = outcomes[0]
        if len(self._targets) == 1:
            return Verdict(outcome.status, explain(outcome), outcome.member.expr)
        message = explain_several(outcome, self._spelled(readings[0]), self._value)
        return Verdict(outcome.status, message, self._read_as(readings[0]))

    def _diagnose(self, member: Member) -> Diagnosis | None:
        """The answer is already known to be incorrect, so a search for its slip that fails changes nothing."""
        with suppress(Exception):
            return self._tutor.diagnose(member, self._context.of_law)
        return None

    def _remotely_right(self, typed: TypedAnswer, rejected: list[Outcome]) -> list[Outcome]:
        tried = {outcome.member.expr for outcome in rejected}
        for reading in typed.remote_readings():
            if len(reading) == len(self._targets) and any(chain[0].expr not in tried for chain in reading):
                with suppress(SymprobError):
                    if (outcome := weigh_all(reading, self._targets)).status != "incorrect":
                        return [outcome]
        return []

    @staticmethod
    def _read_as(reading: list[Chain]) -> Basic:
        return sympy.Tuple(*(chain[0].expr for chain in reading))

    def _readings(self, answer: Any) -> tuple[list[list[Chain]], TypedAnswer | None]:
        if isinstance(answer, (float, sympy.Float)) and answer == answer:
            meant = exact(answer)
            answer = meant if meant == self._value or not meant.is_finite else float_text(float(answer))
        if isinstance(answer, (str, Decimal)):
            typed = TypedAnswer(str(answer), self._context, Shape(self._value).read)
            return typed.readings(), typed
        if isinstance(answer, queries.Law) and self._context.of_law:
            answer = self._question.query(answer.expression, *self._question.args[1:], **answer.options)
        if isinstance(answer, numbers.Real) and not isinstance(answer, (bool, Basic)):
            answer = sympy.nan if answer != answer else exact(answer)
        try:
            values = Shape.values(answer)
        except (UnsupportedError, sympy.SympifyError):
            raise NotationError("an answer is text, a number or a sympy expression.") from None
        if (
            isinstance(answer, dict)
            and isinstance(self._value, dict)
            and {*map(str, answer)} - {*map(str, self._value)}
        ):
            raise NotationError(f"give one value for each of {', '.join(map(str, self._value))}.")
        is_pair = isinstance(answer, (list, tuple)) and len(answer) == 2 and isinstance(self._value, sympy.Interval)
        is_end = is_pair or isinstance(answer, sympy.Interval)
        return [[[replace(from_object(value, self._context), is_end=is_end)] for value in values]], None

    @cached_property
    def _question(self) -> Question:
        is_law = isinstance(self.result, queries.Law)
        return targets.as_function(self.result) if is_law else self.questions[-1]

    @cached_property
    def _value(self) -> Any:
        if isinstance(self.result, UndefinedError):
            return sympy.nan
        return self._question.solve() if isinstance(self.result, queries.Law) else self.result

    @cached_property
    def _stand_ins(self) -> dict[Basic, Symbol]:
        """A symbol for each variable that the result is a function of."""
        given = [self._question.options.get("given")] if self.is_single else []
        held = [x for x in sympy.flatten(given) if isinstance(x, RandomVariable)]
        return {x: Symbol(x.name, real=True) for x in held + variables_in(*Shape.values(self._value))}

    @cached_property
    def _targets(self) -> list[Target]:
        frame = targets.frame([self._question] if self.is_single else self.questions, self.is_single)
        if self._stand_ins:
            frame = targets.with_given_values(frame, self._stand_ins, self._question)
        frame = replace(frame, allows=self._allows)
        return [replace(frame, expr=targets.plain(value, self._stand_ins)) for value in Shape.values(self._value)]

    def _allows(self, point: Point) -> bool:
        """Whether the model accepts these values. A typed density limits its parameters in no other visible way."""
        parameters = self._parameters.difference(self._context.arguments)
        values = {s: rational(x) for s, x in point.coordinates.items() if s in parameters and isinstance(x, fmpq)}
        if (name := str(values)) not in self._valid_points:
            self._valid_points[name] = all(question.is_well_formed_at(values) for question in self.questions)
        return self._valid_points[name]

    @cached_property
    def _parameters(self) -> set[Symbol]:
        return parameters_of(expr for question in self.questions for expr in question.expressions())

    @cached_property
    def _context(self) -> Context:
        arguments = targets.kind_of(self._question)[1] if self.is_single else ()
        is_of_law = bool(arguments) and self._question.name != "P"
        in_result = [symbol for value in Shape.values(self._value) for symbol in value.free_symbols]
        symbols = [x for x in (*in_result, *sorted(self._parameters, key=str), *arguments) if x not in self._stand_ins]
        names = {key(name): x for x in self._stand_ins.values() for name in (x.name.lower(), x.name) if name != "e"}
        # The variable's own name may be used for the argument, as theta is in a posterior.
        for subject, argument in zip(sympy.flatten([self._question.subject]) if is_of_law else (), arguments):
            if name := (subject.name if isinstance(subject, RandomVariable) else self.subject):
                names |= {key(spelling): argument for spelling in (name, name.lower()) if spelling not in ("e", "E")}
        if isinstance(self.result, queries.Law):
            names |= dict.fromkeys("xk", arguments[0])
        names |= {key(symbol.name): symbol for symbol in symbols}
        if "p" in names:
            names.setdefault("q", 1 - names["p"])
        if (
            self.is_single
            and self._question.name in ("mgf", "cf", "pgf")
            and isinstance(self._question.args[1], Symbol)
        ):
            return Context(names, self._question.args[1:2])
        return Context(names, arguments, self._function_of if is_of_law and len(arguments) == 1 else None)

    def _function_of(self, law: NamedLaw) -> Expr:
        if (name := (law.family, *law.parameters.items())) not in self._law_functions:
            question = self._question.given(None)
            self._law_functions[name] = question.asking(question.query, law.variable("X"), question.args[1]).solve()
        return self._law_functions[name]

    @cached_property
    def _tutor(self) -> Tutor:
        def subject() -> str:
            return self.subject or quoted(self._question.subject)

        return Tutor(self._question, self._targets[0], subject, lambda value: targets.plain(value, self._stand_ins))
