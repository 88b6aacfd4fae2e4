"""Digests of all that a result depends on: parameters, code and data, and nothing else."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object
from pydantic import BaseModel
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.datasets.dataset import Dataset
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.fitting import ModelSpec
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
    hashes = {}
    for name, value in _fields_of(dataset, Rows).items():
        if isinstance(value, np.ndarray):
            value = pd.DataFrame(value)
        if isinstance(value, pd.DataFrame) and not value.columns.empty:
            hashes[name] = hash_pandas_object(value, index=False)
    return hash_pandas_object(pd.DataFrame(hashes), index=False).to_numpy()


def of_columns(dataset: Dataset) -> str:
    """What `of_rows` leaves out: names, types, and whatever holds for all rows."""
    shared: dict[str, Any] = {}
    for name, value in _fields_of(dataset, Rows).items():
        if isinstance(value, pd.DataFrame):
            shared[name] = [[column, str(dtype)] for column, dtype in value.dtypes.items()]
        else:
            shared[name] = value.dtype.kind if isinstance(value, np.ndarray) else repr(value)
    return digest(shared)


def of_settings(spec: ModelSpec) -> str:
    """All of a spec that `of_learner` leaves out, such as the costs and the budget."""
    settings = _fields_of(spec, ModelSpec)
    del settings["algorithm"], settings["estimator"]
    modules: set[str] = set()
    described = _describe(settings, modules)
    return digest(described, code_digest(frozenset(modules)))


def of_learner(algorithm: Algorithm, estimator: BaseEstimator) -> str:
    """The estimator's class and parameters, and the code that fits and scores it."""
    modules = {_SCORING}
    described = [_describe(algorithm.fit_code, modules), _describe(estimator, modules)]
    return digest(described, algorithm.shares_fit, code_digest(frozenset(modules)))


def packages_of(estimator: BaseEstimator) -> set[str]:
    """The top-level packages that define the estimator and its parts."""
    modules: set[str] = set()
    _describe(estimator, modules)
    return {name.partition(".")[0] for name in modules}


def _fields_of(value: Any, kind: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(kind)}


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
    elif isinstance(value, BaseModel):
        state = dict(value)
    elif is_dataclass(value):  # Its `__dict__` may also hold what it has cached.
        state = _fields_of(value, type(value))
    else:
        state = value.__getstate__() or (None if hasattr(value, "__dict__") else repr(value))
    return [_describe(type(value), modules), _describe(state, modules)]
