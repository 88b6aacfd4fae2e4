"""scikit-learn's usual strong classifiers, set up once for tables of any size."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from adacost_bench.base.arrays import Floats

_LARGEST = np.finfo(np.float64).max / 16  # Fences, and the distance between them, stay finite.


class ClippedScaler(TransformerMixin, BaseEstimator):
    """Standardises each column after pulling its outliers in, so no single cell sets its scale."""

    def fit(self, X: Any, y: Any = None) -> Self:
        matrix = np.asarray(X, dtype=np.float64)
        self.low_, self.high_ = np.transpose([fences(column) for column in matrix.T])
        # Squares of very large or very small numbers would overflow or vanish.
        unit = np.maximum(np.abs(self.low_), np.abs(self.high_))
        unit[unit == 0] = 1
        clipped = np.clip(matrix, self.low_, self.high_) / unit
        self.mean_ = clipped.mean(axis=0) * unit
        self.scale_ = np.where(self.low_ < self.high_, clipped.std(axis=0), 1) * unit
        return self

    def transform(self, X: Any) -> Floats:
        clipped = np.clip(np.asarray(X, dtype=np.float64), self.low_, self.high_)
        return (clipped - self.mean_) / self.scale_


def fences(values: Floats) -> tuple[float, float]:
    """On each side of the median, twice the distance that holds 95% of that side's values.

    That is 3.9 standard deviations of a normal column. Each side is measured apart from the
    median itself, so that a skewed column keeps its tail and a rare indicator its ones.
    """
    values = np.clip(values, -_LARGEST, _LARGEST)
    median = np.quantile(values, 0.5, method="lower")
    below, above = (
        np.quantile(side, 0.95, method="lower") if len(side) else 0.0
        for side in (median - values[values < median], values[values > median] - median)
    )
    return float(median - 2 * below), float(median + 2 * above)


def logistic() -> Pipeline:
    return make_pipeline(ClippedScaler(), LogisticRegression(max_iter=1000))


def hist_gradient_boosting() -> HistGradientBoostingClassifier:
    # Early stopping would set a tenth of the rows aside, and fails on a class of one row.
    # Without a penalty, leaves of a rare class take wild values.
    return HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1.0)


def random_forest() -> RandomForestClassifier:
    return RandomForestClassifier(min_samples_leaf=2)
