"""Calibrated probabilities, and then the decision of least expected cost."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state, check_scalar

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.calibration import (
    Sigmoid,
    held_out_rows,
    held_out_scores,
    raw_scores,
    stratified_folds,
)
from adacost_bench.learners.preparation import Preparation, seeded
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.standard import hist_gradient_boosting
from adacost_bench.learners.targets import DecidesByCosts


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
    """

    def __init__(
        self, estimator: Any = None, cv: int = 5, pos_label: Any = None, random_state: Any = 0
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        check_scalar(self.cv, "cv", (int, np.integer), min_val=2)
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        learner = hist_gradient_boosting() if self.estimator is None else self.estimator
        self.preparation_ = Preparation.learn(learner, frame)
        rows, labels = self.preparation_.apply(frame), self._labels(is_class_1)
        seed = next_seed(check_random_state(self.random_state))
        folds = stratified_folds(is_class_1, self.cv, seed)
        scores = held_out_scores(learner, rows, labels, folds, seed)
        self.sigmoid_ = Sigmoid.fit(scores, is_class_1[held_out_rows(folds)])
        self.estimator_ = seeded(learner, seed).fit(rows, labels) if is_class_1.any() else None
        return self

    def predict_proba(self, X: Any) -> Floats:
        frame = self._frame(X)
        if self.estimator_ is None:  # The training rows were of one class.
            return np.ones((len(frame), 1))
        scores = raw_scores(self.estimator_, self.preparation_.apply(frame))
        return self._probabilities(self.sigmoid_.probability(scores))
