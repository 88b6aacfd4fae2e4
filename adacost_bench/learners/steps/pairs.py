"""Finding the pairs of columns whose joint effect no two curves can fit."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.steps import kernels
from adacost_bench.learners.steps.binning import coarser, weight_sums
from adacost_bench.learners.steps.learners import PairLearner, for_ranking
from adacost_bench.scorers.bins import Bins

Pair = tuple[int, int]  # Columns, in the table's order.

PAIR_BINS = 16
MAX_PAIRED = 50  # Columns. The search takes a pass over the rows for each pair.


class PairSearch:
    """The columns in coarse bins, from their fine bins and each row's index in those."""

    def __init__(
        self, binned: Iterable[tuple[Bins, np.ndarray]], weights: Floats, directions: Sequence[int]
    ) -> None:
        self._bins: dict[int, Bins] = {}
        self._indices: dict[int, np.ndarray] = {}
        self.coarse_bin_of: dict[int, np.ndarray] = {}  # For each of a column's fine bins.
        for bins, indices in binned:
            if directions[bins.column]:  # A pair could undo a monotone constraint.
                continue
            coarse, merged = coarser(bins, weight_sums(indices, weights, bins.size), PAIR_BINS)
            self._bins[bins.column], self.coarse_bin_of[bins.column] = coarse, merged
            self._indices[bins.column] = merged.astype(np.uint8)[indices]
        self.learner = cache(self._learner)

    def cells(self, pair: Pair, rows: int | None = None) -> np.ndarray:
        """Each row's index in the pair's flattened table, or that of the first `rows`."""
        first, second = (self._indices[column][:rows] for column in pair)
        return first * np.uint16(self._bins[pair[1]].size) + second

    def ranked(self, columns: Sequence[int], gradient: Floats, curvature: Floats) -> list[Pair]:
        """The pairs among the first `MAX_PAIRED` columns, those with most evidence first."""

        def evidence(pair: Pair) -> float:
            learner = self.learner(pair)
            cells = self.cells(pair, len(gradient))
            g, h = kernels.histogram(cells, gradient, curvature, learner.size)
            return for_ranking(learner.fit(g, h, np.zeros(learner.size)).evidence)

        usable = [column for column in columns if column in self._bins][:MAX_PAIRED]
        return sorted(combinations(sorted(usable), 2), key=evidence, reverse=True)

    def _learner(self, pair: Pair) -> PairLearner:
        return PairLearner(tuple(self._bins[column] for column in pair))
