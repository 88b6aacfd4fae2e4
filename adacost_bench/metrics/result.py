"""A model's `Result` on some labelled rows."""

from typing import Any

import numpy as np

from adacost_bench.base.arrays import BoolArray, Indices
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.model import Model
from adacost_bench.store.results import Result
from adacost_bench.tables.features import Features


def result_of(
    model: Model, rows: Rows, places: Indices, training_mean: float, **facts: Any
) -> Result:
    """`places` are the rows' numbers in their table, and `facts` the fields that the fit knows."""
    if model.policy is None:
        figures = _squared_errors(model, rows, training_mean)
    else:
        figures = _losses(model, rows)
    return Result(setting=model.cost_model.setting, test_rows=len(places), **figures, **facts)


def _losses(model: Model, rows: Rows) -> dict[str, Any]:
    scored, positive = model.score(rows), rows.y
    costs = scored.costs
    factors = costs.factors(positive)
    nothing = np.zeros_like(positive)
    if_passed, if_flagged = costs.losses(positive, nothing), costs.losses(positive, ~nothing)

    def loss(flags: BoolArray) -> float:
        return float(np.where(flags, if_flagged, if_passed).sum())

    rounds: dict[str, list[float]] = {"loss": [], "excess": [], "flagged": [], "errors": []}
    for flags in model.staged_flags(rows, scored):
        wrong = flags != positive
        rounds["loss"].append(loss(flags))
        rounds["excess"].append(float(factors[wrong].sum()))
        rounds["flagged"].append(int(flags.sum()))
        rounds["errors"].append(int(wrong.sum()))
    return rounds | {
        "reference_excess": model.cost_model.reference_excess(costs, positive),
        "loss_flag_none": loss(nothing),
        "loss_flag_all": loss(costs.allow(~nothing)),
    }


def _squared_errors(model: Model, rows: Rows, training_mean: float) -> dict[str, Any]:
    stages = model.scorer.staged_scores(Features.of(rows.X))
    loss = [float(np.square(rows.y - predicted).sum()) for predicted in stages]
    if not np.isfinite(loss).all():
        raise ArithmeticError("The model's predictions, or their squared errors, are not finite.")
    reference = float(np.square(rows.y - training_mean).sum())
    no_decisions = dict.fromkeys(("loss_flag_none", "loss_flag_all", "flagged", "errors"))
    return no_decisions | {"loss": loss, "excess": loss, "reference_excess": reference}
