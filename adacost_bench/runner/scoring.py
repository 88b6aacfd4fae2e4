"""One fit on a split's training rows, scored on its test rows at every round.

A job's key covers this module and what it imports, except what `code_digest` says that no job runs.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from adacost_bench.losses.result import result_of
from adacost_bench.model.fitting import ModelSpec, fit_models
from adacost_bench.runner.split_rows import SplitRows
from adacost_bench.store.results import Result

Item = TypeVar("Item")


def score_split(spec: ModelSpec, rows: SplitRows) -> list[Result]:
    """A result for each of the cost models."""
    dataset, train = rows.training()
    weights = None if dataset.weights is None else dataset.weights[train]
    training_mean, results = float(np.average(dataset.y[train], weights=weights)), []
    for (model, facts), seconds in _timed(fit_models(spec, dataset, train, rows.recipe)):
        with rows.testing(model) as test:
            result = result_of(
                *(*test, training_mean),
                train_rows=len(train),
                cpu_seconds=seconds,
                skipped_rounds=facts.skipped_rounds,
                training_cost=facts.training_cost,
                bound=facts.bound,
                choice=facts.choice,
            )
        results.append(result)
    shared = sum(result.cpu_seconds for result in results) / len(results)
    return [replace(result, cpu_seconds=shared) for result in results]


def _timed(items: Iterator[Item]) -> Iterator[tuple[Item, float]]:
    # The thread's time, since a cluster's worker may run several jobs in one process.
    start = time.thread_time()
    for item in items:
        yield item, time.thread_time() - start
        start = time.thread_time()
