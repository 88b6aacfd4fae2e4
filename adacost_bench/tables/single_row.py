"""One row, given as a dict, read by the same code as a file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.frames import FrameTable, frame_cell
from adacost_bench.tables.ids import id_text
from adacost_bench.tables.layout import column_names
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import missing_words, name_key

_ISO_TIME = re.compile(
    r"(19|20)\d\d-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+]\d\d:\d\d)?)?"
)


class RowTable(FrameTable):
    """As a frame of that one row, which would take longer to build than the row to decide."""

    def __init__(self, row: Any, options: ReadOptions, label: str = "row") -> None:
        if not isinstance(row, Mapping | pd.Series):
            problem = f"`{label}` is not a dict: its type is {type(row).__name__}."
            raise InputError(problem, "Give a dict from column names to values.")
        self.options, self._label = options, label
        self.header = tuple(str(name) for name, _ in row.items())
        self.names, self._by_key = _names(self.header)
        self._row = _RowChunk(self, [value for _, value in row.items()])

    def at(self, line: int, column: str | None = None) -> str:
        return self._label if column is None else f"{self._label}['{column}']"

    def matches(self, name: str) -> list[int]:
        if name in self.names:
            return [self.names.index(name)]
        return self._by_key.get(name_key(name), [])

    def chunks(self) -> Iterator[Chunk]:
        yield self._row

    def ids(self, names: Sequence[str]) -> dict[str, str | None]:
        """As `read_ids` reads them, with None for a gap."""
        missing = missing_words(self.options.missing, among_numbers=False)
        texts = (id_text(self._row.column(at)[0]) for at in self.find_all(names, "the model"))
        pairs = zip(names, texts, strict=True)
        return {name: None if text.casefold() in missing else text for name, text in pairs}


@lru_cache(maxsize=100)
def _names(header: tuple[str, ...]) -> tuple[tuple[str, ...], dict[str, list[int]]]:
    """The tidied names, and the indices that each loose spelling can mean."""
    names, by_key = column_names(header), dict[str, list[int]]()
    for index, spellings in enumerate(zip(names, header, strict=True)):
        for key in set(map(name_key, spellings)):
            by_key.setdefault(key, []).append(index)
    return names, by_key


class _RowChunk(Chunk):
    def __init__(self, table: RowTable, values: list[Any]) -> None:
        super().__init__([], range(1), len(values))
        self._values, self._names, self._label = values, table.names, table.at(0)
        self._reads_iso = "%Y-%d" not in (table.options.date_format or "")

    def column(self, index: int) -> list[str]:
        value = self._values[index]
        if isinstance(value, list | tuple | dict | set | np.ndarray):
            where = f"{self._label}['{self._names[index]}']"
            raise InputError(f"This is a {type(value).__name__}.", "Give a single value.", where)
        return [value if type(value) is str else frame_cell(value)]

    def plain_numbers(self, index: int, mark: str | None) -> Floats | None:
        value = self._values[index]
        is_plain = isinstance(value, float | int) and not isinstance(value, bool)
        return np.array([value], np.float64) if is_plain and abs(value) < 1e300 else None

    def stored_dates(self, index: int) -> Any:
        value = self._values[index]
        if type(value) is str and self._reads_iso and _ISO_TIME.fullmatch(value):
            with suppress(ValueError):
                return datetime.fromisoformat(value)
        if isinstance(value, pd.Timestamp):
            return value.to_pydatetime(warn=False)
        return value if type(value) is datetime else None
