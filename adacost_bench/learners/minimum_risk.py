"""Calibrated probabilities, and then the decision of least expected cost."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.calibration import calibration
from adacost_bench.learners.estimator import TableEstimator, check_index
from adacost_bench.learners.freezing import scorer_of
from adacost_bench.learners.inner_folds import held_out_rows, inner_folds
from adacost_bench.learners.prepared_learner import PreparedLearner
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.standard import hist_gradient_boosting
from adacost_bench.learners.targets import DecidesByCosts, row_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.calibrated import Calibrated
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.foreign import best_output
from adacost_bench.tables.features import Features


class MinimumRiskClassifier(DecidesByCosts):
    """Any classifier, calibrated, deciding each row by the `Costs` given to `predict`.

    Fitting ignores costs, so one fit serves any of them. Text and missing values are prepared
    for a classifier that cannot take them.

    Parameters
    ----------
    estimator : The classifier, or None for histogram gradient boosting. It is fitted on all rows.
    cv : The number of folds whose held-out scores calibrate it.
    pos_label : The label that `Costs` call positive; needed unless the labels are 0/1, -1/1
        or booleans.
    random_state : Seeds the folds and the classifier.

    >>> from sklearn.linear_model import LogisticRegression
    >>> from adacost_bench import Costs
    >>> X = [[0]] * 50 + [[1]] * 50
    >>> y = [0] * 85 + [1] * 15  # Where x is 1, three rows in ten are positive.
    >>> model = MinimumRiskClassifier(LogisticRegression()).fit(X, y)
    >>> model.predict([[1], [1]], costs=Costs(fn=[1, 50], fp=5)).tolist()
    [0, 1]
    """

    def __init__(
        self, estimator: Any = None, cv: int = 5, pos_label: Any = None, random_state: Any = 0
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.pos_label = pos_label
        self.random_state = random_state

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
        check_scalar(self.cv, "cv", (int, np.integer), min_val=2)
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        weights = row_weights(sample_weight, len(frame))
        weights /= min(1.0, weights.mean())  # Tiny weights would leave a learner only its penalty.
        seed = next_seed(check_random_state(self.random_state))
        learner = hist_gradient_boosting() if self.estimator is None else self.estimator
        prepared = PreparedLearner(
            learner, frame, self._labels_for(learner, is_class_1), weights, seed
        )
        folds = inner_folds(is_class_1, self.cv, seed, dates, groups, label_delay)
        scores = prepared.held_out_scores(folds)
        self.sigmoid_ = calibration(scores, held_out_rows(folds), is_class_1, weights)
        self.preparation_ = prepared.preparation
        self.estimator_ = prepared.fit(np.arange(len(frame))) if is_class_1.any() else None
        self.scorer_ = self._calibrated()
        return self

    def scorer(self) -> Scorer:
        return self.scorer_

    def predict_proba(self, X: Any) -> Floats:
        features = Features.of(self._frame(X))
        return self._probabilities(self.scorer_.scores(features))

    def _calibrated(self) -> Scorer:
        if self.estimator_ is None:  # The training rows were of one class.
            return Constant(float(self.classes_[0] == 1), is_probability=True)
        member = scorer_of(self.estimator_, self.preparation_)
        return Calibrated((member,), (self.sigmoid_.slope,), self.sigmoid_.intercept)

    def _labels_for(self, learner: BaseEstimator, is_class_1: BoolArray) -> np.ndarray:
        """Options such as `class_weight` name the real labels, so a learner gets them if it can."""
        gives_scores = best_output(learner, "decision", "log-odds") != "label"
        if gives_scores and not isinstance(learner, TableEstimator):
            return self._labels(is_class_1)
        return is_class_1
