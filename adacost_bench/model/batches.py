"""A later table in batches: read by the model's schema, with the features that it works out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.costs import CostModel, CostTable
from adacost_bench.costs.base import RowCostError
from adacost_bench.model.feed_check import ColumnCheck, MatchCheck
from adacost_bench.model.inputs import Inputs, OtherLogs, OtherTables
from adacost_bench.model.pasts import Pasts
from adacost_bench.tables.chunk import ChunkSource
from adacost_bench.tables.features import Features
from adacost_bench.tables.schema import Schema
from adacost_bench.tables.stream import Batch, TableStream


class BatchReader:
    """The batches of a table. `schema` is the part of the model's that is wanted."""

    def __init__(
        self, inputs: Inputs, schema: Schema, table: ChunkSource, others: OtherTables
    ) -> None:
        self._inputs = inputs
        OtherLogs(inputs, others)  # It refuses tables that are lacking, or of no use.
        self.stream = TableStream(table, schema, inputs.unused_features)
        self._pasts = Pasts(inputs, table, others) if inputs.recipe.columns.names else None

    def __iter__(self) -> Iterator[Batch]:
        inputs = self._inputs
        # A derived column tells of a broken date, or of another source that is no feature.
        checked = inputs.schema.features + inputs.recipe.derive.features
        self._check = ColumnCheck(Schema(checked), inputs.profile)
        self._matches = MatchCheck(inputs.recipe.related)
        for batch in self.stream:
            batch = inputs.recipe.derive.added_to(batch)
            self._check.add(batch.features)
            if self._pasts is not None:
                added = self._pasts.features(batch.lines)
                batch = replace(batch, features=inputs.recipe.after(batch.features, added))
                self._matches.add(batch.features)
            yield batch

    def costs(self, batch: Batch) -> CostTable:
        return costs_of(batch, self._inputs.cost_model, self.stream.table)

    def findings(self) -> tuple[list[str], list[str]]:
        """After the last batch: warnings that answers may be wrong, and notes on the ordinary."""
        warnings, assumed = list(self._matches.warnings()), self.stream.warnings()
        notes: list[str] = []
        for its_warnings, its_notes, its_assumed in self._pasts.findings() if self._pasts else ():
            warnings += its_warnings
            notes += its_notes
            assumed += its_assumed
        broken = (*dict.fromkeys(assumed), *self._check.broken_columns())
        for name, clause, expected in (
            *self._check.unseen_categories(),
            *self._check.stuck_columns(),
            *((name, clause, False) for name, clause in broken),
        ):
            if name not in self._inputs.unused_features:
                (notes if expected else warnings).append(f"Column '{name}' {clause}")
            elif name in self.stream.indices:
                notes.append(f"Column '{name}', which the model does not use, {clause}")
        return list(dict.fromkeys(warnings)), list(dict.fromkeys(notes))


def costs_of(batch: Batch, cost_model: CostModel, table: ChunkSource) -> CostTable:
    """An error names the row's place in its table."""
    try:
        return cost_model.costs(batch.cost_columns)
    except RowCostError as error:
        columns = batch.cost_columns.items()
        blank = (name for name, values in columns if pd.isna(values[error.row]))
        where = table.at(batch.lines[error.row], next(blank, None))
        raise InputError(error.problem, error.fix, where) from error


def feature_columns(features: Features, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Numbers, or categories as text that is empty where one is missing."""
    columns = {}
    for name in names:
        index = features.columns.names.index(name)
        columns[name] = features.matrix[:, index]
        if (categories := features.columns.categories[index]) is not None:
            codes = np.nan_to_num(columns[name], nan=-1).astype(np.intp)
            columns[name] = np.array([*categories, ""], object)[codes]
    return columns


def end_to_end(parts: Sequence[np.ndarray | None]) -> np.ndarray | None:
    """One column from the batches' parts of it, if they have it."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if present else None
