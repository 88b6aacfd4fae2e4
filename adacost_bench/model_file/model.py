"""A fitted estimator, with all that is needed to use it on another table."""

from dataclasses import dataclass

import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.algorithms import decisions
from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import CostModel, SquaredError
from adacost_bench.model.records import Evidence, Origin
from adacost_bench.tables import ReadOptions
from adacost_bench.tables.features import Columns


@dataclass(frozen=True, eq=False)
class Model:
    estimator: BaseEstimator
    columns: Columns
    cost_model: CostModel
    reading: ReadOptions
    origin: Origin
    evidence: Evidence

    @property
    def regression(self) -> bool:
        return isinstance(self.cost_model, SquaredError)

    def features(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[list(self.columns.names)]

    def answers(self, table: pd.DataFrame) -> dict[str, Floats | BoolArray]:
        """`score` and `flag`, or `prediction`, for a table of the features and cost columns."""
        X = self.features(table)
        if self.regression:
            return {"prediction": self.estimator.predict(X)}
        return {
            "score": decisions.scores(self.estimator, X),
            "flag": decisions.flags(self.estimator, X, self.cost_model.costs(table)),
        }
