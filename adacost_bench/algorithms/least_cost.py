"""`min-risk` and `auto`: calibrated probabilities, and then the decision of least expected cost."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import fit_arguments
from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.learners import Learner, LearnerOptions, make_learner
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.policies import ExpectedCost


class MinimumRiskOptions(LearnerOptions):
    learner: Learner = "hist-gradient-boosting"
    cv: Annotated[int, Field(ge=2, le=100)] = 5


@dataclass(frozen=True)
class MinimumRisk(Algorithm):
    options: MinimumRiskOptions = field(default_factory=MinimumRiskOptions)

    shares_fit = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        learner = make_learner(self.options.learner)
        return MinimumRiskClassifier(learner, self.options.cv, random_state=seed)


class AutoOptions(Options):
    effort: Literal["quick", "default", "thorough"] = "default"


@dataclass(frozen=True)
class Auto(Algorithm):
    """The learners are fitted once, and then blended for each cost setting."""

    options: AutoOptions = field(default_factory=AutoOptions)

    shares_fit = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AutoClassifier(n_estimators=rounds, random_state=seed, effort=self.options.effort)

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows, arguments = training.rows, fit_arguments(estimator.fit_each, training)
        fits = clone(estimator).fit_each(rows.X, rows.y, training.costs, **arguments)
        return (training.fit_of(fitted, self.policy) for fitted in fits)
