"""Truncated series in a quantity t that grows without bound, with their error terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cmp_to_key
from typing import NamedTuple

from symprob.calculus.complexes import real_part, vanishes
from symprob.calculus.decisions import NEG, NONPOS, decide, surely
from symprob.calculus.form import ONE, ZERO, Form, Operand, as_form
from symprob.calculus.identities import is_zero
from symprob.calculus.workspace import check_deadline


class Imprecise(Exception):
    """The error term hides what was asked for; more terms may show it."""


class Scale(NamedTuple):
    """exp(growth) * t**power * log(t)**logs, where growth is a sum of scales that tend to infinity."""

    power: Form = ZERO
    logs: Form = ZERO
    growth: frozenset[tuple[Scale, Form]] = frozenset()

    def times(self, other: Scale) -> Scale:
        growth = dict(self.growth)
        for scale, weight in other.growth:
            growth[scale] = growth.get(scale, ZERO) + weight
        return Scale(self.power + other.power, self.logs + other.logs, frozenset(p for p in growth.items() if p[1]))

    def raised(self, n: Operand) -> Scale:
        return Scale(self.power * n, self.logs * n, frozenset((scale, weight * n) for scale, weight in self.growth))

    def trend(self) -> int:
        """1 if it tends to infinity, -1 if to zero, and 0 if it is constant."""
        for _, weight in sorted(self.growth, key=lambda pair: _BY_SIZE(pair[0]), reverse=True):
            if direction := decide(real_part(weight)):
                return direction
        return decide(real_part(self.power)) or decide(self.logs)

    def over(self, other: Scale) -> Scale:
        return self.times(other.raised(-1))


UNIT = Scale()


def _compare(a: Scale, b: Scale) -> int:
    return a.over(b).trend()


_BY_SIZE = cmp_to_key(_compare)


def largest(scales: Iterable[Scale]) -> Scale:
    return max(scales, key=_BY_SIZE)


def _plainly_within(scale: Scale, error: Scale) -> bool:
    if scale.growth != error.growth:
        return False
    gap = scale.power - error.power
    return surely(gap, NEG) if gap else surely(scale.logs - error.logs, NONPOS)


class Series:
    """A sum of scales with their weights, plus a remainder of the order of each error scale."""

    def __init__(self, terms: Iterable[tuple[Scale, Form]], errors: Iterable[Scale] = ()) -> None:
        check_deadline()
        found = set(errors)
        self.errors = [e for e in found if not any(o != e and _plainly_within(e, o) for o in found)]
        self.errors.sort(key=repr)
        weights: dict[Scale, Form] = {}
        for scale, weight in terms:
            weights[scale] = weights.get(scale, ZERO) + weight
        self.terms = {
            scale: weight
            for scale, weight in weights.items()
            if not is_zero(weight) and not any(_plainly_within(scale, error) for error in self.errors)
        }

    def __add__(self, other: Series) -> Series:
        return Series([*self.terms.items(), *other.terms.items()], self.errors + other.errors)

    def __mul__(self, other: Series) -> Series:
        terms = [(a.times(b), v * w) for a, v in self.terms.items() for b, w in other.terms.items()]
        errors = [e.times(s) for e in self.errors for s in (*other.terms, *other.errors)]
        return Series(terms, errors + [e.times(s) for e in other.errors for s in self.terms])

    def as_error(self) -> Series:
        return Series((), [*self.terms, *self.errors])

    def part(self, trend: int) -> Series:
        """The terms and errors with this trend."""
        terms = [(scale, weight) for scale, weight in self.terms.items() if scale.trend() == trend]
        return Series(terms, [error for error in self.errors if error.trend() == trend])

    def lead(self) -> tuple[Scale, Form]:
        """The largest term. It is not zero, and is larger than the errors."""
        terms = dict(self.terms)
        while terms:
            scale = largest(terms)
            weight = sum((terms.pop(s) for s in list(terms) if s == scale or not s.over(scale).trend()), ZERO)
            if any(error.over(scale).trend() >= 0 for error in self.errors):
                break
            if not vanishes(weight):
                return scale, weight
        raise Imprecise

    def composed(self, weights: list[Form]) -> Series:
        """sum(weights[i] * self**i), plus the next power as an error, for a series that tends to zero."""
        result, running = constant(ZERO), constant(ONE)
        for weight in weights:
            result += running * constant(weight)
            running *= self
        return result + running.as_error()


def constant(value: Operand) -> Series:
    return Series([(UNIT, as_form(value))])
