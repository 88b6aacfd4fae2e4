"""Our savings on the real-cost sets, beside those that Bahnsen published."""

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression

from adacost_bench.config import Experiment
from adacost_bench.costs import Costs
from adacost_bench.paper.losses import spread
from adacost_bench.report.summary import summarise
from adacost_bench.report.table import Row, Table
from adacost_bench.runner.data import prepare
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Run

FAR = 2  # In his standard deviations.

# His savings in percent, as a mean and a standard deviation, by his method and our counterpart.
_SETS = ("tv-churn", "gmsc", "pakdd", "bank")
_PUBLISHED = {
    ("Logistic regression", "min-risk-logistic"): (
        (10.8, 3.2),
        (21.9, 5.4),
        (31.5, 0.9),
        (49.7, 0.8),
    ),
    ("Random forest", "min-risk-forest"): ((8.6, 3.5), (49.2, 0.9), (31.3, 0.9), (48.1, 0.9)),
    ("The best of his 29 methods", "auto"): ((16.5, 2.6), (51.5, 0.8), (31.5, 0.9), (49.7, 0.8)),
}

_NOTES = (
    "His figures are from chapter 9 of Alejandro Correa Bahnsen's thesis, Example-Dependent"
    " Cost-Sensitive Classification (University of Luxembourg, 2015). His logistic regression and"
    " random forest are followed by the least-cost decision, as ours are. His best method is chosen"
    " for each set after the fact, which favours it.",
    "He trains on 50% of the rows, validates on 25% and tests on 25%. We train on all the rows that"
    " we do not test on, which favours us. His pakdd and tv-churn differ from ours by 31 rows, and"
    " he does not use german.",
)
_ON_CALIBRATION = (
    "Where the ranking is weak, savings depend on the calibration. Ours is fitted on held-out"
    " training rows. It then pulls the probabilities towards the share of positives, so few rows"
    " reach the point where a flag pays. The example in his package, costcla 0.6, calibrates on the"
    " test rows' own labels, which inflates savings. We do not know whether the thesis did so."
)


def table(run: Run, savings: pd.DataFrame, experiment: Experiment) -> Table:
    """`savings` has a row for each data set and split, and a column for each algorithm."""
    by_set = savings.groupby("dataset", sort=False)
    means, deviations = by_set.mean(), by_set.std()
    groups, far_below = [], []
    for (method, label), printed in _PUBLISHED.items():
        rows: list[Row] = []
        for name, (his, his_deviation) in zip(_SETS, printed, strict=True):
            if name not in means.index:
                continue
            ours = means.loc[name, label]
            gap = (ours - his) / his_deviation
            figures = spread(his, his_deviation), label, spread(ours, deviations.loc[name, label])
            rows.append(["" if rows else method, name, *figures, f"{gap:+z.1f}"])
            if gap < -FAR:
                far_below.append(_shortfall(run, experiment, name, label))
        groups.append(rows)
    none = f"None of ours is over {FAR} of his standard deviations below his figure."
    notes = [*_NOTES, *([*far_below, _ON_CALIBRATION] if far_below else [none])]
    header = ["His method", "Data set", "His savings", "Our algorithm", "Our savings"]
    header.append("Ours minus his, in his standard deviations")
    return Table("Beside Bahnsen's savings (%)", header, groups, notes, left=(0, 1, 3))


def _shortfall(run: Run, experiment: Experiment, name: str, label: str) -> str:
    prepared = prepare(experiment, experiment.only([name]).datasets[0])
    (cost_model,) = prepared.cost_models
    costs = cost_model.costs(prepared.dataset.cost_columns)
    splits = [answers for _, answers in run.answers((name, cost_model.setting, label))]
    cell = summarise(run).set_index(["dataset", "algorithm"]).loc[name, label]
    low, high = np.quantile(np.concatenate([it.scores for it in splits]), [0.05, 0.95])
    inflated = np.mean([_savings_if_calibrated_on(it, costs[it.places]) for it in splits])
    return (
        f"{label} on {name} is over {FAR} of his standard deviations below his figure. Its ROC AUC"
        f" is {cell['roc_auc']:.2f}, nine in ten of its probabilities lie between {low:.1%} and"
        f" {high:.1%}, and it flags {cell['flagged']:.0%} of the rows. Calibrated on the test rows'"
        f" labels, the same scores would save {inflated:z.1%}."
    )


def _savings_if_calibrated_on(test: Answers, costs: Costs) -> float:
    """Not a fair result. Isotonic regression is equivalent to his method, the ROC convex hull."""
    y = test.target
    probability = IsotonicRegression().fit_transform(test.scores.astype(float), y)
    without_model = min(costs.losses(y, np.full(len(y), it)).sum() for it in (False, True))
    return float(1 - costs.losses(y, costs.cheaper_to_flag(probability)).sum() / without_model)
