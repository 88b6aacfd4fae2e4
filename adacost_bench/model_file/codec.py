"""Stored dataclasses and arrays as strict JSON, and back with every bit in place.

A JSON array is a tuple. A JSON object says what it is under the key "$". An object that a model
holds twice is written once, and then referred to by its index among the finished objects.
"""

import base64
import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from adacost_bench.base.stored import require
from adacost_bench.model_file.types import annotations, built, stored_types
from adacost_bench.scorers.foreign import Embedded

MAX_BYTES = 4 * 10**9

_MAX_LISTED = 100  # A longer array is written as compressed bytes, which load far more quickly.
# Scoring visits a shared object once for each reference to it, so references to references could
# ask for any amount of work. A real model has a few visits for each object that its file names.
_MAX_VISITS_PER_OBJECT = 100
_NUMBER_TYPES = {
    *("bool", "float32", "float64"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
}


class Encoder:
    def __init__(self) -> None:
        self.embedded: list[Any] = []  # What is not ours. Its index here stands for it.
        self._names = {kind: name for name, kind in stored_types().items()}
        self._indices: dict[int, int] = {}
        self._written: list[Any] = []  # While an object is alive, no other can take its id.

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$": "float", "value": repr(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, tuple):
            return [self.encode(item) for item in value]
        if isinstance(value, dict):
            return {"$": "dict", "items": self.encode(tuple(value.items()))}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, Embedded):
            self.embedded.append(value.value)
            return {"$": "embedded", "index": len(self.embedded) - 1}
        return self._stored(value)

    def _stored(self, value: Any) -> dict[str, Any]:
        if id(value) in self._indices:
            return {"$": "same", "as": self._indices[id(value)]}
        kind: type = type(value)
        if kind not in self._names:
            raise TypeError(f"{kind.__name__} is not a stored type.")
        state = {name: self.encode(getattr(value, name)) for name in annotations(kind)}
        self._indices[id(value)] = len(self._written)
        self._written.append(value)
        return {"$": self._names[kind], **state}

    def _array(self, array: np.ndarray) -> dict[str, Any]:
        if array.dtype.name not in _NUMBER_TYPES:
            raise TypeError(f"An array of {array.dtype} cannot be stored.")
        node = {"$": "array", "dtype": array.dtype.name, "shape": list(array.shape)}
        if array.size <= _MAX_LISTED:
            return node | {"items": self.encode(tuple(array.ravel().tolist()))}
        data = array.astype(array.dtype.newbyteorder("<")).tobytes()
        return node | {"zlib": base64.b64encode(zlib.compress(data, 3)).decode()}


class Decoder:
    """The inverse of `Encoder`. JSON of any other shape raises an ordinary exception."""

    def __init__(self, embedded: Sequence[Any] = ()) -> None:
        self._embedded = embedded
        self._read: list[Any] = []
        self._sizes: list[int] = []  # Of each object read: the visits to it and all that it holds.
        self._named = self._visits = self._array_bytes = 0

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return tuple(map(self.decode, node))
        if not isinstance(node, dict):
            return node
        visits_before = self._visits
        state = {key: self.decode(item) for key, item in node.items()}
        match name := state.pop("$"):
            case "float":
                return float(state["value"])
            case "dict":
                return dict(state["items"])
            case "array":
                return self._array(state)
            case "embedded":
                return Embedded(self._embedded[state["index"]])
            case "same":
                self._count(self._sizes[state["as"]])
                return self._read[state["as"]]
        require(name in stored_types(), f"it names the unknown type {name!r}")
        self._read.append(built(stored_types()[name], state))
        self._count(1)
        self._sizes.append(self._visits - visits_before)
        return self._read[-1]

    def _count(self, visits: int) -> None:
        self._named += 1
        self._visits += visits
        bounded = self._visits <= _MAX_VISITS_PER_OBJECT * self._named
        require(bounded, "its parts refer to one another too often")

    def _array(self, state: dict[str, Any]) -> np.ndarray:
        name, shape = state["dtype"], state["shape"]
        require(name in _NUMBER_TYPES, f"it names the unknown array type {name!r}")
        dtype = np.dtype(name)
        if "items" in state:
            return np.array(state["items"], dtype).reshape(shape)
        size = math.prod(shape) * dtype.itemsize
        self._array_bytes += size
        require(size > 0 and self._array_bytes <= MAX_BYTES, "its arrays are too large")
        data = zlib.decompressobj().decompress(base64.b64decode(state["zlib"]), size)
        return np.frombuffer(data, dtype.newbyteorder("<")).astype(dtype).reshape(shape)
