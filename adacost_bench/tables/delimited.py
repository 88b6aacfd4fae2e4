"""The rows of a CSV or TSV file, gzipped or not."""

import codecs
import csv
import gzip
import io
import zlib
from collections import deque
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.formats import Row, format_of

PIECE = 2**19  # Characters that are read at a time.

# Takes a piece of text and its first line, and gives a chunk if it can do without the csv module.
Shortcut = Callable[[str, int], Chunk | None]

_ENCODING_FIX = (
    "Set `encoding` to the one that it was saved in: cp1252 for Excel's CSV on Western Windows,"
    " utf-16 for its Unicode text."
)


def pieces(path: Path, encoding: str) -> Generator[str, None, None]:
    """The file's text, in pieces of whole lines."""
    opener: Any = gzip.open if format_of(path) == "gzip" else open
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    try:
        with opener(path, "rt", encoding=codec, newline="") as file:
            size = 0
            while text := file.read(PIECE):
                rest = file.readline(limits.LINE_LENGTH + 1)
                size += len(text) + len(rest)
                if "\0" in text:
                    problem = f"The file holds NUL characters, which {encoding} text does not."
                    raise InputError(problem, f"{_ENCODING_FIX} Or remove them.", path.name)
                what, fix = "characters in a line", "Give a table with one row a line."
                limits.check(len(rest), limits.LINE_LENGTH, what, fix, path.name)
                limits.check(size, limits.BYTES, "bytes", "Use a sample.", path.name)
                yield text + rest
    except UnicodeError as error:
        raise InputError(f"The file is not {encoding} text.", _ENCODING_FIX, path.name) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"The file is damaged or cut off ({error}).", "Export or copy it again.", path.name
        ) from error


def lines_of(text: str) -> Iterator[str]:
    # str.splitlines would also break at characters that a cell may hold, such as U+2028.
    return io.StringIO(text, newline="")


def csv_rows(
    texts: Iterator[str], separator: str, padded: bool, name: str, shortcut: Shortcut | None
) -> Iterator[Row | Chunk]:
    waiting: deque[str] = deque()

    def lines() -> Iterator[str]:
        for text in texts:
            waiting.extend(lines_of(text))
            while waiting:
                yield waiting.popleft()

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=padded)
    end = bypassed = 0
    try:
        for cells in reader:
            start, end = end + 1, bypassed + reader.line_num
            if end > start and any(_swallows_rows(cell, separator, len(cells)) for cell in cells):
                raise InputError(
                    "A quotation mark opens here and takes in the rows below it.",
                    "Close it, or remove it.",
                    f"{name}, line {start}",
                )
            yield start, cells
            while shortcut and not waiting and (text := next(texts, "")):
                if chunk := shortcut(text, end + 1):
                    end, bypassed = end + len(chunk.lines), bypassed + len(chunk.lines)
                    yield chunk
                else:
                    waiting.extend(lines_of(text))
    except csv.Error as error:
        raise InputError(
            f"A cell is longer than the limit of {csv.field_size_limit():,} characters.",
            "Look for a quotation mark that is never closed.",
            f"{name}, line {end + 1}",
        ) from error


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    """Whether each further line of a cell has the separators of a row, as prose would not."""
    lines = [line for line in cell.splitlines()[1:] if line]
    return bool(lines) and all(line.count(separator) >= max(width - 1, 2) for line in lines)
