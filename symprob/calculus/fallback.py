"""When the table has nothing: sympy's answer if numbers confirm it, or else an exact Integral or Sum."""

import inspect
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from traceback import walk_stack
from types import FrameType
from typing import Any

import sympy
from flint import fmpq
from sympy.integrals import meijerint

from symprob.calculus.cases import assumed, supposing
from symprob.calculus.decisions import NEG, NIL, POS, Guard, Split, sign, surely
from symprob.calculus.elementary import NotReal, whole_powers
from symprob.calculus.form import (
    COMPLEX,
    MINUS_INFINITY,
    PLUS_INFINITY,
    Atom,
    Form,
    Singular,
    Symbol,
    atom,
    new_symbol,
    number,
    of_atom,
    product,
    raw_power,
    symbols_in,
)
from symprob.calculus.identities import replace_atoms
from symprob.calculus.integrals import between, is_convergent
from symprob.calculus.limits import End, divergence
from symprob.calculus.reading import read
from symprob.calculus.structure import atoms_in, coefficients
from symprob.calculus.transform import OPEN_HEADS, NoClosedForm, break_forms, substitute
from symprob.calculus.workspace import check_deadline, record, setting, ws
from symprob.calculus.writing import rational, write

# sympy's budget is counted in function calls, so that the same query always gets the same answer.
CALL_BUDGET = 150_000
CONFIRMATIONS = 3
# These would leave half built a module or a table that sympy keeps, or would leave mpmath's precision changed.
_UNINTERRUPTED = ("<module>", meijerint._create_lookup_table.__name__, "__exit__", "_set_prec", "_set_dps")


class _OverBudget(BaseException):
    """Not an Exception, which sympy might catch."""


def without_closed_form(body: Form, x: Symbol, low: Form | None, high: Form | None) -> Form:
    if any(factor.head == "floor" and factor.mask & x.bit for factor in atoms_in(body)) and not x.is_integer:
        raise NoClosedForm  # quadrature across unknown jumps would not be accurate
    if not (ws.known_finite or (_has_a_sum if x.is_integer else is_convergent)(body, x, low, high)):
        raise NoClosedForm
    scale, factors = body.factored()
    outside = product(raw_power(b, e) for b, e in factors if not raw_power(b, e).has(x)) * scale
    inside = product(raw_power(b, e) for b, e in factors if raw_power(b, e).has(x))
    value = _open_form(inside, x, low, high)
    found = None if x.is_integer else _from_sympy(value)
    record("fallback" if found is not None else "open form", x=x)
    return outside * (value if found is None else found)


def _has_a_sum(body: Form, k: Symbol, low: Form | None, high: Form | None) -> bool:
    """Terms that settle on one sign have a sum, if an infinite one. Others must converge absolutely."""
    swings = any(a.head in ("sin", "cos") and a.mask & k.bit for a in atoms_in(body))
    if not (swings or body.mask & COMPLEX or any(e.has(k) for _, e in whole_powers(body))):
        return True

    def bound(factor: Atom, n: int) -> Form | None:
        """Since pi is not too close to any fraction, the sine of a whole number k is never as small as k**-8."""
        line = coefficients(factor.args[0], k, 1) if factor.head in ("sin", "cos") and n < 0 else None
        return k ** (-8 * n) if line and all(c.rational is not None for c in line) else None

    parts = [replace_atoms(part, bound) for part in body.summands()]
    ends = [End(None, side) for end, side in ((low, -1), (high, 1)) if end is None]
    return not any(divergence(part, k, end) for part in parts for end in ends)


def _open_form(body: Form, x: Symbol, low: Form | None, high: Form | None) -> Form:
    ends = [MINUS_INFINITY if low is None else low, PLUS_INFINITY if high is None else high]
    taken = {a.args[1] for form in (body, *ends) for a in atoms_in(form) if a.head in OPEN_HEADS}
    pool = ws.cache("bound symbols").setdefault(x.is_integer, [])
    if (bound := next((s for s in pool if s not in taken), None)) is None:
        name = ("jmilr" if x.is_integer else "stuvw")[len(pool) % 5]
        pool.append(bound := new_symbol(sympy.Dummy(name, real=True, integer=x.is_integer or None), x.is_integer))
    with supposing() if x.is_integer else between(bound, low, high):
        renamed = substitute(body, x, bound)
    return of_atom(atom("sum" if x.is_integer else "integral", renamed, bound, *ends, bound=bound.bit))


def numeric_value(expr: sympy.Expr, digits: int) -> sympy.Expr:
    """evalf, which gives way to the deadline."""
    return _within_budget(lambda: expr.evalf(digits), float("inf"))


def _within_budget(job: Callable[[], Any], budget: float = CALL_BUDGET) -> Any:
    calls = 0

    def count(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal calls
        calls += 1
        if calls % 256 == 0 and _can_be_interrupted(frame):
            check_deadline()
            if calls > budget:
                raise _OverBudget

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        return job()
    finally:
        sys.settrace(tracer)


def _can_be_interrupted(frame: FrameType) -> bool:
    """Not in a generator, which may be closing and would lose the exception, nor in code that minds its own time."""
    if frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False
    callers = takewhile(lambda code: code is not _within_budget.__code__, (f.f_code for f, _ in walk_stack(frame)))
    is_theirs = frame.f_globals.get("__name__", "").startswith(("sympy", "mpmath"))
    return is_theirs and not any(code.co_name in _UNINTERRUPTED for code in callers)


def _from_sympy(integral: Form) -> Form | None:
    body = integral.atom.args[0]
    symbols = symbols_in(integral.mask)
    if integral.mask & (COMPLEX | ws.generic) or len(body.key) > 300 or not all(surely(s, POS) for s in symbols):
        return None
    if ws.fallback_failed or any(a.head in OPEN_HEADS for a in atoms_in(body)):
        return None
    ws.fallback_failed = True  # one failure is enough, since the answer will hold an integral anyway
    names = {s.index: sympy.Dummy(positive=True, integer=s.is_integer or None) for s in symbols}
    with setting(meanings=ws.meanings | names):
        exact = write(integral)
    try:
        answer = _within_budget(lambda: sympy.integrate(exact.function, *exact.limits))
    except (
        _OverBudget,
        ArithmeticError,
        ValueError,
        TypeError,
        AttributeError,
        NotImplementedError,
        RecursionError,
        sympy.polys.polyerrors.BasePolynomialError,
    ):
        return None
    with suppress(NoClosedForm, Singular, NotReal, Split):
        found = read(answer, {names[s.index]: s for s in symbols})
        smooth = all(sign(base) in (NEG, POS) for s in symbols for base in break_forms(found, s))
        if smooth and not found.mask & COMPLEX and _confirmed(exact, answer, symbols, names):
            ws.fallback_failed = False
            return found
    return None


def _confirmed(exact: sympy.Expr, answer: sympy.Expr, symbols: list[Symbol], names: dict[int, sympy.Dummy]) -> bool:
    source, agreed = random.Random(0), 0
    for _ in range(200):
        values = [
            fmpq(source.randint(1, 9)) if s.is_integer else fmpq(source.randint(1, 60), source.choice((7, 61)))
            for s in symbols
        ]
        if assumed(ws.facts, [Guard(s - number(v), NIL) for s, v in zip(symbols, values)]) is None:
            continue
        point = {names[s.index]: rational(v) for s, v in zip(symbols, values)}
        wanted, got = (numeric_value(expr.subs(point), 20) for expr in (exact, answer))
        if not (wanted.is_Float and got.is_Float and abs(got - wanted) <= abs(wanted) * 1e-15):
            return False
        if (agreed := agreed + 1) == CONFIRMATIONS or not symbols:
            return True
    return False
