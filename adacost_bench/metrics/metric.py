"""What a metric is given, and how its figures for several splits become one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.metrics.curves import Thresholds, thresholds


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's answers for some labelled rows. Each array has an entry for each row."""

    target: np.ndarray  # Whether it is positive; or its class's index; or the number to predict.
    scores: Floats  # With many classes, a column for each.
    are_probabilities: bool
    flags: Any  # With many classes, the predicted class. None where no class is predicted.
    weights: Floats

    @property
    def many_classes(self) -> bool:
        return self.target.dtype.kind in "iu"

    @cached_property
    def thresholds(self) -> Thresholds:
        return thresholds(self.target, self.scores, self.weights)

    def count(self, chosen: BoolArray) -> float:
        """How many real rows these stand for."""
        return float(self.weights[chosen].sum())


def share(part: pd.Series, whole: pd.Series) -> pd.Series:
    """Empty where the whole is not positive: a share of a gain would have the wrong sign."""
    return part / whole.where(whole > 0)


@dataclass(frozen=True)
class Metric:
    """Each split gives a few totals. They are added up over the splits, and then combined.

    So a metric that is a mean over the splits gives its value and 1, or 0 and 0 if it has none.
    """

    name: str  # Its column in summary.csv.
    title: str  # Its heading in a table.
    meaning: str  # A sentence for the notes under that table.
    columns: tuple[str, ...]  # The names of its totals in a run's long table.
    # Gives the totals. None for a metric of money, whose totals are among a result's losses.
    measure: Callable[[Predictions], tuple[float, ...]] | None = None
    combine: Callable[..., pd.Series] = share
    higher_is_better: bool = True
    keys: dict[str, Any] | None = None  # The config's entry, for a function of the user's choice.
    of_positives: bool = False  # Then its totals are 0 for many classes, which gives no value.

    def totals_of(self, predictions: Predictions) -> dict[str, float]:
        if self.measure is None:
            return {}
        if self.of_positives and predictions.many_classes:
            return dict.fromkeys(self.columns, 0.0)
        return dict(zip(self.columns, map(float, self.measure(predictions)), strict=True))

    def of(self, totals: pd.DataFrame) -> pd.Series:
        return self.combine(*(totals[column] for column in self.columns))

    def value(self, predictions: Predictions) -> float:
        """On one set of rows, or NaN if they have none. A metric of money has no `measure`."""
        return float(self.of(pd.DataFrame([self.totals_of(predictions)])).iloc[0])
