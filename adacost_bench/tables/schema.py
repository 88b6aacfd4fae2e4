"""How each column was read in training, so that prediction never has to guess."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from adacost_bench.base.stored import stored
from adacost_bench.tables.features import MANY_CATEGORIES, Columns, learn_categories
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.spellings import Spellings

SHOWN_AS_PERCENT = "fraction"  # The unit of a workbook's cells that show 0.12 as 12%.


@stored("schema.numbers")
@dataclass(frozen=True)
class NumberColumn:
    name: str
    decimal: str | None = None  # "." or ",". None if training showed neither.
    unit: str | None = None  # Such as "%" or "$", and "" for plain numbers. None if not recorded.
    fractions: bool = False  # Whether all training values lay between -1 and 1.
    binary: bool = False  # Whether they were all 0 or 1.

    def trained_on(self, values: pd.Series) -> Self:
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        fractions = not (np.abs(numbers) > 1).any()
        binary = fractions and bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all())
        return replace(self, fractions=fractions, binary=binary)


@stored("schema.text")
@dataclass(frozen=True)
class TextColumn:
    name: str
    categories: tuple[str, ...] = ()  # A column of entities' ids keeps none.
    keep_case: bool = False
    variants: tuple[str, ...] = ()  # The cells that spelt a category in another way, or a gap.

    def trained_on(self, values: pd.Series) -> Self:
        categories = learn_categories(values)
        kept = {None, *map(self.spellings.code, categories)} if self.variants else set()
        variants = tuple(cell for cell in self.variants if self.spellings.code(cell) in kept)
        return replace(self, categories=categories, variants=variants)

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(pd.Index(self.categories, dtype="str"))

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self.categories, keep_case=self.keep_case)


@stored("schema.dates")
@dataclass(frozen=True)
class DateColumn:
    name: str
    format: str | None = None  # As `date_format` takes it.
    clock: str | None = None  # A zone or an offset. With None, each time is taken as written.
    has_offsets: bool | None = None  # None if not recorded, and so is the next.
    timed_share: float | None = None  # Of the training rows, with a time other than midnight.
    time_column: str | None = None  # Where a formula reads a date whose times of day are apart.
    optional: bool = False  # Whether a row may lack it, where it is the table's own date.


@stored("schema.labels")
@dataclass(frozen=True)
class LabelColumn:
    name: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    keep_case: bool = False


@stored("schema.classes")
@dataclass(frozen=True)
class ClassColumn:
    """A target of many classes. A row's class is its label's index."""

    name: str
    labels: tuple[str, ...]
    keep_case: bool = False


FeatureColumn = NumberColumn | TextColumn
Column = NumberColumn | TextColumn | DateColumn
AnyColumn = TypeVar("AnyColumn", bound=Column)
OptionValue = str | int | bool | tuple[str, ...]


@stored("schema")
@dataclass(frozen=True)
class Schema:
    """The table's own columns. History features are no part of it."""

    features: tuple[FeatureColumn, ...]
    costs: tuple[Column, ...] = ()  # Under their names in `Rows.cost_columns`.
    # The `ReadOptions` that were set.
    reading: dict[str, OptionValue] = field(default_factory=dict)
    amount: str | None = None  # The cost column that holds the amount.
    date: DateColumn | None = None
    entities: tuple[TextColumn, ...] = ()  # Under their names in `Dataset.entities`.
    target: LabelColumn | ClassColumn | NumberColumn | TextColumn | None = None
    weight: NumberColumn | None = None
    negatives_kept: float | None = None
    label_delay_seconds: float | None = None
    inputs: tuple[Column, ...] = ()  # Read to work features out, and no features themselves.
    # Only `evaluate` reads these, and a later table may lack them.
    segments: tuple[TextColumn, ...] = ()
    group: str | None = None

    @classmethod
    def of(cls, X: pd.DataFrame, cost_columns: pd.DataFrame) -> Self:
        """For rows that come from no user's file. `trained_on` adds the categories."""
        features = tuple(
            NumberColumn(str(name), unit="") if dtype.kind in "iuf" else TextColumn(str(name))
            for name, dtype in X.dtypes.items()
        )
        return cls(features, tuple(NumberColumn(name, unit="") for name in cost_columns))

    @classmethod
    def of_format_1(
        cls, columns: Columns, cost_columns: tuple[str, ...], options: ReadOptions
    ) -> Self:
        """Such a file has no record of decimal marks, units, dates or the target."""
        features = tuple(
            NumberColumn(name) if categories is None else TextColumn(name, categories)
            for name, categories in zip(columns.names, columns.categories, strict=True)
        )
        return cls(features, tuple(map(NumberColumn, cost_columns))).with_options(options)

    def with_options(self, options: ReadOptions) -> Self:
        keys = set(ReadOptions.model_fields)
        return replace(self, reading=options.model_dump(include=keys, exclude_defaults=True))

    def trained_on(self, X: pd.DataFrame) -> Self:
        """With the categories of these training rows."""
        features = tuple(column.trained_on(X[column.name]) for column in self.features)
        costs, inputs = (tuple(map(_without_ids, group)) for group in (self.costs, self.inputs))
        segments = tuple(map(_without_ids, self.segments))
        return replace(self, features=features, costs=costs, inputs=inputs, segments=segments)

    @property
    def columns(self) -> Columns:
        """The features' names and categories."""
        return Columns(
            tuple(column.name for column in self.features),
            tuple(c.categories if isinstance(c, TextColumn) else None for c in self.features),
        )

    @property
    def label_delay(self) -> np.timedelta64 | None:
        seconds = self.label_delay_seconds
        return None if seconds is None else np.timedelta64(round(seconds * 1e6), "us")


def _without_ids(column: AnyColumn) -> AnyColumn:
    """A model file holds no list of customers."""
    if isinstance(column, TextColumn) and len(column.categories) > MANY_CATEGORIES:
        return replace(column, categories=(), variants=())
    return column
