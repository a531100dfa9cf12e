"""The problems in tests/corpus, and how to run one and compare its result with the known answer."""

import re
import tomllib
from pathlib import Path

import sympy

import symprob

FOLDER = Path(__file__).parent / "corpus"
OPEN_FORMS = (sympy.Integral, sympy.Sum, sympy.hyper)


def load(*stems):
    """The cases of these files, or of all but the large ones."""
    paths = [FOLDER / f"{stem}.toml" for stem in stems] or sorted(set(FOLDER.glob("*.toml")) - {FOLDER / "large.toml"})
    return [case for path in paths for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]]


def answerable():
    """The cases of `load()` that have a value, and not an error, for their answer."""
    return [case for case in load() if "raises" not in case]


def base_names():
    names = {name: getattr(sympy, name) for name in sympy.__all__ if name not in ("E", "N", "S", "Q", "O", "I")}
    names |= {name: sympy.Symbol(name, real=True) for name in "xyztuvw"}
    names |= {name: sympy.Symbol(name, integer=True) for name in "jk"}
    return names | {name: getattr(symprob, name) for name in symprob.__all__}


def scope(case):
    """The names in which the case's query and expected answer are evaluated, after its setup."""
    names = base_names()
    exec(case["setup"], names)
    return names


def points(case, names):
    """The values of the symbols at which the answer is known."""
    return [
        {eval(symbol, names): sympy.sympify(value, rational=True) for symbol, value in point.items()}
        for point in case.get("at", [{}])
    ]


def points_beside_breaks(case, expected, names):
    """For a pdf or cdf, both sides of each break point of the known answer."""
    argument = re.match(r"(?:pdf|cdf)\([^(].*?, ([a-z])(?:\)$|, given|, assuming)", case["query"])
    first = points(case, names)[0]
    if not argument or names[argument[1]] not in first:
        return []
    x = names[argument[1]]
    others = {symbol: value for symbol, value in first.items() if symbol != x}
    relations = expected.subs(others).atoms(sympy.core.relational.Relational)
    edges = {edge for r in relations for side, edge in (r.args, r.args[::-1]) if side == x and edge.is_number}
    return [others | {x: sympy.Rational(round(float(e) * 10**6) + step, 10**6)} for e in edges for step in (-137, 137)]


def scalars(value):
    if isinstance(value, set | sympy.FiniteSet):
        return sorted(value, key=lambda item: (sympy.N(item) if sympy.sympify(item).is_number else 0, str(item)))
    return list(value) if isinstance(value, tuple | list | sympy.Tuple | sympy.MatrixBase) else [value]


def number(expr, point, digits):
    value = sympy.sympify(expr).subs(point, simultaneous=True)
    return value if value.is_infinite else sympy.N(value, digits + 10, maxn=2000)


def assert_matches(case, result, names):
    results, answers = scalars(result), scalars(eval(case["expect"], names))
    assert len(results) == len(answers)
    for got, want in zip(results, answers):
        if isinstance(want, bool | str) or want is None:
            assert got == want
            continue
        got, want = sympy.sympify(got), sympy.sympify(want)
        assert not got.has(sympy.Float)
        assert not (got.has(*OPEN_FORMS) and case.get("closed", not want.has(*OPEN_FORMS)))
        digits = 12 if got.has(*OPEN_FORMS) or want.has(*OPEN_FORMS) else case.get("digits", 35)
        for point in points(case, names) + points_beside_breaks(case, want, names):
            ours, theirs = number(got, point, digits), number(want, point, digits)
            scale = abs(theirs) if abs(theirs) > sympy.Rational(1, 10**1000) else 1
            assert ours == theirs if theirs.is_infinite else abs(ours - theirs) <= scale / 10**digits, point
