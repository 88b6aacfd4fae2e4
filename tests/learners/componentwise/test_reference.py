"""Agreement with R's mboost 2.9-11, whose results lie in reference/. mixed.csv is synthetic."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor

REFERENCE = Path(__file__).parent / "reference"
MIXED = {
    "a_joint": {},
    "b_binary": {"categorical": "binary", "intercept": "separate"},
    "c1_ridge_lambda": {"ridge": 25},
    "c2_ridge_df": {"df": 2},
    "d2_binomial_logit": {},
    "d3_binomial_logit_ridge_df": {"df": 2},
    "e_pspline": {"numeric": "spline", "df": 4},
}


def assert_matches(name, options, X, y, weights=None):
    case = json.loads((REFERENCE / f"{name}.json").read_text())
    squared = case["loss"] == "squared"
    kind = ComponentwiseRegressor if squared else ComponentwiseClassifier
    model = kind(case["iterations"], case["learning_rate"], **options).fit(X, y, weights)
    score = model.predict if squared else model.decision_function

    def close(ours, theirs):
        # mboost's own solution for the penalty is good to 2e-8, relatively.
        assert_allclose(ours, theirs, rtol=0, atol=1e-7 if "df" in options else 1e-8)

    assert list(model.selected_) == case["selected"]
    close(model.offset_, case["offset"])
    close(model.risk_, case["risk"])
    close(model.intercept_, case["intercept_raw_scale"])
    close(score(X[:20]), case["fitted_first20"])
    for iteration, expected in {"150": case["coefficients"], **case["coefficients_at"]}.items():
        ours = model.coefficients(iteration=int(iteration))
        assert list(ours) == list(expected)
        close(np.concatenate(list(ours.values())), np.concatenate(list(expected.values())))
    if not squared:
        close(model.predict_proba(X[:20])[:, 1], case["probability_first20"])
    if "new_rows" in case:
        close(score(pd.DataFrame(case["new_rows"])), case["new_fitted"])


@pytest.mark.parametrize("name", MIXED)
def test_mixed_cases(name):
    table = pd.read_csv(REFERENCE / "mixed.csv")
    X = table[["x1", "x2", "noise", "c5", "c12"]]
    target = (table.y_bin, table.w) if "binomial" in name else (table.y,)
    assert_matches(name, MIXED[name], X, *target)


@pytest.mark.parametrize(
    ("name", "options"), [("f1_life_unpenalised", {}), ("f2_life_df2", {"df": 2})]
)
def test_life_expectancy_cases(name, options, life_expectancy):
    assert_matches(name, options, life_expectancy.X, life_expectancy.y)
