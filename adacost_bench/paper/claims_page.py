"""claims.md: a verdict on each claim, and the figures behind two of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from adacost_bench.config import Experiment
from adacost_bench.paper import claims, example, real_costs, tables
from adacost_bench.paper.claims import RULES, Claim
from adacost_bench.paper.contests import (
    PUBLISHED,
    READINGS,
    READINGS_EXPLAINED,
    SIGNIFICANCE,
    Reading,
)
from adacost_bench.paper.findings_page import verdict
from adacost_bench.report import wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.results import Run

_INTRODUCTION = f"""\
# What holds in the AdaCost paper

{{verdict}}

`make reproduce` writes this page. Each claim is judged under three readings of the algorithm. \
{READINGS_EXPLAINED} [Our reading of the paper](../docs/paper.md) lists every departure. A fixed \
rule gives each verdict:

{RULES}

A verdict on a claim of the paper goes by the measured figure alone, so read it beside the count \
of significant cases. For our own questions, only a significant lead counts. {SIGNIFICANCE} \
The figures behind this page are in [Table 2](table2.md), [the audit](audit.md) and \
[the results with costs for each row](real-costs.md).
"""

_FIGURES = """\
## The paper's figures, from our run

Figures 3 and 4 are of synthetic fraud.

| As published | Repaired |
|---|---|
| ![Figure 2, as published](figure2-published.png) | ![Figure 2, repaired](figure2.png) |
| ![Figure 3, as published](figure3-published.png) | ![Figure 3, repaired](figure3.png) |
| ![Figure 4, as published](figure4-published.png) | ![Figure 4, repaired](figure4.png) |
"""


def write_up(
    experiment: Experiment,
    table2: Findings,
    fraud: Findings,
    fraud_audit: Run,
    real: Findings,
    seeds: Sequence[Run],
) -> str:
    """`experiment` is that of Table 2."""
    seconds = claims.cpu_seconds([table2.run, fraud.run])
    sizes = {source.label: tables.size_of(source.load()) for source in experiment.datasets}
    folds = {reading: example.rerun(experiment, reading) for reading in READINGS}

    def on_fraud(reading: Reading) -> Iterator[Claim]:
        yield from claims.on_fraud(fraud, reading)
        yield from claims.on_uniform_start(fraud_audit, reading)

    def on_method(reading: Reading) -> Iterator[Claim]:
        yield claims.on_computing_power(reading.select(seconds))
        yield claims.on_bound(table2.run, reading)
        yield from claims.on_example(folds[reading])

    on_six_sets = _under_each_reading(lambda reading: claims.on_six_sets(table2, seeds, reading))
    on_real_costs = _under_each_reading(lambda reading: real_costs.claims(real, reading))
    parts = [
        _claims_table("On the six data sets", on_six_sets, _idle_fits(table2.run)),
        _claims_table(
            "On credit card fraud",
            [_row(claims.ON_THE_PRIVATE_DATA), *_under_each_reading(on_fraud)],
            [
                "Tests and intervals are Diebold and Mariano's, over the month pairs.",
                *_idle_fits(fraud.run),
            ],
        ),
        _claims_table(
            "With costs for each row: our questions, which the paper did not ask",
            on_real_costs,
            [*_idle_fits(real.run), *wording.data_notes(real.run)],
        ),
        _claims_table(
            "On the method and the data",
            [*_under_each_reading(on_method), _row(claims.on_table_1(sizes))],
        ),
        _cpu_table(seconds),
        _example_table(folds[PUBLISHED]),
    ]
    introduction = _INTRODUCTION.format(verdict=verdict(table2, real))
    return "\n".join([introduction, *map(to_markdown, parts), _FIGURES])


def _row(claim: Claim, reading: str = "") -> Row:
    judged = [Bold(claim.verdict.word), claim.verdict.reason]
    return [claim.words, claim.paper, reading, claim.ours, *judged]


def _under_each_reading(judge: Callable[[Reading], Iterable[Claim]]) -> list[Row]:
    """A row for each claim and reading. Only the first of a claim's rows spells the claim out."""
    by_reading = [[_row(claim, reading.name) for claim in judge(reading)] for reading in READINGS]
    rows = []
    for first, *others in zip(*by_reading, strict=True):
        rows += [first, *(["", "", *row[2:]] for row in others)]
    return rows


def _idle_fits(run: Run) -> list[str]:
    return [note for reading in READINGS for note in claims.idle_fits(run, reading)]


def _claims_table(title: str, rows: Sequence[Row], notes: Sequence[str] = ()) -> Table:
    header = ["Claim", "The paper", "Reading", "Ours", "Verdict", "Why"]
    return Table(title, header, [rows], notes, left=range(len(header)))


def _cpu_table(seconds: pd.DataFrame) -> Table:
    rows = [
        [name, reading.name, f"{blind:.1f}", f"{aware:.1f}", f"{aware / blind:.2f}"]
        for reading in READINGS
        for name, blind, aware in reading.select(seconds)[["adaboost", "adacost"]].itertuples()
    ]
    notes = [
        "Summed over all cost settings and splits of one run. boolean and synthetic-fraud are"
        " synthetic. The time goes to RIPPER, and grows with the number of rules that it finds."
    ]
    header = ["Data set", "Reading", "AdaBoost", "AdaCost", "Ratio"]
    return Table("CPU seconds of fitting", header, [rows], notes, left=(0, 1))


def _example_table(folds: pd.DataFrame) -> Table:
    names = [*example.PRINTED.index, *folds.columns.difference(example.PRINTED.index)]
    rows = [
        [
            name,
            f"{example.PRINTED[name]:g}" if name in example.PRINTED else "",
            *(f"{value:.4g}" for value in folds[name].agg(["median", "min", "max"])),
        ]
        for name in names
    ]
    notes = [
        f"The row {example.ROW} of breast-cancer, in each of the {len(folds)} training folds of"
        " Table 2 that hold it. As in the paper, a benign row costs 0.33 and α is found by search."
        " For being right, 1 is yes and 0 is no.",
        "A missed row of cost 1 has β = 1, so both boosters multiply its weight by exp(α |h|) / Z."
        " The one with the smaller Z raises it more.",
    ]
    header = ["Quantity", "The paper", "Our median", "Least", "Most"]
    return Table("The worked example of §2.4", header, [rows], notes)
