"""The base of our estimators."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from adacost_bench.learners.facts import FitFacts
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.frames import as_pandas, in_training_order


class TableEstimator(BaseEstimator):
    """An estimator that takes text columns and missing values as they are."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags

    def scorer(self) -> Scorer:
        """The fitted model as plain arrays. Its labels must be booleans, or numbers to predict."""
        raise NotImplementedError

    def facts(self) -> FitFacts:
        return FitFacts()

    def _frame(self, X: Any, *, fitting: bool = False) -> pd.DataFrame:
        """X as a DataFrame. Fitting records its columns; later calls must bring the same."""
        X = as_pandas(X)
        if not fitting:
            check_is_fitted(self)
            if "feature_names_in_" in vars(self):  # scikit-learn sets it only for named columns.
                X = in_training_order(X, self.feature_names_in_)
        if isinstance(X, pd.DataFrame) and not X.empty:
            return validate_data(self, X, reset=fitting, skip_check_array=True)
        if isinstance(X, list):  # numpy would turn the numbers beside any text into text.
            X = np.array(X, dtype=object)
        X = validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(X, copy=False).add_prefix("x")
