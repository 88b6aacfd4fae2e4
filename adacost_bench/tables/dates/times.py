"""A column with the time of day, for a table that has it apart from the date."""

import re
from collections.abc import Callable

import numpy as np

from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk, ChunkSource
from adacost_bench.tables.dates.clock import split_days
from adacost_bench.tables.distinct import Distinct
from adacost_bench.tables.text import quoted

_WHOLE_DAYS = re.compile(
    r"\s*-?[1-9]\d* day"
)  # A duration. pandas writes a time as "0 days 14:05".


def times_of(column: Distinct, at: Callable[[int], str]) -> np.ndarray:
    """Each row's time since midnight. `at` names a row's place."""
    cells = column.texts
    rests, microseconds = split_days(cells)  # A rest, such as Excel's 1899-12-30, does not count.
    for code, (cell, rest) in enumerate(zip(cells, rests, strict=True)):
        if rest == cell or _WHOLE_DAYS.match(rest):
            raise InputError(
                f"{quoted([cell])} is not a time of day." if cell else "The time is missing.",
                "Give each row a time such as 14:05, 14:05:30 or 2:05 PM.",
                at(column.first_row(code)),
            )
    return np.array(microseconds, "timedelta64[us]")[column.codes]


def read_times(chunk: Chunk, place: int, table: ChunkSource) -> np.ndarray:
    column = Distinct()
    column.add_column(chunk, place)
    return times_of(column, lambda row: table.at(chunk.lines[row], table.names[place]))


def at_times(dates: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The dates' days at these times, in place of any that they have."""
    return np.asarray(dates.astype("datetime64[D]") + times)
