"""The decision of least expected cost."""

from dataclasses import dataclass

from adacost_bench.base.arrays import BoolArray
from adacost_bench.base.stored import stored
from adacost_bench.policies.base import Policy, ScoredRows


@stored("policy.expected-cost")
@dataclass(frozen=True)
class ExpectedCost(Policy):
    def flags(self, rows: ScoredRows) -> BoolArray:
        return rows.costs.allow(rows.costs.cheaper_to_flag(rows.scores))

    def describe(self) -> str:
        return "It flags a row when its chance of being positive makes a flag the cheaper choice."
