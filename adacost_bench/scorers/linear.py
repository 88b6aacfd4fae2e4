"""A weighted sum of clipped and standardised columns, such as a logistic regression's log-odds."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import scoring_kernel
from adacost_bench.base.stored import require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.tables.features import Features


@stored("linear")
@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    """The intercept plus, for each column, weight × (clip(x, low, high) − mean) / scale."""

    intercept: float
    weight: Floats
    low: Floats
    high: Floats
    mean: Floats
    scale: Floats

    def scores(self, features: Features) -> Floats:
        return _sums(*self._arguments(features)) + self.intercept

    def contributions(self, features: Features) -> Contributions:
        standardised = (np.clip(features.matrix, self.low, self.high) - self.mean) / self.scale
        return Contributions.by_column(self.intercept, self.weight * standardised, features)

    def _arguments(self, features: Features) -> tuple[Floats, ...]:
        arrays = self.weight, self.low, self.high, self.mean, self.scale
        shapes = {array.shape for array in arrays}
        require(shapes == {features.matrix.shape[1:]}, "a linear model does not fit its columns")
        return np.ascontiguousarray(features.matrix.T), *arrays


@scoring_kernel(lambda by_column, *_: by_column.size)
def _sums(
    by_column: Floats, weight: Floats, low: Floats, high: Floats, mean: Floats, scale: Floats
) -> Floats:
    # A matrix product adds in an order that depends on the number of rows, and so would a score.
    sums = np.zeros(by_column.shape[1])
    for column in range(len(by_column)):
        values, lowest, highest, centre = by_column[column], low[column], high[column], mean[column]
        slope, spread = weight[column], scale[column]
        for row in range(len(sums)):
            sums[row] += slope * ((min(max(values[row], lowest), highest) - centre) / spread)
    return sums
