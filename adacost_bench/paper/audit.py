"""audit.md: the questions that the paper leaves open."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import losses, published, tables
from adacost_bench.paper.alpha_rules import MATCHED
from adacost_bench.paper.losses import span
from adacost_bench.report import wording
from adacost_bench.report.analysis.comparisons import LEGEND
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Row, Table, to_markdown
from adacost_bench.store.results import Run

NEARLY_ALL = 0.95

# Each question's algorithms. The others are compared with the first.
_QUESTIONS = {
    "AdaCost: α by estimate or by search": ["adacost", "adacost-search"],
    "AdaBoost: α by search or by estimate": ["adaboost", "adaboost-estimate"],
    "A negative α: skip or reverse": ["adacost", "adacost-reverse", "adacost-search-reverse"],
    "AdaCost against the control": [
        *("adacost", "bagging", "cripper", "adaboost", "adaboost-estimate"),
    ],
    "AdaCost against the related boosters, after all rounds": [
        *("adacost", "adacost-outside", "adauboost", "ting-zheng-vote", "ting-zheng-weights"),
        *("csb2", "adac1", "adac2", "adac3"),
    ],
}

_INTRODUCTION = """\
# Audit: what the paper leaves open

`make reproduce` writes this page. Figures are mean %loss. To keep the audit quick, the tables \
before the one on seeds use only R = {ratios}, and they have wpbc without its Time column, which \
gives the outcome away. The other sets have the splits of Table 2. boolean is synthetic. A cell is \
one data set at one R.

A dagger (†) marks a significant difference from the table's first row. The test is the corrected \
t-test at 5%, or a paired bootstrap on the test file of dis, with Holm's correction over all pairs \
of a run's algorithms. {legend} The full reports on [the audit](audit/) and on \
[the tuned boosters](audit-tuned/) have the intervals.
"""


def write_up(audit: Run, tuned: Run, fraud: Run, seeds: Sequence[Run]) -> str:
    ratios = listed(f"{ratio:g}" for ratio in audit.table["setting"].unique())
    main, chosen = Findings(audit), Findings(tuned)
    parts = [
        *(_question(main, title, labels) for title, labels in _QUESTIONS.items()),
        *(_tuned(chosen), _rounds_chosen(chosen), _ranks(main), _skipped(audit)),
        *(_seeds(seeds), _seed_wins(seeds), _fraud(fraud)),
    ]
    return "\n".join([_INTRODUCTION.format(ratios=ratios, legend=LEGEND), *map(to_markdown, parts)])


def ranking_in_words(findings: Findings) -> str:
    """Which algorithm ranks first over the data sets, and whether it can be told from adacost."""
    if (ranking := findings.ranking) is None:
        return "There are too few data sets for a ranking."
    ranks = ranking.mean_ranks
    first = list(ranks.index[ranks == ranks.min()])
    words = (
        f"The best mean rank of {len(ranks)} algorithms is {ranks.min():.1f}, for {listed(first)}."
    )
    if "adacost" in first:
        return words
    alike = any({first[0], "adacost"} <= set(clique) for clique in ranking.cliques())
    return (
        f"{words} adacost has {ranks['adacost']:.1f}, and that gap is"
        f" {'not ' if alike else ''}significant by the Friedman and Nemenyi tests."
    )


def _question(findings: Findings, title: str, labels: list[str]) -> Table:
    first, cases = labels[0], [dataset.overall for dataset in findings.datasets]
    rows = [
        [
            label,
            *(tables.loss_cell(findings, case, label, first, labels, 1) for case in cases),
            "" if label == first else findings.record(findings.cells, label, first).brief,
        ]
        for label in labels
    ]
    header = ["Algorithm", *(case.dataset.name for case in cases), f"Cells against {first}"]
    notes = _flag_nearly_all(summarise(findings.run), labels)
    return Table(title, header, [rows], notes, bold_means="the least loss")


def _flag_nearly_all(summary: pd.DataFrame, labels: list[str]) -> list[str]:
    """Without this note, such a booster's loss looks like a bug."""
    cells = summary[summary["algorithm"].isin(labels)]
    extreme = (cells["flagged"] > NEARLY_ALL).groupby(cells["algorithm"], sort=False)
    counts = [f"{label} in {it.sum()}" for label, it in extreme if it.sum() > len(it) / 4]
    if not counts:
        return []
    return [
        f"Some flag over {NEARLY_ALL:.0%} of the test rows in many of the {extreme.size().max()}"
        f" cells: {listed(counts)}. A cost outside the exponent compounds with each round,"
        " and vote shares are not probabilities."
    ]


def _tuned(tuned: Findings) -> Table:
    title = "AdaCost against the related boosters, with their rounds chosen on inner splits"
    table = _question(tuned, title, list(tuned.algorithms))
    notes = [
        "Each tuned booster takes the number of rounds that loses least on inner splits of its"
        " training rows. adacost is not tuned. calibrated-adaboost is AdaBoost fitted without"
        " costs, calibrated, and followed by the least-cost decision.",
        ranking_in_words(tuned),
    ]
    return replace(table, notes=[*notes, *table.notes])


def _rounds_chosen(tuned: Findings) -> Table:
    fits = tuned.splits[tuned.splits["algorithm"].str.endswith("-tuned")]
    medians = fits.pivot_table("rounds", "algorithm", "dataset", "median", sort=False)
    rows = [[label, *(f"{x:g}" for x in row)] for label, row in medians.iterrows()]
    return Table("The median number of rounds chosen", ["Algorithm", *medians], [rows])


def _ranks(audit: Findings) -> Table:
    rows: list[Row] = []
    notes = [ranking_in_words(audit)]
    if ranking := audit.ranking:
        rows = [[label, fixed(rank)] for label, rank in ranking.mean_ranks.items()]
        notes.append(
            f"Friedman's test gives {wording.p_clause(ranking.p)}, and Nemenyi's critical"
            f" difference is {ranking.critical_difference:.1f}."
        )
    title = "Ranks over the data sets, after all rounds"
    return Table(title, ["Algorithm", "Mean rank"], [rows], notes)


def _skipped(audit: Run) -> Table:
    shares = losses.skipped(audit).T
    shown = shares[shares.round().any(axis=1)]
    rows = [[label, *(fixed(x, 0) for x in row)] for label, row in shown.iterrows()]
    notes = ["A skipped round leaves the weights as they were, as every round of the control does."]
    return Table("Rounds skipped for a negative α (%)", ["Algorithm", *shares], [rows], notes)


def _seeds(seeds: Sequence[Run]) -> Table:
    means = pd.concat([losses.by_dataset(losses.by_cell(run)) for run in seeds])
    rows = [
        [name, *(f"{fixed(runs[label].mean())} ({span(runs[label])})" for label in runs)]
        for name, runs in means.groupby("dataset", sort=False)
    ]
    title = f"{len(seeds)} seeds, and wpbc with and without Time"
    notes = ["The mean over R = 2 to 9: its mean over the seeds and, in brackets, its range."]
    return Table(title, ["Data set", *means.columns], [rows], notes)


def _seed_wins(seeds: Sequence[Run]) -> Table:
    def row(findings: Findings, ours: str, adaboost: str) -> Row:
        cells = [case for case in findings.cells if case.dataset.name in published.TABLE_1]
        return [findings.record(cells, ours, it).brief for it in ("cripper", adaboost, "bagging")]

    by_seed = {str(run.config["seed"]): Findings(run) for run in seeds}
    groups = [
        [[rule.name, seed, *row(it, rule.adacost, rule.adaboost)] for seed, it in by_seed.items()]
        for rule in MATCHED
    ]
    header = ["α by", "Seed", "against cRIPPER", "against AdaBoost", "against the control"]
    return Table("AdaCost's cells on the five UCI sets, by seed", header, groups, [LEGEND])


def _fraud(fraud: Run) -> Table:
    findings = Findings(fraud)
    (case,) = findings.cells
    rows = []
    for label, loss in case.scores["pct_loss"].items():
        test = None if label == "adacost" else findings.comparison(case, label, "adacost").test
        rows.append([label, fixed(loss), losses.with_interval(test) if test else ""])
    title = f"Synthetic fraud at overhead {case.setting}"
    notes = [
        "Intervals are Diebold and Mariano's, over the month pairs, without Holm's correction."
    ]
    return Table(title, ["Algorithm", "%loss", "Minus adacost's (95% interval)"], [rows], notes)
