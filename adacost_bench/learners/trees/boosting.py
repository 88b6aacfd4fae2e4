"""Gradient boosting of log loss, stopped early on held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.trees.draws import random_state, sample_by_residual
from adacost_bench.learners.trees.kernels import Growth, add_tree, grow
from adacost_bench.learners.trees.table import BinnedRows, Tree
from adacost_bench.scorers.base import Scorer

_COLUMN_SHARE = 0.5  # For each tree.
_LEAST_HESSIAN = 0.1
# In typical residuals. Above 1, some rows are always left out, and that gives a first split
# where no column tells anything alone.
_CUTOFF = 1.1
_ROUNDS_BETWEEN_CHECKS = 10
_PATIENCE = 3  # Checks without a gain.
_LEAST_GAIN = 2e-4  # As a share of the loss. Smaller gains would only make the model larger.
_SUREST = 30.0  # Log-odds beyond this would leave a wrong row no hessian.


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
        growth = Growth(
            settings.depth, settings.penalty, _LEAST_HESSIAN, tried, settings.random_cuts
        )
        state, slopes = random_state(self.random), np.empty((fitted, 2))
        for _ in range(rounds):
            log_odds = np.clip(self.scores[:fitted], -_SUREST, _SUREST)
            residuals = 1 / (1 + np.exp(-log_odds)) - table.is_class_1
            # Most rows of a common class are soon fitted well, and a few can stand for them all.
            cutoff = _CUTOFF * np.sqrt(residuals @ residuals / fitted)
            rows = sample_by_residual(residuals, table.weights, cutoff, state, slopes)
            columns = self.random.permutation(width)[:tried]
            nodes, values = grow(table.bins, starts, columns, rows, slopes, growth, state)
            values *= settings.rate
            add_tree(table.bins, nodes, values, self.scores)
            self.trees.append((nodes, values))

    def scorer(self) -> Scorer:
        return self.table.scorer(self.trees, self.offset)


def stop_early(
    boosters: Sequence[TreeBooster], loss: Callable[[Floats], float], most: int
) -> tuple[int, Floats]:
    """Boost all folds in step. Gives the rounds of least held-out loss, and the scores then."""
    least, best = np.inf, (0, np.empty(0))
    for rounds in range(_ROUNDS_BETWEEN_CHECKS, most + 1, _ROUNDS_BETWEEN_CHECKS):
        for booster in boosters:
            booster.boost(_ROUNDS_BETWEEN_CHECKS)
        scores = np.concatenate([booster.held_out_scores for booster in boosters])
        if (found := loss(scores)) < least * (1 - _LEAST_GAIN):
            least, best = found, (rounds, scores)
        elif rounds >= best[0] + _PATIENCE * _ROUNDS_BETWEEN_CHECKS:
            break
    return best
