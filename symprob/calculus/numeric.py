"""Rigorous enclosures of constants, by ball arithmetic."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, NamedTuple

from flint import acb, arb, ctx, fmpq, fmpz, fmpz_poly

from symprob.calculus.form import Atom, Form
from symprob.calculus.structure import powers_in
from symprob.calculus.workspace import check_deadline, ws
from symprob.errors import UnsupportedError

_FLINT = threading.RLock()  # flint's precision is one setting for the whole process, so threads take turns
TURN_SECONDS, PAUSE_SECONDS = 2e-3, 5e-5
_NEVER_TINY = {"base", "exp", "pi", "log", "sin", "cos", "atan", "asin", "lambertw", "gamma", "zeta", "polylog"}


class Root(NamedTuple):
    """The head of a constant atom: a real root of an irreducible polynomial, counted from the left."""

    coefficients: tuple[int, ...]
    position: int


_BALLS: dict[Any, Callable[..., arb]] = {
    "pi": arb.pi,
    "euler": arb.const_euler,
    "log": arb.log,
    "sin": arb.sin,
    "cos": arb.cos,
    "atan": arb.atan,
    "asin": arb.asin,
    "erfc": arb.erfc,
    "erfi": arb.erfi,
    "erfinv": arb.erfinv,
    "gamma": arb.gamma,
    "zeta": arb.zeta,
    "Ei": arb.ei,
    "Si": arb.si,
    "Ci": arb.ci,
    "polygamma": lambda n, u: acb(u).polygamma(n).real,
    "polylog": lambda s, u: u.polylog(s),
    "uppergamma": lambda s, u: u.gamma_upper(s),
    "betainc": lambda a, b, u: u.beta_lower(a, b),
    "besselk": lambda order, u: u.bessel_k(order),
    "besseli": lambda order, u: u.bessel_i(order),
    "besselj": lambda order, u: u.bessel_j(order),
    "lambertw": lambda branch, u: u.lambertw(int(branch.unique_fmpz())),
}


class _Turn(threading.local):
    outside = 0  # the precision that this thread found, for as long as it has a turn
    ends = 0.0


_turn = _Turn()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _FLINT:
        before, outside = ctx.prec, _turn.outside
        try:
            _turn.outside, ctx.prec = outside or before, bits
            yield
        finally:
            _turn.outside, ctx.prec = outside, before


def give_way() -> None:
    """In long work under `precision`: heed the deadline, and let other threads meet theirs."""
    check_deadline()
    if monotonic() > _turn.ends:
        if _turn.outside and threading.active_count() > 1:
            bits, ctx.prec = ctx.prec, _turn.outside
            threading.Condition(_FLINT).wait(PAUSE_SECONDS)  # this lets go, however deeply the lock is held
            ctx.prec = bits
        _turn.ends = monotonic() + TURN_SECONDS


def magnitude(value: arb) -> int:
    """About the binary logarithm of the midpoint's size; 0 for zero."""
    mantissa, exponent = value.mid().man_exp()
    return int(exponent) + mantissa.bit_length()


def real_roots(coefficients: tuple[int, ...]) -> list[arb]:
    roots = fmpz_poly(list(coefficients)).complex_roots()
    return sorted((root.real for root, _ in roots if root.imag.is_zero()), key=lambda root: root.mid())


def _atom_ball(factor: Atom) -> arb:
    if isinstance(factor.head, Root):
        return real_roots(factor.head.coefficients)[factor.head.position]
    if factor.head == "base":
        return _ball(factor.args[0])
    function = _BALLS.get(factor.head)
    return arb.nan() if function is None else function(*map(_ball, factor.args))


def _ball(form: Form) -> arb:
    result, known = arb(0), ws.cache("balls")
    for monomial, coefficient in form.terms.items():
        value = arb(coefficient)
        for factor, exponent in monomial:
            size = arb(exponent) if isinstance(exponent, int) else _ball(exponent)
            if factor.head != "exp" and (factor, ctx.prec) not in known:
                check_deadline()
                known[factor, ctx.prec] = _atom_ball(factor)
            value *= size.exp() if factor.head == "exp" else known[factor, ctx.prec] ** size
        result += value
    return result


def to_fraction(ball: arb) -> fmpq:
    """The midpoint, exactly."""
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(mantissa << int(exponent)) if exponent >= 0 else fmpq(mantissa, fmpz(1) << -int(exponent))


def enclosure(form: Form, bits: int = 100) -> tuple[fmpq, fmpq] | None:
    """Rational bounds on a constant of moderate size."""
    with precision(bits):
        ball = _ball(form)
        if not ball.is_finite() or not abs(ball) < arb(2) ** 100_000:
            return None
        ball += arb(0, arb(2) ** (-4 * bits))
        return to_fraction(ball.lower()), to_fraction(ball.upper())


def constant_sign(form: Form) -> int | None:
    """The sign of a constant, or None if it cannot be evaluated.

    Equal constants can be spelt differently, as atan(1/2) + atan(1/3) and pi/4 are. A difference of such
    constants is zero if it vanishes to thousands of bits more than it took to write down. Tails, which
    can be that small honestly, are never taken to be zero.
    """
    bits, most = 64, 4096 + 16 * len(form.key)
    while bits < 4 * most:
        check_deadline()
        with precision(bits):
            ball = _ball(form)
            if ball > 0 or ball < 0:
                return 1 if ball > 0 else -1
            if not ball.is_finite() and bits > 1000:
                return None
            if bits >= most and abs(ball) < arb(2) ** (-bits // 2) and _has_no_tails(form, most // 4):
                return 0
        bits *= 4
    return None


def _has_no_tails(form: Form, reach: int) -> bool:
    """Whether each power in it, at any depth, is of a tame function and between 2**-reach and 2**reach."""
    for factor, exponent in powers_in(form):
        if not (factor.head in _NEVER_TINY or isinstance(factor.head, Root)):
            return False
        # A high order hides a tiny power, as in zeta(s) = 1 + 2**-s + ...
        exponents = [] if isinstance(exponent, int) else [exponent]
        orders = factor.args[:1] if factor.head in ("zeta", "polylog") else ()
        if not all(abs(_ball(part)) < 100 for part in (*exponents, *orders)):
            return False
        if abs(magnitude(_ball(Form({((factor, exponent),): fmpq(1)})))) > reach:
            return False
        if not all(_has_no_tails(part, reach) for part in (*factor.args, *exponents)):
            return False
    return True


def floor_of_constant(form: Form) -> int:
    if (value := form.rational) is not None:
        return int(value.floor())
    bounds = enclosure(form, 100 + 4 * len(form.key))
    if bounds is not None and bounds[1] - bounds[0] < 1:
        top = int(bounds[1].floor())
        side = 1 if bounds[0] > top else constant_sign(form - top)
        if side is not None:
            return top - (side < 0)
    raise UnsupportedError("cannot find the whole part of a constant that has no numeric value")
