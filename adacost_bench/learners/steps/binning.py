"""Choosing a column's bins. Only the order of its values matters, so no outlier can."""

import math

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.scorers.bins import Bins, CategoryBins, NumberBins
from adacost_bench.tables.features import OTHER, Features

MAX_BINS = 128
_MAX_CATEGORIES = 60_000  # So that a bin's number fits in 16 bits.
_MIN_ROWS = 3  # A category with fewer shares a bin with the unseen ones.


def binned_columns(
    features: Features, weights: Floats, max_bins: int
) -> list[tuple[Bins, np.ndarray]]:
    """The bins of each column that varies, and each row's bin."""
    binned = []
    for column, values in enumerate(features.matrix.T):
        if (texts := features.columns.categories[column]) is None:
            bins: Bins = number_bins(column, values, weights, max_bins)
        else:
            bins = category_bins(column, values, weights, texts)
        indices = bins.of(values).astype(np.uint16)
        if np.ptp(indices[weights > 0]):
            binned.append((bins, indices))
    return binned


def category_bins(
    column: int, values: Floats, weights: Floats, texts: tuple[str, ...]
) -> CategoryBins:
    known = values >= 0
    sums = weight_sums(values[known].astype(np.intp), weights[known], len(texts))
    if OTHER in texts:  # It stands for rare and new texts, which have a bin already.
        sums[texts.index(OTHER)] = 0
    return CategoryBins(column, _heaviest(sums, _MAX_CATEGORIES))


def number_bins(column: int, values: Floats, weights: Floats, max_bins: int) -> NumberBins:
    present = ~np.isnan(values) & (weights > 0)
    distinct, indices = np.unique(values[present], return_inverse=True)
    if not len(distinct):
        return NumberBins(column, np.empty(0), 0.0, 0.0)
    cuts = _cuts(weight_sums(indices, weights[present], len(distinct)), max_bins)
    edges = list(map(_round_number, distinct[cuts].tolist(), distinct[cuts + 1].tolist()))
    return NumberBins(column, np.array(edges), float(distinct[0]), float(distinct[-1]))


def coarser(bins: Bins, sums: Floats, max_bins: int) -> tuple[Bins, Indices]:
    """Fewer bins, and the one that each present bin falls in. `sums` are their weights."""
    if isinstance(bins, CategoryBins):
        kept = _heaviest(sums[2:], max_bins - 1)
        merged = np.minimum(np.arange(bins.size), 1)
        merged[kept + 2] = np.arange(len(kept)) + 2
        return CategoryBins(bins.column, bins.codes[kept]), merged
    cuts = _cuts(sums[1:], max_bins)
    merged = np.r_[0, np.searchsorted(cuts, np.arange(bins.size - 1)) + 1]
    return NumberBins(bins.column, bins.edges[cuts], bins.low, bins.high), merged


def weight_sums(indices: np.ndarray, weights: Floats, size: int) -> Floats:
    return np.bincount(indices, weights, size).astype(np.float64)


def _heaviest(sums: Floats, max_count: int) -> Indices:
    heaviest = np.argsort(-sums, kind="stable")[:max_count]
    return np.sort(heaviest[sums[heaviest] >= _MIN_ROWS])


def _cuts(sums: Floats, max_bins: int) -> Indices:
    """The indices of the values that end a bin, given each distinct value's weight."""
    if len(sums) <= max_bins:
        return np.arange(len(sums) - 1)
    # A common value, such as 0, often means something of its own, so it gets a bin to itself.
    common = np.flatnonzero(sums > 2 * sums.sum() / max_bins)
    light = sums.copy()
    light[common] = 0
    cuts = np.union1d(common - 1, common)
    cuts = cuts[(cuts >= 0) & (cuts < len(sums) - 1)]
    # Bins narrow towards the ends, where a rare class tends to be.
    levels = np.sin(np.linspace(0, np.pi / 2, max_bins - len(cuts) + 1)[1:-1]) ** 2
    quantiles = np.searchsorted(light.cumsum(), levels * light.sum() * (1 - 1e-9))
    return np.union1d(cuts, np.minimum(quantiles, len(sums) - 2))


def _round_number(below: float, above: float) -> float:
    """A number of few digits near the middle of the gap, so that people can read the edge."""
    middle, reach = below / 2 + above / 2, above / 4 - below / 4
    if reach > 0 and abs(middle) < 1e307:  # Rounding up must not overflow.
        middle = round(middle, -math.floor(math.log10(2 * reach)))
    return middle if below <= middle < above else below
