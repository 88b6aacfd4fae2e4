"""AdditiveClassifier on synthetic tables whose true log-odds are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, logit
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.additive import AdditiveClassifier, trial_of
from adacost_bench.learners.additive.booster import derivatives, multiply
from adacost_bench.tables.features import Features

pytestmark = pytest.mark.filterwarnings("ignore:The calibration is")


def draw(log_odds, rows=3000, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=["a", "b", "c", "noise"])
    X["shop"] = random.choice(list("uvwx"), rows)
    return X, random.random(rows) < expit(np.asarray(log_odds(X), dtype=float))


def curves(X):
    return 1.5 * np.sin(2 * X.a) + 2 * (X.b > 1) - (X.shop == "v") - 1


def crossed(X):
    return X.a + 1.5 * np.sign(X.b) * np.sign(X.c)


def chances(model, X):
    return model.predict_proba(X)[:, 1]


def curves_only(**options):
    return AdditiveClassifier(pairs=0, cv=3, **options)


def test_the_row_kernels_match_the_logistic_function():
    random = np.random.default_rng(0)
    y, weights, cells = random.integers(2, size=9) * 1.0, random.random(9), np.arange(9) % 3
    table, odds, (gradient, curvature) = np.array([-30, 0.5, 30]), np.full(9, 2.0), np.empty((2, 9))
    multiply(odds, cells, table)
    derivatives(odds, y, weights, gradient, curvature)
    scores = np.log(2) + table[cells]
    assert_allclose(gradient, weights * (y - expit(scores)), atol=1e-15)
    assert_allclose(curvature, weights * expit(scores) * expit(-scores))


def test_it_recovers_true_probabilities_and_adds_no_pair():
    model, (X, _) = AdditiveClassifier().fit(*draw(curves)), draw(curves, seed=1)
    assert np.abs(chances(model, X) - expit(curves(X))).mean() < 0.05
    assert model.pairs_ == []
    assert model.feature_importances_[2:4].sum() < 0.08


@pytest.mark.parametrize(
    ("log_odds", "pair"),
    [(crossed, ("b", "c")), (lambda X: X.c * (4 * X.shop.isin(["u", "w"]) - 2), ("c", "shop"))],
)
def test_a_planted_pair_is_found_and_noise_is_ignored(log_odds, pair):
    X, y = draw(log_odds)
    model = AdditiveClassifier(cv=3).fit(X, y)
    assert model.pairs_ == [pair]
    assert model.feature_importances_[3] < 0.03
    parts = model.scorer().contributions(Features.of(X))
    assert_allclose(parts.totals(), logit(chances(model, X)), atol=1e-9)
    for values in parts.terms.values():
        assert abs(values.mean()) < 0.005


@pytest.mark.parametrize("seed", range(3))
def test_pure_noise_gives_nearly_the_base_rate(seed):
    X, y = draw(lambda X: 0 * X.a - 1, 1000, seed)
    model = AdditiveClassifier(pairs=4).fit(X.assign(id=X.index.astype(str)), y)
    assert np.abs(chances(model, X.assign(id="1")) - y.mean()).mean() < 0.03


def test_a_model_with_no_signal_warns():
    with pytest.warns(UserWarning, match="calibration is flat"):
        curves_only().fit(np.ones((30, 1)), np.arange(30) % 3 == 0)


def test_a_fold_scores_its_held_out_rows_without_their_labels():
    X, y = draw(crossed, 1000)
    fit, held_out = np.arange(700), np.arange(700, 1000)
    trial = trial_of(Features.of(X), np.ones(1000), y, [(fit, held_out)], pairs=1)
    scorer = trial.fit_on_all_rows()
    seen = scorer.scores(Features.of(X[700:]))
    assert scorer.pairs
    assert np.corrcoef(seen, trial.held_out_scores)[0, 1] > 0.9
    assert log_loss(y[700:], expit(seen)) < log_loss(y[700:], expit(trial.held_out_scores))


@pytest.mark.parametrize(("word", "sign"), [("increasing", 1), (-1, -1)])
def test_a_constraint_holds_in_every_row_although_the_data_want_a_pair(word, sign):
    X, y = draw(lambda X: sign * X.a + np.sin(4 * X.a) + X.a * X.b + 2 * X.b * X.c, 1500)
    model = AdditiveClassifier(4, {"a": word}, cv=3).fit(X, y)
    along = np.array([chances(model, X[:100].assign(a=a)) for a in np.linspace(-4, 4, 60)])
    assert ("b", "c") in model.pairs_
    assert (sign * np.diff(along, axis=0) >= 0).all()
    assert (sign * (along[-1] - along[0])).mean() > 0.3


def test_constraints_and_costs_speak_of_the_positive_label():
    X, y = draw(lambda X: 2 * X.a, 500)
    model = curves_only(monotone={"a": "increasing"}, pos_label="bad")
    model.fit(X, np.where(y, "bad", "good"))
    rows = X[:2].assign(a=[-1, 1])
    assert model.predict(rows).tolist() == ["good", "bad"]
    assert model.predict(rows, Costs(np.array([99.0, 1]), np.array([1, 99.0]))).tolist() == [
        "bad",
        "good",
    ]


@pytest.mark.parametrize("scale", [1e-300, 1 / 7, 1e300])
def test_rescaling_the_weights_changes_nothing(scale):
    X, y = draw(crossed, 400)
    weights = np.random.default_rng(0).integers(0, 4, 400) * np.where(y, 1.0, 20.0)
    given, rescaled = (AdditiveClassifier(1, cv=3).fit(X, y, weights * k) for k in (1, scale))
    assert given.pairs_
    assert_array_equal(chances(rescaled, X), chances(given, X))


def test_weights_give_the_probabilities_and_the_shares_of_the_full_stream():
    X, y = draw(lambda X: 1.5 * X.a - 3, 8000)
    kept = y | (np.arange(8000) % 10 == 0)
    model = curves_only().fit(X[kept], y[kept], np.where(y[kept], 1, 10))
    assert np.abs(chances(model, X) - expit(1.5 * X.a - 3)).mean() < 0.02
    assert model.scorer().effects[0].of(Features.of(X).matrix).mean() == pytest.approx(0, abs=0.1)


def test_a_row_of_weight_zero_teaches_nothing():
    X, y = draw(curves, 600)
    rows = np.arange(400)
    cv = [(rows[rows % 3 != k], rows[rows % 3 == k]) for k in range(3)]
    weighted = AdditiveClassifier(0, cv=cv).fit(X, y, np.arange(600) < 400)
    assert_allclose(
        chances(weighted, X), chances(AdditiveClassifier(0, cv=cv).fit(X[:400], y[:400]), X)
    )


@pytest.mark.parametrize("change", [lambda a: a * 1e300, lambda a: a * 1e-300, np.exp])
def test_only_the_order_of_a_columns_values_matters(change):
    X, y = draw(curves, 500)
    changed = X.assign(a=change(X.a), b=X.b.replace(X.b.max(), 99999999))
    expected = chances(curves_only().fit(X, y), X)
    assert_array_equal(chances(curves_only().fit(changed, y), changed), expected)


def test_curves_are_flat_beyond_the_range():
    X = pd.DataFrame({"x": np.arange(101.0)})
    model = AdditiveClassifier().fit(X, X.x > 50)
    low, lowest, high, highest = chances(model, pd.DataFrame({"x": [0, -1e308, 100, 1e308]}))
    assert low == lowest < 0.05
    assert high == highest > 0.95


def test_missing_values_have_their_own_effect_and_unseen_ones_have_none():
    X, y = draw(lambda X: X.a + 3 * (X.b > 1) + (X.shop == "u"))
    scorer = curves_only().fit(X.assign(b=X.b.where(X.b <= 1)), y).scorer()
    rows = X[:2].assign(a=np.nan, b=[np.nan, 0], shop=["new", None])
    with pytest.warns(DataWarning, match="training did not have"):
        terms = scorer.contributions(Features.of(rows)).terms
    assert terms["b",][0] - terms["b",][1] == pytest.approx(3, abs=0.5)
    assert terms["a",].tolist() == terms["shop",].tolist() == [0, 0]


def test_hundreds_of_categories_each_get_an_effect():
    random = np.random.default_rng(0)
    truth, shop = random.normal(0, 1.5, 400), random.integers(400, size=12_000)
    model = curves_only().fit(
        pd.DataFrame({"shop": shop.astype(str)}), random.logistic(truth[shop]) > 0
    )
    found = logit(chances(model, pd.DataFrame({"shop": np.arange(400).astype(str)})))
    assert np.corrcoef(found, truth)[0, 1] > 0.9


def test_whole_groups_keep_repeated_rows_from_looking_predictable():
    X, y = draw(lambda X: 0 * X.a, 150)
    rows = np.repeat(np.arange(150), 8)
    fooled, warned = (curves_only().fit(X.iloc[rows], y[rows], groups=it) for it in (None, rows))
    assert chances(warned, X).std() < 0.1 < 0.3 < chances(fooled, X).std()


def test_with_dates_an_effect_that_has_ended_is_not_trusted():
    X, y = draw(lambda X: 3 * X.a * (X.index < 750), 1500)
    blind, dated = (curves_only().fit(X, y, dates=it) for it in (None, X.index))
    assert chances(dated, X).std() < 0.05 < 0.15 < chances(blind, X).std()


@pytest.mark.parametrize("label", [False, True])
def test_rows_of_one_class_predict_it(label):
    X, _ = draw(curves, 50)
    model = AdditiveClassifier().fit(X, [label] * 50)
    assert set(model.predict(X)) == {label}
    assert_allclose(model.scorer().scores(Features.of(X)), label, atol=1e-9)


CELLS = st.sampled_from([np.nan, 0.0, 1.0, 1.0 + 2e-16, -1.7e308, 5e-324, 1.7e308])
WEIGHTS = st.sampled_from([0, 1e-30, 1, 1e9])
ROWS = st.tuples(CELLS, CELLS, st.sampled_from(["a", "b", None]), st.booleans(), WEIGHTS)


@settings(max_examples=40)
@given(rows=st.lists(ROWS, min_size=1, max_size=14).filter(lambda rows: rows[0][-1]))
def test_any_small_table_gives_probabilities(rows):
    data = pd.DataFrame(rows, columns=["first", "second", "text", "y", "weight"])
    X = data[["first", "second", "text"]]
    model = AdditiveClassifier(1, cv=2).fit(X, data.y, data.weight)
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pairs": -1}, "0 or more"),
        ({"max_bins": 1}, "from 2 to"),
        ({"cv": 1}, "2 or more folds"),
        ({"monotone": ["a"]}, "a direction for each column"),
        ({"monotone": {"a": "up"}}, "'increasing'"),
        ({"monotone": {"noisy": 1}}, "Did you mean 'noise'"),
        ({"monotone": {"shop": 1}}, "no order"),
    ],
)
def test_bad_arguments_name_the_fix(options, message):
    with pytest.raises(InputError, match=message):
        AdditiveClassifier(**options).fit(*draw(curves, 50))


@parametrize_with_checks(
    [AdditiveClassifier(pairs=1, cv=2)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "A weight adds no evidence. A row does."
    },
)
def test_estimator_checks(estimator, check):
    check(estimator)
