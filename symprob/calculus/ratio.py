"""Rational functions on flint. A constant is always a plain fmpq, never a Ratio."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import compress
from math import comb
from typing import Any

from flint import fmpq, fmpz

from symprob.calculus.workspace import RING_SIZES, check_deadline, check_size, ws

Poly = Any  # flint.fmpq_mpoly
Coefficient = Any  # fmpq | Ratio
LONG = 1500  # terms, beyond which work on a polynomial is slow
MAX_PRODUCT_WORK = 50_000_000
MAX_COMPOSED_AT_ONCE = 200_000
MAX_POLYNOMIAL_TERMS = 500_000
MAX_FACTORED_SIZE = 300_000  # about a second of factoring
_BITS = [1 << index for index in range(RING_SIZES[-1])]
_NAMES = [f"g{index}" for index in range(RING_SIZES[-1])]


class Ratio:
    """num/den in lowest terms; den is monic, or None for a polynomial."""

    __slots__ = ("_mask", "_text", "den", "num")

    def __init__(self, num: Poly, den: Poly | None = None, mask: int = -1) -> None:
        self.num, self.den, self._mask, self._text = num, den, mask, ""

    @property
    def mask(self) -> int:
        if self._mask < 0:
            self._mask = poly_mask(self.num) | (0 if self.den is None else poly_mask(self.den))
        return self._mask

    def __str__(self) -> str:
        if not self._text:
            self._text = f"({_spelled(self.num)})" + ("" if self.den is None else f"/({_spelled(self.den)})")
        return self._text

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        if type(other) is not Ratio or self.num != other.num:
            return False
        return self.den is other.den if self.den is None or other.den is None else bool(self.den == other.den)

    def __neg__(self) -> Ratio:
        return Ratio(-self.num, self.den, self._mask)

    def __add__(self, other: Coefficient) -> Coefficient:
        if type(other) is not Ratio:
            return Ratio(self.num + other if self.den is None else self.num + self.den * other, self.den, self._mask)
        if self.den is None:
            if other.den is None:
                return from_poly(self.num + other.num)
            return Ratio(_product(self.num, other.den) + other.num, other.den)
        if other.den is None:
            return other + self
        if self.den == other.den:
            return quotient(self.num + other.num, self.den)
        common = self.den.gcd(other.den)
        ours, theirs = self.den / common, other.den / common
        return quotient(_product(self.num, theirs) + _product(other.num, ours), _product(self.den, theirs))

    __radd__ = __add__

    def __mul__(self, other: Coefficient) -> Coefficient:
        if type(other) is not Ratio:
            return Ratio(self.num * other, self.den, self._mask) if other else other
        num = _product(self.num, other.num)
        if self.den is None:
            return Ratio(num) if other.den is None else quotient(num, other.den)
        return quotient(num, self.den if other.den is None else _product(self.den, other.den))

    __rmul__ = __mul__

    def __pow__(self, n: int) -> Coefficient:
        if n == 0:
            return fmpq(1)
        if n < 0:
            inverse = _monic(ws.ring.constant(1) if self.den is None else self.den, self.num)
            return inverse if n == -1 else inverse**-n
        return Ratio(_power(self.num, n), None if self.den is None else _power(self.den, n))

    def derivative(self, index: int) -> Coefficient:
        if self.den is None:
            return from_poly(self.num.derivative(index))
        return quotient(self.num.derivative(index) * self.den - self.num * self.den.derivative(index), self.den**2)

    def constant_part(self) -> fmpq:
        return (self.num if self.den is None else self.num // self.den)[ws.origin]


def terms_of(poly: Poly) -> Iterable[tuple[tuple[Any, ...], fmpq]]:
    """The powers and weight of each term. For a long polynomial flint's own list takes seconds, and gigabytes."""

    def one_by_one() -> Iterator[tuple[tuple[Any, ...], fmpq]]:
        for i in range(len(poly)):
            check_deadline()
            yield poly.monomial(i), poly.coefficient(i)

    return poly.terms() if len(poly) < 100 else one_by_one()


def _spelled(poly: Poly) -> str:
    """As str(poly), whose buffer python-flint never frees."""
    terms = []
    for powers, weight in terms_of(poly):
        factors = [name if n == 1 else f"{name}^{n}" for name, n in compress(zip(_NAMES, powers), powers)]
        if factors and (weight == 1 or weight == -1):
            terms.append(("" if weight == 1 else "-") + "*".join(factors))
        else:
            terms.append("*".join((str(weight), *factors)))
    return " + ".join(terms).replace(" + -", " - ")


def _product(a: Poly, b: Poly) -> Poly:
    if (work := len(a) * len(b)) > LONG:
        check_deadline()
        check_size(work, MAX_PRODUCT_WORK, "products of polynomial terms")
    return a * b


def _power(poly: Poly, n: int) -> Poly:
    if len(poly) == 1 or n < 2:
        return poly**n
    half = _power(poly, n // 2)
    square = _product(half, half)
    return _product(square, poly) if n % 2 else square


def composed(poly: Poly, index: int, value: Coefficient) -> Poly:
    """The polynomial with a number or another polynomial for one generator."""
    if type(value) is not Ratio:
        return poly.subs({index: value})
    degree = int(poly.degrees()[index])
    if len(poly) * comb(degree + len(value.num) - 1, degree) <= MAX_COMPOSED_AT_ONCE:
        return poly.compose(*ws.generators[:index], value.num, *ws.generators[index + 1 :])
    parts, result = split_poly(poly, index), ws.ring.constant(0)
    for n in range(degree, -1, -1):  # in steps, since flint cannot be interrupted, and aborts if memory runs out
        check_deadline()
        result = _product(result, value.num) + parts.get(n, 0)
        check_size(len(result), MAX_POLYNOMIAL_TERMS, "terms in one polynomial")
    return result


def poly_mask(poly: Poly) -> int:
    return sum(compress(_BITS, poly.degrees())) if poly else 0


def from_poly(poly: Poly) -> Coefficient:
    if poly.is_constant():
        return poly.leading_coefficient() if poly else fmpq(0)
    return Ratio(poly)


def _monic(num: Poly, den: Poly) -> Coefficient:
    lead = den.leading_coefficient()
    if den.is_constant():
        return from_poly(num / lead)
    return Ratio(num, den) if lead == 1 else Ratio(num / lead, den / lead)


def _check_before_factoring(poly: Poly) -> None:
    check_deadline()
    check_size(len(poly) * sum(n > 0 for n in poly.degrees()), MAX_FACTORED_SIZE, "terms times symbols in a formula")


def quotient(num: Poly, den: Poly) -> Coefficient:
    if len(num) > LONG and len(den) > 1:
        _check_before_factoring(num)
    common = num.gcd(den)
    return _monic(num, den) if common.is_one() else _monic(num / common, den / common)


def factor_poly(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """The constant, and the primitive irreducible factors with their multiplicities."""
    if len(poly) == 1:
        return poly.leading_coefficient(), [(ws.generators[i], int(n)) for i, n in enumerate(poly.degrees()) if n > 0]
    if (degree := poly.total_degree()) == 1:
        content = rational_content(poly.coeffs())
        return content, [(poly / content, 1)]
    if len(poly) > LONG:
        _check_before_factoring(poly)
    # Factoring cannot be interrupted, and a huge polynomial gains nothing from a full one.
    constant, factors = poly.factor_squarefree() if degree > 150 or len(poly) > LONG else poly.factor()
    return constant, [(factor, int(n)) for factor, n in factors]


def split_poly(poly: Poly, index: int) -> dict[int, Poly]:
    """The coefficients of a polynomial in one generator, by degree."""
    generator, found, degree = ws.generators[index], {}, 0
    if (top := poly.degrees()[index]) > 8:
        degree = int(poly.term_content().degrees()[index])
        poly = poly / generator**degree
    while degree < top:
        if len(poly) > LONG:
            check_deadline()
        poly, rest = divmod(poly, generator)
        if rest:
            found[degree] = rest
        degree += 1
    found[degree] = poly
    return found


def common_denominator(numbers: Iterable[Any]) -> int:
    scale = fmpz(1)
    for number in numbers:
        if type(number) is fmpq:
            scale = scale.lcm(number.q)
    return int(scale)


def rational_content(numbers: list[fmpq]) -> fmpq:
    """The number whose removal leaves coprime integers, the first one positive."""
    top = fmpz(0)
    for number in numbers:
        top = top.gcd(number.p)
    return fmpq(top if numbers[0] > 0 else -top, common_denominator(numbers))
