"""The arrays of scikit-learn's fitted trees, forests, histogram boosting and logistic regression.

Only class names and attributes are read, so this also serves the records in a format-1 model file,
and needs no scikit-learn. A subclass may predict in another way, and is not converted.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import scoring_kernel
from adacost_bench.scorers.base import Scorer
from adacost_bench.scorers.constant import Constant
from adacost_bench.scorers.linear import Linear
from adacost_bench.scorers.links import MIN_SHARE, LogOdds, log_odds
from adacost_bench.scorers.trees import LEAF, Trees, TreeSum

TREES = ("DecisionTreeClassifier", "ExtraTreeClassifier")
FORESTS = ("RandomForestClassifier", "ExtraTreesClassifier")


def class_name(estimator: Any) -> str:
    """Empty unless the class is scikit-learn's or ours."""
    kind = type(estimator)
    return kind.__name__ if kind.__module__.startswith(("sklearn.", "adacost_bench.")) else ""


def converted(fitted: Any) -> Scorer | None:
    """The score for the second class, as near to log-odds as it can say. None for other classes."""
    convert = _CONVERTERS.get(class_name(fitted))
    return convert(fitted) if convert else None


def tree_with_values(fitted: Any, leaf_values: Floats) -> TreeSum | None:
    """A decision tree that gives these values, of which there is one for each node."""
    if class_name(fitted) not in TREES or _splits_categories(fitted):
        return None
    return TreeSum(_joined([_decision_tree(fitted, leaf_values)]))


def _splits_categories(fitted: Any) -> bool:
    """Such a split has no threshold. Decision trees can have them from scikit-learn 1.10 on."""
    return getattr(fitted, "is_categorical_", None) is not None


def _forest(members: list[Any]) -> Scorer | None:
    if any(map(_splits_categories, members)):
        return None
    trees = []
    for member in members:
        weights = member.tree_.__getstate__()["values"][:, 0]
        trees.append(_decision_tree(member, weights[:, -1] / weights.sum(axis=1)))
    return LogOdds(TreeSum(_joined(trees), divisor=float(len(trees))), MIN_SHARE)


def _decision_tree(fitted: Any, values: Floats) -> tuple[np.ndarray, ...]:
    nodes = fitted.tree_.__getstate__()["nodes"]
    return (
        np.where(nodes["left_child"] < 0, LEAF, nodes["feature"]),
        _before_rounding(nodes["threshold"]),
        *(nodes[name] for name in ("missing_go_to_left", "left_child", "right_child")),
        values,
        nodes["weighted_n_node_samples"],
    )


def _before_rounding(threshold: Floats) -> Floats:
    """The greatest number that goes left, given that scikit-learn first rounds it to float32."""
    below = threshold.astype(np.float32)
    below = np.where(below > threshold, np.nextafter(below, -np.inf), below)
    middle = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
    return np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))


def _histogram_boosting(fitted: Any) -> Scorer | None:
    if _splits_categories(fitted):
        return None
    names = "num_threshold", "missing_go_to_left", "left", "right", "value", "count"
    trees = [
        (np.where(nodes["is_leaf"], LEAF, nodes["feature_idx"]), *(nodes[name] for name in names))
        for nodes in (predictor.nodes for [predictor] in fitted._predictors)
    ]
    return TreeSum(_joined(trees), offset=float(fitted._baseline_prediction.item()))


def _joined(trees: Iterable[tuple[np.ndarray, ...]]) -> Trees:
    """From each tree's column, threshold, side for missing values, children, value and weight."""
    parts = list(zip(*trees, strict=True))
    sizes = [len(column) for column in parts[0]]
    roots = np.cumsum([0, *sizes[:-1]])
    column, threshold, missing_goes_left, left, right, value, weight = map(np.concatenate, parts)
    left, right = (
        np.where(column == LEAF, 0, child + roots.repeat(sizes)) for child in (left, right)
    )
    joined = Trees(
        roots.astype(np.int32),
        column.astype(np.int32),
        np.where(column == LEAF, 0.0, threshold),
        missing_goes_left.astype(bool),
        left.astype(np.int32),
        right.astype(np.int32),
        value.astype(np.float64),
    )
    _average_leaves(joined.column, joined.left, joined.right, weight.astype(float), joined.value)
    return joined


@scoring_kernel(lambda column, *_: len(column))
def _average_leaves(
    column: np.ndarray, left: np.ndarray, right: np.ndarray, weight: Floats, value: Floats
) -> None:
    for node in range(len(column) - 1, -1, -1):
        if column[node] != LEAF:
            total = weight[left[node]] + weight[right[node]]
            share = weight[left[node]] / total if total > 0 else 0.5
            value[node] = share * value[left[node]] + (1 - share) * value[right[node]]


def _logistic(fitted: Any, scaler: Any = None) -> Scorer | None:
    low, high, mean, scale = -np.inf, np.inf, 0.0, 1.0
    if class_name(scaler) == "ClippedScaler":
        low, high, mean, scale = scaler.low_, scaler.high_, scaler.mean_, scaler.scale_
    elif class_name(scaler) == "StandardScaler":
        mean = scaler.mean_ if scaler.with_mean else mean
        scale = scaler.scale_ if scaler.with_std else scale
    elif scaler is not None:
        return None
    arrays = np.array(np.broadcast_arrays(fitted.coef_[0], low, high, mean, scale), np.float64)
    return Linear(float(fitted.intercept_[0]), *arrays)


def _pipeline(fitted: Any) -> Scorer | None:
    match [step for _, step in fitted.steps]:
        case [scaler, last] if class_name(last) == "LogisticRegression":
            return _logistic(last, scaler)
    return None


def _dummy(fitted: Any) -> Scorer | None:
    return (
        Constant(float(log_odds(fitted.class_prior_[-1]))) if fitted.strategy == "prior" else None
    )


_CONVERTERS: dict[str, Callable[[Any], Scorer | None]] = {
    **dict.fromkeys(TREES, lambda fitted: _forest([fitted])),
    **dict.fromkeys(FORESTS, lambda fitted: _forest(fitted.estimators_)),
    "HistGradientBoostingClassifier": _histogram_boosting,
    "LogisticRegression": _logistic,
    "Pipeline": _pipeline,
    "DummyClassifier": _dummy,
}
