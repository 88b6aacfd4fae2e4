"""Any classifier as a weak learner."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import has_fit_parameter

from adacost_bench.costs import Flags, Floats
from adacost_bench.learners.boosting.loop import Hypothesis
from adacost_bench.learners.features import Columns
from adacost_bench.learners.preparation import Preparation, seeded, take
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.rules import RuleClassifier, laplace, resample


class Trainer(Protocol):
    def train(self, weights: Floats, seed: int) -> tuple[Hypothesis, Floats]:
        """A hypothesis for these weights, and its votes on the training rows."""


@dataclass(frozen=True, eq=False)
class WeakInput:
    """Turns a table into what the hypotheses read, once for all rounds."""

    columns: Columns
    preparation: Preparation | None  # None for rule learners, which read category codes.

    @classmethod
    def learn(cls, learner: BaseEstimator | None, frame: pd.DataFrame) -> tuple[Self, Any]:
        if learner is None or isinstance(learner, RuleClassifier):
            columns, matrix = Columns.learn_and_encode(frame)
            return cls(columns, None), matrix
        preparation = Preparation.learn(learner, frame)
        return cls(preparation.columns, preparation), preparation.apply(frame)

    def apply(self, frame: pd.DataFrame) -> Any:
        return self.preparation.apply(frame) if self.preparation else self.columns.encode(frame)

    def trainer(
        self, learner: BaseEstimator | None, rows: Any, second: Flags, classes: np.ndarray
    ) -> Trainer:
        learner = RipperClassifier() if learner is None else learner
        if isinstance(learner, RuleClassifier):
            return learner.trainer(rows, self.columns, second)
        return EstimatorTrainer(learner, rows, second, classes)


@dataclass(frozen=True, eq=False)
class EstimatorHypothesis:
    """A tree votes with the Laplace estimate of its leaf. Any other model votes ±1."""

    model: BaseEstimator
    classes: np.ndarray
    leaf_votes: Floats | None = None

    def votes(self, rows: Any) -> Floats:
        if self.leaf_votes is not None:
            return self.leaf_votes[self.model.apply(rows)]
        return np.where(self.model.predict(rows) == self.classes[0], -1.0, 1.0)


class EstimatorTrainer:
    def __init__(
        self, learner: BaseEstimator, rows: Any, second: Flags, classes: np.ndarray
    ) -> None:
        self.learner, self.rows, self.second, self.classes = learner, rows, second, classes
        self.labels = classes[second.astype(np.intp)]
        self.previous = np.zeros(len(second))

    def train(self, weights: Floats, seed: int) -> tuple[EstimatorHypothesis, Floats]:
        weights = weights * (len(weights) / weights.sum())
        hypothesis = EstimatorHypothesis(self._fit(weights, seed), self.classes)
        if hasattr(hypothesis.model, "tree_"):
            leaf_votes = self._leaf_votes(hypothesis, weights)
            hypothesis = EstimatorHypothesis(hypothesis.model, self.classes, leaf_votes)
        return hypothesis, hypothesis.votes(self.rows)

    def _fit(self, weights: Floats, seed: int) -> BaseEstimator:
        # On unchanged weights, most learners would only repeat their last hypothesis.
        repeated = np.allclose(weights, self.previous, rtol=1e-12, atol=0)
        self.previous = weights
        model, rows, labels = seeded(self.learner, seed), self.rows, self.labels
        options = {"sample_weight": weights}
        if repeated or not has_fit_parameter(model, "sample_weight"):
            drawn = resample(weights, seed)
            rows, labels, options = take(rows, drawn), labels[drawn], {}
        if (labels == labels[0]).all():
            model = DummyClassifier()
        model.fit(rows, labels, **options)
        return model

    def _leaf_votes(self, tree: EstimatorHypothesis, weights: Floats) -> Floats:
        leaves, nodes = tree.model.apply(self.rows), tree.model.tree_.node_count
        signs = np.ones(nodes)
        signs[leaves] = tree.votes(self.rows)
        # A tree breaks a tie by the labels' spelling; the first row's class does not depend on it.
        of_each = [np.bincount(leaves, weights * (self.second == s), nodes) for s in (False, True)]
        signs[np.isclose(*of_each, rtol=1e-12, atol=0)] = 1 if self.second[0] else -1
        return laplace(leaves, signs, self.second, weights)[0]
