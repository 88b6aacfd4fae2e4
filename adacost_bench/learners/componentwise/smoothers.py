"""Fitting one term to the residuals, given their projection on its design matrix."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from adacost_bench.base.arrays import Floats
from adacost_bench.learners.componentwise import kernels
from adacost_bench.learners.steps.learners import StepLearner
from adacost_bench.scorers.terms import CURVE

# Beyond these, relative to the data, a penalty is as good as none or as good as infinite.
_LOG_PENALTIES = (np.log(1e-8), np.log(1e12))


@dataclass(frozen=True, eq=False)
class Smoother:
    """Penalised least squares, reduced to two matrices that no iteration changes.

    Given g = X'Wu, theta is `solve` g and the squared error falls by |`gain` g|².
    A diagonal matrix is held as its diagonal.
    """

    solve: Floats
    gain: Floats

    def fit(self, projection: Floats, noise: float) -> Floats:
        return self.solve * projection if self.solve.ndim == 1 else self.solve @ projection


@dataclass(frozen=True, eq=False)
class StepSmoother:
    """A step learner. It smooths more as the `noise`, the residuals' standard deviation, grows."""

    learner: StepLearner
    counts: Floats  # The sum of the weights in each cell.

    def fit(self, projection: Floats, noise: float) -> Floats:
        # Each step is monotone by itself, since Newton's method may stretch it by any factor.
        flat = np.zeros(len(projection))
        return noise * self.learner.fit(projection / (noise or 1.0), self.counts, flat).change

    def gain(self, projection: Floats, noise: float) -> float:
        theta = self.fit(projection, noise)
        return max(float(theta @ (2 * projection - self.counts * theta)), 0.0)


def orthogonal(squares: Floats, penalty: Floats | float = 0.0) -> Smoother:
    """Ridge regression where X'WX is the diagonal `squares`. A zero there is left out."""
    usable = squares > np.finfo(np.float64).tiny
    solve = np.divide(1.0, squares + penalty, out=np.zeros(len(squares)), where=usable)
    return Smoother(solve, np.sqrt(solve) * np.sqrt(2 - squares * solve))


def joint_ridge(counts: Floats, df: float) -> float:
    """The penalty that leaves `df` degrees of freedom to levels with these weight sums."""
    if df >= len(counts):
        return 0.0
    return _penalty(counts, np.full(len(counts), counts.mean()), df) * float(counts.mean())


def binary_ridge(counts: Floats, df: float) -> Floats:
    """The penalties that leave `df` to each level alone, which never has more than one."""
    rest = np.sqrt(1 - min(df, 1.0))
    return counts * rest * (1 + rest) / df


def spline(positions: Floats, size: int, weights: Floats, df: float) -> Smoother:
    """B-splines with a penalty on second differences."""
    gram = np.zeros((size, size))
    kernels.cross(CURVE, positions, CURVE, positions, weights, gram)
    differences = np.diff(np.eye(size), 2, axis=0)
    roughness = differences.T @ differences
    # Find the basis in which both matrices are diagonal. X'WX alone is often singular.
    values, vectors = np.linalg.eigh(gram + roughness * np.trace(gram) / np.trace(roughness))
    usable = values > values[-1] * 1e-12
    whitening = vectors[:, usable] / np.sqrt(values[usable])
    squares, rotation = np.linalg.eigh(whitening.T @ gram @ whitening)
    basis = whitening @ rotation
    squares = np.where(squares > 1e-12, np.minimum(squares, 1.0), 0.0)
    diagonal = orthogonal(squares, _penalty(squares, 1 - squares, df) * (1 - squares))
    return Smoother(basis * diagonal.solve @ basis.T, (basis * diagonal.gain).T)


def _penalty(squares: Floats, roughness: Floats, df: float) -> float:
    """Solve df = 2 tr(S) - tr(SS) for diagonal X'WX and K, or come as near as is possible."""

    def excess(log_penalty: float) -> float:
        shrinkage = squares / (squares + np.exp(log_penalty) * roughness)
        return float(shrinkage @ (2 - shrinkage)) - df

    lowest, highest = _LOG_PENALTIES
    if excess(lowest) <= 0:
        return float(np.exp(lowest))
    return float(np.exp(highest if excess(highest) >= 0 else brentq(excess, lowest, highest)))
