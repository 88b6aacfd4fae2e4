"""A saved model, through `predict`, answers exactly as the model in memory did."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adacost_bench import config
from adacost_bench.algorithms.learners import LEARNERS
from adacost_bench.service import training

OURS = [
    *("cripper", "adacost-outside", "csb2", "cwb", "additive", "auto", "flag-all"),
    "{name: cripper, learner: wittgenstein}",
    "{name: adacost, learner: {name: cwb, n_estimators: 5}}",
    "{name: cwb, numeric: spline, n_estimators: 20, stopping: cv}",
    "{name: cwb, categorical: binary, intercept: separate, n_estimators: 20}",
    "{name: min-risk, cv: 2, learner: ripper}",
    "{name: min-risk, cv: 2, learner: {name: adaboost, n_estimators: 3}}",
    "{name: adacost, learner: stump}",
    "{name: min-risk, cv: 2, learner: logistic}",
    "{name: min-risk, cv: 2, learner: {name: hist-gradient-boosting, max_iter: 5}}",
    "{name: min-risk, cv: 2, learner: {name: random-forest, n_estimators: 5}}",
]
EMBEDDED = [
    "{name: adacost, learner: sklearn.naive_bayes.GaussianNB}",
    "{class: sklearn.svm.LinearSVC}",
    "{name: min-risk, cv: 2, learner: sklearn.neighbors.KNeighborsClassifier}",
]


def read(path):
    return pd.read_csv(path, converters={"score": float, "prediction": float})


def no_constant(token):
    raise AssertionError(f"{token} is not JSON")


def test_every_named_learner_is_tried():
    assert [name for name in LEARNERS if name not in " ".join(OURS + EMBEDDED)] == []


@pytest.mark.parametrize("algorithm", OURS + EMBEDDED)
def test_every_algorithm(algorithm, cards, command):
    noisy = cards.assign(fraud=cards.fraud.mask(cards.index % 9 == 0, "Yes"))
    noisy.to_csv("cards.csv", index=False)
    Path("c.yaml").write_text(
        "datasets: [{file: cards.csv, target: fraud, amount: amount, drop: id}]\n"
        f"cost: {{model: fraud, overhead: 25}}\nrounds: 4\nalgorithms: [{algorithm}]"
    )
    experiment = config.load("c.yaml")
    model = training.train(experiment, Path("model.json"))
    scored = model.score(experiment.load(experiment.datasets[0]))

    command("predict model.json cards.csv --out out.csv")
    out = read("out.csv")
    assert out.score.tolist() == scored.scores.tolist()
    assert out.flag.tolist() == model.policy.flags(scored).tolist()
    content = json.loads(Path("model.json").read_text(), parse_constant=no_constant)
    assert (content["embedded"] is None) == (algorithm in OURS)
    said = command("explain model.json").stdout
    assert "fraud = Yes" in said
    assert "km" in said or algorithm.startswith("flag-")


def test_regression(cards, command):
    cards.assign(price=3 * cards.km + 50 * (cards.shop == "web")).to_csv("cards.csv", index=False)
    Path("c.yaml").write_text(
        "datasets: [{file: cards.csv, target: price, drop: [id, fraud]}]\n"
        "cost: squared-error\nalgorithms: [{name: cwb, learning_rate: 1}]"
    )
    command("train c.yaml --out model.json")
    Path("new.csv").write_text("shop,km,amount,noise\nweb,5,1,0\nstore,20,1,\n")
    command("predict model.json new.csv --out out.csv")
    assert list(read("out.csv")) == ["shop", "km", "amount", "noise", "prediction"]
    np.testing.assert_allclose(read("out.csv").prediction, [65, 60], atol=1e-6)
    said = command("explain model.json").stdout
    assert "It predicts price." in said
    assert "+3 times its value" in said
