"""Runs built by hand, with no fitting."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from adacost_bench.store.results import DatasetInfo, Result, Run

PAPER = {"cripper": 1, "adaboost": 5, "adacost": 5}
_BY_ROUND = ("loss", "excess", "flagged", "errors", "training_cost", "bound")


def result(excess, setting=2.0, **changes):
    """100 test rows. The excess is by round, and the loss is 10 more."""
    excess = np.atleast_1d(excess).astype(float).tolist()
    fields = {
        "setting": setting,
        "train_rows": 900,
        "test_rows": 100,
        "reference_excess": 200.0,
        "loss_flag_none": 110.0,
        "loss_flag_all": 160.0,
        "loss": [value + 10 for value in excess],
        "excess": excess,
        "flagged": [20] * len(excess),
        "errors": [5] * len(excess),
        "cpu_seconds": 0.5,
    }
    return Result(**fields | changes)


def info(name, **changes):
    fields = {"rows": 1000, "positives": 200, "features": 7, "split": "10-fold cross-validation"}
    return DatasetInfo(name, **fields | changes)


def run_of(cells, cost_model="ratio", infos=(), names=None, **changes):
    """From (data set, label, a Result for each split)."""
    rows = []
    for dataset, label, results in cells:
        for split, one in enumerate(results, 1):
            fields = asdict(one)
            for n in range(len(one.loss)):
                at_round = {key: fields[key] and fields[key][n] for key in _BY_ROUND}
                where = {"dataset": dataset, "algorithm": label, "split": f"fold {split}"}
                final = n + 1 == len(one.loss)
                rows.append(where | {"round": n + 1, "final": final} | fields | at_round)
    datasets = {name: info(name) for name, _, _ in cells} | {one.name: one for one in infos}
    algorithms = {label: label for _, label, _ in cells} | (names or {})
    table = pd.DataFrame([{k: np.nan if v is None else v for k, v in r.items()} for r in rows])
    return Run("trial", cost_model, datasets, algorithms, table, **changes)


def random_run(algorithms=PAPER, datasets=("a", "b"), settings=(2, 3), splits=3, **changes):
    """`algorithms` gives each label's number of rounds."""
    rng = np.random.default_rng(0)
    regression = changes.get("cost_model") == "squared-error"
    undecided = dict.fromkeys(["flagged", "errors", "loss_flag_none", "loss_flag_all"])

    def one(level, rounds, setting):
        decay = 0.6 + 0.4 / np.arange(1, rounds + 1)
        extra = dict(undecided) if regression else {}
        if rounds > 1 and not regression:
            extra = {"training_cost": list(level * decay**4), "bound": list(3 * level * decay**2)}
        return result(level * decay * rng.uniform(0.7, 1.3, rounds), setting, **extra)

    cells = [
        (name, label, [one(12 * (d + 1) / (1 + a / 9), rounds, setting) for _ in range(splits)])
        for d, name in enumerate(datasets)
        for setting in settings
        for a, (label, rounds) in enumerate(algorithms.items())
    ]
    return run_of(cells, **changes)
