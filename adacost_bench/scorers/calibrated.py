"""Probabilities from the scores of one learner, or from a blend of several."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.base import Contributions, Scorer, used_by_any
from adacost_bench.tables.features import Features


@stored("calibrated")
@dataclass(frozen=True, eq=False)
class Calibrated(Scorer):
    """The log-odds are the intercept plus each member's score times its slope."""

    members: tuple[Scorer, ...]
    slopes: tuple[float, ...]
    intercept: float

    @property
    def gives_probabilities(self) -> bool:
        return True

    def scores(self, features: Features) -> Floats:
        log_odds = np.full(len(features), self.intercept)
        for member, slope in zip(self.members, self.slopes, strict=True):
            log_odds += slope * member.scores(features)
        return probabilities(log_odds)

    def contributions(self, features: Features) -> Contributions:
        parts = (member.contributions(features) for member in self.members)
        return Contributions.weighted_sum(zip(self.slopes, parts, strict=True), self.intercept)

    def used_features(self) -> set[str] | None:
        return used_by_any([member.used_features() for member in self.members])


def probabilities(log_odds: Floats) -> Floats:
    """The logistic function. scipy has it too, but takes longer to import than to predict."""
    return np.exp(-np.logaddexp(0, -log_odds))
