"""A subexpression whose inputs are used nowhere else becomes a variable of its own."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from math import prod

from symprob.calculus.decisions import Split
from symprob.calculus.form import HALF, ONE, Form
from symprob.calculus.intervals import partition, profile, solved_for
from symprob.calculus.pieces import Piece, closed
from symprob.calculus.regions import Term, as_density
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_deadline, record, setting, ws
from symprob.engine.closure import Member, added, as_member, lognormal_product
from symprob.engine.finite import MANY_COMBINATIONS, Table, support_size, tabulate
from symprob.engine.lattice import sum_table
from symprob.engine.lowering import Factor, Target
from symprob.engine.nodes import (
    FALSE,
    TRUE,
    Node,
    combination,
    is_extreme,
    is_whole,
    multiplied,
    node,
    ranked,
    rewritten,
    subnodes,
    with_args,
)
from symprob.engine.sources import Source, TermsLaw, ancestry, named_node, table_node
from symprob.families.continuous import NORMAL
from symprob.families.recognition import recognise

MAX_LISTED = 3000  # a variable with more values is left to the formulas
LawOf = Callable[[Target], Factor]
Part = tuple[Node, Form]


def disjoint_cells(terms: Factor, source: Source) -> Factor:
    """The terms on exclusive intervals of the source's value, each break point going to one side."""
    x = source.symbol
    pieces = [Piece(*cell) for cell in partition(terms, [x])]
    return [Term(guards, value) for guards, value in (pieces if x.is_integer else closed(pieces, x, False)) if value]


def as_variable(item: Node, law_of: LawOf) -> Node:
    """A variable with the node's law. NoClosedForm if that is neither a density nor on the integers."""
    source = Source("W", is_whole(item), definition=item)
    x = source.pin()
    with attempt(), setting(generic=0 if x.is_integer else x.bit):
        record("subproblem", node=item, source=source)
        terms = law_of(Target(item, x, not x.is_integer))
        if not x.is_integer:
            terms = as_density(terms)
        source.define(TermsLaw([source], terms := disjoint_cells(terms, source), (), item))
        found = None
        with suppress(Split, NoClosedForm):
            found = recognise(profile(solved_for(terms, x), x), x) if len(terms) <= 2 else None
        result = named_node("W", *found, definition=item) if found else source.node
        record("subproblem solved", node=item, source=result.data, terms=terms, x=x)
    if found:
        source.give_back()
    return result


class Collapser:
    """With `thorough`, it finds the law of every private part; otherwise only where that is sure to help."""

    def __init__(self, roots: list[Node], frozen: frozenset[Source], law_of: LawOf, thorough: bool) -> None:
        self.roots, self.law_of, self.thorough = _with_shared_sums(roots), law_of, thorough
        self.sources = ancestry(roots, frozen)
        self.all_finite = all(support_size(source) for source in self.sources)
        self.entangled = {parent for source in self.sources for parent in source.parents} | frozen
        self.done: dict[Node, Node] = {}

    def collapsed(self) -> list[Node]:
        return [self._visit(root) for root in self.roots] if len(self.sources) > 1 else self.roots

    def _visit(self, item: Node) -> Node:
        if len(item.variables) < 2:
            return item
        if item not in self.done:
            bilinear = self.thorough and item.op == "add" and all(arg.op == "mul" for arg in item.args)
            args = list(item.args) if bilinear else [self._visit(arg) for arg in item.args]
            if is_extreme(item) or item.op in ("add", "mul"):
                self.done[item] = self._combine(item, args)
            else:
                self.done[item] = with_args(item, args)
        return self.done[item]

    def _combine(self, item: Node, args: list[Node]) -> Node:
        check_deadline()
        outside = {part.data for part in subnodes(self.roots, skip=item) if part.op == "var"} | self.entangled
        uses = Counter(source for arg in item.args for source in arg.variables)
        private: list[Part] = []
        shared: list[Part] = []
        for old, new, c in zip(item.args, args, item.data if item.op == "add" else [ONE] * len(args)):
            alone = old.variables and all(uses[source] == 1 and source not in outside for source in old.variables)
            (private if alone else shared).append((new, c))

        def join(parts: list[Part]) -> Node:
            members = [part for part, _ in parts]
            if item.op == "order":
                return ranked(members, 1 if item.data == 1 else len(members))
            return combination(parts) if item.op == "add" else multiplied(members)

        if item.op == "add" and self.thorough:
            private = self._normal_coefficients(private)
        if item.op == "add":
            private = self._closed_sums(private)
        elif item.op == "mul" and (found := lognormal_product([part for part, _ in private])):
            private = [part for part in private if part[0] not in found[0]] + [(found[1], ONE)]
        free = [part for part in private if not any(source.parents for source in part[0].variables)]
        finite = [part for part in free if all(support_size(source) for source in part[0].variables)]
        others = [part for part in free if part not in finite] if len(finite) < len(free) else []
        rest = shared + [part for part in private if any(source.parents for source in part[0].variables)]
        sizes = [support_size(source) for part, _ in finite for source in part.variables]
        is_long_sum = item.op == "add" and prod(sizes) > MANY_COMBINATIONS and max(sizes) <= MAX_LISTED
        if len(finite) > (3 if self.all_finite and not is_long_sum else 1):
            finite = _finite_part(finite, join, item.op == "add")
        if self.thorough or len(self.sources) > 2:
            # The last pair is left to the query itself, unless there is more to the query than this node.
            whole = self.thorough or len(item.variables) < len(self.sources) or bool(rest or finite)
            others = self._chain(others, join, 1 if whole else 2)
        return join(rest + finite + others)

    def _normal_coefficients(self, parts: list[Part]) -> list[Part]:
        """Given the other factors, a sum of products that each have a centred normal factor is normal."""
        squares, rest = [], []
        for part, c in parts:
            for factor in part.args if part.op == "mul" else ():
                others = multiplied(arg for arg in part.args if arg is not factor)
                member = as_member(factor, c) if factor.op == "var" and factor.data not in others.variables else None
                if member and member.family is NORMAL and member.parameters[0] is FALSE:
                    squares.append(((others * member.parameters[1]) ** 2, ONE))
                    break
            else:
                rest.append((part, c))
        if len(squares) < 2:
            return parts
        variance = combination(
            self._closed_sums([(p.args[0], p.data[1]) if p.op == "affine" else (p, c) for p, c in squares])
        )
        return [*rest, (variance**HALF * named_node("Z", NORMAL, (0, 1)), ONE)]

    def _closed_sums(self, parts: list[Part]) -> list[Part]:
        groups: dict[object, list[tuple[Part, Member]]] = {}
        rest = []
        for part in parts:
            member = as_member(*part) if len(parts) > 1 else None
            if (
                member is None
                and self.thorough
                and part[0].op != "var"
                and not any(s.parents for s in part[0].variables)
            ):
                with suppress(NoClosedForm):
                    part = as_variable(part[0], self.law_of), part[1]
                    member = as_member(*part)
            if member is None:
                rest.append(part)
            else:
                groups.setdefault(member.key(), []).append((part, member))
        for group in groups.values():
            first = group[0][0]
            if len(group) == 1 and (first[0].op == "var" or (not self.thorough and len(parts) < 3)):
                rest.append(first)
            else:
                total = added((member, TRUE) for _, member in group)
                rest.append((total.node(combination(part for part, _ in group)), ONE))
        return rest

    def _chain(self, parts: list[Part], join: Callable[[list[Part]], Node], leave: int) -> list[Part]:
        """Combine the parts two at a time, never all at once."""
        parts = list(parts)
        made = None
        with suppress(NoClosedForm):
            if len(parts) > leave:
                for i, (part, c) in enumerate(parts):
                    if len(part.variables) > 1:
                        parts[i] = as_variable(part, self.law_of), c
            while len(parts) > leave:
                parts[:2] = [(as_variable(join(parts[:2]), self.law_of), ONE)]
                if made is not None and ws.steps is None:
                    made.give_back()
                made = parts[0][0].data
        return parts


def _finite_part(parts: list[Part], join: Callable[[list[Part]], Node], is_sum: bool) -> list[Part]:
    whole = join(parts)
    if is_sum:
        table: Table | None = sum_table((tabulate([part * c], []), 1) for part, c in parts)
    else:
        table = tabulate([whole], [])
    if table is None:
        return parts
    result = table_node("S", (), {(): {key[0]: w for key, w in table.weights.items()}}, table.scale, whole)
    record("finite part", node=whole, table=table, result=result)
    return [(result, ONE)]


def _with_shared_sums(roots: list[Node]) -> list[Node]:
    """Write a + b + c as (a + b) + c if a + b is used on its own too, so that a + b can become one variable."""
    shared = (root for root in roots if len(root.variables) > 1)
    sums = sorted((item for item in subnodes(shared) if item.op == "add"), key=lambda item: -len(item.args))
    if not 1 < len(sums) < 30:
        return roots

    def nest(item: Node) -> Node | None:
        weights = dict(zip(item.args, item.data)) if item.op == "add" else {}
        for inner in sums:
            if len(inner.args) < len(weights) and all(arg in weights for arg in inner.args) and inner.data[0].rational:
                scale = weights[inner.args[0]] / inner.data[0]
                if all(weights[arg] == c * scale for arg, c in zip(inner.args, inner.data)):
                    rest = [(arg, c) for arg, c in weights.items() if arg not in inner.args]
                    nested = [(nest(inner) or inner, scale), *rest]
                    return node("add", [arg for arg, _ in nested], tuple(c for _, c in nested))
        return None

    return rewritten(roots, nest)
