"""The scores at every threshold: precision and recall, calibration, and cost curves."""

from typing import Any

from adacost_bench.formatting.style import GREY
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.analysis.curves import GRID, Curves
from adacost_bench.report.figures.panels import (
    MAX_PANELS,
    Drawing,
    draw_line,
    footnote,
    legend_entry,
    legend_of,
    look_of,
    name_panel,
    panel_height,
)
from adacost_bench.report.figures.sheet import Sheet
from adacost_bench.report.findings import Findings

_GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 1}
_RING: dict[str, Any] = {"marker": "o", "markersize": 7, "fillstyle": "none", "linestyle": ""}

Panels = dict[Case, dict[str, Curves]]


def precision_recall(findings: Findings) -> Drawing | None:
    if not (cases := _panels(findings)):
        return None
    extra = {"its flags in the run": {"color": GREY, **_RING}}
    sheet = _sheet(findings, "Precision and recall", cases, extra)
    for panel, (case, by_label) in zip(sheet.panels, cases.items(), strict=True):
        for label, curves in by_label.items():
            draw_line(findings, panel, label, GRID, curves.precision)
            point = case.scores.loc[label, ["recall", "precision"]]
            panel.plot(*point, **look_of(findings, label) | _RING, clip_on=False)
        panel.set(xlim=(0, 1), ylim=(0, 1.03))
    sheet.label("Recall", "Precision")
    return Drawing(
        sheet.figure,
        "Precision at each recall as the threshold on the score falls, averaged over the splits."
        " A ring marks an algorithm's own flags. It lies off the curve where flags depend on each"
        " row's costs as well as its score.",
    )


def calibration(findings: Findings) -> Drawing | None:
    cases = {
        case: with_probabilities
        for case, by_label in _panels(findings).items()
        if (
            with_probabilities := {
                k: curves for k, curves in by_label.items() if curves.calibration
            }
        )
    }
    if not cases:
        return None
    sheet = _sheet(findings, "Calibration", cases, {"perfect calibration": _GUIDE})
    for panel, by_label in zip(sheet.panels, cases.values(), strict=True):
        for label, curves in by_label.items():
            assert curves.calibration is not None
            draw_line(findings, panel, label, *curves.calibration, markevery=1)
        top = 1.04 * max(panel.dataLim.x1, panel.dataLim.y1) or 1
        panel.plot([0, top], [0, top], **_GUIDE)
        panel.set(xlim=(0, top), ylim=(0, top))
    sheet.label("Predicted probability", "Share of positives")
    return Drawing(
        sheet.figure,
        "The share of positives among test rows with similar predicted probabilities. Each point"
        " stands for about a tenth of the positives that the model expects. Below the diagonal,"
        " the probabilities are too high. Algorithms that give only votes are not drawn.",
    )


def cost_curve(findings: Findings) -> Drawing | None:
    if not (cases := _panels(findings)):
        return None
    sheet = _sheet(findings, "Cost curves", cases, {"flagging none or all": _GUIDE})
    for panel, by_label in zip(sheet.panels, cases.values(), strict=True):
        for label, curves in by_label.items():
            draw_line(findings, panel, label, GRID, curves.cost)
        top = 1.25 * panel.dataLim.y1 or 0.5
        panel.plot([0, 0.5, 1], [0, 0.5, 0], **_GUIDE)
        panel.set(xlim=(0, 1), ylim=(0, min(top, 0.52)))
    sheet.label("Positives' share of the cost", "Normalised cost")
    return Drawing(
        sheet.figure,
        "Drummond and Holte's cost curves, averaged over the splits. Further right, a missed"
        " positive costs more against a false alarm. Lower is better. Each point takes the"
        " threshold that is best on the test rows, so the curves are a little optimistic.",
    )


def _panels(findings: Findings) -> Panels:
    return dict(list(findings.curves.items())[:MAX_PANELS])


def _sheet(
    findings: Findings, title: str, cases: Panels, extra: dict[str, dict[str, Any]]
) -> Sheet:
    drawn = [
        label for label in findings.models if any(label in by_label for by_label in cases.values())
    ]
    legend = [*legend_of(findings, drawn), *(legend_entry(*entry) for entry in extra.items())]
    note = footnote(findings, list(cases), drawn)
    sheet = Sheet(title, len(cases), panel_height(len(cases)), legend, note)
    for panel, case in zip(sheet.panels, cases, strict=True):
        name_panel(sheet, panel, case)
    return sheet
