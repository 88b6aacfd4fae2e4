"""The whole of RIPPER against its twin, which is handed the same random thirds."""

import numpy as np
import pandas as pd
import pytest
from learners.ripper.tables import Pair, random_table, rules_of

from adacost_bench.datasets.builtin import BUILTIN
from adacost_bench.learners.ripper import table


def compare(X, y, weights, seed, optimisations=2, **limits):
    pair = Pair(X, y, weights, seed, **limits)
    pair.trainer.optimisations = optimisations
    rules, votes = pair.trainer.train(weights, seed)
    expected = pair.twin.induce(optimisations)
    assert rules_of(rules) == expected
    assert votes == pytest.approx(pair.twin.votes(expected))
    assert (rules.votes(pair.matrix) == votes).all()
    assert rules.cover.sum() == pytest.approx(len(y))
    return expected


@pytest.mark.parametrize("seed", range(45))
def test_random_tables(seed):
    compare(*random_table(seed), seed)


@pytest.mark.parametrize("optimisations", [0, 1, 3])
def test_other_numbers_of_passes(optimisations):
    assert compare(*random_table(0, 400), 0, optimisations)


def test_binned_numbers():
    assert compare(*random_table(1, 5001), 0)


def test_capped_categories(monkeypatch):
    X, y, weights = random_table(0, 400)
    uncapped = compare(X, y, weights, 0)
    monkeypatch.setattr(table, "MAX_CATEGORIES", 2)
    assert compare(X, y, weights, 0, most_categories=2) != uncapped


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_rules(seed):
    flags = np.arange(512)[:, None] >> np.arange(9) & 1
    y = np.isin(flags.sum(axis=1), [2, 3])
    assert len(compare(pd.DataFrame(flags == 1), y, np.where(y, 2.0, 1.0), seed)) > 1


def test_a_list_that_the_description_length_ends():
    assert compare(*random_table(0, 1000), 0, optimisations=0)


def test_real_data():
    data = BUILTIN["breast-cancer"]().load()
    assert compare(data.X, data.y, np.where(data.y, 5.0, 1.0), 0)
