"""What a model reads: a table, its earlier rows and its related tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from adacost_bench.base.errors import Hint, InputError, suggest
from adacost_bench.costs import CostModel
from adacost_bench.features import Log, Recipe, Related
from adacost_bench.model.profile import Profile
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.formats.parquet import MAX_CLOCK_GAP
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import Column, NumberColumn, Schema
from adacost_bench.tables.stream import TableStream
from adacost_bench.tables.text import quoted


@dataclass(frozen=True, eq=False)
class Inputs:
    """The parts of a model that say what it reads."""

    schema: Schema
    recipe: Recipe
    cost_model: CostModel
    profile: Profile | None
    unused_features: frozenset[str]

    @cached_property
    def options(self) -> ReadOptions:
        return ReadOptions.model_validate(self.schema.reading)

    @cached_property
    def log_schema(self) -> Schema:
        """The table's columns that the calendar, the history and the related tables go by."""
        schema, recipe = self.schema, self.recipe
        known = {column.name: column for column in (*schema.costs, *schema.inputs)}
        read = recipe.derive.sources([*recipe.log_columns, *recipe.log_derive.names])
        has_labels = recipe.history and recipe.history.label_delay_seconds is not None
        return replace(
            schema,
            features=(),
            costs=(),
            inputs=tuple(known.get(name) or NumberColumn(name) for name in read),
            date=schema.date if recipe.needs_dates else None,
            target=schema.target if has_labels else None,
            weight=None,
        )

    @cached_property
    def history_schema(self) -> Schema:
        """Earlier rows need no keys of related tables."""
        names = self.recipe.history.id_columns if self.recipe.history else ()
        entities = tuple(column for column in self.schema.entities if column.name in names)
        return replace(self.log_schema, entities=entities)

    def related_table(self, name: str) -> Related:
        tables = {table.name: table for table in self.recipe.related}
        if name not in tables:
            fix = suggest(name, tables) if tables else "It was trained with none, so leave it out."
            raise InputError(f"This model has no related table '{name}'.", fix)
        return tables[name]


@dataclass(frozen=True, eq=False)
class OtherTables:
    """What comes with a table: its earlier rows, and the related tables by name."""

    history: Sequence[ChunkSource] = ()
    related: Mapping[str, ChunkSource] = field(default_factory=dict)

    @classmethod
    def of_frames(cls, inputs: Inputs, history: Any, related: Mapping[str, Any] | None) -> Self:
        frames = history if isinstance(history, list | tuple) else [history]
        return cls(
            [FrameTable(past, inputs.options, "history") for past in frames if past is not None],
            {
                name: FrameTable(table, inputs.related_table(name).options, name)
                for name, table in (related or {}).items()
            },
        )


class OtherLogs:
    """The other tables as logs, chunk by chunk. Each can be gone through once.

    The history may lack rows that are out of the reach of those in `around`.
    """

    def __init__(self, inputs: Inputs, others: OtherTables, around: Log | None = None) -> None:
        recipe = inputs.recipe
        if others.history and recipe.history is None:
            raise InputError(
                "This model has no history features, so it has no use for earlier rows.",
                "Leave the history out, or train with `history` in the config.",
            )
        if absent := [table.name for table in recipe.related if table.name not in others.related]:
            raise InputError(
                f"This model needs its related tables, and lacks {quoted(absent)}.",
                f"Give --related {absent[0]}=FILE or, in Python, related={{'{absent[0]}': frame}}.",
            )
        tables = (in_reach(inputs, table, around) if around else table for table in others.history)
        earlier = [log_stream(table, inputs.history_schema) for table in tables]
        self.history = [map(recipe.log_of, stream) for stream in earlier]
        self.related: dict[str, Iterator[Log]] = {}
        self._streams = [("The history's", stream) for stream in earlier]
        for table in recipe.related:
            stream = log_stream(others.related[table.name], table.schema)
            self.related[table.name] = _logs_of(table, stream)
            self._streams.append((f"In '{table.name}', the", stream))

    def warnings(self) -> Iterator[str]:
        """On what was read on an assumption."""
        for whose, stream in self._streams:
            yield from (f"{whose} column '{name}' {clause}" for name, clause in stream.warnings())


def _logs_of(table: Related, stream: TableStream) -> Iterator[Log]:
    with advice_for_related() if isinstance(stream.table, TableFile) else nullcontext():
        yield from map(table.log_of, stream)


@contextmanager
def advice_for_related() -> Iterator[None]:
    """A command's reading options are not for its related tables."""
    try:
        yield
    except InputError as error:
        if not isinstance(error.fix, Hint):
            raise
        fix = f"{error.fix} A related table is read as in training, so a new key needs a new model."
        raise InputError(str(error.problem), fix, error.where) from error


@contextmanager
def advice_for_frames() -> Iterator[None]:
    """The reader's advice names a config's keys, which a call from Python does not have."""
    try:
        yield
    except InputError as error:
        if not isinstance(error.fix, Hint):
            raise
        fix = "Correct it, or convert the column, as with pandas.to_numeric or to_datetime."
        raise InputError(error.problem, fix, error.where) from error


def in_reach(inputs: Inputs, table: ChunkSource, rows: Log) -> ChunkSource:
    """Of a Parquet history only the dates that these rows look back on, however old it is."""
    if not isinstance(table, TableFile) or inputs.schema.date is None:
        return table
    start, end = rows.dates.min() - inputs.recipe.reach(), rows.dates.max()
    return table.between(inputs.schema.date, start - MAX_CLOCK_GAP, end + MAX_CLOCK_GAP)


def log_stream(table: ChunkSource, schema: Schema) -> TableStream:
    return TableStream(table, schema, times_matter=True)


def cost_columns(schema: Schema, names: Sequence[str]) -> tuple[Column, ...]:
    known = {column.name: column for column in schema.costs}
    return tuple(known.get(name) or NumberColumn(name) for name in names)
