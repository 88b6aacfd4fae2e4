"""A learner that tests can hold up, break or kill, and small experiments around it."""

import os
import signal
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_info

from adacost_bench import config, runner
from adacost_bench.report.summary import summarise

FREE_FITS = 4


class Toy(ClassifierMixin, BaseEstimator):
    """Flags the rows above the first column's mean. Files in `orders` tell it to misbehave."""

    def __init__(self, orders=None):
        self.orders = orders

    def fit(self, X, y, sample_weight=None):
        if self.orders:
            obey(Path(self.orders))
        self.classes_ = np.unique(y)
        self.cut_ = np.average(np.asarray(X)[:, 0], weights=sample_weight)
        return self

    def predict(self, X):
        return self.classes_.take(np.asarray(X)[:, 0] > self.cut_, mode="clip")


def obey(orders):
    threads = max(pool["num_threads"] for pool in threadpool_info())
    with (orders / "fits").open("a") as fits:
        fits.write(f"{os.getpid()} {threads}\n")
    if (orders / "fail").exists():
        raise RuntimeError("told to fail")
    if (orders / "warn").exists():
        warnings.warn("told to warn", stacklevel=1)
    if (orders / "die").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if len(fits_in(orders)) > FREE_FITS:
        while (orders / "hold").exists():
            (orders / f"held-{os.getpid()}").touch()
            time.sleep(0.02)


def fits_in(orders):
    """The process and the number of threads of each fit so far."""
    return [tuple(map(int, line.split())) for line in (orders / "fits").read_text().splitlines()]


def held_in(orders):
    return [int(path.name.removeprefix("held-")) for path in orders.glob("held-*")]


def entry(orders=None, label="toy"):
    learner = {"class": "runner.toy.Toy", "orders": orders and str(orders)}
    return {"name": "adaboost", "label": label, "learner": learner}


def cards(rows=120):
    rng = np.random.default_rng(0)
    risk = rng.normal(size=rows).round(3)
    return pd.DataFrame(
        {
            "risk": risk,
            "amount": rng.integers(1, 200, rows),
            "shop": rng.choice(["web", "store"], rows),
            "day": [f"2024-0{1 + row % 4}-15" for row in range(rows)],
            "fraud": (risk + rng.normal(size=rows) > 0.7).astype(int),
        }
    )


CARDS = {"file": "cards.csv", "target": "fraud", "amount": "amount", "date": "day"}


def write_config(folder, **keys):
    """By default 2 ratios x 3 folds of one algorithm: 6 jobs."""
    if not (folder / "cards.csv").exists():
        cards().to_csv(folder / "cards.csv", index=False)
    defaults = {
        "datasets": [CARDS],
        "cost": {"model": "ratio", "ratio": [2, 5]},
        "split": {"folds": 3},
        "rounds": 1,
        "algorithms": [entry()],
    }
    (folder / "toy.yaml").write_text(yaml.safe_dump(defaults | keys))
    return folder / "toy.yaml"


def run(folder, out="out", *, jobs=1, fresh=False, report=False, **keys):
    experiment = config.load(write_config(folder, **keys))
    return runner.run(experiment, folder / out, jobs=jobs, fresh=fresh, report=report)


def numbers(outcome):
    return summarise(outcome.run).to_csv(index=False)


def job_files(out):
    return sorted((out / "adacost-store" / "jobs").glob("*.json"))
