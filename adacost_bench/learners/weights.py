"""Row weights, which say how many real rows each row stands for, and add no evidence."""

import numpy as np

from adacost_bench.base.arrays import Floats

_MIN_PROPORTION = 1e-30


def scale_free(weights: Floats, y: np.ndarray) -> Floats:
    """The same proportions, with a mean of 1 in the class whose rows weigh least.

    Any multiple of the weights gives the very same numbers, since they are rounded on the way.
    """
    proportions = np.where(weights > 0, (weights / weights.max()).clip(_MIN_PROPORTION), 0)
    proportions = proportions.astype(np.float32).astype(np.float64)
    return proportions / class_means(proportions, y).min()


def mean_one_by_class(weights: Floats, y: np.ndarray) -> Floats:
    """So that a penalty means the same for any weights. That only shifts a fit's log-odds."""
    return weights / class_means(weights, y)[y.astype(np.intp)]


def class_means(weights: Floats, y: np.ndarray, classes: int = 0) -> Floats:
    """Each class's mean weight, zeros apart. A class with no weight gets the mean of all rows."""
    totals, rows = np.bincount(y, weights, classes), np.bincount(y, weights > 0, classes)
    return np.where(rows > 0, totals / np.maximum(rows, 1), totals.sum() / rows.sum())
