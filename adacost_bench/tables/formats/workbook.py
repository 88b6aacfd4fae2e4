"""One sheet of an xlsx workbook."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from adacost_bench.base.errors import Hint, InputError, suggest
from adacost_bench.tables import limits
from adacost_bench.tables.chunk import Declared, LostValue, StoredNumber, StoredPercent, cell_text
from adacost_bench.tables.formats.base import (
    FormatReader,
    Items,
    Row,
    Shortcut,
    reading_as,
)
from adacost_bench.tables.formats.compression import open_bytes
from adacost_bench.tables.text import fold, name_key

_FORMULA_OR_MERGE = re.compile(rb"<(\w+:)?(f|mergeCell)[\s>/]")
_BLOCK = 2**20
_MAX_KEPT_CELLS = 2_000_000  # Training reads a table twice, and openpyxl is slow.


class WorkbookReader(FormatReader):
    _kept: list[Row] | None = None

    def _inspect(self) -> None:
        with self._opened() as (book, archive):
            sheet = _choose_sheet(book.worksheets, self.options.sheet, self.expected, self.path)
            self._title = sheet.title
            self.declared = Declared(counts_from_1904=book.epoch.year == 1904)
            self._gaps = _SheetGaps.of(archive, sheet._worksheet_path)  # It has no public name.

    def rows(self, shortcut: Shortcut | None = None) -> Items:
        if self._kept is not None:
            yield from self._kept
            return
        kept, size = [], 0
        with self._opened() as (book, _):
            rows = (list(map(_text, cells)) for cells in book[self._title].iter_rows())
            for row in self._gaps.filled(enumerate(rows, 1)):
                if (size := size + len(row[1])) <= _MAX_KEPT_CELLS:
                    kept.append(row)
                yield row
        if size <= _MAX_KEPT_CELLS:
            self._kept = kept

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, ZipFile]]:
        try:
            import openpyxl
        except ImportError as error:
            problem = "Reading this file needs the extra [xlsx]."
            fix = "Run: pip install 'adacost-bench[xlsx]'"
            raise InputError(problem, fix, self.path.name) from error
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
                Hint("Set {sheet} to one of: {}.", ", ".join(sheet.title for sheet in used)),
                path.name,
            )
        return (used or sheets)[0]
    known = {str(place): sheet for place, sheet in enumerate(sheets, 1)}
    known |= {fold(sheet.title): sheet for sheet in sheets}
    if fold(wanted) not in known:
        fix = suggest(wanted, (sheet.title for sheet in sheets))
        problem = Hint("{sheet} names '{}', and there is no such sheet.", wanted)
        raise InputError(problem, fix, path.name)
    return known[fold(wanted)]


def _has_names(sheet: Any, names: Collection[str]) -> bool:
    keys = set(map(name_key, names))
    head = islice(sheet.values, limits.HEAD_LINES)
    return any(keys <= {name_key(cell_text(value)) for value in row} for row in head)


@dataclass
class _SheetGaps:
    """The cells of a sheet that look filled in Excel, and hold no value in the file.

    openpyxl's streaming mode shows neither merged cells nor formulas beside their values, so both
    are taken from the sheet's XML.
    """

    # By row: the columns of unsaved formulas, and the merged ranges that start in it.
    formulas: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    merged: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, archive: ZipFile, part: str) -> Self:
        gaps = cls()
        if _has_formula_or_merge(archive, part):
            gaps._scan(archive, part)
        return gaps

    def filled(self, rows: Iterator[Row]) -> Iterator[Row]:
        """A value that is merged down stands in each of its rows. Other gaps become LostValue."""
        from openpyxl.utils import get_column_letter, range_boundaries

        spans: list[tuple[int, int, str]] = []  # A last row, a column, and what fills it.
        for line, cells in rows:
            for column in self.formulas.get(line, ()):
                _put(cells, column, _unsaved(f"{get_column_letter(column)}{line}"))
            for area in self.merged.get(line, ()):
                left, _, right, bottom = range_boundaries(area)
                if left <= len(cells) and (value := cells[left - 1]):
                    spans.append((bottom, left, value))
                    beside = range(left + 1, min(right, limits.COLUMNS) + 1)
                    spans += [(bottom, column, _merged_across(area)) for column in beside]
            spans = [span for span in spans if span[0] >= line]
            for _, column, value in spans:
                _put(cells, column, value)
            yield line, cells

    def _scan(self, archive: ZipFile, part: str) -> None:
        from openpyxl.utils import coordinate_to_tuple, range_boundaries

        zeros: dict[int, list[int]] = defaultdict(list)
        has_results, line, column = False, 1, 0
        with archive.open(part) as file:
            for event, element in iterparse(file, ("start", "end")):
                tag = event, element.tag.rpartition("}")[2]
                if tag == ("start", "row"):
                    line, column = int(element.get("r", line)), 0
                elif tag == ("end", "row"):
                    line += 1
                    element.clear()
                elif tag == ("end", "mergeCell"):
                    self.merged[range_boundaries(element.get("ref"))[1]].append(element.get("ref"))
                elif tag == ("end", "c"):
                    place = element.get("r")
                    column = coordinate_to_tuple(place)[1] if place else column + 1
                    if element.find("{*}f") is None:
                        continue
                    value = element.findtext("{*}v")
                    if not value and element.get("t") not in ("str", "inlineStr"):
                        self.formulas[line].append(column)
                    elif value == "0":
                        zeros[line].append(column)
                    else:
                        has_results = True
        # XlsxWriter saves 0 for every formula, and asks Excel to work them out on opening.
        if not has_results and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"):
            for line, columns in zeros.items():
                self.formulas[line] += columns


def _has_formula_or_merge(archive: ZipFile, part: str) -> bool:
    with archive.open(part) as file:
        end = b""
        while block := file.read(_BLOCK):
            if _FORMULA_OR_MERGE.search(end + block):
                return True
            end = block[-40:]
    return False


def _put(cells: list[str], column: int, value: str) -> None:
    cells += [""] * (column - len(cells))
    cells[column - 1] = value


def _unsaved(cell: str) -> LostValue:
    return LostValue.because(
        f"Cell {cell} holds a formula that was saved without its value.",
        "Open the workbook in Excel or LibreOffice, and save it again.",
    )


def _merged_across(area: str) -> LostValue:
    return LostValue.because(
        f"The cells {area} are merged across columns, so this column has no value of its own.",
        "Unmerge them, and give each column its value.",
    )
