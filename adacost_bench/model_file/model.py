"""A fitted estimator, with all that is needed to use it on another table."""

from dataclasses import dataclass

import pandas as pd
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt
from sklearn.base import BaseEstimator

from adacost_bench.algorithms import decisions
from adacost_bench.costs import CostModel, Flags, Floats, SquaredError
from adacost_bench.datasets.table import ReadOptions
from adacost_bench.learners.features import Columns


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Origin(_Record):
    """What a model was trained on, and how."""

    algorithm: str  # Its label in the config.
    dataset: str
    rows: PositiveInt
    positives: NonNegativeInt | None  # None for regression.
    target: str  # In the user's words, such as "is_fraud = yes"; for regression, the column.
    period: tuple[str, str] | None = None  # The first and the last day.
    synthetic: bool = False
    caveat: str = ""
    seed: int = 0


class RuleEvidence(_Record):
    """A rule in words, and how it fared on the training rows."""

    conditions: str
    flags: bool  # Whether it speaks for a flag or against one.
    rows: NonNegativeInt
    positives: NonNegativeInt
    rounds: PositiveInt = 1  # How many rounds of an ensemble found it, with these limits or others.
    share: float = 1.0  # Of the votes that an ensemble's rules cast for its side.


class Evidence(_Record):
    """What `explain` says that only the training rows could tell."""

    rules: tuple[RuleEvidence, ...] = ()
    importances: dict[str, float] = {}  # The rise in loss when a column is shuffled.
    sampled_rows: NonNegativeInt = 0  # How many rows that was measured on.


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

    def answers(self, table: pd.DataFrame) -> dict[str, Floats | Flags]:
        """`score` and `flag`, or `prediction`, for a table of the features and cost columns."""
        X = self.features(table)
        if self.regression:
            return {"prediction": self.estimator.predict(X)}
        return {
            "score": decisions.scores(self.estimator, X),
            "flag": decisions.flags(self.estimator, X, self.cost_model.costs(table)),
        }
