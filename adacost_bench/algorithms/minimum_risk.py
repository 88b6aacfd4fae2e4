"""`min-risk`: any learner, calibrated, with the decision of least expected cost."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.learners import Learner, LearnerOptions, make_learner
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
