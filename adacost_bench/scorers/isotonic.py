"""Isotonic calibration: log-odds that rise with another scorer's score, in any shape."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require, stored
from adacost_bench.scorers.links import Linked, log_odds


@stored("link.isotonic")
@dataclass(frozen=True, eq=False)
class Isotonic(Linked):
    """The probability is straight between the knots, and flat beyond them."""

    knots: Floats
    probabilities: Floats

    def __post_init__(self) -> None:
        require(
            self.knots.shape == self.probabilities.shape == (max(self.knots.size, 1),)
            and (np.diff(self.knots) >= 0).all()
            and (np.abs(self.probabilities - 0.5) <= 0.5).all(),
            "a calibration curve is not one",
        )

    def link(self, scores: Floats) -> Floats:
        return log_odds(np.interp(scores, self.knots, self.probabilities))

    def used_features(self) -> set[str] | None:
        return self.scorer.used_features()
