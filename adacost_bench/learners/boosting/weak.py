"""Any classifier as a weak learner."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.dummy import DummyClassifier

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.learners.boosting.loop import Hypothesis
from adacost_bench.learners.freezing import voter_of
from adacost_bench.learners.preparation import (
    Preparation,
    fit_weighted,
    last_step,
    seeded,
    take,
    takes_weights,
)
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.rules import RuleClassifier, laplace, resample
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.encoding import Encoded, Recoding
from adacost_bench.scorers.foreign import leaves
from adacost_bench.scorers.rules import RuleList
from adacost_bench.scorers.votes import WeightedVote
from adacost_bench.tables.features import Columns

# Long runs round some weights to 0, and many learners fail on a class without weight.
MIN_WEIGHT = 1e-100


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
        if learner is not None and not (
            isinstance(learner, BaseEstimator) and is_classifier(learner)
        ):
            raise InputError(
                f"estimator={learner!r} is not a scikit-learn classifier.",
                "Give one such as DecisionTreeClassifier(max_depth=1), or None for RIPPER.",
            )
        if learner is None or isinstance(learner, RuleClassifier):
            columns, matrix = Columns.learn_and_encode(frame)
            return cls(columns, None), matrix
        preparation = Preparation.learn(learner, frame)
        return cls(preparation.columns, preparation), preparation.apply(frame)

    def apply(self, frame: pd.DataFrame) -> Any:
        return self.preparation.apply(frame) if self.preparation else self.columns.encode(frame)

    def member(self, hypothesis: Hypothesis) -> Scorer:
        """A round's hypothesis, for the vote that `scorer` takes."""
        if isinstance(hypothesis, RuleList):
            return hypothesis
        assert isinstance(hypothesis, EstimatorHypothesis)
        assert self.preparation
        model, first = hypothesis.model, hypothesis.classes[0]
        return voter_of(model, self.preparation, first, hypothesis.leaf_votes)

    def scorer(self, vote: WeightedVote) -> Scorer:
        return vote.encoded_once() if self.preparation else Encoded(Recoding(self.columns), vote)

    def trainer(
        self, learner: BaseEstimator | None, rows: Any, is_class_1: BoolArray, classes: np.ndarray
    ) -> Trainer:
        learner = RipperClassifier() if learner is None else learner
        if isinstance(learner, RuleClassifier):
            return learner.trainer(rows, self.columns, is_class_1)
        return EstimatorTrainer(learner, rows, is_class_1, classes)


@dataclass(frozen=True, eq=False)
class EstimatorHypothesis:
    """A tree votes with the Laplace estimate of its leaf. Any other model votes ±1."""

    model: BaseEstimator
    classes: np.ndarray
    leaf_votes: Floats | None = None

    def votes(self, rows: Any) -> Floats:
        if self.leaf_votes is not None:
            return self.leaf_votes[leaves(self.model, rows)]
        return np.where(self.model.predict(rows) == self.classes[0], -1.0, 1.0)


class EstimatorTrainer:
    def __init__(
        self, learner: BaseEstimator, rows: Any, is_class_1: BoolArray, classes: np.ndarray
    ) -> None:
        self.learner, self.rows, self.is_class_1, self.classes = learner, rows, is_class_1, classes
        # scikit-learn refuses numbers and booleans that are held as objects.
        self.labels = np.array(classes.tolist())[is_class_1.astype(np.intp)]
        self.previous = np.zeros(len(is_class_1))

    def train(self, weights: Floats, seed: int) -> tuple[EstimatorHypothesis, Floats]:
        weights = np.maximum(weights * (len(weights) / weights.sum()), MIN_WEIGHT)
        model = self._fit(weights, seed)
        is_tree = hasattr(last_step(model)[1], "tree_")
        leaf_votes = self._leaf_votes(model, weights) if is_tree else None
        hypothesis = EstimatorHypothesis(model, self.classes, leaf_votes)
        return hypothesis, hypothesis.votes(self.rows)

    def _fit(self, weights: Floats, seed: int) -> BaseEstimator:
        # On unchanged weights, most learners would only repeat their last hypothesis.
        repeated = np.allclose(weights, self.previous, rtol=1e-12, atol=0)
        self.previous = weights
        model, rows, labels = seeded(self.learner, seed), self.rows, self.labels
        if resampled := repeated or not takes_weights(model):
            drawn = resample(weights, seed)
            rows, labels = take(rows, drawn), labels[drawn]
        if (labels == labels[0]).all():
            return DummyClassifier().fit(rows, labels)
        return fit_weighted(model, rows, labels, None if resampled else weights)

    def _leaf_votes(self, model: BaseEstimator, weights: Floats) -> Floats:
        of_first, of_second = last_step(model)[1].tree_.value[:, 0].T
        # A tree breaks a tie by the labels' spelling; the first row's class does not depend on it.
        tied = np.isclose(of_first, of_second, rtol=1e-12, atol=0)
        signs = np.where(np.where(tied, self.is_class_1[0], of_second > of_first), 1.0, -1.0)
        return laplace(leaves(model, self.rows), signs, self.is_class_1, weights)[0]
