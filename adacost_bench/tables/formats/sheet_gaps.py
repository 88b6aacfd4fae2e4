"""The cells of a sheet that look filled in Excel, and hold no value in the file.

openpyxl's streaming mode shows neither merged cells nor formulas beside their values, so both are
taken from the sheet's XML.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from adacost_bench.tables import limits
from adacost_bench.tables.formats.base import LostValue, Row

_FORMULA_OR_MERGE = re.compile(rb"<(\w+:)?(f|mergeCell)[\s>/]")
_BLOCK = 2**20


@dataclass
class SheetGaps:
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
