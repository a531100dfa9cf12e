"""Draws without replacement, where the query treats them all alike."""

from symprob.calculus.decisions import NIL, NONZERO
from symprob.calculus.form import ONE, Form
from symprob.calculus.workspace import ws
from symprob.engine.nodes import (
    Node,
    const,
    is_whole,
    relation,
    rewritten,
    with_args,
)
from symprob.engine.sources import (
    SampleInfo,
    Source,
    ancestry,
    statistic,
)

MIN_DRAWS = 3  # fewer are as quick one by one


def with_symmetric_draws(nodes: list[Node]) -> list[Node]:
    """If only symmetric functions of the draws from an urn are used, they are statistics of one sample."""
    for urn in ws.cache("urns").values():
        draws = [source for source in ancestry(nodes) if source in urn.draws]
        if len(draws) >= MIN_DRAWS and not any(s not in draws and set(s.parents) & set(draws) for s in ancestry(nodes)):
            changed = _SymmetricDraws(draws, urn.size).rewritten(nodes)
            if not any(item.variables.intersection(draws) for item in changed):
                nodes = changed
    return nodes


class _SymmetricDraws:
    def __init__(self, draws: list[Source], population: int) -> None:
        self.draws, self.first = draws, draws[0].node
        self.sample = SampleInfo(
            "draws", const(len(draws)), self.first, frozenset(), lambda i: draws[i].node, population=population
        )
        self.ordered = False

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
