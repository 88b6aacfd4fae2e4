"""Our estimators, dataclasses and arrays as strict JSON, and back with every bit in place.

A JSON array is a tuple. A JSON object says what it is under the key "$".
"""

import math
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from adacost_bench.model_file.types import NAMES, TYPES

_DTYPES = {
    *("bool", "float32", "float64", "str", "object"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
}


def state_of(part: Any) -> dict[str, Any]:
    """All that one of our own objects holds, by name."""
    if is_dataclass(part):
        return {field.name: getattr(part, field.name) for field in fields(part)}
    return vars(part)


def encode(value: Any, foreign: list[Any]) -> Any:
    """What is not ours is appended to `foreign`, and its place there stands for it."""

    def each(items: Any) -> list[Any]:
        return [encode(item, foreign) for item in items]

    if isinstance(value, np.generic):
        value = value.item()
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return {"$": "float", "value": repr(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is tuple:
        return each(value)
    if kind is list:
        return {"$": "list", "items": each(value)}
    if kind is dict:
        return {"$": "dict", "items": each(value.items())}
    if kind is np.ndarray and (dtype := _dtype_name(value)) in _DTYPES:
        items = each(value.ravel().tolist())
        return {"$": "array", "dtype": dtype, "shape": list(value.shape), "items": items}
    if kind in NAMES:
        state = state_of(value)
        return {"$": NAMES[kind], **dict(zip(state, each(state.values()), strict=True))}
    foreign.append(value)
    return {"$": "embedded", "index": len(foreign) - 1}


def decode(node: Any, foreign: Sequence[Any] = ()) -> Any:
    """The inverse of `encode`. JSON of any other shape raises an ordinary exception."""
    if isinstance(node, list):
        return tuple(decode(item, foreign) for item in node)
    if not isinstance(node, dict):
        return node
    state = {key: decode(item, foreign) for key, item in node.items()}
    match name := state.pop("$"):
        case "float":
            return float(state["value"])
        case "list":
            return list(state["items"])
        case "dict":
            return dict(state["items"])
        case "array":
            return _array(**state)
        case "embedded":
            return foreign[state["index"]]
    if name not in TYPES:
        raise ValueError(f"it names the unknown type {name!r}")
    return _rebuilt(TYPES[name], state)


def _dtype_name(array: np.ndarray) -> str:
    return "str" if array.dtype.kind == "U" else array.dtype.name


def _array(dtype: str, shape: tuple[int, ...], items: tuple[Any, ...]) -> np.ndarray:
    if dtype not in _DTYPES:
        raise ValueError(f"it names the unknown array type {dtype!r}")
    flat = np.fromiter(items, object) if dtype == "object" else np.array(items, dtype)
    return flat.reshape(shape)


def _rebuilt(kind: type, state: dict[str, Any]) -> Any:
    """A field or parameter that is newer than the file takes its default."""
    if is_dataclass(kind):
        return kind(**state)
    estimator = kind()
    for name, value in state.items():
        if hasattr(kind, name):
            raise ValueError(f"it would replace {kind.__name__}.{name}")
        setattr(estimator, name, value)
    return estimator
