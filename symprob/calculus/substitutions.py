"""Changes of variable that may bring an integrand to the table, and their inverses."""

from collections.abc import Iterator

from symprob.calculus.decisions import decide
from symprob.calculus.elementary import exp, log, power
from symprob.calculus.form import EXP, ONE, PI, ZERO, E, Form, Symbol, as_form, of_atom, raw_power, total
from symprob.calculus.functions import asin, atan, cos, erfinv, sin, tan
from symprob.calculus.identities import without_squared
from symprob.calculus.kernel import Kernel, view
from symprob.calculus.preimage import branch_of
from symprob.calculus.ratio import common_denominator
from symprob.calculus.structure import as_polynomial, atoms_in, by_dependence, coefficients, has_head
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import ws


def candidates(body: Form, x: Symbol) -> list[Form]:
    """Functions of x to try as the new variable, the likeliest first."""
    found = [inner for part in body.summands() for inner in _candidates(view(part, x))]
    return list(dict.fromkeys(inner for inner in found if inner.has(x) and _is_worth_trying(inner, x)))


def _is_worth_trying(function: Form, x: Symbol) -> bool:
    """Not a line, and not a wave whose turning points would move with other symbols or crowd together."""
    angles = [a.args[0] for a in atoms_in(function) if a.head in ("sin", "cos") and a.mask & x.bit]
    lines = [coefficients(angle, x, 1) for angle in angles]
    return not coefficients(function, x, 1) and all(line and not line[1].mask & ws.generic for line in lines)


def _candidates(kernel: Kernel) -> Iterator[Form]:
    x = kernel.x
    inners = [kernel.exponent, *kernel.powers, *(factor.args[-1] for factor in kernel.functions)]
    angles = [a.args[0] for a in atoms_in(kernel.form()) if a.head in ("sin", "cos") and a.mask & x.bit]
    for angle in angles[:1]:
        # A sine is the better variable where the cosine is a factor that its differential takes up, and so on.
        for function, other, head in ((sin(angle), cos(angle), "cos"), (cos(angle), sin(angle), "sin")):
            if not has_head(without_squared(kernel.form() / other, head), head):
                yield function
        if not kernel.growths:
            yield tan(angle / 2)
        yield from (cos(angle), sin(angle)) if has_head(kernel.exponent, "cos") else (sin(angle), cos(angle))
    rates = [e for inner in inners for m in inner.terms for a, e in m if a is EXP and as_form(e).has(x)]
    if lines := [line[1] for rate in rates if (line := coefficients(as_form(rate), x, 1))]:
        ratios = [(slope / lines[0]).rational for slope in lines]
        yield exp(lines[0] * x / common_denominator(ratio for ratio in ratios if ratio is not None))
    for inner in inners:
        if (quadratic := coefficients(inner, x, 2)) and inner.has(x):
            yield inner
        elif polynomial := as_polynomial(inner, x):
            yield x ** min((n for n in polynomial if n), default=1)
        else:
            for function in by_dependence(inner, x):
                factors = function.factored()[1]
                if len(factors) == 1 and factors[0][0].atom is not None and factors[0][0] is not E:
                    yield factors[0][0]
                yield function
            yield inner
    for factor, n in kernel.functions.items():
        if n < 0 or factor.head in ("erfinv", "erfc", "asin", "atan") or (factor.head == "log" and kernel.growths):
            yield of_atom(factor)
    straight = [base for base in kernel.powers if coefficients(base, x, 1)]
    roots = [(base, e.rational.q) for base, e in kernel.powers.items() if e.rational is not None and e.rational.q > 1]
    if len(straight) >= 2 and not kernel.growths:
        ratio = straight[0] / straight[1]
        if len(roots) == 2 and roots[0][1] == roots[1][1]:
            yield raw_power(roots[0][0], ONE / roots[0][1]) / raw_power(roots[1][0], ONE / roots[0][1])
        if total(kernel.powers.values()).integer is not None and len(roots) != 1:
            yield ratio
    yield from (raw_power(base, ONE / q) for base, q in roots if base in straight or not as_polynomial(base, x))
    if roots:
        yield from (1 / base for base in kernel.poles() if base in straight)
        for base, q in roots:
            if q == 2 and (quadratic := coefficients(base, x, 2)):
                yield (x + quadratic[1] / (2 * quadratic[2])) / raw_power(base, ONE / 2)


def inverse(function: Form, value: Form, x: Symbol) -> Form:
    """The x in the current range at which the function has this value. Where it turns, the range is split."""
    if line := coefficients(function, x, 1):
        return (value - line[0]) / line[1]
    if quadratic := coefficients(function, x, 2):
        return _root_on_this_side([quadratic[0] - value, *quadratic[1:]], x)
    if function.plain is not None:
        for base, _ in (function - value).factored()[1]:
            if base.mask & value.mask and (line := coefficients(base, x, 1)):
                return -line[0] / line[1]
    groups = by_dependence(function, x)
    start = groups.pop(ONE, ZERO)
    if len(groups) != 1:
        raise NoClosedForm
    ((inner, weight),) = groups.items()
    scale, factors = inner.factored()
    value = (value - start) / (weight * scale)
    if {base.atom.head for base, _ in factors if base.atom} == {"sin", "cos"} and len(factors) == 2:
        angle = factors[0][0].atom.args[0]
        if inner == tan(angle):
            return inverse(angle, atan(value) + branch_of(angle, decide) * PI, x)
    if len(factors) != 1:
        if all(as_form(2 * e).integer is not None for _, e in factors) and inner.plain is None and (inner**2).plain:
            return _inverse_of_square(inner / scale, value, x)
        raise NoClosedForm
    base, exponent = factors[0][0], as_form(factors[0][1])
    if exponent.has(x):
        if base.has(x):
            raise NoClosedForm
        return inverse(exponent, log(value) / log(base), x)
    if exponent != 1:
        side = decide(base)
        flip = side if (exponent.integer or 0) % 2 else 1
        return inverse(base, side * power(value * flip, 1 / exponent), x)
    return _inverse_of_function(base, value, x)


def _root_on_this_side(quadratic: list[Form], x: Symbol) -> Form:
    c, b, a = quadratic
    centre = -b / (2 * a)
    return centre + decide(x - centre) * power(centre**2 - c / a, ONE / 2)


def _inverse_of_square(function: Form, value: Form, x: Symbol) -> Form:
    """For sqrt(a/b) with two lines, and for a line over the root of a quadratic with its vertex at the line's zero."""
    for base, _ in (function**2 - value**2).factored()[1]:
        if base.mask & value.mask and base.has(x):
            if line := coefficients(base, x, 1):
                return -line[0] / line[1]
            if quadratic := coefficients(base, x, 2):
                return _root_on_this_side(quadratic, x)
    raise NoClosedForm


def _inverse_of_function(function: Form, value: Form, x: Symbol) -> Form:
    factor = function.atom
    head = factor and factor.head
    if factor is None or head not in ("sin", "cos", "log", "atan", "asin", "erfc"):
        raise NoClosedForm
    u = factor.args[0]
    if head in ("sin", "cos"):
        angle = u + PI / 2 if head == "cos" else u
        n = branch_of(angle, decide)
        return inverse(angle, n * PI + asin(value) * (-1) ** abs(n), x)
    undo = {"log": exp, "atan": tan, "asin": sin, "erfc": lambda v: erfinv(1 - v)}[head]
    return inverse(u, undo(value), x)
