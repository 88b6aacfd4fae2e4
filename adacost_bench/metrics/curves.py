"""How scores rank and how well they are calibrated, whatever the threshold."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The weight of positives and of negatives at or above each distinct score, from the top."""

    positives: Floats
    negatives: Floats

    @property
    def has_both_classes(self) -> bool:
        return bool(self.positives.size and self.positives[-1] > 0 and self.negatives[-1] > 0)

    @property
    def recall(self) -> Floats:
        return self.positives / self.positives[-1]

    @property
    def precision(self) -> Floats:
        return self.positives / (self.positives + self.negatives)

    @property
    def false_alarm_rate(self) -> Floats:
        return self.negatives / self.negatives[-1]

    def precision_at(self, recalls: Floats) -> Floats:
        """At the highest threshold that reaches each recall."""
        return self.precision[np.searchsorted(self.recall, recalls)]

    def least_cost_at(self, positive_shares: Floats) -> Floats:
        """Drummond and Holte's cost curve: the normalised cost of the best threshold.

        A share is the part of the cost of getting every row wrong that falls on the positives.
        """
        # Only a threshold that has just passed a positive can be better than the one before it.
        useful = np.diff(self.positives, prepend=0) > 0
        missed = np.append(1 - self.recall[useful], 1)
        alarms = np.append(self.false_alarm_rate[useful], 0)
        return np.array(
            [(share * missed + (1 - share) * alarms).min() for share in positive_shares]
        )


def thresholds(positive: BoolArray, scores: Floats, weights: Floats) -> Thresholds:
    counted = weights > 0
    _, rank = np.unique(-scores[counted], return_inverse=True)
    return Thresholds(
        *(
            np.bincount(rank, (weights * of_class)[counted]).cumsum()
            for of_class in (positive, ~positive)
        )
    )


def calibration(
    positive: BoolArray, probabilities: Floats, weights: Floats, bins: int
) -> tuple[Floats, Floats]:
    """The mean probability and the share of positives, in bins from low probabilities to high.

    Each bin expects equally many positives. With bins of equally many rows, nearly all of them
    would lie at 0 where positives are rare.
    """
    distinct, rank = np.unique(probabilities, return_inverse=True)
    rows, positives = np.bincount(rank, weights), np.bincount(rank, weights * positive)
    expected = distinct * rows
    bin_of = ((expected.cumsum() - expected / 2) * bins / (expected.sum() or 1)).astype(int)
    sums = np.array([np.bincount(bin_of, values) for values in (rows, expected, positives)], float)
    filled = sums[:, sums[0] > 0]
    return filled[1] / filled[0], filled[2] / filled[0]


def brier_curve(
    positive: BoolArray, probabilities: Floats, weights: Floats, cuts: Floats
) -> Floats:
    """Hernández-Orallo, Flach and Ferri's: the mean loss at each of the rising `cuts`.

    At a cut c, rows above it are flagged, a false alarm costs 2c and a miss costs 2(1 − c). The
    area under the curve from 0 to 1 is the Brier score.
    """
    passed_from = np.searchsorted(cuts, probabilities)
    missed, cleared = (
        np.bincount(passed_from, weights * of_class, len(cuts) + 1).cumsum()
        for of_class in (positive, ~positive)
    )
    alarms = cleared[-1] - cleared
    return np.asarray(2 * (cuts * alarms[:-1] + (1 - cuts) * missed[:-1]) / weights.sum())
