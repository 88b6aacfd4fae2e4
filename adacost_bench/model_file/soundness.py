"""Compiled code indexes without checking bounds, so every index in a file is checked first."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from adacost_bench.learners.boosting.base import BoostingEstimator
from adacost_bench.learners.boosting.weak import WeakInput
from adacost_bench.learners.componentwise.terms import MISSING, Curve, Levels, Numeric, Term
from adacost_bench.learners.estimator import TableEstimator
from adacost_bench.model_file.model import Model
from adacost_bench.scorers.rules import AT_LEAST, RuleList
from adacost_bench.tables.features import Columns

_MOST_CODES = 100_000_000


def check(model: Model) -> None:
    """Raise an exception unless the model is safe to use, and answers for a made-up row."""
    _require(isinstance(model.estimator, TableEstimator), "it holds no estimator")
    _require(isinstance(model.columns, Columns), "it names no columns")
    _check_all(model.estimator, len(model.columns.names), set())
    row: dict[str, Any] = dict.fromkeys(model.cost_model.columns, 0.0)
    for name, known in zip(model.columns.names, model.columns.categories, strict=True):
        row[name] = 0.0 if known is None else pd.Categorical(known[:1] or [None])
    model.answers(pd.DataFrame(row, index=[0]))


def _check_all(part: Any, width: int, seen: set[tuple[int, int]]) -> None:
    """`width` is the number of columns that the nearest estimator above insists on."""
    if part is None or isinstance(part, str | int | float | type) or (id(part), width) in seen:
        return
    seen.add((id(part), width))
    if isinstance(part, BaseEstimator):
        if isinstance(part, TableEstimator) and any(name.endswith("_") for name in vars(part)):
            _require("n_features_in_" in vars(part), "an estimator lacks its number of columns")
        width = vars(part).get("n_features_in_", width)
    _check_one(part, width)
    for inner in _inside(part):
        _check_all(inner, width, seen)


def _inside(part: Any) -> Iterable[Any]:
    if isinstance(part, np.ndarray):
        return part.flat if part.dtype == object else ()
    if isinstance(part, dict):
        return part.values()
    if isinstance(part, list | tuple):
        return part
    return () if callable(part) else getattr(part, "__dict__", {}).values()


def _check_one(part: Any, width: int) -> None:
    if isinstance(part, RuleList):
        _check_rules(part, width)
    elif isinstance(part, Term):
        _check_term(part, width)
    elif isinstance(part, BoostingEstimator) and hasattr(part, "ensemble_"):
        # Anything but the plain encoding could hand the rules a narrower matrix.
        if any(isinstance(it, RuleList) for it in part.ensemble_.hypotheses):
            weak = vars(part)["input_"]
            _require(isinstance(weak, WeakInput) and not weak.preparation, "its rules lack input")
    # scikit-learn keeps both classes private, and skops leaves their indices unchecked.
    elif type(part).__module__.startswith("sklearn."):
        if type(part).__name__ == "Tree":
            left, right = part.children_left, part.children_right
            _check_tree(left == -1, left, right, part.feature, width)
        elif type(part).__name__ == "TreePredictor":
            nodes = part.nodes
            leaf = nodes["is_leaf"] != 0
            _check_tree(leaf, nodes["left"], nodes["right"], nodes["feature_idx"], width)


def _check_rules(rules: RuleList, width: int) -> None:
    tests, bounds = len(rules.column), rules.first_test
    sound = (
        _indices(rules.column, 0, width)
        and _indices(rules.operator, 0, AT_LEAST + 1)
        and _indices(bounds, 0, tests + 1)
        and (np.diff(bounds) >= 0).all()
        and rules.operator.shape == rules.value.shape == (tests,)
        and rules.vote.shape == rules.cover.shape == bounds.shape != (0,)
        and np.isfinite(rules.vote).all()
    )
    _require(sound, "a rule list points outside its tests or the columns")


def _check_term(term: Term, width: int) -> None:
    sound = -1 <= term.column < width
    if isinstance(term, Numeric):
        steps = np.diff(term.breaks)
        sound &= bool(np.isfinite(term.mean) and np.isfinite(steps).all())
        if isinstance(term, Curve):
            sound &= steps.ndim == 1 and len(steps) > 0 and bool((steps > 0).all())
    elif isinstance(term, Levels):
        sound &= _indices(term.codes, MISSING, _MOST_CODES) and term.size == len(term.labels) > 0
    _require(sound, f"the term {term.name!r} does not fit its column")


def _check_tree(
    leaf: np.ndarray, left: np.ndarray, right: np.ndarray, feature: np.ndarray, width: int
) -> None:
    splits = np.flatnonzero(~leaf)
    children = np.array([left[splits], right[splits]])
    # A child comes after its parent, so every path ends.
    sound = len(leaf) and ((children > splits) & (children < len(leaf))).all()
    _require(sound and _indices(feature[splits], 0, width), "a tree points outside itself")


def _indices(array: np.ndarray, low: int, end: int) -> bool:
    whole = array.ndim == 1 and array.dtype.kind == "i"
    return whole and bool(((array >= low) & (array < end)).all())


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
