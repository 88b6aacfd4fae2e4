"""The additive models: `additive`, and `cwb` with the costs as weights."""

from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import model_validator
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options, Rounds
from adacost_bench.learners.additive import AdditiveClassifier
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor
from adacost_bench.policies import ExpectedCost

Monotone = dict[str, Literal["increasing", "decreasing", 1, -1, 0]]
_DEFAULTS = AdditiveClassifier()


class AdditiveOptions(Options):
    pairs: int = _DEFAULTS.pairs
    monotone: Monotone | None = None
    max_bins: int = _DEFAULTS.max_bins
    cv: int = _DEFAULTS.cv

    @model_validator(mode="after")
    def _usable(self) -> Self:
        AdditiveClassifier(**self.model_dump()).check_arguments()
        return self

    @property
    def need_a_trial(self) -> bool:
        return bool(self.monotone)  # It names columns.


@dataclass(frozen=True)
class Additive(Algorithm):
    options: AdditiveOptions = field(default_factory=AdditiveOptions)

    shares_fit = learns_many_classes = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AdditiveClassifier(**self.options.model_dump(), random_state=seed)


class ComponentwiseOptions(Options):
    n_estimators: Rounds | None = None  # None for the experiment's `rounds`.
    learning_rate: float = 0.05
    numeric: Literal["linear", "spline", "steps"] = "linear"
    categorical: Literal["joint", "binary"] = "joint"
    intercept: Literal["each", "separate"] = "each"
    ridge: float | None = None
    df: float | None = None
    knots: Literal["auto", "uniform", "quantile"] = "auto"
    max_levels: int | None = 1000
    # Fifty gradient steps hardly move the log-odds. For regression the two are the same.
    step: Literal["gradient", "newton"] = "newton"
    stopping: Literal["cv", "holdout"] | None = None
    cv: int = 5
    validation_fraction: float = 0.2
    pairs: int = 0
    monotone: Monotone | None = None
    extrapolation: Literal["auto", "flat", "linear"] = "auto"

    @model_validator(mode="after")
    def _usable(self) -> Self:
        ComponentwiseClassifier(**self.model_dump(exclude={"n_estimators"})).check_arguments()
        return self

    @property
    def need_a_trial(self) -> bool:
        return bool(self.monotone)  # It names columns.


@dataclass(frozen=True)
class Componentwise(Algorithm):
    options: ComponentwiseOptions = field(default_factory=ComponentwiseOptions)

    regresses = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        kind = ComponentwiseRegressor if regression else ComponentwiseClassifier
        arguments: dict[str, Any] = self.options.model_dump() | {
            "n_estimators": self.options.n_estimators or rounds
        }
        return kind(**arguments, random_state=seed)
