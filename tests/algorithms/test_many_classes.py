"""Every algorithm and wrapper under several actions and many classes: it works, or is refused."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import BaseEstimator, ClassifierMixin

from adacost_bench import config, load_model
from adacost_bench.algorithms import ALGORITHMS
from adacost_bench.base.errors import InputError
from adacost_bench.model.fitting import ModelSpec, fit_models
from adacost_bench.runner.data import prepare

# x tells the class, but for the 30% of x = 2 that are "c". "rare" has two rows.
LABELS = ["a"] * 40 + ["b"] * 40 + ["b"] * 28 + ["c"] * 12 + ["rare"] * 2
TABLE = pd.DataFrame({"x": np.repeat([0, 1, 2, 0], [40, 40, 40, 2]), "y": LABELS})
TABLE["bad"] = TABLE.y == "c"
# At x = 2, "b" is expected to cost 0.3 × 10, and "c" only 0.7 × 1.
SQUARE = {label: {label: 0, "other": 1} for label in ("c", "rare")}
SQUARE |= {label: {label: 0, "c": 10, "other": 1} for label in "ab"}
OTHER_ACTIONS = {"pass": {"c": 10, "other": 0}, "look": 2, "stop": {"c": 0, "other": 10}}
BINARY = {
    "pass": {"positive": 10, "negative": 0},
    "look": 2,
    "stop": {"positive": 0, "negative": 10},
}
TREE = {"class": "sklearn.tree.DecisionTreeClassifier"}
SCALE = "sklearn.preprocessing.StandardScaler"


class ByTable(ClassifierMixin, BaseEstimator):
    """Names the class whose action loses least on the training rows with the same x."""

    def fit(self, X, y, costs):
        by_class = costs.realised(y)[:, [costs.actions.index(name) for name in costs.classes]]
        self.best_ = pd.DataFrame(by_class).groupby(X[:, 0]).sum().idxmin(axis=1)
        return self

    def predict(self, X):
        return self.best_[X[:, 0]].to_numpy()


@pytest.fixture
def load(command):
    TABLE.to_csv("t.csv", index=False)

    def load(entries, actions, **more):
        target, drop = ("bad", "y") if actions is BINARY else ("y", "bad")
        keys = {
            "datasets": [{"file": "t.csv", "target": target, "drop": drop, "group_repeats": False}],
            "cost": {"model": "actions", "actions": actions},
            "rounds": 3,
            "algorithms": entries,
        }
        Path("c.yaml").write_text(yaml.safe_dump(keys | more))
        return config.load("c.yaml")

    return load


def fitted(experiment, rows=None):
    data, (entry,) = prepare(experiment, experiment.datasets[0]), experiment.algorithms
    spec = ModelSpec(entry.algorithm, experiment.estimator(entry, 0), data.cost_models)
    rows = np.arange(len(TABLE)) if rows is None else rows
    ((model, _),) = fit_models(spec, data.dataset, rows)
    return model


ROWS = pd.DataFrame({"x": [0, 1, 2]})
VOTERS = [
    {"name": "metacost", "bags": 5, "learner": TREE},
    {"class": "algorithms.test_many_classes.ByTable"},
]
WITH_PROBABILITIES = [
    {"name": "min-risk", "learner": TREE, "cv": 2},
    "gradient-boosting",
    TREE | {"decide": "min-risk"},
    TREE | {"decide": "min-risk", "before": SCALE, "tune": {"max_depth": [1, 3]}},
    TREE | {"fit_costs": {}, "calibrate": "isotonic"},
    TREE | {"fit_costs": {}, "calibrate": "sigmoid"},
]


@pytest.mark.filterwarnings("ignore:The calibration is", "ignore:No inner split")
@pytest.mark.parametrize("entry", VOTERS + WITH_PROBABILITIES, ids=str)
def test_the_cheapest_class_is_named_and_not_the_likeliest(load, entry):
    experiment = load([entry], SQUARE)
    for rows in np.arange(122), np.arange(120), np.arange(40, 122):  # The last two lack a class.
        answers = fitted(experiment, rows).predict(ROWS)
        assert answers.action.tolist()[1:] == ["b", "c"]
        if entry in WITH_PROBABILITIES:
            assert answers.filter(like="score_").sum(axis=1).tolist() == pytest.approx([1] * 3)
            assert answers.score_c[2] == pytest.approx(0.3, abs=0.12)
    assert fitted(experiment, np.arange(40, 80)).predict(ROWS).action[1] == "b"


@pytest.mark.parametrize("actions", [BINARY, OTHER_ACTIONS], ids=["two classes", "many"])
@pytest.mark.parametrize("entry", [*WITH_PROBABILITIES[:3], WITH_PROBABILITIES[4]])
def test_a_chance_of_three_in_ten_gets_the_action_in_between(load, entry, actions):
    assert fitted(load([entry], actions)).predict(ROWS).action.tolist() == ["pass", "pass", "look"]


@pytest.mark.parametrize("name", sorted(ALGORITHMS.keys() - {"fixed-rules"}))
def test_what_cannot_work_is_refused_before_any_job(load, name):
    has_probabilities = {"auto", "additive", "min-risk", "gradient-boosting"}
    names_many = {"metacost", "adacost-mh", "adacost-mr", "adaboost-mh", "adaboost-mr"}
    weighs_two = {"ting-zheng-vote", "csb2", "flag-none", "flag-all"}
    for actions, able, said in (
        (SQUARE, has_probabilities | names_many, "two classes|positives and negatives"),
        (BINARY, has_probabilities | weighs_two, "Add `calibrate: sigmoid`"),
    ):
        experiment = load([name], actions)
        if name in able:
            prepare(experiment, experiment.datasets[0])
        else:
            with pytest.raises(InputError, match=said):
                prepare(experiment, experiment.datasets[0])


@pytest.mark.parametrize(
    ("entry", "actions", "said"),
    [
        ({"name": "auto", "decide": "tuned-threshold"}, BINARY, "One threshold"),
        ({"name": "auto", "decide": "tuned-threshold"}, SQUARE, "One threshold"),
        ({"name": "adacost", "calibrate": "sigmoid"}, SQUARE, "adacost-mh"),
        ({"name": "adacost", "before": SCALE}, BINARY, "calibrate"),
        ({"name": "adacost", "tune": {"rounds": [1, 2]}}, SQUARE, "adacost-mh"),
        ("metacost", OTHER_ACTIONS, "calibrate"),
        (TREE, OTHER_ACTIONS, "calibrate"),
        ({"class": "algorithms.spies.LikeEmpulse"}, SQUARE, "fn, fp, tp and tn"),
    ],
)
def test_so_is_a_wrapper_or_a_class(load, command, entry, actions, said):
    load([entry], actions)
    assert said in command("run c.yaml --dry-run", 2).stderr


@pytest.mark.parametrize(
    ("entry", "actions"),
    [(VOTERS[0], SQUARE), (WITH_PROBABILITIES[0], OTHER_ACTIONS), (WITH_PROBABILITIES[3], SQUARE)],
)
def test_many_classes_are_trained_saved_used_and_evaluated(load, command, entry, actions):
    load([entry], actions, segments="x")
    command("train c.yaml --out m.json")
    command("predict m.json t.csv --out p.csv --reasons --trust")
    command("explain m.json --trust")
    chosen = pd.read_csv("p.csv").action
    assert chosen.tolist() == load_model("m.json", trust=True).predict(TABLE).action.tolist()
    said = command("evaluate m.json t.csv --out e --trust").stdout
    costs = [actions[action] for action in chosen]
    loss = sum(
        cost.get(y, cost["other"]) if isinstance(cost, dict) else cost
        for cost, y in zip(costs, TABLE.y, strict=True)
    )
    assert pd.read_csv("e/summary.csv").loss[0] == pd.read_csv("e/segments.csv").loss.sum() == loss
    assert "By class" in said
    assert ("flag" in said.lower()) == ("pass" in actions)
    assert "No need to train again" in said
    TABLE.assign(y=TABLE.y.where(TABLE.x < 2)).to_csv("hidden.csv", index=False)
    said = " ".join(command("evaluate m.json hidden.csv --trust").stdout.split())
    assert "Savings cannot be measured, because labels are missing where the model acted" in said


def test_train_passes_over_the_baseline_and_measures_against_it(load, command):
    rules = {"name": "fixed-rules", "label": "today", "rules": {"when": "x > 0", "action": "look"}}
    load([TREE | {"decide": "min-risk", "label": "tree"}, rules], BINARY, baseline="today")
    said = command("train c.yaml --out m.json").stderr
    assert "it loses 80, and the baseline, today, loses 160." in said
    assert "saved 50.0% in training" in " ".join(
        command("evaluate m.json t.csv --trust").stdout.split()
    )
    command("train c.yaml --algorithm today --out today.json")
    said = command("evaluate m.json t.csv --against today.json --out e --trust").stdout
    assert "Switch: this model loses 80 less than today.json" in said
    assert pd.read_csv("e/summary.csv").savings_baseline[0] == 0.5
