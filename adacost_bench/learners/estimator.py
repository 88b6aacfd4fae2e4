"""The base of our estimators, and what a fit reports."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from adacost_bench.base.errors import DataWarning
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.frames import as_pandas, in_training_order


@dataclass(frozen=True)
class FitFacts:
    skipped_rounds: int = 0
    training_cost: list[float] | None = None  # After each round, for boosters, as is `bound`.
    bound: list[float] | None = None
    choice: str = ""  # What a learner that chooses for itself chose.
    trials: Mapping[str, float] = field(default_factory=dict)  # Each candidate's held-out loss.
    shares: Mapping[str, float] = field(default_factory=dict)  # Of the members of a blend.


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
        if fitting:
            self.column_labels_ = list(X.columns) if isinstance(X, pd.DataFrame) else None
        else:
            check_is_fitted(self)
            if "feature_names_in_" in vars(self):  # scikit-learn sets it only for named columns.
                X = in_training_order(X, self.feature_names_in_)
            elif isinstance(X, pd.DataFrame):
                X = _matched_by_label(X, vars(self).get("column_labels_"))
        if isinstance(X, pd.DataFrame) and not X.empty:
            return validate_data(self, X, reset=fitting, skip_check_array=True)
        if isinstance(X, list):  # numpy would turn the numbers beside any text into text.
            X = np.array(X, dtype=object)
        X = validate_data(self, X, reset=fitting, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(X, copy=False).add_prefix("x")


def check_index(X: Any, **by_row: Any) -> None:
    """Warn of a Series, or `Costs` made of some, whose index is not that of the frame."""
    if not isinstance(X, pd.DataFrame):
        return
    for name, given in by_row.items():
        index = getattr(given, "index", None)
        if name == "costs" and isinstance(given, pd.DataFrame):  # Its index holds the classes.
            continue
        if isinstance(index, pd.Index) and len(index) == len(X) and not index.equals(X.index):
            warnings.warn(
                f"The index of {name} differs from that of X, and rows are paired by position. To"
                " pair them by index, give series.loc[X.index]. If the order is right, give"
                " series.to_numpy().",
                DataWarning,
                stacklevel=3,
            )


def _matched_by_label(frame: pd.DataFrame, labels: list[Any] | None) -> pd.DataFrame:
    """For labels that are not text, such as 0 and 1, which scikit-learn ignores."""
    found = frame.columns
    expected = pd.RangeIndex(len(found)) if labels is None else pd.Index(labels)
    if found.equals(expected) or len(found) != len(expected) or found.inferred_type == "string":
        return frame  # scikit-learn reports the last two cases.
    if labels is not None and found.is_unique and set(found) == set(labels):
        return frame.iloc[:, found.get_indexer(expected)]
    trained_on = "an array" if labels is None else f"the columns {labels[:10]}"
    warnings.warn(
        f"X has the columns {found.tolist()[:10]}, and the model was fitted on {trained_on}, so"
        " they are matched by position. If their order is right, give X.to_numpy().",
        DataWarning,
        stacklevel=4,
    )
    return frame
