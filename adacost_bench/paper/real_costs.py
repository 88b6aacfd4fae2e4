"""real-costs.md: AdaCost and its rivals on five real data sets, beside Bahnsen's results."""

from collections.abc import Iterator

import pandas as pd

from adacost_bench.formatting.text import fixed, listed
from adacost_bench.paper import losses, published
from adacost_bench.paper.alpha_rules import MATCHED, AlphaRule
from adacost_bench.paper.verdicts import Claim, by_cases
from adacost_bench.paper.wins import LEGEND, Wins
from adacost_bench.report import statistics, wording
from adacost_bench.report.summary import summarise_splits
from adacost_bench.report.table import Bold, Row, Table, to_markdown
from adacost_bench.store.results import Run

FAR = 2  # In Bahnsen's standard deviations.
TEST = (
    "Significance is by the corrected t-test at 5% on the savings of the repeated hold-outs. These"
    " comparisons were fixed before the run, so Holm's correction is over the data sets of each."
)

_OUR_COUNTERPARTS = {
    "Logistic regression": "min-risk-logistic",
    "Random forest": "min-risk-forest",
    "The best of his 29 methods": "auto",
}
_INTRODUCTION = """\
# Real costs

`make reproduce` writes this page. It asks whether AdaCost pays on [five real data sets]\
(../docs/datasets.md#sets-with-their-own-costs) whose costs differ from row to row. Every \
algorithm gets the same splits: {split}.

Figures are savings in percent, as Bahnsen defines them: the share saved of the cost of flagging \
no row or every row, whichever is cheaper. [The full report](real-costs/) has other metrics, and \
[the claims page](claims.md) has the verdicts.
"""


def write_up(run: Run) -> str:
    splits = listed(dict.fromkeys(info.split for info in run.datasets.values()))
    parts = [_savings_table(run), _leads_table(run), _bahnsen_table(run)]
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


def claims(run: Run, rule: AlphaRule) -> Iterator[Claim]:
    for name, rival in _rivals(rule).items():
        found = leads(run, rule.adacost, rival)
        yield Claim(
            f"AdaCost saves more than {name}",
            "Not claimed",
            f"It {wins(found)}; its lead is {losses.span(found['lead'])} points of savings",
            by_cases(found["lead"] > 0, "data sets"),
        )


def _rivals(rule: AlphaRule) -> dict[str, str]:
    return {
        "AdaBoost": rule.adaboost,
        "the bagging control": "bagging",
        "the least-cost decision": "min-risk",
    }


def _spread(mean: float, deviation: float) -> str:
    return f"{fixed(mean)} ± {fixed(deviation)}"


def _savings_table(run: Run) -> Table:
    by_set = savings(run).groupby("dataset", sort=False)
    means, deviations = by_set.mean(), by_set.std()
    ranking = statistics.rank(-means)

    def cell(name: str, label: str) -> str:
        text = _spread(means.loc[name, label], deviations.loc[name, label])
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
        f"Over the ranks, Friedman's test gives {wording.p_clause(ranking.p)}, and Nemenyi's"
        f" critical difference is {ranking.critical_difference:.1f}.",
        "min-risk is histogram gradient boosting, calibrated, with the least-cost decision. bagging"
        " is the control: an equal vote of cost-weighted RIPPER fits.",
        "auto and additive were developed on these sets, so their results here are optimistic.",
        *wording.data_notes(run),
    ]
    header = ["Algorithm", *means.index, "Mean", "Mean rank"]
    return Table("Savings (%)", header, [rows], notes, bold_means="the most saved")


def _leads_table(run: Run) -> Table:
    def row(rule: AlphaRule, name: str, rival: str) -> Row:
        found = leads(run, rule.adacost, rival)
        cells = (
            f"{lead:+z.1f}{'†' if clear else ''}" for lead, clear in found.itertuples(index=False)
        )
        return [rule.name, f"{name} ({rival})", *cells, wins(found).brief]

    groups = [[row(rule, *rival) for rival in _rivals(rule).items()] for rule in MATCHED]
    skipped = losses.skipped(run)
    shares = (f"{losses.span(skipped[it.adacost], 0, '%')} with α by {it.name}" for it in MATCHED)
    notes = [
        f"† marks a significant difference. {TEST}",
        LEGEND,
        f"Depending on the data set, AdaCost skips this share of its rounds: {listed(shares)}. The"
        " more it skips, the nearer it is to the control.",
    ]
    header = ["α by", "Against", *run.datasets, "Data sets"]
    return Table("AdaCost's lead, in points of savings", header, groups, notes, left=(0, 1))


def _bahnsen_table(run: Run) -> Table:
    by_set = savings(run).groupby("dataset", sort=False)
    means, deviations = by_set.mean(), by_set.std()
    groups, far_below = [], []
    for method, label in _OUR_COUNTERPARTS.items():
        rows: list[Row] = []
        for name, printed in zip(published.BAHNSEN_SETS, published.BAHNSEN[method], strict=True):
            if name not in means.index:
                continue
            (his, spread), ours = (100 * it for it in printed), means.loc[name, label]
            gap = (ours - his) / spread
            figures = _spread(his, spread), label, _spread(ours, deviations.loc[name, label])
            rows.append(["" if rows else method, name, *figures, f"{gap:+z.1f}"])
            if gap < -FAR:
                far_below.append(f"{label} on {name}")
        groups.append(rows)
    notes = [
        "His figures are from chapter 9 of Alejandro Correa Bahnsen's thesis, \"Example-Dependent"
        ' Cost-Sensitive Classification" (University of Luxembourg, 2015). His logistic regression'
        " and random forest are followed by the least-cost decision, as ours are. His best"
        " method is chosen for each set after the fact.",
        "He trains on 50% of the rows, validates on 25% and tests on 25%. We train on all the rows"
        " that we do not test on, which favours us. His pakdd and tv-churn differ from ours by 31"
        " rows, and he does not use german.",
        f"Over {FAR} of his standard deviations below his figure: {listed(far_below)}."
        if far_below
        else f"None of ours is over {FAR} of his standard deviations below his figure.",
    ]
    header = ["His method", "Data set", "His savings", "Our algorithm", "Our savings"]
    header.append("Ours minus his, in his standard deviations")
    return Table("Beside Bahnsen's savings (%)", header, groups, notes, left=(0, 1, 3))
