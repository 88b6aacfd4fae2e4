"""Probabilities of many classes, from one two-class fit for each class against the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from sklearn.utils import Tags

from adacost_bench.base.arrays import BoolArray, Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.portable import dot, log, logit, snapped, softmax
from adacost_bench.costs import Costs, CostTable
from adacost_bench.learners.calibration import Sigmoid
from adacost_bench.learners.estimator import check_index
from adacost_bench.learners.inner_folds import Folds, Trial, held_out_rows, rarer_count
from adacost_bench.learners.targets import DecidesByCosts, class_indices
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import ByClass, Softmax, normalised
from adacost_bench.scorers.constant import Constant


class ProbabilityClassifier(DecidesByCosts):
    """Gives probabilities of two classes or of many, and takes the decision of least cost."""

    by_class_ = False  # For an estimator that a model file of format 1 or 2 embeds.

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = True
        return tags

    def predict(self, X: Any, costs: Any = None) -> np.ndarray:
        """The cheapest answer for each row. Without `costs`, that is the likeliest label.

        For two classes `costs` may be `Costs`. For any number it may be a matrix [true class,
        predicted class] in the order of `classes_`, or one for each row. A DataFrame has the
        labels as its index and any actions as its columns, and then the answer is an action.
        """
        check_index(X, costs=costs)
        probabilities = self.predict_proba(X)
        if costs is None or (isinstance(costs, Costs) and len(self.classes_) <= 2):
            return self._decide(probabilities, costs)
        table, answers = cost_table(costs, self.classes_)
        return answers[table.least_expected(probabilities)]

    def _learn_indices(self, y: ArrayLike, rows: int, classes: ArrayLike | None) -> Indices:
        """Set `classes_`, and `by_class_`: whether the scorer has a column for each class."""
        indices, self.classes_ = class_indices(y, rows, classes)
        self.by_class_ = classes is not None or len(self.classes_) > 2
        return indices

    def _probabilities(self, scores: Floats) -> Floats:
        return scores if scores.ndim == 2 else super()._probabilities(scores)


def cost_table(costs: Any, classes: np.ndarray) -> tuple[CostTable, np.ndarray]:
    """From any form that `predict` takes, with the answer that each action stands for."""
    labels, answers = classes.tolist(), classes
    if isinstance(costs, CostTable):
        costs, answers = costs.values, np.array(costs.actions)
    elif isinstance(costs, pd.DataFrame):
        if absent := [label for label in labels if label not in costs.index]:
            raise InputError(
                f"costs has no row for the labels {absent}.",
                "Give a DataFrame with a row for each label and a column for each action.",
            )
        costs, answers = costs.loc[labels], np.array(costs.columns.tolist())
    values = np.array(costs, np.float64, ndmin=3)
    if values.shape[1:] != (len(labels), len(answers)) or not np.isfinite(values).all():
        raise InputError(
            f"The costs do not fit the {len(labels)} classes.",
            f"Give a {len(labels)} × {len(labels)} matrix of finite numbers, or a DataFrame with a"
            " row for each label and a column for each action.",
        )
    return CostTable(tuple(map(str, labels)), tuple(map(str, answers)), values), answers


def against_the_rest(fit: Callable[[BoolArray], Scorer], y: Indices, count: int) -> ByClass:
    """`fit` is told which rows are of the class, and gives a scorer of its probability."""
    positives = (y == index for index in range(count))
    return ByClass(
        tuple(fit(own) if 0 < own.sum() < len(y) else base_rate(own) for own in positives)
    )


def class_trial(
    try_class: Callable[[], Trial], positive: BoolArray, weights: Floats, folds: Folds
) -> Trial:
    """One class against the rest, in log-odds, as `try_class` tries it on the `folds_with` it.

    In the other folds, and for a class of one row, its base rate stands in.
    """
    constant = Constant(float(logit(base_rate(positive, weights).score)))
    scores = np.full(len(held_out_rows(folds)), constant.score)
    usable = [rarer_count(positive[fit]) > 0 for fit, _ in folds]
    if not any(usable) or rarer_count(positive) < 2:
        return Trial(scores, lambda: constant)
    found = try_class()
    scores[np.repeat(usable, [len(held_out) for _, held_out in folds])] = found.held_out_scores
    return Trial(scores, found.fit_on_all_rows)


def folds_with(positive: BoolArray, folds: Folds) -> Folds:
    return [(fit, held_out) for fit, held_out in folds if rarer_count(positive[fit])]


def base_rates(y: Indices, count: int, weights: Floats | None = None) -> Softmax:
    """The same probabilities for every row."""
    rates = tuple(base_rate(y == index, weights) for index in range(count))
    return normalised(ByClass(rates))


def base_rate(positive: BoolArray, weights: Floats | None = None) -> Constant:
    """Half a row is added to each side: that training never met a class does not rule it out."""
    share, rows = np.average(positive, weights=weights), len(positive)
    return Constant(float((share * rows + 0.5) / (rows + 1)), is_probability=True)


@dataclass(frozen=True)
class Temperature:
    """Platt's calibration for many classes: one slope for all scores, and an intercept each."""

    slope: float
    intercepts: tuple[float, ...]

    @classmethod
    def fit(cls, scores: Floats, y: Indices, weights: Floats | None = None) -> Self:
        """From held-out scores, as `unnormalised` gives them. A row of weight 3 counts as three."""
        weights = np.ones(len(y)) if weights is None else weights
        kept, count = weights > 0, scores.shape[1]
        scores, y, weights = scores[kept], y[kept], weights[kept]
        if len(np.unique(y)) < 2:
            return cls(1.0, (0.0,) * count)
        weights = weights / min(1.0, weights.mean())
        targets = _softened(y, weights, count)
        # The solver needs centred scores of a usual size.
        centre = scores.mean(axis=0)
        centred = scores - centre
        centred -= centred.mean(axis=1, keepdims=True)
        spread = float(centred.std()) or 1.0
        centred, weights = centred / spread, weights[:, None] / weights.sum()

        def loss_and_gradient(line: Floats) -> tuple[float, Floats]:
            probabilities = softmax(line[0] * centred + line[1:])
            errors = weights * (probabilities - targets)
            loss = -dot(weights * targets, log(probabilities))
            return loss, np.r_[dot(errors, centred), errors.sum(axis=0)]

        start = np.r_[0.0, log((weights * targets).sum(axis=0))]
        bounds = [(0, None), *[(None, None)] * count]  # A negative slope would only fit noise.
        options = {"ftol": 1e-13, "gtol": 1e-8}
        line = snapped(
            minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
        )
        slope = float(line[0] / spread)
        return cls(slope, tuple((line[1:] - slope * centre).tolist()))

    def probabilities(self, scores: Floats) -> Floats:
        return softmax(self.slope * scores + self.intercepts)

    def warn_if_flat(self) -> None:
        Sigmoid(self.slope).warn_if_flat()

    def scorer(self, uncalibrated: Scorer) -> Softmax:
        return Softmax(uncalibrated, self.slope, self.intercepts)


def _softened(y: Indices, weights: Floats, count: int) -> Floats:
    """As Platt's targets: the wrong classes share one row's worth of doubt.

    That keeps the slope finite where the scores separate the classes, and an absent class possible.
    """
    doubt = 1 / (weights.sum() + 2)
    return np.where(y[:, None] == np.arange(count), 1 - doubt, doubt / (count - 1))
