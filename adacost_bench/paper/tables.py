"""Our figures beside the paper's: its Tables 1 and 2."""

from collections.abc import Iterable

import pandas as pd

from adacost_bench.datasets.dataset import Dataset
from adacost_bench.formatting.text import fixed
from adacost_bench.paper import losses, published
from adacost_bench.paper.contests import PUBLISHED, READINGS, READINGS_EXPLAINED
from adacost_bench.report import wording
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.store.results import Run

# Each column of our Table 2: its label, and the paper's column that it corresponds to.
_COLUMNS = [("cripper", "cripper")] + [
    column
    for reading in READINGS
    for column in ((reading.adaboost, "adaboost"), (reading.adacost, "adacost"))
]


def size_of(dataset: Dataset) -> published.Size:
    """As Table 1 counts: a set with its own test file is as large as its training file."""
    training = dataset.y if dataset.is_test is None else dataset.y[~dataset.is_test]
    return published.Size(
        len(training), len(dataset.y) - len(training) or None, 100 * float(training.mean())
    )


def table_1(datasets: Iterable[Dataset]) -> Table:
    def cells(size: published.Size) -> Row:
        test = f"{size.test_rows:,}" if size.test_rows else "CV"
        return [f"{size.rows:,}", test, fixed(size.percent_positive, 2)]

    rows, notes = [], []
    for dataset in datasets:
        name = f"{dataset.name} (synthetic)" if dataset.synthetic else dataset.name
        ours = size_of(dataset)
        if theirs := published.TABLE_1.get(dataset.name):
            beside = zip(cells(ours), cells(theirs), strict=True)
            rows.append([name, *(f"{our} ({their})" for our, their in beside)])
            notes += _slip(dataset.name, ours, theirs)
        else:
            rows.append([dataset.name, f"{ours.rows:,}", "month pairs", cells(ours)[2]])
            notes.append(
                f"{dataset.name} is synthetic. It stands in for the paper's private credit card"
                " data, which had 40,000 transactions a month, about 20% of them fraud."
            )
    header = ["Data set", "Rows", "Test rows", "Positive %"]
    return Table(
        "Table 1: the data sets, with the paper's figures in brackets", header, [rows], notes
    )


def _slip(name: str, ours: published.Size, theirs: published.Size) -> list[str]:
    if not ours.test_rows or agrees(ours, theirs):
        return []
    positives = round(ours.rows * ours.percent_positive / 100)
    return [
        f"{name} has {positives} positive training rows. Divided by its {ours.test_rows} test rows,"
        f" they give {100 * positives / ours.test_rows:.2f}%."
    ]


def agrees(ours: published.Size, theirs: published.Size) -> bool:
    """Some of the paper's percentages have only one decimal."""
    return ours[:2] == theirs[:2] and abs(ours.percent_positive - theirs.percent_positive) <= 0.05


def table_2(run: Run) -> Table:
    ours, theirs = losses.by_cell(run), published.table_2()
    groups = []
    for name, info in run.datasets.items():
        our, their = ours.loc[name], theirs.loc[name]
        rows = [["", f"{R:g}", *_beside(our.loc[R], their.loc[R])] for R in our.index]
        rows[0][0] = wording.dataset_name(info)
        rows.append(["", "μ", *_beside(our.mean(), their.mean())])
        gaps = [100 * (our[label].mean() / their[role].mean() - 1) for label, role in _COLUMNS]
        rows.append(["", "μ against the paper's", *(f"{gap:+z.0f}%" for gap in gaps)])
        groups.append(rows)
    header = ["Data set", "R", "cRIPPER"]
    for reading in READINGS:
        header += [f"AdaBoost, {reading.name}", f"AdaCost, {reading.name}"]
    return Table(
        "Table 2: %loss after 50 rounds, with the paper's in brackets",
        header,
        groups,
        [
            READINGS_EXPLAINED,
            wording.pct_loss_meaning(run),
            "μ is the mean over R.",
            *wording.data_notes(run),
        ],
        bold_means="the booster that loses less under each reading",
    )


def _beside(ours: pd.Series, theirs: pd.Series) -> Row:
    """One row of losses, with the paper's beside the algorithms as it published them."""
    cells = [f"{fixed(ours['cripper'])} ({fixed(theirs['cripper'])})"]
    for reading in READINGS:
        pair = {"adaboost": ours[reading.adaboost], "adacost": ours[reading.adacost]}
        for role, loss in pair.items():
            text = f"{fixed(loss)} ({fixed(theirs[role])})" if reading is PUBLISHED else fixed(loss)
            cells.append(Bold(text) if loss < max(pair.values()) else text)
    return cells
