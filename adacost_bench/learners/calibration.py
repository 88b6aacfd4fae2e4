"""From any classifier's scores to probabilities that can be multiplied by money."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.portable import dot, expit, logit, softplus
from adacost_bench.learners.inner_folds import rarer_count

_MAX_STEPS, _SMALLEST_STEP = 100, 1e-9


@dataclass(frozen=True)
class Sigmoid:
    """Platt's calibration: the log-odds are a straight line in the score."""

    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, scores: Floats, is_class_1: BoolArray, weights: Floats | None = None) -> Self:
        """From held-out scores. A row of weight 3 counts as three rows."""
        weights = np.ones(len(scores)) if weights is None else weights
        kept = weights > 0
        scores, is_class_1, weights = scores[kept], is_class_1[kept], weights[kept]
        if is_class_1.all() or not is_class_1.any():
            return cls()
        # No row counts as less than one, or weights that sum to 1 would soften the targets away.
        weights = weights / min(1.0, weights.mean())
        # Platt's softened targets keep the slope finite when the scores separate the classes.
        ones, zeros = weights[is_class_1].sum(), weights[~is_class_1].sum()
        target = np.where(is_class_1, (ones + 1) / (ones + 2), 1 / (zeros + 2))
        flat = cls(0.0, float(logit(np.average(target, weights=weights))))
        scores = without_outliers(scores, is_class_1)
        centre, spread = scores.min() / 2 + scores.max() / 2, scores.max() / 2 - scores.min() / 2
        if not spread > 0:
            return flat
        slope, intercept = _logistic_line(
            (scores - centre) / spread, target, weights, flat.intercept
        )
        if slope <= _SMALLEST_STEP:  # Turning the scores round would only fit noise.
            return flat
        return cls(float(slope / spread), float(intercept - slope * centre / spread))

    def log_odds(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept

    def probability(self, scores: Floats) -> Floats:
        return expit(self.log_odds(scores))

    def warn_if_flat(self) -> None:
        if not self.slope:
            warnings.warn(
                "The calibration is flat: on held-out rows, positives scored no higher than "
                "negatives, so every row gets the same probability. Check the features and the "
                "target, or try another learner.",
                stacklevel=3,
            )


def calibration(
    scores: Floats, held_out: Indices, is_class_1: BoolArray, weights: Floats
) -> Sigmoid:
    """From the scores of the `held_out` training rows, with a warning if they give none."""
    sigmoid = Sigmoid.fit(scores, is_class_1[held_out], weights[held_out])
    sigmoid.warn_if_flat()
    if rarer_count(is_class_1) and not rarer_count(is_class_1[held_out][weights[held_out] > 0]):
        warnings.warn(
            "The calibration is skipped: a class has too few rows or groups to hold any out, so "
            "the probabilities may be far off. Train on more rows of the rarer class.",
            stacklevel=3,
        )
    return sigmoid


def without_outliers(scores: Floats, is_class_1: BoolArray) -> Floats:
    """Pulls in scores far beyond the bulk of both classes. One could flatten the whole line."""
    classes = scores[is_class_1], scores[~is_class_1]
    low = min(np.quantile(part, 0.02, method="higher") for part in classes)
    high = max(np.quantile(part, 0.98, method="lower") for part in classes)
    reach = high - low
    if reach <= 0 and (others := scores[scores != low]).size:  # Nearly all scores are equal.
        reach = np.quantile(np.abs(others - low), 0.5, method="lower")
    return np.clip(scores, min(low, high) - reach, max(low, high) + reach)


def log_loss(log_odds: Floats, target: np.ndarray, weights: Floats) -> float:
    """Summed over the rows."""
    return dot(weights, softplus(log_odds) - target * log_odds)


def _logistic_line(x: Floats, target: Floats, weights: Floats, intercept: float) -> Floats:
    """The slope and intercept of least log loss, by Newton's method with halved steps."""
    line = np.array([0.0, intercept])
    loss = log_loss(line[0] * x + line[1], target, weights)
    for _ in range(_MAX_STEPS):
        p = expit(line[0] * x + line[1])
        gradients, hessians = weights * (p - target), weights * p * (1 - p)
        if not hessians.any():
            break
        # About this centre the slope and the height do not affect each other.
        centre = dot(hessians, x) / hessians.sum()
        slope = dot(gradients, x - centre) / (dot(hessians, (x - centre) ** 2) or np.inf)
        step = np.array([slope, gradients.sum() / hessians.sum() - slope * centre])
        while _SMALLEST_STEP < np.abs(step).max() < np.inf:
            tried = line - step
            if (found := log_loss(tried[0] * x + tried[1], target, weights)) < loss:
                break
            step /= 2
        else:
            break
        line, loss = tried, found
    return line
