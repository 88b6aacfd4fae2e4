"""The files that a saved model is used on, opened with its reading options and the command's."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adacost_bench.model.batches import OtherTables
from adacost_bench.model.model import Model
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import TextColumn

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
    """The table and its earlier rows. The `given` reading options apply to both."""
    schema, options = model.schema, _options(model, given)
    logged = [column.name for column in (*schema.entities, schema.date) if column and model.history]
    features = [it.name for it in schema.features if it.name not in model.unused_features]
    expected = [*model.cost_model.columns, *features, *logged]
    source = TableFile(table, options, expected)
    source.categories = {it.name: it.categories for it in schema.features if type(it) is TextColumn}
    return source, OtherTables([TableFile(path, options, logged) for path in others.history])


def _options(model: Model, given: Mapping[str, Any]) -> ReadOptions:
    # The columns' names find the header, and a title is seldom as long as the last file's.
    kept = {key: value for key, value in model.schema.reading.items() if key != "header_line"}
    if used := [f"{key} {value!r}" for key, value in kept.items() if key not in given]:
        logger.info("Reading as in training: %s.", ", ".join(used))
    return ReadOptions.checked(**{**kept, **given})
