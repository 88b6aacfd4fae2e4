"""The options that cwb shares with the additive model."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from adacost_bench.explain.componentwise import describe, figures
from adacost_bench.learners.componentwise import (
    ComponentwiseClassifier,
    ComponentwiseRegressor,
    boosting,
)
from adacost_bench.tables.features import Features


def crossed(X):
    return X.age / 20 + 2 * (X.age > 45) * np.where(X.shop == "b", 1, -1)


def test_steps_fit_a_jump_and_the_missing_values():
    X = pd.DataFrame({"x": [*range(100), *[np.nan] * 10]})
    model = ComponentwiseRegressor(50, 0.5, "steps").fit(X, 3 * (X.x > 60) + 7 * X.x.isna())
    rows = pd.DataFrame({"x": [-1e9, 50, 70, 1e9, np.nan]})
    assert_allclose(model.predict(rows), [0, 0, 3, 3, 7], atol=0.05)


def test_both_ways_of_tracking_residuals_take_the_same_steps(table, monkeypatch):
    X, y = table
    model = ComponentwiseRegressor(40, 0.3, pairs=2, monotone={"noise": 1})
    by_gram = model.fit(X, y + crossed(X) + X.noise).predict(X)
    assert {"noise", "age × shop"} <= set(model.selected_)
    monkeypatch.setattr(boosting, "_LARGEST_GRAM", 0)
    assert_allclose(model.fit(X, y + crossed(X) + X.noise).predict(X), by_gram)


@pytest.mark.parametrize("numeric", ["linear", "spline", "steps"])
def test_a_pair_fits_what_single_effects_cannot(table, numeric):
    X, _ = table
    without, model = (
        ComponentwiseRegressor(100, 0.3, numeric, pairs=pairs).fit(X, crossed(X))
        for pairs in (0, 1)
    )
    assert model.risk_[-1] < 0.2 * without.risk_[-1]
    assert_allclose(model.intercept_ + model.effects(X).sum(axis=1), model.predict(X))
    assert ("age", "shop") in model.scorer().contributions(Features.of(X)).terms


@pytest.mark.parametrize("step", ["gradient", "newton"])
def test_a_constraint_holds_beside_pairs(table, step):
    X, _ = table
    model = ComponentwiseClassifier(60, 1, step=step, pairs=3, monotone={"age": "increasing"})
    model.fit(X, crossed(X) + X.age / 10 + 3 * np.sin(X.age / 3) > 7)
    along = np.array([model.decision_function(X.assign(age=age)) for age in range(15, 75, 2)])
    assert (np.diff(along, axis=0) >= 0).all()
    assert (along[-1] > along[0] + 1).all()


def test_steps_and_pairs_are_explained(table, real_figures):
    X, _ = table
    y, X = crossed(X) + 3 * (X.noise > 1), X.assign(noise=X.noise.where(X.noise <= 1))
    model = ComponentwiseRegressor(40, 0.3, "steps", pairs=1).fit(X, y)
    assert all(part in describe(model) for part in ("age × shop (importance", "if missing"))
    drawn = figures(model)
    for name in "paths", "effects":
        drawn[name].savefig(BytesIO(), dpi=30)
    (mesh,) = next(it for it in drawn["effects"].axes if "×" in it.get_title()).collections
    assert_allclose(np.sort(mesh.get_array(), None), np.sort(model.coefficients()["age × shop"]))
