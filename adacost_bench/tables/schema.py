"""How each column was read in training, so that prediction never has to guess."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from adacost_bench.base.stored import stored
from adacost_bench.tables.features import Columns


@stored("schema")
@dataclass(frozen=True)
class Schema:
    features: Columns
    cost_columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, X: pd.DataFrame, cost_columns: pd.DataFrame) -> Self:
        """For rows that come from no user's file."""
        return cls(Columns.learn(X), tuple(cost_columns))

    def trained_on(self, X: pd.DataFrame) -> Self:
        """With the categories of these training rows. History features are no part of a schema."""
        return replace(self, features=Columns.learn(X[list(self.features.names)]))
