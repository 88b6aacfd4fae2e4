"""The Brier score."""

import numpy as np

from adacost_bench.metrics.metric import Decisions, Metric


def _measure(decisions: Decisions) -> tuple[float, float]:
    if not decisions.are_probabilities:
        return 0, 0
    squares = np.square(decisions.scores - decisions.positive)
    return float(squares @ decisions.weights), decisions.weights.sum()


BRIER = Metric(
    "brier",
    "Brier score",
    "The Brier score is the mean squared error of the probabilities, so lower is better. An"
    " algorithm that gives only votes has none.",
    ("squared_error", "rows"),
    _measure,
    higher_is_better=False,
)
