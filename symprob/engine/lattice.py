"""Sums of independent finite variables, as products of their generating polynomials."""

from collections.abc import Iterable

from flint import fmpq, fmpz, fmpz_poly

from symprob.calculus.form import Form
from symprob.calculus.ratio import common_denominator
from symprob.calculus.workspace import check_deadline, check_size
from symprob.engine.finite import Table

MAX_SPAN = 5_000_000
MAX_BITS = 1_500_000_000


def sum_table(parts: Iterable[tuple[Table, int]]) -> Table | None:
    """The law of a sum with so many copies of each part; None unless they are numeric and lie on a fine enough grid."""
    rows = [({key[0]: w for key, w in table.weights.items()}, table.scale, copies) for table, copies in parts]
    if any(isinstance(item, Form) for row, scale, _ in rows for item in (*row, *row.values(), scale)):
        return None
    grid, step = common_denominator(value for row, *_ in rows for value in row), fmpz(0)
    for row, *_ in rows:
        least = min(row)
        for value in row:
            step = step.gcd(int((value - least) * grid))
    unit = fmpq(step or 1, grid)
    span = sum((max(row) - min(row)) / unit * copies for row, _, copies in rows)
    if span > MAX_SPAN:
        return None
    polynomials, start, scale, bits = [], fmpq(0), fmpz(1), 0
    for row, own_scale, copies in rows:
        least, multiple = min(row), common_denominator(row.values())
        weights = [0] * (int((max(row) - least) / unit) + 1)
        for value, weight in row.items():
            weights[int((value - least) / unit)] = int(weight * multiple)
        bits += copies * sum(weights).bit_length()
        check_size(int(span * bits), MAX_BITS, "bits for the exact law of a sum")
        polynomials.append(fmpz_poly(weights) ** copies)
        start, scale = start + least * copies, scale * fmpz(own_scale * multiple) ** copies
    while len(polynomials) > 1:
        check_deadline()
        polynomials = [a * b for a, b in zip(polynomials[::2], polynomials[1::2])] + polynomials[
            len(polynomials) // 2 * 2 :
        ]
    if start.q == unit.q == 1:
        start, unit = int(start.p), int(unit.p)
    return Table({(start + unit * i,): w for i, w in enumerate(polynomials[0].coeffs()) if w}, scale)
