"""From a column's values to the numbers of their bins. Bin 0 holds the missing values."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.stored import stored
from adacost_bench.tables.features import UNSEEN

MISSING_BIN, OTHER_BIN = 0, 1


@stored("bins.number")
@dataclass(frozen=True, eq=False)
class NumberBins:
    """Bin 1 holds the values up to and including `edges[0]`, and the last all above `edges[-1]`."""

    column: int
    edges: Floats  # Ascending. There may be none.
    low: float  # The least and the greatest training value, for figures only.
    high: float

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def of(self, values: Floats) -> Indices:
        return np.where(np.isnan(values), MISSING_BIN, np.searchsorted(self.edges, values) + 1)


@stored("bins.category")
@dataclass(frozen=True, eq=False)
class CategoryBins:
    """The listed categories have bins 2, 3 and so on. Any other, seen or not, is in bin 1."""

    column: int
    codes: Indices  # Ascending indices into the column's categories. There may be none.

    @property
    def size(self) -> int:
        return len(self.codes) + 2

    def of(self, values: Floats) -> Indices:
        beyond = self.codes.max(initial=UNSEEN) + 1
        lookup = np.full(beyond + 2, OTHER_BIN)  # The last entry serves UNSEEN.
        lookup[self.codes] = np.arange(2, self.size)
        found = lookup[np.fmin(values, beyond).astype(np.intp)]
        return np.where(np.isnan(values), MISSING_BIN, found)


Bins = NumberBins | CategoryBins


def cells(axes: tuple[Bins, ...], matrix: Floats) -> Indices:
    """Each row's index in the flattened table that has these axes."""
    indices = tuple(bins.of(matrix[:, bins.column]) for bins in axes)
    return np.asarray(np.ravel_multi_index(indices, [bins.size for bins in axes]))
