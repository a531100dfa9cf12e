"""The value of a node as a Form. Each kink or condition is a question, so under `cases` it becomes a guard."""

from collections import Counter

import sympy

from symprob.calculus.cases import in_order
from symprob.calculus.decisions import (
    MAX_RESIDUES,
    NIL,
    NONNEG,
    POS,
    WHOLE,
    holds,
    integer_denominator,
    residue,
    settled,
    surely,
    wholeness,
)
from symprob.calculus.elementary import NotReal, power
from symprob.calculus.form import COMPLEX, ONE, ZERO, Form, Singular, as_form, product, total
from symprob.calculus.functions import floor
from symprob.calculus.reading import apply_function
from symprob.calculus.regions import EPSILON
from symprob.calculus.transform import substitute
from symprob.calculus.workspace import check_deadline
from symprob.engine.domains import real_where
from symprob.engine.nodes import Node
from symprob.errors import UnsupportedError

WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc)


class Evaluator:
    """Evaluates nodes with no variables; subclasses say what a variable is."""

    def __call__(self, item: Node) -> Form:
        if item.op == "const":
            return settled(item.data)
        return getattr(self, "_" + item.op)(item)

    def _affine(self, item: Node) -> Form:
        return settled(item.data[0] + self(item.args[0]) * item.data[1])

    def _add(self, item: Node) -> Form:
        return settled(total([self(part) * c for part, c in zip(item.args, item.data)]))

    def _mul(self, item: Node) -> Form:
        return product(map(self, item.args))

    def _pow(self, item: Node) -> Form:
        base, exponent = map(self, item.args)
        if not wholeness(exponent) and not base.mask & COMPLEX and not holds(base, NONNEG):
            if not holds(exponent, WHOLE):
                raise NotReal
        elif exponent.mask and not base.mask & COMPLEX:
            # Integrating over the exponent divides by the base's logarithm.
            is_integrated = not item.args[0].variables and item.variables and not wholeness(exponent)
            if (is_integrated or not surely(exponent, POS)) and holds(base, NIL):
                base = ZERO
        return power(base, exponent)

    def _fn(self, item: Node) -> Form:
        if not all(holds(self(part), mask) for part, mask in real_where(item)):
            raise NotReal
        args = [self(arg) for arg in item.args]
        try:
            return apply_function(item.data, [self.angle(item.args[0], args[0])] if item.data in WAVES else args)
        except (NotReal, Singular):
            if any(arg.mask for arg in args):  # validation knew nothing of this, so the case cannot be dropped
                raise UnsupportedError(f"cannot work with {item.data} at these arguments.") from None
            raise

    def angle(self, item: Node, value: Form) -> Form:
        return value

    def _abs(self, item: Node) -> Form:
        value = self(item.args[0])
        return value if holds(value, NONNEG) else -value

    def _floor(self, item: Node) -> Form:
        value = self(item.args[0])
        period = integer_denominator(value)
        if item.variables and value.mask and period is not None and period <= MAX_RESIDUES:
            return value - residue(value, period)
        return self.whole_part(item, value)

    def whole_part(self, item: Node, value: Form) -> Form:
        return floor(value)

    def _order(self, item: Node) -> Form:
        values = [self(arg) for arg in item.args]
        from_top = 2 * item.data > len(values)
        for _ in range(len(values) + 1 - item.data if from_top else item.data):
            best = 0
            for i in range(1, len(values)):
                if not holds(values[best] - values[i] if from_top else values[i] - values[best], NONNEG):
                    best = i
            found = values.pop(best)
        return found

    def _select(self, item: Node) -> Form:
        for condition, value in zip(item.args[::2], item.args[1::2]):
            if self(condition):
                return self(value)
        raise Singular("no branch of a Piecewise holds")

    def _rel(self, item: Node) -> Form:
        return ONE if holds(self(item.args[0]), item.data) else ZERO

    def _and(self, item: Node) -> Form:
        return self._connective(item, ZERO)

    def _or(self, item: Node) -> Form:
        return self._connective(item, ONE)

    def _connective(self, item: Node, decisive: Form) -> Form:
        """One member settles it even if another has no value, as in (X > 0) & (log(X) < 1)."""
        failure = None
        for member in item.args:
            try:
                if self(member) == decisive:
                    return decisive
            except (NotReal, Singular) as error:
                failure = error
        if failure is not None:
            raise failure
        return 1 - decisive

    def _formula(self, item: Node) -> Form:
        symbols, terms = item.data.symbols, item.data.terms
        values = [(x, value) for x, arg in zip(symbols, item.args) if (value := self(arg)) != x]

        def here(form: Form) -> Form:
            for x, value in values:
                form = substitute(form, x, value)
            return settled(form)

        return total(here(t.body) for t in terms if all(holds(here(g.form), g.mask) for g in in_order(t.guards)))

    def _likelihood(self, item: Node) -> Form:
        family, observations = item.data.family, item.data.observations
        parameters = [self(arg) for arg in item.args]
        powers: Counter[Form] = Counter()  # a high power of one value is not multiplied out
        is_density = not family.discrete and family.point(*parameters) is None
        for value, count in observations:
            check_deadline()
            if (family.discrete and not holds(value, WHOLE)) or not (here := family.at(as_form(value), *parameters)):
                return ZERO
            powers[here] += count
        result = ONE
        for here, count in powers.items():
            check_deadline()
            result *= here**count
        return result * EPSILON ** powers.total() if is_density else result


def constant_value(item: Node) -> Form:
    return Evaluator()(item)
