"""A scorer for each class, and one calibration for them all."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from adacost_bench import AdaCostMHClassifier, AdaCostMRClassifier
from adacost_bench.algorithms.learners import make_learner
from adacost_bench.algorithms.multiclass import label_factors
from adacost_bench.costs import CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.inner_folds import inner_folds
from adacost_bench.learners.many_classes import Temperature
from adacost_bench.tables.features import Features


def table(rows, seed=0):
    """Synthetic, with the true probabilities of its four classes."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"a": random.normal(size=rows), "b": random.normal(size=rows)})
    X["shop"] = random.choice(list("xyz"), rows)
    logits = np.column_stack([0 * X.a, 2 * X.a - 1, 2 * X.b - 1, 3.0 * (X.shop == "x") - 3])
    return X, (logits + random.gumbel(size=logits.shape)).argmax(axis=1), softmax(logits, axis=1)


def test_the_calibration_undoes_a_stretch_and_a_shift():
    _, y, truth = table(5000)
    scores = 40 * np.log(truth) + [7, -3, 0, 100]
    found = Temperature.fit(scores, y)
    assert found.slope == pytest.approx(1 / 40, rel=0.05)
    assert np.abs(found.probabilities(scores) - truth).mean() < 0.01


def test_in_the_calibration_a_weight_counts_as_that_many_rows():
    _, y, truth = table(300)
    weights = np.where(y == 0, 3, 1)
    weighted = Temperature.fit(np.log(truth), y, weights.astype(float))
    repeated = Temperature.fit(np.log(truth).repeat(weights, axis=0), y.repeat(weights))
    assert weighted.probabilities(np.log(truth)) == pytest.approx(
        repeated.probabilities(np.log(truth)), abs=0.01
    )


def test_separable_and_absent_classes_leave_some_doubt():
    y = np.arange(30) % 3
    scores = np.eye(4)[y]
    probabilities = Temperature.fit(scores, y).probabilities(scores)
    assert probabilities[np.arange(30), y] == pytest.approx(31 / 32, abs=0.002)
    assert probabilities[:, 3] == pytest.approx(1 / 96, abs=0.002)


@pytest.mark.parametrize("groups", [None, np.arange(62) // 2])
def test_inner_folds_spread_every_class(groups):
    y = np.r_[np.arange(60) % 3, 3, 4]
    y[0] = 3
    folds = inner_folds(y, 4, 0, groups=groups)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(62))
    assert [{0, 1, 2, 3} <= set(y[fit]) for fit, _ in folds] == [True] * 4


@pytest.mark.parametrize("learner", ["ripper", "stump"])
@pytest.mark.parametrize("kind", [AdaCostMHClassifier, AdaCostMRClassifier])
def test_a_boosters_scorer_gives_its_votes_round_by_round(kind, learner):
    X, y, _ = table(150)
    model = kind(make_learner(learner), 3, random_state=0).fit(X, y, classes=range(5))
    scorer, features = model.scorer(), Features.of(X)
    stages = np.array(list(scorer.staged_scores(features)))
    assert stages == pytest.approx(np.array(list(model.staged_decision_function(X))))
    assert scorer.scores(features) == pytest.approx(stages[-1])
    assert 4 not in model.predict(X)


def test_a_booster_leaves_out_rows_of_no_weight():
    X, y, _ = table(150)
    kept, model = np.arange(150) % 3 > 0, AdaCostMRClassifier(n_estimators=2, random_state=0)
    weighted = model.fit(X, y, row_weights=2.0 * kept).decision_function(X)
    assert weighted == pytest.approx(model.fit(X[kept], y[kept]).decision_function(X))


def test_a_boosters_costs_follow_the_actions_names_and_not_their_order():
    by_class = np.array([[[9, 1, 4], [6, 8, 2], [0, 5, 7]]], float)
    costs = CostTable(("a", "b", "c"), ("c", "a", "b"), by_class)
    rows = Rows(
        X=pd.DataFrame({"x": [0, 0, 0]}), y=np.arange(3), cost_columns={}, classes=costs.classes
    )
    assert label_factors(costs, rows).tolist() == [[8, 3, 8], [6, 6, 4], [5, 7, 7]]
