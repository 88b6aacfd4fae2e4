import numpy as np
import pytest
from learners.boosting.helpers import STUMP, noisy
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench import (
    AdaBoostClassifier,
    AdaCostClassifier,
    AdaCostMHClassifier,
    AdaCostMRClassifier,
    BoostingClassifier,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.learners.boosting import CSB2, AdaCostOutside

MODELS = [
    AdaBoostClassifier(n_estimators=5),
    AdaCostClassifier(n_estimators=5),
    AdaCostClassifier(STUMP, n_estimators=3),
    BoostingClassifier(AdaCostOutside(), n_estimators=5),
    MinimumRiskBoostingClassifier(CSB2(), n_estimators=5),
    AdaCostMHClassifier(n_estimators=5),
    AdaCostMRClassifier(n_estimators=5),
]
X, Y = noisy()


@parametrize_with_checks(MODELS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("cost", [np.where(Y, 9, 1), {True: 9, False: 1}], ids=["rows", "labels"])
def test_cross_validation_passes_the_costs_on(model, cost):
    model, folds = clone(model).set_params(random_state=0), KFold(3)
    expected = [
        clone(model).fit(X[train], Y[train], cost=np.where(Y[train], 9, 1)).score(X[test], Y[test])
        for train, test in folds.split(X)
    ]
    assert cross_val_score(model, X, Y, cv=folds, params={"cost": cost}).tolist() == expected
    search = GridSearchCV(model, {"negative_alpha": ["skip"]}, cv=folds).fit(X, Y, cost=cost)
    assert search.best_score_ == pytest.approx(np.mean(expected))


def test_a_grid_reaches_the_weak_learner_and_routed_costs_reach_the_fit():
    cost = np.where(Y, 9, 1)
    with config_context(enable_metadata_routing=True):
        model = AdaCostClassifier(STUMP, 2, random_state=0).set_fit_request(cost=True)
        best = GridSearchCV(model, {"estimator__max_depth": [3]}, cv=2).fit(X, Y, cost=cost)
    assert best.best_estimator_.ensemble_.hypotheses[0].model.get_depth() == 3
    assert best.best_estimator_.bounds_.tolist() == (
        clone(best.best_estimator_).fit(X, Y, cost=cost).bounds_.tolist()
    )
    assert STUMP.max_depth == 1
