"""Which action is the cheapest, at each probability and amount."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from adacost_bench.costs.cheapest import probability_range
from adacost_bench.formatting.style import look, plain
from adacost_bench.report import wording
from adacost_bench.report.figures.panels import (
    MAX_SERIES,
    Drawing,
    data_footnote,
    legend_entry,
    name_panel,
    panel_height,
)
from adacost_bench.report.figures.sheet import (
    LOG_SCALE,
    Sheet,
    needs_log_scale,
    shorten_numbers,
    tick_log_scale,
)
from adacost_bench.report.findings import Findings
from adacost_bench.store.results import CostGrid

_MAX_DATASETS = 6
_MIN_POSITIVE_SHARE = 0.95
_STEPS = 400
_PERCENTS = (0.01, 0.1, 1, 10, 50, 90, 99)
_DEFAULT_COLOUR = "#e4e4e4"


def action_map(findings: Findings) -> Drawing | None:
    """It follows from the costs alone, so it is the same for all that decide by expected cost."""
    grids = {d.overall: d.info.cost_grid for d in findings.datasets if d.info.cost_grid}
    grids = dict(list(grids.items())[:_MAX_DATASETS])
    if not grids:
        return None
    colours = _colours([case.dataset.actions for case in grids])
    swatch: dict[str, Any] = {"marker": "s", "markersize": 9, "linestyle": ""}
    legend = [legend_entry(name, swatch | {"color": colour}) for name, colour in colours.items()]
    notes = [*dict.fromkeys(map(wording.cost_grid_note, grids.values()))]
    notes.append(data_footnote(findings.run, (case.dataset for case in grids)))
    is_flat = all(len(grid.values) == 1 for grid in grids.values())
    height = 0.5 if is_flat else panel_height(len(grids))
    sheet = Sheet("The cheapest action", len(grids), height, legend, " ".join(notes), between=0.7)
    for panel, (case, grid) in zip(sheet.panels, grids.items(), strict=True):
        _draw(panel, grid, [colours[action] for action in case.dataset.actions])
        name_panel(sheet, panel, case)
        panel.set_xlabel("Chance of a positive (%)")
    return Drawing(
        sheet.figure,
        "The action of least expected cost for a row, given a model's probability. The scale of"
        " the chance is stretched at both ends, where most choices are made.",
    )


def _colours(actions_by_dataset: list[tuple[str, ...]]) -> dict[str, Any]:
    """Doing nothing is pale."""
    first, *others = dict.fromkeys(name for actions in actions_by_dataset for name in actions)
    colours = [look(index)["color"] for index in range(len(others))]
    if len(others) >= MAX_SERIES:
        colours = list(colormaps["turbo"](np.linspace(0.05, 0.95, len(others))))
    return {first: _DEFAULT_COLOUR, **dict(zip(others, colours, strict=True))}


def _draw(panel: Axes, grid: CostGrid, colours: list[Any]) -> None:
    values, tables = np.array(grid.values), np.array(grid.tables)
    if np.mean(values > 0) > _MIN_POSITIVE_SHARE:  # A few refunds would rule out a log scale.
        values, tables = values[values > 0], tables[values > 0]
    if len(values) == 1:
        heights = np.array([values[0], values[0] + 1])
        panel.set_yticks([])
    elif needs_log_scale(values):
        heights = np.geomspace(values[0], values[-1], _STEPS)
        panel.set(yscale="log", ylabel=plain(str(grid.column), 24) + LOG_SCALE)
        tick_log_scale(panel.yaxis, values)
    else:
        heights = np.linspace(values[0], values[-1], _STEPS)
        panel.set_ylabel(plain(str(grid.column), 24))
    # The grid's values are quantiles, which lie far apart among the large amounts.
    tables = np.apply_along_axis(lambda costs: np.interp(heights, values, costs), 0, tables)
    ranges = np.array([probability_range(tables, action) for action in range(len(colours))])
    starts = ranges[:, 0][(ranges[:, 0] > 0) & (ranges[:, 0] < ranges[:, 1])]
    left, right = np.clip(starts.min(initial=1) / 2, 5e-5, 5e-3), 0.995
    for (low, high), colour in zip(ranges.clip(left, right), colours, strict=True):
        panel.fill_betweenx(heights, low, high, color=colour, linewidth=0)
    percents = [percent for percent in _PERCENTS if percent >= 100 * left]
    panel.set(xscale="logit", xlim=(left, right), ylim=heights[[0, -1]])
    panel.set_xticks(np.divide(percents, 100), [f"{percent:g}" for percent in percents])
    panel.set_xticks([], minor=True)
    shorten_numbers(panel)
