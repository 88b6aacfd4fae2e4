"""A later table as a model needs it: read by its schema, and with its history features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.costs import Costs
from adacost_bench.costs.base import RowCostError
from adacost_bench.datasets.rows import Rows
from adacost_bench.features import Log, Past
from adacost_bench.model.feed_check import ColumnCheck
from adacost_bench.policies import Budget
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.labels import says_pending
from adacost_bench.tables.schema import LabelColumn, NumberColumn, Schema
from adacost_bench.tables.stream import Batch, TableStream
from adacost_bench.tables.text import quoted

if TYPE_CHECKING:
    from adacost_bench.model.model import Model


class BatchReader:
    """The batches of a table. `schema` is the part of the model's that is wanted."""

    def __init__(
        self, model: "Model", schema: Schema, table: ChunkSource, past: ChunkSource | None
    ) -> None:
        if past is not None and model.history is None:
            raise InputError(
                "This model has no history features, so it has no use for earlier rows.",
                "Leave the history out, or train with `history` in the config.",
            )
        self._model = model
        self.stream = TableStream(table, schema, model.unused_features)
        self._log_streams: list[TableStream] = []
        self._past = self._read_past(table, past) if model.history else None

    def __iter__(self) -> Iterator[Batch]:
        start, self._check = 0, ColumnCheck(self._model.schema, self._model.profile)
        for batch in self.stream:
            self._check.add(batch.features)
            if self._past is not None:
                added = self._past.features(start, start + len(batch))
                batch = replace(batch, features=_joined(batch.features, added))
            start += len(batch)
            yield batch

    def costs(self, batch: Batch) -> Costs:
        try:
            return self._model.cost_model.costs(batch.cost_columns)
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
            if name not in self._model.unused_features:
                (notes if expected else warnings).append(f"Column '{name}' {clause}")
            elif name in self.stream.places:
                notes.append(f"Column '{name}', which the model does not use, {clause}")
        return warnings, notes

    def _read_past(self, table: ChunkSource, earlier: ChunkSource | None) -> Past | None:
        history, schema = self._model.history, self._model.schema
        assert history is not None
        logged = replace(
            schema,
            features=(),
            costs=_number_columns(schema, (history.amount,) if history.amount else ()),
            target=None if history.label_delay_seconds is None else schema.target,
            weight=None,
        )
        self._log_streams = [TableStream(it, logged) for it in (table, earlier) if it is not None]
        if not (own := list(map(_log, self._log_streams[0]))):
            return None
        past = Past(history, Log.joined(own))
        for stream in self._log_streams[1:]:
            for batch in stream:
                past.add(_log(batch))
        return past


def schema_for_answers(model: "Model") -> Schema:
    """The features, the costs that the model reads, and what its budget counts by."""
    schema, budget = model.schema, model.policy if isinstance(model.policy, Budget) else None
    return replace(
        schema,
        costs=_number_columns(schema, model.cost_model.columns),
        date=schema.date if budget and budget.needs_dates else None,
        entities=(),
        target=None,
        weight=schema.weight if budget else None,
    )


def read_rows(
    model: "Model", table: ChunkSource, past: ChunkSource | None = None
) -> tuple[Rows, list[str]]:
    """A whole table with its labels, dates and weights where it has them, and any warnings.

    `labelled` is false in every row of a table without the target. The weights are the weight
    column's alone, because a later table is not thinned as `negatives_kept` says the first was.
    """
    schema, needed = model.schema, schema_for_answers(model)
    date = schema.date if schema.date and table.matches(schema.date.name) else needed.date
    reader = BatchReader(
        model, replace(schema, costs=needed.costs, date=date, entities=()), table, past
    )
    batches = []
    for batch in reader:
        if model.policy is not None:
            reader.costs(batch)  # To name the line of a row whose costs are unusable.
        batches.append(replace(batch, chunks=[]))
    if not batches:
        raise InputError("No rows follow the header.", "Give a table with rows.")
    X = _stacked([batch.features for batch in batches]).frame()
    target = end_to_end([batch.target for batch in batches])
    target = np.full(len(X), np.nan) if target is None else target
    _refuse_other_labels(schema, target, list(reader.stream.unknown_labels))
    costs = (pd.DataFrame(batch.cost_columns, range(len(batch))) for batch in batches)
    rows = Rows(
        X=X,
        y=target if model.regression else target == 1,
        cost_columns=pd.concat(costs, ignore_index=True),
        dates=end_to_end([batch.dates for batch in batches]),
        weights=end_to_end([batch.weights for batch in batches]),
        labelled=~np.isnan(target),
        label_delay=schema.label_delay,
    )
    return rows, reader.findings()[0]


def end_to_end(parts: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """One column from the batches' parts of it, if they have it."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None


def _refuse_other_labels(schema: Schema, y: np.ndarray, unknown: list[str]) -> None:
    """New labels that stand in place of a class are probably that class, spelt another way."""
    if not isinstance(target := schema.target, LabelColumn):
        return
    absent = [name for name, value in (("positive", 1), ("negative", 0)) if value not in y]
    respelt = [label for label in unknown if not says_pending(label)]
    if absent and len(respelt) >= len(absent):
        raise InputError(
            f"The column '{target.name}' has no {' and no '.join(absent)} label, but has labels"
            f" that do not occur in training: {quoted(respelt)}.",
            f"Write them as training did: {quoted(target.positive)} for a positive, and"
            f" {quoted(target.negative)} for a negative. Leave a label blank if it is not known.",
        )


def _number_columns(schema: Schema, names: tuple[str, ...]) -> tuple[NumberColumn, ...]:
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


def _stacked(parts: list[Features]) -> Features:
    """Each batch has numbered its own new categories."""
    categories = tuple(
        None if each[0] is None else tuple(dict.fromkeys(text for texts in each for text in texts))
        for each in zip(*(part.columns.categories for part in parts), strict=True)
    )
    columns = Columns(parts[0].columns.names, categories)
    return Features(columns, np.asfortranarray(np.vstack([it.encoded(columns) for it in parts])))
