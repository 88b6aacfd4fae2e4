"""claims.md: a verdict on each claim, and the figures behind two of them."""

from collections.abc import Iterable, Sequence

import pandas as pd

from adacost_bench.paper import claims, example
from adacost_bench.paper.published import Size
from adacost_bench.paper.verdicts import RULES, Claim
from adacost_bench.report.table import Bold, Table, to_markdown
from adacost_bench.store.results import Run

_INTRODUCTION = f"""\
# What holds in the AdaCost paper

`make reproduce` writes this page from its results, and a rule gives each verdict:

{RULES}

AdaCost here is our `adacost`: α by formula (9), and no vote for a hypothesis whose α is negative. \
We chose that reading after a trial run, so it favours AdaCost; [the audit](audit.md) has the \
others. See [our reading of the paper](../docs/paper.md), and [Table 2](table2.md) cell by cell.
"""


def write_up(
    table2: Run,
    fraud: Run,
    fraud_audit: Run,
    seeds: Sequence[Run],
    sizes: dict[str, Size],
    example_folds: pd.DataFrame,
) -> str:
    seconds = claims.cpu_seconds([table2, fraud])
    on_fraud = [*claims.on_fraud(fraud), *claims.on_uniform_start(fraud_audit)]
    on_method = [
        claims.on_computing_power(seconds),
        claims.on_bound(table2),
        *claims.on_example(example_folds),
        claims.on_table_1(sizes),
    ]
    tables = [
        _claims_table(
            "On the six data sets", claims.on_six_sets(table2, seeds), claims.idle_fits(table2)
        ),
        _claims_table("On credit card fraud", on_fraud, claims.idle_fits(fraud)),
        _claims_table("On the method and the data", on_method),
        _cpu_table(seconds),
        _example_table(example_folds),
    ]
    return "\n".join([_INTRODUCTION, *map(to_markdown, tables)])


def _claims_table(title: str, found: Iterable[Claim], notes: Sequence[str] = ()) -> Table:
    header = ["Claim", "The paper", "Ours", "Verdict", "Why"]
    rows = [[c.words, c.paper, c.ours, Bold(c.verdict.word), c.verdict.reason] for c in found]
    return Table(title, header, [rows], notes, left=range(len(header)))


def _cpu_table(seconds: pd.DataFrame) -> Table:
    rows = [
        [name, f"{blind:.1f}", f"{aware:.1f}", f"{aware / blind:.2f}"]
        for name, blind, aware in seconds.itertuples()
    ]
    notes = [
        "Summed over all cost settings and splits of one run. boolean and synthetic-fraud are"
        " synthetic. The time goes to RIPPER, and grows with the number of rules that it finds."
    ]
    return Table("CPU seconds of fitting", ["Data set", *seconds.columns, "Ratio"], [rows], notes)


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
