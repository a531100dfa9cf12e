"""Putting new variables in the place of old ones, throughout a model."""

from dataclasses import replace

from symprob.engine.nodes import Node, rewritten
from symprob.engine.sources import NamedLaw, RowsLaw, Source, ancestry
from symprob.errors import UnsupportedError

Replacements = dict[Source, Node]


def replaced(nodes: list[Node], replacements: Replacements, frozen: frozenset[Source]) -> list[Node]:
    """The nodes with some sources replaced, in the laws of their descendants too."""
    replacements = dict(replacements)

    def changed(items: tuple[Node, ...] | list[Node]) -> list[Node]:
        return rewritten(items, lambda item: replacements.get(item.data) if item.op == "var" else None)

    for source in ancestry(nodes, frozen):
        if source not in replacements and any(parent in replacements for parent in source.parents):
            law = source.law
            if isinstance(law, NamedLaw):
                law = NamedLaw(law.family, tuple(changed(law.inputs)))
            elif isinstance(law, RowsLaw) and not law.random_weights:
                law = replace(law, given=tuple(changed(law.given)))
            else:
                raise UnsupportedError(
                    f"cannot use a derived variable, such as a statistic, in the law of {source.name}."
                )
            replacements[source] = Source(source.name, source.is_integer, law).node
    return changed(nodes)
