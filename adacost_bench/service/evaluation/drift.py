"""How far each feature and the score have moved from training: the population stability index."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from adacost_bench.model.model import Model
from adacost_bench.service.evaluation.later_table import DecidedBatch

MODERATE, LARGE = 0.1, 0.25  # The limits that credit scoring has long used.
_FALSE_ALARM = 0.001  # For one column.
COLUMNS = ["column", "psi", "shift", "kind"]


class Drift:
    """Counts a table's rows in the bins of the model's profile, if it has one."""

    def __init__(self, model: Model) -> None:
        self._model, profile = model, model.profile
        self._columns = (profile.score, *profile.features) if profile else ()
        self._counts = [np.zeros(len(column.shares)) for column in self._columns]
        self._rows = 0

    def add(self, rows: DecidedBatch) -> None:
        self._rows += len(rows.batch)
        features = rows.batch.features.frame()
        scores = rows.choices if rows.scored is None else rows.scored.top_scores
        for index, column in enumerate(self._columns):
            values = features[column.name] if index else scores
            self._counts[index] += column.counts_of(values, rows.batch.weights)

    def table(self) -> pd.DataFrame:
        """The score first, and then the features from the most moved."""
        if (profile := self._model.profile) is None:
            return pd.DataFrame(columns=COLUMNS)
        found = []
        for column, counts in zip(self._columns, self._counts, strict=True):
            kind = "score" if column is profile.score else "feature"
            is_unused = kind == "feature" and column.name in self._model.unused_features
            if is_unused and not counts[:-1].any():
                continue  # It is blank throughout, and the table need not have it.
            psi = column.psi(counts)
            # Two samples of one stream give a chi-square variable times this: few rows drift more.
            bins = max(np.count_nonzero(column.shares) - 1, 1)
            chance = chdtri(bins, _FALSE_ALARM) * (1 / self._rows + 1 / profile.rows)
            found.append((column.name, psi, _shift(psi, chance), kind))
        score, *features = found
        return pd.DataFrame([score, *sorted(features, key=lambda row: -row[1])], columns=COLUMNS)


def _shift(psi: float, chance: float) -> str:
    if psi < MODERATE:
        return "small"
    if psi < chance:
        return "too few rows to tell"
    return "moderate" if psi < LARGE else "large"
