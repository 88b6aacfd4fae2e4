"""Writing a table piece by piece, as CSV, gzipped CSV or Parquet by the end of its name."""

import gzip
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from adacost_bench.base.destination import check_destination, whole_file
from adacost_bench.base.errors import InputError
from adacost_bench.formatting.spreadsheet import safe_frame

# CSV under one of these names would not open in the program that the name calls for.
_NOT_WRITTEN = {".xlsx", ".xlsm", ".xls", ".ods", ".feather", ".arrow", ".json", ".jsonl"}
_NOT_WRITTEN |= {".zip", ".bz2", ".xz", ".zst"}


def is_parquet(out: Path) -> bool:
    return out.suffix.lower() in (".parquet", ".pq")


def check_table_destination(out: Path, inputs: Iterable[Path] = ()) -> None:
    if str(out) == "-":
        raise InputError("A table cannot go to standard output.", "Give --out a file's name.")
    if out.suffix.lower() in _NOT_WRITTEN:
        fix = "Give --out a name that ends in .csv, .csv.gz or .parquet."
        raise InputError(f"A {out.suffix} file cannot be written.", fix, str(out))
    check_destination(out, inputs)


def write_frames(out: Path, frames: Iterable[pd.DataFrame]) -> None:
    """One or more frames with the same columns and types, one below the other."""
    if is_parquet(out):
        with parquet_file(out) as write:
            for frame in frames:
                write(pa.Table.from_pandas(frame, preserve_index=False))
        return
    with text_file(out) as file:
        for index, frame in enumerate(frames):
            # Before Python 3.13, a cell is quoted for a line break only if the terminator has it.
            text = safe_frame(frame).to_csv(header=not index, index=False, lineterminator="\r\n")
            file.write(text.replace("\r\n", "\n").encode())


@contextmanager
def text_file(out: Path) -> Iterator[IO[bytes]]:
    with whole_file(out) as file:
        if out.suffix.lower() == ".gz":
            with gzip.GzipFile(out.stem, "wb", compresslevel=6, fileobj=file) as packed:
                yield packed  # type: ignore[misc]
        else:
            yield file


@contextmanager
def parquet_file(out: Path) -> Iterator[Callable[[Any], None]]:
    """A function that appends an Arrow table. The first table sets the columns' types."""
    from pyarrow.parquet import ParquetWriter

    with whole_file(out) as file, ExitStack() as stack:
        writer = None

        def write(table: Any) -> None:
            nonlocal writer
            writer = writer or stack.enter_context(ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))

        yield write
