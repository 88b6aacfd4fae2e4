"""Per-row costs in scikit-learn's model selection, against folds worked through by hand."""

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, TunedThresholdClassifierCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from adacost_bench import AdaCostClassifier, AutoClassifier, Costs, MinimumRiskClassifier
from adacost_bench.base.errors import InputError
from adacost_bench.learners.scoring import SavingsScorer, savings_scorer

random = np.random.default_rng(0)
X = random.normal(size=(240, 2))
Y = (X[:, 0] + random.normal(size=240) > 1).astype(int)
MISS, ALARM = random.uniform(1, 12, 240), random.uniform(1, 2, 240)
COSTS, FOLDS = Costs(fn=MISS, fp=ALARM), KFold(2)
MIN_RISK = MinimumRiskClassifier(LogisticRegression(), cv=2)


@pytest.fixture(autouse=True)
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


def by_hand(estimator, fit=lambda rows: {}, predict=lambda rows: {}):
    savings = []
    for train, test in FOLDS.split(X):
        model = clone(estimator).fit(X[train], Y[train], **fit(train))
        wrong = model.predict(X[test], **predict(test)) != Y[test]
        missed, alarms = MISS[test] * Y[test], ALARM[test] * (1 - Y[test])
        savings.append(1 - (missed + alarms)[wrong].sum() / min(missed.sum(), alarms.sum()))
    return pytest.approx(savings)


def costs_of(rows):
    return {"costs": Costs(MISS[rows], ALARM[rows])}


def factors_of(rows):
    return {"cost": np.where(Y, MISS, ALARM)[rows]}


def scores(estimator, y=Y, scoring=savings_scorer, costs=COSTS):
    params = {"costs": costs}
    found = cross_validate(
        estimator, X, y, cv=FOLDS, scoring=scoring, params=params, error_score="raise"
    )
    return found["test_score"]


@pytest.mark.parametrize(
    ("estimator", "given"),
    [
        (LogisticRegression(), {}),
        (MIN_RISK, {"predict": costs_of}),
        (make_pipeline(StandardScaler(), MIN_RISK), {"predict": costs_of}),
        (
            AdaCostClassifier(DecisionTreeClassifier(max_depth=1), 5, random_state=0),
            {"fit": factors_of},
        ),
    ],
    ids=["plain", "min-risk", "pipeline", "booster"],
)
def test_each_estimator_gets_its_folds_costs_in_the_form_that_it_takes(estimator, given):
    assert scores(estimator) == by_hand(estimator, **given)


def test_an_estimator_whose_fit_takes_costs_asks_for_them():
    assert AutoClassifier().get_metadata_routing().consumes("fit", ["costs"])


def test_a_search_chooses_by_savings_and_can_be_nested():
    grid = {"estimator": [LogisticRegression(), DecisionTreeClassifier(max_depth=1)]}
    search = GridSearchCV(MIN_RISK, grid, scoring=savings_scorer, cv=FOLDS).fit(X, Y, costs=COSTS)
    first = [search.cv_results_[f"split{fold}_test_score"][0] for fold in (0, 1)]
    assert first == by_hand(MIN_RISK, predict=costs_of)
    assert scores(search.set_params(param_grid={"cv": [2]})) == pytest.approx(first)


def test_costs_that_are_the_same_for_every_row():
    each_row = Costs(fn=np.full(len(Y), 5), fp=1)
    assert scores(MIN_RISK, costs=Costs(5, 1)) == pytest.approx(scores(MIN_RISK, costs=each_row))


def test_text_labels_need_a_positive_one():
    labels, plain = np.where(Y, "bad", "good"), LogisticRegression()
    assert scores(plain, labels, SavingsScorer(pos_label="bad")) == by_hand(plain)
    assert (scores(clone(MIN_RISK).set_params(pos_label="bad"), labels) > 0).all()
    with pytest.raises(InputError, match="Set pos_label"):
        scores(plain, labels)


def test_without_costs_it_says_how_to_give_them():
    with pytest.raises(InputError, match="enable_metadata_routing"):
        savings_scorer(LogisticRegression().fit(X, Y), X, Y)


def test_a_row_counts_as_often_as_its_weight_says():
    weights, plain = (
        np.where(Y, 1.0, 3.0),
        LogisticRegression().set_fit_request(sample_weight=False),
    )
    params = {"costs": COSTS, "sample_weight": weights}
    found = cross_validate(plain, X, Y, cv=FOLDS, scoring=savings_scorer, params=params)
    assert found["test_score"] == pytest.approx(scores(plain, costs=Costs(MISS, 3 * ALARM)))
    assert found["test_score"] != by_hand(plain)


@pytest.mark.parametrize(("negative", "positive"), [(0, 1), ("good", "bad")])
def test_a_threshold_can_be_tuned_by_savings(negative, positive):
    labels, weights = np.where(Y, positive, negative), np.where(Y, 1.0, 2.0)
    model = LogisticRegression().set_fit_request(sample_weight=False).fit(X, labels)
    thresholds = np.linspace(0.05, 0.95, 19)
    tuned = TunedThresholdClassifierCV(
        model,
        scoring=SavingsScorer("bad") if positive == "bad" else savings_scorer,
        thresholds=thresholds,
        cv="prefit",
        refit=False,
    ).fit(X, labels, costs=COSTS, sample_weight=weights)
    chance = model.predict_proba(X)[:, list(model.classes_).index(positive)]
    at_stake = np.where(Y, MISS, 2 * ALARM)
    losses = [at_stake[(chance >= threshold) != Y].sum() for threshold in thresholds]
    assert tuned.best_threshold_ == thresholds[np.argmin(losses)]
    without_model = min(at_stake[Y == 0].sum(), at_stake[Y == 1].sum())
    assert tuned.best_score_ == pytest.approx(1 - min(losses) / without_model)
