"""The one way in which a table is read: in batches, with each column as a schema says."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import InputError
from adacost_bench.formatting.text import counted
from adacost_bench.tables.chunk import Chunk, ChunkSource, RowPlaces
from adacost_bench.tables.dates import DateReader
from adacost_bench.tables.features import Columns, Features
from adacost_bench.tables.ids import read_ids
from adacost_bench.tables.numbers import TrainedNumberReader
from adacost_bench.tables.options import ReadOptions
from adacost_bench.tables.schema import (
    ClassColumn,
    Column,
    DateColumn,
    LabelColumn,
    NumberColumn,
    Schema,
    TextColumn,
)
from adacost_bench.tables.text import fold, missing_words, quoted, tidy

CELLS_A_BATCH = 500_000  # A scorer has a fixed cost for each call, so batches are large.

# Floats, categories, or dates on training's clock, which carry its zone if it has one.
Values: TypeAlias = np.ndarray | pd.Categorical | pd.arrays.DatetimeArray


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows. What the schema or the table lacks is None."""

    chunks: list[Chunk]  # The rows as they came.
    features: Features  # A new category has a code after training's.
    cost_columns: dict[str, Any]  # `Values`, as each column's kind has them.
    dates: np.ndarray | None  # On training's clock.
    instants: np.ndarray | None  # In UTC. None where neither the table nor training says how.
    entities: pd.DataFrame | None
    target: Any  # `Values` or None. Labels are their classes' indices, and NaN where there is none.
    weights: Floats | None
    inputs: dict[str, Values] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def lines(self) -> np.ndarray:
        return np.concatenate([chunk.line_array for chunk in self.chunks])


class TableStream:
    """Reads every column that the schema has, from the top at each iteration.

    The table may lack the target and the weight. The `unused` features stop nothing: where one is
    absent or cannot be read, it is missing. All other absent columns are named in one error.
    """

    def __init__(
        self,
        table: ChunkSource,
        schema: Schema,
        unused: Collection[str] = (),
        *,
        times_matter: bool = False,
    ) -> None:
        self.table, self._schema, self._times_matter = table, schema, times_matter
        if table.options.header is False:  # One absent column would shift all that follow it.
            unused = ()
        needed = [column for column in schema.features if column.name not in unused]
        others: list[Column] = [*schema.costs, *schema.inputs, *schema.entities]
        others += [schema.date] if schema.date else []
        optional = filter(None, (schema.target, schema.weight))
        given = [column for column in optional if table.matches(column.name)]
        names = list(dict.fromkeys(column.name for column in (*needed, *others, *given)))
        # Features of the past depend on the time of day. Nothing else is worth stopping for.
        time = table.options.time_of_day if schema.date else None
        self._time = time if time and (times_matter or table.matches(time)) else None
        names += [self._time] if self._time else []
        names += [c.time_column for c in others if isinstance(c, DateColumn) and c.time_column]
        self.indices = dict(zip(names, table.find_all(names, "the model"), strict=True))
        self._unused = {name for name in unused if name not in self.indices}
        self.indices |= {
            name: at[0] for name in self._unused if len(at := table.matches(name)) == 1
        }
        numeric = {
            self.indices[column.name]: column
            for column in (*given, *others, *schema.features)
            if isinstance(column, NumberColumn) and column.name in self.indices
        }
        self.numbers = TrainedNumberReader(table, numeric)
        self._labels: LabelReader | None = None
        self._dates: DateReader | None = None
        self._other_dates: dict[str, DateReader] = {}

    def __iter__(self) -> Iterator[Batch]:
        self._other_dates = {
            column.name: DateReader(
                *(column, self.table, self.indices[column.name]),
                self.indices[column.time_column] if column.time_column else None,
                optional=True,
            )
            for column in (*self._schema.costs, *self._schema.inputs)
            if isinstance(column, DateColumn)
        }
        if date := self._schema.date:
            time_index = self.indices[self._time] if self._time else None
            self._dates = DateReader(date, self.table, self.indices[date.name], time_index)
        if isinstance(target := self._schema.target, LabelColumn | ClassColumn):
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
        """The indices of the columns that hold a number or a gap in every row."""
        return set(self.numbers.columns) - {self.indices.get(name) for name in self._unused}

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
            clauses = self._dates.doubts(times_matter=self._times_matter)
            doubts += [(date.name, clause) for clause in clauses]
        for name, reader in self._other_dates.items():
            doubts += [(name, clause) for clause in reader.doubts(times_matter=True)]
        return list(dict.fromkeys(doubts))

    def _batch(self, chunks: list[Chunk]) -> Batch:
        schema, features = self._schema, self._features(chunks)
        numbers = {
            column.name: features.matrix[:, index]
            for index, column in enumerate(schema.features)
            if isinstance(column, NumberColumn) and column.name not in self._unused
        }

        def values(column: Column) -> Values:
            is_read = isinstance(column, NumberColumn) and column.name in numbers
            return numbers[column.name] if is_read else self._values(chunks, column)

        costs = {column.name: values(column) for column in schema.costs}
        inputs = {column.name: values(column) for column in schema.inputs}
        dates, instants = self._dates.read(chunks) if self._dates else (None, None)
        target = weights = None
        if schema.target and schema.target.name in self.indices:
            target = self._values(chunks, schema.target)
        if schema.weight and schema.weight.name in self.indices:
            weights = self._read(chunks, schema.weight.name, self._weights)
        entities = self._ids(chunks) if schema.entities else None
        for chunk in chunks:
            self.numbers.refuse_two_readings(chunk, self.needed_numbers)
        return Batch(chunks, features, costs, dates, instants, entities, target, weights, inputs)

    def _values(self, chunks: list[Chunk], column: Column | LabelColumn | ClassColumn) -> Values:
        match column:
            case NumberColumn():
                return self._read(chunks, column.name)
            case DateColumn():
                dates, instants = self._other_dates[column.name].read(chunks)
                if column.clock is None:
                    return dates
                return pd.DatetimeIndex(instants, tz="UTC").tz_convert(column.clock).array
            case TextColumn():
                reader = CategoryReader(column, self.table.options)
                codes = self._read(chunks, column.name, reader.read)
                return _categorical(codes, reader.categories, column)
            case LabelColumn() | ClassColumn():
                assert self._labels is not None
                return self._read(chunks, column.name, self._labels.read)

    def _features(self, chunks: list[Chunk]) -> Features:
        columns = self._schema.features
        matrix = np.full(
            (sum(len(chunk.lines) for chunk in chunks), len(columns)), np.nan, order="F"
        )
        categories = []
        for index, column in enumerate(columns):
            texts = None
            if isinstance(column, TextColumn):
                texts = CategoryReader(column, self.table.options)
            try:
                if column.name in self.indices:
                    matrix[:, index] = self._read(
                        chunks, column.name, texts.read if texts else None
                    )
            except InputError:
                if column.name not in self._unused:
                    raise
            categories.append(texts.categories if texts else None)
        return Features(
            Columns(tuple(column.name for column in columns), tuple(categories)), matrix
        )

    def _read(
        self, chunks: list[Chunk], name: str, read: Callable[[Chunk, int], np.ndarray] | None = None
    ) -> np.ndarray:
        """A column of numbers, unless another way to read it is given."""
        parts = [(read or self.numbers.read)(chunk, self.indices[name]) for chunk in chunks]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _weights(self, chunk: Chunk, index: int) -> Floats:
        weights = self.numbers.read(chunk, index)
        if not (usable := weights >= 0).all():
            raise InputError(
                "The weight is missing or negative.",
                "Give the number of real rows that this row stands for.",
                self.table.at(chunk.lines[int(usable.argmin())], self.table.names[index]),
            )
        return weights

    def _ids(self, chunks: list[Chunk]) -> pd.DataFrame:
        ids = {}
        for name in (column.name for column in self._schema.entities):
            parts = [read_ids(chunk, self.indices[name], self.table.options) for chunk in chunks]
            ids[name] = pd.array(pa.chunked_array(parts), dtype="str")
        return pd.DataFrame(ids, copy=False)


class WholeTable(RowPlaces):
    """All the rows of some tables, one below the other, under the names that `Batch` has."""

    def __init__(self, tables: Sequence[ChunkSource], schema: Schema) -> None:
        super().__init__()
        has_ids = bool(schema.entities)
        self.streams = [TableStream(table, schema, times_matter=has_ids) for table in tables]
        self._parts: dict[tuple[str, str], list[Values]] = {}  # By role and name.
        self._ids: list[pd.DataFrame] = []
        for stream in self.streams:
            self.start(stream.table)
            for batch in stream:
                self._keep(batch, schema)
        self.X, self.cost_columns = self._frame("features"), self._frame("costs")
        self.inputs = self._frame("inputs")
        self.entities = pd.concat(self._ids or [pd.DataFrame()], ignore_index=True).astype(
            "category"
        )
        self._ids.clear()
        self.dates, self.instants = self._own("dates"), self._own("instants")
        self.target, self.weights = self._own("target"), self._own("weights")

    def _keep(self, batch: Batch, schema: Schema) -> None:
        for chunk in batch.chunks:
            self.add(chunk.lines)
        features: dict[str, Values] = {}
        for index, column in enumerate(schema.features):
            values, texts = (
                batch.features.matrix[:, index],
                batch.features.columns.categories[index],
            )
            is_text = isinstance(column, TextColumn)
            features[column.name] = _categorical(values, texts, column) if is_text else values
        own = {name: getattr(batch, name) for name in ("dates", "instants", "target", "weights")}
        self._ids += [] if batch.entities is None else [batch.entities]
        for role, columns in (
            ("features", features),
            ("costs", batch.cost_columns),
            ("inputs", batch.inputs),
            ("own", own),
        ):
            for name, values in columns.items():
                if values is not None:  # A copy, so that each column can be freed on its own.
                    self._parts.setdefault((role, name), []).append(values.copy())

    def _frame(self, role: str) -> pd.DataFrame:
        names = [name for its_role, name in self._parts if its_role == role]
        columns = {name: end_to_end(self._parts.pop((role, name))) for name in names}
        return pd.DataFrame(columns, pd.RangeIndex(len(self)), copy=False)

    def _own(self, name: str) -> Any:
        parts = self._parts.pop(("own", name), [])
        return end_to_end(parts) if parts and sum(map(len, parts)) == len(self) else None


def end_to_end(parts: Sequence[Any]) -> Any:
    """One column of `Values` from its parts. Categories come out sorted."""
    if isinstance(first := parts[0], pd.arrays.DatetimeArray):
        return pd.concat(map(pd.Series, parts)).array
    if not isinstance(first, pd.Categorical):
        return np.concatenate(parts)
    if (
        all(part.dtype is first.dtype for part in parts)
        and first.categories.is_monotonic_increasing
    ):
        codes = np.concatenate([part.codes for part in parts])
        return pd.Categorical.from_codes(codes, dtype=first.dtype)
    return union_categoricals(parts, sort_categories=True)


def _categorical(codes: Floats, categories: Any, column: Any) -> pd.Categorical:
    """From a `CategoryReader`'s codes and categories for a column of text."""
    is_known = len(categories) == len(column.categories)
    dtype = column.dtype if is_known else pd.CategoricalDtype(pd.Index(categories, dtype="str"))
    return pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(np.intc), dtype=dtype)


class CategoryReader:
    """Reads one batch's cells as codes. A new category gets a code after training's."""

    def __init__(self, column: TextColumn, options: ReadOptions) -> None:
        self._column, self._options = column, options
        self._new: dict[str, int] = {}

    @property
    def categories(self) -> tuple[str, ...]:
        known = self._column.categories
        return (*known, *self._new) if self._new else known

    def read(self, chunk: Chunk, index: int) -> Floats:
        return _mapped(chunk, index, self._code)

    def _code(self, cell: str) -> float:
        if cell in self._column.spellings:
            return self._column.spellings.code(cell)  # type: ignore[return-value]
        is_gap = fold(cell) in missing_words(self._options.missing, among_numbers=False)
        # "NA" may be one of the categories, and "na" is still a gap beside it.
        if is_gap and tidy(cell) not in self._column.spellings:
            return np.nan
        if (code := self._column.spellings.code(cell)) is not None:
            return code
        return self._new.setdefault(tidy(cell), len(self._column.categories) + len(self._new))


class LabelReader:
    """Reads a label as its class's index, and as NaN if it has not come in or is not training's."""

    def __init__(self, column: LabelColumn | ClassColumn, options: ReadOptions) -> None:
        self._other = np.nan
        if isinstance(column, ClassColumn):
            labels, self._classes = column.labels, list(range(len(column.labels)))
        else:
            labels = column.positive + column.negative
            self._classes = [1] * len(column.positive) + [0] * len(column.negative)
            if not column.negative:  # File format 1 has no negative labels: any other is one.
                self._other = 0
        self._labels = TextColumn(column.name, labels, column.keep_case)
        self._options = options
        self.unknown: Counter[str] = Counter()

    def read(self, chunk: Chunk, index: int) -> Floats:
        reader = CategoryReader(self._labels, self._options)
        codes, known = reader.read(chunk, index), len(self._classes)
        if np.isnan(self._other):
            self.unknown.update(reader.categories[int(code)] for code in codes[codes >= known])
        classes = np.array([*self._classes, self._other, np.nan])
        return classes[np.where(np.isnan(codes), -1, np.minimum(codes, known)).astype(np.intp)]


def _mapped(chunk: Chunk, index: int, meaning: Callable[[str], float]) -> Floats:
    if (coded := chunk.coded(index)) is not None:
        return np.array([meaning(cell) for cell in coded[0]], np.float64)[coded[1]]
    cells = chunk.column(index)
    meanings = {cell: meaning(cell) for cell in dict.fromkeys(cells)}
    return np.fromiter(map(meanings.__getitem__, cells), np.float64, len(cells))
