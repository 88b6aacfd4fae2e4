"""A model's scores for made-up rows, which show that it works and whether it has changed."""

import warnings

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.model.model import Model
from adacost_bench.tables.features import Columns, Features

_NUMBERS = np.array([1, 0, 0.1, 0.5, 2, 5, 10, 20, 50, 100, 300, 1000, 10_000])
_ROWS = 26


def trial_scores(model: Model, rows: int = _ROWS) -> Floats:
    """Files hold these scores, so the rows must never change."""
    own, more = model.schema.columns, tuple(model.history.names) if model.history else ()
    columns = Columns(own.names + more, own.categories + (None,) * len(more))
    matrix = np.empty((rows, len(columns.names)), order="F")
    for at, known in enumerate(columns.categories):
        choices = _NUMBERS if known is None else np.arange(len(known)) if known else [np.nan]
        matrix[:, at] = np.take(choices, np.arange(rows) * (at % 12 + 1), mode="wrap")
    with warnings.catch_warnings(action="ignore"):  # The rows may be far from any real ones.
        return model.scorer.scores(Features(columns, matrix))
