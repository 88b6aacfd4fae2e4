"""Training rows with each cell as a bin number, and the way back from bins to a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.learners.trees.kernels import COLUMN, LAST_LEFT_BIN, LEFT, MISSING_GOES_LEFT
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.category_rates import CategoryRates, rate_indices
from adacost_bench.scorers.trees import LEAF, Trees, TreeSum
from adacost_bench.tables.features import Columns, Features

Tree = tuple[np.ndarray, Floats]  # Nodes and their values, as `grow` gives them.

MAX_BINS = 255  # With the missing value's, they fit in a byte.
_ROWS_FOR_EDGES = 20_000  # Of each class.
_PRIOR_ROWS = 10  # A category's rate is drawn towards the overall rate, as by this many rows.
_FEW_CATEGORIES = 16
_PARTS = 5
_APART = 1e-12


@dataclass(frozen=True, eq=False)
class BinnedRows:
    """The rows of one fit, and any rows held out from it, which teach it nothing."""

    columns: Columns
    rates: tuple[Floats | None, ...]
    edges: tuple[Floats, ...]  # For each column, the largest value of each bin.
    bins: np.ndarray  # The rows to fit on come first.
    is_class_1: BoolArray  # Of the rows to fit on, as are the weights.
    weights: Floats

    @classmethod
    def of(
        cls, features: Features, y: BoolArray, weights: Floats, fit: Indices, held_out: Indices
    ) -> Self:
        rows, y, weights = np.concatenate([fit, held_out]), y[fit], weights[fit]
        max_bins = int(np.clip(len(fit) // 16, 32, MAX_BINS))
        samples = [at[:: len(at) // _ROWS_FOR_EDGES + 1] for at in map(np.flatnonzero, (y, ~y))]
        bins = np.empty((len(rows), features.matrix.shape[1]), np.uint8)
        all_rates, all_edges = [], []
        for index, known in enumerate(features.columns.categories):
            values, rates = features.matrix[:, index][rows], None
            if known is not None:
                rates, values = _category_rates(values, len(known), y, weights)
            edges = bin_edges([values[sample] for sample in samples], max_bins)
            bins[:, index] = np.where(np.isnan(values), 0, np.searchsorted(edges, values) + 1)
            all_rates.append(rates)
            all_edges.append(edges)
        return cls(features.columns, tuple(all_rates), tuple(all_edges), bins, y, weights)

    @property
    def starts(self) -> Indices:
        """Where each column begins in a histogram, and where the last one ends."""
        return np.cumsum([0, *(len(edges) + 1 for edges in self.edges)])

    @property
    def rate(self) -> float:
        return float(np.average(self.is_class_1, weights=self.weights))

    def scorer(self, trees: Sequence[Tree], offset: float) -> Scorer:
        sizes = [len(values) for _, values in trees]
        roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
        nodes, values = (np.concatenate(parts) for parts in zip(*trees, strict=True))
        column, splits = nodes[:, COLUMN].copy(), nodes[:, COLUMN] != LEAF
        thresholds = np.concatenate([[0.0, *edges] for edges in self.edges])
        threshold = thresholds[splits * (self.starts[column] + nodes[:, LAST_LEFT_BIN])]
        left = splits * (nodes[:, LEFT] + np.repeat(roots, sizes))
        missing_left = nodes[:, MISSING_GOES_LEFT] == 1
        joined = Trees(roots, column, threshold, missing_left, left, left + splits, values)
        return CategoryRates(self.columns, self.rates, TreeSum(joined, offset))


def bin_edges(classes: Sequence[Floats], max_bins: int) -> Floats:
    """Edges midway between values, at quantiles of each class.

    Quantiles of all rows together would leave a rare class's whole range in a few bins.
    """
    classes = [np.sort(values[~np.isnan(values)]) for values in classes]
    distinct = np.unique(np.concatenate(classes))
    below = np.arange(len(distinct) - 1)
    if len(distinct) > max_bins:
        shares = np.arange(1, max_bins // 2 + 1) / (max_bins // 2 + 1)
        chosen = [values[(shares * len(values)).astype(int)] for values in classes if len(values)]
        below = np.intersect1d(below, np.searchsorted(distinct, np.concatenate(chosen)))
    low, high = distinct[below], distinct[below + 1]
    middle = low / 2 + high / 2
    return np.append(np.where((low <= middle) & (middle < high), middle, low), np.finfo(float).max)


def _category_rates(
    codes: Floats, categories: int, y: BoolArray, weights: Floats
) -> tuple[Floats, Floats]:
    """Each category's rate among the first rows, which `y` labels, and each row's value."""
    size, overall = categories + 2, np.average(y, weights=weights)
    slots = rate_indices(codes, size)

    def rates(counted: Floats) -> Floats:
        positives, rows = (np.bincount(slots[: len(y)], w, size) for w in (counted * y, counted))
        return (positives + _PRIOR_ROWS * overall) / (rows + _PRIOR_ROWS)

    # Categories of equal rate must stay apart: they may differ in combination with another column.
    whole = rates(weights) + _APART * np.arange(size)
    values = whole[slots]
    if categories > _FEW_CATEGORIES:
        # A small category's rate would give away a row's own label, so other rows supply it.
        part = np.random.default_rng(len(y)).permutation(len(y)) % _PARTS
        of_others = np.array([rates(weights * (part != index)) for index in range(_PARTS)])
        values[: len(y)] = of_others[part, slots[: len(y)]]
    return whole, values
