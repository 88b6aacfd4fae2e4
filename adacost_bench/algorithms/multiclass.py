"""The paper's §2.5: AdaBoost.MH and AdaBoost.MR, with the costs or without."""

from dataclasses import dataclass, field

import numpy as np
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.adapters import costs_of_naming
from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.boosters import BoosterOptions
from adacost_bench.algorithms.learners import make_learner
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.arrays import Floats
from adacost_bench.costs import CostTable
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.multiclass import AdaCostMHClassifier, AdaCostMRClassifier


@dataclass(frozen=True)
class BoosterMH(Algorithm):
    options: BoosterOptions = field(default_factory=BoosterOptions)
    with_costs: bool = True

    learner = AdaCostMHClassifier
    learns_many_classes = True

    @property
    def shares_fit(self) -> bool:
        return not self.with_costs

    def estimator(self, rounds: int, seed: int, regression: bool = False) -> BaseEstimator:
        options = self.options
        return self.learner(
            estimator=make_learner(options.learner),
            n_estimators=options.rounds or rounds,
            alpha=options.alpha,
            negative_alpha=options.negative_alpha,
            start=options.start,
            random_state=seed,
        )

    def _fit(self, estimator: BaseEstimator, training: Training, costs: CostTable | None) -> Fit:
        rows = training.rows
        classes = np.arange(len(rows.classes)) if rows.classes else np.array([False, True])
        cost = None if costs is None else label_factors(costs, rows)
        fitted = clone(estimator).fit(
            rows.X, rows.y, cost, row_weights=rows.weights, classes=classes
        )
        # Of two classes, one's votes are the other's turned round.
        scorer = fitted.scorer() if rows.classes else fitted.scorer().of_class(1)
        return Fit(scorer, training.within_budget(self.policy), fitted.facts())


@dataclass(frozen=True)
class BoosterMR(BoosterMH):
    learner = AdaCostMRClassifier


def label_factors(costs: CostTable, rows: Rows) -> Floats:
    """[row, label]: what naming that label costs beyond naming the right one.

    A row that loses its own label may be given any other, so that costs the worst of them.
    """
    if not rows.classes:
        return costs.training_factors(rows.y)
    losses = np.broadcast_to(costs_of_naming(costs), (len(rows), *[len(rows.classes)] * 2))
    losses = losses[np.arange(len(rows)), rows.y]
    own = np.arange(len(rows)), rows.y
    factors = np.maximum(losses - losses[own][:, None], 0)
    factors[own] = factors.max(axis=1)
    return factors
