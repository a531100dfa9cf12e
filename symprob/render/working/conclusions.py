"""The two ends of a derivation: what is asked, and the last steps to the answer."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy import S

from symprob.calculus.form import Form
from symprob.calculus.limits import is_infinite
from symprob.model.events import is_event
from symprob.model.numbers import Label, exact, value_or_label
from symprob.model.samples import Sample
from symprob.render.objects import is_law, law_statement
from symprob.render.shown import (
    Shown,
    call,
    hat,
    law_at,
    listing,
    minus,
    negated,
    operator,
    over,
    plus,
    raised,
    related,
    times,
    with_phi,
)
from symprob.render.steps import Chain, Step, equal, in_words, with_decimal
from symprob.render.working.information import correlated, entropy_of, in_base
from symprob.render.working.moments import central_mean, spread_of
from symprob.render.working.narrator import Narrator, Question

_FUNCTIONS = {
    "pdf": "density",
    "pmf": "mass function",
    "cdf": "distribution function",
    "mgf": "moment generating function",
    "cf": "characteristic function",
    "pgf": "probability generating function",
}


_NOUNS = {
    "entropy": "the entropy ",
    "cross_entropy": "the cross entropy ",
    "kl": "the Kullback-Leibler divergence ",
    "mutual_information": "the mutual information ",
}


def _read(item: Any) -> Any:
    if isinstance(item, tuple | list | Sample | sympy.Tuple):
        return tuple(map(_read, item))
    return item if is_event(item) or isinstance(item, sympy.MatrixBase) else value_or_label(item)


def _items(item: Any) -> tuple[Any, ...]:
    return item if isinstance(item := _read(item), tuple) else (item,)


def goal_of(question: Question, letters: dict[Any, Any]) -> Any:
    """The quantity that is asked for, in symbols. `letters` are names for the expressions that need one."""
    name, given = question.name, question.given
    first, *rest = question.arguments
    if name in ("cdf", "pmf") and all(place.is_number or isinstance(place, Label) for place in _items(rest[0])):
        relation = sympy.Le if name == "cdf" else sympy.Eq
        return operator(
            "P", *(relation(*pair, evaluate=False) for pair in zip(_items(first), _items(rest[0]))), given=given
        )
    if name in _FUNCTIONS:
        return law_at(name, [letters.get(item, item) for item in _items(first)], _items(rest[0]), given)
    if name in ("moment", "central_moment"):
        base = exact(first) if name == "moment" else minus(exact(first), operator("E", exact(first), given=given))
        return operator("E", raised(base, exact(rest[0])), given=given)
    if name in ("law", "posterior", "mle", "independent", "sample"):
        return None
    subjects = _items(first) if name == "entropy" else [_read(item) for item in question.arguments]
    return operator(name, *subjects, given=given)


def asking(question: Question, goal: Any, letters: dict[Any, Any]) -> list[Any]:
    name, first = question.name, question.arguments[0]
    given = [" given ", Shown("conditions", tuple(question.given))] if question.given else []
    if name == "independent":
        return ["Are ", _read(first), " and ", _read(question.arguments[1]), " independent", *given, "?"]
    if name == "mle":
        data = listing(_items(question.arguments[1]))
        return [
            "Estimate ",
            *in_words(_items(question.arguments[2])),
            " by maximum likelihood from the values ",
            data,
            " of ",
            _read(first),
            ".",
        ]
    subjects = (
        in_words(related(letters[item], "=", item) if item in letters else item for item in _items(first))
        if name in _FUNCTIONS or goal is None
        else []
    )
    if name in ("mgf", "cf", "pgf"):
        subject, t = exact(first), exact(question.arguments[1])
        inside = (
            raised(t, subject) if name == "pgf" else call(sympy.exp, subject * t * (sympy.I if name == "cf" else 1))
        )
        return [f"Find the {_FUNCTIONS[name]} ", related(goal, "=", operator("E", inside, given=question.given)), "."]
    if name in _FUNCTIONS and goal.kind == "law_at":
        return [f"Find the {'joint ' * (len(subjects) > 2)}{_FUNCTIONS[name]} ", goal, " of ", *subjects, "."]
    if goal is None:
        return [f"Find the {'posterior ' * (name == 'posterior')}law of ", *subjects, *given, "."]
    base = question.options.get("base")
    return [
        f"Find {_NOUNS.get(name, '')}",
        goal,
        *([] if base is None else [" in bits"] if base == 2 else [" with logarithms to base ", exact(base)]),
        ".",
    ]


def combine(n: Narrator) -> None:
    """The formula that makes the answer from the variances or entropies that were found."""
    name, nodes, found = n.solved.query.name, n.solved.nodes, n.found
    spreads = [found.get(("variance", item)) for item in nodes]
    if name == "independent" and ("covariance", *nodes) in found and found["covariance", *nodes] and not n.answer:
        correlated(n, found["covariance", *nodes])
    if not isinstance(n.answer, Form) or is_infinite(n.answer) or n.goal is None:
        return
    answer = n.form(n.answer)
    if name == "Std" and spreads[0] is not None:
        n.say("Take the square root:", equal(n.goal, call(sympy.sqrt, spread_of(n, nodes[0])), answer))
    elif name == "Corr" and None not in spreads and ("covariance", *nodes) in found:
        formula = over(spread_of(n, *nodes), call(sympy.sqrt, times(spread_of(n, item) for item in nodes)))
        numbers = over(n.form(found["covariance", *nodes]), call(sympy.sqrt, times(map(n.form, spreads))))
        n.say("Divide the covariance by the two standard deviations:", equal(n.goal, formula, numbers, answer))
    elif name in ("skewness", "kurtosis") and spreads[0] is not None and ("mean", nodes[0]) in found:
        order = nodes[1].data.integer
        formula = over(
            central_mean(n, nodes[0], found["mean", nodes[0]], order), raised(spread_of(n, nodes[0]), S(order) / 2)
        )
        n.say("Standardise:", equal(n.goal, formula, answer))
    elif name in ("entropy", "mutual_information"):
        _combine_entropies(n, answer)


def _combine_entropies(n: Narrator, answer: Any) -> None:
    nodes, sizes = n.solved.nodes[1:], [len(_items(item)) for item in n.question.arguments]
    first, second, held = nodes[: sizes[0]], nodes[sizes[0] : sum(sizes)], nodes[sum(sizes) :]
    signed = [(1, first + held), (1, second + held), (-1, nodes), (-1, held)] if second else [(1, nodes), (-1, held)]
    signed = [(sign, list(dict.fromkeys(group))) for sign, group in signed if group]
    if len(signed) < 2:
        return
    if any(("entropy", frozenset(group)) not in n.found for _, group in signed):
        n.say("The two are independent, so neither tells anything about the other.")
        return
    rows = [(sign, entropy_of(n, group), in_base(n, n.found["entropy", frozenset(group)])) for sign, group in signed]
    sides = (plus(row[i] if row[0] > 0 else negated(row[i]) for row in rows) for i in (1, 2))
    n.say("By the chain rule for entropy,", equal(n.goal, *sides, answer))


def concluded(
    steps: Sequence[Step], question: Question, goal: Any, result: Any, normal: bool, letters: dict[Any, Any]
) -> list[Step]:
    """The steps, ending in the query's own result."""
    if isinstance(result, bool):
        return [*steps, Step((f"Hence they are {'' if result else 'not '}independent.",))]
    if isinstance(result, dict):
        return [*steps, Step(("Hence", *(equal(hat(symbol), value) for symbol, value in result.items())))]
    if is_law(result):
        if result.record is None:
            return [*steps, Step(("This determines the law, which is not of a standard family.",))]
        return [*steps, Step(("Hence", equal(law_statement(result, letters.get(result.expression)))))]
    if question.name == "clt":
        return [
            *steps,
            Step(
                (
                    "By the central limit theorem, the law is about ",
                    Shown("family", ("N", tuple(result.law.arguments.values()))),
                    ".",
                )
            ),
        ]
    earlier, last = list(steps), Step(("Hence", equal(goal)))
    if steps and steps[-1].case is S.true and isinstance(chain := steps[-1].parts[-1], Chain):
        if (
            chain.sides[0] == goal
            and chain.where is S.true
            and len(steps[-1].chains) == 1
            and not isinstance(result, sympy.Piecewise)
        ):
            last = earlier.pop()
            chain = Chain(chain.sides[:-1], chain.signs[:-1]) if len(chain.sides) > 1 else chain
            last = Step((*last.parts[:-1], chain))
    chain = last.parts[-1]
    chain = with_decimal(Chain((*chain.sides, with_phi(result, normal)), (*chain.signs, "=")), result)
    return [*earlier, Step((*last.parts[:-1], chain))]
