"""A scorer that reads each category as a number: the rate of positives that it had in training."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.stored import require, stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.tables.features import Columns, Features


@stored("category-rates")
@dataclass(frozen=True, eq=False)
class CategoryRates(Scorer):
    columns: Columns
    # For a text column, each category's rate, then a missing value's, then an unseen category's.
    rates: tuple[Floats | None, ...]
    inner: Scorer

    def __post_init__(self) -> None:
        wanted = [None if known is None else (len(known) + 2,) for known in self.columns.categories]
        found = [None if rates is None else rates.shape for rates in self.rates]
        require(found == wanted, "a category has no rate")

    def scores(self, features: Features) -> Floats:
        return self.inner.scores(self._as_numbers(features))

    def contributions(self, features: Features) -> Contributions:
        return self.inner.contributions(self._as_numbers(features))

    def _as_numbers(self, features: Features) -> Features:
        matrix = np.array(features.encoded(self.columns), order="C")
        for index, rates in enumerate(self.rates):
            if rates is not None:
                matrix[:, index] = rates[rate_indices(matrix[:, index], len(rates))]
        return Features(Columns(self.columns.names, (None,) * len(self.rates)), matrix)


def rate_indices(codes: Floats, size: int) -> Indices:
    """Where each code's rate is. An unseen category's code is -1, which is the last entry."""
    return np.where(np.isnan(codes), size - 2, codes).astype(np.intp)
