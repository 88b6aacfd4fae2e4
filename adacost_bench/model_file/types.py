"""The only classes that a model file can name, and the check of what it puts in their fields."""

import sys
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from adacost_bench.base.stored import STORED_TYPES, require

_PACKAGE = Path(__file__).parents[1]
# The fields in which NaN or infinity has a meaning. In any other it would spoil every score.
_NEED_NOT_BE_FINITE = {
    *("threshold", "largest", "low", "high"),  # A bound that is open, or unused.
    *("fill", "typical"),  # A value that is left missing.
    *("risks", "validation_risks"),  # A record of the fit, which no score reads.
}


@cache
def stored_types() -> Mapping[str, type]:
    """Every class that is marked `stored`, by its name in the file.

    Only the modules that have one are imported, since the others would bring in scikit-learn.
    """
    for path in sorted(_PACKAGE.rglob("*.py")):
        if b"\n@stored(" in path.read_bytes():
            parts = path.relative_to(_PACKAGE.parent).with_suffix("").parts
            import_module(".".join(parts).removesuffix(".__init__"))
    return STORED_TYPES


def built(kind: type, state: dict[str, Any]) -> Any:
    """An instance, if each value fits its field. A field newer than the file takes its default."""
    declared = annotations(kind)
    for name, value in state.items():
        require(name in declared, f"{kind.__name__} has no field {name!r}")
        require(fits(value, declared[name]), f"{kind.__name__}.{name} is of the wrong type")
        if name not in _NEED_NOT_BE_FINITE:
            require(_is_finite(value), f"{kind.__name__}.{name} is not a finite number")
    return kind(**state)


def _is_finite(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_finite, value))
    return not isinstance(value, float | np.ndarray) or bool(np.isfinite(value).all())


@cache
def annotations(kind: type) -> dict[str, Any]:
    # A class may name another one that it imports only for the type checker.
    known = {other.__name__: other for other in stored_types().values()}
    hints = get_type_hints(kind, localns=known | vars(sys.modules[kind.__module__]))
    return {field.name: hints[field.name] for field in fields(kind) if field.init}


def fits(value: Any, annotation: Any) -> bool:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is Any:
        return True
    if origin is None:
        return isinstance(value, (int, float) if annotation is float else annotation)
    if origin in (Union, UnionType):
        return any(fits(value, choice) for choice in arguments)
    if origin is Literal:
        return isinstance(value, str | int) and value in arguments
    if isinstance(value, np.ndarray):  # The last argument is the item type, or `dtype` of it.
        item = (get_args(arguments[-1]) or arguments[-1:])[0]
        return origin in (np.ndarray, get_origin(NDArray[Any])) and np.issubdtype(value.dtype, item)
    if origin is tuple and isinstance(value, tuple):
        each = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return len(each) == len(value) and all(map(fits, value, each))
    if origin in (dict, Mapping) and isinstance(value, dict):
        return all(fits(pair, tuple[arguments]) for pair in value.items())  # type: ignore[valid-type]
    return False
