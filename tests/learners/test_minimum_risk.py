import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from adacost_bench import Costs, InputError, MinimumRiskClassifier
from adacost_bench.algorithms.learners import LEARNERS, make_learner

pytestmark = pytest.mark.filterwarnings("ignore:The calibration is")

FEW_TREES = {"random-forest": {"n_estimators": 20}, "hist-gradient-boosting": {"max_iter": 20}}


def logistic_rows(rows, seed=0):
    """X, y and the true probability."""
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    probability = expit(2 * x - 1)
    return x[:, None], random.random(rows) < probability, probability


@parametrize_with_checks(
    [MinimumRiskClassifier(LogisticRegression(), cv=2)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows fall into other folds."
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_flags_where_the_expected_saving_beats_the_overhead():
    X, y, _ = logistic_rows(500)
    model = MinimumRiskClassifier(LogisticRegression()).fit(X, y)
    amount = np.random.default_rng(1).uniform(0, 300, 500)
    flagged = model.predict(X, costs=Costs(fn=amount, fp=60, tp=60))
    assert np.array_equal(flagged, model.predict_proba(X)[:, 1] * amount > 60)
    assert 0 < flagged.sum() < (amount > 60).sum()


@pytest.mark.parametrize("learner", [GaussianNB(), LinearSVC()])
def test_an_overconfident_or_unscaled_learner_comes_out_calibrated(learner):
    X, y, probability = logistic_rows(4000)
    copies = np.tile(X, 6)  # Naive Bayes counts the same evidence six times.
    found = MinimumRiskClassifier(learner).fit(copies, y).predict_proba(copies)[:, 1]
    assert np.abs(found - probability).mean() < 0.02


def test_calibration_uses_held_out_scores():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(600, 3)), random.random(600) < 0.3
    memoriser = MinimumRiskClassifier(DecisionTreeClassifier()).fit(X, y)
    assert memoriser.predict_proba(X)[:, 1] == pytest.approx(0.3, abs=0.1)


def test_the_final_learner_sees_every_row():
    X, y, _ = logistic_rows(101)
    model = MinimumRiskClassifier(DecisionTreeClassifier()).fit(X, y)
    assert model.estimator_.tree_.n_node_samples[0] == 101


@pytest.mark.parametrize("name", ["logistic", "hist-gradient-boosting", "random-forest", "stump"])
@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_neither_a_columns_scale_nor_one_wild_cell_matters(name, scale):
    risk, income = np.arange(200) % 5 == 0, np.random.default_rng(0).uniform(20, 80, 200)
    X = pd.DataFrame({"risk": risk * scale, "income": np.r_[income[1:], 1e308]})
    learner = make_learner({"name": name} | FEW_TREES.get(name, {}))
    model = MinimumRiskClassifier(learner, cv=2).fit(X, risk)
    assert np.array_equal(model.predict(X), risk)
    assert np.array_equal(model.predict(X.assign(income=-1e308)), risk)


@pytest.mark.parametrize("learner", [make_learner("logistic"), LinearDiscriminantAnalysis()])
def test_weights_give_the_probabilities_of_the_full_stream(learner):
    X, y, probability = logistic_rows(6000)
    kept = y | (np.arange(6000) % 10 == 0)
    model = MinimumRiskClassifier(learner).fit(X[kept], y[kept], np.where(y[kept], 1, 10))
    assert np.abs(model.predict_proba(X)[:, 1] - probability).mean() < 0.02


def test_weights_that_sum_to_one_are_as_good_as_none():
    X, y, _ = logistic_rows(256)
    model = MinimumRiskClassifier(LogisticRegression())
    expected = model.fit(X, y).predict_proba(X)
    assert model.fit(X, y, np.full(256, 1 / 256)).predict_proba(X) == pytest.approx(expected)


def test_a_weighted_fit_equals_a_fit_on_repeated_rows():
    (X, y, _), times = logistic_rows(200), np.arange(200) % 3 + 1
    found = MinimumRiskClassifier(LogisticRegression()).fit(X, y, times).estimator_
    repeated = LogisticRegression().fit(X.repeat(times, axis=0), y.repeat(times))
    assert found.coef_ == pytest.approx(repeated.coef_)


def test_a_pattern_that_reverses_in_time_is_not_trusted():
    X, _, _ = logistic_rows(400)
    y = (X[:, 0] > 0) == (np.arange(400) < 250)
    with pytest.warns(UserWarning, match="calibration is flat"):
        MinimumRiskClassifier(LogisticRegression()).fit(X, y, dates=np.arange(400))


def test_a_learners_options_may_name_the_labels():
    X, y, probability = logistic_rows(2000)
    learner = LogisticRegression(class_weight={"yes": 5, "no": 1})
    model = MinimumRiskClassifier(learner).fit(X, np.where(y, "yes", "no"))
    assert np.abs(model.predict_proba(X)[:, 1] - probability).mean() < 0.03


@pytest.mark.parametrize(("positive", "negative"), [("fraud", "ok"), ("yes", "no"), (2, 1)])
def test_other_labels_need_pos_label_and_then_decide_alike(positive, negative):
    X, y, _ = logistic_rows(300)
    labels, costs = np.where(y, positive, negative), Costs(fn=5, fp=1)
    expected = MinimumRiskClassifier(LogisticRegression()).fit(X, y).predict(X, costs=costs)
    model = MinimumRiskClassifier(LogisticRegression()).fit(X, labels)
    with pytest.raises(InputError, match="pos_label"):
        model.predict(X, costs=costs)
    model.set_params(pos_label=positive).fit(X, labels)
    assert np.array_equal(model.predict(X, costs=costs) == positive, expected)


@pytest.mark.parametrize("name", sorted(LEARNERS.keys() - {"wittgenstein"}))
def test_every_named_learner_takes_text_gaps_and_unseen_categories(name):
    kind = np.tile(["web", "shop", "atm", None], 40)
    X = pd.DataFrame({"kind": kind, "size": np.tile([1, np.nan, 3, 4, 5], 32), "none": np.nan})
    model = MinimumRiskClassifier(make_learner(name), cv=2).fit(X, kind == "web")
    assert np.array_equal(model.predict(X), kind == "web")
    assert np.isfinite(model.predict_proba(X.replace({"atm": "phone"}))).all()


def test_a_pipeline_that_reads_text_sees_new_texts_as_they_are():
    length = FunctionTransformer(lambda it: it.astype(object).map(lambda text: len(str(text))))
    pipeline = make_pipeline(make_column_transformer((length, ["name"])), LogisticRegression())
    X = pd.DataFrame({"name": np.tile(["ab", "abcdefgh"], 40)})
    model = MinimumRiskClassifier(pipeline, cv=2).fit(X, X.name != "ab")
    new = pd.DataFrame({"name": ["xy", "stuvwxyz"]})
    assert np.array_equal(model.predict_proba(new), model.predict_proba(X[:2]))


@pytest.mark.parametrize("positives", [0, 1, 2, 30])
def test_a_class_may_be_tiny_or_absent(positives):
    X, y = np.arange(30.0)[:, None], np.arange(30) < positives
    flagged = MinimumRiskClassifier().fit(X, y).predict(X, costs=Costs(fn=1, fp=1))
    assert flagged.tolist() == [positives == 30] * 30


def test_a_learner_with_labels_only_is_calibrated_too():
    class Sign(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return X[:, 0] > 0

    X, y, _ = logistic_rows(2000)
    found = MinimumRiskClassifier(Sign()).fit(X, y).predict_proba([[-1], [1]])[:, 1]
    assert found == pytest.approx([y[X[:, 0] <= 0].mean(), y[X[:, 0] > 0].mean()], abs=0.005)
