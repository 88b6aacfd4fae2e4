"""Any classifier with its training table, to be fitted on one part of it after another."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.learners.freezing import scorer_of
from adacost_bench.learners.inner_folds import Folds
from adacost_bench.learners.preparation import (
    Preparation,
    fit_weighted,
    seeded,
    take,
    takes_weights,
)
from adacost_bench.scorers.base import Scorer
from adacost_bench.tables.features import Features


class PreparedLearner:
    def __init__(
        self,
        learner: BaseEstimator,
        frame: pd.DataFrame,
        labels: np.ndarray,
        weights: Floats,
        seed: int,
    ) -> None:
        self.learner, self.labels, self.weights, self.seed = learner, labels, weights, seed
        self.frame, self.preparation = frame, Preparation.learn(learner, frame)
        self.rows = self.preparation.apply(frame)

    def fit(self, rows: Indices) -> BaseEstimator:
        """A learner that takes no weights goes without: its calibration still has them."""
        model = seeded(self.learner, self.seed)
        weights = self.weights[rows] if (self.weights != 1).any() and takes_weights(model) else None
        return fit_weighted(model, take(self.rows, rows), self.labels[rows], weights)

    def scorer(self, rows: Indices) -> Scorer:
        return scorer_of(self.fit(rows), self.preparation)

    def held_out_scores(self, folds: Folds) -> Floats:
        """Each fold's scores from a model that has not seen it, one fold after another."""
        scores, columns = [np.empty(0)], self.preparation.columns
        for fit, held_out in folds:
            features = Features(columns, columns.encode(self.frame.take(held_out)))
            scores.append(self.scorer(fit).scores(features))
        return np.concatenate(scores)
