"""Draws without replacement, where the query treats them all alike."""

from contextlib import suppress

from symprob.calculus.decisions import NIL, NONZERO
from symprob.calculus.form import ONE, Form
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, ws
from symprob.engine.nodes import (
    Node,
    const,
    is_whole,
    relation,
    rewritten,
    variables_of,
    with_args,
)
from symprob.engine.sample_laws import of_finite_sample
from symprob.engine.sources import (
    SampleInfo,
    Source,
    ancestry,
    statistic,
)

MIN_DRAWS = 3  # fewer are as quick one by one


def with_symmetric_draws(nodes: list[Node], frozen: frozenset[Source]) -> list[Node]:
    """If only symmetric functions of the draws from an urn are used, their law is found by counting."""
    for urn in ws.cache("urns").values():
        draws = [source for source in ancestry(nodes) if source in urn.draws]
        if len(draws) < MIN_DRAWS or frozen.intersection(urn.draws):
            continue
        if not any(s not in draws and set(s.parents) & set(draws) for s in ancestry(nodes)):
            with suppress(NoClosedForm), attempt():
                nodes = _SymmetricDraws(draws, urn.size).counted(nodes)
    return nodes


class _SymmetricDraws:
    def __init__(self, draws: list[Source], population: int) -> None:
        self.draws, self.first = draws, draws[0].node
        self.sample = SampleInfo(
            "draws", const(len(draws)), self.first, frozenset(), lambda i: draws[i].node, population=population
        )
        self.ordered = False

    def counted(self, nodes: list[Node]) -> list[Node]:
        """The statistics are replaced here, since all other rules for them take the members to be independent."""
        changed = self.rewritten(nodes)
        if any(item.variables.intersection(self.draws) for item in changed):
            raise NoClosedForm
        statistics = [source for source in variables_of(changed) if getattr(source.law, "sample", None) is self.sample]
        laws = of_finite_sample(self.sample, statistics)
        return rewritten(changed, {source.node: item for source, item in laws.items()}.get)

    def rewritten(self, nodes: list[Node]) -> list[Node]:
        return rewritten(nodes, self._rule)

    def _rule(self, item: Node) -> Node | None:
        if item.op not in ("add", "order", "and", "or"):
            return None
        groups: dict[tuple[Node, Form], dict[Source, Node]] = {}
        for arg, c in zip(item.args, item.data if item.op == "add" else [ONE] * len(item.args)):
            if len(arg.variables) == 1 and (draw := next(iter(arg.variables))) in self.draws:
                groups.setdefault((rewritten([arg], {draw.node: self.first}.get)[0], c), {})[draw] = arg
        result: dict[Node, Node] = {}
        n = len(self.draws)
        for (pattern, _), args in groups.items():
            if len(args) < n:
                continue
            if item.op == "order":
                if len(item.args) > n or (self.ordered and pattern is not self.sample.typical):
                    return None
                self.sample.typical, self.ordered = pattern, True
                return statistic(self.sample, "order", const(item.data), is_whole(pattern), "order(draws)")
            count = statistic(self.sample, "total", pattern, is_whole(pattern), "sum(draws)")
            value = (
                count / n
                if item.op == "add"
                else relation(count - n, NIL)
                if item.op == "and"
                else relation(count, NONZERO)
            )
            result.update(dict.fromkeys(args.values(), value))
        return with_args(item, [result.get(arg) or self.rewritten([arg])[0] for arg in item.args]) if result else None
