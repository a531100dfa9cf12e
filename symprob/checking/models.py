"""The same model with a change made to it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sympy import Basic

from symprob.checking.laws import RATE_FOR_SCALE
from symprob.model import RandomVariable, iid
from symprob.model.laws import Named
from symprob.model.parameters import ancestry
from symprob.model.samples import Sample, Statistic
from symprob.model.variable import new_identity, variables_in


def rebuilt(exprs: Iterable[Basic], values: dict[Basic, Basic], edit: Callable[[Any, Any], Any]) -> dict[Basic, Basic]:
    """Replacements that give a copy of the model with these values, and with `edit(variable, law)` for each law."""
    replacements = dict(values)
    shared: dict[Any, Any] = {}

    def change(item: Any) -> Any:
        if isinstance(item, Basic):
            return item.xreplace(replacements)
        if item.identity not in shared:
            shared[item.identity] = copied(item)
        return shared[item.identity]

    def copied(item: Any) -> Any:
        if isinstance(item, Sample):
            return iid(change(item.base), change(item.size))
        # The symbols in which a density is written are its own, even if a parameter has the same name.
        outside = {old: new for old, new in replacements.items() if old not in getattr(item, "symbols", ())}
        return item.copied(lambda expr: expr.xreplace(outside)).renamed(new_identity(), "")

    for variable in ancestry(exprs):
        law = variable.law
        if isinstance(law, Statistic):
            law = Statistic(change(law.sample), law.kind, None if law.argument is None else change(law.argument))
        else:
            law = law.copied(change)
        replacements[variable] = RandomVariable(variable.name, edit(variable, law), named_by_user=False)
    return replacements


def with_independent_variables(exprs: list[Basic]) -> dict[Basic, Basic]:
    """Replacements that keep each variable's own law but part it from the others; none if they share nothing."""
    variables = variables_in(*exprs)
    roots = [{getattr(x.law, "block", None) or getattr(x.law, "sample", x) for x in ancestry([v])} for v in variables]
    if len(set().union(*roots)) == sum(map(len, roots)):
        return {}
    return {variable: rebuilt([variable], {}, lambda _, law: law)[variable] for variable in variables}


def with_rate_for_scale(exprs: list[Basic], most: int) -> Iterator[dict[Basic, Basic]]:
    """The model with rate and scale mixed up in all of its gamma and exponential laws, and then in each alone."""
    suspects = [
        x for x in ancestry(exprs) if isinstance(x.law, Named) and x.law.family.name in ("Exponential", "Gamma")
    ]
    groups = [suspects] * bool(suspects) + [[suspect] for suspect in suspects[:most]] * (len(suspects) > 1)
    for group in map(set, groups):

        def edit(variable: RandomVariable, law: Any) -> Any:
            if variable not in group:
                return law
            return Named(law.family, {RATE_FOR_SCALE.get(name, name): value for name, value in law.arguments.items()})

        yield rebuilt(exprs, {}, edit)
