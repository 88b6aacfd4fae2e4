"""From training rows to models: the one way in which `run` and `train` both fit."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.base.arrays import Indices
from adacost_bench.base.task import Task
from adacost_bench.costs import CostModel
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.features import Recipe
from adacost_bench.learners.estimator import FitFacts
from adacost_bench.model.model import Model
from adacost_bench.policies import Budget, Budgets, ScoredRows
from adacost_bench.policies.budget_options import Allowances
from adacost_bench.policies.rules import Rule


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """Everything that a model depends on, except its rows."""

    algorithm: Algorithm
    estimator: BaseEstimator
    cost_models: Sequence[CostModel]  # Several where one fit serves them all.
    budget: Budgets | None = None
    allowances: Allowances = ()
    overrides: tuple[Rule, ...] = ()


def fit_models(
    spec: ModelSpec,
    dataset: Dataset,
    places: Indices,
    recipe: Recipe | None = None,
    progress: Callable[[str], None] | None = None,
) -> Iterator[tuple[Model, FitFacts]]:
    """A model for each cost model, fitted on the data set's rows at these places."""
    assert dataset.schema is not None
    rows = dataset.take(places)
    decided = () if rows.task is Task.REGRESSION else spec.cost_models
    costs = [cost_model.costs(rows.cost_columns) for cost_model in decided]
    training = Training(rows, costs, spec.budget, spec.allowances, progress, spec.overrides)
    fits = spec.algorithm.fit(spec.estimator, training)
    if spec.budget and spec.budget.live:
        fits = _with_forecasts(list(fits), spec, training)
    schema = dataset.schema.trained_on(rows.X)
    for cost_model, fit in zip(spec.cost_models, fits, strict=True):
        yield (
            Model(schema, fit.scorer, fit.policy, cost_model, recipe=recipe or Recipe()),
            fit.facts,
        )


def _with_forecasts(fits: list[Fit], spec: ModelSpec, training: Training) -> Iterator[Fit]:
    """A live budget learns from held-out rows, since a model is too sure of its own."""
    trials = []
    with warnings.catch_warnings(action="ignore"):  # They are not about the model that is kept.
        for fitted, held_out in training.inner_splits(seed=0):
            trials.append((list(spec.algorithm.fit(spec.estimator, fitted)), held_out))
    for setting, fit in enumerate(fits):
        assert isinstance(fit.policy, Budget)
        parts = [
            each[setting].score(held_out.rows, held_out.costs[setting])
            for each, held_out in trials or [(fits, training)]
        ]
        scored = ScoredRows.joined(parts, fit.policy.columns)
        yield replace(fit, policy=fit.policy.trained_on(scored, _rows_a_day(training.rows)))


def _rows_a_day(rows: Rows) -> float:
    assert rows.dates is not None
    days = len(np.unique(rows.dates.astype("datetime64[D]")))
    return float(len(rows) if rows.weights is None else rows.weights.sum()) / days
