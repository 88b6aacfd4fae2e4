"""`auto`: the learners are fitted once, and then blended for each cost setting."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import fit_arguments
from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.learners.auto import AutoClassifier
from adacost_bench.policies import ExpectedCost


class AutoOptions(Options):
    effort: Literal["quick", "default", "thorough"] = "default"


@dataclass(frozen=True)
class Auto(Algorithm):
    options: AutoOptions = field(default_factory=AutoOptions)

    shares_fit = True
    policy = ExpectedCost()

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        return AutoClassifier(n_estimators=rounds, random_state=seed, effort=self.options.effort)

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows, arguments = training.rows, fit_arguments(estimator.fit_each, training)
        fits = clone(estimator).fit_each(rows.X, rows.y, training.costs, **arguments)
        return (training.fit_of(fitted, self.policy) for fitted in fits)
