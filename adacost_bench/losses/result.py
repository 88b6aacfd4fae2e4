"""A model's `Result` on some labelled rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.costs import CostModel, Costs
from adacost_bench.datasets.rows import Rows
from adacost_bench.losses import segments
from adacost_bench.losses.daily import by_day
from adacost_bench.losses.decisions import Decisions, ratio_variance
from adacost_bench.losses.overrides import override_totals
from adacost_bench.metrics.standard import METRICS, SAVINGS_BAHNSEN
from adacost_bench.model.model import Model
from adacost_bench.policies import Budget
from adacost_bench.policies.periods import period_numbers
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Result
from adacost_bench.tables.features import Features


def result_of(
    model: Model, rows: Rows, places: Indices, training_mean: float, **facts: Any
) -> Result:
    """`places` are the rows' numbers in their table, and `facts` the fields that the fit knows."""
    if (policy := model.policy) is None:
        weights = np.ones(len(rows)) if rows.weights is None else np.asarray(rows.weights)
        figures, answers = _squared_errors(model, rows, weights, training_mean)
        stored = Answers(
            np.asarray(places), rows.y, weights=rows.weights, blocks=rows.blocks, **answers
        )
        squares = np.square(rows.y - stored.scores)
        figures["segments"] = _segments(rows, lambda: {segments.LOSS: (squares, 1.0)})
        return Result(None, test_rows=len(places), answers=stored, **figures, **facts)
    by_round = (
        Decisions(policy, scored, policy.actions(scored), rows.y)
        for scored in model.score_by_round(rows)
    )
    return result_of_decisions(model.cost_model, by_round, places, rows, **facts)


def result_of_decisions(
    cost_model: CostModel,
    by_round: Iterable[Decisions],
    places: Indices,
    rows: Rows | None = None,
    **facts: Any,
) -> Result:
    """`rows` add their segments and their blocks."""
    rounds: dict[str, Any] = {"loss": [], "excess": [], "flagged": [], "errors": []}
    for last in by_round:
        rounds["loss"].append(float(last.losses.sum()))
        rounds["excess"].append(float(last.mistake_costs.sum()))
        rounds["flagged"].append(float(last.weights @ (last.actions != 0)))
        rounds["errors"].append(float(last.weights @ last.mistaken))
    scored, answers = last.scored, _answers(last, places, cost_model.names_actions)
    return Result(
        setting=cost_model.setting,
        test_rows=len(places),
        reference_excess=cost_model.reference_excess(scored.costs, last.y, scored.weights),
        loss_flag_none=float(last.flag_none.sum()),
        loss_flag_all=float(last.flag_all.sum()),
        totals=_totals(last) | _one_more_place(last) | override_totals(last),
        segments=_segments(rows, lambda: segments.decision_measures(cost_model, last)),
        answers=replace(answers, blocks=None if rows is None else rows.blocks),
        **rounds,
        **facts,
    )


def _segments(rows: Rows | None, measures: Callable[[], segments.Measures]) -> dict[str, list[Any]]:
    if rows is None or rows.segments is None:
        return {}
    sums = segments.block_sums(rows.segments, measures(), rows.weights, rows.blocks)
    return {str(name): values.tolist() for name, values in segments.group_sums(sums).items()}


def _answers(decisions: Decisions, places: Indices, names_actions: bool) -> Answers:
    scored = decisions.scored
    more: dict[str, Any] = {} if scored.dates is None else by_day(decisions, scored.dates)
    if names_actions:
        more |= {
            "actions": decisions.actions,
            "mistaken": decisions.mistaken,
            "rows_by_outcome": decisions.by_class_and_action(decisions.weights),
            "loss_by_outcome": decisions.by_class_and_action(decisions.losses),
            "constant_losses": decisions.by_action.sum(axis=0),
        }
    return Answers(
        places=np.asarray(places),
        target=decisions.y,
        scores=scored.scores,
        flags=decisions.predictions.flags,
        weights=scored.weights,
        are_probabilities=scored.are_probabilities,
        mistake_costs=decisions.mistake_costs,
        **more,
    )


def _totals(decisions: Decisions) -> dict[str, float]:
    """Those of the metrics, and what the savings and intervals of a report need."""
    flag_none, flag_all, budgeted = (
        decisions.flag_none,
        decisions.flag_all,
        decisions.policy.budgets,
    )
    baseline = flag_none if budgeted else min(flag_none, flag_all, key=np.sum)
    is_yes_or_no = isinstance(decisions.scored.costs, Costs)
    open_to_a_row = np.column_stack([flag_none, flag_all]) if is_yes_or_no else decisions.by_action
    totals = {
        "budgeted": float(bool(budgeted)),
        "least_loss": float(open_to_a_row.min(axis=1).sum()),
        "most_loss": float(open_to_a_row.max(axis=1).sum()),
        "savings_variance": ratio_variance(decisions.losses, baseline),
    }
    first, *others = (float(losses.sum()) for losses in decisions.by_action.T)
    if not is_yes_or_no:  # Which of them is best over all splits is for the report to find.
        totals |= {f"constant_loss.{index}": loss for index, loss in enumerate(others, 1)}
    money = decisions.losses.sum(), first, min(others)
    totals |= zip(SAVINGS_BAHNSEN.columns, map(float, money), strict=True)
    for metric in METRICS.values():
        totals |= metric.totals_of(decisions.predictions)
    return totals | {"test_weight": float(decisions.weights.sum())}


def _one_more_place(decisions: Decisions) -> dict[str, float]:
    """For each budget, what one more place in every period would save, and is expected to."""
    policy, scored = decisions.policy, decisions.scored
    if not isinstance(policy, Budget):
        return {}
    rows, totals = np.arange(len(scored)), dict[str, float]()
    for index, budget in enumerate(policy.budgets):
        actions = policy.spend(scored, one_more=budget)
        expected = scored.savings[rows, actions] - scored.savings[rows, decisions.actions]
        periods = period_numbers(budget.per, scored.dates, len(scored))
        totals |= {
            f"budget.{index}.periods": float(len(np.unique(periods))),
            f"budget.{index}.expected": float((decisions.weights * expected).sum()),
            f"budget.{index}.saved": float((decisions.losses - decisions.losses_of(actions)).sum()),
        }
    return totals


def _squared_errors(
    model: Model, rows: Rows, weights: Floats, training_mean: float
) -> tuple[dict[str, Any], dict[str, Any]]:
    loss = []
    for predicted in model.scorer.staged_scores(Features.of(rows.X)):
        squares = weights * np.square(rows.y - predicted)
        loss.append(float(squares.sum()))
    if not np.isfinite(loss).all():
        raise ArithmeticError("The model's predictions, or their squared errors, are not finite.")
    reference = weights * np.square(rows.y - training_mean)
    figures = {
        **dict.fromkeys(("loss_flag_none", "loss_flag_all", "flagged", "errors")),
        "loss": loss,
        "excess": loss,
        "reference_excess": float(reference.sum()),
        "totals": {
            "least_loss": 0.0,
            "savings_variance": ratio_variance(squares, reference),
            "test_weight": float(weights.sum()),
        },
    }
    return figures, {"scores": predicted}
