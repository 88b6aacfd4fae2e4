"""The algorithms from best to worst, with what each loses, saves and flags."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from adacost_bench.formatting.text import ABSENT, amount, fixed
from adacost_bench.metrics import METRICS
from adacost_bench.report import wording
from adacost_bench.report.analysis.actions import has_flags, has_positives
from adacost_bench.report.analysis.cases import MEAN, Case
from adacost_bench.report.analysis.comparisons import savings_interval
from adacost_bench.report.findings import Findings
from adacost_bench.report.measuring import chosen_metrics
from adacost_bench.report.statistics import LEVEL
from adacost_bench.report.table import Bold, Table
from adacost_bench.report.tables.scores import decimals_for


def leaderboards(findings: Findings, each_case: bool = True) -> list[Table]:
    """The one across data sets, and one for each case. The last has the notes for them all."""
    cases = findings.leading if each_case else []
    tables = [leaderboard(findings, [case], notes=case is cases[-1]) for case in cases]
    if overall := _across_datasets(findings, notes=not tables):
        tables.insert(0, overall)
    return tables


def whole_leaderboard(findings: Findings) -> Table | None:
    """Every case in one table. A reproduction has the paper's own layout in its place."""
    return None if findings.reproduces_paper else leaderboard(findings, findings.leading)


def leaderboard(findings: Findings, cases: list[Case], notes: bool = True) -> Table:
    """A group of rows for each case. Several cases get a first column that names them."""
    run, several = findings.run, len(cases) > 1
    groups = []
    header: list[str] = []
    for case in cases:
        rows = [_row(findings, case, label) for label in case.standings.index]
        if several:
            names = [wording.case_name(case), *[""] * (len(rows) - 1)]
            rows = [{"Data set": name} | row for name, row in zip(names, rows, strict=True)]
        groups.append(rows)
        header = list(dict.fromkeys([*header, *rows[0]]))
    return Table(
        f"Leaderboard: {run.name if several else wording.case_name(cases[0])}",
        header,
        [[[row.get(name, ABSENT) for name in header] for row in rows] for rows in groups],
        _notes(findings) if notes else [],
        left=(0, 1) if several else (0,),
        bold_means=wording.winning(findings.rank_by)[1] if notes else "",
        label=f"{run.name}-leaderboard",
    )


def _across_datasets(findings: Findings, notes: bool) -> Table | None:
    if (ranking := findings.ranking) is None:
        return None
    cases = [
        dataset.overall for dataset in findings.datasets if dataset.info.name in ranking.datasets
    ]
    means = pd.concat([case.scores for case in cases]).groupby(level=0).mean(skipna=False)
    score, scale, title = findings.savings_column, 100, "Mean savings (%)"
    if findings.rank_by:
        score, scale, title = findings.rank_by.name, 1, findings.rank_by.title
    elif not (findings.baseline or wording.decides(findings.run)):
        score, scale, title = "pct_loss", 1, "Mean %loss"
    rows = [
        [
            label,
            fixed(rank, 2),
            str(sum(label in case.best for case in cases)),
            fixed(scale * means.at[label, score], 3 if findings.rank_by else 1),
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


def _row(findings: Findings, case: Case, label: str) -> dict[str, str]:
    """By the headings of its columns. What ranks the algorithms comes first."""
    scores, rank_by = case.scores.loc[label], case.rank_by
    title, (column, shown) = "Loss", _loss_column(findings, case)
    loss = shown(scores[column]) + ("%" if case.setting == MEAN else "")
    ranked = loss
    if rank_by:
        title, column, shown = rank_by.title, rank_by.name, wording.metric_value
        ranked = shown(scores[column])
    is_winner = label in case.best and len(case.scores) > 1
    row = {"Algorithm": label, title: Bold(ranked) if is_winner else ranked}

    if findings.pairs:
        rival = case.baseline or case.best[0]
        behind = case.sign * (scores[column] - case.scores.at[rival, column])
        gap, p = "baseline" if case.baseline else "", ""
        if label != rival:
            lead = -behind if case.baseline else behind
            gap = f"+{shown(lead)}" if lead >= 0 else shown(lead)
            p = wording.p_value(findings.comparison(case, label, rival).p_holm)
        row |= {"Ahead" if case.baseline else "Behind": gap, "p": p}

    row.setdefault("Loss", loss)
    savings = savings_interval(case, label, findings.run)
    row |= {"Savings": _percent(savings.mean), "95% interval": wording.interval(savings, 1, 100)}
    if label == case.baseline:
        row |= {"Savings": "", "95% interval": ""}
    if has_flags(case.dataset):
        row["Flags"] = fixed(scores["flags"], 0)
    if has_positives(case.dataset):
        row |= {"Precision": _percent(scores["precision"]), "Recall": _percent(scores["recall"])}
    if case.dataset.classes:
        row["Right"] = _percent(1 - scores["error_rate"])
    for name, metric in chosen_metrics(findings.run).items():
        row.setdefault(metric.title, wording.metric_value(scores[name]))
    return row | {"CPU s": fixed(scores["cpu_seconds"])}


def _loss_column(findings: Findings, case: Case) -> tuple[str, Callable[[float], str]]:
    """Losses under different settings are in no common unit, so their mean is one of %loss."""
    if case.setting == MEAN:
        return "pct_loss", partial(fixed, decimals=decimals_for(findings))
    return "loss", amount


def _percent(share: float) -> str:
    return ABSENT if pd.isna(share) else f"{fixed(100 * share)}%"


def _notes(findings: Findings) -> list[str]:
    run = findings.run
    notes = [wording.TOTALS_MEANING, *wording.loss_units(run)]
    if any(case.setting == MEAN for case in findings.leading):
        notes.append("A mean over cost settings shows its %loss in place of the loss.")
        notes.append(wording.pct_loss_meaning(run))
    if findings.pairs:
        gap = "Behind is the gap to the winner"
        if findings.baseline:
            gap = f"Ahead is the lead over {findings.baseline}"
        notes.append(
            f"{gap}. It is more than noise where p is below {LEVEL}; p is adjusted for the number"
            " of comparisons."
        )
    notes += wording.savings_notes(run)
    notes += wording.flags_meaning(run)
    if any(map(has_positives, run.datasets.values())):
        notes += [METRICS["precision"].meaning, METRICS["recall"].meaning]
    if any(info.classes for info in run.datasets.values()):
        notes.append("Right is the share of rows that got the cheapest action for their class.")
    notes += [metric.meaning for metric in chosen_metrics(run).values()]
    return list(dict.fromkeys([*notes, *wording.data_notes(run)]))
