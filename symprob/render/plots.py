"""Laws drawn with matplotlib, which is imported only when something is drawn."""

import math
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import sympy

from symprob.calculus.open_forms import has_open_form
from symprob.errors import ModelError, UndefinedError
from symprob.render.curves import Curves, Span, Stretch, numeric, stretches
from symprob.render.objects import text

KINDS = ("pdf", "pmf", "cdf")
MAX_MARKED = 60  # atoms or jumps that each get a dot
GRID, GRID_IF_SLOW = 140, 24
_HEIGHTS = {"pdf": "density", "pmf": "probability", "cdf": "cumulative probability"}


def axes(ax: Any) -> Any:
    return (
        ax if ax is not None else import_module("matplotlib.pyplot").subplots(figsize=(6, 3.6), layout="constrained")[1]
    )


def caption(item: Any) -> str:
    """Text that matplotlib will not take for mathematics."""
    words = item if isinstance(item, str) else text(item)
    return (words if len(words) <= 70 else words[:69] + "…").replace("$", r"\$")


def _draw_stretches(ax: Any, pieces: Sequence[Stretch], style: dict[str, Any], closed: bool) -> Any:
    """One line with a gap at each jump. If `closed`, dots show that the value at a jump is the one to its right."""
    xs: list[float] = []
    ys: list[float] = []
    jumps = []
    scale = max((y for _, heights in pieces for y in heights[1:-1] or heights if math.isfinite(y)), default=1)
    for places, heights in pieces:
        if ys and abs(heights[0] - ys[-1]) > (1e-5 if closed else 2e-3 * scale):
            jumps.append((places[0], ys[-1], heights[0]))
            xs, ys = [*xs, math.nan], [*ys, math.nan]
        xs, ys = xs + places, ys + heights
    (line,) = ax.plot(xs, ys, **{"linewidth": 1.8, **style})
    colour = line.get_color()
    if jumps:
        places, before, after = map(list, zip(*jumps))
        ax.vlines(
            places, before, after, colors=colour, linewidths=0.9, linestyles=":" if len(jumps) <= MAX_MARKED else "-"
        )
        if closed and len(jumps) <= MAX_MARKED:
            ax.plot(places, before, "o", color=colour, markerfacecolor="white", markersize=5, clip_on=False, zorder=3)
            ax.plot(places, after, "o", color=colour, markersize=5, zorder=4)
    return colour


def _draw_atoms(ax: Any, atoms: Sequence[tuple[float, float]], style: dict[str, Any]) -> Any:
    places, masses = [x for x, _ in atoms], [p for _, p in atoms]
    (dots,) = ax.plot(
        places,
        masses,
        **{"marker": "o", "markersize": 5.5 if len(atoms) <= MAX_MARKED else 1.5, **style, "linestyle": "none"},
    )
    ax.vlines(
        places,
        0,
        masses,
        colors=dots.get_color(),
        linewidths=1.6 if len(atoms) <= MAX_MARKED else 0.6,
        alpha=style.get("alpha"),
    )
    return dots.get_color()


def _top(pieces: Sequence[Stretch]) -> float:
    """The height to show: the peak, unless that is a pole."""
    peak = body = 0.0
    for xs, ys in pieces:
        inset = 0.012 * (pieces[-1][0][-1] - pieces[0][0][0])
        peak = max(peak, max((y for y in ys if not math.isnan(y)), default=0))
        body = max(
            body, max((y for x, y in zip(xs, ys) if xs[0] + inset < x < xs[-1] - inset and math.isfinite(y)), default=0)
        )
    return peak if peak <= 2 * body or not body else 1.3 * body


def _draw(ax: Any, curves: Curves, kind: str, span: Span, style: dict[str, Any]) -> tuple[Any, float]:
    """The colour that was used, and the height that is needed."""
    if kind == "cdf":
        return _draw_stretches(ax, curves.cumulative(span), style, closed=True), 1.0
    atoms = curves.atoms(span)
    tallest = max((p for _, p in atoms), default=0)
    if curves.law.kind == "discrete":
        return _draw_atoms(ax, atoms, style), tallest
    pieces = stretches(curves.density(), span)
    colour = _draw_stretches(ax, pieces, style, closed=False)
    if atoms:
        _draw_atoms(ax, atoms, {"color": colour})
        for x, p in atoms:
            ax.annotate(f"P = {p:.3g}", (x, p), xytext=(0, 6), textcoords="offset points", ha="center")
    return colour, max(_top(pieces), 1.08 * tallest)


def _draw_sample(ax: Any, curves: Curves, kind: str, span: Span, draws: Sequence[Any]) -> float:
    values = [curves.labels.index(draw) for draw in draws] if curves.labels else sorted(map(float, draws))
    style = {"color": "0.75", "label": f"{len(values):,} simulated", "zorder": 0}
    if kind == "cdf":
        ax.step(values, [(i + 1) / len(values) for i in range(len(values))], where="post", linewidth=4, **style)
        return 1.0
    places = [x for x, _ in curves.atoms(span)]
    if curves.law.kind == "discrete":
        counts = Counter(round(value, 9) for value in values)
        shares = [counts[round(x, 9)] / len(values) for x in places]
        ax.bar(places, shares, width=0.7 * min((b - a for a, b in zip(places, places[1:])), default=1), **style)
        return max(shares, default=0)
    # Draws that fall outside the span, or on an atom, still count towards the total.
    smooth = [value for value in values if not any(math.isclose(value, x, abs_tol=1e-12) for x in places)]
    ends = max(span[0], min(smooth, default=span[0])), min(span[1], max(smooth, default=span[1]))
    bins = min(max(round(len(values) ** 0.4), 8), 60)
    weight = bins / ((ends[1] - ends[0] or 1) * len(values))
    return max(
        ax.hist(
            smooth, bins=bins, range=ends, weights=[weight] * len(smooth), edgecolor="white", linewidth=0.4, **style
        )[0]
    )


def _kind(law: Any, kind: str | None, curves: Curves) -> str:
    natural = "pmf" if law.kind == "discrete" else "pdf"
    if kind not in (None, *KINDS):
        raise ModelError(f'the kind of plot is "pdf", "pmf" or "cdf", not {kind!r:.40}.')
    if kind == "cdf" and curves.labels:
        raise UndefinedError("labels have no order, so there is no cdf. Plot the pmf.")
    if kind not in (None, "cdf", natural):
        raise UndefinedError(f'this law is {law.kind}, so it has no {kind}. Plot its "{natural}" or its "cdf".')
    return kind or natural


def _finish(ax: Any, curves: Curves, kind: str, span: Span, top: float, is_fresh: bool) -> None:
    if not is_fresh:
        span, top = (min(span[0], ax.get_xlim()[0]), max(span[1], ax.get_xlim()[1])), max(top, ax.get_ylim()[1] / 1.08)
    height = "density or probability" if kind == "pdf" and curves.law.kind == "mixed" else _HEIGHTS[kind]
    name = caption(curves.law.expression)
    if not is_fresh and ax.get_xlabel() != name:  # the first law's names no longer describe the picture
        name = "value"
        ax.set_title("")
    ax.set(xlim=span, ylim=(-0.015 * top, 1.08 * top or 1), xlabel=name, ylabel=height)
    ax.spines[["top", "right"]].set_visible(False)
    if curves.labels:
        ax.set_xticks(range(len(curves.labels)), map(caption, curves.labels))
    elif curves.law.kind == "discrete" and span[1] - span[0] >= 2 and all(x % 1 == 0 for x, _ in curves.atoms(span)):
        ax.xaxis.get_major_locator().set_params(integer=True)
    else:
        ax.ticklabel_format(axis="x", useOffset=False)
    _legend(ax, makes_room=kind != "cdf" and is_fresh)


def _legend(ax: Any, makes_room: bool) -> None:
    if count := len(ax.get_legend_handles_labels()[0]):
        ax.set_ylim(top=ax.get_ylim()[1] * (1.14 if makes_room else 1))
        ax.legend(
            frameon=False,
            fontsize="small",
            handlelength=1.4,
            columnspacing=1,
            **({"loc": "upper center", "ncols": count, "borderaxespad": 0.1} if makes_room else {}),
        )


def plot_law(
    law: Any,
    kind: str | None = None,
    *,
    ax: Any = None,
    span: Span | None = None,
    prior: bool = False,
    samples: int = 0,
    seed: Any = None,
    **style: Any,
) -> Any:
    """Draw the "pdf", "pmf" or "cdf" of a law, and return the matplotlib `Axes`.

    `span` is the range of values to show, `prior` adds the law before conditioning, and `samples` adds a histogram
    of so many draws. Other keywords style the line.
    """
    curves = Curves(law)
    kind, before = _kind(law, kind, curves), Curves(law.prior()) if prior else None
    if span is None:
        span = curves.span()
        if before is not None:  # as much of the prior as leaves the posterior visible
            wide, reach = before.span(), 2 * (span[1] - span[0])
            span = max(min(wide[0], span[0]), span[0] - reach), min(max(wide[1], span[1]), span[1] + reach)
    elif not span[0] < span[1]:
        raise ModelError(f"span must be (low, high) with low < high, but it is {span!r:.60}.")
    span, ax, tops = (float(span[0]), float(span[1])), axes(ax), []
    is_fresh, limits = not ax.has_data(), (ax.get_xlim(), ax.get_ylim())
    if before is not None:
        before.labels = curves.labels = before.labels
        tops.append(
            _draw(
                ax,
                before,
                kind,
                span,
                {"color": "0.5", "linestyle": "--", "label": "prior", "markersize": 9, "alpha": 0.6},
            )[1]
        )
        style = {"label": "posterior", **style}
    elif samples:
        style = {"label": "exact", **style}
    tops.append(_draw(ax, curves, kind, span, style)[1])
    if samples:
        tops.append(_draw_sample(ax, curves, kind, span, law.sample(samples, seed)))
    if is_fresh and (law.family or law.options.get("given") is not None):
        ax.set_title(caption(law))
    ax.set(xlim=limits[0], ylim=limits[1])
    _finish(ax, curves, kind, span, max(tops), is_fresh)
    return ax


def shade(ax: Any, part: Any, chance: float, label: str) -> None:
    """Fill in the share of the plotted law that lies in an event. `part` is the law given that event."""
    curves, span = Curves(part), ax.get_xlim()
    colour, ticks = "C1", [tick.get_text() for tick in ax.get_xticklabels()]
    atoms = [
        (ticks.index(caption(curves.labels[int(x)])) if curves.labels else x, p * chance) for x, p in curves.atoms(span)
    ]
    if atoms:
        _draw_atoms(ax, atoms, {"color": colour, "label": caption(label) if part.kind == "discrete" else None})
    if part.kind != "discrete":
        for i, (xs, ys) in enumerate(stretches(curves.density(), span)):
            ax.fill_between(
                xs, [y * chance for y in ys], color=colour, alpha=0.45, linewidth=0, label=None if i else caption(label)
            )
    _legend(ax, makes_room=True)


def _linspace(span: Span, count: int) -> list[float]:
    return [span[0] + (span[1] - span[0]) * (i + 0.5) / count for i in range(count)]


def plot_surface(
    ax: Any, joint: sympy.Expr, symbols: Sequence[sympy.Symbol], laws: Sequence[Any], spans: Sequence[Span | None]
) -> Any:
    """A joint density or mass function as a heat map. A symbol that is an integer gets one cell for each value."""
    function, ax, grids = numeric(joint, symbols), axes(ax), []
    for x, law, span in zip(symbols, laws, spans):
        low, high = span or Curves(law).span()
        count = GRID_IF_SLOW if has_open_form(joint) else GRID
        whole = range(math.ceil(low), math.floor(high) + 1, int(high - low) // count + 1)
        grids.append(list(map(float, whole)) if x.is_integer else _linspace((low, high), count))
    heights = [[function(x, y) or math.nan for x in grids[0]] for y in grids[1]]
    known = sorted(height for row in heights for height in row if math.isfinite(height)) or [1.0]
    # A pole would take up the whole scale of colours.
    top = known[-1] if known[-1] <= 3 * known[int(0.99 * len(known))] else known[int(0.99 * len(known))]
    mesh = ax.pcolormesh(*grids, heights, shading="nearest", cmap="Blues", vmin=-0.08 * top, vmax=top, rasterized=True)
    label = "probability" if all(x.is_integer for x in symbols) else "density"
    ax.figure.colorbar(mesh, ax=ax, label=label, extend="max" if top < known[-1] else "neither").ax.set_ylim(0, top)
    ax.set(xlabel=caption(laws[0].expression), ylabel=caption(laws[1].expression))
    for x, axis in zip(symbols, (ax.xaxis, ax.yaxis)):
        axis.get_major_locator().set_params(integer=bool(x.is_integer))
    return ax
