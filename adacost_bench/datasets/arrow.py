"""A data set's rows as one Arrow table, in which they are filtered, joined and stored."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from adacost_bench.datasets.dataset import Dataset

LINE = "line"  # The column of the rows' numbers in their file, from 1.


def to_arrow(dataset: Dataset, lines: np.ndarray, names: Collection[str]) -> pa.Table:
    """Of the fields with these names. A frame's columns are called as in "X/amount"."""
    columns = {LINE: pa.array(lines)}
    for name in names:
        if isinstance(value := getattr(dataset, name), np.ndarray):
            columns[name] = pa.array(value)
        elif isinstance(value, pd.DataFrame):
            for label, column in value.items():
                columns[f"{name}/{label}"] = pa.array(column, from_pandas=column.dtype.kind != "f")
    return pa.table(columns)


def from_arrow(parts: Sequence[pa.Table], like: Dataset) -> Dataset:
    """`like` gives whatever holds for all rows. A field that was left out is empty or None."""
    table = joined(parts)
    found: dict[str, Any] = {}
    for name in (field.name for field in fields(like)):
        if name in table.column_names:
            found[name] = table[name].to_numpy()
        elif isinstance(getattr(like, name), np.ndarray):
            found[name] = None
        elif isinstance(getattr(like, name), pd.DataFrame):
            own = [column for column in table.column_names if column.startswith(f"{name}/")]
            columns = {column.partition("/")[2]: _series(table[column], name) for column in own}
            found[name] = pd.DataFrame(columns, pd.RangeIndex(len(table)), copy=False)
    return replace(like, **found)


def joined(parts: Sequence[pa.Table]) -> pa.Table:
    """The parts may differ in how many bytes a category's code takes."""
    return pa.concat_tables(parts, promote_options="permissive")


def _series(column: pa.ChunkedArray, field: str) -> pd.Series:
    series = column.to_pandas(use_threads=False)
    # The categories' order must not depend on the parts. Ids are too many to sort for nothing.
    if isinstance(series.dtype, pd.CategoricalDtype) and field != "entities":
        return series.cat.reorder_categories(series.cat.categories.sort_values())
    return series
