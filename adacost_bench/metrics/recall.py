"""The recall of the flags."""

from adacost_bench.metrics.metric import Decisions, Metric


def _measure(decisions: Decisions) -> tuple[float, float]:
    positive = decisions.positive
    return decisions.count(decisions.flags & positive), decisions.count(positive)


RECALL = Metric(
    "recall",
    "Recall",
    "Recall is the share of positive rows that are flagged.",
    ("caught", "positives"),
    _measure,
)
