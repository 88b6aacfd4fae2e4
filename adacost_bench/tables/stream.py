"""A table of any length in chunks, typed as a trained model expects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.numbers import NumberReader
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.text import fold, missing_words, tidy

_CELLS_A_CHUNK = 500_000  # A model's own start-up is paid for each chunk, so they are large.


@dataclass(frozen=True)
class TypedChunk:
    rows: list[list[str]]  # Each row's cells as they came, one for each cell of the header.
    lines: list[int]  # The line of the file that each row starts on.
    values: pd.DataFrame  # The wanted columns under the wanted names: float64 or `category`.


class TableStream:
    """Reads a CSV, TSV, gzipped, Parquet or xlsx table in bounded memory.

    `wanted` maps each column's name to its known categories, or to None for numbers:

        stream = TableStream(path, {"amount": None, "country": ("DE", "FR")}, options)
        write(stream.header, stream.separator)
        for chunk in stream:
            write(chunk.rows, model.predict(chunk.values))

    Names and categories match whatever their stray spaces and letter case, and the values are those
    that `FileSource.load` gives. An unseen category keeps its own text. Other columns are passed
    over, and all absent ones are named in one InputError on opening. Titles, blank rows and notes
    are not rows. A table with a header alone gives no chunks. Of a workbook, the shared texts are
    held in memory.

    `header` is the header as it came. `separator` and `decimal` are the file's, or "," and "."
    where it has none. `at(line, name)` names a place for an InputError.
    """

    def __init__(
        self,
        path: Path,
        wanted: Mapping[str, Sequence[str] | None],
        options: ReadOptions | None = None,
    ) -> None:
        table = self._table = TableFile(path, options or ReadOptions(), wanted)
        self.header, self.separator, self.at = table.header, table.separator, table.at
        self._places = dict(zip(wanted, table.find_all(list(wanted), "the model"), strict=True))
        self._numbers = NumberReader(table)
        self._missing = missing_words(table.options.missing, among_numbers=False)
        self._spellings = {
            name: {fold(text): text for text in known} | {text: text for text in known}
            for name, known in wanted.items()
            if known is not None
        }

    @property
    def decimal(self) -> str:
        return self._numbers.decimal or "."

    def __iter__(self) -> Iterator[TypedChunk]:
        parts: list[Chunk] = []
        for part in self._table.chunks():
            parts.append(part)
            if sum(len(part.lines) for part in parts) * part.width >= _CELLS_A_CHUNK:
                yield self._typed(parts)
                parts = []
        if parts:
            yield self._typed(parts)

    def _typed(self, parts: list[Chunk]) -> TypedChunk:
        cells = [cell for part in parts for cell in part.cells()]
        chunk = Chunk(cells, [line for part in parts for line in part.lines], len(self.header))
        values = {
            name: self._categories(name, chunk.column(place))
            if name in self._spellings
            else self._numbers.read(chunk, place)
            for name, place in self._places.items()
        }
        return TypedChunk(
            chunk.rows(), list(chunk.lines), pd.DataFrame(values, range(len(chunk.lines)))
        )

    def _categories(self, name: str, cells: list[str]) -> pd.Categorical:
        known = self._spellings[name]

        def category(text: str) -> str | None:
            unseen = None if text.casefold() in self._missing else text
            return known.get(text) or known.get(text.casefold(), unseen)

        meaning = {cell: category(tidy(cell)) for cell in set(cells)}
        return pd.Categorical(pd.array([meaning[cell] for cell in cells], dtype="str"))
