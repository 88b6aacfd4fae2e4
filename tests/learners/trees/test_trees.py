import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from adacost_bench.learners.calibration import log_loss
from adacost_bench.learners.trees.boosting import TreeBooster, TreeBoosting, stop_early
from adacost_bench.learners.trees.forest import grow_forest
from adacost_bench.learners.trees.table import BinnedRows, bin_edges
from adacost_bench.tables.features import Columns, Features

SETTINGS = TreeBoosting(depth=3, rate=0.2, penalty=1.0, random_cuts=False)


def halves(X, y):
    """The first half to fit on, and the second half's features and labels."""
    fit, held_out = np.split(np.arange(len(y)), 2)
    features = Features(*Columns.learn_and_encode(X))
    table = BinnedRows.of(features, y, np.ones(len(y)), fit, held_out)
    return table, Features.of(X.iloc[held_out]), y[held_out]


def boosted(table, rounds=30):
    booster = TreeBooster(SETTINGS, table, 0)
    booster.boost(rounds)
    return booster


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.sampled_from([1e-310, 1.0, 1e307]), st.sampled_from([3, 40]))
def test_the_scorer_gives_the_scores_of_the_binned_rows(seed, scale, categories):
    random = np.random.default_rng(seed)
    x, kind = random.normal(size=400), random.integers(categories, size=400)
    X = pd.DataFrame({"x": x * scale, "kind": kind.astype(str), "none": np.nan, "same": 1})
    table, held_out, _ = halves(X.mask(random.random(X.shape) < 0.1), x + kind % 2 > 1)
    booster = boosted(table, 10)
    assert booster.scorer().scores(held_out) == pytest.approx(booster.held_out_scores)


def test_a_rare_class_in_a_tail_gets_bins_of_its_own():
    edges = bin_edges([np.arange(10_000.0, 10_020), np.arange(10_000.0)], 64)
    assert len(edges) <= 65
    assert set(np.arange(10_000.5, 10_019)) < set(edges)


def test_neighbouring_floats_are_told_apart():
    values = np.array([1 + 2.0**-52, 1 + 2.0**-51])
    assert np.searchsorted(bin_edges([values], 32), values).tolist() == [0, 1]


def test_hundreds_of_categories_are_all_used():
    random = np.random.default_rng(0)
    shop = random.integers(400, size=12_000)
    y = random.random(12_000) < np.where(shop % 2, 0.9, 0.1)
    table, held_out, truth = halves(pd.DataFrame({"shop": shop.astype(str)}), y)
    assert np.mean((boosted(table).scorer().scores(held_out) > 0) == truth) > 0.88


def test_a_column_of_small_meaningless_categories_does_not_crowd_out_a_real_one():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=2000), "id": random.integers(450, size=2000)})
    y = random.random(2000) < expit(X["x"].to_numpy())
    table, held_out, truth = halves(X.astype({"id": str}), y)
    best = roc_auc_score(truth, X["x"][1000:])
    assert roc_auc_score(truth, boosted(table, 10).scorer().scores(held_out)) > best - 0.03


def test_categories_of_equal_rate_can_still_be_combined():
    a, b = np.tile([0, 0, 1, 1], 100), np.tile([0, 1, 0, 1], 100)
    table, held_out, truth = halves(pd.DataFrame({"a": a, "b": b}).astype(str), a != b)
    assert np.array_equal(boosted(table).scorer().scores(held_out) > 0, truth)


def test_boosting_stops_at_once_on_noise():
    random = np.random.default_rng(0)
    table, _, truth = halves(pd.DataFrame(random.random((600, 5))), random.random(600) < 0.5)
    booster = TreeBooster(SETTINGS, table, 0)
    rounds, scores = stop_early([booster], lambda z: log_loss(z, truth, np.ones(300)), 1000)
    assert (rounds, len(booster.trees)) == (10, 40)
    assert scores == pytest.approx(boosted(table, 10).held_out_scores)


def test_the_forest_learns_a_disc():
    X = pd.DataFrame(np.random.default_rng(0).uniform(-1, 1, (2000, 2)))
    table, held_out, truth = halves(X, np.hypot(X[0], X[1]).to_numpy() < 0.7)
    assert np.mean((grow_forest(table, 32, 0).scores(held_out) > 0) == truth) > 0.95
