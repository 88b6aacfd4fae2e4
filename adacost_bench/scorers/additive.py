"""An additive model as tables: one for each feature, and one for each of a few pairs."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.stored import stored
from adacost_bench.scorers.base import Contributions, Scorer
from adacost_bench.scorers.bins import Bins, cells
from adacost_bench.scorers.calibrated import probabilities
from adacost_bench.tables.features import Columns, Features

POINTS_A_LOG_ODDS = 100  # A finished model's effects are whole points.


@stored("additive.effect")
@dataclass(frozen=True, eq=False)
class Effect:
    """What one feature, or one pair, adds to the log-odds."""

    axes: tuple[Bins, ...]
    values: Floats  # With one dimension for each axis.
    shares: Floats  # Of the training rows' weight, in the same shape.

    def __post_init__(self) -> None:
        if not self.values.shape == self.shares.shape == tuple(bins.size for bins in self.axes):
            raise ValueError("an effect's table does not match its bins")

    @property
    def importance(self) -> float:
        """The mean size of the effect on the training rows."""
        return float((self.shares * np.abs(self.values)).sum())

    def of(self, matrix: Floats) -> Floats:
        return self.values.take(cells(self.axes, matrix))


@stored("additive")
@dataclass(frozen=True, eq=False)
class AdditiveScorer(Scorer):
    """The log-odds are the intercept plus one entry from each effect's table."""

    columns: Columns
    intercept: float
    effects: tuple[Effect, ...]
    calibrated: bool = True  # If so the scores are probabilities, and otherwise log-odds.

    @property
    def gives_probabilities(self) -> bool:
        return self.calibrated

    @property
    def singles(self) -> list[Effect]:
        return [effect for effect in self.effects if len(effect.axes) == 1]

    @property
    def pairs(self) -> list[Effect]:
        return [effect for effect in self.effects if len(effect.axes) == 2]

    def used_features(self) -> set[str]:
        return {name for effect in self.effects for name in self.names(effect)}

    def names(self, effect: Effect) -> tuple[str, ...]:
        return tuple(self.columns.names[bins.column] for bins in effect.axes)

    def importances(self) -> Floats:
        """Each column's share of the effects' importance. A pair's is split equally."""
        sums = np.zeros(len(self.columns.names))
        for effect in self.effects:
            sums[[bins.column for bins in effect.axes]] += effect.importance / len(effect.axes)
        return sums / (sums.sum() or 1.0)

    def log_odds(self, features: Features) -> Floats:
        matrix = features.encoded(self.columns)
        start = np.full(len(matrix), self.intercept)
        return sum((effect.of(matrix) for effect in self.effects), start)

    def scores(self, features: Features) -> Floats:
        log_odds = self.log_odds(features)
        return probabilities(log_odds) if self.calibrated else log_odds

    def contributions(self, features: Features) -> Contributions:
        matrix = features.encoded(self.columns)
        terms = {self.names(effect): effect.of(matrix) for effect in self.effects}
        return Contributions(self.intercept, terms)
