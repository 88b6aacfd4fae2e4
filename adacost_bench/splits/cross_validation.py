"""Cross-validation."""

import heapq
import logging
from typing import Literal

import numpy as np
from pydantic import Field

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits.base import (
    Scheme,
    Split,
    Splitting,
    check_size,
    labelled_rows,
    shuffled_splitting,
)
from adacost_bench.splits.groups import Groups

logger = logging.getLogger(__name__)


class CrossValidation(Scheme):
    """Each row is tested once a repeat. Folds are stratified when there are classes."""

    comparison = "resampled"
    noun = "fold"
    shuffles = True

    kind: Literal["cv"] = "cv"
    folds: int = Field(default=10, ge=2, le=1000)
    repeats: int = Field(default=1, ge=1, le=100)

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        rows = labelled_rows(dataset)
        y = np.asarray(dataset.y)[rows]
        groups = None if dataset.groups is None else Groups.among(dataset, rows)
        check_size(self.folds * self.repeats, self.folds * self.repeats * len(rows))
        _check_folds(self.folds, y, groups)
        splits = []
        for repeat in range(1, self.repeats + 1):
            prefix = f"repeat {repeat}, " if self.repeats > 1 else ""
            fold_of_row = (
                _deal(y, self.folds, rng) if groups is None else _pack(groups, self.folds, rng)
            )
            for fold in range(self.folds):
                tested = fold_of_row == fold
                splits.append(Split(f"{prefix}fold {fold + 1}", rows[~tested], rows[tested]))
        name = f"{self.folds}-fold cross-validation"
        return shuffled_splitting(self.kind, splits, name, dataset, self.repeats)


def _deal(y: np.ndarray, folds: int, rng: np.random.Generator) -> Indices:
    """Each row's fold: shuffled rows are dealt like cards, one class after the other.

    scikit-learn's StratifiedKFold refuses when both classes have fewer rows than folds.
    """
    order = rng.permutation(len(y))
    if y.dtype.kind != "f":  # Classes, be they two or many.
        order = order[np.argsort(y[order], kind="stable")]
    fold_of_row = np.empty_like(order)
    fold_of_row[order] = np.arange(len(y)) % folds
    return fold_of_row


def _pack(groups: Groups, folds: int, rng: np.random.Generator) -> Indices:
    """Each row's fold: groups with positives even out the positives, and the rest the sizes."""
    order = rng.permutation(len(groups))
    # Large groups go first, so that small ones can make up for them. Sorting all by size, as
    # scikit-learn's StratifiedGroupKFold does, would give nearly the same folds in each repeat.
    is_small = groups.sizes[order] * folds * 10 < len(groups.of_row)
    order = order[np.argsort(is_small, kind="stable")]
    has_positive = groups.positives[order] > 0
    fold_of_group = np.full(len(groups), -1)
    for waiting, load in (
        (order[has_positive], groups.positives),
        (order[~has_positive], groups.sizes),
    ):
        lightest = sorted((int(load[fold_of_group == fold].sum()), fold) for fold in range(folds))
        for group, added in zip(waiting.tolist(), load[waiting].tolist(), strict=True):
            total, fold = lightest[0]
            fold_of_group[group] = fold
            heapq.heapreplace(lightest, (total + added, fold))
    return fold_of_group[groups.of_row]


def _check_folds(folds: int, y: np.ndarray, groups: Groups | None) -> None:
    count, units = (len(y), "rows") if groups is None else (len(groups), "groups")
    if folds > count:
        fix = f"Set folds to {count} or fewer." if count > 1 else f"Give more {units}."
        raise InputError(f"{folds} folds need {folds} {units}, and the data has {count}.", fix)
    if y.dtype != bool:
        return
    for label, members in (("positive", y), ("negative", ~y)):
        count = members.sum() if groups is None else len(np.unique(groups.of_row[members]))
        if count < folds:
            logger.warning(
                "The %s class has fewer %s (%d) than there are folds (%d), "
                "so some folds test none of it.",
                label,
                units,
                count,
                folds,
            )
