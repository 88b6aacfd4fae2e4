"""A model's `Result` on some labelled rows."""

from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.datasets.rows import Rows
from adacost_bench.metrics.daily import by_day
from adacost_bench.metrics.decisions import Decisions, ratio_variance
from adacost_bench.metrics.outcomes import is_budgeted
from adacost_bench.metrics.standard import METRICS, SAVINGS_BAHNSEN
from adacost_bench.model.model import Model
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import Result
from adacost_bench.tables.features import Features


def result_of(
    model: Model, rows: Rows, places: Indices, training_mean: float, **facts: Any
) -> Result:
    """`places` are the rows' numbers in their table, and `facts` the fields that the fit knows."""
    weights = np.ones(len(rows)) if rows.weights is None else np.asarray(rows.weights)
    if model.policy is None:
        figures, answers = _squared_errors(model, rows, weights, training_mean)
    else:
        figures, answers = _losses(model, rows, weights)
    figures["totals"]["test_weight"] = float(weights.sum())
    return Result(
        setting=model.cost_model.setting,
        test_rows=len(places),
        answers=Answers(np.asarray(places), rows.y, weights=rows.weights, **answers),
        **figures,
        **facts,
    )


def _losses(model: Model, rows: Rows, weights: Floats) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields of the `Result`, and those of its `Answers`."""
    assert model.policy is not None
    scored, positive = model.score(rows), rows.y
    costs, nothing = scored.costs, np.zeros_like(positive)
    factors = weights * costs.factors(positive)
    if_passed, if_flagged = (weights * costs.losses(positive, it) for it in (nothing, ~nothing))

    rounds: dict[str, list[float]] = {"loss": [], "excess": [], "flagged": [], "errors": []}
    for flags in model.staged_flags(rows, scored):
        wrong = flags != positive
        rounds["loss"].append(float(np.where(flags, if_flagged, if_passed).sum()))
        rounds["excess"].append(float(factors[wrong].sum()))
        rounds["flagged"].append(float(weights @ flags))
        rounds["errors"].append(float(weights @ wrong))

    last = Decisions(
        positive, scored.scores, scored.are_probabilities, flags, weights, if_passed, if_flagged
    )
    flag_all = last.losses_of(costs.allow(~nothing))
    figures = rounds | {
        "reference_excess": model.cost_model.reference_excess(costs, positive, rows.weights),
        "loss_flag_none": float(if_passed.sum()),
        "loss_flag_all": float(flag_all.sum()),
        "totals": _totals(last, flag_all, is_budgeted(model)),
    }
    answers = {
        "scores": scored.scores,
        "flags": flags,
        "are_probabilities": scored.are_probabilities,
        "mistake_costs": factors[wrong],
    }
    if rows.dates is not None:
        savings = scored.expected_savings
        wanted = model.policy.without_budget.flags(scored) & (savings > 0)  # As a budget has it.
        answers |= by_day(last, rows.dates, wanted, savings)
    return figures, answers


def _totals(decisions: Decisions, flag_all: Floats, budgeted: bool) -> dict[str, float]:
    """Those of the metrics, and what the savings and intervals of a report need."""
    flag_none = decisions.if_passed
    baseline = flag_none if budgeted else min(flag_none, flag_all, key=np.sum)
    totals = {
        "budgeted": float(budgeted),
        "least_loss": float(np.minimum(flag_none, flag_all).sum()),
        "most_loss": float(np.maximum(flag_none, flag_all).sum()),
        "savings_variance": ratio_variance(decisions.losses, baseline),
    }
    money = decisions.losses, flag_none, decisions.if_flagged
    for column, losses in zip(SAVINGS_BAHNSEN.columns, money, strict=True):
        totals[column] = float(losses.sum())
    for metric in METRICS.values():
        totals |= metric.totals_of(decisions)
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
        "totals": {"least_loss": 0.0, "savings_variance": ratio_variance(squares, reference)},
    }
    return figures, {"scores": predicted}
