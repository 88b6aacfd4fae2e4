"""Our figures beside the paper's: its Tables 1 and 2, and `auto` against both."""

from collections.abc import Iterable

import pandas as pd

from adacost_bench.datasets.dataset import Dataset
from adacost_bench.formatting.text import fixed
from adacost_bench.paper import losses, published
from adacost_bench.report import wording
from adacost_bench.report.analysis.cases import Case
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table
from adacost_bench.store.results import Run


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
        name, ours = dataset.name + " (synthetic)" * dataset.synthetic, size_of(dataset)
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

    def cells(our: pd.Series, their: pd.Series) -> Row:
        least = our[published.ALGORITHMS].min()
        beside = {name: f" ({fixed(loss)})" for name, loss in their.items()}
        texts = {name: fixed(loss) + beside.get(name, "") for name, loss in our.items()}
        return [
            Bold(text) if name in beside and our[name] == least else text
            for name, text in texts.items()
        ]

    groups = []
    for name, info in run.datasets.items():
        our, their = ours.loc[name], theirs.loc[name]
        rows = [["", f"{ratio:g}", *cells(our.loc[ratio], their.loc[ratio])] for ratio in our.index]
        rows[0][0] = wording.dataset_name(info)
        off = (100 * (our.mean() / their.mean() - 1))[our.columns]
        rows.append(["", "μ", *cells(our.mean(), their.mean())])
        rows.append(
            ["", "μ against the paper's", *("" if pd.isna(x) else f"{x:+z.0f}%" for x in off)]
        )
        groups.append(rows)
    return Table(
        "Table 2: %loss after 50 rounds, with the paper's in brackets",
        ["Data set", "R", *ours.columns],
        groups,
        [
            wording.pct_loss_meaning(run),
            "μ is the mean over R.",
            "adaboost and adacost-search find α by the paper's search. adaboost-estimate and"
            " adacost estimate it by formula (9). Compare the boosters within one of these pairs.",
            *wording.data_notes(run),
        ],
        bold_means="the least of our losses among cripper, adaboost and adacost",
    )


def rivals(findings: Findings) -> Table:
    """`auto` and others beside AdaCost, on the splits of Table 2."""
    run = findings.run
    means = losses.by_dataset(losses.by_cell(run))
    best = losses.by_dataset(published.table_2()).min(axis=1)[means.index]
    overall = [dataset.overall for dataset in findings.datasets]
    rows = [
        [
            wording.dataset_name(case.dataset),
            *(loss_cell(findings, case, label, "adacost", means.columns, 2) for label in means),
            fixed(best[case.dataset.name], 2),
        ]
        for case in overall
    ]
    records = [
        f"Against adacost, {label} {findings.record(overall, label, 'adacost')}. It is below the"
        f" paper's best on {(means[label] < best).sum()} of the {len(means)} sets."
        for label in means.columns.drop("adacost")
    ]
    return Table(
        "auto and additive against AdaCost: mean %loss over R = 2 to 9",
        ["Data set", *means.columns, "The paper's best"],
        [rows],
        [
            "† marks a significant difference from adacost, by the tests of the full report.",
            *records,
            "auto and the defaults of adacost were developed on these sets, so their results here"
            " are optimistic. additive was developed on other tables.",
            "No setting differs between data sets, and all our algorithms see the same splits."
            " min-risk is histogram gradient boosting with the decision of least expected cost."
            " The paper's best is the least of its three means.",
            *wording.data_notes(run),
        ],
        bold_means="the least of our losses",
    )


def loss_cell(
    findings: Findings, case: Case, label: str, against: str, among: Iterable[str], decimals: int
) -> str:
    """A %loss: bold if it is the least, and with † if it differs significantly from `against`."""
    loss = case.standings
    significant = label != against and findings.comparison(case, label, against).significant
    text = fixed(loss[label], decimals) + ("†" if significant else "")
    return Bold(text) if loss[label] == loss[list(among)].min() else text
