"""Lengths of time as a config gives them, such as 7d, 12h or 2w."""

import re
from typing import Any, Self

import numpy as np
from pydantic_core import CoreSchema, core_schema

from adacost_bench.base.errors import InputError

_SECONDS_IN = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_SHORT_UNITS = {"w": "week", "d": "day", "h": "hour", "min": "minute", "s": "second"}
_LONGEST_DAYS = 36_500
_HOW_TO_WRITE = "Write a whole number and a unit (s, min, h, d or w), such as 12h, 7d or 2w."


class Duration(str):
    """Text that is known to be a length of time. pydantic checks it, and dumps it as typed."""

    def __new__(cls, given: object) -> Self:
        _seconds(str(given))
        return super().__new__(cls, given)

    @property
    def seconds(self) -> int:
        return _seconds(self)

    @property
    def delta(self) -> np.timedelta64:
        return np.timedelta64(self.seconds, "s")

    @property
    def words(self) -> str:
        return length_in_words(self.seconds)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> CoreSchema:
        as_text = core_schema.plain_serializer_function_ser_schema(str)
        return core_schema.no_info_plain_validator_function(cls, serialization=as_text)


def seconds_in(delta: np.timedelta64) -> int:
    return int(delta // np.timedelta64(1, "s"))


def length_in_words(seconds: int) -> str:
    """In the largest unit, up to days, that gives a whole number: "14 days" or "36 hours"."""
    units = (unit for unit, size in _SECONDS_IN.items() if unit != "week" and seconds % size == 0)
    unit = next(units)
    count = seconds // _SECONDS_IN[unit]
    return f"{count} {unit}{'' if count == 1 else 's'}"


def _seconds(text: str) -> int:
    if text == "0":
        return 0
    problem = f"{text[:60]!r} is not a length of time."
    if not (match := re.fullmatch(r"([0-9]{1,12}) ?([a-z]+)", text.strip().lower())):
        raise InputError(problem, _HOW_TO_WRITE)
    count, typed = match.groups()
    unit = _SHORT_UNITS.get(typed, typed.removesuffix("s"))
    if unit in {"m", "mo", "month", "y", "year"} and typed != "ms":
        fix = "Months and years vary in length: write days, such as 30d. Minutes are min."
        raise InputError(problem, fix)
    if unit not in _SECONDS_IN:
        raise InputError(problem, _HOW_TO_WRITE)
    seconds = int(count) * _SECONDS_IN[unit]
    if seconds > _LONGEST_DAYS * _SECONDS_IN["day"]:
        raise InputError(f"{text!r} is too long a time.", f"Give {_LONGEST_DAYS}d or less.")
    return seconds
