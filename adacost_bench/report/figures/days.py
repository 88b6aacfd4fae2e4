"""The figures for dated data: savings against flags a day, and losses and flags over time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from adacost_bench.formatting.style import GREY, INK
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.days import Days, budget_a_day
from adacost_bench.report.figures.panels import (
    Drawing,
    Series,
    footnote,
    legend_entry,
    name_panel,
    panel_height,
)
from adacost_bench.report.figures.sheet import Sheet, shorten_numbers
from adacost_bench.report.findings import Findings

_BUDGET: dict[str, Any] = {"color": INK, "linewidth": 0.8, "linestyle": (0, (4, 3))}
_FLAG_NONE: dict[str, Any] = {"color": GREY, "linewidth": 2.6, "alpha": 0.35}
_MAX_CASES = 6
_MAX_POINTS = 60
_PERIODS = {"day": "D", "week": "W", "month": "M"}


def savings_by_flags(findings: Findings) -> Drawing | None:
    cases, series = _cases(findings)
    cases = {case: days for case, days in cases.items() if len(case.dataset.actions) <= 2}
    if not cases:
        return None
    sheet = _sheet(findings, "Savings against flags a day", cases, series, panel_height(len(cases)))
    for panel, (case, by_label) in zip(sheet.panels, cases.items(), strict=True):
        best = next(iter(by_label.values()))
        budget = budget_a_day(findings.run, case, best)
        # A few busy days make a long, flat tail, which would squeeze the part that matters.
        nearly_all = best.capacities[np.argmax(best.curve >= 0.99 * best.curve.max())]
        reach = int(max(1.5 * nearly_all, 1.5 * (budget or 0), 5))
        limits = np.unique(np.linspace(0, reach, 101).round())
        for label, days in by_label.items():
            series.draw(panel, label, limits, days.saved_with(limits))
        if budget is not None:
            panel.axvline(budget, **_BUDGET)
        panel.set_xlim(0, reach)
        panel.locator_params("x", integer=True)
        _finish(sheet, panel, case)
    sheet.label("Limit on flags a day", "Saved a day")
    return Drawing(
        sheet.figure,
        "What each algorithm would have saved in a mean day, against flagging none, under a daily"
        " limit on flags. Each day's flags go to the rows of greatest expected saving. The slope"
        " is what one more review a day is worth.",
    )


def over_time(findings: Findings) -> Drawing | None:
    cases, series = _cases(findings)
    if not cases:
        return None
    dates = [days.by_day.index for by_label in cases.values() for days in by_label.values()]
    period = _period(max(dates, key=lambda index: index[-1] - index[0]))
    title = f"Loss and flags by {period}"
    sheet = _sheet(findings, title, cases, series, 2.2 if len(cases) == 1 else 1.5, over_time=True)
    rows = zip(sheet.panels[::2], sheet.panels[1::2], cases.items(), strict=True)
    for losses, flags, (case, by_label) in rows:
        for label, days in by_label.items():
            means = _means(days, period)
            series.draw(losses, label, means.index, means["loss"].to_numpy())
            series.draw(flags, label, means.index, means["flags"].to_numpy())
        losses.plot(means.index, means["loss_flag_none"], **_FLAG_NONE)
        if (budget := budget_a_day(findings.run, case, days)) is not None:
            flags.axhline(budget, **_BUDGET)
        for panel, name in (losses, "Loss a day"), (flags, "Flags a day"):
            panel.set_ylabel(name)
            _show_dates(panel, means.index)
            _finish(sheet, panel, case)
    averaged = "" if period == "day" else f" Each point is the mean day of a {period}."
    caption = "The loss and the number of flags on the test rows, over time."
    return Drawing(sheet.figure, caption + averaged)


def _cases(findings: Findings) -> tuple[dict[Case, dict[str, Days]], Series]:
    series = Series(findings, {label for by_label in findings.days.values() for label in by_label})
    cases = {
        case: {label: days for label, days in by_label.items() if label in series.labels}
        for case, by_label in findings.days.items()
    }
    return dict([item for item in cases.items() if item[1]][:_MAX_CASES]), series


def _sheet(
    findings: Findings,
    title: str,
    cases: dict[Case, dict[str, Days]],
    series: Series,
    height: float,
    over_time: bool = False,
) -> Sheet:
    legend = series.legend()
    if over_time:
        legend.append(legend_entry(wording.doing_nothing(next(iter(cases))), _FLAG_NONE))
    if findings.run.config.get("budget") and any(len(case.dataset.actions) <= 2 for case in cases):
        legend.append(legend_entry("the budget", _BUDGET))
    note = footnote(findings, list(cases), series.note)
    if len(findings.days) > len(cases):
        note = f"{len(cases)} of {len(findings.days)} cases are drawn. {note}"
    note = " ".join([*wording.flags_meaning(findings.run), note]).strip()
    if over_time:
        return Sheet(title, 2 * len(cases), height, legend, note, between=0.75, columns=2)
    return Sheet(title, len(cases), height, legend, note)


def _period(dates: pd.DatetimeIndex) -> str:
    """The shortest that leaves few enough points to read."""
    days = (dates[-1] - dates[0]).days
    return "day" if days <= _MAX_POINTS else "week" if days <= 7 * _MAX_POINTS else "month"


def _means(days: Days, period: str) -> pd.DataFrame:
    means = days.by_day.groupby(days.by_day.index.to_period(_PERIODS[period])).mean()
    return means.set_axis(means.index.to_timestamp())


def _show_dates(panel: Axes, dates: pd.DatetimeIndex) -> None:
    margin = max((dates[-1] - dates[0]) / 40, pd.Timedelta(days=1))
    panel.set_xlim(dates[0] - margin, dates[-1] + margin)
    locator = AutoDateLocator(minticks=2, maxticks=6)
    panel.xaxis.set_major_locator(locator)
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"]
    zeros = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
    formatter = ConciseDateFormatter(
        locator, formats=formats, zero_formats=zeros, show_offset=False
    )
    panel.xaxis.set_major_formatter(formatter)


def _finish(sheet: Sheet, panel: Axes, case: Case) -> None:
    if panel.dataLim.y0 >= 0:
        panel.set_ylim(0, 1.08 * panel.dataLim.y1 or 1)
    shorten_numbers(panel)
    name_panel(sheet, panel, case)
