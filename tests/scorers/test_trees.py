"""Trees against a slow, obvious walk."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from adacost_bench.scorers.trees import LEAF, Trees

COLUMNS = 4


def random_trees(random, splits, cuts):
    """One tree for each number of splits. A tree's nodes need not lie together."""
    column, left, right = [LEAF] * len(splits), [0] * len(splits), [0] * len(splits)
    for root, count in enumerate(splits):
        leaves = [root]
        for _ in range(count):
            node = leaves.pop(random.integers(len(leaves)))
            column[node], left[node], right[node] = random.integers(3), len(left), len(left) + 1
            leaves += [left[node], right[node]]
            column, left, right = [*column, LEAF, LEAF], [*left, 0, 0], [*right, 0, 0]
    nodes = len(column)
    return Trees(
        np.arange(len(splits), dtype=np.int32),
        np.int32(column),
        random.choice(cuts, nodes),
        random.random(nodes) < 0.5,
        np.int32(left),
        np.int32(right),
        random.normal(size=nodes),
    )


def walked(trees, row):
    total, changes = 0.0, np.zeros(COLUMNS)
    for node in trees.roots:
        while (at := trees.column[node]) != LEAF:
            is_low = (
                trees.missing_goes_left[node]
                if np.isnan(row[at])
                else row[at] <= trees.threshold[node]
            )
            parent, node = node, (trees.left if is_low else trees.right)[node]
            changes[at] += trees.value[node] - trees.value[parent]
        total += trees.value[node]
    return total, changes


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 999), st.lists(st.sampled_from([0, 1, 7, 60, 400]), max_size=4))
def test_few_rows_and_many_give_the_sums_of_a_plain_walk(seed, splits):
    random = np.random.default_rng(seed)
    cuts = np.r_[random.normal(size=random.integers(1, 300)), 0.0, np.inf]
    trees = random_trees(random, splits, cuts)
    values = np.r_[cuts[:-1], np.nextafter(cuts[:-1], 9), np.full(len(cuts) // 5 + 1, np.nan)]
    rows = random.choice(values, (41, COLUMNS))
    sums, changes = zip(*(walked(trees, row) for row in rows), strict=True)
    assert_array_equal(trees.sums(rows), sums)
    assert_array_equal(trees.sums(np.tile(rows, (103, 1))), np.tile(sums, 103))
    baseline, found = trees.contributions(rows)
    assert_allclose(found, changes, atol=1e-12)
    assert_allclose(baseline + found.sum(axis=1), sums, atol=1e-12)


def test_more_thresholds_in_a_column_than_sixteen_bits_can_rank():
    stumps = 70_000
    children = stumps + 2 * np.arange(stumps)
    trees = Trees(
        np.arange(stumps, dtype=np.int32),
        np.int32(np.r_[np.zeros(stumps), np.full(2 * stumps, LEAF)]),
        np.arange(3.0 * stumps),
        np.zeros(3 * stumps, bool),
        np.int32(np.r_[children, np.zeros(2 * stumps)]),
        np.int32(np.r_[children + 1, np.zeros(2 * stumps)]),
        np.r_[np.zeros(stumps), np.tile([0.0, 1.0], stumps)],
    )
    assert not trees._ranked.fits
    assert trees.sums(np.array([[69_000.0]])) == 69_000


@pytest.mark.parametrize(
    ("field", "value"),
    [("left", 0), ("left", 2), ("right", 3), ("roots", 3), ("column", -2), ("threshold", np.nan)],
)
def test_a_tree_that_is_not_sound_is_refused(field, value):
    trees = random_trees(np.random.default_rng(0), [1], [0.5])
    array = getattr(trees, field).copy()
    array[0] = value
    with pytest.raises(ValueError, match="a tree"):
        replace(trees, **{field: array})


def test_a_tree_does_not_read_past_the_columns():
    with pytest.raises(ValueError, match="outside the columns"):
        random_trees(np.random.default_rng(0), [30], [0.5]).sums(np.zeros((1, 1)))
