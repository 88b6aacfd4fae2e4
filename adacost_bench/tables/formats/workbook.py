"""One sheet of an xlsx workbook."""

import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from adacost_bench.base.errors import InputError, suggest
from adacost_bench.tables import limits
from adacost_bench.tables.formats.base import (
    FormatReader,
    Items,
    Shortcut,
    StoredNumber,
    StoredPercent,
    cell_text,
    import_extra,
    reading_as,
)
from adacost_bench.tables.formats.compression import open_bytes
from adacost_bench.tables.text import fold, name_key


class WorkbookReader(FormatReader):
    def _inspect(self) -> None:
        with self._opened() as (book, archive):
            from adacost_bench.tables.formats.sheet_gaps import SheetGaps

            sheet = _choose_sheet(book.worksheets, self.options.sheet, self.expected, self.path)
            self._title = sheet.title
            self._gaps = SheetGaps.of(archive, sheet._worksheet_path)  # It has no public name.

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        with self._opened() as (book, _):
            rows = (list(map(_text, cells)) for cells in book[self._title].iter_rows())
            yield from self._gaps.filled(enumerate(rows, 1))

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, ZipFile]]:
        openpyxl = import_extra("openpyxl", "xlsx", self.path)
        with reading_as("an xlsx workbook", self.path), open_bytes(self.path) as file:
            archive = ZipFile(file)
            size, fix = sum(part.file_size for part in archive.infolist()), "Save it as CSV."
            limits.check(size, limits.SHEET_BYTES, "bytes unpacked", fix, self.path.name)
            # openpyxl warns of styles and extensions that it lacks, and only values matter here.
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with closing(book):
                for sheet in book.worksheets:
                    sheet.reset_dimensions()  # Some programs state them wrongly.
                yield book, archive


def _text(cell: Any) -> str:
    text = cell_text(cell.value)
    # In a number format, a sign in quotation marks or after a backslash is only a suffix.
    if isinstance(text, StoredNumber) and re.search(r'(?<!["\\])%(?!")', cell.number_format):
        return StoredPercent(text)
    return text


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
    return any(keys <= {name_key(cell_text(value)) for value in row} for row in head)
