import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench import AutoClassifier, Costs, runner
from adacost_bench.config import load
from adacost_bench.learners.auto import search
from adacost_bench.learners.auto.blend import best_shares
from adacost_bench.report.summary import summarise


@pytest.fixture
def quick(monkeypatch):
    """Two cheap learners in place of the five."""
    learners = {"line": LogisticRegression(), "stump": DecisionTreeClassifier(max_depth=1)}
    monkeypatch.setattr(search, "candidates", lambda rounds: learners)


def transactions(rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"x": random.normal(size=rows), "amount": random.uniform(0, 300, rows)})
    probability = expit(2 * X["x"].to_numpy() - 1)
    return X, random.random(rows) < probability, probability, Costs(X["amount"], 60, 60)


@parametrize_with_checks([AutoClassifier(n_estimators=2)])
def test_scikit_learn_checks(estimator, check, quick):
    check(estimator)


def test_it_loses_hardly_more_than_knowing_the_true_probabilities():
    X, y, _, costs = transactions(1000)
    model = AutoClassifier(n_estimators=5).fit(X, y, costs=costs)
    X, y, probability, costs = transactions(20_000, seed=1)
    least = costs.losses(y, costs.cheaper_to_flag(probability)).sum()
    assert costs.losses(y, model.predict(X, costs=costs)).sum() < 1.02 * least
    assert set(model.trials_) == {
        *("logistic", "hist-gradient-boosting", "random-forest", "adaboost", "cwb"),
        *("blend", "adacost", "flag-none", "flag-all"),
    }
    assert model.choice_.startswith("a blend led by")


def test_adacost_is_chosen_where_it_clearly_loses_least(quick):
    x = np.random.default_rng(0).uniform(size=(600, 1))
    in_a_band, costs = np.abs(x[:, 0] - 0.5) < 0.1, Costs(fn=2, fp=1)  # No line or stump fits it.
    model = AutoClassifier(n_estimators=3).fit(x, in_a_band, costs=costs)
    assert model.choice_ == "adacost"
    assert model.predict([[0.1], [0.5], [0.9]], costs=costs).tolist() == [False, True, False]


def test_one_fit_for_several_costs_equals_a_fit_for_each(quick):
    X, y, _, fraud = transactions(300)
    settings = [fraud, Costs(fn=9, fp=1)]
    together = list(AutoClassifier(n_estimators=3).fit_each(X, y, settings))
    for shared, costs in zip(together, settings, strict=True):
        alone = AutoClassifier(n_estimators=3).fit(X, y, costs=costs)
        assert shared.trials_ == alone.trials_
        assert np.array_equal(shared.predict_proba(X), alone.predict_proba(X))
    assert together[0].trials_ != together[1].trials_


def test_the_positive_label_may_sort_first(quick):
    X, y, _, costs = transactions(300)
    expected = AutoClassifier(n_estimators=3).fit(X, y, costs=costs).predict(X, costs=costs)
    model = AutoClassifier(n_estimators=3, pos_label="fraud")
    model.fit(X, np.where(y, "fraud", "ok"), costs=costs)
    assert np.array_equal(model.predict(X, costs=costs) == "fraud", expected)


@pytest.mark.parametrize(
    ("positives", "fn", "choice"),
    [(0, 5, "flag-none"), (1, 5, "flag-none"), (1, 500, "flag-all"), (20, 5, "flag-all")],
)
def test_a_class_too_small_to_split_leaves_the_cheaper_constant(positives, fn, choice):
    X, y, costs = np.arange(20.0)[:, None], np.arange(20) < positives, Costs(fn, 1)
    model = AutoClassifier().fit(X, y, costs=costs)
    assert model.choice_ == choice
    assert model.predict(X, costs=costs).tolist() == [choice == "flag-all"] * 20


def test_inner_splits_never_train_on_the_future():
    random = np.random.default_rng(0)
    dates = np.datetime64("2024-01-01") + random.permutation(400)
    folds = search.inner_folds(random.random(400) < 0.3, dates, seed=0)
    assert len(folds) == 4
    assert all(dates[fit].max() < dates[held_out].min() for fit, held_out in folds)


def test_inner_splits_are_random_where_time_separates_the_classes():
    positive = np.arange(400) < 40
    folds = search.inner_folds(positive, np.arange(400), seed=0)
    assert [positive[held_out].sum() for _, held_out in folds] == [10] * 4


def test_a_large_table_needs_fewer_inner_splits():
    assert len(search.inner_folds(np.arange(20_000) % 10 == 0, None, seed=0)) == 2


def test_the_blend_recovers_the_shares_that_made_the_labels():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 3, size=(20_000, 3))
    second = random.random(20_000) < expit(log_odds @ [0.7, 0.3, 0])
    assert best_shares(log_odds, second) == pytest.approx([0.7, 0.3, 0], abs=0.02)


def test_it_matches_histogram_boosting_on_the_fraud_detection_handbook(tmp_path):
    table = Path(os.environ.get("ADACOST_BENCH_DATA", ""), "handbook-transactions.csv.gz")
    if not table.is_file():
        pytest.skip("ADACOST_BENCH_DATA does not hold handbook-transactions.csv.gz")
    (tmp_path / "cards.yaml").write_text(f"""
datasets:
  - file: {table.absolute()}
    target: TX_FRAUD
    amount: TX_AMOUNT
    date: TX_DATETIME
    drop: [TRANSACTION_ID, CUSTOMER_ID, TERMINAL_ID, TX_TIME_SECONDS, TX_TIME_DAYS,
           TX_FRAUD_SCENARIO]
cost: {{model: fraud, overhead: 60}}
split: {{kind: month-pairs, gap: 2}}
algorithms: auto
""")
    outcome = runner.run(load(str(tmp_path / "cards.yaml")), tmp_path, jobs=1, report=False)
    assert summarise(outcome.run)["pct_loss"].item() <= 5.9
