"""Tests for comparing learners. They take plain numbers, where lower is better."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from adacost_bench.base.errors import InputError

LEVEL = 0.05  # Of every test, so intervals are 95% intervals.

_RESAMPLES = 4000
_MIN_RESAMPLED_BLOCKS = 50
_BINS_PER_DOUBLING = 6


@dataclass(frozen=True)
class PairedTest:
    """A mean difference and its interval. Where there is no test, all but the mean are NaN."""

    mean: float
    low: float
    high: float
    t: float
    p: float  # Two-sided.

    @classmethod
    def untested(cls, mean: float) -> "PairedTest":
        return cls(mean, math.nan, math.nan, math.nan, math.nan)

    def within(self, minimum: float, maximum: float) -> "PairedTest":
        """With its interval cut to the values that are possible. A NaN sets no limit."""
        low = minimum if self.low < minimum <= self.mean else self.low
        high = maximum if self.high > maximum >= self.mean else self.high
        return replace(self, low=low, high=high)


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> PairedTest:
    """Nadeau and Bengio's test, from a difference for each split.

    Splits that share rows are not independent, so the variance of the mean is taken to be
    s²(1/n + test rows / training rows). A `test_to_train` of 0 gives the plain paired t-test.
    """
    values = np.asarray(differences, dtype=np.float64)
    n, mean = len(values), float(values.mean())
    if n < 2 or math.isnan(mean):
        return PairedTest.untested(mean)
    return t_test(mean, values.var(ddof=1) * (1 / n + test_to_train), n - 1)


def diebold_mariano(differences: ArrayLike, lags: int | None = None) -> PairedTest:
    """Diebold and Mariano's test, from a difference for each period, in the order of time.

    It allows for correlation between periods up to `lags` apart, by default ∛n − 1, and has
    Harvey, Leybourne and Newbold's correction for small samples. Correlation may only widen the
    interval: with few periods, an estimate below 0 is mostly chance.
    """
    values = np.asarray(differences, dtype=np.float64)
    n, mean = len(values), float(values.mean())
    if n < 2 or math.isnan(mean):
        return PairedTest.untested(mean)
    horizon = min(round(math.cbrt(n)) if lags is None else lags + 1, n - 1)
    centred = values - mean
    squares, *products = (centred[lag:] @ centred[: n - lag] for lag in range(horizon))
    # Their factor on the variance, n / (n + 1 − 2h + h(h − 1)/n), is n² / ((n − h)(n − h + 1)).
    serial = (squares + 2 * sum(products)) / ((n - horizon) * (n - horizon + 1))
    return t_test(mean, float(max(serial, squares / ((n - 1) * n))), n - 1)


def paired_bootstrap(differences: ArrayLike, blocks: ArrayLike | None = None) -> PairedTest:
    """The percentile bootstrap, from a difference for each row of one test set.

    `blocks` gives each row's group or day, whose rows are drawn together. It is seeded, so equal
    input gives equal output. `t` is the mean over its standard error.
    """
    values = np.asarray(differences, dtype=np.float64)
    if blocks is not None:
        _, block_of, sizes = np.unique(blocks, return_inverse=True, return_counts=True)
        if len(sizes) > 1:
            return block_bootstrap(np.bincount(block_of, values), sizes)
    n, mean = len(values), float(values.mean())
    if n < 2 or math.isnan(mean):
        return PairedTest.untested(mean)
    return _percentiles(_resampled_means(values), t_test(mean, values.var() / n, n - 1))


def block_bootstrap(sums: ArrayLike, sizes: ArrayLike) -> PairedTest:
    """Of the mean difference for a row, from each block's sum of differences and its rows.

    The percentiles of a few blocks lie too close together, so those get Student's interval.
    """
    sums, sizes = np.asarray(sums, np.float64), np.asarray(sizes, np.float64)
    n, mean = len(sums), float(sums.sum() / sizes.sum())
    if n < 2 or math.isnan(mean):
        return PairedTest.untested(mean)
    # The mean is a ratio of two sums. To first order, it moves by the mean of these.
    residuals = (sums - mean * sizes) / sizes.mean()
    student = t_test(mean, residuals.var(ddof=1) / n, n - 1)
    if n < _MIN_RESAMPLED_BLOCKS:
        return student
    return _percentiles(mean + _resampled_means(residuals), student)


def _resampled_means(values: NDArray[np.float64]) -> NDArray[np.float64]:
    n, (sizes, means) = len(values), _binned(values)
    return np.random.default_rng(0).multinomial(n, sizes / n, _RESAMPLES) @ means / n


def _percentiles(resampled: NDArray[np.float64], normal: PairedTest) -> PairedTest:
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2])
    beyond_zero = min((resampled <= 0).mean(), (resampled >= 0).mean())
    # Resampling cannot measure a p that small, and Holm's correction needs its size.
    p = min(2 * beyond_zero, 1) if beyond_zero else min(normal.p, 2 / _RESAMPLES)
    return PairedTest(normal.mean, float(low), float(high), normal.t, float(p))


def _binned(values: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """How many values lie within about 12% of each other, and their mean.

    Drawing from these bins keeps over 99.8% of the mean square, and takes the same time for any
    number of rows.
    """
    bins = np.zeros(len(values))
    differing = values[values != 0]
    size = np.floor(_BINS_PER_DOUBLING * np.log2(np.abs(differing)))
    bins[values != 0] = np.sign(differing) * (size - size.min(initial=0) + 1)
    _, bin_of, sizes = np.unique(bins, return_inverse=True, return_counts=True)
    return sizes, np.bincount(bin_of, values) / sizes


def t_test(mean: float, variance: float, degrees: float) -> PairedTest:
    """From a mean, the variance of that mean, and its degrees of freedom."""
    if math.isnan(mean + variance):
        return PairedTest.untested(mean)
    error = math.sqrt(variance)
    t = mean / error if error else math.copysign(math.inf, mean) if mean else 0.0
    # `stats.t` gives the same, but too slowly for the thousands of pairs of a large run.
    margin = error * float(special.stdtrit(degrees, 1 - LEVEL / 2))
    p = 2 * float(special.stdtr(degrees, -abs(t)))
    return PairedTest(mean, mean - margin, mean + margin, t, p)


def holm(p_values: ArrayLike) -> NDArray[np.float64]:
    """Holm's adjusted p-values. A NaN is no test: it stays NaN and does not count."""
    p = np.asarray(p_values, dtype=np.float64)
    tests = int(np.count_nonzero(~np.isnan(p)))
    order = np.argsort(p)[:tests]  # NaN sorts last.
    adjusted = np.full_like(p, np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)), 1)
    return adjusted


def win_tie_loss(differences: ArrayLike) -> tuple[int, int, int]:
    """How many differences are below, at and above zero. A NaN is none of these."""
    values = np.asarray(differences, dtype=np.float64)
    return int((values < 0).sum()), int((values == 0).sum()), int((values > 0).sum())


def wilcoxon(differences: ArrayLike) -> float:
    """The two-sided p of Wilcoxon's signed-rank test, from a difference for each data set.

    A data set whose difference is 0 or NaN is left out. Six are needed for a p below 0.05.

    >>> wilcoxon([-1, -2, -3, -4, -5, -6])
    0.03125
    """
    values = np.asarray(differences, dtype=np.float64)
    values = values[~np.isnan(values)]
    if not values.any():
        return 1.0 if values.size else math.nan
    return float(stats.wilcoxon(values[values != 0]).pvalue)


@dataclass(frozen=True, eq=False)
class Ranking:
    mean_ranks: pd.Series  # By algorithm, the best first. Rank 1 is the least loss.
    datasets: list[str]
    chi_square: float  # Friedman's, corrected for ties.
    p: float
    critical_difference: float  # Nemenyi's.

    def cliques(self) -> list[list[str]]:
        """The largest groups of two or more algorithms that the tests cannot tell apart."""
        ranks = self.mean_ranks
        if self.p >= LEVEL:  # Nemenyi's test only follows a significant Friedman test.
            return [list(ranks.index)]
        groups: list[list[str]] = []
        for rank in ranks:
            group = list(ranks.index[ranks.between(rank, rank + self.critical_difference)])
            if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
                groups.append(group)
        return groups


def rank(losses: pd.DataFrame) -> Ranking:
    """From a table of independent data sets (rows) by two or more algorithms (columns).

    A data set on which some algorithm has no loss is left out. `datasets` names those that count.
    """
    losses = losses.dropna()
    n, k = losses.shape
    if n < 1 or k < 2:
        raise InputError(
            "Ranks need two algorithms, and a data set on which every algorithm has a loss.",
            "Leave out the algorithms whose losses are missing.",
        )
    ranks = losses.rank(axis=1)
    centred = ranks.to_numpy() - (k + 1) / 2
    # This form allows for ties and, unlike scipy's friedmanchisquare, for two algorithms.
    spread = (centred**2).sum()
    chi_square = float((k - 1) * (centred.sum(axis=0) ** 2).sum() / spread) if spread else 0.0
    q = stats.studentized_range.ppf(1 - LEVEL, k, np.inf) / math.sqrt(2)
    return Ranking(
        mean_ranks=ranks.mean().sort_values(kind="stable"),
        datasets=list(losses.index),
        chi_square=chi_square,
        p=float(stats.chi2.sf(chi_square, k - 1)),
        critical_difference=float(q * math.sqrt(k * (k + 1) / (6 * n))),
    )
