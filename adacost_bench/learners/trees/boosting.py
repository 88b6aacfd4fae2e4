"""Gradient boosting of log loss, stopped early on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.portable import logit
from adacost_bench.learners.trees.kernels import (
    Growth,
    add_tree,
    grow,
    random_state,
    sample_by_residual,
    write_residuals,
)
from adacost_bench.learners.trees.table import BinnedRows, Tree
from adacost_bench.scorers.base import Scorer

_COLUMN_SHARE = 0.5  # For each tree.
_MIN_HESSIAN = 0.1
# In typical residuals. Above 1, some rows are always left out, and that gives a first split
# where no column tells anything alone.
_CUTOFF = 1.1
_ROUNDS_BETWEEN_CHECKS = 10
_PATIENCE = 3  # Checks without a gain.
_MIN_GAIN = 2e-4  # As a share of the loss. Smaller gains would only make the model larger.


@dataclass(frozen=True)
class TreeBoosting:
    depth: int
    rate: float
    penalty: float
    random_cuts: bool


class TreeBooster:
    """One fit, which can be carried on for more rounds."""

    def __init__(self, settings: TreeBoosting, table: BinnedRows, seed: int) -> None:
        self.settings, self.table = settings, table
        self.random = np.random.default_rng(seed)
        self.offset = float(logit(table.rate))
        self.scores = np.full(len(table.bins), self.offset)
        self.trees: list[Tree] = []

    @property
    def held_out_scores(self) -> Floats:
        return self.scores[len(self.table.weights) :]

    def boost(self, rounds: int) -> None:
        settings, table = self.settings, self.table
        starts, width, fitted = table.starts, table.bins.shape[1], len(table.weights)
        tried = max(round(_COLUMN_SHARE * width), min(width, 2))
        growth = Growth(settings.depth, settings.penalty, _MIN_HESSIAN, tried, settings.random_cuts)
        state, derivatives = random_state(self.random), np.empty((fitted, 2))
        residuals = np.empty(fitted)
        for _ in range(rounds):
            # Most rows of a common class are soon fitted well, and a few can stand for them all.
            cutoff = _CUTOFF * write_residuals(self.scores, table.is_class_1, residuals)
            rows = sample_by_residual(residuals, table.weights, cutoff, state, derivatives)
            columns = self.random.permutation(width)[:tried]
            nodes, values = grow(table.bins, starts, columns, rows, derivatives, growth, state)
            values *= settings.rate
            add_tree(table.bins, nodes, values, self.scores)
            self.trees.append((nodes, values))

    def scorer(self) -> Scorer:
        return self.table.scorer(self.trees, self.offset)


def stop_early(
    boosters: Sequence[TreeBooster], loss: Callable[[Floats], float], max_rounds: int
) -> tuple[int, Floats]:
    """Boost all folds in step. Gives the rounds of least held-out loss, and the scores then."""
    best_loss, best = np.inf, (0, np.empty(0))
    for rounds in range(_ROUNDS_BETWEEN_CHECKS, max_rounds + 1, _ROUNDS_BETWEEN_CHECKS):
        for booster in boosters:
            booster.boost(_ROUNDS_BETWEEN_CHECKS)
        scores = np.concatenate([booster.held_out_scores for booster in boosters])
        if (found := loss(scores)) < best_loss * (1 - _MIN_GAIN):
            best_loss, best = found, (rounds, scores)
        elif rounds >= best[0] + _PATIENCE * _ROUNDS_BETWEEN_CHECKS:
            break
    return best
