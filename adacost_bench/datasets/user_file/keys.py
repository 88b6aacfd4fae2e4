"""The keys of a config's entry for a file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.feature_options import (
    MAX_RELATED,
    ConfigPath,
    HistoryOptions,
    RelatedOptions,
    TableOptions,
)
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.formats import table_stem
from adacost_bench.tables.options import Text, Texts

TableName = Annotated[Text, Field(min_length=1)]


class FileKeys(TableOptions):
    """Where a file is, how it is written, and what its columns are."""

    file: ConfigPath
    target: Text | None = None  # ARFF and KEEL files name their own.
    name: Text | None = None
    positive: Texts = ()
    amount: Text | None = None
    date: Text | None = None
    drop: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    keep_case: Texts = ()  # Columns in which "a" and "A" are different categories.
    test_file: ConfigPath | None = None
    group: Text | None = None
    group_repeats: bool | None = None  # Whether identical rows form a group. Unset, it may warn.
    weight: Text | None = None
    negatives_kept: Annotated[float, Field(gt=0, le=1, strict=True)] | None = None
    label_delay: Duration | None = None
    # A number has a Parquet log read in pieces, and "all" has it held whole. Else its size decides.
    max_training_rows: Annotated[int, Field(ge=100)] | Literal["all"] | None = None
    history: HistoryOptions | None = None
    calendar: bool | None = None  # The hour and the weekday. Unset, they come with `history`.
    related: dict[TableName, RelatedOptions] = Field({}, max_length=MAX_RELATED)

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        dated = {key: getattr(self, key) for key in ("history", "label_delay", "time_of_day")}
        dated["calendar"] = self.calendar or None
        dated["known_at"] = any(table.known_at for table in self.related.values()) or None
        for key, value in dated.items():
            if value is not None and not self.date:
                fix = "Name the column that holds it under `date`."
                raise InputError(f"`{key}` needs each row's date.", fix)
        if self.weight and self.negatives_kept:
            problem = "`weight` and `negatives_kept` both say how many real rows a row stands for."
            raise InputError(problem, "Keep one of them.")
        return self

    def open_tables(self) -> list[TableFile]:
        """The file, and then any test file."""
        expected = [name for name in (self.target, self.amount, self.date) if name]
        return [TableFile(path, self, expected) for path in (self.file, self.test_file) if path]

    @property
    def label(self) -> str:
        return self.name or table_stem(self.file)

    @property
    def entities(self) -> tuple[str, ...]:
        return self.history.entities if self.history else ()

    @property
    def related_keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for table in self.related.values() for name in table.key))
