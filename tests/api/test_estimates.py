"""Maximum likelihood where the parameter's domain is not a plain interval."""

import pytest
import sympy

import symprob as sp

a = sympy.Symbol("a", real=True)


def test_an_estimate_does_not_depend_on_the_parameter_itself():
    # The odds of 2 successes in 12 trials.
    assert sp.mle(sp.Binomial("K", 4, a / (1 + a)), [0, 2, 0], [a]) == {a: sympy.Rational(2, 10)}


def test_the_best_value_in_one_part_of_a_domain_is_not_an_estimate():
    waiting, data = sp.Exponential("T", a * (a - 1) * (a - 2)), [sympy.Rational(1, 6)]
    with pytest.raises(sp.UnsupportedError, match="separate ranges"):
        sp.mle(waiting, data, [a])
    assert sp.mle(waiting, data, [a], assuming=a > 2) == {a: 3}
