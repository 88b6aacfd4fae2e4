"""An algorithm's curves in one case, from its stored scores."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.metrics.curves import calibration, thresholds
from adacost_bench.store.results import Cell, Run

GRID = np.linspace(0, 1, 51)

_CALIBRATION_BINS = 10


@dataclass(frozen=True, eq=False)
class Curves:
    """Each split has its own model, so its scores are ranked apart and the curves averaged."""

    precision: Floats  # At each recall of the `GRID`.
    cost: Floats  # At each of the `GRID`'s shares of the cost on the positives.
    calibration: tuple[Floats, Floats] | None  # Predicted and observed, over all splits together.


def curves_of(run: Run, cell: Cell) -> Curves | None:
    """None if no split has stored scores for both classes."""
    precisions, costs, probabilities = [], [], []
    for _, answers in run.answers(cell):
        weights = np.ones(len(answers.places)) if answers.weights is None else answers.weights
        if answers.are_probabilities:
            probabilities.append((answers.target, answers.scores, weights))
        curve = thresholds(answers.target, answers.scores, weights)
        if curve.has_both_classes:
            # A recall of 0 has no precision, so the curve starts at the first positive.
            precisions.append(curve.precision_at(np.maximum(GRID, 1e-12)))
            costs.append(curve.least_cost_at(GRID))
    if not precisions:
        return None
    calibrated = None
    if probabilities:
        positive, scores, weights = map(np.concatenate, zip(*probabilities, strict=True))
        calibrated = calibration(positive, scores, weights, _CALIBRATION_BINS)
    return Curves(np.mean(precisions, axis=0), np.mean(costs, axis=0), calibrated)
