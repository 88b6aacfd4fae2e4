"""The test periods that suit a log."""

from collections.abc import Iterator
from datetime import date
from itertools import product

import numpy as np

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits import Split
from adacost_bench.splits.rolling import Rolling

_PERIODS = tuple(map(Duration, ("7d", "28d", "91d", "364d", "3d", "1d", "6h", "1h")))  # Best first.
_MAX_TESTED = 0.4  # Of the rows. The earlier ones are needed for training, and for the trials.
_MIN_TRAINED = 20  # Rows of each class.


def fitting_backtest(rows: Dataset, first_test: date | None = None) -> Rolling | None:
    """The best one whose every period has enough rows of each class."""
    wanted = [(20, (4, 3, 2)), (3, (4, 3, 2)), (1, (1,))]  # Rows in a period, and periods.
    for min_tested, fold_counts in wanted:
        for scheme, splits in _backtests(rows, fold_counts, first_test):
            leaves_enough = sum(len(split.test) for split in splits) <= _MAX_TESTED * len(rows)
            if (leaves_enough or first_test) and all(
                _rarer(rows.y[split.train]) >= _MIN_TRAINED
                and _rarer(rows.y[split.test]) >= min_tested
                for split in splits
            ):
                return scheme
    return None


def _backtests(
    rows: Dataset, fold_counts: tuple[int, ...], first_test: date | None
) -> Iterator[tuple[Rolling, list[Split]]]:
    for period, folds in product(_PERIODS, fold_counts):
        scheme = Rolling(test=period, folds=folds, first_test=first_test)
        try:
            splits = list(scheme.split(rows, np.random.default_rng(0)).splits)
        except InputError:
            continue
        if len(splits) == folds:
            yield scheme, splits


def _rarer(y: np.ndarray) -> int:
    return int(min(y.sum(), (~y).sum())) if y.dtype == bool else len(y)
