"""Each kernel against a slow twin that works on the rows themselves, with no histograms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adacost_bench.learners.trees.kernels import (
    COLUMN,
    Growth,
    add_tree,
    grow,
    random_state,
    sample_by_residual,
)
from adacost_bench.scorers.trees import LEAF

BINS = 6


def slow_tree(bins, derivatives, growth, value, depth=0):
    """Each row's leaf value, from trying every split on the rows."""
    residuals, hessians = derivatives[:, 0] + value * derivatives[:, 1], derivatives[:, 1]

    def step(rows):
        return -residuals[rows].sum() / (hessians[rows].sum() + growth.penalty)

    def gain(*sides):
        return sum(-residuals[side].sum() * step(side) for side in sides)

    splits = [
        np.where(column == 0, missing_left, column <= cut)
        for column in bins.T
        for cut in range(1, BINS)
        for missing_left in (False, True)
    ]
    allowed = [
        left
        for left in splits
        if min(hessians[left].sum(), hessians[~left].sum()) >= growth.min_hessian
        and gain(left, ~left) > gain(slice(None))
    ]
    values = np.full(len(bins), value)
    if allowed and depth < growth.depth:
        left = max(allowed, key=lambda left: gain(left, ~left))
        for side in left, ~left:
            values[side] = slow_tree(
                bins[side], derivatives[side], growth, value + step(side), depth + 1
            )
    return values


def slow_walk(row, nodes):
    node = 0
    while nodes[node, COLUMN] != LEAF:
        column, cut, missing_left, left = nodes[node]
        node = left if (missing_left if row[column] == 0 else row[column] <= cut) else left + 1
    return node


def grown(seed, rows, growth, lowest_bin=0):
    random = np.random.default_rng(seed)
    bins = random.integers(lowest_bin, BINS, (rows, 3)).astype(np.uint8)
    derivatives = np.column_stack([random.normal(size=rows), random.uniform(0.1, 1, rows)])
    starts, state = BINS * np.arange(4), random_state(random)
    return (
        bins,
        derivatives,
        grow(bins, starts, np.arange(3), np.arange(rows), derivatives, growth, state),
    )


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 60), st.integers(1, 4), st.integers(0, 1))
def test_a_tree_is_the_one_that_trying_every_split_gives(seed, rows, depth, lowest_bin):
    growth = Growth(depth, 0.7, 0.5, 3, random_cuts=False)
    bins, derivatives, tree = grown(seed, rows, growth, lowest_bin)
    found = np.zeros(rows)
    add_tree(bins, *tree, found)
    root = -derivatives[:, 0].sum() / (derivatives[:, 1].sum() + growth.penalty)
    assert found == pytest.approx(slow_tree(bins, derivatives, growth, root))


@pytest.mark.parametrize("seed", range(5))
def test_with_random_cuts_a_leaf_holds_the_newton_step_of_its_rows(seed):
    bins, derivatives, (nodes, values) = grown(seed, 300, Growth(6, 0.0, 1.0, 1, random_cuts=True))
    leaves = np.array([slow_walk(row, nodes) for row in bins])
    assert len(set(leaves)) == (nodes[:, COLUMN] == LEAF).sum() > 5
    for leaf in set(leaves):
        gradient, hessian = derivatives[leaves == leaf].sum(axis=0)
        assert hessian >= 1
        assert values[leaf] == pytest.approx(-gradient / hessian)


def test_new_rows_reach_the_leaves_that_a_walk_reaches():
    _, _, (nodes, values) = grown(0, 300, Growth(6, 1.0, 0.5, 3, random_cuts=False))
    bins = np.random.default_rng(1).choice([*range(BINS), 255], (500, 3)).astype(np.uint8)
    found = np.ones(500)
    add_tree(bins, nodes, values, found)
    assert found.tolist() == [1 + values[slow_walk(row, nodes)] for row in bins]


def test_sampled_rows_stand_for_all_rows():
    residuals, weights = np.repeat([0.01, -0.5], [200_000, 100]), np.full(200_100, 2.0)
    derivatives, state = np.zeros((200_100, 2)), random_state(np.random.default_rng(0))
    rows = sample_by_residual(residuals, weights, 0.1, state, derivatives)
    easy, hard = rows[rows < 200_000], rows[rows >= 200_000]
    assert len(easy) == pytest.approx(20_000, rel=0.03)
    assert derivatives[easy].sum(axis=0) == pytest.approx([4000, 3960], rel=0.03)
    assert derivatives[hard].tolist() == [[-1.0, 0.5]] * 100
