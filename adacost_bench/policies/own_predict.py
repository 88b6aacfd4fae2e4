"""Flags as the `predict` of a user's own class says."""

from dataclasses import dataclass

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.stored import stored
from adacost_bench.policies.base import Policy, ScoredRows


@stored("policy.own-predict")
@dataclass(frozen=True)
class OwnPredict(Policy):
    def flags(self, rows: ScoredRows) -> BoolArray:
        assert rows.own_flags is not None
        return rows.costs.allow(rows.own_flags)

    def describe(self) -> str:
        return "It flags the rows that its own predict method calls positive, if a flag can pay."
