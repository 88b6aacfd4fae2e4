"""What boosting selected, how the risk fell, and how each effect grew."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from adacost_bench.base.arrays import Floats
from adacost_bench.explain.additive.drawing import heat_map
from adacost_bench.explain.componentwise.parts import Part, along, numeric_effect, selected_parts
from adacost_bench.formatting.style import GREY, PAGE_WIDTH, look, plain, styled
from adacost_bench.scorers.componentwise import ComponentwiseScorer
from adacost_bench.scorers.terms import Curve, Levels, Line, Numeric, Pair, Steps

_MAX_DRAWN = 60  # Features, and learners in the trace.
_PANELS_A_PAGE = 12
_LEVELS_DRAWN, _LEVEL_PATHS = 12, 6


def scorer_figures(scorer: ComponentwiseScorer, unit: str) -> dict[str, Figure]:
    """`selection`, `risk`, `paths` and `effects`. Further pages are `paths-2` and so on."""
    with styled():
        drawn = {"selection": _selection(scorer)} if scorer.iterations else {}
        drawn["risk"] = _risk(scorer)
        drawn.update(_pages(scorer, "paths", "Coefficient paths", _draw_path))
        title = f"Effects on the {plain(unit, 50)} as they grow"
        drawn.update(_pages(scorer, "effects", title, _draw_effect))
    return drawn


def _selection(scorer: ComponentwiseScorer) -> Figure:
    counts = Counter(scorer.path.selected())
    shown = dict(counts.most_common(_MAX_DRAWN))
    names = [name for name in counts if name in shown]  # In order of entry.
    figure = Figure((PAGE_WIDTH, 1.0 + 0.16 * len(names)), layout="constrained")
    axes, selected = figure.subplots(), np.array(scorer.path.selected(), dtype=object)
    iterations = [np.flatnonzero(selected == name) + 1 for name in names]
    axes.eventplot(iterations, lineoffsets=range(len(names)), linelengths=0.7, linewidths=1.2)
    axes.set_yticks(range(len(names)), [f"{plain(name, 32)} ({counts[name]})" for name in names])
    axes.set(xlabel="Iteration", ylim=(len(names) - 0.4, -0.6))
    axes.xaxis.set_major_locator(_ticks(8, whole=True))
    axes.grid(axis="y")
    some = f": the {len(names)} most frequent of {len(counts)}" if len(counts) > len(names) else ""
    figure.suptitle(f"When each learner was selected (and how often){some}")
    return figure


def _risk(scorer: ComponentwiseScorer) -> Figure:
    loss = "log loss" if scorer.classifies else "squared error"
    curves = {f"Training risk (sum of {loss})": scorer.risks}
    if len(scorer.validation_risks):
        curves[f"Held-out risk (mean {loss})"] = scorer.validation_risks
    figure = Figure((PAGE_WIDTH, 2.6), layout="constrained")
    for position, (title, risks) in enumerate(curves.items(), start=1):
        axes = figure.add_subplot(1, len(curves), position, title=title, xlabel="Iteration")
        axes.plot(risks, marker="o", markevery=[scorer.iterations])
        axes.xaxis.set_major_locator(_ticks(8, whole=True))
        axes.grid(axis="y")
    if len(curves) > 1:
        axes.axvline(scorer.iterations, color=GREY, linestyle=":", label="Chosen")
        axes.legend()
    return figure


def _pages(
    scorer: ComponentwiseScorer,
    name: str,
    title: str,
    draw: Callable[[Axes, ComponentwiseScorer, Part], None],
) -> Iterator[tuple[str, Figure]]:
    parts = selected_parts(scorer)
    for page, start in enumerate(range(0, min(len(parts), _MAX_DRAWN), _PANELS_A_PAGE), start=1):
        own = parts[start : start + _PANELS_A_PAGE]
        across = min(len(own), 2 if len(parts) <= 6 else 3)
        down = ceil(len(own) / across)
        figure = Figure((PAGE_WIDTH, 0.6 + 2.0 * down), layout="constrained")
        for position, part in enumerate(own, start=1):
            axes = figure.add_subplot(down, across, position)
            axes.set_title(f"{plain(part.term.name, 54 // across)} ({part.importance:.1%})", size=8)
            draw(axes, scorer, part)
        which = f", {start + 1} to {start + len(own)} of {len(parts)}" if own != parts else ""
        figure.suptitle(f"{title}{which} (importance in brackets)")
        if draw is _draw_effect:
            _legend(figure)
        yield name if page == 1 else f"{name}-{page}", figure


def _legend(figure: Figure) -> None:
    """One for all panels, from the first that has lines. A heat map has none."""
    for handles, labels in map(Axes.get_legend_handles_labels, figure.axes):
        if labels:
            figure.legend(handles, labels, loc="outside lower center", ncols=len(labels))
            return


def _draw_path(axes: Axes, scorer: ComponentwiseScorer, part: Part) -> None:
    term = part.term
    if isinstance(term, Levels):
        levels = part.largest_levels(_LEVEL_PATHS)
        labels = [plain(term.labels[level], 12) for level in levels]
        some = f", top {len(levels)}" if len(levels) < np.count_nonzero(part.theta) else ""
        paths, meaning = _history(scorer, part, lambda theta: theta[levels]), f"Effect{some}"
    elif isinstance(term, Curve | Steps):
        values = along(term, 4)
        labels, meaning = [f"at {value:.4g}" for value in values], "Effect"
        paths = _history(scorer, part, lambda theta: numeric_effect(term, theta, values))
    elif isinstance(term, Pair):
        labels, meaning = ["Highest", "Lowest"], "Effect"
        paths = _history(scorer, part, lambda theta: np.array([theta.max(), theta.min()]))
    else:
        labels, meaning = [], "Slope" if isinstance(term, Line) else "Effect"
        paths = _history(scorer, part, lambda theta: term.in_own_units(theta)[-1:])
    axes.axhline(0, color=GREY, linewidth=0.5)
    lines = [
        axes.plot(path, **look(index), markevery=[-1])[0] for index, path in enumerate(paths.T)
    ]
    axes.set(xlabel="Iteration", ylabel=meaning)
    axes.xaxis.set_major_locator(_ticks(5, whole=True))
    if labels:  # In a band of its own, above the paths.
        low, high = axes.get_ylim()
        axes.set_ylim(low, high + (high - low) * 0.16 * ceil(len(labels) / 2))
        axes.legend(
            lines, labels, loc="upper left", ncols=2, fontsize=6, borderaxespad=0, columnspacing=1
        )


def _history(scorer: ComponentwiseScorer, part: Part, read: Callable[[Floats], Floats]) -> Floats:
    """What `read` makes of the part's coefficients at iterations 0, 1, 2 and so on."""
    theta = np.zeros(part.term.size)
    rows = [np.array(read(theta))]
    for step in scorer.path.steps:
        rows.append(np.array(read(step.add_to(theta))) if step.term == part.index else rows[-1])
    return np.array(rows)


def _draw_effect(axes: Axes, scorer: ComponentwiseScorer, part: Part) -> None:
    term = part.term
    if isinstance(term, Pair):
        table = part.theta.reshape([bins.size for bins in term.axes])
        heat_map(axes, term.axes, np.ma.masked_array(table), scorer.columns)
        return
    if isinstance(term, Numeric):
        values = along(term, 200)
        effects = _history(scorer, part, lambda theta: numeric_effect(term, theta, values))
        for iteration, style in _stages(scorer):
            axes.plot(values, effects[iteration], **style, markevery=[0, -1])
        axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
        axes.xaxis.set_major_locator(_ticks(4))
        _spread_long_tail(axes, term)
        return
    levels = part.largest_levels(_LEVELS_DRAWN)
    labels = term.labels if isinstance(term, Levels) else ("missing",)
    effects = _history(scorer, part, lambda theta: theta[levels])
    for iteration, style in _stages(scorer):
        style["linestyle"] = ""
        axes.plot(effects[iteration], range(len(levels)), **style)
    axes.axvline(0, color=GREY, linewidth=0.5, zorder=0)
    axes.set_yticks(range(len(levels)), [plain(labels[level], 12) for level in levels])
    axes.set_ylim(len(levels) - 0.5, -0.5)
    axes.xaxis.set_major_locator(_ticks(4))
    axes.grid(axis="y")
    if len(levels) < (used := np.count_nonzero(part.theta)):
        axes.set_xlabel(f"The {len(levels)} largest of {used:,}")


def _spread_long_tail(axes: Axes, term: Numeric) -> None:
    """Where the knots are quantiles, the axis follows them, or the curve would hug one edge."""
    widths = np.diff(term.breaks)
    if widths.max() > 2 * widths.min():
        positions, ticks = np.arange(len(term.breaks)), along(term, 4)
        scale = (
            partial(np.interp, xp=term.breaks, fp=positions),
            partial(np.interp, xp=positions, fp=term.breaks),
        )
        axes.set_xscale("function", functions=scale)
        axes.set_xticks(ticks, [f"{tick:.3g}" for tick in ticks])
        axes.set(xlim=ticks[[0, -1]], xlabel="Quantile scale")


def _stages(scorer: ComponentwiseScorer) -> Iterator[tuple[int, dict]]:
    """A few iterations up to the last, drawn ever darker."""
    iterations = sorted({ceil(scorer.iterations * share) for share in (0.1, 0.25, 0.5, 1)})
    for age, iteration in reversed(list(enumerate(reversed(iterations)))):
        colour = colormaps["Blues"](1 - 0.19 * age)
        yield iteration, look(age) | {"color": colour, "label": f"Iteration {iteration}"}


def _ticks(max_ticks: int, whole: bool = False) -> MaxNLocator:
    return MaxNLocator(max_ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1 if whole else 2)
