"""Tests for comparing learners. They take plain numbers, where lower is better."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

LEVEL = 0.05  # Of every test, so intervals are 95% intervals.


@dataclass(frozen=True)
class PairedTest:
    """A mean difference and its interval. With one split, all but the mean are NaN."""

    mean: float
    low: float
    high: float
    t: float
    p: float  # Two-sided.


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> PairedTest:
    """Nadeau and Bengio's test, from a difference for each split.

    Splits that share rows are not independent, so the variance of the mean is taken to be
    s²(1/n + test rows / training rows). A `test_to_train` of 0 gives the plain paired t-test.
    """
    values = np.asarray(differences, dtype=np.float64)
    n, mean = len(values), float(values.mean())
    if n < 2 or math.isnan(mean):
        return PairedTest(mean, math.nan, math.nan, math.nan, math.nan)
    error = math.sqrt(values.var(ddof=1) * (1 / n + test_to_train))
    t = mean / error if error else math.copysign(math.inf, mean) if mean else 0.0
    # `stats.t` gives the same, but too slowly for the thousands of pairs of a large run.
    margin = error * float(special.stdtrit(n - 1, 1 - LEVEL / 2))
    p = 2 * float(special.stdtr(n - 1, -abs(t)))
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
    """How many differences are below, at and above zero."""
    values = np.asarray(differences, dtype=np.float64)
    return int((values < 0).sum()), int((values == 0).sum()), int((values > 0).sum())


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
    """From a full table of independent data sets (rows) by two or more algorithms (columns)."""
    n, k = losses.shape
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
