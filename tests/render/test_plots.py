"""What is drawn is the law: its heights, jumps, atoms and areas."""

import math

import matplotlib
import numpy
import pytest
from matplotlib.figure import Figure
from sympy import Min, Symbol, exp

import symprob
from symprob import (
    Beta,
    Binomial,
    Categorical,
    Die,
    Eq,
    Exponential,
    Normal,
    Poisson,
    Uniform,
    law,
    plot_event,
    plot_joint,
    posterior,
)

matplotlib.use("Agg")


@pytest.fixture
def ax():
    return Figure().subplots()


def dots(ax, filled=True):
    lines = [
        line for line in ax.lines if line.get_marker() == "o" and (line.get_markerfacecolor() != "white") == filled
    ]
    return {round(float(x), 6): y for line in lines for x, y in zip(*line.get_data())}


def test_a_density_has_the_right_heights_and_a_gap_at_each_jump(ax):
    assert law(Exponential("T", 2)).plot(ax=ax) is ax
    xs, ys = ax.lines[0].get_data()
    assert numpy.isnan(xs).sum() == 1
    assert all(y == pytest.approx(2 * math.exp(-2 * x) * (x > 0)) for x, y in zip(xs, ys) if not math.isnan(x))


def test_a_pole_does_not_flatten_the_rest(ax):
    law(exp(-(Uniform("X", 0, 1) ** 2))).plot(ax=ax)
    assert 2 < ax.get_ylim()[1] < 12


@pytest.mark.parametrize(
    ("variable", "low", "high"), [(Normal("W", 1000, 0.01), 999.9, 1000.1), (symprob.Cauchy("C", 0, 1), -30, 30)]
)
def test_the_range_follows_the_bulk(ax, variable, low, high):
    left, right = law(variable).plot(ax=ax).get_xlim()
    assert low < left < (low + high) / 2 < right < high


def test_a_mass_function_is_dots_and_its_cdf_is_continuous_from_the_right(ax):
    assert dots(law(Poisson("K", 2)).plot(ax=ax))[3] == pytest.approx(math.exp(-2) * 8 / 6)
    steps = law(Die("D", 4) / 2).plot("cdf", ax=Figure().subplots())
    assert dots(steps) == pytest.approx({0.5: 0.25, 1: 0.5, 1.5: 0.75, 2: 1})
    assert dots(steps, filled=False) == pytest.approx({0.5: 0, 1: 0.25, 1.5: 0.5, 2: 0.75})


def test_a_mixed_law_shows_its_atom(ax):
    censored = law(Min(Exponential("T", 1), 2))
    assert dots(censored.plot(ax=ax)) == pytest.approx({2: math.exp(-2)})
    assert dots(censored.plot("cdf", ax=Figure().subplots()), filled=False) == pytest.approx({2: 1 - math.exp(-2)})


def test_labels_are_ticks_and_are_not_read_as_mathematics(ax):
    law(Categorical("B", {r"$\bad{$": 0.25, "b": 0.75})).plot(ax=ax, samples=50, seed=1)
    ax.figure.draw_without_rendering()
    assert dots(ax) == {0: 0.25, 1: 0.75} and ax.get_xticklabels()[1].get_text() == "b"


def test_the_shaded_area_is_the_probability(ax):
    Z = Normal("Z", 0, 1)
    plot_event(Z, abs(Z) > 1, ax=ax, span=(-6, 6))
    polygons = [path.vertices for region in ax.collections for path in region.get_paths()]
    area = sum(abs(numpy.trapezoid(v[:, 1], v[:, 0])) for v in polygons)
    assert area == pytest.approx(0.3173, abs=1e-3)


def test_prior_against_posterior(ax):
    theta = Beta("theta", 2, 2)
    posterior(theta, Eq(Binomial("K", 20, theta), 15)).plot(ax=ax, prior=True)
    peaks = {line.get_label(): line.get_xdata()[numpy.nanargmax(line.get_ydata())] for line in ax.lines}
    assert peaks == pytest.approx({"prior": 0.5, "posterior": 16 / 22}, abs=0.01)


def test_a_histogram_is_on_the_scale_of_the_density(ax):
    law(Uniform("X", 0, 4)).plot(ax=ax, samples=20_000, seed=1)
    assert [bar.get_height() for bar in ax.patches] == pytest.approx([0.25] * len(ax.patches), abs=0.06)


def test_a_joint_density_integrates_to_one(ax):
    A, B = symprob.MultivariateNormal("A B", [0, 1], [[1, 0.5], [0.5, 1]])
    heights = plot_joint(A, B, ax=ax, xspan=(-5, 5), yspan=(-4, 6)).collections[0].get_array()
    assert heights.mean() * 100 == pytest.approx(1, abs=1e-3)


def test_mistakes_are_named(ax):
    with pytest.raises(symprob.ModelError, match="Give values to a"):
        law(Exponential("T", Symbol("a", positive=True))).plot(ax=ax)
    with pytest.raises(symprob.UndefinedError, match="no pdf"):
        law(Die("D")).plot("pdf", ax=ax)
    with pytest.raises(symprob.ModelError, match="kind of plot"):
        law(Die("D")).plot("bars", ax=ax)


def test_a_density_whose_terms_cancel_is_drawn_rightly(ax):
    xs, ys = law(symprob.iid(Uniform("U", 0, 1), 30).sum()).plot(ax=ax).lines[0].get_data()
    assert numpy.trapezoid(ys, xs) == pytest.approx(1, abs=0.002)
    assert ys[::-1] == pytest.approx(ys, rel=0.02)


def test_a_mixed_law_with_infinitely_many_atoms(ax):
    law(symprob.Mixture("X", [(0.5, Uniform("U", 0, 1)), (0.5, Poisson("K", 1))])).plot(ax=ax)
    assert [dots(ax)[k] for k in range(4)] == pytest.approx([0.5 / math.e / math.factorial(k) for k in range(4)])
    assert all(y == pytest.approx(0.5 * (0 < x < 1)) for x, y in zip(*ax.lines[0].get_data()) if not math.isnan(x))
