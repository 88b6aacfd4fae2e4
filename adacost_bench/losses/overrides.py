"""What each override did: the rows that it decided, and the money that it saved or cost."""

from dataclasses import replace

from adacost_bench.losses.decisions import Decisions
from adacost_bench.policies import Budget, Policy
from adacost_bench.policies.rules import Overrides, first_matches

FIGURES = ("rows", "changed", "saved")


def total_name(index: int, figure: str) -> str:
    return f"override.{index}.{figure}"


def override_totals(decisions: Decisions) -> dict[str, float]:
    """The rows are decided again without each override, so a budget's freed places count too."""
    overrides, scored = decisions.policy.without_budget, decisions.scored
    if not isinstance(overrides, Overrides):
        return {}
    matches, totals = first_matches(overrides.rules, scored), dict[str, float]()
    for index in range(len(overrides.rules)):
        own, otherwise = matches == index, decisions.actions
        if own.any():
            otherwise = _within(decisions.policy, overrides.without(index)).actions(scored)
        figures = (
            decisions.weights[own],
            decisions.weights[own & (otherwise != decisions.actions)],
            decisions.losses_of(otherwise) - decisions.losses,
        )
        for figure, values in zip(FIGURES, figures, strict=True):
            totals[total_name(index, figure)] = float(values.sum())
    return totals


def _within(budgets: Policy, policy: Policy) -> Policy:
    if isinstance(budgets, Budget):
        return replace(budgets, policy=_within(budgets.policy, policy))
    return policy
