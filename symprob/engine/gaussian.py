"""Linear Gaussian models by exact linear algebra: a Kalman filter over the variables that are still needed."""

from typing import Any

from symprob.calculus.decisions import NIL, holds
from symprob.calculus.elementary import sqrt
from symprob.calculus.form import ONE, ZERO, Form, total
from symprob.calculus.workspace import check_deadline, record
from symprob.engine.nodes import FALSE, Node, const, linear_parts, rewritten
from symprob.engine.sources import Source, ancestry, named_node
from symprob.families.continuous import NORMAL
from symprob.model.variable import lineage

SHORT = 3  # variables in an observed line
Linear = tuple[Form, dict[Any, Form]]  # a constant, and a coefficient for each variable of a State


class State:
    """The means and covariances of some jointly normal variables."""

    def __init__(self) -> None:
        self.mean: dict[Any, Form] = {}
        self.cov: dict[Any, dict[Any, Form]] = {}

    def add(self, key: object, line: Linear, noise: Form = ZERO) -> None:
        shift, weights = line
        row = {other: total([c * self.cov[source][other] for source, c in weights.items()]) for other in self.mean}
        row[key] = total([noise, *(c * row[source] for source, c in weights.items())])
        for other in self.mean:
            self.cov[other][key] = row[other]
        self.mean[key], self.cov[key] = total([shift, *(c * self.mean[source] for source, c in weights.items())]), row

    def remove(self, key: object) -> tuple[Form, dict[Any, Form]]:
        for other in self.mean:
            if other != key:
                del self.cov[other][key]
        return self.mean.pop(key), self.cov.pop(key)

    def regress(self, key: object) -> tuple[Form, Form, dict[Any, Form]]:
        """Take a variable out and condition the rest on it: its mean, its variance, and the others' slopes on it."""
        mean, row = self.remove(key)
        variance = row.pop(key)
        if holds(variance, NIL):
            return mean, ZERO, {}
        slopes = {other: c / variance for other, c in row.items() if c}
        for a, slope in slopes.items():
            for b in slopes:
                self.cov[a][b] -= slope * row[b]
        return mean, variance, slopes


def _linear(item: Node, sources: set[Source] | dict[Source, Linear]) -> Linear | None:
    shift, parts = linear_parts(item)
    if all(part.op == "var" and part.data in sources for part in parts):
        return shift, {part.data: c for part, c in parts.items()}
    return None


def without_gaussian_model(
    roots: list[Node], conditions: list[Node], frozen: frozenset[Source]
) -> tuple[list[Node], list[Node]]:
    """The same question with the linear equations conditioned on, and a few normals in place of a whole model."""
    everything = ancestry([*roots, *conditions], frozen)
    means: dict[Source, Linear] = {}
    for source in everything:
        if getattr(source.law, "family", None) is NORMAL and source.law.inputs[1].op == "const":
            if (line := _linear(source.law.inputs[0], means)) is not None:
                means[source] = line
    if len(means) < 2 or any(
        parent in means for source in everything if source not in means for parent in source.parents
    ):
        return roots, conditions
    observed = {
        c: line
        for c in conditions
        if c.op == "rel" and c.data == NIL and c.variables and (line := _linear(c.args[0], means))
    }
    others = [condition for condition in conditions if condition not in observed]
    lines: dict[Node, Linear] = {}

    def collect(item: Node) -> Node | None:
        if item.op in ("var", "add") and (line := _linear(item, means)) is not None:
            lines[item] = line
            return item
        return None

    rewritten([*roots, *others], collect)
    if not observed and (len(lines) >= len(means) or (len(lines) == 1 and not any(source.parents for source in means))):
        return roots, conditions
    state = _filtered(means, list(observed.values()), lines)
    if state is None:
        return roots, [FALSE]
    record(
        "gaussian",
        sources=list(means),
        observed=list(observed),
        means=dict(state.mean),
        cov={k: dict(v) for k, v in state.cov.items()},
    )
    replacements: dict[Node, Node] = {}
    centres = {item: const(state.mean[item]) for item in lines}
    for item in lines:
        _, variance, slopes = state.regress(item)
        centre = replacements[item] = centres.pop(item)
        if variance:
            name = item.data.name if item.op == "var" else "S"
            replacements[item] = named_node(name, NORMAL, (centre, sqrt(variance)), item)
        for other, slope in slopes.items():
            centres[other] += (replacements[item] - centre) * slope
    found = rewritten([*roots, *others], replacements.get)
    return found[: len(roots)], found[len(roots) :]


def _filtered(means: dict[Source, Linear], observed: list[Linear], wanted: dict[Node, Linear]) -> State | None:
    """The joint law of the wanted lines given that the observed ones are zero; None if they cannot be."""
    parents = {parent for _, weights in means.values() for parent in weights}
    ends = sorted(means.keys() - parents, key=lambda s: (s.depth, [p.serial for p in s.parents], s.serial))
    order = lineage(ends, lambda source: means[source][1])  # a variable comes only when it is needed
    place = {source: i for i, source in enumerate(order)}
    # A long line is kept as one variable that grows as its own arrive, so that they need not all be held.
    growing: dict[Any, Linear] = {**wanted, **{i: line for i, line in enumerate(observed) if len(line[1]) > SHORT}}
    due: list[list[Linear]] = [[] for _ in order]
    last_use: dict[Any, int] = dict(place)
    for source in order:
        last_use.update(dict.fromkeys(means[source][1], place[source]))
    for i, line in enumerate(observed):
        time = max(place[source] for source in line[1])
        due[time].append(line := (ZERO, {i: ONE}) if i in growing else line)
        last_use.update({key: max(last_use.get(key, 0), time) for key in line[1]})
    shares: dict[Source, dict[Any, Form]] = {}
    for key, (_, weights) in growing.items():
        for source, c in weights.items():
            shares.setdefault(source, {})[key] = c
    state = State()
    for time, source in enumerate(order):
        check_deadline()
        state.add(source, means[source], source.law.inputs[1].data ** 2)
        for key, c in shares.get(source, {}).items():
            if key not in state.mean:
                state.add(key, (growing[key][0], {source: c}))
                continue
            state.add(None, (ZERO, {key: ONE, source: c}))
            state.remove(key)
            state.add(key, (ZERO, {None: ONE}))
            state.remove(None)
        for line in due[time]:
            state.add(None, line)
            mean, variance, slopes = state.regress(None)
            if not variance and not holds(mean, NIL):
                return None
            for other, slope in slopes.items():
                state.mean[other] -= slope * mean
        for key in [key for key in state.mean if key not in wanted and last_use[key] <= time]:
            state.remove(key)
    return state
