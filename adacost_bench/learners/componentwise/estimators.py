"""Component-wise boosting with squared loss and with binomial loss."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import RegressorMixin
from sklearn.utils import assert_all_finite, column_or_1d

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.learners.componentwise.base import ComponentwiseBoosting
from adacost_bench.learners.componentwise.losses import Binomial, Squared
from adacost_bench.learners.targets import BinaryClassifier
from adacost_bench.scorers.componentwise import BoostingPath, ComponentwiseScorer


class ComponentwiseRegressor(RegressorMixin, ComponentwiseBoosting):
    """An additive model of a number, fitted by component-wise boosting with squared loss.

    A constant or empty column gets no learner, and one with two values a line even under "spline".

    Parameters
    ----------
    n_estimators : The number of iterations; with `stopping`, the most that are tried.
    learning_rate : The share of the best learner's fit that an iteration adds.
    numeric : "linear", "spline" (cubic P-splines) or "steps" (step functions of up to 128 bins).
    categorical : "joint" for one learner a column, "binary" for one a category.
    intercept : "each" for one in every linear learner, "separate" for a learner of its own.
    ridge : The penalty on categories' effects, in rows of average weight.
    df : The degrees of freedom of splines and, without `ridge`, of categorical learners.
        With neither, splines get 4. So do joint learners beside splines or steps, or for a
        column of identifiers; other categories are not penalised.
    knots : "uniform", "quantile", or "auto" for quantiles only where a column has a long tail.
    max_levels : A joint learner keeps this many categories, those with the most weight.
    step : "gradient", or "newton" to divide each step by the loss's curvature along it.
    stopping : "cv" or "holdout" to choose the number of iterations before fitting all rows.
    cv : The number of folds, or a scikit-learn splitter.
    validation_fraction : The share of rows in the hold-out.
    random_state : Seeds the folds or the hold-out. Nothing else is random.
    extrapolation : Beyond the training range, "flat" holds every effect constant and "linear"
        continues it. "auto" is "linear", except that the classifier's splines are flat.
    pairs : How many pairs of features also get a learner. A first fit without them picks them.
    monotone : {column: "increasing" or "decreasing"}. These get steps, and are in no pair.

    Attributes
    ----------
    n_estimators_ : The number of iterations in the model.
    offset_, intercept_ : The constant at the start, and `global_intercept()` at the end.
    selected_ : The name of each iteration's learner.
    risk_ : The training risk at iterations 0 to `n_estimators_`, with weights of mean 1.
    validation_risk_ : The mean held-out loss from iteration 0; empty without `stopping`.
    feature_importances_ : Each feature's share of the fall in training risk.

    >>> model = ComponentwiseRegressor(n_estimators=500).fit([[1], [2], [3]], [5, 7, 9])
    >>> model.predict([[10]]).round(2).tolist()
    [23.0]
    """

    _loss = Squared()

    def predict(self, X: Any, iteration: int | None = None) -> Floats:
        return self._scores(X, iteration)

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """Predictions after iterations 1 to `n_estimators_`."""
        return self._staged_scores(X)

    def _target(self, y: ArrayLike | None, rows: int) -> Floats:
        if y is None:
            raise InputError("This estimator requires y to be passed, but the target y is None.")
        values = column_or_1d(y, warn=True)
        if len(values) != rows:
            raise InputError(
                f"X has {rows} rows and y has {len(values)}.", "Give one value for each row."
            )
        try:
            target = values.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"y must hold numbers ({error}).", "For labels, use ComponentwiseClassifier."
            ) from error
        assert_all_finite(target, input_name="y")
        return target


class ComponentwiseClassifier(BinaryClassifier, ComponentwiseBoosting):
    """An additive model of the log-odds of `classes_[1]`, fitted with binomial loss.

    The arguments and attributes are those of ComponentwiseRegressor. Gradient steps are short
    under this loss, above all for a rare class: `step="newton"` needs far fewer iterations.
    If the training rows are of one class, the model predicts that class.

    >>> X, y = [[x] for x in range(100)], [int(x >= 70) for x in range(100)]
    >>> ComponentwiseClassifier(step="newton").fit(X, y).predict([[10], [90]]).tolist()
    [0, 1]
    """

    _loss = Binomial()

    def scorer(self) -> ComponentwiseScorer:
        scorer = super().scorer()
        if self.classes_.tolist() != [True]:
            return scorer
        # An only class is fitted as the first, and a scorer speaks of the positive one.
        steps = tuple(replace(step, change=-step.change) for step in self.path_.steps)
        return replace(scorer, path=BoostingPath(-self.offset_, self.path_.terms, steps))

    def decision_function(self, X: Any, iteration: int | None = None) -> Floats:
        return self._scores(X, iteration)

    def predict_proba(self, X: Any, iteration: int | None = None) -> Floats:
        return self._probabilities(self._scores(X, iteration))

    def predict(self, X: Any, iteration: int | None = None) -> np.ndarray:
        return self._labels(self._scores(X, iteration) > 0)

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """Log-odds after iterations 1 to `n_estimators_`."""
        return self._staged_scores(X)

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        return map(self._probabilities, self._staged_scores(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        return (self._labels(scores > 0) for scores in self._staged_scores(X))

    def _probabilities(self, scores: Floats) -> Floats:
        if len(self.classes_) == 1:
            return np.ones((len(scores), 1))
        return np.column_stack([expit(-scores), expit(scores)])

    def _target(self, y: ArrayLike, rows: int) -> Floats:
        return self._learn_classes(y, rows).astype(np.float64)
