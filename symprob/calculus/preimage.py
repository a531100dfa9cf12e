"""The sign of a function of x, found by asking only where x lies among its roots.

This is the CDF method: functions are peeled off from the outside in. Run under `cases`, the questions
cut the line into the intervals on which the sign is constant.
"""

from collections.abc import Callable
from math import gcd

from flint import fmpq

from symprob.calculus.decisions import NONNEG, NONPOS, SIGN_OF, decide, open_factors, possible_signs, settled, surely
from symprob.calculus.elementary import exp, log, power, sqrt, whole_powers
from symprob.calculus.form import HALF, ONE, PI, ZERO, Atom, Form, Symbol, as_form, atom, of_atom, product, total
from symprob.calculus.functions import asin, atan, ceiling, cos, erfc, erfinv, floor, lambertw, sin, tan
from symprob.calculus.identities import outer_atoms, without_squared
from symprob.calculus.numeric import Root, precision, real_roots
from symprob.calculus.proofs import MAX_DEPTH, quick_proofs
from symprob.calculus.ratio import common_denominator
from symprob.calculus.structure import (
    Polynomial,
    as_polynomial,
    by_dependence,
    evaluate_polynomial,
    function_of,
    has_head,
    split_radical,
)
from symprob.calculus.transform import NoClosedForm, polynomial_of
from symprob.calculus.workspace import check_deadline, setting, ws

Compare = Callable[[Form], int]  # the sign of (some function of x) - value
MAX_PEELS = 14
MAX_HALF_TURNS = 256


class Outside(Exception):
    """The form has no real value in this case."""


def locate(form: Form, x: Symbol, peels: int = 0) -> int:
    check_deadline()
    form = settled(form)
    if not form.has(x):
        return decide(form)
    if peels > MAX_PEELS:
        raise NoClosedForm
    for base, exponent in whole_powers(form):
        if (base.mask | exponent.mask) & x.bit and locate(base, x, peels + 1) < 0:
            raise NoClosedForm  # it has values, but not on an interval and with no logarithm
    with setting(proof_depth=MAX_DEPTH):  # solving is quicker than proving
        result, factors = open_factors(form)
    for factor in sorted(factors, key=lambda f: (f.base.has(x), not f.divides)):
        try:
            side = _locate_irreducible(factor.base, x, peels + 1) if factor.base.has(x) else decide(factor.base)
        except NoClosedForm:
            if (signs := possible_signs(factor.base)) not in SIGN_OF:
                raise
            side = SIGN_OF[signs]
        if factor.divides and not side:
            raise Outside
        result *= side if factor.odd else abs(side)
        if not result:
            break
    return result


def _locate_irreducible(form: Form, x: Symbol, peels: int) -> int:
    def find(other: Form) -> int:
        return locate(other, x, peels)

    if polynomial := as_polynomial(form, x):
        return _polynomial_sign(polynomial, lambda root: _side_of(x, root), x)
    groups = by_dependence(form, x)
    if found := _in_one_function(groups):
        inner, polynomial = found
        return _polynomial_sign(polynomial, lambda value: _compare(inner, value, find), x)
    if parts := split_radical(form, x.bit):
        return _radical_sign(*parts, find)
    for method in (_logarithms_sign, _waves_sign):
        if (side := method(groups, x, find)) is not None:
            return side
    varying = [function * weight for function, weight in groups.items()]
    for pair in (varying, form.summands(), _exponential_and_rest(form, x)):
        if len(pair) == 2:
            return _sum_sign(pair[0], pair[1], find)
    raise NoClosedForm


def _side_of(x: Symbol, root: Form) -> int:
    # An empty case that is missed here is dropped when the root is put in, or the bounds are compared.
    with setting(proof_depth=MAX_DEPTH) if x.bit & ws.solving else quick_proofs():
        return decide(x - root)


def _exponential_and_rest(form: Form, x: Symbol) -> list[Form]:
    rest = total(part for part in form.summands() if as_polynomial(part, x))
    return [form - rest, rest] if rest and len((form - rest).terms) == 1 else []


def _sum_sign(a: Form, b: Form, find: Compare) -> int:
    first, second = find(a), find(b)
    if first * second >= 0:
        return first or second
    for part in (a, b):
        for base, _ in part.factored()[1]:
            find(base)  # the logarithm splits only over factors whose signs are known
    return first * find(log(a * first) - log(b * second))


def _radical_sign(a: Form, b: Form, square: Form, find: Compare) -> int:
    if (inside := find(square)) < 0:
        raise Outside
    first, second = find(a), find(b) * inside
    return (first or second) if first * second >= 0 else first * find(a**2 - b**2 * square)


def _in_one_function(groups: dict[Form, Form]) -> tuple[Form, Polynomial] | None:
    """A single function or power u, and the polynomial in u that the form is."""
    exponents: list[tuple[Form, Form]] = []
    bases = set()
    for function, weight in groups.items():
        constant, factors = function.factored()
        if len(factors) > 1:
            return None
        bases |= {base for base, _ in factors}
        exponents.append((as_form(factors[0][1]) if factors else ZERO, weight * constant))
    if len(bases) != 1:
        return None
    base, unit = bases.pop(), next(e for e, _ in exponents if e)
    ratios = [(e / unit).rational for e, _ in exponents]
    if any(ratio is None for ratio in ratios):
        return None
    step = fmpq(1, common_denominator(ratios))
    if unit.integer is not None and base.mask and all(e.integer is not None for e, _ in exponents):
        step = 1 / unit.rational
    degrees = [int(ratio / step) for ratio in ratios]
    if max(degrees) - min(degrees) > 24 or (min(degrees) < 0 and (unit * step).integer is not None and base.mask):
        return None
    return power(base, unit * step), {n - min(0, *degrees): c for n, (_, c) in zip(degrees, exponents)}


def _compare(inner: Form, value: Form, find: Compare) -> int:
    if inner.atom is not None:
        return _compare_function(inner.atom, value, find)
    constant, factors = inner.factored()
    if len(factors) != 1 or constant != 1:
        raise NoClosedForm
    base, exponent = factors[0][0], as_form(factors[0][1])
    if (inside := find(base)) < 0:
        raise Outside
    if not inside:
        if (direction := find(exponent)) < 0:
            raise Outside
        return decide(-value if direction else 1 - value)
    if decide(value) <= 0:
        return 1
    if exponent.rational is None:
        return find(exponent * log(base) - log(value))
    return decide(exponent) * find(base - power(value, 1 / exponent))


def _compare_function(factor: Atom, value: Form, find: Compare) -> int:
    head, u = factor.head, factor.args[-1]
    if head == "log":
        if find(u) <= 0:
            raise Outside
        return find(u - exp(value))
    if head == "erfinv":
        return find(u - 1 + erfc(value))
    if head in ("sin", "cos"):
        return _compare_sine(u + PI / 2 if head == "cos" else u, value, find)
    if head == "floor":
        return 1 if find(u - floor(value) - 1) >= 0 else -1 if find(u - ceiling(value)) < 0 else 0
    if head == "lambertw":
        direction = -1 if factor.args[0] else 1
        return direction if decide(value + 1) == -direction else direction * find(u - value * exp(value))
    if head not in ("atan", "asin", "erfc"):
        raise NoClosedForm
    low, high = (ZERO, 2 * ONE) if head == "erfc" else (-PI / 2, PI / 2)
    reach = 0 if head == "asin" else 1  # only asin takes the values at the ends of its range
    if decide(value - low) < reach or decide(high - value) < reach:
        return 1 if decide(value - low) < reach else -1
    if head == "erfc":
        return -find(u - erfinv(1 - value))
    return find(u - (tan(value) if head == "atan" else sin(value)))


def branch_of(angle: Form, find: Compare) -> int:
    """The n with n*pi - pi/2 <= angle < n*pi + pi/2. The angle must have known bounds."""
    for unit, half_turn in ((ONE, 3), (PI, 1)):
        start, stop = ws.facts.range(angle / unit)
        if start is not None and stop is not None:
            reach = int((max(-start.value, stop.value) / half_turn).ceil())
            break
    else:
        reach = 2 if surely(angle + 2 * PI, NONNEG) and surely(angle - 2 * PI, NONPOS) else MAX_HALF_TURNS + 1
    if reach > MAX_HALF_TURNS:
        raise NoClosedForm
    low, high = -reach, reach
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if find(angle - (middle + HALF) * PI) < 0 else (middle + 1, high)
    return low


def _compare_sine(angle: Form, value: Form, find: Compare) -> int:
    if decide(value + 1) < 0 or decide(value - 1) > 0:
        return -decide(value)
    n = branch_of(angle, find)
    direction = -1 if n % 2 else 1
    return direction * find(angle - n * PI - asin(value) * direction)


def _waves_sign(groups: dict[Form, Form], x: Symbol, find: Compare) -> int | None:
    """Sums of the sine and cosine of one angle."""
    form = total(function * weight for function, weight in groups.items())
    angles = {a.args[0] for head in ("sin", "cos") for a in outer_atoms(form, head) if a.mask & x.bit}
    if len(angles) != 1:
        return None
    angle = angles.pop()
    s, c = sin(angle), cos(angle)
    for head in ("cos", "sin"):
        if _in_one_function(by_dependence(shorter := without_squared(form, head), x)) or not shorter.has(x):
            return find(shorter)
    constant = groups.get(ONE, ZERO)
    if set(groups) <= {ONE, s * c, s**2, c**2}:
        sines, cosines = groups.get(s**2, ZERO), groups.get(c**2, ZERO)
        doubled = groups.get(s * c, ZERO) * sin(2 * angle) + (cosines - sines) * cos(2 * angle)
        return find(doubled + sines + cosines + 2 * constant)
    if not set(groups) <= {ONE, s, c}:
        return None
    a, b = groups[s], groups[c]
    if not (direction := decide(a)):
        return find(b * c + constant)
    return direction * _compare_sine(angle + atan(b / a), -constant * direction / sqrt(a**2 + b**2), find)


def _logarithms_sign(groups: dict[Form, Form], x: Symbol, find: Compare) -> int | None:
    logs = {inner: weight for f, weight in groups.items() if (inner := function_of(f, "log")) is not None}
    rest = total(f * weight for f, weight in groups.items() if function_of(f, "log") is None)
    if not logs:
        return _times_own_logarithm(groups, x, find)
    if any(find(inner) <= 0 for inner in logs):
        raise Outside
    unit = next(iter(logs.values()))
    if not (direction := decide(unit)):
        return find(rest + total(log(inner) * weight for inner, weight in list(logs.items())[1:]))
    ratios = [(weight / unit).rational for weight in logs.values()]
    if any(ratio is None for ratio in ratios):
        return None
    scale = common_denominator(ratios)
    inside = product(inner ** int(ratio * scale) for inner, ratio in zip(logs, ratios))
    rest *= scale / unit
    if not rest.has(x) or has_head(inside, "exp"):
        return direction * find(inside - exp(-rest))
    for n in (1, 2, -1):  # log(u) + k*u + c, for a u that is a power of what is inside
        u = inside**n
        top = next((f for f in by_dependence(rest, x) if f != ONE), ONE)
        if (weight := by_dependence(u, x).get(top)) is not None:
            k = by_dependence(rest * n, x)[top] / weight
            if not (c := rest * n - k * u).has(x):
                return direction * (1 if n > 0 else -1) * _lambert_sign(u, k, c, find)
    return None


def _times_own_logarithm(groups: dict[Form, Form], x: Symbol, find: Compare) -> int | None:
    """x*log(x) and its like: dividing by the power of x leaves a logarithm on its own."""
    for function in groups:
        logarithms = [a for a in outer_atoms(function, "log") if a.mask & x.bit]
        if len(logarithms) == 1 and not outer_atoms(cofactor := function / of_atom(logarithms[0]), "log"):
            if not (side := find(cofactor)):
                return None
            divided = total(f * weight / cofactor for f, weight in groups.items())
            found = _logarithms_sign(by_dependence(divided, x), x, find)
            return None if found is None else side * found
    return None


def _lambert_sign(u: Form, k: Form, c: Form, find: Compare) -> int:
    """The sign of log(u) + k*u + c, for a positive u."""
    if not (direction := decide(k)):
        return find(log(u) + c)
    level = k * exp(-c)
    if direction > 0:
        return find(u - lambertw(ZERO, level) / k)
    if decide(level + exp(-1)) < 0:
        return -1
    return -find(u - lambertw(ZERO, level) / k) * find(u - lambertw(-ONE, level) / k)


def _polynomial_sign(polynomial: Polynomial, compare: Compare, x: Symbol) -> int:
    """The sign of a polynomial in some quantity u, where compare(r) is the sign of u - r."""
    polynomial = {n: c for n, c in polynomial.items() if c}
    degree = max(polynomial, default=0)
    if degree == 0:
        return decide(polynomial.get(0, ZERO))
    top = polynomial[degree]
    if not (direction := decide(top)):
        return _polynomial_sign({n: c for n, c in polynomial.items() if n < degree}, compare, x)
    if degree == 1:
        return direction * compare(-polynomial.get(0, ZERO) / top)
    factors = evaluate_polynomial(polynomial, x).factored()[1]
    if sum(abs(e) for base, e in factors if base.has(x) and isinstance(e, int)) > 1:
        for base, exponent in factors:
            if base.has(x) and (factor := as_polynomial(base, x)) and isinstance(exponent, int):
                direction *= (_polynomial_sign(factor, compare, x) * decide(factor[max(factor)])) ** exponent
        return direction
    if (n := gcd(*polynomial)) > 1:
        deflated = {d // n: c for d, c in polynomial.items()}
        return _polynomial_sign(deflated, lambda value: _compare_power(n, value, compare), x)
    monic = {n: c / top for n, c in polynomial.items()} | {degree: ONE}  # a sum over itself does not cancel
    if centre := -monic.get(degree - 1, ZERO) / degree:
        shifted = polynomial_of(evaluate_polynomial(monic, x + centre), x)
        shifted.pop(degree - 1, None)
        if gcd(*shifted) > 1 or (degree == 3 and not all(c.rational is not None for c in monic.values())):
            return direction * _polynomial_sign(shifted, lambda value: compare(value + centre), x)
    for root in _roots(monic, degree):
        direction *= compare(root)
    return direction


def _compare_power(n: int, value: Form, compare: Compare) -> int:
    """The sign of u**n - value."""
    side = decide(value)
    if n % 2:
        return compare(power(value * side, fmpq(1, n)) * side)
    if side <= 0:
        return 1 if side else abs(compare(ZERO))
    factors = value.factored()[1]
    # Both roots are used, so a factor may leave the radical whatever its sign.
    outside = product(base ** (e // n) for base, e in factors if isinstance(e, int) and e % n == 0)
    root = outside * power(value / outside**n, fmpq(1, n))
    return compare(root) * compare(-root)


def _roots(monic: Polynomial, degree: int) -> list[Form]:
    """The real roots, with their multiplicities, of a numeric polynomial or of u**3 + p*u + q."""
    numbers = [monic.get(n, ZERO).rational for n in range(degree + 1)]
    if all(c is not None for c in numbers):
        scale = common_denominator(numbers)
        whole = tuple(int(c * scale) for c in numbers)
        with precision(64):
            return [of_atom(atom(Root(whole, i))) for i in range(len(real_roots(whole)))]
    if degree != 3:
        raise NoClosedForm
    p, q = monic.get(1, ZERO), monic.get(0, ZERO)
    gap = q**2 / 4 + p**3 / 27
    if (side := decide(gap)) == 0:
        return [ZERO] * 3 if decide(p) == 0 else [3 * q / p, -3 * q / (2 * p), -3 * q / (2 * p)]
    if side > 0:
        cubes = (-q / 2 + sqrt(gap), -q / 2 - sqrt(gap))
        return [total(power(cube * decide(cube), fmpq(1, 3)) * decide(cube) for cube in cubes)]
    radius = sqrt(-p / 3)
    angle = asin(q / (2 * radius**3)) / 3
    return [2 * radius * sin(angle + 2 * PI * turn / 3) for turn in (-1, 0, 1)]
