"""Predictions with what each decision would lose."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.metrics.metric import Predictions


@dataclass(frozen=True, eq=False)
class Decisions(Predictions):
    if_passed: Floats  # What each row loses without a flag, times its weight.
    if_flagged: Floats

    @cached_property
    def losses(self) -> Floats:
        return self.losses_of(self.flags)

    def losses_of(self, flags: BoolArray) -> Floats:
        return np.where(flags, self.if_flagged, self.if_passed)


def ratio_variance(losses: Floats, baseline: Floats) -> float:
    """Of Σ losses / Σ baseline over samples of rows, by the delta method."""
    whole = baseline.sum()
    if whole <= 0:
        return 0.0
    return float(np.square((losses - baseline * losses.sum() / whole) / whole).sum())
