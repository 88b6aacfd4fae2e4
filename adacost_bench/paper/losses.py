"""A run's %loss in the shapes that the paper's tables and claims need."""

from collections.abc import Collection

import pandas as pd

from adacost_bench.formatting.text import fixed
from adacost_bench.paper import published
from adacost_bench.report.statistics import PairedTest
from adacost_bench.report.summary import pct_loss, summarise, summarise_rounds, summarise_splits
from adacost_bench.report.table import Bold
from adacost_bench.store.results import Run

_CELL = ["dataset", "setting"]


def by_cell(run: Run) -> pd.DataFrame:
    """After the last round: a row for each data set and setting, a column for each algorithm."""
    return _wide(summarise(run), _CELL)


def by_round(run: Run) -> pd.DataFrame:
    return _wide(summarise_rounds(run), [*_CELL, "round"])


def by_split_and_round(run: Run, measure: str = "pct_loss") -> pd.DataFrame:
    """`measure` is "pct_loss" or "pct_errors"."""
    rows = run.table
    rows = rows.assign(pct_loss=pct_loss(rows), pct_errors=100 * rows["errors"] / rows["test_rows"])
    return _wide(rows, [*_CELL, "split", "round"], measure)


def by_dataset(cells: pd.DataFrame) -> pd.DataFrame:
    """The paper's μ: the mean over the cost settings."""
    return cells.groupby("dataset", sort=False).mean()


def of_the_paper(cells: pd.DataFrame) -> pd.DataFrame:
    """Without the variants of data sets that an audit adds."""
    return cells[cells.index.isin(published.TABLE_1, level="dataset")]


def reduction(losses: pd.DataFrame, baseline: str) -> pd.Series:
    """How much less AdaCost loses, as a percentage of the baseline's loss."""
    return 100 * (1 - losses["adacost"] / losses[baseline])


def skipped(run: Run) -> pd.DataFrame:
    """The percentage of rounds skipped: a row for each data set, a column for each algorithm."""
    splits = summarise_splits(run)
    shares = splits.assign(share=100 * splits["skipped_rounds"] / splits["rounds"])
    return _wide(shares, ["dataset"], "share")


def span(values: pd.Series, decimals: int = 1, unit: str = "") -> str:
    """The range, such as "2.1 to 3.4"."""
    low, high = (fixed(value, decimals) + unit for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def marked(means: pd.DataFrame, label: str, significant: Collection[str] = ()) -> list[str]:
    """An algorithm's %loss on each data set: bold if the least, and with † on the sets named."""
    cells = []
    for dataset, row in means.iterrows():
        text = fixed(row[label]) + ("†" if dataset in significant else "")
        cells.append(Bold(text) if row[label] == row.min() else text)
    return cells


def spread(mean: float, deviation: float) -> str:
    return f"{fixed(mean)} ± {fixed(deviation)}"


def with_interval(test: PairedTest) -> str:
    """A difference and its interval, such as "+1.6 (+0.7 to +2.4)"."""
    return f"{test.mean:+z.1f} ({test.low:+z.1f} to {test.high:+z.1f})"


def _wide(rows: pd.DataFrame, keys: list[str], values: str = "pct_loss") -> pd.DataFrame:
    return rows.pivot_table(values, keys, "algorithm", sort=False)
