"""A frame's column labels and index are never ignored in silence."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from adacost_bench import (
    AdaCostClassifier,
    AdaCostMHClassifier,
    AdditiveClassifier,
    Costs,
    DataWarning,
    MinimumRiskClassifier,
    RipperClassifier,
    savings_scorer,
)

RISING = np.arange(80.0)
FRAME, Y = pd.DataFrame({0: RISING, 1: 79 - RISING}), RISING >= 40
AMOUNT = pd.Series(RISING + 1)


@pytest.mark.parametrize("labels", [[0, 1], [7, 3], [0.5, 2.5], [("a", 1), ("a", 2)]])
def test_columns_are_matched_by_labels_that_are_not_text(labels):
    X = FRAME.set_axis(pd.Index(labels), axis=1)
    assert np.array_equal(RipperClassifier().fit(X, Y).predict(X.iloc[:, ::-1]), Y)


@pytest.mark.parametrize(("trained_on", "labels"), [(FRAME, [1, 2]), (FRAME.to_numpy(), [1, 0])])
def test_other_labels_bring_a_warning(trained_on, labels):
    with pytest.warns(DataWarning, match="matched by position"):
        RipperClassifier().fit(trained_on, Y).predict(FRAME.set_axis(labels, axis=1))


def min_risk():
    return MinimumRiskClassifier(LogisticRegression(), cv=2).fit(FRAME, Y)


@pytest.mark.parametrize(
    "use",
    [
        lambda amount: min_risk().predict(FRAME, Costs(fn=amount, fp=20)),
        lambda amount: savings_scorer(
            LogisticRegression().fit(FRAME, Y), FRAME, Y, Costs(amount, 2)
        ),
        lambda amount: AdaCostClassifier(n_estimators=1).fit(FRAME, Y, cost=amount),
        lambda amount: AdaCostClassifier(n_estimators=1).fit(FRAME, Y, cost=Costs(amount, 2)),
        lambda amount: AdaCostMHClassifier(n_estimators=1).fit(FRAME, Y, cost=amount),
        lambda amount: AdditiveClassifier(0, cv=2).fit(FRAME, Y, sample_weight=amount),
    ],
)
def test_a_series_in_another_order_brings_a_warning(use):
    with pytest.warns(DataWarning, match=r"index of \w+ differs"):
        use(AMOUNT[::-1])
    with warnings.catch_warnings(action="error", category=DataWarning):
        use(AMOUNT)
