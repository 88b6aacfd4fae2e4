"""Compiling the kernels once, so that each worker does not have to."""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import parts_of
from adacost_bench.learners.additive import AdditiveClassifier
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor
from adacost_bench.learners.gradient_boosting import GradientBoostedClassifier
from adacost_bench.learners.ripper import RipperClassifier

# For each learner with kernels, a quick fit that reaches them.
_QUICK_FITS: dict[type, BaseEstimator] = {
    RipperClassifier: RipperClassifier(),
    AdaBoostClassifier: RipperClassifier(),
    ComponentwiseClassifier: ComponentwiseClassifier(3, numeric="spline"),
    ComponentwiseRegressor: ComponentwiseRegressor(3, numeric="spline"),
    AdditiveClassifier: AdditiveClassifier(cv=2),
    GradientBoostedClassifier: GradientBoostedClassifier(10),
    AutoClassifier: AutoClassifier(),
}


def warm_up(estimators: Iterable[BaseEstimator]) -> None:
    """Fit a few made-up rows with each compiled learner that these estimators are or contain."""
    rows = np.arange(40)
    X, y = pd.DataFrame({"number": rows, "text": (rows % 3).astype(str)}), rows > 25
    with warnings.catch_warnings(action="ignore"):  # They would be about these rows.
        for kind in _QUICK_FITS.keys() & set(map(type, parts_of(list(estimators)))):
            clone(_QUICK_FITS[kind]).fit(X, y).predict(X)
