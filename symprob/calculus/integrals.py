"""Definite integrals: the kernel table first, then parts, then substitutions that reach the table."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from symprob.calculus.antiderivatives import (
    antiderivative,
    by_parts,
    incomplete_beta,
    polynomial_antiderivative,
    power_of_inner_function,
    without_radical_divisor,
)
from symprob.calculus.cases import supposing
from symprob.calculus.complexes import as_exponentials, real_part
from symprob.calculus.decisions import NIL, NONZERO, POS, Split, decide, holds, sign, surely
from symprob.calculus.definite import definite_integral
from symprob.calculus.elementary import NotReal
from symprob.calculus.factoring import cancelled
from symprob.calculus.form import COMPLEX, ZERO, Form, Singular, Symbol, new_symbol, raw_power, release, total
from symprob.calculus.identities import paired_roots, simplified
from symprob.calculus.kernel import Kernel, partial_fractions, view
from symprob.calculus.limits import End, divergence, infinity, is_infinite, limit
from symprob.calculus.structure import as_polynomial, atoms_in, coefficients, has_head
from symprob.calculus.substitutions import candidates, inverse
from symprob.calculus.transform import NoClosedForm, break_forms, derivative, refreshed, substitute
from symprob.calculus.workspace import attempt, check_deadline, record, setting, ws

MAX_SUBSTITUTIONS = 3  # one inside another
MAX_TRIES = 16  # substitutions for one integral
MAX_PROOFS = 500
MAX_REWRITES = 400


@dataclass
class Effort:
    """What may still be spent on substitutions for one integral."""

    tries: int
    last_proof: int


class Turn(Split):
    """A substitution turns inside the range. Cutting the range there may lead to a closed form, or may not."""


@contextmanager
def between(x: Symbol, low: Form | None, high: Form | None) -> Iterator[None]:
    gaps = [gap for gap in (low is not None and x - low, high is not None and high - x) if gap is not False]
    with supposing(*((gap, POS) for gap in gaps)), setting(generic=ws.generic | x.bit):
        yield


def integrate(body: Form, x: Symbol, low: Form | None, high: Form | None) -> Form:
    """The integral from low to high, where None is infinite. A Split that mentions x asks for the range to be cut."""
    plain = [polynomial_antiderivative(part, x) for part in body.summands()]
    if low is not None and high is not None and None not in plain:
        primitive = total(filter(None, plain))
        record("antiderivative", primitive=primitive, x=x)
        return substitute(primitive, x, high) - substitute(primitive, x, low)
    with between(x, low, high):
        integral = Integral(x, low, high, Effort(MAX_TRIES, ws.proofs_tried + MAX_PROOFS))
        body = integral.prepared(body)
        if body.mask & COMPLEX and not ws.known_finite and integral.divergent_value(body):
            raise NoClosedForm  # waves may cancel where the absolute value has no integral
        try:
            return integral.of(body)
        except NoClosedForm:
            if body.mask & COMPLEX or not (value := integral.divergent_value(body)):
                raise
            return value


def is_convergent(body: Form, x: Symbol, low: Form | None, high: Form | None) -> bool:
    """Whether the integral is proved to converge."""
    with between(x, low, high), suppress(NoClosedForm):
        if not all(surely(u, POS) for u in _gamma_arguments(body, x)):
            return False
        return not Integral(x, low, high, Effort(0, 0)).divergent_value(body)
    return False


def _gamma_arguments(body: Form, x: Symbol) -> Iterator[Form]:
    """Below zero these meet more poles than `break_forms` can list."""
    for factor in atoms_in(body):
        if factor.mask & x.bit and factor.head in ("gamma", "polygamma"):
            if any(dict(monomial).get(factor, 0) >= 0 for monomial in body.terms):
                yield factor.args[-1]


def _has_curved_exponent(kernel: Kernel) -> bool:
    """As in a Weibull or inverse gamma density, which the likeliest substitution makes a gamma one."""
    is_in_powers = all(factor.head == "base" for factor in atoms_in(kernel.exponent) if factor.mask & kernel.x.bit)
    return is_in_powers and not has_head(kernel.exponent, "exp") and as_polynomial(kernel.exponent, kernel.x) is None


class Integral:
    """Integration in x over one range."""

    def __init__(self, x: Symbol, low: Form | None, high: Form | None, effort: Effort, nesting: int = 0) -> None:
        self.x, self.low, self.high, self.effort, self.nesting = x, low, high, effort, nesting
        self.ends = End(low, -1), End(high, 1)

    def prepared(self, body: Form) -> Form:
        """The body, once it is known to be smooth inside the range, and whether it is singular at each end."""
        for base in dict.fromkeys(break_forms(body, self.x)):
            if base.mask & COMPLEX:
                continue
            decide(base)
            for end in (self.low, self.high):
                if end is not None and base.mask & ~self.x.bit | end.mask:
                    with suppress(Singular):
                        holds(substitute(base, self.x, end), NIL)
        return refreshed(body, self.x.bit)

    def divergent_value(self, body: Form) -> Form:
        return total(infinity(divergence(body, self.x, end)) for end in self.ends)

    def of(self, body: Form) -> Form:
        check_deadline()
        if has_head(body, "sin", "cos"):
            body = simplified(body)
            with suppress(NoClosedForm), attempt():
                return self._with_waves(body)
        if (primitive := power_of_inner_function(body, self.x)) is not None:
            return self._change(primitive)
        primitive, value, stuck = self._by_table(body)
        change = self._change(primitive)
        if not stuck:
            return change if is_infinite(change) else change + value
        if len(body.terms) == 1 and _has_curved_exponent(stuck[0]):
            with suppress(NoClosedForm), attempt():
                return self._by_substitution(body, most=1)
        if not self.nesting and not body.mask & COMPLEX:
            with suppress(NoClosedForm):
                if infinite := self.divergent_value(body):
                    return infinite
                if (even := self._even_part(body)) is not None:
                    return Integral(self.x, self.low, self.high, self.effort, 1).of(even)
        if not is_infinite(change):
            with suppress(NoClosedForm), attempt():
                values = [self._by_other_means(kernel) for kernel in stuck]
                if len(values) == 1 or not any(map(is_infinite, values)):
                    return values[0] if is_infinite(values[0]) else change + value + total(values)
        if len(stuck) == 1 and not primitive and not value:
            raise NoClosedForm
        return self._by_substitution(body)

    def _even_part(self, body: Form) -> Form | None:
        """The average of a convergent integrand and its mirror image, if that is simpler."""
        x, low, high = self.x, self.low, self.high
        if (low is None) != (high is None) or len(body.terms) > 8:
            return None
        quadratics = [coefficients(view(part, x).exponent, x, 2) for part in body.summands()]
        centres = [-q[1] / (2 * q[2]) for q in quadratics if q] + [ZERO] if low is None else [(low + high) / 2]
        for centre in dict.fromkeys(centres):
            with suppress(Singular, NotReal):
                even = cancelled(simplified(body + substitute(body, x, 2 * centre - x))) / 2
                before, after = ({factor for factor in atoms_in(form) if factor.mask & x.bit} for form in (body, even))
                if after < before or not even:
                    record("symmetry", x=x, centre=centre, body=even)
                    return even
        return None

    def _change(self, primitive: Form) -> Form:
        if not primitive:
            return ZERO
        record("antiderivative", primitive=primitive, x=self.x)
        start, finish = (limit(primitive, self.x, end) for end in self.ends)
        if not (is_infinite(start) or is_infinite(finish)):
            return finish - start
        flipped = infinity(1 if start == infinity(-1) else -1) if is_infinite(start) else ZERO
        return flipped + (finish if is_infinite(finish) else ZERO)

    def _with_waves(self, body: Form) -> Form:
        """Sines and cosines of lines, as complex exponentials."""
        x = self.x
        expanded = as_exponentials(body, x)
        if expanded == body or any(a.head in ("sin", "cos") and a.mask & x.bit for a in atoms_in(expanded)):
            raise NoClosedForm
        if value := self.divergent_value(body):
            return value
        primitive, value, stuck = self._by_table(expanded)
        if stuck:
            raise NoClosedForm
        if not body.mask & COMPLEX:
            primitive, value = real_part(primitive), real_part(value)
        if is_infinite(change := self._change(primitive)):
            raise NoClosedForm
        return change + value

    def _by_table(self, body: Form) -> tuple[Form, Form, list[Kernel]]:
        """An antiderivative of some terms, the integral of others, and the kernels that fit no rule."""
        x, waiting = self.x, dict(body.terms)
        primitives: list[Form] = []
        values: list[Form] = []
        stuck: list[Kernel] = []
        for _ in range(MAX_REWRITES + len(waiting)):
            check_deadline()
            if not waiting:
                return total(primitives), total(values), stuck
            # Terms with more functions go first, since what they leave behind may cancel the others.
            monomial = max(waiting, key=lambda m: sum(e for a, e in m if a.mask & x.bit and a.head != "base"))
            part = Form({monomial: waiting.pop(monomial)})
            if (primitive := polynomial_antiderivative(part, x)) is not None:
                primitives.append(primitive)
                continue
            kernel = view(part, x)
            with suppress(NoClosedForm):
                values.append(self._definite(kernel))
                continue
            try:
                rest = without_radical_divisor(kernel)
                if rest is None:
                    primitive, rest = by_parts(kernel) if kernel.functions else (antiderivative(kernel), ZERO)
                    primitives.append(primitive)
                elif any(sign(base) & NONZERO == NONZERO for base in break_forms(rest, x)):
                    raise NoClosedForm  # the conjugate vanishes inside the range
                waiting = dict((Form(waiting) + rest).terms)
            except NoClosedForm:
                stuck.append(kernel)
        return ZERO, ZERO, [view(part, x) for part in body.summands()]

    def _definite(self, kernel: Kernel) -> Form:
        poles = kernel.poles()
        if poles and len(poles) == len(kernel.powers) and not kernel.growths and not kernel.functions:
            if len(poles) > 1 or None not in (self.low, self.high):
                raise NoClosedForm
        logs = [(factor.args[0], n) for factor, n in kernel.functions.items() if factor.head == "log" and n > 0]
        if not logs or len(logs) < len(kernel.functions):
            return definite_integral(kernel, self.low, self.high)
        # Each logarithm is the derivative of a power, in its exponent.
        nudges = ws.cache("nudges")
        for i in range(len(nudges), len(logs)):
            nudges[i] = new_symbol(None)
        nudged = replace(kernel, functions={}).form()
        for (base, _), nudge in zip(logs, nudges.values()):
            nudged *= raw_power(base, nudge)
        try:
            value = total(definite_integral(view(part, self.x), self.low, self.high) for part in nudged.summands())
            for (_, n), nudge in zip(logs, nudges.values()):
                for _ in range(n):
                    value = derivative(value, nudge)
                value = substitute(value, nudge, ZERO)
        except Singular:
            raise NoClosedForm from None
        return value

    def _by_other_means(self, kernel: Kernel) -> Form:
        with suppress(NoClosedForm), attempt():
            return self._by_substitution(kernel.form())
        if self.nesting <= MAX_SUBSTITUTIONS and kernel.poles() and len(parts := partial_fractions(kernel)) > 1:
            values = [
                Integral(self.x, self.low, self.high, self.effort, self.nesting + 1).of(part.form()) for part in parts
            ]
            if any(map(is_infinite, values)):
                raise NoClosedForm
            return total(values)
        return self._change(incomplete_beta(kernel))

    def _by_substitution(self, body: Form, most: int | None = None) -> Form:
        turn = None
        if self.nesting < MAX_SUBSTITUTIONS:
            for function in candidates(body, self.x)[:most]:
                if self.effort.tries <= 0 or ws.proofs_tried > self.effort.last_proof:
                    break
                u = new_symbol(None)
                try:
                    with attempt():
                        return self._substituted(body, function, u)
                except (NoClosedForm, Singular, NotReal):
                    continue
                except Split as split:
                    if not (split.mentions(u) or split.mentions(self.x)):
                        raise
                    if not split.mentions(u):
                        turn = turn or Turn(*split.alternatives)
                finally:
                    release(u)
        raise turn or NoClosedForm

    def _substituted(self, body: Form, function: Form, u: Symbol) -> Form:
        x = self.x
        inverse(function, u, x)  # before anything else, find whether it can be inverted, and where it turns
        self.effort.tries -= 1
        self.prepared(function)
        direction = decide(simplified(derivative(function, x)))
        if not direction:
            raise NoClosedForm
        ends = [None if is_infinite(end := limit(function, x, e)) else end for e in self.ends][::direction]
        inner = Integral(u, ends[0], ends[1], self.effort, self.nesting + 1)
        with between(u, *ends):
            back = inverse(function, u, x)
            changed = inner.prepared(paired_roots(substitute(body, x, back) * derivative(back, u) * direction))
            record("substitution", x=x, u=u, function=function, body=changed, low=ends[0], high=ends[1])
            return inner.of(changed)
