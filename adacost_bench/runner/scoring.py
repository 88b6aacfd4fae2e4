"""One fit on a split's training rows, scored on its test rows at every round.

This module's code is a part of every job's key, so an edit to it reruns everything.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from adacost_bench.algorithms.base import Algorithm, Training
from adacost_bench.algorithms.decisions import diagnostics, staged_flags, staged_predictions
from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.costs import CostModel, SquaredError
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.splits import Rows, Split
from adacost_bench.store.results import Result


def evaluate(
    algorithm: Algorithm,
    estimator: BaseEstimator,
    dataset: Dataset,
    split: Split,
    cost_models: Sequence[CostModel],
) -> list[Result]:
    """A result for each of the cost models."""
    training = training_rows(dataset, split.train, cost_models)
    X, y = _take(dataset.X, split.test), np.asarray(dataset.y)[split.test]
    fits = _timed(algorithm, clone(estimator), training)
    results = []
    for cost_model, (model, seconds) in zip(cost_models, fits, strict=True):
        if isinstance(cost_model, SquaredError):
            scores = _squared_errors(model, X, y, training.y.mean())
        else:
            scores = _losses(model, X, y, cost_model, _take(dataset.cost_columns, split.test))
        rows = len(split.train), len(split.test)
        facts = scores | diagnostics(model)
        results.append(Result(cost_model.setting, *rows, cpu_seconds=seconds, **facts))
    shared = sum(result.cpu_seconds for result in results) / len(results)
    return [replace(result, cpu_seconds=shared) for result in results]


def training_rows(dataset: Dataset, rows: Rows, cost_models: Sequence[CostModel]) -> Training:
    cost_columns = _take(dataset.cost_columns, rows)
    return Training(
        _take(dataset.X, rows),
        np.asarray(dataset.y)[rows],
        [model.costs(cost_columns) for model in cost_models if not isinstance(model, SquaredError)],
        None if dataset.dates is None else np.asarray(dataset.dates)[rows],
    )


def _take(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    return table.take(rows).reset_index(drop=True)


def _timed(
    algorithm: Algorithm, estimator: BaseEstimator, training: Training
) -> Iterator[tuple[BaseEstimator, float]]:
    # The thread's time, since a cluster's worker may run several jobs in one process.
    start = time.thread_time()
    for model in algorithm.fit(estimator, training):
        yield model, time.thread_time() - start
        start = time.thread_time()


def _losses(
    model: BaseEstimator, X: pd.DataFrame, positive: BoolArray, cost_model: CostModel, table: Any
) -> dict[str, Any]:
    costs = cost_model.costs(table)
    factors = costs.factors(positive)
    nothing = np.zeros_like(positive)
    if_passed, if_flagged = costs.losses(positive, nothing), costs.losses(positive, ~nothing)

    def loss(flags: BoolArray) -> float:
        return float(np.where(flags, if_flagged, if_passed).sum())

    rounds: dict[str, list[float]] = {"loss": [], "excess": [], "flagged": [], "errors": []}
    for flags in staged_flags(model, X, costs):
        wrong = flags != positive
        rounds["loss"].append(loss(flags))
        rounds["excess"].append(float(factors[wrong].sum()))
        rounds["flagged"].append(int(flags.sum()))
        rounds["errors"].append(int(wrong.sum()))
    return rounds | {
        "reference_excess": cost_model.reference_excess(costs, positive),
        "loss_flag_none": loss(nothing),
        "loss_flag_all": loss(costs.allow(~nothing)),
    }


def _squared_errors(
    model: BaseEstimator, X: pd.DataFrame, y: Floats, training_mean: float
) -> dict[str, Any]:
    loss = [float(np.square(y - predicted).sum()) for predicted in staged_predictions(model, X)]
    if not np.isfinite(loss).all():
        raise ArithmeticError("The model's predictions, or their squared errors, are not finite.")
    reference = float(np.square(y - training_mean).sum())
    no_decisions = dict.fromkeys(("loss_flag_none", "loss_flag_all", "flagged", "errors"))
    return no_decisions | {"loss": loss, "excess": loss, "reference_excess": reference}
