"""Any number of decision trees, as one table of nodes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.base.stored import stored

LEAF = -1


@stored("trees")
@dataclass(frozen=True, eq=False)
class Trees:
    """Every array but `roots` has an entry for each node. A child comes after its parent."""

    roots: NDArray[np.int32]
    column: NDArray[np.int32]  # LEAF for a leaf.
    threshold: Floats  # A value up to this goes left.
    missing_goes_left: BoolArray
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    value: Floats  # For an inner node, the mean of its leaves' values over the training rows.

    def sums(self, matrix: Floats) -> Floats:
        """For each row, the sum of the values of the leaves that it reaches."""
        nodes = self.column, self.threshold, self.missing_goes_left, self.left, self.right
        return _sums(np.ascontiguousarray(matrix), self.roots, *nodes, self.value)


@kernel
def _sums(
    matrix: Floats,
    roots: np.ndarray,
    column: np.ndarray,
    threshold: Floats,
    missing_goes_left: BoolArray,
    left: np.ndarray,
    right: np.ndarray,
    value: Floats,
) -> Floats:
    sums = np.zeros(len(matrix))
    for row in range(len(matrix)):
        for node in roots:
            while column[node] != LEAF:
                x = matrix[row, column[node]]
                goes_left = missing_goes_left[node] if np.isnan(x) else x <= threshold[node]
                node = left[node] if goes_left else right[node]
            sums[row] += value[node]
    return sums
