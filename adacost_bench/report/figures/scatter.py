"""The paper's Figures 2 and 4: one algorithm's loss against another's, round by round."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

from adacost_bench.formatting.style import INK, look, plain
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import setting_text
from adacost_bench.report.analysis.roles import roles
from adacost_bench.report.figures.panels import Drawing, data_footnote
from adacost_bench.report.figures.sheet import (
    LOG_SCALE,
    MAX_LABEL_LENGTH,
    Sheet,
    count_rounds,
    needs_log_scale,
    tick_log_scale,
)
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import win_tie_loss
from adacost_bench.report.summary import pct_loss

_JITTER = 0.45  # The paper's.
_MAX_LINEAR_RATIO = 4
_MAX_SERIES = 12


def loss_ratio(findings: Findings) -> Drawing | None:
    """Figure 2: a point for each data set, setting and round."""
    return _draw(findings, findings.rounds, ["dataset", "setting"], "data set", "2")


def loss_ratio_by_split(findings: Findings) -> Drawing | None:
    """Figure 4: a point for each split in time, setting and round."""
    in_time = [
        dataset.info for dataset in findings.datasets if dataset.settings[0].comparison == "serial"
    ]
    if not in_time:
        return None
    table = findings.run.table
    rows = table[table["dataset"].isin([info.name for info in in_time])]
    rows = rows.assign(pct_loss=pct_loss(rows), setting=rows["setting"].astype(float))
    noun = wording.split_noun(in_time[0])
    return _draw(findings, rows, ["dataset", "setting", "split"], noun, "4")


def paired_losses(rows: pd.DataFrame, keys: list[str], ours: str, theirs: str) -> pd.DataFrame:
    """%loss as `ours` and `theirs` in the rounds that both have."""
    first, second = (
        rows.loc[rows["algorithm"] == label, [*keys, "round", "pct_loss"]].rename(
            columns={"pct_loss": side}
        )
        for side, label in (("ours", ours), ("theirs", theirs))
    )
    return first.merge(second, on=[*keys, "round"]).dropna(subset=["ours", "theirs"])


def _draw(
    findings: Findings, rows: pd.DataFrame, keys: list[str], each: str, number: str
) -> Drawing | None:
    if len(findings.boosters) < 2:
        return None
    subject, rivals = roles(findings.boosters, findings.run.config)
    pair = subject, rivals[0]
    if (points := paired_losses(rows, keys, *pair)).empty:
        return None
    points = points.assign(
        x=points["round"] + np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(points)),
        ratio=points["ours"] / points["theirs"].where(points["theirs"] > 0),
    )
    ours, theirs = (plain(label, 24) for label in pair)
    series = _series(findings, points)
    styles: list[dict[str, Any]] = [look(n) | {"linestyle": ""} for n in range(len(series))]
    legend = [Line2D([], [], label=s[0], **style) for s, style in zip(series, styles, strict=True)]
    below, tied, above = win_tie_loss((points["ours"] - points["theirs"]).round(9))
    tally = f"{pair[0]} lost less at {below:,} points, as much at {tied:,} and more at {above:,}."
    if no_ratio := points["ratio"].isna().sum():
        tally += (
            f" Not drawn on the left: {no_ratio:,} without a ratio, where {pair[1]} lost nothing."
        )
    infos = [findings.run.datasets[name] for name in points["dataset"].unique()]
    title = f"{ours} against {theirs}" + (f", by {each}" if "split" in keys else "")
    unmatched = wording.unmatched_alpha_note(findings.run, *pair)
    note = " ".join([tally, *unmatched, data_footnote(findings.run, infos)])
    sheet = Sheet(title, 2, 2.6, legend, note, between=0.75)
    left, right = sheet.panels
    size = 2 if len(points) > 500 else 3.5
    for (_, part), style in zip(series, styles, strict=True):
        dots: dict[str, Any] = {"markersize": size, "markeredgewidth": 0, "alpha": 0.75, **style}
        left.plot(part["x"], part["ratio"], rasterized=len(points) > 500, **dots)
        right.plot(part["ours"], part["theirs"], rasterized=len(points) > 500, **dots)
    _finish_ratios(left, points["ratio"])
    losses = points[["ours", "theirs"]].to_numpy()
    _finish_losses(right, losses)
    left.set(xlabel="Round", ylabel="Ratio of %loss", title=f"Below 1, {ours} lost less")
    scale = LOG_SCALE if needs_log_scale(losses) else ""
    right.set(xlabel=f"%loss of {ours}{scale}", ylabel=f"%loss of {theirs}{scale}")
    right.set_title(f"Above y = x, {ours} lost less")
    return Drawing(
        sheet.figure,
        f"{pair[0]} against {pair[1]}, as in the paper's Figure {number}, with a point for each"
        f" {each}, setting and round. Rounds are moved by up to {_JITTER} to keep points apart.",
    )


def _series(findings: Findings, points: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """A series for each data set or, where there is only one, for each of its settings."""
    run = findings.run
    settings = points["setting"].nunique()
    if points["dataset"].nunique() == 1 and 1 < settings <= _MAX_SERIES:
        info = run.datasets[points["dataset"].iloc[0]]
        return [
            (wording.setting_name(info, setting_text(setting)), part)
            for setting, part in points.groupby("setting", sort=False)
        ]
    return [
        (plain(name, MAX_LABEL_LENGTH) + wording.synthetic_mark(run.datasets[name]), part)
        for name, part in points.groupby("dataset", sort=False)
    ]


def _finish_ratios(panel: Axes, ratios: pd.Series) -> None:
    panel.axhline(1, color=INK, linewidth=0.8)
    count_rounds(panel)
    if ratios.max() > _MAX_LINEAR_RATIO:
        # A few large ratios would crush the rest. Below 1 the scale stays linear, to keep a 0.
        panel.set_yscale("symlog", linthresh=1)
        subs = (1, 2, 5) if ratios.max() < 100 else (1,)
        ticks = np.asarray(LogLocator(subs=subs).tick_values(1, ratios.max()))
        panel.set_yticks([0, 0.5, *ticks[(ticks >= 1) & (ticks <= ratios.max())]])
        panel.yaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_minor_locator(NullLocator())
        panel.set_ylim(-0.04, 1.2 * ratios.max())


def _finish_losses(panel: Axes, losses: np.ndarray) -> None:
    margin = 0.04 * np.ptp(losses) or 1
    limits = (losses.min() - margin, losses.max() + margin)
    if needs_log_scale(losses):
        limits = (losses.min() / 1.15, losses.max() * 1.15)
        panel.set(xscale="log", yscale="log")
        for axis in panel.xaxis, panel.yaxis:
            tick_log_scale(axis, losses)
    panel.plot(limits, limits, color=INK, linewidth=0.8)
    panel.set(xlim=limits, ylim=limits)
