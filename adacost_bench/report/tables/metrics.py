"""The metrics side by side, and each score as its mean and spread over the splits."""

import math

import numpy as np
import pandas as pd

from adacost_bench.formatting.text import fixed
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import Case, setting_text
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.report.tables.scores import decimals_for

_SPREAD = (
    "Each cell is the mean ± the standard deviation over the splits. Every split counts equally,"
    " so a mean can differ a little from the figure for all test rows together."
)


def metrics_table(findings: Findings) -> Table | None:
    """None where no metric has a value, as in a folder of format 1."""
    cases = findings.leading
    metrics = [
        metric
        for metric in findings.metrics.values()
        if any(c.scores[metric.name].notna().any() for c in cases)
    ]
    if not metrics:
        return None
    groups = []
    for case in cases:
        scores = case.scores.loc[case.standings.index]
        columns = [
            _marked(
                scores[metric.name],
                list(map(wording.metric_value, scores[metric.name])),
                metric.higher_is_better,
            )
            for metric in metrics
        ]
        names = [wording.case_name(case), *[""] * (len(scores) - 1)]
        groups.append(list(zip(names, scores.index, *columns, strict=True)))
    return Table(
        "Metrics on the test rows",
        ["Data set", "Algorithm", *(metric.title for metric in metrics)],
        groups,
        [*(metric.meaning for metric in metrics), *wording.data_notes(findings.run)],
        left=(0, 1),
        bold_means="the best of each data set",
        label=f"{findings.run.name}-metrics",
    )


def spread_tables(findings: Findings) -> dict[str, Table]:
    """A table for each score and metric that the run has, to paste into a paper."""
    run, splits = findings.run, findings.splits
    looks = {
        "pct_loss": ("%loss", wording.pct_loss_meaning(run), False, decimals_for(findings)),
        "savings": ("Savings", " ".join(wording.savings_notes(run, False)), True, 3),
        "savings_baseline": ("Savings", " ".join(wording.savings_notes(run)), True, 3),
        **{
            name: (m.title, m.meaning, m.higher_is_better, 3)
            for name, m in findings.metrics.items()
        },
    }
    names = [name for name in looks if name in splits and splits[name].notna().any()]
    by_setting = dict(list(splits.groupby(["dataset", splits["setting"].map(setting_text)])))
    moments = {case: _moments(case, by_setting, names) for case in findings.leading}
    labels, cases = list(findings.algorithms), [wording.case_name(case) for case in moments]
    tables = {}
    for name in names:
        title, meaning, higher_is_better, decimals = looks[name]
        cells = [
            _spread(
                means[name].reindex(labels),
                spreads[name].reindex(labels),
                higher_is_better,
                decimals,
            )
            for means, spreads in moments.values()
        ]
        # The longer side runs down the page.
        grid: list[Row] = [
            ["Data set", *labels],
            *([c, *row] for c, row in zip(cases, cells, strict=True)),
        ]
        if len(labels) > len(cases):
            grid = [["Algorithm", *cases], *list(zip(*grid, strict=True))[1:]]
        tables[name] = Table(
            f"{title}: mean ± standard deviation over the splits",
            grid[0],
            [grid[1:]],
            [meaning, _SPREAD, *wording.data_notes(run)],
            bold_means="the best mean of each data set",
            label=f"{run.name}-{name}-spread",
        )
    return tables


def _moments(
    case: Case, by_setting: dict[tuple[str, str], pd.DataFrame], names: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each algorithm's mean and standard deviation, after a split's settings are averaged."""
    rows = pd.concat([by_setting[case.dataset.name, part.setting] for part in case.parts])
    rows = rows[rows["algorithm"].isin(case.scores.index)]
    by_split = rows.groupby(["algorithm", "split"])[names].mean().groupby("algorithm")
    return by_split.mean(), by_split.std()


def _spread(means: pd.Series, spreads: pd.Series, higher_is_better: bool, decimals: int) -> Row:
    texts = [
        fixed(mean, decimals) + ("" if math.isnan(spread) else f" ± {fixed(spread, decimals)}")
        for mean, spread in zip(means, spreads, strict=True)
    ]
    return _marked(means, texts, higher_is_better)


def _marked(values: pd.Series, texts: list[str], higher_is_better: bool) -> Row:
    best = values.max() if higher_is_better else values.min()
    is_best = np.isclose(values, best, rtol=1e-10, atol=0) & (values.count() > 1)
    return [Bold(text) if bold else text for text, bold in zip(texts, is_best, strict=True)]
