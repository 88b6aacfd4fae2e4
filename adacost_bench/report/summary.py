"""A run's long table, added up: the tables of summary.csv, rounds.csv and splits.csv."""

import numpy as np
import pandas as pd

from adacost_bench.formatting.spreadsheet import FLOAT_FORMAT
from adacost_bench.metrics.metric import share
from adacost_bench.metrics.standard import FLAG_EVERY_ROW
from adacost_bench.report.measuring import all_metrics
from adacost_bench.store.results import Run

CELL = ["dataset", "setting", "algorithm"]

_SCORES = ["pct_loss", "loss", "savings", "flagged", "error_rate"]
_TRIVIAL = ["loss_flag_none", "loss_flag_all"]
_SUMMED = [
    "budgeted",
    "test_weight",
    "reference_excess",
    "excess",
    "loss",
    "flagged",
    "errors",
    *_TRIVIAL,
]
_TRAINING = ["training_cost", "bound"]


def summarise(run: Run) -> pd.DataFrame:
    """A row for each data set, setting and algorithm, after the last round."""
    totals = _total(final_rows(run), CELL, _summed(run))
    cells = _scored(_with_metrics(totals, run, CELL[:2]), run, per_repeat=True)
    figures = [*_SCORES, *_TRIVIAL, *_last_columns(run)]
    cells[figures] = cells[figures].map(rounded).astype(float)
    return cells[[*CELL, *_SCORES, *_TRIVIAL, "synthetic", *_last_columns(run)]]


def summarise_rounds(run: Run) -> pd.DataFrame:
    """A row for each data set, setting, algorithm and round."""
    keys = [*CELL, "round"]
    totals = _total(_with_every_round(_rows(run)), keys, _SUMMED + _TRAINING)
    return _scored(totals, run, per_repeat=True)[[*keys, *_SCORES, *_TRAINING, "synthetic"]]


def summarise_splits(run: Run) -> pd.DataFrame:
    """A row for each data set, setting, algorithm and split, after the last round."""
    measured = _with_metrics(final_rows(run), run, ["dataset", "setting", "split"])
    splits = _scored(measured, run, per_repeat=False)
    splits = splits.rename(columns={"round": "rounds"})
    sums = ["excess", "reference_excess", *_TRIVIAL, "train_rows", "test_rows"]
    fit = ["rounds", "skipped_rounds", "cpu_seconds", "choice"]
    return splits[[*CELL, "split", *_SCORES, *sums, *fit, "synthetic", *_last_columns(run)]]


def final_rows(run: Run) -> pd.DataFrame:
    """The long table's rows for each fit's last round."""
    rows = _rows(run)
    rows = rows[rows["final"]].reset_index(drop=True)
    # Format 1 lacks these. They follow from its sums, unless some mistakes gain money.
    least = rows["loss"] - rows["excess"]
    most = rows["loss_flag_none"] + rows["loss_flag_all"] - least
    return rows.fillna({"least_loss": least, "most_loss": most})


def never_voted(splits: pd.DataFrame) -> pd.Series:
    """Which of `summarise_splits`' fits skipped every round."""
    return splits["skipped_rounds"] >= splits["rounds"]


def pct_loss(rows: pd.DataFrame) -> pd.Series:
    return 100 * share(rows["excess"], rows["reference_excess"])


def rounded(value: float) -> float:
    """As the CSV files have it. Losses that agree to these digits are a tie."""
    return float(FLOAT_FORMAT % value) + 0.0  # Adding zero turns -0 into 0.


def _rows(run: Run) -> pd.DataFrame:
    """The long table with known types, which an empty table or a column of None lacks."""
    types = {
        **dict.fromkeys(["dataset", "algorithm", "split", "choice"], "str"),
        **dict.fromkeys(["setting", "cpu_seconds", *_summed(run), *_TRAINING], "float64"),
        **dict.fromkeys(["least_loss", "most_loss", "savings_variance"], "float64"),
        **dict.fromkeys(["round", "train_rows", "test_rows", "skipped_rounds"], "int64"),
        "final": "bool",
    }
    rows = run.table.reindex(columns=list(types)).astype(types).reset_index(drop=True)
    rows = rows.fillna({"test_weight": rows["test_rows"], "budgeted": 0})  # For format 1.
    return _with_best_other_action(rows, run.table.reset_index(drop=True))


def _with_best_other_action(rows: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Beyond yes or no, `loss_flag_all` is of the action, bar the first, that is best overall."""
    constant = table.filter(regex=r"^constant_loss\.\d+$")
    if constant.empty:
        return rows.assign(best_other_action=1)
    by_cell = constant.mul(rows["final"], axis=0).groupby([rows[key] for key in CELL], dropna=False)
    best = by_cell.transform("sum", min_count=1).fillna(np.inf).to_numpy().argmin(axis=1)
    losses = pd.Series(constant.to_numpy()[rows.index, best])
    replaced = {name: losses.fillna(rows[name]) for name in ("loss_flag_all", FLAG_EVERY_ROW)}
    return rows.assign(best_other_action=best + 1, **replaced)


def _with_every_round(rows: pd.DataFrame) -> pd.DataFrame:
    """A fit that stopped before the others of its cell counts with its last model from then on."""
    cells = rows.groupby(CELL, sort=False, dropna=False)
    lacking = (cells["round"].transform("max") - rows["round"]).where(rows["final"], 0)
    if not lacking.any():
        return rows
    padded = rows.loc[rows.index.repeat(lacking + 1)]
    padded["round"] += padded.groupby(level=0).cumcount().to_numpy()
    return padded


def _total(rows: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    return rows.groupby(keys, sort=False, dropna=False)[columns].sum(skipna=False).reset_index()


def _summed(run: Run) -> list[str]:
    totals = (column for metric in all_metrics(run).values() for column in metric.columns)
    return list(dict.fromkeys([*_SUMMED, *totals]))


def _last_columns(run: Run) -> list[str]:
    metrics = [name for name in all_metrics(run) if name not in _SCORES]
    return [*metrics, "savings_baseline"] if "baseline" in run.config else metrics


def _with_metrics(sums: pd.DataFrame, run: Run, same_rows: list[str]) -> pd.DataFrame:
    """Results that agree in the columns `same_rows` were tested on the same rows."""
    sums = sums.assign(**{name: metric.of(sums) for name, metric in all_metrics(run).items()})
    if "baseline" not in run.config:
        return sums
    own = sums["loss"].where(sums["algorithm"] == run.config["baseline"])
    baseline = own.groupby([sums[key] for key in same_rows], dropna=False).transform("max")
    return sums.assign(savings_baseline=1 - share(sums["loss"], baseline))


def _scored(sums: pd.DataFrame, run: Run, per_repeat: bool) -> pd.DataFrame:
    infos = [run.datasets[name] for name in sums["dataset"].tolist()]
    repeats = np.array([info.repeats if per_repeat else 1 for info in infos])
    # Under a budget, flagging all is not allowed.
    baseline = sums[_TRIVIAL].min(axis=1).where(sums["budgeted"] == 0, sums["loss_flag_none"])
    return sums.assign(
        pct_loss=pct_loss(sums),
        savings=1 - share(sums["loss"], baseline),
        flagged=share(sums["flagged"], sums["test_weight"]),
        error_rate=share(sums["errors"], sums["test_weight"]),
        synthetic=np.array([info.synthetic for info in infos], dtype=bool),
        **{column: sums[column] / repeats for column in ["loss", *_TRIVIAL]},
    )
