"""From any classifier's output to probabilities that can be multiplied by money."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.preparation import seeded, take

Folds = list[tuple[np.ndarray, np.ndarray]]  # Rows to fit on, and rows held out.

# Forests, trees and neighbours count votes, and no votes is far from never.
_VOTE_COUNTERS = ("estimators_", "tree_", "kneighbors")
_LEAST_SHARE, _LEAST_PROBABILITY = 1e-3, 1e-15


@dataclass(frozen=True)
class Sigmoid:
    """Platt's calibration: the log-odds are a straight line in the score."""

    slope: float = 1.0
    intercept: float = 0.0

    @classmethod
    def fit(cls, scores: Floats, is_class_1: BoolArray) -> Self:
        if is_class_1.all() or not is_class_1.any():
            return cls()
        # Platt's softened targets keep the slope finite when the scores separate the classes.
        seconds, firsts = is_class_1.sum(), (~is_class_1).sum()
        target = np.where(is_class_1, (seconds + 1) / (seconds + 2), 1 / (firsts + 2))
        centre, spread = scores.mean(), scores.std() or 1.0
        line = LogisticRegression(C=1e6, tol=1e-8, max_iter=1000).fit(
            np.tile((scores - centre) / spread, 2)[:, None],
            np.repeat([1, 0], len(scores)),
            sample_weight=np.r_[target, 1 - target],
        )
        slope = float(line.coef_[0, 0] / spread)
        if slope <= 0:  # The scores tell nothing, and turning them round would only fit noise.
            return cls(0.0, float(logit(target.mean())))
        return cls(slope, float(line.intercept_[0] - slope * centre))

    def log_odds(self, scores: Floats) -> Floats:
        return self.slope * scores + self.intercept

    def probability(self, scores: Floats) -> Floats:
        return expit(self.log_odds(scores))


def raw_scores(model: BaseEstimator, rows: Any) -> Floats:
    """How strongly a model favours the second class, as near to log-odds as it can say."""
    if hasattr(model, "decision_function"):
        return model.decision_function(rows)
    if hasattr(model, "predict_proba"):
        counts_votes = any(hasattr(model, name) for name in _VOTE_COUNTERS)
        least = _LEAST_SHARE if counts_votes else _LEAST_PROBABILITY
        of_class_0, of_class_1 = np.log(model.predict_proba(rows).astype(np.float64) + least).T
        return of_class_1 - of_class_0
    return np.where(model.predict(rows) == model.classes_[1], 1.0, -1.0)


def stratified_folds(is_class_1: BoolArray, folds: int, seed: int) -> Folds:
    """Folds with both classes on both sides: fewer for a small class, and none for one row."""
    folds = min(folds, int(is_class_1.sum()), int((~is_class_1).sum()))
    if folds < 2:
        return []
    return list(
        StratifiedKFold(folds, shuffle=True, random_state=seed).split(is_class_1, is_class_1)
    )


def held_out_scores(
    learner: BaseEstimator, rows: Any, labels: np.ndarray, folds: Folds, seed: int
) -> Floats:
    """Each fold's scores from a model that has not seen it, one fold after another."""
    scores = [np.empty(0)]
    for fit, held_out in folds:
        model = seeded(learner, seed).fit(take(rows, fit), labels[fit])
        scores.append(raw_scores(model, take(rows, held_out)))
    return np.concatenate(scores)


def held_out_rows(folds: Folds) -> np.ndarray:
    """The rows that `held_out_scores` speaks of, in its order."""
    return np.concatenate([np.empty(0, np.intp), *(held_out for _, held_out in folds)])
