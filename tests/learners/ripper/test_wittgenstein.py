"""The adapter around wittgenstein, and wittgenstein as a second opinion on our RIPPER."""

import random

import numpy as np
import pandas as pd
import pytest
import wittgenstein
from learners.ripper.tables import random_table, rules_of
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.wittgenstein import WittgensteinClassifier
from adacost_bench.tables.features import Columns


@pytest.fixture
def fits(monkeypatch):
    """The model, the table and the labels of each of wittgenstein's own fits."""
    calls, fit = [], wittgenstein.RIPPER.fit

    def recording(model, frame, y, **options):
        calls.append((model, frame.copy(), y))
        fit(model, frame, y, **options)

    monkeypatch.setattr(wittgenstein.RIPPER, "fit", recording)
    return calls


def trainer_of(X, y):
    columns, matrix = Columns.learn_and_encode(X)
    return WittgensteinClassifier().trainer(matrix, columns, y)


@pytest.mark.parametrize("seed", range(6))
def test_the_rule_list_decides_as_wittgenstein_does(fits, seed):
    X, y, weights = random_table(seed, 200)
    X["gappy_constant"] = np.where(y & (np.arange(200) % 2 == 0), 7.0, np.nan)
    trainer = trainer_of(X, y)
    rules, _ = trainer.train(weights, seed)
    model, frame, _ = fits[0]
    flagged, reasons = model.predict(
        pd.DataFrame(trainer.codes, columns=frame.columns), give_reasons=True
    )
    theirs = [model.ruleset_.rules.index(why[0]) if why else len(rules) for why in reasons]
    assert any(flagged)
    assert rules.first_matches(trainer.matrix).tolist() == theirs
    assert np.isfinite(rules.value).all()


def test_a_constant_with_gaps_is_tested_for_being_known():
    X = pd.DataFrame({"x": np.resize([7, np.nan, np.nan], 90)})
    model = WittgensteinClassifier(random_state=0).fit(X, X.x == 7)
    assert np.isfinite(model.rules_.value).all()
    assert model.predict(pd.DataFrame({"x": [7, -9, np.nan]})).tolist() == [True, True, False]


def test_weights_arrive_as_a_resample_without_repeated_labels(fits):
    X = pd.DataFrame({"x": np.resize(["a", "b"], 1000)}, index=np.zeros(1000, int))
    y = np.arange(1000) % 10 == 0
    weighted = WittgensteinClassifier(random_state=0).fit(X, y, np.where(y, 8, 1))
    _, frame, labels = fits[0]
    assert frame.index.is_unique
    assert labels.mean() == pytest.approx(800 / 1700, abs=0.05)
    assert weighted.predict(X[:2]).tolist() == [True, False]


def test_pythons_generator_is_left_alone():
    state = random.getstate()
    WittgensteinClassifier(random_state=0).fit(*random_table(0, 100))
    assert random.getstate() == state


def test_numpy_seeds_are_taken():
    X, y, weights = random_table(0, 100)
    seeds = (3, np.int64(3), np.random.RandomState(3))
    one, *others = (rules_of(WittgensteinClassifier(5, seed).fit(X, y).rules_) for seed in seeds)
    assert one
    assert others == [one, one]
    assert len(trainer_of(X, y).train(weights, np.int64(3))[0])


@pytest.mark.parametrize("heavy", [False, True])
def test_a_resample_of_one_class_predicts_that_class(heavy):
    X, y = np.arange(20).reshape(-1, 1), np.arange(20) < 10
    model = WittgensteinClassifier(random_state=0).fit(X, y, np.where(y == heavy, 1, 1e-9))
    assert (model.predict(X) == heavy).all()


def test_cloning_and_cross_validation():
    model = WittgensteinClassifier(bins=4, random_state=1)
    assert clone(model).get_params() == {"bins": 4, "random_state": 1}
    X = pd.DataFrame({"x": np.arange(120) % 4})
    assert cross_val_score(model, X, X.x == 2, cv=2).tolist() == [1, 1]


@pytest.mark.parametrize("name", ["breast-cancer", "crx"])
def test_our_ripper_agrees_with_wittgensteins_own(name):
    data = BUILTIN[name]().load()
    complete = data.X.notna().all(axis=1).to_numpy()
    X, y = data.X[complete], data.y[complete]
    X = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    train = np.arange(len(y)) % 3 > 0
    peer, state = wittgenstein.RIPPER(random_state=0), random.getstate()
    peer.fit(X[train].reset_index(drop=True), y[train].astype(int), pos_class=1)
    random.setstate(state)
    theirs = np.array(peer.predict(X[~train]))
    ours = RipperClassifier(random_state=0).fit(X[train], y[train]).predict(X[~train])
    assert (ours == theirs).mean() > 0.85
    assert (ours != y[~train]).mean() <= (theirs != y[~train]).mean() + 0.03
