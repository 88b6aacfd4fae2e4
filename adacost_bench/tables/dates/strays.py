"""Dates that are probably typos or placeholders, such as 2052 for 2025, or 1900-01-01."""

import numpy as np

from adacost_bench.base.arrays import Indices

_FEWEST_ROWS = 20
_MOST_SHARE = 0.01  # Of the rows, at each end.
_LEAST_DISTANCE = np.timedelta64(90, "D")


def stray_dates(dates: np.ndarray) -> Indices:
    """The rows that lie farther from nearly all the others than those lie apart."""
    if len(dates) < _FEWEST_ROWS:
        return np.empty(0, np.intp)
    few = max(1, int(_MOST_SHARE * len(dates)))
    first, last = np.sort(dates)[[few, -1 - few]]
    distance = max(last - first, _LEAST_DISTANCE)
    return np.flatnonzero((dates < first - distance) | (dates > last + distance))
