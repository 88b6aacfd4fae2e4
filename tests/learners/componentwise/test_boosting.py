"""The shortcuts against a slow, obvious twin that builds every design matrix."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from adacost_bench.learners.componentwise import (
    ComponentwiseClassifier,
    ComponentwiseRegressor,
    boosting,
)
from adacost_bench.learners.componentwise.losses import Binomial
from adacost_bench.learners.componentwise.sketch import Sketch


def smoother(design, weights, penalty=None, df=None):
    """The matrix that takes residuals to coefficients."""
    weighted = design.T * weights
    gram = weighted @ design

    def solve(strength):
        return np.linalg.solve(gram + strength * penalty, weighted)

    def excess(log_strength):
        hat = solve(np.exp(log_strength)) @ design
        return 2 * np.trace(hat) - np.trace(hat @ hat) - df

    if penalty is None:
        return np.linalg.solve(gram, weighted)
    return solve(np.exp(brentq(excess, -10, 20)))


def slow_learners(X, weights, numeric="linear", categorical="joint", intercept="each", df=None):
    ones = np.ones((len(X), 1))
    if intercept == "separate":
        yield "(intercept)", ones, smoother(ones, weights)
    for name, column in X.items():
        if column.dtype != float:
            dummies = pd.get_dummies(column, dtype=float)
            parts = {f"{name}={level}": dummies[[level]] for level in dummies}
            for label, part in ({name: dummies} if categorical == "joint" else parts).items():
                penalty = np.eye(part.shape[1]) if df and df < part.shape[1] else None
                yield label, part.to_numpy(), smoother(part.to_numpy(), weights, penalty, df)
        elif numeric == "spline":
            knots = column.min() + np.arange(-3, 25) * np.ptp(column) / 21
            basis = BSpline.design_matrix(column, knots, 3, extrapolate=True).toarray()
            differences = np.diff(np.eye(24), 2, axis=0)
            yield name, basis, smoother(basis, weights, differences.T @ differences, df)
        else:
            centred = (column - np.average(column, weights=weights)).to_numpy()[:, None]
            design = np.hstack([ones, centred]) if intercept == "each" else centred
            yield name, design, smoother(design, weights)


def assert_same_as_twin(X, y, weights, iterations, **options):
    binomial = y.dtype == bool
    kind = ComponentwiseClassifier if binomial else ComponentwiseRegressor
    model = kind(iterations, 0.3, **options).fit(X, y, weights)
    weights = weights / weights.mean()
    learners = list(slow_learners(X, weights, **options))
    mean = np.average(y, weights=weights)
    scores = np.full(len(y), logit(mean) if binomial else mean)
    staged = model.staged_decision_function(X) if binomial else model.staged_predict(X)
    for selected, ours, risk in zip(model.selected_, staged, model.risk_[1:], strict=True):
        residual = y - (expit(scores) if binomial else scores)
        fits = {name: design @ (solve @ residual) for name, design, solve in learners}
        assert selected == min(fits, key=lambda name: weights @ (residual - fits[name]) ** 2)
        scores += 0.3 * fits[selected]
        assert_allclose(ours, scores, atol=1e-8)
        losses = np.logaddexp(0, scores) - y * scores if binomial else (y - scores) ** 2
        assert risk == pytest.approx(weights @ losses)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10_000),
    binomial=st.booleans(),
    iterations=st.sampled_from([4, 30]),  # Too few for X'WX to pay, and enough.
    categorical=st.sampled_from(["joint", "binary"]),
    intercept=st.sampled_from(["each", "separate"]),
    shape=st.sampled_from([{}, {"df": 0.5}, {"df": 2}, {"numeric": "spline", "df": 4.5}]),
)
def test_every_option_takes_the_twins_steps(
    seed, binomial, iterations, categorical, intercept, shape
):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(90, 3)), columns=list("abc"))
    X.insert(1, "few", random.choice(list("xyz"), 90))
    X["many"] = random.choice(list("pqrstuv"), 90)
    y = (X.a + np.sin(2 * X.b) + (X.few == "x") + random.normal(size=90)).to_numpy()
    options = {"categorical": categorical, "intercept": intercept, **shape}
    weights = random.uniform(0.1, 3, 90)
    assert_same_as_twin(X, y > 0 if binomial else y, weights, iterations, **options)


@pytest.mark.parametrize("intercept", ["each", "separate"])
def test_single_precision_screening_changes_no_step(intercept, monkeypatch):
    calls, estimate = [], Sketch.estimate
    monkeypatch.setattr(Sketch, "estimate", lambda *given: calls.append(1) or estimate(*given))
    monkeypatch.setattr(boosting, "_CACHED_VALUES", 0)
    random = np.random.default_rng(0)
    numbers = random.normal(size=(2500, 10))
    # Single precision cannot tell these columns from their near copies.
    X = pd.DataFrame(np.hstack([numbers, numbers + 1e-7 * random.normal(size=numbers.shape)]))
    y = numbers.sum(axis=1) + random.logistic(size=2500) > 0
    assert_same_as_twin(X.add_prefix("x"), y, random.random(2500), 60, intercept=intercept)
    assert len(calls) > 30


def test_the_first_of_equal_learners_wins(table):
    X, y = table
    model = ComponentwiseRegressor().fit(X.assign(months=12 * X.age + 1), y)
    assert "age" in model.selected_
    assert "months" not in model.selected_


def test_newton_steps_reach_logistic_regression_on_a_rare_class():
    random = np.random.default_rng(0)
    X = random.normal(size=(5000, 3))
    y = X @ [1, -1, 0.5] + random.logistic(size=5000) > 5
    exact = LogisticRegression(C=np.inf, tol=1e-10).fit(X, y)
    model = ComponentwiseClassifier(300, 0.5, step="newton").fit(X, y)
    assert_allclose(model.decision_function(X), exact.decision_function(X), atol=1e-3)


@given(seed=st.integers(0, 10_000), numeric=st.sampled_from(["linear", "spline"]))
def test_no_newton_step_raises_the_risk(seed, numeric):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"a": random.standard_cauchy(60), "b": random.choice(list("uvwxyz"), 60)})
    model = ComponentwiseClassifier(40, 1, numeric, step="newton")
    model.fit(X, X.a + random.normal(size=60) > 2, random.lognormal(0, 3, 60))
    assert (np.diff(model.risk_) < 1e-9).all()


@given(score=st.floats(-5, 5) | st.floats(-700, 700), label=st.sampled_from([0.0, 1.0]))
def test_log_loss_keeps_its_digits(score, label):
    residual, risk = Binomial().assess(np.array([label]), np.array([score]), np.ones(1))
    assert_allclose(residual, label - expit(score), rtol=0, atol=1e-15)
    assert_allclose(risk, np.logaddexp(0, -score if label else score), rtol=1e-14)
