"""Random numbers inside kernels, and the rows that a round of boosting draws."""

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.compiled import kernel


def random_state(random: np.random.Generator) -> np.ndarray:
    """What `uniform` draws from."""
    return random.integers(2**63, size=1, dtype=np.uint64)


@kernel
def uniform(state: np.ndarray) -> float:
    """Knuth's linear congruential generator. Handing a numpy one to a kernel is slow."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@kernel
def sample_by_residual(
    residuals: Floats, weights: Floats, cutoff: float, state: np.ndarray, slopes: Floats
) -> Indices:
    """Keep each row with chance |residual| / cutoff, and weight it up to stand for the others.

    The gradient and hessian of log loss are written to the kept rows of `slopes`.
    """
    rows, count = np.empty(len(residuals), np.intp), 0
    for row in range(len(residuals)):
        size = abs(residuals[row])
        rows[count] = row
        count += size > cutoff * uniform(state)
    for row in rows[:count]:
        size = abs(residuals[row])
        weight = weights[row] * max(1.0, cutoff / size)
        slopes[row, 0], slopes[row, 1] = weight * residuals[row], weight * size * (1 - size)
    return rows[:count]
