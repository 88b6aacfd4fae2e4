"""Scorers of many classes. Their scores have a row for each row and a column for each class."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import require, stored
from adacost_bench.scorers.base import Scorer, used_by_any
from adacost_bench.scorers.links import MIN_PROBABILITY
from adacost_bench.tables.features import Features


@stored("by-class")
@dataclass(frozen=True, eq=False)
class ByClass(Scorer):
    """A scorer for each class against the rest. A column is its vote, or its probability's log."""

    members: tuple[Scorer, ...]

    def __post_init__(self) -> None:
        require(self.members, "a model has no classes")

    def scores(self, features: Features) -> Floats:
        return np.column_stack([unnormalised(member, features) for member in self.members])

    def staged_scores(self, features: Features) -> Iterator[Floats]:
        scores = np.empty((len(features), len(self.members)))
        for stage in zip_longest(*(member.staged_scores(features) for member in self.members)):
            for index, (member, column) in enumerate(zip(self.members, stage, strict=True)):
                if column is not None:  # A member with fewer rounds keeps its last scores.
                    scores[:, index] = _log(column) if member.gives_probabilities else column
            yield scores.copy()

    def of_class(self, index: int) -> Scorer:
        return self.members[index]

    def used_features(self) -> set[str] | None:
        return used_by_any([member.used_features() for member in self.members])


@stored("softmax")
@dataclass(frozen=True, eq=False)
class Softmax(Scorer):
    """Probabilities in proportion to e^(slope × score + the class's intercept)."""

    scorer: Scorer  # If it gives probabilities, their logs are the scores.
    slope: float
    intercepts: tuple[float, ...]

    @property
    def gives_probabilities(self) -> bool:
        return True

    def scores(self, features: Features) -> Floats:
        scores = unnormalised(self.scorer, features)
        require(scores.shape[1:] == (len(self.intercepts),), "a class has no intercept")
        return softmax(self.slope * scores + self.intercepts)

    def of_class(self, index: int) -> Scorer:
        return self.scorer.of_class(index)

    def used_features(self) -> set[str] | None:
        return self.scorer.used_features()


def normalised(each: ByClass) -> Softmax:
    """Probabilities that sum to 1, from each class's own probability or log-odds."""
    return Softmax(each, 1.0, (0.0,) * len(each.members))


def unnormalised(scorer: Scorer, features: Features) -> Floats:
    """Its scores on the scale that a softmax takes."""
    scores = scorer.scores(features)
    return _log(scores) if scorer.gives_probabilities else scores


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    # numpy's sum adds in an order that depends on the layout, and so on the number of rows.
    return odds / odds.cumsum(axis=1)[:, -1:]


def _log(probabilities: Floats) -> Floats:
    return np.log(probabilities + MIN_PROBABILITY)
