"""What the splits in time share: the rows that have their label, in order of date."""

import logging
from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import Indices
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.rows import Rows
from adacost_bench.formatting.text import counted
from adacost_bench.splits.base import labelled_rows

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Timeline:
    rows: Indices
    dates: np.ndarray  # Of those rows, ascending.
    label_delay: np.timedelta64

    @classmethod
    def of(cls, dataset: Rows, needed_by: str) -> Self:
        dates = _checked_dates(dataset, needed_by)
        delay = np.timedelta64(0, "s") if dataset.label_delay is None else dataset.label_delay
        rows = labelled_rows(dataset)
        if dataset.labelled is not None:
            pending = ~dataset.labelled & (dates > dates.max() - delay)
            if pending.any():
                rows = _before(dates[pending].min(), rows, dates, dataset.sizes)
        if not rows.size:
            raise InputError("No row's label has come in yet.", "Give earlier rows, with labels.")
        rows = rows[np.argsort(dates[rows], kind="stable")]
        return cls(rows, dates[rows], delay)

    def between(self, start: np.datetime64, end: np.datetime64) -> Indices:
        """The rows from `start` up to but not including `end`, in the table's order."""
        first, last = np.searchsorted(self.dates, np.array([start, end], self.dates.dtype))
        return np.sort(self.rows[first:last])


def in_words(moment: np.datetime64) -> str:
    """The day, with the time of day unless it is midnight."""
    return str(moment.astype("datetime64[s]")).removesuffix("T00:00:00").replace("T", " ")


def _before(
    first_pending: np.datetime64, rows: Indices, dates: np.ndarray, sizes: Indices
) -> Indices:
    """Labels that come in early are mostly positives, so they would skew a fit and a test."""
    early = dates[rows] >= first_pending
    if early.any():
        logger.warning(
            "Labels are still coming in for the rows from %s on, so the split leaves out "
            "the %s among them.",
            in_words(first_pending),
            counted(int(sizes[rows[early]].sum()), "labelled row"),
        )
    return rows[~early]


def _checked_dates(dataset: Rows, needed_by: str) -> np.ndarray:
    if dataset.dates is None or not len(dataset):
        raise InputError(
            f"{needed_by} need dates, and this data set has none.",
            "Name its date column with date: COLUMN, or use split: {kind: cv}.",
        )
    if undated := int(np.isnat(dataset.dates).sum()):
        raise InputError(
            f"{needed_by} need every row's date, and it is missing in {counted(undated, 'row')}.",
            "Fill in those dates, remove those rows, or use split: {kind: cv}.",
        )
    return dataset.dates.astype("datetime64[us]")
