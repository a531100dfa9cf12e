"""The ways to write an event, against counting."""

from itertools import product

import pytest
from sympy import Piecewise, Rational, Symbol

from symprob import Categorical, Die, E, Eq, ModelError, Ne, P, Uniform, indicator, mode

A, B = Die("A"), Die("B")
COLOUR = Categorical("colour", {"red": 0.5, "green": 0.3, "blue": 0.2})


@pytest.mark.parametrize(
    ("event", "happens"),
    [
        (A == 3, lambda a, b: a == 3),
        (A != 3, lambda a, b: a != 3),
        (A == True, lambda a, b: a == 1),  # noqa: E712
        (A == B, lambda a, b: a == b),
        (A != B, lambda a, b: a != b),
        ((A == 3) | (B == 3), lambda a, b: 3 in (a, b)),
        ((A == 3) & (B > A), lambda a, b: a == 3 and b > a),
        (~(A == 3) & (B != 1), lambda a, b: a != 3 and b != 1),
        ((A > 2) ^ (B > 4), lambda a, b: (a > 2) != (b > 4)),
        (Eq(A + B, 7), lambda a, b: a + b == 7),
        (Ne(A * B, 12), lambda a, b: a * b != 12),
        (A.eq(2.5), lambda a, b: False),
        (A.isin([1, 2, 9]) & ~B.isin([6]), lambda a, b: a <= 2 and b != 6),
    ],
)
def test_events_of_two_dice(event, happens):
    chance = Rational(sum(happens(a, b) for a, b in product(range(1, 7), repeat=2)), 36)
    assert P(event) == E(indicator(event)) == E(Piecewise((1, event), (0, True))) == chance


def test_equality_is_still_structural_for_python():
    assert A in [B, A]
    assert A not in [B, 3, Die("A"), Symbol("A")]
    assert len({A, B, A}) == 2


def test_a_variable_and_a_symbol_of_its_name_differ():
    assert E(A * Symbol("A")).subs(Symbol("A"), 2) == 7


def test_labels():
    assert P(COLOUR == "red") == P(COLOUR.eq("red")) == P(Eq(COLOUR, "red")) == Rational(1, 2)
    assert P(COLOUR != "blue") == P(Ne(COLOUR, "blue")) == P(COLOUR.isin(["red", "green"])) == Rational(4, 5)
    assert P(COLOUR == "green", given=COLOUR != "red") == Rational(3, 5)
    assert [str(label) for label in mode(COLOUR)] == ["red"]


def test_two_variables_share_their_labels():
    other = Categorical("other", {"blue": 0.9, "red": 0.1})
    assert P(other == COLOUR) == Rational(5 + 18, 100)


@pytest.mark.parametrize(
    "event", [lambda: COLOUR.eq("rde"), lambda: COLOUR == "rde", lambda: COLOUR.isin(["red", "rde"])]
)
def test_a_label_that_is_never_taken_is_refused(event):
    with pytest.raises(ModelError, match="rde"):
        P(event())


@pytest.mark.parametrize("query", [lambda: E(COLOUR), lambda: P(COLOUR > 1), lambda: E(COLOUR + A)])
def test_labels_are_not_numbers(query):
    with pytest.raises(ModelError, match="label"):
        query()


@pytest.mark.parametrize("event", [A + B == 7, A + B != 7, (A > 0) & (A + B == 7)], ids=["==", "!=", "&"])
def test_a_bool_is_refused_with_the_fix(event):
    for use in (P, indicator, lambda event: E(A, given=event)):
        with pytest.raises(ModelError, match="Write Eq"):
            use(event)


def test_events_and_variables_are_not_interchangeable():
    with pytest.raises(ModelError, match="not an event"):
        P(A)
    with pytest.raises(ModelError, match="indicator"):
        E(A > 3)


def test_one_value_of_a_continuous_variable_has_no_probability():
    X = Uniform("X", 0, 1)
    assert (P(X == 0.5), P(X != 0.5), P(X == A)) == (0, 1, 0)


def test_a_label_is_not_compared_with_a_symbol():
    with pytest.raises(ModelError, match="compare it with a string"):
        P(Eq(COLOUR, Symbol("a")))
