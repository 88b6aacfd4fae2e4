"""Splits of the training rows, on which a learner calibrates, stops early or chooses."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import check_consistent_length

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.scorers.base import Scorer

Folds = list[tuple[Indices, Indices]]  # Rows to fit on, and rows held out.

# A fold in time order gives up rows only while it keeps this share of its rarer class.
_ENOUGH_LEFT = 1 / 3


@dataclass(frozen=True, eq=False)
class Trial:
    """A learner that has been tried on the folds."""

    held_out_scores: Floats  # One fold after another.
    fit_on_all_rows: Callable[[], Scorer]


def inner_folds(
    y: np.ndarray,
    count: int,
    seed: int,
    dates: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    label_delay: Any = None,
) -> Folds:
    """At most `count` folds, each with at least two classes to fit on. There may be none.

    `y` holds booleans, or the classes' indices.

    With dates, blocks of the later half are held out from the rows before them, the latest block
    first. Without, or where time separates the classes, the folds are random and stratified.
    No group and no timestamp is on both sides of a fold in time order, and no group in any fold.
    """
    check_consistent_length(y, dates, groups)
    codes = None if groups is None else _group_codes(groups)
    if dates is not None:
        folds = _in_time_order(y, count, _times(dates), codes, label_delay)
        if rarer_count(y[held_out_rows(folds)]):
            return folds
    count = min(count, rarer_count(y))
    if count < 2:
        return []
    if codes is None:
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        with warnings.catch_warnings(action="ignore"):  # Of many classes, some are in few folds.
            return list(splitter.split(y, y))
    return _by_group(y, count, seed, codes)


def first_folds(folds: Folds, y: np.ndarray, enough: int) -> Folds:
    """As many as it takes to hold out `enough` rows of the rarer class, or else all."""
    for count in range(1, len(folds)):
        if rarer_count(y[held_out_rows(folds[:count])]) >= enough:
            return folds[:count]
    return folds


def held_out_rows(folds: Folds) -> Indices:
    """The rows that the folds hold out, one fold after another."""
    return np.concatenate([np.empty(0, np.intp), *(held_out for _, held_out in folds)])


def rarer_count(y: np.ndarray) -> int:
    """The number of rows in the smaller of two classes, or in the second largest of many."""
    return int(np.sort(np.bincount(y, minlength=2))[-2])


def _in_time_order(
    y: np.ndarray, count: int, times: np.ndarray, groups: Indices | None, label_delay: Any
) -> Folds:
    # Only the later half is held out: a fit on less would favour the simplest learners.
    positions = len(times) - len(times) * np.arange(1, count + 1) // (2 * count)
    starts = np.unique(np.sort(times)[positions[positions < len(times)]])
    block = np.searchsorted(starts, times, side="right") - 1
    folds = []
    for index, start in reversed(list(enumerate(starts))):
        earlier, held_out = block < index, block == index
        enough = max(1, _ENOUGH_LEFT * rarer_count(y[earlier]))
        if groups is not None:
            earlier &= ~np.isin(groups, groups[held_out])
        if label_delay is not None:
            labelled = earlier & (times + _duration(label_delay, times) <= start)
            if rarer_count(y[labelled]) >= enough:
                earlier = labelled
        if rarer_count(y[earlier]) >= enough:
            folds.append((np.flatnonzero(earlier), np.flatnonzero(held_out)))
    return folds


def _by_group(y: np.ndarray, count: int, seed: int, groups: Indices) -> Folds:
    """Deals the groups out in turn, those with most of the rarest class first.

    scikit-learn's StratifiedGroupKFold loops over the groups in Python, which takes minutes for
    a million customers.
    """
    commonest_first = np.argsort(-np.bincount(y), kind="stable")
    keys = [-np.bincount(groups, y == label) for label in commonest_first[1:]]
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)
    fold = (np.argsort(np.lexsort((shuffled, *keys))) % count)[groups]
    folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]
    return [(fit, held) for fit, held in folds if len(held) and rarer_count(y[fit])]


def _times(dates: ArrayLike) -> np.ndarray:
    index = pd.Index(dates)
    if index.hasnans:
        raise InputError("dates has a missing value.", "Give every row a date.")
    if index.dtype.kind in "iufm":
        return index.to_numpy()
    try:
        moments = index if index.dtype.kind == "M" else index.astype(str)
        return pd.to_datetime(moments, format="ISO8601", utc=True).tz_convert(None).to_numpy()
    except ValueError as error:
        raise InputError(
            "dates has text that is not a date such as 2024-12-31.", "Convert it to dates first."
        ) from error


def _duration(label_delay: Any, times: np.ndarray) -> Any:
    """Dates may be plain numbers, and then the delay is one too."""
    if isinstance(label_delay, str):
        return Duration(label_delay).delta
    return pd.Timedelta(label_delay).to_timedelta64() if times.dtype.kind in "mM" else label_delay


def _group_codes(groups: ArrayLike) -> Indices:
    """From 0. A row without a group is a group of its own."""
    codes, distinct = pd.factorize(pd.Index(groups))
    codes[codes < 0] = len(distinct) + np.arange((codes < 0).sum())
    return codes
