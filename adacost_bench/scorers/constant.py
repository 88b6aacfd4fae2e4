"""The same score for every row."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.links import log_odds
from adacost_bench.tables.features import Features


@stored("constant")
@dataclass(frozen=True, eq=False)
class Constant(Scorer):
    score: float
    is_probability: bool = False

    @property
    def gives_probabilities(self) -> bool:
        return self.is_probability

    def scores(self, features: Features) -> Floats:
        return np.full(len(features), float(self.score))

    def contributions(self, features: Features) -> Contributions:
        baseline = float(log_odds(np.array(self.score))) if self.is_probability else self.score
        return Contributions(baseline, {})

    def used_features(self) -> set[str]:
        return set()

    def negated(self) -> "Constant":
        return Constant(-self.score)
