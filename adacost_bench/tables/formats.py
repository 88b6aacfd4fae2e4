"""Which format a file has, and the rows of an xlsx or Parquet file as text."""

import importlib
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.tables import limits
from adacost_bench.tables.text import fold, name_key

Row = tuple[int, list[str]]  # The line that it starts on, and its cells.
Rows = Iterator[Row]

_SIGNATURES = {b"\x1f\x8b": "gzip", b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf": "xls"}


class StoredNumber(str):
    """A cell that the file holds as a number, so that no decimal mark applies to it."""

    __slots__ = ()


def format_of(path: Path) -> str:
    """text, gzip, parquet or xlsx, by the first bytes: a file's name often misleads."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise InputError(
            f"The file cannot be opened: {error.strerror}.", "Check the path.", str(path)
        ) from error
    limits.check(path.stat().st_size, limits.BYTES, "bytes", "Use a sample.", path.name)
    found = next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), "text")
    if found == "xls" and path.suffix.lower().startswith(".xls"):
        raise InputError(
            "This is an old or password-protected Excel file.",
            "Save it as xlsx or CSV, with no password.",
            path.name,
        )
    return "text" if found == "xls" else found


def sheet_rows(path: Path, sheet: str | None, expected: Collection[str]) -> Rows:
    openpyxl = _extra("openpyxl", "xlsx", path)
    with _damage(path, "an xlsx workbook"), path.open("rb") as file:
        size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        limits.check(size, limits.SHEET_BYTES, "bytes unpacked", "Save it as CSV.", path.name)
        # openpyxl warns of styles and extensions that it lacks, and only values matter here.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            for each in book.worksheets:
                each.reset_dimensions()  # Some programs state them wrongly.
            chosen = _choose_sheet(book.worksheets, sheet, expected, path)
            for line, values in enumerate(chosen.iter_rows(values_only=True), 1):
                yield line, [_cell(value) for value in values]


def _choose_sheet(
    sheets: list[Any], wanted: str | None, expected: Collection[str], path: Path
) -> Any:
    if wanted is None:
        used = [s for s in sheets if s.sheet_state == "visible" and any(map(any, s.values))]
        if len(used) > 1:
            used = [sheet for sheet in used if _has_names(sheet, expected)] or used
        if len(used) > 1:
            raise InputError(
                "The workbook has several sheets.",
                f"Set `sheet` to one of: {', '.join(sheet.title for sheet in used)}.",
                path.name,
            )
        return (used or sheets)[0]
    known = {str(place): sheet for place, sheet in enumerate(sheets, 1)}
    known |= {fold(sheet.title): sheet for sheet in sheets}
    if fold(wanted) not in known:
        fix = suggest(wanted, (sheet.title for sheet in sheets))
        raise InputError(f"`sheet` names '{wanted}', and there is no such sheet.", fix, path.name)
    return known[fold(wanted)]


def _has_names(sheet: Any, names: Collection[str]) -> bool:
    keys = set(map(name_key, names))
    head = islice(sheet.values, limits.HEAD_LINES)
    return any(keys <= {name_key(_cell(value)) for value in row} for row in head)


def parquet_rows(path: Path) -> Rows:
    """The names count as row 0, so that the data's rows count from 1."""
    parquet = _extra("pyarrow.parquet", "parquet", path)
    with _damage(path, "a Parquet file"), parquet.ParquetFile(path) as file:
        limits.check(file.metadata.num_rows, limits.ROWS, "rows", "Use a sample.", path.name)
        # pandas stores an index that has no name under one of these.
        names = file.schema_arrow.names
        yield 0, ["" if name.startswith("__index_level_") else name for name in names]
        line = 1
        for batch in file.iter_batches(batch_size=max(1, 100_000 // max(1, len(names)))):
            columns = [_parquet_cells(column) for column in batch.columns]
            yield from enumerate(map(list, zip(*columns, strict=True)), line)
            line += batch.num_rows


def _parquet_cells(column: Any) -> list[str]:
    if str(column.type).startswith(("int", "uint", "float", "double", "decimal")):
        return list(map(StoredNumber, column.cast("string").fill_null("").to_pylist()))
    return [_cell(value) for value in column.to_pylist()]


def _cell(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return StoredNumber(value)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def _extra(module: str, extra: str, path: Path) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading this file needs the extra [{extra}].",
            f"Run: pip install 'adacost-bench[{extra}]'",
            path.name,
        ) from error


@contextmanager
def _damage(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged file fails in any of the zip, XML and Arrow layers.
        raise InputError(
            f"The file cannot be read as {kind} ({error}).",
            "Export it again. If it is a zip archive, unpack it first.",
            path.name,
        ) from error
