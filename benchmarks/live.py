"""A live decision beside LightGBM's `predict` on one row of ready-made features.

    python benchmarks/live.py [--keep DIR]

The logs are synthetic. Each has 37 days of history for two entities, which is all within reach.
The contestants take turns, so that they share whatever else the machine is doing. Times are CPU
times of one thread. It needs LightGBM, and takes about two minutes.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits

from adacost_bench import load_model
from adacost_bench.config import load
from adacost_bench.datasets.example_log import example_tables
from adacost_bench.model.model import Model
from adacost_bench.service.training import train

CONFIG = """
datasets:
  - {file: log.parquet, target: is_fraud, amount: amount, date: time, label_delay: 7d,
     history: [card, terminal]}
cost: {model: fraud, overhead: 10}
split: {kind: rolling, train: 56d, test: 7d}
algorithms: [auto]
"""
DAYS, DECISIONS, TURN = 37, 3_000, 100
# The past rows, the cards and the terminals.
PASTS = {
    "20,000 past rows": (20_000, 1_000, 400),
    "2 million, of 100 times as many cards and terminals": (2_000_000, 100_000, 40_000),
    "2 million, of the same cards and terminals": (2_000_000, 1_000, 400),
}

Contestant = tuple[Callable[[Any], object], list[Any]]  # A call, and its argument for each turn.


def trained(folder: Path, log: pd.DataFrame) -> Model:
    if not (folder / "model.json").exists():
        log.to_parquet(folder / "log.parquet")
        (folder / "config.yaml").write_text(CONFIG)
        train(load(folder / "config.yaml"), folder / "model.json")
    return load_model(folder / "model.json")


def lightgbm(model: Model, log: pd.DataFrame) -> Contestant:
    """With its default settings, on the model's own features."""
    later = log[-30_000:]
    X = model.features(later, log).rename(columns=lambda name: name.replace(":", ""))
    peer = LGBMClassifier(n_jobs=1, verbose=-1).fit(X, later["is_fraud"])
    return peer.predict, [X[row : row + 1] for row in range(TURN)] * (DECISIONS // TURN)


def live(model: Model, past_rows: int, cards: int, terminals: int) -> Contestant:
    """The rows come as JSON has them, at the pace of the history."""
    random, rows = np.random.default_rng(0), past_rows + DECISIONS
    seconds = random.exponential(DAYS * 86_400 / past_rows, rows).cumsum().astype("timedelta64[s]")
    log = pd.DataFrame(
        {
            "time": np.datetime64("2025-07-01") + seconds,
            "card": pd.Categorical(random.integers(cards, size=rows)),
            "terminal": pd.Categorical(random.integers(terminals, size=rows)),
            "amount": random.lognormal(3.5, 0.9, rows).round(2),
            "is_fraud": (random.random(rows) < 0.01).astype(int),
        }
    )
    coming = log[past_rows:].drop(columns="is_fraud")
    coming = coming.astype(dict.fromkeys(["time", "card", "terminal"], str))
    return model.live(log[:past_rows]).decide, coming.to_dict("records")


def milliseconds(contestants: dict[str, Contestant]) -> pd.DataFrame:
    times: dict[str, list[float]] = {name: [] for name in contestants}
    for start in range(0, DECISIONS, TURN):
        for name, (call, arguments) in contestants.items():
            for argument in arguments[start : start + TURN]:
                began = time.thread_time()
                call(argument)
                times[name].append(1_000 * (time.thread_time() - began))
    return pd.DataFrame(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the model")
    options = parser.parse_args()
    log = example_tables()[0].drop(columns="card_issued")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        model = trained(folder, log)
        contestants = {"LightGBM's `predict`": lightgbm(model, log)}
        contestants |= {f"`decide`, {name}": live(model, *past) for name, past in PASTS.items()}
        times = milliseconds(contestants)
    print("| One row | Mean | 99th percentile | Mean over LightGBM's |\n|---|--:|--:|--:|")
    for name, own in times.items():
        ratio = own.mean() / times.iloc[:, 0].mean()
        print(f"| {name} | {own.mean():.2f} ms | {own.quantile(0.99):.2f} ms | {ratio:.2f} |")


if __name__ == "__main__":
    main()
