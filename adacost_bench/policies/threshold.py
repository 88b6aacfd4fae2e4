"""Flags above a score that training chose."""

import sys
from dataclasses import dataclass

from adacost_bench.base.arrays import Indices
from adacost_bench.base.stored import stored
from adacost_bench.policies.base import Policy, ScoredRows

NO_ROW, EVERY_ROW = sys.float_info.max, -sys.float_info.max  # A model file has no infinities.


@stored("policy.threshold")
@dataclass(frozen=True)
class Threshold(Policy):
    threshold: float | None = None  # None before training has chosen it.

    names_a_class = True

    def actions(self, rows: ScoredRows) -> Indices:
        assert self.threshold is not None
        return rows.costs.actions_for(rows.scores > self.threshold)

    def describe(self) -> str:
        why = "lost least on held-out training rows"
        if self.threshold in (NO_ROW, EVERY_ROW):
            rows = "no row" if self.threshold == NO_ROW else "every row where a flag can pay"
            return f"It flags {rows}, since that {why}."
        value = "" if self.threshold is None else f"{self.threshold:.6g}, "
        return f"It flags a row that scores above {value}the threshold that {why}."
