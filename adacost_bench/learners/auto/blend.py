"""Several calibrated learners, averaged in log-odds."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.learners.calibration import Sigmoid, raw_scores
from adacost_bench.learners.preparation import Preparation

# Draws the shares towards equal, as much as half a row for each member would. On a small table,
# the member that looks best has mostly been lucky.
_PRIOR = 0.5


@dataclass(frozen=True, eq=False)
class Member:
    preparation: Preparation
    model: BaseEstimator
    sigmoid: Sigmoid

    def log_odds(self, frame: pd.DataFrame) -> Floats:
        return self.sigmoid.log_odds(raw_scores(self.model, self.preparation.apply(frame)))


@dataclass(frozen=True, eq=False)
class Blend:
    members: Mapping[str, Member]
    shares: Mapping[str, float]
    sigmoid: Sigmoid  # An average is less sure of itself than it should be.

    def probability(self, frame: pd.DataFrame) -> Floats:
        """Of the second class."""
        parts = [share * self.members[name].log_odds(frame) for name, share in self.shares.items()]
        return self.sigmoid.probability(np.sum(parts, axis=0))


def best_shares(log_odds: Floats, is_class_1: BoolArray) -> Floats:
    """The shares of least log loss, from held-out log-odds with a column for each member."""

    def loss_and_slope(unbounded: Floats) -> tuple[float, Floats]:
        shares = softmax(unbounded)
        mixed = log_odds @ shares
        loss = (np.logaddexp(0, mixed) - is_class_1 * mixed).sum() - _PRIOR * np.log(shares).sum()
        by_share = (expit(mixed) - is_class_1) @ log_odds - _PRIOR / shares
        return loss, shares * (by_share - shares @ by_share)

    start = np.zeros(log_odds.shape[1])
    bounds = [(-20, 20)] * len(start)
    return softmax(minimize(loss_and_slope, start, jac=True, bounds=bounds).x)
