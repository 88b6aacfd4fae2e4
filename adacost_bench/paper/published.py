"""The figures printed in the paper (Fan, Stolfo, Zhang and Chan, ICML 1999)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

RATIOS = range(2, 10)


class Size(NamedTuple):
    rows: int
    test_rows: int | None  # None for cross-validation.
    percent_positive: float


TABLE_1 = {
    "hypothyroid": Size(3163, None, 4.77),
    "boolean": Size(32768, None, 13.34),
    "dis": Size(2800, 972, 4.63),
    "crx": Size(690, None, 44.5),
    "breast-cancer": Size(699, None, 34.5),
    "wpbc": Size(198, None, 23.74),
}

_TABLE_2 = {
    "hypothyroid": {
        "cripper": (1.4, 1.8, 2.1, 2.5, 3.2, 3.1, 3.0, 3.0),
        "adaboost": (1.6, 2.0, 2.2, 2.7, 3.0, 2.8, 3.1, 3.2),
        "adacost": (1.2, 1.6, 1.8, 2.2, 2.5, 2.7, 2.7, 2.5),
    },
    "boolean": {
        "cripper": (13.8, 14.2, 15.4, 14.7, 13.9, 19.5, 18.0, 18.3),
        "adaboost": (10.5, 11.6, 10.9, 11.4, 9.3, 9.6, 9.6, 11.0),
        "adacost": (3.3, 5.0, 6.9, 7.3, 8.1, 8.5, 8.3, 8.1),
    },
    "dis": {
        "cripper": (2.3, 4.1, 5.0, 6.2, 6.5, 7.6, 6.7, 7.8),
        "adaboost": (2.6, 3.5, 4.3, 4.9, 7.0, 8.0, 7.6, 10.1),
        "adacost": (2.0, 3.1, 4.3, 4.4, 5.5, 6.7, 6.1, 7.1),
    },
    "crx": {
        "cripper": (14.0, 11.7, 11.1, 9.7, 9.8, 8.5, 8.1, 7.7),
        "adaboost": (10.5, 12.4, 11.2, 9.9, 7.4, 8.1, 10.6, 11.1),
        "adacost": (5.4, 12.1, 11.3, 10.0, 7.3, 4.9, 8.7, 8.9),
    },
    "breast-cancer": {
        "cripper": (4.4, 3.7, 3.8, 4.1, 3.5, 3.5, 3.3, 3.2),
        "adaboost": (3.2, 3.4, 4.8, 4.6, 3.6, 3.2, 3.5, 3.1),
        "adacost": (1.7, 1.8, 3.1, 4.2, 2.2, 3.2, 2.2, 3.0),
    },
    "wpbc": {
        "cripper": (35.8, 38.9, 36.7, 35.0, 31.2, 28.6, 24.6, 25.5),
        "adaboost": (43.7, 35.1, 33.5, 34.5, 18.7, 28.6, 24.8, 27.1),
        "adacost": (34.0, 20.5, 35.7, 22.6, 11.1, 28.8, 25.1, 25.7),
    },
}

# The table's columns (C-B) and (C-P): AdaCost's %loss less each other's, taken before rounding.
_DIFFERENCES = {
    "hypothyroid": {
        "adaboost": (-0.4, -0.3, -0.4, -0.4, -0.6, -0.1, -0.4, -0.7),
        "cripper": (-0.2, -0.2, -0.3, -0.3, -0.7, -0.4, -0.3, -0.5),
    },
    "boolean": {
        "adaboost": (-7.2, -6.6, -4.0, -4.1, -1.3, -1.1, -1.3, -3.0),
        "cripper": (-10.6, -9.2, -8.5, -7.4, -5.8, -11.0, -9.6, -10.2),
    },
    "dis": {
        "adaboost": (-0.6, -0.4, 0.0, -0.5, -1.5, -1.2, -1.5, -3.0),
        "cripper": (-0.3, -1.0, -0.7, -1.8, -1.0, -0.9, -0.6, -0.7),
    },
    "crx": {
        "adaboost": (-5.1, -0.3, 0.1, 0.1, -0.1, -3.2, -2.0, -2.2),
        "cripper": (-8.6, 0.4, 0.2, 0.3, -2.5, -3.6, 0.6, 1.2),
    },
    "breast-cancer": {
        "adaboost": (-1.4, -1.6, -1.8, -0.4, -1.4, -0.1, -1.4, -0.1),
        "cripper": (-2.7, -1.9, -0.7, 0.1, -1.3, -0.3, -1.1, -0.2),
    },
    "wpbc": {
        "adaboost": (-9.7, -14.6, 2.1, -12.0, -7.6, 0.1, 0.4, -1.4),
        "cripper": (-1.8, -18.4, -1.0, -12.4, -20.1, 0.2, 0.5, 0.2),
    },
}


def table_2() -> pd.DataFrame:
    """%loss, with a row for each data set and ratio and a column for each algorithm."""
    return _by_cell(_TABLE_2)


def differences() -> pd.DataFrame:
    """AdaCost's %loss less that of each other algorithm, laid out as `table_2`."""
    return _by_cell(_DIFFERENCES)


def wins(*rivals: str) -> int:
    """The cells in which AdaCost beats all of these. The rounded losses would miss a narrow win."""
    return int((differences()[list(rivals)] < 0).all(axis=1).sum())


def _by_cell(table: Mapping[str, Mapping[str, Sequence[float]]]) -> pd.DataFrame:
    index = pd.Index(RATIOS, dtype=float)
    frames = {name: pd.DataFrame(columns, index) for name, columns in table.items()}
    return pd.concat(frames, names=["dataset", "setting"])
