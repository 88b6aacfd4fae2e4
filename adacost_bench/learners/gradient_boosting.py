"""Gradient-boosted trees as a careful analyst fits them: the rival that others must beat."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.arguments import check_numbers
from adacost_bench.learners.calibration import log_loss
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.inner_folds import Folds, held_out_rows, inner_folds, rarer_count
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.targets import DecidesByCosts, row_weights
from adacost_bench.learners.trees.boosting import TreeBooster, TreeBoosting, stop_early
from adacost_bench.learners.trees.table import BinnedRows
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.constant import Constant
from adacost_bench.tables.features import Columns, Features


class GradientBoostedClassifier(DecidesByCosts):
    """Boosts trees on each fold until the held-out log loss stops falling, and averages them.

    `n_estimators` is the most rounds, and `cv` the number of folds. Fitting ignores costs.

    >>> X = np.arange(200).reshape(-1, 1)
    >>> GradientBoostedClassifier().fit(X, X[:, 0] >= 100).predict([[20], [180]]).tolist()
    [False, True]
    """

    def __init__(
        self,
        n_estimators: int = 1000,
        learning_rate: float = 0.05,
        max_depth: int = 4,
        l2_regularization: float = 10.0,
        cv: int = 4,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.l2_regularization = l2_regularization
        self.cv = cv
        self.pos_label = pos_label
        self.random_state = random_state

    def check_arguments(self) -> None:
        check_numbers(
            self,
            ("n_estimators", Integral, lambda n: 10 <= n <= 100_000, "from 10 to 100,000"),
            ("learning_rate", Real, lambda rate: 0 < rate <= 1, "above 0 and up to 1"),
            ("max_depth", Integral, lambda depth: 1 <= depth <= 12, "from 1 to 12"),
            ("l2_regularization", Real, lambda penalty: 0 < penalty < np.inf, "above 0"),
            ("cv", Integral, lambda folds: 2 <= folds <= 100, "from 2 to 100"),
        )

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        dates: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        label_delay: Any = None,
    ) -> Self:
        """`sample_weight` is how many real rows each row stands for. The rest shape the folds."""
        self.check_arguments()
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        weights = row_weights(sample_weight, len(frame))
        weights /= weights.mean()  # So that the penalty means the same for any weights.
        seed = next_seed(check_random_state(self.random_state))
        folds = [
            (fit, held_out)
            for fit, held_out in inner_folds(is_class_1, self.cv, seed, dates, groups, label_delay)
            if rarer_count(is_class_1[fit][weights[fit] > 0])
        ]
        if folds:
            features = Features(*Columns.learn_and_encode(frame))
            self.scorer_: Scorer = self._boosted(features, is_class_1, weights, folds, seed, dates)
        else:  # Too few rows of a class to tell when to stop, so no tree is grown.
            positive = is_class_1 if len(self.classes_) == 2 else self._labels(is_class_1) == 1
            self.scorer_ = Constant(float(np.average(positive, weights=weights)), True)
        return self

    def scorer(self) -> Scorer:
        return self.scorer_

    def predict_proba(self, X: Any) -> Floats:
        features = Features.of(self._frame(X))
        return self._probabilities(self.scorer_.scores(features))

    def _boosted(
        self,
        features: Features,
        is_class_1: BoolArray,
        weights: Floats,
        folds: Folds,
        seed: int,
        dates: ArrayLike | None,
    ) -> Scorer:
        settings = TreeBoosting(self.max_depth, self.learning_rate, self.l2_regularization, False)

        def boosters_of(folds: Folds) -> list[TreeBooster]:
            tables = (BinnedRows.of(features, is_class_1, weights, *fold) for fold in folds)
            return [TreeBooster(settings, table, seed + k) for k, table in enumerate(tables)]

        def held_out_loss(log_odds: Floats) -> float:
            return log_loss(log_odds, is_class_1[held_out], weights[held_out])

        boosters, held_out = boosters_of(folds), held_out_rows(folds)
        rounds, _ = stop_early(boosters, held_out_loss, self.n_estimators)
        if dates is not None:  # No fold in time order has fitted the latest rows, which say most.
            boosters = boosters_of([(np.arange(len(weights)), held_out[:0])])
            boosters[0].boost(rounds)
        members = tuple(
            booster.table.scorer(booster.trees[:rounds], booster.offset) for booster in boosters
        )
        return Calibrated(members, (1 / len(members),) * len(members), 0.0)
