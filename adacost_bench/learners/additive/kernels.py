"""The loops over rows. They keep each row's odds, so that a step needs no exponential."""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel

_MOST_ODDS = 1e100  # Keeps the odds finite, and able to come back.


@kernel
def multiply(odds: Floats, cells: np.ndarray, factors: Floats) -> None:
    for row in range(len(odds)):
        odds[row] = min(max(odds[row] * factors[cells[row]], 1 / _MOST_ODDS), _MOST_ODDS)


@kernel
def derivatives(
    odds: Floats, y: Floats, weights: Floats, gradient: Floats, curvature: Floats
) -> None:
    """Write the first derivative of the log likelihood, and minus its second."""
    for row in range(len(odds)):
        rest = 1 / (1 + odds[row])
        probability = odds[row] * rest
        gradient[row] = weights[row] * (y[row] - probability)
        curvature[row] = weights[row] * probability * rest
