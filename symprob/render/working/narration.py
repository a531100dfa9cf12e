"""A whole derivation: the question, each case of the parameters, and the answer."""

from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple

import sympy
from sympy import S

from symprob.calculus.decisions import wholeness
from symprob.calculus.facts import Facts
from symprob.calculus.pieces import minimal
from symprob.calculus.workspace import setting, ws
from symprob.engine.solving import Solved
from symprob.render.derivation import Derivation
from symprob.render.shown import Shown, conjoined
from symprob.render.steps import Step
from symprob.render.working import features, information, integrals, measures, moments, tables, theorems
from symprob.render.working.blocks import Block, nested
from symprob.render.working.conclusions import asking, combine, concluded, goal_of
from symprob.render.working.introductions import model_in_words
from symprob.render.working.names import Names
from symprob.render.working.narrator import CANNOT_SHOW, MAX_STEPS, Narrator, Question, Rule, beyond

MAX_CASES = 4
SECONDS = 10  # for the telling, after which the rest is summed up

RULES: dict[str, Rule] = {
    "conditional": measures.conditional,
    "request": measures.request,
    "measure": measures.measure,
    "subproblem": measures.subproblem,
    "eliminating": integrals.eliminating,
    "table": tables.table,
    "table mean": tables.table_mean,
    "finite part": tables.finite_part,
    "finite sample": tables.finite_sample,
    "mean": moments.mean,
    "linearity": moments.linearity,
    "independence": moments.independence,
    "power of a sum": moments.power_of_a_sum,
    "factorial moments": moments.factorial_moments,
    "sample moments": moments.sample_moments,
    "variance": moments.variance,
    "variances add": moments.variances_add,
    "variance of a total": moments.variance_of_a_total,
    "covariance": moments.covariance,
    "central moment": moments.central_moment,
    "closure": theorems.closure,
    "uniform sum": theorems.uniform_sum,
    "normal sample": theorems.normal_sample,
    "gaussian": theorems.gaussian,
    "order statistics": theorems.order_statistics,
    "likelihood": theorems.likelihood,
    "polar coordinates": theorems.polar_coordinates,
    "observations": theorems.observations,
    "unrelated": theorems.unrelated,
    "differentiate": features.differentiate,
    "recognition": features.recognition,
    "quantile": features.quantile,
    "mode": features.mode,
    "likelihood function": features.likelihood_function,
    "entropy": information.entropy,
    "information": information.information,
    "divergence": information.divergence,
    "no shared source": information.no_shared_source,
    "independence table": information.independence_table,
    "factorisation": information.factorisation,
}


class _Told(NamedTuple):
    model: list[Any]
    letters: dict[Any, Any]
    assumptions: Any
    needs: Any  # the cases in which the answer exists
    normal: bool


class Narration:
    """Listens to each run of the engine that one query makes, while its forms can still be read."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.steps: list[Step] = []
        self.runs: list[_Told] = []

    def listen(self, solved: Solved) -> None:
        if len(self.steps) >= MAX_STEPS:
            return
        with setting(steps=None, deadline=monotonic() + SECONDS, timeout=SECONDS):
            names = Names(solved, self.question.given)
            letters = {
                expr: names.variables[item]
                for item, expr in zip(solved.nodes, solved.query.subjects)
                if names.variables.get(item) in names.definitions
            }
            goal = goal_of(self.question, letters)
            begun = [block for block in nested(solved.steps) if block.rule == "case"]
            cases = [block for block in begun if not block.is_unfinished]
            cases.sort(key=lambda case: len(case.end.facts.bindings))
            narrators = [self._told(solved, names, case, goal, letters) for case in cases[:MAX_CASES]]
            steps = _side_by_side(narrators, len(cases))
            assumptions = narrators[0].conjunction(beyond(ws.facts, Facts())) if narrators else S.true
            counts = (
                s
                for s, item in solved.model.parameters.items()
                if wholeness(item.data) and not (s.is_integer or s.is_Dummy)
            )
            assumptions = conjoined([assumptions, *(sympy.Eq(sympy.Mod(s, 1), 0, evaluate=False) for s in counts)])
            needs = S.true
            if len(cases) == 1 or len(begun) > len(cases) == len(narrators) > 0:
                needs = sympy.Or(*(n.conjunction(minimal(tuple(n.case)) or ()) for n in narrators))
        self.steps += [step for step in steps if step not in self.steps]
        self.runs.append(
            _Told(model_in_words(solved.model), letters, assumptions, needs, any(n.normal for n in narrators))
        )

    def _told(self, solved: Solved, names: Names, case: Block, goal: Any, letters: dict[Any, Any]) -> Narrator:
        n = Narrator(solved, self.question, names, RULES, case, goal)
        n.told.update(("letter", letter) for letter in letters.values())
        with suppress(*CANNOT_SHOW), n.at(case.end):
            blocks = case.children
            if case.parts("factorisation"):  # a covariance of 0 settled nothing
                blocks = [block for block in blocks if block.rule not in ("mean", "covariance")]
            if (
                solved.query.name == "cdf"
                and len(blocks) == 1
                and solved.query.arguments
                and not any(x.is_Dummy for x in solved.query.arguments)
            ):
                n.tell(blocks, goal)
            else:
                moments.tell_some(n, blocks)
            if n.skipped:
                n.say("The rest of the work goes in the same way.")
            combine(n)
        return n

    def derivation(self, result: Any) -> Derivation:
        letters = {expr: letter for run in self.runs for expr, letter in run.letters.items()}
        goal = goal_of(self.question, letters)
        model = max((run.model for run in self.runs), key=len, default=[])
        steps = concluded(self.steps, self.question, goal, result, any(run.normal for run in self.runs), letters)
        data = ["The data are ", Shown("in_full", tuple(self.question.data)), ". "] if self.question.data else []
        needs = conjoined(run.needs for run in self.runs)
        question = Step(
            (
                *model,
                *data,
                *asking(self.question, goal, letters),
                *([] if needs is S.true else [" This needs ", needs, "."]),
            )
        )
        return Derivation(
            result, question, steps, conjoined([needs, *(run.assumptions for run in self.runs)]), self.question.data
        )


def _side_by_side(narrators: list[Narrator], count: int) -> list[Step]:
    """The steps that all cases share, and then those of each case under its condition."""
    if count < 2:
        return [step for n in narrators for step in n.steps]
    shared = 0
    while count == len(narrators) and all(
        len(n.steps) > shared and n.steps[shared] == narrators[0].steps[shared] for n in narrators
    ):
        shared += 1
    steps = narrators[0].steps[:shared]
    alike: list[list[Narrator]] = []
    for n in narrators:
        if (group := next((group for group in alike if group[0].steps == n.steps), None)) is None:
            alike.append(group := [])
        group.append(n)
    for group in alike:
        if len(steps) < MAX_STEPS:
            case = sympy.Or(*(n.conjunction(minimal(tuple(n.case)) or n.case) for n in group))
            steps += [Step(step.parts, case) for step in group[0].steps[shared:]]
            count -= len(group)
    return steps + ([Step(("The other cases of the parameters are worked in the same way.",))] if count else [])
