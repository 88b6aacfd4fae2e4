"""A report's tables, by the names of their files. A run that has no use for one gets None."""

from collections.abc import Callable

import pandas as pd

from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Table
from adacost_bench.report.tables import (
    actions,
    capacity,
    leaderboard,
    metrics,
    overrides,
    scores,
    segments,
    significance,
)

# For people: each is written as Markdown and as LaTeX, and the page may show it.
TABLES: dict[str, Callable[[Findings], Table | list[Table] | None]] = {
    "leaderboard": leaderboard.whole_leaderboard,
    "table": scores.pct_loss_table,
    "loss": scores.loss_table,
    "savings": scores.savings_table,
    "flagged": scores.flagged_table,
    "metrics": metrics.metrics_table,
    "statistics": significance.statistics_tables,
    "actions": actions.actions_tables,
    "confusion": actions.confusion_tables,
    "segments": segments.segments_tables,
    "budgets": capacity.budgets_table,
    "overrides": overrides.overrides_table,
}

# For programs: each is written as CSV.
FRAMES: dict[str, Callable[[Findings], pd.DataFrame | None]] = {
    "summary": lambda findings: summarise(findings.run),
    "rounds": lambda findings: findings.rounds,
    "splits": lambda findings: findings.splits,
    "statistics": lambda findings: findings.differences() if findings.pairs else None,
    "wins": lambda findings: findings.wins() if findings.pairs else None,
    "segments": segments.segments_frame,
    "ranks": Findings.ranks,
    "actions": actions.actions_frame,
    "overrides": overrides.overrides_frame,
}
