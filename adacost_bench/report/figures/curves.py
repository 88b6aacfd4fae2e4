"""The scores at every threshold: precision and recall, calibration, cost and Brier curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from adacost_bench.formatting.style import GREY
from adacost_bench.formatting.text import listed
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.curves import FINE_GRID, GRID, Curves
from adacost_bench.report.figures.panels import (
    MAX_PANELS,
    Drawing,
    Series,
    footnote,
    legend_entry,
    name_panel,
    panel_height,
)
from adacost_bench.report.figures.sheet import Sheet
from adacost_bench.report.findings import Findings

_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 1}
_RING: dict[str, Any] = {"marker": "o", "markersize": 7, "fillstyle": "none", "linestyle": ""}
_PALE: dict[str, Any] = {"linewidth": 2.6, "alpha": 0.3, "marker": "", "linestyle": "-"}

Panels = dict[Case, dict[str, Curves]]


def precision_recall(findings: Findings) -> Drawing | None:
    cases, series = _panels(findings, "precision")
    if not cases:
        return None
    extra = {"its flags in the run": {"color": GREY, **_RING}}
    sheet = _sheet(findings, "Precision and recall", cases, series, extra)
    for panel, (case, by_label) in zip(sheet.panels, cases.items(), strict=True):
        for label, curves in by_label.items():
            assert curves.precision is not None
            series.draw(panel, label, GRID, curves.precision)
            point = case.scores.loc[label, ["recall", "precision"]]
            panel.plot(*point, **series.look(label) | _RING, clip_on=False)
        panel.set(xlim=(0, 1), ylim=(0, 1.03))
    sheet.label("Recall", "Precision")
    return Drawing(
        sheet.figure,
        "Precision at each recall as the threshold on the score falls, averaged over the splits."
        " A ring marks an algorithm's own flags. It lies off the curve where flags depend on each"
        " row's costs as well as its score.",
    )


def calibration(findings: Findings) -> Drawing | None:
    cases, series = _panels(findings, "calibration")
    if not cases:
        return None
    extra = {"perfect calibration": _GUIDE}
    sheet = _sheet(findings, "Calibration", cases, series, extra, _votes_note(findings))
    for panel, by_label in zip(sheet.panels, cases.values(), strict=True):
        for label, curves in by_label.items():
            assert curves.calibration is not None
            series.draw(panel, label, *curves.calibration, markevery=1)
        top = 1.04 * max(panel.dataLim.x1, panel.dataLim.y1) or 1
        panel.plot([0, top], [0, top], **_GUIDE)
        panel.set(xlim=(0, top), ylim=(0, top))
    many = any(case.dataset.classes for case in cases)
    sheet.label("Predicted probability", "Share that came true" if many else "Share of positives")
    return Drawing(
        sheet.figure,
        "The share of positives among test rows with similar predicted probabilities. Each point"
        " stands for about a tenth of the positives that the model expects. Below the diagonal,"
        " the probabilities are too high."
        + " With many classes, each class in turn is the positive one."
        * many,
    )


def cost_curve(findings: Findings) -> Drawing | None:
    cases, series = _panels(findings, "own_cost")
    if not cases:
        return None
    extra = {"its best case": {"color": GREY, **_PALE}, "flagging none or all": _GUIDE}
    note = (
        "A straight line is what an algorithm's own flags lose. Its pale curve is a best case that"
        " it did not achieve, with each threshold chosen on the test labels."
    )
    sheet = _sheet(findings, "Cost curves", cases, series, extra, note)
    for panel, by_label in zip(sheet.panels, cases.values(), strict=True):
        for label, curves in by_label.items():
            assert curves.own_cost is not None
            assert curves.least_cost is not None
            series.draw(panel, label, GRID, curves.own_cost)
            series.draw(panel, label, GRID, curves.least_cost, **_PALE)
        top = min(1.1 * panel.dataLim.y1 or 1, 0.7)
        panel.plot([0, 0.5, 1], [0, 0.5, 0], **_GUIDE)
        panel.set(xlim=(0, 1), ylim=(0, top))
    sheet.label("Positives' share of the cost", "Normalised cost")
    return Drawing(
        sheet.figure,
        "Drummond and Holte's cost curves, averaged over the splits. Further right, a missed"
        " positive costs more against a false alarm. Lower is better. All rows of a class count"
        " alike here, whatever their amounts.",
    )


def brier_curve(findings: Findings) -> Drawing | None:
    cases, series = _panels(findings, "brier")
    if not cases:
        return None
    note = f"The numbers are the areas, which are the Brier scores. {_votes_note(findings)}"
    sheet = _sheet(findings, "Brier curves", cases, series, {}, note)
    for panel, (case, by_label) in zip(sheet.panels, cases.items(), strict=True):
        for label, curves in by_label.items():
            assert curves.brier is not None
            series.draw(panel, label, FINE_GRID, curves.brier)
        _show_areas(panel, series, {label: case.scores.at[label, "brier"] for label in by_label})
    sheet.label("Cost proportion c", "Loss")
    return Drawing(
        sheet.figure,
        "Hernández-Orallo, Flach and Ferri's Brier curves: the mean loss of a row where a false"
        " alarm costs 2c, a miss costs 2(1 − c), and rows whose probability is above c are"
        " flagged. No threshold is chosen on the test labels. Lower is better.",
    )


def _show_areas(panel: Axes, series: Series, areas: dict[str, float]) -> None:
    """In room that is kept free above the curves."""
    entries = [legend_entry(f"{area:#.3g}", series.look(label)) for label, area in areas.items()]
    width, height = np.divide(panel.get_window_extent().size, panel.figure.dpi)
    columns = min(max(int(width / 0.62), 1), len(entries))
    panel.legend(
        handles=entries,
        loc="upper center",
        ncols=columns,
        fontsize=7,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=0.8,
        labelspacing=0.2,
        borderaxespad=0,
    )
    room = 0.1 + 0.12 * -(-len(entries) // columns)
    panel.set(xlim=(0, 1), ylim=(0, panel.dataLim.y1 / (1 - room / height) or 1))


def _panels(findings: Findings, curve: str) -> tuple[Panels, Series]:
    """Of the algorithms that have this field of `Curves`."""
    able = {
        case: [label for label, curves in by_label.items() if getattr(curves, curve) is not None]
        for case, by_label in findings.curves.items()
    }
    series = Series(findings, {label for labels in able.values() for label in labels})
    cases = [
        (case, {label: findings.curves[case][label] for label in series.among(labels)})
        for case, labels in able.items()
        if series.among(labels)
    ]
    return dict(cases[:MAX_PANELS]), series


def _votes_note(findings: Findings) -> str:
    gives_votes = {
        label: not curves.calibration
        for by_label in findings.curves.values()
        for label, curves in by_label.items()
    }
    votes = [label for label, only_votes in gives_votes.items() if only_votes]
    if len(votes) > 3:
        return f"Not drawn: {len(votes)} algorithms that give no probabilities."
    return f"Not drawn, for want of probabilities: {listed(votes)}." if votes else ""


def _sheet(
    findings: Findings,
    title: str,
    cases: Panels,
    series: Series,
    extra: dict[str, dict[str, Any]],
    note: str = "",
) -> Sheet:
    legend = [*series.legend(), *(legend_entry(*entry) for entry in extra.items())]
    note = footnote(findings, list(cases), note, series.note)
    sheet = Sheet(title, len(cases), panel_height(len(cases)), legend, note)
    for panel, case in zip(sheet.panels, cases, strict=True):
        name_panel(sheet, panel, case)
    return sheet
