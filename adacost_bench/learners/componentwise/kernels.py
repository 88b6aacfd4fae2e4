"""The loops over rows: mostly products with a term's design matrix X, which is never built.

One float64 a row, its position, stands for the row of X. What it means depends on the shape.
"""

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.scorers.terms import LEVEL, LINE

Row = tuple[int, int, tuple[float, float, float, float]]


@kernel
def _curve_row(position: float, size: int) -> Row:
    """The first column that is not zero, how many are not, and their values."""
    inside = min(max(position, 0.0), size - 3.0)
    first = min(int(inside), size - 4)
    t = inside - first
    s = 1.0 - t
    left, right = s * s * s * (1 / 6), t * t * t * (1 / 6)
    second = 2 / 3 - t * t + 3 * right
    third = 1.0 - left - second - right
    beyond = (position - inside) / 2  # Past either end the curve follows its tangent.
    below, above = min(beyond, 0.0), max(beyond, 0.0)
    return first, 4, (left - below, second - above, third + below, right + above)


@kernel
def _row(shape: int, position: float, size: int) -> Row:
    if shape == LEVEL:
        return int(position), int(position >= 0), (1.0, 0.0, 0.0, 0.0)
    return _curve_row(position, size)


@kernel
def evaluate(shape: int, positions: Floats, theta: Floats, out: Floats) -> None:
    """Write X theta to `out`."""
    if shape == LINE:
        constant, slope = theta[0], theta[1]
        for i in range(len(out)):
            out[i] = constant + slope * positions[i]
    elif shape == LEVEL:
        for i in range(len(out)):
            out[i] = theta[int(positions[i])] if positions[i] >= 0 else 0.0
    else:
        for i in range(len(out)):
            j, _, (a, b, c, d) = _curve_row(positions[i], len(theta))
            out[i] = a * theta[j] + b * theta[j + 1] + c * theta[j + 2] + d * theta[j + 3]


@kernel
def project(
    wanted: np.ndarray,
    shapes: np.ndarray,
    bounds: np.ndarray,
    positions: Floats,
    values: Floats,
    total: float,
    out: Floats,
) -> None:
    """Write X' values to each wanted term's part of `out`. `total` is the sum of the values."""
    for term in wanted:  # Unsigned indices spare numba its test for negative ones.
        own, sums = positions[term], out[bounds[term] : bounds[term + 1]]
        for j in range(len(sums)):
            sums[j] = 0.0
        if shapes[term] == LINE:
            sums[0], sums[1] = total, np.dot(own, values)
        elif shapes[term] == LEVEL:
            for i in range(len(own)):
                if own[i] >= 0:
                    sums[np.uintp(int(own[i]))] += values[i]
        else:
            for i in range(len(own)):
                first, _, row = _curve_row(own[i], len(sums))
                for k in range(4):
                    sums[np.uintp(first + k)] += row[k] * values[i]


@kernel
def cross(shape_a: int, a: Floats, shape_b: int, b: Floats, weights: Floats, out: Floats) -> None:
    """Add A'WB to `out`, for the levels or curves whose positions are `a` and `b`."""
    for i in range(len(weights)):
        first_a, count_a, row_a = _row(shape_a, a[i], out.shape[0])
        first_b, count_b, row_b = _row(shape_b, b[i], out.shape[1])
        for j in range(count_a):
            weighted = weights[i] * row_a[j]
            for k in range(count_b):
                out[np.uintp(first_a + j), np.uintp(first_b + k)] += weighted * row_b[k]


@kernel
def logistic(y: Floats, scores: Floats, odds: Floats, residual: Floats) -> None:
    """Given `odds` = exp(-|score|), write y - p to `residual` and the log loss over `odds`."""
    for i in range(len(y)):
        residual[i] = y[i] - (1.0 if scores[i] > 0 else odds[i]) / (1 + odds[i])
        # log(1 + odds) is 2 atanh(z). As z <= 1/3, this much of the series gives every digit,
        # and unlike a call to log it runs on several rows at a time.
        z = odds[i] / (2 + odds[i])
        series = 0.0
        for power in range(31, 0, -2):
            series = series * (z * z) + 1 / power
        odds[i] = 2 * z * series + (max(scores[i], 0.0) - y[i] * scores[i])
