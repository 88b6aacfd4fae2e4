"""Trees over many rows: small whole numbers in place of floats, and loops without branches."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.compiled import kernel

MAX_THRESHOLDS = 2**16 - 2  # In one column, so that its ranks fit in 16 bits.

_BLOCK = 2048  # Rows at a time: their ranks and one tree stay in the cache together.
_MAX_SWEPT = 320  # Past this many splits, following each row's own path is quicker.


@dataclass(frozen=True, eq=False)
class RankedTrees:
    """A value's rank is the number of its column's thresholds that lie below it.

    Each column has two lines of ranks. In the first a missing value ranks lowest, and in the
    second highest, so that a split is one comparison on one line.
    """

    thresholds: Floats  # Ascending within each column.
    first_threshold: np.ndarray  # Of each column, and then the end.
    first_split: np.ndarray  # Of each tree, and then the end.
    # For each split: its line, the greatest rank that goes left, and its two children. Within a
    # tree, splits are numbered from 0, parents first, and the leaves come after them.
    splits: np.ndarray
    leaves: Floats  # A tree has one more leaf than it has splits.

    @classmethod
    def of(
        cls,
        roots: np.ndarray,
        column: np.ndarray,
        threshold: Floats,
        missing_goes_left: BoolArray,
        left: np.ndarray,
        right: np.ndarray,
        value: Floats,
    ) -> Self:
        rank = np.zeros(len(column), np.int64)
        each = []
        for at in range(column.max(initial=-1) + 1):
            nodes = np.flatnonzero(column == at)
            distinct, rank[nodes] = np.unique(threshold[nodes], return_inverse=True)
            each.append(distinct)
        line = np.where(column < 0, -1, 2 * column.astype(np.int64) + ~missing_goes_left)
        renumbered = _renumbered(roots, line, rank, left, right, value)
        return cls(np.concatenate([[], *each]), np.cumsum([0, *map(len, each)]), *renumbered)

    @property
    def fits(self) -> bool:
        return bool(np.diff(self.first_threshold).max(initial=0) <= MAX_THRESHOLDS)

    def sums(self, matrix: Floats) -> Floats:
        by_column = np.ascontiguousarray(matrix.T)
        cuts = self.thresholds, self.first_threshold
        return _sums(by_column, *cuts, self.first_split, self.splits, self.leaves)


@kernel
def _renumbered(
    roots: np.ndarray,
    line: np.ndarray,
    rank: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    value: Floats,
) -> tuple[np.ndarray, np.ndarray, Floats]:
    first_split, splits = np.zeros(len(roots) + 1, np.int64), np.empty((len(line), 4), np.uint32)
    leaves, queue = np.empty(len(line)), np.empty(len(line), np.int64)
    number = np.empty(len(line), np.int64)
    for tree in range(len(roots)):
        queue[0], size, seen, first = roots[tree], 1, 0, first_split[tree]
        while seen < size:
            node, seen = queue[seen], seen + 1
            if line[node] >= 0:
                queue[size], queue[size + 1], size = left[node], right[node], size + 2
        split, leaf = 0, size // 2
        for node in queue[:size]:
            if line[node] >= 0:
                number[node], split = split, split + 1
            else:
                leaves[first + tree + leaf - size // 2] = value[node]
                number[node], leaf = leaf, leaf + 1
        for node in queue[:size]:
            if line[node] >= 0:
                entry = splits[first + number[node]]
                entry[0], entry[1] = line[node], rank[node]
                entry[2], entry[3] = number[left[node]], number[right[node]]
        first_split[tree + 1] = first + split
    return first_split, splits[: first_split[-1]], leaves[: first_split[-1] + len(roots)]


@kernel
def _sums(
    by_column: Floats,
    thresholds: Floats,
    first_threshold: np.ndarray,
    first_split: np.ndarray,
    splits: np.ndarray,
    leaves: Floats,
) -> Floats:
    sums = np.zeros(by_column.shape[1])
    ranks = np.zeros((2 * (len(first_threshold) - 1), _BLOCK), np.uint16)
    swept = np.empty(_BLOCK, np.uint16)
    reached, moving = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK, np.uint32)
    for start in range(0, len(sums), _BLOCK):
        block = sums[start : start + _BLOCK]
        for at in range(len(first_threshold) - 1):
            own = thresholds[first_threshold[at] : first_threshold[at + 1]]
            _rank(by_column[at, start : start + _BLOCK], own, ranks[2 * at], ranks[2 * at + 1])
        for tree in range(len(first_split) - 1):
            own_splits = splits[first_split[tree] : first_split[tree + 1]]
            values, count = leaves[first_split[tree] + tree :], np.uint64(len(own_splits))
            if len(own_splits) <= _MAX_SWEPT:
                _sweep(ranks, own_splits, swept[: len(block)])
                for row in range(len(block)):
                    block[row] += values[swept[row] - count]
            else:
                _descend(ranks, own_splits, reached[: len(block)], moving)
                for row in range(len(block)):
                    block[row] += values[reached[row] - count]
    return sums


@kernel
def _rank(values: Floats, thresholds: Floats, low: np.ndarray, high: np.ndarray) -> None:
    """A binary search whose steps are taken for all values together."""
    low[:] = 0
    size = len(thresholds)
    while size:
        step = (size + 1) // 2
        probed = thresholds[step - 1 :]
        for row in range(len(values)):
            low[row] += step * (probed[low[row]] < values[row])
        size -= step
    for row in range(len(values)):
        high[row] = len(thresholds) if np.isnan(values[row]) else low[row]


@kernel
def _sweep(ranks: np.ndarray, splits: np.ndarray, reached: np.ndarray) -> None:
    """Try every split on every row. That is wasteful, but runs on 16 or 32 rows at once."""
    reached[:] = 0
    for at in range(len(splits)):
        line, here, max_rank = ranks[splits[at, 0]], np.uint16(at), np.uint16(splits[at, 1])
        left, right = np.uint16(splits[at, 2]), np.uint16(splits[at, 3])
        for row in range(len(reached)):
            child = left if line[row] <= max_rank else right
            reached[row] = child if reached[row] == here else reached[row]


@kernel
def _descend(
    ranks: np.ndarray, splits: np.ndarray, reached: np.ndarray, moving: np.ndarray
) -> None:
    """Move all rows down one level at a time, so that none waits for another's memory."""
    count = np.uint64(len(reached))  # Unsigned indices spare numba its test for negative ones.
    for row in range(len(reached)):
        reached[row], moving[row] = 0, row
    while count:
        rows, count = moving[:count], np.uint64(0)
        for at in range(len(rows)):
            row = rows[at]
            node = reached[row]
            side = np.uint64(2) + np.uint64(ranks[splits[node, 0], row] > splits[node, 1])
            reached[row] = child = splits[node, side]
            moving[count] = row
            count += np.uint64(child < len(splits))
