"""What the regressor and the classifier share: arguments, fitting and reading the model."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.learners.arguments import check_choices, check_folds, check_numbers
from adacost_bench.learners.componentwise.boosting import BoostingLoop
from adacost_bench.learners.componentwise.design import Design
from adacost_bench.learners.componentwise.losses import Loss
from adacost_bench.learners.componentwise.recipe import Recipe
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.learners.steps.monotone import Monotone, check_monotone
from adacost_bench.learners.targets import row_weights
from adacost_bench.scorers.componentwise import BoostingPath, ComponentwiseScorer
from adacost_bench.tables.features import Columns, Features

_CHOICES = {
    "numeric": ("linear", "spline", "steps"),
    "categorical": ("joint", "binary"),
    "intercept": ("each", "separate"),
    "knots": ("auto", "uniform", "quantile"),
    "step": ("gradient", "newton"),
    "stopping": (None, "cv", "holdout"),
    "extrapolation": ("auto", "flat", "linear"),
}


class ComponentwiseBoosting(TableEstimator):
    """Each iteration fits every learner to the residuals and takes a small step with the best."""

    _loss: ClassVar[Loss]

    def __init__(
        self,
        n_estimators: int = 150,
        learning_rate: float = 0.05,
        numeric: str = "linear",
        categorical: str = "joint",
        intercept: str = "each",
        ridge: float | None = None,
        df: float | None = None,
        *,
        knots: str = "auto",
        max_levels: int | None = 1000,
        step: str = "gradient",
        stopping: str | None = None,
        cv: Any = 5,
        validation_fraction: float = 0.2,
        random_state: int | np.random.RandomState | None = None,
        extrapolation: str = "auto",
        pairs: int = 0,
        monotone: Monotone = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.numeric = numeric
        self.categorical = categorical
        self.intercept = intercept
        self.ridge = ridge
        self.df = df
        self.knots = knots
        self.max_levels = max_levels
        self.step = step
        self.stopping = stopping
        self.cv = cv
        self.validation_fraction = validation_fraction
        self.random_state = random_state
        self.extrapolation = extrapolation
        self.pairs = pairs
        self.monotone = monotone

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Only the ratios of the weights matter, and a row of weight zero is ignored."""
        self.check_arguments()
        frame = self._frame(X, fitting=True)
        target, weights = self._target(y, len(frame)), row_weights(sample_weight, len(frame))
        self.columns_, matrix = Columns.learn_and_encode(frame)
        data = matrix, target, weights / weights.max()
        risks = self.validation_risk_ = self._validation_risk(*data)
        self.n_estimators_ = int(risks.argmin() if len(risks) else self.n_estimators)
        self.path_, self.risk_ = self._boost(*data, self.n_estimators_)
        self.offset_, self.intercept_ = self.path_.offset, self.global_intercept()
        self.selected_ = self.path_.selected()
        self.feature_importances_ = self.scorer().importances()
        return self

    def scorer(self) -> ComponentwiseScorer:
        check_is_fitted(self)
        return ComponentwiseScorer(
            self.columns_,
            self.path_,
            is_classifier(self),
            float(self.learning_rate),
            self.risk_,
            self.validation_risk_,
            self.stopping,
        )

    def coefficients(self, iteration: int | None = None) -> dict[str, Floats]:
        """Each learner's coefficients, in the features' units. Zeros if it was never selected."""
        iteration = self._iteration(iteration)
        return {
            name: values
            for term, theta in zip(self.path_.terms, self.path_.thetas(iteration), strict=True)
            for names in [term.learners]
            for name, values in zip(
                names, term.in_own_units(theta).reshape(len(names), -1), strict=True
            )
        }

    def global_intercept(self, iteration: int | None = None) -> float:
        """The offset plus every learner's constant. It goes with slopes on uncentred features."""
        iteration = self._iteration(iteration)
        return self.path_.intercept(iteration)

    def effects(self, X: Any, iteration: int | None = None) -> pd.DataFrame:
        """What each feature adds to each row's score, on top of `global_intercept`.

        A pair's effect is split equally between its features.
        """
        frame = self._frame(X)
        matrix, effects = self.columns_.encode(frame), np.zeros(frame.shape)
        for columns, values in self.path_.effects(matrix, self._iteration(iteration)).items():
            effects[:, columns] += values[:, None] / len(columns)
        return pd.DataFrame(effects, index=frame.index, columns=frame.columns)

    def check_arguments(self) -> None:
        """Raise InputError for an argument that `fit` cannot use."""
        check_choices(self, **_CHOICES)
        # Past these rates a step can raise the risk.
        fastest = 1 if self.step == "newton" else 1 / self._loss.curvature
        check_numbers(
            self,
            ("n_estimators", Integral, lambda n: n >= 0, "a whole number, 0 or more"),
            ("pairs", Integral, lambda n: n >= 0, "a whole number, 0 or more"),
            ("learning_rate", Real, lambda r: 0 < r <= fastest, f"above 0, up to {fastest:g}"),
            ("ridge", Real | None, lambda r: 0 <= r < np.inf, "a number, 0 or more"),
            ("df", Real | None, lambda df: 0 < df < np.inf, "a number above 0"),
            ("max_levels", Integral | None, lambda n: n >= 2, "a whole number, 2 or more"),
            ("validation_fraction", Real, lambda share: 0 < share < 1, "between 0 and 1"),
        )
        check_folds(self.cv)
        check_monotone(self.monotone)
        if self.ridge is not None and self.df is not None and self.numeric != "spline":
            raise InputError("ridge and df both set the categories' penalty.", "Give only one.")

    def _target(self, y: ArrayLike, rows: int) -> Floats:
        raise NotImplementedError

    def _boost(
        self, matrix: Floats, y: Floats, weights: Floats, iterations: int
    ) -> tuple[BoostingPath, Floats]:
        if not (kept := weights > 0).all():
            matrix, y, weights = np.asfortranarray(matrix[kept]), y[kept], weights[kept]
        weights = weights / weights.mean()
        options = self.get_params(deep=False) | {"classifies": is_classifier(self)}
        recipe = Recipe(**{name: options[name] for name in Recipe.__dataclass_fields__})
        candidates = recipe.candidates(self.columns_, matrix, weights)
        # Under squared loss a gradient step is a Newton step already.
        newton = self.step == "newton" and is_classifier(self)
        loop = BoostingLoop(self._loss, float(self.learning_rate), newton)
        if self.pairs:
            path, risks = loop.run(Design(candidates, matrix, weights), y, self.n_estimators)
            residual, _ = self._loss.assess(y, path.scores(matrix, self.n_estimators), weights)
            importances = path.importances(risks, matrix.shape[1])
            features = Features(self.columns_, matrix)
            candidates += recipe.best_pairs(features, weights, residual, importances)
        return loop.run(Design(candidates, matrix, weights), y, iterations)

    def _validation_risk(self, matrix: Floats, y: Floats, weights: Floats) -> Floats:
        """The mean loss on held-out rows at iterations 0 to n_estimators, if any are held out."""
        risks, total = np.zeros(self.n_estimators + 1), 0.0
        for train, test in self._splits(matrix, y, weights) if self.stopping else ():
            if weights[train].any() and weights[test].any():
                rows = np.asfortranarray(matrix[train])
                path, _ = self._boost(rows, y[train], weights[train], self.n_estimators)
                risks += list(self._risks(path, matrix[test], y[test], weights[test]))
                total += weights[test].sum()
        return risks / total if total else np.empty(0)

    def _risks(
        self, path: BoostingPath, matrix: Floats, y: Floats, weights: Floats
    ) -> Iterator[float]:
        yield self._loss.assess(y, path.scores(matrix, 0), weights)[1]
        for scores in path.staged_scores(matrix):
            yield self._loss.assess(y, scores, weights)[1]

    def _splits(
        self, matrix: Floats, y: Floats, weights: Floats
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if self.stopping == "cv" and not isinstance(self.cv, Integral):
            yield from check_cv(self.cv).split(matrix, y)
            return
        # Dealing out rows that are sorted by class stratifies them, however rare a class is.
        rows = check_random_state(self.random_state).permutation(np.flatnonzero(weights))
        if is_classifier(self):
            rows = rows[np.argsort(y[rows], kind="stable")]
        if self.stopping == "cv":
            folds = np.arange(len(rows)) % self.cv
            tests = [folds == fold for fold in np.unique(folds)]
        else:
            tests = [np.diff(np.ceil(np.arange(len(rows) + 1) * self.validation_fraction)) > 0]
        for test in tests:
            yield np.sort(rows[~test]), np.sort(rows[test])

    def _iteration(self, iteration: int | None) -> int:
        check_is_fitted(self)
        if iteration is None:
            return self.n_estimators_
        if not isinstance(iteration, Integral) or not 0 <= int(iteration) <= self.n_estimators_:
            raise InputError(
                f"This model has no iteration {iteration!r}.",
                f"Give a whole number from 0 to {self.n_estimators_}.",
            )
        return int(iteration)

    def _scores(self, X: Any, iteration: int | None) -> Floats:
        frame = self._frame(X)
        return self.path_.scores(self.columns_.encode(frame), self._iteration(iteration))

    def _staged_scores(self, X: Any) -> Iterator[Floats]:
        frame = self._frame(X)
        return self.path_.staged_scores(self.columns_.encode(frame))
