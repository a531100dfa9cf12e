"""A prior that the likelihood of much data leaves in a named family, found without the huge normalising constant."""

from contextlib import suppress

from symprob.calculus.decisions import Split
from symprob.calculus.form import new_symbol, release
from symprob.calculus.intervals import profile, solved_for
from symprob.calculus.regions import by_width
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import setting, ws
from symprob.engine.evaluation import constant_value
from symprob.engine.lowering import Target
from symprob.engine.measure import Request, measure
from symprob.engine.nodes import Node
from symprob.engine.replacing import replaced
from symprob.engine.sources import NamedLaw, Source, named_node
from symprob.errors import UnsupportedError
from symprob.families.recognition import recognise_kernel


def with_posteriors(
    roots: list[Node], conditions: list[Node], frozen: frozenset[Source]
) -> tuple[list[Node], list[Node]]:
    """The same question with each such prior and its likelihoods made one variable. A derivation integrates."""
    likelihoods: dict[Source, list[Node]] = {}
    for condition in conditions if ws.steps is None else ():
        if condition.op in ("likelihood", "mul") and len(condition.variables) == 1:
            likelihoods.setdefault(next(iter(condition.variables)), []).append(condition)
    for source, own in likelihoods.items():
        if isinstance(source.law, NamedLaw) and not (source.is_integer or source.parents or source in frozen):
            with suppress(NoClosedForm, Split, UnsupportedError):
                others = [condition for condition in conditions if condition not in own]
                nodes = replaced([*roots, *others], {source: _posterior(source, own)}, frozen)
                roots, conditions = nodes[: len(roots)], nodes[len(roots) :]
    return roots, conditions


def _posterior(source: Source, likelihoods: list[Node]) -> Node:
    if source.law.family.point(*map(constant_value, source.law.inputs)) is not None:
        raise NoClosedForm
    x = new_symbol(None)
    try:
        with setting(generic=x.bit):
            terms = measure(Request(conditions=tuple(likelihoods), targets=(Target(source.node, x, True),)))
            if len(terms) != 1 or len(widths := by_width(terms[0].body)) != 1:
                raise NoClosedForm
            terms = [terms[0]._replace(body=widths.popitem()[1])]
            return named_node(source.name, *recognise_kernel(profile(solved_for(terms, x), x), x))
    finally:
        release(x)
