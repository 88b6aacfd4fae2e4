"""Which rows train and which test: cross-validation, month pairs, or a set's own test rows."""

import logging
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from adacost_bench.base.errors import InputError

logger = logging.getLogger(__name__)

Rows = NDArray[np.intp]


class CrossValidation(BaseModel):
    """Each row is tested once a repeat. Folds are stratified when there are classes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["cv"] = "cv"
    folds: int = Field(default=10, ge=2, le=1000)
    repeats: int = Field(default=1, ge=1, le=100)


class MonthPairs(BaseModel):
    """Train on one calendar month, and test on the month `gap` months later."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["month-pairs"] = "month-pairs"
    gap: int = Field(default=2, ge=1, le=120)


Scheme = CrossValidation | MonthPairs


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers, in ascending order."""

    name: str
    train: Rows
    test: Rows


@dataclass(frozen=True)
class Splitting:
    splits: tuple[Split, ...]
    description: str
    repeats: int = 1  # How many of the splits test any one row.


def make_splits(
    scheme: Scheme,
    y: np.ndarray,
    dates: np.ndarray | None = None,
    is_test: np.ndarray | None = None,
    seed: int = 0,
) -> Splitting:
    """The splits of one data set. One that has its own test rows uses those, under any scheme."""
    if is_test is not None:
        return _given_test_rows(is_test)
    if isinstance(scheme, MonthPairs):
        return _month_pairs(scheme.gap, dates)
    return _cross_validation(scheme, y, np.random.default_rng(seed))


def _given_test_rows(is_test: np.ndarray) -> Splitting:
    split = Split("test file", np.flatnonzero(~is_test), np.flatnonzero(is_test))
    if not (split.train.size and split.test.size):
        raise InputError(
            f"There are {split.train.size} training rows and {split.test.size} test rows.",
            "Give rows in both files.",
        )
    return Splitting((split,), "its own test file")


def _cross_validation(
    scheme: CrossValidation, y: np.ndarray, rng: np.random.Generator
) -> Splitting:
    _check_folds(scheme.folds, y)
    splits = []
    for repeat in range(1, scheme.repeats + 1):
        prefix = f"repeat {repeat}, " if scheme.repeats > 1 else ""
        fold_of_row = _deal(y, scheme.folds, rng)
        for fold in range(scheme.folds):
            tested = fold_of_row == fold
            name = f"{prefix}fold {fold + 1}"
            splits.append(Split(name, np.flatnonzero(~tested), np.flatnonzero(tested)))
    repeated = f", repeated {scheme.repeats} times" if scheme.repeats > 1 else ""
    description = f"{scheme.folds}-fold cross-validation{repeated}"
    return Splitting(tuple(splits), description, scheme.repeats)


def _deal(y: np.ndarray, folds: int, rng: np.random.Generator) -> Rows:
    """Each row's fold: shuffled rows are dealt like cards, one class after the other.

    scikit-learn's StratifiedKFold refuses when both classes have fewer rows than folds.
    """
    order = rng.permutation(len(y))
    if y.dtype == bool:
        order = order[np.argsort(y[order], kind="stable")]
    fold_of_row = np.empty_like(order)
    fold_of_row[order] = np.arange(len(y)) % folds
    return fold_of_row


def _check_folds(folds: int, y: np.ndarray) -> None:
    if folds > len(y):
        fix = f"Set folds to {len(y)} or fewer." if len(y) > 1 else "Give more rows."
        raise InputError(f"{folds} folds need {folds} rows, and the data has {len(y)}.", fix)
    if y.dtype != bool:
        return
    for label, rows in (("positive", y.sum()), ("negative", (~y).sum())):
        if rows < folds:
            logger.warning(
                "The %s class has fewer rows (%d) than there are folds (%d), "
                "so some folds test none of it.",
                label,
                rows,
                folds,
            )


def _month_pairs(gap: int, dates: np.ndarray | None) -> Splitting:
    rows = _rows_by_month(dates)
    first, last = min(rows), max(rows)
    step = np.timedelta64(gap, "M")
    splits = tuple(
        Split(f"{month} → {month + step}", train, rows[month + step])
        for month, train in rows.items()
        if month + step in rows
    )
    apart = f"{_count(gap, 'month')} apart"
    if not splits:
        smaller_gap = "set a gap that two of them have, " if len(rows) > 1 else ""
        raise InputError(
            f"No two months are {apart}: the dates fall in {_count(len(rows), 'month')}, "
            f"from {first} to {last}.",
            f"Give more months, {smaller_gap}or use split: {{kind: cv}}.",
        )
    if empty := int((last - first).astype(int)) + 1 - len(rows):
        logger.warning(
            "There are no rows for %s between %s and %s. Pairs that need one are left out.",
            _count(empty, "month"),
            first,
            last,
        )
    return Splitting(splits, f"{_count(len(splits), 'pair')} of months, {apart}")


def _rows_by_month(dates: np.ndarray | None) -> dict[np.datetime64, Rows]:
    if dates is None or not len(dates):
        raise InputError(
            "Month pairs need dates, and this data set has none.",
            "Name its date column with date: COLUMN, or use split: {kind: cv}.",
        )
    if undated := int(np.isnat(dates).sum()):
        raise InputError(
            f"Month pairs need every row's date, and it is missing in {_count(undated, 'row')}.",
            "Fill in those dates, remove those rows, or use split: {kind: cv}.",
        )
    month_of_row = dates.astype("datetime64[M]")
    order = np.argsort(month_of_row, kind="stable")
    months, starts = np.unique(month_of_row[order], return_index=True)
    return dict(zip(months, np.split(order, starts[1:]), strict=True))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
