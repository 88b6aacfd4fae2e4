"""A random share of the rows held out for testing."""

import logging
from typing import Literal

import numpy as np
from pydantic import Field

from adacost_bench.base.arrays import BoolArray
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


class Holdout(Scheme):
    """Each repeat tests a new random share of the rows, stratified when there are classes."""

    comparison = "resampled"
    noun = "hold-out"
    shuffles = True

    kind: Literal["holdout"] = "holdout"
    test: float = Field(default=0.25, gt=0, lt=1)
    repeats: int = Field(default=1, ge=1, le=100)

    def split(self, dataset: Dataset, rng: np.random.Generator) -> Splitting:
        rows = labelled_rows(dataset)
        check_size(self.repeats, self.repeats * len(rows))
        groups = Groups.among(dataset, rows)
        unit = "row" if dataset.groups is None else "group"
        splits = []
        for repeat in range(1, self.repeats + 1):
            tested = _draw(groups, self.test, rng)
            if not tested.any():
                raise InputError(f"There are too few {unit}s to hold any out.", "Give more rows.")
            name = f"hold-out {repeat}" if self.repeats > 1 else "hold-out"
            splits.append(Split(name, rows[~tested], rows[tested]))
        if np.count_nonzero(groups.positives) == 1:
            logger.warning("Only one %s is positive, so no positive is tested.", unit)
        name = f"a hold-out of {100 * self.test:.4g}% of the rows"
        return shuffled_splitting(self.kind, splits, name, dataset, self.repeats)


def _draw(groups: Groups, share: float, rng: np.random.Generator) -> BoolArray:
    """Which rows are tested. Each stratum is drawn apart."""
    order = rng.permutation(len(groups))
    strata = groups.strata[order]
    tested = np.zeros(len(groups), bool)
    for stratum in (order[strata == value] for value in np.unique(strata)):
        if len(stratum) > 1:
            filled = np.cumsum(groups.sizes[stratum])
            last = np.abs(filled[:-1] - share * filled[-1]).argmin()  # Each side gets a group.
            tested[stratum[: last + 1]] = True
    return tested[groups.of_row]
