"""What a model must satisfy. Of numbers and random quantities it is checked; of symbols it is taken as known."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from symprob.calculus.cases import cases
from symprob.calculus.decisions import ANY, NEG, NIL, NONZERO, POS, WHOLE, Guard, holds, settled, sign, wholeness
from symprob.calculus.facts import is_linear, reduced
from symprob.calculus.fallback import numeric_value
from symprob.calculus.form import COMPLEX, ONE, PLUS_INFINITY, Form, symbols_in
from symprob.calculus.identities import is_zero
from symprob.calculus.limits import is_infinite
from symprob.calculus.pieces import Piece, tidied
from symprob.calculus.regions import Term
from symprob.calculus.workspace import setting, ws
from symprob.calculus.writing import write
from symprob.engine.description import describe, short
from symprob.engine.domains import at_pole, is_gamma, real_where
from symprob.engine.given import Given
from symprob.engine.lowering import Lowering, fixed_bounds, supports_of
from symprob.engine.nodes import (
    FALSE,
    TRUE,
    Node,
    every,
    is_whole,
    linear_parts,
    negation,
    node,
    relation,
    some,
    variables_of,
)
from symprob.engine.sources import DensityLaw, NamedLaw, StatisticLaw, borrowing, formula_node
from symprob.errors import ModelError
from symprob.families.family import NOT_NEGATIVE, Domain


class Edge(NamedTuple):
    """A closed end of a parameter's domain. The query is solved inside it, and again on it if need be."""

    gap: Form
    jumps: bool  # whether a probability can jump there, as it does when a spread reaches zero


class Validator:
    def __init__(self) -> None:
        self.edges: list[Edge] = []
        self.exclusions: list[Term] = []  # values of the symbols that the model does not allow
        self.deferred: list[tuple[Node, Callable[[], str]]] = []
        self.checked: set[object] = set()

    def assume(
        self, form: Form, mask: int, problem: Callable[[], str], jumps: bool | None = None, split: bool = True
    ) -> None:
        """With `jumps`, a closed end of a real domain is left out, and listed as an edge."""
        form = settled(form)
        if mask == WHOLE and not form.mask and not holds(form, WHOLE):
            raise ModelError(problem())
        if (
            mask == WHOLE
            and form.mask.bit_count() == 1
            and (form - (x := symbols_in(form.mask)[0])).integer is not None
        ):
            x.is_integer, ws.integers = True, ws.integers | x.bit
            ws.cache("rows").clear()
            ws.facts = ws.facts.only(list(ws.facts.guards.values()))  # its bounds can now be rounded
            return
        if mask < WHOLE and jumps is not None and form.mask and not wholeness(form) and mask & sign(form) & NONZERO:
            is_near_edge = jumps and any(edge.gap.mask & form.mask for edge in self.edges)  # already left out
            if mask & NIL and (sign(form) & NIL or is_near_edge):
                self.edges.append(Edge(form, jumps))
            mask &= NONZERO
        guard = Guard(form, mask) if mask >= WHOLE or not form.mask else Guard(*reduced(form, mask))
        if mask < WHOLE and not is_linear(guard.form) and split:
            self.keep_where(cases(lambda: holds(*guard)), problem)
        elif (facts := ws.facts.assume(guard)) is not None:
            ws.facts = facts
        else:
            raise ModelError(problem())

    def require(self, value: Node, domain: Domain, what: str, jumps: bool = False) -> None:
        if (value, domain, jumps) in self.checked:
            return
        self.checked.add((value, domain, jumps))

        def problem() -> str:
            if value.variables:
                fault = "can be negative" if domain is NOT_NEGATIVE else f"is not always {domain.text}"
                return f"{what} is {self.shown(value)}, which {fault}. Use a variable that is, or truncate it."
            return f"{what} is {short(describe(value))}, but it must be {domain.text}."

        if value.op == "const":
            if value.data.mask & COMPLEX:
                raise ModelError(problem())
            if domain.whole:
                self.assume(value.data, WHOLE, problem)
            for gap, mask in domain.gaps(value.data):
                self.assume(gap, mask, problem, jumps)
            return
        self.require_real([value], Given())
        if domain.whole and not is_whole(value):
            self.forbid(relation(value - node("floor", [value]), NONZERO), Given(), problem)
        for gap, mask in domain.gaps(value):
            self.forbid(relation(gap, ANY & ~mask), Given(), problem)

    def require_of_size(self, value: Node, domain: Domain, what: str) -> None:
        """A sample must be large enough for its statistic, but only under the query's conditions."""
        if not value.variables:
            self.require(value, domain, what)
            return
        for gap, mask in domain.gaps(value):
            self.deferred.append(
                (
                    relation(gap, ANY & ~mask),
                    lambda: (
                        f"{what} must be {domain.text}, but {self.shown(value)} need not be. Rule that out with given=."
                    ),
                )
            )

    def finish(self, given: Given) -> None:
        for event, problem in self.deferred:
            self.forbid(event, given, problem)

    @staticmethod
    def shown(value: Node) -> str:
        text, law = short(describe(value)), value.data.law if value.op == "var" else None
        if isinstance(law, NamedLaw):
            return f"{text} ~ {law.family.name}({', '.join(short(describe(p)) for p in law.inputs)})"
        return text

    def forbid(self, event: Node, given: Given, problem: Callable[[], str]) -> None:
        """The event must have probability zero."""
        if event is FALSE:
            return
        with setting(steps=None):
            if _plainly_never(event):
                return
            # Weighted by infinity, only whether the region is empty is worked out, not its integral.
            self.keep_where(cases(lambda: not given.weight_of(event * PLUS_INFINITY)), problem)

    def keep_where(self, verdicts: list[tuple[tuple[Guard, ...], bool]], problem: Callable[[], str]) -> None:
        pieces = tidied([Piece(*verdict) for verdict in verdicts])
        good = [piece for piece in pieces if piece.value]
        if not good:
            raise ModelError(problem())
        for guard in good[0].guards:
            if all(guard in piece.guards for piece in good):
                self.assume(*guard, problem, split=False)
        self.exclusions += [Term(piece.guards, ONE) for piece in pieces if not piece.value and len(good) > 1]

    def require_real(self, items: Iterable[Node], given: Given, path: tuple[Node, ...] = ()) -> None:
        """Roots, logarithms and quotients must be real and finite wherever they are used."""
        for item in items:
            if item.op in ("const", "var") or (item, path) in self.checked:
                continue
            self.checked.add((item, path))
            if item.op == "select":
                earlier = path
                for condition, value in zip(item.args[::2], item.args[1::2]):
                    self.require_real([condition], given, earlier)
                    self.require_real([value], given, (*earlier, condition))
                    earlier += (negation(condition),)
                self.forbid(
                    every(earlier),
                    given,
                    lambda: f"no branch of {short(describe(item))} holds for some values. End it with (value, True).",
                )
            elif item.op in ("and", "or"):
                risky = [arg for arg in item.args if _is_risky(arg)]
                guards = (
                    [arg if item.op == "and" else negation(arg) for arg in item.args if arg not in risky]
                    if risky
                    else []
                )
                self.require_real(risky, given, (*path, *guards))
            else:
                self.require_real(_operands(item), given, path)
                self._require_operands(item, given, path)

    def _require_operands(self, item: Node, given: Given, path: tuple[Node, ...]) -> None:
        for part, mask in real_where(item):
            bad = FALSE if mask == ANY else relation(part, ANY & ~mask)
            if item.op == "pow" and (item.args[1].op != "const" or item.args[1].data.mask):
                at_zero = every([relation(part, NIL), relation(item.args[1], NEG)])
                bad = at_zero if mask == ANY else some([bad, at_zero])

            def problem() -> str:
                fault = "zero" if mask == NONZERO else "outside its domain"
                return (
                    f"{short(describe(item))} is not always real and finite, "
                    f"since {self.shown(part)} can be {fault}. Restrict it with given=, Abs or a Piecewise."
                )

            self.forbid(every([*path, bad]), given, problem)
        self.forbid(
            every([*path, at_pole(item)]),
            given,
            lambda: f"{short(describe(item))} is infinite at a value that can happen. Rule it out with given=.",
        )

    def normaliser(self, law: DensityLaw, names: str, normalize: bool) -> Node:
        """Check that a density is one, and give the factor that makes it so."""
        parents = frozenset(variables_of(law.factors)) - set(law.members)
        *region, density = law.factors
        inner = Given((), parents)
        with setting(steps=None):
            law.factors = tuple(region)
            self.require_real([density], Given())
            self.forbid(
                relation(density, NEG),
                Given(),
                lambda: f"the density of {names} is negative in places. Check its formula and its range.",
            )
            law.factors = (*region, density)
            with supports_of(parents):
                totals = cases(lambda: inner.weight_of(node("rel", [law.members[0].node], ANY)))

        def problem() -> str:
            value = totals[0][1]
            if is_infinite(value) or is_zero(value):
                return (
                    f"the density of {names} has {'an infinite' if value else 'a zero'} total, "
                    "so no constant can make it a law."
                )
            return (
                f"the density of {names} adds up to {short(write(value))}, not 1. Fix its constant, "
                "or pass normalize=True."
            )

        verdicts = [
            (guards, not is_infinite(v) and not is_zero(v) and (normalize or is_one(v))) for guards, v in totals
        ]
        mask = sum(parent.symbol.bit for parent in parents)
        if any(guard.form.mask & mask for guards, good in verdicts if not good for guard in guards):
            bad = formula_node([Term(guards, ONE) for guards, good in verdicts if not good], parents)
            self.forbid(relation(bad, POS), Given(), problem)
        else:
            self.keep_where(
                [(tuple(g for g in guards if not g.form.mask & mask), good) for guards, good in verdicts], problem
            )
        terms = [Term(guards, 1 / value) for (guards, value), (_, good) in zip(totals, verdicts) if good]
        return formula_node(terms if terms[1:] else [Term((), terms[0].body)], parents) if normalize else TRUE


def is_one(value: Form) -> bool:
    if is_zero(value - 1) or sign(value - 1) == NIL:
        return True
    if value.mask or sign(value - 1) != ANY:
        return False
    number = numeric_value(write(value), 30)  # an integral with no closed form can only be compared as a number
    return bool(number.is_Float and abs(number - 1) < 1e-25)


def _operands(item: Node) -> tuple[Node, ...]:
    """The parts that must be finite. A gamma function that divides need not be, since it then gives zero."""
    divides = item.op == "pow" and item.args[1].op == "const" and (item.args[1].data.integer or 0) < 0
    return item.args[0].args if divides and is_gamma(item.args[0]) else item.args


def _is_risky(item: Node) -> bool:
    return item.op == "select" or bool(real_where(item)) or at_pole(item) is not FALSE or any(map(_is_risky, item.args))


def _plainly_never(event: Node) -> bool:
    """Whether the supports alone rule the event out, but for a set of measure zero."""
    sources = variables_of([event])
    near = [*sources, *(parent for source in sources for parent in source.parents)]
    if len(sources) > 6 or any(isinstance(s.law, StatisticLaw) for s in [*near, *(p for s in near for p in s.parents)]):
        return False
    lowering = Lowering()
    with borrowing():
        lowering.supports = {source: fixed_bounds(source) for source in sources}
        if (
            all(lowering.supports.values())
            and event.op == "rel"
            and all(p.op == "var" for p in linear_parts(event.args[0])[1])
        ):
            if not lowering.factor_of(event):
                return True
        lowering = Lowering()
        lowering.learn_supports(sources)
        plain = [s for s in sources if not s.is_integer and not any(t.deltas for t in lowering.laws[s.law])]
        with setting(generic=sum(source.symbol.bit for source in plain)):
            return not lowering.factor_of(event)
