"""real-costs.md: AdaCost and its rivals on five real data sets, beside Bahnsen's results."""

from collections.abc import Iterator

import pandas as pd

from adacost_bench.config import Experiment
from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import bahnsen, losses
from adacost_bench.paper.alpha_rules import MATCHED, BoosterPair
from adacost_bench.paper.verdicts import Claim, by_cases
from adacost_bench.report import statistics, wording
from adacost_bench.report.analysis.comparisons import LEGEND, Wins
from adacost_bench.report.findings import Findings
from adacost_bench.report.summary import summarise_splits
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.results import Run

TEST = (
    "Significance is by the corrected t-test at 5% on the savings of the repeated hold-outs. These"
    " are the questions that the experiment was made to answer, so Holm's correction covers the"
    " data sets of each question, and not every pair of algorithms as in the full report."
)

_INTRODUCTION = """\
# Real costs

`make reproduce` writes this page. It asks whether AdaCost pays on [five real data sets]\
(../docs/datasets.md#sets-with-their-own-costs) whose costs differ from row to row. Every \
algorithm gets the same splits: {split}.

Figures are savings in percent, as Bahnsen defines them: the share saved of the cost of flagging \
no row or every row, whichever is cheaper. [The full report](real-costs/) calls them \
`savings_bahnsen`. Its own savings can be lower, as they are on bank, because its baseline leaves \
out the flags that cannot pay. [The claims page](claims.md) has the verdicts.
"""


def write_up(run: Run, experiment: Experiment) -> str:
    splits = listed(dict.fromkeys(info.split for info in run.datasets.values()))
    parts = [_savings_table(run), _leads_table(run), bahnsen.table(run, savings(run), experiment)]
    return "\n".join([_INTRODUCTION.format(split=splits), *map(to_markdown, parts)])


def savings(run: Run) -> pd.DataFrame:
    """In percent: a row for each data set and split, and a column for each algorithm."""
    splits = summarise_splits(run)
    return 100 * splits.pivot_table(
        "savings_bahnsen", ["dataset", "split"], "algorithm", sort=False
    )


def leads(run: Run, ours: str, rival: str) -> pd.DataFrame:
    """For each data set, the `lead` in points of savings, and whether it is `significant`."""
    saved = savings(run)
    rows = run.table.groupby("dataset")[["test_rows", "train_rows"]].mean()
    test_to_train = rows["test_rows"] / rows["train_rows"]
    tests = {
        name: statistics.corrected_t_test(gaps, test_to_train[name])
        for name, gaps in (saved[ours] - saved[rival]).groupby("dataset", sort=False)
    }
    significant = statistics.holm([test.p for test in tests.values()]) < statistics.LEVEL
    means = [test.mean for test in tests.values()]
    return pd.DataFrame({"lead": means, "significant": significant}, list(tests))


def wins(found: pd.DataFrame) -> Wins:
    """From the result of `leads`."""
    return Wins.count(found.itertuples(index=False))


def claims(run: Run, rule: BoosterPair) -> Iterator[Claim]:
    for name, rival in _rivals(rule).items():
        found = leads(run, rule.adacost, rival)
        yield Claim(
            f"AdaCost saves significantly more than {name}",
            "Not claimed",
            f"It {wins(found)}; its lead is {losses.span(found['lead'], 2)} points of savings",
            by_cases((found["lead"] > 0) & found["significant"], "data sets"),
        )


def _rivals(rule: BoosterPair) -> dict[str, str]:
    return {
        "AdaBoost": rule.adaboost,
        "the bagging control": "bagging",
        "gradient boosting with the least-cost decision": "min-risk",
        "our blend with the least-cost decision": "auto",
    }


def _savings_table(run: Run) -> Table:
    by_set = savings(run).groupby("dataset", sort=False)
    means, deviations = by_set.mean(), by_set.std()
    ranking = Findings(run).ranking
    assert ranking is not None

    def cell(name: str, label: str) -> str:
        text = losses.spread(means.loc[name, label], deviations.loc[name, label])
        return Bold(text) if means.loc[name, label] == means.loc[name].max() else text

    rows = [
        [
            label,
            *(cell(name, label) for name in means.index),
            fixed(mean),
            fixed(ranking.mean_ranks[label]),
        ]
        for label, mean in means.mean().sort_values(ascending=False, kind="stable").items()
    ]
    notes = [
        "± is the standard deviation over the splits.",
        "Ranks go by the total loss over a data set's splits, as in the full report. The mean of"
        " the splits' savings can put two close algorithms the other way round.",
        f"Over the ranks, Friedman's test gives {wording.p_clause(ranking.p)}, and Nemenyi's"
        f" critical difference is {ranking.critical_difference:.1f}.",
        "min-risk is histogram gradient boosting, calibrated, with the least-cost decision. bagging"
        " is the control: an equal vote of cost-weighted RIPPER fits.",
        "auto was developed on these sets, and additive on some of them, so their results here are"
        " optimistic.",
        *wording.data_notes(run),
    ]
    header = ["Algorithm", *means.index, "Mean", "Mean rank"]
    return Table("Savings (%)", header, [rows], notes, bold_means="the most saved")


def _leads_table(run: Run) -> Table:
    def row(rule: BoosterPair, name: str, rival: str) -> Row:
        found = leads(run, rule.adacost, rival)
        cells = (
            f"{lead:+.1f}{'†' if clear else ''}" for lead, clear in found.itertuples(index=False)
        )
        return [rule.name, f"{name} ({rival})", *cells, wins(found).brief]

    groups = [[row(rule, *rival) for rival in _rivals(rule).items()] for rule in MATCHED]
    skipped = losses.skipped(run)
    shares = (f"{losses.span(skipped[it.adacost], 0, '%')} with α by {it.name}" for it in MATCHED)
    notes = [
        f"† marks a significant difference. {TEST}",
        LEGEND,
        f"Depending on the data set, AdaCost skips this share of its rounds: {listed(shares)}. A"
        " skipped round's hypothesis gets no vote.",
    ]
    header = ["α by", "Against", *run.datasets, "Data sets"]
    return Table("AdaCost's lead, in points of savings", header, groups, notes, left=(0, 1))
