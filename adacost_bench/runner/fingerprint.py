"""Digests of all that a result depends on: parameters, code and data, and nothing else."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.runner.code_digest import PACKAGE, code_digest

_SCORING = f"{PACKAGE}.runner.scoring"


def digest(*parts: Any) -> str:
    """Of JSON values and arrays."""
    sha = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        sha.update(hashlib.sha256(part.tobytes() if is_array else _json(part)).digest())
    return sha.hexdigest()[:32]


def of_rows(dataset: Dataset) -> np.ndarray:
    """A number for each row's content, so that an edit touches only the splits with that row."""
    parts = {"y": dataset.y, "X": hash_pandas_object(dataset.X, index=False)}
    if not dataset.cost_columns.columns.empty:
        parts["costs"] = hash_pandas_object(dataset.cost_columns, index=False)
    for name, values in (
        ("dates", dataset.dates),
        ("groups", dataset.groups),
        ("weights", dataset.weights),
    ):
        if values is not None:
            parts[name] = hash_array(values)
    return hash_pandas_object(pd.DataFrame(parts), index=False).to_numpy()


def of_columns(dataset: Dataset) -> str:
    types = list(map(str, dataset.X.dtypes))
    return digest(list(dataset.X), types, list(dataset.cost_columns), str(dataset.label_delay))


def of_learner(algorithm: Algorithm, estimator: BaseEstimator) -> str:
    """The estimator's class and parameters, and the code that fits and scores it."""
    modules = {_SCORING}
    described = [_describe(algorithm.fit_code, modules), _describe(estimator, modules)]
    return digest(described, code_digest(frozenset(modules)))


def packages_of(estimator: BaseEstimator) -> set[str]:
    """The top-level packages that define the estimator and its parts."""
    modules: set[str] = set()
    _describe(estimator, modules)
    return {name.partition(".")[0] for name in modules}


def _json(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def _describe(value: Any, modules: set[str]) -> Any:
    """A parameter as a JSON value. The modules that define its parts are added to `modules`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _describe(value.tolist(), modules)
    if isinstance(value, Mapping):
        return {repr(key): _describe(item, modules) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_describe(item, modules) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_describe(item, modules) for item in value), key=_json)
    if inspect.isclass(value) or inspect.isroutine(value):
        own = value.__module__.startswith(f"{PACKAGE}.")
        bases = [] if own else getattr(value, "__mro__", [])
        modules.update(part.__module__ for part in (value, *bases))
        return f"{value.__module__}.{value.__qualname__}"
    if isinstance(value, BaseEstimator):
        state = value.get_params(deep=False)
    else:
        state = value.__getstate__() or (None if hasattr(value, "__dict__") else repr(value))
    return [_describe(type(value), modules), _describe(state, modules)]
