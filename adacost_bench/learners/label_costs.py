"""Labels and costs for many classes, from each form that users give them in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.multiclass import check_classification_targets

from adacost_bench.base.arrays import BoolArray, Floats
from adacost_bench.base.errors import InputError
from adacost_bench.learners.targets import checked_numbers, class_indices, label_factors


@dataclass(frozen=True, eq=False)
class Labels:
    classes: np.ndarray
    has: BoolArray  # Rows by classes.
    indicator_dtype: np.dtype | None = None  # None if y had one label a row.

    @classmethod
    def of(cls, y: Any, rows: int, classes: Any = None) -> Self:
        """From one label a row, or from an indicator matrix."""
        matrix = y.toarray() if issparse(y) else np.asarray(y)
        if matrix.ndim != 2 or matrix.shape[1] == 1:
            indices, known = class_indices(y, rows, classes)
            check_classification_targets(np.array(known[indices].tolist()))
            return cls(known, indices[:, None] == np.arange(len(known)))
        if len(matrix) != rows or pd.isna(matrix).any() or not np.isin(matrix, (0, 1)).all():
            raise InputError(
                "y has several columns, but is not an indicator matrix for X.",
                f"Give {rows} rows of 0 and 1, with a column for each label.",
            )
        names = y.columns if isinstance(y, pd.DataFrame) else range(matrix.shape[1])
        return cls(np.array(list(names)), matrix == 1, matrix.dtype)

    @property
    def multilabel(self) -> bool:
        return self.indicator_dtype is not None


def label_costs(cost: Any, labels: Labels) -> Floats:
    """[row, label]: the cost of being wrong about whether the row has the label."""
    has = labels.has
    if isinstance(cost, Mapping):
        factors = label_factors(cost, labels.classes)
        costs = factors if labels.multilabel else (has @ factors)[:, None]
    elif not labels.multilabel and (matrix := _class_matrix(cost, labels)) is not None:
        # A row that loses its own label may be given any other, so that costs the worst of them.
        costs = has @ (matrix + np.diag(matrix.max(axis=1)))
    else:
        costs = _by_row(cost, labels, max_axes=2)
    return np.broadcast_to(costs, has.shape)


def pair_costs(cost: Any, labels: Labels) -> Floats:
    """[row, right, wrong]: the cost of ranking a wrong label above a right one."""
    rows, classes = labels.has.shape
    if isinstance(cost, Mapping):
        costs = label_factors(cost, labels.classes)[:, None]
    elif (matrix := _class_matrix(cost, labels)) is not None:
        costs = matrix
    else:
        costs = _by_row(cost, labels, max_axes=3)
        costs = costs if costs.ndim == 3 else costs[:, None]
    return np.broadcast_to(costs, (rows, classes, classes))


def _class_matrix(cost: Any, labels: Labels) -> Floats | None:
    """[true, predicted]: what that costs beyond being right. None if `cost` is in another form."""
    rows, classes = labels.has.shape
    names = labels.classes.tolist()
    if isinstance(cost, pd.DataFrame) and set(cost.index) == set(cost.columns) >= set(names):
        matrix = checked_numbers(cost.loc[names, names], "cost")
    elif cost is None or (matrix := _in_class_order(cost, labels)).shape != (classes, classes):
        return None
    elif rows == classes:
        raise InputError(
            f"With {rows} rows and {rows} classes, cost could be by row or by true class.",
            "Give a class-by-class matrix as a DataFrame with the labels as index and columns.",
        )
    return np.maximum(matrix - np.diag(matrix)[:, None], 0)


def _by_row(cost: Any, labels: Labels, max_axes: int) -> Floats:
    """With at least two axes, of which the second may have length 1."""
    rows, classes = labels.has.shape
    costs = np.ones(rows) if cost is None else _in_class_order(cost, labels)
    shapes = [(rows,), (rows, classes), (rows, classes, classes)][:max_axes]
    if costs.shape not in shapes:
        matrix = "" if labels.multilabel and max_axes == 2 else " a class-by-class matrix,"
        raise InputError(
            f"cost has the shape {costs.shape}, for {rows} rows and {classes} classes.",
            f"Give {{label: factor}},{matrix} or costs by row: {' or '.join(map(str, shapes))}.",
        )
    return costs[:, None] if costs.ndim == 1 else costs


def _in_class_order(cost: Any, labels: Labels) -> Floats:
    """A DataFrame's columns are matched by name if they name the labels."""
    names = labels.classes.tolist()
    if isinstance(cost, pd.DataFrame) and set(cost.columns) >= set(names):
        cost = cost.loc[:, names]
    return checked_numbers(cost, "cost")
