"""The metrics that every run has. Each job stores their totals."""

import numpy as np
import pandas as pd

from adacost_bench.metrics.metric import Metric, Predictions, share


def _bahnsen(loss: pd.Series, flag_none: pd.Series, flag_every_row: pd.Series) -> pd.Series:
    """Savings as Bahnsen, Aouada and Ottersten define them, to compare with published figures."""
    return 1 - share(loss, np.minimum(flag_none, flag_every_row))


def _roc_auc(predictions: Predictions) -> tuple[float, float]:
    curve = predictions.thresholds
    if not curve.has_both_classes:
        return 0, 0
    return float(np.trapezoid(np.append(0, curve.recall), np.append(0, curve.false_alarm_rate))), 1


def _average_precision(predictions: Predictions) -> tuple[float, float]:
    """The area under the precision-recall curve, without interpolation."""
    curve = predictions.thresholds
    if not curve.has_both_classes:
        return 0, 0
    return float(np.diff(curve.recall, prepend=0) @ curve.precision), 1


def _brier(predictions: Predictions) -> tuple[float, float]:
    if not predictions.are_probabilities:
        return 0, 0
    scores, target = predictions.scores, predictions.target
    if predictions.many_classes:  # Brier's own definition, which sums over the classes.
        squares = np.square(scores - (target[:, None] == np.arange(scores.shape[1]))).sum(axis=1)
    else:
        squares = np.square(scores - target)
    return float(squares @ predictions.weights), predictions.weights.sum()


def _precision(predictions: Predictions) -> tuple[float, float]:
    flags = predictions.flags
    return predictions.count(flags & predictions.target), predictions.count(flags)


def _recall(predictions: Predictions) -> tuple[float, float]:
    positive = predictions.target
    return predictions.count(predictions.flags & positive), predictions.count(positive)


SAVINGS_BAHNSEN = Metric(
    "savings_bahnsen",
    "Savings (Bahnsen)",
    "Bahnsen's savings are against the cheaper of flagging no row and flagging every row, even"
    " those where a flag cannot pay.",
    ("savings_bahnsen.loss", "savings_bahnsen.flag_none", "savings_bahnsen.flag_every_row"),
    combine=_bahnsen,
)
FLAG_EVERY_ROW = SAVINGS_BAHNSEN.columns[-1]

_IN_ORDER_OF_COLUMNS = (
    SAVINGS_BAHNSEN,
    Metric(
        "roc_auc",
        "ROC AUC",
        "ROC AUC is the chance that a positive row scores above a negative one.",
        ("roc_auc.sum", "roc_auc.splits"),
        _roc_auc,
        of_positives=True,
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Average precision is the mean, over the positive rows, of the share of positives among"
        " the rows that score at least as high.",
        ("average_precision.sum", "average_precision.splits"),
        _average_precision,
        of_positives=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The Brier score is the mean squared error of the probabilities, so lower is better. An"
        " algorithm that gives only votes has none.",
        ("brier.squared_error", "brier.rows"),
        _brier,
        higher_is_better=False,
    ),
    Metric(
        "precision",
        "Precision",
        "Precision is the share of flagged rows that are positive.",
        ("precision.caught", "precision.flags"),
        _precision,
        of_positives=True,
    ),
    Metric(
        "recall",
        "Recall",
        "Recall is the share of positive rows that are flagged.",
        ("recall.caught", "recall.positives"),
        _recall,
        of_positives=True,
    ),
)

METRICS = {metric.name: metric for metric in _IN_ORDER_OF_COLUMNS}
