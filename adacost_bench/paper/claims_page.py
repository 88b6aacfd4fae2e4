"""claims.md: a verdict on each claim, and the figures behind two of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from adacost_bench.config import Experiment
from adacost_bench.paper import claims, example, fraud_claims, headlines, real_costs, tables
from adacost_bench.paper.alpha_rules import MATCHED, SEARCH, BoosterPair
from adacost_bench.paper.verdicts import RULES, Claim
from adacost_bench.report import wording
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.results import Run

_INTRODUCTION = f"""\
# What holds in the AdaCost paper

`make reproduce` writes this page from its results. A fixed rule gives each verdict:

{RULES}

A verdict on a claim of the paper goes by the measured figure alone, so read it beside the count \
of significant cases. For our own questions on real costs, only a significant lead counts.

Both boosters need a weight α for each round, and the way it is chosen changes the results. Each \
claim is therefore judged twice: with both boosters using the paper's numerical **search**, and \
with both using the **estimate** of its formula (9). Under both rules, a hypothesis whose α is \
negative gets no vote, where the paper reverses it. We chose that after a trial on these data, and \
it favours AdaCost. [The audit](audit.md) shows the alternative, and \
[our reading of the paper](../docs/paper.md) lists every departure. The figures behind this page \
are in [Table 2](table2.md) and [the results on real costs](real-costs.md).
"""


def write_up(
    experiment: Experiment,
    table2: Findings,
    fraud: Findings,
    fraud_audit: Run,
    real: Run,
    seeds: Sequence[Run],
) -> str:
    """`experiment` is that of Table 2."""
    seconds = claims.cpu_seconds([table2.run, fraud.run])
    sizes = {source.label: tables.size_of(source.load()) for source in experiment.datasets}
    folds = {rule: example.rerun(experiment, rule.name) for rule in MATCHED}

    def on_fraud(rule: BoosterPair) -> Iterator[Claim]:
        yield from fraud_claims.on_fraud(fraud, rule)
        yield from fraud_claims.on_uniform_start(fraud_audit, rule)

    def on_method(rule: BoosterPair) -> Iterator[Claim]:
        yield claims.on_computing_power(rule.of(seconds))
        yield claims.on_bound(table2.run, rule)
        yield from claims.on_example(folds[rule])

    on_six_sets = _under_both_rules(lambda rule: claims.on_six_sets(table2, seeds, rule))
    on_real_costs = _under_both_rules(lambda rule: real_costs.claims(real, rule))
    parts = [
        headlines.by_alpha_rule(table2, fraud, real),
        _claims_table("On the six data sets", on_six_sets, _idle_fits(table2.run)),
        _claims_table(
            "On credit card fraud",
            [_row(fraud_claims.ON_THE_PRIVATE_DATA), *_under_both_rules(on_fraud)],
            [
                "Tests and intervals are Diebold and Mariano's, over the month pairs.",
                *_idle_fits(fraud.run),
            ],
        ),
        _claims_table(
            "On real costs: our questions, which the paper did not ask",
            on_real_costs,
            [real_costs.TEST, *_idle_fits(real), *wording.data_notes(real)],
        ),
        _claims_table(
            "On the method and the data",
            [*_under_both_rules(on_method), _row(claims.on_table_1(sizes))],
        ),
        _cpu_table(seconds),
        _example_table(folds[SEARCH]),
    ]
    return "\n".join([_INTRODUCTION, *map(to_markdown, parts)])


def _row(claim: Claim, rule: str = "") -> Row:
    verdict = claim.verdict
    return [claim.words, claim.paper, rule, claim.ours, Bold(verdict.word), verdict.reason]


def _under_both_rules(judge: Callable[[BoosterPair], Iterable[Claim]]) -> list[Row]:
    by_rule = ([_row(claim, rule.name) for claim in judge(rule)] for rule in MATCHED)
    pairs = zip(*by_rule, strict=True)
    return [row for first, second in pairs for row in (first, ["", "", *second[2:]])]


def _idle_fits(run: Run) -> list[str]:
    return [note for rule in MATCHED for note in claims.idle_fits(run, rule)]


def _claims_table(title: str, rows: Sequence[Row], notes: Sequence[str] = ()) -> Table:
    header = ["Claim", "The paper", "α by", "Ours", "Verdict", "Why"]
    return Table(title, header, [rows], notes, left=range(len(header)))


def _cpu_table(seconds: pd.DataFrame) -> Table:
    rows = [
        [name, rule.name, f"{blind:.1f}", f"{aware:.1f}", f"{aware / blind:.2f}"]
        for rule in MATCHED
        for name, blind, aware in rule.of(seconds)[["adaboost", "adacost"]].itertuples()
    ]
    notes = [
        "Summed over all cost settings and splits of one run. boolean and synthetic-fraud are"
        " synthetic. The time goes to RIPPER, and grows with the number of rules that it finds."
    ]
    header = ["Data set", "α by", "AdaBoost", "AdaCost", "Ratio"]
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
