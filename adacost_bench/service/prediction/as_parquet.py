"""The rows and their answers as Parquet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from adacost_bench.model.answers import AnswerColumns, AnswerStream
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats.arrow import ArrowReader
from adacost_bench.tables.output import parquet_file
from adacost_bench.tables.stream import Batch, TableStream

_ROWS_AT_A_TIME = 10_000


def write_parquet(
    out: Path,
    source: TableFile,
    added: Sequence[str],
    batches: Iterable[tuple[Batch, AnswerColumns]],
    answers: AnswerStream,
) -> None:
    read = _ReadRows(answers.reader.stream)
    rows = (
        _StoredRows(source.reader, source.names) if isinstance(source.reader, ArrowReader) else read
    )

    def answered(table: pa.Table, columns: AnswerColumns) -> pa.Table:
        for name, values in zip(added, columns.values(), strict=True):
            kind = pa.string() if values.dtype == object else None
            table = table.append_column(name, pa.array(values, kind, from_pandas=True))
        return table

    with parquet_file(out) as write:
        for batch, columns in batches:
            write(answered(rows.of(batch), columns))
        if not answers.rows:
            write(answered(read.schema.empty_table(), answers.empty))


class _StoredRows:
    """A Parquet or Feather file's own rows, so that every column keeps its type."""

    def __init__(self, reader: ArrowReader, names: Sequence[str]) -> None:
        self._coming = (pa.table(columns, names) for columns in reader.batches(_ROWS_AT_A_TIME))
        self._waiting: list[pa.Table] = []
        self._first = 1  # The number of the first waiting row.

    def of(self, batch: Batch) -> pa.Table:
        places = batch.lines - self._first
        while sum(map(len, self._waiting)) <= places[-1]:
            self._waiting.append(next(self._coming))
        waiting, done = (
            pa.concat_tables(self._waiting, promote_options="permissive"),
            places[-1] + 1,
        )
        self._waiting, self._first = [waiting.slice(done)], self._first + done
        return waiting.take(places)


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

    def _column(self, batch: Batch, place: int) -> pa.Array:
        if place in self._numeric:
            numbers = np.concatenate([self._numbers.read(chunk, place) for chunk in batch.chunks])
            return pa.array(numbers, from_pandas=True)
        cells = [cell or None for chunk in batch.chunks for cell in chunk.column(place)]
        return pa.array(cells, pa.string())
