"""The precision of the flags."""

from adacost_bench.metrics.metric import Decisions, Metric


def _measure(decisions: Decisions) -> tuple[float, float]:
    return decisions.count(decisions.flags & decisions.positive), decisions.count(decisions.flags)


PRECISION = Metric(
    "precision",
    "Precision",
    "Precision is the share of flagged rows that are positive.",
    ("caught", "flags"),
    _measure,
)
