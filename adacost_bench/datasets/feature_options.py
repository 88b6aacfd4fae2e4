"""A data set's keys `derive`, `history` and `related`."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.base.one_or_more import OneOrMore
from adacost_bench.formulas.formula import Derivation, column_kinds
from adacost_bench.tables.options import ReadOptions, Text, Texts

# These bound the number of features. Every pair of entities has one of its own.
MAX_ENTITIES = 6
MAX_COLUMNS = 12  # Under each of `categories`, `measure` and `distinct`.
MAX_WINDOWS = 6
MAX_RELATED = 12
MAX_DERIVED = 200
_MAX_SECONDS = 36_500 * 86_400


def are_windows(seconds: Sequence[int]) -> bool:
    """For a model file's checks."""
    ascending = all(short < long for short, long in pairwise((0, *seconds, _MAX_SECONDS + 1)))
    return ascending and len(seconds) <= MAX_WINDOWS


def _checked_windows(windows: tuple[Duration, ...]) -> tuple[Duration, ...]:
    lengths = {window.seconds for window in windows}
    if not 1 <= len(windows) <= MAX_WINDOWS:
        raise InputError(
            f"There are {len(windows)} windows.",
            f"Give from 1 to {MAX_WINDOWS}, such as windows: [1d, 7d, 30d].",
        )
    if 0 in lengths:
        raise InputError("A window of no length holds no rows.", "Remove it.")
    if len(lengths) < len(windows):
        raise InputError("Two windows have the same length.", "Remove one of them.")
    return windows


def _beside_the_config(path: Path, info: ValidationInfo) -> Path:
    with suppress(RuntimeError):  # No such user, so the ~ is part of the file's name.
        path = path.expanduser()
    return Path((info.context or {}).get("folder", ""), path)


ConfigPath = Annotated[Path, AfterValidator(_beside_the_config)]
Windows = Annotated[OneOrMore[Duration], AfterValidator(_checked_windows)]


class HistoryOptions(BaseModel):
    """Columns whose past becomes features: a list of id columns, or these keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    entities: OneOrMore[str] = ()  # Ids, which are no features themselves.
    categories: OneOrMore[str] = ()  # Ordinary columns, such as a branch, which stay features.
    windows: Windows = (Duration("1d"), Duration("7d"), Duration("30d"))
    measure: OneOrMore[str] = ()  # Numbers, whose sum and mean each window gives.
    distinct: OneOrMore[str] = ()  # Columns whose different values each window counts.

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, given: Any) -> Any:
        if isinstance(given, bool):
            raise InputError("history must name id columns.", "Write history: [card, terminal].")
        return given if isinstance(given, dict) else {"entities": given}

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        subjects = (*self.entities, *self.categories)
        if not subjects or len(self.entities) > MAX_ENTITIES:
            raise InputError(
                f"history names {len(self.entities)} id columns.",
                f"Name from 1 to {MAX_ENTITIES}, such as history: [card, terminal].",
            )
        if len(set(subjects)) < len(subjects):
            raise InputError("history names an id column twice.", "Name each one once.")
        for key in "categories", "measure", "distinct":
            if len(set(names := getattr(self, key))) < len(names) or len(names) > MAX_COLUMNS:
                fix = f"Name at most {MAX_COLUMNS}, each of them once."
                raise InputError(f"`{key}` names too many columns, or one twice.", fix)
        if len(subjects) == 1 and subjects[0] in self.distinct:
            raise InputError(
                f"`distinct` counts '{subjects[0]}' for each other entity, and there is none.",
                "Add one, as in {entities: [user, card], distinct: [card]}.",
            )
        return self


class TableOptions(ReadOptions):
    """How a table is written, and the columns that formulas add to it."""

    derive: dict[Annotated[Text, Field(min_length=1)], Text] = Field({}, max_length=MAX_DERIVED)

    @field_validator("derive")
    @classmethod
    def _check_formulas(cls, derive: dict[str, str]) -> dict[str, str]:
        column_kinds([], derive={name: Derivation(text) for name, text in derive.items()})
        return derive

    @model_validator(mode="after")
    def _name_the_tables_own_columns(self) -> Self:
        for key in ("target", "date", "weight", "group", "categorical", "numeric", "keep_case"):
            given = getattr(self, key, None) or ()
            if derived := self.derive.keys() & ({given} if isinstance(given, str) else set(given)):
                problem = f"`{key}` names '{min(derived)}', which is derived."
                raise InputError(problem, "It takes only the table's own columns.")
        return self

    @property
    def derivations(self) -> dict[str, Derivation]:
        return {name: Derivation(text) for name, text in self.derive.items()}


class RelatedOptions(TableOptions):
    """Another table: one row for each key or, with `known_at`, any number of events."""

    file: ConfigPath
    key: dict[Text, Text]  # From our table's name for a column to this table's.
    known_at: Text | None = None
    windows: Windows | None = None  # Without them, all earlier events count.
    drop: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    keep_case: Texts = ()

    @field_validator("key", mode="before")
    @classmethod
    def _same_names(cls, given: Any) -> Any:
        if not given:
            raise InputError("`key` names no column.", "Write key: user, or key: {user: user_id}.")
        if isinstance(given, dict):
            return given
        return {str(name): name for name in (given if isinstance(given, list | tuple) else [given])}

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        for key in "windows", "time_of_day":
            if getattr(self, key) and not self.known_at:
                fix = "Name the column that says when each event became known under `known_at`."
                raise InputError(f"`{key}` is for a table of events.", fix)
        return self
