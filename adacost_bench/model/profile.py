"""What the training rows and their scores looked like, in a few numbers for each column."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.stored import stored
from adacost_bench.datasets.rows import Rows

BINS = 10
LEADING_CATEGORIES = 12

_MAX_ROWS = 100_000  # Evenly spread, these settle every share to a fraction of a point.
_MIN_NAMED_ROWS = 5  # A category with fewer rows could name a customer.
_FEW_VALUES = 60
_EMPTY_BIN = 1e-4  # The usual stand-in for a share of 0, whose logarithm is not finite.


@stored("profile.column")
@dataclass(frozen=True)
class ColumnProfile:
    """A column's bins are its deciles, or its leading categories and the rest, and then blanks."""

    name: str
    shares: tuple[float, ...]
    edges: tuple[float, ...] = ()  # A number at an edge lies in the bin below it.
    categories: tuple[str, ...] | None = None  # None for a column of numbers.
    usual: tuple[float, float] | None = None  # Percentiles 1 and 99, or the ends of few values.
    novelty: float = 0.0  # The share of later rows that can be expected to bring a new value.

    @classmethod
    def of(cls, name: str, values: pd.Series, weights: Floats) -> Self:
        counts = values.value_counts()
        # Good and Turing's estimate: as many are new as were seen just once.
        novelty = float((counts == 1).sum() / len(values))
        if values.dtype.kind not in "iuf":
            leading = counts[counts >= _MIN_NAMED_ROWS].index[:LEADING_CATEGORIES]
            bins = cls(name, (), categories=tuple(map(str, leading)), novelty=novelty)
        else:
            edges, usual = _quantiles(values.to_numpy(np.float64), weights)
            bins = cls(name, (), edges, usual=usual, novelty=novelty)
        return replace(bins, shares=tuple(bins.shares_of(values, weights).tolist()))

    @property
    def blank(self) -> float:
        return self.shares[-1]

    def shares_of(self, values: pd.Series | Floats, weights: Floats | None = None) -> Floats:
        """The share of some rows in each bin."""
        counts = self.counts_of(values, weights)
        shares: Floats = counts / counts.sum()
        return shares

    def counts_of(self, values: pd.Series | Floats, weights: Floats | None = None) -> np.ndarray:
        if self.categories is None:
            rest = len(self.edges)
            bins = np.searchsorted(self.edges, values)
        else:
            rest = len(self.categories)
            bins = pd.Index(self.categories, dtype=object).get_indexer(pd.Index(values))
            bins[bins < 0] = rest
        bins[np.asarray(pd.isna(values))] = rest + 1
        return np.bincount(bins, weights, minlength=rest + 2)

    def psi(self, counts: np.ndarray) -> float:
        """The population stability index of some rows, from `counts_of` them."""
        now = np.maximum(counts / counts.sum(), _EMPTY_BIN)
        then = np.maximum(self.shares, _EMPTY_BIN)
        return float(((now - then) * np.log(now / then)).sum())


@stored("profile")
@dataclass(frozen=True)
class Profile:
    """Shares speak of the full stream, where the rows have weights."""

    rows: int
    features: tuple[ColumnProfile, ...]  # History features too.
    score: ColumnProfile  # For regression, the prediction.
    flag_rate: float | None  # Before any budget. None for regression.

    @classmethod
    def of(cls, rows: Rows, answer: Callable[[Rows], tuple[Floats, BoolArray | None]]) -> Self:
        """`answer` gives some rows' scores, and their flags before any budget."""
        total = len(rows)
        if total > _MAX_ROWS:
            rows = rows.take(np.linspace(0, total - 1, _MAX_ROWS).astype(np.intp))
        weights = np.ones(len(rows)) if rows.weights is None else rows.weights
        scores, flags = answer(rows)
        return cls(
            total,
            tuple(ColumnProfile.of(str(name), values, weights) for name, values in rows.X.items()),
            ColumnProfile.of("score", pd.Series(scores), weights),
            None if flags is None else float(np.average(flags, weights=weights)),
        )


def _quantiles(
    numbers: Floats, weights: Floats
) -> tuple[tuple[float, ...], tuple[float, float] | None]:
    known = ~np.isnan(numbers)
    if not weights[known].any():
        return (), None
    levels = [0.01, 0.99, *np.arange(1, BINS) / BINS]
    low, high, *edges = np.quantile(
        numbers[known], levels, weights=weights[known], method="inverted_cdf"
    ).tolist()
    # A rare value among few, such as a holiday or an hour, may be shared by a whole table.
    if low == high or len(pd.unique(numbers)) <= _FEW_VALUES:
        low, high = float(numbers[known].min()), float(numbers[known].max())
    # Where one value fills every decile, lower values still need a bin of their own.
    if edges[0] == edges[-1] and (below := numbers[numbers < edges[0]]).size:
        edges.append(float(below.max()))
    return tuple(sorted(set(edges))), (low, high)
