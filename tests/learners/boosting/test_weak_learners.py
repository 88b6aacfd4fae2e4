import numpy as np
import pytest
from learners.boosting.helpers import STUMP, mixed, noisy
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from adacost_bench import (
    AdaBoostClassifier,
    AdaCostClassifier,
    BoostingClassifier,
    WittgensteinClassifier,
)
from adacost_bench.learners.boosting import AdaC2, Bagging

X, Y = noisy()


def once(learner):
    """A model whose score is the vote of one hypothesis."""
    return BoostingClassifier(Bagging(), learner, n_estimators=1, random_state=0)


@pytest.mark.parametrize(
    "learner",
    [STUMP, make_pipeline(STUMP), make_pipeline(StandardScaler(), make_pipeline(STUMP))],
)
@pytest.mark.parametrize("routing", [False, True])
def test_a_tree_votes_with_the_laplace_estimate_of_its_leaf(learner, routing):
    X, y = np.repeat([[0], [1]], 4, axis=0), [0, 0, 0, 0, 1, 1, 0, 0]
    with config_context(enable_metadata_routing=routing):
        model = once(learner).fit(X, y, cost={0: 1, 1: 5})
    # Scaled to average 1, the weights are 0.5 and 2.5.
    assert_allclose(model.decision_function([[0], [1]]), [-(2 + 1) / (2 + 2), (5 + 1) / (6 + 2)])


def test_another_model_gets_weights_that_average_1_and_votes_plus_or_minus_1():
    cost = np.where(Y, 5, 1)
    alone = LogisticRegression().fit(X, Y, sample_weight=cost / cost.mean())
    model = once(LogisticRegression()).fit(X, Y, cost=cost)
    assert_allclose(model.ensemble_.hypotheses[0].model.coef_, alone.coef_)
    assert_array_equal(model.decision_function(X), np.where(alone.predict(X), 1, -1))


def test_a_learner_without_weights_gets_a_weighted_resample():
    X, y = np.zeros((2000, 1)), np.arange(2000) < 200
    model = once(KNeighborsClassifier(2000)).fit(X, y, cost={True: 27, False: 1})
    neighbours = model.ensemble_.hypotheses[0].model
    assert neighbours.predict_proba([[0]])[0, 1] == pytest.approx(0.75, abs=0.03)


def test_a_resample_may_hold_one_class():
    model = once(KNeighborsClassifier()).fit(X, Y, cost={True: 1e9, False: 1})
    assert model.predict(X).all()


def test_a_class_whose_weights_round_to_0():
    model = BoostingClassifier(AdaC2(), GaussianNB(), n_estimators=60, random_state=0)
    assert np.isfinite(model.fit(X, Y, cost={True: 1e100, False: 1}).decision_function(X)).all()


@pytest.mark.parametrize(
    "learner",
    [
        None,
        STUMP,
        KNeighborsClassifier(15),
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(StandardScaler(), KNeighborsClassifier(15)),
        make_pipeline(
            make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["shop"])), STUMP
        ),
        WittgensteinClassifier(),
    ],
    ids=["ripper", "stump", "knn", "pipeline", "resampled pipeline", "own columns", "wittgenstein"],
)
def test_text_columns_and_missing_values(learner):
    (frame, y), (test, truth) = mixed(200), mixed(400, 1)
    test.loc[0, "shop"] = "never seen"
    one, again = (
        AdaCostClassifier(learner, 3, random_state=0).fit(frame, y, cost=1 + y) for _ in range(2)
    )
    assert one.score(test, truth) > 1 - truth.mean() + 0.05
    assert_array_equal(one.decision_function(test), again.decision_function(test))


def test_labels_held_as_objects():
    model = AdaBoostClassifier(STUMP, 3, random_state=0)
    assert_array_equal(model.fit(X, Y.astype(object)).predict(X), model.fit(X, Y).predict(X))
