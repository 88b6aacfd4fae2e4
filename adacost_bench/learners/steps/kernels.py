"""The step learners. Each reads a histogram: the sums of gradients and curvatures in each bin.

A learner is a family of simple functions, such as all stumps. Its fit is their mean, weighted by
how well each explains the gradients: sharp where the data are sure, and smooth where they are not.
Each writes its fit to `out` and returns the log of its Bayes factor against no effect at all.
"""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.base.portable import scalar_exp, scalar_log

_MIN_EXPONENT = -200.0  # A share this small is as good as none, and smaller ones are slow.
_MAX_PRODUCT = 1e100


@kernel
def histogram(cells: np.ndarray, gradient: Floats, curvature: Floats, size: int) -> Floats:
    """Of the first rows, which have a gradient."""
    sums = np.zeros((2, size))
    for row in range(len(gradient)):
        sums[0, cells[row]] += gradient[row]
        sums[1, cells[row]] += curvature[row]
    return sums


@kernel
def _to_shares(exponents: Floats, factors: Floats) -> float:
    """Turn the weights factor × e^exponent into shares, in place of the exponents.

    Returns the log of the mean weight.
    """
    largest, total = -np.inf, 0.0
    for k in range(len(exponents)):
        largest = max(largest, exponents[k])
    for k in range(len(exponents)):
        exponents[k] = factors[k] * scalar_exp(max(exponents[k] - largest, _MIN_EXPONENT))
    for k in range(len(exponents)):
        total += exponents[k]
    for k in range(len(exponents)):
        exponents[k] /= total
    return largest + scalar_log(total / len(exponents))


@kernel
def stumps(g: Floats, h: Floats, ridges: Floats, min_jumps: Floats, out: Floats) -> float:
    """One jump between two neighbouring bins. No jump is below its entry in `min_jumps`.

    A ridge is the precision of a normal prior on the jump.
    """
    cuts, g_all, h_all = len(g) - 1, 0.0, 1e-300
    for k in range(len(g)):
        g_all += g[k]
        h_all += h[k]
    size = cuts * len(ridges)
    shares, factors, jumps = np.empty(size), np.empty(size), np.empty(size)
    g_below = h_below = 0.0
    for k in range(cuts):
        g_below += g[k]
        h_below += h[k]
        below = min(h_below / h_all, 1.0)
        slope, curvature = g_all * below - g_below, h_below * (1 - below)
        for r in range(len(ridges)):
            precision = curvature + ridges[r]
            jump = jumps[r * cuts + k] = max(slope / precision, min_jumps[k])
            shares[r * cuts + k] = jump * (slope - jump * precision / 2)
            factors[r * cuts + k] = np.sqrt(ridges[r] / precision)
    evidence = _to_shares(shares, factors)
    out[0] = total = 0.0
    for k in range(cuts):
        out[k + 1] = out[k]
        for r in range(len(ridges)):
            out[k + 1] += shares[r * cuts + k] * jumps[r * cuts + k]
        total += h[k + 1] * out[k + 1]
    height = g_all / (h_all + ridges[0])
    for k in range(len(out)):  # The jumps fix the shape, and the gradients' sum the height.
        out[k] += height - total / h_all
    return evidence + (g_all * height - scalar_log(1 + h_all / ridges[0])) / 2


@kernel
def levels(g: Floats, h: Floats, ridges: Floats, out: Floats) -> float:
    """A value for each bin, shrunk towards zero by each of the ridges."""
    shares, factors = np.empty(len(ridges)), np.empty(len(ridges))
    for k in range(len(ridges)):
        # The evidence has a log for each bin. Their sum is quicker as the log of a product.
        fall, product, variance = 0.0, 1.0, 1 / ridges[k]
        for j in range(len(g)):
            fall += g[j] * g[j] / (h[j] + ridges[k])
            product *= 1 + h[j] * variance
            if product > _MAX_PRODUCT:
                fall, product = fall - scalar_log(product), 1.0
        shares[k], factors[k] = (fall - scalar_log(product)) / 2, 1.0
    evidence = _to_shares(shares, factors)
    for j in range(len(g)):
        out[j] = 0.0
    for k in range(len(ridges)):
        for j in range(len(g)):
            out[j] += shares[k] * g[j] / (h[j] + ridges[k])
    return evidence


@kernel
def corners(g: Floats, h: Floats, ordered: tuple[bool, bool], ridge: float, out: Floats) -> float:
    """A cut in each of two columns, and a value for each of the four parts.

    A cut takes the missing values, or one category, or, where a column's bins are `ordered`, the
    numbers up to an edge. The evidence is for the interaction alone: what no two single-column
    effects could fit.
    """
    g_inside, h_inside = _inside_cuts(g, ordered), _inside_cuts(h, ordered)
    across, down = g.shape[0] - ordered[0], g.shape[1] - ordered[1]  # No cut takes all numbers.
    size = across * down
    shares, factors, fits = np.empty(size), np.empty(size), np.empty((size, 4))
    for j in range(across):
        for k in range(down):
            contrast = variance = 0.0
            gs, hs = _parts(g_inside, j, k), _parts(h_inside, j, k)
            for part in range(4):
                inverse = 1 / (max(hs[part], 0.0) + ridge)
                fits[j * down + k, part] = fit = gs[part] * inverse
                contrast += -fit if 0 < part < 3 else fit
                variance += inverse
            shares[j * down + k] = contrast * contrast / variance / 2
            factors[j * down + k] = np.sqrt(variance * ridge / 4)
    evidence = _to_shares(shares, factors)
    inside = np.zeros(g_inside.shape)
    for j in range(across):
        for k in range(down):
            share, at = shares[j * down + k], j * down + k
            inside[j, k] += share * (fits[at, 0] - fits[at, 1] - fits[at, 2] + fits[at, 3])
            inside[j, -1] += share * (fits[at, 1] - fits[at, 3])
            inside[-1, k] += share * (fits[at, 2] - fits[at, 3])
            inside[-1, -1] += share * fits[at, 3]
    _spread_over_bins(inside, ordered, out)
    return evidence


@kernel
def _inside_cuts(sums: Floats, ordered: tuple[bool, bool]) -> Floats:
    """Entry (j, k) sums the cells inside cut j and cut k. One more cut of each takes in all."""
    rows, columns = sums.shape
    inside = np.zeros((rows + 1, columns + 1))
    for j in range(rows):
        for k in range(columns):
            inside[j, k] = sums[j, k] + (inside[j, k - 1] if ordered[1] and k > 1 else 0.0)
            inside[j, -1] += sums[j, k]
    for j in range(rows):
        for k in range(columns + 1):
            inside[-1, k] += inside[j, k]
            inside[j, k] += inside[j - 1, k] if ordered[0] and j > 1 else 0.0
    return inside


@kernel
def _spread_over_bins(inside: Floats, ordered: tuple[bool, bool], out: Floats) -> None:
    """The reverse of `_inside_cuts`: a cell gets the values of all the cuts that it is inside."""
    rows, columns = out.shape
    for j in range(rows - 2, 0, -1):
        for k in range(columns + 1):
            inside[j, k] += inside[j + 1, k] if ordered[0] else 0.0
    for j in range(rows + 1):
        for k in range(columns - 2, 0, -1):
            inside[j, k] += inside[j, k + 1] if ordered[1] else 0.0
    for j in range(rows):
        for k in range(columns):
            out[j, k] = inside[j, k] + inside[j, -1] + inside[-1, k] + inside[-1, -1]


@kernel
def _parts(sums: Floats, j: int, k: int) -> tuple[float, float, float, float]:
    """Inside both cuts, only the first, only the second, and neither."""
    both, first, second = sums[j, k], sums[j, -1], sums[-1, k]
    return both, first - both, second - both, sums[-1, -1] - first - second + both
