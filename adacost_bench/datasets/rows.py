"""Rows with all that belongs to them, so that it is sliced together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """Every array and frame has one entry a row, in one order, under a default index."""

    X: pd.DataFrame  # Features: float64 with NaN, or `category` with text categories.
    y: (
        np.ndarray
    )  # Booleans, true for a positive; indices into `classes`; or float64 for regression.
    cost_columns: pd.DataFrame  # The float64 columns that cost models read. It may have none.
    dates: np.ndarray | None = None  # datetime64 without a zone.
    groups: Indices | None = None  # Rows with one code stay on one side of every split.
    weights: Floats | None = None  # How many real rows each row stands for.
    labelled: BoolArray | None = None  # False where no label has come in, and `y` means nothing.
    label_delay: np.timedelta64 | None = None  # A label is known this long after its row's date.
    classes: tuple[str, ...] = ()  # The target's labels, where there are many classes.
    segments: pd.DataFrame | None = None  # The columns whose groups a report tells apart.

    def __len__(self) -> int:
        return len(self.y)

    @property
    def sizes(self) -> Indices:
        """How many of a file's rows each entry is. It is 1, except in a large log's tally."""
        return np.ones(len(self), np.intp)

    @property
    def task(self) -> Task:
        if self.classes:
            return Task.MANY_CLASSES
        return Task.TWO_CLASSES if self.y.dtype == bool else Task.REGRESSION

    @property
    def blocks(self) -> Indices | None:
        """A number for each row's group or else its day. An interval draws such rows together."""
        if self.groups is None and self.dates is not None:
            return self.dates.astype("datetime64[D]").astype(np.intp)
        return self.groups

    def take(self, indices: Indices) -> "Rows":
        def of(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else np.asarray(values)[indices]

        segments = self.segments
        return Rows(
            X=self.X.take(indices).reset_index(drop=True),
            y=np.asarray(self.y)[indices],
            cost_columns=self.cost_columns.take(indices).reset_index(drop=True),
            dates=of(self.dates),
            groups=of(self.groups),
            weights=of(self.weights),
            labelled=of(self.labelled),
            label_delay=self.label_delay,
            classes=self.classes,
            segments=None if segments is None else segments.take(indices).reset_index(drop=True),
        )
