"""How far each feature and the score have moved from training: the population stability index."""

import numpy as np
import pandas as pd
from scipy.special import chdtri

from adacost_bench.base.arrays import Floats
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.model import Model

MODERATE, LARGE = 0.1, 0.25  # The limits that credit scoring has long used.
_FALSE_ALARM = 0.001  # For one column.
COLUMNS = ["column", "psi", "shift", "kind"]


def drift_of(model: Model, rows: Rows, scores: Floats) -> pd.DataFrame:
    """The score first, and then the features from the most moved. Empty without a profile."""
    if (profile := model.profile) is None:
        return pd.DataFrame(columns=COLUMNS)
    found = []
    for column in profile.score, *profile.features:
        is_score = column is profile.score
        values = scores if is_score else rows.X[column.name]
        if not is_score and column.name in model.unused_features and pd.isna(values).all():
            continue  # The table need not have it.
        psi = column.psi(values, rows.weights)
        # Two samples of one stream give a chi-square variable times this, so few rows drift more.
        bins = max(np.count_nonzero(column.shares) - 1, 1)
        chance = chdtri(bins, _FALSE_ALARM) * (1 / len(rows) + 1 / profile.rows)
        found.append((column.name, psi, _shift(psi, chance), "score" if is_score else "feature"))
    score, *features = found
    return pd.DataFrame([score, *sorted(features, key=lambda row: -row[1])], columns=COLUMNS)


def _shift(psi: float, chance: float) -> str:
    if psi < MODERATE:
        return "small"
    if psi < chance:
        return "too few rows to tell"
    return "moderate" if psi < LARGE else "large"
