"""The keys of a config's entry for a file."""

import logging
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from adacost_bench.base.durations import Duration
from adacost_bench.base.errors import InputError
from adacost_bench.datasets.history_options import HistoryOptions
from adacost_bench.tables.formats import table_stem
from adacost_bench.tables.options import ReadOptions, Text, Texts

logger = logging.getLogger(__name__)


class FileKeys(ReadOptions):
    """Where a file is, how it is written, and what its columns are."""

    file: Path
    target: Text | None = None  # ARFF and KEEL files name their own.
    name: Text | None = None
    positive: Texts = ()
    amount: Text | None = None
    date: Text | None = None
    drop: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    keep_case: Texts = ()  # Columns in which "a" and "A" are different categories.
    test_file: Path | None = None
    group: Text | None = None
    group_repeats: bool | None = None  # Whether identical rows form a group. Unset, it may warn.
    weight: Text | None = None
    negatives_kept: Annotated[float, Field(gt=0, le=1, strict=True)] | None = None
    label_delay: Duration | None = None
    history: HistoryOptions | None = None

    @field_validator("file", "test_file")
    @classmethod
    def _beside_the_config(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None:
            return None
        try:
            path = path.expanduser()
        except RuntimeError:  # No such user, so the ~ is part of the file's name.
            logger.debug("%s names no home folder.", path)
        return Path((info.context or {}).get("folder", ""), path)

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        for key, value in self:
            if (
                key in ("history", "label_delay", "time_of_day")
                and value is not None
                and not self.date
            ):
                fix = "Name the column that holds it under `date`."
                raise InputError(f"`{key}` needs each row's date.", fix)
        if self.weight and self.negatives_kept:
            problem = "`weight` and `negatives_kept` both say how many real rows a row stands for."
            raise InputError(problem, "Keep one of them.")
        return self

    @property
    def label(self) -> str:
        return self.name or table_stem(self.file)

    @property
    def entities(self) -> tuple[str, ...]:
        return self.history.entities if self.history else ()
