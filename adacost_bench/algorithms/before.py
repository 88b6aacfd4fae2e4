"""`before`: samplers and transformers, fitted on the training rows and on no others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import pairwise_distances_argmin

from adacost_bench.algorithms.base import Algorithm, Options
from adacost_bench.algorithms.learners import construct
from adacost_bench.algorithms.training import Fit, Training
from adacost_bench.algorithms.wrapper import Wrapper
from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel
from adacost_bench.datasets.rows import Rows
from adacost_bench.learners.preparation import Preparation, seeded
from adacost_bench.scorers.foreign import Embedded
from adacost_bench.scorers.transformed import Transformed, as_frame


def make_step(spec: Any) -> BaseEstimator:
    """From `IMPORT.PATH` or `{class: IMPORT.PATH, ...}`."""
    arguments = dict(spec) if isinstance(spec, dict) else {"class": spec}
    if not isinstance(path := arguments.pop("class", None), str):
        fix = "Write, for example, before: [{class: imblearn.over_sampling.SMOTE}]."
        raise InputError("A step of `before` has no class.", fix)
    step = construct(path, arguments)
    if not (isinstance(step, BaseEstimator) and (_is_sampler(step) or hasattr(step, "transform"))):
        raise InputError(
            f"'{path}' is neither a sampler nor a transformer.",
            "Name a scikit-learn estimator that has a fit_resample or a transform method.",
        )
    return step


def _is_sampler(step: BaseEstimator) -> bool:
    return hasattr(step, "fit_resample")


def _checked(spec: Any) -> Any:
    make_step(spec)
    return spec


class BeforeOptions(Options):
    before: Annotated[
        list[Annotated[Any, AfterValidator(_checked)]],
        BeforeValidator(lambda steps: steps if isinstance(steps, list) else [steps]),
    ]

    @property
    def need_a_trial(self) -> bool:
        return True


@dataclass(frozen=True)
class Before(Wrapper):
    options: BeforeOptions

    @property
    def cost_blind(self) -> bool:
        return self.inner.cost_blind

    def check_costs(self, costs: CostModel) -> None:
        self.inner.check_costs(costs)

    def _around(self, seed: int) -> list[BaseEstimator]:
        """Each step has the split's seed, unless the config gives it one."""
        steps = map(make_step, self.options.before)
        return [
            step if isinstance(spec, dict) and "random_state" in spec else seeded(step, seed)
            for spec, step in zip(self.options.before, steps, strict=True)
        ]

    def fit(self, estimator: BaseEstimator, training: Training) -> Iterator[Fit]:
        has_one_class = len(np.unique(training.rows.y)) == 1  # Samplers refuse such rows.
        steps = [] if has_one_class else clone(estimator.around)
        return _fit_after(steps, self.inner, estimator.inner, training)


def _fit_after(
    steps: list[BaseEstimator], algorithm: Algorithm, estimator: BaseEstimator, training: Training
) -> Iterator[Fit]:
    if not steps:
        return algorithm.fit(estimator, training)
    (step, *later), rows = steps, training.rows
    if _is_sampler(step):
        rows, sources = resampled(step, rows)
        costs = [costs[sources] for costs in training.costs]
        return _fit_after(later, algorithm, estimator, replace(training, rows=rows, costs=costs))
    preparation = Preparation.learn(step, rows.X)
    given, labels = preparation.apply(rows.X), rows.y.astype(int)
    # `fit_transform` may differ from `transform`, as a target encoder's does to hide a row's label.
    made = (
        step.fit_transform(given, labels)
        if hasattr(step, "fit_transform")
        else step.fit(given, labels).transform(given)
    )
    training = replace(training, rows=replace(rows, X=as_frame(made)))
    parts = Embedded(step), preparation.encoding, preparation.typical
    return (
        replace(fit, scorer=Transformed(*parts, fit.scorer))
        for fit in _fit_after(later, algorithm, estimator, training)
    )


def resampled(sampler: BaseEstimator, rows: Rows) -> tuple[Rows, Indices]:
    """The sampler's rows, and for each the row that it is or, if it is made up, is nearest to.

    A made-up row has the sampler's numbers. Its costs, categories, blanks, date, group and weight
    are those of that row, since nothing lies between two categories.
    """
    preparation = Preparation.learn(BaseEstimator(), rows.X)
    matrix = preparation.apply(rows.X)
    takes_table = hasattr(sampler, "categorical_features")  # As SMOTENC does.
    made, labels = sampler.fit_resample(rows.X if takes_table else matrix, rows.y.astype(int))
    if hasattr(sampler, "sample_indices_") and np.array_equal(
        made, matrix[sampler.sample_indices_]
    ):
        return rows.take(sampler.sample_indices_), sampler.sample_indices_
    new = preparation.apply(made) if takes_table else np.asarray(made, np.float64)
    sources = _nearest(new, np.asarray(labels), matrix, rows.y)
    taken, columns = rows.take(sources), preparation.columns
    numbers = rows.X.columns[[known is None for known in columns.categories]]
    values = pd.DataFrame(new[:, : len(numbers)], columns=numbers).where(taken.X[numbers].notna())
    X = made if takes_table else pd.concat([taken.X.drop(columns=numbers), values], axis=1)
    return replace(taken, X=X[rows.X.columns].reset_index(drop=True)), sources


def _nearest(new: Floats, new_labels: np.ndarray, old: Floats, labels: np.ndarray) -> Indices:
    """For each new row, the nearest old row of its class."""
    sources = np.arange(len(new))
    # An over-sampler leaves the old rows in front, and equal ones must keep their own costs.
    unmoved = len(old) if np.array_equal(new[: len(old)], old) else 0
    for label in np.unique(new_labels[unmoved:]):
        queries = unmoved + np.flatnonzero(new_labels[unmoved:] == label)
        own = np.flatnonzero(labels == label)
        sources[queries] = own[pairwise_distances_argmin(new[queries], old[own])]
    return sources
