"""The figures with a panel for each data set or overhead, and the critical-difference figure."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from adacost_bench.formatting.style import GREY, INK, look, plain
from adacost_bench.formatting.text import fixed, listed
from adacost_bench.report import wording
from adacost_bench.report.cases import MEAN, TRIVIAL, Case, setting_text
from adacost_bench.report.findings import Findings
from adacost_bench.report.score_tables import decimals_for
from adacost_bench.report.sheet import LETTER_WIDTH, LONGEST_LABEL, Sheet
from adacost_bench.report.statistics_tables import friedman_verdict
from adacost_bench.store.results import DatasetInfo, Run

_MARKERS_PER_LINE = 5
_MOST_PANELS = 24


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    caption: str


def final_loss(findings: Findings) -> Drawing | None:
    """An overview: each algorithm's %loss after its last round."""
    cases, labels = _panel_cases(findings), _models(findings)
    if not cases:
        return None
    names = [plain(label, LONGEST_LABEL) for label in labels]
    sheet = Sheet(
        "%loss by algorithm" + (" (each panel has its own scale)" if len(cases) > 1 else ""),
        len(cases),
        panel_height=0.2 * len(labels) + 0.1,
        footnote=_footnote(findings, cases, labels),
        left=0.3 + LETTER_WIDTH * max(map(len, names)),
        between=0.3,
        scales=False,
    )
    decimals = decimals_for(findings)
    colours = [_look(findings, label)["color"] for label in labels]
    for n, (panel, case) in enumerate(zip(sheet.panels, cases, strict=True)):
        losses = case.scores["pct_loss"].reindex(labels).to_numpy()
        panel.barh(range(len(labels)), np.nan_to_num(losses), height=0.62, color=colours)
        for row, loss in enumerate(losses):
            text = f" {fixed(loss, decimals)}"
            panel.text(np.fmax(loss, 0), row, text, va="center", size=8)
        panel.set_yticks([])
        if n % sheet.columns == 0:
            panel.set_yticks(range(len(labels)), names)
        panel.tick_params(axis="y", length=0)
        panel.set_ylim(len(labels) - 0.4, -0.6)
        panel.margins(x=0.24)
        panel.set_xticks([])  # Each bar bears its number.
        panel.spines["bottom"].set_visible(False)
        _name_panel(sheet, panel, findings.run, case)
    return Drawing(sheet.figure, "Each algorithm's %loss on the test rows, after its last round.")


def loss_by_round(findings: Findings) -> Drawing | None:
    """The paper's Figure 3."""
    cases, labels = _panel_cases(findings), _models(findings)
    if not cases or findings.rounds["round"].max() == 1:
        return None
    legend = [_entry(label, _look(findings, label)) for label in labels]
    footnote = _footnote(findings, cases, labels)
    sheet = Sheet("%loss by round", len(cases), _height(cases), legend, footnote)
    for panel, case in zip(sheet.panels, cases, strict=True):
        curves = _curves(findings, case, ["pct_loss"])
        last = max(len(curve) for curve in curves.values())
        for label in filter(curves.__contains__, labels):
            loss = curves[label]["pct_loss"].to_numpy()
            _line(findings, panel, label, np.repeat(loss, last) if len(loss) == 1 else loss)
        _name_panel(sheet, panel, findings.run, case)
    sheet.label("Round", "%loss")
    caption = "%loss on the test rows by round, as in the paper's Figure 3."
    return Drawing(sheet.figure, f"{caption} An algorithm without rounds is a level line.")


def training_bound(findings: Findings) -> Drawing | None:
    """Theorem 1: the cost on the training rows stays under its bound."""
    bounded = findings.rounds[np.isfinite(findings.rounds["bound"])]
    labels, names = list(bounded["algorithm"].unique()), set(bounded["dataset"])
    cases = [case for case in _panel_cases(findings) if case.dataset.name in names]
    if not cases:
        return None
    faint: dict[str, Any] = {"linewidth": 2.6, "alpha": 0.35, "marker": ""}
    legend = [_entry(label, _look(findings, label)) for label in labels]
    legend.append(_entry("its bound", {"color": GREY, **faint}))
    title = "Training cost against its bound"
    sheet = Sheet(title, len(cases), _height(cases), legend, _footnote(findings, cases))
    for panel, case in zip(sheet.panels, cases, strict=True):
        curves = _curves(findings, case, ["training_cost", "bound"])
        for label in filter(curves.__contains__, labels):
            _line(findings, panel, label, curves[label]["bound"].to_numpy(), **faint)
            _line(findings, panel, label, curves[label]["training_cost"].to_numpy())
        # A bound can grow without limit, and would then flatten every other line.
        starts = [curve["bound"].iloc[0] for curve in curves.values()]
        costs = [curve["training_cost"].max() for curve in curves.values()]
        ceiling = 2 * np.nan_to_num([*starts, *costs], posinf=0).max()
        panel.set_ylim(0, min(panel.get_ylim()[1], ceiling) or 1)
        if ceiling > 1000:  # Longer numbers would run into the axis's name.
            panel.yaxis.set_major_formatter(EngFormatter(sep=""))
        _name_panel(sheet, panel, findings.run, case)
    sheet.label("Round", "Training cost")
    return Drawing(
        sheet.figure,
        "The cost of each booster's mistakes on its training rows (thin lines) and the bound on it"
        " (broad, pale lines), both summed over the splits. A bound that keeps growing leaves its"
        " panel.",
    )


def critical_difference(findings: Findings) -> Drawing | None:
    """Mean ranks, with a bar across each group that the tests cannot tell apart."""
    if (ranking := findings.ranking) is None:
        return None
    ranks, cliques = ranking.mean_ranks, ranking.cliques()
    names = [f"{plain(label, LONGEST_LABEL)} ({rank:.2f})" for label, rank in ranks.items()]
    infos = [findings.run.datasets[name] for name in ranking.datasets]
    sheet = Sheet(
        "Mean rank across data sets (1 is the least loss)",
        panels=1,
        panel_height=0.2 * len(ranks) + 0.12 * len(cliques) + 0.45,
        footnote=f"{friedman_verdict(ranking)} {footnote(findings.run, infos)}",
        left=0.3 + LETTER_WIDTH * max(map(len, names)),
    )
    (panel,) = sheet.panels
    rows, floor = np.arange(len(ranks)), len(ranks) + 0.6 * len(cliques)
    panel.hlines(rows, 0, ranks, color=GREY, linewidth=0.5, linestyle=":")
    panel.vlines(ranks, rows, floor, color=GREY, linewidth=0.7)
    for row, (label, rank) in enumerate(ranks.items()):
        panel.plot(rank, row, **_look(findings, label), markersize=5)
    for n, clique in enumerate(cliques):
        ends = [ranks[clique[0]] - 0.02, ranks[clique[-1]] + 0.02]
        panel.plot(ends, [len(ranks) - 0.1 + 0.6 * n] * 2, color=INK, linewidth=3)
    reach = 1 + ranking.critical_difference
    panel.plot([1, reach], [-1, -1], color=INK, marker="|", markersize=6)
    panel.text(1, -1.3, f" Critical difference: {ranking.critical_difference:.2f}", va="bottom")
    panel.set(xlim=(0.9, max(len(ranks), reach) + 0.1), ylim=(floor, -1.5))
    panel.set_xticks(range(1, len(ranks) + 1))
    panel.set_yticks(rows, names)
    panel.tick_params(axis="y", length=0)
    panel.spines["left"].set_visible(False)
    sheet.label("Mean rank")
    caption = "A thick bar joins algorithms that Friedman's and Nemenyi's tests cannot tell apart."
    return Drawing(sheet.figure, caption)


def footnote(run: Run, infos: Iterable[DatasetInfo]) -> str:
    """A figure travels without its page, so it says for itself what it rests on."""
    incomplete = ["The run is incomplete."] if run.missing else []
    return " ".join([*wording.synthetic_note(dict.fromkeys(infos)), *incomplete])


def count_rounds(panel: Axes) -> None:
    ticks = 3 if panel.get_position().width < 1 / 3 else 6
    panel.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=True))


def _footnote(findings: Findings, cases: list[Case], labels: list[str] | None = None) -> str:
    run, notes = findings.run, []
    if any(case.setting == MEAN for case in cases):
        notes.append(f"Each panel is the {wording.setting_name(run, MEAN)}.")
    if labels and (hidden := [label for label in findings.algorithms if label not in labels]):
        notes.append(f"Not drawn: {listed(hidden)}.")
    if len(findings.leading) > _MOST_PANELS:
        notes.append(f"At most {_MOST_PANELS} of {len(findings.leading)} panels are drawn.")
    return " ".join([*notes, footnote(run, (case.dataset for case in cases))]).strip()


def _panel_cases(findings: Findings) -> list[Case]:
    cases = [case for case in findings.leading if case.scores["pct_loss"].notna().any()]
    return cases[:_MOST_PANELS]


def _models(findings: Findings) -> list[str]:
    """Without flag-none and flag-all, whose losses would flatten all the others."""
    labels = [label for label, name in findings.algorithms.items() if name not in TRIVIAL]
    return labels or list(findings.algorithms)


def _curves(findings: Findings, case: Case, columns: list[str]) -> dict[str, pd.DataFrame]:
    """For each algorithm of the case, the columns by round."""
    rows = findings.rounds[findings.rounds["dataset"] == case.dataset.name]
    if case.setting != MEAN:
        rows = rows[rows["setting"].map(setting_text) == case.setting]
    means = rows.groupby(["algorithm", "round"])[columns].mean(skipna=False)
    return {label: means.loc[label] for label in case.scores.index}


def _line(findings: Findings, panel: Axes, label: str, values: np.ndarray, **changes: Any) -> None:
    # Each algorithm's markers start at another round, so lines that coincide all stay visible.
    every = max(len(values) // _MARKERS_PER_LINE, 1)
    start = 3 * list(findings.run.algorithms).index(label) % every
    style = _look(findings, label) | changes
    panel.plot(np.arange(1, len(values) + 1), values, markevery=(start, every), **style)
    count_rounds(panel)


def _name_panel(sheet: Sheet, panel: Axes, run: Run, case: Case) -> None:
    setting = "" if case.setting == MEAN else wording.setting_name(run, case.setting)
    rest = wording.synthetic_mark(case.dataset) + (setting and f", {setting}")
    panel.set_title(plain(case.dataset.name, max(sheet.title_letters - len(rest), 9)) + rest)


def _look(findings: Findings, label: str) -> dict[str, Any]:
    return look(list(findings.run.algorithms).index(label))


def _entry(label: str, style: dict[str, Any]) -> Line2D:
    return Line2D([], [], label=plain(label, LONGEST_LABEL), **style)


def _height(cases: list[Case]) -> float:
    return {1: 2.8, 2: 2.1, 4: 1.8}.get(len(cases), 1.45)
