from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench import AutoClassifier, Costs, InputError
from adacost_bench.learners.auto.blend import best_shares
from adacost_bench.learners.auto.efforts import EFFORTS
from adacost_bench.learners.auto.sample import TrainingSample, thinned
from adacost_bench.learners.auto.search import BASE_RATE
from adacost_bench.tables.features import Features

pytestmark = pytest.mark.filterwarnings("ignore:The calibration is flat")


@pytest.fixture
def two_members(monkeypatch):
    cheap = replace(EFFORTS["quick"], members=("shallow-trees", "logistic"), folds=2, pace=5.0)
    monkeypatch.setitem(EFFORTS, "default", cheap)


def transactions(rows, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"x": random.normal(size=rows), "amount": random.uniform(0, 300, rows)})
    probability = expit(2 * X["x"].to_numpy() - 1)
    return X, random.random(rows) < probability, probability, Costs(X["amount"], 60, 60)


@parametrize_with_checks(
    [AutoClassifier()],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows fall into other folds."
    },
)
def test_scikit_learn_checks(estimator, check, two_members):
    check(estimator)


@pytest.mark.parametrize("effort", EFFORTS)
def test_it_loses_hardly_more_than_knowing_the_true_probabilities(effort):
    X, y, _, costs = transactions(1000)
    steps = []
    model = AutoClassifier(5, effort=effort).fit(X, y, costs=costs, progress=steps.append)
    X, y, probability, costs = transactions(20_000, seed=1)
    least = costs.losses(y, costs.cheaper_to_flag(probability)).sum()
    assert costs.losses(y, model.predict(X, costs=costs)).sum() < 1.02 * least
    facts, members = model.facts(), EFFORTS[effort].members
    assert set(facts.trials) == {*members, "blend", "flag-none", "flag-all"}
    assert max(facts.shares, key=facts.shares.get) == "logistic"
    assert "logistic" in facts.choice
    assert sum(facts.shares.values()) == pytest.approx(1)
    assert len(steps) == len(members) + len(facts.shares)


def test_contributions_add_up_to_the_log_odds_and_point_to_the_cause():
    X, y, _, _ = transactions(600)
    X["kind"] = np.tile(["web", "shop", None], 200)
    model = AutoClassifier().fit(X, y)
    found = model.scorer().contributions(Features.of(X))
    assert expit(found.totals()) == pytest.approx(model.predict_proba(X)[:, 1])
    assert found.terms["x",].std() > 5 * max(
        found.terms["amount",].std(), found.terms["kind",].std()
    )


def test_a_member_that_knows_nothing_is_not_fitted_or_stored(two_members):
    x = np.random.default_rng(0).uniform(size=(3000, 1))
    in_a_band = (np.abs(x[:, 0] - 0.5) < 0.1) != (np.arange(3000) % 20 == 0)  # No line fits it.
    model = AutoClassifier().fit(x, in_a_band)
    assert (model.choice_, len(model.scorer().members)) == ("shallow-trees alone", 1)
    assert model.predict([[0.1], [0.5], [0.9]]).tolist() == [False, True, False]


@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e12, 1e300])
def test_neither_a_columns_scale_nor_one_wild_cell_matters(scale, two_members):
    X, y, probability, _ = transactions(1000)
    X = X.assign(x=X["x"] * scale)
    X.loc[0, "amount"], X.loc[1, "x"] = 1e308, -1e308
    found = AutoClassifier().fit(X, y).predict_proba(X)[:, 1]
    assert np.abs(found - probability).mean() < 0.04


def test_weights_give_the_probabilities_of_the_full_stream(two_members):
    X, y, probability, _ = transactions(6000)
    kept = y | (np.arange(6000) % 10 == 0)
    model = AutoClassifier().fit(X[kept], y[kept], sample_weight=np.where(y[kept], 1, 10))
    assert np.abs(model.predict_proba(X)[:, 1] - probability).mean() < 0.04
    assert model.trials_["flag-all"] % 10 == 0


def test_thinning_keeps_every_rare_row_and_each_classs_weight():
    positive, weights = np.arange(1000) < 20, np.tile([1.0, 3.0], 500)
    rows, kept = thinned(positive, weights, max_rows=300, seed=0)
    assert np.bincount(positive[rows]).tolist() == [300, 20]
    assert np.bincount(positive[rows], kept) == pytest.approx([1960, 40])


def test_groups_keep_a_repeated_row_from_vouching_for_itself():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 4)
    X, y = random.normal(size=(150, 4))[groups], (random.random(150) < 0.5)[groups]
    model = AutoClassifier(effort="quick").fit(X, y, groups=groups)
    assert model.predict_proba(random.normal(size=(500, 4)))[:, 1].std() < 0.1


def test_a_column_of_many_categories_is_not_cut():
    shop = np.arange(2000) % 200
    X = pd.DataFrame({"shop": shop.astype(str)})
    model = AutoClassifier(effort="quick").fit(X, shop % 3 == 0)
    assert np.array_equal(model.predict(X), shop % 3 == 0)
    assert "logistic" not in model.trials_


def test_one_fit_for_several_costs_equals_a_fit_for_each(two_members):
    X, y, _, fraud = transactions(300)
    settings = [fraud, Costs(fn=9, fp=1)]
    together = list(AutoClassifier().fit_each(X, y, settings))
    for shared, costs in zip(together, settings, strict=True):
        alone = AutoClassifier().fit(X, y, costs=costs)
        assert shared.trials_ == alone.trials_
        assert np.array_equal(shared.predict_proba(X), alone.predict_proba(X))
    assert together[0].trials_ != together[1].trials_


def test_the_positive_label_may_sort_first(two_members):
    X, y, _, costs = transactions(300)
    expected = AutoClassifier().fit(X, y, costs=costs).predict(X, costs=costs)
    model = AutoClassifier(pos_label="fraud").fit(X, np.where(y, "fraud", "ok"), costs=costs)
    assert np.array_equal(model.predict(X, costs=costs) == "fraud", expected)


@pytest.mark.parametrize(
    ("positives", "fn", "flag"), [(0, 5, False), (1, 5, False), (1, 500, True), (20, 5, True)]
)
def test_a_class_too_small_to_split_leaves_the_base_rate(positives, fn, flag):
    X, y, costs = pd.DataFrame({"x": range(20)}), np.arange(20) < positives, Costs(fn, 1)
    model = AutoClassifier().fit(X, y, costs=costs)
    assert model.choice_ == BASE_RATE
    assert model.scorer().scores(Features.of(X)).tolist() == [positives / 20] * 20
    assert model.predict(X, costs=costs).tolist() == [flag] * 20


def test_features_that_tell_nothing_bring_a_warning():
    with pytest.warns(UserWarning, match="calibration is flat"):
        AutoClassifier().fit(np.ones((40, 2)), np.arange(40) < 12)


def test_an_unknown_effort_or_costs_of_another_length_are_refused():
    X, y, _, costs = transactions(50)
    with pytest.raises(InputError, match="thorough"):
        AutoClassifier(effort="hard").fit(X, y)
    with pytest.raises(InputError, match="49 values for 50 rows"):
        AutoClassifier().fit(X, y, costs=costs[1:])


def test_a_large_table_needs_fewer_inner_splits():
    X, y = pd.DataFrame({"x": range(30_000)}), np.arange(30_000) % 10 == 0
    sample = TrainingSample.draw(X, y, np.ones(30_000), EFFORTS["default"], 0, None, None, None)
    assert len(sample.folds) == 2


def test_the_blend_recovers_the_shares_that_made_the_labels():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 3, size=(20_000, 3))
    second = random.random(20_000) < expit(log_odds @ [0.7, 0.3, 0])
    assert best_shares(log_odds, second, np.ones(20_000)) == pytest.approx([0.7, 0.3, 0], abs=0.02)
