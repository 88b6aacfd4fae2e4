"""The rows of a large log that train or test a model: a period, thinned if it has too many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from adacost_bench.base.arrays import BoolArray, Indices
from adacost_bench.datasets.arrow import LINE, from_arrow, joined
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.tables.formats.parquet import draws


@dataclass(frozen=True)
class Window:
    """Each row has one random draw, so windows that overlap keep much the same rows."""

    start: np.datetime64
    end: np.datetime64  # The first moment that is outside.
    counts: tuple[int, ...]  # Of its labelled rows, by class. Regression has one class.
    max_class_rows: float = np.inf  # A larger class is thinned to about so many.
    seed: int = 0

    @classmethod
    def among(cls, tally: Dataset, entries: Indices) -> Self:
        assert tally.dates is not None
        dates = tally.dates[entries]
        counts = np.bincount(tally.y[entries].astype(np.intp), tally.sizes[entries])
        counts[counts.argmax()] = max(counts.max(), 1)  # It may have only a minute's last row.
        return cls(dates.min(), dates.max() + np.timedelta64(1, "us"), tuple(map(int, counts)))

    def thinned(self, max_rows: int, seed: int) -> Self:
        """The rare classes stay whole, and the others share what room is left equally."""
        room = max_rows
        for done, count in enumerate(sorted(self.counts)):
            if count > (equal_share := room / (len(self.counts) - done)):
                return replace(self, max_class_rows=equal_share, seed=seed)
            room -= count
        return self

    @property
    def is_thinned(self) -> bool:
        return self.max_class_rows < np.inf

    @property
    def rows(self) -> int:
        """About how many it keeps."""
        return round(sum(min(count, self.max_class_rows) for count in self.counts))

    def keeps(self, dates: np.ndarray, y: np.ndarray, lines: np.ndarray) -> BoolArray:
        kept: BoolArray = (dates >= self.start) & (dates < self.end)
        if self.is_thinned:
            kept[kept] = draws(lines[kept], self.seed) * self._weights(y[kept]) < 1
        return kept

    def of(self, rows: pa.Table) -> pa.Table:
        kept = self.keeps(*(rows[name].to_numpy() for name in ("dates", "y", LINE)))
        return rows if kept.all() else rows.filter(kept)

    def dataset(self, parts: Sequence[pa.Table], like: Dataset) -> Dataset:
        """From the rows that it keeps. They come in the file's order, and stand for the rest."""
        dataset = from_arrow([joined(parts).sort_by(LINE)], like)
        if not self.is_thinned:
            return dataset
        own = 1 if dataset.weights is None else dataset.weights
        return replace(dataset, weights=own * self._weights(dataset.y))

    def _weights(self, y: np.ndarray) -> np.ndarray:
        by_class = np.maximum(np.array(self.counts) / self.max_class_rows, 1)
        return by_class.take(y.astype(np.intp), mode="clip")
