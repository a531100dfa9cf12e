"""Problems in several symbols at once: the general answer must hold at values of either sign, equal values and edges.

The long run: python -m tests.generated.symbolic --count 2000 --start 0
"""

import argparse
import cmath
import sys
from collections import Counter
from collections.abc import Iterator
from random import Random

import sympy

import symprob

TIMEOUT = 1
POINTS = 8
MAX_OPERATIONS = 3000  # a longer answer takes too long to substitute into

SYMBOLS = {s.name: s for s in (*sympy.symbols("a b c y", real=True), *sympy.symbols("m n k", integer=True))}
NAMES = vars(sympy) | {name: getattr(symprob, name) for name in symprob.__all__} | {"H": sympy.S.Half} | SYMBOLS
SIGNED = "-3 -2 -5/4 -1 -1 -1/2 0 0 1/3 1/2 1 1 3/2 2 3"
VALUES = {"a": SIGNED, "b": SIGNED, "y": SIGNED, "c": "0 1/3 1/2 1 2 5/2", "m": "0 1 2 3 4", "n": "0 1 2 3 4"}

CONSTANTS = ("a", "b", "a", "b", "c", "c", "(a - b)", "(a + 1)", "(1 - c)", "a*b", "n", "2", "-1", "H")
LAWS = (
    *("Uniform(@, -1, b)", "Uniform(@, a, b)", "Uniform(@, 0, c)", "Uniform(@, 0, 1)", "Triangular(@, 0, 2, c)"),
    *("Exponential(@, c)", "Gamma(@, c, 1)", "Beta(@, c, 1)", "Pareto(@, 1, c)", "Weibull(@, 1, c)"),
    *("Normal(@, a, c)", "Normal(@, a, 1)", "LogNormal(@, a, c)", "Laplace(@, a, 1)", "Cauchy(@, a, 1)"),
    *("Die(@, n)", "Die(@, 3)", "Bernoulli(@, c)", "Binomial(@, n, c)", "Binomial(@, 2, c)", "Poisson(@, c)"),
    *("Geometric(@, c)", "Geometric(@, c, start=0)", "NegativeBinomial(@, n, c)", "Hypergeometric(@, 4, n, m)"),
    *("DiscreteUniform(@, [a, b, 1])", "Mixture(@, [(c, Uniform(@ + '1', 0, 1)), (1 - c, Die(@ + '2', 2))])"),
    *("iid(Bernoulli(@, c), n).sum()", "iid(Uniform(@, 0, c), n).max()", "iid(Die(@, m), n).max()"),
)
CHILDREN = (
    *("Uniform(@, X, X + c)", "Normal(@, a*X, c)", "Exponential(@, Abs(X) + c)", "Poisson(@, c*Abs(X))"),
    *("Bernoulli(@, Piecewise((c, X > a), (H, True)))", "Binomial(@, n, Min(Abs(X), 1))"),
)
FUNCTIONS = (
    *["{v}"] * 8,
    *("{p}*{v}", "{p}*{v}", "{v} + {p}", "{p}*{v} + {q}", "{v}**2", "({v} - {p})**2", "{p}*{v}**2 + {q}*{v}"),
    *("Abs({v} - {p})", "Max({v}, {p})", "Min({p}*{v}, {q})", "Piecewise(({v}, {v} > {p}), ({q}, True))"),
    *("exp({p}*{v})", "{p}/({v}**2 + 1)", "sqrt(Abs({v}))", "log({v}**2 + 1)", "sign({v} - {p})"),
    *("floor({v}/2)", "floor({v} + {p})", "Mod({v}, 2)", "indicator({v} >= {p})"),
)
QUERIES = (
    *["P({event}"] * 6,
    *["E({first}"] * 3,
    *("Var({first}", "Std({first}", "skewness({first}", "moment({first}, m", "mgf({first}, b"),
    *("Cov({first}, {second}", "Corr({first}, {second}", "median({first}", "quantile({first}, S(3)/4"),
    *("cdf({first}, y", "cdf({first}, y", "pdf({first}, y", "pmf({first}, y", "entropy({first}"),
)
# These say nan, and not what a number would give, in a case where the law is of the other kind.
OF_ONE_KIND = ("pdf(", "pmf(", "entropy(")


def random_problem(source: Random) -> str:
    """Python source that leaves its answer in R."""
    has_two = source.random() < 0.45

    def function(v: str) -> str:
        return source.choice(FUNCTIONS).format(v=v, p=source.choice(CONSTANTS), q=source.choice(CONSTANTS))

    def expression() -> str:
        if not has_two:
            return function("X")
        both = f"({function('X')}) {source.choice('++-*')} ({source.choice(['Y', 'Y', function('Y')])})"
        return source.choice([both, both, both, function("Y"), "Max(X, Y)"])

    def event() -> str:
        level = source.choice([*CONSTANTS, "0", "1"])
        return f"{source.choice(['Gt', 'Lt', 'Ge', 'Le', 'Eq'])}({expression()}, {level}, evaluate=False)"

    laws = {"X": source.choice(LAWS)} | ({"Y": source.choice(source.choice([LAWS, CHILDREN]))} if has_two else {})
    model = "".join(f"{name} = {law.replace('@', repr(name))}; " for name, law in laws.items())
    query = source.choice(QUERIES).format(event=event(), first=expression(), second=expression())
    return f"{model}R = {query}{f', given={event()}' if source.random() < 0.25 else ''}, timeout={TIMEOUT})"


def _answer(problem: str, values: dict[str, sympy.Expr]) -> sympy.Expr:
    exec(problem, names := NAMES | values)
    return names["R"]


def _is_internal(error: Exception) -> bool:
    return isinstance(error, symprob.UnsupportedError) and error.__cause__ is not None


def _faults(problem: str, general: sympy.Expr, source: Random) -> Iterator[str]:
    for _ in range(POINTS):
        values = {name: sympy.Rational(source.choice(choices.split())) for name, choices in VALUES.items()}
        values["y"] += sympy.Rational("pdf(" in problem, 101)  # a density's value at a break point is free
        try:
            expected = _answer(problem, values)
        except (symprob.SymprobError, TypeError, ValueError) as error:  # sympy too refuses some of these numbers
            if _is_internal(error):
                yield f"crashed at {values}: {error}"
            continue
        try:
            got = general.subs({SYMBOLS[name]: v for name, v in values.items()}, simultaneous=source.random() < 0.5)
            if got == expected or (got is sympy.nan and any(name in problem for name in OF_ONE_KIND)):
                continue
            if cmath.isclose(complex(sympy.N(got, 30)), complex(sympy.N(expected, 30)), abs_tol=1e-12):
                continue
        except (TypeError, ValueError, ArithmeticError) as error:
            got = error
        if _is_allowed(problem, values):
            yield f"wrong at {values}: expected {expected}, got {got!r}"


def _is_allowed(problem: str, values: dict[str, sympy.Expr]) -> bool:
    """A number may make a variable vanish from the query, and the check of its parameters with it."""
    model = problem.partition("R = ")[0]
    try:
        _answer(f"{model}R = sample({'Y' if 'Y = ' in model else 'X'} + X, 1, timeout={TIMEOUT})", values)
    except symprob.SymprobError as error:
        return not isinstance(error, symprob.ModelError)
    return True


def examine(number: int) -> tuple[str, str]:
    """The outcome of one problem of the fixed sequence, and its first fault if it has one."""
    problem = random_problem(source := Random(number))
    try:
        general = _answer(problem, {})
    except symprob.SymprobError as error:
        if _is_internal(error):
            return "crashed", f"{problem}  # {error}"
        return "undefined" if isinstance(error, symprob.UndefinedError) else "refused", ""
    if general.has(sympy.Integral, sympy.Sum):
        return "open form", ""
    if sum(1 for _ in sympy.preorder_traversal(general)) > MAX_OPERATIONS:
        return "too long to check", ""
    fault = next(_faults(problem, general, source), None)
    return (fault.split()[0], f"{problem}  # {fault:.400}") if fault else ("solved", "")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.generated.symbolic", description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="how many problems to run")
    parser.add_argument("--start", type=int, default=0, help="the first problem's place in the sequence")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for number in range(options.start, options.start + options.count):
        outcome, fault = examine(number)
        counts[outcome] += 1
        if fault:
            print(f"{fault} [{number}]", flush=True)
    print(", ".join(f"{outcome} {count}" for outcome, count in counts.most_common()))
    return int(bool(counts["wrong"] or counts["crashed"]))


if __name__ == "__main__":
    sys.exit(main())
