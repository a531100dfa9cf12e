"""The special functions: each one's constructor, with its exact values, and its derivative."""

from collections.abc import Callable
from math import comb
from typing import Any

from flint import fmpq, fmpz

from symprob.calculus.decisions import (
    MAX_RESIDUES,
    NEG,
    NONNEG,
    POS,
    holds,
    integer_denominator,
    is_diffuse,
    surely,
    wholeness,
)
from symprob.calculus.elementary import exp, log, power, sqrt
from symprob.calculus.form import (
    EULER,
    HALF,
    ONE,
    PI,
    ZERO,
    Form,
    Operand,
    Singular,
    applied,
    as_form,
    leads_with_minus,
    number,
    of_atom,
    product,
    total,
)
from symprob.calculus.numeric import floor_of_constant
from symprob.calculus.ratio import Ratio, from_poly, terms_of
from symprob.calculus.structure import function_of, has_head
from symprob.calculus.workspace import check_deadline, check_size, ws

MAX_FACTORIAL = 2_000_000
MAX_FRACTIONAL_FACTORIAL = 200_000
MAX_RECURRENCE = 400
MAX_WRITTEN_OUT = 12  # factors of a product that stands for a ratio of gamma functions


def _is_negative(u: Form) -> bool:
    """Which of u and -u to take as the argument of an odd function."""
    if u.mask:
        return leads_with_minus(u)
    return surely(u, NEG) or (not surely(u, POS) and leads_with_minus(u))


def rising(value: Form, n: int) -> Form:
    if n < 0:
        return product((value - i) ** -1 for i in range(1, 1 - n))
    if n < 16:
        return product(value + i for i in range(n))
    check_deadline()
    return rising(value, n // 2) * rising(value + n // 2, n - n // 2)


def is_gamma_pole(u: Form) -> bool:
    return (n := u.integer) is not None and n <= 0


def gamma(value: Operand) -> Form:
    u = as_form(value)
    if (q := u.rational) is None:
        return applied("gamma", u)
    check_size(int(abs(q).floor()), MAX_FACTORIAL if q.q == 1 else MAX_FRACTIONAL_FACTORIAL, "factors in a factorial")
    if is_gamma_pole(u):
        raise Singular("the gamma function at a pole")
    if q.q == 1:
        return number(fmpz.fac_ui(int(q.p) - 1))
    start = number(q - q.floor())
    return (sqrt(PI) if q.q == 2 else applied("gamma", start)) * rising(start, int(q.floor()))


def over_gamma(value: Form) -> Form:
    return ZERO if is_gamma_pole(value) else gamma(value) ** -1


def factorial(value: Operand) -> Form:
    return gamma(value + 1)


def beta(a: Form, b: Form) -> Form:
    for small, other in ((a, b), (b, a)):
        if (n := small.integer) is not None and 0 < n <= MAX_WRITTEN_OUT:
            return gamma(n) * rising(other + n, -n)
    return gamma(a) * gamma(b) * over_gamma(a + b)


def choose(n: Form, k: Form) -> Form:
    if n.integer is not None and k.integer is not None and n.integer >= 0:
        check_size(min(k.integer, n.integer - k.integer), MAX_FACTORIAL, "factors in a binomial coefficient")
        return number((fmpz.bin_uiui if n.integer < 2**64 else comb)(n.integer, k.integer)) if k.integer >= 0 else ZERO
    for lower in (k, n - k):
        if (count := lower.integer) is not None and count <= MAX_WRITTEN_OUT:
            return rising(n - count + 1, count) / gamma(count + 1) if count >= 0 else ZERO
    return factorial(n) * over_gamma(k + 1) * over_gamma(n - k + 1)


def zeta(s: Form) -> Form:
    if s == 1:
        raise Singular("the zeta function at 1")
    if (n := s.integer) is not None and n > 0 and n % 2 == 0:
        return (2 * PI) ** n * abs(fmpq.bernoulli(n)) / (2 * factorial(n))
    return applied("zeta", s)


def polygamma_step(n: int, u: Form) -> Form:
    """polygamma(n, u + 1) - polygamma(n, u)."""
    return factorial(n) * (-1) ** n * u ** (-n - 1)


def polygamma(order: Operand, u: Form) -> Form:
    n, q = as_form(order).integer, u.rational
    if n is None or q is None or abs(q) > 100_000:
        return applied("polygamma", order, u)
    if is_gamma_pole(u):
        raise Singular("the polygamma function at a pole")
    shift = int(q.ceil()) - 1
    start = u - shift
    if start == 1 or start == HALF:
        halves = start == HALF
        if n:
            value = zeta(number(n + 1)) * factorial(n) * (-1) ** (n + 1) * (2 ** (n + 1) - 1 if halves else 1)
        else:
            value = -EULER - (2 * log(2) if halves else ZERO)
    elif n == 0 and (4 * start).integer is not None:
        value = -EULER - 3 * log(2) + PI * (2 * start - 1)
    else:
        value = applied("polygamma", n, start)
    steps = total(polygamma_step(n, start + i) for i in range(min(shift, 0), max(shift, 0)))
    return value + steps if shift > 0 else value - steps


def erfc(u: Form) -> Form:
    """The error functions are kept as erfc, so that a far tail is never a difference of two numbers near 1."""
    if not u:
        return ONE
    if _is_negative(u):
        return 2 - erfc(-u)
    if (inner := function_of(u, "erfinv")) is not None:
        return 1 - inner
    return applied("erfc", u)


def _odd(head: str, values: Callable[[], dict[Form, Form]] = dict) -> Callable[[Form], Form]:
    def function(u: Form) -> Form:
        if not u:
            return ZERO
        if _is_negative(u):
            return -function(-u)
        if not u.mask and u in (exact := values()):
            return exact[u]
        return applied(head, u)

    return function


erfi, sine_integral, _erfinv = _odd("erfi"), _odd("Si"), _odd("erfinv")
asin = _odd("asin", lambda: {HALF: PI / 6, sqrt(2) / 2: PI / 4, sqrt(3) / 2: PI / 3, ONE: PI / 2})
atan = _odd("atan", lambda: {sqrt(3) / 3: PI / 6, ONE: PI / 4, sqrt(3): PI / 3, 2 - sqrt(3): PI / 12})


def erfinv(u: Form) -> Form:
    if u == 1 or u == -1:
        raise Singular("the inverse error function at an end of its range")
    for direction in (1, -1):
        if (inner := function_of(1 - u * direction, "erfc")) is not None:
            return inner * direction
    return _erfinv(u)


def _wave(u: Form, quarter_turns: int) -> Form:
    """sin(u + quarter_turns*pi/2)."""
    turns = (2 * u / PI).constant_part()
    u, quarter_turns = u - PI * turns.floor() / 2, quarter_turns + int(turns.floor())
    if quarter_turns % 4 > 1:
        return -_wave(u, quarter_turns % 2)
    cosine = quarter_turns % 2
    if u.mask and has_head(u, "pi") and wholeness(u / PI):
        return power(-1, u / PI) if cosine else ZERO
    if not u.mask and (sixths := (12 * u / PI).integer) in (0, 2, 3, 4):
        return sqrt({0: 0, 2: 1, 3: 2, 4: 3, 6: 4}[6 - sixths if cosine else sixths]) / 2
    for part in u.summands():
        ((monomial, count),) = part.terms.items()
        whole = type(count) is not Ratio and count.q == 1 and abs(count) < 9
        if whole and len(monomial) == 1 and monomial[0][1] == 1 and monomial[0][0].head in ("asin", "atan"):
            angle, direction = monomial[0][0], 1 if count > 0 else -1
            v, rest = angle.args[0], u - of_atom(angle) * direction
            across, up = (sqrt(1 - v**2), v) if angle.head == "asin" else (power(1 + v**2, -HALF), ZERO)
            up = up or v * across
            return _wave(rest, cosine) * across + _wave(rest, cosine + 1) * up * direction
    if u.mask and leads_with_minus(u):
        return _wave(-u, 1) if cosine else -_wave(-u, 0)
    return applied("cos" if cosine else "sin", u)


def sin(u: Form) -> Form:
    return _wave(u, 0)


def cos(u: Form) -> Form:
    return _wave(u, 1)


def tan(u: Form) -> Form:
    return sin(u) / cos(u)


def _singular_at_zero(head: str) -> Callable[[Form], Form]:
    def function(u: Form) -> Form:
        if not u:
            raise Singular(f"{head} at zero")
        return applied(head, u)

    return function


exponential_integral, cosine_integral = _singular_at_zero("Ei"), _singular_at_zero("Ci")


def uppergamma(s: Form, u: Form) -> Form:
    if not u:
        if not holds(s, POS):
            raise Singular("the incomplete gamma function at zero")
        return gamma(s)
    if (q := s.rational) is None or abs(q) > MAX_RECURRENCE:
        return applied("uppergamma", s, u)
    order = number(1 if q.q == 1 and q > 0 else q - q.floor())
    if order == 1 or not order:
        value = exp(-u) if order else -exponential_integral(-u)
    else:
        value = sqrt(PI) * erfc(sqrt(u)) if order == HALF else applied("uppergamma", order, u)
    return shift_uppergamma(value, order, u, int(q - order.rational))


def shift_uppergamma(value: Form, s: Form, u: Form, steps: int) -> Form:
    """uppergamma(s + steps, u), from the value of uppergamma(s, u)."""
    edge = power(u, s) * exp(-u)
    for i in range(steps):
        value, edge = value * (s + i) + edge, edge * u
    for i in range(1, 1 - steps):
        edge /= u
        value = (value - edge) / (s - i)
    return value


def betainc(a: Form, b: Form, u: Form) -> Form:
    """The integral of t**(a - 1)*(1 - t)**(b - 1) from 0 to u, for a > 0."""
    if u == 1 and not holds(b, POS):
        raise Singular("the incomplete beta function at 1")
    if u == HALF and a == b:
        return beta(a, b) / 2
    return ZERO if not u else beta(a, b) if u == 1 else applied("betainc", a, b, u)


def _bessel_by_recurrence(order: fmpq, u: Form, below: Form, value: Form, direction: int) -> Form:
    """A modified Bessel function of half-integer order, from its values at orders -1/2 and 1/2."""
    for i in range(int(order.floor())):
        below, value = value, below + value * (2 * i + 1) * direction / u
    return below if order < 0 else value


def besselk(order: Form, u: Form) -> Form:
    if not u:
        raise Singular("the Bessel function K at zero")
    order = -order if leads_with_minus(order) else order
    if (q := order.rational) is not None and q.q == 2 and q < MAX_RECURRENCE:
        value = sqrt(PI / (2 * u)) * exp(-u)
        return _bessel_by_recurrence(q, u, value, value, 1)
    return applied("besselk", order, u)


def besseli(order: Form, u: Form) -> Form:
    if (n := order.integer) is not None and (n < 0 or (u.mask and leads_with_minus(u))):
        return besseli(-order, u) if n < 0 else besseli(order, -u) * (-1) ** n
    if not u:
        return power(ZERO, order)
    if (q := order.rational) is not None and q.q == 2 and -1 < q < MAX_RECURRENCE:
        scale = power(2 * PI * u, -HALF)
        return _bessel_by_recurrence(q, u, scale * (exp(u) + exp(-u)), scale * (exp(u) - exp(-u)), -1)
    return applied("besseli", order, u)


def besselj(order: Form, u: Form) -> Form:
    return applied("besselj", order, u) if u else power(ZERO, order)


def lambertw(branch: Form, u: Form) -> Form:
    if not u and branch:
        raise Singular("the lower branch of Lambert's W at zero")
    if u == exp(1) and not branch:
        return ONE
    return ZERO if not u else -ONE if u == -exp(-1) else applied("lambertw", branch, u)


def polylog(s: Form, u: Form) -> Form:
    if not u or s == 1:
        return -log(1 - u)
    if not s:
        return u / (1 - u)
    if u == 1 or u == -1:
        return zeta(s) * (1 if u == 1 else power(2, 1 - s) - 1)
    return PI**2 / 12 - log(2) ** 2 / 2 if u == HALF and s == 2 else applied("polylog", s, u)


def floor(u: Form) -> Form:
    if not u.mask:
        return number(floor_of_constant(u))
    if wholeness(u):
        return u
    if is_diffuse(u) and leads_with_minus(u):
        return -floor(-u) - 1  # they differ only where u is whole, which has measure zero
    whole = total(map(_whole_part, u.summands()))
    rest = u - whole
    if (denominator := integer_denominator(rest)) is not None and denominator <= MAX_RESIDUES:
        for r in range(1, denominator):
            if wholeness(u - fmpq(r, denominator)):
                return u - fmpq(r, denominator)
    for n in (0, -1):
        if surely(rest - n, NONNEG) and surely(rest - n - 1, NEG):
            return whole + n
    return whole + applied("floor", rest)


def _whole_part(part: Form) -> Form:
    if type(plain := part.plain) is Ratio and plain.den is None:
        pieces = (number(from_poly(ws.ring.term(c, powers))) for powers, c in terms_of(plain.num))
        return total(p if p.mask else floor(p) for p in pieces if not p.mask or integer_denominator(p) == 1)
    return floor(part) if part.rational is not None else part if integer_denominator(part) == 1 else ZERO


def ceiling(u: Form) -> Form:
    return -floor(-u)


def _polylog_slope(s: Form, u: Form) -> Form:
    return polylog(s - 1, u) / u


# For each head: its constructor, and its derivative in its last argument.
FUNCTIONS: dict[Any, tuple[Callable[..., Form], Callable[..., Form] | None]] = {
    "log": (log, lambda u: 1 / u),
    "sin": (sin, cos),
    "cos": (cos, lambda u: -sin(u)),
    "asin": (asin, lambda u: power(1 - u**2, -HALF)),
    "atan": (atan, lambda u: 1 / (1 + u**2)),
    "erfc": (erfc, lambda u: -2 * exp(-(u**2)) / sqrt(PI)),
    "erfi": (erfi, lambda u: 2 * exp(u**2) / sqrt(PI)),
    "erfinv": (erfinv, lambda u: sqrt(PI) * exp(erfinv(u) ** 2) / 2),
    "gamma": (gamma, lambda u: gamma(u) * polygamma(0, u)),
    "polygamma": (polygamma, lambda n, u: polygamma(n + 1, u)),
    "zeta": (zeta, None),
    "Ei": (exponential_integral, lambda u: exp(u) / u),
    "Si": (sine_integral, lambda u: sin(u) / u),
    "Ci": (cosine_integral, lambda u: cos(u) / u),
    "uppergamma": (uppergamma, lambda s, u: -power(u, s - 1) * exp(-u)),
    "betainc": (betainc, lambda a, b, u: power(u, a - 1) * power(1 - u, b - 1)),
    "besselk": (besselk, lambda n, u: -(besselk(n - 1, u) + besselk(n + 1, u)) / 2),
    "besseli": (besseli, lambda n, u: (besseli(n - 1, u) + besseli(n + 1, u)) / 2),
    "besselj": (besselj, lambda n, u: (besselj(n - 1, u) - besselj(n + 1, u)) / 2),
    "lambertw": (lambertw, lambda b, u: lambertw(b, u) / (u * (1 + lambertw(b, u)))),
    "polylog": (polylog, _polylog_slope),
    "floor": (floor, None),
}
