"""From scores and costs to flags."""

from adacost_bench.policies.base import Policy, ScoredRows
from adacost_bench.policies.budget import Budget, BudgetOptions
from adacost_bench.policies.expected_cost import ExpectedCost
from adacost_bench.policies.own_predict import OwnPredict
from adacost_bench.policies.vote import Vote

__all__ = ["Budget", "BudgetOptions", "ExpectedCost", "OwnPredict", "Policy", "ScoredRows", "Vote"]
