"""Works out how each column of a training table is to be read. `stream` then reads it so."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import partial

import numpy as np

from adacost_bench.base.arrays import Floats
from adacost_bench.base.errors import Hint, InputError
from adacost_bench.tables import layout, limits
from adacost_bench.tables.cells import TableFile
from adacost_bench.tables.chunk import Chunk, Distinct, RowPlaces
from adacost_bench.tables.dates import (
    Dates,
    Moments,
    learn_date_column,
    look_like_dates,
    look_like_durations,
    look_like_times,
    times_of,
)
from adacost_bench.tables.number_text import has_code, is_number
from adacost_bench.tables.numbers import NotANumber, NumberReader
from adacost_bench.tables.schema import Column, DateColumn, NumberColumn, TextColumn
from adacost_bench.tables.text import fold, missing_words, quoted, tidy

logger = logging.getLogger(__name__)

_SAMPLE = 2_000  # The different cells of a column that are enough to judge it by.
_MOSTLY = 0.8  # A column with this share of numbers is one of numbers, with a few words in it.
_MAX_VARIANTS = 5_000


class Kind(Enum):
    GUESS = auto()  # Numbers if they all are; otherwise categories, unless they look like dates.
    NUMBER = auto()
    TEXT = auto()
    DATE = auto()  # Dates, which may have gaps.
    ROW_DATE = auto()  # The date that every row must have.
    ID = auto()  # Text as it is written, with no limit on its different values.
    TIME = auto()  # Times of day.


Request = tuple[str, Kind]  # A column, by the first table's name for it, and how it is wanted.


class TooManyTexts(InputError):
    def __init__(self, column: str, where: str) -> None:
        problem = f"This column is past the limit of {limits.CATEGORIES:,} different texts."
        super().__init__(
            problem, Hint("List the column {drop.under}, `group` or `history`."), where
        )
        self.column = column


class _Evidence:
    """What one column has shown. A guessed one is taken for numbers until a cell says otherwise."""

    def __init__(self, name: str, kind: Kind, table: TableFile) -> None:
        self.name, self.kind = name, kind
        self.numbers: list[Floats] = []
        self.gaps: set[str] = set()  # The cells of those chunks that held no number.
        self.objection: NotANumber | None = None
        self.texts = Distinct()
        self.lacks_texts = False  # Its first rows went by as numbers, so they must be read again.
        self.dates = Dates(
            table.options.date_format,
            optional=kind is Kind.DATE,
            from_1904=table.declared.counts_from_1904,
        )
        self.is_date_like = self.is_time_like = False
        self._missing = table.options.missing

    def add(self, chunk: Chunk, index: int, reader: NumberReader) -> None:
        if self.kind in (Kind.GUESS, Kind.NUMBER) and not self.objection:
            self._add_numbers(chunk, index, reader)
        if self.kind in (Kind.DATE, Kind.ROW_DATE):
            self.dates.add(chunk, index)
        elif not (self.numbers or self.lacks_texts or self.is_date_like or self.kind is Kind.ID):
            self.texts.add_column(chunk, index)

    def holds_only_words(self) -> bool:
        """A word such as None is a gap among numbers, but a category where there are none."""
        if self.kind is not Kind.GUESS or not self.numbers or self._missing is not None:
            return False
        always_gaps = missing_words(None, among_numbers=False)
        has_words = any(fold(cell) not in always_gaps for cell in self.gaps)
        return has_words and all(np.isnan(part).all() for part in self.numbers)

    def _add_numbers(self, chunk: Chunk, index: int, reader: NumberReader) -> None:
        try:
            self.numbers.append(reader.read(chunk, index, refuse_codes=self.kind is Kind.GUESS))
        except NotANumber as objection:
            if self.kind is Kind.NUMBER:
                raise
            self.objection, self.lacks_texts, self.numbers = objection, bool(self.numbers), []
            gaps = missing_words(self._missing, among_numbers=True)
            cells = [cell for cell in dict.fromkeys(chunk.column(index)) if fold(cell) not in gaps]
            self.is_time_like = look_like_times(cells[:200]) or look_like_durations(cells[:200])
            self.is_date_like = self.is_time_like or look_like_dates(self.name, cells[:200])
        else:
            if np.isnan(self.numbers[-1]).all():
                self.gaps.update(chunk.column(index))


class Inference:
    """The columns of some tables, one below the other, each in any kind that is asked for.

    The `requests` share one pass over the rows. Any other takes a pass of its own.
    """

    def __init__(self, tables: Sequence[TableFile], requests: Iterable[Request]) -> None:
        self._tables, self._options = tables, tables[0].options
        self._gaps = missing_words(self._options.missing, among_numbers=True)
        requests = list(requests)
        self._start(requests)
        if self._options.totals_row is not False and self._found_sums():
            self._start(requests)

    @property
    def date_like(self) -> list[str]:
        """The guessed columns that hold dates, times of day or durations."""
        return [seen.name for seen in self._evidence.values() if seen.is_date_like]

    @property
    def time_like(self) -> list[str]:
        """Those of them that hold no dates."""
        return [seen.name for seen in self._evidence.values() if seen.is_time_like]

    def column(self, name: str, kind: Kind, *, keep_case: bool = False) -> Column:
        if kind is Kind.ID:
            return TextColumn(name, keep_case=True)
        if kind is Kind.TEXT:
            return self.text(name, keep_case=keep_case)
        if kind is Kind.DATE:
            return self.date(name, optional=True)
        seen = self._seen(name, kind)
        if seen.numbers:
            return self.number(name, kind)
        if seen.is_date_like and not seen.is_time_like:
            return self.date(name, optional=True)
        if seen.is_time_like or not seen.objection:
            return self.text(name, keep_case=keep_case)
        self._refuse_if_mostly_numbers(seen.texts, seen.objection)
        return self._categories(seen, keep_case, ())

    def number(self, name: str, kind: Kind = Kind.NUMBER) -> NumberColumn:
        """With the decimal mark and the unit that it has in the first table."""
        fractions = not any((np.abs(part) > 1).any() for part in self._seen(name, kind).numbers)
        learnt = self._readers[0].learnt(self._tables[0].find(name, "column"), name)
        return replace(learnt, fractions=fractions)

    def text(
        self, name: str, *, keep_case: bool = False, labels: Collection[str] = ()
    ) -> TextColumn:
        """Each category under its commonest spelling. The given labels are never missing."""
        return self._categories(self._seen(name, Kind.TEXT), keep_case, labels)

    def date(
        self,
        name: str,
        time: str | None = None,
        clock: str | None = None,
        *,
        optional: bool = False,
    ) -> DateColumn:
        """`time` names a column with the times of day. `clock` stands in for `time_zone`."""
        dates = self._seen(name, Kind.DATE if optional else Kind.ROW_DATE).dates
        moments, date_format = dates.resolve(self._gaps, partial(self._places.at, column=name))
        if time:
            moments = moments.at(self.times(time))
        column = learn_date_column(name, moments, date_format, clock or self._options.time_zone)
        if column.has_offsets and moments.without_offset and not self._options.time_zone:
            logger.warning(
                "Column '%s' has no offset from UTC in %s of its rows, which are taken to be on the"
                " clock of the others. Set `time_zone` to say which clock they are on.",
                *(name, f"{moments.without_offset:,}"),
            )
        return column

    def times(self, name: str) -> Moments:
        return times_of(self._seen(name, Kind.TIME).texts, partial(self._places.at, column=name))

    def _start(self, requests: list[Request]) -> None:
        self._evidence: dict[Request, _Evidence] = {}
        self._text_columns: dict[tuple[object, ...], TextColumn] = {}
        self._readers = [NumberReader(table) for table in self._tables]
        self._gather(requests)

    def _seen(self, name: str, kind: Kind) -> _Evidence:
        if (name, kind) not in self._evidence:
            self._gather([(name, kind)])
        return self._evidence[name, kind]

    def _gather(self, requests: list[Request]) -> None:
        gathered = {request: _Evidence(*request, self._tables[0]) for request in requests}
        self._read(list(gathered.values()))
        late = [seen for seen in gathered.values() if seen.lacks_texts and not seen.is_date_like]
        for seen in late:
            seen.lacks_texts = False
        for (name, kind), seen in list(gathered.items()):
            if seen.holds_only_words():
                late.append(_Evidence(name, Kind.TEXT, self._tables[0]))
                gathered[name, kind] = gathered[name, Kind.TEXT] = late[-1]
        if late:
            self._read(late)
        self._evidence |= gathered

    def _read(self, columns: list[_Evidence]) -> None:
        self._places = places = RowPlaces()
        for table, reader in zip(self._tables, self._readers, strict=True):
            places.start(table)
            # Dates are left out unless a formula asks for them, so a later table may lack them.
            columns = [one for one in columns if table.matches(one.name) or not one.is_date_like]
            indices = table.find_all([seen.name for seen in columns], "`test_file`")
            for chunk in table.chunks():
                places.add(chunk.lines)
                for seen, index in zip(columns, indices, strict=True):
                    seen.add(chunk, index, reader)
                    if len(seen.texts) > limits.CATEGORIES and seen.kind is not Kind.TIME:
                        raise TooManyTexts(seen.name, places.at(len(places) - 1, seen.name))
            if len(places) == places.starts[-1]:
                fix = Hint("Give a table with rows, or check {header_line}.")
                raise InputError("No rows follow the header.", fix, table.at(table.header_line))

    def _found_sums(self) -> bool:
        """A totals row with no word or gap in it shows only by its sums."""
        places = self._places
        ends = [*places.starts[1:], len(places)]
        for seen in self._evidence.values():
            if not seen.numbers:
                continue
            numbers = np.concatenate(seen.numbers)
            for table, start, end in zip(self._tables, places.starts, ends, strict=True):
                if layout.ends_in_its_sum(numbers[start:end]):
                    if not self._options.totals_row:
                        sign = "holds the sum of the rows above it"
                        raise layout.totals_error(sign, places.at(end - 1, seen.name))
                    table.totals_line = places.line(end - 1)
        return any(table.totals_line for table in self._tables)

    def _categories(self, seen: _Evidence, keep_case: bool, labels: Collection[str]) -> TextColumn:
        """Once for a column in several roles, so that its notes are not repeated."""
        if (key := (seen.name, keep_case, *labels)) not in self._text_columns:
            self._text_columns[key] = self._spelt(seen, keep_case, labels)
        return self._text_columns[key]

    def _spelt(self, seen: _Evidence, keep_case: bool, labels: Collection[str]) -> TextColumn:
        name, cells, declared = seen.name, seen.texts.texts, self._tables[0].declared
        counts = Counter[str]()
        for cell, count in zip(cells, seen.texts.counts.tolist(), strict=True):
            counts[tidy(cell)] += count
        if self._options.missing is None:  # A declared category, such as NA, is no gap.
            own = counts if name in declared.text else declared.categories.get(name, ())
            labels = [*labels, *filter(None, own)]
        missing = _missing_among(list(counts), name, self._options.missing, labels)
        spelling: dict[str, str] = {}
        for text in sorted(counts, key=lambda text: (-counts[text], text)):
            if text.casefold() not in missing:
                spelling.setdefault(text if keep_case else text.casefold(), text)
        merged = [text for text in counts if spelling.get(text.casefold(), text) != text]
        if merged and not keep_case:
            logger.info(
                "Column '%s': %s is read as '%s'. If case matters, list it under `keep_case`.",
                *(name, quoted([min(merged)]), spelling[min(merged).casefold()]),
            )
        categories = set(spelling.values())
        variants = sorted(str(cell) for cell in cells if cell.strip(" ") not in categories)
        variants = [cell for cell in variants if cell.strip(" ")][:_MAX_VARIANTS]
        return TextColumn(name, tuple(sorted(categories)), keep_case, tuple(variants))

    def _refuse_if_mostly_numbers(self, column: Distinct, objection: NotANumber) -> None:
        counts = dict(zip(column.texts[:_SAMPLE], column.counts.tolist(), strict=False))
        filled = [text for text in counts if fold(text) not in self._gaps]
        numbers = [text for text in filled if is_number(text)]
        words = [tidy(text) for text in filled if not is_number(text)]
        share = sum(counts[text] for text in numbers) / max(1, sum(counts[text] for text in filled))
        one_word_among_many = len(words) <= 3 and len(numbers) >= 20
        if objection.where and not has_code(numbers) and (share >= _MOSTLY or one_word_among_many):
            also = f" Its words are {quoted(words)}." if len(words) > 1 else ""
            advice = "{} If the column holds {}, list it {categorical.under}."
            fix = Hint(advice, objection.fix, "categories" if words else "codes")
            raise InputError(objection.problem + also, fix, objection.where)


def _missing_among(
    texts: list[str], name: str, given: Sequence[str] | None, labels: Collection[str]
) -> set[str]:
    missing = set(missing_words(given, among_numbers=False)) - set(map(fold, labels))
    if given is None and "NA" in texts and "na" in missing:
        others = [text for text in texts if text.casefold() not in missing]
        # North America, Namibia or sodium, among its like.
        if any(re.fullmatch("[A-Z]{2}|EMEA|APAC", text) for text in others):
            missing.remove("na")
            said = "a category, as the others are codes too. If it is a gap, set `missing: NA`"
        else:
            said = "missing. If it is a category, set `missing` to the words that are gaps"
        logger.info("Column '%s': 'NA' is read as %s.", name, said)
    return missing
