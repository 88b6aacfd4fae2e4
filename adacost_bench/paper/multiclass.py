"""The paper's §2.5, which it never measures: each booster against itself without costs."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import RepeatedStratifiedKFold

from adacost_bench.base.arrays import Floats
from adacost_bench.base.files import write_text
from adacost_bench.formatting.text import fixed
from adacost_bench.learners.multiclass import AdaCostMHClassifier, AdaCostMRClassifier
from adacost_bench.report.statistics import corrected_t_test, win_tie_loss
from adacost_bench.report.table import Row, Table, to_markdown

logger = logging.getLogger(__name__)

FOLDS, ROUNDS, SEED = 5, 30, 0
DATASETS = {"digits": (load_digits, 1), "wine": (load_wine, 5)}  # With the repeats of the folds.
BOOSTERS = {"MH": AdaCostMHClassifier, "MR": AdaCostMRClassifier}

_HEADER = (
    *("Data set", "Booster", "Cost, blind", "Cost, aware", "Difference", "SD", "95% interval"),
    *("Win/tie/loss", "%error, blind", "%error, aware", "Rounds skipped"),
)


def write(folder: Path) -> None:
    """Write multiclass.csv, with a row for each split, and its summary multiclass.md."""
    folder.mkdir(parents=True, exist_ok=True)
    splits = pd.DataFrame([record for name in DATASETS for record in measure(name)])
    text = splits.to_csv(index=False, float_format="%.6g", lineterminator="\n")
    write_text(folder / "multiclass.csv", text)
    write_text(folder / "multiclass.md", to_markdown(summary(splits), level=1))
    logger.info("Wrote the boosters for many classes to %s", folder)


def cost_matrix(classes: int) -> Floats:
    """[true, predicted]: the distance between the two numbers, doubled if the answer is too low."""
    true, predicted = np.indices((classes, classes))
    return np.abs(true - predicted) * np.where(predicted < true, 2.0, 1.0)


def measure(dataset: str) -> Iterator[dict[str, Any]]:
    """For each booster and split, the cost and the errors on 100 test rows."""
    load, repeats = DATASETS[dataset]
    X, y = load(return_X_y=True)
    matrix = cost_matrix(y.max() + 1)
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=SEED)
    for name, kind in BOOSTERS.items():
        for split, (train, test) in enumerate(folds.split(X, y)):
            record = {"dataset": dataset, "booster": name, "split": split}
            for arm, cost in {"blind": None, "aware": matrix}.items():
                model = kind(n_estimators=ROUNDS, random_state=SEED + split)
                predicted = model.fit(X[train], y[train], cost=cost).predict(X[test])
                record[f"cost_{arm}"] = 100 * matrix[y[test], predicted].mean()
                record[f"error_{arm}"] = 100 * (predicted != y[test]).mean()
                record[f"skipped_{arm}"] = int((model.alphas_ == 0).sum())
            yield record


def summary(splits: pd.DataFrame) -> Table:
    groups = [
        [_row(part) for _, part in dataset.groupby("booster", sort=False)]
        for _, dataset in splits.groupby("dataset", sort=False)
    ]
    repeats = ", ".join(f"{count} on {name}" for name, (_, count) in DATASETS.items())
    notes = [
        "Cost is per 100 test rows. A mistake costs the distance between the true and the "
        "predicted class number, doubled if the prediction is too low. The matrix is invented, "
        "and was fixed before any result was seen.",
        "Aware is AdaCostMHClassifier or AdaCostMRClassifier fitted with that matrix. Blind is the "
        "same without costs: AdaBoost.MH or AdaBoost.MR. Both have the default settings (RIPPER, "
        f"alpha estimate, negative_alpha skip), {ROUNDS} rounds and the same seeds.",
        f"The data are scikit-learn's bundled sets, in stratified {FOLDS}-fold cross-validation. "
        f"Repeats: {repeats}.",
        "Difference is aware less blind, so below 0 the costs helped. SD is its standard deviation "
        "over the splits, and the interval is Nadeau and Bengio's corrected one. A win is a split "
        "where aware cost less. Rounds skipped is aware's mean.",
    ]
    return Table("Many classes, with and without costs", _HEADER, groups, notes, left=(0, 1))


def _row(splits: pd.DataFrame) -> Row:
    differences = splits["cost_aware"] - splits["cost_blind"]
    test, mean = corrected_t_test(differences, 1 / (FOLDS - 1)), splits.mean(numeric_only=True)
    return [
        *splits[["dataset", "booster"]].iloc[0],
        *map(fixed, [mean["cost_blind"], mean["cost_aware"], test.mean, differences.std()]),
        f"{fixed(test.low)} to {fixed(test.high)}",
        "/".join(map(str, win_tie_loss(differences))),
        *map(fixed, mean[["error_blind", "error_aware", "skipped_aware"]]),
    ]
