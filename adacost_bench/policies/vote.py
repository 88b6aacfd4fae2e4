"""Flags by the sign of the vote."""

from dataclasses import dataclass

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.stored import stored
from adacost_bench.policies.base import Policy, ScoredRows


@stored("policy.vote")
@dataclass(frozen=True)
class Vote(Policy):
    def flags(self, rows: ScoredRows) -> BoolArray:
        return rows.costs.allow(rows.scores > 0)

    def describe(self) -> str:
        return "It flags a row whose score is above 0, if a flag can pay."
