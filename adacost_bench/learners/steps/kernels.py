"""The step learners. Each reads a histogram: the sums of gradients and curvatures in each bin.

A learner is a family of simple functions, such as all stumps. Its fit is their mean, weighted by
how well each explains the gradients: sharp where the data are sure, and smooth where they are not.
Each writes its fit to `out` and returns the log of its Bayes factor against no effect at all.
"""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel


@kernel
def histogram(cells: np.ndarray, gradient: Floats, curvature: Floats, size: int) -> Floats:
    sums = np.zeros((2, size))
    for row in range(len(cells)):
        sums[0, cells[row]] += gradient[row]
        sums[1, cells[row]] += curvature[row]
    return sums


@kernel
def _to_shares(log_weights: Floats) -> float:
    """Turn log weights into shares, in place. Return the log of the mean weight."""
    most, total = -np.inf, 0.0
    for value in log_weights:
        most = max(most, value)
    for k in range(len(log_weights)):
        log_weights[k] = np.exp(log_weights[k] - most)
        total += log_weights[k]
    for k in range(len(log_weights)):
        log_weights[k] /= total
    return most + np.log(total / len(log_weights))


@kernel
def _evidence(gradient: float, curvature: float, ridge: float) -> float:
    """For one coefficient, whose normal prior has the precision `ridge`."""
    return (gradient**2 / (curvature + ridge) - np.log(1 + curvature / ridge)) / 2


@kernel
def stumps(g: Floats, h: Floats, ridges: Floats, least_jumps: Floats, out: Floats) -> float:
    """One jump between two neighbouring bins. No jump is below its entry in `least_jumps`."""
    cuts, g_all, h_all = len(g) - 1, g.sum(), h.sum() + 1e-300
    shares, jumps = np.empty(cuts * len(ridges)), np.empty(cuts * len(ridges))
    g_below = h_below = 0.0
    for k in range(cuts):
        g_below += g[k]
        h_below += h[k]
        below = min(h_below / h_all, 1.0)
        slope, curvature = g_all * below - g_below, h_below * (1 - below)
        for r, ridge in enumerate(ridges):
            jump = jumps[r * cuts + k] = max(slope / (curvature + ridge), least_jumps[k])
            fall = jump * (slope - jump * (curvature + ridge) / 2)
            shares[r * cuts + k] = fall + _evidence(0.0, curvature, ridge)
    evidence = _to_shares(shares)
    out[0] = total = 0.0
    for k in range(cuts):
        out[k + 1] = out[k]
        for r in range(len(ridges)):
            out[k + 1] += shares[r * cuts + k] * jumps[r * cuts + k]
        total += h[k + 1] * out[k + 1]
    for k in range(len(out)):  # The jumps fix the shape, and the gradients' sum the height.
        out[k] += g_all / (h_all + ridges[0]) - total / h_all
    return evidence + _evidence(g_all, h_all, ridges[0])


@kernel
def levels(g: Floats, h: Floats, ridges: Floats, out: Floats) -> float:
    """A value for each bin, shrunk towards zero by each of the ridges."""
    shares = np.zeros(len(ridges))
    for k in range(len(ridges)):
        for j in range(len(g)):
            shares[k] += _evidence(g[j], h[j], ridges[k])
    evidence = _to_shares(shares)
    for j in range(len(g)):
        out[j] = 0.0
        for k in range(len(ridges)):
            out[j] += shares[k] * g[j] / (h[j] + ridges[k])
    return evidence


@kernel
def corners(g: Floats, h: Floats, ridge: float, out: Floats) -> float:
    """A cut in each of two columns, and a value for each of the four parts.

    Entry (j, k) of `g` and `h` sums the rows that are inside both the first column's cut j and the
    second's cut k, and the last cut of either takes in every row. `out` is in the same terms.
    The evidence is for the interaction alone: what no two single-column effects could fit.
    """
    across, down = g.shape[0] - 1, g.shape[1] - 1
    shares, fits = np.empty(across * down), np.empty((across * down, 4))
    for j in range(across):
        for k in range(down):
            contrast = variance = 0.0
            gs, hs = _parts(g, j, k), _parts(h, j, k)
            for part, sign in enumerate((1, -1, -1, 1)):
                inverse = 1 / (max(hs[part], 0.0) + ridge)
                fits[j * down + k, part] = gs[part] * inverse
                contrast += sign * gs[part] * inverse
                variance += inverse
            shares[j * down + k] = (contrast**2 / variance + np.log(variance * ridge / 4)) / 2
    evidence = _to_shares(shares)
    for j in range(across):
        for k in range(down):
            share, fit = shares[j * down + k], fits[j * down + k]
            out[j, k] += share * (fit[0] - fit[1] - fit[2] + fit[3])
            out[j, down] += share * (fit[1] - fit[3])
            out[across, k] += share * (fit[2] - fit[3])
            out[across, down] += share * fit[3]
    return evidence


@kernel
def _parts(sums: Floats, j: int, k: int) -> tuple[float, float, float, float]:
    """Inside both cuts, only the first, only the second, and neither."""
    both, first, second = sums[j, k], sums[j, -1], sums[-1, k]
    return both, first - both, second - both, sums[-1, -1] - first - second + both
