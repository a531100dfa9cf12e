"""The order of elimination: point masses first, then one variable at a time, going back when a step fails."""

from symprob.calculus.cases import assumed, cases, in_order, where
from symprob.calculus.decisions import NIL, WHOLE, holds, settled
from symprob.calculus.elementary import NotReal
from symprob.calculus.elimination import eliminate
from symprob.calculus.form import ONE, E, Singular, Symbol, symbols_in
from symprob.calculus.regions import POINT, Term, Unsolved, joined, merged, multiply, resolve_delta
from symprob.calculus.structure import coefficients, depth, mask_of
from symprob.calculus.transform import NoClosedForm, derivative
from symprob.calculus.workspace import attempt, check_size, record, setting, ws
from symprob.engine.lowering import Factor, common_guards

MAX_TERMS = 20_000
MAX_FAILURES = 10
PIVOT_CHOICES = 3


def _owned(factors: list[Factor]) -> int:
    mask = 0
    for factor in factors:
        for term in factor:
            mask |= term.variables
    return mask


def _product(factors: list[Factor]) -> Factor:
    result = [Term((), ONE)]
    for i, factor in enumerate(sorted(factors, key=len)):
        check_size(len(result) * len(factor), MAX_TERMS, "cases at once")
        result = multiply(result, factor) if i else factor
    return result


def _bucket(factors: list[Factor], mask: int) -> tuple[list[Factor], list[Factor]]:
    inside = [bool(mask_of(factor) & mask) for factor in factors]
    return [f for f, yes in zip(factors, inside) if yes], [f for f, yes in zip(factors, inside) if not yes]


def _known_from(others: list[Factor], mask: int) -> object:
    """The facts, with what the other factors are sure to require of these symbols."""
    guards = [g for factor in others for g in common_guards(factor) if g.mask != NIL and g.form.mask & mask]
    return assumed(ws.facts, in_order(guards), check=False) or ws.facts


class Planner:
    def __init__(self, allow_open: bool) -> None:
        self.allow_open = allow_open
        self.failures = 0
        self.has_other_pivots = False

    def solve(self, factors: list[Factor], exact: bool) -> Factor:
        """Eliminate every variable. While `exact`, no case is dropped for having measure zero."""
        if not all(factors):
            return []
        continuous = _owned(factors) & ~ws.integers
        for choice in range(PIVOT_CHOICES):
            try:
                with attempt():
                    self.has_other_pivots = False
                    with setting(generic=ws.generic if exact else ws.generic | continuous):
                        plain = self._without_deltas(factors, continuous, choice)
                    with setting(generic=ws.generic | continuous):
                        return merged(_product([self._eliminated(part) for part in _components(plain)]))
            except NoClosedForm:
                if not self.has_other_pivots or choice == PIVOT_CHOICES - 1:
                    raise
                self.failures //= 2
        raise AssertionError

    def _without_deltas(self, factors: list[Factor], continuous: int, choice: int) -> list[Factor]:
        while pending := [f for f in factors if any(term.deltas for term in f)]:
            factor, others = pending[0], [f for f in factors if f is not pending[0]]
            wanted = 0
            for term in factor:
                if term.deltas and (x := self._pivot(term, continuous, choice)) is not None:
                    wanted |= x.bit
            bucket, others = _bucket(others, wanted)
            # A target's own point mass goes last, so that an atom of it is seen as one.
            terms = [
                t._replace(deltas=tuple(sorted(t.deltas, key=lambda d: bool(d.mask & ws.generic & ~continuous))))
                for t in _product([factor, *bucket])
            ]
            with setting(facts=_known_from(others, mask_of(terms))):
                factor = [t for term in terms for t in self._resolved(term, continuous, wanted, choice)]
            factors = [factor, *others]
        return factors

    def _pivot(self, term: Term, continuous: int, choice: int) -> Symbol | None:
        delta = term.deltas[0]

        def difficulty(x: Symbol) -> tuple[int, int]:
            line = coefficients(delta, x, 1)
            return (2 + depth(delta) if line is None else bool(line[1].mask)), -_age(x)

        ranked = sorted(symbols_in(delta.mask & continuous), key=difficulty)
        self.has_other_pivots |= len(ranked) > choice + 1
        return ranked[min(choice, len(ranked) - 1)] if ranked else None

    def _resolved(self, term: Term, continuous: int, ready: int, choice: int) -> list[Term]:
        """The term without its first point mass, if all that mentions the variable for it is at hand."""
        if not term.deltas:
            return [term]
        delta, rest = term.deltas[0], term._replace(deltas=term.deltas[1:])
        if (x := self._pivot(term, continuous, choice)) is None:
            if delta.mask & ws.generic & ~continuous:
                return [rest._replace(body=rest.body * POINT)]  # an atom of the target, so it has no epsilon for it
            return [
                rest._replace(guards=g)
                for more in where([(delta, NIL)])
                if (g := joined(term.guards, more)) is not None
            ]
        if not x.bit & ready:
            return [term]
        with setting(solving=continuous):  # an equation on a continuous variable must not be put into a point mass
            if (facts := assumed(ws.facts, in_order(term.guards))) is None:
                return []
        with setting(facts=facts):
            slopes = [
                base
                for base, e in derivative(delta, x).factored()[1]
                if not base.has(x) and base is not E and isinstance(e, int) and e > 0
            ]
            found = cases(lambda: (any(holds(slope, NIL) for slope in slopes), settled(delta)))
        parts = []
        for more, (flat, here) in found:
            if flat and here.has(x):
                raise Unsolved(delta, x)
            narrower = term._replace(guards=term.guards + more, deltas=(here, *term.deltas[1:]))
            try:
                parts += resolve_delta(narrower, x) if here.has(x) else [narrower]
            except (Singular, NotReal):
                raise Unsolved(delta, x) from None
        return parts

    def _eliminated(self, factors: list[Factor]) -> Factor:
        if not all(factors):
            return []
        if not (owned := _owned(factors)):
            return merged(_product(factors))
        order = _in_order_of_cost(factors, owned)
        failure = None
        for allow_open in (False, True) if self.allow_open else (False,):
            for x in order:
                try:
                    with attempt():
                        return self._eliminated(self._step(factors, x, allow_open))
                except NoClosedForm as error:
                    failure = failure if isinstance(failure, Unsolved) and not allow_open else error
                    self.failures += 1
                    if self.failures > MAX_FAILURES * (1 + 3 * self.allow_open):
                        raise
        if len(factors) == 1 and len(factors[0]) > 1 and len(order) > 1:  # each term may need an order of its own
            return merged(t for term in factors[0] for t in self._eliminated([[term]]))
        raise failure or NoClosedForm

    def _step(self, factors: list[Factor], x: Symbol, allow_open: bool) -> list[Factor]:
        bucket, others = _bucket(factors, x.bit)
        terms = _product(bucket)
        with setting(facts=_known_from(others, mask_of(terms))):
            record("eliminating", x=x, terms=terms)
            try:
                result = merged(
                    t for term in terms for t in (eliminate(term, x, allow_open) if term.variables & x.bit else [term])
                )
            except (Singular, NotReal):
                raise NoClosedForm from None
            record("eliminated", x=x, result=result)
        return [result, *others]


def _age(x: Symbol) -> int:
    source = getattr(ws.meanings[x.index], "source", None)
    return -1 if source is None else source.serial


def _components(factors: list[Factor]) -> list[list[Factor]]:
    owned = _owned(factors)
    groups: list[tuple[int, list[Factor]]] = []
    for factor in factors:
        mask, members = mask_of(factor) & owned, [factor]
        for group in [g for g in groups if g[0] & mask]:
            groups.remove(group)
            mask, members = mask | group[0], group[1] + members
        groups.append((mask, members))
    return [members for _, members in groups]


def _in_order_of_cost(factors: list[Factor], owned: int) -> list[Symbol]:
    symbols = symbols_in(owned)
    if len(symbols) == 1:
        return symbols
    masks = [(mask_of(factor), factor) for factor in factors]
    return sorted(symbols, key=lambda x: _cost(x, [factor for mask, factor in masks if mask & x.bit], owned))


def _cost(x: Symbol, bucket: list[Factor], owned: int) -> tuple[int, ...]:
    guards = {guard for factor in bucket for term in factor for guard in term.guards if guard.form.has(x)}
    neighbours = 0
    for factor in bucket:
        neighbours |= mask_of(factor) & owned
    bent = sum(1 for g in guards if g.mask >= WHOLE or not (line := coefficients(g.form, x, 1)) or line[1].mask)
    stage = 1
    if x.is_integer:
        if any(
            all(any(g.mask == NIL and g.form.has(x) for g in term.guards) for term in factor) for factor in bucket
        ) or _is_small(x, guards):
            stage = 0
        elif any(guard.form.mask & owned & ~ws.integers for guard in guards):
            stage = 2
    return stage, neighbours.bit_count(), bent, -_age(x)


def _is_small(x: Symbol, guards: set) -> bool:
    ends = [guard.form.constant_part() for guard in guards if guard.form.mask == x.bit and guard.mask < WHOLE]
    sides = {guard.mask & ~NIL for guard in guards if guard.form.mask == x.bit and guard.mask < WHOLE}
    return len(sides) > 1 and max(ends) - min(ends) <= 12
