"""What a metric is given, and how its figures for several splits become one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.metrics.curves import Thresholds, thresholds


@dataclass(frozen=True, eq=False)
class Decisions:
    """A classifier's last round on some labelled rows."""

    positive: BoolArray
    scores: Floats
    are_probabilities: bool
    flags: BoolArray
    weights: Floats
    if_passed: Floats  # What each row loses without a flag, times its weight.
    if_flagged: Floats

    @cached_property
    def losses(self) -> Floats:
        return self.losses_of(self.flags)

    @cached_property
    def thresholds(self) -> Thresholds:
        return thresholds(self.positive, self.scores, self.weights)

    def losses_of(self, flags: BoolArray) -> Floats:
        return np.where(flags, self.if_flagged, self.if_passed)

    def count(self, chosen: BoolArray) -> float:
        """How many real rows these stand for."""
        return float(self.weights[chosen].sum())


def share(part: pd.Series, whole: pd.Series) -> pd.Series:
    """Empty where the whole is not positive: a share of a gain would have the wrong sign."""
    return part / whole.where(whole > 0)


def ratio_variance(losses: Floats, baseline: Floats) -> float:
    """Of Σ losses / Σ baseline over samples of rows, by the delta method."""
    whole = baseline.sum()
    if whole <= 0:
        return 0.0
    return float(np.square((losses - baseline * losses.sum() / whole) / whole).sum())


@dataclass(frozen=True)
class Metric:
    """Each split gives a few totals. They are added up over the splits, and then combined.

    So a metric that is a mean over the splits gives its value and 1, or 0 and 0 if it has none.
    """

    name: str  # Its column.
    title: str  # Its heading in a table.
    meaning: str  # A sentence for the notes under that table.
    totals: tuple[str, ...]  # Their names, which a result folder stores.
    measure: Callable[[Decisions], tuple[float, ...]]
    combine: Callable[..., pd.Series] = share
    higher_is_better: bool = True

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}.{total}" for total in self.totals]

    def totals_of(self, decisions: Decisions) -> dict[str, float]:
        return dict(zip(self.columns, map(float, self.measure(decisions)), strict=True))

    def of(self, totals: pd.DataFrame) -> pd.Series:
        return self.combine(*(totals[column] for column in self.columns))
