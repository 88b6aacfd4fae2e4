"""The algorithms from best to worst, with what each loses, saves and flags."""

import pandas as pd

from adacost_bench.formatting.text import ABSENT, amount, fixed
from adacost_bench.metrics import METRICS
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.analysis.comparisons import savings_interval
from adacost_bench.report.findings import Findings
from adacost_bench.report.statistics import LEVEL
from adacost_bench.report.table import Bold, Table
from adacost_bench.report.tables.scores import decimals_for

_GAP = ["Behind", "p"]
_DECISIONS = ["Flags", "Precision", "Recall"]


def leaderboards(findings: Findings, each_case: bool = True) -> list[Table]:
    """The one across data sets, and one for each case. The last has the notes for them all."""
    cases = findings.leading if each_case else []
    tables = [leaderboard(findings, [case], notes=case is cases[-1]) for case in cases]
    if overall := _across_datasets(findings, notes=not tables):
        tables.insert(0, overall)
    return tables


def leaderboard(findings: Findings, cases: list[Case], notes: bool = True) -> Table:
    """A group of rows for each case. Several cases get a first column that names them."""
    run, several = findings.run, len(cases) > 1
    groups = []
    for case in cases:
        rows = [_row(findings, case, label) for label in case.standings.index]
        names = [wording.case_name(case), *[""] * (len(rows) - 1)]
        groups.append([[name] * several + row for name, row in zip(names, rows, strict=True)])
    header = ["Algorithm", "Loss", *_GAP * bool(findings.pairs), "Savings", "95% interval"]
    return Table(
        f"Leaderboard: {run.name if several else wording.case_name(cases[0])}",
        ["Data set"] * several + header + _DECISIONS * wording.decides(run) + ["CPU s"],
        groups,
        _notes(findings) if notes else [],
        left=(0, 1) if several else (0,),
        bold_means="the least loss" if notes else "",
        label=f"{run.name}-leaderboard",
    )


def _across_datasets(findings: Findings, notes: bool) -> Table | None:
    if (ranking := findings.ranking) is None:
        return None
    cases = [
        dataset.overall for dataset in findings.datasets if dataset.info.name in ranking.datasets
    ]
    means = pd.concat([case.scores for case in cases]).groupby(level=0).mean(skipna=False)
    score, scale, title = ("savings", 100, "Mean savings (%)")
    if not wording.decides(findings.run):
        score, scale, title = "pct_loss", 1, "Mean %loss"
    rows = [
        [
            label,
            fixed(rank, 2),
            str(sum(label in case.best for case in cases)),
            fixed(scale * means.at[label, score]),
            fixed(means.at[label, "cpu_seconds"]),
        ]
        for label, rank in ranking.mean_ranks.items()
    ]
    return Table(
        f"Leaderboard across {len(cases)} data sets",
        ["Algorithm", "Mean rank", "Times first", title, "Mean CPU s"],
        [rows],
        wording.data_notes(findings.run) if notes else [],
    )


def _row(findings: Findings, case: Case, label: str) -> list[str]:
    scores, winner = case.scores.loc[label], case.best[0]
    savings = savings_interval(case, label)
    loss, behind = _loss_and_gap(findings, case, label)
    gap = ["", ""] if findings.pairs else []
    if label != winner:
        gap = [behind, wording.p_value(findings.comparison(case, label, winner).p_holm)]
    decisions = [
        fixed(scores["flags"], 0),
        *(_percent(scores[name]) for name in ("precision", "recall")),
    ]
    return [
        label,
        Bold(loss) if label in case.best and len(case.scores) > 1 else loss,
        *gap,
        _percent(savings.mean),
        wording.interval(savings, 1, scale=100),
        *decisions * wording.decides(findings.run),
        fixed(scores["cpu_seconds"]),
    ]


def _loss_and_gap(findings: Findings, case: Case, label: str) -> tuple[str, str]:
    """Losses under different settings are in no common unit, so their mean is one of %loss."""
    if case.setting == MEAN:
        loss, least = case.scores["pct_loss"][[label, case.best[0]]]
        decimals = decimals_for(findings)
        return f"{fixed(loss, decimals)}%", f"+{fixed(loss - least, decimals)}"
    loss, least = case.scores["loss"][[label, case.best[0]]]
    return amount(loss), f"+{amount(loss - least)}"


def _percent(share: float) -> str:
    return ABSENT if pd.isna(share) else f"{fixed(100 * share)}%"


def _notes(findings: Findings) -> list[str]:
    run = findings.run
    notes = [
        "Totals are over the test rows of all splits, and averaged over any repeats.",
        *wording.loss_units(run),
    ]
    if any(case.setting == MEAN for case in findings.leading):
        notes.append("A mean over cost settings shows its %loss in place of the loss.")
    if findings.pairs:
        notes.append(
            f"Behind is the gap to the winner. It is more than noise where p is below {LEVEL}; p is"
            " adjusted for the number of comparisons."
        )
    notes.append(wording.savings_meaning(run))
    if wording.decides(run):
        notes.append(f"{METRICS['precision'].meaning} {METRICS['recall'].meaning}")
    return [*notes, *wording.data_notes(run)]
