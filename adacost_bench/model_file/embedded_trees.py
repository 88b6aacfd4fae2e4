"""skops leaves the indices in scikit-learn's trees unchecked, and compiled code trusts them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from adacost_bench.base.stored import are_indices, require
from adacost_bench.scorers.from_sklearn import class_name
from adacost_bench.scorers.trees import check_children


def check_trees(part: Any, width: int = 2**31, seen: set[tuple[int, int]] | None = None) -> None:
    """`width` is the number of columns that the nearest estimator above insists on."""
    seen = set() if seen is None else seen
    if part is None or isinstance(part, str | int | float | type) or (id(part), width) in seen:
        return
    seen.add((id(part), width))
    width = getattr(part, "__dict__", {}).get("n_features_in_", width)
    if class_name(part) == "Tree":
        left, right = part.children_left, part.children_right
        _check(left == -1, left, right, part.feature, width)
    elif class_name(part) == "TreePredictor":
        nodes = part.nodes
        _check(nodes["is_leaf"] != 0, nodes["left"], nodes["right"], nodes["feature_idx"], width)
    for inner in inside(part):
        check_trees(inner, width, seen)


def inside(part: Any) -> Iterable[Any]:
    if isinstance(part, np.ndarray):
        return part.flat if part.dtype == object else ()
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, list | tuple):
        return part
    return () if callable(part) else getattr(part, "__dict__", {}).values()


def _check(
    leaf: np.ndarray, left: np.ndarray, right: np.ndarray, column: np.ndarray, width: int
) -> None:
    check_children(~leaf, left, right)
    require(len(leaf) and are_indices(column[~leaf], width), "a tree points outside the columns")
