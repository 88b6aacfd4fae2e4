"""A model's answers for some rows, measured against their labels.

A new metric is a file that defines a `Metric`, and a line at the end of the table below.
"""

from adacost_bench.metrics.average_precision import AVERAGE_PRECISION
from adacost_bench.metrics.brier import BRIER
from adacost_bench.metrics.precision import PRECISION
from adacost_bench.metrics.recall import RECALL
from adacost_bench.metrics.roc_auc import ROC_AUC
from adacost_bench.metrics.savings_bahnsen import SAVINGS_BAHNSEN

# In the order of their columns.
METRICS = {
    metric.name: metric
    for metric in (
        SAVINGS_BAHNSEN,
        ROC_AUC,
        AVERAGE_PRECISION,
        BRIER,
        PRECISION,
        RECALL,
    )
}

TOTALS = [column for metric in METRICS.values() for column in metric.columns]
