"""Digests of all that a result depends on: parameters, code and data, and nothing else."""

import ast
import hashlib
import inspect
import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array, hash_pandas_object
from sklearn.base import BaseEstimator

from adacost_bench.algorithms.base import Algorithm
from adacost_bench.datasets.dataset import Dataset

_PACKAGE = "adacost_bench"
_SCORING = f"{_PACKAGE}.runner.scoring"
# Not the table in algorithms/__init__.py, which leads to every learner.
_DECIDES_RESULTS = re.compile(rf"{_PACKAGE}\.(learners\..+|algorithms\..+|costs|runner.scoring)")
# What our modules import to learn with, as opposed to arrays, base classes and input checks.
_OUTSIDE_LEARNER = re.compile(r"wittgenstein\b|sklearn\.(?!base\b|utils\b|exceptions\b)")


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
    if dataset.dates is not None:
        parts["dates"] = hash_array(dataset.dates)
    return hash_pandas_object(pd.DataFrame(parts), index=False).to_numpy()


def of_columns(dataset: Dataset) -> str:
    return digest(list(dataset.X), list(map(str, dataset.X.dtypes)), list(dataset.cost_columns))


def of_learner(algorithm: Algorithm, estimator: BaseEstimator) -> str:
    """The estimator's class and parameters, and the code that fits and scores it."""
    modules = {_SCORING}
    described = [_describe(type(algorithm).fit, modules), _describe(estimator, modules)]
    return digest(described, _code(frozenset(modules)))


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
        own = value.__module__.startswith(f"{_PACKAGE}.")
        bases = [] if own else getattr(value, "__mro__", [])
        modules.update(part.__module__ for part in (value, *bases))
        return f"{value.__module__}.{value.__qualname__}"
    if hasattr(value, "get_params"):
        state = value.get_params(deep=False)
    else:
        state = value.__getstate__() or (None if hasattr(value, "__dict__") else repr(value))
    return [_describe(type(value), modules), _describe(state, modules)]


@dataclass(frozen=True)
class _Module:
    version: str  # A library's version, or the digest of a syntax tree.
    imports: tuple[str, ...] = ()


@cache
def _code(roots: frozenset[str]) -> str:
    """Of these modules and all that they import, directly or not."""
    found: dict[str, _Module | None] = {}
    waiting = list(roots)
    while waiting:
        if (name := waiting.pop()) not in found:
            module = found[name] = _module(name)
            waiting.extend(module.imports if module else ())
    return digest(sorted({module.version for module in found.values() if module}))


def _module(name: str) -> _Module | None:
    """None for what is not a module, or does not count."""
    top = name.partition(".")[0]
    if top in sys.stdlib_module_names or (top == _PACKAGE and not _DECIDES_RESULTS.fullmatch(name)):
        return None
    if top != _PACKAGE and (version := _library_version(top)):
        return _Module(f"{top} {version}")
    return _parsed(name, path) if (path := _source_file(name)) else None


@cache  # For good: a process keeps the code that it imported, whatever becomes of the file.
def _parsed(name: str, path: Path) -> _Module:
    tree = ast.parse(path.read_bytes())
    imports = list(_imports(tree, name if path.stem == "__init__" else name.rpartition(".")[0]))
    if name.startswith(f"{_PACKAGE}."):
        imports = [it for it in imports if it.startswith(_PACKAGE) or _OUTSIDE_LEARNER.match(it)]
    return _Module(digest(name, ast.dump(_without_docstrings(tree))), tuple(imports))


@cache
def _library_version(top: str) -> str | None:
    """None for a user's own code, which changes with no change of version."""
    path = _source_file(top)
    if path is None or not {"site-packages", "dist-packages"} & set(path.parts):
        return None
    if isinstance(version := getattr(sys.modules.get(top), "__version__", None), str):
        return version
    return " ".join(map(metadata.version, sorted(metadata.packages_distributions().get(top, []))))


def _source_file(name: str) -> Path | None:
    if name.startswith(f"{_PACKAGE}."):  # By its path, since `find_spec` imports the parents.
        stem = Path(__file__).parents[1].joinpath(*name.split(".")[1:])
        return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)
    try:
        spec = util.find_spec(name)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            source = util.resolve_name("." * node.level + (node.module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)  # It may be a module.


def _without_docstrings(tree: ast.Module) -> ast.Module:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return tree
