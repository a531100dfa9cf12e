"""Families that are closed under sums, scaling and squares."""

from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from symprob.calculus.decisions import NEG, POS, sign
from symprob.calculus.elementary import absolute, power
from symprob.calculus.form import HALF, ONE, Form
from symprob.calculus.workspace import record
from symprob.engine.nodes import Node, as_node, combination, const, linear_parts, multiplied
from symprob.engine.sources import NamedLaw, named_node
from symprob.families.continuous import GAMMA, LOG_NORMAL, NORMAL
from symprob.families.family import Family


class Member(NamedTuple):
    """A variable of a family, times a sign, plus a shift."""

    family: Family
    parameters: tuple[Node, ...]
    shift: Node = const(0)
    direction: int = 1

    def node(self, definition: Node) -> Node:
        variable = named_node("S", self.family, self.parameters, definition)
        result = variable * self.direction + self.shift
        record("closure", definition=definition, source=variable.data, node=result)
        return result

    def key(self) -> tuple[object, ...]:
        """Members with equal keys can be added."""
        fixed = [p for name, p in zip(self.family.parameters, self.parameters) if name not in self.family.adds]
        return self.family, self.direction, *fixed


def root(value: Node, degree: int) -> Node:
    if degree == 1:
        return value
    return const(power(value.data, fmpq(1, degree))) if value.op == "const" else value ** fmpq(1, degree)


def as_member(item: Node, scale: Form = ONE) -> Member | None:
    """scale*item as a member of a family that adds, if it is a named variable or the square of a centred normal."""
    if item.op == "pow" and item.args[1] is const(2):
        shift, parts = linear_parts(item.args[0])
        inner = as_member(*next(iter(parts.items()))) if len(parts) == 1 else None
        if (
            inner is None
            or inner.family is not NORMAL
            or inner.parameters[0] + shift is not const(0)
            or inner.parameters[1].variables
        ):
            return None
        return _scaled(Member(GAMMA, (const(HALF), 2 * inner.parameters[1] ** 2)), scale)
    if item.op != "var" or not isinstance(law := item.data.law, NamedLaw):
        return None
    family, parameters, start = law.family.within(*law.inputs) if law.family.within else (law.family, law.inputs, 0)
    return _scaled(Member(family, tuple(map(as_node, parameters)), const(start)), scale) if family.adds else None


def _scaled(member: Member, scale: Form) -> Member | None:
    family = member.family
    if scale == 1:
        return member
    if (signs := sign(scale)) not in (NEG, POS) and not family.centre:
        return None
    # Only the square of a normal's spread is used, so its sign needs no cases.
    size = power(scale**2, HALF) if family is NORMAL and signs not in (NEG, POS) else absolute(scale)
    if size != 1 and not family.scales:
        return None
    parameters = tuple(
        p * scale if name == family.centre else p * size ** family.scales.get(name, 0)
        for name, p in zip(family.parameters, member.parameters)
    )
    return Member(family, parameters, member.shift * scale, -1 if signs == NEG and not family.centre else 1)


def added(members: Iterable[tuple[Member, Node]]) -> Member:
    """The sum of so many independent copies of each member."""
    members = list(members)
    first = members[0][0]
    parameters = []
    for i, name in enumerate(first.family.parameters):
        if degree := first.family.adds.get(name):
            parameters.append(root(combination((m.parameters[i] ** degree * n, ONE) for m, n in members), degree))
        else:
            parameters.append(first.parameters[i])
    return Member(first.family, tuple(parameters), combination((m.shift * n, ONE) for m, n in members), first.direction)


def lognormal_product(factors: list[Node]) -> tuple[list[Node], Node] | None:
    """The factors that are powers of lognormal variables, if there are several, and their product as one."""
    found = []
    for factor in factors:
        base, exponent = factor.args if factor.op == "pow" else (factor, const(1))
        if base.op == "var" and getattr(base.data.law, "family", None) is LOG_NORMAL and exponent.op == "const":
            found.append((factor, _scaled(Member(NORMAL, base.data.law.inputs), exponent.data)))
    if len(found) < 2:
        return None
    logarithm = added((member, const(1)) for _, member in found if member)
    used = [factor for factor, _ in found]
    return used, logarithm._replace(family=LOG_NORMAL).node(multiplied(used))
