"""A figure's frame: a title, a grid of panels, a legend and a footnote.

It is laid out by arithmetic, in inches. matplotlib's layout engines draw a figure once more for
each file, which would double the time that a report takes.
"""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from adacost_bench.base.arrays import Floats
from adacost_bench.formatting.style import PAGE_WIDTH, TITLE, TITLE_HEIGHT, plain
from adacost_bench.formatting.text import text_width

_LETTER_WIDTH = 0.062  # Of an average letter, with some to spare.
MAX_LABEL_LENGTH = 36
LOG_SCALE = " (log scale)"
_MAX_LINEAR_SPAN = 15  # The largest value over the least.

_MARGIN = 0.12
_LINE = 0.17
_PANEL_TITLE, _TICKS, _AXIS_LABEL = 0.3, 0.26, 0.2
_LEGEND_HANDLE = 0.6
_FOOTNOTE_LETTERS = 120


class Sheet:
    """The title and the legend's labels must be `plain` already.

    `left` and `between` are the room beside the panels; `scales` leaves room below each one.
    """

    def __init__(
        self,
        title: str,
        panels: int,
        panel_height: float,
        legend: Sequence[Line2D] = (),
        footnote: str = "",
        left: float = 0.62,
        between: float = 0.45,
        scales: bool = True,
        columns: int = 0,
    ) -> None:
        self.columns = columns or min(panels, 2 if panels == 4 or left > 1.7 else 3)
        rows = math.ceil(panels / self.columns)
        legend_columns = _legend_columns(legend)
        footnote_lines = [plain(line) for line in textwrap.wrap(footnote, _FOOTNOTE_LETTERS)]
        below_legend = (_MARGIN if footnote_lines else _MARGIN / 2) + _LINE * len(footnote_lines)
        below = below_legend + _LINE * math.ceil(len(legend) / legend_columns) + _MARGIN / 2
        ticks, axis_label = (_TICKS, _AXIS_LABEL) if scales else (_MARGIN, 0)
        step = _PANEL_TITLE + panel_height + ticks
        height = TITLE_HEIGHT + rows * step + axis_label + below
        self.panel_width = (PAGE_WIDTH - left - 1.5 * _MARGIN + between) / self.columns - between

        self.figure = figure = Figure(figsize=(PAGE_WIDTH, height))
        self.panels: list[Axes] = []
        for n in range(panels):
            row, column = divmod(n, self.columns)
            x = left + column * (self.panel_width + between)
            y = height - TITLE_HEIGHT - (row + 1) * step + ticks
            box = (x / PAGE_WIDTH, y / height, self.panel_width / PAGE_WIDTH, panel_height / height)
            self.panels.append(_panel(figure, box, self.panel_width, panel_height))
        edge = _MARGIN / PAGE_WIDTH
        figure.text(edge, 1 - _MARGIN / height, title, va="top", size=11, gid=TITLE)
        if footnote_lines:
            text = "\n".join(footnote_lines)
            figure.text(edge, _MARGIN / 2 / height, text, va="bottom", size=8)
        if legend:
            figure.legend(
                handles=legend,
                loc="lower center",
                bbox_to_anchor=(0.5, below_legend / height),
                ncols=legend_columns,
                handlelength=2.8,
                columnspacing=1.4,
                borderaxespad=0,
                borderpad=0.1,
            )

    @property
    def title_letters(self) -> int:
        """How many letters fit above a panel."""
        return int((self.panel_width + 0.3) / _LETTER_WIDTH)

    def label(self, x: str, y: str = "") -> None:
        """Name the axes at the grid's lower and left edges."""
        for panel in self.panels[-self.columns :]:
            panel.set_xlabel(x)
        for panel in self.panels[:: self.columns]:
            panel.set_ylabel(y)


def room_for(labels: Sequence[str]) -> float:
    """The inches that these need to the left of a panel."""
    return 0.3 + _LETTER_WIDTH * max(map(text_width, labels))


def count_rounds(panel: Axes) -> None:
    ticks = 3 if panel.get_position().width < 1 / 3 else 6
    panel.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))


def needs_log_scale(values: Floats) -> bool:
    """Whether the largest values would squeeze the others into a corner."""
    return bool(0 < _MAX_LINEAR_SPAN * np.nanmin(values) < np.nanmax(values))


def tick_log_scale(axis: Axis, values: Floats) -> None:
    """With plain numbers, in place of powers of ten."""
    span = np.nanmax(values) / np.nanmin(values)
    steps = LogLocator(subs=(1, 2, 5) if span < 200 else (1,))
    axis.set_major_locator(steps if span > 5 else _few_ticks(4))
    axis.set_major_formatter("{x:g}")
    axis.set_minor_locator(NullLocator())


def shorten_numbers(panel: Axes) -> None:
    """Such as 80k, since longer numbers would run into the axis's name."""
    if max(map(abs, panel.get_ylim())) > 1000:
        panel.yaxis.set_major_formatter(EngFormatter(sep=""))


def _legend_columns(legend: Sequence[Line2D]) -> int:
    widths = [
        _LEGEND_HANDLE + _LETTER_WIDTH * text_width(str(entry.get_label())) for entry in legend
    ]
    if sum(widths) < PAGE_WIDTH:
        return max(len(widths), 1)
    rows = math.ceil(len(widths) / max(int(PAGE_WIDTH / max(widths)), 1))
    return math.ceil(len(widths) / rows)


def _panel(
    figure: Figure, box: tuple[float, float, float, float], width: float, height: float
) -> Axes:
    panel = figure.add_axes(box)
    # Fixed places and few ticks spare matplotlib most of its measuring of text.
    panel.xaxis.set_label_coords(0.5, -_TICKS / height)
    panel.yaxis.set_label_coords(-0.42 / width, 0.5)
    for axis, inches in ((panel.xaxis, width), (panel.yaxis, height)):
        axis.set_major_locator(_few_ticks(4 if inches < 2 else 6))
    return panel


def _few_ticks(intervals: int) -> MaxNLocator:
    return MaxNLocator(intervals, steps=[1, 2, 5, 10], min_n_ticks=3)
