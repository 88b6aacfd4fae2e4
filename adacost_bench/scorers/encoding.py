"""From a table's features to the matrix that a learner was fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.stored import are_indices, require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.tables.features import Columns, Features

NO_INDICATOR = -1


@stored("encoding.codes")
@dataclass(frozen=True, eq=False)
class Recoding:
    """Numbers as they are, and each category as its code among the training rows' categories."""

    columns: Columns

    def apply(self, features: Features) -> Features:
        return Features(self.columns, features.encoded(self.columns))


@stored("encoding.indicators")
@dataclass(frozen=True, eq=False)
class Indicators(Recoding):
    """Numbers only: the number columns, then marks of their gaps, then each text's indicators.

    Each of these is named after the column that it comes from, so contributions fold back.
    """

    # One entry for each number column:
    fill: Floats  # What stands in for a missing value. NaN leaves it missing.
    unit: Floats  # What the column is divided by.
    marked: Indices  # The columns that get a mark where they are missing.
    # For each text column, the indicator of each category and last of a missing value:
    indicator: tuple[Indices, ...]
    largest: float = np.inf  # Numbers are clipped to this size.
    named: bool = False  # Whether the learner's options name columns, so that it needs a frame.

    def __post_init__(self) -> None:
        texts = [known for known in self.columns.categories if known is not None]
        require(
            self.fill.shape == self.unit.shape == self._numbers.shape
            and are_indices(self.marked, len(self.columns.names))
            and [table.shape for table in self.indicator] == [(len(known) + 1,) for known in texts]
            and all(are_indices(table, len(table), NO_INDICATOR) for table in self.indicator),
            "an encoding does not fit its columns",
        )

    def apply(self, features: Features) -> Features:
        return Features(self._outputs, self.expand(features.encoded(self.columns)))

    def expand(self, matrix: Floats) -> Floats:
        """From `Columns.encode`'s matrix."""
        expanded = np.zeros((len(matrix), len(self._outputs.names)), order="F")
        numbers = expanded[:, : len(self.fill)]
        with np.errstate(over="ignore"):  # Only trees have a unit, and their numbers are clipped.
            np.divide(matrix[:, self._numbers], self.unit, out=numbers)
        np.copyto(numbers, self.fill / self.unit, where=np.isnan(numbers))
        np.clip(numbers, -self.largest, self.largest, out=numbers)
        start = len(self.fill) + len(self.marked)
        expanded[:, len(self.fill) : start] = np.isnan(matrix[:, self.marked])
        for column, table in zip(self._texts, self.indicator, strict=True):
            codes = np.where(np.isnan(matrix[:, column]), len(table) - 1, matrix[:, column])
            chosen = np.where(codes < 0, NO_INDICATOR, table[codes.astype(np.intp)])
            rows = np.flatnonzero(chosen != NO_INDICATOR)
            expanded[rows, start + chosen[rows]] = 1
            start += table.max() + 1
        return expanded

    def for_learner(self, expanded: Floats) -> Floats | pd.DataFrame:
        """`expand`'s matrix as a library takes it. In a frame, the numbers keep their names."""
        if not self.named:
            return np.ascontiguousarray(expanded)
        names = enumerate(self._outputs.names)
        labels = [name if index < len(self.fill) else f"{name} #{index}" for index, name in names]
        return pd.DataFrame(expanded, columns=labels)

    @cached_property
    def _numbers(self) -> Indices:
        return np.flatnonzero([known is None for known in self.columns.categories])

    @cached_property
    def _texts(self) -> Indices:
        return np.flatnonzero([known is not None for known in self.columns.categories])

    @cached_property
    def _outputs(self) -> Columns:
        widths = [int(table.max()) + 1 for table in self.indicator]
        sources = [*self._numbers, *self.marked, *np.repeat(self._texts, widths)]
        return Columns(
            tuple(self.columns.names[index] for index in sources), (None,) * len(sources)
        )


@stored("encoded")
@dataclass(frozen=True, eq=False)
class Encoded(Scorer):
    """A scorer that reads its matrix by position, behind the encoding that makes that matrix."""

    encoding: Recoding
    scorer: Scorer

    @property
    def gives_probabilities(self) -> bool:
        return self.scorer.gives_probabilities

    def scores(self, features: Features) -> Floats:
        return self.scorer.scores(self.encoding.apply(features))

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        return self.scorer.staged_scores(self.encoding.apply(features))

    def contributions(self, features: Features) -> Contributions:
        return self.scorer.contributions(self.encoding.apply(features))

    def used_features(self) -> set[str] | None:
        if isinstance(self.encoding, Indicators) or (used := self.scorer.used_columns()) is None:
            return None
        return {self.encoding.columns.names[column] for column in used}
