"""The additive model as an estimator."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.additive.effects import calibrated
from adacost_bench.learners.additive.folds import MAX_PAIRS, fit_folds
from adacost_bench.learners.arguments import check_folds, check_numbers
from adacost_bench.learners.calibration import calibration
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.inner_folds import Folds, held_out_rows, inner_folds, rarer_count
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.steps.binning import MAX_BINS
from adacost_bench.learners.steps.monotone import Monotone, check_monotone, directions
from adacost_bench.learners.targets import DecidesByCosts, row_weights
from adacost_bench.learners.weights import scale_free
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.tables.features import Columns, Features


class AdditiveClassifier(DecidesByCosts):
    """A curve for each feature and a few pairs, deciding each row by the `Costs` of `predict`.

    Fitting ignores costs, so one fit serves any of them. The probabilities are calibrated.

    Parameters
    ----------
    pairs : The most pairs of features. Fewer are used unless more clearly lower held-out loss.
    monotone : {column: "increasing" or "decreasing"}, for the probability of the positive label.
    max_bins : The most steps in a number's curve.
    cv : The number of folds that stop the boosting and calibrate it, or a scikit-learn splitter.
    pos_label : The label that `Costs` call positive; needed unless the labels are 0/1, -1/1
        or booleans.
    random_state : Seeds the folds. Nothing else is random.

    Attributes
    ----------
    scorer_ : The tables, in log-odds of `classes_[1]`.
    pairs_ : The names in each pair, the most important first.
    feature_importances_ : Each feature's share of the effects' mean sizes. A pair's is halved.

    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> AdditiveClassifier().fit(X, y).predict([[10], [90]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        pairs: int = MAX_PAIRS,
        monotone: Monotone = None,
        max_bins: int = MAX_BINS,
        cv: Any = 5,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.pairs = pairs
        self.monotone = monotone
        self.max_bins = max_bins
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
        """The folds follow `dates` and keep `groups` whole.

        `sample_weight` is how many real rows each row stands for. Only its proportions matter.
        """
        self.check_arguments()
        frame = self._frame(X, fitting=True)
        is_class_1 = self._learn_classes(y, len(frame))
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        weights = scale_free(row_weights(sample_weight, len(frame)), is_class_1)
        features = Features(*Columns.learn_and_encode(frame))
        folds = self._folds(is_class_1, weights, dates, groups, label_delay)
        every_row = np.arange(len(frame))
        scorers, log_odds = fit_folds(
            features,
            is_class_1,
            weights,
            [*folds, (every_row, every_row[:0])],
            pairs=self.pairs,
            max_bins=self.max_bins,
            directions=self._directions(features.columns),
        )
        sigmoid = calibration(log_odds, held_out_rows(folds), is_class_1, weights)
        self.scorer_ = calibrated(scorers[-1], sigmoid)
        self.pairs_ = list(map(self.scorer_.names, self.scorer_.pairs))
        self.feature_importances_ = self.scorer_.importances()
        return self

    def predict_proba(self, X: Any) -> Floats:
        frame = self._frame(X)
        columns = self.scorer_.columns
        return self._probabilities(self.scorer_.scores(Features(columns, columns.encode(frame))))

    def scorer(self) -> AdditiveScorer:
        check_is_fitted(self)
        if self.classes_.tolist() == [True]:  # An only class is fitted as the first.
            return replace(self.scorer_, intercept=-self.scorer_.intercept)
        return self.scorer_

    def check_arguments(self) -> None:
        """Raise InputError for an argument that `fit` cannot use."""
        check_numbers(
            self,
            ("pairs", Integral, lambda n: n >= 0, "a whole number, 0 or more"),
            ("max_bins", Integral, lambda n: 2 <= n <= 10_000, "a whole number from 2 to 10,000"),
        )
        check_folds(self.cv)
        check_monotone(self.monotone)

    def _directions(self, columns: Columns) -> list[int]:
        first_is_positive = len(self.classes_) == 2 and self.pos_label == self.classes_.tolist()[0]
        return [-sign if first_is_positive else sign for sign in directions(self.monotone, columns)]

    def _folds(
        self, is_class_1: BoolArray, weights: Floats, dates: Any, groups: Any, label_delay: Any
    ) -> Folds:
        if isinstance(self.cv, Integral):
            seed = next_seed(check_random_state(self.random_state))
            folds = inner_folds(is_class_1, int(self.cv), seed, dates, groups, label_delay)
        else:
            folds = list(check_cv(self.cv).split(is_class_1, is_class_1, groups))
        weighed = [tuple(np.asarray(rows)[weights[rows] > 0] for rows in fold) for fold in folds]
        return [(fit, held_out) for fit, held_out in weighed if rarer_count(is_class_1[fit])]
