"""The area under the ROC curve."""

import numpy as np

from adacost_bench.metrics.metric import Decisions, Metric


def _measure(decisions: Decisions) -> tuple[float, float]:
    curve = decisions.thresholds
    if not curve.has_both_classes:
        return 0, 0
    return float(np.trapezoid(np.append(0, curve.recall), np.append(0, curve.false_alarm_rate))), 1


ROC_AUC = Metric(
    "roc_auc",
    "ROC AUC",
    "ROC AUC is the chance that a positive row scores above a negative one.",
    ("sum", "splits"),
    _measure,
)
