"""Textbook notation, users' words, long numbers, and the four formats."""

import subprocess
import sys
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import sympy
from sympy import Rational, exp, symbols
from typesetting import needs_pdflatex, typeset

import symprob
from symprob import (
    Beta,
    Binomial,
    Categorical,
    Die,
    Normal,
    P,
    Poisson,
    Uniform,
    cdf,
    check,
    derive,
    latex,
    law,
    pdf,
    pmf,
)
from symprob.render import latex_document, mathml, text
from symprob.render.layout import PAGE_WIDTH, broken, width

from .corpus_derivations import CASES, worked

x, y, n, p = symbols("x y n p", real=True)
k = symbols("k", integer=True)
X = Uniform("X", 0, 1)
AWKWARD = ["a_b c", "50%", "R&D", r"\input{x}", "<b>x</b>", "$x$", "}{", "#1^~", "naïve", "雨", "*bold*", "`|`"]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        (lambda: Beta("theta", 3, 99), r"\theta \sim \mathrm{Beta}(3, 99)"),
        (lambda: law(Poisson("A", 1) + Poisson("B", 2)), r"A + B \sim \mathrm{Poisson}(3)"),
        (lambda: symprob.Gamma("G", 2, rate=3), r"G \sim \mathrm{Gamma}(2, \text{rate} = 3)"),
        (lambda: P(Normal("Z", 0, 1) > 2), r"1 - \Phi(2)"),
        (lambda: pdf(Normal("Z", 0, 1), x), r"\frac{e^{-x^{2}/2}}{\sqrt{2 \pi}}"),
        (lambda: pdf(exp(-(X**2)), y), r"\frac{1}{2 y \sqrt{-\ln y}} & e^{-1} < y < 1"),
        (lambda: cdf(X, x), r"x & 0 < x"),
        (lambda: pmf(Binomial("K", n, p), k), r"\binom{n}{k} p^{k} (1 - p)^{n - k} & 0 \le k \le n"),
        (lambda: (X > 0) & (X <= 1), r"0 < X \le 1"),
        (lambda: law(Poisson("K", 2)).support, r"\{0, 1, \ldots\}"),
        (lambda: sympy.Interval.Ropen(0, sympy.oo), r"[0, \infty)"),
        (lambda: ({p: 2}, True), r"(\{p: 2\}, \text{True})"),
        (lambda: 2 * 3**x, r"2 \cdot 3^{x}"),
        (lambda: sympy.Mul(-1, x + 1, evaluate=False), "-(x + 1)"),
    ],
)
def test_textbook_notation(item, expected):
    assert expected in latex(item())


def test_a_variable_can_be_printed_as_a_result():
    assert latex(X, declare=False) == text(X) == "X"


def test_long_integers_are_printed_in_full_and_the_limit_is_left_alone():
    limit, number = sys.get_int_max_str_digits(), Rational(10**5000 + 1, 3)
    assert text(number) == "1" + "0" * 4999 + "1/3"
    assert "0" * 4999 in latex(number * x)
    assert "digits" in str(derive(P, Binomial("K", 5000, Rational(1, 10)) <= 3))
    assert sys.get_int_max_str_digits() == limit


@pytest.mark.parametrize("name", list(CASES)[5::12])
@pytest.mark.parametrize("spelling", [text, latex])
def test_a_printed_result_is_read_back_as_correct(name, spelling):
    query, args, kwargs, derivation = worked(name)[2][0]
    if not isinstance(derivation.result, sympy.Expr) or derivation.result.is_Matrix:
        pytest.skip("not a formula")
    assert check(spelling(derivation.result), query, *args, **kwargs).status == "correct"


def awkward_derivation(word):
    cause = Categorical(word, {word: 0.25, "other": 0.75})
    effect = Categorical("F", {word: {0: 0.5, 1: 0.5}, "other": {0: 0.1, 1: 0.9}}, given=cause)
    return derive(P, cause.eq(word), given=effect.eq(1))


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.words = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data.replace("\xa0", " ")


@pytest.mark.parametrize("word", AWKWARD)
def test_users_words_stay_text_in_html_and_markdown(word):
    derivation = awkward_derivation(word)
    page = Page(derivation.html())
    assert word in page.words and word in str(derivation)
    assert {tag for tag in page.tags if not tag.startswith("m")} <= {"div", "p", "ol", "li"}
    assert "<b>" not in derivation.markdown() and r"\input{" not in derivation.markdown() + derivation.latex()


@pytest.mark.parametrize("name", list(CASES)[::15])
def test_html_is_well_formed_with_no_latex_left_in_it(name):
    root = ElementTree.fromstring(worked(name)[2][0].derivation.html())
    assert not [word for word in root.itertext() if "&" in word or "\\" in word.strip("\\")]


def test_mathml_keeps_markup_out():
    assert "<b>" not in mathml(r"a <b> c + \text{<b>}")


@needs_pdflatex
def test_awkward_words_and_long_formulas_compile_and_fit(tmp_path):
    fragments = {f"word {i}": awkward_derivation(word).latex() for i, word in enumerate(AWKWARD)}
    fragments |= {f"density {i}": derive(pdf, Uniform(word, 0, 2) ** 2, y).latex() for i, word in enumerate(AWKWARD)}
    fragments["long"] = derive(symprob.pgf, symprob.iid(Die("D"), 6).max() * 3 + Die("E", 20), x).latex()
    assert typeset(fragments, tmp_path) == ([], [])
    assert typeset({"wide": rf"\[ {'x + ' * 80} x \]", "bad": r"\nonsense"}, tmp_path) == (["bad"], ["wide"])


def test_a_long_fraction_is_broken_into_lines_that_fit():
    formula = latex(sympy.expand((1 + x) ** 25) / (1 + y))
    lines = broken(formula, PAGE_WIDTH)
    assert len(lines) > 2 and max(map(width, lines)) <= PAGE_WIDTH
    assert all(f"x^{{{power}}}" in "".join(lines) for power in range(2, 26))


def test_a_document_wraps_the_fragment():
    derivation = derive(P, X > 0.5)
    assert derivation.latex(document=True) == latex_document(latex(derivation))


def test_nothing_heavy_is_imported_for_a_derivation():
    code = (
        "import symprob as s, sys; s.derive(s.E, s.Uniform('X', 0, 1)).latex(); print({'matplotlib', "
        "'latex2mathml', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_members_given_by_cases_are_bracketed():
    member = sympy.Piecewise((x, x > 0), (2, True))
    shown = symprob.render.text(member)
    assert symprob.render.text((member, 1)) == f"(({shown}), 1)"
    assert symprob.render.text(sympy.FiniteSet(member)) == f"{{{shown}}}"
