"""The paper's algorithms and their relatives."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm, Rounds
from adacost_bench.algorithms.beta import BetaOptions
from adacost_bench.algorithms.learners import LearnerOptions, make_learner
from adacost_bench.learners.boosting import (
    AdaBoost,
    AdaUBoost,
    Bagging,
    BoostingClassifier,
    MinimumRiskBoostingClassifier,
)
from adacost_bench.learners.preparation import seeded
from adacost_bench.learners.rules import RuleClassifier
from adacost_bench.policies import ExpectedCost, Policy, Vote


class BoosterOptions(LearnerOptions):
    rounds: Rounds | None = None  # None for the experiment's.
    alpha: Literal["estimate", "search"] = "estimate"
    negative_alpha: Literal["skip", "reverse"] = "skip"
    start: Literal["costs", "uniform"] = "costs"


class AdaCostOptions(BoosterOptions):
    beta: BetaOptions | None = None  # None for the paper's.

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.beta:
            self.beta.check(self.alpha)
        return self


class UnevenOptions(BoosterOptions):
    v: Annotated[float, Field(gt=0, le=1)] | None = None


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
    def policy(self) -> Policy:
        return ExpectedCost() if self.by_expected_cost else Vote()

    @property
    def shares_fit(self) -> bool:
        ignores_costs = type(self.update) is AdaBoost and self.options.start == "uniform"
        return self.by_expected_cost and ignores_costs

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        options = self.options
        kind = MinimumRiskBoostingClassifier if self.by_expected_cost else BoostingClassifier
        return kind(
            update=self._update(),
            estimator=make_learner(options.learner),
            n_estimators=options.rounds or rounds,
            alpha=options.alpha,
            negative_alpha=options.negative_alpha,
            start=options.start,
            random_state=seed,
        )

    def _update(self) -> AdaBoost:
        match self.options:
            case UnevenOptions(v=v):
                return AdaUBoost(v)
            case AdaCostOptions(beta=BetaOptions() as beta):
                return beta.update()
        return self.update
