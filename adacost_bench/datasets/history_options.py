"""A data set's `history` key."""

from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.base.one_or_more import OneOrMore

# Every pair of entities has features of its own, so these bound the width of the table.
MOST_ENTITIES = 6
MOST_WINDOWS = 6


class HistoryOptions(BaseModel):
    """Id columns whose past becomes features: a list of them, or {entities, windows}."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    entities: OneOrMore[str]
    windows: OneOrMore[Duration] = (Duration("1d"), Duration("7d"), Duration("30d"))

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        if isinstance(given, bool):
            raise InputError("history must name id columns.", "Write history: [card, terminal].")
        return given if isinstance(given, dict) else {"entities": given}

    @field_validator("entities")
    @classmethod
    def _check_entities(cls, entities: tuple[str, ...]) -> tuple[str, ...]:
        if not 1 <= len(entities) <= MOST_ENTITIES:
            raise InputError(
                f"history names {len(entities)} id columns.",
                f"Name from 1 to {MOST_ENTITIES}, such as history: [card, terminal].",
            )
        if len(set(entities)) < len(entities):
            raise InputError("history names an id column twice.", "Name each one once.")
        return entities

    @field_validator("windows")
    @classmethod
    def _check_windows(cls, windows: tuple[Duration, ...]) -> tuple[Duration, ...]:
        lengths = {window.seconds for window in windows}
        if not 1 <= len(windows) <= MOST_WINDOWS:
            raise InputError(
                f"history has {len(windows)} windows.",
                f"Give from 1 to {MOST_WINDOWS}, such as windows: [1d, 7d, 30d].",
            )
        if 0 in lengths:
            raise InputError("A window of no length holds no rows.", "Remove it.")
        if len(lengths) < len(windows):
            raise InputError("Two windows have the same length.", "Remove one of them.")
        return windows
