"""What the boosters for two classes and for many share."""

from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import check_scalar

from adacost_bench.costs import Flags, Floats
from adacost_bench.errors import InputError, suggest
from adacost_bench.learners.boosting.alpha import ALPHA_RULES
from adacost_bench.learners.boosting.ensemble import Ensemble
from adacost_bench.learners.boosting.loop import WeakLearner, boost
from adacost_bench.learners.boosting.updates import AdaBoost, Examples
from adacost_bench.learners.features import TableEstimator

Stage = TypeVar("Stage")

_CHOICES = {
    "alpha": tuple(ALPHA_RULES),
    "negative_alpha": ("skip", "reverse"),
    "start": ("costs", "uniform"),
}


class Booster(TableEstimator):
    """Runs the loop, and shows its record with an entry for each round."""

    estimator: Any
    n_estimators: int
    alpha: str
    negative_alpha: str
    start: str
    random_state: Any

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

    def _boost(self, learn: WeakLearner, update: AdaBoost, cost: Floats, second: Flags) -> None:
        check_scalar(self.n_estimators, "n_estimators", (int, np.integer), min_val=1)
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name}={value!r} is not known.", suggest(str(value), choices))
        examples, rule = Examples.of(cost, second), ALPHA_RULES[self.alpha]
        update.check(examples, rule)
        start = examples.cost if self.start == "costs" else np.ones(len(cost))
        reverse = self.negative_alpha == "reverse"
        rounds = islice(boost(learn, start, examples, update, rule, reverse), self.n_estimators)
        closing_rule = rule if update.has_closing_alpha else None
        self.ensemble_ = Ensemble.of(rounds, cost, start, closing_rule, reverse)


def last(stages: Iterable[Stage]) -> Stage:
    return deque(stages, maxlen=1)[0]
