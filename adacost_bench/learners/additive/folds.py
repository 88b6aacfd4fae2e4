"""Boosting a model for each fold in step, so that the held-out rows decide when all stop."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.portable import dot, log, softplus
from adacost_bench.learners.additive.booster import AdditiveBooster, Components
from adacost_bench.learners.additive.effects import centred_scorer, spread
from adacost_bench.learners.inner_folds import Folds, Trial, held_out_rows
from adacost_bench.learners.steps.binning import MAX_BINS, binned_columns
from adacost_bench.learners.steps.learners import column_learner
from adacost_bench.learners.steps.pairs import PairSearch
from adacost_bench.learners.targets import class_means, mean_one_by_class
from adacost_bench.tables.features import Features

MAX_PAIRS = 30

# A step must promise to gain `min_gain` in log likelihood. Each sweep lowers that.
_DECAY, _LAST_MIN_GAIN = 0.7, 0.003
_SURE_GAIN = 3.0  # Chance seldom gains this much, so boosting never gives up above it.
_PATIENCE = 3  # Sweeps that end above the least held-out loss.
_STANDARD_ERRORS = 1.5  # By which more pairs must lower the held-out loss.


def trial_of(
    features: Features,
    weights: Floats,
    is_class_1: BoolArray,
    folds: Folds,
    *,
    pairs: int = MAX_PAIRS,
    max_bins: int = MAX_BINS,
    directions: Sequence[int] | None = None,
) -> Trial:
    """In log-odds. The fit on all rows goes in step with the folds, and stops when they do.

    Only the weights' proportions matter.
    """
    every_row = np.arange(len(weights))
    folds = [*folds, (every_row, every_row[:0])]
    directions = directions or [0] * len(features.columns.names)
    fit_weights = mean_one_by_class(weights, is_class_1)
    binned = binned_columns(features, fit_weights, max_bins)
    boosting = FoldBoosting(is_class_1.astype(np.float64), fit_weights, folds)
    for booster in boosting.boosters:
        for bins, cells in binned:
            booster.add(column_learner(bins, directions[bins.column]), cells)
    boosting.descend()
    search = PairSearch(binned, fit_weights, directions)
    boosting.add_pairs(search, pairs)
    # From the odds among these rows to the odds among the rows that they stand for.
    shift = float(np.diff(log(class_means(weights, is_class_1, 2))).item())
    centred = centred_scorer(boosting.boosters[-1], weights, features.columns, search)
    scorer = replace(centred, intercept=centred.intercept + shift)
    return Trial(boosting.held_out_log_odds() + shift, lambda: scorer)


class FoldBoosting:
    def __init__(self, y: Floats, weights: Floats, folds: Folds) -> None:
        self.boosters = [
            AdditiveBooster(y, weights * np.bincount(fit, minlength=len(y))) for fit, _ in folds
        ]
        self._folds, rows = folds, held_out_rows(folds)
        self._y, self._weights = y[rows], weights[rows]

    def held_out_log_odds(self) -> Floats:
        folds = zip(self.boosters, self._folds, strict=True)
        return np.concatenate([booster.log_odds(held_out) for booster, (_, held_out) in folds])

    def descend(self) -> None:
        """Lower `min_gain` until the held-out loss rises, and go back to where that was least."""
        best, best_loss, misses = self._copy(), dot(self._weights, self._losses()), 0
        min_gain, lowest = np.inf, _LAST_MIN_GAIN if self._weights.any() else _SURE_GAIN
        while min_gain >= lowest and misses < _PATIENCE:
            best_left = max([booster.sweep(min_gain) for booster in self.boosters])
            if (loss := dot(self._weights, self._losses())) <= best_loss:
                best, best_loss, misses = self._copy(), loss, 0
            elif min_gain < _SURE_GAIN:
                misses += 1
            min_gain = _DECAY * min(min_gain, best_left)
        self._restore(best)

    def add_pairs(self, search: PairSearch, max_pairs: int) -> None:
        """Allow 1, 4, 13, 40 and so on, and keep the last number that is clearly better.

        Each fold finds its own pairs. Had its held-out rows a say, chance would look like merit.
        """
        kept, losses, allowed, misses = self._copy(), self._losses(), 0, 0
        while allowed < max_pairs and misses < 3 and self._weights.any():
            count = min(2 * allowed + 1, max_pairs - allowed)
            allowed += count
            if not sum(_add_best_pairs(booster, search, count) for booster in self.boosters):
                break
            self.descend()
            misses += 1
            if self._clearly_positive(losses - self._losses()):
                kept, losses, misses = self._copy(), self._losses(), 0
        self._restore(kept)

    def _clearly_positive(self, falls: Floats) -> bool:
        total = dot(self._weights, falls)
        variance = dot(self._weights, (falls - total / self._weights.sum()) ** 2)
        # On separable classes every row improves, surely but by nothing that matters.
        return bool(total > max(_STANDARD_ERRORS * np.sqrt(variance), _SURE_GAIN))

    def _losses(self) -> Floats:
        return softplus((1 - 2 * self._y) * self.held_out_log_odds())

    def _copy(self) -> list[Components]:
        return [dict(booster.components) for booster in self.boosters]

    def _restore(self, copies: list[Components]) -> None:
        for booster, components in zip(self.boosters, copies, strict=True):
            booster.restore(components)


def _add_best_pairs(booster: AdditiveBooster, search: PairSearch, count: int) -> int:
    """Return how many there were to add."""
    spreads = {
        columns[0]: spread(component, booster.weights)
        for columns, component in booster.components.items()
        if len(columns) == 1
    }
    strongest = sorted(spreads, key=lambda column: -spreads[column])
    ranked = search.ranked(strongest, booster.gradient, booster.curvature)
    new = [pair for pair in ranked if pair not in booster.components][:count]
    for pair in new:
        booster.add(search.learner(pair), search.cells(pair))
    return len(new)
