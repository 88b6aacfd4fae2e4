"""Any number of decision trees, as one table of nodes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import scoring_kernel
from adacost_bench.base.stored import are_indices, require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.tables.features import Features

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

    def __post_init__(self) -> None:
        nodes = len(self.column)
        shapes = {array.shape for array in (*self._nodes, self.value)}
        require(shapes == {(nodes,)} and are_indices(self.roots, nodes), "a tree lacks nodes")
        check_children(self.column != LEAF, self.left, self.right)

    def sums(self, matrix: Floats) -> Floats:
        """For each row, the sum of the values of the leaves that it reaches."""
        return _walk(self._checked(matrix), self.roots, *self._nodes, self.value)[0]

    def contributions(self, matrix: Floats) -> tuple[float, Floats]:
        """The roots' values, and for each row and column what the splits on that column add."""
        changes = _walk(self._checked(matrix), self.roots, *self._nodes, self.value)[1]
        return float(self.value[self.roots].sum()), changes

    @property
    def _nodes(self) -> tuple[np.ndarray, ...]:
        return self.column, self.threshold, self.missing_goes_left, self.left, self.right

    def _checked(self, matrix: Floats) -> Floats:
        fits = are_indices(self.column, matrix.shape[1], LEAF)
        require(fits, "a tree points outside the columns")
        return np.ascontiguousarray(matrix)


def check_children(is_split: BoolArray, left: np.ndarray, right: np.ndarray) -> None:
    """A child must come after its parent, so that every path ends."""
    splits = np.flatnonzero(is_split)
    children = np.array([left[splits], right[splits]])
    require(((children > splits) & (children < len(left))).all(), "a tree points outside itself")


@stored("tree-sum")
@dataclass(frozen=True, eq=False)
class TreeSum(Scorer):
    """Boosted trees add up to a score, and a forest's are divided by their number."""

    trees: Trees
    offset: float = 0.0
    divisor: float = 1.0

    def scores(self, features: Features) -> Floats:
        return self.offset + self.trees.sums(features.matrix) / self.divisor

    def contributions(self, features: Features) -> Contributions:
        baseline, changes = self.trees.contributions(features.matrix)
        baseline = self.offset + baseline / self.divisor
        return Contributions.by_column(baseline, changes / self.divisor, features)


@scoring_kernel(lambda matrix, roots, *_: 10 * len(matrix) * len(roots))
def _walk(
    matrix: Floats,
    roots: np.ndarray,
    column: np.ndarray,
    threshold: Floats,
    missing_goes_left: BoolArray,
    left: np.ndarray,
    right: np.ndarray,
    value: Floats,
) -> tuple[Floats, Floats]:
    sums, changes = np.zeros(len(matrix)), np.zeros(matrix.shape)
    for root in roots:
        for row in range(len(matrix)):
            node = root
            while column[node] != LEAF:
                x = matrix[row, column[node]]
                goes_left = missing_goes_left[node] if np.isnan(x) else x <= threshold[node]
                child = left[node] if goes_left else right[node]
                changes[row, column[node]] += value[child] - value[node]
                node = child
            sums[row] += value[node]
    return sums, changes
