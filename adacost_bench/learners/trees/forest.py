"""Extremely randomised trees, whose leaves hold log-odds so that contributions add up."""

import math

import numpy as np

from adacost_bench.base.portable import logit
from adacost_bench.learners.trees.kernels import QUANTUM, Growth, grow, random_state
from adacost_bench.learners.trees.table import BinnedRows
from adacost_bench.scorers.base import Scorer

_DEPTH, _PENALTY = 24, 0.5
_MAX_LEAVES = 3000
_MIN_RATE = 0.01  # Or the log-odds of one pure leaf would outweigh all other trees.


def grow_forest(table: BinnedRows, count: int, seed: int) -> Scorer:
    starts, width, fitted = table.starts, table.bins.shape[1], len(table.weights)
    min_rows = max(1.0, fitted / _MAX_LEAVES) - 0.5  # The half allows for rounding.
    growth = Growth(_DEPTH, _PENALTY, min_rows, math.ceil(width / 2), random_cuts=True)
    # With squared loss about the overall rate, a node's value is its own rate less that.
    derivatives = np.column_stack([table.rate - table.is_class_1, np.ones(fitted)])
    derivatives = QUANTUM * np.rint(derivatives * table.weights[:, None] / QUANTUM)
    state, trees = random_state(np.random.default_rng(seed)), []
    for _ in range(count):
        columns, rows = np.arange(width), np.arange(fitted)
        nodes, values = grow(table.bins, starts, columns, rows, derivatives, growth, state)
        rates = (np.clip(table.rate + values, 0, 1) + _MIN_RATE) / (1 + 2 * _MIN_RATE)
        trees.append((nodes, logit(rates) / count))
    return table.scorer(trees, 0.0)
