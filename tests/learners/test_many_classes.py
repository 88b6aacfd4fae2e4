"""A scorer for each class, and one calibration for them all."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import clone

from adacost_bench import (
    AdaCostMHClassifier,
    AdaCostMRClassifier,
    AdditiveClassifier,
    AutoClassifier,
    Costs,
    InputError,
)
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


LEARNERS = [AutoClassifier(effort="quick"), AdditiveClassifier(pairs=0, cv=3)]
each_learner = pytest.mark.parametrize("learner", LEARNERS, ids=["auto", "additive"])


@each_learner
def test_the_probabilities_are_those_of_the_rows_that_the_weights_stand_for(learner):
    (X, y, _), (later, _, truth) = table(3000), table(2000, seed=1)
    kept = (y > 0) | (np.arange(3000) % 3 == 0)
    model = clone(learner).fit(X[kept], y[kept], sample_weight=np.where(y[kept] > 0, 1, 3))
    found = model.predict_proba(later)
    assert found.sum(axis=1) == pytest.approx(1)
    assert found.mean(axis=0) == pytest.approx(truth.mean(axis=0), abs=0.02)
    assert np.abs(found - truth).mean() < 0.04
    for low, high in (0, 0.02), (0.02, 0.2), (0.2, 0.6), (0.6, 1):
        band = (low <= found) & (found < high)
        assert found[band].mean() == pytest.approx(truth[band].mean(), rel=0.05, abs=0.01)


@each_learner
@pytest.mark.parametrize("shape", ["random", "dates", "groups"])
def test_classes_of_two_rows_of_one_and_of_none_stop_nothing(learner, shape):
    X, y, _ = table(120)
    y = np.r_[6, y[1:-2] % 3, 4, 4]  # The two rows of class 4 come last, and share a group.
    about = {"dates": {"dates": np.arange(120)}, "groups": {"groups": np.arange(120) // 4}}
    model = clone(learner).fit(X, y, classes=range(7), **about.get(shape, {}))
    found = model.predict_proba(X)
    assert found.sum(axis=1) == pytest.approx(1)
    assert (found > 0).all()
    assert found.mean(axis=0)[3:].max() < 0.06
    assert model.score(X, y) > 0.55


@each_learner
@pytest.mark.filterwarnings("ignore:The calibration is")
@pytest.mark.parametrize("y", [[1] * 6, [1, 1, 1, 1, 0, 2]])
def test_with_nothing_to_hold_out_every_row_gets_the_classes_shares(learner, y):
    found = (
        clone(learner).fit(np.arange(6).reshape(-1, 1), y, classes=range(3)).predict_proba([[0]])
    )
    assert found[0] == pytest.approx(np.bincount(y, minlength=3) / 6, abs=0.16)


def test_costs_are_a_matrix_or_a_frame_that_is_matched_by_its_labels():
    X, y, _ = table(300)
    labels = np.array(list("dcba"))[y]
    model = AdditiveClassifier(pairs=0, cv=2).fit(X, labels)
    chances, matrix = model.predict_proba(X), np.random.default_rng(0).uniform(size=(4, 4))
    assert (model.predict(X, matrix) == model.classes_[(chances @ matrix).argmin(axis=1)]).all()
    actions = pd.DataFrame({"stop": 1, "go": {"d": 0, "a": 9, "c": 0, "b": 0}})
    assert (model.predict(X, actions) == np.where(9 * chances[:, 0] >= 1, "stop", "go")).all()
    with pytest.raises(InputError, match=r"no row for the labels \['a'\]"):
        model.predict(X, actions.drop("a"))
    for wrong in matrix[:3], Costs(fn=2, fp=1):
        with pytest.raises(InputError, match="do not fit the 4 classes"):
            model.predict(X, wrong)
