"""The keys that say how a file is written."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PositiveInt,
    ValidationError,
    field_validator,
)

from adacost_bench.base.errors import Hint, InputError
from adacost_bench.base.one_or_more import OneOrMore


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | date) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = OneOrMore[Text]


class ReadOptions(BaseModel):
    """How a file is written. What is left out is worked out from the file, or asked for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: str = "utf-8"
    separator: str | None = None  # One character, or "tab" or "space".
    decimal: Literal[".", ","] | None = None
    date_format: Text | None = None  # strptime codes, or "unix", "unix-ms" or "excel".
    sheet: Text | None = None  # A name, or a position from 1.
    header_line: PositiveInt | None = None
    totals_row: bool | None = None  # Whether a last row that looks like totals is left out.
    missing: Texts | None = None  # In place of the usual words. An empty cell is always missing.
    header: bool | None = None  # Whether a row names the columns. Unset, one that looks so must.
    time_of_day: Text | None = None  # The column with each date's time, where the two are apart.
    time_zone: Text | None = None  # The clock for hours and days, and of times with no offset.

    @classmethod
    def checked(cls, **keys: Any) -> Self:
        """From keys that do not come from a config, which has its own errors with lines."""
        try:
            return cls(**keys)
        except ValidationError as error:
            fault = error.errors()[0]
            need = fault["msg"].removeprefix("Value error, ")
            raise InputError(
                Hint("{} cannot be used: {}.", Hint.key(str(fault["loc"][0])), need)
            ) from error

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"'{name}' is not an encoding; try utf-8, cp1252 or utf-16") from None
        return name

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in available_timezones():
            raise ValueError(f"'{name}' is not a time zone; try UTC or Europe/Paris")
        return name

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        separator = {"tab": "\t", r"\t": "\t", "space": " "}.get(given or "", given)
        if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
            raise ValueError("give one character, such as ';', or the word tab or space")
        return separator


@contextmanager
def keys_as_options(*more_keys: str) -> Iterator[None]:
    """For a command that has the reading keys, and these, as options: errors then name those."""
    options = {*ReadOptions.model_fields, *more_keys}

    def worded(text: str) -> str:
        return text.worded(options) if isinstance(text, Hint) else text

    try:
        yield
    except InputError as error:
        raise InputError(worded(error.problem), worded(error.fix), error.where) from error
