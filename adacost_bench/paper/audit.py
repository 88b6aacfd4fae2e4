"""audit.md: the questions that the paper leaves open."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import losses, published
from adacost_bench.paper.contests import (
    CONTROL,
    PUBLISHED,
    READINGS,
    READINGS_EXPLAINED,
    SIGNIFICANCE,
    Contest,
    Reading,
)
from adacost_bench.paper.losses import span
from adacost_bench.report import wording
from adacost_bench.report.analysis.comparisons import LEGEND
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Run

NEARLY_ALL = 0.95
PLAIN_ALPHA = "adacost-plain-alpha"

# Each question's algorithms. The others are compared with the first.
_QUESTIONS = {
    "AdaCost as published, and with α chosen without β": [
        *(PUBLISHED.adaboost, PUBLISHED.adacost, PLAIN_ALPHA),
    ],
    "AdaCost: the two halves of our repair": [
        *("adacost", "adacost-search", "adacost-reverse", PUBLISHED.adacost, PLAIN_ALPHA),
    ],
    "AdaBoost under the same rules": ["adaboost-estimate", "adaboost", PUBLISHED.adaboost],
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

`make reproduce` writes this page. Figures are mean %loss. To keep the audit quick, it uses only \
R = {ratios}, except in its last table. wpbc-no-time is wpbc without its Time column, which gives \
the outcome away. The other sets have the splits of Table 2. boolean is synthetic. A cell is one \
data set at one R.

{readings} `adacost` is the repaired AdaCost. `adacost-search` and `adacost-reverse` each put one \
of the paper's two rules back. `adacost-plain-alpha` is as published, but chooses α as AdaBoost \
does and uses β only in the update, which is what the figures of §2.4 suggest.

A dagger (†) marks a significant difference from the table's first row. The test is the corrected \
t-test, or a paired bootstrap on the test file of dis. {legend} {significance} The statistics of \
[the audit](audit/statistics.md) and of [the tuned boosters](audit-tuned/statistics.md) have the \
intervals.
"""


def write_up(
    audit: Findings, tuned: Findings, fraud: Findings, reach: Run, seeds: Sequence[Findings]
) -> str:
    introduction = _INTRODUCTION.format(
        ratios=listed(f"{ratio:g}" for ratio in audit.run.table["setting"].unique()),
        readings=READINGS_EXPLAINED,
        legend=LEGEND,
        significance=SIGNIFICANCE,
    )
    parts = [
        *(_question(audit, title, labels) for title, labels in _QUESTIONS.items()),
        *(_tuned(tuned), _rounds_chosen(tuned), _ranks(audit), _skipped(audit.run)),
        *(_seeds(seeds), _seed_wins(seeds), _fraud(fraud), _reach_table(reach)),
    ]
    return "\n".join([introduction, *map(to_markdown, parts)])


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
    first, *others = labels
    datasets = [dataset.overall for dataset in findings.datasets]
    means = pd.DataFrame({case.dataset.name: case.standings[labels] for case in datasets}).T
    rows = [[first, *losses.marked(means, first), ""]]
    for label in others:
        significant = Contest.between(findings, label, first, datasets).significant_datasets
        wins = Contest.between(findings, label, first).wins
        rows.append([label, *losses.marked(means, label, significant), wins.brief])
    header = ["Algorithm", *means.index, f"Cells against {first}"]
    notes = _flag_nearly_all(summarise(findings.run), labels)
    return Table(title, header, [rows], notes, bold_means="the least loss")


def _flag_nearly_all(summary: pd.DataFrame, labels: list[str]) -> list[str]:
    """Without this note, such a booster's loss looks like a bug."""
    cells = summary[summary["algorithm"].isin(labels)]
    extreme = (cells["flagged"] > NEARLY_ALL).groupby(cells["algorithm"], sort=False)
    counts = [f"{label} in {found.sum()}" for label, found in extreme if found.mean() > 1 / 4]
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
    notes = [
        "Such a round has an α of 0, or a negative one that is skipped. It leaves the weights as"
        " they were, as every round of the control does."
    ]
    return Table("Rounds that got no vote (%)", ["Algorithm", *shares], [rows], notes)


def _seeds(seeds: Sequence[Findings]) -> Table:
    means = pd.concat([losses.by_dataset(losses.by_cell(seed.run)) for seed in seeds])
    rows = [
        [name, *(f"{fixed(runs[label].mean())} ({span(runs[label])})" for label in runs)]
        for name, runs in means.groupby("dataset", sort=False)
    ]
    title = f"{len(seeds)} seeds, and wpbc with and without Time"
    notes = ["The mean over R: its mean over the seeds and, in brackets, its range."]
    return Table(title, ["Data set", *means.columns], [rows], notes)


def _seed_wins(seeds: Sequence[Findings]) -> Table:
    def row(findings: Findings, reading: Reading) -> Row:
        cells = [case for case in findings.cells if case.dataset.name in published.TABLE_1]
        rivals = "cripper", reading.adaboost, CONTROL
        contests = (Contest.between(findings, reading.adacost, rival, cells) for rival in rivals)
        seed = str(findings.run.config["seed"])
        return [reading.name, seed, *(contest.wins.brief for contest in contests)]

    groups = [[row(findings, reading) for findings in seeds] for reading in READINGS]
    header = ["Reading", "Seed", "against cRIPPER", "against AdaBoost", "against the control"]
    return Table("AdaCost's cells on the five UCI sets, by seed", header, groups, [LEGEND])


def _fraud(findings: Findings) -> Table:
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


def reach_in_words(reach: Run) -> str:
    cells = _in_hindsight(reach)
    if not (beyond := cells[cells["paper"] < cells["one threshold"]]).empty:
        furthest = (beyond["paper"] / beyond["one threshold"]).nsmallest(3).index
        examples = listed(
            f"{dataset} at R = {ratio:g} ({fixed(paper)} against {fixed(ours)})"
            for (dataset, ratio), paper, ours, _ in beyond.loc[furthest].itertuples()
        )
        return (
            f"In {len(beyond)} of its {len(cells)} UCI cells, the paper's AdaCost loses less than"
            " both a random forest and logistic regression do here, even with their thresholds"
            f" tuned on the test labels. The widest gaps are {examples}."
        )
    return "With thresholds tuned on the test labels, a forest or logistic regression matches it."


def least_pct_loss(groups: Sequence[Sequence[Answers]], ratio: float) -> float:
    """The %loss if each group of test sets gets the threshold that is best for its own labels."""
    least = most = 0.0
    for group in groups:
        y = np.concatenate([answers.target for answers in group])
        scores = np.concatenate([answers.scores for answers in group])
        misses, alarms = ratio * y.sum(), (~y).sum()
        false_rate, true_rate, _ = roc_curve(y, scores)
        least += (misses * (1 - true_rate) + alarms * false_rate).min()
        most += misses + alarms
    return 100 * least / most


def _in_hindsight(reach: Run) -> pd.DataFrame:
    """For each cell, the paper's AdaCost and the run's best learner at its best threshold."""
    printed, rows = published.table_2()["adacost"], {}
    for dataset, ratio in losses.by_cell(reach).index:
        learners = [
            [answers for _, answers in reach.answers((dataset, ratio, label))]
            for label in reach.algorithms
        ]
        rows[dataset, ratio] = {
            "paper": printed[dataset, ratio],
            "one threshold": min(least_pct_loss([folds], ratio) for folds in learners),
            "one for each fold": min(
                least_pct_loss([[fold] for fold in folds], ratio) for folds in learners
            ),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def _reach_table(reach: Run) -> Table:
    cells = _in_hindsight(reach)
    beyond = cells[cells["paper"] < cells["one threshold"]]
    rows = [
        [
            dataset,
            f"{ratio:g}",
            Bold(fixed(paper)) if paper < each_fold else fixed(paper),
            fixed(one),
            fixed(each_fold),
        ]
        for (dataset, ratio), paper, one, each_fold in beyond.itertuples()
    ]
    notes = [
        reach_in_words(reach),
        "Our figures are not fair results. They are the lesser %loss of the two learners, on the"
        " splits of Table 2, after choosing the threshold that is best on the test labels: one for"
        " all folds, or one for each. Cells in which the paper is within reach of the first are"
        " left out.",
        "Another learner or other folds may do better, so this is no proof that a figure is wrong.",
    ]
    header = ["Data set", "R", "The paper's AdaCost", "One threshold", "One for each fold"]
    title = "Where the paper's table is out of reach"
    return Table(title, header, [rows], notes, bold_means="a figure that is below both of ours")
