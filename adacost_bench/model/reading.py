"""A whole later table with its labels, read as the model reads it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.base.task import Task
from adacost_bench.datasets.rows import Rows
from adacost_bench.model.batches import BatchReader, end_to_end
from adacost_bench.model.inputs import OtherTables
from adacost_bench.model.model import Model
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.labels import says_pending
from adacost_bench.tables.schema import LabelColumn, Schema
from adacost_bench.tables.text import quoted


def read_rows(
    model: Model, table: ChunkSource, others: OtherTables | None = None
) -> tuple[Rows, list[str]]:
    """A whole table with its labels, dates and weights where it has them, and any warnings.

    `labelled` is false in every row of a table without the target. The weights are the weight
    column's alone, because a later table is not thinned as `negatives_kept` says the first was.
    """
    schema, needed = model.schema, model.schema_for_answers
    date = schema.date if schema.date and table.matches(schema.date.name) else needed.date
    reader = BatchReader(
        model.inputs,
        replace(schema, costs=needed.costs, date=date, entities=()),
        table,
        others or OtherTables(),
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
        y=_as_y(model.task, target),
        classes=model.cost_model.class_labels,
        cost_columns=pd.concat(costs, ignore_index=True),
        dates=end_to_end([batch.dates for batch in batches]),
        weights=end_to_end([batch.weights for batch in batches]),
        labelled=~np.isnan(target),
        label_delay=schema.label_delay,
    )
    return rows, reader.findings()[0]


def _as_y(task: Task, target: np.ndarray) -> np.ndarray:
    if task is Task.MANY_CLASSES:
        return np.nan_to_num(target).astype(np.intp)
    return target if task is Task.REGRESSION else target == 1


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


def _stacked(parts: list[Features]) -> Features:
    """Each batch has numbered its own new categories."""
    categories = tuple(
        None if each[0] is None else tuple(dict.fromkeys(text for texts in each for text in texts))
        for each in zip(*(part.columns.categories for part in parts), strict=True)
    )
    columns = Columns(parts[0].columns.names, categories)
    return Features(
        columns, np.asfortranarray(np.vstack([part.encoded(columns) for part in parts]))
    )
