"""Which algorithm lost least: by data set, by cost setting, and by rank across data sets."""

from dataclasses import astuple
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from adacost_bench.base.arrays import Floats
from adacost_bench.formatting.style import GREY, INK, look, plain
from adacost_bench.formatting.text import fixed
from adacost_bench.report import wording
from adacost_bench.report.analysis.comparisons import pct_loss_interval
from adacost_bench.report.figures.panels import (
    MAX_PANELS,
    Drawing,
    Series,
    data_footnote,
    footnote,
    name_panel,
    panel_cases,
    panel_height,
)
from adacost_bench.report.figures.sheet import (
    MAX_LABEL_LENGTH,
    Sheet,
    needs_log_scale,
    room_for,
)
from adacost_bench.report.findings import Findings
from adacost_bench.report.tables.scores import decimals_for
from adacost_bench.report.tables.significance import friedman_verdict


def final_loss(findings: Findings) -> Drawing | None:
    """An overview: each algorithm's %loss after its last round."""
    cases, labels = panel_cases(findings), findings.models
    if not cases:
        return None
    names = [plain(label, MAX_LABEL_LENGTH) for label in labels]
    own_scales = " Each panel has its own scale." if len(cases) > 1 else ""
    sheet = Sheet(
        "%loss by algorithm",
        len(cases),
        panel_height=0.2 * len(labels) + 0.1,
        footnote=footnote(findings, cases, f"A bar is an algorithm's %loss.{own_scales}"),
        left=room_for(names),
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
        name_panel(sheet, panel, case)
    return Drawing(sheet.figure, "Each algorithm's %loss on the test rows, after its last round.")


def loss_by_cost(findings: Findings) -> Drawing | None:
    """What each algorithm's own decisions lost under each cost setting, with intervals."""
    datasets = [
        dataset
        for dataset in findings.datasets
        if sum(case.scores["pct_loss"].notna().any() for case in dataset.settings) > 1
        and wording.costs(dataset.info).setting_key != "draw"  # Random draws have no order.
    ][:MAX_PANELS]
    if not datasets:
        return None
    series = Series(findings)
    note = f"Whiskers are 95% intervals. {series.note} "
    note += data_footnote(findings.run, (dataset.info for dataset in datasets))
    height = panel_height(len(datasets))
    sheet = Sheet("%loss by cost setting", len(datasets), height, series.legend(), note)
    for panel, dataset in zip(sheet.panels, datasets, strict=True):
        cases = sorted(dataset.settings, key=lambda case: float(case.setting))
        settings = np.array([float(case.setting) for case in cases])
        places = _scale_settings(panel, settings)
        for n, label in enumerate(series.labels):
            has = [label in case.by_split for case in cases]
            tests = [pct_loss_interval(findings.run, case, label) for case in compress(cases, has)]
            loss, low, high = np.array([astuple(test)[:3] for test in tests]).reshape(-1, 3).T
            # Side by side, or one algorithm's whiskers would hide another's.
            x = places[has] + np.ptp(places) * 0.012 * (n - (len(series.labels) - 1) / 2)
            series.draw(panel, label, x, loss, markevery=1, markersize=3)
            panel.vlines(x, low, high, color=series.look(label)["color"], linewidth=0.7, alpha=0.7)
        name_panel(sheet, panel, dataset.overall)
    names = dict.fromkeys(wording.costs(dataset.info).setting_key for dataset in datasets)
    sheet.label(" or ".join(names).replace("ratio", "cost ratio").capitalize(), "%loss")
    return Drawing(
        sheet.figure,
        "What each algorithm's own decisions lost on the test rows, under each cost setting. Two"
        " intervals may overlap although the paired test tells the algorithms apart.",
    )


def _scale_settings(panel: Axes, settings: Floats) -> Floats:
    """Where each setting lies on the axis, which is labelled with the settings themselves."""
    places = np.log(settings) if needs_log_scale(settings) else settings
    room = np.ptp(places) / (12 if panel.get_position().width > 0.5 else 7.5)
    labelled = [0]
    for n, place in enumerate(places):
        if place - places[labelled[-1]] >= room:
            labelled.append(n)
    panel.set_xticks(places[labelled], [f"{setting:.4g}" for setting in settings[labelled]])
    return places


def critical_difference(findings: Findings) -> Drawing | None:
    """Mean ranks, with a bar across each group that the tests cannot tell apart."""
    if (ranking := findings.ranking) is None:
        return None
    ranks, cliques = ranking.mean_ranks, ranking.cliques()
    names = [f"{plain(label, MAX_LABEL_LENGTH)} ({rank:.2f})" for label, rank in ranks.items()]
    infos = [findings.run.datasets[name] for name in ranking.datasets]
    sheet = Sheet(
        "Mean rank across data sets",
        panels=1,
        panel_height=0.2 * len(ranks) + 0.12 * len(cliques) + 0.45,
        footnote=f"{friedman_verdict(ranking)} {data_footnote(findings.run, infos)}",
        left=room_for(names),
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
    sheet.label(f"Mean rank (1 is {plain(wording.winning(findings.rank_by)[1])})")
    caption = "A thick bar joins algorithms that Friedman's and Nemenyi's tests cannot tell apart."
    return Drawing(sheet.figure, caption)


def _look(findings: Findings, label: str) -> dict[str, Any]:
    """As in the figures with lines. Each row here bears its name, so colours may repeat."""
    return look([*findings.models, *findings.algorithms].index(label))
