"""The fast path for a large CSV file: a block of regular lines, left as bytes.

A Python string for each cell takes most of the time of reading. A block makes none for its plain
numbers. It gives just what the csv module and float() would, and declines whatever is irregular.
"""

from typing import Self

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.compiled import kernel
from adacost_bench.tables.chunk import Chunk

_NEWLINE, _RETURN, _QUOTE, _MINUS, _SPACE, _ZERO, _NINE = b'\n\r"- 09'
_POINT, _COMMA, _PLUS, _EQUALS, _AT = b".,+=@"
_EXACT_DIGITS = 15  # A float holds these and their power of ten, so one division rounds rightly.


class Block(Chunk):
    def __init__(self, data: np.ndarray, spans: np.ndarray, first_line: int) -> None:
        super().__init__([], range(first_line, first_line + len(spans)), spans.shape[1])
        self._data, self._spans = data, spans

    @classmethod
    def of(cls, text: str, separator: str, width: int, first_line: int) -> Self | None:
        if not (text.endswith("\n") and separator.isascii()):
            return None
        data = np.frombuffer(text.encode(), np.uint8)
        rows = np.count_nonzero(data == _NEWLINE)
        if rows * width > len(data):
            return None
        spans = np.empty((rows, width, 2), np.int32)
        return cls(data, spans, first_line) if _split(data, ord(separator), spans) else None

    def cells(self) -> list[str]:
        return self._texts(self._spans.reshape(-1, 2))

    def column(self, place: int) -> list[str]:
        return self._texts(self._spans[:, place].copy())

    def last_row(self) -> list[str]:
        return self._texts(self._spans[-1])

    def plain_numbers(self, place: int, mark: str | None) -> Floats | None:
        numbers = np.empty(len(self.lines))
        plain = _numbers(self._data, self._spans, place, ord(mark or "\n"), numbers)
        return numbers if plain else None

    def source_lines(self) -> tuple[list[str], list[int]]:
        lines = self._data.tobytes().decode().replace("\r", "").split("\n")[:-1]
        return lines, np.flatnonzero(_may_hold_formula(self._data, self._spans)).tolist()

    def _texts(self, spans: np.ndarray) -> list[str]:
        return _joined(self._data, spans).tobytes().decode().split("\n")


@kernel
def _split(data: np.ndarray, separator: int, spans: np.ndarray) -> bool:
    """Fill in where each cell starts and ends, if each line is one full row with simple quoting."""
    rows, width, _ = spans.shape
    at = 0
    for row in range(rows):
        filled = 0
        for place in range(width):
            is_quoted = data[at] == _QUOTE
            at += is_quoted
            start, closer = at, _QUOTE if is_quoted else separator
            while data[at] != closer and data[at] != _NEWLINE and data[at] != _RETURN:
                at += 1
            spans[row, place, 0], spans[row, place, 1] = start, at
            filled += at > start and _SPACE < data[start] < 128
            if is_quoted:
                if data[at] != _QUOTE:
                    return False
                at += 1
            if place == width - 1 and data[at] == _RETURN:
                at += 1
            if data[at] != (separator if place < width - 1 else _NEWLINE):
                return False
            at += 1
        if filled < 2:  # It may be a blank row or a note.
            return False
    return True


@kernel
def _numbers(data: np.ndarray, spans: np.ndarray, place: int, mark: int, out: Floats) -> bool:
    """Read a column, if each cell is empty or like -12.5, with no leading zero."""
    for row in range(len(spans)):
        start, end = spans[row, place, 0], spans[row, place, 1]
        if start == end:
            out[row] = np.nan
            continue
        negative = data[start] == _MINUS
        start += negative
        whole, digits, scale, marked = 0, 0, 1.0, False
        for at in range(start, end):
            if _ZERO <= data[at] <= _NINE and (marked or whole > 0 or digits == 0):
                whole, digits = whole * 10 + (int(data[at]) - _ZERO), digits + 1
                scale *= 10 if marked else 1
            elif data[at] == mark and not marked:
                marked = True
            else:
                return False
        if not 0 < digits <= _EXACT_DIGITS:
            return False
        out[row] = -(whole / scale) if negative else whole / scale
    return True


@kernel
def _joined(data: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The cells' bytes, with a line end between each two."""
    out = np.empty(len(data) + 1, np.uint8)
    size = 0
    for cell in range(len(spans)):
        for at in range(spans[cell, 0], spans[cell, 1]):
            out[size] = data[at]
            size += 1
        out[size] = _NEWLINE
        size += 1
    return out[: size - 1]


@kernel
def _may_hold_formula(data: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """For each row, whether a cell starts as a spreadsheet's formula might and is no number."""
    found = np.zeros(len(spans), np.bool_)
    for row in range(len(spans)):
        for place in range(spans.shape[1]):
            at, end = spans[row, place, 0], spans[row, place, 1]
            found[row] |= at < end and data[at] < _SPACE
            while at < end and not _SPACE < data[at] < 128:  # Any of these might be a space.
                at += 1
            if at < end and data[at] in (_MINUS, _PLUS):
                at += 1
                while at < end and (_ZERO <= data[at] <= _NINE or data[at] in (_POINT, _COMMA)):
                    at += 1
                found[row] |= at < end
            elif at < end:
                found[row] |= data[at] in (_EQUALS, _AT)
    return found
