"""A table that is ready for an experiment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every array and frame has one entry a row, in one order, under a default index."""

    name: str
    X: pd.DataFrame  # Features: float64 with NaN, or `category` with text categories.
    y: np.ndarray  # Booleans, true for a positive; float64 for regression.
    cost_columns: pd.DataFrame  # The float64 columns that cost models read. It may have none.
    amount: str | None = None  # The cost column that holds the amount; it is a feature too.
    dates: np.ndarray | None = None  # datetime64 without a zone.
    is_test: np.ndarray | None = None  # Booleans, where the set comes with its own test rows.
    synthetic: bool = False
    caveat: str = ""  # A sentence that every table of results on this set must carry.
