"""The additive model as an estimator."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.learners.additive.effects import calibrated
from adacost_bench.learners.additive.folds import MAX_PAIRS, trial_of
from adacost_bench.learners.arguments import check_folds, check_numbers
from adacost_bench.learners.calibration import Sigmoid, calibration
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.inner_folds import Folds, Trial, held_out_rows, inner_folds, rarer_count
from adacost_bench.learners.many_classes import (
    ProbabilityClassifier,
    Temperature,
    class_trial,
    folds_with,
)
from adacost_bench.learners.rules import next_seed
from adacost_bench.learners.steps.binning import MAX_BINS
from adacost_bench.learners.steps.monotone import Monotone, check_monotone, directions
from adacost_bench.learners.targets import row_weights, scale_free
from adacost_bench.scorers.additive import AdditiveScorer
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass, normalised
from adacost_bench.scorers.constant import Constant
from adacost_bench.tables.features import Columns, Features


class AdditiveClassifier(ProbabilityClassifier):
    """A curve for each feature and a few pairs, deciding each row by the `Costs` of `predict`.

    Fitting ignores costs, so one fit serves any of them. The probabilities are calibrated.
    Of more than two classes each has its own curves, and the probabilities are their softmax.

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
    scorer_ : The tables, in log-odds of `classes_[1]`. For many classes, see its `of_class`.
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
        *,
        classes: ArrayLike | None = None,
    ) -> Self:
        """The folds follow `dates` and keep `groups` whole.

        `sample_weight` is how many real rows each row stands for. Only its proportions matter.
        `classes` lists all labels, where y may lack some.
        """
        self.check_arguments()
        frame = self._frame(X, fitting=True)
        indices = self._learn_indices(y, len(frame), classes)
        check_index(X, sample_weight=sample_weight, dates=dates, groups=groups)
        weights = scale_free(row_weights(sample_weight, len(frame)), indices)
        features = Features(*Columns.learn_and_encode(frame))
        folds = self._folds(indices, weights, dates, groups, label_delay)
        signs = self._directions(features.columns)
        try_class = partial(
            trial_of, features, weights, pairs=self.pairs, max_bins=self.max_bins, directions=signs
        )
        if self.by_class_:
            cards = self._scorecards(try_class, indices, weights, folds, features.columns)
            self.scorer_: Scorer = normalised(ByClass(tuple(cards)))
        else:
            trial = try_class(indices == 1, folds)
            sigmoid = calibration(
                trial.held_out_scores, held_out_rows(folds), indices == 1, weights
            )
            cards = [calibrated(cast(AdditiveScorer, trial.fit_on_all_rows()), sigmoid)]
            self.scorer_ = cards[0]
        self.columns_ = features.columns
        self.pairs_ = list(dict.fromkeys(card.names(pair) for card in cards for pair in card.pairs))
        importances = np.sum([card.importances() for card in cards], axis=0)
        self.feature_importances_ = importances / max(sum(bool(card.effects) for card in cards), 1)
        return self

    @cached_property
    def columns_(self) -> Columns:
        """Set by `fit`. Where a file of format 2 embeds this, only the scorer has them."""
        return cast(AdditiveScorer, self.scorer_).columns

    def predict_proba(self, X: Any) -> Floats:
        frame = self._frame(X)
        features = Features(self.columns_, self.columns_.encode(frame))
        return self._probabilities(self.scorer_.scores(features))

    def scorer(self) -> Scorer:
        check_is_fitted(self)
        if isinstance(self.scorer_, AdditiveScorer) and self.classes_.tolist() == [True]:
            return replace(self.scorer_, intercept=-self.scorer_.intercept)  # It came first.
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

    def _scorecards(
        self,
        try_class: Callable[[BoolArray, Folds], Trial],
        y: Indices,
        weights: Floats,
        folds: Folds,
        columns: Columns,
    ) -> list[AdditiveScorer]:
        """One for each class, with the calibration in its points."""
        positives = (y == index for index in range(len(self.classes_)))
        trials = [
            class_trial(partial(try_class, own, folds_with(own, folds)), own, weights, folds)
            for own in positives
        ]
        log_odds, held_out = [trial.held_out_scores for trial in trials], held_out_rows(folds)
        temperature = Temperature.fit(np.column_stack(log_odds), y[held_out], weights[held_out])
        temperature.warn_if_flat()
        cards = []
        for trial, intercept in zip(trials, temperature.intercepts, strict=True):
            card = trial.fit_on_all_rows()
            if not isinstance(card, AdditiveScorer):  # Too few rows for more than a base rate.
                card = AdditiveScorer(columns, cast(Constant, card).score, ())
            card = calibrated(card, Sigmoid(temperature.slope, intercept))
            cards.append(replace(card, calibrated=False))
        return cards

    def _directions(self, columns: Columns) -> list[int]:
        if self.by_class_ and any(directions(self.monotone, columns)):
            raise InputError(
                "monotone is about the chance of a positive, and this target has many classes.",
                "Leave monotone out, or make one class the positive one.",
            )
        first_is_positive = len(self.classes_) == 2 and self.pos_label == self.classes_.tolist()[0]
        return [-sign if first_is_positive else sign for sign in directions(self.monotone, columns)]

    def _folds(
        self, y: Indices, weights: Floats, dates: Any, groups: Any, label_delay: Any
    ) -> Folds:
        if isinstance(self.cv, Integral):
            seed = next_seed(check_random_state(self.random_state))
            folds = inner_folds(y, int(self.cv), seed, dates, groups, label_delay)
        else:
            folds = list(check_cv(self.cv).split(y, y, groups))
        weighed = [tuple(np.asarray(rows)[weights[rows] > 0] for rows in fold) for fold in folds]
        return [(fit, held_out) for fit, held_out in weighed if rarer_count(y[fit])]
