"""The training rows as `auto`'s members see them: thinned if there are many, and split."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.learners.auto.efforts import Effort
from adacost_bench.learners.calibration import log_loss
from adacost_bench.learners.inner_folds import (
    Folds,
    first_folds,
    held_out_rows,
    inner_folds,
)
from adacost_bench.learners.targets import mean_one_by_class, scale_free
from adacost_bench.learners.trees.table import BinnedRows
from adacost_bench.tables.features import Columns, Features

_COMMON_FOR_EACH_RARE = 10  # Thinning leaves at least this many rows of the common class.


@dataclass(frozen=True, eq=False)
class TrainingSample:
    rows: Indices  # Of the whole table. All else counts rows of the sample.
    frame: pd.DataFrame
    features: Features
    y: np.ndarray  # True for a positive or, of many classes, the index.
    weights: Floats  # How many real rows each row stands for.
    fit_weights: Floats  # With a mean of 1 in each class. Calibration undoes the shift.
    folds: Folds
    seed: int

    @classmethod
    def draw(
        cls,
        frame: pd.DataFrame,
        y: np.ndarray,
        weights: Floats,
        effort: Effort,
        seed: int,
        dates: ArrayLike | None,
        groups: ArrayLike | None,
        label_delay: Any,
    ) -> Self:
        rows, weights = thinned(y, weights, effort.common_rows, seed)
        frame, y = frame.take(rows), y[rows]
        dates, groups = (
            None if given is None else pd.Index(given)[rows] for given in (dates, groups)
        )
        folds = inner_folds(y, effort.folds, seed, dates, groups, label_delay)
        folds = first_folds(folds, y, effort.enough_held_out)
        fit_weights = mean_one_by_class(scale_free(weights, y), y)
        features = Features(*Columns.learn_and_encode(frame))
        return cls(rows, frame, features, y, weights, fit_weights, folds, seed)

    @property
    def everything(self) -> Indices:
        return np.arange(len(self.rows))

    @cached_property
    def held_out(self) -> Indices:
        return held_out_rows(self.folds)

    @cached_property
    def binned_folds(self) -> list[BinnedRows]:
        return [
            BinnedRows.of(self.features, self.y, self.fit_weights, *fold) for fold in self.folds
        ]

    @cached_property
    def binned(self) -> BinnedRows:
        rows = self.everything
        return BinnedRows.of(self.features, self.y, self.fit_weights, rows, rows[:0])

    def forget_folds(self) -> None:
        """Frees their bins, which would otherwise be kept for every one of many classes."""
        vars(self).pop("binned_folds", None)

    def held_out_loss(self, log_odds: Floats) -> float:
        held_out = self.held_out
        return log_loss(log_odds, self.y[held_out], self.fit_weights[held_out])

    def features_of(self, rows: Indices) -> Features:
        return Features(self.features.columns, self.features.matrix[rows])


def thinned(y: np.ndarray, weights: Floats, max_rows: int, seed: int) -> tuple[Indices, Floats]:
    """The rows to keep, and their weights. The common class keeps its total weight."""
    counted = weights > 0
    is_common = counted & (y == np.bincount(y[counted]).argmax())
    common, weights = np.flatnonzero(is_common), weights.copy()
    surplus = len(common) - max(max_rows, _COMMON_FOR_EACH_RARE * int((counted & ~is_common).sum()))
    if surplus > 0:
        total = weights[common].sum()
        weights[np.random.default_rng(seed).choice(common, surplus, replace=False)] = 0
        weights[common] *= total / weights[common].sum()
    return np.flatnonzero(weights), weights[weights > 0]
