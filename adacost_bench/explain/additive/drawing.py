"""Each curve over its data's density, and each pair as a heat map."""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.explain.additive.table import bands, term_name
from adacost_bench.formatting.style import GREY, PAGE_WIDTH, look, plain, styled
from adacost_bench.scorers.additive import POINTS_A_LOG_ODDS, AdditiveScorer, Effect
from adacost_bench.scorers.bins import Bins, NumberBins
from adacost_bench.tables.features import Columns

_MAX_DRAWN, _CATEGORIES_DRAWN, _DENSITY_BARS = 60, 12, 40
_LINE, _DENSITY = look(0)["color"], "#d9d9d9"

Draw = Callable[[Axes, Effect, Columns], None]


def figures(scorer: AdditiveScorer, unit: str = "log-odds of a positive") -> dict[str, Figure]:
    """`curves` and `pairs`, if the model has any. Further pages are `curves-2` and so on."""
    meaning = f"{POINTS_A_LOG_ODDS} points add 1 to the {plain(unit, 50)}"
    with styled():
        note = f"{meaning}. Grey bars show where the training rows are."
        drawn = dict(_pages(scorer, scorer.singles, "curves", note, (4, 3), _draw_feature))
        note = f"{meaning}. Grey cells had no training rows."
        return drawn | dict(_pages(scorer, scorer.pairs, "pairs", note, (3, 2), _draw_pair))


def _pages(
    scorer: AdditiveScorer,
    effects: list[Effect],
    name: str,
    note: str,
    grid: tuple[int, int],
    draw: Draw,
) -> Iterator[tuple[str, Figure]]:
    total, panels = sum(effect.importance for effect in scorer.effects) or 1.0, grid[0] * grid[1]
    across = min(len(effects), grid[1])
    for page, start in enumerate(range(0, min(len(effects), _MAX_DRAWN), panels), start=1):
        own = effects[start : start + panels]
        down = ceil(len(own) / across)
        figure = Figure((PAGE_WIDTH, 0.7 + 8 / grid[0] * down), layout="constrained")
        for position, effect in enumerate(own, start=1):
            axes = figure.add_subplot(down, across, position)
            title = plain(term_name(scorer, effect), 72 // across)
            axes.set_title(f"{title} ({effect.importance / total:.1%})", size=8)
            draw(axes, effect, scorer.columns)
        which = f", {start + 1} to {start + len(own)} of {len(effects)}" if own != effects else ""
        figure.suptitle(f"Points from the {name}{which} (importance in brackets)")
        figure.supxlabel(note, color=GREY, size=8)
        yield name if page == 1 else f"{name}-{page}", figure


def _draw_feature(axes: Axes, effect: Effect, columns: Columns) -> None:
    (bins,) = effect.axes
    if isinstance(bins, NumberBins) and len(bins.edges):
        _draw_curve(axes, effect, bins)
    else:
        _draw_categories(axes, effect, columns)


def _draw_curve(axes: Axes, effect: Effect, bins: NumberBins) -> None:
    points, shares = effect.values * POINTS_A_LOG_ODDS, effect.shares
    ends, below = np.r_[bins.low, bins.edges, bins.high], np.r_[0, shares[1:].cumsum()]
    low, high = _visible_range(ends, below / below[-1])
    visible = (ends[1:] >= low) & (ends[:-1] < high)
    steps = np.r_[low, ends[1:][visible]].clip(low, high)
    axes.stairs(points[1:][visible], steps, baseline=None, color=_LINE, linewidth=1.2, zorder=3)
    axes.axhline(0, color=GREY, linewidth=0.5)
    bars = np.linspace(low, high, _DENSITY_BARS + 1)
    density = np.diff(np.interp(bars, ends, below))
    heights, floor = 0.3 * density / (density.max() or 1.0), axes.get_xaxis_transform()
    axes.fill_between(bars, np.r_[heights, 0], step="post", color=_DENSITY, lw=0, transform=floor)
    extremes = (bins.low, low, points[1]), (bins.high, high, points[-1])
    notes = [f"At {_short(end)}: {value:+.0f}" for end, shown, value in extremes if end != shown]
    if shares[0]:
        notes.append(f"Missing ({shares[0]:.1%}): {points[0]:+.0f}")
    axes.set_xlabel(".  ".join(notes), size=7)
    axes.xaxis.set_major_locator(MaxNLocator(4))


def _visible_range(ends: Floats, below: Floats) -> tuple[float, float]:
    """A long tail would squeeze the curve against one edge, so the axis stops short of it."""
    low = ends[max(int(np.searchsorted(below, 0.01, side="right")) - 1, 1)]
    high = ends[min(int(np.searchsorted(below, 0.99)), len(ends) - 2)]
    reach = high / 2 - low / 2 if low < high else np.inf
    return max(ends[0], low - reach, -1e300), min(ends[-1], high + reach, 1e300)


def _draw_categories(axes: Axes, effect: Effect, columns: Columns) -> None:
    seen, labels = _seen(effect.axes[0], effect.shares, columns)
    points, shares = effect.values[seen] * POINTS_A_LOG_ODDS, effect.shares[seen]
    shown = np.argsort(-shares * np.abs(points), kind="stable")[:_CATEGORIES_DRAWN]
    shown = shown[np.argsort(points[shown], kind="stable")]
    positions, wall = range(len(shown)), axes.get_yaxis_transform()
    axes.plot(points[shown], positions, "o", color=_LINE)
    axes.axvline(0, color=GREY, linewidth=0.5)
    limits = axes.get_xlim()
    axes.barh(positions, 0.3 * shares[shown] / shares[shown].max(), color=_DENSITY, transform=wall)
    axes.set_yticks(positions, [labels[k] for k in shown], size=7)
    axes.set(xlim=limits, ylim=(-0.6, len(shown) - 0.4))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    if len(shown) < len(seen):
        axes.set_xlabel(f"The {len(shown)} most important of {len(seen):,}", size=7)


def _draw_pair(axes: Axes, effect: Effect, columns: Columns) -> None:
    points = np.ma.masked_where(effect.shares == 0, effect.values * POINTS_A_LOG_ODDS)
    heat_map(axes, effect.axes, points, columns)


def heat_map(
    axes: Axes, both: tuple[Bins, ...], table: np.ma.MaskedArray, columns: Columns
) -> None:
    """Masked cells are grey, and a bin with no other cells is left out."""
    across = _label(axes.xaxis, both[0], table.count(axis=1), columns)
    up = _label(axes.yaxis, both[1], table.count(axis=0), columns)
    reach, colours = np.abs(table).max() or 1.0, colormaps["RdBu_r"].with_extremes(bad=_DENSITY)
    mesh = axes.pcolormesh(table[np.ix_(across, up)].T, cmap=colours, vmin=-reach, vmax=reach)
    axes.figure.colorbar(mesh, ax=axes).ax.tick_params(labelsize=7)
    axes.tick_params(labelsize=7)
    axes.tick_params(axis="x", labelrotation=90)


def _label(axis: Axis, bins: Bins, shares: np.ndarray, columns: Columns) -> Indices:
    """Give each bin an equal width, and return the bins in the order that they are drawn."""
    seen, labels = _seen(bins, shares, columns)
    ticks = {position + 0.5: label for position, label in enumerate(labels)}
    if isinstance(bins, NumberBins) and len(bins.edges):  # The edges stand between the cells.
        edges = {float(k): _short(bins.edges[b - 2]) for k, b in enumerate(seen) if k and b}
        ticks = edges | {x: text for x, text in ticks.items() if not seen[int(x)]}
    axis.set_ticks(list(ticks), list(ticks.values()))
    axis.set_label_text(plain(columns.names[bins.column], 32), size=8)
    return seen


def _seen(bins: Bins, shares: np.ndarray, columns: Columns) -> tuple[Indices, list[str]]:
    """The bins that had training rows, and their labels."""
    seen = [band for band in bands(bins, columns) if shares[band.bins].any()]
    return np.array([band.bins.start for band in seen]), [plain(band.label, 14) for band in seen]


def _short(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e7 else f"{number:z.4g}"
