"""The two losses. A risk is a weighted sum over the rows."""

from typing import Protocol

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import kernels

_MIN_SHARE = 1e-12  # Keeps the log-odds finite where the rows are of one class.


class Loss(Protocol):
    curvature: float  # The most that a residual moves when its score moves by one.

    def offset(self, y: Floats, weights: Floats) -> float:
        """The constant score with the least risk."""

    def assess(self, y: Floats, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        """The pseudo-residuals and the risk."""


class Squared:
    curvature = 1.0

    def offset(self, y: Floats, weights: Floats) -> float:
        return float(np.average(y, weights=weights))

    def assess(self, y: Floats, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        residual = y - scores
        return residual, float(weights @ residual**2)


class Binomial:
    """Log loss, for y in {0, 1} and scores that are log-odds."""

    curvature = 0.25

    def offset(self, y: Floats, weights: Floats) -> float:
        floor = _MIN_SHARE * weights.sum()
        return float(np.log(max(weights @ y, floor) / max(weights @ (1 - y), floor)))

    def assess(self, y: Floats, scores: Floats, weights: Floats) -> tuple[Floats, float]:
        residual, work = np.empty(len(y)), np.copysign(scores, -1.0)
        kernels.logistic(y, scores, np.exp(work, out=work), residual)
        return residual, float(weights @ work)
