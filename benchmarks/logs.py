"""`init` and then `auto` on five logs, beside LightGBM on features written for each log.

    python benchmarks/logs.py FOLDER [LOG ...] [--earlier N] [--keep FOLDER]

It needs lightgbm, and takes about five minutes. FOLDER must hold the files that LOGS names.
`init` is told the label delay and the first test day, so that its trials end before that day.
Then only the costs and the test period are edited. To develop, use --earlier 1 or more: it moves
the test back by so many of its own lengths, and the published periods stay unseen.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import average_precision_score

from adacost_bench import config, runner
from adacost_bench.cli import main as command
from adacost_bench.config.init import write_config
from adacost_bench.report.table import Row, Table, to_markdown

DAY = pd.Timedelta(days=1)
DRAWS = 1_000
LIGHTGBM = {"objective": "binary", "learning_rate": 0.03, "num_leaves": 15, "lambda_l2": 10}
LIGHTGBM |= {"feature_fraction": 0.6, "min_data_in_leaf": 30, "num_threads": 1, "verbose": -1}


@dataclass(frozen=True)
class Log:
    """`script` gives the columns time, positive and stake, and then the features."""

    file: str
    target: str
    script: Callable[[Path], pd.DataFrame]
    cost: dict[str, object]
    first_test: pd.Timestamp
    test_days: int
    delay_days: int = 0
    folds: int = 1
    train_days: int | None = None  # Where the log's own benchmark fixes them.
    related: tuple[str, ...] = ()


def in_window(rows: pd.DataFrame, entity: str, values: pd.Series, days: int) -> pd.Series:
    """The sum of an entity's values over the days strictly before each row. Rows are in order."""
    table = pd.DataFrame({"time": rows["time"], "id": rows[entity], "value": values * 1.0})
    table = table.sort_values("id", kind="stable")
    windows = table.groupby("id").rolling(f"{days}D", on="time", closed="left")["value"]
    return pd.Series(windows.sum().fillna(0).to_numpy(), table.index).sort_index()


def as_known_at(rows: pd.DataFrame, facts: pd.DataFrame, key: str) -> pd.DataFrame:
    """For each row, its key's latest facts from strictly before it."""
    ours = rows[[key, "time"]].sort_values("time")
    joined = pd.merge_asof(ours, facts, on="time", by=key, allow_exact_matches=False)
    return joined.set_index(ours.index).drop(columns=[key, "time"])


def no_shows(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, parse_dates=["ScheduledDay", "AppointmentDay"])
    booked = rows["ScheduledDay"].dt.tz_localize(None)
    rows["time"] = rows["AppointmentDay"].dt.tz_localize(None)
    rows["positive"] = rows["No-show"] == "Yes"
    by_day = rows.groupby(["PatientId", "time"])["positive"].agg(visits="size", missed="sum")
    past = by_day.groupby("PatientId").cumsum().reset_index().sort_values("time")
    own = ["Age", "Scholarship", "Hipertension", "Diabetes", "Alcoholism", "SMS_received"]
    table = rows[["time", "positive", *own]].join(as_known_at(rows, past, "PatientId"))
    return table.assign(
        stake=1.0,
        missed_share=table["missed"] / table["visits"],
        days_waited=(rows["time"] - booked.dt.normalize()) / DAY,
        hour_booked=booked.dt.hour,
        weekday=rows["time"].dt.day_of_week,
        place=rows["Neighbourhood"].astype("category"),
    )


def loans(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, parse_dates=["approveddate"]).rename(columns={"approveddate": "time"})
    dates = ["closeddate", "firstduedate", "firstrepaiddate"]
    earlier = pd.read_csv(path.with_name("earlier-loans.csv.gz"), parse_dates=dates)
    earlier = earlier.sort_values("closeddate", ignore_index=True)
    late = (earlier["firstrepaiddate"] - earlier["firstduedate"]) / DAY
    by_customer = late.groupby(earlier["customerid"])
    past = earlier[["customerid"]].assign(
        time=earlier["closeddate"],
        closed=earlier["closeddate"],
        last_late=late,
        worst_late=by_customer.cummax(),
        mean_late=by_customer.cumsum() / (by_customer.cumcount() + 1),
    )
    table = rows[["time", "loannumber", "loanamount", "termdays"]]
    table = table.join(as_known_at(rows, past, "customerid"))
    return table.assign(
        positive=rows["good_bad_flag"] == "Bad",
        stake=rows["loanamount"],
        closed=(table["time"] - table["closed"]) / DAY,
        interest=rows["totaldue"] / rows["loanamount"],
    )


def cards(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, parse_dates=["trans_date_trans_time", "dob"])
    rows = rows.rename(columns={"trans_date_trans_time": "time"}).sort_values("time", kind="stable")
    amount, hour = rows["amt"], rows["time"].dt.hour
    table = rows[["time", "amt"]].assign(
        positive=rows["is_fraud"] == 1,
        stake=amount,
        hour=hour,
        category=rows["category"].astype("category"),
        age=(rows["time"] - rows["dob"]) / DAY,
        pause=rows.groupby("cc_num")["time"].diff() / DAY,
    )
    counted = {
        "rows": hour >= 0,
        "sum": amount,
        "night": (hour + 2) % 24 < 6,
        "large": amount > 200,
    }
    for days in 1, 2, 30:
        for name, values in counted.items():
            table[f"{name}_{days}"] = in_window(rows, "cc_num", values, days)
        table[f"mean_{days}"] = table[f"sum_{days}"] / table[f"rows_{days}"]
    return table.assign(against_usual=amount / table["mean_30"])


def handbook(path: Path) -> pd.DataFrame:
    """The features of the book's chapter 3, and the amount against the customer's mean."""
    rows = pd.read_parquet(path).reset_index(drop=True).rename(columns={"TX_DATETIME": "time"})
    amount, fraud, each = rows["TX_AMOUNT"], rows["TX_FRAUD"], pd.Series(1, rows.index)
    table = rows[["time"]].assign(positive=fraud == 1, stake=amount, amount=amount)
    pending = [in_window(rows, "TERMINAL_ID", values, 7) for values in (each, fraud)]
    for days in 1, 7, 30:
        count, spent = (in_window(rows, "CUSTOMER_ID", values, days) for values in (each, amount))
        labelled, frauds = (
            in_window(rows, "TERMINAL_ID", values, 7 + days) - recent
            for values, recent in zip((each, fraud), pending, strict=True)
        )
        table[f"rows_{days}"], table[f"mean_{days}"] = count, spent / count
        table[f"terminal_rows_{days}"], table[f"risk_{days}"] = labelled, frauds / labelled
    return table.assign(against_usual=amount / table["mean_30"])


def fraud(overhead: float) -> dict[str, object]:
    return {"model": "fraud", "overhead": overhead}


CARDS = Log("", "is_fraud", cards, fraud(100), pd.Timestamp("2020-06-03"), 28, delay_days=7)
LOGS = {
    "no-shows": Log(
        "logs/no-shows.csv.gz",
        "No-show",
        no_shows,
        {"model": "ratio", "ratio": 4},
        pd.Timestamp("2016-05-30"),
        14,
    ),
    "loans": Log(
        "logs/loans.csv.gz",
        "good_bad_flag",
        loans,
        fraud(2000),
        pd.Timestamp("2017-07-18"),
        14,
        related=("logs/earlier-loans.csv.gz", "logs/customers.csv.gz"),
    ),
    "cards-steady": replace(CARDS, file="logs/cards-steady.csv.gz"),
    "cards-drifting": replace(CARDS, file="logs/cards-drifting.csv.gz"),
    "handbook": Log(
        "handbook-log.parquet",
        "TX_FRAUD",
        handbook,
        fraud(10),
        pd.Timestamp("2018-08-08"),
        7,
        delay_days=7,
        folds=4,
        train_days=7,
    ),
}


def run_product(log: Log, folder: Path, out: Path) -> tuple[pd.DataFrame, float, float, float]:
    """The held-out scores and flags by row, the loss, and the CPU seconds of init and the run."""
    began = time.process_time()
    path = write_config(
        *(folder / log.file, log.target, out / "config.yaml"),
        related=[folder / name for name in log.related],
        first_test=log.first_test.date(),
        label_delay=f"{log.delay_days}d",
    )
    written = time.process_time()
    keys = yaml.safe_load(path.read_text()) | {"cost": log.cost, "algorithms": ["auto"]}
    keys["split"] |= {"test": f"{log.test_days}d", "folds": log.folds}
    keys["split"] |= {"train": f"{log.train_days}d"} if log.train_days else {}
    (out / "edited.yaml").write_text(yaml.safe_dump(keys, sort_keys=False))
    run = runner.run(config.load(out / "edited.yaml"), out / "run", jobs=1, report=False).run
    seconds = written - began, time.process_time() - written
    command(
        ["predictions", str(out / "run"), "--out", str(out / "rows.csv")], standalone_mode=False
    )
    answers = pd.read_csv(out / "rows.csv", index_col="row")[["score", "flag"]]
    return answers, run.table.query("final")["loss"].sum(), *seconds


def run_lightgbm(log: Log, table: pd.DataFrame) -> pd.DataFrame:
    """It stops early on the latest quarter of its rows, and is then fitted on all of them."""
    features, scores = table.drop(columns=["time", "positive", "stake"]), []
    for fold in range(log.folds):
        start = log.first_test + fold * log.test_days * DAY
        ages = (start - table["time"]) / DAY - log.delay_days
        train = ages.between(0, log.train_days or np.inf, inclusive="right")
        test = table["time"].between(start, start + log.test_days * DAY, inclusive="left")
        latest = train & (ages <= ages[train].quantile(0.25))
        earlier, later, whole = (
            lightgbm.Dataset(features[rows], table["positive"][rows])
            for rows in (train & ~latest, latest, train)
        )
        stopping = [lightgbm.early_stopping(50, verbose=False)]
        rounds = lightgbm.train(LIGHTGBM, earlier, 2000, [later], callbacks=stopping).best_iteration
        model = lightgbm.train(LIGHTGBM, whole, round(1.15 * rounds))
        scores.append(pd.Series(model.predict(features[test], num_threads=1), table.index[test]))
    score = pd.concat(scores)
    missed, caught, false_alarm = costs(log, table.loc[score.index])
    flag = score * (missed - caught) > (1 - score) * false_alarm
    return pd.DataFrame({"score": score, "flag": flag})


def costs(log: Log, rows: pd.DataFrame) -> tuple[pd.Series, pd.Series, pd.Series]:
    """Of a missed positive, a caught one and a false alarm."""
    stake = rows["stake"]
    if log.cost["model"] == "ratio":
        return log.cost["ratio"] * stake, 0 * stake, stake
    overhead = log.cost["overhead"]
    return stake, stake.clip(upper=overhead), overhead * (stake > overhead)


def daily_losses(log: Log, rows: pd.DataFrame, flag: pd.Series) -> np.ndarray:
    missed, caught, false_alarm = costs(log, rows)
    flag = flag[rows.index].astype(bool)
    lost = caught.where(flag, missed).where(rows["positive"], false_alarm * flag)
    return lost.groupby(rows["time"].dt.normalize()).sum().to_numpy()


def compared(name: str, log: Log, folder: Path, out: Path) -> Row:
    ours, reported, init_seconds, run_seconds = run_product(log, folder, out)
    table = log.script(folder / log.file)
    theirs = run_lightgbm(log, table)
    assert ours.index.sort_values().equals(theirs.index.sort_values())
    rows = table.loc[theirs.index]
    own, peer = (daily_losses(log, rows, answers["flag"]) for answers in (ours, theirs))
    assert np.isclose(own.sum(), reported)
    days = np.random.default_rng(0).integers(len(own), size=(DRAWS, len(own)))
    low, high = np.quantile(own[days].sum(axis=1) / peer[days].sum(axis=1), [0.025, 0.975])
    least, most = (
        daily_losses(log, rows, rows["positive"] & flags).sum() for flags in (True, False)
    )
    precisions = (
        average_precision_score(rows["positive"], answers["score"][rows.index])
        for answers in (ours, theirs)
    )
    return [
        *(name, f"{own.sum():,.0f}", f"{peer.sum():,.0f}"),
        f"{own.sum() / peer.sum():.2f} ({low:.2f} to {high:.2f})",
        ", ".join(f"{100 * (lost.sum() - least) / (most - least):.1f}" for lost in (own, peer)),
        ", ".join(f"{precision:.3f}" for precision in precisions),
        f"{init_seconds:.0f} s, {run_seconds:.0f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("logs", nargs="*", metavar="|".join(LOGS))
    parser.add_argument("--earlier", type=float, default=0)
    parser.add_argument("--keep", type=Path, help="A new folder for the configs and the runs.")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    lines = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.logs or LOGS:
            log = LOGS[name]
            shift = round(options.earlier * log.test_days * log.folds) * DAY
            log = replace(log, first_test=log.first_test - shift)
            lines.append(compared(name, log, options.folder, Path(options.keep or scratch, name)))
    header = ["Log", "Loss", "Script's", "Ratio (95%, by days)", "Share of avoidable loss, %"]
    header += ["Average precision", "CPU of init, of the run"]
    print(to_markdown(Table("init and auto, and then a tailored script", header, [lines])))


if __name__ == "__main__":
    main()
