"""The product on the Fraud Detection Handbook's raw log, which is simulated, beside its peers.

    python benchmarks/handbook.py LOG.parquet [quality] [features] [--first-test DATE]

It needs lightgbm and duckdb, and takes about three minutes. docs/transaction-logs.md says how to
get the log. The protocol is that of the book's chapter 5: four test weeks, each with a model
trained on the 7 days that end 7 days before it. To develop, set --first-test to 2018-07-11 or
earlier, so that the book's weeks stay unseen.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import lightgbm
import numpy as np
import pandas as pd
import yaml
from runner import BENCH, measure
from sklearn.metrics import average_precision_score, roc_auc_score

from adacost_bench.features import History, Log, Recipe
from adacost_bench.features.recipe import HOUR, WEEKDAY
from adacost_bench.report.table import Row, Table, to_markdown

TIME, CARD, TERMINAL = "TX_DATETIME", "CUSTOMER_ID", "TERMINAL_ID"
AMOUNT, FRAUD = "TX_AMOUNT", "TX_FRAUD"
DAY, WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)
OVERHEAD, WEEKS, CARDS_CHECKED = 10, 4, 100
WINDOWS = {"1 day": 86_400, "7 days": 604_800, "30 days": 2_592_000}
HISTORY = History((CARD, TERMINAL), (*WINDOWS.values(),), WINDOWS["7 days"], AMOUNT)
LIGHTGBM = {
    "objective": "binary",
    "num_iterations": 100,
    "learning_rate": 0.07,
    "num_leaves": 12,
    "lambda_l2": 10,
    "feature_fraction": 0.6,
    "num_threads": 1,
    "verbose": -1,
}


def quality(rows: pd.DataFrame, options: argparse.Namespace) -> Iterator[Row]:
    starts = pd.date_range(options.first_test, periods=WEEKS, freq=WEEK)
    ours, percent_loss, seconds, gigabytes = run_product(options)
    theirs, their_seconds = run_lightgbm(rows, starts)
    assert ours.index.sort_values().equals(theirs.index.sort_values())
    assert np.isclose(percent_loss, money_lost(rows.join(ours, how="inner")))
    figures = [
        (*book_figures(rows, answers["score"], starts), money_lost(rows.join(answers, how="inner")))
        for answers in (ours, theirs)
    ]
    names = [
        "ROC AUC (the book's best: 0.874)",
        "Average precision (the book's best: 0.687)",
        "Card precision at 100 (the book's best: 0.303)",
        f"%loss at overhead {OVERHEAD}, all rows",
    ]
    for name, own, peer in zip(names, *figures, strict=True):
        yield [name, f"{own:#.4g}", "LightGBM", f"{peer:#.4g}", ""]
    yield timed("CPU time of the four fits", seconds, "LightGBM", their_seconds)
    yield ["The whole run's memory", f"{gigabytes:.2f} GB", "", "", ""]


def run_product(options: argparse.Namespace) -> tuple[pd.DataFrame, float, float, float]:
    """The held-out answers by row, the %loss, the fits' CPU seconds and the peak gigabytes."""
    source = {"file": str(options.log.resolve()), "target": FRAUD, "amount": AMOUNT, "date": TIME}
    periods = {"train": "7d", "test": "7d", "first_test": options.first_test, "folds": WEEKS}
    config = {
        "datasets": [{**source, "label_delay": "7d", "history": [CARD, TERMINAL]}],
        "cost": {"model": "fraud", "overhead": OVERHEAD},
        "split": {"kind": "rolling", **periods},
        "algorithms": [options.algorithm],
    }
    with tempfile.TemporaryDirectory() as folder:
        path, out, answers = (Path(folder, name) for name in ("log.yaml", "run", "answers.parquet"))
        path.write_text(yaml.safe_dump(config))
        run = measure(*BENCH, "run", path, "--out", out, "--jobs", options.jobs)
        subprocess.run([*BENCH, "predictions", out, "--out", answers], check=True)
        summary, splits = (pd.read_csv(out / name) for name in ("summary.csv", "splits.csv"))
        return (
            pd.read_parquet(answers).set_index("row")[["score", "flag"]],
            summary["pct_loss"].item(),
            splits["cpu_seconds"].sum(),
            run.gigabytes,
        )


def run_lightgbm(rows: pd.DataFrame, starts: pd.DatetimeIndex) -> tuple[pd.DataFrame, float]:
    """Its answers on our features, with the least-cost decision, and its CPU seconds."""
    features = features_of(log_of(rows)).assign(amount=rows[AMOUNT])
    scores, seconds = [], 0.0
    for start in starts:
        train, test = (in_week(rows, first) for first in (start - 2 * WEEK, start))
        data = lightgbm.Dataset(features[train].to_numpy(), rows.loc[train, FRAUD])
        began = time.process_time()
        model = lightgbm.train(LIGHTGBM, data)
        seconds += time.process_time() - began
        chances = model.predict(features[test].to_numpy(), num_threads=1)
        scores.append(pd.Series(chances, rows.index[test]))
    score = pd.concat(scores)
    flag = score * rows.loc[score.index, AMOUNT] > OVERHEAD
    return pd.DataFrame({"score": score, "flag": flag}), seconds


def in_week(rows: pd.DataFrame, start: pd.Timestamp) -> pd.Series:
    return rows[TIME].between(start, start + WEEK, inclusive="left")


def money_lost(rows: pd.DataFrame) -> float:
    fraud, flag = rows[FRAUD] == 1, rows["flag"].astype(bool)
    recoverable = (rows[AMOUNT] - OVERHEAD).clip(lower=0)
    lost = recoverable[fraud & ~flag].sum() + OVERHEAD * (flag & ~fraud).sum()
    return 100 * lost / recoverable[fraud].sum()


def book_figures(rows: pd.DataFrame, scores: pd.Series, starts: pd.DatetimeIndex) -> np.ndarray:
    """ROC AUC, average precision and card precision, as means over the weeks."""
    rows = rows.assign(day=rows[TIME].dt.normalize(), score=scores)
    figures = []
    for start in starts:
        frauds = rows[(rows[FRAUD] == 1) & (rows["day"] >= start - 2 * WEEK)]
        known_from = frauds.groupby(CARD)["day"].min() + WEEK + DAY
        week = rows[in_week(rows, start)]
        # The book leaves out a card once one of its frauds is known: it would be blocked.
        week = week[~(week[CARD].map(known_from) <= week["day"])]
        ranking = (
            metric(week[FRAUD], week["score"])
            for metric in (roc_auc_score, average_precision_score)
        )
        figures.append([*ranking, card_precision(week)])
    return np.mean(figures, axis=0)


def card_precision(week: pd.DataFrame) -> float:
    """The share of frauds among each day's top cards, without those found on an earlier day."""
    found: set[int] = set()
    shares = []
    for _, day in week.groupby("day"):
        cards = day[~day[CARD].isin(found)].groupby(CARD)[["score", FRAUD]].max()
        checked = cards.nlargest(CARDS_CHECKED, "score")
        found.update(checked.index[checked[FRAUD] == 1])
        shares.append(checked[FRAUD].sum() / CARDS_CHECKED)
    return float(np.mean(shares))


def features(rows: pd.DataFrame, _: argparse.Namespace) -> Iterator[Row]:
    whole, tenth = log_of(rows), log_of(rows[rows[CARD] % 10 == 0])
    ours, on_a_tenth = (least_seconds(lambda log=log: features_of(log)) for log in (whole, tenth))
    measured, began = features_of(whole), time.process_time()
    peer = duckdb_features(rows)
    theirs = time.process_time() - began
    np.testing.assert_allclose(measured[list(peer)], peer.astype(float), rtol=1e-9)
    name, peers = f"Time a feature, of {measured.shape[1]}", f"DuckDB, of {peer.shape[1]}"
    yield timed(name, ours / measured.shape[1], peers, theirs / peer.shape[1])
    name, peers = f"Features of {len(whole):,} rows", f"{len(tenth):,} rows"
    yield timed(name, ours, peers, on_a_tenth)


def log_of(rows: pd.DataFrame) -> Log:
    ids, labels = rows[[CARD, TERMINAL]], rows[FRAUD].to_numpy(np.float64)
    return Log.of(len(rows), rows[TIME].to_numpy(), None, ids, {AMOUNT: rows[AMOUNT]}, labels)


def features_of(log: Log) -> pd.DataFrame:
    recipe = Recipe(HISTORY.with_all_features(), (HOUR, WEEKDAY))
    matrix = recipe.features(log, {History.name: HISTORY.events(log)})
    return pd.DataFrame(matrix, columns=list(recipe.columns.names), copy=False)


def duckdb_features(rows: pd.DataFrame) -> pd.DataFrame:
    """Our counts and mean amounts, by window functions on one thread."""
    columns = ", ".join(
        f"{function} OVER (PARTITION BY {entity} ORDER BY {TIME} RANGE BETWEEN "
        f"INTERVAL '{window}' PRECEDING AND INTERVAL '1 millisecond' PRECEDING) "
        f'AS "{entity}: {name} over {window}"'
        for entity in (CARD, TERMINAL)
        for window in WINDOWS
        for name, function in (("rows", "count(*)"), ("mean amount", f"avg({AMOUNT})"))
    )
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("log", rows.reset_index(names="number"))
        return database.sql(f"SELECT {columns} FROM log ORDER BY number").df()


def least_seconds(work: Callable[[], object]) -> float:
    """The best of three, since the first also pays for fresh memory."""
    times = []
    for _ in range(3):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def timed(name: str, ours: float, peer: str, theirs: float) -> Row:
    return [name, f"{ours:.3g} s", peer, f"{theirs:.3g} s", f"{ours / theirs:.3g}"]


def main() -> None:
    parts = {part.__name__: part for part in (quality, features)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts), type=parts.__getitem__)
    parser.add_argument("--first-test", default="2018-08-08")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--jobs", default="2")
    options = parser.parse_args()
    rows = pd.read_parquet(options.log).reset_index(drop=True)
    lines = [line for part in options.parts or parts.values() for line in part(rows, options)]
    title = f"{options.algorithm} on the Handbook's simulated log, from {options.first_test}"
    header = ["Measure", "Ours", "Peer", "Peer's", "Ratio"]
    print(to_markdown(Table(title, header, [lines], left=(0, 2))))


if __name__ == "__main__":
    main()
