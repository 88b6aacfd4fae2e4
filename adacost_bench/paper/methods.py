"""methods.md: one ranking of the standard methods, on the paper's sets and those with costs."""

import pandas as pd

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import losses, published
from adacost_bench.paper.contests import REPAIRED, SIGNIFICANCE, Contest
from adacost_bench.report import statistics, wording
from adacost_bench.report.analysis.comparisons import LEGEND
from adacost_bench.report.findings import Findings
from adacost_bench.report.table import Row, Table

_MEANINGS = (
    "adacost is the repaired AdaCost, and adaboost-estimate is AdaBoost under the same rules."
    " adaboost-calibrated turns that one's vote into a probability and takes the least-cost"
    " decision, and adaboost-threshold tunes its threshold by money. cripper is one RIPPER fit with"
    " the costs as weights, and bagging an equal vote of 50 of them. metacost (50 bags) and costing"
    " (10) are around RIPPER too.",
    "gradient-boosting stops early, and min-risk is scikit-learn's histogram boosting, calibrated"
    " but not stopped early. They, auto and additive take the least-cost decision.",
)


def table(rivals: Findings, real: Findings) -> Table:
    """The algorithms are those of `rivals`, which `real` must have too."""
    cases = [(run, dataset.overall) for run in (rivals, real) for dataset in run.datasets]
    labels = list(rivals.algorithms)
    means = pd.DataFrame({case.dataset.name: case.standings[labels] for _, case in cases}).T
    ranking = statistics.rank(means)

    def row(label: str) -> Row:
        rank = fixed(ranking.mean_ranks[label])
        if label == REPAIRED.adacost:
            return [label, rank, "", "", *losses.marked(means, label)]
        contest = Contest.over(cases, label, REPAIRED.adacost)
        cells = losses.marked(means, label, contest.significant_datasets)
        return [label, rank, contest.wins.brief, wording.p_value(contest.wilcoxon_p), *cells]

    cells = losses.by_cell(rivals.run).index
    printed = losses.by_dataset(published.table_2().loc[cells])["adacost"]
    papers = ["AdaCost in the paper", "", "", ""]
    papers += [fixed(printed[name]) if name in printed else "" for name in means.index]
    ratios = listed(f"{ratio:g}" for ratio in cells.unique("setting"))
    notes = [
        f"The first {len(rivals.datasets)} sets are the paper's, on the splits of Table 2, and each"
        f" figure is the mean over R = {ratios}. The others have a cost for each row. No setting"
        " differs between data sets.",
        f"† marks a significant difference from adacost. {LEGEND} {SIGNIFICANCE} Wilcoxon's p is"
        " over the data sets, for that pair alone.",
        f"Friedman's test gives {wording.p_clause(ranking.p)}, and two mean ranks differ"
        f" significantly, by Nemenyi's test, if they are {ranking.critical_difference:.1f} apart.",
        *_MEANINGS,
        "auto was developed on all these sets, additive on some of those with per-row costs, and"
        " our repair of AdaCost on the paper's. Their results there are optimistic.",
        *wording.data_notes(rivals.run),
        *wording.data_notes(real.run),
    ]
    return Table(
        "The standard methods beside AdaCost: %loss, and ranks over the data sets",
        ["Method", "Mean rank", "Against adacost", "Wilcoxon's p", *means.index],
        [[row(label) for label in ranking.mean_ranks.index], [papers]],
        notes,
        bold_means="the least of our losses",
    )
