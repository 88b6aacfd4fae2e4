"""What the figures with a panel for each case share: looks, titles, legends and footnotes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from adacost_bench.formatting.style import look, plain
from adacost_bench.formatting.text import listed
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.figures.sheet import MAX_LABEL_LENGTH, Sheet
from adacost_bench.report.findings import Findings
from adacost_bench.store.results import DatasetInfo, Run

MAX_PANELS = 24

_MARKERS_PER_LINE = 5


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    caption: str


def panel_cases(findings: Findings) -> list[Case]:
    cases = [case for case in findings.leading if case.scores["pct_loss"].notna().any()]
    return cases[:MAX_PANELS]


def panel_height(panels: int) -> float:
    return {1: 2.8, 2: 2.1, 4: 1.8}.get(panels, 1.45)


def name_panel(sheet: Sheet, panel: Axes, case: Case) -> None:
    setting = "" if case.setting == MEAN else wording.setting_name(case.dataset, case.setting)
    rest = wording.synthetic_mark(case.dataset) + (setting and f", {setting}")
    panel.set_title(plain(case.dataset.name, max(sheet.title_letters - len(rest), 9)) + rest)


def look_of(findings: Findings, label: str) -> dict[str, Any]:
    return look(list(findings.run.algorithms).index(label))


def legend_entry(label: str, style: dict[str, Any]) -> Line2D:
    return Line2D([], [], label=plain(label, MAX_LABEL_LENGTH), **style)


def legend_of(findings: Findings, labels: Iterable[str]) -> list[Line2D]:
    return [legend_entry(label, look_of(findings, label)) for label in labels]


def draw_line(
    findings: Findings, panel: Axes, label: str, x: ArrayLike, y: np.ndarray, **changes: Any
) -> None:
    # Each algorithm's markers start at another point, so lines that coincide all stay visible.
    every = max(len(y) // _MARKERS_PER_LINE, 1)
    start = 3 * list(findings.run.algorithms).index(label) % every
    style: dict[str, Any] = {**look_of(findings, label), "markevery": (start, every), **changes}
    panel.plot(x, y, **style)


def data_footnote(run: Run, infos: Iterable[DatasetInfo]) -> str:
    """A figure travels without its page, so it says for itself what it rests on."""
    incomplete = ["The run is incomplete."] if run.missing else []
    return " ".join([*wording.synthetic_note(dict.fromkeys(infos)), *incomplete])


def footnote(findings: Findings, cases: list[Case], drawn: list[str] | None = None) -> str:
    notes = []
    if averaged := [case.dataset for case in cases if case.setting == MEAN]:
        which = (
            "each panel" if len(averaged) == len(cases) else listed(info.name for info in averaged)
        )
        notes.append(f"The {wording.mean_phrase(averaged)} is drawn for {which}.")
    if drawn and (hidden := [label for label in findings.algorithms if label not in drawn]):
        notes.append(f"Not drawn: {listed(hidden)}.")
    if len(findings.leading) > MAX_PANELS:
        notes.append(f"At most {MAX_PANELS} of {len(findings.leading)} panels are drawn.")
    notes.append(data_footnote(findings.run, (case.dataset for case in cases)))
    return " ".join(notes).strip()
