"""From scores and costs to actions."""

from adacost_bench.policies.base import Policy, ScoredRows
from adacost_bench.policies.budget import Budget
from adacost_bench.policies.budget_options import BudgetOptions, Budgets
from adacost_bench.policies.by_score import ExpectedCost, OwnPredict, Vote

__all__ = [
    "Budget",
    "BudgetOptions",
    "Budgets",
    "ExpectedCost",
    "OwnPredict",
    "Policy",
    "ScoredRows",
    "Vote",
]
