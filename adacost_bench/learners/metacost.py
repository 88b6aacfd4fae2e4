"""MetaCost (Domingos, 1999): relabel the training rows by least expected cost, and learn that."""

from collections.abc import Iterable, Iterator
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import check_random_state, check_scalar, get_tags
from sklearn.utils.multiclass import check_classification_targets

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.estimator import TableEstimator, check_index
from adacost_bench.learners.freezing import scorer_of
from adacost_bench.learners.preparation import (
    Preparation,
    fit_weighted,
    seeded,
    take,
    takes_weights,
)
from adacost_bench.learners.ripper import RipperClassifier
from adacost_bench.learners.rules import next_seed, resample
from adacost_bench.learners.targets import class_indices, positive_index, row_weights
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass
from adacost_bench.scorers.constant import Constant
from adacost_bench.tables.features import Features

_CERTAIN = 50.0  # In log-odds: beyond what a learner says of a class that it has met.


class MetaCostClassifier(ClassifierMixin, TableEstimator):
    """Makes any classifier cost-sensitive, for any number of classes.

    Bagging estimates each training row's class probabilities. The row takes the label of least
    expected cost, and the classifier is fitted once more, on those labels.

    Parameters
    ----------
    estimator : The classifier, or None for `RipperClassifier`.
    n_estimators : The number of bags.
    votes : Whether a bag gives a vote and not its probabilities. One that has none always does.
    out_of_bag : Whether a row is estimated only by the bags that did not draw it.
    pos_label : The label that `Costs` call positive, unless the labels are 0/1, -1/1 or booleans.
    random_state : Seeds the bags and the classifier.

    >>> X, y = np.zeros((100, 1)), np.arange(100) < 30
    >>> MetaCostClassifier(DummyClassifier()).fit(X, y, Costs(fn=5, fp=1)).predict([[0]]).tolist()
    [True]
    """

    __metadata_request__fit: ClassVar = {"costs": True}

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        votes: bool = False,
        out_of_bag: bool = False,
        pos_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.votes = votes
        self.out_of_bag = out_of_bag
        self.pos_label = pos_label
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        costs: Costs | ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """`costs` is `Costs`, or a matrix [true class, predicted class], or one for each row."""
        (fitted,) = self.fit_each(X, y, [costs], sample_weight)
        self.relabelled_: Indices = fitted.relabelled_
        self.estimator_: Any = fitted.estimator_
        return self

    def fit_each(
        self,
        X: Any,
        y: ArrayLike,
        costs: Iterable[Any],
        sample_weight: ArrayLike | None = None,
        *,
        classes: ArrayLike | None = None,
    ) -> Iterator[Self]:
        """A fitted copy for each of several costs. The bags ignore costs, so all share them.

        `classes` may add some to y's. With it, the last fit is of each class against the rest,
        which a model file can hold as plain arrays.
        """
        check_scalar(self.n_estimators, "n_estimators", (int, np.integer), min_val=1)
        frame = self._frame(X, fitting=True)
        codes, self.classes_ = class_indices(y, len(frame), classes)
        check_classification_targets(np.array(self.classes_.tolist()))
        check_index(X, sample_weight=sample_weight)
        weights = row_weights(sample_weight, len(frame))
        self.preparation_ = Preparation.learn(self._learner, frame)
        rows, random = self.preparation_.apply(frame), check_random_state(self.random_state)
        seed = next_seed(random)
        self.probabilities_ = self._bagged(rows, codes, weights, random)
        for setting in costs:
            check_index(X, costs=setting)
            fitted = copy(self)
            expected = (self.probabilities_[:, :, None] * self._matrices(setting)).sum(axis=1)
            fitted.relabelled_ = expected.argmin(axis=1)
            if classes is None:
                fitted.estimator_ = self._fitted(rows, fitted.relabelled_, seed, weights)
            else:
                positives = (fitted.relabelled_ == code for code in range(len(self.classes_)))
                fitted.estimator_ = ByClass(
                    tuple(self._voter(rows, own, seed, weights) for own in positives)
                )
            yield fitted

    def predict(self, X: Any) -> np.ndarray:
        frame = self._frame(X)
        if isinstance(self.estimator_, ByClass):
            return self.classes_[self.estimator_.scores(Features.of(frame)).argmax(axis=1)]
        return self.classes_[self.estimator_.predict(self.preparation_.apply(frame))]

    def scorer(self) -> Scorer:
        """A vote, since the final model's probabilities are only those of the new labels."""
        if isinstance(self.estimator_, ByClass):
            return self.estimator_
        if len(np.unique(self.relabelled_)) == 1:
            return Constant(1.0 if self.classes_[self.relabelled_[0]] == 1 else -1.0)
        return scorer_of(self.estimator_, self.preparation_)

    def _voter(self, rows: Any, positive: BoolArray, seed: int, weights: Floats) -> Scorer:
        if positive.all() or not positive.any():
            return Constant(_CERTAIN if positive.all() else -_CERTAIN)
        return scorer_of(
            self._fitted(rows, positive.astype(np.intp), seed, weights), self.preparation_
        )

    @property
    def _learner(self) -> BaseEstimator:
        return RipperClassifier() if self.estimator is None else self.estimator

    def _bagged(
        self, rows: Any, codes: Indices, weights: Floats, random: np.random.RandomState
    ) -> Floats:
        """[row, class]: the mean of the bags' estimates."""
        of_all, of_others = np.zeros((2, len(codes), len(self.classes_)))
        for _ in range(self.n_estimators):
            drawn = resample(weights, seed := next_seed(random))
            model = self._fitted(take(rows, drawn), codes[drawn], seed)
            estimates = np.zeros_like(of_all)
            if self.votes or not hasattr(model, "predict_proba"):
                estimates[np.arange(len(codes)), model.predict(rows)] = 1
            else:
                estimates[:, model.classes_] = model.predict_proba(rows)
            of_all += estimates
            estimates[drawn] = 0
            of_others += estimates
        # A row that every bag drew has only their estimates to go by.
        totals = np.where(self.out_of_bag & of_others.any(axis=1, keepdims=True), of_others, of_all)
        return totals / totals.sum(axis=1, keepdims=True)

    def _fitted(
        self, rows: Any, codes: Indices, seed: int, weights: Floats | None = None
    ) -> BaseEstimator:
        model, classes = seeded(self._learner, seed), len(np.unique(codes))
        if classes == 1:
            return DummyClassifier().fit(rows, codes)
        if classes > 2 and not get_tags(model).classifier_tags.multi_class:
            model = OneVsRestClassifier(model)
        is_weighted = weights is not None and (weights != 1).any() and takes_weights(model)
        return fit_weighted(model, rows, codes, weights if is_weighted else None)

    def _matrices(self, costs: Costs | ArrayLike | None) -> Floats:
        """[row, true class, predicted class], with one row if all have the same costs."""
        rows, classes = self.probabilities_.shape
        if costs is None or classes == 1:
            return 1 - np.eye(classes)[None]
        if isinstance(costs, Costs):
            cells = np.broadcast_arrays(costs.tn, costs.fp, costs.fn, costs.tp)
            matrices = np.stack(cells, axis=-1).reshape(-1, 2, 2)
            if classes == 2 and positive_index(self.classes_, self.pos_label) == 0:
                matrices = matrices[:, ::-1, ::-1]
        else:
            matrices = np.array(costs, np.float64, ndmin=3)
        shapes = (1, classes, classes), (rows, classes, classes)
        if matrices.shape not in shapes or not np.isfinite(matrices).all():
            raise InputError(
                f"The costs do not fit {rows} rows of {classes} classes.",
                f"Give a {classes} × {classes} matrix of numbers, or one for each row.",
            )
        return matrices
