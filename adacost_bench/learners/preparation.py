"""Giving each learner its rows in a form that it can take."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import get_tags

from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.tables.features import Columns

MOST_INDICATORS = 64  # For one text column. Its rarer categories share the last.


@dataclass(frozen=True, eq=False)
class Preparation:
    """Text becomes indicator columns, and a missing number the median, for learners that need it.

    Our own learners take the table as it is, and so does a pipeline that picks its own columns.
    """

    columns: Columns
    transformer: ColumnTransformer | None

    @classmethod
    def learn(cls, learner: BaseEstimator, frame: pd.DataFrame) -> Self:
        columns, matrix = Columns.learn_and_encode(frame)
        parts = learner.get_params().values()
        if isinstance(learner, TableEstimator) or any(
            isinstance(part, ColumnTransformer) for part in parts
        ):
            return cls(columns, None)
        is_text = np.array([known is not None for known in columns.categories])
        impute = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        takes_missing = get_tags(learner).input_tags.allow_nan and not np.isnan(matrix).all(0).any()
        indicate = OneHotEncoder(
            handle_unknown="ignore", max_categories=MOST_INDICATORS, sparse_output=False
        )
        steps = [
            ("numbers", "passthrough" if takes_missing else impute, np.flatnonzero(~is_text)),
            ("text", indicate, np.flatnonzero(is_text)),
        ]
        return cls(columns, ColumnTransformer(steps).fit(matrix))

    def apply(self, frame: pd.DataFrame) -> Any:
        if self.transformer is None:
            return frame
        return self.transformer.transform(self.columns.encode(frame))


def seeded(learner: BaseEstimator, seed: int) -> BaseEstimator:
    """An unfitted copy, with this seed wherever it or a part of it takes one."""
    keys = [key for key in learner.get_params() if key.rpartition("__")[2] == "random_state"]
    return clone(learner).set_params(**dict.fromkeys(keys, seed))


def take(rows: Any, indices: np.ndarray) -> Any:
    """Some rows of what `Preparation.apply` gave."""
    return rows.take(indices, axis=0)
