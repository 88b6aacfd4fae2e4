"""What the figures with a panel for each case share: series, titles, legends and footnotes."""

from collections.abc import Collection, Iterable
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
MAX_SERIES = 7  # As many as there are colours.

_MARKERS_PER_LINE = 5


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    caption: str


class Series:
    """The algorithms that a figure draws as lines: all that it could, or else the best few."""

    def __init__(self, findings: Findings, able: Collection[str] | None = None) -> None:
        able = [label for label in findings.models if able is None or label in able]
        # The baseline, or the paper's own algorithms, are drawn however badly they did.
        needed = [findings.baseline]
        if findings.reproduces_paper:
            needed = [findings.subject, *findings.rivals]
        by_merit = [
            label for label in dict.fromkeys([*needed, *findings.best_first]) if label in able
        ]
        self.labels = [label for label in able if label in by_merit[:MAX_SERIES]]

        self.note = ""
        if len(able) > MAX_SERIES:
            best = [label for label in findings.best_first if label in able][:MAX_SERIES]
            extra = [label for label in self.labels if label not in best]
            self.note = f"Drawn: the best {MAX_SERIES - len(extra)} of {len(able)} algorithms"
            self.note += f", and {listed(extra)}." if extra else "."
        # While there are enough colours, an algorithm keeps its own in every figure.
        few = len(findings.models) <= MAX_SERIES
        self._order = findings.models if few else self.labels

    def among(self, present: Collection[str]) -> list[str]:
        return [label for label in self.labels if label in present]

    def look(self, label: str) -> dict[str, Any]:
        return look(self._order.index(label))

    def legend(self) -> list[Line2D]:
        return [legend_entry(label, self.look(label)) for label in self.labels]

    def draw(self, panel: Axes, label: str, x: ArrayLike, y: np.ndarray, **changes: Any) -> None:
        # Each algorithm's markers start at another point, so lines that coincide all stay visible.
        every = max(len(y) // _MARKERS_PER_LINE, 1)
        start = self.labels.index(label) * every // len(self.labels)
        panel.plot(x, y, **{**self.look(label), "markevery": (start, every), **changes})


def panel_cases(findings: Findings) -> list[Case]:
    cases = [case for case in findings.leading if case.scores["pct_loss"].notna().any()]
    return cases[:MAX_PANELS]


def panel_height(panels: int) -> float:
    return {1: 2.8, 2: 2.1, 4: 1.8}.get(panels, 1.45)


def name_panel(sheet: Sheet, panel: Axes, case: Case) -> None:
    setting = "" if case.setting == MEAN else wording.setting_name(case.dataset, case.setting)
    rest = wording.synthetic_mark(case.dataset) + (setting and f", {setting}")
    panel.set_title(plain(case.dataset.name, max(sheet.title_letters - len(rest), 9)) + rest)


def legend_entry(label: str, style: dict[str, Any]) -> Line2D:
    return Line2D([], [], label=plain(label, MAX_LABEL_LENGTH), **style)


def data_footnote(run: Run, infos: Iterable[DatasetInfo]) -> str:
    """A figure travels without its page, so it says for itself what it rests on."""
    incomplete = ["The run is incomplete."] if run.missing else []
    distinct = {info.name: info for info in infos}.values()
    return " ".join([*wording.synthetic_note(distinct), *incomplete])


def footnote(findings: Findings, cases: list[Case], *first: str) -> str:
    notes = list(first)
    if averaged := [case.dataset for case in cases if case.setting == MEAN]:
        names = listed(info.name for info in averaged)
        which = "each panel" if len(averaged) == len(cases) else names
        notes.append(f"The {wording.mean_phrase(averaged)} is drawn for {which}.")
    if len(findings.leading) > MAX_PANELS:
        notes.append(f"At most {MAX_PANELS} of {len(findings.leading)} panels are drawn.")
    notes.append(data_footnote(findings.run, (case.dataset for case in cases)))
    return " ".join(filter(None, notes))
