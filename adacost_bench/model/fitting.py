"""From training rows to models: the one way in which `run` and `train` both fit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.algorithms.training import Training
from adacost_bench.base.arrays import Indices
from adacost_bench.costs import CostModel
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.features import Recipe
from adacost_bench.learners.facts import FitFacts
from adacost_bench.model.model import Model
from adacost_bench.policies.budget import Allowances, BudgetOptions


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """Everything that a model depends on, except its rows."""

    algorithm: Algorithm
    estimator: BaseEstimator
    cost_models: Sequence[CostModel]  # Several where one fit serves them all.
    budget: BudgetOptions | None = None
    allowances: Allowances = ()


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
    decided = spec.cost_models if rows.y.dtype == bool else ()
    costs = [cost_model.costs(rows.cost_columns) for cost_model in decided]
    fits = spec.algorithm.fit(
        spec.estimator, Training(rows, costs, spec.budget, spec.allowances, progress)
    )
    schema = dataset.schema.trained_on(rows.X)
    for cost_model, fit in zip(spec.cost_models, fits, strict=True):
        yield (
            Model(schema, fit.scorer, fit.policy, cost_model, recipe=recipe or Recipe()),
            fit.facts,
        )
