"""Some rows of a table as text, and the tables that give them."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.tables.options import ReadOptions


class Chunk:
    """Its cells lie in one list, which costs far less than a list for each row."""

    def __init__(self, cells: list[str], lines: Sequence[int], width: int) -> None:
        self._cells, self.lines, self.width = cells, lines, width

    def cells(self) -> list[str]:
        return self._cells

    def column(self, place: int) -> list[str]:
        return self._cells[place :: self.width]

    def rows(self) -> list[list[str]]:
        cells = self.cells()
        return [cells[at : at + self.width] for at in range(0, len(cells), self.width)]

    def plain_numbers(self, place: int, mark: str | None) -> Floats | None:
        """A column's numbers, if this chunk has a way to them that is quicker than their text."""
        return None

    def coded(self, place: int) -> tuple[list[str], np.ndarray] | None:
        """A column's different cells and each row's index into them, if the file has them so."""
        return None

    def stored_dates(self, place: int) -> pd.DatetimeIndex | None:
        """A column with its zone, if the file holds it as dates and it has no gap."""
        return None

    def source_lines(self) -> tuple[list[str], list[int]] | None:
        """If at hand: each row as the file has it, and which of them may hold a formula."""
        return None


class ChunkSource(Protocol):
    """A file or a data frame."""

    options: ReadOptions
    separator: str
    names: tuple[str, ...]

    def at(self, line: int, column: str | None = None) -> str: ...

    def matches(self, name: str) -> list[int]: ...

    def find_all(self, names: Sequence[str], needed_by: str) -> list[int]: ...

    def chunks(self) -> Iterator[Chunk]: ...
