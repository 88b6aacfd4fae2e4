"""A model that decides rows one by one, as they come."""

import warnings
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from math import nan
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from adacost_bench.base.errors import DataWarning, InputError
from adacost_bench.costs import CostTable
from adacost_bench.features import Log, Past
from adacost_bench.features.derive import Derive, as_ids
from adacost_bench.features.live import Event, LivePast, first_id
from adacost_bench.model.answers import AnswerColumns, answer_columns, answer_names
from adacost_bench.model.batches import BatchReader, costs_of
from adacost_bench.model.fitted import FittedModel
from adacost_bench.model.inputs import Inputs, OtherLogs, OtherTables, advice_for_frames, log_stream
from adacost_bench.policies import Policy
from adacost_bench.policies.budget import Spending
from adacost_bench.policies.periods import period_numbers
from adacost_bench.tables.features import Features
from adacost_bench.tables.frames import FrameTable, as_pandas
from adacost_bench.tables.schema import LabelColumn, Schema
from adacost_bench.tables.single_row import RowTable
from adacost_bench.tables.stream import Batch, TableStream
from adacost_bench.tables.text import quoted

Row = Mapping[str, Any]

_REMEMBERED_REQUESTS = 10_000


class LiveModel:
    """Gives each row the answer that `predict` would, from the rows that have come so far.

    `model.live()` makes one. Threads may share it, and a call that raises changes nothing.
    """

    def __init__(self, model: FittedModel, history: Any, related: Mapping[str, Any] | None) -> None:
        self._model, self._inputs = model, model.inputs
        policy = model.policy or Policy()
        if not all(budget.forecast for budget in policy.budgets):
            raise InputError(
                "This model's budget ranks a whole period's rows, so it cannot decide one by one.",
                "Train it with `live: true` in its budget.",
            )
        self._decider = Spending(policy) if policy.budgets else policy
        schema, log = model.schema_for_answers, self._inputs.log_schema
        read = tuple(dict.fromkeys(schema.inputs + log.inputs))
        whole = replace(log, features=schema.features, costs=schema.costs, inputs=read)
        whole = replace(whole, date=schema.date or log.date, weight=schema.weight)
        self._rows = _RowReader(self._inputs, whole, model.recipe.derive)
        earlier = replace(self._inputs.history_schema, target=None)
        self._earlier_rows = _RowReader(self._inputs, earlier, model.recipe.log_derive)
        self._answers: OrderedDict[Hashable, dict[str, Any]] = OrderedDict()
        self._lock = Lock()
        with advice_for_frames():
            others = OtherTables.of_frames(self._inputs, history, related)
            if policy.budgets and not model.history:
                others = replace(others, history=())
            self._past, doubts = self._loaded(others)
            if policy.budgets and history is not None:
                doubts += self._spend_again(history, others)
        _warn(doubts, depth=4)
        self._warm_up()

    def decide(
        self,
        row: Row,
        *,
        reasons: bool = False,
        saving: bool = False,
        request_id: Hashable | None = None,
    ) -> dict[str, Any]:
        """The columns that `predict` adds. The row then joins the past.

        A row that is sent twice counts twice, as two lines of a file do, unless it has the same
        `request_id`. Then it gets its first answer again.
        """
        model, table = self._model, RowTable(row, self._inputs.options)
        names = answer_names(model.cost_model, reasons, saving)
        batch, event, doubts = self._rows.read(table)
        costs = None if model.regression else costs_of(batch, model.cost_model, table)
        with self._lock:
            if (answer := self._answers.get(request_id)) is None:
                # Warnings come first, since a caller may have made them errors.
                _warn([*doubts, *self._past.doubts(event)])
                with self._past.joining(event):
                    columns = self._columns(batch, event, costs, names)
                answer = {name: values.tolist()[0] for name, values in columns.items()}
                if request_id is not None:
                    self._answers[request_id] = answer
                    if len(self._answers) > _REMEMBERED_REQUESTS:
                        self._answers.popitem(last=False)
        return dict(answer)

    def label(self, row: Row, value: Any) -> None:
        """An earlier row's label has come in, or is corrected. True stands for a positive."""
        if not isinstance(target := self._inputs.history_schema.target, LabelColumn):
            return  # No feature reads labels.
        if isinstance(value, bool | np.bool_):
            value = (target.positive if value else target.negative)[0]
        _, event, _ = self._earlier_rows.read(RowTable(row, self._inputs.options))
        cell = RowTable({target.name: value}, self._inputs.options)
        stream = TableStream(cell, Schema((), target=target))
        label = float(next(iter(stream)).target[0])
        if stream.unknown_labels:
            problem = f"Training had no label {quoted(list(stream.unknown_labels))}."
            raise InputError(problem, f"Give one of {quoted(target.positive + target.negative)}.")
        with self._lock:
            if not self._past.label(event._replace(label=label)):
                raise InputError(
                    "No earlier row has this time, these ids and these values.",
                    "Give the row as it was given to `decide`, or as the history has it.",
                )

    def add(self, name: str, event: Row) -> None:
        """A new row of a related table. In a lookup table, it replaces the row of its key."""
        table = self._inputs.related_table(name)
        with advice_for_frames():
            stream = log_stream(RowTable(event, table.options, name), table.schema)
            (log,) = map(table.log_of, stream)
        _warn(f"In '{name}', the column '{column}' {text}" for column, text in stream.warnings())
        with self._lock:
            if len(log):  # An event with no time is not known yet.
                self._past.add(table, Event.of(log))

    def _columns(
        self, batch: Batch, event: Event, costs: CostTable | None, names: list[str]
    ) -> AnswerColumns:
        model = self._model
        features = model.recipe.after(batch.features, self._past.features(event)[None])
        if costs is None:
            return {"prediction": model.scorer.scores(features)}
        scored = model.score_features(features, costs, batch)
        return answer_columns(model, names, features, scored, self._decider.actions(scored))

    def _loaded(self, others: OtherTables) -> tuple[LivePast, list[str]]:
        recipe, logs = self._inputs.recipe, OtherLogs(self._inputs, others)
        files = [log for chunks in logs.history for log in chunks]  # A frame is one chunk, or none.
        history = reduce(Log.with_rows_of, files) if files else None
        related, doubts = {}, []
        for table in recipe.related:
            related[table.name], _ = table.events(next(logs.related[table.name], table.no_rows))
        if history:
            last = history.take(history.in_time_order[-1:])
            doubts = Past(replace(recipe, related=()), last, [[history]], {}).warnings()
        elif recipe.history:
            doubts = [
                "There are no earlier rows, so the first scores are unreliable. Give `history`."
            ]
        return LivePast(recipe, history, related), [*logs.warnings(), *doubts]

    def _spend_again(self, history: Any, others: OtherTables) -> list[str]:
        """The history's latest periods are decided again, to learn what is left of the budget."""
        model = self._model
        assert model.policy is not None
        frames = history if isinstance(history, list | tuple) else [history]
        rows, options = pd.concat(map(as_pandas, frames)), self._inputs.options
        stream = TableStream(
            FrameTable(rows, options, "history"), Schema((), date=model.schema.date)
        )
        parts = [batch.dates for batch in stream if batch.dates is not None]
        if not parts:
            return []
        dates, is_recent = np.concatenate(parts), np.zeros(sum(map(len, parts)), bool)
        for budget in model.policy.budgets:
            periods = period_numbers(budget.per, dates, len(dates))
            is_recent |= np.isin(periods, np.unique(periods)[-2:])  # A late row needs the earlier.
        table = FrameTable(rows[is_recent], options, "history")
        try:
            reader = BatchReader(self._inputs, model.schema_for_answers, table, others)
            for batch in reader:
                scored = model.score_features(batch.features, reader.costs(batch), batch)
                self._decider.actions(scored)
        except InputError as error:
            return [f"The budget starts unspent, as the history cannot be scored. {error.problem}"]
        return []

    def _warm_up(self) -> None:
        """So that no row waits for the kernels to load."""
        import numba  # noqa: F401  Until it is loaded, small calls run as plain Python.

        model, recipe = self._model, self._model.recipe
        ids = dict.fromkeys(recipe.id_columns, "")
        added = self._past.features(Event(0, None, ids, dict.fromkeys(recipe.log_columns, 0.0)))
        own, derived = (
            Features(columns, np.zeros((1, len(columns.names))))
            for columns in (model.schema.columns, recipe.derive.columns)
        )
        features = recipe.after(own.followed_by(derived), added[None])
        # A user's own class may refuse a made-up row, in any way.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            model.scorer.scores(features)


class _RowReader:
    """The ids are read apart from the rest, since a frame of them would take longer than it all."""

    def __init__(self, inputs: Inputs, schema: Schema, derive: Derive) -> None:
        self._recipe, self._unused, self._derive = inputs.recipe, inputs.unused_features, derive
        self._schema = replace(schema, entities=())
        self._ids = [column.name for column in schema.entities]
        self._derived_ids = [name for name in inputs.recipe.id_columns if name in derive.names]

    def read(self, table: RowTable) -> tuple[Batch, Event, list[str]]:
        """With a warning for each column that was read on an assumption."""
        recipe, unused = self._recipe, self._unused
        with advice_for_frames():
            stream = TableStream(table, self._schema, unused, times_matter=recipe.needs_dates)
            (batch,) = map(self._derive.added_to, stream)
            ids = table.ids(self._ids)
        event = Event(
            date=0 if batch.dates is None else batch.dates.view(np.int64).item(),
            instant=None if batch.instants is None else batch.instants.view(np.int64).item(),
            ids=ids | {name: first_id(as_ids(batch.inputs[name])) for name in self._derived_ids},
            values={name: float(batch.inputs[name][0]) for name in recipe.log_columns},
            label=nan if batch.target is None else float(batch.target[0]),
        )
        doubts = (doubt for doubt in stream.warnings() if doubt[0] not in unused)
        return batch, event, [f"Column '{name}' {clause}" for name, clause in doubts]


def _warn(doubts: Iterable[str], depth: int = 3) -> None:
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=depth)
