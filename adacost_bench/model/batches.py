"""A later table in batches: read by the model's schema, with the features that it works out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel, Costs
from adacost_bench.costs.base import RowCostError
from adacost_bench.features import Log, Past, Recipe
from adacost_bench.model.feed_check import ColumnCheck
from adacost_bench.model.profile import Profile
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.frames import FrameTable
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import NumberColumn, Schema
from adacost_bench.tables.stream import Batch, TableStream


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
                name: FrameTable(table, inputs.options, name)
                for name, table in (related or {}).items()
            },
        )


class BatchReader:
    """The batches of a table. `schema` is the part of the model's that is wanted."""

    def __init__(
        self, inputs: Inputs, schema: Schema, table: ChunkSource, others: OtherTables
    ) -> None:
        if others.history and inputs.recipe.history is None:
            raise InputError(
                "This model has no history features, so it has no use for earlier rows.",
                "Leave the history out, or train with `history` in the config.",
            )
        self._inputs = inputs
        self.stream = TableStream(table, schema, inputs.unused_features)
        self._log_streams: list[TableStream] = []
        self._past = self._read_past(table, others.history) if inputs.recipe.history else None

    def __iter__(self) -> Iterator[Batch]:
        start, self._check = 0, ColumnCheck(self._inputs.schema, self._inputs.profile)
        for batch in self.stream:
            self._check.add(batch.features)
            if self._past is not None:
                added = self._past.features(start, start + len(batch))
                batch = replace(batch, features=_joined(batch.features, added))
            start += len(batch)
            yield batch

    def costs(self, batch: Batch) -> Costs:
        try:
            return self._inputs.cost_model.costs(batch.cost_columns)
        except RowCostError as error:
            blank = (name for name, it in batch.cost_columns.items() if np.isnan(it[error.row]))
            where = self.stream.table.at(batch.lines[error.row], next(blank, None))
            raise InputError(error.problem, error.fix, where) from error

    def findings(self) -> tuple[list[str], list[str]]:
        """After the last batch: warnings that answers may be wrong, and notes on the ordinary."""
        warnings = [] if self._past is None else self._past.warnings()
        notes: list[str] = []
        assumed = (it for stream in (*self._log_streams, self.stream) for it in stream.warnings())
        for name, clause, expected in (
            *self._check.unseen_categories(),
            *self._check.stuck_columns(),
            *((*it, False) for it in (*dict.fromkeys(assumed), *self._check.broken_columns())),
        ):
            if name not in self._inputs.unused_features:
                (notes if expected else warnings).append(f"Column '{name}' {clause}")
            elif name in self.stream.places:
                notes.append(f"Column '{name}', which the model does not use, {clause}")
        return warnings, notes

    def _read_past(self, table: ChunkSource, earlier: Sequence[ChunkSource]) -> Past | None:
        history, schema = self._inputs.recipe.history, self._inputs.schema
        assert history is not None
        logged = replace(
            schema,
            features=(),
            costs=number_columns(schema, (history.amount,) if history.amount else ()),
            target=None if history.label_delay_seconds is None else schema.target,
            weight=None,
        )
        self._log_streams = [TableStream(it, logged) for it in (table, *earlier)]
        if not (own := list(map(_log, self._log_streams[0]))):
            return None
        past = Past(history, Log.joined(own))
        for stream in self._log_streams[1:]:
            for batch in stream:
                past.add(_log(batch))
        return past


def number_columns(schema: Schema, names: tuple[str, ...]) -> tuple[NumberColumn, ...]:
    known = {column.name: column for column in schema.costs}
    return tuple(known.get(name) or NumberColumn(name) for name in names)


def _log(batch: Batch) -> Log:
    assert batch.dates is not None
    assert batch.entities is not None
    amounts = next(iter(batch.cost_columns.values()), None)
    if batch.target is None:
        return Log(batch.dates, batch.entities, amounts)
    return Log(batch.dates, batch.entities, amounts, batch.target == 1, ~np.isnan(batch.target))


def _joined(features: Features, added: pd.DataFrame) -> Features:
    names, categories = features.columns.names, features.columns.categories
    columns = Columns((*names, *added.columns), (*categories, *[None] * added.shape[1]))
    return Features(columns, np.asfortranarray(np.hstack([features.matrix, added.to_numpy()])))


def end_to_end(parts: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """One column from the batches' parts of it, if they have it."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None
