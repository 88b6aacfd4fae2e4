"""Any number of decision trees, as one table of nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import scoring_kernel
from adacost_bench.base.stored import are_indices, require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.ranked_trees import RankedTrees
from adacost_bench.tables.features import Features

LEAF = -1

_MANY_ROWS = 2000  # From here on, it pays to rank the thresholds first.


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
        shapes = {array.shape for array in self._nodes}
        require(shapes == {(nodes,)} and are_indices(self.roots, nodes), "a tree lacks nodes")
        is_split = self.column != LEAF
        check_children(is_split, self.left, self.right)
        parents = np.bincount(np.r_[self.roots, self.left[is_split], self.right[is_split]])
        sound = (self.column >= LEAF).all() and parents.max(initial=0) <= 1
        require(sound and not np.isnan(self.threshold[is_split]).any(), "a tree is malformed")

    def sums(self, matrix: Floats) -> Floats:
        """For each row, the sum of the values of the leaves that it reaches."""
        self._check_width(matrix)
        if len(matrix) >= _MANY_ROWS and self._ranked.fits:
            return self._ranked.sums(matrix)
        return _walk(np.ascontiguousarray(matrix), self.roots, *self._nodes)[0]

    def contributions(self, matrix: Floats) -> tuple[float, Floats]:
        """The roots' values, and for each row and column what the splits on that column add."""
        self._check_width(matrix)
        changes = _walk(np.ascontiguousarray(matrix), self.roots, *self._nodes)[1]
        return float(self.value[self.roots].sum()), changes

    @property
    def _nodes(self) -> tuple[np.ndarray, ...]:
        return (
            self.column,
            self.threshold,
            self.missing_goes_left,
            self.left,
            self.right,
            self.value,
        )

    @cached_property
    def _ranked(self) -> RankedTrees:
        return RankedTrees.of(self.roots, *self._nodes)

    @cached_property
    def _width(self) -> int:
        return int(self.column.max(initial=LEAF)) + 1

    def _check_width(self, matrix: Floats) -> None:
        require(self._width <= matrix.shape[1], "a tree points outside the columns")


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
