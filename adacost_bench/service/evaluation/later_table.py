"""A later table in batches, each with the model's decisions and the labels that have come in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats, Indices
from adacost_bench.base.errors import InputError
from adacost_bench.base.task import Task
from adacost_bench.losses.decisions import Decisions
from adacost_bench.model.batches import BatchReader
from adacost_bench.model.deciding import DecisionStream
from adacost_bench.model.inputs import OtherTables
from adacost_bench.model.model import Model
from adacost_bench.policies import ScoredRows
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.labels import says_pending
from adacost_bench.tables.schema import LabelColumn, TextColumn
from adacost_bench.tables.stream import Batch
from adacost_bench.tables.text import quoted


@dataclass(frozen=True, eq=False)
class DecidedBatch:
    """`choices` and `scored` are of all its rows. What follows `labelled` is of those alone."""

    model: Model
    batch: Batch
    start: int  # The number of its first row in the table, from 0.
    choices: np.ndarray  # Each row's action, or the number that is predicted for it.
    scored: ScoredRows | None  # None for regression.
    group: str | None  # The column of groups, if the table has it.

    @cached_property
    def labelled(self) -> Indices:
        target = self.batch.target
        return np.empty(0, np.intp) if target is None else np.flatnonzero(~np.isnan(target))

    @cached_property
    def y(self) -> np.ndarray:
        types = {Task.REGRESSION: float, Task.TWO_CLASSES: bool, Task.MANY_CLASSES: np.intp}
        known = np.empty(0) if self.batch.target is None else self.batch.target[self.labelled]
        return known.astype(types[self.model.task])

    @cached_property
    def weights(self) -> Floats:
        """The weight column's alone: a later table is not thinned as `negatives_kept` says."""
        given = self.batch.weights
        return np.ones(len(self.labelled)) if given is None else given[self.labelled]

    @cached_property
    def days(self) -> np.ndarray | None:
        dates = self.batch.dates
        return None if dates is None else dates[self.labelled].astype("datetime64[D]")

    @cached_property
    def blocks(self) -> Indices | None:
        """A number for each row's group or else its day, which is the same in every batch."""
        if self.group is None:
            return None if self.days is None else self.days.astype(np.intp)
        assert self.batch.entities is not None
        ids = self.batch.entities[self.group].take(self.labelled)
        hashes = (pd.util.hash_pandas_object(ids, index=False).to_numpy() >> 1).astype(np.intp)
        return np.where(ids.isna(), self.start + self.labelled, hashes)

    @cached_property
    def decisions(self) -> Decisions:
        """Rows without a label have had their share of a budget, as they did in `predict`."""
        assert self.model.policy is not None
        assert self.scored is not None
        scored = self.scored.take(self.labelled, self.model.policy.columns)
        return Decisions(self.model.policy, scored, self.choices[self.labelled], self.y)

    def losses(self, choices: np.ndarray) -> Floats:
        """Of one real row each, under these choices for all the batch's rows."""
        if self.scored is None:
            return np.square(self.y - choices[self.labelled])
        return self.decisions.scored.costs.losses(self.y, choices[self.labelled])

    def segment(self, name: str) -> pd.Series:
        if name in self.batch.inputs:
            return pd.Series(self.batch.inputs[name]).take(self.labelled)
        return self.batch.features.frame()[name].take(self.labelled)


class LaterTable:
    """Iterate once, and then ask for the warnings."""

    def __init__(
        self, model: Model, table: ChunkSource, others: OtherTables, segments: Sequence[str] = ()
    ) -> None:
        schema, needed = model.schema, model.schema_for_answers
        self.model, self.source = model, table
        self.group = schema.group if schema.group and table.matches(schema.group) else None
        worked_out = model.recipe.names
        self.segments = [name for name in segments if name in worked_out or table.matches(name)]
        self._absent_segments = [name for name in segments if name not in self.segments]
        at_hand = {*worked_out, *(column.name for column in needed.inputs)}
        trained = {column.name: column for column in schema.segments}
        read = (
            trained.get(name, TextColumn(name)) for name in self.segments if name not in at_hand
        )
        wanted = replace(
            needed,
            date=schema.date if schema.date and table.matches(schema.date.name) else needed.date,
            entities=(TextColumn(self.group, keep_case=True),) if self.group else (),
            inputs=(*needed.inputs, *read),
            target=schema.target,
            weight=schema.weight,
        )
        self._stream = DecisionStream(model, BatchReader(model.inputs, wanted, table, others))
        self._is_weighted = False
        self._rows_of_training_period = 0

    def __iter__(self) -> Iterator[DecidedBatch]:
        start, classes = 0, set()
        for batch, scored, choices in self._stream.decided():
            decided = DecidedBatch(self.model, batch, start, choices, scored, self.group)
            start += len(batch)
            self._is_weighted = batch.weights is not None
            self._count_training_period(decided.days)
            if scored is not None:
                classes.update(np.unique(decided.y).tolist())
            yield decided
        if not start:
            raise InputError("No rows follow the header.", "Give a table with rows.")
        self._refuse_other_labels(classes)

    def warnings(self) -> list[str]:
        """Those of `predict`, and where the rows are no fair test of the model."""
        # A weighted table may be thinned, so its rate of flags says nothing.
        found = (self._stream.reader if self._is_weighted else self._stream).findings()[0]
        if self._absent_segments:
            found.append(f"The table lacks the segments {quoted(self._absent_segments)}.")
        if seen := self._rows_of_training_period:
            first, last = self._training_period
            found.append(
                f"The training period, {first} to {last}, covers at least {seen:,} of the labelled"
                " rows. Loss on the training rows is too optimistic, so give only later rows."
            )
        return found

    @cached_property
    def _training_period(self) -> np.ndarray:
        origin = self.model.origin
        return np.array(origin.period if origin and origin.period else (), "datetime64[D]")

    def _count_training_period(self, days: np.ndarray | None) -> None:
        if days is not None and len(self._training_period):
            first, last = self._training_period  # The last day's rows may have come afterwards.
            self._rows_of_training_period += int(((days >= first) & (days < last)).sum())

    def _refuse_other_labels(self, classes: set[int]) -> None:
        """New labels that stand in place of a class are probably that class, spelt another way."""
        target = self.model.schema.target
        unknown = self._stream.reader.stream.unknown_labels
        respelt = [label for label in unknown if not says_pending(label)]
        if not respelt or target is None:
            return
        if isinstance(target, LabelColumn):
            absent = [name for name, y in (("positive", 1), ("negative", 0)) if y not in classes]
            if absent and len(respelt) >= len(absent):
                raise InputError(
                    f"The column '{target.name}' has no {' and no '.join(absent)} label, but has"
                    f" labels that do not occur in training: {quoted(respelt)}.",
                    f"Write them as training did: {quoted(target.positive)} for a positive, and"
                    f" {quoted(target.negative)} for a negative. Leave a label blank if it is not"
                    " known.",
                )
        elif not classes:
            raise InputError(
                f"The column '{target.name}' has only labels that do not occur in training:"
                f" {quoted(respelt)}.",
                f"Write them as training did: {quoted(self.model.cost_model.classes)}.",
            )
