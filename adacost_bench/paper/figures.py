"""The paper's Figures 2 to 4 for a matched pair of boosters, and the figure of our verdict."""

from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from adacost_bench.formatting import style
from adacost_bench.paper import losses, published
from adacost_bench.paper.contests import PUBLISHED, REPAIRED, Reading
from adacost_bench.report import wording
from adacost_bench.report.figures import PAINTERS
from adacost_bench.report.findings import Findings
from adacost_bench.store.results import Run

_LOSS_TICKS = (1, 2, 5, 10, 20, 50, 100)


def write_for_table_2(run: Run, folder: Path) -> None:
    _write_for_both_readings(run, "loss-ratio", folder / "figure2")
    with style.styled():
        style.save(_verdict(run), folder / "verdict")


def write_for_fraud(run: Run, folder: Path) -> None:
    _write_for_both_readings(run, "loss-by-round", folder / "figure3")
    _write_for_both_readings(run, "loss-ratio-by-month", folder / "figure4")


def matched(run: Run, reading: Reading) -> Run:
    """The run with only cripper and one reading's boosters, so that a figure compares those."""
    labels = ["cripper", reading.adaboost, reading.adacost]
    return replace(
        run,
        algorithms={label: run.algorithms[label] for label in labels},
        table=run.table[run.table["algorithm"].isin(labels)],
    )


def _write_for_both_readings(run: Run, painter: str, stem: Path) -> None:
    for reading, path in (REPAIRED, stem), (PUBLISHED, stem.with_name(f"{stem.name}-published")):
        with style.styled():
            drawing = PAINTERS[painter](Findings(matched(run, reading)))
            assert drawing is not None
            style.save(drawing.figure, path)


def _verdict(run: Run) -> Figure:
    """A point for each cell of Table 2: in the paper, and in our run under two readings."""
    cells = losses.by_cell(run)
    panels = {"The paper's table": (published.table_2(), published.wins("adaboost"))}
    for reading in PUBLISHED, REPAIRED:
        pair = reading.select(cells)
        panels[f"Our run, {reading.name}"] = pair, int((pair["adacost"] < pair["adaboost"]).sum())

    figure = Figure((style.PAGE_WIDTH, 3.2), layout="constrained")
    axes = figure.subplots(1, len(panels), sharex=True, sharey=True)
    limits = _LOSS_TICKS[0] * 0.9, _LOSS_TICKS[-1] * 1.15
    for panel, (title, (pair, wins)) in zip(axes, panels.items(), strict=True):
        panel.plot(limits, limits, color=style.INK, linewidth=0.8)
        for index, (name, info) in enumerate(run.datasets.items()):
            look = style.look(index) | {"linestyle": "", "alpha": 0.8, "markeredgewidth": 0}
            points = pair.loc[name]
            label = wording.dataset_name(info)
            panel.plot(points["adaboost"], points["adacost"], label=label, markersize=4.5, **look)
        panel.set(xscale="log", yscale="log", xlim=limits, ylim=limits, aspect="equal")
        panel.set(title=f"{title}\nAdaCost wins {wins} of {len(pair)}", xlabel="AdaBoost's %loss")
        for axis in panel.xaxis, panel.yaxis:
            axis.set_ticks(_LOSS_TICKS, map(str, _LOSS_TICKS))
        panel.minorticks_off()
    axes[0].set_ylabel("AdaCost's %loss")
    axes[0].text(0.97, 0.04, "AdaCost loses less", ha="right", transform=axes[0].transAxes)
    axes[0].text(0.04, 0.92, "AdaBoost loses less", transform=axes[0].transAxes)
    handles, labels = axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=6, handletextpad=0)
    return figure
