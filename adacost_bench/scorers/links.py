"""Scorers that put another scorer's score on a different scale."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.calibrated import probabilities
from adacost_bench.tables.features import Features

# What is added to both classes' probabilities, so that log-odds stay finite. Forests, trees and
# neighbours count votes, and getting no vote is much weaker evidence than a probability of 0.
MIN_SHARE, MIN_PROBABILITY = 1e-3, 1e-15


def log_odds(probability: Floats, least: float = MIN_PROBABILITY) -> Floats:
    return np.log(probability + least) - np.log(1 - probability + least)


@dataclass(frozen=True, eq=False)
class Linked(Scorer):
    """An increasing function of another scorer's score."""

    scorer: Scorer

    def link(self, scores: Floats) -> Floats:
        raise NotImplementedError

    def scores(self, features: Features) -> Floats:
        return self.link(self.scorer.scores(features))

    def contributions(self, features: Features) -> Contributions:
        """All of a row's terms are stretched by one factor, so they keep their proportions."""
        inner, scores = self.scorer.contributions(features), self.scores(features)
        start = np.array(inner.baseline)
        baseline = self.link(probabilities(start) if self.scorer.gives_probabilities else start)
        change = inner.totals() - inner.baseline
        stretch = np.divide(
            scores - baseline, change, out=np.zeros(len(scores)), where=np.abs(change) > 1e-9
        )
        terms = {names: values * np.abs(stretch) for names, values in inner.terms.items()}
        return Contributions(float(baseline), terms, inner.approximate).adding_up_to(scores)


@stored("link.log-odds")
@dataclass(frozen=True, eq=False)
class LogOdds(Linked):
    """From a probability, or from a share of votes."""

    least: float = MIN_PROBABILITY

    def link(self, scores: Floats) -> Floats:
        return log_odds(scores, self.least)


@stored("link.margin")
@dataclass(frozen=True, eq=False)
class Margin(Linked):
    """The positive class's share of the votes less the other's."""

    def link(self, scores: Floats) -> Floats:
        return 2 * scores - 1


@stored("link.sign")
@dataclass(frozen=True, eq=False)
class Sign(Linked):
    """A vote of ±1, which is all that a booster takes from most weak learners."""

    def link(self, scores: Floats) -> Floats:
        return np.where(scores > 0, 1.0, -1.0)
