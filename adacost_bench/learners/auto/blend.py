"""Several calibrated learners, averaged in log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.portable import dot, expit, log, snapped, softmax
from adacost_bench.learners.calibration import Sigmoid, log_loss, without_outliers

# Draws the shares towards equal, as much as this many rows for each member would. On a small
# table, the member that looks best has mostly been lucky.
_PRIOR = 2.0
_MIN_SHARE = 0.05  # A smaller one is not worth fitting, storing and scoring its member.


@dataclass(frozen=True)
class Blend:
    shares: Mapping[str, float]
    sigmoid: Sigmoid  # An average is less sure of itself than it should be.

    @classmethod
    def fit(cls, log_odds: Mapping[str, Floats], positive: BoolArray, weights: Floats) -> Self:
        """From each member's calibrated log-odds on held-out rows."""
        matrix = np.array([without_outliers(own, positive) for own in log_odds.values()]).T
        shares = best_shares(matrix, positive, weights)
        shares[shares < _MIN_SHARE] = 0
        shares /= shares.sum()
        kept = {name: share for name, share in zip(log_odds, shares.tolist(), strict=True) if share}
        return cls(kept, Sigmoid.fit((matrix * shares).sum(axis=1), positive, weights))

    def log_odds(self, of_members: Mapping[str, Floats]) -> Floats:
        parts = [share * of_members[name] for name, share in self.shares.items()]
        return self.sigmoid.log_odds(np.sum(parts, axis=0))

    def probability(self, log_odds: Mapping[str, Floats]) -> Floats:
        return expit(self.log_odds(log_odds))


def best_shares(log_odds: Floats, positive: BoolArray, weights: Floats) -> Floats:
    """The shares of least log loss, from log-odds with a column for each member."""
    # The evidence lies in the rows of the rarer class, however many real rows they stand for.
    weights = weights / weights[positive == (positive.mean() < 0.5)].mean()

    def loss_and_slope(unbounded: Floats) -> tuple[float, Floats]:
        shares = softmax(unbounded)
        mixed = (log_odds * shares).sum(axis=1)
        loss = log_loss(mixed, positive, weights) - _PRIOR * log(shares).sum()
        gradients = weights * (expit(mixed) - positive)
        by_share = (log_odds.T * gradients).sum(axis=1) - _PRIOR / shares
        return loss, shares * (by_share - dot(shares, by_share))

    start = np.zeros(log_odds.shape[1])
    bounds = [(-20, 20)] * len(start)
    return softmax(snapped(minimize(loss_and_slope, start, jac=True, bounds=bounds).x))
