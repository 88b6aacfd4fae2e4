"""An experiment's grid of jobs, with their keys and seeds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from adacost_bench.algorithms.training import allowances_for
from adacost_bench.base.errors import InputError
from adacost_bench.config import Experiment, Source
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.datasets.user_file import FileSource
from adacost_bench.datasets.user_file.size import is_large
from adacost_bench.model.fitting import ModelSpec
from adacost_bench.runner import fingerprint
from adacost_bench.runner.data import at_its_entry, seed_of
from adacost_bench.runner.large import LargeData
from adacost_bench.runner.notes import recorded_warnings
from adacost_bench.runner.split_data import Data

logger = logging.getLogger(__name__)

MAX_JOBS = 500_000


@dataclass(frozen=True, eq=False)
class Job:
    """One algorithm on one split, under one cost setting or, if it shares its fit, under all."""

    key: str  # Equal keys give equal results.
    dataset: str
    split: str
    label: str
    spec: ModelSpec
    settings: list[float | None]  # In the config's order, which `spec` does not keep.
    learner: str  # The part of the key that covers the estimator and its code.


@dataclass(eq=False)
class Plan:
    jobs: list[Job] = field(default_factory=list)  # In the config's order.
    data: dict[str, Data] = field(default_factory=dict)
    unavailable: list[str] = field(default_factory=list)  # Why, for each data set not at hand.


def make_plan(experiment: Experiment) -> Plan:
    """Load and check every data set, and list the jobs."""
    plan = Plan()
    for source in experiment.datasets:
        try:
            with at_its_entry(experiment, source):
                plan.data[source.label] = _data(experiment, source)
                _check_size(experiment, plan)
        except DataUnavailable as error:
            logger.warning("%s", error)
            plan.unavailable.append(str(error))
    for source in experiment.datasets:
        if source.label in plan.data:
            plan.jobs.extend(_jobs(experiment, source, plan.data[source.label]))
    return plan


def _data(experiment: Experiment, source: Source) -> Data:
    with recorded_warnings() as warnings:
        if isinstance(source, FileSource) and is_large(source, shuffled=experiment.split.shuffles):
            data: Data = LargeData.load(experiment, source)
        else:
            data = Data.load(experiment, source)
    others = (text for text in dict.fromkeys(warnings) if text not in data.dataset.caveat)
    return replace(data, warnings=tuple(others))


def _check_size(experiment: Experiment, plan: Plan) -> None:
    jobs = sum(
        len(data.splitting.splits) * (1 if entry.algorithm.shares_fit else len(data.cost_models))
        for data in plan.data.values()
        for entry in experiment.algorithms
    )
    if jobs > MAX_JOBS:
        raise InputError(
            f"This data set brings the experiment to over {MAX_JOBS:,} jobs.",
            "Use fewer folds, repeats, cost settings or algorithms.",
        )


def _jobs(experiment: Experiment, source: Source, data: Data) -> Iterator[Job]:
    cost_models = data.cost_models
    splits, budget = data.splitting.splits, experiment.budget
    contents = data.contents()
    seeds = [seed_of(experiment, source, data.seed_identity(split), split.name) for split in splits]
    allowances = allowances_for(budget, data.all_rows, [split.test for split in splits])
    for entry in experiment.algorithms:
        algorithm = entry.algorithm
        estimators = [experiment.estimator(entry, seed) for seed in seeds]
        learners = [fingerprint.of_learner(algorithm, estimator) for estimator in estimators]
        for served in (
            [cost_models] if algorithm.shares_fit else [(model,) for model in cost_models]
        ):
            settings = [model.setting for model in served]
            in_order = sorted(served, key=lambda model: model.setting or 0)
            for split, content, allowed, estimator, learner in zip(
                splits, contents, allowances, estimators, learners, strict=True
            ):
                spec = ModelSpec(
                    algorithm, estimator, in_order, budget, allowed, experiment.overrides
                )
                key = fingerprint.digest(learner, content, fingerprint.of_settings(spec))
                yield Job(key, source.label, split.name, entry.label, spec, settings, learner)
