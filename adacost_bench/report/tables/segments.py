"""Loss and rates for each group of a config's `segments`."""

import math
from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from adacost_bench.formatting.text import ABSENT, amount, counted, fixed
from adacost_bench.losses.segments import ACTION_RATE, LOSS, segment_table
from adacost_bench.report import wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import CELL
from adacost_bench.report.table import Table

_MAX_GROUPS = 12  # The largest of each segment. segments.csv has them all.
_MAX_ACTIONS = 5

_RATES = {
    "positive_rate": "Positive",
    "flag_rate": "Flagged",
    "false_alarm_rate": "False alarms",
    "miss_rate": "Missed",
    "error_rate": "Not the best action",
}
_WITH_INTERVAL = ("false_alarm_rate", "error_rate")


def segments_frame(findings: Findings) -> pd.DataFrame | None:
    """segments.csv. A row that several repeats test counts once."""
    run, frames = findings.run, []
    for cell, splits in run.segments.items():
        info = run.datasets[cell[0]]
        groups = segment_table(pd.concat(map(pd.DataFrame, splits)), info.repeats)
        named = pd.DataFrame(dict(zip(CELL, cell, strict=True)), groups.index)
        frames.append(pd.concat([named, groups], axis=1).assign(synthetic=info.synthetic))
    return pd.concat(frames, ignore_index=True) if frames else None


def segments_tables(findings: Findings) -> list[Table]:
    """For each case, its winner's and its baseline's."""
    run, tables = findings.run, []
    for case in (leading.parts[0] for leading in findings.leading):
        for label in dict.fromkeys(filter(None, [*case.best[:1], case.baseline])):
            if splits := run.segments.get(case.cell(label)):
                groups = segment_table(pd.concat(map(pd.DataFrame, splits)), case.dataset.repeats)
                title = f"Segments under {label}: {wording.case_name(case)}"
                table = groups_table(title, groups)
                tables.append(replace(table, notes=[*table.notes, *wording.data_notes(run)]))
    return tables


def groups_table(title: str, groups: pd.DataFrame, max_actions: int = _MAX_ACTIONS) -> Table:
    """From one model's rows of segments.csv."""
    groups = groups.dropna(axis=1, how="all")
    rates = {name: heading for name, heading in _RATES.items() if name in groups}
    actions = [name for name in groups if name.startswith(ACTION_RATE) and f"{name}_low" in groups]
    if 2 < len(actions) <= max_actions:
        rates |= {name: name.removeprefix(ACTION_RATE) for name in actions}
    blocks, left_out = [], 0
    for segment, own in groups.groupby("segment", sort=False):
        left_out += max(len(own) - _MAX_GROUPS, 0)
        blocks.append(
            [
                [f"{segment}: {group['group']}", *_figures(group, list(rates))]
                for _, group in own.head(_MAX_GROUPS).iterrows()
            ]
        )
    notes = ["In brackets are 95% intervals. segments.csv has one for every rate."]
    if "false_alarm_rate" in rates:
        notes.append(
            "False alarms are the share flagged of the rows that needed no action, and missed the"
            " share not flagged of those that did."
        )
    if left_out:
        notes.append(f"Not shown: {counted(left_out, 'smaller group')}.")
    header = ["Group", "Rows", "Loss", "Loss a row", *rates.values()]
    return Table(title, header, blocks, notes)


def _figures(group: pd.Series, rates: list[str]) -> list[str]:
    def with_interval(name: str, show: Callable[[float], str]) -> str:
        low, high = group.get(f"{name}_low", math.nan), group.get(f"{name}_high", math.nan)
        return show(group[name]) + ("" if math.isnan(low) else f" ({show(low)} to {show(high)})")

    return [
        fixed(group["rows"], 0),
        amount(group["loss"]),
        with_interval(LOSS, amount),
        *(
            with_interval(name, _percent) if name in _WITH_INTERVAL else _percent(group[name])
            for name in rates
        ),
    ]


def _percent(share: float) -> str:
    return ABSENT if math.isnan(share) else f"{fixed(100 * share)}%"
