"""Labels, row weights and cost factors, checked in one place.

A weight says how many real rows a row stands for, and adds no evidence.
"""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.learners.estimator import TableEstimator, check_index

_MIN_PROPORTION = 1e-30


class BinaryClassifier(ClassifierMixin, TableEstimator):
    """A classifier for two classes. Training rows of one class give a model that predicts it."""

    classes_: np.ndarray

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _learn_classes(self, y: ArrayLike | None, rows: int) -> BoolArray:
        """Set `classes_`, and say which rows belong to the second."""
        labels, self.classes_ = checked_labels(y, rows)
        if len(self.classes_) > 2:
            check_classification_targets(self.classes_)
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} classes.",
                "For more, use AutoClassifier, AdaCostMHClassifier or AdaCostMRClassifier.",
            )
        is_class_1: BoolArray = labels != self.classes_[0]
        return is_class_1

    def _labels(self, is_class_1: BoolArray) -> np.ndarray:
        """The second class where `is_class_1` is true, and the first elsewhere."""
        return self.classes_.take(is_class_1.astype(np.intp), mode="clip")

    def _probabilities(self, of_class_1: Floats) -> Floats:
        """A column for each class, from the probability of the second."""
        if len(self.classes_) == 1:
            return np.ones((len(of_class_1), 1))
        return np.column_stack([1 - of_class_1, of_class_1])


class DecidesByCosts(BinaryClassifier):
    """A classifier that gives each row the decision of least expected cost."""

    pos_label: Any
    __metadata_request__predict: ClassVar = {"costs": True}

    def predict_proba(self, X: Any) -> Floats:
        raise NotImplementedError

    def predict(self, X: Any, costs: Costs | None = None) -> np.ndarray:
        """The cheapest label for each row. Without `costs`, that is the likeliest."""
        check_index(X, costs=costs)
        return self._decide(self.predict_proba(X), costs)

    def _decide(self, probabilities: Floats, costs: Costs | None) -> np.ndarray:
        if costs is None or len(self.classes_) == 1:
            return self.classes_[probabilities.argmax(axis=1)]
        positive = self._positive_index()
        flagged = costs.allow(costs.cheaper_to_flag(probabilities[:, positive]))
        return self._labels(flagged == positive)

    def _positive_index(self) -> int:
        return positive_index(self.classes_, self.pos_label)


def positive_index(classes: np.ndarray, pos_label: Any) -> int:
    """Which class `Costs` call positive. Only 0/1, -1/1 and booleans go without saying."""
    labels = classes.tolist()
    if pos_label in labels:
        return int(labels.index(pos_label))
    if pos_label is not None:
        raise InputError(
            f"pos_label={pos_label!r} is not one of the labels {labels}.", "Give one of them."
        )
    if labels in ([0, 1], [-1, 1]):
        return 1
    raise InputError(
        f"Costs need to know which of the labels {labels} is positive.", "Set pos_label."
    )


def positives(labels: np.ndarray, pos_label: Any) -> BoolArray:
    """The rows that `Costs` call positive. The labels may be all of one class."""
    classes = np.unique(labels)
    if len(classes) == 1:
        return np.asarray(labels == (1 if pos_label is None else pos_label))
    return np.asarray(labels == classes[positive_index(classes, pos_label)])


def checked_labels(y: ArrayLike | None, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """One label for each row, and the classes in order."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise InputError(
            f"X has {rows} rows and y has {len(labels)}.", "Give one label for each row."
        )
    if pd.isna(labels).any():
        raise InputError("Input y contains NaN, a missing label.", "Label those rows or drop them.")
    assert_all_finite(labels, input_name="y")
    try:
        return labels, np.sort(pd.unique(labels))
    except TypeError as error:
        raise InputError("y mixes text and numbers.", "Give labels of one kind.") from error


def class_indices(
    y: ArrayLike | None, rows: int, classes: ArrayLike | None = None
) -> tuple[Indices, np.ndarray]:
    """Each row's index among the sorted classes, and those. `classes` may add some to y's."""
    labels, present = checked_labels(y, rows)
    if len(present) > 2:
        check_classification_targets(np.array(labels.tolist()))
    known = present if classes is None else np.unique(classes)
    indices = pd.Index(known).get_indexer(labels)
    if unknown := labels[indices < 0][:1].tolist():
        raise InputError(f"y has the label {unknown[0]!r}, which classes lacks.", "Add it there.")
    return indices, known


def checked_numbers(given: Any, name: str) -> Floats:
    """Finite and non-negative, in any shape."""
    try:
        numbers = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} is not an array of numbers ({error}).", "Give numbers only."
        ) from error
    if not np.isfinite(numbers).all() or (numbers < 0).any():
        raise InputError(f"{name} has negative, missing or infinite values.", "Give 0 or more.")
    return numbers


def row_weights(weights: ArrayLike | None, rows: int, name: str = "sample_weight") -> Floats:
    """One finite, non-negative number for each row, not all of them zero."""
    if weights is None:
        return np.ones(rows)
    checked = checked_numbers(weights, name)
    if checked.shape != (rows,):
        raise InputError(
            f"{name} has the shape {checked.shape}.", f"Give {rows} values, one for each row."
        )
    if not checked.any():
        raise InputError(f"Every weight in {name} is zero.", "At least one must be above zero.")
    return checked


def scale_free(weights: Floats, y: np.ndarray) -> Floats:
    """The same proportions, with a mean of 1 in the class whose rows weigh least.

    Any multiple of the weights gives the very same numbers, since they are rounded on the way.
    """
    proportions = np.where(weights > 0, (weights / weights.max()).clip(_MIN_PROPORTION), 0)
    proportions = proportions.astype(np.float32).astype(np.float64)
    return proportions / class_means(proportions, y).min()


def mean_one_by_class(weights: Floats, y: np.ndarray) -> Floats:
    """So that a penalty means the same for any weights. That only shifts a fit's log-odds."""
    return weights / class_means(weights, y)[y.astype(np.intp)]


def class_means(weights: Floats, y: np.ndarray, classes: int = 0) -> Floats:
    """Each class's mean weight, zeros apart. A class with no weight gets the mean of all rows."""
    totals, rows = np.bincount(y, weights, classes), np.bincount(y, weights > 0, classes)
    return np.where(rows > 0, totals / np.maximum(rows, 1), totals.sum() / rows.sum())


def cost_factors(
    cost: ArrayLike | Mapping[Any, float] | Costs | None, labels: np.ndarray, pos_label: Any = None
) -> Floats:
    """Each row's cost factor, from one factor a row, from {label: factor} or from `Costs`."""
    if isinstance(cost, Costs):
        cost = cost.training_factors(positives(labels, pos_label))
    elif isinstance(cost, Mapping):
        classes, codes = np.unique(labels, return_inverse=True)
        cost = label_factors(cost, classes)[codes]
    return row_weights(cost, len(labels), "cost")


def label_factors(cost: Mapping[Any, float], classes: np.ndarray) -> Floats:
    """{label: factor} in the order of the classes."""
    if absent := [label for label in classes.tolist() if label not in cost]:
        raise InputError(f"cost has no factor for the labels {absent}.", "Give one for each label.")
    factors = checked_numbers([cost[label] for label in classes.tolist()], "cost")
    if factors.ndim > 1:
        raise InputError("cost has several factors for a label.", "Give one for each label.")
    return factors
