"""Boosters round by round: their loss on the test rows, and their cost on the training rows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from adacost_bench.formatting.style import GREY
from adacost_bench.report.analysis.cases import MEAN, Case, setting_text
from adacost_bench.report.figures.panels import (
    Drawing,
    Series,
    footnote,
    legend_entry,
    name_panel,
    panel_cases,
    panel_height,
)
from adacost_bench.report.figures.sheet import (
    LOG_SCALE,
    Sheet,
    count_rounds,
    needs_log_scale,
    shorten_numbers,
    tick_log_scale,
)
from adacost_bench.report.findings import Findings


def loss_by_round(findings: Findings) -> Drawing | None:
    """The paper's Figure 3."""
    cases = panel_cases(findings)
    if not cases or len(findings.boosters) < 2:
        return None
    series = Series(findings)
    note = footnote(findings, cases, series.note)
    sheet = Sheet("%loss by round", len(cases), panel_height(len(cases)), series.legend(), note)
    for panel, case in zip(sheet.panels, cases, strict=True):
        curves = _curves(findings, case, ["pct_loss"])
        last = max(len(curve) for curve in curves.values())
        for label in series.among(curves):
            loss = curves[label]["pct_loss"].to_numpy()
            _line(series, panel, label, np.repeat(loss, last) if len(loss) == 1 else loss)
        name_panel(sheet, panel, case)
    sheet.label("Round", "%loss" + _scale_losses(sheet.panels))
    caption = "%loss on the test rows by round, as in the paper's Figure 3."
    return Drawing(sheet.figure, f"{caption} An algorithm without rounds is a level line.")


def training_bound(findings: Findings) -> Drawing | None:
    """Theorem 1: the cost on the training rows stays under its bound."""
    bounded = findings.rounds[np.isfinite(findings.rounds["bound"])]
    labels, names = list(bounded["algorithm"].unique()), set(bounded["dataset"])
    cases = [case for case in panel_cases(findings) if case.dataset.name in names]
    if not cases or len(findings.boosters) < 2:
        return None
    faint: dict[str, Any] = {"linewidth": 2.6, "alpha": 0.35, "marker": ""}
    series = Series(findings, labels)
    legend = [*series.legend(), legend_entry("its bound", {"color": GREY, **faint})]
    note = footnote(findings, cases, series.note)
    title = "Training cost against its bound"
    sheet = Sheet(title, len(cases), panel_height(len(cases)), legend, note)
    for panel, case in zip(sheet.panels, cases, strict=True):
        curves = _curves(findings, case, ["training_cost", "bound"])
        for label in series.among(curves):
            _line(series, panel, label, curves[label]["bound"].to_numpy(), **faint)
            _line(series, panel, label, curves[label]["training_cost"].to_numpy())
        # A bound can grow without limit, and would then flatten every other line.
        starts = [curve["bound"].iloc[0] for curve in curves.values()]
        costs = [curve["training_cost"].max() for curve in curves.values()]
        ceiling = 2 * np.nan_to_num([*starts, *costs], posinf=0).max()
        panel.set_ylim(0, min(panel.get_ylim()[1], ceiling) or 1)
        shorten_numbers(panel)
        name_panel(sheet, panel, case)
    sheet.label("Round", "Training cost")
    return Drawing(
        sheet.figure,
        "The cost of each booster's mistakes on its training rows (thin lines) and the bound on it"
        " (broad, pale lines), both summed over the splits. A bound that keeps growing leaves its"
        " panel.",
    )


def _scale_losses(panels: list[Axes]) -> str:
    """One booster that diverges would flatten all others. Returns what the axis's name gains."""
    ranges = [panel.dataLim.intervaly for panel in panels]
    if not (any(map(needs_log_scale, ranges)) and np.min(ranges) > 0):
        return ""
    for panel, losses in zip(panels, ranges, strict=True):
        panel.set_yscale("log")
        tick_log_scale(panel.yaxis, losses)
    return LOG_SCALE


def _curves(findings: Findings, case: Case, columns: list[str]) -> dict[str, pd.DataFrame]:
    """For each algorithm of the case, the columns by round."""
    rows = findings.rounds[findings.rounds["dataset"] == case.dataset.name]
    if case.setting != MEAN:
        rows = rows[rows["setting"].map(setting_text) == case.setting]
    means = rows.groupby(["algorithm", "round"])[columns].mean(skipna=False)
    return {label: means.loc[label] for label in case.scores.index}


def _line(series: Series, panel: Axes, label: str, values: np.ndarray, **changes: Any) -> None:
    series.draw(panel, label, np.arange(1, len(values) + 1), values, **changes)
    count_rounds(panel)
