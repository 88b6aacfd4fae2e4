"""The kinds of algorithm: each has its options, and turns them into an estimator."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.learners import Learner, make_learner
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.boosting import (
    AdaBoost,
    AdaUBoost,
    Bagging,
    BoostingClassifier,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.learners.componentwise import ComponentwiseClassifier, ComponentwiseRegressor
from adacost_bench.learners.constant import ConstantFlag
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.learners.preparation import seeded
from adacost_bench.learners.rules import RuleClassifier

MOST_ROUNDS = 100_000
Rounds = Annotated[int, Field(ge=1, le=MOST_ROUNDS)]


class LearnerOptions(Options):
    learner: Learner = "ripper"


class BoosterOptions(LearnerOptions):
    rounds: Rounds | None = None  # None for the experiment's.
    alpha: Literal["estimate", "search"] = "estimate"
    negative_alpha: Literal["skip", "reverse"] = "skip"
    start: Literal["costs", "uniform"] = "costs"


class UnevenOptions(BoosterOptions):
    v: Annotated[float, Field(gt=0, le=1)] | None = None


class MinimumRiskOptions(Options):
    learner: Learner = "hist-gradient-boosting"
    cv: Annotated[int, Field(ge=2, le=100)] = 5


class ComponentwiseOptions(Options):
    n_estimators: Rounds | None = None  # None for the experiment's `rounds`.
    learning_rate: float = 0.05
    numeric: Literal["linear", "spline"] = "linear"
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

    @model_validator(mode="after")
    def _usable(self) -> Self:
        ComponentwiseClassifier(**self.model_dump(exclude={"n_estimators"})).check_arguments()
        return self


@dataclass(frozen=True)
class Weighted(Algorithm):
    """One fit of the weak learner with the costs as weights: any booster's first round."""

    options: LearnerOptions = field(default_factory=LearnerOptions)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        learner = make_learner(self.options.learner)
        if isinstance(learner, RuleClassifier):
            return seeded(learner, seed)
        return BoostingClassifier(Bagging(), learner, n_estimators=1, random_state=seed)


@dataclass(frozen=True)
class Booster(Algorithm):
    options: BoosterOptions = field(default_factory=BoosterOptions)
    update: AdaBoost = field(default_factory=AdaBoost)
    by_expected_cost: bool = False

    @property
    def shares_fit(self) -> bool:
        ignores_costs = type(self.update) is AdaBoost and self.options.start == "uniform"
        return self.by_expected_cost and ignores_costs

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        options = self.options
        kind = MinimumRiskBoostingClassifier if self.by_expected_cost else BoostingClassifier
        return kind(
            update=AdaUBoost(options.v) if isinstance(options, UnevenOptions) else self.update,
            estimator=make_learner(options.learner),
            n_estimators=options.rounds or rounds,
            alpha=options.alpha,
            negative_alpha=options.negative_alpha,
            start=options.start,
            random_state=seed,
        )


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


@dataclass(frozen=True)
class MinimumRisk(Algorithm):
    options: MinimumRiskOptions = field(default_factory=MinimumRiskOptions)

    shares_fit = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        learner = make_learner(self.options.learner)
        return MinimumRiskClassifier(learner, self.options.cv, random_state=seed)


@dataclass(frozen=True)
class Auto(Algorithm):
    options: Options = field(default_factory=Options)

    shares_fit = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AutoClassifier(n_estimators=rounds, random_state=seed)


@dataclass(frozen=True)
class Constant(Algorithm):
    options: Options = field(default_factory=Options)
    flag: bool = False

    shares_fit = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return ConstantFlag(self.flag)
