"""The area under the precision-recall curve, without interpolation."""

import numpy as np

from adacost_bench.metrics.metric import Decisions, Metric


def _measure(decisions: Decisions) -> tuple[float, float]:
    curve = decisions.thresholds
    if not curve.has_both_classes:
        return 0, 0
    return float(np.diff(curve.recall, prepend=0) @ curve.precision), 1


AVERAGE_PRECISION = Metric(
    "average_precision",
    "Average precision",
    "Average precision is the mean, over the positive rows, of the share of positives among the"
    " rows that score at least as high.",
    ("sum", "splits"),
    _measure,
)
