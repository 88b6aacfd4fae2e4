"""Which algorithm lost least: on each data set, and by its rank across them."""

import numpy as np

from adacost_bench.formatting.style import GREY, INK, plain
from adacost_bench.formatting.text import fixed
from adacost_bench.report.figures.panels import (
    Drawing,
    data_footnote,
    footnote,
    look_of,
    name_panel,
    panel_cases,
)
from adacost_bench.report.figures.sheet import (
    MAX_LABEL_LENGTH,
    Sheet,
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
    sheet = Sheet(
        "%loss by algorithm" + (" (each panel has its own scale)" if len(cases) > 1 else ""),
        len(cases),
        panel_height=0.2 * len(labels) + 0.1,
        footnote=footnote(findings, cases, labels),
        left=room_for(names),
        between=0.3,
        scales=False,
    )
    decimals = decimals_for(findings)
    colours = [look_of(findings, label)["color"] for label in labels]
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


def critical_difference(findings: Findings) -> Drawing | None:
    """Mean ranks, with a bar across each group that the tests cannot tell apart."""
    if (ranking := findings.ranking) is None:
        return None
    ranks, cliques = ranking.mean_ranks, ranking.cliques()
    names = [f"{plain(label, MAX_LABEL_LENGTH)} ({rank:.2f})" for label, rank in ranks.items()]
    infos = [findings.run.datasets[name] for name in ranking.datasets]
    sheet = Sheet(
        "Mean rank across data sets (1 is the least loss)",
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
        panel.plot(rank, row, **look_of(findings, label), markersize=5)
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
