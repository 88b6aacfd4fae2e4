"""An experiment's grid of jobs, with their keys and seeds."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.base.errors import InputError
from adacost_bench.config import Experiment, Source
from adacost_bench.costs import CostModel, FraudCost, MatrixCost
from adacost_bench.datasets.builtin import BuiltinSet
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.download import DataUnavailable
from adacost_bench.runner import fingerprint
from adacost_bench.splits import Split, Splitting, make_splits

logger = logging.getLogger(__name__)

MOST_JOBS = 500_000


@dataclass(frozen=True, eq=False)
class Job:
    """One algorithm on one split, under one cost setting or, if it shares its fit, under all."""

    key: str  # Equal keys give equal results.
    dataset: str
    split: str
    label: str
    algorithm: Algorithm
    estimator: BaseEstimator
    cost_models: tuple[CostModel, ...]
    learner: str  # The part of the key that covers the estimator and its code.


@dataclass(frozen=True, eq=False)
class Data:
    """What a data set's jobs share."""

    dataset: Dataset
    splitting: Splitting

    def split(self, name: str) -> Split:
        return next(split for split in self.splitting.splits if split.name == name)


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
            _add(plan, experiment, source)
        except DataUnavailable as error:
            logger.warning("%s", error)
            plan.unavailable.append(str(error))
        except InputError as error:
            if error.where not in ("", source.label):
                raise
            where = experiment.places.get(source.label, "")
            raise InputError(f"{source.label}: {error.problem}", error.fix, where) from error
    return plan


def seed_of(experiment: Experiment, source: Source, y: np.ndarray, split: str = "") -> int:
    """From the experiment's seed, the data set and the split alone.

    A file is known by its targets, so that renaming it or dropping a feature keeps its folds.
    """
    identity = source.name if isinstance(source, BuiltinSet) else y
    return int(fingerprint.digest(experiment.seed, identity, split), 16) % 2**31


def _add(plan: Plan, experiment: Experiment, source: Source) -> None:
    dataset = experiment.load(source)
    cost_models = experiment.cost.models(dataset)
    seed = seed_of(experiment, source, dataset.y)
    splitting = make_splits(experiment.split, dataset.y, dataset.dates, dataset.is_test, seed)
    fits = sum(1 if it.algorithm.shares_fit else len(cost_models) for it in experiment.algorithms)
    if len(plan.jobs) + fits * len(splitting.splits) > MOST_JOBS:
        raise InputError(
            f"With it, the experiment has over {MOST_JOBS:,} jobs.",
            "Use fewer folds, repeats, cost settings or algorithms.",
        )
    if not experiment.regression:
        dataset = _with_cost_caveats(dataset, cost_models)
    data = plan.data[source.label] = Data(dataset, splitting)
    plan.jobs.extend(_jobs(experiment, source, data, cost_models))


def _jobs(
    experiment: Experiment, source: Source, data: Data, cost_models: tuple[CostModel, ...]
) -> Iterator[Job]:
    splits = data.splitting.splits
    columns, rows = fingerprint.of_columns(data.dataset), fingerprint.of_rows(data.dataset)
    contents = [fingerprint.digest(columns, rows[it.train], rows[it.test]) for it in splits]
    seeds = [seed_of(experiment, source, data.dataset.y[it.train], it.name) for it in splits]
    for spec in experiment.algorithms:
        label, algorithm = spec.label, spec.algorithm
        estimators = [experiment.estimator(spec, seed) for seed in seeds]
        learners = [fingerprint.of_learner(algorithm, estimator) for estimator in estimators]
        for served in [cost_models] if algorithm.shares_fit else [(it,) for it in cost_models]:
            for split, content, estimator, learner in zip(
                splits, contents, estimators, learners, strict=True
            ):
                key = fingerprint.digest(learner, content, repr(served))
                yield Job(
                    key, source.label, split.name, label, algorithm, estimator, served, learner
                )


def _with_cost_caveats(dataset: Dataset, cost_models: tuple[CostModel, ...]) -> Dataset:
    caveats = []
    for model in cost_models:
        if verdict := degenerate_cost_warning(model, dataset):
            at = "" if model.setting is None else f" at {model.setting:g}"
            caveats.append(f"On {dataset.name}{at}, {verdict}")
            logger.warning("%s", caveats[-1])
    return replace(dataset, caveat=" ".join([dataset.caveat, *caveats]).strip())


def degenerate_cost_warning(model: CostModel, dataset: Dataset) -> str:
    """In words, where the costs alone settle the answer. Empty if they leave it to a model."""
    costs, rows = model.costs(dataset.cost_columns), len(dataset.y)
    gain = np.broadcast_to(costs.fn - costs.tp, rows)  # From flagging a positive.
    harm = np.broadcast_to(costs.fp - costs.tn, rows)  # From flagging a negative.
    never, always = (gain <= 0) & (harm >= 0), (gain >= 0) & (harm <= 0)
    if isinstance(model, FraudCost) and never.all():
        return "flagging nothing is always best: no amount is above the overhead."
    if (never & always).all():
        return "a flag changes no row's cost, so every answer is as good as any other."
    if never.all():
        return (
            "flagging nothing is always best, whatever a model says: "
            "a missed positive (fn) never costs more than a flagged one (tp)."
        )
    if always.all():
        return (
            "flagging everything is always best, whatever a model says: "
            "a flagged negative (fp) never costs more than one let through (tn)."
        )
    if backwards := int(((gain < 0) & (harm < 0)).sum()):
        return (
            f"a wrong answer costs less than a right one in {backwards:,} of {rows:,} rows. "
            "fn and fp are the costs of mistakes, and a gain is a negative cost."
        )
    # Under the fraud model, small amounts are let through by definition.
    if isinstance(model, MatrixCost) and (never | always).any():
        return (
            f"the costs alone settle {(never | always).sum():,} of {rows:,} rows: "
            f"a flag never pays in {never.sum():,}, and always does in {(always & ~never).sum():,}."
        )
    return ""
