"""The algorithms that learn probabilities, and then take the decision of least expected cost."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import fit_arguments
from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.learners import Learner, LearnerOptions, make_learner
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.arrays import BoolArray
from adacost_bench.costs import CostTable
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.learners.gradient_boosting import GradientBoostedClassifier
from adacost_bench.learners.inner_folds import rarer_count
from adacost_bench.learners.many_classes import against_the_rest, base_rate
from adacost_bench.learners.minimum_risk import MinimumRiskClassifier
from adacost_bench.policies import ExpectedCost
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.by_class import normalised

_MIN_CLASS_ROWS = 4  # With fewer, held-out rows can neither calibrate a fit nor stop it.


@dataclass(frozen=True)
class LeastCost(Algorithm):
    """Its learner knows two classes. Many are learnt one by one, each against the rest."""

    shares_fit = learns_many_classes = True
    policy = ExpectedCost()

    def _fit(self, estimator: BaseEstimator, training: Training, costs: CostTable | None) -> Fit:
        rows, arguments = training.rows, fit_arguments(estimator.fit, training)
        if not rows.classes:
            return super()._fit(estimator, training, costs)

        def probability_of(positive: BoolArray) -> Scorer:
            if rarer_count(positive) < _MIN_CLASS_ROWS:
                return base_rate(positive, rows.weights)
            scorer: Scorer = clone(estimator).fit(rows.X, positive, **arguments).scorer()
            return scorer

        each = against_the_rest(probability_of, rows.y, len(rows.classes))
        return Fit(normalised(each), training.within_budget(self.policy))


class MinimumRiskOptions(LearnerOptions):
    learner: Learner = "hist-gradient-boosting"
    cv: Annotated[int, Field(ge=2, le=100)] = 5


@dataclass(frozen=True)
class MinimumRisk(LeastCost):
    options: MinimumRiskOptions = field(default_factory=MinimumRiskOptions)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        learner = make_learner(self.options.learner)
        return MinimumRiskClassifier(learner, self.options.cv, random_state=seed)


_TREES = GradientBoostedClassifier()


class GradientBoostingOptions(Options):
    n_estimators: int = _TREES.n_estimators
    learning_rate: float = _TREES.learning_rate
    max_depth: int = _TREES.max_depth
    l2_regularization: float = _TREES.l2_regularization
    cv: int = _TREES.cv

    @model_validator(mode="after")
    def _usable(self) -> Self:
        GradientBoostedClassifier(**self.model_dump()).check_arguments()
        return self


@dataclass(frozen=True)
class GradientBoosting(LeastCost):
    options: GradientBoostingOptions = field(default_factory=GradientBoostingOptions)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return GradientBoostedClassifier(**self.options.model_dump(), random_state=seed)


class AutoOptions(Options):
    effort: Literal["quick", "default", "thorough"] = "default"


@dataclass(frozen=True)
class Auto(Algorithm):
    """The learners are fitted once, and then blended for each cost setting."""

    options: AutoOptions = field(default_factory=AutoOptions)

    shares_fit = learns_many_classes = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AutoClassifier(n_estimators=rounds, random_state=seed, effort=self.options.effort)

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows, arguments = training.rows, fit_arguments(estimator.fit_each, training)
        fits = clone(estimator).fit_each(rows.X, rows.y, training.costs, **arguments)
        return (training.fit_of(fitted, self.policy) for fitted in fits)
