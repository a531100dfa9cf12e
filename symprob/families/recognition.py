"""Naming a law from the shape of its density. Each family guesses its parameters, and the guess is checked."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from symprob.calculus.cases import supposing
from symprob.calculus.decisions import NEG, NONNEG, NONPOS, POS, WHOLE, Split, decide, holds, sign, surely, wholeness
from symprob.calculus.elementary import NotReal, log, sqrt
from symprob.calculus.form import ONE, ZERO, Form, Singular, Symbol, new_symbol, product, raw_power, release, total
from symprob.calculus.functions import ceiling, floor
from symprob.calculus.identities import is_zero, simplified
from symprob.calculus.integrals import between
from symprob.calculus.intervals import Profile
from symprob.calculus.kernel import Kernel, view
from symprob.calculus.structure import as_polynomial, by_dependence, coefficients
from symprob.calculus.transform import NoClosedForm, derivative, substitute
from symprob.families import FAMILIES
from symprob.families.family import Family

T = TypeVar("T")
_NO_MATCH = (NoClosedForm, Singular, NotReal, Split)


class Shape:
    """What a guess may look at. Each method raises NoClosedForm if the density has no such feature."""

    def __init__(self, profile: Profile, x: Symbol) -> None:
        self.profile, self.x = profile, x
        self.pieces: list[tuple[Any, Any, Form]] = [
            (*profile.ends(i), value) for i, value in enumerate(profile.between) if value
        ]
        if x.is_integer:
            self.pieces = whole_runs(profile)
        self.bounds = (self.pieces[0][0], self.pieces[-1][1]) if self.pieces else (None, None)

    @property
    def low(self) -> Form:
        return _present(self.bounds[0])

    @property
    def high(self) -> Form:
        return _present(self.bounds[1])

    @property
    def kernel(self) -> Kernel:
        return _present(self._kernel)

    @cached_property
    def _kernel(self) -> Kernel | None:
        constant, factors = self.pieces[-1][2].factored()
        varying = product(
            raw_power(base, exponent) for base, exponent in factors if raw_power(base, exponent).has(self.x)
        )
        return view(varying, self.x) if len(varying.terms) == 1 else None

    def _powers(self) -> list[tuple[Form, Form]]:
        return [*self.kernel.powers.items(), *((b, ONE * e) for b, e in self.kernel.polynomial.factored()[1])]

    def order_at(self, root: Form) -> Form:
        return total(e for base, e in self._powers() if base.plain is not None and not substitute(base, self.x, root))

    def degree(self) -> Form:
        return total(e * max(as_polynomial(base, self.x) or {0: ZERO}) for base, e in self._powers())

    def rate(self, function: Form) -> Form:
        """The coefficient of a function of x in the exponent."""
        return by_dependence(self.kernel.exponent, self.x).get(function, ZERO)

    def joint(self) -> Form:
        """Where the last two pieces meet."""
        return _present(self.pieces[-1][0] if len(self.pieces) == 2 else None)

    def vertex(self) -> tuple[Form, Form]:
        """m and s, for a power of (x - m)**2 + s**2."""
        c, b, a = _present(coefficients(next(iter(self.kernel.powers), ZERO), self.x, 2))
        return -b / (2 * a), sqrt(c / a - b**2 / (4 * a**2))

    def inner_exponential(self, form: Form) -> tuple[Form, Form]:
        """m and s, for a multiple of 1 + exp((m - x)/s) or of 1 + exp((x - m)/s)."""
        groups = by_dependence(form, self.x)
        constant = _present(groups.pop(ONE, None))
        function, weight = _present(groups.popitem() if groups else None)
        start, slope = _present(coefficients(log(function * weight / constant), self.x, 1))
        return -start / slope, decide(slope) / slope

    def whole(self, value: Form) -> Form:
        return _present(value if wholeness(value) else None)

    def ratio(self, i: int) -> Form:
        """The mass at the (i + 1)th value above the least, over the mass at the one before."""
        masses = []
        for place in (self.low + i, self.low + i + 1):
            value = next((v for _, high, v in self.pieces if high is None or not surely(high - place, NEG)), ZERO)
            masses.append(substitute(value, self.x, place))
        return simplified(masses[1] / masses[0])


def _present(value: T | None) -> T:
    if value is None:
        raise NoClosedForm
    return value


def whole_runs(profile: Profile) -> list[tuple[Any, Any, Form]]:
    """The runs of integers that each have one formula, with both ends included."""

    def joins(point: int, interval: int) -> bool:
        """Whether a break point has the formula of the interval beside it. Then it need not be known to be whole."""
        return profile.at[point] == profile.between[interval]

    runs: list[tuple[Any, Any, Form]] = []
    for i, value in enumerate(profile.between):
        low, high = profile.ends(i)
        start = None if low is None else ceiling(low) if joins(i - 1, i) and not joins(i - 1, i - 1) else floor(low) + 1
        stop = None if high is None else floor(high) if joins(i, i) else ceiling(high) - 1
        pieces = [(start, stop, value)]
        if high is not None and not (joins(i, i) or joins(i, i + 1)) and holds(high, WHOLE):
            pieces.append((high, high, profile.at[i]))
        for start, stop, mass in pieces:
            if runs and runs[-1][2] == mass and runs[-1][1] + 1 == start:
                runs[-1] = runs[-1][0], stop, mass
            elif mass and (start is None or stop is None or holds(stop - start, NONNEG)):
                runs.append((start, stop, mass))
    return runs


def recognise(profile: Profile, x: Symbol) -> tuple[Family, tuple[Form, ...]] | None:
    """The most special family that has this density or mass function, and its parameters."""
    shape = Shape(profile, x)
    for family, parameters in _guesses(shape):
        with suppress(*_NO_MATCH):
            if _fits(family, parameters, shape):
                return family, parameters
    return None


def recognise_kernel(profile: Profile, x: Symbol) -> tuple[Family, tuple[Form, ...]]:
    """The family whose density is a constant times this function, which has one formula."""
    shape = Shape(profile, x)
    for family, parameters in _guesses(shape) if len(shape.pieces) == 1 else ():
        domains = zip(parameters, family.parameters.values())
        with suppress(*_NO_MATCH), between(x, *shape.bounds):
            value = shape.kernel.form()
            if all(surely(gap, POS) for p, domain in domains for gap, _ in domain.gaps(p)):
                if is_zero(derivative(value, x) - value * _logarithmic_slope(family, parameters, x)):
                    return family, parameters
    raise NoClosedForm


def _logarithmic_slope(family: Family, parameters: tuple[Form, ...], x: Symbol) -> Form:
    """f'/f. The parameters go in last, so that the family's constant is never worked out."""
    symbols = [new_symbol(None) for _ in parameters]
    try:
        density = family.density(x, *symbols)
        slope = derivative(density, x) / density
        for symbol, value in zip(symbols, parameters):
            slope = substitute(slope, symbol, value)
        return slope
    finally:
        for symbol in symbols:
            release(symbol)


def _guesses(shape: Shape) -> Iterator[tuple[Family, tuple[Form, ...]]]:
    for family in FAMILIES:
        if shape.pieces and family.guess is not None and family.discrete == shape.x.is_integer:
            try:
                parameters = tuple(map(simplified, family.guess(shape)))
                is_possible = _is_possible(family, parameters, shape)
            except _NO_MATCH:
                continue
            if is_possible:
                yield family, parameters


def _is_possible(family: Family, parameters: tuple[Form, ...], shape: Shape) -> bool:
    """Whether the parameters may be in their domains, and give the right support."""
    for value, domain in zip(parameters, family.parameters.values()):
        if value.has(shape.x) or not all(sign(gap) & mask for gap, mask in domain.gaps(value)):
            return False
    return all(
        bool(ends) == (ours is not None) and (ours is None or is_zero(ends[0] - ours))
        for ends, ours in zip(family.ends(*parameters), shape.bounds)
    )


def _fits(family: Family, parameters: tuple[Form, ...], shape: Shape) -> bool:
    """Both have mass one, so the density is the family's if it agrees with it wherever it is not zero."""
    x = shape.x
    for low, high, value in shape.pieces:
        limits = [(x - end, mask) for end, mask in ((low, NONNEG), (high, NONPOS)) if end is not None]
        few = x.is_integer and len(limits) == 2 and (high - low).integer in (0, 1)
        with supposing(*limits) if x.is_integer else between(x, low, high):
            for place in {low, high} if few else [x]:
                ours, theirs = substitute(value, x, place) if few else value, family.density(place, *parameters)
                if not is_zero(ours - theirs) and not is_zero(simplified(ours / theirs) - 1):
                    return False
    return True
