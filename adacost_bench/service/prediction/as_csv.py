"""The rows and their answers as CSV, under the input's separator, decimal mark and encoding."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from adacost_bench.formatting.spreadsheet import safe_text
from adacost_bench.model.answers import AnswerColumns
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats.compression import open_bytes
from adacost_bench.tables.output import text_file
from adacost_bench.tables.stream import Batch


def write_csv(
    out: Path,
    source: TableFile,
    added: Sequence[str],
    batches: Iterable[tuple[Batch, AnswerColumns]],
    decimal: str,
) -> None:
    separator = source.separator
    encode = codecs.getincrementalencoder(_encoding(source))(errors="replace").encode
    with text_file(out) as file:
        file.write(encode(_lines([[*source.header, *added]], separator)[0] + "\n"))
        for batch, answers in batches:
            rows = [line for chunk in batch.chunks for line in _rows(chunk, separator)]
            cells = (_cells(column, decimal, separator) for column in answers.values())
            lines = map(separator.join, zip(rows, *cells, strict=True))
            file.write(encode("\n".join(lines) + "\n"))


def _encoding(source: TableFile) -> str:
    """The input's own. Excel needs the byte order mark to know UTF-8."""
    if not source.is_text:
        return "utf-8"
    with open_bytes(source.path) as file:
        return "utf-8-sig" if file.read(3) == codecs.BOM_UTF8 else source.options.encoding


def _rows(chunk: Chunk, separator: str) -> list[str]:
    """A large file's lines pass through as they are, with no string made for each cell."""
    if (source := chunk.source_lines()) is None:
        return _lines(chunk.rows(), separator)
    lines, doubtful = source
    rows = csv.reader([lines[row] for row in doubtful], delimiter=separator)
    for row, line in zip(doubtful, _lines(rows, separator), strict=True):
        lines[row] = line
    return lines


def _lines(rows: Iterable[Iterable[str]], separator: str) -> list[str]:
    lines: list[str] = []
    # Before Python 3.13, a cell is quoted for a line break only if the terminator has it.
    file = SimpleNamespace(write=lambda line: lines.append(line[:-2]))
    csv.writer(file, delimiter=separator, lineterminator="\r\n").writerows(map(_defused, rows))
    return lines


def _defused(row: Iterable[str]) -> Iterator[str]:
    """Most cells start with a letter or digit, and one behind an apostrophe is text already."""
    return (cell if cell[:1].isalnum() or cell[:1] == "'" else safe_text(cell) for cell in row)


def _cells(answers: np.ndarray, decimal: str, separator: str) -> list[str]:
    if answers.dtype == object:
        reasons = np.array(answers, copy=True)
        given = np.flatnonzero(reasons != "")
        reasons[given] = _lines(([reason] for reason in reasons[given]), separator)
        return list(reasons)
    numbers = list(map(repr, answers.tolist()))
    for row in np.flatnonzero(np.isnan(answers)).tolist():
        numbers[row] = ""
    if decimal == "." or answers.dtype.kind != "f":
        return numbers
    quote = '"' * (decimal == separator)
    return [f"{quote}{number.replace('.', decimal)}{quote}" for number in numbers]
