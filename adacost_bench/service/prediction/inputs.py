"""The files that a saved model is used on, opened with its reading options and the command's."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adacost_bench.model.inputs import OtherTables, advice_for_related
from adacost_bench.model.model import Model
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import Schema, TextColumn

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class OtherFiles:
    """The files that come with a table: its earlier rows, and the related tables by name."""

    history: Sequence[Path] = ()
    related: Mapping[str, Path] = field(default_factory=dict)

    @property
    def paths(self) -> list[Path]:
        return [*self.history, *self.related.values()]


def open_tables(
    model: Model, table: Path, others: OtherFiles, given: Mapping[str, Any]
) -> tuple[TableFile, OtherTables]:
    """The `given` reading options are for the table and its earlier rows."""
    schema, inputs = model.schema, model.inputs
    kept = _kept_options(schema)
    if used := [f"{key} {value!r}" for key, value in kept.items() if key not in given]:
        logger.info("Reading as in training: %s.", ", ".join(used))
    options = ReadOptions.checked(**{**kept, **given})
    features = [name for name in schema.columns.names if name not in model.unused_features]
    expected = [*model.cost_model.columns, *features, *_names(inputs.log_schema)]
    source = _opened(table, options, schema, expected)
    history = [TableFile(path, options, _names(inputs.history_schema)) for path in others.history]
    related = {}
    for name, path in others.related.items():
        theirs = inputs.related_table(name).schema
        with advice_for_related():
            related[name] = _opened(
                path, ReadOptions(**_kept_options(theirs)), theirs, _names(theirs)
            )
    return source, OtherTables(history, related)


def _opened(path: Path, options: ReadOptions, schema: Schema, expected: list[str]) -> TableFile:
    table = TableFile(path, options, expected)
    texts = (column for column in schema.features if isinstance(column, TextColumn))
    table.categories = {column.name: column.categories for column in texts}
    return table


def _names(schema: Schema) -> list[str]:
    return [column.name for column in (*schema.features, *schema.entities, schema.date) if column]


def _kept_options(schema: Schema) -> dict[str, Any]:
    # The columns' names find the header, and a title is seldom as long as the last file's.
    return {key: value for key, value in schema.reading.items() if key != "header_line"}
