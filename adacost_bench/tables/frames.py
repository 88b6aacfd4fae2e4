"""A pandas or polars data frame, read by the same code as a file."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource, StoredNumber, cell_text
from adacost_bench.tables.layout import column_names, numbered_names
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import name_key, quoted

_PLAIN_TYPES = frozenset(map(np.dtype, (np.float64, np.int64, bool)))


def as_pandas(frame: Any) -> Any:
    """A polars frame as one of pandas, with no need for pyarrow. Anything else as it is."""
    if type(frame).__module__ != "polars.dataframe.frame":
        return frame
    return pd.DataFrame({column.name: _from_polars(column) for column in frame}, copy=False)


def _from_polars(column: Any) -> Any:
    if column.dtype.is_integer() and column.has_nulls():
        return pd.array(column.to_list())  # As floats, long ids would lose their last digits.
    if column.dtype.base_type().__name__ == "Datetime":
        column = column.dt.replace_time_zone(None)
    return column.to_numpy()


def in_training_order(frame: Any, names: Sequence[Any]) -> Any:
    """A frame with training's columns in another order, put in training's. Others as they are."""
    frame = as_pandas(frame)
    if not isinstance(frame, pd.DataFrame) or frame.columns.tolist() == list(names):
        return frame
    index_of = {name_key(str(name)): index for index, name in enumerate(frame.columns)}
    keys = [name_key(str(name)) for name in names]
    if len(names) == frame.shape[1] and set(frame.columns) == set(names):
        return frame[list(names)]
    if len(names) == frame.shape[1] == len(index_of) and set(keys) == set(index_of):
        return frame.iloc[:, [index_of[key] for key in keys]].set_axis(names, axis=1)
    return frame


class FrameTable(ChunkSource):
    """Its rows count from 0, as `iloc` has them."""

    def __init__(self, frame: Any, options: ReadOptions, label: str = "frame") -> None:
        frame = as_pandas(frame)
        if not isinstance(frame, pd.DataFrame):
            problem = f"`{label}` is not a data frame: its type is {type(frame).__name__}."
            raise InputError(problem, "Give a pandas or polars DataFrame with named columns.")
        self.options, self.index, self._label = options, frame.index, label
        self.header = tuple(map(str, frame.columns.tolist()))
        if options.header is False and isinstance(frame.columns, pd.RangeIndex):
            self.header = numbered_names(frame.shape[1])
        self.names = column_names(self.header)
        self._chunk = _FrameChunk(frame)

    def at(self, line: int, column: str | None = None) -> str:
        where = f"{self._label}.iloc[{line}]"
        return where if column is None else f"{where}, column '{column}'"

    def find_all(self, names: Sequence[str], needed_by: str) -> list[int]:
        found = {name: self.matches(name) for name in names}
        if absent := [name for name, indices in found.items() if not indices]:
            problem = f"The table lacks columns that {needed_by} needs: {quoted(absent, 50)}."
            raise InputError(problem, f"It has {quoted(self.names, 25)}.", self._label)
        if repeated := [name for name, indices in found.items() if len(indices) > 1]:
            problem = f"Several columns have the name {quoted(repeated)}."
            raise InputError(problem, "Keep one of them.", self._label)
        return [found[name][0] for name in names]

    def chunks(self) -> Iterator[Chunk]:
        if len(self.index):
            yield self._chunk


class _FrameChunk(Chunk):
    """It works on the columns' arrays, since each call on a Series would slow a one-row frame."""

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__([], range(len(frame)), frame.shape[1])
        self._arrays: list[Any] = [
            column.to_numpy() if column.dtype in _PLAIN_TYPES else column.array
            for _, column in frame.items()
        ]

    def column(self, index: int) -> list[str]:
        values = self._arrays[index]
        if values.dtype.kind == "f" and (numbers := self.plain_numbers(index, None)) is not None:
            values = numbers
        return [value if type(value) is str else frame_cell(value) for value in values.tolist()]

    def coded(self, index: int) -> tuple[list[str], np.ndarray] | None:
        if len(values := self._arrays[index]) > 1 and values.dtype in _PLAIN_TYPES:
            codes, numbers = pd.factorize(values, use_na_sentinel=False)
            return list(map(frame_cell, numbers.tolist())), codes
        if not isinstance(values, pd.Categorical):
            return None
        used = sorted(set(values.codes.tolist()))
        categories = values.categories.array
        cells = ["" if code < 0 else frame_cell(categories[code]) for code in used]
        return cells, np.searchsorted(used, values.codes)

    def plain_numbers(self, index: int, mark: str | None) -> Floats | None:
        values = self._arrays[index]
        if (kind := values.dtype.kind) not in "iuf":
            return None
        is_narrow = kind == "f" and values.dtype.itemsize < 8
        if not isinstance(values, np.ndarray):
            values = values.to_numpy(
                f"f{values.dtype.itemsize if is_narrow else 8}", na_value=np.nan
            )
        # A narrow float goes by its shortest digits, as a file has it: 0.1, not 0.10000000149.
        numbers: Floats = (values.astype(str) if is_narrow else values).astype(np.float64)
        return None if kind == "f" and np.isinf(numbers).any() else numbers

    def stored_dates(self, index: int) -> pd.DatetimeIndex | None:
        values = self._arrays[index]
        if values.dtype.kind != "M" or values.isna().any():
            return None
        return pd.DatetimeIndex(values)


def frame_cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return StoredNumber(value) if isinstance(value, Decimal | np.number) else cell_text(value)
