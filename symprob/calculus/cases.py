"""Asking a question again in each case that it splits into."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from symprob.calculus.decisions import MASK_OF, NIL, WHOLE, Guard, Split, holds
from symprob.calculus.elementary import NotReal
from symprob.calculus.facts import Facts, is_linear, reduced
from symprob.calculus.form import Form, Symbol, symbols_in
from symprob.calculus.preimage import Outside, locate
from symprob.calculus.structure import coefficients, depth
from symprob.calculus.transform import NoClosedForm
from symprob.calculus.workspace import attempt, check_deadline, setting, ws
from symprob.errors import UnsupportedError

T = TypeVar("T")
Guards = tuple[Guard, ...]
MAX_NESTING = 150


def cases(question: Callable[[], T], nesting: int = 0) -> list[tuple[Guards, T]]:
    """The exclusive cases that decide the question, each with its answer."""
    check_deadline()
    try:
        with attempt():
            return [((), question())]
    except Split as split:
        alternatives, proof_depth = split.alternatives, split.proof_depth
    if not alternatives:
        return []  # the facts of this case contradict each other
    if nesting > MAX_NESTING or not alternatives[0].form.mask:
        raise UnsupportedError("cannot decide the sign of a quantity that the answer depends on")
    found: list[tuple[Guards, T]] = []
    outer = ws.facts
    for guards, facts in _branches(alternatives, proof_depth):
        ws.facts = facts
        try:
            found += [((*guards, *more), answer) for more, answer in cases(question, nesting + 1)]
        finally:
            ws.facts = outer
    return found


def _branches(alternatives: Guards, proof_depth: int) -> Iterator[tuple[Guards, Facts]]:
    """Each alternative that is possible. A condition on one symbol becomes intervals of that symbol."""
    form, outer = alternatives[0].form, ws.facts
    intervals = None
    subject = form.mask if form.mask.bit_count() == 1 else form.mask & ws.arguments
    if alternatives[0].mask < WHOLE and len(symbols_in(subject)) == 1 and not is_linear(form):
        (x,) = symbols_in(subject)
        if not coefficients(form, x, 1):
            intervals = _intervals(form, x)
    for guard in alternatives:
        for guards in [(guard,)] if intervals is None else [g for g, mask in intervals if mask & guard.mask]:
            with setting(proof_depth=proof_depth):
                facts = assumed(outer, guards)
            if facts is not None and intervals is not None:
                facts = facts.assume(guard, check=False)
            if facts is not None:
                yield guards, facts


def _intervals(form: Form, x: Symbol) -> list[tuple[Guards, int]] | None:
    try:
        return signs_along(form, x, keep_points=bool(x.bit & ws.solving or not x.bit & ws.generic))
    except NoClosedForm:
        return None


def signs_along(form: Form, x: Symbol, keep_points: bool) -> list[tuple[Guards, int]]:
    """Cases in which the form has one sign, whose guards on x are all linear in it."""

    def question() -> int:
        try:
            return MASK_OF[locate(form, x)]
        except (Outside, NotReal):
            return 0

    with setting(solving=ws.solving | x.bit if keep_points else ws.solving):
        return cases(question)


def assumed(facts: Facts | None, guards: Iterable[Guard], check: bool = True) -> Facts | None:
    for guard in guards:
        if facts is None:
            break
        facts = facts.assume(guard, check)
    return facts


@contextmanager
def supposing(*conditions: tuple[Form, int]) -> Iterator[None]:
    """Take conditions that are known to be consistent with the facts as true."""
    with setting(facts=assumed(ws.facts, (Guard(*reduced(*c)) for c in conditions), check=False) or ws.facts):
        yield


def in_order(guards: Iterable[Guard]) -> list[Guard]:
    """Simple guards first: a root or logarithm in one guard is real only where simpler ones hold."""
    return sorted(
        guards, key=lambda guard: (0 if guard.form.plain is not None else depth(guard.form), guard.mask != NIL)
    )


def where(conditions: Iterable[tuple[Form, int]]) -> list[Guards]:
    """The exclusive cases in which all the conditions hold, as guards on irreducible forms."""
    found: list[tuple[Guards, Facts]] = [((), ws.facts)]
    outer = ws.facts
    try:
        for form, mask in conditions:
            narrower = []
            for guards, ws.facts in found:
                for more, true in cases(lambda: holds(form, mask)):
                    if true and (facts := assumed(ws.facts, more, check=False)) is not None:
                        narrower.append(((*guards, *more), facts))
            found = narrower
    finally:
        ws.facts = outer
    return [guards for guards, _ in found]
