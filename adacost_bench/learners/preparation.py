"""Giving each learner its rows in a form that it can take."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.scorers.encoding import NO_INDICATOR, Indicators, Recoding
from adacost_bench.scorers.from_sklearn import FORESTS, TREES, class_name
from adacost_bench.tables.features import Columns

MAX_INDICATORS = 64  # For one text column. Its rarer categories share the last.

# scikit-learn's trees round to float32, and take a gap of less than 1e-7 for none.
_LARGEST_FOR_TREES, _EXPONENTS_FOR_TREES = 1e38, range(-10, 61)


@dataclass(frozen=True, eq=False)
class Preparation:
    """Text becomes indicator columns, and a missing number the median, for learners that need it.

    Our own learners take the table as it is. So do a pipeline that picks its own columns, and a
    learner whose options name a text column.
    """

    encoding: Recoding
    typical: Floats  # For each column, the median or the commonest category's code.

    @classmethod
    def learn(cls, learner: BaseEstimator, frame: pd.DataFrame) -> Self:
        columns, matrix = Columns.learn_and_encode(frame)
        pairs = zip(matrix.T, columns.categories, strict=True)
        typical = np.array([_typical(values, known is None) for values, known in pairs])
        options = list(learner.get_params().values()) if hasattr(learner, "get_params") else []
        named = _column_names(options).intersection(columns.names)
        if (
            isinstance(learner, TableEstimator)
            or any(isinstance(option, ColumnTransformer) for option in options)
            or any(columns.categories[columns.names.index(name)] is not None for name in named)
        ):
            return cls(Recoding(columns), typical)
        encoding = _indicators(learner, columns, matrix, typical)
        return cls(replace(encoding, named=bool(named)), typical)

    @property
    def columns(self) -> Columns:
        return self.encoding.columns

    def apply(self, frame: pd.DataFrame) -> Any:
        if not isinstance(self.encoding, Indicators):
            return frame
        return self.encoding.for_learner(self.encoding.expand(self.columns.encode(frame)))


def _column_names(options: Iterable[Any], nested: bool = False) -> set[str]:
    """The texts in the options' lists and keys. A text on its own is a choice, such as "gini"."""
    names = {option for option in options if nested and isinstance(option, str)}
    for option in options:
        if isinstance(option, list | tuple | set | dict):
            names |= _column_names(option, nested=True)
    return names


def _typical(values: Floats, are_numbers: bool) -> float:
    known = values[~np.isnan(values)]
    if not len(known):
        return 0.0 if are_numbers else np.nan
    return float(np.median(known) if are_numbers else np.bincount(known.astype(np.intp)).argmax())


def _indicators(
    learner: BaseEstimator, columns: Columns, matrix: Floats, typical: Floats
) -> Indicators:
    numbers = np.flatnonzero([known is None for known in columns.categories])
    gaps = np.isnan(matrix)
    takes_missing = _allows_missing(learner) and not gaps.all(axis=0).any()
    for_trees = class_name(learner) in (*TREES, *FORESTS)
    return Indicators(
        columns,
        fill=np.full(len(numbers), np.nan) if takes_missing else typical[numbers],
        unit=np.array([_unit(matrix[:, number]) if for_trees else 1.0 for number in numbers]),
        marked=numbers[:0] if takes_missing else numbers[gaps[:, numbers].any(axis=0)],
        indicator=tuple(
            _indicator_table(name, values, len(known))
            for name, values, known in zip(columns.names, matrix.T, columns.categories, strict=True)
            if known is not None
        ),
        largest=_LARGEST_FOR_TREES if for_trees else np.inf,
    )


def _allows_missing(learner: Any) -> bool:
    try:
        return bool(get_tags(learner).input_tags.allow_nan)
    except AttributeError:  # A user's class need not be a scikit-learn estimator.
        return False


def _unit(values: Floats) -> float:
    """A power of two, so that dividing by it is exact. It is 1 for a column of ordinary size."""
    sizes = np.abs(values[np.abs(values) > 0])
    exponent = int(np.log2(np.quantile(sizes, 0.5, method="lower"))) if len(sizes) else 0
    return 1.0 if exponent in _EXPONENTS_FOR_TREES else 2.0 ** min(exponent, 1023)


def _indicator_table(name: str, codes: Floats, categories: int) -> Indices:
    """Each category's indicator, and last that of a missing value."""
    counts = np.bincount(np.nan_to_num(codes, nan=categories).astype(np.intp), None, categories + 1)
    present = np.flatnonzero(counts)
    commonest = np.argsort(counts[present], kind="stable")[-(MAX_INDICATORS - 1) :]
    table = np.where(counts, len(commonest), NO_INDICATOR)
    table[np.sort(present[commonest])] = np.arange(len(commonest))
    if len(present) > MAX_INDICATORS:
        warnings.warn(
            f"Column '{name}' has more than {MAX_INDICATORS} categories. This learner needs a "
            f"column for each, so all but the {MAX_INDICATORS - 1} commonest count as one.",
            stacklevel=2,
        )
    return table


def seeded(learner: BaseEstimator, seed: int) -> BaseEstimator:
    """An unfitted copy, with this seed wherever it or a part of it takes one."""
    keys = [key for key in learner.get_params() if key.rpartition("__")[2] == "random_state"]
    return clone(learner).set_params(**dict.fromkeys(keys, seed))


def take(rows: Any, indices: np.ndarray) -> Any:
    """Some rows of what `Preparation.apply` gave."""
    return rows.take(indices, axis=0)


def takes_weights(model: BaseEstimator) -> bool:
    return bool(has_fit_parameter(last_step(model)[1], "sample_weight"))


def fit_weighted(
    model: BaseEstimator, rows: Any, labels: np.ndarray, weights: Floats | None
) -> BaseEstimator:
    """Any weights go to the classifier at the end of a pipeline, and to no step before it."""
    options = {} if weights is None else {f"{last_step(model)[0]}sample_weight": weights}
    with config_context(enable_metadata_routing=False):  # Routing would refuse the prefix.
        model.fit(rows, labels, **options)
    return model


def last_step(model: BaseEstimator) -> tuple[str, BaseEstimator]:
    """The classifier at the end of any pipeline, after the prefix of its arguments to `fit`."""
    if not isinstance(model, Pipeline):
        return "", model
    name, step = model.steps[-1]
    prefix, classifier = last_step(step)
    return f"{name}__{prefix}", classifier
