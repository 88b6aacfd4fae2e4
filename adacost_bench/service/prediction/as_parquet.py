"""The rows and their answers as Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from adacost_bench.model.answers import AnswerColumns, Answers
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats import format_of
from adacost_bench.tables.output import parquet_file
from adacost_bench.tables.stream import Batch, TableStream


def write_parquet(
    out: Path,
    source: TableFile,
    added: Sequence[str],
    batches: Iterable[tuple[Batch, AnswerColumns]],
    answers: Answers,
) -> None:
    is_typed = source.path.is_file() and format_of(source.path) == "parquet"
    rows = _StoredRows(source) if is_typed else _ReadRows(answers.reader.stream)

    def answered(table: pa.Table, columns: AnswerColumns) -> pa.Table:
        for name, values in zip(added, columns.values(), strict=True):
            kind = pa.string() if values.dtype == object else None
            table = table.append_column(name, pa.array(values, kind))
        return table

    with closing(rows), parquet_file(out) as write:
        for batch, columns in batches:
            write(answered(rows.of(batch), columns))
        if not answers.rows:
            write(answered(rows.schema.empty_table(), answers.empty))


class _StoredRows:
    """A Parquet file's own rows, so that every column keeps its type."""

    def __init__(self, source: TableFile) -> None:
        self._file = ParquetFile(source.path)
        self.schema = self._file.schema_arrow
        self._waiting, self._first = self.schema.empty_table(), 1  # Its rows count from 1.
        self._coming: Iterator[pa.RecordBatch] = self._file.iter_batches()

    def of(self, batch: Batch) -> pa.Table:
        places = batch.lines - self._first
        while len(self._waiting) <= places[-1]:
            self._waiting = pa.concat_tables([self._waiting, pa.table(next(self._coming))])
        rows, done = self._waiting.take(places), int(places[-1]) + 1
        self._waiting, self._first = self._waiting.slice(done), self._first + done
        return rows

    def close(self) -> None:
        self._file.close()


class _ReadRows:
    """The numbers that the model reads as numbers, and the rest as text, since none is guessed."""

    def __init__(self, stream: TableStream) -> None:
        self._numbers, self._numeric = stream.numbers, stream.needed_numbers
        self.schema = pa.schema(
            (name, pa.float64() if place in self._numeric else pa.string())
            for place, name in enumerate(stream.table.names)
        )

    def of(self, batch: Batch) -> pa.Table:
        columns = [self._column(batch, place) for place in range(len(self.schema))]
        return pa.table(columns, schema=self.schema)

    def close(self) -> None:
        """It holds no file."""

    def _column(self, batch: Batch, place: int) -> pa.Array:
        if place in self._numeric:
            numbers = np.concatenate([self._numbers.read(chunk, place) for chunk in batch.chunks])
            return pa.array(numbers, from_pandas=True)
        cells = [cell or None for chunk in batch.chunks for cell in chunk.column(place)]
        return pa.array(cells, pa.string())
