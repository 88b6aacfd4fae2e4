"""What every table gives, be it a file or a frame: named columns, and rows of cells in chunks."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from adacost_bench.base.arrays import Floats
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold, name_key


class StoredNumber(str):
    """A cell that the file holds as a number, so that no decimal mark applies to it."""

    __slots__ = ()


class StoredPercent(StoredNumber):
    """A number that a workbook shows as a percentage. The text is the fraction that it stores."""

    __slots__ = ()


class LostValue(str):
    """A cell whose value is not in the file. It is blank, and an error in a column that is read."""

    problem: str
    fix: str

    @classmethod
    def because(cls, problem: str, fix: str) -> Self:
        cell = cls()
        cell.problem, cell.fix = problem, fix
        return cell


@dataclass(frozen=True)
class Declared:
    """What a format says about its own columns."""

    names: tuple[str, ...] | None = None  # None where the header is one of the rows.
    target: str | None = None
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # By column.
    numeric: tuple[str, ...] = ()
    text: tuple[str, ...] = ()  # Text, even where it spells numbers.
    counts_from_1904: bool = False  # A workbook whose day 0 is 1 January 1904.
    unused: tuple[str, ...] = ()  # Neither inputs nor the target.

    @property
    def keep_case(self) -> list[str]:
        """The columns with categories that differ only in letter case."""
        return [
            name
            for name, texts in self.categories.items()
            if len(set(map(fold, texts))) < len(texts)
        ]


def cell_text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return StoredNumber(str(value).removesuffix(".0"))
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


class Chunk:
    """Its cells lie in one list, which costs far less than a list for each row."""

    def __init__(self, cells: list[str], lines: Sequence[int], width: int) -> None:
        self._cells, self.lines, self.width = cells, lines, width

    @property
    def line_array(self) -> np.ndarray:
        return _as_array(self.lines)

    def cells(self) -> list[str]:
        return self._cells

    def column(self, index: int) -> list[str]:
        return self._cells[index :: self.width]

    def rows(self) -> list[list[str]]:
        cells = self.cells()
        return [cells[at : at + self.width] for at in range(0, len(cells), self.width)]

    def rows_at(self, indices: np.ndarray) -> list[list[str]]:
        rows = self.rows()
        return [rows[index] for index in indices]

    def plain_numbers(self, index: int, mark: str | None) -> Floats | None:
        """A column's numbers, if this chunk has a way to them that is quicker than their text."""
        return None

    def coded(self, index: int) -> tuple[list[str], np.ndarray] | None:
        """A column's different cells and each row's index into them, if the file has them so."""
        return None

    def plain_ids(self, index: int) -> Any:
        """A column as Arrow's strings, if it is at hand so and no cell needs tidying."""
        return None

    def stored_dates(self, index: int) -> pd.DatetimeIndex | None:
        """A column with its zone, if the file holds it as dates and it has no gap."""
        return None

    def source_lines(self) -> tuple[list[str], list[int]] | None:
        """If at hand: each row as the file has it, and which of them may hold a formula."""
        return None


class ChunkSource(ABC):
    """A file or a data frame."""

    options: ReadOptions
    header: tuple[str, ...]  # As the table has it.
    names: tuple[str, ...]  # Tidied, and all different.
    separator = ","
    declared = Declared()

    @abstractmethod
    def at(self, line: int, column: str | None = None) -> str:
        """A row's place, for a message."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """The data rows, from the top at each call."""

    @abstractmethod
    def find_all(self, names: Sequence[str], needed_by: str) -> list[int]:
        """The indices of the columns that will be read. Absent ones are named in one error."""

    def matches(self, name: str) -> list[int]:
        """The indices of the columns that a name can mean. An exact match rules out loose ones."""
        if name in self._index_of:
            return [self._index_of[name]]
        spellings = enumerate(zip(self.names, self.header, strict=True))
        return [index for index, both in spellings if name_key(name) in map(name_key, both)]

    @cached_property
    def _index_of(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}


class Distinct:
    """A column of text that keeps each different cell once, and a code for each row."""

    def __init__(self) -> None:
        self._code_of: dict[str, int] = {}
        self._codes = array("i")

    def add(self, cells: Sequence[str]) -> None:
        self._codes.fromlist(self._codes_of(cells))

    def add_coded(self, texts: Sequence[str], codes: np.ndarray) -> None:
        """Rows given as indices into their different texts."""
        self._codes.frombytes(np.array(self._codes_of(texts), np.intc)[codes].tobytes())

    def add_column(self, chunk: Chunk, index: int) -> None:
        if coded := chunk.coded(index):
            self.add_coded(*coded)
        else:
            self.add(chunk.column(index))

    def __len__(self) -> int:
        return len(self._code_of)

    @property
    def texts(self) -> list[str]:
        """In the order of their first rows."""
        return list(self._code_of)

    @property
    def codes(self) -> NDArray[np.intc]:
        return np.frombuffer(self._codes, np.intc)

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes, minlength=len(self))

    def first_row(self, code: int) -> int:
        return int(np.argmax(self.codes == code))

    def _codes_of(self, cells: Sequence[str]) -> list[int]:
        known = self._code_of
        try:
            return list(map(known.__getitem__, cells))
        except KeyError:
            new = [cell for cell in dict.fromkeys(cells) if cell not in known]
            known.update(zip(new, count(len(known))))
            return list(map(known.__getitem__, cells))


class RowPlaces:
    """The table and the line of each row, where several tables are read one below the other."""

    def __init__(self) -> None:
        self.starts: list[int] = []  # Each table's first row.
        self._tables: list[ChunkSource] = []
        self._lines: list[Sequence[int]] = []  # For each chunk,
        self._first_rows = [0]  # whose first row this is.

    def __len__(self) -> int:
        return self._first_rows[-1]

    def start(self, table: ChunkSource) -> None:
        self._tables.append(table)
        self.starts.append(len(self))

    def add(self, lines: Sequence[int]) -> None:
        self._lines.append(array("q", lines) if isinstance(lines, list) else lines)
        self._first_rows.append(len(self) + len(lines))

    def line(self, row: int) -> int:
        chunk = bisect_right(self._first_rows, row) - 1
        return int(self._lines[chunk][row - self._first_rows[chunk]])

    def all_lines(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int64), *map(_as_array, self._lines)])

    def at(self, row: int, column: str | None = None) -> str:
        return self._tables[bisect_right(self.starts, row) - 1].at(self.line(row), column)


def _as_array(lines: Sequence[int]) -> np.ndarray:
    """numpy would go through a range one number at a time."""
    return np.arange(lines.start, lines.stop) if isinstance(lines, range) else np.asarray(lines)
