"""What the boosters for two classes and for many share."""

from itertools import islice
from typing import Any

import numpy as np
from sklearn.utils import check_scalar

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.arguments import check_choices
from adacost_bench.learners.boosting.alpha import ALPHA_RULES
from adacost_bench.learners.boosting.ensemble import Ensemble
from adacost_bench.learners.boosting.loop import WeakLearner, boost
from adacost_bench.learners.boosting.updates import AdaBoost, AdaCost, Beta, Examples
from adacost_bench.learners.estimator import TableEstimator


class BoostingEstimator(TableEstimator):
    """Runs the loop, and shows its record with an entry for each round."""

    def __init__(
        self,
        estimator: Any,
        n_estimators: int,
        alpha: str,
        negative_alpha: str,
        start: str,
        random_state: Any,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.alpha = alpha
        self.negative_alpha = negative_alpha
        self.start = start
        self.random_state = random_state

    @property
    def alphas_(self) -> Floats:
        """Each hypothesis's weight in the final vote: 0 for a round that was skipped."""
        return np.abs(self.ensemble_.final_weights)

    @property
    def r_(self) -> Floats:
        """r = Σ D u, from formula (9)."""
        return self.ensemble_.r

    @property
    def z_(self) -> Floats:
        """The normalisation factors Z."""
        return self.ensemble_.Z

    @property
    def training_costs_(self) -> Floats:
        """The cost of the training examples that the vote so far gets wrong or ties on."""
        return self.ensemble_.training_costs

    @property
    def bounds_(self) -> Floats:
        """The upper bound on `training_costs_`: Theorem 1's d Π Z, or that of §2.6."""
        return self.ensemble_.bounds

    def _update(self) -> AdaBoost:
        return AdaBoost()

    def _boost(
        self, learn: WeakLearner, cost: Floats, is_class_1: BoolArray, share: Floats | float = 1.0
    ) -> None:
        """`share` is how much each example counts, costs apart. β does not see it."""
        self._check_arguments()
        update, rule = self._update(), ALPHA_RULES[self.alpha]
        examples = Examples.of(cost, is_class_1)
        update.check(examples, rule)
        start = share * (examples.cost if self.start == "costs" else np.ones(len(cost)))
        reverse = self.negative_alpha == "reverse"
        rounds = islice(boost(learn, start, examples, update, rule, reverse), self.n_estimators)
        closing_rule = rule if update.has_closing_alpha else None
        self.ensemble_ = Ensemble.of(rounds, share * cost, start, closing_rule, reverse)

    def _check_arguments(self) -> None:
        check_scalar(self.n_estimators, "n_estimators", (int, np.integer), min_val=1)
        check_choices(
            self, alpha=ALPHA_RULES, negative_alpha=("skip", "reverse"), start=("costs", "uniform")
        )


class BoosterWithBeta(BoostingEstimator):
    """AdaCost's update and its parameters, for two classes or for many."""

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        alpha: str = "estimate",
        negative_alpha: str = "skip",
        start: str = "costs",
        beta: Beta | None = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(estimator, n_estimators, alpha, negative_alpha, start, random_state)
        self.beta = beta

    def _update(self) -> AdaBoost:
        return AdaCost(self.beta)
