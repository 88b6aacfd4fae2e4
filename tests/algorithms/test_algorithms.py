import numpy as np
import pandas as pd
import pytest

from adacost_bench import Costs, InputError
from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.algorithms.learners import make_learner
from adacost_bench.algorithms.training import Training
from adacost_bench.datasets.rows import Rows
from adacost_bench.policies import ScoredRows
from adacost_bench.tables.features import Features

WITHOUT_OPTIONS = ALGORITHMS.keys() - {"fixed-rules"}
X = pd.DataFrame({"x": np.arange(40.0), "kind": pd.Categorical(["a", "b"] * 20)})


def fitted(name, y, costs, **options):
    algorithm = ALGORITHMS[name].with_options(options)
    training = Training(Rows(X=X, y=y, cost_columns=X[[]]), [costs])
    (fit,) = algorithm.fit(algorithm.estimator(rounds=2, seed=0), training)
    return fit


def flags(fit, costs, scores=None):
    scores = fit.scorer.scores(Features.of(X)) if scores is None else scores
    return fit.policy.flags(ScoredRows(scores, fit.scorer.gives_probabilities, costs))


@pytest.mark.parametrize("name", sorted(WITHOUT_OPTIONS - {"flag-none", "flag-all"}))
@pytest.mark.parametrize("label", [False, True])
def test_training_rows_of_one_class_give_that_class(name, label):
    costs = Costs(fn=3, fp=1)
    model = fitted(name, np.full(40, label), costs)
    assert flags(model, costs).tolist() == [label] * 40
    undecided = 0.5 if model.scorer.gives_probabilities else 0
    assert ((model.scorer.scores(Features.of(X)) > undecided) == label).all()


@pytest.mark.parametrize("name", sorted(WITHOUT_OPTIONS))
@pytest.mark.filterwarnings("ignore:The calibration is flat")  # Too few rows for some trees.
def test_a_row_where_a_flag_cannot_pay_is_never_flagged(name):
    amount = np.tile([10.0, 500.0], 20)
    costs = Costs(fn=amount, fp=np.where(amount > 60, 60, 0), tp=np.minimum(amount, 60))
    model = fitted(name, np.arange(40) >= 10, costs)
    stages = [flags(model, costs, scores) for scores in model.scorer.staged_scores(Features.of(X))]
    assert np.array_equal(stages[-1], flags(model, costs))
    assert not np.any(stages, axis=0)[amount <= 60].any()
    assert stages[-1].any() == (name != "flag-none")


@pytest.mark.parametrize("name", ["cripper", "adacost", "cwb", "auto"])
def test_costs_that_make_no_mistake_cost_anything_flag_nothing(name):
    free = Costs(fn=0, fp=0)
    assert not flags(fitted(name, np.arange(40) >= 10, free), free).any()


def test_a_learner_by_import_path_gets_its_arguments():
    stump = {"class": "sklearn.tree.DecisionTreeClassifier", "max_depth": 1}
    bag = make_learner({"class": "sklearn.ensemble.BaggingClassifier", "estimator": stump})
    assert bag.get_params()["estimator__max_depth"] == 1
    assert make_learner({"name": "logistic", "C": 0.1})[-1].C == 0.1


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("logistc", "Did you mean 'logistic'"),
        ({"max_depth": 1}, "no name or class"),
        ("sklearn.tree.DecisionTreeClasifier", "Did you mean 'DecisionTreeClassifier'"),
        ("sklearn.nowhere.Tree", "cannot be imported"),
        ("sklearn.linear_model.Ridge", "not a classifier"),
        ("pathlib.Path", "not a scikit-learn estimator"),
        ({"class": "sklearn.svm.SVC", "kernal": "rbf"}, "Did you mean 'kernel'"),
        ({"name": "stump", "depth": 2}, "Did you mean 'max_depth'"),
    ],
)
def test_a_wrong_learner_is_refused_with_the_likely_fix(spec, message):
    with pytest.raises(InputError, match=message):
        make_learner(spec)
