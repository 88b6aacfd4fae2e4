"""An algorithm's curves in one case, from its stored scores."""

from dataclasses import dataclass

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.metrics.curves import brier_curve, calibration, thresholds
from adacost_bench.store.results import Cell, Run

GRID = np.linspace(0, 1, 51)
FINE_GRID = np.linspace(0, 1, 201)

_CALIBRATION_BINS = 10


@dataclass(frozen=True, eq=False)
class Curves:
    """Each split has its own model, so its scores are ranked apart and the curves averaged."""

    # Many classes have none of the first three.
    precision: Floats | None = None  # At each recall of the `GRID`.
    # The normalised cost at each of the `GRID`'s shares of the cost on the positives.
    own_cost: Floats | None = None  # Of the algorithm's own flags.
    least_cost: Floats | None = None  # Of the threshold that is best on the test rows.
    # For probabilities only, over all splits together.
    calibration: tuple[Floats, Floats] | None = None  # Predicted and observed.
    brier: Floats | None = None  # On the `FINE_GRID`.


def curves_of(run: Run, cell: Cell) -> Curves | None:
    """None if no split has stored scores for both classes."""
    if run.datasets[cell[0]].classes:
        return _of_many_classes(run, cell)
    by_split, probabilities = [], []
    for _, answers in run.answers(cell):
        positive = answers.target
        weights = np.ones(len(positive)) if answers.weights is None else answers.weights
        if answers.are_probabilities:
            probabilities.append((positive, answers.scores, weights))
        curve = thresholds(positive, answers.scores, weights)
        if curve.has_both_classes:
            wrong = weights * (answers.flags != positive)
            missed, alarms = (
                wrong[rows].sum() / weights[rows].sum() for rows in (positive, ~positive)
            )
            # A recall of 0 has no precision, so the curve starts at the first positive.
            precision = curve.precision_at(np.maximum(GRID, 1e-12))
            own_cost = GRID * missed + (1 - GRID) * alarms
            by_split.append((precision, own_cost, curve.least_cost_at(GRID)))
    if not by_split:
        return None
    precision, own_cost, least_cost = np.mean(by_split, axis=0)
    if len(run.datasets[cell[0]].actions) > 2:  # A cost curve knows only misses and false alarms.
        own_cost = least_cost = None
    if not probabilities:
        return Curves(precision, own_cost, least_cost)
    positive, scores, weights = map(np.concatenate, zip(*probabilities, strict=True))
    calibrated = calibration(positive, scores, weights, _CALIBRATION_BINS)
    brier = brier_curve(positive, scores, weights, FINE_GRID)
    return Curves(precision, own_cost, least_cost, calibrated, brier)


def _of_many_classes(run: Run, cell: Cell) -> Curves | None:
    """Each probability of each row counts as a forecast of its own."""
    forecasts = []
    for _, answers in run.answers(cell):
        if answers.are_probabilities:
            rows, classes = answers.scores.shape
            weights = np.ones(rows) if answers.weights is None else answers.weights
            came_true = answers.target[:, None] == np.arange(classes)
            forecasts.append((came_true.ravel(), answers.scores.ravel(), weights.repeat(classes)))
    if not forecasts:
        return None
    came_true, scores, weights = map(np.concatenate, zip(*forecasts, strict=True))
    return Curves(calibration=calibration(came_true, scores, weights, _CALIBRATION_BINS))
