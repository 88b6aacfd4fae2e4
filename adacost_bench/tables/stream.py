"""A table of any length in batches, with each column read as a schema says."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables.chunk import Chunk, ChunkSource
from adacost_bench.tables.dates import DateReader
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.ids import read_ids
from adacost_bench.tables.schema import DateColumn, LabelColumn, NumberColumn, Schema, TextColumn
from adacost_bench.tables.text import quoted
from adacost_bench.tables.trained_numbers import TrainedNumberReader
from adacost_bench.tables.trained_text import CategoryReader, LabelReader

CELLS_A_BATCH = 500_000  # A scorer has a fixed cost for each call, so batches are large.


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows. What the schema or the table lacks is None."""

    chunks: list[Chunk]  # The rows as they came.
    features: Features  # A new category has a code after training's.
    cost_columns: dict[str, Floats]
    dates: np.ndarray | None  # On training's clock.
    instants: np.ndarray | None  # In UTC. None where neither the table nor training says how.
    entities: pd.DataFrame | None
    target: Floats | None  # 1 and 0 for labels, and NaN where there is none.
    weights: Floats | None

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def lines(self) -> np.ndarray:
        return np.concatenate([chunk.lines for chunk in self.chunks])


class TableStream:
    """Reads every column that the schema has, from the top at each iteration.

    The table may lack the target and the weight. The `unused` features stop nothing: where one is
    absent or cannot be read, it is missing. All other absent columns are named in one error.
    """

    def __init__(self, table: ChunkSource, schema: Schema, unused: Collection[str] = ()) -> None:
        self.table, self._schema = table, schema
        if table.options.header is False:  # One absent column would shift all that follow it.
            unused = ()
        needed = [column for column in schema.features if column.name not in unused]
        others: list[NumberColumn | TextColumn | DateColumn] = [*schema.costs, *schema.entities]
        others += [schema.date] if schema.date else []
        given = [it for it in (schema.target, schema.weight) if it and table.matches(it.name)]
        names = list(dict.fromkeys(it.name for group in (needed, others, given) for it in group))
        # History features depend on the time of day. Nothing else is worth stopping for.
        time = table.options.time_of_day if schema.date else None
        self._time = time if time and (schema.entities or table.matches(time)) else None
        names += [self._time] if self._time else []
        self.places = dict(zip(names, table.find_all(names, "the model"), strict=True))
        self._unused = {name for name in unused if name not in self.places}
        self.places |= {name: at[0] for name in self._unused if len(at := table.matches(name)) == 1}
        numeric = (it for it in (*given, *others, *schema.features) if type(it) is NumberColumn)
        self.numbers = TrainedNumberReader(
            table, {self.places[it.name]: it for it in numeric if it.name in self.places}
        )
        self._labels: LabelReader | None = None
        self._dates: DateReader | None = None

    def __iter__(self) -> Iterator[Batch]:
        if date := self._schema.date:
            time_place = self.places[self._time] if self._time else None
            self._dates = DateReader(date, self.table, self.places[date.name], time_place)
        if isinstance(target := self._schema.target, LabelColumn):
            self._labels = LabelReader(target, self.table.options)
        chunks: list[Chunk] = []
        cells = 0
        for chunk in self.table.chunks():
            chunks.append(chunk)
            if (cells := cells + len(chunk.lines) * chunk.width) >= CELLS_A_BATCH:
                yield self._batch(chunks)
                chunks, cells = [], 0
        if chunks:
            yield self._batch(chunks)

    @cached_property
    def needed_numbers(self) -> set[int]:
        """The places of the columns that hold a number or a gap in every row."""
        return set(self.numbers.columns) - {self.places.get(name) for name in self._unused}

    @property
    def unknown_labels(self) -> Counter[str]:
        """The rows read so far of each label that training did not have."""
        return self._labels.unknown if self._labels else Counter()

    def warnings(self) -> list[tuple[str, str]]:
        """For each column that was read on an assumption, a clause that says so."""
        found = self.numbers.warnings()
        if (unknown := self.unknown_labels) and self._schema.target:
            found[self._schema.target.name] = (
                f"has labels that training did not have, such as {quoted(list(unknown)[:1])}, in"
                f" {counted(unknown.total(), 'row')}. They are taken as not yet known."
            )
        doubts = list(found.items())
        if self._dates and (date := self._schema.date):
            clauses = self._dates.doubts(times_matter=bool(self._schema.entities))
            doubts += [(date.name, clause) for clause in clauses]
        return doubts

    def _batch(self, chunks: list[Chunk]) -> Batch:
        schema, features = self._schema, self._features(chunks)
        read = dict(zip(features.columns.names, features.matrix.T, strict=True))
        costs = {
            it.name: read[it.name] if it.name in read else self._read(chunks, it.name)
            for it in schema.costs
        }
        dates, instants = self._dates.read(chunks) if self._dates else (None, None)
        target = weights = None
        if schema.target and schema.target.name in self.places:
            labels = self._labels.read if self._labels else None
            target = self._read(chunks, schema.target.name, labels)
        if schema.weight and schema.weight.name in self.places:
            weights = self._read(chunks, schema.weight.name, self._weights)
        entities = pd.concat(map(self._ids, chunks), ignore_index=True) if schema.entities else None
        for chunk in chunks:
            self.numbers.refuse_two_readings(chunk, self.needed_numbers)
        return Batch(chunks, features, costs, dates, instants, entities, target, weights)

    def _features(self, chunks: list[Chunk]) -> Features:
        columns = self._schema.features
        matrix = np.full((sum(len(it.lines) for it in chunks), len(columns)), np.nan, order="F")
        categories = []
        for index, column in enumerate(columns):
            texts = None
            if isinstance(column, TextColumn):
                texts = CategoryReader(column, self.table.options)
            try:
                if column.name in self.places:
                    matrix[:, index] = self._read(
                        chunks, column.name, texts.read if texts else None
                    )
            except InputError:
                if column.name not in self._unused:
                    raise
            categories.append(texts.categories if texts else None)
        return Features(Columns(tuple(it.name for it in columns), tuple(categories)), matrix)

    def _read(
        self, chunks: list[Chunk], name: str, read: Callable[[Chunk, int], np.ndarray] | None = None
    ) -> np.ndarray:
        """A column of numbers, unless another way to read it is given."""
        parts = [(read or self.numbers.read)(chunk, self.places[name]) for chunk in chunks]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _weights(self, chunk: Chunk, place: int) -> Floats:
        weights = self.numbers.read(chunk, place)
        if not (usable := weights >= 0).all():
            raise InputError(
                "The weight is missing or negative.",
                "Give the number of real rows that this row stands for.",
                self.table.at(chunk.lines[int(usable.argmin())], self.table.names[place]),
            )
        return weights

    def _ids(self, chunk: Chunk) -> pd.DataFrame:
        names, options = [column.name for column in self._schema.entities], self.table.options
        return pd.DataFrame({name: read_ids(chunk, self.places[name], options) for name in names})
