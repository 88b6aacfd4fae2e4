"""Keeping each group's rows on one side of a split."""

import logging
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.rows import Rows
from adacost_bench.formatting.text import fixed
from adacost_bench.splits.base import Split

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Groups:
    """Some rows' groups, numbered from 0. Without a `group` column, each row is its own."""

    of_row: Indices
    sizes: Indices
    positives: Indices  # All 0 unless there are two classes.
    strata: Indices  # 0 with a positive and 1 without; or the class of its first row.

    @classmethod
    def among(cls, dataset: Rows, rows: Indices) -> Self:
        codes = rows if dataset.groups is None else dataset.groups[rows]
        _, first, of_row, sizes = np.unique(
            codes, return_index=True, return_inverse=True, return_counts=True
        )
        y = np.asarray(dataset.y)[rows]
        positive = y if y.dtype == bool else np.zeros(len(rows), bool)
        positives = np.bincount(of_row[positive], minlength=len(sizes))
        strata = y[first] if dataset.classes else (positives == 0).astype(np.intp)
        return cls(of_row, sizes, positives, strata)

    def __len__(self) -> int:
        return len(self.sizes)


def without_tested_groups(splits: list[Split], dataset: Rows) -> tuple[Split, ...]:
    """Where the test rows are fixed, a group that is on both sides leaves the training rows."""
    if (groups := dataset.groups) is None:
        return tuple(splits)
    kept = tuple(
        replace(split, train=split.train[~np.isin(groups[split.train], groups[split.test])])
        for split in splits
    )
    if emptied := [split.name for split in kept if not split.train.size]:
        raise InputError(
            f"In the split '{emptied[0]}', every group of the training rows is also tested, "
            "so no row is left to train on.",
            "Remove `group` if the model will meet the same groups again in use.",
        )
    before, after = (sum(len(split.train) for split in each) for each in (splits, kept))
    if after < before:
        logger.warning(
            "%s%% of the training rows are left out, because their group is also tested.",
            fixed(100 * (1 - after / before)),
        )
    return kept
