"""`metacost` and `costing`: they make any learner heed the costs, by changing its rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import costs_of_naming, fit_arguments
from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.learners import LearnerOptions, make_learner
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.costs import Costs
from adacost_bench.learners.costing import CostingClassifier
from adacost_bench.learners.metacost import MetaCostClassifier

Bags = Annotated[int, Field(ge=1, le=10_000)]


class MetaCostOptions(LearnerOptions):
    bags: Bags = 50
    votes: bool = False
    out_of_bag: bool = False


@dataclass(frozen=True)
class MetaCost(Algorithm):
    options: MetaCostOptions = field(default_factory=MetaCostOptions)

    shares_fit = learns_many_classes = True

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        options, learner = self.options, make_learner(self.options.learner)
        return MetaCostClassifier(
            learner, options.bags, options.votes, options.out_of_bag, random_state=seed
        )

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows = training.rows
        matrices = (
            costs if isinstance(costs, Costs) else costs_of_naming(costs)
            for costs in training.costs
        )
        arguments = fit_arguments(estimator.fit_each, training)
        fits = clone(estimator).fit_each(rows.X, rows.y, matrices, **arguments)
        return (training.fit_of(fitted, self.policy) for fitted in fits)


class CostingOptions(LearnerOptions):
    bags: Bags = 10


@dataclass(frozen=True)
class Costing(Algorithm):
    options: CostingOptions = field(default_factory=CostingOptions)

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        learner = make_learner(self.options.learner)
        return CostingClassifier(learner, self.options.bags, random_state=seed)
