"""The grammar reads each spelling as what it means, or refuses it with a reason."""

import pytest
import sympy
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from sympy import Rational

from symprob.notation.cases import pieces
from symprob.notation.choices import readings
from symprob.notation.errors import NotationError, TooLargeError
from symprob.notation.names import key
from symprob.notation.parser import parse, spelled
from symprob.notation.reader import Reader, piecewise
from symprob.notation.words import Vocabulary

from .spellings import AMBIGUOUS, MEANINGS, SYMBOLS, k, n, x, y

NAMES = {key(symbol.name): symbol for symbol in SYMBOLS}
POINTS = [
    {symbol: Rational(index + 3, 17) for index, symbol in enumerate(SYMBOLS)} | {y: at_y, k: at_k, n: 6}
    for at_y, at_k in ((Rational(2, 7), 2), (Rational(9, 7), 3), (Rational(-5, 7), 0), (Rational(23, 7), 7))
]


def read(text):
    root = parse(spelled(text), Vocabulary(frozenset(NAMES)))
    if root.kind != "sequence":
        raise NotationError("not a formula")
    return list(readings(lambda choices: piecewise(Reader(NAMES, choices, (y,)).branches(pieces(root)))))


def same(a, b):
    values = [(a.subs(point), b.subs(point)) for point in POINTS] if a != b else []
    return all(left == right or abs(sympy.N(left - right, 25)) < 1e-20 for left, right in values)


@pytest.mark.parametrize(("text", "meaning"), [(text, meaning) for meaning, texts in MEANINGS for text in texts])
def test_spelling(text, meaning):
    (found,) = set(read(text))
    assert same(found, meaning), found


@pytest.mark.parametrize("text", AMBIGUOUS)
def test_doubtful_text_has_every_reading(text):
    assert set(read(text)) == AMBIGUOUS[text]


@pytest.mark.parametrize(
    ("text", "offset", "cause"),
    [
        ("1/6 +", 4, "missing after +"),
        ("2 * (x + 1", 4, "never closed"),
        (r"\alpha + \frac{1}{6", 17, "never closed"),
        ("x + 1)", 5, "closes nothing"),
        ("x + * 2", 4, "not expected"),
        ("½ + x @ 2", 6, "character @"),
        ("sqtr(2)", 0, "Did you mean sqrt?"),
        ("1 + thtea", 4, "Did you mean theta?"),
        ("x2", 0, "not known"),
        ("12 7", 3, "side by side"),
        ("1/0", 2, "divides by zero"),
        ("sqrt(1, 2)", 0, "takes 1 argument"),
        ("1/6, 1/3", 5, "more than one answer"),
        ("y for", 2, "missing after for"),
        ("y for y = 1, 2, 4, ...", 10, "equal steps"),
        ("__import__('os').getcwd()", 16, "character ."),
    ],
)
def test_refusal_gives_place_and_cause(text, offset, cause):
    with pytest.raises(NotationError) as caught:
        read(text)
    assert cause in str(caught.value)
    assert caught.value.offset == offset


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "(2x)^(10^9)",
        "exp(10^9 ln 2)",
        "e^e^e^e^e",
        "99999999!",
        "9!!!!!!!",
        "C(10^9, 10^8)",
        "1e999999999999",
        "2^(10^9 + x) 2^-x",
        "Gamma(10^8)",
        "floor(e^99999)",
        "sqrt(7^9000 + 2)",
        "*".join(["9^9999"] * 400),
        "(" * 500 + "1" + ")" * 500,
        "-" * 5000 + "1",
        "2^" * 3000 + "2",
        "1+" * 20_000 + "1",
        " + ".join(["1/2x"] * 9),
        r"\sum_{i=1}^{50}\sum_{j=1}^{50}\sum_{l=1}^{50}\sum_{m=1}^{50} 1",
    ],
    ids=lambda text: text[:20],
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(TooLargeError):
        read(text)


FRAGMENTS = r"""0 1 2 9 0.5 1e3 x y n k e pi oo λ + - * / ^ ** ! % _ ( ) ( ) [ ] { } | , ; : & ~ ' " . .. ...
    = < >= ≈ ² ½ √ ln sqrt exp max C Γ I sum int dx for if else and or not in mod choose Piecewise \frac \binom \sqrt
    \left \right \\ \begin{cases} \end{cases} \text{ \sum_{ \int_0^1 \quad $ ⌊ ⌋""".split()  # noqa: SIM905


@seed(1)
@settings(max_examples=800, deadline=None, database=None)
@given(st.lists(st.sampled_from([*FRAGMENTS, " ", " ", "\n"]) | st.characters(), max_size=12).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        found = read(text)
    except NotationError as error:
        assert error.offset is None or 0 <= error.offset <= len(text)
    else:
        assert all(isinstance(expr, sympy.Expr) for expr in found)


def _combined(parts):
    functions = st.sampled_from([sympy.exp, sympy.sqrt, sympy.log, sympy.erf, sympy.Abs, sympy.atan, sympy.floor])
    return st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a, b: a - 1 / (b + 11), parts, parts),
        st.builds(lambda a, power: a**power, parts, st.sampled_from([2, 3, -2, Rational(3, 2), n])),
        st.builds(lambda function, a: function(a), functions, parts),
    )


@seed(2)
@settings(max_examples=120, deadline=None, database=None)
@given(st.recursive(st.sampled_from([x, *SYMBOLS[3:], sympy.pi, sympy.S(2), Rational(3, 7)]), _combined, max_leaves=5))
def test_what_sympy_prints_is_read_back(expr):
    if not expr.has(sympy.I, sympy.zoo, sympy.nan, sympy.arg, sympy.re):
        for text in (str(expr), sympy.latex(expr)):
            (found,) = set(read(text))
            assert same(found, expr), text
