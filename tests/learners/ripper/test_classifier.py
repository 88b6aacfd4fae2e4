"""What a user of either rule learner can rely on."""

import numpy as np
import pandas as pd
import pytest
from learners.ripper.tables import random_table, rules_of
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench.base.errors import DataWarning
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.rules import resample
from adacost_bench.learners.wittgenstein import WittgensteinClassifier
from adacost_bench.scorers.rules import AT_LEAST, AT_MOST, EQUAL, RuleList
from adacost_bench.tables.features import Columns


@pytest.fixture(params=[RipperClassifier, WittgensteinClassifier])
def fit(request):
    return lambda *data: request.param(random_state=0).fit(*data)


def assert_same(one, other):
    assert len(one.rules_)
    assert one.columns_ == other.columns_
    assert rules_of(one.rules_) == rules_of(other.rules_)
    assert one.rules_.cover == pytest.approx(other.rules_.cover)


def test_a_known_concept_is_recovered():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(10, size=(2000, 3)), columns=["age", "debt", "noise"])
    X["town"] = rng.choice(list("abcd"), len(X))
    y = (X.age >= 7) & (X.town == "b") | (X.debt <= 1)
    model = RipperClassifier(random_state=0).fit(X, y)
    rules = [
        set(model.rules_.conditions(rule, model.columns_)) for rule in range(len(model.rules_))
    ]
    assert rules == [{"debt <= 1"}, {"age >= 7", "town = b"}]


def test_an_empty_list_votes_with_the_default(fit):
    X = np.ones((8, 1))
    model = fit(X, [0, 0, 1, 1, 1, 1, 1, 1])
    assert len(model.rules_) == 0
    assert model.decision_function(X) == pytest.approx(7 / 10)
    assert model.predict_proba(X[:1])[0] == pytest.approx([0.3, 0.7])


@pytest.mark.parametrize("label", [0, 1, "fraud"])
@pytest.mark.parametrize("rows", [1, 64])
def test_one_class(fit, label, rows):
    model = fit(np.arange(rows).reshape(-1, 1), [label] * rows)
    assert model.predict([[-5], [99]]).tolist() == [label, label]
    assert model.predict_proba([[0]]).tolist() == [[1]]


@pytest.mark.parametrize("scale", [1e-300, 1 / 7, 1e305])
def test_only_the_proportions_of_weights_matter(fit, scale):
    X, y, weights = random_table(2, 200)
    assert_same(fit(X, y, weights), fit(X, y, weights * scale))


def test_rows_of_weight_zero_reach_nothing(fit):
    X, y, weights = random_table(1, 200)
    extra = X.assign(fine=X.fine + 0.05, letter="z")
    both = pd.concat([extra, X]).astype({"letter": "category"})
    assert_same(fit(X, y, weights), fit(both, np.r_[~y, y], np.r_[0 * weights, weights]))


def test_missing_values_and_unseen_categories_fail_every_test(fit):
    X = pd.DataFrame({"size": np.arange(300) % 10, "town": np.resize(list("abcdefg"), 300)})
    model = fit(X, (X["size"] == 0) | (X["size"] == 9) | (X.town == "a"))
    new = pd.DataFrame({"size": [0, 9, None, None, None], "town": [None, "new", "a", "new", None]})
    with pytest.warns(DataWarning):
        assert model.predict(new).tolist() == [True, True, True, False, False]


def test_the_default_is_the_heavier_class(fit):
    X = pd.DataFrame({"x": np.arange(200) % 10})
    y, blank = X.x >= 8, pd.DataFrame({"x": [np.nan]})
    for ratio, default in ((1, False), (3, False), (5, True)):
        model = fit(X, y, np.where(y, ratio, 1))
        assert model.predict(blank) == [default]
        assert (model.predict(X) == y).all()


@pytest.mark.parametrize("labels", [("good", "bad"), ("legal", "stolen")])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_spelling_of_labels_changes_nothing(fit, labels, balanced):
    X, y, _ = random_table(3, 200)
    if balanced:
        y = (X.fine.fillna(0).rank(method="first") > 100).to_numpy()
    plain, spelt = fit(X, y.astype(int)), fit(X, np.take(labels, y))
    assert_same(plain, spelt)
    assert (spelt.predict(X) == np.take(labels, plain.predict(X))).all()


def test_the_seed_decides_the_model():
    data = random_table(2, 400)
    one, again, other = (RipperClassifier(random_state=seed).fit(*data) for seed in (0, 0, 1))
    assert_same(one, again)
    assert rules_of(one.rules_) != rules_of(other.rules_)


@pytest.mark.parametrize("model", [RipperClassifier(-1), WittgensteinClassifier(1)])
def test_bad_settings_are_named(model):
    with pytest.raises(ValueError, match=r"(optimisations|bins) == "):
        model.fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("column", "operator", "value", "words"),
    [
        (0, AT_MOST, 0.1, "x <= 0.1"),
        (0, AT_LEAST, 0.0, "x >= 0"),
        (0, AT_LEAST, 250.0, "x >= 250"),
        (0, AT_LEAST, np.nextafter(5, 6), "x > 5"),
        (0, AT_LEAST, np.nextafter(0, 1), "x > 0"),
        (0, AT_LEAST, np.finfo(float).min, "x > -inf"),
        (1, EQUAL, 1.0, "town = b"),
    ],
)
def test_conditions_in_words(column, operator, value, words):
    parts = [column], [operator], [value], [0, 1], [1, -1], [1, 1]
    columns = Columns(("x", "town"), (None, ("a", "b")))
    assert RuleList(*map(np.array, parts)).conditions(0, columns) == [words]


def test_resampling_follows_the_weights():
    drawn = resample(np.resize([0.0, 1, 3], 30_000), seed=0)
    assert np.bincount(drawn % 3) / 30_000 == pytest.approx([0, 0.25, 0.75], abs=0.01)


def cannot_apply(_):
    return {
        "check_sample_weight_equivalence_on_dense_data": (
            "Rows are drawn at random, so a row of weight 2 is not the same as two rows."
        )
    }


@parametrize_with_checks(
    [RipperClassifier(), WittgensteinClassifier()], expected_failed_checks=cannot_apply
)
def test_estimator_checks(estimator, check):
    check(estimator)
