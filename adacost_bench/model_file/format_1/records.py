"""Format 1's JSON. An estimator becomes a record of its attributes."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from adacost_bench.model_file.types import built, stored_types

# These were dataclasses already, and have kept their names and fields.
_UNCHANGED = {
    *("cost.ratio", "cost.fraud", "cost.matrix", "cost.squared-error", "columns", "rule-list"),
    *("cwb.path", "cwb.step", "cwb.intercept", "cwb.gap", "cwb.line", "cwb.curve", "cwb.levels"),
}


class Record(SimpleNamespace):
    kind: str


def decode(node: Any) -> Any:
    if isinstance(node, list):
        return tuple(map(decode, node))
    if not isinstance(node, dict):
        return node
    state = {key: decode(item) for key, item in node.items()}
    match kind := state.pop("$"):
        case "float":
            return float(state["value"])
        case "list":
            return state["items"]
        case "dict":
            return dict(state["items"])
        case "array":
            return np.array(state["items"], state["dtype"]).reshape(state["shape"])
    return built(stored_types()[kind], state) if kind in _UNCHANGED else Record(**state, kind=kind)
