"""Further metrics for a finished run, from its stored answers. Nothing is fitted again."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.costs import COST_MODELS
from adacost_bench.metrics import METRICS
from adacost_bench.metrics.metric import Metric, Predictions
from adacost_bench.metrics.optional import LOSSES, check_metric, metric_of
from adacost_bench.store.answers import Answers
from adacost_bench.store.results import DatasetInfo, Run
from adacost_bench.store.table import with_totals

logger = logging.getLogger(__name__)


def chosen_metrics(run: Run) -> dict[str, Metric]:
    """Those that the run's config lists. No function of theirs is imported."""
    return {metric.name: metric for metric in map(metric_of, run.config.get("metrics", ()))}


def all_metrics(run: Run) -> dict[str, Metric]:
    return METRICS | chosen_metrics(run)


def compared(
    run: Run, *, metrics: Sequence[Any] = (), rank_by: Any = None, baseline: str | None = None
) -> Run:
    """The run as if its config had these keys too. Its folder is left as it is.

    With `run = open_run("results/mine")`, `summarise(compared(run, metrics=["f1"]))` has a
    column `f1`.
    """
    regression = COST_MODELS[run.cost_model].regression
    known, config = chosen_metrics(run), dict(run.config)
    classes = 3 if all(info.classes for info in run.datasets.values()) else 2
    new = []
    for entry in [*metrics, *filter(None, [rank_by])]:
        if entry not in LOSSES:
            metric = metric_of(entry, known.values(), regression)
            if known.get(metric.name) is not metric:
                check_metric(metric, regression, classes)
                new.append(metric)
            known[metric.name] = metric
    if known:
        config["metrics"] = [metric.keys or metric.name for metric in known.values()]
    if rank_by:
        config["rank_by"] = "loss" if rank_by in LOSSES else metric.name
    if baseline is not None:
        if baseline not in run.algorithms:
            problem = f"The baseline '{baseline}' is not among the algorithms."
            raise InputError(problem, suggest(baseline, run.algorithms))
        config["baseline"] = baseline
    return replace(run, config=config, table=with_totals(run.table, measure(run, new)))


def measure(run: Run, metrics: Iterable[Metric]) -> list[dict[str, Any]]:
    """For each result with stored answers, its place in the run and the metrics' totals."""
    # Every job stores the totals of the others.
    wanted = [metric for metric in metrics if metric.columns[0].startswith(f"{metric.name}.")]
    wanted = [metric for metric in wanted if metric.name not in METRICS]
    if not wanted:
        return []
    if not run.readers and not run.table.empty:
        names = ", ".join(metric.name for metric in wanted)
        logger.warning("This folder holds no scores, so it has no %s. Run it again.", names)
    records, failures = [], {}
    for dataset, setting, label in run.readers:
        for split, answers in run.answers((dataset, setting, label)):
            predictions = _predictions(answers, run.datasets[dataset])
            record = {"dataset": dataset, "setting": setting, "algorithm": label, "split": split}
            for metric in wanted:
                try:
                    with warnings.catch_warnings(action="ignore"):
                        record |= metric.totals_of(predictions)
                except Exception as error:  # The function may be the user's own.
                    failures[metric.name, label] = f"{type(error).__name__}: {error}"
            records.append(record)
    for (name, label), reason in failures.items():
        logger.warning("%s failed on %s's answers, and is left empty (%s).", name, label, reason)
    return records


def _predictions(answers: Answers, info: DatasetInfo) -> Predictions:
    weights = np.ones(len(answers.places)) if answers.weights is None else answers.weights
    return Predictions(
        answers.target, answers.scores, answers.are_probabilities, answers.flags, weights
    )
