"""`decide: tuned-threshold`: flag above the score that loses least on held-out training rows."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Options
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.algorithms.wrapper import Wrapper
from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel
from adacost_bench.formatting.text import listed
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.policies.threshold import EVERY_ROW, NO_ROW, Threshold


class ThresholdOptions(Options):
    decide: Literal["tuned-threshold"]


@dataclass(frozen=True)
class TunedThreshold(Wrapper):
    options: ThresholdOptions

    policy = Threshold()

    def check_costs(self, costs: CostModel) -> None:
        if not costs.is_yes_or_no:
            raise InputError(
                f"One threshold on one score cannot choose among {listed(costs.actions)}.",
                "Remove `decide`. If the algorithm only votes, add `calibrate: sigmoid`.",
            )

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        rows, fits = training.rows, self.inner.fit(estimator.inner, training)
        held_out, each = self._held_out_scores(
            estimator, training, lambda scorer, features: scorer.scores(features)
        )
        none = np.zeros(len(rows), bool)
        for fit, scores, costs in zip(fits, each, training.costs, strict=True):
            if len(held_out):
                gains = costs.losses(rows.y, none) - costs.losses(rows.y, costs.actions_for(~none))
                gains *= 1 if rows.weights is None else rows.weights
                policy = Threshold(best_threshold(scores, gains[held_out]))
            else:
                said = "The threshold is not tuned: a class has too few rows to hold any out."
                warnings.warn(said, stacklevel=1)
                policy = Threshold(0.5 if fit.scorer.gives_probabilities else 0.0)
            facts = FitFacts(choice=f"threshold={policy.threshold:.4g}")
            yield Fit(fit.scorer, training.within_budget(policy), facts)


def best_threshold(scores: Floats, gains: Floats) -> float:
    """Midway between two scores, given what a flag gains on each row. A tie flags fewer."""
    distinct, group = np.unique(-scores, return_inverse=True)
    falling = -distinct
    flagged = int(np.append(0, np.bincount(group, gains).cumsum()).argmax())
    if flagged in (0, len(falling)):
        return EVERY_ROW if flagged else NO_ROW
    above, below = falling[flagged - 1 : flagged + 1]
    return float(min(above / 2 + below / 2, np.nextafter(above, below)))
