"""Whole columns of one or more tables, each as numbers, categories or dates."""

from array import array
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto

import numpy as np
import pandas as pd

from adacost_bench.base.errors import InputError
from adacost_bench.tables import limits, totals
from adacost_bench.tables.categories import categories_of
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk
from adacost_bench.tables.dates import (
    Dates,
    Moments,
    look_like_dates,
    look_like_durations,
    look_like_times,
    times_of,
)
from adacost_bench.tables.distinct import Distinct
from adacost_bench.tables.ids import ids_of
from adacost_bench.tables.number_text import has_code, is_number
from adacost_bench.tables.numbers import NotANumber, NumberReader
from adacost_bench.tables.schema import NumberColumn
from adacost_bench.tables.text import fold, missing_words, quoted, tidy

_SAMPLE = 2_000  # The different cells of a column that are enough to judge it by.
_MOSTLY = 0.8  # A column with this share of numbers is one of numbers, with a few words in it.


class Kind(Enum):
    GUESS = auto()  # Numbers if they all are; otherwise categories, unless they look like dates.
    NUMBER = auto()
    TEXT = auto()
    DATE = auto()
    ID = auto()  # Text with no limit on its different values, such as ids or times of day.


class TooManyTexts(InputError):
    def __init__(self, column: str, where: str) -> None:
        problem = f"This column is past the limit of {limits.CATEGORIES:,} different texts."
        super().__init__(problem, "List the column under `drop`, `group` or `history`.", where)
        self.column = column


class _Column:
    """Collects one column. A guessed one is taken for numbers until a cell says otherwise."""

    def __init__(self, kind: Kind, date_format: str | None = None) -> None:
        self.kind = kind
        self.numbers = array("d")
        self.texts = Distinct()
        self.dates = Dates(date_format)
        self.objection: NotANumber | None = None
        self.skipped = False  # Its rows are not being kept.
        self.gaps: set[str] = set()  # The cells of those chunks that held no number.

    def add(self, chunk: Chunk, place: int, reader: NumberReader) -> None:
        if self.kind in (Kind.GUESS, Kind.NUMBER) and not self.objection:
            try:
                numbers = reader.read(chunk, place, refuse_codes=self.kind is Kind.GUESS)
                if np.isnan(numbers).all():
                    self.gaps.update(chunk.column(place))
                return self.numbers.frombytes(numbers.tobytes())
            except NotANumber as objection:
                if self.kind is Kind.NUMBER:
                    raise
                # The text of the rows above is gone, so they must be read again.
                self.objection, self.skipped = objection, bool(self.numbers)
                self.numbers = array("d")
        if self.kind is Kind.DATE:
            self.dates.add(chunk, place)
        elif not self.skipped:
            self.texts.add_column(chunk, place)
        return None


class TypedColumns:
    """The named columns of some tables, one below the other. Names are the first table's."""

    def __init__(self, tables: Sequence[TableFile], kinds: Mapping[str, Kind]) -> None:
        self._tables, self._options = tables, tables[0].options
        self._gaps = missing_words(self._options.missing, among_numbers=True)
        self._collect(kinds)
        if self._options.totals_row is not False and self._found_sums():
            self._collect(kinds)

    def __len__(self) -> int:
        return len(self._lines)

    def at(self, row: int, name: str | None = None) -> str:
        return self._tables[bisect_right(self.starts, row) - 1].at(self._lines[row], name)

    def values(self, name: str, *, keep_case: bool = False) -> np.ndarray | pd.Categorical:
        """A feature: float64 with NaN, or categories."""
        column = self._columns[name]
        if column.numbers:
            return self.numbers(name)
        if column.objection:
            self._refuse_if_mostly_numbers(name, column.texts, column.objection)
        return self.categories(name, keep_case=keep_case)

    def numbers(self, name: str) -> np.ndarray:
        return np.frombuffer(self._columns[name].numbers, np.float64)

    def learnt(self, name: str) -> NumberColumn:
        """The decimal mark and the unit that a column of numbers has in the first table."""
        return self._readers[0].learnt(self._tables[0].find(name, "column"), name)

    def dates(self, name: str) -> tuple[Moments, str]:
        """The dates, and their format."""
        return self._columns[name].dates.resolve(self._gaps, lambda row: self.at(row, name))

    def times(self, name: str) -> Moments:
        return times_of(self._columns[name].texts, lambda row: self.at(row, name))

    def ids(self, name: str) -> pd.Categorical:
        return ids_of(self._columns[name].texts, self._options)

    def categories(
        self, name: str, *, keep_case: bool = False, labels: Collection[str] = ()
    ) -> pd.Categorical:
        if self._options.missing is None:  # A declared category, such as NA, is no gap.
            labels = [*labels, *filter(None, self._tables[0].declared.categories.get(name, ()))]
        return categories_of(self._columns[name].texts, name, self._options, keep_case, labels)

    def _found_sums(self) -> bool:
        """A totals row with no word or gap in it shows only by its sums."""
        ends = [*self.starts[1:], len(self)]
        for table, start, end in zip(self._tables, self.starts, ends, strict=True):
            for name, column in self._columns.items():
                if column.numbers and totals.ends_in_its_sum(self.numbers(name)[start:end]):
                    if not self._options.totals_row:
                        sign = "holds the sum of the rows above it"
                        raise totals.totals_error(sign, self.at(end - 1, name))
                    table.totals_line = self._lines[end - 1]
        return any(table.totals_line for table in self._tables)

    def _collect(self, kinds: Mapping[str, Kind]) -> None:
        date_format = self._options.date_format
        self._columns = {name: _Column(kind, date_format) for name, kind in kinds.items()}
        self._readers = [NumberReader(table) for table in self._tables]
        self.date_like: list[str] = []  # Guessed columns of dates or times; they have no values.
        self.time_like: list[str] = []  # Those of them that hold times of day or durations.
        self._read(list(kinds))
        late = [
            name for name in kinds if self._columns[name].skipped and name not in self.date_like
        ]
        for name in late:
            self._columns[name].skipped = False
        for name in filter(self._holds_only_words, kinds):
            self._columns[name] = _Column(Kind.TEXT)
            late.append(name)
        if late:
            self._read(late)

    def _holds_only_words(self, name: str) -> bool:
        """A word such as None is a gap among numbers, but a category where there are none."""
        column = self._columns[name]
        if column.kind is not Kind.GUESS or not column.numbers or self._options.missing is not None:
            return False
        always_gaps = missing_words(None, among_numbers=False)
        has_words = any(fold(cell) not in always_gaps for cell in column.gaps)
        return has_words and bool(np.isnan(self.numbers(name)).all())

    def _read(self, names: list[str]) -> None:
        self._lines = array("q")
        self.starts: list[int] = []  # Each table's first row.
        for table, reader in zip(self._tables, self._readers, strict=True):
            self.starts.append(len(self))
            names = [name for name in names if name not in self.date_like]  # They are left out.
            places = table.find_all(names, "`test_file`")
            for chunk in table.chunks():
                self._lines.extend(chunk.lines)
                for name, place in zip(names, places, strict=True):
                    self._add(name, chunk, place, reader)
            if len(self) == self.starts[-1]:
                fix = "Give a table with rows, or check `header_line`."
                raise InputError("No rows follow the header.", fix, table.at(table.header_line))

    def _add(self, name: str, chunk: Chunk, place: int, reader: NumberReader) -> None:
        column = self._columns[name]
        was_numbers = not column.objection
        column.add(chunk, place, reader)
        if was_numbers and column.objection:
            cells = [
                cell for cell in dict.fromkeys(chunk.column(place)) if fold(cell) not in self._gaps
            ][:200]
            if look_like_times(cells) or look_like_durations(cells):
                self.time_like.append(name)
            if name in self.time_like or look_like_dates(name, cells):
                self.date_like.append(name)
                column.skipped = True
        if len(column.texts) > limits.CATEGORIES and column.kind is not Kind.ID:
            raise TooManyTexts(name, self.at(len(self) - 1, name))

    def _refuse_if_mostly_numbers(self, name: str, column: Distinct, objection: NotANumber) -> None:
        counts = dict(zip(column.texts[:_SAMPLE], column.counts.tolist(), strict=False))
        filled = [text for text in counts if fold(text) not in self._gaps]
        numbers = [text for text in filled if is_number(text)]
        words = [tidy(text) for text in filled if not is_number(text)]
        share = sum(counts[text] for text in numbers) / max(1, sum(counts[text] for text in filled))
        one_word_among_many = len(words) <= 3 and len(numbers) >= 20
        if objection.where and not has_code(numbers) and (share >= _MOSTLY or one_word_among_many):
            also = f" Its words are {quoted(words)}." if len(words) > 1 else ""
            fix = f"{objection.fix} If the column holds categories, list it under `categorical`."
            raise InputError(
                objection.problem + also, fix if words else objection.fix, objection.where
            )
