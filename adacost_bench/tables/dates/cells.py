"""The three parts of a cell: its day, its time of day, and its offset from UTC."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

_TIME = re.compile(
    r"(?:(?<=\d)T|(?<=[A-Za-z/]\d{4}):|(?<![\d:]))(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[AaPp]\.?[Mm]\b\.?)?)"
    r"(?:\s*(?!AM|PM)[A-Z]{1,5}\b)?(?:\s*[-+]\d\d?(?::?\d\d)?\b)?(?:\s*\[?[A-Za-z]+/[\w/]+\]?)?"
)
_BEFORE_ZONE = re.compile(rb"0:00(:00([.,]0+)?)?(\s*[AaPp]\.?[Mm]\b\.?)?|0T0{6}(\.0+)?|0{14}")
_ZONE = re.compile(r"\s*([A-Z]{1,5}\b)?\s*(?:([-+])(\d\d?)(?::?(\d\d))?\b(?![-/.]))?")
_HOURS_AHEAD = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2}
_HOURS_AHEAD |= {"EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11, "EDT": -4, "EST": -5}
_HOURS_AHEAD |= {"CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_ZEROS = bytes.maketrans(b"123456789", b"000000000")


def split_days(cells: Sequence[str]) -> tuple[Sequence[str], Any]:
    """The days as text, and the microseconds since the start of each."""
    days, times = _split_alike(cells) or zip(*map(_split, cells), strict=True)
    return days, times


def offsets_of(cells: Sequence[str]) -> np.ndarray | None:
    """Each cell's offset from UTC, with NaT where it has none. None if no cell has one."""
    # Cells that differ only in their digits have their zone at the same index.
    shapes = "\0".join(cells).encode("ascii", "replace").translate(_ZEROS).split(b"\0")
    starts = {shape: _zone_start(shape) for shape in set(shapes)}
    if len(shapes) != len(cells) or not any(starts.values()):
        return None
    zones = [cell[starts[shape] or len(cell) :] for cell, shape in zip(cells, shapes, strict=True)]
    minutes = np.array(list(map(_offset_minutes, zones)), np.float64)
    return minutes.astype("timedelta64[m]").astype("timedelta64[us]")


def _zone_start(shape: bytes) -> int | None:
    time = _BEFORE_ZONE.search(shape)
    if time is None or _offset_minutes(shape[time.end() :].decode()) is None:
        return None
    return time.end()


@lru_cache(maxsize=1_000)
def _offset_minutes(zone: str) -> int | None:
    """Of text that starts with Z, CET, +01:00 or GMT+0100."""
    found = _ZONE.match(zone)
    assert found is not None  # Every part of the pattern is optional.
    name, sign, hours, minutes = found.groups()
    if sign:
        return (int(hours) * 60 + int(minutes or 0)) * (1 if sign == "+" else -1)
    return 60 * _HOURS_AHEAD[name] if name in _HOURS_AHEAD else None


def _split(cell: str) -> tuple[str, int]:
    found = _TIME.search(cell)
    if not found or (time := _microseconds(found[1])) is None:
        return cell, 0
    return cell[: found.start()] + cell[found.end() :], time


def _split_alike(cells: Sequence[str]) -> tuple[list[str], Any] | None:
    """The fast path of `_split`, for cells that differ only in their digits and have hh:mm:ss."""
    found, text = _TIME.search(cells[0]), "".join(cells).encode()
    shape = cells[0].encode().translate(_ZEROS)
    if not (found and text.isascii() and set(map(len, cells)) == {len(shape)}):
        return None
    clock = shape[found.start(1) : found.end(1)]
    are_alike = text.translate(_ZEROS) == shape * len(cells)
    if not (are_alike and re.fullmatch(rb"00:00:00(\.0{1,6})?", clock)):
        return None
    digits = np.frombuffer(text, np.uint8).reshape(len(cells), -1)[:, slice(*found.span(1))] - 48
    hour, minute, second = (digits[:, at] * 10 + digits[:, at + 1] for at in (0, 3, 6))
    if hour.max() > 23 or minute.max() > 59 or second.max() > 59:
        return None
    whole = (hour.astype(np.int64) * 60 + minute) * 60 + second
    fraction = digits[:, 9:] @ 10 ** np.arange(5, -1, -1)[: max(len(clock) - 9, 0)]
    start, end = found.span()
    return [cell[:start] + cell[end:] for cell in cells], whole * 10**6 + fraction


@lru_cache(maxsize=100_000)
def _microseconds(time: str) -> int | None:
    half = time.lower().rstrip("m.")[-1]
    parts = time.lower().rstrip("apm.").replace(",", ".").split(":")
    hour, minute, second = map(float, [*parts, "0"][:3])
    if half in "ap" and hour <= 12:
        hour = hour % 12 + 12 * (half == "p")
    if hour > 23 or minute > 59 or second >= 61:
        return None
    return round((hour * 3600 + minute * 60 + second) * 1e6)
