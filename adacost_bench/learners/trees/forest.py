"""Extremely randomised trees, whose leaves hold log-odds so that contributions add up."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from adacost_bench.learners.trees.kernels import Growth, grow
from adacost_bench.learners.trees.table import BinnedTable
from adacost_bench.scorers.base import Scorer

_DEPTH = 24
_SUREST = 1e-4


@dataclass(frozen=True)
class Forest:
    trees: int
    leaves: int = 1500
    share: float = 0.33
    penalty: float = 1.0
    random_cuts: bool = True
    link: float = _SUREST


def grow_forest(settings: Forest, table: BinnedTable, seed: int) -> Scorer:
    starts, width, fitted = table.starts, table.bins.shape[1], len(table.weights)
    least = max(1.0, fitted / settings.leaves) - 0.5
    growth = Growth(
        _DEPTH, settings.penalty, least, int(np.ceil(settings.share * width)), settings.random_cuts
    )
    # With squared loss about the overall rate, a node's value is its own rate less that.
    slopes = np.column_stack([table.rate - table.is_class_1, np.ones(fitted)])
    slopes *= table.weights[:, None]
    state = np.random.default_rng(seed).integers(2**63, size=1, dtype=np.uint64)
    trees = []
    for _ in range(settings.trees):
        columns, rows = np.arange(width), np.arange(fitted)
        nodes, values = grow(table.bins, starts, columns, rows, slopes, growth, state)
        rates = np.clip(table.rate + values, 0, 1)
        trees.append(
            (nodes, logit((rates + settings.link) / (1 + 2 * settings.link)) / settings.trees)
        )
    return table.scorer(trees, 0.0)
