"""Compiling the kernels once, so that each worker does not have to."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.boosting import AdaBoostClassifier
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor
from adacost_bench.learners.ripper import RipperClassifier


def warm_up(estimators: Iterable[BaseEstimator]) -> None:
    """Fit a few made-up rows with each compiled learner that these estimators are or contain."""
    kinds = {type(part) for it in estimators for part in (it, *it.get_params().values())}
    rows = np.arange(40)
    X, y = pd.DataFrame({"number": rows, "text": (rows % 3).astype(str)}), rows > 25
    if kinds & {RipperClassifier, AdaBoostClassifier, AutoClassifier}:
        RipperClassifier().fit(X, y).predict(X)
    if kinds & {ComponentwiseClassifier, ComponentwiseRegressor, AutoClassifier}:
        for kind in ComponentwiseClassifier, ComponentwiseRegressor:
            for numeric in "linear", "spline":
                kind(n_estimators=3, numeric=numeric).fit(X, y).predict(X)
