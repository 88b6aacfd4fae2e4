"""From times as a file writes them to instants, and to dates on training's clock.

An instant orders rows and matches them across files. A date on the clock gives the hour, the day
and a budget's period. A clock is a zone such as "Europe/Paris", or an offset such as "+01:00".
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Self, cast

import numpy as np
import pandas as pd

_UNIT = "datetime64[us]"
_NO_OFFSET = np.timedelta64("NaT", "us")
_MINUTE = np.timedelta64(1, "m")
# One for each common pattern of summer time. A file's offsets cannot tell Paris from Berlin.
_ZONES = (
    *("Europe/London", "Europe/Paris", "Europe/Athens", "Asia/Jerusalem", "Africa/Cairo"),
    *("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles"),
    *("America/Anchorage", "America/Halifax", "America/St_Johns", "America/Santiago"),
    *("Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland"),
)
_BETWEEN_CLOCK_CHANGES = np.timedelta64(120, "D")


@dataclass(frozen=True, eq=False)
class Moments:
    """Times as they are written, each with its offset from UTC if it has one."""

    written: np.ndarray
    offsets: np.ndarray | None = None  # NaT where a row has none, and None if no row has one.
    zone: str | None = None  # Where the file's type names it.

    @classmethod
    def of(cls, stored: np.ndarray | pd.DatetimeIndex | datetime) -> Self:
        """From a column that a file or a frame holds as dates, or from a single row's time."""
        if isinstance(stored, datetime):
            written, offset = np.array([stored.replace(tzinfo=None)], _UNIT), stored.utcoffset()
            return cls(written, None if offset is None else np.array([offset], "timedelta64[us]"))
        if not isinstance(stored, pd.DatetimeIndex) or stored.tz is None:
            return cls(np.asarray(stored).astype(_UNIT))
        written = stored.tz_localize(None).to_numpy(_UNIT)
        offsets = written - stored.tz_convert(None).to_numpy(_UNIT)
        return cls(written, offsets, getattr(stored.tz, "key", None))

    @classmethod
    def joined(cls, parts: Sequence["Moments"]) -> Self:
        if len(parts) == 1:
            return cast(Self, parts[0])
        written = np.concatenate([np.empty(0, _UNIT), *(part.written for part in parts)])
        if all(part.offsets is None for part in parts):
            return cls(written)
        offsets = [
            np.full(len(part.written), _NO_OFFSET) if part.offsets is None else part.offsets
            for part in parts
        ]
        return cls(written, np.concatenate(offsets), parts[0].zone)

    def at(self, times: "Moments") -> "Moments":
        """The same days at these times of day, in place of any that they have."""
        written = self.written.astype("datetime64[D]") + time_of_day(times.written)
        return replace(self if times.offsets is None else times, written=written)

    @property
    def without_offset(self) -> int:
        """How many of the times have no offset."""
        dated = ~np.isnat(self.written)
        return int((dated if self.offsets is None else dated & np.isnat(self.offsets)).sum())

    def clock(self) -> str | None:
        """The one clock that shows these times. None without offsets, or with many zones."""
        if self.offsets is None or self.zone:
            return self.zone
        known = ~np.isnat(self.offsets)
        instants = self.written[known] - self.offsets[known]
        order = np.argsort(instants, kind="stable")
        instants, offsets = instants[order], self.offsets[known][order]
        changes = np.count_nonzero(np.diff(offsets))
        if changes > 1 + (instants[-1] - instants[0]) // _BETWEEN_CLOCK_CHANGES:
            return None
        for zone in _ZONES if changes else ():
            if np.array_equal(_shown(instants, zone) - instants, offsets):
                return zone
        return offset_in_words(offsets[-1])

    def on(self, clock: str | None) -> tuple[np.ndarray, np.ndarray | None]:
        """The dates on a clock, and the instants in UTC if they can be known.

        A time with no offset is taken to be on the clock already. With no clock, each row keeps
        the date that it was written with.
        """
        if self.offsets is None:
            if clock is None:
                return self.written, None
            instants = _instants(self.written, clock)
            return _shown(instants, clock), instants  # A time that the clock skips has moved on.
        instants, bare = self.written - self.offsets, np.isnat(self.offsets)
        if bare.any():
            assumed = clock or offset_in_words(self.offsets[bare.argmin()])
            instants[bare] = _instants(self.written[bare], assumed)
        return self.written if clock is None else _shown(instants, clock), instants


def time_of_day(dates: np.ndarray) -> np.ndarray:
    return np.asarray(dates - dates.astype("datetime64[D]"))


def offset_in_words(offset: np.timedelta64) -> str:
    hours, minutes = divmod(abs(int(offset // _MINUTE)), 60)
    return f"{'-' if offset < 0 * _MINUTE else '+'}{hours:02}:{minutes:02}"


def _shown(instants: np.ndarray, clock: str) -> np.ndarray:
    if instant := _only(instants):
        shown = instant.replace(tzinfo=UTC).astimezone(_zone(clock))
        return np.array([shown.replace(tzinfo=None)], _UNIT)
    local = pd.DatetimeIndex(instants, tz="UTC").tz_convert(clock)
    return local.tz_localize(None).to_numpy(_UNIT, copy=True)


def _instants(dates: np.ndarray, clock: str) -> np.ndarray:
    """The hour that comes twice when summer time ends is taken for the second."""
    if date := _only(dates):
        offsets = {date.replace(tzinfo=_zone(clock), fold=fold).utcoffset() for fold in (0, 1)}
        if len(offsets) == 1:  # The clocks are not changing.
            return np.asarray(dates - np.timedelta64(offsets.pop()))
    local = pd.DatetimeIndex(dates).tz_localize(clock, ambiguous=False, nonexistent="shift_forward")
    return local.tz_convert(None).to_numpy(_UNIT, copy=True)


def _only(times: np.ndarray) -> datetime | None:
    """A live decision has one time, which Python converts far sooner than pandas does."""
    return times.item() if len(times) == 1 else None


@cache
def _zone(clock: str) -> tzinfo:
    return cast(tzinfo, pd.Timestamp(0, tz=clock).tzinfo)
