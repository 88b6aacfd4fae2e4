"""The worked example of the paper's §2.4, rerun on the same row of breast-cancer."""

from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.config import Experiment
from adacost_bench.learners.boosting import AdaBoostClassifier, AdaCostClassifier
from adacost_bench.learners.boosting.updates import paper_beta
from adacost_bench.paper.contests import Reading
from adacost_bench.runner.plan import make_plan

ROW = (4, 1, 1, 3, 1, 5, 2, 1, 1)  # Malignant, and so of cost 1.
COST = {True: 1, False: 0.33}

PRINTED = pd.Series(
    {
        "Weight at the start": 0.002849,
        "Round 1's vote for malignant": -0.972,
        "AdaBoost's first α": 1.48027,
        "AdaCost's first α": 1.481265,
        "Weight after AdaBoost's round 1": 0.013,
        "Weight after AdaCost's round 1": 0.033,
        "AdaBoost is right after round 2": 0,
        "AdaCost is right after round 2": 1,
    }
)


def rerun(table2: Experiment, reading: Reading) -> pd.DataFrame:
    """PRINTED's quantities, and each booster's Z, for each training fold that holds the row.

    The paper's starting weight is that of a training fold, but it does not say which.
    """
    plan = make_plan(table2.only(["breast-cancer"], ["cripper"]))
    data = plan.data["breast-cancer"]
    X, y = data.dataset.X, data.dataset.y
    (row,) = np.flatnonzero((X.to_numpy() == ROW).all(axis=1) & y)
    seeds = {job.split: job.spec.estimator.random_state for job in plan.jobs}
    return pd.DataFrame(
        _two_rounds(X.iloc[split.train], y[split.train], X.iloc[[row]], seeds[split.name], reading)
        for split in data.splitting.splits
        if row in split.train
    )


def _two_rounds(
    X: pd.DataFrame, y: np.ndarray, row: pd.DataFrame, seed: int, reading: Reading
) -> dict[str, float]:
    start = 1 / np.where(y, COST[True], COST[False]).sum()
    found = {"Weight at the start": start}
    rules: dict[str, Any] = {"alpha": reading.alpha, "negative_alpha": reading.negative_alpha}
    models = {
        name: kind(n_estimators=2, **rules, random_state=seed).fit(X, y, cost=COST)
        for name, kind in (("AdaBoost", AdaBoostClassifier), ("AdaCost", AdaCostClassifier))
    }
    # Both boosters start from the same hypothesis.
    vote = next(models["AdaBoost"].staged_decision_function(row)) / models["AdaBoost"].alphas_[0]
    for name, model in models.items():
        beta = paper_beta(np.sign(vote), np.ones(1)) if name == "AdaCost" else 1
        alpha, Z = model.alphas_[0], model.z_[0]
        found |= {
            "Round 1's vote for malignant": vote[0],
            f"{name}'s first α": alpha,
            f"{name}'s first Z": Z,
            f"Weight after {name}'s round 1": (start * np.exp(-alpha * vote * beta) / Z)[0],
            f"{name} is right after round 2": float(model.predict(row)[0]),
        }
    return found
